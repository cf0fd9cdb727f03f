//! The text of a host's byte stream, which may run over many turns.

use parking_lot::Mutex;

use super::{
    language::Params,
    object::{Object, no_such_method},
    source::json,
};
use crate::{protocol::PlainText, types::*};

const RESTARTED: &str = "The reply broke off and started again with different words, and a text stream cannot take \
    back what it gave out. To show such a reply, read the events and handle `retry`.";

#[derive(Default)]
pub(super) struct TextStream(Mutex<PlainText>);

impl Object for TextStream {
    fn call(&self, method: &str, params: &Params) -> Result<String> {
        if method != "take" {
            return Err(no_such_method(method));
        }
        let mut turn = self.0.lock();
        let mut text = String::new();
        for event in params.get::<Vec<Event>>("events")? {
            text.push_str(turn.push(&event));
            if matches!(&event, Event::Result(result) if !result.interrupted) {
                turn.end_paragraph();
            }
            if turn.has_restarted {
                return Err(
                    Error::Api(Failure::new(RESTARTED)).with(|failure| failure.transient = Some(true))
                );
            }
            if matches!(event, Event::Result(_) | Event::Error(ErrorEvent { ends_turn: true, .. })) {
                *turn = PlainText::default();
            }
        }
        json(&text)
    }
}

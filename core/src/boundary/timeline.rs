//! A timeline in chunks, and its changes.

use std::task::{Context, Poll};

use super::{
    language::Language,
    object::{Holding, Opened},
    pump::{Producer, Step, stream},
    source::{Source, batch, ending, json},
};
use crate::{
    feed::packet::{LONG_TEXT, Packet},
    timeline::{Subscription, TimelineWatch},
    types::*,
};

/// The items cross one after the other, and the rest of the timeline is the feed's value.
pub(super) fn timeline(
    language: Language,
    read: impl FnOnce() -> Result<Timeline> + Send + 'static,
) -> Opened {
    stream(move || {
        let mut rest = read()?;
        let items = std::mem::take(&mut rest.items).into_iter();
        Ok(Chunks { items, rest, language })
    })
}

struct Chunks {
    items: std::vec::IntoIter<TimelineItem>,
    rest: Timeline,
    language: Language,
}

impl Producer for Chunks {
    type Value = Timeline;

    fn write(&mut self, out: &mut Packet) -> Result<Step> {
        let Some(mut item) = self.items.next() else { return Ok(Step::End) };
        let text = match &mut item {
            TimelineItem::Tool(tool) => tool.output.as_mut(),
            item => Some(item.growing_text()),
        };
        // Swift would have to copy an item to put its text back.
        if let Some(text) = text.filter(|text| text.len() >= LONG_TEXT && self.language != Language::Swift) {
            out.put_apart(None, std::mem::take(text));
        }
        out.json.push_str(&json(&item)?);
        out.end_item();
        Ok(Step::Item)
    }

    fn problems(&self) -> &[HistoryProblem] {
        &self.rest.problems
    }

    fn into_value(self) -> Timeline {
        self.rest
    }
}

pub(super) fn watch(watch: TimelineWatch) -> Opened {
    let subscription = watch.subscription.clone();
    Opened::new(Holding(watch), subscription)
}

impl Source for Subscription {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        Subscription::poll_ready(self, context)
    }

    fn drain(&self, language: Language) -> Vec<String> {
        let (changes, end) = self.take();
        match json(&changes) {
            Ok(list) => batch(&list[1..list.len() - 1], &[], Vec::new(), end, language),
            Err(error) => ending::<()>(Err(error), language),
        }
    }

    fn abort(&self, error: Error) {
        self.fail(error);
    }
}

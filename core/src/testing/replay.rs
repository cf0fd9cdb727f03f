//! Runs the stream parser without a process, for the fuzzer.

use futures_util::FutureExt;
use serde_json::Value;

use crate::{
    process::Lines,
    protocol::{Machine, Output, Submission},
    types::{Error, Event},
};

/// The events of a CLI that writes `chunks` and exits. They include the end of the only prompt, whose UUID is `p`.
#[doc(hidden)]
pub fn replay<'a>(chunks: impl Iterator<Item = &'a [u8]>) -> Vec<Event> {
    let mut lines = Lines::default();
    let mut machine = Machine::default();
    machine.includes_raw = true;
    machine.includes_subagent_text = true;
    let prompt = Submission { id: "p".into(), key: 0, collects_messages: true, waits_for_subagents: true };
    machine.submit(prompt, Value::Null);
    'output: for mut chunk in chunks {
        while lines.fill(&mut chunk).now_or_never() == Some(true) {
            while let Ok(Some(line)) = lines.next() {
                if machine.handle_line(line).is_err() {
                    break 'output;
                }
            }
        }
    }
    machine.close(&Error::execution("the output has ended"));
    let event = |output| match output {
        Output::Event { event, .. } => Some(event),
        Output::Finished { key: Some(_), outcome } => Some(Event::ending(outcome.into_result())),
        _ => None,
    };
    std::iter::from_fn(|| machine.next_output()).filter_map(event).collect()
}

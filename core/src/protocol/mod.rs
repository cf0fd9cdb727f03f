//! The CLI's wire protocol, as a state machine without I/O: lines go in, lines and events come out.

mod answer;
mod content;
mod draft;
mod machine;
mod repair;
mod reply_step;
mod results;
#[cfg(test)]
mod tests;
mod turn;
mod wire;

pub(crate) use answer::{Answer, is_continuation};
pub(crate) use machine::{Machine, Outcome, Output, Submission};
pub(crate) use repair::without_nulls;
pub(crate) use reply_step::ReplyStep;
pub(crate) use results::Totals;
#[cfg(feature = "terminal")]
pub(crate) use {content::event, results::api_error};

/// Whether a call could make a retry or a reused process unsafe. The tool for a typed answer only hands that over.
pub(crate) fn has_effects(tool_name: &str) -> bool {
    tool_name != "StructuredOutput"
}

//! The CLI's wire protocol, as a state machine without I/O: lines go in, lines and events come out.

mod answer;
mod authors;
mod changed_files;
mod content;
mod item_ids;
mod machine;
#[cfg(feature = "cli")]
mod plain_text;
mod prompt_state;
mod repair;
mod reply_step;
mod results;
mod structured;
#[cfg(test)]
mod tests;
mod turn_state;
mod wire;

pub(crate) use answer::{Answer, COMPACTION, RETRACTION, is_continuation};
pub(crate) use authors::{INTERRUPTION, Provenance, REPAIR, author};
pub(crate) use changed_files::{ChangedFiles, edited_path, is_editing_tool};
pub(crate) use item_ids::ItemIds;
pub(crate) use machine::{InFlight, Machine, Outcome, Output, Submission};
#[cfg(feature = "cli")]
pub(crate) use plain_text::PlainText;
pub(crate) use repair::without_nulls;
pub(crate) use reply_step::ReplyStep;
pub(crate) use results::Totals;
pub(crate) use wire::{Parser, Wire};
#[cfg(feature = "terminal")]
pub(crate) use {
    content::{Details, event},
    results::api_error,
    structured::without_copies,
};

/// Whether calling this tool could make a retry or a reused process unsafe. `StructuredOutput` only delivers the
/// answer.
pub(crate) fn has_effects(tool_name: &str) -> bool {
    tool_name != "StructuredOutput"
}

//! Decides who wrote a user message: a person, a command, a task, another agent or the CLI itself.

use super::{COMPACTION, is_continuation};
use crate::{
    encoding::json::{self, Cursor, Scanned, Text},
    types::Author,
};

/// The prefix of the message that the CLI writes at an interrupt.
pub(crate) const INTERRUPTION: &str = "[Request interrupted by user";
/// The prefix of the prompt with which Towline asks again for an answer that meets the schema.
pub(crate) const REPAIR: &str = "The answer cannot be used: ";

const COMMAND_TAGS: [&str; 7] = [
    "<command-name>",
    "<command-message>",
    "<local-command-stdout>",
    "<local-command-stderr>",
    "<bash-input>",
    "<bash-stdout>",
    "<bash-stderr>",
];

/// The fields of a line that say where its text came from. Older CLIs omit most, and then the text itself decides.
#[derive(Clone, Copy, Default)]
pub(crate) struct Provenance<'a> {
    /// Such as `human` or `task-notification`.
    pub origin: Option<&'a str>,
    /// Such as `typed`, `sdk` or `system`. Only a prompt has one.
    pub prompt_source: Option<&'a str>,
    pub is_synthetic: bool,
    pub is_for_subagent: bool,
}

impl<'a> Provenance<'a> {
    /// Reads a field of a transcript's line if it belongs in this struct, and otherwise skips it.
    pub fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "origin" => self.origin = json::text_member(cursor.raw()?, "kind").map(Text::plain),
            "promptSource" => self.prompt_source = cursor.text()?.map(Text::plain),
            "commandMode" => {
                let is_prompt = cursor.text()?.is_some_and(|mode| mode.plain() == "prompt");
                self.prompt_source = is_prompt.then_some("queued");
            }
            _ => cursor.skip()?,
        }
        Ok(())
    }
}

/// Finds the author of a user message. Only the start of `text` matters, so it may still be escaped as JSON.
pub(crate) fn author(text: &str, provenance: Provenance<'_>) -> Author {
    match provenance.origin {
        Some("task-notification") => return Author::Task,
        Some("peer" | "coordinator") => return Author::Agent,
        _ => {}
    }
    if provenance.is_synthetic || text.starts_with(REPAIR) || provenance.prompt_source == Some("system") {
        Author::System
    } else if provenance.prompt_source.is_some() && !provenance.is_for_subagent {
        // A prompt that only looks like the CLI's markup is still a person's.
        Author::Human
    } else if COMMAND_TAGS.iter().any(|tag| text.starts_with(tag)) {
        Author::Command
    } else if text.starts_with("<task-notification>") {
        Author::Task
    } else if is_cli_message(text) {
        Author::System
    } else if provenance.is_for_subagent || text.starts_with("<teammate-message") {
        Author::Agent
    } else {
        Author::Human
    }
}

fn is_cli_message(text: &str) -> bool {
    let prefixes =
        [INTERRUPTION, COMPACTION, "<local-command-caveat>", "<user-prompt-submit-hook>", "<tick>"];
    is_continuation(text) || prefixes.iter().any(|prefix| text.starts_with(prefix))
}

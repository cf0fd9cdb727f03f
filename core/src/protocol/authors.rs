//! Tells a person's words from the rest of what the CLI puts on the user's side of a conversation.

use super::{COMPACTION, is_continuation};
use crate::{
    encoding::json::{self, Cursor, Scanned, Text},
    types::Author,
};

/// How the CLI's mark of an interrupt begins.
pub(crate) const INTERRUPTION: &str = "[Request interrupted by user";
/// How the prompt begins with which Towline asks for an answer that meets the schema.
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

/// What a line says of where its text came from. Older CLIs say little, and then the text has to tell.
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
    /// Reads a field of a transcript's line if it is one of these, and skips any other.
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

/// Only the start of `text` counts, so it may still be escaped as JSON.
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
    } else if is_note(text) {
        Author::System
    } else if provenance.is_for_subagent || text.starts_with("<teammate-message") {
        Author::Agent
    } else {
        Author::Human
    }
}

fn is_note(text: &str) -> bool {
    let openings =
        [INTERRUPTION, COMPACTION, "<local-command-caveat>", "<user-prompt-submit-hook>", "<tick>"];
    is_continuation(text) || openings.iter().any(|opening| text.starts_with(opening))
}

//! Detects that a conversation has been rewound to before one of its prompts.
//!
//! A rewind runs no hook and writes nothing. It has only two signs: the UI puts the prompt back into the input box, and
//! the next row of the transcript has the same parent as that prompt.

use super::screen::{InputBox, without_spaces};
use crate::types::{SessionMessageType as Type, *};

/// The prompts that are still part of the conversation, oldest first.
#[derive(Default)]
pub(super) struct Branch {
    prompts: Vec<Prompt>,
}

struct Prompt {
    uuid: String,
    parent: Option<String>,
    text: String,
    is_answered: bool,
}

/// A detected rewind. Its event names the first prompt that was removed.
pub(super) struct Rewind {
    pub event: ConversationRewoundEvent,
    /// False when the UI has only taken back a prompt that was stopped before any reply.
    pub loses_replies: bool,
}

impl Branch {
    pub fn has_prompts(&self) -> bool {
        !self.prompts.is_empty()
    }

    /// Reads the transcript's next row, and returns the rewind that it reveals, if any.
    pub fn read(&mut self, row: &SessionMessage) -> Option<Rewind> {
        if row.r#type == Type::Assistant
            && let Some(last) = self.prompts.last_mut()
        {
            last.is_answered = true;
        }
        let raw = row.raw.as_ref().filter(|raw| row.r#type == Type::User && raw["type"] == "user")?;
        let replaced = self.prompts.iter().rposition(|prompt| prompt.parent == row.parent_uuid);
        let rewind = replaced.and_then(|position| self.rewind_to(position));
        if !raw["origin"].is_null() && !on(row.is_meta) {
            let prompt = Prompt {
                uuid: row.uuid.clone(),
                parent: row.parent_uuid.clone(),
                text: row.text(),
                is_answered: false,
            };
            self.prompts.push(prompt);
        }
        rewind
    }

    /// Finds the rewind that put the shown text into the box. If several prompts have that text, it picks the latest.
    /// The transcript's next row corrects a wrong guess.
    pub fn detect_from_input_box(&mut self, shown: &InputBox) -> Option<Rewind> {
        let draft = without_spaces(&shown.draft);
        let is_whole = |prompt: &Prompt| without_spaces(&prompt.text) == draft;
        // The box shows only the end of a long text.
        let is_end = |prompt: &Prompt| without_spaces(&prompt.text).ends_with(&draft);
        let whole = self.prompts.iter().rposition(is_whole);
        self.rewind_to(whole.or_else(|| self.prompts.iter().rposition(is_end))?)
    }

    fn rewind_to(&mut self, position: usize) -> Option<Rewind> {
        let removed = self.prompts.split_off(position);
        let loses_replies = removed.iter().any(|prompt| prompt.is_answered);
        let first = removed.into_iter().next()?;
        Some(Rewind {
            event: ConversationRewoundEvent { uuid: first.uuid, prompt: first.text },
            loses_replies,
        })
    }
}

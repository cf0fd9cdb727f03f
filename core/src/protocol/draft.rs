//! What has been seen of the turn that is running, and how much of it has been reported.

use super::Answer;
use crate::types::TextEvent;

#[derive(Default)]
pub(super) struct Draft {
    /// The text blocks that the conversation holds.
    pub answer: Answer,
    /// The deltas of the block that is streaming. They have been reported, but the CLI may still abandon them.
    pub unfinished: String,
    /// The tool call whose arguments are streaming: its id and its tool.
    pub unfinished_call: Option<(String, String)>,
    /// The first part of `answer` since the last tool result. A `retry` event makes readers discard back to it.
    pub first_shown: usize,
    /// Whether the CLI has taken back a block that was reported.
    pub has_retracted: bool,
    /// The id of the reply that is streaming, or that came last.
    pub reply_id: Option<String>,
    /// How often the text has started again with no `api_retry` from the CLI.
    pub restarts: u32,
    pub model: Option<String>,
    /// The UUID of the last message that the model wrote, unless the CLI has taken it back.
    pub last_message_id: Option<String>,
    /// The kind of the API failure that came last, unless a reply has followed it.
    pub api_error: Option<String>,
    pub resets_at: Option<f64>,
    /// The reason of a hook that asked for the turn to stop.
    pub hook_stop_reason: Option<String>,
}

impl Draft {
    /// The answer as far as it has come.
    pub fn text(&self) -> String {
        self.answer.text_with(&self.unfinished)
    }

    /// What the conversation holds of the text since the last tool result.
    pub fn kept_text(&self) -> Vec<TextEvent> {
        self.answer.events_from(self.first_shown)
    }

    /// Whether readers have text that the conversation does not hold.
    pub fn is_ahead(&self) -> bool {
        self.has_retracted || !self.unfinished.is_empty()
    }

    /// Makes a change to the answer that may take text back.
    pub fn revise(&mut self, change: impl FnOnce(&mut Answer)) {
        let kept_bytes = |answer: &Answer| answer.parts_from(self.first_shown).map(str::len).sum::<usize>();
        let before = kept_bytes(&self.answer);
        change(&mut self.answer);
        self.has_retracted |= kept_bytes(&self.answer) < before;
    }
}

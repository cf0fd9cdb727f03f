//! The state of the running turn: what has arrived, and how much of it has been sent to readers as events.

use super::Answer;
use crate::types::TextEvent;

#[derive(Default)]
pub(super) struct TurnState {
    /// The text blocks that the conversation holds.
    pub answer: Answer,
    /// The deltas of the block that is streaming. Readers have them, but the CLI may still abandon them.
    pub unfinished: String,
    /// The id and the tool name of the call whose arguments are streaming.
    pub unfinished_call: Option<(String, String)>,
    /// The index of the first part of `answer` after the last tool result. At a `retry` event, readers discard their
    /// text back to this part.
    pub retry_start: usize,
    /// Whether the CLI has retracted a block that readers already have.
    pub has_retracted: bool,
    /// The id of the reply that is streaming, or that came last.
    pub reply_id: Option<String>,
    /// How often the text has restarted without an `api_retry` from the CLI.
    pub restarts: u32,
    pub model: Option<String>,
    /// The UUID of the last message that the model wrote, unless the CLI has retracted it.
    pub last_message_id: Option<String>,
    /// The kind of the API failure that came last, unless a reply has followed it.
    pub api_error: Option<String>,
    pub resets_at: Option<f64>,
    /// The reason of a hook that asked for the turn to stop.
    pub hook_stop_reason: Option<String>,
}

impl TurnState {
    /// The text of the answer so far.
    pub fn text(&self) -> String {
        self.answer.text_with(&self.unfinished)
    }

    /// The text after the last tool result that is still part of the conversation.
    pub fn kept_text(&self) -> Vec<TextEvent> {
        self.answer.events_from(self.retry_start)
    }

    /// Whether readers have text that the conversation does not hold.
    pub fn readers_have_stale_text(&self) -> bool {
        self.has_retracted || !self.unfinished.is_empty()
    }

    /// Changes the answer, and sets `has_retracted` if that removed text which readers have.
    pub fn revise(&mut self, change: impl FnOnce(&mut Answer)) {
        let kept_bytes = |answer: &Answer| answer.parts_from(self.retry_start).map(str::len).sum::<usize>();
        let before = kept_bytes(&self.answer);
        change(&mut self.answer);
        self.has_retracted |= kept_bytes(&self.answer) < before;
    }
}

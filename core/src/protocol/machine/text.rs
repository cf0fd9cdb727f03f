//! Keeps the main conversation's `text` events in step with what the conversation holds.
//!
//! A finished block comes again as an `assistant` line. Deltas that no such line confirms were abandoned, which
//! shows only when the next reply begins, since the CLI keeps them if it gives up. Readers then get a `retry`
//! event, followed by the text that still stands.

use super::Machine;
use crate::types::*;

/// The `reason` of a `retry` event that Towline makes because the CLI has dropped text without a notice.
const DISCARDED: &str = "discarded";

impl Machine {
    pub(super) fn begin_reply(&mut self, id: Option<&str>) {
        if id.is_some() && id != self.draft.reply_id.as_deref() {
            self.discard_abandoned_text();
            self.draft.reply_id = id.map(str::to_owned);
        }
        self.draft.api_error = None;
        self.draft.answer.begin_reply(id);
    }

    pub(super) fn handle_text_delta(&mut self, text: String, weight: usize) {
        // A tool's result can arrive in the middle of a later block of the same reply, and a `retry` event takes
        // back nothing from before a result. So such a block is reported only once it is finished.
        if self.draft.answer.reply_calls_tools() && self.draft.reply_id.is_some() {
            return;
        }
        self.draft.unfinished.push_str(&text);
        self.emit_text(text, weight);
    }

    pub(super) fn handle_input_delta(&mut self, partial_json: String, weight: usize) {
        if let Some((tool_use_id, tool_name)) = self.draft.unfinished_call.clone()
            && !partial_json.is_empty()
        {
            let event = ToolInputEvent { partial_json, tool_name, tool_use_id };
            self.emit(self.owner(None), Event::ToolInput(event), weight);
        }
    }

    /// The CLI writes no line for a block of whitespace, though it may separate the blocks around it.
    pub(super) fn handle_block_end(&mut self) {
        self.draft.unfinished_call = None;
        let unfinished = &mut self.draft.unfinished;
        if !unfinished.is_empty() && unfinished.trim().is_empty() {
            self.draft.answer.add_text(std::mem::take(unfinished), None);
        }
    }

    /// Reports what the deltas have not, which is all of a block that was not streamed.
    pub(super) fn handle_text_block(&mut self, text: String, uuid: Option<&str>) {
        if self.draft.has_retracted || !text.starts_with(&self.draft.unfinished) {
            self.discard_abandoned_text();
        }
        let rest = text[self.draft.unfinished.len()..].to_owned();
        self.draft.unfinished.clear();
        let weight = rest.len();
        self.emit_text(rest, weight);
        self.draft.answer.add_text(text, uuid);
    }

    pub(super) fn note_tool_result(&mut self) {
        self.draft.first_shown = self.draft.answer.part_count();
        if let Some(index) = self.owner(None) {
            self.turns[index].earlier_text.clear();
        }
    }

    /// The CLI has removed these lines from the conversation.
    pub(super) fn retract(&mut self, uuids: &[String]) {
        if uuids.is_empty() {
            return;
        }
        self.draft.revise(|answer| answer.retract(uuids));
        self.draft.last_message_id.take_if(|id| uuids.contains(id));
        for turn in &mut self.turns {
            turn.messages.retain(|message| message.uuid.as_ref().is_none_or(|uuid| !uuids.contains(uuid)));
        }
    }

    pub(super) fn discard_abandoned_text(&mut self) {
        if !self.draft.is_ahead() {
            return;
        }
        self.draft.restarts = self.draft.restarts.saturating_add(1);
        let retry =
            RetryEvent { attempt: self.draft.restarts, reason: DISCARDED.into(), ..RetryEvent::default() };
        self.emit(self.owner(None), Event::Retry(retry), 0);
        self.repeat_kept_text();
    }

    /// Follows each `retry` event, at which readers discard all the text since the last tool result.
    pub(super) fn repeat_kept_text(&mut self) {
        self.draft.unfinished.clear();
        self.draft.has_retracted = false;
        let earlier = self.owner(None).map(|index| self.turns[index].earlier_text.clone());
        let kept = earlier.into_iter().flatten().chain(self.draft.kept_text());
        for event in kept.filter(|event| !event.text.is_empty()) {
            let weight = event.text.len();
            self.emit(self.owner(None), Event::Text(event), weight);
        }
    }

    fn emit_text(&mut self, text: String, weight: usize) {
        if !text.is_empty() {
            let item_id = self.draft.answer.item_ids.text_id().to_owned();
            let event = TextEvent { text, parent_tool_use_id: None, item_id };
            self.emit(self.owner(None), Event::Text(event), weight);
        }
    }
}

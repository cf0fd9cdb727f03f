//! Keeps the main conversation's `text` events consistent with what the conversation holds.
//!
//! The CLI repeats each finished block as an `assistant` line. Deltas that no such line confirms have been abandoned.
//! That is known only when the next reply begins, because the CLI keeps them if it stops retrying. Readers then get a
//! `retry` event, followed by the text that is still valid.

use super::Machine;
use crate::types::*;

/// The `reason` of a `retry` event that Towline makes because the CLI has dropped text without a notice.
const DISCARDED: &str = "discarded";

impl Machine {
    pub(super) fn begin_reply(&mut self, id: Option<&str>) {
        if id.is_some() && id != self.state.reply_id.as_deref() {
            self.discard_abandoned_text();
            self.state.reply_id = id.map(str::to_owned);
        }
        self.state.api_error = None;
        self.state.answer.begin_reply(id);
    }

    pub(super) fn handle_text_delta(&mut self, text: String, weight: usize) {
        // A tool's result can arrive in the middle of a later block of the same reply, and a `retry` event discards
        // nothing from before a result. So such a block is reported only once it is finished.
        if self.state.answer.reply_calls_tools() && self.state.reply_id.is_some() {
            return;
        }
        self.state.unfinished.push_str(&text);
        self.emit_text(text, weight);
    }

    pub(super) fn handle_input_delta(&mut self, partial_json: String, weight: usize) {
        if let Some((tool_use_id, tool_name)) = self.state.unfinished_call.clone()
            && !partial_json.is_empty()
        {
            let event = ToolInputEvent { partial_json, tool_name, tool_use_id };
            self.emit(self.owner(None), Event::ToolInput(event), weight);
        }
    }

    /// Keeps a block of whitespace, which may separate two other blocks. The CLI writes no `assistant` line for it.
    pub(super) fn handle_block_end(&mut self) {
        self.state.unfinished_call = None;
        let unfinished = &mut self.state.unfinished;
        if !unfinished.is_empty() && unfinished.trim().is_empty() {
            self.state.answer.add_text(std::mem::take(unfinished), None);
        }
    }

    /// Reports the part of a finished block that its deltas did not. That is the whole block if it was not streamed.
    pub(super) fn handle_text_block(&mut self, text: String, uuid: Option<&str>) {
        if self.state.has_retracted || !text.starts_with(&self.state.unfinished) {
            self.discard_abandoned_text();
        }
        let rest = text[self.state.unfinished.len()..].to_owned();
        self.state.unfinished.clear();
        let weight = rest.len();
        self.emit_text(rest, weight);
        self.state.answer.add_text(text, uuid);
    }

    pub(super) fn note_tool_result(&mut self) {
        self.state.retry_start = self.state.answer.part_count();
        if let Some(index) = self.owner(None) {
            self.turns[index].earlier_text.clear();
        }
    }

    /// Forgets the lines that the CLI has removed from the conversation.
    pub(super) fn retract(&mut self, uuids: &[String]) {
        if uuids.is_empty() {
            return;
        }
        self.state.revise(|answer| answer.retract(uuids));
        self.state.last_message_id.take_if(|id| uuids.contains(id));
        for turn in &mut self.turns {
            turn.messages.retain(|message| message.uuid.as_ref().is_none_or(|uuid| !uuids.contains(uuid)));
        }
    }

    pub(super) fn discard_abandoned_text(&mut self) {
        if !self.state.readers_have_stale_text() {
            return;
        }
        self.state.restarts = self.state.restarts.saturating_add(1);
        let retry =
            RetryEvent { attempt: self.state.restarts, reason: DISCARDED.into(), ..RetryEvent::default() };
        self.emit(self.owner(None), Event::Retry(retry), 0);
        self.repeat_kept_text();
    }

    /// Sends the valid text again after a `retry` event, at which readers discard all text since the last tool result.
    pub(super) fn repeat_kept_text(&mut self) {
        self.state.unfinished.clear();
        self.state.has_retracted = false;
        let earlier = self.owner(None).map(|index| self.turns[index].earlier_text.clone());
        let kept = earlier.into_iter().flatten().chain(self.state.kept_text());
        for event in kept.filter(|event| !event.text.is_empty()) {
            let weight = event.text.len();
            self.emit(self.owner(None), Event::Text(event), weight);
        }
    }

    fn emit_text(&mut self, text: String, weight: usize) {
        if !text.is_empty() {
            let item_id = self.state.answer.item_ids.text_id().to_owned();
            let event = TextEvent { text, parent_tool_use_id: None, item_id };
            self.emit(self.owner(None), Event::Text(event), weight);
        }
    }
}

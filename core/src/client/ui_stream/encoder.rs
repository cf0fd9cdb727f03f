//! Turns one turn of a timeline into the chunks of one message. It does no I/O.
//!
//! It keeps the turn's items and what the page has been sent of them, and sends the difference.
//!
//! The SDK posts an answer by itself only when every tool call in the message's last step is finished or answered. So each
//! call is a step of its own, a call is not sent until those before it have finished, and approvals go one at a time.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::parts;
use crate::types::*;

#[derive(Default)]
pub(super) struct Encoder {
    chunks: Vec<Value>,
    /// The turn's items, each with the id of its parent.
    items: Vec<(TimelineItem, Option<String>)>,
    /// The items before this index have been sent, though they may still change.
    next: usize,
    /// How many bytes of each text the page has, by the item's id.
    sent_text: HashMap<String, usize>,
    open_text: Option<OpenText>,
    /// By the item's id.
    sent_tools: HashMap<String, SentTool>,
    sent_notices: HashSet<String>,
    /// The tool call in the last step.
    last_tool: Option<String>,
}

/// The text or reasoning part that can still grow.
struct OpenText {
    /// `text` or `reasoning`.
    kind: &'static str,
    part_id: String,
    item_id: String,
    /// What the page has of it, if the CLI has taken it back. A reply that starts again may repeat those words.
    withdrawn: Option<String>,
}

#[derive(Default)]
struct SentTool {
    /// The ids of its parts. There is a second if an approval had to be asked in a later step.
    part_ids: Vec<String>,
    /// How many bytes of its input were streamed, until the whole input is sent.
    streamed_input: Option<usize>,
    is_finished: bool,
}

impl Encoder {
    /// Goes on with a message of which the page has this copy.
    pub fn continuing(message: &Value) -> Self {
        let mut encoder = Self::default();
        for part in message["parts"].as_array().into_iter().flatten() {
            let text = |value: &Value| value.as_str().map(str::to_owned);
            if let Some(id) = text(&part["providerMetadata"]["towline"]["id"]) {
                *encoder.sent_text.entry(id).or_default() += part["text"].as_str().map_or(0, str::len);
            } else if let Some(part_id) = text(&part["toolCallId"]) {
                let id = text(&part["callProviderMetadata"]["towline"]["id"]).unwrap_or(part_id.clone());
                let sent = encoder.sent_tools.entry(id.clone()).or_default();
                sent.part_ids.push(part_id);
                sent.is_finished = part["state"].as_str().is_some_and(|state| state.starts_with("output-"));
                encoder.last_tool = Some(id);
            } else if part["type"] == "data-notice" {
                encoder.sent_notices.extend(text(&part["id"]));
            }
        }
        encoder
    }

    pub fn take_chunks(&mut self) -> Vec<Value> {
        std::mem::take(&mut self.chunks)
    }

    pub fn push(&mut self, chunk: Value) {
        self.chunks.push(chunk);
    }

    /// Replaces the turn's items.
    pub fn reset(&mut self, items: Vec<TimelineItem>) {
        self.items.clear();
        self.next = 0;
        for item in items {
            parts::flatten(item, None, &mut self.items);
        }
        self.advance();
    }

    pub fn apply(&mut self, change: TimelineChange) {
        match change {
            TimelineChange::Add(AddChange { item, parent_id }) => {
                // An earlier turn's subagent may still be at work.
                if parent_id.as_ref().is_none_or(|id| self.position(id).is_some()) {
                    parts::flatten(item, parent_id.as_deref(), &mut self.items);
                }
            }
            TimelineChange::Update(UpdateChange { item }) => {
                let id = item.id().to_owned();
                self.change(&id, |old| *old = item);
            }
            TimelineChange::Append(AppendChange { id, text }) => {
                self.change(&id, |item| item.growing_text().push_str(&text));
            }
            TimelineChange::Remove(RemoveChange { id }) => self.remove(&id),
            TimelineChange::Snapshot(_) | TimelineChange::State(_) => {}
        }
        self.advance();
    }

    /// Asks for an approval. Returns false if the call is not one of this turn's.
    pub fn ask(&mut self, request_id: &str, tool_use_id: &str) -> bool {
        let Some(index) = self.position(tool_use_id) else { return false };
        self.send_tool(index);
        let mut part_id = self.sent_tools[tool_use_id].part_ids.last().cloned().unwrap_or_default();
        if self.last_tool.as_deref() != Some(tool_use_id) {
            part_id = format!("{tool_use_id}-{request_id}");
            self.begin_tool(tool_use_id, &part_id);
            self.send_input(index, &part_id);
        }
        self.push(json!({"type": "tool-approval-request", "approvalId": request_id, "toolCallId": part_id}));
        true
    }

    /// Sends all that was held back.
    pub fn flush(&mut self) {
        self.end_text();
        while self.next < self.items.len() {
            self.send(self.next);
            self.next += 1;
        }
        self.end_text();
    }

    /// The message of the error that the turn ended with.
    pub fn error(&self) -> Option<&str> {
        match self.items.last()? {
            (TimelineItem::Notice(notice), _) if notice.kind == NoticeKind::Error => Some(&notice.text),
            _ => None,
        }
    }

    fn position(&self, id: &str) -> Option<usize> {
        self.items.iter().rposition(|(item, _)| item.id() == id)
    }

    fn change(&mut self, id: &str, change: impl FnOnce(&mut TimelineItem)) {
        let Some(index) = self.position(id) else { return };
        change(&mut self.items[index].0);
        if index < self.next || self.sent_tools.contains_key(id) {
            self.send(index);
        }
    }

    /// The stream has no way to remove a part.
    fn remove(&mut self, id: &str) {
        let Some(index) = self.position(id) else { return };
        if let TimelineItem::Tool(tool) = &mut self.items[index].0
            && self.sent_tools.contains_key(id)
        {
            tool.status = ToolStatus::Stopped;
            self.send_tool(index);
        }
        let (mut item, _) = self.items.remove(index);
        self.next -= usize::from(index < self.next);
        if let Some(open) = self.open_text.as_mut().filter(|open| open.item_id == id) {
            open.withdrawn = Some(std::mem::take(item.growing_text()));
        }
        self.sent_text.remove(id);
    }

    fn advance(&mut self) {
        while self.next < self.items.len() && !self.must_wait(&self.items[self.next].0) {
            self.send(self.next);
            self.next += 1;
        }
    }

    fn must_wait(&self, item: &TimelineItem) -> bool {
        let is_running = |(item, _): &(TimelineItem, _)| matches!(item, TimelineItem::Tool(tool) if !parts::is_finished(tool) && tool.kind != ToolKind::Agent);
        match item {
            TimelineItem::Tool(tool) if self.sent_tools.contains_key(&tool.id) => false,
            TimelineItem::Tool(_) => self.items[..self.next].iter().any(is_running),
            TimelineItem::Text(new) => self
                .withdrawn_text()
                .is_some_and(|old| old.len() > new.text.len() && old.starts_with(&new.text)),
            _ => false,
        }
    }

    fn withdrawn_text(&self) -> Option<&str> {
        self.open_text.as_ref().filter(|open| open.kind == "text")?.withdrawn.as_deref()
    }

    fn send(&mut self, index: usize) {
        match &self.items[index].0 {
            TimelineItem::Text(_) => self.send_text(index, "text"),
            TimelineItem::Thinking(_) => self.send_text(index, "reasoning"),
            TimelineItem::Tool(_) => self.send_tool(index),
            TimelineItem::Notice(notice) => {
                // A command's output comes later, and the SDK replaces a data part that has the same id.
                let chunk = parts::notice(notice);
                if self.sent_notices.insert(notice.id.clone()) || notice.kind == NoticeKind::Command {
                    self.push(chunk);
                }
            }
            TimelineItem::User(_) => {}
        }
    }

    fn send_text(&mut self, index: usize, kind: &'static str) {
        let id = self.items[index].0.id().to_owned();
        let text = &*self.items[index].0.growing_text();
        if let Some(open) = self.open_text.as_mut().filter(|open| open.kind == kind)
            && !self.sent_text.contains_key(&id)
            && let Some(repeated) = open.withdrawn.take_if(|old| text.starts_with(old.as_str()))
        {
            open.item_id.clone_from(&id);
            self.sent_text.insert(id.clone(), repeated.len());
        }
        let sent = self.sent_text.get(&id).copied().unwrap_or_default();
        let Some(delta) = text.get(sent..).filter(|rest| !rest.is_empty()).map(str::to_owned) else { return };
        self.sent_text.insert(id.clone(), sent + delta.len());
        if self.open_text.as_ref().is_none_or(|open| open.item_id != id || open.withdrawn.is_some()) {
            self.end_text();
            self.push(json!({"type": format!("{kind}-start"), "id": id, "providerMetadata": parts::text_metadata(&id)}));
            self.open_text = Some(OpenText { kind, part_id: id.clone(), item_id: id, withdrawn: None });
        }
        let part_id = self.open_text.as_ref().map(|open| &open.part_id);
        self.push(json!({"type": format!("{kind}-delta"), "id": part_id, "delta": delta}));
    }

    pub fn end_text(&mut self) {
        let Some(open) = self.open_text.take() else { return };
        let metadata = match open.withdrawn {
            Some(_) => json!({"towline": {"discarded": true}}),
            None => parts::text_metadata(&open.item_id),
        };
        self.push(
            json!({"type": format!("{}-end", open.kind), "id": open.part_id, "providerMetadata": metadata}),
        );
    }

    fn begin_tool(&mut self, id: &str, part_id: &str) {
        self.end_text();
        self.push(json!({"type": "start-step"}));
        self.sent_tools.entry(id.into()).or_default().part_ids.push(part_id.into());
        self.last_tool = Some(id.into());
    }

    fn tool(&self, index: usize) -> Option<(&ToolItem, Option<&str>)> {
        match &self.items[index] {
            (TimelineItem::Tool(tool), parent_id) => Some((tool, parent_id.as_deref())),
            _ => None,
        }
    }

    fn send_tool(&mut self, index: usize) {
        let Some((tool, _)) = self.tool(index) else { return };
        let id = tool.id.clone();
        let is_being_written = tool.input.is_null() && !parts::is_finished(tool);
        if !self.sent_tools.contains_key(&id) {
            let start = tool_chunk("tool-input-start", tool, &id);
            self.begin_tool(&id, &id);
            self.push(start);
            self.set_streamed_input(&id, Some(0));
        }
        if let Some(streamed) = self.sent_tools[&id].streamed_input {
            if is_being_written {
                return self.stream_input(index, streamed);
            }
            self.set_streamed_input(&id, None);
            // The SDK looks for the part only in the last step, and would add another.
            if self.last_tool.as_ref() == Some(&id) {
                self.send_input(index, &id);
            }
        }
        self.send_outcome(index);
    }

    fn set_streamed_input(&mut self, id: &str, streamed: Option<usize>) {
        self.sent_tools.entry(id.into()).or_default().streamed_input = streamed;
    }

    fn stream_input(&mut self, index: usize, streamed: usize) {
        let Some((tool, _)) = self.tool(index) else { return };
        let id = tool.id.clone();
        let written = tool.partial_input.as_deref().unwrap_or_default();
        let Some(delta) = written.get(streamed..).filter(|rest| !rest.is_empty()) else { return };
        let chunk = json!({"type": "tool-input-delta", "toolCallId": id, "inputTextDelta": delta});
        self.set_streamed_input(&id, Some(written.len()));
        self.push(chunk);
    }

    fn send_input(&mut self, index: usize, part_id: &str) {
        let Some((tool, parent_id)) = self.tool(index) else { return };
        let mut chunk = tool_chunk("tool-input-available", tool, part_id);
        chunk["input"] = parts::tool_input(tool);
        chunk["providerMetadata"] = parts::tool_metadata(tool, parent_id);
        self.push(chunk);
    }

    fn send_outcome(&mut self, index: usize) {
        let (TimelineItem::Tool(tool), _) = &self.items[index] else { return };
        let Some(sent) = self.sent_tools.get_mut(&tool.id) else { return };
        if !parts::is_finished(tool) || std::mem::replace(&mut sent.is_finished, true) {
            return;
        }
        for part_id in &sent.part_ids {
            self.chunks.push(match tool.status {
                ToolStatus::Done => {
                    let output = tool.output.as_deref().unwrap_or_default();
                    json!({"type": "tool-output-available", "toolCallId": part_id, "output": output})
                }
                ToolStatus::Denied => json!({"type": "tool-output-denied", "toolCallId": part_id}),
                _ => json!({"type": "tool-output-error", "toolCallId": part_id, "errorText": parts::error_text(tool)}),
            });
        }
    }
}

/// `providerExecuted` keeps the page from running the tool itself.
fn tool_chunk(kind: &str, tool: &ToolItem, part_id: &str) -> Value {
    json!({
        "type": kind,
        "toolCallId": part_id,
        "toolName": tool.tool_name,
        "title": tool.title,
        "dynamic": true,
        "providerExecuted": true,
    })
}

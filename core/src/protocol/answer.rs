//! Joins the parts of an answer.
//!
//! A reply can have several text blocks, and when one is cut short the CLI has the model go on in the next. The
//! CLI's own result then lacks the beginning. This reads finished messages, so a transcript can feed it too.

use super::ItemIds;
use crate::types::TextEvent;

/// How the notes begin by which the CLI has the model go on with the same answer. Nothing else marks them.
const CONTINUATIONS: [&str; 5] = [
    "Output token limit hit",
    "Your response above was cut off mid-stream. Resume",
    "Your response above was stopped by a safety classifier",
    "[Your previous response had no visible output",
    RETRACTION,
];
/// With this note, the CLI also removes the latest reply from the conversation.
pub(crate) const RETRACTION: &str = "The previous response failed to produce a valid tool call";
/// A compaction can come between two parts of a long answer.
pub(crate) const COMPACTION: &str = "This session is being continued from a previous conversation";

/// Whether text on the user's side is the CLI asking for the rest of an answer.
pub(crate) fn is_continuation(text: &str) -> bool {
    CONTINUATIONS.iter().any(|opening| text.starts_with(opening))
}

/// What Claude has said in one turn of the main conversation.
#[derive(Default)]
pub(crate) struct Answer {
    /// Every text block of the turn, including those before its tool calls.
    parts: Vec<Part>,
    /// Counts the passages. A tool call or a message from the user's side ends one, and the last is the answer.
    passage: usize,
    reply_id: Option<String>,
    reply_calls_tools: bool,
    pub item_ids: ItemIds,
}

struct Part {
    text: String,
    passage: usize,
    reply_id: Option<String>,
    /// The id of its line, by which the CLI may take it back.
    uuid: Option<String>,
    item_id: String,
}

impl Answer {
    /// Names the reply that the next blocks are from. The same id may be given again for each block.
    pub fn begin_reply(&mut self, id: Option<&str>) {
        if id.is_some() && id == self.reply_id.as_deref() {
            return;
        }
        self.reply_id = id.map(str::to_owned);
        self.item_ids.begin_reply(id.unwrap_or_default());
        if std::mem::take(&mut self.reply_calls_tools) {
            self.passage += 1;
        }
    }

    pub fn add_text(&mut self, text: String, uuid: Option<&str>) {
        let uuid = uuid.map(str::to_owned);
        let item_id = self.item_ids.text_id().to_owned();
        self.item_ids.finish_text(&text);
        self.parts.push(Part { text, passage: self.passage, reply_id: self.reply_id.clone(), uuid, item_id });
    }

    pub fn add_tool_call(&mut self) {
        self.reply_calls_tools = true;
        self.item_ids.end_text();
    }

    /// Takes text from the user's side, the CLI's own notes included.
    pub fn add_user_text(&mut self, text: &str) {
        if text.starts_with(RETRACTION) {
            for part in self.parts.iter_mut().filter(|part| part.reply_id == self.reply_id) {
                part.text.clear();
            }
            self.item_ids.end_text();
        } else if is_continuation(text) {
            self.item_ids.continue_text();
        } else if !text.starts_with(COMPACTION) {
            self.passage += 1;
        }
    }

    /// The last passage that has text. In a turn that was cut short, that may be from before a tool call.
    pub fn text(&self) -> String {
        let latest = self.parts.iter().rfind(|part| !part.text.is_empty());
        latest.map(|part| self.text_of(part.passage)).unwrap_or_default()
    }

    /// Like `text`, for a turn that ends in the middle of a block.
    pub(super) fn text_with(&self, unfinished: &str) -> String {
        if unfinished.is_empty() { self.text() } else { self.text_of(self.passage) + unfinished }
    }

    /// The number of blocks in Claude's last words. It has none if a tool call came last.
    pub(super) fn final_part_count(&self) -> usize {
        if self.reply_calls_tools {
            return 0;
        }
        self.parts.iter().filter(|part| part.passage == self.passage).count()
    }

    pub(super) fn reply_calls_tools(&self) -> bool {
        self.reply_calls_tools
    }

    /// Empties the parts that the CLI has removed from the conversation. They keep their places.
    pub(super) fn retract(&mut self, uuids: &[String]) {
        self.item_ids.end_text();
        for part in &mut self.parts {
            if part.uuid.as_ref().is_some_and(|uuid| uuids.contains(uuid)) {
                part.text.clear();
            }
        }
    }

    pub(super) fn part_count(&self) -> usize {
        self.parts.len()
    }

    pub(super) fn parts_from(&self, first: usize) -> impl Iterator<Item = &str> {
        self.parts[first..].iter().map(|part| part.text.as_str())
    }

    /// The same parts as events, one for each item.
    pub(super) fn events_from(&self, first: usize) -> Vec<TextEvent> {
        let items = self.parts[first..].chunk_by(|a, b| a.item_id == b.item_id);
        let event = |parts: &[Part]| TextEvent {
            text: parts.iter().map(|part| part.text.as_str()).collect(),
            parent_tool_use_id: None,
            item_id: parts[0].item_id.clone(),
        };
        items.map(event).collect()
    }

    fn text_of(&self, passage: usize) -> String {
        self.parts.iter().filter(|part| part.passage == passage).map(|part| part.text.as_str()).collect()
    }
}

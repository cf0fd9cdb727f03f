//! Joins the parts of an answer.
//!
//! A reply can have several text blocks, and when a reply is cut short the CLI asks the model to continue in the next
//! one. The CLI's own result then lacks the beginning. This module reads only finished messages, so it also works on a
//! transcript.

use super::ItemIds;
use crate::types::TextEvent;

/// The prefixes of the messages with which the CLI asks the model to continue its answer. Nothing else marks them.
const CONTINUATION_PREFIXES: [&str; 5] = [
    "Output token limit hit",
    "Your response above was cut off mid-stream. Resume",
    "Your response above was stopped by a safety classifier",
    "[Your previous response had no visible output",
    RETRACTION,
];
/// With this message, the CLI also removes the latest reply from the conversation.
pub(crate) const RETRACTION: &str = "The previous response failed to produce a valid tool call";
/// The prefix of a compaction's summary, which can come between two parts of a long answer.
pub(crate) const COMPACTION: &str = "This session is being continued from a previous conversation";

/// Whether a user message is the CLI asking for the rest of an answer.
pub(crate) fn is_continuation(text: &str) -> bool {
    CONTINUATION_PREFIXES.iter().any(|prefix| text.starts_with(prefix))
}

/// What Claude has said in one turn of the main conversation.
#[derive(Default)]
pub(crate) struct Answer {
    /// Every text block of the turn, including those before its tool calls.
    parts: Vec<TextPart>,
    /// The number of the current segment. A tool call or a user message ends a segment, and the last one is the answer.
    segment: usize,
    reply_id: Option<String>,
    reply_calls_tools: bool,
    pub item_ids: ItemIds,
}

struct TextPart {
    text: String,
    segment: usize,
    reply_id: Option<String>,
    /// The id of the part's line, which the CLI names if it retracts the part.
    uuid: Option<String>,
    item_id: String,
}

impl Answer {
    /// Sets the reply that the next blocks belong to. The same id may be given again for each block.
    pub fn begin_reply(&mut self, id: Option<&str>) {
        if id.is_some() && id == self.reply_id.as_deref() {
            return;
        }
        self.reply_id = id.map(str::to_owned);
        self.item_ids.begin_reply(id.unwrap_or_default());
        if std::mem::take(&mut self.reply_calls_tools) {
            self.segment += 1;
        }
    }

    pub fn add_text(&mut self, text: String, uuid: Option<&str>) {
        let uuid = uuid.map(str::to_owned);
        let item_id = self.item_ids.text_id().to_owned();
        self.item_ids.finish_text(&text);
        self.parts.push(TextPart {
            text,
            segment: self.segment,
            reply_id: self.reply_id.clone(),
            uuid,
            item_id,
        });
    }

    pub fn add_tool_call(&mut self) {
        self.reply_calls_tools = true;
        self.item_ids.end_text();
    }

    /// Handles the text of a user message, including those that the CLI writes itself.
    pub fn add_user_text(&mut self, text: &str) {
        if text.starts_with(RETRACTION) {
            for part in self.parts.iter_mut().filter(|part| part.reply_id == self.reply_id) {
                part.text.clear();
            }
            self.item_ids.end_text();
        } else if is_continuation(text) {
            self.item_ids.continue_text();
        } else if !text.starts_with(COMPACTION) {
            self.segment += 1;
        }
    }

    /// The text of the last segment that has any. In a turn that was cut short, that may be from before a tool call.
    pub fn text(&self) -> String {
        let latest = self.parts.iter().rfind(|part| !part.text.is_empty());
        latest.map(|part| self.text_of(part.segment)).unwrap_or_default()
    }

    /// Like `text`, for a turn that ends in the middle of a block.
    pub(super) fn text_with(&self, unfinished: &str) -> String {
        if unfinished.is_empty() { self.text() } else { self.text_of(self.segment) + unfinished }
    }

    /// The number of text blocks in the last segment. It is zero if the last reply calls a tool.
    pub(super) fn final_part_count(&self) -> usize {
        if self.reply_calls_tools {
            return 0;
        }
        self.parts.iter().filter(|part| part.segment == self.segment).count()
    }

    pub(super) fn reply_calls_tools(&self) -> bool {
        self.reply_calls_tools
    }

    /// Empties the parts that the CLI has removed from the conversation. They stay in the list, so indices remain
    /// valid.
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

    /// The parts from `first` on, as one event for each timeline item.
    pub(super) fn events_from(&self, first: usize) -> Vec<TextEvent> {
        let items = self.parts[first..].chunk_by(|a, b| a.item_id == b.item_id);
        let event = |parts: &[TextPart]| TextEvent {
            text: parts.iter().map(|part| part.text.as_str()).collect(),
            parent_tool_use_id: None,
            item_id: parts[0].item_id.clone(),
        };
        items.map(event).collect()
    }

    fn text_of(&self, segment: usize) -> String {
        self.parts.iter().filter(|part| part.segment == segment).map(|part| part.text.as_str()).collect()
    }
}

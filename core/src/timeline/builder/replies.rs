//! A reply's text and reasoning, and the draft of the block that is streaming.
//!
//! A draft is shown at once, but only the block's finished line makes it part of the conversation. The CLI may
//! abandon it instead.

use super::Builder;
use crate::{
    protocol::ItemIds,
    timeline::{items::Place, line::ReplyBlock, tools},
    types::*,
};

/// While a call's arguments are shorter than this, each new piece may improve its title.
const TITLE_WINDOW: usize = 1024;

/// The main conversation, or one subagent.
#[derive(Default)]
pub(super) struct Speaker {
    ids: ItemIds,
    /// The item that `ids` would join more text to.
    text: Option<Place>,
    /// What the replies since the last tool result have added, which the CLI may still take back.
    added: Vec<Addition>,
    /// The first of those that is from the latest reply.
    reply_start: usize,
    draft: Option<Draft>,
    /// Streamed white space, which does not make an item by itself.
    blank: String,
    /// The notice of an API error, as long as the turn may still recover from it.
    error: Option<Place>,
}

struct Addition {
    uuid: String,
    place: Place,
    /// The length of the item's text before.
    length: usize,
}

#[derive(Clone, Copy)]
struct Draft {
    kind: DraftKind,
    place: Place,
    /// The length of the item's text before.
    length: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum DraftKind {
    Text,
    Thinking,
    Call,
}

impl Builder {
    fn speaker(&mut self, speaker: Option<Place>) -> &mut Speaker {
        self.speakers.entry(speaker).or_default()
    }

    pub(in crate::timeline) fn begin_reply(&mut self, speaker: Option<Place>, id: &str) {
        let state = self.speaker(speaker);
        if state.ids.begin_reply(id) {
            state.reply_start = state.added.len();
            if speaker.is_none() {
                self.discard_draft();
                self.open_command = None;
            }
        }
    }

    pub(super) fn add_reply(
        &mut self,
        speaker: Option<Place>,
        id: &str,
        uuid: &str,
        blocks: Vec<ReplyBlock>,
    ) {
        self.forget_error(speaker);
        self.begin_reply(speaker, id);
        for block in blocks {
            let added = match block {
                ReplyBlock::Text(text) => self.finish_words(speaker, DraftKind::Text, text),
                ReplyBlock::Thinking(text) => self.finish_words(speaker, DraftKind::Thinking, text),
                ReplyBlock::Call { id, tool_name, input } => {
                    let draft = self
                        .take_draft(speaker, |builder, draft| builder.find_call(&id) == Some(draft.place));
                    let place =
                        draft.map_or_else(|| self.open_call(speaker, &id, tool_name), |draft| draft.place);
                    self.set_input(place, input);
                    self.speaker(speaker).ids.end_text();
                    Some((place, 0))
                }
            };
            if let Some((place, length)) = added {
                self.speaker(speaker).added.push(Addition { uuid: uuid.to_owned(), place, length });
            }
        }
    }

    /// Gives the item that has the words, and the length of its text before them.
    fn finish_words(
        &mut self,
        speaker: Option<Place>,
        kind: DraftKind,
        text: String,
    ) -> Option<(Place, usize)> {
        let is_start = |builder: &Self, draft: &Draft| {
            draft.kind == kind && text.starts_with(&builder.items.text(draft.place)[draft.length..])
        };
        let (place, length) = match self.take_draft(speaker, is_start) {
            Some(Draft { place, length, .. }) => {
                let shown = self.items.text(place).len() - length;
                self.items.append(place, &text[shown..]);
                (place, length)
            }
            None => self.add_words(speaker, kind, text)?,
        };
        let state = self.speakers.entry(speaker).or_default();
        let words = &self.items.text(place)[length..];
        if kind == DraftKind::Text {
            state.ids.finish_text(words);
            state.text = Some(place);
        } else {
            state.ids.finish_thinking(words);
        }
        Some((place, length))
    }

    /// Joins the words to the open text, or makes an item of them. White space alone makes none.
    fn add_words(&mut self, speaker: Option<Place>, kind: DraftKind, text: String) -> Option<(Place, usize)> {
        let state = self.speakers.entry(speaker).or_default();
        if let Some(place) = state.text.filter(|_| kind == DraftKind::Text && state.ids.joins_text()) {
            let length = self.items.text(place).len();
            self.items.append(place, &text);
            return Some((place, length));
        }
        if text.trim().is_empty() {
            state.blank = text;
            return None;
        }
        let id = self.items.unused_id(state.ids.new_id());
        let item = match kind {
            DraftKind::Thinking => TimelineItem::Thinking(ThinkingItem { id, text }),
            _ => TimelineItem::Text(TextItem { id, text }),
        };
        Some((self.add_item(speaker, item), 0))
    }

    /// The draft, if it is the start of the block that has finished. Any other is discarded.
    fn take_draft(&mut self, speaker: Option<Place>, fits: impl Fn(&Self, &Draft) -> bool) -> Option<Draft> {
        let state = self.speaker(speaker);
        state.blank.clear();
        let draft = state.draft?;
        if !fits(self, &draft) {
            self.discard_draft();
        }
        self.speaker(speaker).draft.take()
    }

    pub(in crate::timeline) fn discard_draft(&mut self) {
        let Some(state) = self.speakers.get_mut(&None) else { return };
        state.blank.clear();
        if let Some(draft) = state.draft.take() {
            self.open_calls.remove(&draft.place);
            self.items.truncate(draft.place, draft.length);
        }
    }

    pub(in crate::timeline) fn stream_words(&mut self, text: &str, is_thinking: bool) {
        let kind = if is_thinking { DraftKind::Thinking } else { DraftKind::Text };
        match self.speaker(None).draft {
            Some(draft) if draft.kind == kind => return self.items.append(draft.place, text),
            Some(_) => self.discard_draft(),
            None => {}
        }
        let text = std::mem::take(&mut self.speaker(None).blank) + text;
        let draft = self.add_words(None, kind, text).map(|(place, length)| Draft { kind, place, length });
        self.speaker(None).draft = draft;
    }

    pub(in crate::timeline) fn stream_call(&mut self, id: &str, tool_name: String) {
        self.discard_draft();
        let place = self.open_call(None, id, tool_name);
        self.speaker(None).draft = Some(Draft { kind: DraftKind::Call, place, length: 0 });
    }

    pub(in crate::timeline) fn stream_input(&mut self, partial_json: &str) {
        let Some(Draft { kind: DraftKind::Call, place, .. }) = self.speaker(None).draft else { return };
        let is_in_window = self.items.text(place).len() < TITLE_WINDOW;
        self.items.append(place, partial_json);
        if let Some(tool) = self.items.tool(place).filter(|_| is_in_window) {
            let mut described = ToolItem { tool_name: tool.tool_name.clone(), ..ToolItem::default() };
            tools::describe(&mut described, &tools::finished_arguments(self.items.text(place)));
            if described.title != tool.title
                && let Some(tool) = self.items.update_tool(place)
            {
                tool.title = described.title;
                tool.paths = described.paths;
            }
        }
    }

    /// The CLI's output has no line for a block of white space, though its transcript keeps one.
    pub(in crate::timeline) fn end_block(&mut self) {
        self.speaker(None).blank.clear();
        let Some(draft) = self.speaker(None).draft else { return };
        if draft.kind == DraftKind::Text && self.items.text(draft.place)[draft.length..].trim().is_empty() {
            self.speaker(None).draft = None;
        }
    }

    pub(super) fn add_error(&mut self, speaker: Option<Place>, uuid: &str, text: String) {
        self.forget_error(speaker);
        let place = self.add_notice(speaker, uuid, NoticeKind::Error, text);
        self.speaker(speaker).error = Some(place);
    }

    /// The turn has gone on after the error, as it does when a reply breaks off after a call. The transcript's live
    /// branch does not have such an error.
    pub(super) fn forget_error(&mut self, speaker: Option<Place>) {
        if let Some(place) = self.speaker(speaker).error.take() {
            self.items.remove(place);
        }
    }

    pub(super) fn keep_error(&mut self) {
        self.speaker(None).error = None;
    }

    pub(super) fn continue_reply(&mut self, speaker: Option<Place>) {
        if speaker.is_none() {
            self.discard_draft();
        }
        self.speaker(speaker).ids.continue_text();
    }

    /// What came before a tool's result is never taken back.
    pub(super) fn commit_reply(&mut self, speaker: Option<Place>) {
        let state = self.speaker(speaker);
        state.added.clear();
        state.reply_start = 0;
    }

    pub(super) fn retract_reply(&mut self, speaker: Option<Place>) {
        let state = self.speaker(speaker);
        let latest = state.added.iter().skip(state.reply_start);
        let uuids: Vec<_> = latest.map(|added| added.uuid.clone()).collect();
        state.ids.end_text();
        self.retract(speaker, &uuids);
    }

    pub(super) fn retract(&mut self, speaker: Option<Place>, uuids: &[String]) {
        if uuids.is_empty() {
            return;
        }
        self.discard_draft();
        let state = self.speaker(speaker);
        state.ids.end_text();
        let retracted: Vec<_> = state.added.extract_if(.., |added| uuids.contains(&added.uuid)).collect();
        for added in retracted.into_iter().rev() {
            self.open_calls.remove(&added.place);
            self.items.truncate(added.place, added.length);
        }
    }
}

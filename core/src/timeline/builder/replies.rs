//! A reply's text and reasoning, and the draft of the block that is streaming.
//!
//! A draft is shown at once, but only the block's finished line makes it part of the conversation. The CLI may
//! abandon it instead.

use super::Builder;
use crate::{
    protocol::ItemIds,
    timeline::{items::ItemIndex, line::ReplyBlock, tools},
    types::*,
};

/// While a call's arguments are shorter than this, each new piece may improve its title.
const TITLE_WINDOW: usize = 1024;

/// The reply in progress of the main agent or of one subagent.
#[derive(Default)]
pub(super) struct AgentState {
    ids: ItemIds,
    /// The item that `ids` would join more text to.
    text: Option<ItemIndex>,
    /// What the replies since the last tool result have added, which the CLI may still take back.
    added: Vec<Addition>,
    /// The index in `added` at which the latest reply begins.
    reply_start: usize,
    draft: Option<Draft>,
    /// Streamed white space, which does not make an item by itself.
    blank: String,
    /// The notice of an API error, as long as the turn may still recover from it.
    error: Option<ItemIndex>,
}

struct Addition {
    uuid: String,
    index: ItemIndex,
    /// The length of the item's text before.
    length: usize,
}

#[derive(Clone, Copy)]
struct Draft {
    kind: DraftKind,
    index: ItemIndex,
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
    fn agent(&mut self, agent: Option<ItemIndex>) -> &mut AgentState {
        self.agents.entry(agent).or_default()
    }

    pub(in crate::timeline) fn begin_reply(&mut self, agent: Option<ItemIndex>, id: &str) {
        let state = self.agent(agent);
        if state.ids.begin_reply(id) {
            state.reply_start = state.added.len();
            if agent.is_none() {
                self.discard_draft();
                self.open_command = None;
            }
        }
    }

    pub(super) fn add_reply(
        &mut self,
        agent: Option<ItemIndex>,
        id: &str,
        uuid: &str,
        blocks: Vec<ReplyBlock>,
    ) {
        self.forget_error(agent);
        self.begin_reply(agent, id);
        for block in blocks {
            let added = match block {
                ReplyBlock::Text(text) => self.finish_text_block(agent, DraftKind::Text, text),
                ReplyBlock::Thinking(text) => self.finish_text_block(agent, DraftKind::Thinking, text),
                ReplyBlock::Call { id, tool_name, input } => {
                    let draft =
                        self.take_draft(agent, |builder, draft| builder.find_call(&id) == Some(draft.index));
                    let index =
                        draft.map_or_else(|| self.open_call(agent, &id, tool_name), |draft| draft.index);
                    self.set_input(index, input);
                    self.agent(agent).ids.end_text();
                    Some((index, 0))
                }
            };
            if let Some((index, length)) = added {
                self.agent(agent).added.push(Addition { uuid: uuid.to_owned(), index, length });
            }
        }
    }

    /// Returns the item that has the text, and the length that its text had before.
    fn finish_text_block(
        &mut self,
        agent: Option<ItemIndex>,
        kind: DraftKind,
        text: String,
    ) -> Option<(ItemIndex, usize)> {
        let is_start = |builder: &Self, draft: &Draft| {
            draft.kind == kind && text.starts_with(&builder.items.text(draft.index)[draft.length..])
        };
        let (index, length) = match self.take_draft(agent, is_start) {
            Some(Draft { index, length, .. }) => {
                let shown = self.items.text(index).len() - length;
                self.items.append(index, &text[shown..]);
                (index, length)
            }
            None => self.add_text_block(agent, kind, text)?,
        };
        let state = self.agents.entry(agent).or_default();
        let words = &self.items.text(index)[length..];
        if kind == DraftKind::Text {
            state.ids.finish_text(words);
            state.text = Some(index);
        } else {
            state.ids.finish_thinking(words);
        }
        Some((index, length))
    }

    /// Appends the text to the open item, or makes a new item of it. White space alone makes none.
    fn add_text_block(
        &mut self,
        agent: Option<ItemIndex>,
        kind: DraftKind,
        text: String,
    ) -> Option<(ItemIndex, usize)> {
        let state = self.agents.entry(agent).or_default();
        if let Some(index) = state.text.filter(|_| kind == DraftKind::Text && state.ids.joins_text()) {
            let length = self.items.text(index).len();
            self.items.append(index, &text);
            return Some((index, length));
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
        Some((self.add_item(agent, item), 0))
    }

    /// The draft, if it is the start of the block that has finished. Any other is discarded.
    fn take_draft(
        &mut self,
        agent: Option<ItemIndex>,
        fits: impl Fn(&Self, &Draft) -> bool,
    ) -> Option<Draft> {
        let state = self.agent(agent);
        state.blank.clear();
        let draft = state.draft?;
        if !fits(self, &draft) {
            self.discard_draft();
        }
        self.agent(agent).draft.take()
    }

    pub(in crate::timeline) fn discard_draft(&mut self) {
        let Some(state) = self.agents.get_mut(&None) else { return };
        state.blank.clear();
        if let Some(draft) = state.draft.take() {
            self.open_calls.remove(&draft.index);
            self.items.truncate(draft.index, draft.length);
        }
    }

    pub(in crate::timeline) fn stream_text(&mut self, text: &str, is_thinking: bool) {
        let kind = if is_thinking { DraftKind::Thinking } else { DraftKind::Text };
        match self.agent(None).draft {
            Some(draft) if draft.kind == kind => return self.items.append(draft.index, text),
            Some(_) => self.discard_draft(),
            None => {}
        }
        let text = std::mem::take(&mut self.agent(None).blank) + text;
        let draft =
            self.add_text_block(None, kind, text).map(|(index, length)| Draft { kind, index, length });
        self.agent(None).draft = draft;
    }

    pub(in crate::timeline) fn stream_call(&mut self, id: &str, tool_name: String) {
        self.discard_draft();
        let index = self.open_call(None, id, tool_name);
        self.agent(None).draft = Some(Draft { kind: DraftKind::Call, index, length: 0 });
    }

    pub(in crate::timeline) fn stream_input(&mut self, partial_json: &str) {
        let Some(Draft { kind: DraftKind::Call, index, .. }) = self.agent(None).draft else { return };
        let is_in_window = self.items.text(index).len() < TITLE_WINDOW;
        self.items.append(index, partial_json);
        if let Some(tool) = self.items.tool(index).filter(|_| is_in_window) {
            let mut described = ToolItem { tool_name: tool.tool_name.clone(), ..ToolItem::default() };
            tools::describe(&mut described, &tools::finished_arguments(self.items.text(index)));
            if described.title != tool.title
                && let Some(tool) = self.items.update_tool(index)
            {
                tool.title = described.title;
                tool.paths = described.paths;
            }
        }
    }

    /// The CLI's output has no line for a block of white space, though its transcript keeps one.
    pub(in crate::timeline) fn end_block(&mut self) {
        self.agent(None).blank.clear();
        let Some(draft) = self.agent(None).draft else { return };
        if draft.kind == DraftKind::Text && self.items.text(draft.index)[draft.length..].trim().is_empty() {
            self.agent(None).draft = None;
        }
    }

    pub(super) fn add_error(&mut self, agent: Option<ItemIndex>, uuid: &str, text: String) {
        self.forget_error(agent);
        let index = self.add_notice(agent, uuid, NoticeKind::Error, text);
        self.agent(agent).error = Some(index);
    }

    /// The turn has gone on after the error, as it does when a reply breaks off after a call. The transcript's live
    /// branch does not have such an error.
    pub(super) fn forget_error(&mut self, agent: Option<ItemIndex>) {
        if let Some(index) = self.agent(agent).error.take() {
            self.items.remove(index);
        }
    }

    pub(super) fn keep_error(&mut self) {
        self.agent(None).error = None;
    }

    pub(super) fn continue_reply(&mut self, agent: Option<ItemIndex>) {
        if agent.is_none() {
            self.discard_draft();
        }
        self.agent(agent).ids.continue_text();
    }

    /// What came before a tool's result is never taken back.
    pub(super) fn commit_reply(&mut self, agent: Option<ItemIndex>) {
        let state = self.agent(agent);
        state.added.clear();
        state.reply_start = 0;
    }

    pub(super) fn retract_reply(&mut self, agent: Option<ItemIndex>) {
        let state = self.agent(agent);
        let latest = state.added.iter().skip(state.reply_start);
        let uuids: Vec<_> = latest.map(|added| added.uuid.clone()).collect();
        state.ids.end_text();
        self.retract(agent, &uuids);
    }

    pub(super) fn retract(&mut self, agent: Option<ItemIndex>, uuids: &[String]) {
        if uuids.is_empty() {
            return;
        }
        self.discard_draft();
        let state = self.agent(agent);
        state.ids.end_text();
        let retracted: Vec<_> = state.added.extract_if(.., |added| uuids.contains(&added.uuid)).collect();
        for added in retracted.into_iter().rev() {
            self.open_calls.remove(&added.index);
            self.items.truncate(added.index, added.length);
        }
    }
}

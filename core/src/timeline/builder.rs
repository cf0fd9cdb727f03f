//! Builds a timeline from lines. Replies are in `replies`, and tool calls and background tasks in `calls`.

mod calls;
mod replies;

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use self::{calls::Task, replies::AgentState};
use super::{
    items::{ItemIndex, Items},
    line::{Content, Line},
    todos::Todos,
};
use crate::{protocol::ChangedFiles, types::*};

#[derive(Default)]
pub(crate) struct Builder {
    pub(super) items: Items,
    pub session_id: Option<String>,
    pub cost: Option<f64>,
    pub problems: Vec<HistoryProblem>,
    /// The requests that are stored with the conversation.
    pub requests: Vec<PendingRequest>,
    todos: Todos,
    changed_files: ChangedFiles,
    context_tokens: Option<u64>,
    /// The CLI repeats lines after a compaction, and a live timeline gets some from the transcript as well.
    seen: HashSet<String>,
    /// The state of each agent's reply. The key is the call that started a subagent, or `None` for the main conversation.
    agents: HashMap<Option<ItemIndex>, AgentState>,
    /// The calls that have not ended.
    open_calls: BTreeSet<ItemIndex>,
    /// The open calls, and those that were stopped before they had a result. A request can make them wait again.
    calls_without_result: HashSet<ItemIndex>,
    /// The open calls whose subagents work in the background.
    background_calls: HashSet<ItemIndex>,
    /// Maps a call's id to its item's id, if an earlier call had the same id.
    renamed_calls: HashMap<String, String>,
    /// The ids of the calls that a request is about.
    waiting: HashSet<String>,
    tasks: HashMap<String, Task>,
    /// The main conversation's latest prompt.
    latest_prompt: ItemIndex,
    /// The command whose output may come next.
    open_command: Option<ItemIndex>,
    /// The latest compaction whose `/compact` command has printed its output.
    settled_compaction: Option<ItemIndex>,
    /// The time of the line that is being read.
    timestamp: Option<String>,
}

impl Builder {
    pub fn has_seen(&self, uuid: &str) -> bool {
        self.seen.contains(uuid)
    }

    pub fn add(&mut self, line: Line) {
        let Line { uuid, parent, timestamp, retracted, content } = line;
        if !uuid.is_empty() && !self.seen.insert(uuid.clone()) {
            return;
        }
        self.timestamp = timestamp;
        let agent = parent.as_deref().and_then(|call| self.find_call(call));
        if parent.is_some() && agent.is_none() {
            return;
        }
        self.retract(agent, &retracted);
        match content {
            Content::Reply { id, blocks, context_tokens } => {
                self.add_reply(agent, &id, &uuid, blocks);
                if agent.is_none() {
                    self.context_tokens = context_tokens.or(self.context_tokens);
                }
            }
            Content::Results(outcomes) => self.add_results(agent, outcomes),
            Content::Continuation => self.continue_reply(agent),
            Content::Retraction => self.retract_reply(agent),
            Content::Error(text) => self.add_error(agent, &uuid, text),
            content if agent.is_none() => self.add_to_main_conversation(&uuid, content),
            // A subagent's prompt is its call's input.
            _ => {}
        }
    }

    fn add_to_main_conversation(&mut self, uuid: &str, content: Content) {
        match content {
            Content::Prompt { text, attachments } => {
                self.end_turn();
                let id = self.items.unused_id(uuid);
                self.latest_prompt =
                    self.add_item(None, TimelineItem::User(UserItem { id, text, attachments }));
            }
            Content::Command(text) => self.add_command(uuid, text),
            Content::Control => self.open_command = None,
            Content::CommandOutput { text, command } => self.add_command_output(text, command),
            Content::Interrupt => {
                self.end_turn();
                self.add_notice(None, uuid, NoticeKind::Interrupt, "Interrupted".into());
            }
            Content::Compaction { tokens_left } => self.add_compaction(uuid, tokens_left),
            Content::Summary(text) => self.add_summary(uuid, text),
            Content::TasksEnded(tasks) => {
                for task in &tasks {
                    self.end_task(task);
                    self.announce_task(task);
                }
            }
            Content::Info(text) if !text.is_empty() => {
                _ = self.add_notice(None, uuid, NoticeKind::Info, text)
            }
            _ => {}
        }
    }

    fn add_item(&mut self, agent: Option<ItemIndex>, item: TimelineItem) -> ItemIndex {
        self.items.add(item, agent, self.timestamp.clone())
    }

    fn add_notice(
        &mut self,
        agent: Option<ItemIndex>,
        id: &str,
        kind: NoticeKind,
        text: String,
    ) -> ItemIndex {
        self.discard_draft();
        let notice = NoticeItem { id: self.items.unused_id(id), kind, text, output: None };
        self.add_item(agent, TimelineItem::Notice(notice))
    }

    /// The main conversation's last item, if it is a notice of this kind.
    pub(super) fn last_notice(&self, kind: NoticeKind) -> Option<ItemIndex> {
        let index = *self.items.roots().last()?;
        matches!(&self.items.slot(index).item, TimelineItem::Notice(notice) if notice.kind == kind)
            .then_some(index)
    }

    fn add_command(&mut self, uuid: &str, text: String) {
        self.end_turn();
        // A transcript has this command after its compaction, and the CLI's output before. The compaction stands for both.
        let is_recorded_late = is_compact_command(&text)
            && self
                .last_notice(NoticeKind::Compaction)
                .is_some_and(|index| Some(index) != self.settled_compaction);
        if !is_recorded_late {
            self.open_command = Some(self.add_notice(None, uuid, NoticeKind::Command, text));
        }
    }

    fn add_command_output(&mut self, output: String, command: Option<String>) {
        self.settled_compaction = self.last_notice(NoticeKind::Compaction);
        if let Some(index) = self.open_command.take()
            && let TimelineItem::Notice(notice) = self.items.update(index)
        {
            notice.output = Some(output).filter(|output| !output.is_empty());
            if let Some(command) = command {
                notice.text = command;
            }
        }
    }

    fn add_compaction(&mut self, uuid: &str, tokens_left: Option<u64>) {
        if let Some(command) =
            self.open_command.take().filter(|index| is_compact_command(self.items.text(*index)))
        {
            self.items.remove(command);
        }
        self.context_tokens = tokens_left.or(self.context_tokens);
        self.add_notice(None, uuid, NoticeKind::Compaction, "Conversation compacted".into());
    }

    fn add_summary(&mut self, uuid: &str, summary: String) {
        // The first CLIs wrote no boundary before a summary.
        if self.last_notice(NoticeKind::Compaction).is_none() {
            self.add_compaction(uuid, None);
        }
        if let Some(index) = self.last_notice(NoticeKind::Compaction)
            && let TimelineItem::Notice(notice) = self.items.update(index)
        {
            notice.output = Some(summary);
        }
    }

    /// Ends the turn. Only its background subagents can still add to it.
    fn end_turn(&mut self) {
        self.end_replies();
        self.stop_foreground_calls();
    }

    /// The CLI has stopped. Its calls may still be taken up by another process, once a request is answered.
    pub(super) fn end_replies(&mut self) {
        self.discard_draft();
        self.agents.remove(&None);
        self.open_command = None;
    }

    /// Adds the error of a turn that the transcript does not record.
    pub(super) fn add_unstored_error(&mut self, turn_id: &str, message: &str) {
        let index = self.add_notice(None, &format!("{turn_id}:error"), NoticeKind::Error, message.to_owned());
        self.items.mark_unstored(index);
    }

    /// Removes a prompt and all that came after it.
    pub fn remove_from(&mut self, prompt_id: &str) {
        let Some(first) = self.items.find(prompt_id) else { return };
        self.end_turn();
        while let Some(last) = self.items.roots().last().copied().filter(|last| *last >= first) {
            self.items.remove(last);
        }
    }

    /// Adds the answer that an executor gave in place of the CLI.
    pub(super) fn add_unstored_answer(&mut self, turn_id: &str, text: String) {
        if !text.is_empty() {
            let id = self.items.unused_id(&format!("{turn_id}:answer"));
            let index = self.add_item(None, TimelineItem::Text(TextItem { id, text }));
            self.items.mark_unstored(index);
        }
    }

    pub(super) fn todos(&self) -> &[Todo] {
        self.todos.list()
    }

    pub(super) fn changed_files(&self) -> &[String] {
        self.changed_files.paths()
    }

    pub(super) fn context_tokens(&self) -> Option<u64> {
        self.context_tokens
    }

    /// How many items the main conversation has.
    pub fn item_count(&self) -> usize {
        self.items.roots().len()
    }

    /// How many of the first items are final. Only a line that repeats a tool's result can still change them.
    pub fn final_item_count(&self) -> usize {
        let first_unfinished =
            self.unfinished_calls().filter_map(|call| self.self_and_ancestors(call).last()).min();
        let first_open = first_unfinished.map_or(self.latest_prompt, |index| index.min(self.latest_prompt));
        self.items.roots().partition_point(|index| *index < first_open)
    }

    /// The positions of the main conversation's items that the options choose. `None` if `before` names no such item.
    pub fn page(&self, options: &TimelineOptions) -> Option<std::ops::Range<usize>> {
        self.items.page(options)
    }

    /// When the line of an item was written, in ISO 8601.
    #[cfg(feature = "cli")]
    pub fn timestamp_of(&self, id: &str) -> Option<&str> {
        self.items.slot(self.items.find(id)?).timestamp.as_deref()
    }

    /// Moves these items of the main conversation out of the builder, into a timeline.
    pub fn take(&mut self, page: std::ops::Range<usize>) -> Timeline {
        let has_earlier = page.start > 0;
        let items = page.map(|position| self.take_item(position)).collect();
        let status = if self.requests.is_empty() { TimelineStatus::Idle } else { TimelineStatus::Waiting };
        Timeline { items, has_earlier, status, requests: self.requests.clone(), ..self.without_items() }
    }

    /// Moves one item of the main conversation out of the builder.
    pub fn take_item(&mut self, position: usize) -> TimelineItem {
        self.items.take_tree(self.items.roots()[position])
    }

    pub(super) fn copy(&self, page: std::ops::Range<usize>) -> Timeline {
        let has_earlier = page.start > 0;
        let items = self.items.roots()[page].iter().map(|index| self.items.copy_tree(*index)).collect();
        Timeline { items, has_earlier, ..self.without_items() }
    }

    fn without_items(&self) -> Timeline {
        Timeline {
            session_id: self.session_id.clone(),
            todos: self.todos().to_vec(),
            changed_files: self.changed_files().to_vec(),
            cost: self.cost,
            context_tokens: self.context_tokens,
            problems: self.problems.clone(),
            ..Timeline::default()
        }
    }

    /// Whether both are the same conversation with the same items, apart from those that are not stored.
    pub(super) fn is_same_as(&self, other: &Self) -> bool {
        self.session_id == other.session_id && self.stored_items().eq(other.stored_items())
    }

    fn stored_items(&self) -> impl Iterator<Item = TimelineItem> {
        let indices = self.items.roots().iter().filter(|index| !self.items.slot(**index).is_unstored);
        indices.map(|index| self.items.copy_tree(*index))
    }
}

fn is_compact_command(command: &str) -> bool {
    command.split_whitespace().next() == Some("/compact")
}

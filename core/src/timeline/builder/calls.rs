//! Tool calls from their start to their end, and the background tasks that they start.

use serde_json::Value;

use super::Builder;
use crate::{
    protocol::edited_path,
    timeline::{items::ItemIndex, line::TaskEnd, outcome::Outcome, tools},
    types::*,
};

/// Work that goes on after its call has returned.
pub(super) struct Task {
    /// The call, if the task is a subagent. Such a call runs until the task ends.
    agent_call: Option<ItemIndex>,
    endings: u32,
}

impl Builder {
    pub(super) fn open_call(&mut self, agent: Option<ItemIndex>, id: &str, tool_name: String) -> ItemIndex {
        let status = if self.waiting.contains(id) { ToolStatus::Waiting } else { ToolStatus::Running };
        let mut tool = ToolItem { id: self.items.unused_id(id), tool_name, status, ..ToolItem::default() };
        tools::describe(&mut tool, &Value::Null);
        if tool.id != id {
            self.renamed_calls.insert(id.to_owned(), tool.id.clone());
        }
        let index = self.add_item(agent, TimelineItem::Tool(Box::new(tool)));
        self.open_calls.insert(index);
        self.calls_without_result.insert(index);
        index
    }

    pub(super) fn set_input(&mut self, index: ItemIndex, input: Value) {
        if let Some(tool) = self.items.update_tool(index) {
            tools::describe(tool, &input);
            tool.input = input;
            tool.partial_input = None;
        }
    }

    /// The latest call that has this id.
    pub(super) fn find_call(&self, id: &str) -> Option<ItemIndex> {
        self.items.find(self.renamed_calls.get(id).map_or(id, String::as_str))
    }

    pub(super) fn add_results(&mut self, agent: Option<ItemIndex>, outcomes: Vec<Outcome>) {
        self.forget_error(agent);
        self.commit_reply(agent);
        for outcome in outcomes {
            if let Some(index) = self.find_call(&outcome.call_id) {
                self.end_call(index, outcome, agent.is_none());
            }
        }
    }

    fn end_call(&mut self, index: ItemIndex, outcome: Outcome, is_main: bool) {
        self.calls_without_result.remove(&index);
        let Some(tool) = self.items.update_tool(index) else { return };
        if let Some(task_id) = outcome.task_id.filter(|_| is_main && tool.kind != ToolKind::Todo) {
            let is_agent = matches!(tool.tool_name.as_str(), "Agent" | "Task");
            self.tasks.insert(task_id, Task { agent_call: is_agent.then_some(index), endings: 0 });
            if is_agent {
                tool.status = ToolStatus::Running;
                self.open_calls.insert(index);
                self.background_calls.insert(index);
                return;
            }
        }
        tool.status = outcome.status;
        // The result of a stopped call is only advice to the model, and for a subagent's call only the transcript has it.
        tool.output = Some(outcome.output).filter(|_| outcome.status != ToolStatus::Stopped);
        if outcome.status == ToolStatus::Done {
            if let Some(path) = edited_path(&tool.tool_name, &tool.input) {
                tool.diff = outcome.patch.map(|patch| patch.unified(path));
                self.changed_files.add(path);
            }
            // A subagent's `TodoWrite` is about a list of its own.
            if is_main || tool.tool_name != "TodoWrite" {
                self.todos.observe(&tool.tool_name, &tool.input, outcome.todo_id);
            }
        }
        self.close_call(index);
    }

    /// The calls that can still change. A background subagent ends again if it is sent another message.
    pub(super) fn unfinished_calls(&self) -> impl Iterator<Item = ItemIndex> {
        let subagents = self.tasks.values().filter_map(|task| task.agent_call);
        let calls = self.open_calls.iter().chain(&self.calls_without_result).copied().chain(subagents);
        calls.filter(|call| !self.items.is_removed(*call))
    }

    pub fn has_open_calls(&self) -> bool {
        !self.open_calls.is_empty()
    }

    pub(in crate::timeline) fn has_result(&self, call_id: &str) -> bool {
        self.find_call(call_id).is_some_and(|index| !self.calls_without_result.contains(&index))
    }

    fn close_call(&mut self, index: ItemIndex) {
        self.open_calls.remove(&index);
        self.background_calls.remove(&index);
        self.agents.remove(&Some(index));
        if !self.items.slot(index).children.is_empty() {
            self.stop_calls(|builder, call| {
                builder.self_and_ancestors(call).any(|ancestor| ancestor == index)
            });
        }
    }

    /// A call, the call that started its subagent, and so on.
    pub(super) fn self_and_ancestors(&self, index: ItemIndex) -> impl Iterator<Item = ItemIndex> {
        std::iter::successors(Some(index), |index| self.items.slot(*index).parent)
    }

    /// A call that waits is left as it is, since its request outlives the turn and the process.
    fn stop_calls(&mut self, is_over: impl Fn(&Self, ItemIndex) -> bool) {
        let is_running =
            |index: ItemIndex| self.items.tool(index).is_some_and(|tool| tool.status == ToolStatus::Running);
        let over: Vec<_> = self
            .open_calls
            .iter()
            .copied()
            .filter(|index| is_running(*index) && is_over(self, *index))
            .collect();
        for index in over {
            self.open_calls.remove(&index);
            self.background_calls.remove(&index);
            self.set_status(index, ToolStatus::Stopped);
        }
    }

    pub(in crate::timeline) fn stop_foreground_calls(&mut self) {
        self.stop_calls(|builder, call| {
            !builder.self_and_ancestors(call).any(|call| builder.background_calls.contains(&call))
        });
    }

    /// For a conversation without a process. While a call waits for an answer, the calls beside it stay open.
    pub fn stop_all_calls(&mut self) {
        self.keep_only_tasks(&[]);
        if self.waiting.is_empty() {
            self.stop_foreground_calls();
        }
    }

    /// Stops the background subagents that the running process does not have.
    pub(in crate::timeline) fn keep_only_tasks(&mut self, running: &[String]) {
        let ended = self.tasks.iter().filter(|(id, _)| !running.contains(id));
        let ended: Vec<_> = ended.filter_map(|(_, task)| task.agent_call).collect();
        self.stop_calls(|builder, call| builder.self_and_ancestors(call).any(|call| ended.contains(&call)));
    }

    fn set_status(&mut self, index: ItemIndex, status: ToolStatus) {
        if let Some(tool) = self.items.update_tool(index) {
            tool.status = status;
        }
    }

    /// The oldest CLI reports a subagent's denied call as an error, and names it only at the end of the turn.
    pub(in crate::timeline) fn mark_denied(&mut self, call_ids: &[String]) {
        for id in call_ids {
            if let Some(index) = self.find_call(id)
                && self.items.slot(index).parent.is_some()
                && self.items.tool(index).is_some_and(|tool| tool.status == ToolStatus::Failed)
            {
                self.set_status(index, ToolStatus::Denied);
            }
        }
    }

    /// Marks the calls that these requests are about. Any other call that was waiting is marked as running.
    pub fn set_waiting(&mut self, requests: &[PendingRequest]) {
        let waiting = requests.iter().map(|request| request.tool_use_id().to_owned()).collect();
        let before = std::mem::replace(&mut self.waiting, waiting);
        let changed: Vec<_> = before.symmetric_difference(&self.waiting).cloned().collect();
        for id in changed {
            let Some(index) = self.find_call(&id) else { continue };
            if self.calls_without_result.contains(&index) {
                let status =
                    if self.waiting.contains(&id) { ToolStatus::Waiting } else { ToolStatus::Running };
                self.open_calls.insert(index);
                self.set_status(index, status);
            }
        }
    }

    pub(in crate::timeline) fn is_background_task(&self, task_id: &str) -> bool {
        self.tasks.contains_key(task_id)
    }

    /// Whether it is a background task whose end has no notice yet.
    pub(in crate::timeline) fn awaits_end(&self, task_id: &str) -> bool {
        self.tasks.get(task_id).is_some_and(|task| task.endings == 0)
    }

    /// Ends the call of a background subagent.
    pub(in crate::timeline) fn end_task(&mut self, end: &TaskEnd) {
        let Some(index) = self.tasks.get(&end.task_id).and_then(|task| task.agent_call) else { return };
        // The CLI's output and its transcript word the report differently, but both have the subagent's own text.
        let last_child = self.items.slot(index).children.last().map(|child| &self.items.slot(*child).item);
        let report = match last_child {
            Some(TimelineItem::Text(words)) => Some(words.text.clone()),
            Some(_) => None,
            None => end.report.clone(),
        };
        let status = task_status(end);
        if let Some(tool) = self.items.update_tool(index) {
            tool.status = status;
            tool.output = report.filter(|_| status == ToolStatus::Done);
        }
        self.close_call(index);
    }

    /// Adds the notice of a task that has ended.
    pub(in crate::timeline) fn announce_task(&mut self, end: &TaskEnd) {
        // It may begin a turn, after one that has failed.
        self.keep_error();
        let status = task_status(end);
        // A stopped task gets no notice, because the CLI does not always record one.
        if status == ToolStatus::Stopped {
            return;
        }
        let task = self.tasks.entry(end.task_id.clone()).or_insert(Task { agent_call: None, endings: 0 });
        // A subagent that is sent another message ends again.
        task.endings += 1;
        let id = format!("{}:{}", end.task_id, task.endings);
        let text = match task.agent_call.and_then(|index| self.items.tool(index)) {
            Some(call) => {
                let description = call.input["description"].as_str().unwrap_or_default();
                let verb = if status == ToolStatus::Done { "finished" } else { "failed" };
                format!("Subagent \"{description}\" {verb}")
            }
            None => end.summary.clone(),
        };
        self.add_notice(None, &id, NoticeKind::Task, text);
    }
}

fn task_status(end: &TaskEnd) -> ToolStatus {
    match end.status.as_str() {
        "completed" => ToolStatus::Done,
        "failed" => ToolStatus::Failed,
        _ => ToolStatus::Stopped,
    }
}

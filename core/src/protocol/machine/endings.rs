//! Ends prompts: at a result, when their subagents finish, or when no result will come.

use serde_json::Value;

use super::{ActiveTurn, Machine, Outcome, Output, PromptState, Stage, TurnState, results};
use crate::types::*;

impl Machine {
    /// Ends every prompt, because the process has exited.
    pub fn close(&mut self, cause: &Error) {
        if self.active_turn == ActiveTurn::Unprompted {
            let outcome = Outcome {
                result: self.partial_result(true),
                error: Some(cause.clone()),
                ..Outcome::default()
            };
            self.outputs.push_back(Output::Finished { key: None, outcome: Box::new(outcome) });
        }
        while let Some(turn) = self.turns.first() {
            let error = (!turn.is_interrupted).then(|| cause.clone());
            self.end_without_result(0, error);
        }
        self.active_turn = ActiveTurn::Idle;
        self.background.clear();
        // The CLI can no longer report that it is idle, and a chat's readers would otherwise see it as busy for ever.
        if std::mem::take(&mut self.is_busy) {
            let idle = SessionStateChangedEvent { state: "idle".into() };
            self.emit(None, Event::SessionStateChanged(idle), 0);
        }
    }

    pub(super) fn handle_result(&mut self, line: Value) {
        // A failed turn's partial text must match what the conversation holds.
        if line["is_error"] == true && !results::is_interrupted(&line) {
            self.discard_abandoned_text();
        }
        self.running_totals = None;
        let answered = results::answered(&line);
        let active_turn = std::mem::take(&mut self.active_turn);
        if active_turn != ActiveTurn::Idle {
            self.note_session(&line["session_id"]);
        }
        let state = std::mem::take(&mut self.state);
        let may_wait = self.turns.iter().any(|turn| turn.has_subagents);
        let last_message_id = state.last_message_id.clone();
        let kept_text = if may_wait { state.kept_text() } else { Vec::new() };
        let (mut result, error) = results::read(line, state, &mut self.totals);
        let mut keys: Vec<_> = (self.turns.iter().map(|turn| &turn.submission))
            .filter(|prompt| answered.contains(&prompt.id) || active_turn == ActiveTurn::Prompt(prompt.key))
            .map(|prompt| prompt.key)
            .collect();
        // A CLI that does not report the lifecycle of prompts does not say which one a result answers. A failure
        // with no prompt at all means that it has refused to start.
        let is_missed_call = result.stop_reason.as_deref() == Some("tool_deferred_unavailable");
        if keys.is_empty() && active_turn == ActiveTurn::Idle && !self.reports_lifecycle && !is_missed_call {
            keys.extend(self.current_key());
            let reason = result.raw["startup_failure_reason"].as_str().map(str::to_owned);
            let refusal = error.clone().filter(|_| keys.is_empty());
            self.refusal = refusal.map(|error| error.with(|failure| failure.code = reason));
        }
        // A result that answers no prompt ends a turn that Claude began itself.
        if keys.is_empty() && self.refusal.is_none() {
            result.changed_files = self.unprompted_changes.take();
            let outcome = Box::new(Outcome { result, error, last_message_id, ..Outcome::default() });
            return self.outputs.push_back(Output::Finished { key: None, outcome });
        }
        for (position, key) in keys.into_iter().enumerate() {
            let Some(index) = self.turns.iter().position(|turn| turn.submission.key == key) else { continue };
            let turn = &mut self.turns[index];
            turn.record(result.clone());
            turn.last_message_id.clone_from(&last_message_id);
            let awaits_subagents = turn.has_subagents && turn.submission.waits_for_subagents;
            if awaits_subagents && error.is_none() && !result.interrupted {
                turn.stage = Stage::AwaitingSubagents;
                turn.earlier_text.extend(kept_text.iter().cloned());
            } else {
                self.finish(index, error.clone(), position > 0);
            }
        }
        // A prompt that has started and is not answered yet runs next.
        if let Some(index) = self.turns.iter().position(|turn| turn.stage == Stage::Running) {
            self.start(index);
        }
    }

    /// Finishes the turns that no longer need to wait for their subagents.
    pub(super) fn finish_awaiting_turns(&mut self, is_idle: bool) {
        if is_idle && self.active_turn == ActiveTurn::Unprompted {
            self.active_turn = ActiveTurn::Idle;
        }
        while let Some(index) = self.turns.iter().position(|turn| self.is_done_waiting(turn, is_idle)) {
            let turn = &mut self.turns[index];
            if let Some(result) = &mut turn.result_so_far {
                result.interrupted |= turn.is_interrupted;
            }
            self.finish(index, None, false);
        }
    }

    /// The CLI becomes idle only after the subagents have finished and Claude has replied to their reports.
    /// An interrupted turn does not wait for that, because subagents may outlive an interrupt.
    fn is_done_waiting(&self, turn: &PromptState, is_idle: bool) -> bool {
        if turn.stage != Stage::AwaitingSubagents {
            return false;
        }
        if !is_idle {
            return turn.is_interrupted && self.active_turn != ActiveTurn::Prompt(turn.submission.key);
        }
        let is_own_subagent =
            |task: &BackgroundTask| task.task_type == "local_agent" && turn.work_ids.contains(&task.task_id);
        turn.is_interrupted || !self.background.iter().any(is_own_subagent)
    }

    /// The result of a turn that got none from the CLI. Only the running turn has any text or usage.
    fn partial_result(&mut self, is_running: bool) -> QueryResult {
        let state = if is_running { std::mem::take(&mut self.state) } else { TurnState::default() };
        let session_id = self.session_id.clone();
        let spent = self.running_totals.take_if(|_| is_running).map(|now| now.since(self.totals));
        QueryResult {
            text: state.text(),
            model: state.model,
            session_id,
            interrupted: true,
            ..spent.unwrap_or_default()
        }
    }

    /// Ends a prompt that will get no result.
    pub(super) fn end_without_result(&mut self, index: usize, error: Option<Error>) {
        let mut result = self.partial_result(self.owner(None) == Some(index));
        let turn = &mut self.turns[index];
        if turn.stage == Stage::Sent && turn.is_interrupted {
            result.cost = Some(0.0);
        }
        turn.record(result);
        self.finish(index, error, false);
    }

    fn finish(&mut self, index: usize, error: Option<Error>, is_shared: bool) {
        let mut turn = self.turns.remove(index);
        let key = turn.submission.key;
        if self.active_turn == ActiveTurn::Prompt(key) {
            self.active_turn = ActiveTurn::Idle;
        }
        let mut result = turn.result_so_far.unwrap_or_default();
        result.messages.extend(turn.messages);
        result.changed_files = turn.changed_files.take();
        let outcome = Outcome {
            result,
            error: turn.failure.or(error),
            has_called_tools: turn.has_called_tools,
            is_shared,
            last_message_id: turn.last_message_id,
        };
        self.outputs.push_back(Output::Finished { key: Some(key), outcome: Box::new(outcome) });
    }
}

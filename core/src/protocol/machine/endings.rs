//! The ways in which a prompt ends: by a result, by its subagents finishing, or with none to come.

use serde_json::Value;

use super::{Draft, Floor, Machine, Outcome, Output, Stage, results};
use crate::types::*;

impl Machine {
    /// The process is gone, so every prompt ends.
    pub fn close(&mut self, cause: &Error) {
        if self.floor == Floor::Unprompted {
            let outcome =
                Outcome { result: self.unfinished(true), error: Some(cause.clone()), ..Outcome::default() };
            self.outputs.push_back(Output::Finished { key: None, outcome: Box::new(outcome) });
        }
        while let Some(turn) = self.turns.first() {
            let error = (!turn.is_interrupted).then(|| cause.clone());
            self.cut_short(0, error);
        }
        self.floor = Floor::Free;
        self.background.clear();
        // The CLI can no longer say so, and a chat's readers would take it to be at work for ever.
        if std::mem::take(&mut self.is_busy) {
            let idle = SessionStateChangedEvent { state: "idle".into() };
            self.emit(None, Event::SessionStateChanged(idle), 0);
        }
    }

    pub(super) fn handle_result(&mut self, line: Value) {
        // A failed turn's partial text is what the conversation holds.
        if line["is_error"] == true && !results::is_interrupted(&line) {
            self.discard_abandoned_text();
        }
        self.running_totals = None;
        let answered = results::answered(&line);
        let floor = std::mem::take(&mut self.floor);
        if floor != Floor::Free {
            self.note_session(&line["session_id"]);
        }
        let draft = std::mem::take(&mut self.draft);
        let waits = self.turns.iter().any(|turn| turn.has_subagents);
        let last_message_id = draft.last_message_id.clone();
        let kept_text = if waits { draft.kept_text() } else { Vec::new() };
        let (mut result, error) = results::read(line, draft, &mut self.totals);
        let mut keys: Vec<_> = (self.turns.iter().map(|turn| &turn.submission))
            .filter(|prompt| answered.contains(&prompt.id) || floor == Floor::Prompt(prompt.key))
            .map(|prompt| prompt.key)
            .collect();
        let is_missed_call = result.stop_reason.as_deref() == Some("tool_deferred_unavailable");
        if keys.is_empty() && floor == Floor::Free && !self.reports_lifecycle && !is_missed_call {
            keys.extend(self.current_key());
            let reason = result.raw["startup_failure_reason"].as_str().map(str::to_owned);
            let refusal = error.clone().filter(|_| keys.is_empty());
            self.refusal = refusal.map(|error| error.with(|failure| failure.code = reason));
        }
        if keys.is_empty() && self.refusal.is_none() {
            result.changed_files = self.unprompted_changes.take();
            let outcome = Box::new(Outcome { result, error, last_message_id, ..Outcome::default() });
            return self.outputs.push_back(Output::Finished { key: None, outcome });
        }
        for (place, key) in keys.into_iter().enumerate() {
            let Some(index) = self.turns.iter().position(|turn| turn.submission.key == key) else { continue };
            let turn = &mut self.turns[index];
            turn.record(result.clone());
            turn.last_message_id.clone_from(&last_message_id);
            let goes_on = turn.has_subagents && turn.submission.waits_for_subagents;
            if goes_on && error.is_none() && !result.interrupted {
                turn.stage = Stage::AwaitingSubagents;
                turn.earlier_text.extend(kept_text.iter().cloned());
            } else {
                self.finish(index, error.clone(), place > 0);
            }
        }
        // A prompt that has started and is not answered yet runs next.
        if let Some(index) = self.turns.iter().position(|turn| turn.stage == Stage::Running) {
            self.start(index);
        }
    }

    /// The CLI is idle only once subagents have finished and Claude has spoken about them.
    /// An interrupted turn does not wait for that, since subagents may outlive an interrupt.
    pub(super) fn release_waiting(&mut self, is_idle: bool) {
        if is_idle && self.floor == Floor::Unprompted {
            self.floor = Floor::Free;
        }
        while let Some(index) = self.turns.iter().position(|turn| {
            let is_working =
                |task: &BackgroundTask| task.task_type == "local_agent" && turn.work.contains(&task.task_id);
            let is_over = turn.is_interrupted || (is_idle && !self.background.iter().any(is_working));
            turn.stage == Stage::AwaitingSubagents
                && is_over
                && (is_idle || self.floor != Floor::Prompt(turn.submission.key))
        }) {
            let turn = &mut self.turns[index];
            turn.progress.iter_mut().for_each(|result| result.interrupted |= turn.is_interrupted);
            self.finish(index, None, false);
        }
    }

    fn unfinished(&mut self, has_floor: bool) -> QueryResult {
        let draft = if has_floor { std::mem::take(&mut self.draft) } else { Draft::default() };
        let session_id = self.session_id.clone();
        let spent = self.running_totals.take_if(|_| has_floor).map(|now| now.since(self.totals));
        QueryResult {
            text: draft.text(),
            model: draft.model,
            session_id,
            interrupted: true,
            ..spent.unwrap_or_default()
        }
    }

    /// Ends a prompt that will get no result.
    pub(super) fn cut_short(&mut self, index: usize, error: Option<Error>) {
        let mut result = self.unfinished(self.owner(None) == Some(index));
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
        if self.floor == Floor::Prompt(key) {
            self.floor = Floor::Free;
        }
        let mut result = turn.progress.unwrap_or_default();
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

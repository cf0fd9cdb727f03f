//! Handles the CLI's notices, which say which turn is running and what happens to background tasks.

use serde::Deserialize;
use serde_json::Value;

use super::{ActiveTurn, Machine, Output, Stage, related_work, results};
use crate::types::*;

/// How many task notifications are kept for a timeline that starts late.
const KEPT_TASK_ENDS: usize = 16;

impl Machine {
    pub(super) fn handle_notice(&mut self, event: Event, raw: &Value, weight: usize) {
        let owner = self.assign_notice(&event, raw);
        self.apply_notice(&event, raw, owner);
        let is_cancelled = matches!(&event, Event::CommandLifecycle(change) if change.state == "cancelled");
        let cancelled =
            owner.filter(|index| is_cancelled && self.turns[*index].stage != Stage::AwaitingSubagents);
        let is_idle = matches!(&event, Event::SessionStateChanged(changed) if changed.state == "idle");
        if self.hides_hook_events && is_optional_hook_event(&event) {
            return;
        }
        self.retract(&Vec::deserialize(&raw["retracted_message_uuids"]).unwrap_or_default());
        if matches!(event, Event::Init(_) | Event::Status(_)) {
            self.note_session(&raw["session_id"]);
        }
        let is_retry = matches!(event, Event::Retry(_));
        self.emit(owner, event, weight);
        if is_retry {
            self.repeat_kept_text();
        }
        if let Some(index) = cancelled {
            self.end_without_result(index, None);
        }
        if is_idle {
            self.finish_awaiting_turns(true);
        }
    }

    /// The index of the turn that a notice belongs to. An `init` begins a turn, and belongs to that one.
    fn assign_notice(&mut self, event: &Event, raw: &Value) -> Option<usize> {
        match event {
            Event::Init(init) => {
                self.begin_turn(init);
                self.owner(None)
            }
            Event::CommandLifecycle(change) => {
                self.turns.iter().position(|turn| turn.submission.id == change.command_uuid)
            }
            Event::TaskStarted(task) => self.owner(task.tool_use_id.as_deref()),
            _ => self.owner(related_work(raw)),
        }
    }

    /// Updates the state from a notice, before its event is emitted.
    fn apply_notice(&mut self, event: &Event, raw: &Value, owner: Option<usize>) {
        match event {
            Event::CommandLifecycle(change) => {
                self.reports_lifecycle = true;
                if change.state == "started"
                    && let Some(index) = owner
                {
                    self.latest_uuid = Some(change.command_uuid.clone());
                    self.start(index);
                }
            }
            Event::TaskStarted(task) => {
                if let Some(index) = owner {
                    let turn = &mut self.turns[index];
                    turn.work_ids.insert(task.task_id.clone());
                    turn.has_called_tools = true;
                    turn.has_subagents |= task.task_type.as_deref() != Some("local_bash");
                }
            }
            Event::Status(status) if status.status.as_deref() == Some("requesting") => {
                for (_, is_told) in &mut self.task_ends {
                    *is_told = true;
                }
            }
            Event::TaskNotification(task) => self.end_task(task, owner),
            Event::BackgroundTasksChanged(changed) => self.background.clone_from(&changed.tasks),
            Event::SessionStateChanged(changed) => self.is_busy = changed.state != "idle",
            Event::ConversationReset(_) => {
                self.totals = results::Totals::zero();
                self.latest_uuid = None;
            }
            Event::RateLimit(limit) if limit.info.status == "rejected" => {
                self.state.resets_at = limit.info.resets_at
            }
            Event::Retry(retry) => self.handle_retry(retry, raw["usage_limit"]["resets_at"].as_f64(), owner),
            Event::HookResponse(hook) => {
                self.note_hook_output(&serde_json::from_str(&hook.stdout).unwrap_or_default());
            }
            _ => {}
        }
    }

    fn end_task(&mut self, task: &TaskNotificationEvent, owner: Option<usize>) {
        if self.task_ends.len() == KEPT_TASK_ENDS {
            self.task_ends.pop_front();
        }
        self.task_ends.push_back((task.clone(), false));
        self.ended_tasks.push(owner.map(|index| self.turns[index].submission.key));
        self.streamed.retain(|agent, _| agent.is_none() || *agent != task.tool_use_id);
        self.subagent_item_ids.retain(|call, _| Some(call) != task.tool_use_id.as_ref());
    }

    pub(super) fn note_session(&mut self, id: &Value) {
        if let Some(id) = id.as_str().filter(|id| *id != self.session_id) {
            self.session_id = id.to_owned();
            self.outputs.push_back(Output::SessionId(id.to_owned()));
        }
    }

    /// The result of a turn that a hook stopped does not say why, so the reason is taken from the hook's output.
    pub(super) fn note_hook_output(&mut self, output: &Value) {
        if output["continue"] == false
            && let Some(reason) = output["stopReason"].as_str()
        {
            self.state.hook_stop_reason = Some(reason.to_owned());
        }
    }

    pub(super) fn start(&mut self, index: usize) {
        self.turns[index].stage = Stage::Running;
        if !matches!(self.active_turn, ActiveTurn::Prompt(_)) {
            self.active_turn = ActiveTurn::Prompt(self.turns[index].submission.key);
            self.ended_tasks.clear();
        }
    }

    fn begin_turn(&mut self, init: &InitEvent) {
        self.reports_lifecycle |= init.capabilities.iter().any(|capability| capability == "msg_lifecycle_v1");
        if self.active_turn != ActiveTurn::Idle {
            return;
        }
        if !self.reports_lifecycle && self.has_prompts() {
            return self.start(0);
        }
        let ended = std::mem::take(&mut self.ended_tasks);
        let started_ended_task = |key: u64| ended.is_empty() || ended.contains(&Some(key));
        let waiting = self
            .turns
            .iter()
            .find(|turn| turn.stage == Stage::AwaitingSubagents && started_ended_task(turn.submission.key));
        self.active_turn =
            waiting.map_or(ActiveTurn::Unprompted, |turn| ActiveTurn::Prompt(turn.submission.key));
    }

    /// Fails a turn whose retries are pointless. The CLI would keep retrying for minutes with a bad key, and for hours
    /// after a usage limit.
    fn handle_retry(&mut self, retry: &RetryEvent, resets_at: Option<f64>, owner: Option<usize>) {
        let message = match retry.status {
            // One retry is allowed, because the CLI may renew a token during it.
            Some(401) if retry.attempt > 1 => {
                "The API refused the credentials (401). Run `claude auth login`, or check the API key."
            }
            _ if resets_at.is_some() => "The usage limit has been reached.",
            _ => return,
        };
        if let Some(index) = owner {
            let kind = resets_at.map(|_| "rate_limit");
            let error = results::api_error(Failure::new(message), retry.status, kind, resets_at);
            self.interrupt(Some(self.turns[index].submission.key), Some(&error));
        }
    }
}

/// Whether the CLI sends an event only with `--include-hook-events`. It always reports its startup hooks.
fn is_optional_hook_event(event: &Event) -> bool {
    let hook_event = match event {
        Event::HookStarted(hook) => &hook.hook_event,
        Event::HookProgress(hook) => &hook.hook_event,
        Event::HookResponse(hook) => &hook.hook_event,
        _ => return false,
    };
    !matches!(hook_event.as_str(), "SessionStart" | "Setup")
}

//! Decides which prompt each line belongs to, and when a prompt is over.
//!
//! Prompts and results are not one to one: the CLI merges prompts, cancels them without a result, and starts turns
//! of its own when background work ends.

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use super::{
    content,
    results::{self, Draft},
    turn::{Stage, Turn},
    wire::{self, Parser, Wire, WireMessage},
};
use crate::types::*;

const INTERRUPT: &str = "interrupt-";

/// A prompt's UUID, and how its turn is treated.
#[derive(Clone, Default)]
pub(crate) struct Submission {
    pub id: String,
    /// Tells the driver's prompts apart more cheaply than the UUID.
    pub key: u64,
    pub collects_messages: bool,
    pub waits_for_subagents: bool,
}

/// How a prompt ended. With an error, `result` is as far as it had come.
#[derive(Default)]
pub(crate) struct Outcome {
    pub result: QueryResult,
    pub error: Option<Error>,
    pub has_called_tools: bool,
    /// Whether the result is a copy, because the CLI answered this prompt together with an earlier one.
    pub is_shared: bool,
}

impl Outcome {
    pub fn into_result(self) -> Result<QueryResult> {
        match self.error {
            Some(error) => Err(error.after(&self.result)),
            None => Ok(self.result),
        }
    }
}

pub(crate) enum Output {
    Write(Value),
    /// `owner` is the key of a prompt. `weight` is roughly the event's size.
    Event {
        owner: Option<u64>,
        event: Event,
        weight: usize,
    },
    Finished {
        key: Option<u64>,
        outcome: Box<Outcome>,
    },
    Request {
        id: String,
        request: Value,
    },
    RequestCancelled {
        id: String,
    },
    Response {
        id: String,
        response: Result<Value, String>,
    },
    SessionId(String),
    /// The length of a line that is not JSON.
    Noise(usize),
}

/// Whose turn the CLI is running.
#[derive(Clone, Copy, Default, PartialEq)]
enum Floor {
    #[default]
    Free,
    Prompt(u64),
    Unprompted,
}

#[derive(Default)]
pub(crate) struct Machine {
    pub includes_raw: bool,
    pub includes_subagent_text: bool,
    /// The conversation's cost at the last result. A resumed conversation's is unknown until then.
    pub total_cost: Option<f64>,
    /// Why the CLI refused to start, if it said so.
    pub refusal: Option<Error>,
    outputs: VecDeque<Output>,
    parser: Parser,
    turns: Vec<Turn>,
    floor: Floor,
    draft: Draft,
    /// The reply that each speaker has streamed last, whose text must not be reported twice.
    streamed: HashMap<Option<String>, Option<String>>,
    background: Vec<BackgroundTask>,
    /// For each task that has ended since the last turn began: whether a prompt was waiting for it.
    ended_tasks: Vec<bool>,
    reports_lifecycle: bool,
    is_busy: bool,
    session_id: String,
}

impl Machine {
    pub fn next_output(&mut self) -> Option<Output> {
        self.outputs.pop_front()
    }

    pub fn has_prompts(&self) -> bool {
        !self.turns.is_empty()
    }

    pub fn is_working(&self) -> bool {
        self.has_prompts() || self.floor != Floor::Free
    }

    pub fn is_interrupting(&self) -> bool {
        self.turns.iter().any(|turn| turn.is_interrupted)
    }

    /// Whether ending the process now would lose nothing.
    pub fn is_quiet(&self) -> bool {
        !self.is_busy && !self.is_working() && self.background.iter().all(|task| task.ambient)
    }

    pub fn submit(&mut self, submission: Submission, message: Value) {
        self.turns.push(Turn::new(submission));
        self.outputs.push_back(Output::Write(message));
    }

    /// Answers one of the CLI's requests.
    pub fn respond(&mut self, id: &str, response: Result<Value, String>) {
        let response = match response {
            Ok(response) => json!({"subtype": "success", "request_id": id, "response": response}),
            Err(error) => json!({"subtype": "error", "request_id": id, "error": error}),
        };
        self.outputs.push_back(Output::Write(json!({"type": "control_response", "response": response})));
    }

    /// Interrupts one prompt, or with `None` whatever is running. With a `failure`, that is how the prompt ends.
    /// Returns whether there was a prompt to interrupt.
    pub fn interrupt(&mut self, key: Option<u64>, failure: Option<&Error>) -> bool {
        let mut found = false;
        for turn in self.turns.iter_mut().filter(|turn| key.is_none_or(|key| key == turn.submission.key)) {
            (found, turn.is_interrupted) = (true, true);
            turn.failure = turn.failure.take().or_else(|| failure.cloned());
        }
        if found || key.is_none() {
            // Without `cancel_queued`, an interrupt that arrives before the turn starts would miss it.
            let request = json!({"subtype": "interrupt", "cancel_queued": true});
            let id = format!("{INTERRUPT}{}", uuid::Uuid::new_v4());
            self.outputs.push_back(Output::Write(
                json!({"type": "control_request", "request_id": id, "request": request}),
            ));
        }
        found
    }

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

    pub fn handle_line(&mut self, line: &[u8]) {
        if line.is_empty() {
            return;
        }
        let Some(message) = self.parser.parse(line) else {
            return self.outputs.push_back(Output::Noise(line.len()));
        };
        if self.includes_raw {
            self.emit_raw(&message, line);
        }
        match message {
            Wire::ReplyStart { message_id, parent } => {
                self.draft.is_complete |= parent.is_none();
                self.streamed.insert(parent, message_id);
            }
            Wire::Delta { text, is_thinking, parent } => {
                let block = if is_thinking {
                    Block::Thinking(ThinkingBlock { text })
                } else {
                    Block::Text(TextBlock { text })
                };
                self.emit_block(block, true, parent, line.len());
            }
            Wire::Message(message) => self.handle_message(message, line.len()),
            Wire::Result(line) => self.handle_result(line),
            Wire::Notice(event, raw) => self.handle_notice(event, &raw, line.len()),
            Wire::ControlRequest { id, request } => self.outputs.push_back(Output::Request { id, request }),
            Wire::ControlResponse { id, .. } if id.starts_with(INTERRUPT) => self.release_waiting(false),
            Wire::ControlResponse { id, response } => {
                self.outputs.push_back(Output::Response { id, response })
            }
            Wire::ControlCancel { id } => self.outputs.push_back(Output::RequestCancelled { id }),
            Wire::Nothing => {}
        }
    }

    /// The turn that started `work`, or else the one that has the floor or is about to get it.
    fn owner(&self, work: Option<&str>) -> Option<usize> {
        match (work, self.floor) {
            (Some(work), _) => self.turns.iter().position(|turn| turn.work.contains(work)),
            (None, Floor::Prompt(key)) => self.turns.iter().position(|turn| turn.submission.key == key),
            (None, Floor::Free) => (!self.turns.is_empty()).then_some(0),
            (None, Floor::Unprompted) => None,
        }
    }

    /// The key of the prompt that has the floor.
    pub fn current_key(&self) -> Option<u64> {
        self.owner(None).map(|index| self.turns[index].submission.key)
    }

    fn emit(&mut self, owner: Option<usize>, event: Event, weight: usize) {
        let owner = owner.map(|index| self.turns[index].submission.key);
        self.outputs.push_back(Output::Event { owner, event, weight });
    }

    fn emit_raw(&mut self, message: &Wire, line: &[u8]) {
        // Control traffic carries settings, which may be secret.
        let is_control = matches!(
            message,
            Wire::ControlRequest { .. } | Wire::ControlResponse { .. } | Wire::ControlCancel { .. }
        );
        if let Some(raw) = wire::raw(line).filter(|_| !is_control) {
            self.emit(self.owner(related_work(&raw)), Event::Raw(RawEvent { raw }), line.len());
        }
    }

    fn emit_block(&mut self, block: Block, is_assistant: bool, parent: Option<String>, weight: usize) {
        let owner = self.owner(parent.as_deref());
        match &block {
            Block::Text(TextBlock { text }) | Block::Thinking(ThinkingBlock { text }) if text.is_empty() => {
                return;
            }
            Block::Text(_) | Block::Thinking(_) if parent.is_some() && !self.includes_subagent_text => return,
            Block::Text(piece) if is_assistant && parent.is_none() => self.draft.append(&piece.text),
            Block::ToolUse(call) => {
                owner
                    .into_iter()
                    .for_each(|index| _ = self.turns[index].work.insert(call.tool_use_id.clone()));
            }
            _ => {}
        }
        self.emit(owner, content::event(block, is_assistant, parent), weight);
    }

    fn handle_message(&mut self, message: WireMessage, weight: usize) {
        let WireMessage { is_assistant, mut body, uuid, parent, error } = message;
        if error.is_some() {
            // Its text describes an API failure, which the result reports too.
            self.draft.api_error = error.filter(|_| parent.is_none());
            return;
        }
        let model = body["model"].as_str().filter(|model| *model != "<synthetic>").map(str::to_owned);
        let streamed = self.streamed.get(&parent).and_then(Option::as_deref);
        let was_streamed = is_assistant && streamed.is_some() && streamed == body["id"].as_str();
        if is_assistant && parent.is_none() {
            self.draft.is_complete |= !was_streamed;
            self.draft.model = model.clone().or(self.draft.model.take());
        }
        let blocks = content::blocks(body["content"].take());
        let owner = self.owner(parent.as_deref());
        if let Some(turn) =
            owner.map(|index| &mut self.turns[index]).filter(|turn| turn.submission.collects_messages)
        {
            let role = if is_assistant { "assistant" } else { "user" }.to_owned();
            turn.messages.push(Message {
                role,
                content: blocks.clone(),
                uuid,
                model,
                parent_tool_use_id: parent.clone(),
            });
        }
        let share = weight / blocks.len().max(1);
        for block in blocks {
            if !(was_streamed && matches!(block, Block::Text(_) | Block::Thinking(_))) {
                self.emit_block(block, is_assistant, parent.clone(), share);
            }
        }
    }

    fn handle_notice(&mut self, event: Event, raw: &Value, weight: usize) {
        let mut owner = self.owner(related_work(raw));
        let (mut cancelled, mut is_idle) = (None, false);
        match &event {
            Event::Init(init) => {
                self.begin_turn(init);
                owner = self.owner(None);
            }
            Event::CommandLifecycle(CommandLifecycleEvent { command_uuid, state }) => {
                self.reports_lifecycle = true;
                owner = self.turns.iter().position(|turn| turn.submission.id == *command_uuid);
                match (state.as_str(), owner) {
                    ("started", Some(index)) => self.start(index),
                    ("cancelled", Some(index)) if self.turns[index].stage != Stage::AwaitingSubagents => {
                        cancelled = owner
                    }
                    _ => {}
                }
            }
            Event::TaskStarted(task) => {
                owner = self.owner(task.tool_use_id.as_deref());
                if let Some(turn) = owner.map(|index| &mut self.turns[index]) {
                    turn.work.insert(task.task_id.clone());
                    turn.has_subagents |= task.task_type.as_deref() != Some("local_bash");
                }
            }
            Event::TaskNotification(task) => {
                self.ended_tasks.push(owner.is_some());
                self.streamed.retain(|speaker, _| speaker.is_none() || *speaker != task.tool_use_id);
            }
            Event::BackgroundTasksChanged(changed) => self.background.clone_from(&changed.tasks),
            Event::SessionStateChanged(changed) => {
                is_idle = changed.state == "idle";
                self.is_busy = !is_idle;
            }
            Event::ConversationReset(_) => self.total_cost = Some(0.0),
            Event::RateLimit(limit) if limit.info.status == "rejected" => {
                self.draft.resets_at = limit.info.resets_at
            }
            Event::Retry(retry) => self.handle_retry(retry, raw["usage_limit"]["resets_at"].as_f64(), owner),
            _ => {}
        }
        if matches!(event, Event::Init(_) | Event::Status(_)) {
            self.note_session(&raw["session_id"]);
        }
        self.emit(owner, event, weight);
        if let Some(index) = cancelled {
            self.cut_short(index, None);
        }
        if is_idle {
            self.release_waiting(true);
        }
    }

    fn note_session(&mut self, id: &Value) {
        if let Some(id) = id.as_str().filter(|id| *id != self.session_id) {
            self.session_id = id.to_owned();
            self.outputs.push_back(Output::SessionId(id.to_owned()));
        }
    }

    fn start(&mut self, index: usize) {
        self.turns[index].stage = Stage::Running;
        if !matches!(self.floor, Floor::Prompt(_)) {
            self.floor = Floor::Prompt(self.turns[index].submission.key);
            self.ended_tasks.clear();
        }
    }

    fn begin_turn(&mut self, init: &InitEvent) {
        self.reports_lifecycle |= init.capabilities.iter().any(|capability| capability == "msg_lifecycle_v1");
        if self.floor != Floor::Free {
            return;
        }
        if !self.reports_lifecycle && self.has_prompts() {
            return self.start(0);
        }
        let follows_other_work = !self.ended_tasks.is_empty() && !self.ended_tasks.contains(&true);
        self.ended_tasks.clear();
        let waiting =
            self.turns.iter().find(|turn| turn.stage == Stage::AwaitingSubagents && !follows_other_work);
        self.floor = waiting.map_or(Floor::Unprompted, |turn| Floor::Prompt(turn.submission.key));
    }

    /// The CLI would go on for minutes with a bad key, and for hours after a usage limit.
    fn handle_retry(&mut self, retry: &RetryEvent, resets_at: Option<f64>, owner: Option<usize>) {
        if !self.draft.is_complete {
            self.draft.text.clear();
        }
        let message = match retry.status {
            // One repeat is allowed, in which the CLI may renew a token.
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

    fn handle_result(&mut self, line: Value) {
        let answered = results::answered(&line);
        let total = line["total_cost_usd"].as_f64();
        let floor = std::mem::take(&mut self.floor);
        if floor != Floor::Free {
            self.note_session(&line["session_id"]);
        }
        let previous_total = std::mem::replace(&mut self.total_cost, total);
        let (result, error) = results::read(line, std::mem::take(&mut self.draft), previous_total);
        let mut keys: Vec<_> = (self.turns.iter().map(|turn| &turn.submission))
            .filter(|prompt| answered.contains(&prompt.id) || floor == Floor::Prompt(prompt.key))
            .map(|prompt| prompt.key)
            .collect();
        if keys.is_empty() && floor == Floor::Free && !self.reports_lifecycle {
            keys.extend(self.current_key());
            self.refusal = error.clone().filter(|_| keys.is_empty());
        }
        if keys.is_empty() && self.refusal.is_none() {
            let outcome = Box::new(Outcome { result, error, ..Outcome::default() });
            return self.outputs.push_back(Output::Finished { key: None, outcome });
        }
        for (place, key) in keys.into_iter().enumerate() {
            let Some(index) = self.turns.iter().position(|turn| turn.submission.key == key) else { continue };
            let turn = &mut self.turns[index];
            turn.record(result.clone());
            let goes_on = turn.has_subagents && turn.submission.waits_for_subagents;
            if goes_on && error.is_none() && !result.interrupted {
                turn.stage = Stage::AwaitingSubagents;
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
    fn release_waiting(&mut self, is_idle: bool) {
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
        QueryResult {
            text: draft.text,
            model: draft.model,
            session_id,
            interrupted: true,
            ..QueryResult::default()
        }
    }

    /// Ends a prompt that will get no result.
    fn cut_short(&mut self, index: usize, error: Option<Error>) {
        let mut result = self.unfinished(self.owner(None) == Some(index));
        let turn = &mut self.turns[index];
        if turn.stage == Stage::Sent && turn.is_interrupted {
            result.cost = Some(0.0);
        }
        turn.record(result);
        self.finish(index, error, false);
    }

    fn finish(&mut self, index: usize, error: Option<Error>, is_shared: bool) {
        let turn = self.turns.remove(index);
        let key = turn.submission.key;
        if self.floor == Floor::Prompt(key) {
            self.floor = Floor::Free;
        }
        let mut result = turn.progress.unwrap_or_default();
        result.messages.extend(turn.messages);
        let outcome = Outcome {
            result,
            error: turn.failure.or(error),
            has_called_tools: !turn.work.is_empty(),
            is_shared,
        };
        self.outputs.push_back(Output::Finished { key: Some(key), outcome: Box::new(outcome) });
    }
}

/// The subagent's call or the task that a line is about.
fn related_work(line: &Value) -> Option<&str> {
    let call = || line["tool_use_id"].as_str().filter(|_| line["subtype"] == "task_started");
    line["parent_tool_use_id"].as_str().or_else(call).or_else(|| line["task_id"].as_str())
}

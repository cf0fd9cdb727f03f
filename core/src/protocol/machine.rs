//! Decides which prompt each line belongs to, and when a prompt is over.
//!
//! Prompts and results are not one to one: the CLI merges prompts, cancels them without a result, and starts turns
//! of its own when background work ends.

mod endings;
mod notices;
mod text;

use std::collections::{HashMap, VecDeque};

use serde_json::{Value, json};

use super::{
    ChangedFiles, ItemIds, Provenance, ReplyStep, author,
    content::{self, Details},
    draft::Draft,
    is_continuation, repair, results,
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
    /// The UUID of the last reply, by which the transcript shows that it has the whole turn.
    pub last_message_id: Option<String>,
}

/// The `stop_reason` of a turn that has stopped for a request.
const DEFERRED: &str = "tool_deferred";

impl Outcome {
    /// Whether a hook has ended the turn by deferring a call.
    pub fn is_deferred(&self) -> bool {
        self.error.is_none() && self.result.stop_reason.as_deref() == Some(DEFERRED)
    }

    /// Makes this the outcome of a turn that goes on once these requests are answered.
    pub fn stop_for(&mut self, requests: Vec<PendingRequest>) {
        self.error = None;
        self.result.interrupted = false;
        self.result.stop_reason = Some(DEFERRED.into());
        self.result.pending = requests;
    }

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
    Reply {
        owner: Option<u64>,
        step: ReplyStep,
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

/// What a timeline that starts late cannot learn from the transcript.
#[derive(Default)]
pub(crate) struct InFlight {
    /// The latest message, which the CLI may not have written yet.
    pub latest_uuid: Option<String>,
    pub started_prompts: Vec<String>,
    pub is_working: bool,
    pub reply_id: Option<String>,
    /// The text of the block that is streaming.
    pub text: String,
    pub background_tasks: Vec<String>,
    /// The latest tasks to end, each with whether a request has told the model of it since.
    pub task_ends: Vec<(TaskNotificationEvent, bool)>,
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
    /// Whether the events of command hooks are only read, for the reason that one gives when it stops a turn.
    pub hides_hook_events: bool,
    /// Whether to give `Output::Reply`.
    pub reports_replies: bool,
    /// As of the last result. A resumed conversation's are unknown until then.
    pub totals: results::Totals,
    /// As of a moment in the running turn, for when that turn gets no result.
    pub running_totals: Option<results::Totals>,
    /// Why the CLI refused to start, if it said so.
    pub refusal: Option<Error>,
    outputs: VecDeque<Output>,
    parser: Parser,
    turns: Vec<Turn>,
    floor: Floor,
    draft: Draft,
    /// The reply that each speaker has streamed last, whose text must not be reported twice.
    streamed: HashMap<Option<String>, Option<String>>,
    /// By the call that started the subagent.
    subagent_item_ids: HashMap<String, ItemIds>,
    /// The edits that belong to no prompt.
    unprompted_changes: ChangedFiles,
    latest_uuid: Option<String>,
    task_ends: VecDeque<(TaskNotificationEvent, bool)>,
    background: Vec<BackgroundTask>,
    /// For each task that has ended since the last turn began: the key of the prompt that was waiting for it.
    ended_tasks: Vec<Option<u64>>,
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

    pub fn in_flight(&self) -> InFlight {
        let started = self.turns.iter().filter(|turn| turn.stage != Stage::Sent);
        InFlight {
            latest_uuid: self.latest_uuid.clone(),
            started_prompts: started.map(|turn| turn.submission.id.clone()).collect(),
            is_working: self.floor != Floor::Free,
            reply_id: self.draft.reply_id.clone(),
            text: self.draft.unfinished.clone(),
            task_ends: self.task_ends.iter().cloned().collect(),
            background_tasks: self.background.iter().map(|task| task.task_id.clone()).collect(),
        }
    }

    pub fn submit(&mut self, submission: Submission, message: Value) {
        self.turns.push(Turn::new(submission));
        self.outputs.push_back(Output::Write(message));
    }

    /// Makes the work that the CLI has begun by itself the turn of this submission.
    pub fn adopt(&mut self, submission: Submission) {
        self.turns.push(Turn { has_called_tools: true, ..Turn::new(submission) });
        self.start(self.turns.len() - 1);
    }

    /// Whether ending the process would lose a prompt that the conversation does not hold yet.
    pub fn has_unstarted_prompts(&self) -> bool {
        self.turns.len() > 1 || self.turns.iter().any(|turn| turn.stage == Stage::Sent)
    }

    /// Answers one of the CLI's requests.
    pub fn respond(&mut self, id: &str, response: Result<Value, String>) {
        if let Ok(output) = &response {
            self.note_hook_output(output);
        }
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

    /// After an error the conversation cannot go on.
    pub fn handle_line(&mut self, line: &[u8]) -> Result<()> {
        if self.reports_replies
            && let Some(step) = ReplyStep::read(line)
        {
            self.outputs.push_back(Output::Reply { owner: self.current_key(), step });
        }
        match self.parser.parse(line) {
            Some(message) => self.handle(message, line),
            // It may be a result or a request, and skipping one of those would leave both sides waiting.
            None if repair::is_too_deep(line) => {
                return Err(Error::Parse(Failure::new(
                    "Claude Code wrote JSON that is nested too deeply to read",
                )));
            }
            None if line.is_empty() => {}
            None => self.outputs.push_back(Output::Noise(line.len())),
        }
        Ok(())
    }

    fn handle(&mut self, message: Wire, line: &[u8]) {
        if self.includes_raw {
            self.emit_raw(&message, line);
        }
        match message {
            Wire::ReplyStart { message_id, parent } => {
                match parent.as_deref() {
                    None => self.begin_reply(message_id.as_deref()),
                    call => _ = self.item_ids(call).begin_reply(message_id.as_deref().unwrap_or_default()),
                }
                self.streamed.insert(parent, message_id);
            }
            Wire::Delta { text, is_thinking: false, parent: None } => {
                self.handle_text_delta(text, line.len())
            }
            Wire::Delta { text, is_thinking, parent } => {
                let item_ids = self.item_ids(parent.as_deref());
                let (block, item_id) = if is_thinking {
                    (Block::Thinking(ThinkingBlock { text }), item_ids.new_id().to_owned())
                } else {
                    (Block::Text(TextBlock { text }), item_ids.text_id().to_owned())
                };
                let details = Details { parent_tool_use_id: parent, item_id, ..Details::default() };
                self.emit_block(block, true, details, line.len());
            }
            Wire::CallStart { id, name } => self.draft.unfinished_call = Some((id, name)),
            Wire::InputDelta(piece) => self.handle_input_delta(piece, line.len()),
            Wire::BlockEnd => self.handle_block_end(),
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

    fn item_ids(&mut self, parent: Option<&str>) -> &mut ItemIds {
        match parent {
            Some(call) => self.subagent_item_ids.entry(call.to_owned()).or_default(),
            None => &mut self.draft.answer.item_ids,
        }
    }

    fn emit_block(&mut self, block: Block, is_assistant: bool, details: Details, weight: usize) {
        let parent = &details.parent_tool_use_id;
        let owner = self.owner(parent.as_deref());
        match owner {
            Some(index) => self.turns[index].changed_files.observe(&block),
            None => self.unprompted_changes.observe(&block),
        }
        match &block {
            Block::Text(TextBlock { text }) | Block::Thinking(ThinkingBlock { text }) if text.is_empty() => {
                return;
            }
            Block::Text(_) | Block::Thinking(_) if parent.is_some() && !self.includes_subagent_text => return,
            Block::Text(note) if !is_assistant && parent.is_none() => {
                self.draft.revise(|answer| answer.add_user_text(&note.text));
                // To a reader, the answer simply goes on.
                if is_continuation(&note.text) {
                    return;
                }
            }
            Block::ToolResult(_) if parent.is_none() => self.note_tool_result(),
            Block::ToolUse(call) => {
                if parent.is_none() {
                    self.draft.answer.add_tool_call();
                }
                if let Some(turn) = owner.map(|index| &mut self.turns[index]) {
                    turn.work.insert(call.tool_use_id.clone());
                    turn.has_called_tools |= super::has_effects(&call.tool_name);
                }
            }
            _ => {}
        }
        self.emit(owner, content::event(block, is_assistant, details), weight);
    }

    fn handle_message(&mut self, message: WireMessage, weight: usize) {
        let WireMessage {
            is_assistant,
            mut body,
            uuid,
            parent,
            error,
            retracted,
            is_synthetic,
            mut structured,
        } = message;
        self.retract(&retracted);
        self.latest_uuid.clone_from(&uuid);
        if error.is_some() {
            // Its text describes an API failure, which the result reports too.
            if parent.is_none() {
                self.draft.api_error = error;
            }
            return;
        }
        let model = body["model"].as_str().filter(|model| *model != "<synthetic>").map(str::to_owned);
        let streamed = self.streamed.get(&parent).and_then(Option::as_deref);
        let was_streamed = is_assistant && streamed.is_some() && streamed == body["id"].as_str();
        let is_main_reply = is_assistant && parent.is_none();
        if is_main_reply {
            self.begin_reply(body["id"].as_str());
            if model.is_some() {
                self.draft.last_message_id.clone_from(&uuid);
            }
            self.draft.model = model.clone().or(self.draft.model.take());
        }
        if is_assistant && !is_main_reply {
            self.item_ids(parent.as_deref()).begin_reply(body["id"].as_str().unwrap_or_default());
        }
        let blocks = content::blocks(body["content"].take());
        let is_words = |block: &Block| matches!(block, Block::Text(_) | Block::Thinking(_));
        let owner = self.owner(parent.as_deref());
        if let Some(turn) =
            owner.map(|index| &mut self.turns[index]).filter(|turn| turn.submission.collects_messages)
        {
            let role = if is_assistant { "assistant" } else { "user" }.to_owned();
            turn.messages.push(Message {
                role,
                content: blocks.clone(),
                uuid: uuid.clone(),
                model,
                parent_tool_use_id: parent.clone(),
            });
        }
        let share = weight / blocks.len().max(1);
        for block in blocks {
            let mut details = Details { parent_tool_use_id: parent.clone(), ..Details::default() };
            match block {
                Block::Text(TextBlock { text }) if is_main_reply => {
                    self.handle_text_block(text, uuid.as_deref());
                    continue;
                }
                Block::Text(TextBlock { ref text }) if !is_assistant => {
                    let is_for_subagent = parent.is_some();
                    details.author =
                        author(text, Provenance { is_synthetic, is_for_subagent, ..Provenance::default() });
                    if is_for_subagent && is_continuation(text) {
                        self.item_ids(parent.as_deref()).continue_text();
                    }
                }
                Block::ToolResult(_) => details.structured = structured.take(),
                _ => details.item_id = self.item_ids(parent.as_deref()).finish(&block),
            }
            if !was_streamed || !is_words(&block) {
                self.emit_block(block, is_assistant, details, share);
            }
        }
    }
}

/// The subagent's call or the task that a line is about.
fn related_work(line: &Value) -> Option<&str> {
    let call = || line["tool_use_id"].as_str().filter(|_| line["subtype"] == "task_started");
    line["parent_tool_use_id"].as_str().or_else(call).or_else(|| line["task_id"].as_str())
}

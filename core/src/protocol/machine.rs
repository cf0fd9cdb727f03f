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
    is_continuation,
    prompt_state::{PromptState, Stage},
    repair, results,
    turn_state::TurnState,
    wire::{self, Parser, Wire, WireMessage},
};
use crate::types::*;

/// The prefix of the request ids of interrupts.
const INTERRUPT_ID_PREFIX: &str = "interrupt-";

/// A prompt's UUID, and how its turn is treated.
#[derive(Clone, Default)]
pub(crate) struct Submission {
    pub id: String,
    /// A number that identifies the prompt, and is cheaper to compare than the UUID.
    pub key: u64,
    pub collects_messages: bool,
    pub waits_for_subagents: bool,
}

/// How a prompt ended. If there is an error, `result` holds what had arrived before it.
#[derive(Default)]
pub(crate) struct Outcome {
    pub result: QueryResult,
    pub error: Option<Error>,
    pub has_called_tools: bool,
    /// Whether the result is a copy, because the CLI answered this prompt together with an earlier one.
    pub is_shared: bool,
    /// The UUID of the last reply. Once the transcript contains it, the whole turn has been written.
    pub last_message_id: Option<String>,
}

/// The `stop_reason` of a turn that has stopped for a request.
const DEFERRED: &str = "tool_deferred";

impl Outcome {
    /// Whether a hook has ended the turn by deferring a call.
    pub fn is_deferred(&self) -> bool {
        self.error.is_none() && self.result.stop_reason.as_deref() == Some(DEFERRED)
    }

    /// Marks the turn as paused until these requests are answered.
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

/// The state that a timeline needs if it starts in the middle of a turn, because the transcript does not have it yet.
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
    /// The tasks that ended most recently, each with whether the model has been told of its end.
    pub task_ends: Vec<(TaskNotificationEvent, bool)>,
}

/// Which turn the CLI is running.
#[derive(Clone, Copy, Default, PartialEq)]
enum ActiveTurn {
    #[default]
    Idle,
    Prompt(u64),
    Unprompted,
}

#[derive(Default)]
pub(crate) struct Machine {
    pub includes_raw: bool,
    pub includes_subagent_text: bool,
    /// Whether to hide the events of command hooks. They are still read, for the reason that a hook gives when it stops
    /// a turn.
    pub hides_hook_events: bool,
    /// Whether to give `Output::Reply`.
    pub reports_replies: bool,
    /// The totals at the last result. For a resumed conversation they are unknown until its first result.
    pub totals: results::Totals,
    /// The totals at some moment of the running turn. They are used if that turn gets no result.
    pub running_totals: Option<results::Totals>,
    /// Why the CLI refused to start, if it said so.
    pub refusal: Option<Error>,
    outputs: VecDeque<Output>,
    parser: Parser,
    turns: Vec<PromptState>,
    active_turn: ActiveTurn,
    state: TurnState,
    /// The id of the last streamed reply of each agent, so that its text is not reported a second time as a message.
    /// The key is the call that started the subagent, or None for the main conversation.
    streamed: HashMap<Option<String>, Option<String>>,
    /// The item ids of each subagent, by the call that started it.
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
        self.has_prompts() || self.active_turn != ActiveTurn::Idle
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
            is_working: self.active_turn != ActiveTurn::Idle,
            reply_id: self.state.reply_id.clone(),
            text: self.state.unfinished.clone(),
            task_ends: self.task_ends.iter().cloned().collect(),
            background_tasks: self.background.iter().map(|task| task.task_id.clone()).collect(),
        }
    }

    pub fn submit(&mut self, submission: Submission, message: Value) {
        self.turns.push(PromptState::new(submission));
        self.outputs.push_back(Output::Write(message));
    }

    /// Assigns the turn that the CLI has begun by itself to this submission.
    pub fn adopt(&mut self, submission: Submission) {
        self.turns.push(PromptState { has_called_tools: true, ..PromptState::new(submission) });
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

    /// Interrupts one prompt, or whatever is running if `key` is None. If a `failure` is given, the prompt ends with
    /// that error. Returns whether there was a prompt to interrupt.
    pub fn interrupt(&mut self, key: Option<u64>, failure: Option<&Error>) -> bool {
        let mut found = false;
        for turn in self.turns.iter_mut().filter(|turn| key.is_none_or(|key| key == turn.submission.key)) {
            found = true;
            turn.is_interrupted = true;
            turn.failure = turn.failure.take().or_else(|| failure.cloned());
        }
        if found || key.is_none() {
            // Without `cancel_queued`, an interrupt that arrives before the turn starts would miss it.
            let request = json!({"subtype": "interrupt", "cancel_queued": true});
            let id = format!("{INTERRUPT_ID_PREFIX}{}", uuid::Uuid::new_v4());
            self.outputs.push_back(Output::Write(
                json!({"type": "control_request", "request_id": id, "request": request}),
            ));
        }
        found
    }

    /// Handles one line of the CLI's output. After an error, the conversation cannot continue.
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
                    call => {
                        self.item_ids(call).begin_reply(message_id.as_deref().unwrap_or_default());
                    }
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
            Wire::CallStart { id, name } => self.state.unfinished_call = Some((id, name)),
            Wire::InputDelta(piece) => self.handle_input_delta(piece, line.len()),
            Wire::BlockEnd => self.handle_block_end(),
            Wire::Message(message) => self.handle_message(message, line.len()),
            Wire::Result(line) => self.handle_result(line),
            Wire::Notice(event, raw) => self.handle_notice(event, &raw, line.len()),
            Wire::ControlRequest { id, request } => self.outputs.push_back(Output::Request { id, request }),
            Wire::ControlResponse { id, .. } if id.starts_with(INTERRUPT_ID_PREFIX) => {
                self.finish_awaiting_turns(false)
            }
            Wire::ControlResponse { id, response } => {
                self.outputs.push_back(Output::Response { id, response })
            }
            Wire::ControlCancel { id } => self.outputs.push_back(Output::RequestCancelled { id }),
            Wire::Nothing => {}
        }
    }

    /// The index of the turn that started `work_id`, which is a tool call's id or a task's. Without one, it is the turn
    /// that is running or will run next.
    fn owner(&self, work_id: Option<&str>) -> Option<usize> {
        match (work_id, self.active_turn) {
            (Some(work_id), _) => self.turns.iter().position(|turn| turn.work_ids.contains(work_id)),
            (None, ActiveTurn::Prompt(key)) => self.turns.iter().position(|turn| turn.submission.key == key),
            (None, ActiveTurn::Idle) => (!self.turns.is_empty()).then_some(0),
            (None, ActiveTurn::Unprompted) => None,
        }
    }

    /// The key of the prompt that is running or will run next.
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
            None => &mut self.state.answer.item_ids,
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
                self.state.revise(|answer| answer.add_user_text(&note.text));
                // The CLI's own request to continue is hidden, so that a reader sees one unbroken answer.
                if is_continuation(&note.text) {
                    return;
                }
            }
            Block::ToolResult(_) if parent.is_none() => self.note_tool_result(),
            Block::ToolUse(call) => {
                if parent.is_none() {
                    self.state.answer.add_tool_call();
                }
                if let Some(index) = owner {
                    let turn = &mut self.turns[index];
                    turn.work_ids.insert(call.tool_use_id.clone());
                    turn.has_called_tools |= super::has_effects(&call.tool_name);
                }
            }
            _ => {}
        }
        self.emit(owner, content::event(block, is_assistant, details), weight);
    }

    /// Returns the author of a user message. If the message continues a subagent's answer, the next text joins its item.
    fn note_user_text(&mut self, text: &str, is_synthetic: bool, parent: Option<&str>) -> Author {
        let is_for_subagent = parent.is_some();
        if is_for_subagent && is_continuation(text) {
            self.item_ids(parent).continue_text();
        }
        author(text, Provenance { is_synthetic, is_for_subagent, ..Provenance::default() })
    }

    /// Records a finished message, and emits the blocks that were not already reported as deltas.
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
                self.state.api_error = error;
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
                self.state.last_message_id.clone_from(&uuid);
                self.state.model.clone_from(&model);
            }
        } else if is_assistant {
            self.item_ids(parent.as_deref()).begin_reply(body["id"].as_str().unwrap_or_default());
        }
        let blocks = content::blocks(body["content"].take());
        if let Some(index) = self.owner(parent.as_deref())
            && self.turns[index].submission.collects_messages
        {
            let role = if is_assistant { "assistant" } else { "user" }.to_owned();
            self.turns[index].messages.push(Message {
                role,
                content: blocks.clone(),
                uuid: uuid.clone(),
                model,
                parent_tool_use_id: parent.clone(),
            });
        }
        let block_weight = weight / blocks.len().max(1);
        for block in blocks {
            let mut details = Details { parent_tool_use_id: parent.clone(), ..Details::default() };
            match block {
                Block::Text(TextBlock { text }) if is_main_reply => {
                    self.handle_text_block(text, uuid.as_deref());
                    continue;
                }
                Block::Text(TextBlock { ref text }) if !is_assistant => {
                    details.author = self.note_user_text(text, is_synthetic, parent.as_deref());
                }
                Block::ToolResult(_) => details.structured = structured.take(),
                _ => details.item_id = self.item_ids(parent.as_deref()).finish(&block),
            }
            let was_reported = was_streamed && matches!(block, Block::Text(_) | Block::Thinking(_));
            if !was_reported {
                self.emit_block(block, is_assistant, details, block_weight);
            }
        }
    }
}

/// The id of the tool call or the task that a line is about.
fn related_work(line: &Value) -> Option<&str> {
    let call = || line["tool_use_id"].as_str().filter(|_| line["subtype"] == "task_started");
    line["parent_tool_use_id"].as_str().or_else(call).or_else(|| line["task_id"].as_str())
}

//! Converts transcript rows to events, and decides where each turn ends and which caller gets its result.

use std::{
    collections::HashMap,
    time::{Duration, Instant, SystemTime},
};

use serde::Deserialize;
use serde_json::Value;

use super::shared::Waiter;
use crate::{
    protocol::{Answer, ChangedFiles, Details, api_error, event, is_continuation, without_copies},
    types::{SessionMessageType as Type, *},
};

/// How long the CLI must be idle before a turn without a closing row counts as over.
const IDLE_BEFORE_END: Duration = Duration::from_millis(700);
/// The longer wait that applies when more rows are likely to come.
const LONG_IDLE_BEFORE_END: Duration = Duration::from_secs(5);

/// A prompt that the UI has accepted, and that is not in the transcript yet.
pub(super) struct SentPrompt {
    /// None for a command, which is stored in another form.
    text: Option<String>,
    turn: TrackedTurn,
}

struct TrackedTurn {
    waiter: Option<Waiter>,
    started_at: SystemTime,
    result: QueryResult,
    /// The usage of each reply by its id, because every row of a reply repeats the same usage.
    usage: HashMap<String, Usage>,
    answer: Answer,
    changed_files: ChangedFiles,
    api_error: Option<Error>,
    /// Why the host stopped the turn.
    failure: Option<Error>,
    is_interrupted: bool,
    /// The prompt, if the program typed it.
    typed: Option<String>,
}

impl TrackedTurn {
    fn new(waiter: Option<Waiter>) -> Self {
        Self {
            waiter,
            started_at: SystemTime::now(),
            result: QueryResult::default(),
            usage: HashMap::new(),
            answer: Answer::default(),
            changed_files: ChangedFiles::default(),
            api_error: None,
            failure: None,
            is_interrupted: false,
            typed: None,
        }
    }
}

#[derive(Default)]
pub(super) struct TurnTracker {
    pub session_id: String,
    /// The events that the driver has yet to publish.
    pub events: Vec<Event>,
    /// The outcomes that the driver has yet to send to their callers.
    pub answers: Vec<(Waiter, Result<QueryResult>)>,
    pub ended_at: Option<SystemTime>,
    /// A program's prompt that ended with no reply. The UI may have put it back into the input box.
    pub returned_prompt: Option<String>,
    sent: Option<SentPrompt>,
    current: Option<TrackedTurn>,
    prompt_id: Option<String>,
    /// The prompt's id and the last assistant message, from the latest Stop or StopFailure hook.
    stop: Option<(String, String)>,
    idle_since: Option<Instant>,
}

impl TurnTracker {
    /// Records a prompt that the UI has accepted. `text` is None for a command. If there is a `refusal`, the prompt has
    /// been blocked and starts no turn.
    pub fn expect(&mut self, text: Option<String>, waiter: Option<Waiter>, refusal: Option<Error>) {
        let turn = TrackedTurn { typed: text.clone(), failure: refusal, ..TrackedTurn::new(waiter) };
        self.sent = Some(SentPrompt { text, turn });
        self.idle_since = None;
    }

    /// Whether a program's prompt has left the box, and a hook may still block it.
    pub fn is_prompt_in_hooks(&self) -> bool {
        self.current.is_none() && self.sent.as_ref().is_some_and(|sent| sent.text.is_some())
    }

    /// The program's prompt, while its turn has no reply.
    pub fn unanswered_prompt(&self) -> Option<&str> {
        self.running().filter(|turn| turn.usage.is_empty())?.typed.as_deref()
    }

    /// Fails the program's command, or publishes the error if the command was a person's.
    pub fn fail_command(&mut self, error: Error) {
        match &mut self.sent {
            Some(SentPrompt { text: None, turn }) => turn.failure = Some(error),
            _ => self.events.push(Event::error(error, false)),
        }
    }

    /// When the running turn began.
    pub fn started_at(&self) -> Option<SystemTime> {
        self.running().map(|turn| turn.started_at)
    }

    fn running(&self) -> Option<&TrackedTurn> {
        self.current.as_ref().or(self.sent.as_ref().map(|sent| &sent.turn))
    }

    fn running_mut(&mut self) -> Option<&mut TrackedTurn> {
        self.current.as_mut().or(self.sent.as_mut().map(|sent| &mut sent.turn))
    }

    pub fn awaits_command(&self) -> bool {
        self.current.is_none() && self.sent.as_ref().is_some_and(|sent| sent.text.is_none())
    }

    pub fn is_interrupted(&self) -> bool {
        self.running().is_some_and(|turn| turn.is_interrupted)
    }

    /// Marks the running turn to be interrupted. If no turn is running, the failure is published as an event.
    pub fn interrupt(&mut self, failure: Option<Error>) {
        if let Some(turn) = self.running_mut() {
            turn.is_interrupted = true;
            turn.failure = turn.failure.take().or(failure);
        } else if let Some(error) = failure {
            self.events.push(Event::error(error, false));
        }
    }

    /// Marks the turns whose callers have cancelled or timed out to be interrupted, and answers those callers.
    pub fn interrupt_abandoned(&mut self) {
        for turn in self.current.iter_mut().chain(self.sent.as_mut().map(|sent| &mut sent.turn)) {
            if let Some(error) = turn.waiter.as_ref().and_then(Waiter::abandonment_error)
                && let Some(waiter) = turn.waiter.take()
            {
                turn.is_interrupted = true;
                self.answers.push((waiter, Err(error.after(&turn.result))));
            }
        }
    }

    pub fn note_stop(&mut self, prompt_id: &str, final_message: &str) {
        self.stop = Some((prompt_id.into(), final_message.into()));
    }

    fn final_message(&self) -> Option<&str> {
        let (prompt_id, message) = self.stop.as_ref()?;
        (Some(prompt_id) == self.current.as_ref()?.result.turn_id.as_ref()).then_some(message)
    }

    /// Handles the transcript's next row.
    pub fn read(&mut self, mut row: SessionMessage) {
        if row.r#type == Type::User
            && let Some(turn) = &mut self.current
        {
            let text = row.text();
            turn.answer.add_user_text(&text);
            // The CLI's own request to continue is hidden, so that a reader sees one unbroken answer.
            if is_continuation(&text) && row.raw.as_ref().is_some_and(|raw| raw["origin"]["kind"] != "human")
            {
                turn.result.text = turn.answer.text();
                return;
            }
        }
        if on(row.is_meta) {
            return;
        }
        let mut raw = row.raw.take().unwrap_or_default();
        self.idle_since = None;
        if let Some(id) = raw["promptId"].as_str() {
            self.prompt_id = Some(id.into());
        }
        let mut item_ids = Vec::new();
        match row.r#type {
            Type::System => return self.read_system_row(&row, raw),
            Type::User if on(row.is_compact_summary) => return,
            Type::User
                if raw["origin"].is_null() && row.text().starts_with("[Request interrupted by user") =>
            {
                return self.end(true, raw);
            }
            Type::User => self.read_prompt(&row.text(), &raw),
            Type::Assistant if on(row.is_api_error) => {
                let status = u16::deserialize(&raw["apiErrorStatus"]).ok();
                let error = api_error(Failure::new(row.text()), status, raw["error"].as_str(), None);
                self.turn().api_error = Some(error);
                return;
            }
            // The CLI writes such a reply itself, to close an interrupted turn.
            Type::Assistant if row.model.as_deref() == Some("<synthetic>") => return,
            Type::Assistant => item_ids = self.read_reply(&row, &raw),
            Type::ToolResult => {}
            _ => return self.events.push(Event::Unknown(UnknownEvent { raw })),
        }
        self.record_message(&row);
        self.emit_blocks(row, item_ids, raw["toolUseResult"].take());
    }

    /// Adds the row to the turn's result, if a caller waits for that result.
    fn record_message(&mut self, row: &SessionMessage) {
        let Some(turn) = self.current.as_mut().filter(|turn| turn.waiter.is_some()) else { return };
        let role = if row.r#type == Type::Assistant { "assistant" } else { "user" };
        turn.result.messages.push(Message {
            role: role.into(),
            content: row.content.clone(),
            uuid: Some(row.uuid.clone()),
            model: row.model.clone(),
            parent_tool_use_id: None,
        });
    }

    /// Emits one event for each block of the row.
    fn emit_blocks(&mut self, row: SessionMessage, item_ids: Vec<String>, tool_use_result: Value) {
        let is_assistant = row.r#type == Type::Assistant;
        let mut item_ids = item_ids.into_iter();
        let mut structured = Some(tool_use_result).filter(|result| !result.is_null());
        for block in row.content {
            let mut details = Details { author: row.author.unwrap_or_default(), ..Details::default() };
            if let Some(turn) = &mut self.current {
                turn.changed_files.observe(&block);
            }
            match &block {
                Block::ToolResult(_) => details.structured = structured.take().map(without_copies),
                Block::Text(_) | Block::Thinking(_) if is_assistant => {
                    details.item_id = item_ids.next().unwrap_or_default()
                }
                _ => {}
            }
            self.events.push(event(block, is_assistant, details));
        }
    }

    fn read_prompt(&mut self, text: &str, raw: &Value) {
        let is_ours = self.sent.as_ref().is_some_and(|sent| match &sent.text {
            // The CLI may put the label of an attachment beside the text.
            Some(sent) => text == sent || raw["origin"]["kind"] == "human" && text.contains(sent),
            None => raw["origin"]["kind"] == "human",
        });
        if raw["type"] == "attachment" {
            // The CLI has merged the prompt into the running turn.
            if let Some(sent) = self.sent.take_if(|_| is_ours) {
                self.turn().waiter = sent.turn.waiter;
            }
        } else if is_ours || !raw["origin"].is_null() {
            if self.current.as_ref().is_some_and(|turn| turn.result.turn_id != self.prompt_id) {
                self.end_without_closing_row();
            }
            if let Some(sent) = self.sent.take_if(|_| is_ours) {
                self.current = Some(sent.turn);
            }
            let turn = self.current.get_or_insert_with(|| TrackedTurn::new(None));
            turn.result.turn_id.clone_from(&self.prompt_id);
        } else if let Some(output) = command_stdout(text) {
            self.set_command_output(output);
        }
    }

    fn set_command_output(&mut self, text: &str) {
        if let Some(SentPrompt { text: None, turn }) = &mut self.sent {
            turn.result.text = text.into();
        }
    }

    /// The running turn, which is created if there is none. A shell command or a skill starts a turn without a prompt.
    fn turn(&mut self) -> &mut TrackedTurn {
        self.current.get_or_insert_with(|| {
            let command = self.sent.take_if(|sent| sent.text.is_none());
            let mut turn = command.map_or_else(|| TrackedTurn::new(None), |sent| sent.turn);
            turn.result.turn_id.clone_from(&self.prompt_id);
            turn
        })
    }

    /// Adds a reply to the running turn. Returns the timeline item's id for each block of text or reasoning.
    fn read_reply(&mut self, row: &SessionMessage, raw: &Value) -> Vec<String> {
        let turn = self.turn();
        let id = row.message_id.clone().unwrap_or_else(|| row.uuid.clone());
        turn.usage.insert(id, row.usage.unwrap_or_default());
        turn.answer.begin_reply(row.message_id.as_deref());
        let mut item_ids = Vec::new();
        for block in &row.content {
            match block {
                Block::Text(block) => {
                    item_ids.push(turn.answer.item_ids.text_id().to_owned());
                    turn.answer.add_text(block.text.clone(), Some(&row.uuid));
                }
                Block::Thinking(_) => item_ids.push(turn.answer.item_ids.finish(block)),
                Block::ToolUse(_) => turn.answer.add_tool_call(),
                _ => {}
            }
        }
        turn.result.text = turn.answer.text();
        turn.result.model.clone_from(&row.model);
        turn.result.stop_reason = raw["message"]["stop_reason"].as_str().map(str::to_owned);
        turn.api_error = None;
        item_ids
    }

    fn read_system_row(&mut self, row: &SessionMessage, raw: Value) {
        let text = row.text();
        match row.subtype.as_deref().unwrap_or_default() {
            "turn_duration" => self.end(false, raw),
            "stop_hook_summary" => {}
            "compact_boundary" => self.events.push(Event::CompactBoundary(CompactBoundaryEvent {
                compact_metadata: raw["compactMetadata"].clone(),
            })),
            "local_command" => {
                let Some(output) = command_stdout(&text) else { return };
                self.set_command_output(output);
                self.events
                    .push(Event::LocalCommandOutput(LocalCommandOutputEvent { content: output.into() }));
            }
            "informational" => {
                self.set_command_output(&text);
                self.events.push(Event::Informational(InformationalEvent {
                    content: text,
                    level: raw["level"].as_str().unwrap_or_default().into(),
                    tool_use_id: None,
                }));
            }
            _ => self.events.push(Event::Unknown(UnknownEvent { raw })),
        }
    }

    /// Ends a turn that has no closing row, once the CLI has been idle for long enough. That happens after an API
    /// error, an early interrupt or a command. `is_fresh` says that the CLI became idle after the turn began.
    pub fn end_if_idle(&mut self, is_idle: bool, is_fresh: bool) {
        let has_failed = self.current.as_ref().is_some_and(|turn| turn.api_error.is_some());
        if has_failed && self.final_message().is_some() {
            return self.end(false, Value::Null);
        }
        if !is_idle || self.started_at().is_none() {
            self.idle_since = None;
            return;
        }
        let required = self.required_idle_time(is_fresh);
        if self.idle_since.get_or_insert_with(Instant::now).elapsed() < required {
            return;
        }
        if self.current.is_some() { self.end_without_closing_row() } else { self.end_unstarted() }
    }

    fn required_idle_time(&self, is_fresh: bool) -> Duration {
        let text = self.current.as_ref().map(|turn| turn.result.text.trim());
        let transcript_lags =
            self.final_message().is_some_and(|message| text.is_some_and(|text| !text.ends_with(message)));
        let is_sure =
            if self.current.is_some() { is_fresh && !transcript_lags } else { self.awaits_command() };
        let is_refused = self.current.is_none() && self.running().is_some_and(|turn| turn.failure.is_some());
        if is_sure || is_refused || self.is_interrupted() { IDLE_BEFORE_END } else { LONG_IDLE_BEFORE_END }
    }

    /// Ends the turn of a prompt or a command that never reached the transcript.
    fn end_unstarted(&mut self) {
        let Some(SentPrompt { text, mut turn }) = self.sent.take() else { return };
        if text.is_some() && !turn.is_interrupted && turn.failure.is_none() {
            turn.failure = Some(Error::aborted("the prompt started no turn; a hook may have blocked it"));
        }
        let is_interrupted = turn.is_interrupted;
        self.current = Some(turn);
        self.end(is_interrupted, Value::Null);
    }

    fn end_without_closing_row(&mut self) {
        let message = self.final_message().map(str::to_owned);
        let Some(turn) = &mut self.current else { return };
        let is_complete = message.is_some() || turn.result.stop_reason.as_deref() == Some("end_turn");
        if let Some(message) = message.filter(|message| !turn.result.text.trim().ends_with(message)) {
            turn.result.text = message;
        }
        self.end(!is_complete, Value::Null);
    }

    /// Ends every turn, because the CLI has exited. A command such as `/exit` succeeds, and any other turn fails.
    pub fn fail_all(&mut self, error: &Error) {
        if self.awaits_command() {
            self.turn();
            return self.end(false, Value::Null);
        }
        for mut turn in [self.current.take(), self.sent.take().map(|sent| sent.turn)].into_iter().flatten() {
            turn.failure.get_or_insert(error.clone());
            self.current = Some(turn);
            self.end(false, Value::Null);
        }
    }

    fn end(&mut self, interrupted: bool, raw: Value) {
        let Some(TrackedTurn {
            waiter,
            started_at,
            mut result,
            usage,
            api_error,
            failure,
            typed,
            mut changed_files,
            ..
        }) = self.current.take()
        else {
            return;
        };
        self.ended_at = Some(SystemTime::now());
        self.idle_since = None;
        if usage.is_empty() && (interrupted || failure.is_some()) {
            self.returned_prompt = typed.or(self.returned_prompt.take());
        }
        for reply_usage in usage.values() {
            result.usage += *reply_usage;
        }
        let elapsed = started_at.elapsed().unwrap_or_default().as_millis() as u64;
        result.duration_ms = raw["durationMs"].as_u64().unwrap_or(elapsed);
        result.num_turns = usage.len() as u32;
        result.interrupted = interrupted;
        result.raw = raw;
        result.session_id.clone_from(&self.session_id);
        result.changed_files = changed_files.take();
        let messages = std::mem::take(&mut result.messages);
        let outcome = match failure.or(api_error) {
            Some(error) => Err(error.after(&result)),
            None => Ok(result),
        };
        self.events.push(Event::ending(outcome.clone()));
        if let Some(waiter) = waiter {
            self.answers.push((waiter, outcome.map(|result| QueryResult { messages, ..result })));
        }
    }
}

/// Extracts a command's output, if the text is one.
fn command_stdout(text: &str) -> Option<&str> {
    text.strip_prefix("<local-command-stdout>")?.strip_suffix("</local-command-stdout>")
}

//! Turns transcript rows into events, and decides where each turn ends and whose answer it is.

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

/// How long the CLI must be idle before a turn that left no last row counts as over.
const SETTLE: Duration = Duration::from_millis(700);
/// The same, when there is reason to think that rows are still to come.
const SETTLE_IN_DOUBT: Duration = Duration::from_secs(5);

/// A prompt that the UI has taken, and that is not in the transcript yet.
pub(super) struct Sent {
    /// None for a command, which is stored in another form.
    text: Option<String>,
    turn: Turn,
}

struct Turn {
    waiter: Option<Waiter>,
    began: SystemTime,
    result: QueryResult,
    /// By reply, since each row of a reply repeats it.
    usage: HashMap<String, Usage>,
    answer: Answer,
    changed_files: ChangedFiles,
    api_error: Option<Error>,
    /// Why the host stopped it.
    failure: Option<Error>,
    is_interrupted: bool,
    /// The prompt, if the program typed it.
    typed: Option<String>,
}

impl Turn {
    fn new(waiter: Option<Waiter>) -> Self {
        Self {
            waiter,
            began: SystemTime::now(),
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
pub(super) struct Turns {
    pub session_id: String,
    /// For the driver to publish.
    pub events: Vec<Event>,
    pub answers: Vec<(Waiter, Result<QueryResult>)>,
    pub ended_at: Option<SystemTime>,
    /// A program's prompt that ended with no reply. The UI may have put it back into the input box.
    pub returned: Option<String>,
    sent: Option<Sent>,
    current: Option<Turn>,
    prompt_id: Option<String>,
    /// The prompt's id and the last words, from the latest Stop or StopFailure hook.
    stop: Option<(String, String)>,
    idle_since: Option<Instant>,
}

impl Turns {
    /// `text` is None for a command. With a `refusal`, the prompt has been blocked and starts no turn.
    pub fn expect(&mut self, text: Option<String>, waiter: Option<Waiter>, refusal: Option<Error>) {
        let turn = Turn { typed: text.clone(), failure: refusal, ..Turn::new(waiter) };
        self.sent = Some(Sent { text, turn });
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
            Some(Sent { text: None, turn }) => turn.failure = Some(error),
            _ => self.events.push(Event::error(error, false)),
        }
    }

    /// When the running turn began.
    pub fn began(&self) -> Option<SystemTime> {
        self.running().map(|turn| turn.began)
    }

    fn running(&self) -> Option<&Turn> {
        self.current.as_ref().or(self.sent.as_ref().map(|sent| &sent.turn))
    }

    fn running_mut(&mut self) -> Option<&mut Turn> {
        self.current.as_mut().or(self.sent.as_mut().map(|sent| &mut sent.turn))
    }

    pub fn awaits_command(&self) -> bool {
        self.current.is_none() && self.sent.as_ref().is_some_and(|sent| sent.text.is_none())
    }

    pub fn is_interrupted(&self) -> bool {
        self.running().is_some_and(|turn| turn.is_interrupted)
    }

    /// Marks the running turn as one to be stopped.
    pub fn interrupt(&mut self, failure: Option<Error>) {
        match (self.running_mut(), failure) {
            (Some(turn), failure) => {
                (turn.is_interrupted, turn.failure) = (true, turn.failure.take().or(failure))
            }
            (None, failure) => self.events.extend(failure.map(|error| Event::error(error, false))),
        }
    }

    /// Marks the turns whose callers have left or run out of time.
    pub fn drop_unwanted(&mut self) {
        for turn in self.current.iter_mut().chain(self.sent.as_mut().map(|sent| &mut sent.turn)) {
            if let Some(error) = turn.waiter.as_ref().and_then(Waiter::lapse) {
                turn.is_interrupted = true;
                self.answers
                    .extend(turn.waiter.take().map(|waiter| (waiter, Err(error.after(&turn.result)))));
            }
        }
    }

    pub fn note_stop(&mut self, prompt_id: &str, last_words: &str) {
        self.stop = Some((prompt_id.into(), last_words.into()));
    }

    fn last_words(&self) -> Option<&str> {
        let (prompt_id, words) = self.stop.as_ref()?;
        (Some(prompt_id) == self.current.as_ref()?.result.turn_id.as_ref()).then_some(words)
    }

    pub fn read(&mut self, mut row: SessionMessage) {
        if row.r#type == Type::User
            && let Some(turn) = &mut self.current
        {
            let text = row.text();
            turn.answer.add_user_text(&text);
            // To a reader, the answer simply goes on.
            if is_continuation(&text) && row.raw.as_ref().is_some_and(|raw| raw["origin"]["kind"] != "human")
            {
                return turn.result.text = turn.answer.text();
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
        let mut item_ids = Vec::new().into_iter();
        match row.r#type {
            Type::System => return self.notice(&row, raw),
            Type::User if on(row.is_compact_summary) => return,
            Type::User
                if raw["origin"].is_null() && row.text().starts_with("[Request interrupted by user") =>
            {
                return self.end(true, raw);
            }
            Type::User => self.prompt(&row.text(), &raw),
            Type::Assistant if on(row.is_api_error) => {
                let status = u16::deserialize(&raw["apiErrorStatus"]).ok();
                let error = api_error(Failure::new(row.text()), status, raw["error"].as_str(), None);
                return self.turn().api_error = Some(error);
            }
            // The CLI writes such a reply itself, to round off an interrupted turn.
            Type::Assistant if row.model.as_deref() == Some("<synthetic>") => return,
            Type::Assistant => item_ids = self.reply(&row, &raw).into_iter(),
            Type::ToolResult => {}
            _ => return self.events.push(Event::Unknown(UnknownEvent { raw })),
        }
        let is_assistant = row.r#type == Type::Assistant;
        if let Some(turn) = self.current.as_mut().filter(|turn| turn.waiter.is_some()) {
            let role = if is_assistant { "assistant" } else { "user" }.into();
            let (content, uuid) = (row.content.clone(), Some(row.uuid));
            turn.result.messages.push(Message {
                role,
                content,
                uuid,
                model: row.model,
                parent_tool_use_id: None,
            });
        }
        let mut structured = Some(raw["toolUseResult"].take()).filter(|result| !result.is_null());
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

    fn prompt(&mut self, text: &str, raw: &Value) {
        let is_ours = self.sent.as_ref().is_some_and(|sent| match &sent.text {
            // The CLI may put the label of an attachment beside the text.
            Some(sent) => text == sent || raw["origin"]["kind"] == "human" && text.contains(sent),
            None => raw["origin"]["kind"] == "human",
        });
        if raw["type"] == "attachment" {
            // The CLI has folded the prompt into the running turn.
            if let Some(sent) = self.sent.take_if(|_| is_ours) {
                self.turn().waiter = sent.turn.waiter;
            }
        } else if is_ours || !raw["origin"].is_null() {
            if self.current.as_ref().is_some_and(|turn| turn.result.turn_id != self.prompt_id) {
                self.end_unmarked();
            }
            if let Some(sent) = self.sent.take_if(|_| is_ours) {
                self.current = Some(sent.turn);
            }
            let turn = self.current.get_or_insert_with(|| Turn::new(None));
            turn.result.turn_id.clone_from(&self.prompt_id);
        } else if let Some(output) = printed(text) {
            self.command_output(output);
        }
    }

    fn command_output(&mut self, text: &str) {
        if let Some(Sent { text: None, turn }) = &mut self.sent {
            turn.result.text = text.into();
        }
    }

    /// The running turn. A shell command or a skill starts one with no prompt.
    fn turn(&mut self) -> &mut Turn {
        self.current.get_or_insert_with(|| {
            let command = self.sent.take_if(|sent| sent.text.is_none());
            let mut turn = command.map_or_else(|| Turn::new(None), |sent| sent.turn);
            turn.result.turn_id.clone_from(&self.prompt_id);
            turn
        })
    }

    /// Gives the item's id for each block of text or reasoning.
    fn reply(&mut self, row: &SessionMessage, raw: &Value) -> Vec<String> {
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

    fn notice(&mut self, row: &SessionMessage, raw: Value) {
        let text = row.text();
        match row.subtype.as_deref().unwrap_or_default() {
            "turn_duration" => self.end(false, raw),
            "stop_hook_summary" => {}
            "compact_boundary" => self.events.push(Event::CompactBoundary(CompactBoundaryEvent {
                compact_metadata: raw["compactMetadata"].clone(),
            })),
            "local_command" => {
                let Some(output) = printed(&text) else { return };
                self.command_output(output);
                self.events
                    .push(Event::LocalCommandOutput(LocalCommandOutputEvent { content: output.into() }));
            }
            "informational" => {
                self.command_output(&text);
                self.events.push(Event::Informational(InformationalEvent {
                    content: text,
                    level: raw["level"].as_str().unwrap_or_default().into(),
                    tool_use_id: None,
                }));
            }
            _ => self.events.push(Event::Unknown(UnknownEvent { raw })),
        }
    }

    /// Ends a turn that leaves no last row, as after an API error, an early interrupt or a command.
    /// `is_fresh` says that the CLI became idle after the turn had begun.
    pub fn settle(&mut self, is_idle: bool, is_fresh: bool) {
        let has_failed = self.current.as_ref().is_some_and(|turn| turn.api_error.is_some());
        if has_failed && self.last_words().is_some() {
            return self.end(false, Value::Null);
        }
        if !is_idle || self.began().is_none() {
            return self.idle_since = None;
        }
        let text = self.current.as_ref().map(|turn| turn.result.text.trim());
        let lags = self.last_words().is_some_and(|words| text.is_some_and(|text| !text.ends_with(words)));
        let is_sure = if self.current.is_some() { is_fresh && !lags } else { self.awaits_command() };
        let is_refused = self.current.is_none() && self.running().is_some_and(|turn| turn.failure.is_some());
        let patience = if is_sure || is_refused || self.is_interrupted() { SETTLE } else { SETTLE_IN_DOUBT };
        if self.idle_since.get_or_insert_with(Instant::now).elapsed() < patience {
            return;
        }
        if self.current.is_some() {
            return self.end_unmarked();
        }
        let Some(Sent { text, mut turn }) = self.sent.take() else { return };
        if text.is_some() && !turn.is_interrupted && turn.failure.is_none() {
            turn.failure = Some(Error::aborted("the prompt started no turn; a hook may have blocked it"));
        }
        let is_interrupted = turn.is_interrupted;
        self.current = Some(turn);
        self.end(is_interrupted, Value::Null);
    }

    fn end_unmarked(&mut self) {
        let words = self.last_words().map(str::to_owned);
        let Some(turn) = &mut self.current else { return };
        let is_complete = words.is_some() || turn.result.stop_reason.as_deref() == Some("end_turn");
        if let Some(words) = words.filter(|words| !turn.result.text.trim().ends_with(words)) {
            turn.result.text = words;
        }
        self.end(!is_complete, Value::Null);
    }

    /// For when the CLI has gone.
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
        let Some(Turn {
            waiter, began, mut result, usage, api_error, failure, typed, mut changed_files, ..
        }) = self.current.take()
        else {
            return;
        };
        (self.ended_at, self.idle_since) = (Some(SystemTime::now()), None);
        if usage.is_empty() && (interrupted || failure.is_some()) {
            self.returned = typed.or(self.returned.take());
        }
        usage.values().for_each(|usage| result.usage += *usage);
        let elapsed = began.elapsed().unwrap_or_default().as_millis() as u64;
        result.duration_ms = raw["durationMs"].as_u64().unwrap_or(elapsed);
        (result.num_turns, result.interrupted, result.raw) = (usage.len() as u32, interrupted, raw);
        result.session_id.clone_from(&self.session_id);
        result.changed_files = changed_files.take();
        let messages = std::mem::take(&mut result.messages);
        let outcome = match failure.or(api_error) {
            Some(error) => Err(error.after(&result)),
            None => Ok(result),
        };
        self.events.push(Event::ending(outcome.clone()));
        self.answers
            .extend(waiter.map(|waiter| (waiter, outcome.map(|result| QueryResult { messages, ..result }))));
    }
}

/// What a command printed, if the text is that.
fn printed(text: &str) -> Option<&str> {
    text.strip_prefix("<local-command-stdout>")?.strip_suffix("</local-command-stdout>")
}

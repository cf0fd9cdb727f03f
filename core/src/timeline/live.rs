//! Feeds a builder from a running CLI, whose output leaves out or reorders some of what its transcript holds.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Builder,
    line::{Content, Line, TaskEnd},
    markup,
};
use crate::{
    protocol::{InFlight, Parser, REPAIR, Wire},
    types::*,
};

pub(super) enum Input {
    Line(Line),
    /// A prompt was written to the CLI, which does not repeat it.
    Sent(SentPrompt),
    Started(String),
    Dropped(String),
    Init(Box<InitEvent>),
    /// The CLI is about to call the model.
    Requesting,
    ReplyStart(String),
    TextDelta {
        text: String,
        is_thinking: bool,
    },
    CallStart {
        id: String,
        tool_name: String,
    },
    CallArguments(String),
    BlockEnd,
    Retry,
    TaskEnded(TaskEnd),
    /// The turn's result, with the ids of the calls that were denied.
    Result(Vec<String>),
    Cleared,
    /// A failed attempt's prompt was removed from the conversation.
    Rewound(String),
    /// With the turns that were open, for the text of their prompts.
    InFlight(InFlight, Vec<UserItem>),
    TurnEnded(Box<TurnEnd>),
    ProcessEnded,
}

pub(super) struct TurnEnd {
    pub prompt: UserItem,
    /// The answer, if an executor gave it.
    pub answer: Option<String>,
    pub error: Option<String>,
}

pub(super) struct SentPrompt {
    prompt: UserItem,
    may_be_command: bool,
}

impl SentPrompt {
    pub fn of_message(message: &Value) -> Self {
        let content = &message["message"]["content"];
        let blocks = content.as_array().map_or(&[][..], Vec::as_slice);
        let text = content.as_str().or_else(|| blocks.last()?["text"].as_str()).unwrap_or_default();
        let media_types = blocks.iter().filter_map(|block| block["source"]["media_type"].as_str());
        let prompt = UserItem {
            id: message["uuid"].as_str().unwrap_or_default().to_owned(),
            text: text.to_owned(),
            attachments: media_types.map(|name| ItemAttachment { media_type: name.to_owned() }).collect(),
        };
        Self { prompt, may_be_command: text.starts_with('/') && message["client_composed"] != true }
    }
}

impl Input {
    /// `None` for a line that says nothing about the timeline.
    pub fn of_output(parser: &mut Parser, line: &[u8]) -> Option<Self> {
        // These are the long lines, which need not be read twice.
        if line.starts_with(br#"{"type":"user""#) || line.starts_with(br#"{"type":"assistant""#) {
            return Line::parse(line).map(Self::Line);
        }
        Some(match parser.parse(line)? {
            Wire::Delta { text, is_thinking, parent: None } => Self::TextDelta { text, is_thinking },
            Wire::ReplyStart { message_id, parent: None } => Self::ReplyStart(message_id.unwrap_or_default()),
            Wire::CallStart { id, name } => Self::CallStart { id, tool_name: name },
            Wire::InputDelta(piece) => Self::CallArguments(piece),
            Wire::BlockEnd => Self::BlockEnd,
            Wire::Message(_) => Self::Line(Line::parse(line)?),
            Wire::Result(result) => {
                let denials = result["permission_denials"].as_array().into_iter().flatten();
                Self::Result(
                    denials.filter_map(|call| call["tool_use_id"].as_str()).map(str::to_owned).collect(),
                )
            }
            Wire::Notice(event, _) => return Self::of_notice(event, line),
            _ => return None,
        })
    }

    fn of_notice(event: Event, line: &[u8]) -> Option<Self> {
        Some(match event {
            Event::Init(init) => Self::Init(init),
            Event::Status(status) if status.status.as_deref() == Some("requesting") => Self::Requesting,
            Event::CommandLifecycle(prompt) if prompt.state == "started" => {
                Self::Started(prompt.command_uuid)
            }
            Event::CommandLifecycle(prompt) if prompt.state == "cancelled" => {
                Self::Dropped(prompt.command_uuid)
            }
            Event::Retry(_) => Self::Retry,
            Event::ConversationReset(_) => Self::Cleared,
            Event::TaskNotification(task) => Self::TaskEnded(task_end(task)),
            Event::CompactBoundary(_) | Event::ModelFallback(_) | Event::ModelRefusalFallback(_) => {
                Self::Line(Line::parse(line)?)
            }
            _ => return None,
        })
    }
}

#[derive(Default)]
pub(super) struct Live {
    pub builder: Builder,
    /// Whether the CLI is in a turn, which may be one that Claude began.
    pub is_in_turn: bool,
    /// Whether the builder has been replaced since this was last reset.
    pub is_replaced: bool,
    sent: HashMap<String, SentPrompt>,
    /// A prompt that has started with a slash. Only the CLI's next lines tell whether it is a command.
    unclassified_prompt: Option<UserItem>,
    /// Tasks that have ended and have no notice yet. The transcript records them at the next request, so the timeline does too.
    unannounced: Vec<TaskEnd>,
    /// Without partial messages the CLI does not report its requests, and only a reply shows that there was one.
    reports_requests: bool,
    /// Whether a reply is streaming. A timeline that starts in the middle of one ignores its deltas.
    is_streaming: bool,
}

impl Live {
    pub fn replace(&mut self, mut builder: Builder) {
        builder.items.journal = Some(Vec::new());
        self.builder = builder;
        self.is_replaced = true;
    }

    /// Applies the inputs that arrived while the transcript was being read. The transcript may hold the first part of it already.
    pub fn catch_up(&mut self, backlog: Vec<Input>) {
        let is_stored = |input: &Input| match input {
            Input::Line(line) => line.parent.is_none() && self.builder.has_seen(&line.uuid),
            _ => false,
        };
        let stored = backlog.iter().rposition(is_stored).unwrap_or(0);
        for (position, input) in backlog.into_iter().enumerate() {
            if position < stored { self.apply_stored(input) } else { self.apply(input) }
        }
    }

    /// Applies an input that the transcript covers, for the state that a transcript does not record.
    fn apply_stored(&mut self, input: Input) {
        match input {
            Input::Line(_) | Input::Sent(_) | Input::Started(_) | Input::Dropped(_) => self.apply(input),
            Input::Init(_) => self.is_in_turn = true,
            Input::InFlight(state, _) => {
                self.is_in_turn = state.is_working;
                self.is_streaming = state.reply_id.is_some();
                for (task, _) in state.task_ends {
                    self.add_earlier_task_end(task_end(task), false);
                }
            }
            Input::ReplyStart(_) => self.is_streaming = true,
            Input::Result(_) | Input::ProcessEnded => self.is_in_turn = false,
            Input::TaskEnded(task) => self.add_earlier_task_end(task, false),
            _ => {}
        }
    }

    pub fn apply(&mut self, input: Input) {
        match input {
            Input::TextDelta { text, is_thinking } if self.is_streaming => {
                self.builder.stream_text(&text, is_thinking)
            }
            Input::CallStart { id, tool_name } if self.is_streaming => {
                self.builder.stream_call(&id, tool_name)
            }
            Input::TextDelta { .. } | Input::CallStart { .. } => {}
            Input::CallArguments(piece) => self.builder.stream_input(&piece),
            Input::BlockEnd => self.builder.end_block(),
            Input::Retry => self.builder.discard_draft(),
            Input::ReplyStart(id) => {
                self.before_reply();
                self.is_streaming = true;
                self.builder.begin_reply(None, &id);
            }
            Input::Line(line) => self.add_line(line),
            Input::Sent(sent) => _ = self.sent.insert(sent.prompt.id.clone(), sent),
            Input::Started(id) => self.start(&id),
            Input::Dropped(id) => _ = self.sent.remove(&id),
            Input::Init(init) => self.begin_turn(*init),
            Input::Requesting => {
                self.reports_requests = true;
                self.classify_prompt(false);
                self.announce_tasks();
            }
            Input::TaskEnded(task) => {
                self.builder.end_task(&task);
                self.unannounced.push(task);
            }
            Input::Result(denied_calls) => {
                self.builder.mark_denied(&denied_calls);
                self.end_turn();
            }
            Input::Cleared => self.clear(),
            Input::Rewound(prompt_id) => self.builder.remove_from(&prompt_id),
            Input::InFlight(state, turns) => self.join(state, turns),
            Input::TurnEnded(end) => self.close_turn(*end),
            Input::ProcessEnded => {
                self.end_turn();
                self.sent.clear();
                self.unannounced.clear();
                self.builder.keep_only_tasks(&[]);
            }
        }
    }

    fn add_line(&mut self, line: Line) {
        match &line.content {
            _ if line.parent.is_some() => {}
            Content::CommandOutput { .. } | Content::Compaction { .. } => self.classify_prompt(true),
            Content::Reply { .. } | Content::Error(_) => self.before_reply(),
            Content::Interrupt => self.classify_prompt(false),
            _ => {}
        }
        self.builder.add(line);
    }

    fn start(&mut self, id: &str) {
        let Some(SentPrompt { prompt, may_be_command }) = self.sent.remove(id) else { return };
        self.classify_prompt(false);
        if may_be_command {
            self.unclassified_prompt = Some(prompt);
        } else {
            self.add_prompt(prompt);
        }
    }

    fn add_prompt(&mut self, UserItem { id, text, attachments }: UserItem) {
        let content =
            if text.starts_with(REPAIR) { Content::Nothing } else { Content::Prompt { text, attachments } };
        self.builder.add(Line { uuid: id, content, ..Line::default() });
    }

    fn add_unstored_prompt(&mut self, prompt: UserItem) {
        let id = prompt.id.clone();
        if !self.builder.has_seen(&id) {
            self.add_prompt(prompt);
            if let Some(index) = self.builder.items.find(&id) {
                self.builder.items.mark_unstored(index);
            }
        }
    }

    fn classify_prompt(&mut self, is_command: bool) {
        match self.unclassified_prompt.take() {
            Some(prompt) if is_command => {
                let (name, arguments) = split_command(&prompt.text);
                let content = Content::Command(markup::slash_command(name, arguments));
                self.builder.add(Line { uuid: prompt.id, content, ..Line::default() });
            }
            Some(prompt) => self.add_prompt(prompt),
            None => {}
        }
    }

    fn begin_turn(&mut self, init: InitEvent) {
        self.is_in_turn = true;
        self.builder.session_id = Some(init.session_id);
        if let Some(prompt) = &self.unclassified_prompt
            && init.slash_commands.iter().any(|name| name == split_command(&prompt.text).0)
        {
            self.classify_prompt(true);
        }
    }

    fn before_reply(&mut self) {
        self.classify_prompt(false);
        if !self.reports_requests {
            self.announce_tasks();
        }
    }

    fn announce_tasks(&mut self) {
        for task in std::mem::take(&mut self.unannounced) {
            if self.builder.is_background_task(&task.task_id) {
                self.builder.announce_task(&task);
            }
        }
    }

    fn end_turn(&mut self) {
        self.classify_prompt(false);
        self.is_in_turn = false;
        self.is_streaming = false;
        self.builder.end_replies();
    }

    /// The new conversation begins with the command that cleared the old one.
    fn clear(&mut self) {
        let mut builder = Builder::default();
        builder.cost = Some(0.0);
        self.replace(builder);
        self.classify_prompt(true);
    }

    fn join(&mut self, state: InFlight, turns: Vec<UserItem>) {
        for prompt in turns {
            if state.started_prompts.contains(&prompt.id) {
                self.add_prompt(prompt);
            } else if !self.builder.has_seen(&prompt.id) {
                self.sent.entry(prompt.id.clone()).or_insert(SentPrompt { prompt, may_be_command: false });
            }
        }
        for (task, is_announced) in state.task_ends {
            self.add_earlier_task_end(task_end(task), is_announced);
        }
        self.builder.keep_only_tasks(&state.background_tasks);
        self.is_in_turn = state.is_working;
        if !state.is_working {
            self.builder.end_replies();
        }
        if let Some(id) = state.reply_id {
            self.is_streaming = true;
            self.builder.begin_reply(None, &id);
            self.builder.discard_draft();
            self.builder.stream_text(&state.text, false);
        }
    }

    /// Ends a task, unless the transcript has ended it already.
    fn add_earlier_task_end(&mut self, task: TaskEnd, is_announced: bool) {
        let is_known = self.unannounced.iter().any(|known| known.task_id == task.task_id);
        if is_known || !self.builder.awaits_end(&task.task_id) {
            return;
        }
        self.builder.end_task(&task);
        if is_announced {
            self.builder.announce_task(&task);
        } else {
            self.unannounced.push(task);
        }
    }

    /// Adds what the CLI has not reported: a turn that failed outside it, or that an executor answered.
    fn close_turn(&mut self, TurnEnd { prompt, answer, error }: TurnEnd) {
        let id = prompt.id.clone();
        self.sent.remove(&id);
        if answer.is_some() || error.is_some() {
            self.add_unstored_prompt(prompt);
        }
        if let Some(answer) = answer {
            self.builder.add_unstored_answer(&id, answer);
        }
        if let Some(error) = error.filter(|_| self.builder.last_notice(NoticeKind::Error).is_none()) {
            self.builder.add_unstored_error(&id, &error);
        }
    }
}

fn task_end(task: TaskNotificationEvent) -> TaskEnd {
    TaskEnd { task_id: task.task_id, status: task.status, summary: task.message, report: None }
}

/// The name and the arguments.
fn split_command(text: &str) -> (&str, &str) {
    let text = text.strip_prefix('/').unwrap_or(text);
    text.split_once(char::is_whitespace).unwrap_or((text, ""))
}

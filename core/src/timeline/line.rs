//! One line of a conversation, from the CLI's output or from a transcript. The two spell the same facts differently.

use serde_json::Value;

use super::{
    markup,
    outcome::{Outcome, OutcomeFields},
};
use crate::{
    encoding::{
        json::{self, Cursor, Scanned, Text},
        parts::{Part, parts},
    },
    protocol::{COMPACTION, INTERRUPTION, Provenance, RETRACTION, author, is_continuation},
    types::{Author, ItemAttachment},
};

/// The reply that the CLI adds to an unfinished turn when it resumes.
const PLACEHOLDER_REPLY: &str = "No response requested.";

#[derive(Default)]
pub(crate) struct Line {
    pub uuid: String,
    /// The call that started the subagent whose line it is.
    pub parent: Option<String>,
    pub timestamp: Option<String>,
    /// The earlier lines that the CLI takes back with this one.
    pub(super) retracted: Vec<String>,
    pub(super) content: Content,
}

#[derive(Default)]
pub(super) enum Content {
    Prompt {
        text: String,
        attachments: Vec<ItemAttachment>,
    },
    Reply {
        id: String,
        blocks: Vec<ReplyBlock>,
        context_tokens: Option<u64>,
    },
    Results(Vec<Outcome>),
    Command(String),
    /// A control, such as `set_model`, which a transcript records as if it were a command.
    Control,
    /// `command` is spelled as the transcript spells it, without an alias.
    CommandOutput {
        text: String,
        command: Option<String>,
    },
    Interrupt,
    Compaction {
        tokens_left: Option<u64>,
    },
    Summary(String),
    TasksEnded(Vec<TaskEnd>),
    Error(String),
    Info(String),
    /// The CLI asks the model to go on with its text.
    Continuation,
    /// The CLI drops the latest reply, and asks for another.
    Retraction,
    #[default]
    Nothing,
}

pub(super) enum ReplyBlock {
    Text(String),
    Thinking(String),
    Call { id: String, tool_name: String, input: Value },
}

/// A background task has ended.
pub(super) struct TaskEnd {
    pub task_id: String,
    /// `completed`, `failed`, `stopped` or `killed`.
    pub status: String,
    pub summary: String,
    pub report: Option<String>,
}

impl Line {
    /// `None` for a line that is not a JSON object.
    pub fn parse(line: &[u8]) -> Option<Self> {
        let read = |line: &str| Fields::read(line).map(Fields::into_line);
        str::from_utf8(line).ok().and_then(read).or_else(|| read(&json::repaired(line)))
    }

    /// Replaces each preview of spilled output by what `read` gives for the recorded path.
    pub fn fill_spilled_output(&mut self, mut read: impl FnMut(&str) -> Option<String>) {
        let Content::Results(outcomes) = &mut self.content else { return };
        for outcome in outcomes {
            if let Some(whole) = outcome.spill_path.as_deref().and_then(&mut read) {
                outcome.output = whole;
            }
        }
    }
}

#[derive(Default)]
struct Fields<'a> {
    kind: &'a str,
    subtype: &'a str,
    uuid: Option<Text<'a>>,
    /// The original id of a prompt that arrived in the middle of a turn.
    source_uuid: Option<Text<'a>>,
    parent: Option<Text<'a>>,
    timestamp: Option<Text<'a>>,
    retracted: Option<&'a str>,
    reply_id: Option<Text<'a>>,
    is_made_locally: bool,
    context_tokens: u64,
    content: Vec<Part<'a>>,
    provenance: Provenance<'a>,
    is_summary: bool,
    is_api_error: bool,
    is_control: bool,
    command_output: Option<Text<'a>>,
    command_run: Option<&'a str>,
    compaction: Option<&'a str>,
    outcome: OutcomeFields<'a>,
}

impl<'a> Fields<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let mut fields = Self::default();
        let mut cursor = Cursor::new(line);
        cursor.peek().filter(|first| *first == b'{')?;
        cursor.object(|cursor, key| fields.field(cursor, key)).ok()?;
        Some(fields)
    }

    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.kind = cursor.text()?.map_or("", Text::plain),
            "subtype" => self.subtype = cursor.text()?.map_or("", Text::plain),
            "uuid" => self.uuid = cursor.text()?,
            "parent_tool_use_id" => self.parent = cursor.text()?,
            "timestamp" => self.timestamp = cursor.text()?,
            "supersedes" | "retracted_message_uuids" => self.retracted = Some(cursor.raw()?),
            "message" => cursor.object(|cursor, key| self.message_field(cursor, key))?,
            "attachment" => cursor.object(|cursor, key| self.attachment_field(cursor, key))?,
            "content" if self.content.is_empty() => self.content = parts(cursor)?,
            "isMeta" | "isSynthetic" => self.provenance.is_synthetic |= cursor.flag()?,
            "isCompactSummary" => self.is_summary = cursor.flag()?,
            "isApiErrorMessage" | "is_api_error_message" => self.is_api_error |= cursor.flag()?,
            "error" => self.is_api_error |= cursor.text()?.is_some(),
            "noCommandRan" => self.is_control = cursor.flag()?,
            "local_command_source" => self.command_output = cursor.text()?,
            "commandRun" | "local_command_run" => self.command_run = Some(cursor.raw()?),
            "compactMetadata" | "compact_metadata" => self.compaction = Some(cursor.raw()?),
            _ if self.outcome.field(cursor, key)? => {}
            _ => self.provenance.field(cursor, key)?,
        }
        Ok(())
    }

    fn message_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "id" => self.reply_id = cursor.text()?,
            "model" => {
                self.is_made_locally = cursor.text()?.is_some_and(|model| model.plain() == "<synthetic>")
            }
            "content" => self.content = parts(cursor)?,
            "usage" => cursor.object(|cursor, key| self.usage_field(cursor, key))?,
            _ => cursor.skip()?,
        }
        Ok(())
    }

    /// The output is left out, since a line that streams has only a provisional count of it.
    fn usage_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        if !matches!(key, "input_tokens" | "cache_creation_input_tokens" | "cache_read_input_tokens") {
            return cursor.skip();
        }
        self.context_tokens = self.context_tokens.saturating_add(cursor.number()?.unwrap_or(0));
        Ok(())
    }

    fn attachment_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.subtype = cursor.text()?.map_or("", Text::plain),
            "prompt" => self.content = parts(cursor)?,
            "source_uuid" => self.source_uuid = cursor.text()?.filter(|id| !id.plain().is_empty()),
            "isMeta" => self.provenance.is_synthetic |= cursor.flag()?,
            _ => self.provenance.field(cursor, key)?,
        }
        Ok(())
    }

    fn into_line(self) -> Line {
        Line {
            uuid: self.source_uuid.or(self.uuid).map(Text::owned).unwrap_or_default(),
            parent: self.parent.map(Text::owned),
            timestamp: self.timestamp.map(Text::owned),
            retracted: self.retracted.and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default(),
            content: self.content(),
        }
    }

    fn content(&self) -> Content {
        match (self.kind, self.subtype) {
            ("assistant", _) => self.reply(),
            ("user", _) if self.parts("tool_result").next().is_some() => {
                Content::Results(self.parts("tool_result").map(|part| self.outcome.outcome(part)).collect())
            }
            ("user", _) | ("attachment", "queued_command") => self.user_message(),
            ("system", "local_command") => self.command(&self.text()),
            ("system", "compact_boundary") => {
                let count = |key| json::member(self.compaction?, key)?.parse().ok();
                Content::Compaction { tokens_left: count("postTokens").or_else(|| count("post_tokens")) }
            }
            ("system", "model_fallback" | "model_refusal_fallback") => Content::Info(self.text()),
            _ => Content::Nothing,
        }
    }

    fn parts(&self, kind: &'static str) -> impl Iterator<Item = &Part<'a>> {
        self.content.iter().filter(move |part| part.kind == kind)
    }

    /// The text blocks, without the context that was added beside them.
    fn text(&self) -> String {
        let mut texts: Vec<_> = self.parts("text").filter_map(|part| part.text).map(Text::decode).collect();
        if texts.len() > 1 || self.provenance.prompt_source.is_none() {
            texts.retain(|text| !markup::is_added_context(text));
        }
        texts.join("\n\n")
    }

    fn reply(&self) -> Content {
        if let Some(output) = self.command_output {
            return self.command(&output.decode());
        }
        if self.is_api_error {
            return Content::Error(self.text());
        }
        if self.is_made_locally && self.text() == PLACEHOLDER_REPLY {
            return Content::Nothing;
        }
        Content::Reply {
            id: self.reply_id.or(self.uuid).map(Text::owned).unwrap_or_default(),
            blocks: self.content.iter().filter_map(reply_block).collect(),
            context_tokens: Some(self.context_tokens).filter(|tokens| *tokens > 0),
        }
    }

    fn user_message(&self) -> Content {
        let text = self.text();
        let provenance =
            Provenance { is_synthetic: self.provenance.is_synthetic || self.is_summary, ..self.provenance };
        match author(&text, provenance) {
            Author::Human => self.prompt(text),
            Author::Command => self.command(&text),
            Author::Task => {
                Content::TasksEnded(text.split("<task-notification>").filter_map(task_end).collect())
            }
            Author::System if self.is_summary || text.starts_with(COMPACTION) => Content::Summary(text),
            Author::System if text.starts_with(INTERRUPTION) => Content::Interrupt,
            Author::System if text.starts_with(RETRACTION) => Content::Retraction,
            Author::System if is_continuation(&text) => Content::Continuation,
            Author::System | Author::Agent => Content::Nothing,
        }
    }

    fn prompt(&self, text: String) -> Content {
        // The interactive UI marks a typed command as a prompt too.
        if self.provenance.prompt_source == Some("typed")
            && let Some(command) = markup::command(&text)
        {
            return Content::Command(command);
        }
        let media_types = self.content.iter().filter_map(|part| part.media_type);
        let attachments: Vec<_> =
            media_types.map(|name| ItemAttachment { media_type: name.owned() }).collect();
        if text.is_empty() && attachments.is_empty() {
            return Content::Nothing;
        }
        Content::Prompt { text, attachments }
    }

    fn command(&self, text: &str) -> Content {
        if self.is_control {
            return Content::Control;
        }
        if let Some(command) = markup::command(text) {
            return Content::Command(command);
        }
        let field = |key| json::text_member(self.command_run?, key).map(Text::decode);
        let command =
            field("command").map(|name| markup::slash_command(&name, &field("args").unwrap_or_default()));
        Content::CommandOutput { text: markup::command_output(text), command }
    }
}

fn reply_block(part: &Part<'_>) -> Option<ReplyBlock> {
    Some(match part.kind {
        "text" => ReplyBlock::Text(part.text?.owned()),
        "thinking" => ReplyBlock::Thinking(part.text?.owned()),
        "tool_use" => ReplyBlock::Call {
            id: part.call_id?.owned(),
            tool_name: part.name.map(Text::owned).unwrap_or_default(),
            input: Cursor::new(part.input.unwrap_or("{}")).value().unwrap_or_default(),
        },
        _ => return None,
    })
}

fn task_end(notification: &str) -> Option<TaskEnd> {
    Some(TaskEnd {
        task_id: markup::inner(notification, "task-id")?.to_owned(),
        status: markup::inner(notification, "status")?.to_owned(),
        summary: markup::unescaped(notification, "summary").unwrap_or_default(),
        report: markup::unescaped(notification, "result"),
    })
}

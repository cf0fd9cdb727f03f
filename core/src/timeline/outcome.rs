//! How a tool call ended, read from the line that holds its result.

use super::{
    diff::{self, Patch},
    markup::{self, SPILL_MARK},
};
use crate::{
    encoding::{
        json::{self, Cursor, Scanned, Text},
        parts::{Part, parts},
    },
    protocol::INTERRUPTION,
    types::ToolStatus,
};

/// Words of a refusal, for a CLI that did not record the kind.
const REFUSALS: [&str; 6] = [
    "The user doesn't want to",
    "Claude requested permissions",
    "Permission to use ",
    "Permission for this action",
    "This command requires approval",
    "This Bash command contains multiple operations",
];

pub(super) struct Outcome {
    pub call_id: String,
    pub status: ToolStatus,
    pub output: String,
    /// Where the whole output is, if `output` is a preview.
    pub spill_path: Option<String>,
    pub patch: Option<Patch>,
    /// The background task that the call has started.
    pub task_id: Option<String>,
    /// The id of the todo that the call has made.
    pub todo_id: Option<String>,
}

#[derive(Default)]
pub(super) struct OutcomeFields<'a> {
    /// Why the tool did not run to its end.
    denial_kind: Option<&'a str>,
    decision: Option<&'a str>,
    /// Such as `refused` or `stopped_during_run`.
    ending: &'a str,
    // The rest is from the tool's own form of its result.
    kind: Option<&'a str>,
    status: Option<&'a str>,
    content: Vec<Part<'a>>,
    patch: Option<Patch>,
    agent_id: Option<Text<'a>>,
    task_id: Option<Text<'a>>,
    todo: Option<&'a str>,
    spill_path: Option<Text<'a>>,
}

impl<'a> OutcomeFields<'a> {
    /// Returns false, and reads nothing, if the field is not about a result.
    pub fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned<bool> {
        match key {
            "toolUseResult" | "tool_use_result" => {
                cursor.object(|cursor, key| self.result_field(cursor, key))?
            }
            "tool_result_meta" => cursor.array(|cursor| self.meta(cursor))?,
            "toolDenialKind" | "non_execution_kind" => self.denial_kind = cursor.text()?.map(Text::plain),
            "permissionDecision" | "permission_decision" => self.decision = Some(cursor.raw()?),
            "toolCallEnded" | "call_ended" => self.ending = cursor.text()?.map_or("", Text::plain),
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn meta(&mut self, cursor: &mut Cursor<'a>) -> Scanned {
        cursor.object(|cursor, key| if self.field(cursor, key)? { Ok(()) } else { cursor.skip() })
    }

    fn result_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.kind = cursor.text()?.map(Text::plain),
            "status" => self.status = cursor.text()?.map(Text::plain),
            "content" => self.content = parts(cursor)?,
            "structuredPatch" => self.patch = Some(diff::of_recorded_hunks(cursor)?),
            "agentId" => self.agent_id = cursor.text()?,
            "backgroundTaskId" | "taskId" => self.task_id = cursor.text()?,
            "task" => self.todo = Some(cursor.raw()?),
            "persistedOutputPath" => self.spill_path = cursor.text()?,
            _ => cursor.skip()?,
        }
        Ok(())
    }

    pub fn outcome(&self, result: &Part<'_>) -> Outcome {
        let text = self.text(result);
        let spill_path = text
            .starts_with(SPILL_MARK)
            .then(|| self.spill_path.map(Text::owned).or_else(|| markup::spill_path(&text)));
        let launched_agent = self.agent_id.filter(|_| self.status == Some("async_launched"));
        Outcome {
            call_id: result.call_id.map(Text::owned).unwrap_or_default(),
            status: if result.is_error { self.failure(&text) } else { ToolStatus::Done },
            output: markup::tool_output(text),
            spill_path: spill_path.flatten(),
            patch: self.patch(),
            task_id: launched_agent.or(self.task_id).map(Text::owned),
            todo_id: self.todo.and_then(|todo| json::text_member(todo, "id")).map(Text::owned),
        }
    }

    /// The model gets a subagent's report among notes that are not for people.
    fn text(&self, result: &Part<'_>) -> String {
        let text = text_of(&result.content);
        match markup::framed_report(&text) {
            Some(report) => report,
            None if self.agent_id.is_some() && !self.content.is_empty() => text_of(&self.content),
            None => text,
        }
    }

    fn failure(&self, text: &str) -> ToolStatus {
        let decided = |key| json::text_member(self.decision?, key).map(Text::plain);
        match self.denial_kind {
            _ if self.ending.starts_with("stopped") => ToolStatus::Stopped,
            _ if self.ending == "refused" => ToolStatus::Denied,
            // The CLI uses this kind both for a person's "no" and for an interrupt.
            Some("user-rejected") if decided("source") == Some("user_reject") => ToolStatus::Denied,
            Some("user-rejected" | "interrupted" | "cancelled") => ToolStatus::Stopped,
            Some(_) => ToolStatus::Denied,
            None if text.starts_with(INTERRUPTION) => ToolStatus::Stopped,
            None if decided("decision") == Some("reject") => ToolStatus::Denied,
            None if self.decision.is_none() && REFUSALS.iter().any(|words| text.starts_with(words)) => {
                ToolStatus::Denied
            }
            None => ToolStatus::Failed,
        }
    }

    fn patch(&self) -> Option<Patch> {
        if self.kind == Some("create") {
            return Some(diff::of_new_file(&self.content.first()?.text?.decode()));
        }
        self.patch.clone()
    }
}

/// Whatever is not text is named in brackets.
fn text_of(parts: &[Part<'_>]) -> String {
    let describe = |part: &Part<'_>| match part.text {
        Some(text) => text.owned(),
        None => format!("[{}]", part.media_type.map_or(part.kind, Text::plain)),
    };
    match parts {
        [only] => describe(only),
        _ => parts.iter().map(describe).collect::<Vec<_>>().join("\n"),
    }
}

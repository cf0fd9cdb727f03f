//! Parses one line of a transcript. The fields are slices of the line, so nothing is copied.

use std::hash::BuildHasher;

use super::tokens::{Billing, ReportedUsage};
use crate::encoding::json::{self, Cursor, ScanError, Scanned, Text};
use crate::encoding::parts::{Part, parts};
use crate::protocol::{Provenance, author};
use crate::types::{Author, SessionMessageType as Type, Usage};

/// The types of bookkeeping entries. They are not part of the conversation's tree, even if they have a uuid.
const RECORD_TYPES: &[&str] = &[
    "agent-color",
    "agent-name",
    "agent-setting",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "api-request-shape",
    "atis-latch",
    "attribution-snapshot",
    "call-started",
    "content-replacement",
    "continued-in",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "relocated",
    "summary",
    "tag",
    "tools-used",
    "worktree-state",
];

/// The hash of an id. It is used where there are too many ids to keep as text.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub(super) struct Key(u64);

impl Key {
    pub fn of(id: &str) -> Self {
        Self(foldhash::quality::FixedState::default().hash_one(id))
    }
}

impl From<Text<'_>> for Key {
    fn from(id: Text) -> Self {
        Self::of(id.plain())
    }
}

#[derive(Default)]
pub(super) struct Entry<'a> {
    pub raw: &'a str,
    /// The CLI's `type`.
    pub kind: &'a str,
    pub subtype: Option<Text<'a>>,
    pub uuid: Option<Text<'a>>,
    /// For input that arrived in the middle of a turn, the id that it was sent with.
    pub source_uuid: Option<Text<'a>>,
    pub parent: Option<Text<'a>>,
    pub has_parent_field: bool,
    pub logical_parent: Option<Text<'a>>,
    pub timestamp: Option<Text<'a>>,
    pub session_id: Option<Text<'a>>,
    pub cwd: Option<Text<'a>>,
    pub git_branch: Option<Text<'a>>,
    pub request_id: Option<Text<'a>>,
    pub message_id: Option<Text<'a>>,
    pub model: Option<Text<'a>>,
    pub usage: Option<Usage>,
    pub billing: Billing,
    pub iterations: Option<&'a str>,
    pub cost: Option<f64>,
    pub content: Vec<Part<'a>>,
    pub tool_use_result: Option<&'a str>,
    pub compaction: Option<&'a str>,
    pub is_sidechain: bool,
    pub is_meta: bool,
    pub is_compact_summary: bool,
    pub is_api_error: bool,
    pub is_teammate: bool,
    pub is_forked: bool,
    pub provenance: Provenance<'a>,
}

impl<'a> Entry<'a> {
    /// Parses a line. If it is not valid Unicode, a repaired copy is stored in `repaired` and parsed instead.
    pub fn parse(line: &'a [u8], repaired: &'a mut String) -> Scanned<Self> {
        match std::str::from_utf8(line).map(Self::read) {
            Err(_) | Ok(Err(ScanError::LoneSurrogate)) => {
                *repaired = json::repaired(line);
                Self::read(repaired)
            }
            Ok(entry) => entry,
        }
    }

    fn read(line: &'a str) -> Scanned<Self> {
        let mut entry = Self { raw: line, ..Self::default() };
        let mut cursor = Cursor::new(line);
        if cursor.peek() != Some(b'{') {
            return Err(ScanError::Syntax);
        }
        cursor.object(|cursor, key| entry.field(cursor, key))?;
        if cursor.peek().is_some() { Err(ScanError::Syntax) } else { Ok(entry) }
    }

    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.kind = cursor.text()?.map_or("", Text::plain),
            "subtype" => self.subtype = cursor.text()?,
            "uuid" => self.uuid = cursor.text()?,
            "parentUuid" => {
                self.parent = cursor.text()?;
                self.has_parent_field = true;
            }
            "logicalParentUuid" => self.logical_parent = cursor.text()?,
            "timestamp" => self.timestamp = cursor.text()?,
            "sessionId" => self.session_id = cursor.text()?,
            "cwd" => self.cwd = cursor.text()?,
            "gitBranch" => self.git_branch = cursor.text()?,
            "requestId" => self.request_id = cursor.text()?,
            "costUSD" => self.cost = cursor.number()?,
            "message" => cursor.object(|cursor, key| self.message_field(cursor, key))?,
            "attachment" => cursor.object(|cursor, key| self.attachment_field(cursor, key))?,
            "content" if self.content.is_empty() => self.content = parts(cursor)?,
            "toolUseResult" => self.tool_use_result = Some(cursor.raw()?),
            "compactMetadata" => self.compaction = Some(cursor.raw()?),
            "isSidechain" => self.is_sidechain = cursor.flag()?,
            "isMeta" => self.is_meta |= cursor.flag()?,
            "isCompactSummary" => self.is_compact_summary = cursor.flag()?,
            "isApiErrorMessage" => self.is_api_error = cursor.flag()?,
            "teamName" => self.is_teammate = cursor.text()?.is_some_and(|name| !name.plain().is_empty()),
            "forkedFrom" => self.is_forked = cursor.raw()? != "null",
            _ => self.provenance.field(cursor, key)?,
        }
        Ok(())
    }

    fn message_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "id" => self.message_id = cursor.text()?,
            "model" => self.model = cursor.text()?,
            "content" => self.content = parts(cursor)?,
            "usage" if cursor.peek() == Some(b'{') => {
                let reported = ReportedUsage::read(cursor)?;
                self.usage = Some(reported.usage);
                self.billing = reported.billing;
                self.iterations = reported.iterations;
            }
            _ => cursor.skip()?,
        }
        Ok(())
    }

    fn attachment_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.subtype = cursor.text()?,
            "prompt" => self.content = parts(cursor)?,
            "source_uuid" => self.source_uuid = cursor.text()?.filter(|id| !id.plain().is_empty()),
            "isMeta" => self.is_meta |= cursor.flag()?,
            _ => self.provenance.field(cursor, key)?,
        }
        Ok(())
    }

    fn has_subtype(&self, subtype: &str) -> bool {
        self.subtype.is_some_and(|own| own.plain() == subtype)
    }

    pub fn is_boundary(&self) -> bool {
        self.kind == "system" && self.has_subtype("compact_boundary")
    }

    /// Whether the entry is input that arrived in the middle of a turn, which the CLI stores as an attachment.
    pub fn is_queued(&self) -> bool {
        self.kind == "attachment" && self.has_subtype("queued_command") && !self.content.is_empty()
    }

    pub fn r#type(&self) -> Type {
        match self.kind {
            "user" if self.parts("tool_result").next().is_some() => Type::ToolResult,
            "user" => Type::User,
            "assistant" => Type::Assistant,
            "system" => Type::System,
            "attachment" if self.is_queued() => Type::User,
            "attachment" => Type::Attachment,
            "progress" => Type::Progress,
            kind if RECORD_TYPES.contains(&kind) => Type::Record,
            _ => Type::Unknown,
        }
    }

    /// The id that the public API uses for the entry.
    pub fn public_uuid(&self) -> Option<Text<'a>> {
        self.source_uuid.filter(|_| self.is_queued()).or(self.uuid)
    }

    pub fn parts(&self, kind: &'static str) -> impl Iterator<Item = &Part<'a>> {
        self.content.iter().filter(move |part| part.kind == kind)
    }

    pub fn texts(&self) -> impl Iterator<Item = Text<'a>> {
        self.parts("text").filter_map(|part| part.text)
    }

    /// Who wrote an entry of the type `user`.
    pub fn author(&self) -> Author {
        let provenance = Provenance {
            is_synthetic: self.is_meta || self.is_compact_summary,
            is_for_subagent: self.is_sidechain,
            ..self.provenance
        };
        author(self.texts().last().map_or("", Text::plain), provenance)
    }

    /// Reads a text field that `Entry` does not keep, by scanning the line again.
    pub fn read_text_field(&self, key: &str) -> Option<String> {
        json::text_member(self.raw, key).map(Text::owned)
    }

    /// Milliseconds since 1970.
    pub fn time(&self) -> Option<i64> {
        self.timestamp?.plain().parse().ok().map(jiff::Timestamp::as_millisecond)
    }
}

pub(super) fn is_conversation(r#type: Type) -> bool {
    matches!(r#type, Type::User | Type::Assistant | Type::ToolResult)
}

/// The sum of all tokens. The largest copy of a reply's usage is the final one, since earlier lines hold provisional
/// counts.
pub(super) fn total_tokens(usage: Usage) -> u64 {
    [usage.output_tokens, usage.cache_creation_input_tokens, usage.cache_read_input_tokens]
        .into_iter()
        .fold(usage.input_tokens, u64::saturating_add)
}

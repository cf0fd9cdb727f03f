//! The data that is read from Claude Code's stored history, and the options that select it.

use std::{collections::BTreeMap, ops::Deref, path::PathBuf, time::Duration};

use serde_json::Value;
use towline_macros::{choice, data, input};

use super::{AnySessionStore, Author, Block, ToolResultBlock, Usage};

/// The items that were found, and the problems that occurred while reading. It dereferences to a slice of the items.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Listing<T> {
    /// What was found.
    pub items: Vec<T>,
    /// What could not be read.
    pub problems: Vec<HistoryProblem>,
}

impl<T> Deref for Listing<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> IntoIterator for Listing<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        self.items.into_iter()
    }
}

/// A kind of problem in stored history.
#[choice]
#[derive(Default)]
pub enum HistoryProblemKind {
    /// A line is not a JSON object. It was skipped.
    #[default]
    BadLine,
    /// The last line is unfinished, because its writer is still running or was killed. It was skipped.
    CutOffLine,
    /// A parent is missing, or parents form a cycle. The conversation continues in file order.
    BrokenChain,
    /// A file or a folder could not be read, changed while it was read, or leads outside the config directory.
    Unreadable,
}

/// A problem in stored history, which the read skipped.
#[data]
pub struct HistoryProblem {
    /// What kind it is.
    pub kind: HistoryProblemKind,
    /// The file or folder.
    pub path: String,
    /// The line, counted from 1.
    pub line: Option<u64>,
    /// What is wrong.
    pub message: String,
}

/// A working directory that has sessions.
#[data]
pub struct ProjectInfo {
    /// The directory, as its sessions recorded it.
    pub path: String,
    /// How many sessions it has.
    pub session_count: u32,
    /// When a session of it was last written, in ISO 8601.
    pub modified_at: String,
}

/// A summary of one stored session.
#[data]
pub struct SessionInfo {
    /// Its id, for `resume`.
    pub session_id: String,
    /// The directory that it belongs to.
    pub cwd: Option<String>,
    /// A name to show: the custom title, else Claude's, else the last prompt, a summary or the first prompt.
    pub title: String,
    /// The title that a person gave it.
    pub custom_title: Option<String>,
    /// The first 200 characters of the first thing that a person asked.
    pub first_prompt: Option<String>,
    /// Its tag.
    pub tag: Option<String>,
    /// The git branch that it was last on.
    pub git_branch: Option<String>,
    /// The time of its first entry, in ISO 8601.
    pub created_at: Option<String>,
    /// When its file was last written, in ISO 8601.
    pub modified_at: String,
    /// The running total in dollars, where the CLI recorded one and did not guess it. A fork by the CLI includes its origin's.
    pub cost: Option<f64>,
    /// The path of its transcript. In a session store, it is the prefix of its keys.
    pub path: String,
    /// The transcript's size.
    pub size_bytes: u64,
    /// The problems in the parts of the transcript that were read.
    pub problems: Vec<HistoryProblem>,
}

/// Which of a transcript's entries make up the conversation.
#[choice]
#[derive(Default)]
pub enum HistoryView {
    /// The live branch, including the messages that compactions removed.
    #[default]
    Full,
    /// What the model sees: the live branch from the last compaction.
    Context,
    /// Every message in file order, abandoned branches included.
    File,
}

/// What a line of a transcript holds.
#[choice]
#[derive(Default)]
pub enum SessionMessageType {
    /// A prompt, or other text sent as the user.
    User,
    /// A part of a reply: text, thinking or a tool call.
    Assistant,
    /// What a tool returned.
    #[serde(rename = "tool_result")]
    ToolResult,
    /// A notice, such as a compaction's boundary.
    System,
    /// Context that the CLI added.
    Attachment,
    /// A report from a running hook, command or subagent.
    Progress,
    /// Bookkeeping, such as a title. Only the `file` view has it.
    Record,
    /// An entry that Towline has no type for.
    #[default]
    Unknown,
}

/// One line of a transcript.
#[data]
pub struct SessionMessage {
    /// What it holds.
    pub r#type: SessionMessageType,
    /// Its id in the transcript. Empty for an entry that has none.
    pub uuid: String,
    /// The entry that it follows, which may be of a type that was left out.
    pub parent_uuid: Option<String>,
    /// When it was written, in ISO 8601.
    pub timestamp: Option<String>,
    /// Its blocks. An image's `data` is empty unless `images` is set.
    pub content: Vec<Block>,
    /// Who wrote a message of the type `user`.
    pub author: Option<Author>,
    /// The model that wrote it.
    pub model: Option<String>,
    /// The API's id for the reply. The lines of one reply share it.
    pub message_id: Option<String>,
    /// The whole reply's tokens so far. Each of its lines repeats them, so add them up with `get_usage`.
    pub usage: Option<Usage>,
    /// The CLI's own name for the kind of notice, attachment or record, such as `compact_boundary`.
    pub subtype: Option<String>,
    /// True for text that the CLI added and does not show.
    pub is_meta: Option<bool>,
    /// True for the summary that a compaction left.
    pub is_compact_summary: Option<bool>,
    /// True for a reply that reports a failed request.
    pub is_api_error: Option<bool>,
    /// The subagent that it belongs to.
    pub agent_id: Option<String>,
    /// The call that started that subagent.
    pub parent_tool_use_id: Option<String>,
    /// The line as the CLI wrote it. Users, assistants and tool results have it only if `raw` is set.
    pub raw: Option<Value>,
}

impl SessionMessage {
    /// The text of its text blocks and tool results, joined by newlines.
    pub fn text(&self) -> String {
        let parts = self.content.iter().filter_map(|block| match block {
            Block::Text(block) => Some(block.text.as_str()),
            Block::ToolResult(block) => Some(block.text.as_str()),
            _ => None,
        });
        parts.collect::<Vec<_>>().join("\n")
    }
}

/// A stored tool call with its result.
#[data]
pub struct SessionToolCall {
    /// The call's id.
    pub tool_use_id: String,
    /// The tool's name. Empty for a result whose call is not in the view.
    pub tool_name: String,
    /// Its arguments.
    pub tool_input: Value,
    /// What it returned. Absent if it never did.
    pub result: Option<ToolResultBlock>,
    /// The message that holds the call.
    pub call_uuid: Option<String>,
    /// The message that holds the result.
    pub result_uuid: Option<String>,
    /// When it was called, in ISO 8601.
    pub called_at: Option<String>,
    /// When it returned, in ISO 8601.
    pub returned_at: Option<String>,
    /// The subagent that called it.
    pub agent_id: Option<String>,
}

/// A subagent that ran in a stored session.
#[data]
pub struct SubagentInfo {
    /// Its id, for `get_subagent_messages`.
    pub agent_id: String,
    /// Its type, such as `general-purpose`.
    pub agent_type: Option<String>,
    /// The caller's short description of its task.
    pub description: Option<String>,
    /// What it was asked.
    pub prompt: Option<String>,
    /// The call that started it. Absent for a run that the CLI started itself.
    pub tool_use_id: Option<String>,
    /// The subagent that made that call.
    pub parent_agent_id: Option<String>,
    /// The model of its last reply.
    pub model: Option<String>,
    /// The time of its first entry, in ISO 8601.
    pub started_at: Option<String>,
    /// Its own tokens, without its children's.
    pub usage: Usage,
    /// The subagents that it started.
    pub children: Vec<SubagentInfo>,
}

/// The tokens and dollars of some replies.
#[data]
pub struct UsageTotals {
    /// Input that was not cached.
    pub input_tokens: u64,
    /// Output, thinking included.
    pub output_tokens: u64,
    /// Input written to the cache.
    pub cache_creation_input_tokens: u64,
    /// Input read from the cache.
    pub cache_read_input_tokens: u64,
    /// How many replies there were.
    pub replies: u64,
    /// Dollars: those that the CLI recorded, and `estimated_cost`. Absent if nothing has a price.
    pub cost: Option<f64>,
    /// The part of `cost` that the CLI did not record, from a table of prices. Absent if there is none.
    pub estimated_cost: Option<f64>,
    /// How many replies have no recorded cost and no price. If there are any, `cost` is too low.
    pub unpriced_replies: u64,
}

/// Stored usage, with each reply counted once.
#[data]
pub struct UsageReport {
    /// Everything.
    pub total: UsageTotals,
    /// By day, such as `2026-05-17`.
    pub by_day: BTreeMap<String, UsageTotals>,
    /// By the session's directory.
    pub by_project: BTreeMap<String, UsageTotals>,
    /// By session id, subagents included.
    pub by_session: BTreeMap<String, UsageTotals>,
    /// By model.
    pub by_model: BTreeMap<String, UsageTotals>,
    /// What could not be read.
    pub problems: Vec<HistoryProblem>,
}

/// A stored message that matches a search.
#[data]
pub struct SearchHit {
    /// Its session.
    pub session_id: String,
    /// The session's directory.
    pub cwd: Option<String>,
    /// The subagent that it belongs to.
    pub agent_id: Option<String>,
    /// Its id, for `get_session_message`.
    pub uuid: String,
    /// What it holds.
    pub r#type: SessionMessageType,
    /// When it was written, in ISO 8601.
    pub timestamp: Option<String>,
    /// The first match, with up to 80 characters on each side.
    pub snippet: String,
}

/// Where the history is.
#[input]
pub struct HistoryOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
}

/// Which sessions to list.
#[input]
pub struct ListSessionsOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Only the sessions of this working directory.
    pub project: Option<PathBuf>,
    /// Only those last written at or after this ISO 8601 time or date. Without an offset it is local.
    pub since: Option<String>,
    /// Only those last written before this time, or up to the end of this date.
    pub until: Option<String>,
    /// Only those with this tag.
    pub tag: Option<String>,
    /// How many to skip.
    pub offset: Option<u32>,
    /// The most to return.
    pub limit: Option<u32>,
}

/// Which messages to read, and how much of each.
#[input]
pub struct SessionMessagesOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Which entries make up the conversation. Defaults to `full`.
    pub view: Option<HistoryView>,
    /// The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`.
    pub types: Option<Vec<SessionMessageType>>,
    /// Also return the text that the CLI added and does not show.
    pub include_meta: Option<bool>,
    /// Put each subagent's messages after the call that started it.
    pub include_subagents: Option<bool>,
    /// Fill in the `data` of images.
    pub images: Option<bool>,
    /// Replace the preview of output that was spilled to a file with the whole of it.
    pub full_output: Option<bool>,
    /// Give every message its `raw` line.
    pub raw: Option<bool>,
    /// How many to skip.
    pub offset: Option<u32>,
    /// The most to return.
    pub limit: Option<u32>,
}

/// How to follow a transcript.
#[input]
pub struct FollowSessionOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Begin with the messages that are already there. Defaults to true.
    pub from_start: Option<bool>,
    /// How long to wait for a transcript that does not exist yet. Defaults to no time.
    pub wait: Option<Duration>,
    /// End when nothing has been written for this long. Defaults to never.
    pub idle_timeout: Option<Duration>,
    /// The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`.
    pub types: Option<Vec<SessionMessageType>>,
    /// Also return the text that the CLI added and does not show.
    pub include_meta: Option<bool>,
    /// Fill in the `data` of images.
    pub images: Option<bool>,
    /// Replace the preview of output that was spilled to a file with the whole of it.
    pub full_output: Option<bool>,
    /// Give every message its `raw` line.
    pub raw: Option<bool>,
}

/// Which usage to add up.
#[input]
pub struct UsageOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Only the sessions of this working directory.
    pub project: Option<PathBuf>,
    /// Only this session. A fork then counts the replies that it inherited.
    pub session_id: Option<String>,
    /// Only replies at or after this ISO 8601 time or date.
    pub since: Option<String>,
    /// Only replies before this time, or up to the end of this date.
    pub until: Option<String>,
    /// The zone of days, and of times without an offset, such as `Europe/Paris`. Defaults to the local one.
    pub time_zone: Option<String>,
    /// Prices by model, which extend or override Towline's. They apply where the CLI recorded no cost.
    pub prices: Option<BTreeMap<String, ModelPrice>>,
}

/// What a model costs. A field that is not set keeps Towline's figure.
#[input]
pub struct ModelPrice {
    /// Dollars for a million tokens of input. A model that Towline does not know needs it.
    pub input: Option<f64>,
    /// Dollars for a million tokens of output. A model that Towline does not know needs it.
    pub output: Option<f64>,
    /// Dollars for a million tokens cached for five minutes. Defaults to 1.25 times `input`.
    pub cache_write: Option<f64>,
    /// Dollars for a million tokens cached for an hour. Defaults to twice `input`.
    pub hour_cache_write: Option<f64>,
    /// Dollars for a million tokens read from the cache. Defaults to the model's share of `input`, or a tenth.
    pub cache_read: Option<f64>,
    /// How many times as much the tokens cost in fast mode.
    pub fast_multiplier: Option<f64>,
    /// A prompt of more tokens than this, cached ones included, is a long context.
    pub long_context_tokens: Option<u64>,
    /// How many times as much all the tokens of a request with a long context cost.
    pub long_context_multiplier: Option<f64>,
    /// Dollars for one web search. Defaults to 0.01.
    pub web_search: Option<f64>,
}

/// Where and how to search.
#[input]
pub struct SearchSessionsOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Only the sessions of this working directory.
    pub project: Option<PathBuf>,
    /// Only this session.
    pub session_id: Option<String>,
    /// Only messages at or after this ISO 8601 time or date. Without an offset it is local.
    pub since: Option<String>,
    /// Only messages before this time, or up to the end of this date.
    pub until: Option<String>,
    /// The types to search. Defaults to `user` and `assistant`.
    pub types: Option<Vec<SessionMessageType>>,
    /// Search the input of tool calls too. Such a hit has the type `assistant`.
    pub tool_inputs: Option<bool>,
    /// Read the query as a regular expression.
    pub regex: Option<bool>,
    /// Match the letter case exactly.
    pub case_sensitive: Option<bool>,
    /// The most hits to return.
    pub limit: Option<u32>,
}

/// How to fork a stored session.
#[input]
pub struct ForkSessionOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// The uuid of the last message to keep, on any branch. Defaults to the end of the live one.
    pub up_to: Option<String>,
    /// The fork's title. Defaults to the origin's, followed by `(fork)`.
    pub title: Option<String>,
}

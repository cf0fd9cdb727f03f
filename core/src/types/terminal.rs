//! The interactive UI, run on a pseudo-terminal.

use std::{path::PathBuf, time::Duration};

use towline_macros::{data, input};

use super::Event;

/// What a terminal takes besides the usual options.
#[input]
pub struct TerminalOptions {
    /// The screen's width, from 40 to 1000. Defaults to 120.
    pub columns: Option<u16>,
    /// The screen's height, from 12 to 1000. Defaults to 40.
    pub rows: Option<u16>,
    /// Say yes if the CLI asks whether to trust `cwd`. The CLI remembers the answer.
    pub trust_workspace: Option<bool>,
    /// Accept the CLI's warning about the mode `bypassPermissions`, for this terminal alone.
    pub accept_bypass: Option<bool>,
    /// Say yes if the CLI asks whether to use `ANTHROPIC_API_KEY`. The CLI remembers the answer.
    pub accept_api_key: Option<bool>,
}

/// How a prompt is typed into a terminal.
#[input]
pub struct TerminalPromptOptions {
    /// Let the UI act on `/command`, `!command`, `@file` and `exit`. Defaults to the terminal's `expand`.
    pub expand: Option<bool>,
    /// Type even though a picker is open, which may answer it. Not for `query`.
    pub force: Option<bool>,
    /// With false, leave the text in the input box. Not for `query`.
    pub submit: Option<bool>,
    /// The longest that the call may take, waiting included. Defaults to the terminal's `timeout`.
    pub timeout: Option<Duration>,
}

/// What a terminal is doing.
#[data]
#[derive(Copy, Default, Eq)]
#[serde(rename_all = "snake_case")]
pub enum TerminalStatus {
    /// The input box is not there yet.
    #[default]
    Starting,
    /// It is ready for a prompt.
    Ready,
    /// A turn or a command is running.
    Busy,
    /// A picker or a dialog waits for an answer.
    Waiting,
    /// The CLI has ended.
    Exited,
    /// The start failed. If a dialog is the cause, it stays on the screen and can still be answered by hand.
    Failed,
}

/// Why a terminal did not start.
#[data]
#[derive(Copy, Eq)]
#[serde(rename_all = "snake_case")]
pub enum StartupFailure {
    /// The CLI wants its onboarding or a login.
    AuthBlocked,
    /// A usage limit was reached.
    RateLimit,
    /// The CLI asks whether to trust the directory.
    WorkspaceTrustBlocked,
    /// The CLI asks about bypassing permissions, or about a project's MCP servers.
    ToolApprovalBlocked,
    /// The CLI asks whether to use `ANTHROPIC_API_KEY`.
    CustomApiKeyDetected,
    /// The CLI would discard a settings file.
    SettingsInvalid,
    /// The CLI could not be run, or it ended.
    CliExited,
    /// `startup_timeout` passed, and the screen shows no known cause.
    StartupTimeout,
}

/// A terminal's status has changed.
#[data]
pub struct TerminalStatusEvent {
    /// The new status.
    pub status: TerminalStatus,
    /// The cause, if the status is `failed`.
    pub failure: Option<StartupFailure>,
    /// What happened, if the status is `failed` or `exited`.
    pub message: Option<String>,
}

/// In a terminal: the conversation has been rewound to before a prompt, as with `/rewind`.
#[data]
pub struct ConversationRewoundEvent {
    /// The id of that prompt's message. It and everything after it have been removed from the conversation.
    pub uuid: String,
    /// That prompt's text.
    pub prompt: String,
}

/// A terminal as it is now.
#[data]
pub struct TerminalInfo {
    /// The terminal's id, which never changes.
    pub id: String,
    /// The conversation's id, once it is known. `/clear` changes it.
    pub session_id: Option<String>,
    /// The CLI's process id, while it runs.
    pub pid: Option<i32>,
    /// The directory that it was started in, with symlinks resolved.
    pub cwd: PathBuf,
    /// The `model` that it was started with.
    pub model: Option<String>,
    /// What it is doing.
    pub status: TerminalStatus,
    /// The cause, if the status is `failed`.
    pub failure: Option<StartupFailure>,
    /// The screen's width.
    pub columns: u16,
    /// The screen's height.
    pub rows: u16,
    /// When it was created, in ISO 8601.
    pub created_at: String,
}

/// An event of one of a harness's terminals.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct TerminalEvent {
    /// The terminal's id.
    pub id: String,
    /// What happened.
    pub event: Event,
}

/// In a terminal: an image or a document in a message. The terminal's `blob` gives its bytes.
#[data]
pub struct BlobBlock {
    /// The SHA-256 of the bytes, in hex.
    pub blob_id: String,
    /// Such as `image/png`.
    pub media_type: String,
    /// Its size.
    pub bytes: u64,
}

/// In a terminal: an image or a document that came with a prompt. The terminal's `blob` gives its bytes.
#[data]
pub struct BlobEvent {
    /// The SHA-256 of the bytes, in hex.
    pub blob_id: String,
    /// Such as `image/png`.
    pub media_type: String,
    /// Its size.
    pub bytes: u64,
}

/// The bytes of an image or a document.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TerminalBlob {
    /// Such as `image/png`.
    pub media_type: String,
    /// The bytes.
    pub data: Vec<u8>,
}

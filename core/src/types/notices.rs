//! The CLI's notices about a conversation. Fields such as `status` are strings, so that a newer CLI's values pass
//! through.

use serde_json::Value;
use towline_macros::data;

use super::CommandInfo;

/// A turn begins.
#[data]
pub struct InitEvent {
    /// The conversation's id.
    pub session_id: String,
    /// The working directory.
    pub cwd: String,
    /// The model's full name.
    pub model: String,
    /// The permission mode.
    pub permission_mode: String,
    /// The tools that exist.
    pub tools: Vec<String>,
    /// The MCP servers.
    pub mcp_servers: Vec<super::McpServerStatus>,
    /// The subagents.
    pub agents: Vec<String>,
    /// The skills.
    pub skills: Vec<String>,
    /// The commands.
    pub slash_commands: Vec<String>,
    /// The loaded plugins.
    pub plugins: Vec<Value>,
    /// Where the API key came from, or `none`.
    pub api_key_source: Option<String>,
    /// The CLI's version.
    pub claude_code_version: String,
    /// The protocol features that the CLI has.
    pub capabilities: Vec<String>,
}

/// What the CLI is busy with, or a new permission mode.
#[data]
pub struct StatusEvent {
    /// `requesting` or `compacting`. Absent when that has ended.
    pub status: Option<String>,
    /// The permission mode, if it changed.
    pub permission_mode: Option<String>,
}

/// The conversation became busy or idle.
#[data]
pub struct SessionStateChangedEvent {
    /// `running`, `requires_action` or `idle`.
    pub state: String,
}

/// A prompt moved through the CLI's queue.
#[data]
pub struct CommandLifecycleEvent {
    /// The prompt's UUID.
    pub command_uuid: String,
    /// `queued`, `started`, `completed` or `cancelled`.
    pub state: String,
}

/// A subagent or a background command has started.
#[data]
pub struct TaskStartedEvent {
    /// The id for `stop_task`.
    pub task_id: String,
    /// The call that started it.
    pub tool_use_id: Option<String>,
    /// What it is for.
    pub description: String,
    /// Such as `local_agent` or `local_bash`.
    pub task_type: Option<String>,
    /// The kind of subagent.
    pub subagent_type: Option<String>,
    /// What the subagent was asked.
    pub prompt: Option<String>,
}

/// A task is still running.
#[data]
pub struct TaskProgressEvent {
    /// The task's id.
    pub task_id: String,
    /// The call that started it.
    pub tool_use_id: Option<String>,
    /// What it is doing.
    #[serde(alias = "description")]
    pub status: String,
    /// A summary, with `agent_progress_summaries`.
    pub summary: Option<String>,
    /// The tool that it called last.
    pub last_tool_name: Option<String>,
    /// What it has used so far.
    pub usage: Option<TaskUsage>,
}

/// What a task has used.
#[data]
pub struct TaskUsage {
    /// Tokens of all kinds.
    pub total_tokens: u64,
    /// Tool calls.
    pub tool_uses: u64,
    /// Milliseconds.
    pub duration_ms: f64,
}

/// A task's state changed.
#[data]
pub struct TaskUpdatedEvent {
    /// The task's id.
    pub task_id: String,
    /// The fields that changed, such as `status`.
    pub patch: Value,
}

/// A task has ended.
#[data]
pub struct TaskNotificationEvent {
    /// The task's id.
    pub task_id: String,
    /// The call that started it.
    pub tool_use_id: Option<String>,
    /// `completed`, `failed` or `stopped`.
    pub status: String,
    /// Its report.
    #[serde(alias = "summary")]
    pub message: String,
    /// The file that holds its output.
    pub output_file: Option<String>,
    /// What it used.
    pub usage: Option<TaskUsage>,
}

/// The set of running background tasks changed.
#[data]
pub struct BackgroundTasksChangedEvent {
    /// All the tasks that are running now.
    pub tasks: Vec<BackgroundTask>,
}

/// A running background task.
#[data]
pub struct BackgroundTask {
    /// The id for `stop_task`.
    pub task_id: String,
    /// Such as `local_agent` or `local_bash`.
    pub task_type: String,
    /// What it is for.
    pub description: String,
    /// Whether it is the CLI's own housekeeping.
    pub ambient: bool,
}

/// A tool is still running.
#[data]
pub struct ToolProgressEvent {
    /// The call's id.
    pub tool_use_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// Seconds since it started.
    pub elapsed_time_seconds: f64,
    /// The call that started the subagent, if a subagent had called.
    pub parent_tool_use_id: Option<String>,
}

/// A summary of some tool calls.
#[data]
pub struct ToolUseSummaryEvent {
    /// The summary.
    pub summary: String,
    /// The calls that it covers.
    pub preceding_tool_use_ids: Vec<String>,
}

/// A call was denied without asking anyone.
#[data]
pub struct PermissionDeniedEvent {
    /// The tool's name.
    pub tool_name: String,
    /// The call's id.
    pub tool_use_id: String,
    /// What the model is told.
    pub message: String,
    /// Why it was denied.
    pub decision_reason: Option<String>,
}

/// A command hook has started.
#[data]
pub struct HookStartedEvent {
    /// The id of this run.
    pub hook_id: String,
    /// The hook's name.
    pub hook_name: String,
    /// The event that it runs for.
    pub hook_event: String,
}

/// A command hook is still running.
#[data]
pub struct HookProgressEvent {
    /// The id of this run.
    pub hook_id: String,
    /// The hook's name.
    pub hook_name: String,
    /// The event that it runs for.
    pub hook_event: String,
    /// What it has printed.
    pub output: String,
}

/// A command hook has ended.
#[data]
pub struct HookResponseEvent {
    /// The id of this run.
    pub hook_id: String,
    /// The hook's name.
    pub hook_name: String,
    /// The event that it ran for.
    pub hook_event: String,
    /// `success`, `error` or `cancelled`.
    pub outcome: String,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// Its exit code.
    pub exit_code: Option<i32>,
}

/// The conversation was compacted.
#[data]
pub struct CompactBoundaryEvent {
    /// `trigger`, `pre_tokens` and the like.
    pub compact_metadata: Value,
}

/// The conversation was cleared. The next `init` has the new id.
#[data]
pub struct ConversationResetEvent {
    /// What cleared it, such as `clear`, `plan_mode_exit` or `fresh_session`.
    pub trigger: Option<String>,
}

/// The state of a subscription's usage limit changed.
#[data]
pub struct RateLimitEvent {
    /// The new state.
    #[serde(alias = "rate_limit_info")]
    pub info: RateLimitInfo,
}

/// The state of a usage limit.
#[data]
pub struct RateLimitInfo {
    /// `allowed`, `allowed_warning` or `rejected`.
    pub status: String,
    /// Which limit, such as `five_hour`, `seven_day` or `overage`.
    pub rate_limit_type: Option<String>,
    /// When it resets, in seconds since 1970.
    pub resets_at: Option<f64>,
    /// How much of it is used, from 0 to 1.
    pub utilization: Option<f64>,
}

/// The CLI is renewing its credentials.
#[data]
pub struct AuthStatusEvent {
    /// Whether it is still in progress.
    pub is_authenticating: bool,
    /// What the helper printed.
    pub output: Vec<String>,
    /// What went wrong.
    pub error: Option<String>,
}

/// The CLI switched to a model of `fallback_model`.
#[data]
pub struct ModelFallbackEvent {
    /// The model that failed.
    pub original_model: String,
    /// The model that takes over.
    pub fallback_model: String,
    /// The CLI's explanation.
    pub content: Option<String>,
}

/// The model refused, and another takes over.
#[data]
pub struct ModelRefusalFallbackEvent {
    /// The model that refused.
    pub original_model: String,
    /// The model that takes over.
    pub fallback_model: String,
    /// The CLI's explanation.
    pub content: String,
}

/// The model refused, and no other takes over.
#[data]
pub struct ModelRefusalNoFallbackEvent {
    /// The model that refused.
    pub original_model: String,
    /// The CLI's explanation.
    pub content: String,
}

/// How much the model has thought.
#[data]
pub struct ThinkingTokensEvent {
    /// Tokens so far.
    pub estimated_tokens: f64,
    /// Tokens since the last such event.
    pub estimated_tokens_delta: f64,
}

/// A remark by the CLI.
#[data]
pub struct InformationalEvent {
    /// The remark.
    pub content: String,
    /// `info`, `notice`, `suggestion` or `warning`.
    pub level: String,
    /// The call that it is about.
    pub tool_use_id: Option<String>,
}

/// Something that the terminal UI would show as a notification.
#[data]
pub struct NotificationEvent {
    /// What it says.
    pub text: String,
    /// Notifications with one key replace each other.
    pub key: String,
    /// How urgent it is, such as `low`, `medium`, `high` or `immediate`.
    pub priority: String,
}

/// What a command such as `/usage` printed.
#[data]
pub struct LocalCommandOutputEvent {
    /// The output.
    pub content: String,
}

/// The set of commands changed.
#[data]
pub struct CommandsChangedEvent {
    /// All the commands that exist now.
    pub commands: Vec<CommandInfo>,
}

/// A likely next prompt, with `prompt_suggestions`.
#[data]
pub struct PromptSuggestionEvent {
    /// The prompt.
    pub suggestion: String,
}

/// The goal that Claude works towards changed.
#[data]
pub struct ActiveGoalEvent {
    /// The goal, or nothing once it is cleared.
    pub value: Option<Value>,
}

/// Memories were added to the context.
#[data]
pub struct MemoryRecallEvent {
    /// `select` or `synthesize`.
    pub mode: String,
    /// Each with its `path` and `scope`.
    pub memories: Vec<Value>,
}

/// Output files were uploaded.
#[data]
pub struct FilesPersistedEvent {
    /// Each with its `filename` and `file_id`.
    pub files: Vec<Value>,
    /// Each with its `filename` and `error`.
    pub failed: Vec<Value>,
}

/// The CLI is installing plugins.
#[data]
pub struct PluginInstallEvent {
    /// `started`, `installed`, `failed` or `completed`.
    pub status: String,
    /// The plugin's name.
    pub name: Option<String>,
    /// What went wrong.
    pub error: Option<String>,
}

/// The user finished at the URL that an MCP server had asked them to open.
#[data]
pub struct ElicitationCompleteEvent {
    /// The server's name.
    pub mcp_server_name: String,
    /// The server's id for the request.
    pub elicitation_id: String,
}

/// A slow control request is still being served.
#[data]
pub struct ControlRequestProgressEvent {
    /// The request's id.
    pub request_id: String,
    /// `started` or `api_retry`.
    pub status: String,
}

/// Entries were added to a transcript. Only with the CLI's `session-mirror` flag.
#[data]
pub struct TranscriptMirrorEvent {
    /// The transcript's file.
    pub file_path: String,
    /// The entries.
    pub entries: Vec<Value>,
}

/// Transcript entries could not be mirrored.
#[data]
pub struct MirrorErrorEvent {
    /// What went wrong.
    pub error: String,
}

/// The CLI could not write to disk.
#[data]
pub struct SessionWritesLostEvent {
    /// Such as `ENOSPC`.
    pub error_code: String,
    /// What was lost, such as `transcript`.
    pub lost: Vec<String>,
}

/// A plugin asks for its part of the UI to be drawn again.
#[data]
pub struct UiInvalidateEvent {
    /// What is out of date.
    pub event: Option<String>,
}

/// The CLI is about to exit.
#[data]
pub struct WorkerShuttingDownEvent {
    /// Why.
    pub reason: String,
}

//! The events of a conversation.

use serde_json::Value;
use towline_macros::data;

use super::*;

/// Something that happened in a conversation.
#[data]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Event {
    Text(TextEvent),
    Thinking(ThinkingEvent),
    ToolInput(ToolInputEvent),
    ToolUse(ToolUseEvent),
    ToolResult(ToolResultEvent),
    /// The end of a turn.
    Result(Box<QueryResult>),
    Error(ErrorEvent),
    Retry(RetryEvent),
    User(UserEvent),
    Approval(Box<ApprovalEvent>),
    Question(QuestionEvent),
    Plan(PlanEvent),
    Elicitation(ElicitationEvent),
    RequestAnswered(RequestAnsweredEvent),
    RequestCancelled(RequestCancelledEvent),
    Init(Box<InitEvent>),
    Status(StatusEvent),
    SessionStateChanged(SessionStateChangedEvent),
    CommandLifecycle(CommandLifecycleEvent),
    TaskStarted(TaskStartedEvent),
    TaskProgress(TaskProgressEvent),
    TaskUpdated(TaskUpdatedEvent),
    TaskNotification(TaskNotificationEvent),
    BackgroundTasksChanged(BackgroundTasksChangedEvent),
    ToolProgress(ToolProgressEvent),
    ToolUseSummary(ToolUseSummaryEvent),
    PermissionDenied(PermissionDeniedEvent),
    HookStarted(HookStartedEvent),
    HookProgress(HookProgressEvent),
    HookResponse(HookResponseEvent),
    CompactBoundary(CompactBoundaryEvent),
    ConversationReset(ConversationResetEvent),
    ConversationRewound(ConversationRewoundEvent),
    RateLimit(RateLimitEvent),
    AuthStatus(AuthStatusEvent),
    ModelFallback(ModelFallbackEvent),
    ModelRefusalFallback(ModelRefusalFallbackEvent),
    ModelRefusalNoFallback(ModelRefusalNoFallbackEvent),
    ThinkingTokens(ThinkingTokensEvent),
    Informational(InformationalEvent),
    Notification(NotificationEvent),
    LocalCommandOutput(LocalCommandOutputEvent),
    CommandsChanged(CommandsChangedEvent),
    PromptSuggestion(PromptSuggestionEvent),
    ActiveGoal(ActiveGoalEvent),
    MemoryRecall(MemoryRecallEvent),
    FilesPersisted(FilesPersistedEvent),
    PluginInstall(PluginInstallEvent),
    ElicitationComplete(ElicitationCompleteEvent),
    ControlRequestProgress(ControlRequestProgressEvent),
    TranscriptMirror(TranscriptMirrorEvent),
    MirrorError(MirrorErrorEvent),
    SessionWritesLost(SessionWritesLostEvent),
    UiInvalidate(UiInvalidateEvent),
    WorkerShuttingDown(WorkerShuttingDownEvent),
    TerminalStatus(TerminalStatusEvent),
    Blob(BlobEvent),
    Raw(RawEvent),
    Unknown(UnknownEvent),
}

/// The next piece of the reply.
#[data]
pub struct TextEvent {
    /// The piece.
    pub text: String,
    /// The call that started the subagent, if the text is a subagent's.
    pub parent_tool_use_id: Option<String>,
    /// The id of the timeline's item that it belongs to.
    pub item_id: String,
}

impl TextEvent {
    /// A piece for an executor to emit.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..TextEvent::default() }
    }
}

/// The next piece of the model's reasoning.
#[data]
pub struct ThinkingEvent {
    /// The piece.
    pub text: String,
    /// The call that started the subagent, if a subagent is thinking.
    pub parent_tool_use_id: Option<String>,
    /// The id of the timeline's item that it belongs to.
    pub item_id: String,
}

/// The next piece of a tool call's arguments, as the model writes them. `tool_use` follows, unless the reply breaks off.
#[data]
pub struct ToolInputEvent {
    /// The piece. The pieces of one call concatenate to JSON.
    pub partial_json: String,
    /// The tool's name.
    pub tool_name: String,
    /// The call's id.
    pub tool_use_id: String,
}

/// The model calls a tool.
#[data]
pub struct ToolUseEvent {
    /// The tool's name.
    pub tool_name: String,
    /// Its arguments.
    pub tool_input: Value,
    /// The call's id.
    pub tool_use_id: String,
    /// The call that started the subagent, if a subagent is calling.
    pub parent_tool_use_id: Option<String>,
}

/// A tool has returned.
#[data]
pub struct ToolResultEvent {
    /// The text that the model sees.
    pub text: String,
    /// The parts that are not text, such as images.
    pub extra: Vec<Block>,
    /// Whether the call failed or was denied.
    pub is_error: bool,
    /// The call's id.
    pub tool_use_id: String,
    /// The call that started the subagent, if a subagent had called.
    pub parent_tool_use_id: Option<String>,
    /// The tool's structured result, such as the `structuredPatch` of an edit. The CLI gives none for most of a
    /// subagent's calls. Images are left out. So is a `stdout`, `content` or `text` of over 4 KB, which repeats the
    /// result or the input.
    pub structured: Option<Value>,
}

/// Something failed. If it ends a stream's turn, the stream raises the same error next.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct ErrorEvent {
    /// What went wrong.
    pub message: String,
    /// The error.
    pub error: Error,
    /// False when the turn goes on, as it does after a tool's exception.
    pub ends_turn: bool,
}

impl Event {
    pub(crate) fn error(error: Error, ends_turn: bool) -> Self {
        Self::Error(ErrorEvent { message: error.message.clone(), error, ends_turn })
    }

    pub(crate) fn answered(request_id: &str, decision: &Decision) -> Self {
        let allowed = matches!(decision, Decision::Allow(_));
        Self::RequestAnswered(RequestAnsweredEvent { request_id: request_id.to_owned(), allowed })
    }

    /// The event that ends a turn.
    pub(crate) fn ending(outcome: Result<QueryResult>) -> Self {
        match outcome {
            Ok(result) => Self::Result(Box::new(result)),
            Err(error) => Self::error(error, true),
        }
    }
}

/// The reply starts again. Discard the text that has arrived since the last tool result. Any of it that is still valid
/// is sent again as `text`.
#[data]
pub struct RetryEvent {
    /// The number of this retry, from 1.
    pub attempt: u32,
    /// The most retries that there can be, or 0 if the CLI does not say.
    pub max_retries: u32,
    /// The wait before it, in milliseconds.
    #[serde(alias = "retry_delay_ms")]
    pub delay_ms: f64,
    /// The API's HTTP status.
    #[serde(alias = "error_status")]
    pub status: Option<u16>,
    /// The kind of failure, such as `overloaded`. It is `discarded` where the CLI dropped text and named no cause.
    #[serde(alias = "error")]
    pub reason: String,
}

/// A user message: an echoed prompt, or something that the CLI added.
#[data]
pub struct UserEvent {
    /// The text.
    pub text: String,
    /// The call that started the subagent, if the text is for a subagent.
    pub parent_tool_use_id: Option<String>,
    /// Who wrote it.
    pub author: Author,
}

/// One line of the CLI's output, with `include_raw`. The typed events made from it follow.
#[data]
pub struct RawEvent {
    /// The line.
    pub raw: Value,
}

/// A message or a block that Towline has no type for.
#[data]
pub struct UnknownEvent {
    /// What the CLI wrote.
    pub raw: Value,
}

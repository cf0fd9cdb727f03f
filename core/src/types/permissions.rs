//! What the CLI asks of the host, and the host's answers.

use std::collections::BTreeMap;

use serde_json::Value;
use towline_macros::{choice, data, input};

use super::JsonObject;

/// How calls that no rule covers are treated.
#[choice]
pub enum PermissionMode {
    /// Ask. With nobody to ask, deny.
    #[serde(alias = "manual")]
    Default,
    /// Allow edits inside the working directories.
    AcceptEdits,
    /// Read and plan, and change nothing.
    Plan,
    /// Let a classifier decide.
    Auto,
    /// Deny without asking.
    DontAsk,
    /// Allow everything.
    BypassPermissions,
}

/// Who answers permission prompts.
#[choice]
pub enum PermissionPrompts {
    /// The callback or the chat.
    Host,
    /// Nobody: whatever would ask is denied.
    #[serde(rename = "none")]
    Nobody,
}

/// A call that needs permission.
#[data]
pub struct PermissionRequest {
    /// The tool's name.
    pub tool_name: String,
    /// Its arguments.
    #[serde(alias = "input")]
    pub tool_input: JsonObject,
    /// The call's id.
    pub tool_use_id: String,
    /// What a grant can add. With none, a grant covers this call alone.
    #[serde(alias = "permission_suggestions")]
    pub suggestions: Vec<Value>,
    /// The path that caused the question.
    pub blocked_path: Option<String>,
    /// Why the CLI asks.
    pub decision_reason: Option<String>,
    /// The subagent that calls.
    pub agent_id: Option<String>,
}

/// The answer to a permission request, a question, a plan or an elicitation.
#[data]
#[serde(tag = "behavior", rename_all = "snake_case")]
#[schemars(extend("x-input" = true))]
pub enum Decision {
    Allow(Allow),
    Deny(Deny),
}

/// Yes.
#[input]
pub struct Allow {
    /// Arguments to run the tool with, in place of the model's.
    pub updated_input: Option<JsonObject>,
    /// Also allow calls like this one from now on.
    pub grant: Option<Grant>,
    /// The mode to go on in, as after a plan.
    pub permission_mode: Option<PermissionMode>,
    /// For questions: the chosen label, or free text, by the question's text. Join several with `, `.
    pub answers: Option<BTreeMap<String, String>>,
    /// For an elicitation: the form's values.
    pub content: Option<JsonObject>,
}

/// No.
#[input]
pub struct Deny {
    /// What the model is told.
    pub message: Option<String>,
    /// End the turn as well.
    pub interrupt: Option<bool>,
}

impl Decision {
    /// Yes, this once.
    pub fn allow() -> Self {
        Self::Allow(Allow::default())
    }

    /// No, with a reason for the model.
    pub fn deny(message: impl Into<String>) -> Self {
        Self::Deny(Deny::default().message(message))
    }
}

impl From<Allow> for Decision {
    fn from(allow: Allow) -> Self {
        Self::Allow(allow)
    }
}

impl From<Deny> for Decision {
    fn from(deny: Deny) -> Self {
        Self::Deny(deny)
    }
}

/// How long a grant lasts.
#[choice]
pub enum Grant {
    /// For this conversation. Nothing is written to disk.
    Conversation,
    /// Written to the project's `.claude/settings.local.json`.
    LocalSettings,
    /// Written to the project's `.claude/settings.json`.
    ProjectSettings,
    /// Written to the user's `settings.json`.
    UserSettings,
}

/// In a chat: a call waits for permission.
#[data]
pub struct ApprovalEvent {
    /// The id to answer to.
    pub request_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// Its arguments.
    pub tool_input: JsonObject,
    /// The call's id.
    pub tool_use_id: String,
    /// What a grant can add. With none, a grant covers this call alone.
    pub suggestions: Vec<Value>,
    /// The path that caused the question.
    pub blocked_path: Option<String>,
    /// Why the CLI asks.
    pub decision_reason: Option<String>,
    /// The subagent that calls.
    pub agent_id: Option<String>,
}

/// In a chat: Claude has questions. Allow with `answers`.
#[data]
pub struct QuestionEvent {
    /// The id to answer to.
    pub request_id: String,
    /// The questions.
    pub questions: Vec<Question>,
}

/// One of Claude's questions.
#[data]
pub struct Question {
    /// Its text.
    pub question: String,
    /// A short heading.
    pub header: String,
    /// The offered answers.
    pub options: Vec<QuestionOption>,
    /// Whether several may be chosen.
    pub multi_select: bool,
}

/// An offered answer.
#[data]
pub struct QuestionOption {
    /// What to answer with.
    pub label: String,
    /// What it means.
    pub description: String,
    /// What it would look like.
    pub preview: Option<String>,
}

/// In a chat: Claude wants to leave plan mode and carry out its plan.
#[data]
pub struct PlanEvent {
    /// The id to answer to.
    pub request_id: String,
    /// The plan, in Markdown.
    pub plan: String,
}

/// In a chat: an MCP server asks the user for something. Allow with `content`.
#[data]
pub struct ElicitationEvent {
    /// The id to answer to.
    pub request_id: String,
    /// The server's name.
    #[serde(alias = "mcp_server_name")]
    pub server_name: String,
    /// What it asks.
    pub message: String,
    /// The JSON Schema of the form.
    pub requested_schema: Option<Value>,
    /// An address for the user to open, in place of a form.
    pub url: Option<String>,
}

/// In a chat: a request no longer waits for an answer.
#[data]
pub struct RequestCancelledEvent {
    /// The request's id.
    pub request_id: String,
}

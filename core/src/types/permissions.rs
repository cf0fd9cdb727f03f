//! What the CLI asks of the host, and the host's answers.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::Value;
use towline_macros::{choice, data, input};

use super::{Event, JsonObject};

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
    /// What an answer with `grant` would allow from now on.
    pub grant_scope: GrantScope,
    /// The CLI's own suggestions for a grant, as it wrote them.
    #[serde(alias = "permission_suggestions")]
    pub suggestions: Vec<Value>,
    /// The path that caused the question.
    pub blocked_path: Option<String>,
    /// Why the CLI asks.
    pub decision_reason: Option<String>,
    /// The subagent that calls.
    pub agent_id: Option<String>,
}

/// What a grant would allow. If all of it is empty, a grant covers only the very same call.
#[data]
pub struct GrantScope {
    /// Rules that would allow calls, such as `Bash(npm test *)`.
    pub rules: Vec<String>,
    /// Directories that would be added to the working directories.
    pub directories: Vec<String>,
    /// The mode that the conversation would go on in.
    pub permission_mode: Option<PermissionMode>,
}

/// The answer to a permission request, a question, a plan or an elicitation.
#[data]
#[serde(tag = "behavior", rename_all = "snake_case")]
#[schemars(extend("x-input" = true))]
pub enum Decision {
    Allow(Allow),
    Deny(Deny),
    Defer(Defer),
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

/// Not now. The request is stored with the conversation, to be answered later.
#[input]
pub struct Defer {}

impl Deny {
    pub(crate) fn message_for_model(&self) -> &str {
        self.message
            .as_deref()
            .filter(|message| !message.is_empty())
            .unwrap_or("The user did not allow this.")
    }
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

    /// Not now: somebody will answer later.
    pub fn defer() -> Self {
        Self::Defer(Defer::default())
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

impl From<Defer> for Decision {
    fn from(defer: Defer) -> Self {
        Self::Defer(defer)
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

/// An approval, a question or a plan that waits for an answer.
#[data]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum PendingRequest {
    Approval(Box<ApprovalEvent>),
    Question(QuestionEvent),
    Plan(PlanEvent),
}

impl PendingRequest {
    /// The call as a person is asked about it.
    pub(crate) fn new(request_id: &str, call: &PermissionRequest) -> Self {
        let request_id = request_id.to_owned();
        let tool_use_id = call.tool_use_id.clone();
        let field = |name: &str| call.tool_input.get(name).unwrap_or(&Value::Null);
        match (call.tool_name.as_str(), Vec::deserialize(field("questions"))) {
            ("AskUserQuestion", Ok(questions)) => {
                Self::Question(QuestionEvent { request_id, tool_use_id, questions })
            }
            ("ExitPlanMode", _) => {
                let plan = field("plan").as_str().unwrap_or_default().to_owned();
                Self::Plan(PlanEvent { request_id, tool_use_id, plan })
            }
            _ => Self::Approval(Box::new(ApprovalEvent {
                request_id,
                tool_name: call.tool_name.clone(),
                tool_input: call.tool_input.clone(),
                tool_use_id,
                grant_scope: call.grant_scope.clone(),
                suggestions: call.suggestions.clone(),
                blocked_path: call.blocked_path.clone(),
                decision_reason: call.decision_reason.clone(),
                agent_id: call.agent_id.clone(),
            })),
        }
    }

    pub(crate) fn from_event(event: &Event) -> Option<Self> {
        match event.clone() {
            Event::Approval(request) => Some(Self::Approval(request)),
            Event::Question(request) => Some(Self::Question(request)),
            Event::Plan(request) => Some(Self::Plan(request)),
            _ => None,
        }
    }

    /// The id to answer to. It never changes.
    pub fn request_id(&self) -> &str {
        match self {
            Self::Approval(request) => &request.request_id,
            Self::Question(request) => &request.request_id,
            Self::Plan(request) => &request.request_id,
        }
    }

    /// The id of the tool call that waits.
    pub fn tool_use_id(&self) -> &str {
        match self {
            Self::Approval(request) => &request.tool_use_id,
            Self::Question(request) => &request.tool_use_id,
            Self::Plan(request) => &request.tool_use_id,
        }
    }
}

impl From<PendingRequest> for Event {
    fn from(request: PendingRequest) -> Self {
        match request {
            PendingRequest::Approval(request) => Self::Approval(request),
            PendingRequest::Question(request) => Self::Question(request),
            PendingRequest::Plan(request) => Self::Plan(request),
        }
    }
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
    /// What an answer with `grant` would allow from now on.
    pub grant_scope: GrantScope,
    /// The CLI's own suggestions for a grant, as it wrote them.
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
    /// The id of the call that asks.
    pub tool_use_id: String,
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
    /// The id of the call that proposes it.
    pub tool_use_id: String,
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

/// In a chat: a request has been answered, through this handle or another.
#[data]
pub struct RequestAnsweredEvent {
    /// The request's id.
    pub request_id: String,
    /// Whether the answer was yes.
    pub allowed: bool,
}

/// In a chat: a request has ended without an answer, as when its turn is interrupted.
#[data]
pub struct RequestCancelledEvent {
    /// The request's id.
    pub request_id: String,
}

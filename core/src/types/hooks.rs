//! Hook callbacks. Inputs keep the CLI's own field names, as its hook documentation gives them.

use std::time::Duration;

use serde_json::Value;
use towline_macros::{choice, data, input};

use super::{Callback, JsonObject};

/// A function to run at a hook event.
#[derive(Clone, Debug, PartialEq)]
pub struct Hook {
    pub(crate) event: HookEvent,
    pub(crate) matcher: Option<String>,
    pub(crate) timeout: Option<Duration>,
    pub(crate) run: Callback<HookInput, HookOutput>,
}

impl Hook {
    /// Runs `run` at every such event.
    pub fn new(event: HookEvent, run: Callback<HookInput, HookOutput>) -> Self {
        Self { event, matcher: None, timeout: None, run }
    }

    /// Only where the tool's name, or what else the event matches on, fits this pattern.
    #[must_use]
    pub fn matcher(mut self, pattern: impl Into<String>) -> Self {
        self.matcher = Some(pattern.into());
        self
    }

    /// The time limit for one call, 10 minutes by default. A call that passes it has failed.
    #[must_use]
    pub fn timeout(mut self, limit: Duration) -> Self {
        self.timeout = Some(limit);
        self
    }

    pub(crate) fn limit(&self) -> Duration {
        self.timeout.unwrap_or(Duration::from_secs(600))
    }
}

macro_rules! hook_events {
    ($($(#[$doc:meta])* $event:ident $input:ident { $($field:ident: $kind:ty),* } -> [$($output:literal),*];)*) => {
        /// A moment at which hooks run.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[non_exhaustive]
        pub enum HookEvent { $($(#[$doc])* $event,)* }

        impl HookEvent {
            /// Every event.
            pub const ALL: &[Self] = &[$(Self::$event),*];

            /// The keys of `hookSpecificOutput` that the CLI reads at this event.
            pub(crate) fn output_keys(self) -> &'static [&'static str] {
                match self { $(Self::$event => &[$($output),*],)* }
            }
        }

        /// What a hook callback is told.
        #[data]
        #[serde(tag = "hook_event_name")]
        #[non_exhaustive]
        pub enum HookInput { $($event($input),)* }

        $(
            $(#[$doc])*
            #[data(snake_case)]
            pub struct $input {
                $(pub $field: $kind,)*
                /// The conversation's id.
                pub session_id: String,
                /// The transcript's file.
                pub transcript_path: String,
                /// The working directory.
                pub cwd: String,
                /// The permission mode.
                pub permission_mode: Option<String>,
                /// The subagent that the event is about or happens in.
                pub agent_id: Option<String>,
                /// That subagent's kind.
                pub agent_type: Option<String>,
                /// Everything that the CLI sent.
                pub raw: JsonObject,
            }
        )*
    };
}

hook_events! {
    /// Before a tool runs, whether or not it needs permission.
    PreToolUse PreToolUseInput { tool_name: String, tool_input: JsonObject, tool_use_id: String }
        -> ["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"];
    /// After a tool has succeeded.
    PostToolUse PostToolUseInput
        { tool_name: String, tool_input: JsonObject, tool_response: Value, tool_use_id: String }
        -> ["additionalContext", "classifierContext", "updatedToolOutput"];
    /// After a tool has failed.
    PostToolUseFailure PostToolUseFailureInput
        { tool_name: String, tool_input: JsonObject, tool_use_id: String, error: String, is_interrupt: bool }
        -> ["additionalContext"];
    /// After all the calls of one reply.
    PostToolBatch PostToolBatchInput { tool_calls: Vec<Value> } -> ["additionalContext"];
    /// When a call is about to ask for permission.
    PermissionRequest PermissionRequestInput
        { tool_name: String, tool_input: JsonObject, permission_suggestions: Vec<Value> } -> ["decision"];
    /// When the mode `auto` has denied a call.
    PermissionDenied PermissionDeniedInput
        { tool_name: String, tool_input: JsonObject, tool_use_id: String, reason: String } -> ["retry"];
    /// Before a skill runs a shell command of its own.
    PreSkillShellCommand PreSkillShellCommandInput
        { tool_name: String, tool_input: JsonObject, tool_use_id: String, command_name: String, invoked_by: String }
        -> ["permissionDecision", "permissionDecisionReason", "updatedInput"];
    /// Before a prompt reaches the model.
    UserPromptSubmit UserPromptSubmitInput { prompt: String }
        -> ["additionalContext", "sessionTitle", "suppressOriginalPrompt"];
    /// When a command is expanded into a prompt.
    UserPromptExpansion UserPromptExpansionInput
        { expansion_type: String, command_name: String, command_args: String, prompt: String }
        -> ["additionalContext", "suppressOriginalPrompt"];
    /// When a piece of the reply is about to be shown.
    MessageDisplay MessageDisplayInput { turn_id: String, message_id: String, index: u32, delta: String }
        -> ["displayContent"];
    /// When the terminal UI would notify the user.
    Notification NotificationInput { message: String, title: Option<String>, notification_type: String }
        -> ["additionalContext"];
    /// When Claude is about to end its turn.
    Stop StopInput { stop_hook_active: bool, last_assistant_message: Option<String> } -> ["additionalContext"];
    /// When an API error ends the turn.
    StopFailure StopFailureInput { error: String, error_details: Option<String> } -> [];
    /// When the turn is interrupted.
    Interrupt InterruptInput { source: String, reason: String } -> [];
    /// When a subagent starts.
    SubagentStart SubagentStartInput {} -> ["additionalContext"];
    /// When a subagent is about to end.
    SubagentStop SubagentStopInput
        { stop_hook_active: bool, agent_transcript_path: String, last_assistant_message: Option<String> }
        -> ["additionalContext"];
    /// When a conversation starts over, as after `/clear` or `/compact`.
    SessionStart SessionStartInput { source: String, model: Option<String> }
        -> ["additionalContext", "initialUserMessage", "sessionTitle", "watchPaths", "reloadSkills"];
    /// When a conversation ends by `/clear`.
    SessionEnd SessionEndInput { reason: String } -> [];
    /// When the CLI runs a repository's set-up.
    Setup SetupInput { trigger: String } -> ["additionalContext"];
    /// Before a compaction.
    PreCompact PreCompactInput { trigger: String, custom_instructions: Option<String> } -> [];
    /// After a compaction.
    PostCompact PostCompactInput { trigger: String, compact_summary: String } -> [];
    /// Before the model is changed.
    PreModelSwitch PreModelSwitchInput { from_model: String, to_model: String, source: String }
        -> ["permissionDecision", "permissionDecisionReason"];
    /// After the model was changed.
    PostModelSwitch PostModelSwitchInput { from_model: String, to_model: String, source: String }
        -> ["additionalContext"];
    /// When a teammate runs out of work.
    TeammateIdle TeammateIdleInput { teammate_name: String, team_name: String } -> [];
    /// When an entry is added to the task list.
    TaskCreated TaskCreatedInput { task_id: String, task_subject: String, task_description: Option<String> } -> [];
    /// When an entry of the task list is marked done.
    TaskCompleted TaskCompletedInput
        { task_id: String, task_subject: String, task_description: Option<String> } -> [];
    /// When an MCP server asks the user for something.
    Elicitation ElicitationInput
        { mcp_server_name: String, message: String, url: Option<String>, requested_schema: Option<Value> }
        -> ["action", "content"];
    /// When that request has been answered.
    ElicitationResult ElicitationResultInput { mcp_server_name: String, action: String, content: Option<Value> }
        -> ["action", "content"];
    /// When a settings file or a skill changes.
    ConfigChange ConfigChangeInput { source: String, file_path: Option<String> } -> [];
    /// When a CLAUDE.md or a rules file is loaded.
    InstructionsLoaded InstructionsLoadedInput { file_path: String, memory_type: String, load_reason: String } -> [];
    /// When a worktree is wanted. The hook makes it.
    WorktreeCreate WorktreeCreateInput { name: String } -> ["worktreePath"];
    /// When a worktree is to be removed.
    WorktreeRemove WorktreeRemoveInput { worktree_path: String } -> [];
    /// When the working directory changes.
    CwdChanged CwdChangedInput { old_cwd: String, new_cwd: String } -> ["watchPaths"];
    /// When a watched file changes.
    FileChanged FileChangedInput { file_path: String, event: String } -> ["watchPaths"];
    /// When a working directory is added.
    DirectoryAdded DirectoryAddedInput { directory: String, source: String } -> [];
}

/// A hook's verdict on what is about to happen.
#[choice]
pub enum HookDecision {
    Approve,
    Block,
}

/// A hook's verdict on a call.
#[choice]
pub enum PermissionDecision {
    Allow,
    Deny,
    Ask,
    Defer,
}

/// What a hook callback answers. With nothing set, things go on as they would.
#[input]
pub struct HookOutput {
    /// With `block`, the call, the prompt or the stop does not happen.
    pub decision: Option<HookDecision>,
    /// Why, for the model.
    pub reason: Option<String>,
    /// With false, the turn ends.
    #[serde(rename = "continue", alias = "continue_")]
    pub continue_: Option<bool>,
    /// Why it ends.
    pub stop_reason: Option<String>,
    /// A remark for the user.
    pub system_message: Option<String>,
    /// Keep the hook's output out of the transcript.
    pub suppress_output: Option<bool>,
    /// What only some events take. A field that this event does not take is an error.
    pub hook_specific_output: Option<HookSpecificOutput>,
}

impl HookOutput {
    /// Blocks what is about to happen.
    pub fn block(reason: impl Into<String>) -> Self {
        Self::default().decision(HookDecision::Block).reason(reason)
    }
}

/// The part of a hook's answer that depends on the event.
#[input]
pub struct HookSpecificOutput {
    /// The event. Towline fills it in.
    pub hook_event_name: Option<HookEvent>,
    /// Text to add to the model's context.
    pub additional_context: Option<String>,
    /// Before a call or a model switch: whether it may happen.
    pub permission_decision: Option<PermissionDecision>,
    /// Why.
    pub permission_decision_reason: Option<String>,
    /// Before a call: arguments in place of the model's.
    pub updated_input: Option<JsonObject>,
    /// After a call: output in place of the tool's.
    pub updated_tool_output: Option<Value>,
    /// After a call: context for the classifier of the mode `auto`.
    pub classifier_context: Option<String>,
    /// For a permission request: the answer, with the CLI's keys, such as `behavior`.
    pub decision: Option<JsonObject>,
    /// After a denial: let the model try again.
    pub retry: Option<bool>,
    /// A title for the conversation.
    pub session_title: Option<String>,
    /// Leave the prompt out of the message that reports its blocking.
    pub suppress_original_prompt: Option<bool>,
    /// A first message for a conversation that starts over.
    pub initial_user_message: Option<String>,
    /// Load the skills again.
    pub reload_skills: Option<bool>,
    /// Files to watch for `FileChanged`.
    pub watch_paths: Option<Vec<String>>,
    /// Text to show in place of this piece of the reply.
    pub display_content: Option<String>,
    /// For an elicitation: `accept`, `decline` or `cancel`.
    pub action: Option<String>,
    /// For an elicitation: the form's values.
    pub content: Option<JsonObject>,
    /// The worktree that the hook made.
    pub worktree_path: Option<String>,
}

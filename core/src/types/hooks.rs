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

    /// Runs the hook only if this pattern matches the tool's name, or whatever else the event is matched on.
    #[must_use]
    pub fn matcher(mut self, pattern: impl Into<String>) -> Self {
        self.matcher = Some(pattern.into());
        self
    }

    /// The time limit for one call, 10 minutes by default. A call that exceeds it has failed.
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
    ($($(#[$doc:meta])* $event:ident $input:ident { $($field:ident: $kind:ty = $about:literal),* } -> [$($output:literal),*];)*) => {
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
        pub enum HookInput { $($event($input),)* }

        $(
            $(#[$doc])*
            #[data(snake_case)]
            pub struct $input {
                $(#[doc = $about] pub $field: $kind,)*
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
    PreToolUse PreToolUseInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        tool_use_id: String = "The call's id."
    } -> ["permissionDecision", "permissionDecisionReason", "updatedInput", "additionalContext"];
    /// After a tool has succeeded.
    PostToolUse PostToolUseInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        tool_response: Value = "What it returned.",
        tool_use_id: String = "The call's id."
    } -> ["additionalContext", "classifierContext", "updatedToolOutput"];
    /// After a tool has failed.
    PostToolUseFailure PostToolUseFailureInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        tool_use_id: String = "The call's id.",
        error: String = "What went wrong.",
        is_interrupt: bool = "Whether an interrupt caused it."
    } -> ["additionalContext"];
    /// After all the calls of one reply.
    PostToolBatch PostToolBatchInput {
        tool_calls: Vec<Value> = "Each call, with its result."
    } -> ["additionalContext"];
    /// When a call is about to ask for permission.
    PermissionRequest PermissionRequestInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        permission_suggestions: Vec<Value> = "What a grant could add."
    } -> ["decision"];
    /// When the mode `auto` has denied a call.
    PermissionDenied PermissionDeniedInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        tool_use_id: String = "The call's id.",
        reason: String = "Why."
    } -> ["retry"];
    /// Before a skill runs a shell command of its own.
    PreSkillShellCommand PreSkillShellCommandInput {
        tool_name: String = "The tool's name.",
        tool_input: JsonObject = "Its arguments.",
        tool_use_id: String = "The call's id.",
        command_name: String = "The command's name.",
        invoked_by: String = "Who ran the skill."
    } -> ["permissionDecision", "permissionDecisionReason", "updatedInput"];
    /// Before a prompt reaches the model.
    UserPromptSubmit UserPromptSubmitInput {
        prompt: String = "The prompt."
    } -> ["additionalContext", "sessionTitle", "suppressOriginalPrompt"];
    /// When a command is expanded into a prompt.
    UserPromptExpansion UserPromptExpansionInput {
        expansion_type: String = "The kind of command, such as `slash_command` or `mcp_prompt`.",
        command_name: String = "The command's name.",
        command_args: String = "Its arguments.",
        prompt: String = "The prompt."
    } -> ["additionalContext", "suppressOriginalPrompt"];
    /// When a piece of the reply is about to be shown.
    MessageDisplay MessageDisplayInput {
        turn_id: String = "The turn's id.",
        message_id: String = "The reply's id.",
        index: u32 = "The piece's place in the reply.",
        delta: String = "The piece's text."
    } -> ["displayContent"];
    /// When the terminal UI would notify the user.
    Notification NotificationInput {
        message: String = "Its text.",
        title: Option<String> = "Its heading.",
        notification_type: String = "Its kind."
    } -> ["additionalContext"];
    /// When Claude is about to end its turn.
    Stop StopInput {
        stop_hook_active: bool = "Whether a hook has already made it go on.",
        last_assistant_message: Option<String> = "The text of the last reply."
    } -> ["additionalContext"];
    /// When an API error ends the turn.
    StopFailure StopFailureInput {
        error: String = "What went wrong.",
        error_details: Option<String> = "More about it."
    } -> [];
    /// When the turn is interrupted.
    Interrupt InterruptInput {
        source: String = "What caused it, such as `user`, `session` or `system`.",
        reason: String = "Why."
    } -> [];
    /// When a subagent starts.
    SubagentStart SubagentStartInput {} -> ["additionalContext"];
    /// When a subagent is about to end.
    SubagentStop SubagentStopInput {
        stop_hook_active: bool = "Whether a hook has already made it go on.",
        agent_transcript_path: String = "The subagent's transcript.",
        last_assistant_message: Option<String> = "The text of the last reply."
    } -> ["additionalContext"];
    /// When a conversation starts over, as after `/clear` or `/compact`.
    SessionStart SessionStartInput {
        source: String = "What caused it, such as `startup`, `resume`, `clear`, `compact` or `fork`.",
        model: Option<String> = "The model."
    } -> ["additionalContext", "initialUserMessage", "sessionTitle", "watchPaths", "reloadSkills"];
    /// When a conversation ends by `/clear`.
    SessionEnd SessionEndInput { reason: String = "Why." } -> [];
    /// When the CLI runs a repository's set-up.
    Setup SetupInput {
        trigger: String = "What caused it, such as `init` or `maintenance`."
    } -> ["additionalContext"];
    /// Before a compaction.
    PreCompact PreCompactInput {
        trigger: String = "What caused it, such as `manual` or `auto`.",
        custom_instructions: Option<String> = "What the summary is asked to keep."
    } -> [];
    /// After a compaction.
    PostCompact PostCompactInput {
        trigger: String = "What caused it, such as `manual` or `auto`.",
        compact_summary: String = "The summary."
    } -> [];
    /// Before the model is changed.
    PreModelSwitch PreModelSwitchInput {
        from_model: String = "The model before.",
        to_model: String = "The model after.",
        source: String = "What caused it, such as `command`, `picker` or `sdk`."
    } -> ["permissionDecision", "permissionDecisionReason"];
    /// After the model was changed.
    PostModelSwitch PostModelSwitchInput {
        from_model: String = "The model before.",
        to_model: String = "The model after.",
        source: String = "What caused it, such as `command`, `picker`, `sdk`, `auto` or `resume`."
    } -> ["additionalContext"];
    /// When a teammate runs out of work.
    TeammateIdle TeammateIdleInput {
        teammate_name: String = "The teammate.",
        team_name: String = "Its team."
    } -> [];
    /// When an entry is added to the task list.
    TaskCreated TaskCreatedInput {
        task_id: String = "The entry's id.",
        task_subject: String = "Its title.",
        task_description: Option<String> = "Its details."
    } -> [];
    /// When an entry of the task list is marked done.
    TaskCompleted TaskCompletedInput {
        task_id: String = "The entry's id.",
        task_subject: String = "Its title.",
        task_description: Option<String> = "Its details."
    } -> [];
    /// When an MCP server asks the user for something.
    Elicitation ElicitationInput {
        mcp_server_name: String = "The server's name.",
        message: String = "Its text.",
        url: Option<String> = "An address for the user to open.",
        requested_schema: Option<Value> = "The JSON Schema of the form."
    } -> ["action", "content"];
    /// When that request has been answered.
    ElicitationResult ElicitationResultInput {
        mcp_server_name: String = "The server's name.",
        action: String = "`accept`, `decline` or `cancel`.",
        content: Option<Value> = "The form's values."
    } -> ["action", "content"];
    /// When a settings file or a skill changes.
    ConfigChange ConfigChangeInput {
        source: String = "What caused it, such as `user_settings`, `project_settings`, `local_settings`, `policy_settings` or `skills`.",
        file_path: Option<String> = "The file."
    } -> [];
    /// When a CLAUDE.md or a rules file is loaded.
    InstructionsLoaded InstructionsLoadedInput {
        file_path: String = "The file.",
        memory_type: String = "Whose instructions they are, such as `User`, `Project`, `Local` or `Managed`.",
        load_reason: String = "Why they were loaded."
    } -> [];
    /// When a worktree is wanted. The hook makes it.
    WorktreeCreate WorktreeCreateInput { name: String = "The worktree's name." } -> ["worktreePath"];
    /// When a worktree is to be removed.
    WorktreeRemove WorktreeRemoveInput { worktree_path: String = "Its directory." } -> [];
    /// When the working directory changes.
    CwdChanged CwdChangedInput {
        old_cwd: String = "The directory before.",
        new_cwd: String = "The directory after."
    } -> ["watchPaths"];
    /// When a watched file changes.
    FileChanged FileChangedInput {
        file_path: String = "The file.",
        event: String = "What happened to it, such as `change`, `add` or `unlink`."
    } -> ["watchPaths"];
    /// When a working directory is added.
    DirectoryAdded DirectoryAddedInput {
        directory: String = "The directory.",
        source: String = "What caused it, such as `slash_command` or `register_repo_root`."
    } -> [];
}

/// A hook's verdict on what is about to happen.
#[choice]
pub enum HookDecision {
    /// It may happen.
    Approve,
    /// It does not happen.
    Block,
}

/// A hook's verdict on a call.
#[choice]
pub enum PermissionDecision {
    /// It runs without a question.
    Allow,
    /// It does not run.
    Deny,
    /// It asks for permission.
    Ask,
    /// The CLI's `defer`, which postpones the call.
    Defer,
}

/// What a hook callback returns. If nothing is set, the hook has no effect.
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
    /// The fields that only some events accept. A field that this event does not accept is an error.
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

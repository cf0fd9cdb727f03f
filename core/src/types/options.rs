use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde_json::Value;
use towline_macros::input;

use super::*;

mod methods;

pub(crate) use methods::on;

/// The narrowest thing that an option can be set on. A field states it with `#[option(scope = ...)]`.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum OptionScope {
    Client,
    /// A conversation, and only when it is opened: the option picks or names it.
    Origin,
    Conversation,
    /// The default.
    Turn,
    /// Even a message that joins a running turn.
    Message,
}

/// What a field of `Options` states in `#[option(...)]`. `merge = add` there makes its values add up.
pub(crate) struct OptionProperties {
    pub name: &'static str,
    pub scope: OptionScope,
    /// `cold_start`: a process that was started ahead of time would not behave like a new one.
    pub needs_cold_start: bool,
    /// `terminal`: the interactive UI honours it.
    #[cfg_attr(not(feature = "terminal"), expect(dead_code))]
    pub works_in_terminal: bool,
}

/// How to run Claude Code. With nothing set, Towline behaves like `claude -p`.
///
/// A call's options replace the client's field by field, for that call alone. `env` is merged, and guards add up:
/// hooks, `disallowed_tools`, `disabled_mcp_servers`, and the deny rules, ask rules and hooks in `settings`.
#[input(options)]
pub struct Options {
    // The process.
    /// The `claude` to run. Otherwise `CLAUDE_CLI`, then PATH, then the usual install locations.
    #[option(terminal)]
    pub executable: Option<PathBuf>,
    /// The directory that Claude works in. Defaults to the host's, or to a resumed conversation's own if that exists.
    #[option(terminal)]
    pub cwd: Option<PathBuf>,
    /// Where Claude Code keeps its settings, login and transcripts, in place of `CLAUDE_CONFIG_DIR` or `~/.claude`.
    #[option(scope = conversation, terminal)]
    pub config_dir: Option<PathBuf>,
    /// Variables added to the CLI's environment. They win over the `env` of settings. A null value removes one.
    #[option(merge = add, terminal)]
    pub env: Option<BTreeMap<String, Option<String>>>,
    /// Whether the CLI starts from the host's environment. Defaults to true.
    #[option(terminal)]
    pub inherit_env: Option<bool>,
    /// A command that reaches the place where the CLI runs, such as `docker exec -i box` or `ssh host`.
    /// That place needs `sh`; `executable`, `cwd`, `env` and other paths then apply there.
    #[option(cold_start)]
    pub command_prefix: Option<Vec<String>>,
    /// Flags that Towline has no option for, without the dashes. A null value gives a bare flag.
    #[option(cold_start, terminal)]
    pub extra_args: Option<BTreeMap<String, Option<String>>>,
    /// Refuse to send a prompt unless this is who pays for it.
    pub require_billing: Option<Billing>,

    // What goes with the prompt.
    /// Data sent after the prompt, like text piped into `claude -p`.
    #[option(scope = message)]
    pub input: Option<String>,
    /// Images and PDFs sent with the prompt.
    #[option(scope = message)]
    pub attachments: Option<Vec<Attachment>>,
    /// Let the CLI act on `@path` and `/command` in the prompt and the input. Defaults to false.
    #[option(scope = message, terminal)]
    pub expand: Option<bool>,
    /// Who wrote the prompt. Set `human` for what a person typed; the CLI treats other prompts as unattributed.
    #[option(scope = message)]
    pub origin: Option<PromptOrigin>,
    /// A JSON Schema that the answer must meet. The value arrives in the result's `structured`.
    pub schema: Option<Value>,

    // The model.
    /// An alias such as `sonnet`, or a model's full name.
    #[option(terminal)]
    pub model: Option<String>,
    /// Models to try, separated by commas, when `model` is unavailable. Without it there is no fallback.
    #[option(terminal)]
    pub fallback_model: Option<String>,
    /// How hard the model works.
    #[option(terminal)]
    pub effort_level: Option<Effort>,
    /// Whether and how long the model thinks before it answers.
    #[option(terminal)]
    pub thinking: Option<Thinking>,
    /// Beta headers for the API. They need an API key.
    #[option(terminal)]
    pub betas: Option<Vec<String>>,
    /// The context size in tokens, at least 100,000, at which the conversation is compacted.
    #[option(terminal)]
    pub autocompact: Option<u32>,

    // The system prompt.
    /// Replaces Claude Code's system prompt.
    #[option(terminal)]
    pub system_prompt: Option<String>,
    /// Replaces Claude Code's system prompt with a file's text.
    #[option(terminal)]
    pub system_prompt_file: Option<PathBuf>,
    /// Added to the end of the system prompt.
    #[option(terminal)]
    pub append_system_prompt: Option<String>,
    /// A file whose text is added to the end of the system prompt.
    #[option(terminal)]
    pub append_system_prompt_file: Option<PathBuf>,
    /// Whether a resumed conversation keeps the system prompt that it began with.
    /// By default it does, unless a system prompt option is set.
    #[option(terminal)]
    pub system_prompt_snapshot: Option<bool>,
    /// Move the per-machine parts of the default system prompt into the first message, for better caching.
    #[option(terminal)]
    pub exclude_dynamic_sections: Option<bool>,
    /// Replaces the workflow that plan mode describes to the model.
    pub plan_mode_instructions: Option<String>,

    // Tools and permissions.
    /// The built-in tools that exist. An empty list means none.
    #[option(terminal)]
    pub tools: Option<Vec<String>>,
    /// Rules for calls that run without asking, such as `Read` or `Bash(npm test)`.
    #[option(terminal)]
    pub allowed_tools: Option<Vec<String>>,
    /// Rules for calls that never run.
    #[option(merge = add, terminal)]
    pub disallowed_tools: Option<Vec<String>>,
    /// Sends the model's calls of one tool name to another tool.
    pub tool_aliases: Option<BTreeMap<String, String>>,
    /// How calls that no rule covers are treated.
    #[option(terminal)]
    pub permission_mode: Option<PermissionMode>,
    /// Skip every permission check: the same as the mode `bypassPermissions`.
    #[option(terminal)]
    pub dangerously_skip_permissions: Option<bool>,
    /// Allow a later switch to the mode `bypassPermissions`.
    #[option(terminal)]
    pub allow_dangerously_skip_permissions: Option<bool>,
    /// An MCP tool that answers permission prompts.
    pub permission_prompt_tool: Option<String>,
    /// Who answers permission prompts.
    pub permission_prompts: Option<PermissionPrompts>,
    /// In the mode `auto`, ask when the CLI cannot check a call itself.
    pub ask_when_auto_mode_cannot_check: Option<bool>,
    /// More directories that tools may reach.
    #[option(terminal)]
    pub additional_dirs: Option<Vec<PathBuf>>,
    /// The sandbox for commands.
    #[option(terminal)]
    pub sandbox: Option<Sandbox>,
    /// Remove the tools that run code, and ignore user, project and local settings.
    #[option(terminal)]
    pub restricted: Option<bool>,
    /// Give Claude the SendUserMessage tool.
    #[option(terminal)]
    pub brief: Option<bool>,
    /// Turn Claude in Chrome on or off.
    #[option(cold_start, terminal)]
    pub chrome: Option<bool>,
    /// Connect to the IDE, if exactly one is available.
    #[option(cold_start, terminal)]
    pub ide: Option<bool>,
    /// The format of the previews that come with Claude's questions.
    #[option(terminal)]
    pub question_preview_format: Option<PreviewFormat>,

    // Extensions.
    /// MCP servers by name. One that fails to connect is an error.
    #[option(terminal)]
    pub mcp_servers: Option<BTreeMap<String, McpServer>>,
    /// Files in the format of `.mcp.json`.
    #[option(terminal)]
    pub mcp_config: Option<Paths>,
    /// Use no MCP servers but those given here.
    #[option(terminal)]
    pub strict_mcp_config: Option<bool>,
    /// MCP servers, from any source, whose tools may not be called.
    #[option(merge = add, terminal)]
    pub disabled_mcp_servers: Option<Vec<String>>,
    /// Subagents by name.
    pub agents: Option<BTreeMap<String, AgentDefinition>>,
    /// The agent that leads the conversation. One turn cannot change it.
    #[option(scope = conversation, cold_start, terminal)]
    pub agent: Option<String>,
    /// Shell commands to run at hook events, by event name.
    #[option(merge = add, terminal)]
    pub hooks: Option<BTreeMap<String, Vec<CommandHookMatcher>>>,
    /// Plugins for this conversation.
    #[option(cold_start, terminal)]
    pub plugins: Option<Vec<Plugin>>,
    /// The skills that Claude may use. An empty list means none.
    pub skills: Option<Vec<String>>,
    /// Turn off all skills and commands.
    #[option(terminal)]
    pub disable_slash_commands: Option<bool>,
    /// Files for the CLI to download at start-up, each as `file_id:relative_path`.
    #[option(scope = origin, terminal)]
    pub files: Option<Vec<String>>,

    // Settings.
    /// Settings, as in `settings.json`, that outrank the user's and the project's.
    #[option(merge = add, terminal)]
    pub settings: Option<JsonObject>,
    /// The same from a file.
    #[option(terminal)]
    pub settings_file: Option<PathBuf>,
    /// Settings for the policy tier, which nothing else can loosen.
    #[option(merge = add)]
    pub managed_settings: Option<JsonObject>,
    /// The settings files to load. An empty list loads none, and no CLAUDE.md.
    #[option(terminal)]
    pub setting_sources: Option<Vec<SettingSource>>,
    /// The directory to read project settings from, in place of `cwd`.
    #[option(cold_start)]
    pub project_config_root: Option<PathBuf>,
    /// Leave out what this machine or an enclosing repository would add. The login and managed policy stay.
    #[option(terminal)]
    pub hermetic: Option<Hermetic>,
    /// The CLI's minimal mode. It ignores a subscription's login, so it needs an API key.
    pub bare: Option<bool>,
    /// Turn off all customisations.
    pub safe_mode: Option<bool>,

    // Which conversation.
    /// The id or name of a stored conversation to go on with.
    #[option(scope = origin, terminal)]
    pub resume: Option<String>,
    /// Any text that stands for one conversation, which is resumed if it exists and created if not.
    #[option(scope = origin)]
    pub session_key: Option<String>,
    /// Go on with the latest conversation in `cwd`, or start one if there is none.
    #[option(scope = origin, terminal)]
    pub continue_session: Option<bool>,
    /// Go on with the conversation linked to this pull request, by number or URL.
    #[option(scope = origin, terminal)]
    pub from_pr: Option<String>,
    /// Go on in a copy, and leave the resumed conversation as it is.
    #[option(scope = origin, terminal)]
    pub fork: Option<bool>,
    /// The UUID for a new conversation or a fork.
    #[option(scope = origin, terminal)]
    pub session_id: Option<String>,
    /// Resume only up to the message with this UUID.
    #[option(scope = origin)]
    pub resume_session_at: Option<String>,
    /// With `resume_session_at`: refuse unless all that is dropped belongs to the turn with this UUID.
    #[option(scope = origin)]
    pub resume_drops_turn: Option<String>,
    /// Let this login resume a conversation that another account began.
    pub allow_account_switch: Option<bool>,
    /// A display name for the conversation.
    #[option(scope = origin, terminal)]
    pub name: Option<String>,
    /// Store nothing on disk. The conversation then cannot be resumed.
    #[option(scope = conversation)]
    pub no_session_persistence: Option<bool>,
    /// Work in a git worktree: its name, or true for a generated one.
    #[option(scope = origin, terminal)]
    pub worktree: Option<Worktree>,
    /// Keep copies of edited files, so that `rewind_files` can restore them.
    pub enable_file_checkpointing: Option<bool>,

    // Limits.
    /// The most model round trips for one prompt.
    pub max_turns: Option<u32>,
    /// The most dollars for one query, or for all the turns of one session.
    pub max_budget: Option<f64>,
    /// A number of tokens that the model is told to pace itself by.
    pub task_budget: Option<u32>,
    /// The longest that a call may take, waiting included. No limit by default.
    #[option(scope = message, terminal)]
    pub timeout: Option<Duration>,
    /// The longest that the CLI may take to start. Defaults to 60 seconds.
    #[option(terminal)]
    pub startup_timeout: Option<Duration>,
    /// The longest that the CLI may be silent in a turn, unless it waits for the host. Defaults to 15 minutes.
    #[option(terminal)]
    pub stall_timeout: Option<Duration>,
    /// How long an unused process is kept, whether a session's or a spare. Defaults to 5 minutes.
    pub idle_timeout: Option<Duration>,
    /// How long a turn goes on after its UI message stream was closed, so that the page can reconnect. Defaults to 5 seconds.
    #[option(scope = message)]
    pub reconnect_timeout: Option<Duration>,
    /// Whether a turn lasts until the background subagents that it started have finished.
    /// Defaults to true, except in a chat.
    pub wait_for_subagents: Option<bool>,
    /// How often to repeat a turn after a transient failure. Defaults to 0; the CLI retries API calls itself.
    pub retries: Option<u32>,
    /// The wait before the first repeat, doubled for each later one. Defaults to 1 second.
    pub retry_delay: Option<Duration>,
    /// The longest wait before a repeat. A limit that resets later is not waited for. Defaults to 60 seconds.
    pub retry_max_delay: Option<Duration>,
    /// Declares that a turn is safe to repeat even though a tool has run in it.
    pub retry_after_tools: Option<bool>,
    /// Names a turn of a conversation in a `session_store`, so that it is safe to send again. If it had finished, the
    /// stored result is returned. If not, it starts over, unless a tool may have run in it.
    pub turn_key: Option<String>,
    /// How long a silent machine keeps its claim on a conversation in a `session_store`. Defaults to 30 seconds.
    pub claim_timeout: Option<Duration>,

    // The whole client.
    /// The most CLI processes at once. Defaults to 32. Only for the client.
    #[option(scope = client)]
    pub max_processes: Option<u32>,
    /// Dollars shared by everything that the client runs. Only for the client.
    #[option(scope = client)]
    pub budget: Option<f64>,
    /// How many processes a client that is used repeatedly keeps ready. By default it follows demand. Only for the client.
    #[option(scope = client)]
    pub spares: Option<u32>,
    /// With false, no process is kept between turns: no spares, no reuse, and sessions resume each time.
    pub use_sdk: Option<bool>,

    // Events.
    /// Whether text arrives token by token, rather than block by block. Defaults to true.
    pub include_partial_messages: Option<bool>,
    /// Report the start and the end of command hooks as events.
    pub include_hook_events: Option<bool>,
    /// Add a `raw` event for every line that the CLI writes.
    pub include_raw: Option<bool>,
    /// Stream subagents' text and thinking too.
    pub forward_subagent_text: Option<bool>,
    /// Echo each prompt as a `user` event.
    pub replay_user_messages: Option<bool>,
    /// Have the CLI suggest a next prompt after each turn.
    pub prompt_suggestions: Option<bool>,
    /// Have the CLI summarise what running subagents do.
    pub agent_progress_summaries: Option<bool>,
    /// Let background subagents outlive an interrupt; `stop_task` ends them.
    pub per_task_stop_affordance: Option<bool>,
    /// Turn on the CLI's debug log.
    pub debug: Option<bool>,
    /// The categories for the debug log, such as `hooks,mcp`.
    pub debug_filter: Option<String>,
    /// Write the CLI's debug log to this file.
    #[option(cold_start, terminal)]
    pub debug_file: Option<PathBuf>,

    // Tracing.
    /// Put prompts, answers, and the arguments and results of tools in spans and telemetry records.
    #[option(scope = message)]
    pub trace_content: Option<bool>,
    /// The W3C `traceparent` of the span that the turn is part of. It is not needed where OpenTelemetry is set up.
    #[option(scope = message)]
    pub traceparent: Option<String>,

    // The host's own code. Each binding spells these in its own way.
    /// Decides each call that would ask for permission, and each call of an in-process tool that is not allowed by name.
    #[serde(skip)]
    #[option(terminal)]
    pub can_use_tool: Option<Callback<PermissionRequest, Decision>>,
    /// Functions to run at hook events.
    #[serde(skip)]
    #[option(merge = add, terminal)]
    pub hook_callbacks: Option<Vec<Hook>>,
    /// Functions that Claude may call as tools.
    #[serde(skip)]
    pub functions: Option<Vec<Tool>>,
    /// The same, grouped as in-process MCP servers by name.
    #[serde(skip)]
    pub tool_servers: Option<BTreeMap<String, Vec<Tool>>>,
    /// Checks an answer that meets `schema`. It returns what is wrong, if anything is.
    #[serde(skip)]
    pub check_output: Option<Callback<Value, Option<String>>>,
    /// Receives a record for each span that ends, and for each warning.
    #[serde(skip)]
    #[option(scope = message)]
    pub on_telemetry: Option<Callback<TelemetryRecord, ()>>,
    /// Gives the W3C `traceparent` of the current `tracing` span. It runs in each turn's span, for the turn's commands.
    #[serde(skip)]
    #[option(scope = message)]
    pub current_traceparent: Option<Callback<(), Option<String>>>,
    #[serde(skip)]
    #[option(scope = message)]
    pub(crate) tracer: Option<Tracer>,
    /// Receives each line that the CLI writes to its standard error, without the line break.
    #[serde(skip)]
    pub stderr: Option<Callback<String, ()>>,
    /// Starts the CLI in place of Towline.
    #[serde(skip)]
    #[option(cold_start)]
    pub spawn: Option<Callback<SpawnRequest, SpawnExit>>,
    /// Keeps each conversation in this store too, so that any machine can resume it.
    #[serde(skip)]
    #[option(scope = conversation)]
    pub session_store: Option<AnySessionStore>,
    /// Answers prompts in place of the CLI, so that no process is started.
    #[serde(skip)]
    #[option(cold_start)]
    pub executor: Option<Callback<Execution, QueryResult>>,
    /// A binding's number for the type of its own that `schema` was derived from.
    #[serde(skip)]
    pub(crate) schema_id: Option<u64>,
    /// The call that opened the conversation. A turn's own travels with its prompt instead.
    #[serde(skip)]
    #[option(scope = message, terminal)]
    pub(crate) call_site: Option<CallSite>,
}

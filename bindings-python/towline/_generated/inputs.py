# Written by `cargo xtask generate` from the core's types. Do not edit.
from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any, ClassVar, Final, Generic, Literal, TypeAlias, TypedDict

from .._record import ErrorRecord, Record, Structured
from .results import (
    StrPath,
    PermissionMode,
)
from .records import (
    Billing,
    SessionMessageType,
)

if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from datetime import timedelta

    from typing_extensions import Required

    from .._store_protocol import SessionStore

_new = object.__new__


PromptOrigin: TypeAlias = Literal["human"]
"""Who wrote a prompt. The CLI accepts no other origin from a host."""


Effort: TypeAlias = Literal["low", "medium", "high", "xhigh", "max"]
"""How hard the model works."""


ThinkingMode: TypeAlias = Literal["adaptive", "enabled", "disabled"]
"""Whether the model thinks before it answers."""


ThinkingDisplay: TypeAlias = Literal["summarized", "omitted"]
"""How thinking is shown."""


PermissionPrompts: TypeAlias = Literal["host", "none"]
"""Who answers permission prompts."""


PreviewFormat: TypeAlias = Literal["markdown", "html"]
"""The format of a preview that comes with a question."""


McpTransport: TypeAlias = Literal["stdio", "http", "sse"]
"""How an MCP server is reached."""


SettingSource: TypeAlias = Literal["user", "project", "local"]
"""A kind of settings file."""


PluginSource: TypeAlias = Literal["local", "url"]
"""Where a plugin comes from."""


HermeticScope: TypeAlias = Literal["full", "folder", "project"]
"""How much of the machine's configuration is left out."""


Delivery: TypeAlias = Literal["queue", "steer", "now"]
"""When a chat's message reaches Claude."""


HookEvent: TypeAlias = Literal["PreToolUse", "PostToolUse", "PostToolUseFailure", "PostToolBatch", "PermissionRequest", "PermissionDenied", "PreSkillShellCommand", "UserPromptSubmit", "UserPromptExpansion", "MessageDisplay", "Notification", "Stop", "StopFailure", "Interrupt", "SubagentStart", "SubagentStop", "SessionStart", "SessionEnd", "Setup", "PreCompact", "PostCompact", "PreModelSwitch", "PostModelSwitch", "TeammateIdle", "TaskCreated", "TaskCompleted", "Elicitation", "ElicitationResult", "ConfigChange", "InstructionsLoaded", "WorktreeCreate", "WorktreeRemove", "CwdChanged", "FileChanged", "DirectoryAdded"]
"""A moment at which hooks run."""


HookDecision: TypeAlias = Literal["approve", "block"]
"""A hook's verdict on what is about to happen."""


PermissionDecision: TypeAlias = Literal["allow", "deny", "ask", "defer"]
"""A hook's verdict on a call."""


ConfigScope: TypeAlias = Literal["user", "project", "local"]
"""Where a server, a plugin or a marketplace is configured."""


HistoryView: TypeAlias = Literal["full", "context", "file"]
"""Which of a transcript's entries make up the conversation."""


MessageRole: TypeAlias = Literal["user", "assistant"]
"""Who said a message."""


class DataOptions(TypedDict, total=False):
    """How to run Claude Code. With nothing set, Towline behaves like `claude -p`.

    A call's options replace the client's field by field, for that call alone. `env` is merged, and guards add up:
    hooks, `disallowed_tools`, `disabled_mcp_servers`, and the deny rules, ask rules and hooks in `settings`.
    """

    executable: StrPath | None
    """The `claude` to run. Otherwise `CLAUDE_CLI`, then PATH, then the usual install locations."""
    cwd: StrPath | None
    """The directory that Claude works in. Defaults to the host's, or to a resumed conversation's own if that exists."""
    config_dir: StrPath | None
    """Where Claude Code keeps its settings, login and transcripts, in place of `CLAUDE_CONFIG_DIR` or `~/.claude`."""
    env: Mapping[str, str | None] | None
    """Variables added to the CLI's environment. They win over the `env` of settings. A null value removes one."""
    inherit_env: bool | None
    """Whether the CLI starts from the host's environment. Defaults to true."""
    command_prefix: Sequence[str] | None
    """A command that reaches the place where the CLI runs, such as `docker exec -i box` or `ssh host`.
    That place needs `sh`; `executable`, `cwd`, `env` and other paths then apply there.
    """
    extra_args: Mapping[str, str | None] | None
    """Flags that Towline has no option for, without the dashes. A null value gives a bare flag."""
    require_billing: Billing | None
    """Refuse to send a prompt unless this is who pays for it."""
    input: str | None
    """Data sent after the prompt, like text piped into `claude -p`."""
    expand: bool | None
    """Let the CLI act on `@path` and `/command` in the prompt and the input. Defaults to false."""
    origin: PromptOrigin | None
    """Who wrote the prompt. Set `human` for what a person typed; the CLI treats other prompts as unattributed."""
    model: str | None
    """An alias such as `sonnet`, or a model's full name."""
    fallback_model: str | None
    """Models to try, separated by commas, when `model` is unavailable. Without it there is no fallback."""
    effort_level: Effort | None
    """How hard the model works."""
    thinking: Thinking | None
    """Whether and how long the model thinks before it answers."""
    betas: Sequence[str] | None
    """Beta headers for the API. They need an API key."""
    autocompact: int | None
    """The context size in tokens, at least 100,000, at which the conversation is compacted."""
    system_prompt: str | None
    """Replaces Claude Code's system prompt."""
    system_prompt_file: StrPath | None
    """Replaces Claude Code's system prompt with a file's text."""
    append_system_prompt: str | None
    """Added to the end of the system prompt."""
    append_system_prompt_file: StrPath | None
    """A file whose text is added to the end of the system prompt."""
    system_prompt_snapshot: bool | None
    """Whether a resumed conversation keeps the system prompt that it began with.
    By default it does, unless a system prompt option is set.
    """
    exclude_dynamic_sections: bool | None
    """Move the per-machine parts of the default system prompt into the first message, for better caching."""
    plan_mode_instructions: str | None
    """Replaces the workflow that plan mode describes to the model."""
    tools: Sequence[str] | None
    """The built-in tools that exist. An empty list means none."""
    allowed_tools: Sequence[str] | None
    """Rules for calls that run without asking, such as `Read` or `Bash(npm test)`."""
    disallowed_tools: Sequence[str] | None
    """Rules for calls that never run."""
    tool_aliases: Mapping[str, str] | None
    """Sends the model's calls of one tool name to another tool."""
    permission_mode: PermissionMode | None
    """How calls that no rule covers are treated."""
    dangerously_skip_permissions: bool | None
    """Skip every permission check: the same as the mode `bypassPermissions`."""
    allow_dangerously_skip_permissions: bool | None
    """Allow a later switch to the mode `bypassPermissions`."""
    permission_prompt_tool: str | None
    """An MCP tool that answers permission prompts."""
    permission_prompts: PermissionPrompts | None
    """Who answers permission prompts."""
    ask_when_auto_mode_cannot_check: bool | None
    """In the mode `auto`, ask when the CLI cannot check a call itself."""
    additional_dirs: Sequence[StrPath] | None
    """More directories that tools may reach."""
    sandbox: Sandbox | None
    """The sandbox for commands."""
    restricted: bool | None
    """Remove the tools that run code, and ignore user, project and local settings."""
    brief: bool | None
    """Give Claude the SendUserMessage tool."""
    chrome: bool | None
    """Turn Claude in Chrome on or off."""
    ide: bool | None
    """Connect to the IDE, if exactly one is available."""
    question_preview_format: PreviewFormat | None
    """The format of the previews that come with Claude's questions."""
    mcp_config: Paths | None
    """Files in the format of `.mcp.json`."""
    strict_mcp_config: bool | None
    """Use no MCP servers but those given here."""
    disabled_mcp_servers: Sequence[str] | None
    """MCP servers, from any source, whose tools may not be called."""
    agents: Mapping[str, AgentDefinition] | None
    """Subagents by name."""
    agent: str | None
    """The agent that leads the conversation. One turn cannot change it."""
    hooks: Mapping[str, Sequence[CommandHookMatcher]] | None
    """Shell commands to run at hook events, by event name."""
    plugins: Sequence[Plugin] | None
    """Plugins for this conversation."""
    skills: Sequence[str] | None
    """The skills that Claude may use. An empty list means none."""
    disable_slash_commands: bool | None
    """Turn off all skills and commands."""
    files: Sequence[str] | None
    """Files for the CLI to download at start-up, each as `file_id:relative_path`."""
    settings: Mapping[str, Any] | None
    """Settings, as in `settings.json`, that outrank the user's and the project's."""
    settings_file: StrPath | None
    """The same from a file."""
    managed_settings: Mapping[str, Any] | None
    """Settings for the policy tier, which nothing else can loosen."""
    setting_sources: Sequence[SettingSource] | None
    """The settings files to load. An empty list loads none, and no CLAUDE.md."""
    project_config_root: StrPath | None
    """The directory to read project settings from, in place of `cwd`."""
    hermetic: Hermetic | None
    """Leave out what this machine or an enclosing repository would add. The login and managed policy stay."""
    bare: bool | None
    """The CLI's minimal mode. It ignores a subscription's login, so it needs an API key."""
    safe_mode: bool | None
    """Turn off all customisations."""
    resume: str | None
    """The id or name of a stored conversation to go on with."""
    session_key: str | None
    """Any text that stands for one conversation, which is resumed if it exists and created if not."""
    continue_session: bool | None
    """Go on with the latest conversation in `cwd`, or start one if there is none."""
    from_pr: str | None
    """Go on with the conversation linked to this pull request, by number or URL."""
    fork: bool | None
    """Go on in a copy, and leave the resumed conversation as it is."""
    session_id: str | None
    """The UUID for a new conversation or a fork."""
    resume_session_at: str | None
    """Resume only up to the message with this UUID."""
    resume_drops_turn: str | None
    """With `resume_session_at`: refuse unless all that is dropped belongs to the turn with this UUID."""
    allow_account_switch: bool | None
    """Let this login resume a conversation that another account began."""
    name: str | None
    """A display name for the conversation."""
    no_session_persistence: bool | None
    """Store nothing on disk. The conversation then cannot be resumed."""
    worktree: Worktree | None
    """Work in a git worktree: its name, or true for a generated one."""
    enable_file_checkpointing: bool | None
    """Keep copies of edited files, so that `rewind_files` can restore them."""
    max_turns: int | None
    """The most model round trips for one prompt."""
    max_budget: float | None
    """The most dollars for one query, or for all the turns of one session."""
    task_budget: int | None
    """A number of tokens that the model is told to pace itself by."""
    timeout: float | timedelta | None
    """The longest that a call may take, waiting included. No limit by default."""
    startup_timeout: float | timedelta | None
    """The longest that the CLI may take to start. Defaults to 60 seconds."""
    stall_timeout: float | timedelta | None
    """The longest that the CLI may be silent in a turn, unless it waits for the host. Defaults to 15 minutes."""
    idle_timeout: float | timedelta | None
    """How long an unused process is kept, whether a session's or a spare. Defaults to 5 minutes."""
    reconnect_timeout: float | timedelta | None
    """How long a turn goes on after its UI message stream was closed, so that the page can reconnect. Defaults to 5 seconds."""
    wait_for_subagents: bool | None
    """Whether a turn lasts until the background subagents that it started have finished.
    Defaults to true, except in a chat.
    """
    retries: int | None
    """How often to repeat a turn after a transient failure. Defaults to 0; the CLI retries API calls itself."""
    retry_delay: float | timedelta | None
    """The wait before the first repeat, doubled for each later one. Defaults to 1 second."""
    retry_max_delay: float | timedelta | None
    """The longest wait before a repeat. A limit that resets later is not waited for. Defaults to 60 seconds."""
    retry_after_tools: bool | None
    """Declares that a turn is safe to repeat even though a tool has run in it."""
    turn_key: str | None
    """Names a turn of a conversation in a `session_store`, so that it is safe to send again. If it had finished, the
    stored result is returned. If not, it starts over, unless a tool may have run in it.
    """
    claim_timeout: float | timedelta | None
    """How long a silent machine keeps its claim on a conversation in a `session_store`. Defaults to 30 seconds."""
    max_processes: int | None
    """The most CLI processes at once. Defaults to 32. Only for the client."""
    budget: float | None
    """Dollars shared by everything that the client runs. Only for the client."""
    spares: int | None
    """How many processes a client that is used repeatedly keeps ready. By default it follows demand. Only for the client."""
    use_sdk: bool | None
    """With false, no process is kept between turns: no spares, no reuse, and sessions resume each time."""
    include_partial_messages: bool | None
    """Whether text arrives token by token, rather than block by block. Defaults to true."""
    include_hook_events: bool | None
    """Report the start and the end of command hooks as events."""
    include_raw: bool | None
    """Add a `raw` event for every line that the CLI writes."""
    forward_subagent_text: bool | None
    """Stream subagents' text and thinking too."""
    replay_user_messages: bool | None
    """Echo each prompt as a `user` event."""
    prompt_suggestions: bool | None
    """Have the CLI suggest a next prompt after each turn."""
    agent_progress_summaries: bool | None
    """Have the CLI summarise what running subagents do."""
    per_task_stop_affordance: bool | None
    """Let background subagents outlive an interrupt; `stop_task` ends them."""
    debug: bool | None
    """Turn on the CLI's debug log."""
    debug_filter: str | None
    """The categories for the debug log, such as `hooks,mcp`."""
    debug_file: StrPath | None
    """Write the CLI's debug log to this file."""
    trace_content: bool | None
    """Put prompts, answers, and the arguments and results of tools in spans and telemetry records."""
    traceparent: str | None
    """The W3C `traceparent` of the span that the turn is part of. It is not needed where OpenTelemetry is set up."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class Attachment(TypedDict, total=False):
    """A PNG, JPEG, GIF, WebP or PDF of up to 32 MB, from a file or from memory. Its type is detected from its bytes."""

    path: StrPath | None
    """A file on the host, relative to `cwd`."""
    data: str | None
    """The bytes, in base64."""


class Thinking(TypedDict, total=False):
    """Whether and how long the model thinks. Some models always think, or take no budget. They think adaptively, and
    Towline logs a warning.
    """

    type: Required[ThinkingMode]
    """Whether the model thinks."""
    budget_tokens: int | None
    """The most tokens to think for. Only with `enabled`."""
    display: ThinkingDisplay | None
    """How thinking is shown."""


class Sandbox(TypedDict, total=False):
    """The sandbox for commands, as under `sandbox` in `settings.json`."""

    enabled: bool | None
    """Turn it on."""
    fail_if_unavailable: bool | None
    """Fail, rather than run commands without it. Defaults to true."""
    auto_allow_bash_if_sandboxed: bool | None
    """Run sandboxed commands without asking."""
    allow_unsandboxed_commands: bool | None
    """Let the model ask to run a command outside it."""
    excluded_commands: Sequence[str] | None
    """Commands that always run outside it."""
    enable_weaker_nested_sandbox: bool | None
    """Use the weaker sandbox that works inside a container."""
    network: Mapping[str, Any] | None
    """Network rules, with the keys of `settings.json`, such as `allowedDomains`."""
    filesystem: Mapping[str, Any] | None
    """File rules, with the keys of `settings.json`, such as `denyRead`."""


class McpServer(TypedDict, total=False):
    """An MCP server: a `command` to start, or a `url` to call."""

    type: McpTransport | None
    """Defaults to `stdio` with a command and to `http` with a URL."""
    command: str | None
    """The program to start."""
    args: Sequence[str] | None
    """Its arguments."""
    env: Mapping[str, str] | None
    """Its environment variables."""
    url: str | None
    """The address to call."""
    headers: Mapping[str, str] | None
    """Headers for each call."""
    timeout: int | None
    """The time limit for one tool call, in milliseconds, as in `.mcp.json`."""
    always_load: bool | None
    """Show its tools to the model at once, rather than behind tool search."""


class AgentDefinition(TypedDict, total=False):
    """A subagent that Claude can hand work to."""

    description: Required[str]
    """When Claude should use it."""
    prompt: str | None
    """Its system prompt. Defaults to the description."""
    tools: Sequence[str] | None
    """Its tools. Defaults to all."""
    disallowed_tools: Sequence[str] | None
    """Tools that it may not use."""
    model: str | None
    """Its model. Defaults to the conversation's."""
    effort: Effort | None
    """How hard its model works."""
    permission_mode: PermissionMode | None
    """Its permission mode."""
    mcp_servers: Sequence[Any] | None
    """Its MCP servers: names, or objects that map a name to a server."""
    skills: Sequence[str] | None
    """Skills to load into its context."""
    initial_prompt: str | None
    """Its first message when it is the conversation's main agent."""
    max_turns: int | None
    """The most model round trips."""
    auto_compact_window: int | None
    """The context size in tokens at which it compacts."""
    background: bool | None
    """Whether it runs in the background."""
    omit_claude_md: bool | None
    """Leave CLAUDE.md out of its context."""
    memory: SettingSource | None
    """Where it keeps its memory."""
    observer: str | None
    """An agent that watches it."""
    observer_message: str | None
    """What that agent is told."""


class CommandHookMatcher(TypedDict, total=False):
    """Shell commands for one hook event."""

    matcher: str | None
    """A pattern for the tool's name, or for whatever else the event is matched on. Defaults to everything."""
    hooks: Required[Sequence[CommandHook]]
    """The commands."""


class CommandHook(TypedDict, total=False):
    """A shell command that gets the hook's input as JSON on stdin."""

    type: str | None
    """The CLI's kind of hook. Defaults to `command`."""
    command: Required[str]
    """The command line."""
    timeout: float | None
    """Its time limit in seconds."""


class Plugin(TypedDict, total=False):
    """A plugin, by `path` or by `url`."""

    type: PluginSource | None
    """Where it comes from. By default this is inferred from the other fields."""
    path: StrPath | None
    """A directory or a zip file."""
    url: str | None
    """The address of a zip file."""
    skip_mcp_discovery: bool | None
    """Do not start the MCP servers of a local plugin."""


class HookOutput(TypedDict, total=False):
    """What a hook callback returns. If nothing is set, the hook has no effect."""

    decision: HookDecision | None
    """With `block`, the call, the prompt or the stop does not happen."""
    reason: str | None
    """Why, for the model."""
    continue_: bool | None
    """With false, the turn ends."""
    stop_reason: str | None
    """Why it ends."""
    system_message: str | None
    """A remark for the user."""
    suppress_output: bool | None
    """Keep the hook's output out of the transcript."""
    hook_specific_output: HookSpecificOutput | None
    """The fields that only some events accept. A field that this event does not accept is an error."""


class HookSpecificOutput(TypedDict, total=False):
    """The part of a hook's answer that depends on the event."""

    hook_event_name: HookEvent | None
    """The event. Towline fills it in."""
    additional_context: str | None
    """Text to add to the model's context."""
    permission_decision: PermissionDecision | None
    """Before a call or a model switch: whether it may happen."""
    permission_decision_reason: str | None
    """Why."""
    updated_input: Mapping[str, Any] | None
    """Before a call: arguments in place of the model's."""
    updated_tool_output: Any
    """After a call: output in place of the tool's."""
    classifier_context: str | None
    """After a call: context for the classifier of the mode `auto`."""
    decision: Mapping[str, Any] | None
    """For a permission request: the answer, with the CLI's keys, such as `behavior`."""
    retry: bool | None
    """After a denial: let the model try again."""
    session_title: str | None
    """A title for the conversation."""
    suppress_original_prompt: bool | None
    """Leave the prompt out of the message that reports its blocking."""
    initial_user_message: str | None
    """A first message for a conversation that starts over."""
    reload_skills: bool | None
    """Load the skills again."""
    watch_paths: Sequence[str] | None
    """Files to watch for `FileChanged`."""
    display_content: str | None
    """Text to show in place of this piece of the reply."""
    action: str | None
    """For an elicitation: `accept`, `decline` or `cancel`."""
    content: Mapping[str, Any] | None
    """For an elicitation: the form's values."""
    worktree_path: str | None
    """The worktree that the hook made."""


class ToolOutput(TypedDict, total=False):
    """What a tool returns. The model sees every part that is set."""

    text: str | None
    """Text."""
    json: Any
    """A value, shown as JSON."""
    image: str | None
    """A PNG, JPEG, GIF or WebP image, in base64."""
    content: Sequence[Any] | None
    """MCP content blocks, passed on as they are."""
    is_error: bool | None
    """Whether this reports a failure."""


class BatchOptions(TypedDict, total=False):
    """How a batch runs."""

    concurrency: int | None
    """How many prompts run at once. Defaults to 4."""
    settle: bool | None
    """Give an outcome for every prompt, rather than stop at the first failure."""
    checkpoint: StrPath | None
    """A file that keeps each result as it finishes. A later batch with the same file runs only what is missing."""


class TerminalOptions(TypedDict, total=False):
    """What a terminal takes besides the usual options."""

    columns: int | None
    """The screen's width, from 40 to 1000. Defaults to 120."""
    rows: int | None
    """The screen's height, from 12 to 1000. Defaults to 40."""
    trust_workspace: bool | None
    """Say yes if the CLI asks whether to trust `cwd`. The CLI remembers the answer."""
    accept_bypass: bool | None
    """Accept the CLI's warning about the mode `bypassPermissions`, for this terminal alone."""
    accept_api_key: bool | None
    """Say yes if the CLI asks whether to use `ANTHROPIC_API_KEY`. The CLI remembers the answer."""


class TerminalPromptOptions(TypedDict, total=False):
    """How a prompt is typed into a terminal."""

    expand: bool | None
    """Let the UI act on `/command`, `!command`, `@file` and `exit`. Defaults to the terminal's `expand`."""
    force: bool | None
    """Type even though a picker is open, which may answer it. Not for `query`."""
    submit: bool | None
    """With false, leave the text in the input box. Not for `query`."""
    timeout: float | timedelta | None
    """The longest that the call may take, waiting included. Defaults to the terminal's `timeout`."""


class Reply(TypedDict, total=False):
    """One reply of the scripted model. Each request takes the first reply that matches it and is not used up.

    In `text`, `{prompt}` stands for the latest user text, `{result}` for the latest tool results,
    `{history}` for all earlier user texts and `{model}` for the requested model.
    """

    when: str | None
    """Matches only if the latest message, including its tool results, contains this text."""
    after_tool: bool | None
    """If true, matches only a request that follows tool results. If false, matches only one that does not."""
    repeat: bool | None
    """Keep the reply in the script after it has been played."""
    thinking: str | None
    """Reasoning, sent first."""
    blocks: Sequence[Mapping[str, Any]] | None
    """Content blocks in the API's own form, sent after `thinking` and before `text`. They may be of any type,
    such as `redacted_thinking` or `server_tool_use`.
    """
    text: str | None
    """Text, streamed word by word."""
    tools: Sequence[ScriptedCall] | None
    """Tool calls, sent last. Several are parallel calls."""
    allow_unoffered: bool | None
    """Allow a call of a tool that the request does not offer. Otherwise such a call fails the turn."""
    stop_reason: str | None
    """Why the reply ends, such as `max_tokens`. Defaults to `tool_use` after a call, and otherwise to `end_turn`."""
    break_off: ScriptedBreak | None
    """Breaks the reply off before its end."""
    delay_ms: int | None
    """Milliseconds to wait before the reply."""
    word_delay_ms: int | None
    """Milliseconds to wait after each word."""
    status: int | None
    """An HTTP error status, in place of a reply. `text` is then its message."""
    headers: Mapping[str, str] | None
    """Headers for the response."""
    input_tokens: int | None
    """The input tokens to report. Defaults to 10."""
    output_tokens: int | None
    """The output tokens to report. Defaults to 5."""
    cache_creation_input_tokens: int | None
    """The tokens to report as written to the cache."""
    cache_read_input_tokens: int | None
    """The tokens to report as read from the cache."""


class ScriptedCall(TypedDict, total=False):
    """A tool call in a script."""

    name: Required[str]
    """The tool's name."""
    input: Mapping[str, Any] | None
    """Its arguments."""


class ScriptedBreak(TypedDict, total=False):
    """Where and how a scripted reply breaks off."""

    blocks: int | None
    """How many blocks are sent whole. Defaults to none."""
    deltas: int | None
    """How many deltas of the next block follow, which for text are words. If absent, that block does not begin."""
    error: str | None
    """The type of the `error` event that ends the stream, such as `overloaded_error`. If absent, the connection drops."""


class SubcommandOptions(TypedDict, total=False):
    """How to run subcommands. The client's `executable`, `cwd`, `env` and `timeout` apply too."""

    cwd: StrPath | None
    """The project that the `local` and `project` scopes refer to."""
    env: Mapping[str, str | None] | None
    """Variables added to the CLI's environment. A null value removes one."""
    timeout: float | timedelta | None
    """The longest that each subcommand may take. Defaults to the client's, or else to 2 minutes."""


class AgentProcOptions(TypedDict, total=False):
    """What an AgentProc agent accepts and sends, beyond text."""

    attachment_dirs: Sequence[StrPath] | None
    """The directories that local attachments may be read from. If there are none, no local file is read."""
    attachment_hosts: Sequence[str] | None
    """The hosts that attachments are downloaded from, as `name` or `name:port`. For any other host, Claude is only
    given the URL.
    """
    send_thinking: bool | None
    """Also stream the model's reasoning, as partials with the role `thinking`."""


class HistoryOptions(TypedDict, total=False):
    """Where the history is."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class ListSessionsOptions(TypedDict, total=False):
    """Which sessions to list."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    project: StrPath | None
    """Only the sessions of this working directory."""
    since: str | None
    """Only those last written at or after this ISO 8601 time or date. Without an offset it is local."""
    until: str | None
    """Only those last written before this time, or up to the end of this date."""
    tag: str | None
    """Only those with this tag."""
    offset: int | None
    """How many to skip."""
    limit: int | None
    """The most to return."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class SessionMessagesOptions(TypedDict, total=False):
    """Which messages to read, and how much of each."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    view: HistoryView | None
    """Which entries make up the conversation. Defaults to `full`."""
    types: Sequence[SessionMessageType] | None
    """The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`."""
    include_meta: bool | None
    """Also return the text that the CLI added and does not show."""
    include_subagents: bool | None
    """Put each subagent's messages after the call that started it."""
    images: bool | None
    """Fill in the `data` of images."""
    full_output: bool | None
    """Replace the preview of output that was spilled to a file with the whole of it."""
    raw: bool | None
    """Give every message its `raw` line."""
    offset: int | None
    """How many to skip."""
    limit: int | None
    """The most to return."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class FollowSessionOptions(TypedDict, total=False):
    """How to follow a transcript."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    from_start: bool | None
    """Begin with the messages that are already there. Defaults to true."""
    wait: float | timedelta | None
    """How long to wait for a transcript that does not exist yet. Defaults to no time."""
    idle_timeout: float | timedelta | None
    """End when nothing has been written for this long. Defaults to never."""
    types: Sequence[SessionMessageType] | None
    """The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`."""
    include_meta: bool | None
    """Also return the text that the CLI added and does not show."""
    images: bool | None
    """Fill in the `data` of images."""
    full_output: bool | None
    """Replace the preview of output that was spilled to a file with the whole of it."""
    raw: bool | None
    """Give every message its `raw` line."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class UsageOptions(TypedDict, total=False):
    """Which usage to add up."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    project: StrPath | None
    """Only the sessions of this working directory."""
    session_id: str | None
    """Only this session. A fork then counts the replies that it inherited."""
    since: str | None
    """Only replies at or after this ISO 8601 time or date."""
    until: str | None
    """Only replies before this time, or up to the end of this date."""
    time_zone: str | None
    """The zone of days, and of times without an offset, such as `Europe/Paris`. Defaults to the local one."""
    prices: Mapping[str, ModelPrice] | None
    """Prices by model, which extend or override Towline's. They apply where the CLI recorded no cost."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class ModelPrice(TypedDict, total=False):
    """What a model costs. A field that is not set keeps Towline's figure."""

    input: float | None
    """Dollars for a million tokens of input. A model that Towline does not know needs it."""
    output: float | None
    """Dollars for a million tokens of output. A model that Towline does not know needs it."""
    cache_write: float | None
    """Dollars for a million tokens cached for five minutes. Defaults to 1.25 times `input`."""
    hour_cache_write: float | None
    """Dollars for a million tokens cached for an hour. Defaults to twice `input`."""
    cache_read: float | None
    """Dollars for a million tokens read from the cache. Defaults to the model's share of `input`, or a tenth."""
    fast_multiplier: float | None
    """How many times as much the tokens cost in fast mode."""
    long_context_tokens: int | None
    """A prompt of more tokens than this, cached ones included, is a long context."""
    long_context_multiplier: float | None
    """How many times as much all the tokens of a request with a long context cost."""
    web_search: float | None
    """Dollars for one web search. Defaults to 0.01."""


class SearchSessionsOptions(TypedDict, total=False):
    """Where and how to search."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    project: StrPath | None
    """Only the sessions of this working directory."""
    session_id: str | None
    """Only this session."""
    since: str | None
    """Only messages at or after this ISO 8601 time or date. Without an offset it is local."""
    until: str | None
    """Only messages before this time, or up to the end of this date."""
    types: Sequence[SessionMessageType] | None
    """The types to search. Defaults to `user` and `assistant`."""
    tool_inputs: bool | None
    """Search the input of tool calls too. Such a hit has the type `assistant`."""
    regex: bool | None
    """Read the query as a regular expression."""
    case_sensitive: bool | None
    """Match the letter case exactly."""
    limit: int | None
    """The most hits to return."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class ForkSessionOptions(TypedDict, total=False):
    """How to fork a stored session."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    up_to: str | None
    """The uuid of the last message to keep, on any branch. Defaults to the end of the live one."""
    title: str | None
    """The fork's title. Defaults to the origin's, followed by `(fork)`."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class TimelineOptions(TypedDict, total=False):
    """Which items of a live conversation to give. The timeline's other fields are always about all of it."""

    limit: int | None
    """The most items to give, counted from the end. A subagent's items do not count."""
    before: str | None
    """Only the items before the one with this id. `watch()` does not take it."""


class SessionTimelineOptions(TypedDict, total=False):
    """Which items of a stored conversation to give. The timeline's other fields are always about all of it."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    view: HistoryView | None
    """Which entries make up the conversation. Defaults to `full`."""
    full_output: bool | None
    """Replace the preview of output that was spilled to a file with the whole of it."""
    limit: int | None
    """The most items to give, counted from the end. A subagent's items do not count."""
    before: str | None
    """Only the items before the one with this id."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


class ImportedMessage(TypedDict, total=False):
    """A message that an app has kept itself."""

    role: Required[MessageRole]
    """Who said it."""
    content: Required[MessageContent]
    """What was said."""


class ImportMessagesOptions(TypedDict, total=False):
    """Where imported messages go."""

    config_dir: StrPath | None
    """Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`."""
    cwd: StrPath | None
    """The folder that the conversation belongs to. Defaults to the host's working directory."""
    session_key: str | None
    """The key by which the option `session_key` will find the conversation. It must not be in use."""
    title: str | None
    """The conversation's title."""
    session_store: SessionStore | None
    """A session store, which keeps conversations where any machine can read and resume them."""


Paths: TypeAlias = "StrPath | Sequence[StrPath]"
"""One path or several."""


Hermetic: TypeAlias = "bool | HermeticScope"
"""A scope, or true for `full`."""


Worktree: TypeAlias = "bool | str"
"""A worktree's name, or true for a generated one."""


MessageContent: TypeAlias = "str | Sequence[Mapping[str, Any]]"
"""Text, or content blocks in the API's own form: `text`, and from a user also `image` and `document`."""

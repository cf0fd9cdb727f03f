// Written by `cargo xtask generate` from core/src/types. Do not edit.

import type { SessionStore } from '../store.js'
import type { ToolCall, ToolHookCall } from '../tool-inputs.js'
import type { TowlineError } from './errors.js'

/**
 * How to run Claude Code. With nothing set, Towline behaves like `claude -p`.
 *
 * A call's options replace the client's field by field, for that call alone. `env` is merged, and guards add up:
 * hooks, `disallowed_tools`, `disabled_mcp_servers`, and the deny rules, ask rules and hooks in `settings`.
 */
export interface Options {
  /** The `claude` to run. Otherwise `CLAUDE_CLI`, then PATH, then the usual install locations. */
  executable?: string | URL | undefined
  /** The directory that Claude works in. Defaults to the host's, or to a resumed conversation's own if that exists. */
  cwd?: string | URL | undefined
  /** Where Claude Code keeps its settings, login and transcripts, in place of `CLAUDE_CONFIG_DIR` or `~/.claude`. */
  configDir?: string | URL | undefined
  /** Variables added to the CLI's environment. They win over the `env` of settings. A null value removes one. */
  env?: Record<string, string | null | undefined> | undefined
  /** Whether the CLI starts from the host's environment. Defaults to true. */
  inheritEnv?: boolean | undefined
  /**
   * A command that reaches the place where the CLI runs, such as `docker exec -i box` or `ssh host`.
   * That place needs `sh`; `executable`, `cwd`, `env` and other paths then apply there.
   */
  commandPrefix?: ReadonlyArray<string> | undefined
  /** Flags that Towline has no option for, without the dashes. A null value gives a bare flag. */
  extraArgs?: Record<string, string | null | undefined> | undefined
  /** Refuse to send a prompt unless this is who pays for it. */
  requireBilling?: Billing | undefined
  /** Data sent after the prompt, like text piped into `claude -p`. */
  input?: string | undefined
  /** Images and PDFs sent with the prompt. */
  attachments?: ReadonlyArray<Attachment> | undefined
  /** Let the CLI act on `@path` and `/command` in the prompt and the input. Defaults to false. */
  expand?: boolean | undefined
  /** Who wrote the prompt. Set `human` for what a person typed; the CLI treats other prompts as unattributed. */
  origin?: PromptOrigin | undefined
  /** A JSON Schema that the answer must meet. The value arrives in the result's `structured`. */
  schema?: unknown | undefined
  /** An alias such as `sonnet`, or a model's full name. */
  model?: string | undefined
  /** Models to try, separated by commas, when `model` is unavailable. Without it there is no fallback. */
  fallbackModel?: string | undefined
  /** How hard the model works. */
  effortLevel?: Effort | undefined
  /** Whether and how long the model thinks before it answers. */
  thinking?: Thinking | undefined
  /** Beta headers for the API. They need an API key. */
  betas?: ReadonlyArray<string> | undefined
  /** The context size in tokens, at least 100,000, at which the conversation is compacted. */
  autocompact?: number | undefined
  /** Replaces Claude Code's system prompt. */
  systemPrompt?: string | undefined
  /** Replaces Claude Code's system prompt with a file's text. */
  systemPromptFile?: string | URL | undefined
  /** Added to the end of the system prompt. */
  appendSystemPrompt?: string | undefined
  /** A file whose text is added to the end of the system prompt. */
  appendSystemPromptFile?: string | URL | undefined
  /**
   * Whether a resumed conversation keeps the system prompt that it began with.
   * By default it does, unless a system prompt option is set.
   */
  systemPromptSnapshot?: boolean | undefined
  /** Move the per-machine parts of the default system prompt into the first message, for better caching. */
  excludeDynamicSections?: boolean | undefined
  /** Replaces the workflow that plan mode describes to the model. */
  planModeInstructions?: string | undefined
  /** The built-in tools that exist. An empty list means none. */
  tools?: ReadonlyArray<string> | undefined
  /** Rules for calls that run without asking, such as `Read` or `Bash(npm test)`. */
  allowedTools?: ReadonlyArray<string> | undefined
  /** Rules for calls that never run. */
  disallowedTools?: ReadonlyArray<string> | undefined
  /** Sends the model's calls of one tool name to another tool. */
  toolAliases?: Record<string, string> | undefined
  /** How calls that no rule covers are treated. */
  permissionMode?: PermissionMode | undefined
  /** Skip every permission check: the same as the mode `bypassPermissions`. */
  dangerouslySkipPermissions?: boolean | undefined
  /** Allow a later switch to the mode `bypassPermissions`. */
  allowDangerouslySkipPermissions?: boolean | undefined
  /** An MCP tool that answers permission prompts. */
  permissionPromptTool?: string | undefined
  /** Who answers permission prompts. */
  permissionPrompts?: PermissionPrompts | undefined
  /** In the mode `auto`, ask when the CLI cannot check a call itself. */
  askWhenAutoModeCannotCheck?: boolean | undefined
  /** More directories that tools may reach. */
  additionalDirs?: ReadonlyArray<string | URL> | undefined
  /** The sandbox for commands. */
  sandbox?: Sandbox | undefined
  /** Remove the tools that run code, and ignore user, project and local settings. */
  restricted?: boolean | undefined
  /** Give Claude the SendUserMessage tool. */
  brief?: boolean | undefined
  /** Turn Claude in Chrome on or off. */
  chrome?: boolean | undefined
  /** Connect to the IDE, if exactly one is available. */
  ide?: boolean | undefined
  /** The format of the previews that come with Claude's questions. */
  questionPreviewFormat?: PreviewFormat | undefined
  /** MCP servers by name. One that fails to connect is an error. */
  mcpServers?: Record<string, McpServer> | undefined
  /** Files in the format of `.mcp.json`. */
  mcpConfig?: Paths | undefined
  /** Use no MCP servers but those given here. */
  strictMcpConfig?: boolean | undefined
  /** MCP servers, from any source, whose tools may not be called. */
  disabledMcpServers?: ReadonlyArray<string> | undefined
  /** Subagents by name. */
  agents?: Record<string, AgentDefinition> | undefined
  /** The agent that leads the conversation. One turn cannot change it. */
  agent?: string | undefined
  /** Shell commands to run at hook events, by event name. */
  hooks?: Record<string, ReadonlyArray<CommandHookMatcher>> | undefined
  /** Plugins for this conversation. */
  plugins?: ReadonlyArray<Plugin> | undefined
  /** The skills that Claude may use. An empty list means none. */
  skills?: ReadonlyArray<string> | undefined
  /** Turn off all skills and commands. */
  disableSlashCommands?: boolean | undefined
  /** Files for the CLI to download at start-up, each as `file_id:relative_path`. */
  files?: ReadonlyArray<string> | undefined
  /** Settings, as in `settings.json`, that outrank the user's and the project's. */
  settings?: Record<string, unknown> | undefined
  /** The same from a file. */
  settingsFile?: string | URL | undefined
  /** Settings for the policy tier, which nothing else can loosen. */
  managedSettings?: Record<string, unknown> | undefined
  /** The settings files to load. An empty list loads none, and no CLAUDE.md. */
  settingSources?: ReadonlyArray<SettingSource> | undefined
  /** The directory to read project settings from, in place of `cwd`. */
  projectConfigRoot?: string | URL | undefined
  /** Leave out what this machine or an enclosing repository would add. The login and managed policy stay. */
  hermetic?: Hermetic | undefined
  /** The CLI's minimal mode. It ignores a subscription's login, so it needs an API key. */
  bare?: boolean | undefined
  /** Turn off all customisations. */
  safeMode?: boolean | undefined
  /** The id or name of a stored conversation to go on with. */
  resume?: string | null | undefined
  /** Any text that stands for one conversation, which is resumed if it exists and created if not. */
  sessionKey?: string | undefined
  /** Go on with the latest conversation in `cwd`, or start one if there is none. */
  continueSession?: boolean | undefined
  /** Go on with the conversation linked to this pull request, by number or URL. */
  fromPr?: string | undefined
  /** Go on in a copy, and leave the resumed conversation as it is. */
  fork?: boolean | undefined
  /** The UUID for a new conversation or a fork. */
  sessionId?: string | undefined
  /** Resume only up to the message with this UUID. */
  resumeSessionAt?: string | undefined
  /** With `resume_session_at`: refuse unless all that is dropped belongs to the turn with this UUID. */
  resumeDropsTurn?: string | undefined
  /** Let this login resume a conversation that another account began. */
  allowAccountSwitch?: boolean | undefined
  /** A display name for the conversation. */
  name?: string | undefined
  /** Store nothing on disk. The conversation then cannot be resumed. */
  noSessionPersistence?: boolean | undefined
  /** Work in a git worktree: its name, or true for a generated one. */
  worktree?: Worktree | undefined
  /** Keep copies of edited files, so that `rewind_files` can restore them. */
  enableFileCheckpointing?: boolean | undefined
  /** The most model round trips for one prompt. */
  maxTurns?: number | undefined
  /** The most dollars for one query, or for all the turns of one session. */
  maxBudget?: number | undefined
  /** A number of tokens that the model is told to pace itself by. */
  taskBudget?: number | undefined
  /** The longest that a call may take, waiting included. No limit by default. In milliseconds. */
  timeoutMs?: number | undefined
  /** The longest that the CLI may take to start. Defaults to 60 seconds. In milliseconds. */
  startupTimeoutMs?: number | undefined
  /** The longest that the CLI may be silent in a turn, unless it waits for the host. Defaults to 15 minutes. In milliseconds. */
  stallTimeoutMs?: number | undefined
  /** How long an unused process is kept, whether a session's or a spare. Defaults to 5 minutes. In milliseconds. */
  idleTimeoutMs?: number | undefined
  /** How long a turn goes on after its UI message stream was closed, so that the page can reconnect. Defaults to 5 seconds. In milliseconds. */
  reconnectTimeoutMs?: number | undefined
  /**
   * Whether a turn lasts until the background subagents that it started have finished.
   * Defaults to true, except in a chat.
   */
  waitForSubagents?: boolean | undefined
  /** How often to repeat a turn after a transient failure. Defaults to 0; the CLI retries API calls itself. */
  retries?: number | undefined
  /** The wait before the first repeat, doubled for each later one. Defaults to 1 second. In milliseconds. */
  retryDelayMs?: number | undefined
  /** The longest wait before a repeat. A limit that resets later is not waited for. Defaults to 60 seconds. In milliseconds. */
  retryMaxDelayMs?: number | undefined
  /** Declares that a turn is safe to repeat even though a tool has run in it. */
  retryAfterTools?: boolean | undefined
  /**
   * Names a turn of a conversation in a `session_store`, so that it is safe to send again. If it had finished, the
   * stored result is returned. If not, it starts over, unless a tool may have run in it.
   */
  turnKey?: string | undefined
  /** How long a silent machine keeps its claim on a conversation in a `session_store`. Defaults to 30 seconds. In milliseconds. */
  claimTimeoutMs?: number | undefined
  /** The most CLI processes at once. Defaults to 32. Only for the client. */
  maxProcesses?: number | undefined
  /** Dollars shared by everything that the client runs. Only for the client. */
  budget?: number | undefined
  /** How many processes a client that is used repeatedly keeps ready. By default it follows demand. Only for the client. */
  spares?: number | undefined
  /** With false, no process is kept between turns: no spares, no reuse, and sessions resume each time. */
  useSdk?: boolean | undefined
  /** Whether text arrives token by token, rather than block by block. Defaults to true. */
  includePartialMessages?: boolean | undefined
  /** Report the start and the end of command hooks as events. */
  includeHookEvents?: boolean | undefined
  /** Add a `raw` event for every line that the CLI writes. */
  includeRaw?: boolean | undefined
  /** Stream subagents' text and thinking too. */
  forwardSubagentText?: boolean | undefined
  /** Echo each prompt as a `user` event. */
  replayUserMessages?: boolean | undefined
  /** Have the CLI suggest a next prompt after each turn. */
  promptSuggestions?: boolean | undefined
  /** Have the CLI summarise what running subagents do. */
  agentProgressSummaries?: boolean | undefined
  /** Let background subagents outlive an interrupt; `stop_task` ends them. */
  perTaskStopAffordance?: boolean | undefined
  /** Turn on the CLI's debug log. */
  debug?: boolean | undefined
  /** The categories for the debug log, such as `hooks,mcp`. */
  debugFilter?: string | undefined
  /** Write the CLI's debug log to this file. */
  debugFile?: string | URL | undefined
  /** Put prompts, answers, and the arguments and results of tools in spans and telemetry records. */
  traceContent?: boolean | undefined
  /** The W3C `traceparent` of the span that the turn is part of. It is not needed where OpenTelemetry is set up. */
  traceparent?: string | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** Who pays for the model. */
export type Billing =
  /** A Claude subscription. */
  | 'subscription'
  /** An Anthropic API key. */
  | 'apiKey'
  /** A cloud provider or a gateway. */
  | 'provider'
  /** There are no credentials, or Towline does not recognise them. */
  | 'unknown'

/** A PNG, JPEG, GIF, WebP or PDF of up to 32 MB, from a file or from memory. Its type is detected from its bytes. */
export interface Attachment {
  /** A file on the host, relative to `cwd`. */
  path?: string | URL | undefined
  /** The bytes, in base64. */
  data?: string | undefined
}

/** Who wrote a prompt. The CLI accepts no other origin from a host. */
export type PromptOrigin =
  /** A person typed it. */
  | 'human'

/** How hard the model works. */
export type Effort =
  | 'low'
  | 'medium'
  | 'high'
  | 'xhigh'
  | 'max'

/**
 * Whether and how long the model thinks. Some models always think, or take no budget. They think adaptively, and
 * Towline logs a warning.
 */
export interface Thinking {
  /** Whether the model thinks. */
  type: ThinkingMode
  /** The most tokens to think for. Only with `enabled`. */
  budgetTokens?: number | undefined
  /** How thinking is shown. */
  display?: ThinkingDisplay | undefined
}

/** Whether the model thinks before it answers. */
export type ThinkingMode =
  /** The model decides. */
  | 'adaptive'
  /** It thinks. */
  | 'enabled'
  /** It does not think. */
  | 'disabled'

/** How thinking is shown. */
export type ThinkingDisplay =
  | 'summarized'
  | 'omitted'

/** How calls that no rule covers are treated. */
export type PermissionMode =
  /** Ask. With nobody to ask, deny. */
  | 'default'
  /** Allow edits inside the working directories. */
  | 'acceptEdits'
  /** Read and plan, and change nothing. */
  | 'plan'
  /** Let a classifier decide. */
  | 'auto'
  /** Deny without asking. */
  | 'dontAsk'
  /** Allow everything. */
  | 'bypassPermissions'

/** Who answers permission prompts. */
export type PermissionPrompts =
  /** The callback or the chat. */
  | 'host'
  /** Nobody: whatever would ask is denied. */
  | 'none'

/** The sandbox for commands, as under `sandbox` in `settings.json`. */
export interface Sandbox {
  /** Turn it on. */
  enabled?: boolean | undefined
  /** Fail, rather than run commands without it. Defaults to true. */
  failIfUnavailable?: boolean | undefined
  /** Run sandboxed commands without asking. */
  autoAllowBashIfSandboxed?: boolean | undefined
  /** Let the model ask to run a command outside it. */
  allowUnsandboxedCommands?: boolean | undefined
  /** Commands that always run outside it. */
  excludedCommands?: ReadonlyArray<string> | undefined
  /** Use the weaker sandbox that works inside a container. */
  enableWeakerNestedSandbox?: boolean | undefined
  /** Network rules, with the keys of `settings.json`, such as `allowedDomains`. */
  network?: Record<string, unknown> | undefined
  /** File rules, with the keys of `settings.json`, such as `denyRead`. */
  filesystem?: Record<string, unknown> | undefined
}

/** The format of a preview that comes with a question. */
export type PreviewFormat =
  | 'markdown'
  | 'html'

/** An MCP server: a `command` to start, or a `url` to call. */
export interface McpServer {
  /** Defaults to `stdio` with a command and to `http` with a URL. */
  type?: McpTransport | undefined
  /** The program to start. */
  command?: string | undefined
  /** Its arguments. */
  args?: ReadonlyArray<string> | undefined
  /** Its environment variables. */
  env?: Record<string, string> | undefined
  /** The address to call. */
  url?: string | undefined
  /** Headers for each call. */
  headers?: Record<string, string> | undefined
  /** The time limit for one tool call, in milliseconds, as in `.mcp.json`. */
  timeout?: number | undefined
  /** Show its tools to the model at once, rather than behind tool search. */
  alwaysLoad?: boolean | undefined
}

/** How an MCP server is reached. */
export type McpTransport =
  | 'stdio'
  | 'http'
  | 'sse'

/** One path or several. */
export type Paths =
  | string | URL
  | ReadonlyArray<string | URL>

/** A subagent that Claude can hand work to. */
export interface AgentDefinition {
  /** When Claude should use it. */
  description: string
  /** Its system prompt. Defaults to the description. */
  prompt?: string | undefined
  /** Its tools. Defaults to all. */
  tools?: ReadonlyArray<string> | undefined
  /** Tools that it may not use. */
  disallowedTools?: ReadonlyArray<string> | undefined
  /** Its model. Defaults to the conversation's. */
  model?: string | undefined
  /** How hard its model works. */
  effort?: Effort | undefined
  /** Its permission mode. */
  permissionMode?: PermissionMode | undefined
  /** Its MCP servers: names, or objects that map a name to a server. */
  mcpServers?: ReadonlyArray<unknown> | undefined
  /** Skills to load into its context. */
  skills?: ReadonlyArray<string> | undefined
  /** Its first message when it is the conversation's main agent. */
  initialPrompt?: string | undefined
  /** The most model round trips. */
  maxTurns?: number | undefined
  /** The context size in tokens at which it compacts. */
  autoCompactWindow?: number | undefined
  /** Whether it runs in the background. */
  background?: boolean | undefined
  /** Leave CLAUDE.md out of its context. */
  omitClaudeMd?: boolean | undefined
  /** Where it keeps its memory. */
  memory?: SettingSource | undefined
  /** An agent that watches it. */
  observer?: string | undefined
  /** What that agent is told. */
  observerMessage?: string | undefined
}

/** A kind of settings file. */
export type SettingSource =
  | 'user'
  | 'project'
  | 'local'

/** Shell commands for one hook event. */
export interface CommandHookMatcher {
  /** A pattern for the tool's name, or for whatever else the event is matched on. Defaults to everything. */
  matcher?: string | undefined
  /** The commands. */
  hooks: ReadonlyArray<CommandHook>
}

/** A shell command that gets the hook's input as JSON on stdin. */
export interface CommandHook {
  /** The CLI's kind of hook. Defaults to `command`. */
  type?: string | undefined
  /** The command line. */
  command: string
  /** Its time limit in seconds. */
  timeout?: number | undefined
}

/** A plugin, by `path` or by `url`. */
export interface Plugin {
  /** Where it comes from. By default this is inferred from the other fields. */
  type?: PluginSource | undefined
  /** A directory or a zip file. */
  path?: string | URL | undefined
  /** The address of a zip file. */
  url?: string | undefined
  /** Do not start the MCP servers of a local plugin. */
  skipMcpDiscovery?: boolean | undefined
}

/** Where a plugin comes from. */
export type PluginSource =
  | 'local'
  | 'url'

/** A scope, or true for `full`. */
export type Hermetic =
  | boolean
  | HermeticScope

/** How much of the machine's configuration is left out. */
export type HermeticScope =
  /** All settings files, instructions, skills, agents, plugins and MCP servers, auto memory and git status. */
  | 'full'
  /** Like `full`, but the CLAUDE.md in `cwd` itself is added to the system prompt. */
  | 'folder'
  /**
   * The project's settings, instructions, skills, agents and plugins, and all MCP servers, auto memory and git
   * status. The rest of the user's own configuration stays.
   */
  | 'project'

/** A worktree's name, or true for a generated one. */
export type Worktree =
  | boolean
  | string

/** Something that happened in a conversation. */
export type Event =
  | TextEvent
  | ThinkingEvent
  | ToolInputEvent
  | ToolUseEvent
  | ToolResultEvent
  | ({ type: 'result' } & QueryResult)
  | ErrorEvent
  | RetryEvent
  | UserEvent
  | ApprovalEvent
  | QuestionEvent
  | PlanEvent
  | ElicitationEvent
  | RequestAnsweredEvent
  | RequestCancelledEvent
  | InitEvent
  | StatusEvent
  | SessionStateChangedEvent
  | CommandLifecycleEvent
  | TaskStartedEvent
  | TaskProgressEvent
  | TaskUpdatedEvent
  | TaskNotificationEvent
  | BackgroundTasksChangedEvent
  | ToolProgressEvent
  | ToolUseSummaryEvent
  | PermissionDeniedEvent
  | HookStartedEvent
  | HookProgressEvent
  | HookResponseEvent
  | CompactBoundaryEvent
  | ConversationResetEvent
  | ConversationRewoundEvent
  | RateLimitEvent
  | AuthStatusEvent
  | ModelFallbackEvent
  | ModelRefusalFallbackEvent
  | ModelRefusalNoFallbackEvent
  | ThinkingTokensEvent
  | InformationalEvent
  | NotificationEvent
  | LocalCommandOutputEvent
  | CommandsChangedEvent
  | PromptSuggestionEvent
  | ActiveGoalEvent
  | MemoryRecallEvent
  | FilesPersistedEvent
  | PluginInstallEvent
  | ElicitationCompleteEvent
  | ControlRequestProgressEvent
  | TranscriptMirrorEvent
  | MirrorErrorEvent
  | SessionWritesLostEvent
  | UiInvalidateEvent
  | WorkerShuttingDownEvent
  | TerminalStatusEvent
  | BlobEvent
  | RawEvent
  | UnknownEvent

/** The next piece of the reply. */
export interface TextEvent {
  type: 'text'
  /** The piece. */
  text: string
  /** The call that started the subagent, if the text is a subagent's. */
  parentToolUseId?: string
  /** The id of the timeline's item that it belongs to. */
  itemId: string
}

/** The next piece of the model's reasoning. */
export interface ThinkingEvent {
  type: 'thinking'
  /** The piece. */
  text: string
  /** The call that started the subagent, if a subagent is thinking. */
  parentToolUseId?: string
  /** The id of the timeline's item that it belongs to. */
  itemId: string
}

/** The next piece of a tool call's arguments, as the model writes them. `tool_use` follows, unless the reply breaks off. */
export interface ToolInputEvent {
  type: 'tool_input'
  /** The piece. The pieces of one call concatenate to JSON. */
  partialJson: string
  /** The tool's name. */
  toolName: string
  /** The call's id. */
  toolUseId: string
}

/** The model calls a tool. */
export type ToolUseEvent = ToolCall & {
  type: 'tool_use'
  /** The call's id. */
  toolUseId: string
  /** The call that started the subagent, if a subagent is calling. */
  parentToolUseId?: string
}

/** One part of a message. */
export type Block =
  | TextBlock
  | ThinkingBlock
  | ToolUseBlock
  | ({ type: 'tool_result' } & ToolResultBlock)
  | ImageBlock
  | BlobBlock
  | UnknownBlock

/** Text. */
export interface TextBlock {
  type: 'text'
  /** The text. */
  text: string
}

/** The model's reasoning. */
export interface ThinkingBlock {
  type: 'thinking'
  /** The reasoning. */
  text: string
}

/** A call of a tool. */
export type ToolUseBlock = ToolCall & {
  type: 'tool_use'
  /** The call's id. */
  toolUseId: string
}

/** What a tool returned. */
export interface ToolResultBlock {
  /** The call's id. */
  toolUseId: string
  /** The text that the model saw. */
  text: string
  /** The parts that are not text, such as images. */
  extra: Array<Block>
  /** Whether the call failed or was denied. */
  isError: boolean
}

/** An image. */
export interface ImageBlock {
  type: 'image'
  /** Such as `image/png`. */
  mediaType: string
  /** The bytes, in base64. */
  data: string
}

/** In a terminal: an image or a document in a message. The terminal's `blob` gives its bytes. */
export interface BlobBlock {
  type: 'blob'
  /** The SHA-256 of the bytes, in hex. */
  blobId: string
  /** Such as `image/png`. */
  mediaType: string
  /** Its size. */
  bytes: number
}

/** A block that Towline has no type for. */
export interface UnknownBlock {
  type: 'unknown'
  /** The block as the CLI wrote it. */
  raw: unknown
}

/** A tool has returned. */
export interface ToolResultEvent {
  type: 'tool_result'
  /** The text that the model sees. */
  text: string
  /** The parts that are not text, such as images. */
  extra: Array<Block>
  /** Whether the call failed or was denied. */
  isError: boolean
  /** The call's id. */
  toolUseId: string
  /** The call that started the subagent, if a subagent had called. */
  parentToolUseId?: string
  /**
   * The tool's structured result, such as the `structuredPatch` of an edit. The CLI gives none for most of a
   * subagent's calls. Images are left out. So is a `stdout`, `content` or `text` of over 4 KB, which repeats the
   * result or the input.
   */
  structured?: unknown
}

/** Token counts. */
export interface Usage {
  /** Input that was not cached. */
  inputTokens: number
  /** Output, thinking included. */
  outputTokens: number
  /** Input written to the cache. */
  cacheCreationInputTokens: number
  /** Input read from the cache. */
  cacheReadInputTokens: number
}

/** One message of a conversation. */
export interface Message {
  /** `user` or `assistant`. Tool results come as `user`. */
  role: 'user' | 'assistant'
  /** What it holds. */
  content: Array<Block>
  /** Its id in the transcript. */
  uuid?: string
  /** The model that wrote it. */
  model?: string
  /** The call that started the subagent, if the message is a subagent's. */
  parentToolUseId?: string
}

/** A call that was not allowed. */
export type PermissionDenial = ToolCall & {
  /** The call's id. */
  toolUseId: string
}

/** An approval, a question or a plan that waits for an answer. */
export type PendingRequest =
  | ApprovalEvent
  | QuestionEvent
  | PlanEvent

/** What a grant would allow. If all of it is empty, a grant covers only the very same call. */
export interface GrantScope {
  /** Rules that would allow calls, such as `Bash(npm test *)`. */
  rules: Array<string>
  /** Directories that would be added to the working directories. */
  directories: Array<string>
  /** The mode that the conversation would go on in. */
  permissionMode?: PermissionMode
}

/** In a chat: a call waits for permission. */
export type ApprovalEvent = ToolCall & {
  type: 'approval'
  /** The id to answer to. */
  requestId: string
  /** The call's id. */
  toolUseId: string
  /** What an answer with `grant` would allow from now on. */
  grantScope: GrantScope
  /** The CLI's own suggestions for a grant, as it wrote them. */
  suggestions: Array<unknown>
  /** The path that caused the question. */
  blockedPath?: string
  /** Why the CLI asks. */
  decisionReason?: string
  /** The subagent that calls. */
  agentId?: string
}

/** One of Claude's questions. */
export interface Question {
  /** Its text. */
  question: string
  /** A short heading. */
  header: string
  /** The offered answers. */
  options: Array<QuestionOption>
  /** Whether several may be chosen. */
  multiSelect: boolean
}

/** An offered answer. */
export interface QuestionOption {
  /** What to answer with. */
  label: string
  /** What it means. */
  description: string
  /** What it would look like. */
  preview?: string
}

/** In a chat: Claude has questions. Allow with `answers`. */
export interface QuestionEvent {
  type: 'question'
  /** The id to answer to. */
  requestId: string
  /** The id of the call that asks. */
  toolUseId: string
  /** The questions. */
  questions: Array<Question>
}

/** In a chat: Claude wants to leave plan mode and carry out its plan. */
export interface PlanEvent {
  type: 'plan'
  /** The id to answer to. */
  requestId: string
  /** The id of the call that proposes it. */
  toolUseId: string
  /** The plan, in Markdown. */
  plan: string
}

/** The answer to one prompt. */
export interface QueryResult {
  /** The final answer with all its parts, or as much as had arrived when the turn was interrupted. */
  text: string
  /** The value that meets `schema`. */
  structured?: unknown
  /** The conversation's id, for `resume`. Empty if the turn was interrupted before a conversation began. */
  sessionId: string
  /** The prompt's UUID, for `rewind_files`. Absent for a turn that Claude started itself. */
  turnId?: string
  /** What began the turn, such as `human` or `task-notification`. Absent for a prompt with no `origin`. */
  origin?: string
  /** This turn's tokens, subagents included. */
  usage: Usage
  /** This turn's cost in dollars, where it is known. */
  cost?: number
  /** The conversation's cost so far. */
  sessionCost?: number
  /** Whether part of `session_cost` was worked out from tokens, because an earlier process recorded no cost. */
  sessionCostIsEstimate: boolean
  /** How long the turn took, in milliseconds. */
  durationMs: number
  /** The model that answered. */
  model?: string
  /** The number of model round trips. */
  numTurns: number
  /** Why the model stopped, such as `end_turn`, `max_tokens`, `refusal` or `tool_deferred`. */
  stopReason?: string
  /** The turn's messages. Only `query` collects them. */
  messages: Array<Message>
  /** The calls that were not allowed. */
  permissionDenials: Array<PermissionDenial>
  /** The requests that the turn stopped for. `resolve` answers one, and continues the turn. */
  pending: Array<PendingRequest>
  /** Whether the turn was cut short. */
  interrupted: boolean
  /** The CLI's last result line. */
  raw: unknown
  /** The files that the editing tools changed in this turn, subagents included. A shell command's changes are not known. */
  changedFiles: Array<string>
}

/** How one prompt of a batch ended, and the batch's progress. */
export interface BatchOutcome {
  /** The prompt's position in the input, from 0. */
  index: number
  /** Its answer, if it succeeded. */
  result?: QueryResult
  /** Its error, if it failed. */
  error?: TowlineError
  /** How many prompts have ended, this one included. */
  completed: number
  /** How many prompts there are in all, if that is known. */
  total?: number
  /** Whether the answer was read from the `checkpoint`, so that nothing was spent on it in this run. */
  restored: boolean
}

/** Something failed. If it ends a stream's turn, the stream raises the same error next. */
export interface ErrorEvent {
  type: 'error'
  /** What went wrong. */
  message: string
  /** The error. */
  error: TowlineError
  /** False when the turn goes on, as it does after a tool's exception. */
  endsTurn: boolean
}

/**
 * The reply starts again. Discard the text that has arrived since the last tool result. Any of it that is still valid
 * is sent again as `text`.
 */
export interface RetryEvent {
  type: 'retry'
  /** The number of this retry, from 1. */
  attempt: number
  /** The most retries that there can be, or 0 if the CLI does not say. */
  maxRetries: number
  /** The wait before it, in milliseconds. */
  delayMs: number
  /** The API's HTTP status. */
  status?: number
  /** The kind of failure, such as `overloaded`. It is `discarded` where the CLI dropped text and named no cause. */
  reason: string
}

/** Who wrote a user message. */
export type Author =
  /** A person, or the host on their behalf. */
  | 'human'
  /** The CLI's record of a slash command or a shell command, or of its output. */
  | 'command'
  /** A background task that has ended. */
  | 'task'
  /** Claude, to a subagent or a teammate. */
  | 'agent'
  /** The CLI or Towline, as with a reminder, the mark of an interrupt or the summary of a compaction. */
  | 'system'

/** A user message: an echoed prompt, or something that the CLI added. */
export interface UserEvent {
  type: 'user'
  /** The text. */
  text: string
  /** The call that started the subagent, if the text is for a subagent. */
  parentToolUseId?: string
  /** Who wrote it. */
  author: Author
}

/** In a chat: an MCP server asks the user for something. Allow with `content`. */
export interface ElicitationEvent {
  type: 'elicitation'
  /** The id to answer to. */
  requestId: string
  /** The server's name. */
  serverName: string
  /** What it asks. */
  message: string
  /** The JSON Schema of the form. */
  requestedSchema?: unknown
  /** An address for the user to open, in place of a form. */
  url?: string
}

/** In a chat: a request has been answered, through this handle or another. */
export interface RequestAnsweredEvent {
  type: 'request_answered'
  /** The request's id. */
  requestId: string
  /** Whether the answer was yes. */
  allowed: boolean
}

/** In a chat: a request has ended without an answer, as when its turn is interrupted. */
export interface RequestCancelledEvent {
  type: 'request_cancelled'
  /** The request's id. */
  requestId: string
}

/** The state of one MCP server. */
export interface McpServerStatus {
  /** Its name. */
  name: string
  /** `connected`, `pending`, `failed`, `needs-auth` or `disabled`. */
  status: 'connected' | 'pending' | 'failed' | 'needs-auth' | 'disabled'
  /** Why it failed. */
  error?: string
  /** Where it is configured, such as `user`, `project` or `local`. */
  scope?: string
  /** Its tools. */
  tools: Array<McpToolInfo>
}

/** A tool of an MCP server. */
export interface McpToolInfo {
  /** Its name on the server. */
  name: string
  /** What it does. */
  description?: string
}

/** A turn begins. */
export interface InitEvent {
  type: 'init'
  /** The conversation's id. */
  sessionId: string
  /** The working directory. */
  cwd: string
  /** The model's full name. */
  model: string
  /** The permission mode. */
  permissionMode: PermissionMode
  /** The tools that exist. */
  tools: Array<string>
  /** The MCP servers. */
  mcpServers: Array<McpServerStatus>
  /** The subagents. */
  agents: Array<string>
  /** The skills. */
  skills: Array<string>
  /** The commands. */
  slashCommands: Array<string>
  /** The loaded plugins. */
  plugins: Array<unknown>
  /** Where the API key came from, or `none`. */
  apiKeySource?: string
  /** The CLI's version. */
  claudeCodeVersion: string
  /** The protocol features that the CLI has. */
  capabilities: Array<string>
}

/** What the CLI is busy with, or a new permission mode. */
export interface StatusEvent {
  type: 'status'
  /** `requesting` or `compacting`. Absent when that has ended. */
  status?: 'requesting' | 'compacting'
  /** The permission mode, if it changed. */
  permissionMode?: PermissionMode
}

/** The conversation became busy or idle. */
export interface SessionStateChangedEvent {
  type: 'session_state_changed'
  /** `running`, `requires_action` or `idle`. */
  state: 'running' | 'requires_action' | 'idle'
}

/** A prompt moved through the CLI's queue. */
export interface CommandLifecycleEvent {
  type: 'command_lifecycle'
  /** The prompt's UUID. */
  commandUuid: string
  /** `queued`, `started`, `completed` or `cancelled`. */
  state: 'queued' | 'started' | 'completed' | 'cancelled'
}

/** A subagent or a background command has started. */
export interface TaskStartedEvent {
  type: 'task_started'
  /** The id for `stop_task`. */
  taskId: string
  /** The call that started it. */
  toolUseId?: string
  /** What it is for. */
  description: string
  /** Such as `local_agent` or `local_bash`. */
  taskType?: string
  /** The kind of subagent. */
  subagentType?: string
  /** What the subagent was asked. */
  prompt?: string
}

/** What a task has used. */
export interface TaskUsage {
  /** Tokens of all kinds. */
  totalTokens: number
  /** Tool calls. */
  toolUses: number
  /** Milliseconds. */
  durationMs: number
}

/** A task is still running. */
export interface TaskProgressEvent {
  type: 'task_progress'
  /** The task's id. */
  taskId: string
  /** The call that started it. */
  toolUseId?: string
  /** What it is doing. */
  status: string
  /** A summary, with `agent_progress_summaries`. */
  summary?: string
  /** The tool that it called last. */
  lastToolName?: string
  /** What it has used so far. */
  usage?: TaskUsage
}

/** A task's state changed. */
export interface TaskUpdatedEvent {
  type: 'task_updated'
  /** The task's id. */
  taskId: string
  /** The fields that changed, such as `status`. */
  patch: unknown
}

/** A task has ended. */
export interface TaskNotificationEvent {
  type: 'task_notification'
  /** The task's id. */
  taskId: string
  /** The call that started it. */
  toolUseId?: string
  /** `completed`, `failed` or `stopped`. */
  status: 'completed' | 'failed' | 'stopped'
  /** Its report. */
  message: string
  /** The file that holds its output. */
  outputFile?: string
  /** What it used. */
  usage?: TaskUsage
}

/** A running background task. */
export interface BackgroundTask {
  /** The id for `stop_task`. */
  taskId: string
  /** Such as `local_agent` or `local_bash`. */
  taskType: string
  /** What it is for. */
  description: string
  /** Whether it is the CLI's own housekeeping. */
  ambient: boolean
}

/** The set of running background tasks changed. */
export interface BackgroundTasksChangedEvent {
  type: 'background_tasks_changed'
  /** All the tasks that are running now. */
  tasks: Array<BackgroundTask>
}

/** A tool is still running. */
export interface ToolProgressEvent {
  type: 'tool_progress'
  /** The call's id. */
  toolUseId: string
  /** The tool's name. */
  toolName: string
  /** Seconds since it started. */
  elapsedTimeSeconds: number
  /** The call that started the subagent, if a subagent had called. */
  parentToolUseId?: string
}

/** A summary of some tool calls. */
export interface ToolUseSummaryEvent {
  type: 'tool_use_summary'
  /** The summary. */
  summary: string
  /** The calls that it covers. */
  precedingToolUseIds: Array<string>
}

/** A call was denied without asking anyone. */
export interface PermissionDeniedEvent {
  type: 'permission_denied'
  /** The tool's name. */
  toolName: string
  /** The call's id. */
  toolUseId: string
  /** What the model is told. */
  message: string
  /** Why it was denied. */
  decisionReason?: string
}

/** A command hook has started. */
export interface HookStartedEvent {
  type: 'hook_started'
  /** The id of this run. */
  hookId: string
  /** The hook's name. */
  hookName: string
  /** The event that it runs for. */
  hookEvent: string
}

/** A command hook is still running. */
export interface HookProgressEvent {
  type: 'hook_progress'
  /** The id of this run. */
  hookId: string
  /** The hook's name. */
  hookName: string
  /** The event that it runs for. */
  hookEvent: string
  /** What it has printed. */
  output: string
}

/** A command hook has ended. */
export interface HookResponseEvent {
  type: 'hook_response'
  /** The id of this run. */
  hookId: string
  /** The hook's name. */
  hookName: string
  /** The event that it ran for. */
  hookEvent: string
  /** `success`, `error` or `cancelled`. */
  outcome: 'success' | 'error' | 'cancelled'
  /** Its standard output. */
  stdout: string
  /** Its standard error. */
  stderr: string
  /** Its exit code. */
  exitCode?: number
}

/** The conversation was compacted. */
export interface CompactBoundaryEvent {
  type: 'compact_boundary'
  /** `trigger`, `pre_tokens` and the like. */
  compactMetadata: unknown
}

/** The conversation was cleared. The next `init` has the new id. */
export interface ConversationResetEvent {
  type: 'conversation_reset'
  /** What cleared it, such as `clear`, `plan_mode_exit` or `fresh_session`. */
  trigger?: string
}

/** In a terminal: the conversation has been rewound to before a prompt, as with `/rewind`. */
export interface ConversationRewoundEvent {
  type: 'conversation_rewound'
  /** The id of that prompt's message. It and everything after it have been removed from the conversation. */
  uuid: string
  /** That prompt's text. */
  prompt: string
}

/** The state of a usage limit. */
export interface RateLimitInfo {
  /** `allowed`, `allowed_warning` or `rejected`. */
  status: 'allowed' | 'allowed_warning' | 'rejected'
  /** Which limit, such as `five_hour`, `seven_day` or `overage`. */
  rateLimitType?: string
  /** When it resets, in seconds since 1970. */
  resetsAt?: number
  /** How much of it is used, from 0 to 1. */
  utilization?: number
}

/** The state of a subscription's usage limit changed. */
export interface RateLimitEvent {
  type: 'rate_limit'
  /** The new state. */
  info: RateLimitInfo
}

/** The CLI is renewing its credentials. */
export interface AuthStatusEvent {
  type: 'auth_status'
  /** Whether it is still in progress. */
  isAuthenticating: boolean
  /** What the helper printed. */
  output: Array<string>
  /** What went wrong. */
  error?: string
}

/** The CLI switched to a model of `fallback_model`. */
export interface ModelFallbackEvent {
  type: 'model_fallback'
  /** The model that failed. */
  originalModel: string
  /** The model that takes over. */
  fallbackModel: string
  /** The CLI's explanation. */
  content?: string
}

/** The model refused, and another takes over. */
export interface ModelRefusalFallbackEvent {
  type: 'model_refusal_fallback'
  /** The model that refused. */
  originalModel: string
  /** The model that takes over. */
  fallbackModel: string
  /** The CLI's explanation. */
  content: string
}

/** The model refused, and no other takes over. */
export interface ModelRefusalNoFallbackEvent {
  type: 'model_refusal_no_fallback'
  /** The model that refused. */
  originalModel: string
  /** The CLI's explanation. */
  content: string
}

/** How much the model has thought. */
export interface ThinkingTokensEvent {
  type: 'thinking_tokens'
  /** Tokens so far. */
  estimatedTokens: number
  /** Tokens since the last such event. */
  estimatedTokensDelta: number
}

/** A remark by the CLI. */
export interface InformationalEvent {
  type: 'informational'
  /** The remark. */
  content: string
  /** `info`, `notice`, `suggestion` or `warning`. */
  level: 'info' | 'notice' | 'suggestion' | 'warning'
  /** The call that it is about. */
  toolUseId?: string
}

/** Something that the terminal UI would show as a notification. */
export interface NotificationEvent {
  type: 'notification'
  /** What it says. */
  text: string
  /** Notifications with one key replace each other. */
  key: string
  /** How urgent it is, such as `low`, `medium`, `high` or `immediate`. */
  priority: string
}

/** What a command such as `/usage` printed. */
export interface LocalCommandOutputEvent {
  type: 'local_command_output'
  /** The output. */
  content: string
}

/** A command or a skill that the CLI offers. */
export interface CommandInfo {
  /** Its name, without the slash. */
  name: string
  /** What it does. */
  description: string
  /** A hint for its arguments. */
  argumentHint?: string
}

/** The set of commands changed. */
export interface CommandsChangedEvent {
  type: 'commands_changed'
  /** All the commands that exist now. */
  commands: Array<CommandInfo>
}

/** A likely next prompt, with `prompt_suggestions`. */
export interface PromptSuggestionEvent {
  type: 'prompt_suggestion'
  /** The prompt. */
  suggestion: string
}

/** The goal that Claude works towards changed. */
export interface ActiveGoalEvent {
  type: 'active_goal'
  /** The goal, or nothing once it is cleared. */
  value?: unknown
}

/** Memories were added to the context. */
export interface MemoryRecallEvent {
  type: 'memory_recall'
  /** `select` or `synthesize`. */
  mode: 'select' | 'synthesize'
  /** Each with its `path` and `scope`. */
  memories: Array<unknown>
}

/** Output files were uploaded. */
export interface FilesPersistedEvent {
  type: 'files_persisted'
  /** Each with its `filename` and `file_id`. */
  files: Array<unknown>
  /** Each with its `filename` and `error`. */
  failed: Array<unknown>
}

/** The CLI is installing plugins. */
export interface PluginInstallEvent {
  type: 'plugin_install'
  /** `started`, `installed`, `failed` or `completed`. */
  status: 'started' | 'installed' | 'failed' | 'completed'
  /** The plugin's name. */
  name?: string
  /** What went wrong. */
  error?: string
}

/** The user finished at the URL that an MCP server had asked them to open. */
export interface ElicitationCompleteEvent {
  type: 'elicitation_complete'
  /** The server's name. */
  mcpServerName: string
  /** The server's id for the request. */
  elicitationId: string
}

/** A slow control request is still being served. */
export interface ControlRequestProgressEvent {
  type: 'control_request_progress'
  /** The request's id. */
  requestId: string
  /** `started` or `api_retry`. */
  status: 'started' | 'api_retry'
}

/** Entries were added to a transcript. Only with the CLI's `session-mirror` flag. */
export interface TranscriptMirrorEvent {
  type: 'transcript_mirror'
  /** The transcript's file. */
  filePath: string
  /** The entries. */
  entries: Array<unknown>
}

/** Transcript entries could not be mirrored. */
export interface MirrorErrorEvent {
  type: 'mirror_error'
  /** What went wrong. */
  error: string
}

/** The CLI could not write to disk. */
export interface SessionWritesLostEvent {
  type: 'session_writes_lost'
  /** Such as `ENOSPC`. */
  errorCode: string
  /** What was lost, such as `transcript`. */
  lost: Array<string>
}

/** A plugin asks for its part of the UI to be drawn again. */
export interface UiInvalidateEvent {
  type: 'ui_invalidate'
  /** What is out of date. */
  event?: string
}

/** The CLI is about to exit. */
export interface WorkerShuttingDownEvent {
  type: 'worker_shutting_down'
  /** Why. */
  reason: string
}

/** What a terminal is doing. */
export type TerminalStatus =
  /** The input box is not there yet. */
  | 'starting'
  /** It is ready for a prompt. */
  | 'ready'
  /** A turn or a command is running. */
  | 'busy'
  /** A picker or a dialog waits for an answer. */
  | 'waiting'
  /** The CLI has ended. */
  | 'exited'
  /** The start failed. If a dialog is the cause, it stays on the screen and can still be answered by hand. */
  | 'failed'

/** Why a terminal did not start. */
export type StartupFailure =
  /** The CLI wants its onboarding or a login. */
  | 'auth_blocked'
  /** A usage limit was reached. */
  | 'rate_limit'
  /** The CLI asks whether to trust the directory. */
  | 'workspace_trust_blocked'
  /** The CLI asks about bypassing permissions, or about a project's MCP servers. */
  | 'tool_approval_blocked'
  /** The CLI asks whether to use `ANTHROPIC_API_KEY`. */
  | 'custom_api_key_detected'
  /** The CLI would discard a settings file. */
  | 'settings_invalid'
  /** The CLI could not be run, or it ended. */
  | 'cli_exited'
  /** `startup_timeout` passed, and the screen shows no known cause. */
  | 'startup_timeout'

/** A terminal's status has changed. */
export interface TerminalStatusEvent {
  type: 'terminal_status'
  /** The new status. */
  status: TerminalStatus
  /** The cause, if the status is `failed`. */
  failure?: StartupFailure
  /** What happened, if the status is `failed` or `exited`. */
  message?: string
}

/** In a terminal: an image or a document that came with a prompt. The terminal's `blob` gives its bytes. */
export interface BlobEvent {
  type: 'blob'
  /** The SHA-256 of the bytes, in hex. */
  blobId: string
  /** Such as `image/png`. */
  mediaType: string
  /** Its size. */
  bytes: number
}

/** One line of the CLI's output, with `include_raw`. The typed events made from it follow. */
export interface RawEvent {
  type: 'raw'
  /** The line. */
  raw: unknown
}

/** A message or a block that Towline has no type for. */
export interface UnknownEvent {
  type: 'unknown'
  /** What the CLI wrote. */
  raw: unknown
}

/** When a chat's message reaches Claude. */
export type Delivery =
  /** As a turn of its own, after those before it. */
  | 'queue'
  /** Inside the running turn, as soon as a tool returns. */
  | 'steer'
  /** At once, cutting the running turn short. */
  | 'now'

/** Yes. */
export interface Allow {
  behavior: 'allow'
  /** Arguments to run the tool with, in place of the model's. */
  updatedInput?: Record<string, unknown> | undefined
  /** Also allow calls like this one from now on. */
  grant?: Grant | undefined
  /** The mode to go on in, as after a plan. */
  permissionMode?: PermissionMode | undefined
  /** For questions: the chosen label, or free text, by the question's text. Join several with `, `. */
  answers?: Record<string, string> | undefined
  /** For an elicitation: the form's values. */
  content?: Record<string, unknown> | undefined
}

/** No. */
export interface Deny {
  behavior: 'deny'
  /** What the model is told. */
  message?: string | undefined
  /** End the turn as well. */
  interrupt?: boolean | undefined
}

/** Not now. The request is stored with the conversation, to be answered later. */
export interface Defer {
  behavior: 'defer'
}

/** The answer to a permission request, a question, a plan or an elicitation. */
export type Decision =
  | Allow
  | Deny
  | Defer

/** How long a grant lasts. */
export type Grant =
  /** For this conversation. Nothing is written to disk. */
  | 'conversation'
  /** Written to the project's `.claude/settings.local.json`. */
  | 'localSettings'
  /** Written to the project's `.claude/settings.json`. */
  | 'projectSettings'
  /** Written to the user's `settings.json`. */
  | 'userSettings'

/** A call that needs permission. */
export type PermissionRequest = ToolCall & {
  /** The call's id. */
  toolUseId: string
  /** What an answer with `grant` would allow from now on. */
  grantScope: GrantScope
  /** The CLI's own suggestions for a grant, as it wrote them. */
  suggestions: Array<unknown>
  /** The path that caused the question. */
  blockedPath?: string
  /** Why the CLI asks. */
  decisionReason?: string
  /** The subagent that calls. */
  agentId?: string
}

/** A moment at which hooks run. */
export type HookEvent =
  /** Before a tool runs, whether or not it needs permission. */
  | 'PreToolUse'
  /** After a tool has succeeded. */
  | 'PostToolUse'
  /** After a tool has failed. */
  | 'PostToolUseFailure'
  /** After all the calls of one reply. */
  | 'PostToolBatch'
  /** When a call is about to ask for permission. */
  | 'PermissionRequest'
  /** When the mode `auto` has denied a call. */
  | 'PermissionDenied'
  /** Before a skill runs a shell command of its own. */
  | 'PreSkillShellCommand'
  /** Before a prompt reaches the model. */
  | 'UserPromptSubmit'
  /** When a command is expanded into a prompt. */
  | 'UserPromptExpansion'
  /** When a piece of the reply is about to be shown. */
  | 'MessageDisplay'
  /** When the terminal UI would notify the user. */
  | 'Notification'
  /** When Claude is about to end its turn. */
  | 'Stop'
  /** When an API error ends the turn. */
  | 'StopFailure'
  /** When the turn is interrupted. */
  | 'Interrupt'
  /** When a subagent starts. */
  | 'SubagentStart'
  /** When a subagent is about to end. */
  | 'SubagentStop'
  /** When a conversation starts over, as after `/clear` or `/compact`. */
  | 'SessionStart'
  /** When a conversation ends by `/clear`. */
  | 'SessionEnd'
  /** When the CLI runs a repository's set-up. */
  | 'Setup'
  /** Before a compaction. */
  | 'PreCompact'
  /** After a compaction. */
  | 'PostCompact'
  /** Before the model is changed. */
  | 'PreModelSwitch'
  /** After the model was changed. */
  | 'PostModelSwitch'
  /** When a teammate runs out of work. */
  | 'TeammateIdle'
  /** When an entry is added to the task list. */
  | 'TaskCreated'
  /** When an entry of the task list is marked done. */
  | 'TaskCompleted'
  /** When an MCP server asks the user for something. */
  | 'Elicitation'
  /** When that request has been answered. */
  | 'ElicitationResult'
  /** When a settings file or a skill changes. */
  | 'ConfigChange'
  /** When a CLAUDE.md or a rules file is loaded. */
  | 'InstructionsLoaded'
  /** When a worktree is wanted. The hook makes it. */
  | 'WorktreeCreate'
  /** When a worktree is to be removed. */
  | 'WorktreeRemove'
  /** When the working directory changes. */
  | 'CwdChanged'
  /** When a watched file changes. */
  | 'FileChanged'
  /** When a working directory is added. */
  | 'DirectoryAdded'

/** What a hook callback is told. */
export type HookInput =
  | PreToolUseInput
  | PostToolUseInput
  | PostToolUseFailureInput
  | PostToolBatchInput
  | PermissionRequestInput
  | PermissionDeniedInput
  | PreSkillShellCommandInput
  | UserPromptSubmitInput
  | UserPromptExpansionInput
  | MessageDisplayInput
  | NotificationInput
  | StopInput
  | StopFailureInput
  | InterruptInput
  | SubagentStartInput
  | SubagentStopInput
  | SessionStartInput
  | SessionEndInput
  | SetupInput
  | PreCompactInput
  | PostCompactInput
  | PreModelSwitchInput
  | PostModelSwitchInput
  | TeammateIdleInput
  | TaskCreatedInput
  | TaskCompletedInput
  | ElicitationInput
  | ElicitationResultInput
  | ConfigChangeInput
  | InstructionsLoadedInput
  | WorktreeCreateInput
  | WorktreeRemoveInput
  | CwdChangedInput
  | FileChangedInput
  | DirectoryAddedInput

/** Before a tool runs, whether or not it needs permission. */
export type PreToolUseInput = ToolHookCall & {
  hook_event_name: 'PreToolUse'
  /** The call's id. */
  tool_use_id: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** After a tool has succeeded. */
export type PostToolUseInput = ToolHookCall & {
  hook_event_name: 'PostToolUse'
  /** What it returned. */
  tool_response: unknown
  /** The call's id. */
  tool_use_id: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** After a tool has failed. */
export type PostToolUseFailureInput = ToolHookCall & {
  hook_event_name: 'PostToolUseFailure'
  /** The call's id. */
  tool_use_id: string
  /** What went wrong. */
  error: string
  /** Whether an interrupt caused it. */
  is_interrupt: boolean
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** After all the calls of one reply. */
export interface PostToolBatchInput {
  hook_event_name: 'PostToolBatch'
  /** Each call, with its result. */
  tool_calls: Array<unknown>
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a call is about to ask for permission. */
export type PermissionRequestInput = ToolHookCall & {
  hook_event_name: 'PermissionRequest'
  /** What a grant could add. */
  permission_suggestions: Array<unknown>
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When the mode `auto` has denied a call. */
export type PermissionDeniedInput = ToolHookCall & {
  hook_event_name: 'PermissionDenied'
  /** The call's id. */
  tool_use_id: string
  /** Why. */
  reason: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** Before a skill runs a shell command of its own. */
export type PreSkillShellCommandInput = ToolHookCall & {
  hook_event_name: 'PreSkillShellCommand'
  /** The call's id. */
  tool_use_id: string
  /** The command's name. */
  command_name: string
  /** Who ran the skill. */
  invoked_by: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** Before a prompt reaches the model. */
export interface UserPromptSubmitInput {
  hook_event_name: 'UserPromptSubmit'
  /** The prompt. */
  prompt: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a command is expanded into a prompt. */
export interface UserPromptExpansionInput {
  hook_event_name: 'UserPromptExpansion'
  /** The kind of command, such as `slash_command` or `mcp_prompt`. */
  expansion_type: string
  /** The command's name. */
  command_name: string
  /** Its arguments. */
  command_args: string
  /** The prompt. */
  prompt: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a piece of the reply is about to be shown. */
export interface MessageDisplayInput {
  hook_event_name: 'MessageDisplay'
  /** The turn's id. */
  turn_id: string
  /** The reply's id. */
  message_id: string
  /** The piece's place in the reply. */
  index: number
  /** The piece's text. */
  delta: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When the terminal UI would notify the user. */
export interface NotificationInput {
  hook_event_name: 'Notification'
  /** Its text. */
  message: string
  /** Its heading. */
  title?: string
  /** Its kind. */
  notification_type: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When Claude is about to end its turn. */
export interface StopInput {
  hook_event_name: 'Stop'
  /** Whether a hook has already made it go on. */
  stop_hook_active: boolean
  /** The text of the last reply. */
  last_assistant_message?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When an API error ends the turn. */
export interface StopFailureInput {
  hook_event_name: 'StopFailure'
  /** What went wrong. */
  error: string
  /** More about it. */
  error_details?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When the turn is interrupted. */
export interface InterruptInput {
  hook_event_name: 'Interrupt'
  /** What caused it, such as `user`, `session` or `system`. */
  source: string
  /** Why. */
  reason: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a subagent starts. */
export interface SubagentStartInput {
  hook_event_name: 'SubagentStart'
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a subagent is about to end. */
export interface SubagentStopInput {
  hook_event_name: 'SubagentStop'
  /** Whether a hook has already made it go on. */
  stop_hook_active: boolean
  /** The subagent's transcript. */
  agent_transcript_path: string
  /** The text of the last reply. */
  last_assistant_message?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a conversation starts over, as after `/clear` or `/compact`. */
export interface SessionStartInput {
  hook_event_name: 'SessionStart'
  /** What caused it, such as `startup`, `resume`, `clear`, `compact` or `fork`. */
  source: string
  /** The model. */
  model?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a conversation ends by `/clear`. */
export interface SessionEndInput {
  hook_event_name: 'SessionEnd'
  /** Why. */
  reason: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When the CLI runs a repository's set-up. */
export interface SetupInput {
  hook_event_name: 'Setup'
  /** What caused it, such as `init` or `maintenance`. */
  trigger: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** Before a compaction. */
export interface PreCompactInput {
  hook_event_name: 'PreCompact'
  /** What caused it, such as `manual` or `auto`. */
  trigger: string
  /** What the summary is asked to keep. */
  custom_instructions?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** After a compaction. */
export interface PostCompactInput {
  hook_event_name: 'PostCompact'
  /** What caused it, such as `manual` or `auto`. */
  trigger: string
  /** The summary. */
  compact_summary: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** Before the model is changed. */
export interface PreModelSwitchInput {
  hook_event_name: 'PreModelSwitch'
  /** The model before. */
  from_model: string
  /** The model after. */
  to_model: string
  /** What caused it, such as `command`, `picker` or `sdk`. */
  source: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** After the model was changed. */
export interface PostModelSwitchInput {
  hook_event_name: 'PostModelSwitch'
  /** The model before. */
  from_model: string
  /** The model after. */
  to_model: string
  /** What caused it, such as `command`, `picker`, `sdk`, `auto` or `resume`. */
  source: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a teammate runs out of work. */
export interface TeammateIdleInput {
  hook_event_name: 'TeammateIdle'
  /** The teammate. */
  teammate_name: string
  /** Its team. */
  team_name: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When an entry is added to the task list. */
export interface TaskCreatedInput {
  hook_event_name: 'TaskCreated'
  /** The entry's id. */
  task_id: string
  /** Its title. */
  task_subject: string
  /** Its details. */
  task_description?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When an entry of the task list is marked done. */
export interface TaskCompletedInput {
  hook_event_name: 'TaskCompleted'
  /** The entry's id. */
  task_id: string
  /** Its title. */
  task_subject: string
  /** Its details. */
  task_description?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When an MCP server asks the user for something. */
export interface ElicitationInput {
  hook_event_name: 'Elicitation'
  /** The server's name. */
  mcp_server_name: string
  /** Its text. */
  message: string
  /** An address for the user to open. */
  url?: string
  /** The JSON Schema of the form. */
  requested_schema?: unknown
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When that request has been answered. */
export interface ElicitationResultInput {
  hook_event_name: 'ElicitationResult'
  /** The server's name. */
  mcp_server_name: string
  /** `accept`, `decline` or `cancel`. */
  action: 'accept' | 'decline' | 'cancel'
  /** The form's values. */
  content?: unknown
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a settings file or a skill changes. */
export interface ConfigChangeInput {
  hook_event_name: 'ConfigChange'
  /** What caused it, such as `user_settings`, `project_settings`, `local_settings`, `policy_settings` or `skills`. */
  source: string
  /** The file. */
  file_path?: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a CLAUDE.md or a rules file is loaded. */
export interface InstructionsLoadedInput {
  hook_event_name: 'InstructionsLoaded'
  /** The file. */
  file_path: string
  /** Whose instructions they are, such as `User`, `Project`, `Local` or `Managed`. */
  memory_type: string
  /** Why they were loaded. */
  load_reason: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a worktree is wanted. The hook makes it. */
export interface WorktreeCreateInput {
  hook_event_name: 'WorktreeCreate'
  /** The worktree's name. */
  name: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a worktree is to be removed. */
export interface WorktreeRemoveInput {
  hook_event_name: 'WorktreeRemove'
  /** Its directory. */
  worktree_path: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When the working directory changes. */
export interface CwdChangedInput {
  hook_event_name: 'CwdChanged'
  /** The directory before. */
  old_cwd: string
  /** The directory after. */
  new_cwd: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a watched file changes. */
export interface FileChangedInput {
  hook_event_name: 'FileChanged'
  /** The file. */
  file_path: string
  /** What happened to it, such as `change`, `add` or `unlink`. */
  event: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** When a working directory is added. */
export interface DirectoryAddedInput {
  hook_event_name: 'DirectoryAdded'
  /** The directory. */
  directory: string
  /** What caused it, such as `slash_command` or `register_repo_root`. */
  source: string
  /** The conversation's id. */
  session_id: string
  /** The transcript's file. */
  transcript_path: string
  /** The working directory. */
  cwd: string
  /** The permission mode. */
  permission_mode?: PermissionMode
  /** The subagent that the event is about or happens in. */
  agent_id?: string
  /** That subagent's kind. */
  agent_type?: string
  /** Everything that the CLI sent. */
  raw: Record<string, unknown>
}

/** What a hook callback returns. If nothing is set, the hook has no effect. */
export interface HookOutput {
  /** With `block`, the call, the prompt or the stop does not happen. */
  decision?: HookDecision | undefined
  /** Why, for the model. */
  reason?: string | undefined
  /** With false, the turn ends. */
  continue?: boolean | undefined
  /** Why it ends. */
  stopReason?: string | undefined
  /** A remark for the user. */
  systemMessage?: string | undefined
  /** Keep the hook's output out of the transcript. */
  suppressOutput?: boolean | undefined
  /** The fields that only some events accept. A field that this event does not accept is an error. */
  hookSpecificOutput?: HookSpecificOutput | undefined
}

/** A hook's verdict on what is about to happen. */
export type HookDecision =
  /** It may happen. */
  | 'approve'
  /** It does not happen. */
  | 'block'

/** The part of a hook's answer that depends on the event. */
export interface HookSpecificOutput {
  /** The event. Towline fills it in. */
  hookEventName?: HookEvent | undefined
  /** Text to add to the model's context. */
  additionalContext?: string | undefined
  /** Before a call or a model switch: whether it may happen. */
  permissionDecision?: PermissionDecision | undefined
  /** Why. */
  permissionDecisionReason?: string | undefined
  /** Before a call: arguments in place of the model's. */
  updatedInput?: Record<string, unknown> | undefined
  /** After a call: output in place of the tool's. */
  updatedToolOutput?: unknown | undefined
  /** After a call: context for the classifier of the mode `auto`. */
  classifierContext?: string | undefined
  /** For a permission request: the answer, with the CLI's keys, such as `behavior`. */
  decision?: Record<string, unknown> | undefined
  /** After a denial: let the model try again. */
  retry?: boolean | undefined
  /** A title for the conversation. */
  sessionTitle?: string | undefined
  /** Leave the prompt out of the message that reports its blocking. */
  suppressOriginalPrompt?: boolean | undefined
  /** A first message for a conversation that starts over. */
  initialUserMessage?: string | undefined
  /** Load the skills again. */
  reloadSkills?: boolean | undefined
  /** Files to watch for `FileChanged`. */
  watchPaths?: ReadonlyArray<string> | undefined
  /** Text to show in place of this piece of the reply. */
  displayContent?: string | undefined
  /** For an elicitation: `accept`, `decline` or `cancel`. */
  action?: string | undefined
  /** For an elicitation: the form's values. */
  content?: Record<string, unknown> | undefined
  /** The worktree that the hook made. */
  worktreePath?: string | undefined
}

/** A hook's verdict on a call. */
export type PermissionDecision =
  /** It runs without a question. */
  | 'allow'
  /** It does not run. */
  | 'deny'
  /** It asks for permission. */
  | 'ask'
  /** The CLI's `defer`, which postpones the call. */
  | 'defer'

/** What a tool returns. The model sees every part that is set. */
export interface ToolOutput {
  /** Text. */
  text?: string | undefined
  /** A value, shown as JSON. */
  json?: unknown | undefined
  /** A PNG, JPEG, GIF or WebP image, in base64. */
  image?: string | undefined
  /** MCP content blocks, passed on as they are. */
  content?: ReadonlyArray<unknown> | undefined
  /** Whether this reports a failure. */
  isError?: boolean | undefined
}

/** A prompt for an executor to answer. */
export interface Execution {
  /** The prompt. */
  prompt: string
  /** The piped input. */
  input?: string
  /** The arguments that the CLI would have been started with. */
  args: Array<string>
  /** The working directory. */
  cwd: string
  /** Every option that is set, with camelCase keys. */
  options: unknown
  /** Whether the caller reads events. */
  streaming: boolean
}

/** Who the CLI is signed in as. */
export interface AccountInfo {
  /** Who pays. */
  billing?: Billing
  /** The subscription, such as `max`. */
  plan?: string
  /** The account's email address. */
  email?: string
  /** The account's organisation. */
  organization?: string
  /** Where the API key comes from, such as `ANTHROPIC_API_KEY`. */
  apiKeySource?: string
  /** Where the login's token comes from. */
  tokenSource?: string
  /** `firstParty`, or a provider such as `bedrock`. */
  apiProvider?: string
}

/** A model that the CLI offers. */
export interface ModelInfo {
  /** What to pass as `model`. */
  value: string
  /** The model's full name. */
  resolvedModel?: string
  /** Its display name. */
  displayName: string
  /** What it is good for. */
  description: string
  /** The effort levels that it takes. */
  supportedEffortLevels: Array<string>
}

/** A subagent that the CLI offers. */
export interface AgentInfo {
  /** Its name. */
  name: string
  /** When it is used. */
  description: string
  /** Its model. */
  model?: string
}

/** How full the model's context is. */
export interface ContextUsage {
  /** Tokens in use. */
  totalTokens: number
  /** Tokens that fit. */
  maxTokens: number
  /** The share in use, from 0 to 100. */
  percentage: number
  /** The model that it is counted for. */
  model: string
  /** What the tokens are used for. */
  categories: Array<ContextCategory>
  /** The CLI's whole answer. */
  raw: unknown
}

/** One use of the context. */
export interface ContextCategory {
  /** Such as `Messages`. */
  name: string
  /** Its tokens. */
  tokens: number
}

/** What a rewind restored, or would restore. */
export interface RewindResult {
  /** The files. */
  filesChanged: Array<string>
  /** Lines added by the rewind. */
  insertions: number
  /** Lines removed by it. */
  deletions: number
}

/** How much of a subscription's limits is used. */
export interface PlanUsage {
  /** The subscription, such as `max`. */
  plan?: string
  /** False for an API key or a cloud provider, to which no plan's limits apply. */
  hasLimits: boolean
  /** Each limit that the CLI reports. It is empty if the CLI could not fetch them. */
  limits: Array<PlanLimit>
  /** What is paid for beyond the plan. */
  extraUsage?: ExtraUsage
  /** The CLI's whole report. */
  raw: unknown
}

/** One limit of a subscription. */
export interface PlanLimit {
  /** Such as `five_hour` or `seven_day`. A weekly limit on the one `model` is named `seven_day_model`. */
  name: string
  /** That model's display name. */
  model?: string
  /** How much is used, from 0 to 100. */
  usedPercent?: number
  /** When it resets, in ISO 8601. */
  resetsAt?: string
}

/** Usage that is paid for beyond a subscription. */
export interface ExtraUsage {
  /** Whether it is turned on. */
  isEnabled: boolean
  /** The most that a month may use, in the unit of `used_credits`. */
  monthlyLimit?: number
  /** What this month has used, as the CLI reports it. */
  usedCredits?: number
  /** How much of the limit that is, from 0 to 100. */
  usedPercent?: number
  /** The currency. */
  currency?: string
}

/** What the CLI says about itself and the project when it starts. */
export interface InitializationResult {
  /** The CLI's version. The oldest releases do not name it. */
  version?: string
  /** The commands and skills on offer. */
  commands: Array<CommandInfo>
  /** The subagents on offer. */
  agents: Array<AgentInfo>
  /** The models on offer. */
  models: Array<ModelInfo>
  /** Who is signed in, and who pays. */
  account: AccountInfo
  /** The output style in use. */
  outputStyle: string
  /** The output styles on offer. */
  availableOutputStyles: Array<string>
  /** The CLI's whole answer. */
  raw: unknown
}

/** What is available after the plugins have been reloaded. */
export interface ReloadedPlugins {
  /** The plugins, built-in ones included. */
  plugins: Array<LoadedPlugin>
  /** The commands and skills. */
  commands: Array<CommandInfo>
  /** The subagents. */
  agents: Array<AgentInfo>
  /** The MCP servers. */
  mcpServers: Array<McpServerStatus>
  /** How many errors occurred while the CLI loaded them. */
  errorCount: number
}

/** A plugin that the CLI has loaded. */
export interface LoadedPlugin {
  /** Its name. */
  name: string
  /** Its name together with where it comes from, as in `greeter@market`. */
  source?: string
  /** Its version. */
  version?: string
  /** Its directory, or `builtin`. */
  location: string
}

/** One part of an MCP resource. It comes from the server, so do not trust it. */
export interface McpResourceContent {
  /** Its address. */
  uri: string
  /** Its media type. */
  mimeType?: string
  /** The content, if it is text. */
  text?: string
  /** The content in base64, if it is not. */
  blob?: string
  /** What the server adds about it. */
  meta?: Record<string, unknown>
}

/** How a batch runs. */
export interface BatchOptions {
  /** How many prompts run at once. Defaults to 4. */
  concurrency?: number | undefined
  /** Give an outcome for every prompt, rather than stop at the first failure. */
  settle?: boolean | undefined
  /** A file that keeps each result as it finishes. A later batch with the same file runs only what is missing. */
  checkpoint?: string | URL | undefined
}

/** What a client has spent, in dollars. */
export interface BudgetStatus {
  /** The client's `budget`. */
  limit?: number
  /** The cost of the turns that have ended. */
  spent: number
  /** What is set aside for running turns. */
  reserved: number
  /** How far `spent` is past the limit. */
  overshoot: number
}

/** How one run of a scheduled job ended. */
export interface Tick {
  /** Which run it was, from 0. */
  index: number
  /** Its answer, if it succeeded. */
  result?: QueryResult
  /** Its error, if it failed. */
  error?: TowlineError
}

/** A span that has ended, or a warning. It holds prompts, answers and tool arguments only with `trace_content`. */
export interface TelemetryRecord {
  /** What it is about. */
  kind: TelemetryKind
  /** One line for a log. */
  message: string
  /** How long it took, in milliseconds. */
  durationMs?: number
  /** Values under OpenTelemetry's names, such as `gen_ai.usage.input_tokens`. */
  attributes: Record<string, unknown>
  /** The span's name, such as `execute_tool Bash`. */
  name?: string
  /** When it began, in ISO 8601. */
  startTime?: string
  /** 32 hexadecimal digits, which all the spans of a turn share. */
  traceId?: string
  /** 16 hexadecimal digits. */
  spanId?: string
  /** The span that this one is part of. For a turn, it is the one that the option `traceparent` names. */
  parentSpanId?: string
}

/** What a telemetry record is about. */
export type TelemetryKind =
  /** A CLI process has ended. */
  | 'process'
  /** A turn has ended. */
  | 'turn'
  /** A model call has ended. */
  | 'chat'
  /** A tool call has ended. */
  | 'tool'
  /** A subagent has ended. */
  | 'subagent'
  /** A wait has ended, such as one for a process, a budget or a person. */
  | 'wait'
  /** Something was skipped, such as a line that is not JSON. */
  | 'warning'

/** What a terminal takes besides the usual options. */
export interface TerminalOptions {
  /** The screen's width, from 40 to 1000. Defaults to 120. */
  columns?: number | undefined
  /** The screen's height, from 12 to 1000. Defaults to 40. */
  rows?: number | undefined
  /** Say yes if the CLI asks whether to trust `cwd`. The CLI remembers the answer. */
  trustWorkspace?: boolean | undefined
  /** Accept the CLI's warning about the mode `bypassPermissions`, for this terminal alone. */
  acceptBypass?: boolean | undefined
  /** Say yes if the CLI asks whether to use `ANTHROPIC_API_KEY`. The CLI remembers the answer. */
  acceptApiKey?: boolean | undefined
}

/** How a prompt is typed into a terminal. */
export interface TerminalPromptOptions {
  /** Let the UI act on `/command`, `!command`, `@file` and `exit`. Defaults to the terminal's `expand`. */
  expand?: boolean | undefined
  /** Type even though a picker is open, which may answer it. Not for `query`. */
  force?: boolean | undefined
  /** With false, leave the text in the input box. Not for `query`. */
  submit?: boolean | undefined
  /** The longest that the call may take, waiting included. Defaults to the terminal's `timeout`. In milliseconds. */
  timeoutMs?: number | undefined
}

/** A terminal as it is now. */
export interface TerminalInfo {
  /** The terminal's id, which never changes. */
  id: string
  /** The conversation's id, once it is known. `/clear` changes it. */
  sessionId?: string
  /** The CLI's process id, while it runs. */
  pid?: number
  /** The directory that it was started in, with symlinks resolved. */
  cwd: string
  /** The `model` that it was started with. */
  model?: string
  /** What it is doing. */
  status: TerminalStatus
  /** The cause, if the status is `failed`. */
  failure?: StartupFailure
  /** The screen's width. */
  columns: number
  /** The screen's height. */
  rows: number
  /** When it was created, in ISO 8601. */
  createdAt: string
}

/** An event of one of a harness's terminals. */
export interface TerminalEvent {
  /** The terminal's id. */
  id: string
  /** What happened. */
  event: Event
}

/**
 * One reply of the scripted model. Each request takes the first reply that matches it and is not used up.
 *
 * In `text`, `{prompt}` stands for the latest user text, `{result}` for the latest tool results,
 * `{history}` for all earlier user texts and `{model}` for the requested model.
 */
export interface Reply {
  /** Matches only if the latest message, including its tool results, contains this text. */
  when?: string | undefined
  /** If true, matches only a request that follows tool results. If false, matches only one that does not. */
  afterTool?: boolean | undefined
  /** Keep the reply in the script after it has been played. */
  repeat?: boolean | undefined
  /** Reasoning, sent first. */
  thinking?: string | undefined
  /**
   * Content blocks in the API's own form, sent after `thinking` and before `text`. They may be of any type,
   * such as `redacted_thinking` or `server_tool_use`.
   */
  blocks?: ReadonlyArray<Record<string, unknown>> | undefined
  /** Text, streamed word by word. */
  text?: string | undefined
  /** Tool calls, sent last. Several are parallel calls. */
  tools?: ReadonlyArray<ScriptedCall> | undefined
  /** Allow a call of a tool that the request does not offer. Otherwise such a call fails the turn. */
  allowUnoffered?: boolean | undefined
  /** Why the reply ends, such as `max_tokens`. Defaults to `tool_use` after a call, and otherwise to `end_turn`. */
  stopReason?: string | undefined
  /** Breaks the reply off before its end. */
  breakOff?: ScriptedBreak | undefined
  /** Milliseconds to wait before the reply. */
  delayMs?: number | undefined
  /** Milliseconds to wait after each word. */
  wordDelayMs?: number | undefined
  /** An HTTP error status, in place of a reply. `text` is then its message. */
  status?: number | undefined
  /** Headers for the response. */
  headers?: Record<string, string> | undefined
  /** The input tokens to report. Defaults to 10. */
  inputTokens?: number | undefined
  /** The output tokens to report. Defaults to 5. */
  outputTokens?: number | undefined
  /** The tokens to report as written to the cache. */
  cacheCreationInputTokens?: number | undefined
  /** The tokens to report as read from the cache. */
  cacheReadInputTokens?: number | undefined
}

/** A tool call in a script. */
export interface ScriptedCall {
  /** The tool's name. */
  name: string
  /** Its arguments. */
  input?: Record<string, unknown> | undefined
}

/** Where and how a scripted reply breaks off. */
export interface ScriptedBreak {
  /** How many blocks are sent whole. Defaults to none. */
  blocks?: number | undefined
  /** How many deltas of the next block follow, which for text are words. If absent, that block does not begin. */
  deltas?: number | undefined
  /** The type of the `error` event that ends the stream, such as `overloaded_error`. If absent, the connection drops. */
  error?: string | undefined
}

/** A request that the scripted model received. */
export interface ModelRequest {
  /** The latest user text, without what the CLI added to it. */
  prompt: string
  /** The requested model. */
  model: string
  /** The system prompt. */
  system: string
  /** The names of the offered tools. */
  tools: Array<string>
  /** Why it got no reply from the script: the API would refuse it, no reply matches, or a tool is not offered. */
  refusal?: string
  /** The whole request. */
  body: unknown
}

/** How to run subcommands. The client's `executable`, `cwd`, `env` and `timeout` apply too. */
export interface SubcommandOptions {
  /** The project that the `local` and `project` scopes refer to. */
  cwd?: string | URL | undefined
  /** Variables added to the CLI's environment. A null value removes one. */
  env?: Record<string, string | null | undefined> | undefined
  /** The longest that each subcommand may take. Defaults to the client's, or else to 2 minutes. In milliseconds. */
  timeoutMs?: number | undefined
}

/** Where a server, a plugin or a marketplace is configured. */
export type ConfigScope =
  /** For this user, in every project. */
  | 'user'
  /** For everyone who works on the project. */
  | 'project'
  /** For this user, in this project. */
  | 'local'

/** What a subcommand printed. */
export interface SubcommandOutput {
  /** Its standard output. */
  stdout: string
  /** The last 8 KB of its standard error. */
  stderr: string
  /** Its exit code. */
  exitCode: number
}

/** The CLI's version. */
export interface VersionInfo {
  /** Such as `2.1.358`. */
  version: string
  /** Its first number. */
  major: number
  /** Its second number. */
  minor: number
  /** Its third number. */
  patch: number
  /** Whether Towline can hold conversations with it. */
  supported: boolean
  /** The oldest version that Towline supports. */
  oldestSupported: string
  /** The CLI that was asked. */
  executable: string
}

/** Whether the CLI has credentials. They are not checked against the API. */
export interface AuthStatus {
  /** Whether it has any. */
  loggedIn: boolean
  /** Such as `claude.ai`, `api_key`, `oauth_token` or `none`. */
  authMethod: string
  /** `firstParty`, or a provider such as `bedrock`. */
  apiProvider?: string
  /** Where the API key comes from, such as `ANTHROPIC_API_KEY`. */
  apiKeySource?: string
  /** The account's email address. */
  email?: string
  /** The account's organisation. */
  orgName?: string
  /** The subscription, such as `max`. */
  subscriptionType?: string
  /** The CLI's whole answer. */
  raw: unknown
}

/** The CLI's check of its own installation. */
export interface DoctorReport {
  /** The facts at the top of the report, by their labels, such as `Platform`. */
  details: Record<string, string>
  /** The installation's faults and the invalid settings. */
  issues: Array<DoctorIssue>
  /** The whole report. */
  text: string
}

/** A fault that the CLI found. */
export interface DoctorIssue {
  /** What is wrong. */
  message: string
  /** What to do about it. */
  fix?: string
}

/** A background agent, or another Claude Code that is running. */
export interface RunningAgent {
  /** `background`, or `interactive` for any other. */
  kind: string
  /** A background agent's short id, for `claude attach` and `claude stop`. */
  id?: string
  /** Its conversation's id. */
  sessionId?: string
  /** Its display name. */
  name?: string
  /** Its working directory. */
  cwd: string
  /** Its process, while it has one. */
  pid?: number
  /** What the process is doing, such as `idle`. */
  status?: string
  /** The progress of a background agent's work, such as `blocked`. */
  state?: string
  /** When it started, in milliseconds since 1970. */
  startedAt?: number
  /** The CLI's whole entry. */
  raw: unknown
}

/** A configured MCP server, as the CLI lists it. */
export interface McpServerSummary {
  /** Its name. */
  name: string
  /** Its command line or its URL. */
  target: string
  /** `stdio`, `http`, `sse` or another transport. */
  transport: string
  /** `connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`. */
  status: 'connected' | 'failed' | 'needs-auth' | 'needs-approval' | 'not-checked' | 'disabled' | 'unknown'
  /** The status in the CLI's words, with its reason. */
  detail: string
}

/** One configured MCP server. In `env` and `headers`, the CLI masks only the values that it considers secret. */
export interface McpServerDetails {
  /** Its name. */
  name: string
  /** `user`, `project`, `local` or another source. */
  scope: string
  /** `stdio`, `http`, `sse` or another transport. */
  transport: string
  /** `connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`. */
  status: 'connected' | 'failed' | 'needs-auth' | 'needs-approval' | 'not-checked' | 'disabled' | 'unknown'
  /** The status in the CLI's words, with its reason. */
  detail: string
  /** The program to start. */
  command?: string
  /** Its arguments, which the CLI joins with spaces. */
  args?: string
  /** Its environment variables. */
  env: Record<string, string>
  /** The address to call. */
  url?: string
  /** Headers for each call. */
  headers: Record<string, string>
}

/** An installed plugin. */
export interface InstalledPlugin {
  /** `name@marketplace`. The CLI's own plugins end in `@builtin`. */
  id: string
  /** Its version. */
  version: string
  /** Where it is installed, such as `user`, `project` or `local`. */
  scope: string
  /** Whether it is loaded. */
  enabled: boolean
  /** Its directory. */
  installPath?: string
  /** The CLI's whole entry. */
  raw: unknown
}

/** A plugin that a marketplace offers and that is not installed. */
export interface AvailablePlugin {
  /** `name@marketplace`. */
  id: string
  /** Its name. */
  name: string
  /** The marketplace's name. */
  marketplace: string
  /** What it does. */
  description?: string
  /** Its version. */
  version?: string
  /** The CLI's whole entry. */
  raw: unknown
}

/** What was done to a plugin. */
export interface PluginChange {
  /** The plugin. */
  plugin: string
  /** The scope that was changed, such as `user`, `project` or `local`. */
  scope?: string
  /** The CLI's description of the change. */
  message: string
  /** The version before an update. */
  oldVersion?: string
  /** The version after an update. */
  newVersion?: string
  /** The CLI's whole answer. */
  raw: unknown
}

/** The CLI's check of a plugin or a marketplace. */
export interface PluginValidation {
  /** Whether it passed. */
  valid: boolean
  /** What stops it from loading. */
  errors: Array<PluginFinding>
  /** What could be better. */
  warnings: Array<PluginFinding>
  /** The CLI's whole answer. */
  raw: unknown
}

/** One finding of a plugin's check. */
export interface PluginFinding {
  /** The file. */
  file: string
  /** The field in that file. */
  path: string
  /** What is wrong. */
  message: string
}

/** A configured marketplace. */
export interface Marketplace {
  /** Its name, which follows the `@` in a plugin's id. */
  name: string
  /** The kind of source, such as `directory`, `github`, `git` or `url`. */
  source: string
  /** The source's path, for a directory or a file. */
  path?: string
  /** The source's `owner/name`, for GitHub. */
  repo?: string
  /** The source's address. */
  url?: string
  /** Where its copy is kept. */
  installLocation?: string
  /** The CLI's whole entry. */
  raw: unknown
}

/** What an AgentProc agent accepts and sends, beyond text. */
export interface AgentProcOptions {
  /** The directories that local attachments may be read from. If there are none, no local file is read. */
  attachmentDirs?: ReadonlyArray<string | URL> | undefined
  /**
   * The hosts that attachments are downloaded from, as `name` or `name:port`. For any other host, Claude is only
   * given the URL.
   */
  attachmentHosts?: ReadonlyArray<string> | undefined
  /** Also stream the model's reasoning, as partials with the role `thinking`. */
  sendThinking?: boolean | undefined
}

/** A working directory that has sessions. */
export interface ProjectInfo {
  /** The directory, as its sessions recorded it. */
  path: string
  /** How many sessions it has. */
  sessionCount: number
  /** When a session of it was last written, in ISO 8601. */
  modifiedAt: string
}

/** A summary of one stored session. */
export interface SessionInfo {
  /** Its id, for `resume`. */
  sessionId: string
  /** The directory that it belongs to. */
  cwd?: string
  /** A name to show: the custom title, else Claude's, else the last prompt, a summary or the first prompt. */
  title: string
  /** The title that a person gave it. */
  customTitle?: string
  /** The first 200 characters of the first thing that a person asked. */
  firstPrompt?: string
  /** Its tag. */
  tag?: string
  /** The git branch that it was last on. */
  gitBranch?: string
  /** The time of its first entry, in ISO 8601. */
  createdAt?: string
  /** When its file was last written, in ISO 8601. */
  modifiedAt: string
  /** The running total in dollars, where the CLI recorded one and did not guess it. A fork by the CLI includes its origin's. */
  cost?: number
  /** The path of its transcript. In a session store, it is the prefix of its keys. */
  path: string
  /** The transcript's size. */
  sizeBytes: number
  /** The problems in the parts of the transcript that were read. */
  problems: Array<HistoryProblem>
}

/** A problem in stored history, which the read skipped. */
export interface HistoryProblem {
  /** What kind it is. */
  kind: HistoryProblemKind
  /** The file or folder. */
  path: string
  /** The line, counted from 1. */
  line?: number
  /** What is wrong. */
  message: string
}

/** A kind of problem in stored history. */
export type HistoryProblemKind =
  /** A line is not a JSON object. It was skipped. */
  | 'badLine'
  /** The last line is unfinished, because its writer is still running or was killed. It was skipped. */
  | 'cutOffLine'
  /** A parent is missing, or parents form a cycle. The conversation continues in file order. */
  | 'brokenChain'
  /** A file or a folder could not be read, changed while it was read, or leads outside the config directory. */
  | 'unreadable'

/** One line of a transcript. */
export interface SessionMessage {
  /** What it holds. */
  type: SessionMessageType
  /** Its id in the transcript. Empty for an entry that has none. */
  uuid: string
  /** The entry that it follows, which may be of a type that was left out. */
  parentUuid?: string
  /** When it was written, in ISO 8601. */
  timestamp?: string
  /** Its blocks. An image's `data` is empty unless `images` is set. */
  content: Array<Block>
  /** Who wrote a message of the type `user`. */
  author?: Author
  /** The model that wrote it. */
  model?: string
  /** The API's id for the reply. The lines of one reply share it. */
  messageId?: string
  /** The whole reply's tokens so far. Each of its lines repeats them, so add them up with `get_usage`. */
  usage?: Usage
  /** The CLI's own name for the kind of notice, attachment or record, such as `compact_boundary`. */
  subtype?: string
  /** True for text that the CLI added and does not show. */
  isMeta?: boolean
  /** True for the summary that a compaction left. */
  isCompactSummary?: boolean
  /** True for a reply that reports a failed request. */
  isApiError?: boolean
  /** The subagent that it belongs to. */
  agentId?: string
  /** The call that started that subagent. */
  parentToolUseId?: string
  /** The line as the CLI wrote it. Users, assistants and tool results have it only if `raw` is set. */
  raw?: unknown
}

/** What a line of a transcript holds. */
export type SessionMessageType =
  /** A prompt, or other text sent as the user. */
  | 'user'
  /** A part of a reply: text, thinking or a tool call. */
  | 'assistant'
  /** What a tool returned. */
  | 'tool_result'
  /** A notice, such as a compaction's boundary. */
  | 'system'
  /** Context that the CLI added. */
  | 'attachment'
  /** A report from a running hook, command or subagent. */
  | 'progress'
  /** Bookkeeping, such as a title. Only the `file` view has it. */
  | 'record'
  /** An entry that Towline has no type for. */
  | 'unknown'

/** A stored tool call with its result. */
export type SessionToolCall = ToolCall & {
  /** The call's id. */
  toolUseId: string
  /** What it returned. Absent if it never did. */
  result?: ToolResultBlock
  /** The message that holds the call. */
  callUuid?: string
  /** The message that holds the result. */
  resultUuid?: string
  /** When it was called, in ISO 8601. */
  calledAt?: string
  /** When it returned, in ISO 8601. */
  returnedAt?: string
  /** The subagent that called it. */
  agentId?: string
}

/** A subagent that ran in a stored session. */
export interface SubagentInfo {
  /** Its id, for `get_subagent_messages`. */
  agentId: string
  /** Its type, such as `general-purpose`. */
  agentType?: string
  /** The caller's short description of its task. */
  description?: string
  /** What it was asked. */
  prompt?: string
  /** The call that started it. Absent for a run that the CLI started itself. */
  toolUseId?: string
  /** The subagent that made that call. */
  parentAgentId?: string
  /** The model of its last reply. */
  model?: string
  /** The time of its first entry, in ISO 8601. */
  startedAt?: string
  /** Its own tokens, without its children's. */
  usage: Usage
  /** The subagents that it started. */
  children: Array<SubagentInfo>
}

/** Stored usage, with each reply counted once. */
export interface UsageReport {
  /** Everything. */
  total: UsageTotals
  /** By day, such as `2026-05-17`. */
  byDay: Record<string, UsageTotals>
  /** By the session's directory. */
  byProject: Record<string, UsageTotals>
  /** By session id, subagents included. */
  bySession: Record<string, UsageTotals>
  /** By model. */
  byModel: Record<string, UsageTotals>
  /** What could not be read. */
  problems: Array<HistoryProblem>
}

/** The tokens and dollars of some replies. */
export interface UsageTotals {
  /** Input that was not cached. */
  inputTokens: number
  /** Output, thinking included. */
  outputTokens: number
  /** Input written to the cache. */
  cacheCreationInputTokens: number
  /** Input read from the cache. */
  cacheReadInputTokens: number
  /** How many replies there were. */
  replies: number
  /** Dollars: those that the CLI recorded, and `estimated_cost`. Absent if nothing has a price. */
  cost?: number
  /** The part of `cost` that the CLI did not record, from a table of prices. Absent if there is none. */
  estimatedCost?: number
  /** How many replies have no recorded cost and no price. If there are any, `cost` is too low. */
  unpricedReplies: number
}

/** A stored message that matches a search. */
export interface SearchHit {
  /** Its session. */
  sessionId: string
  /** The session's directory. */
  cwd?: string
  /** The subagent that it belongs to. */
  agentId?: string
  /** Its id, for `get_session_message`. */
  uuid: string
  /** What it holds. */
  type: SessionMessageType
  /** When it was written, in ISO 8601. */
  timestamp?: string
  /** The first match, with up to 80 characters on each side. */
  snippet: string
}

/** Where the history is. */
export interface HistoryOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** Which sessions to list. */
export interface ListSessionsOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Only the sessions of this working directory. */
  project?: string | URL | undefined
  /** Only those last written at or after this ISO 8601 time or date. Without an offset it is local. */
  since?: string | undefined
  /** Only those last written before this time, or up to the end of this date. */
  until?: string | undefined
  /** Only those with this tag. */
  tag?: string | undefined
  /** How many to skip. */
  offset?: number | undefined
  /** The most to return. */
  limit?: number | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** Which messages to read, and how much of each. */
export interface SessionMessagesOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Which entries make up the conversation. Defaults to `full`. */
  view?: HistoryView | undefined
  /** The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`. */
  types?: ReadonlyArray<SessionMessageType> | undefined
  /** Also return the text that the CLI added and does not show. */
  includeMeta?: boolean | undefined
  /** Put each subagent's messages after the call that started it. */
  includeSubagents?: boolean | undefined
  /** Fill in the `data` of images. */
  images?: boolean | undefined
  /** Replace the preview of output that was spilled to a file with the whole of it. */
  fullOutput?: boolean | undefined
  /** Give every message its `raw` line. */
  raw?: boolean | undefined
  /** How many to skip. */
  offset?: number | undefined
  /** The most to return. */
  limit?: number | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** Which of a transcript's entries make up the conversation. */
export type HistoryView =
  /** The live branch, including the messages that compactions removed. */
  | 'full'
  /** What the model sees: the live branch from the last compaction. */
  | 'context'
  /** Every message in file order, abandoned branches included. */
  | 'file'

/** How to follow a transcript. */
export interface FollowSessionOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Begin with the messages that are already there. Defaults to true. */
  fromStart?: boolean | undefined
  /** How long to wait for a transcript that does not exist yet. Defaults to no time. In milliseconds. */
  waitMs?: number | undefined
  /** End when nothing has been written for this long. Defaults to never. In milliseconds. */
  idleTimeoutMs?: number | undefined
  /** The types to return. Defaults to `user`, `assistant`, `tool_result` and `unknown`. */
  types?: ReadonlyArray<SessionMessageType> | undefined
  /** Also return the text that the CLI added and does not show. */
  includeMeta?: boolean | undefined
  /** Fill in the `data` of images. */
  images?: boolean | undefined
  /** Replace the preview of output that was spilled to a file with the whole of it. */
  fullOutput?: boolean | undefined
  /** Give every message its `raw` line. */
  raw?: boolean | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** Which usage to add up. */
export interface UsageOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Only the sessions of this working directory. */
  project?: string | URL | undefined
  /** Only this session. A fork then counts the replies that it inherited. */
  sessionId?: string | undefined
  /** Only replies at or after this ISO 8601 time or date. */
  since?: string | undefined
  /** Only replies before this time, or up to the end of this date. */
  until?: string | undefined
  /** The zone of days, and of times without an offset, such as `Europe/Paris`. Defaults to the local one. */
  timeZone?: string | undefined
  /** Prices by model, which extend or override Towline's. They apply where the CLI recorded no cost. */
  prices?: Record<string, ModelPrice> | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** What a model costs. A field that is not set keeps Towline's figure. */
export interface ModelPrice {
  /** Dollars for a million tokens of input. A model that Towline does not know needs it. */
  input?: number | undefined
  /** Dollars for a million tokens of output. A model that Towline does not know needs it. */
  output?: number | undefined
  /** Dollars for a million tokens cached for five minutes. Defaults to 1.25 times `input`. */
  cacheWrite?: number | undefined
  /** Dollars for a million tokens cached for an hour. Defaults to twice `input`. */
  hourCacheWrite?: number | undefined
  /** Dollars for a million tokens read from the cache. Defaults to the model's share of `input`, or a tenth. */
  cacheRead?: number | undefined
  /** How many times as much the tokens cost in fast mode. */
  fastMultiplier?: number | undefined
  /** A prompt of more tokens than this, cached ones included, is a long context. */
  longContextTokens?: number | undefined
  /** How many times as much all the tokens of a request with a long context cost. */
  longContextMultiplier?: number | undefined
  /** Dollars for one web search. Defaults to 0.01. */
  webSearch?: number | undefined
}

/** Where and how to search. */
export interface SearchSessionsOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Only the sessions of this working directory. */
  project?: string | URL | undefined
  /** Only this session. */
  sessionId?: string | undefined
  /** Only messages at or after this ISO 8601 time or date. Without an offset it is local. */
  since?: string | undefined
  /** Only messages before this time, or up to the end of this date. */
  until?: string | undefined
  /** The types to search. Defaults to `user` and `assistant`. */
  types?: ReadonlyArray<SessionMessageType> | undefined
  /** Search the input of tool calls too. Such a hit has the type `assistant`. */
  toolInputs?: boolean | undefined
  /** Read the query as a regular expression. */
  regex?: boolean | undefined
  /** Match the letter case exactly. */
  caseSensitive?: boolean | undefined
  /** The most hits to return. */
  limit?: number | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** How to fork a stored session. */
export interface ForkSessionOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** The uuid of the last message to keep, on any branch. Defaults to the end of the live one. */
  upTo?: string | undefined
  /** The fork's title. Defaults to the origin's, followed by `(fork)`. */
  title?: string | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** A conversation as a chat window shows it. A live one and a stored one have the same items, with the same ids. */
export interface Timeline {
  /** The conversation's id, once it is known. */
  sessionId?: string
  /** What has happened, oldest first. */
  items: Array<TimelineItem>
  /** Whether `limit` left out earlier items. Pass the first item's id as `before` to get them. */
  hasEarlier: boolean
  /** The approvals, questions and plans that wait for an answer. */
  requests: Array<PendingRequest>
  /** The prompts that have been sent and have not started. */
  queued: Array<UserItem>
  /** Whether Claude is at work. */
  status: TimelineStatus
  /** Claude's todo list. */
  todos: Array<Todo>
  /** The files that the editing tools have changed, in the order of their first change. */
  changedFiles: Array<string>
  /** The conversation's cost in dollars, where it is known. */
  cost?: number
  /** The tokens that the model read for its latest reply, or that a compaction has left since. */
  contextTokens?: number
  /** The damage that was met in the transcript. */
  problems: Array<HistoryProblem>
}

/** One entry of a timeline. Its `id` never changes, and no other item or child has it. */
export type TimelineItem =
  | ({ type: 'user' } & UserItem)
  | TextItem
  | ThinkingItem
  | ToolItem
  | NoticeItem

/** An image or a document of a prompt. */
export interface ItemAttachment {
  /** Such as `image/png`. */
  mediaType: string
}

/** What a person or the host sent. */
export interface UserItem {
  /** The prompt's UUID. */
  id: string
  /** The prompt. */
  text: string
  /** The images and documents that came with it. `get_session_message` gives their bytes. */
  attachments: Array<ItemAttachment>
}

/** What Claude said. A reply that was cut short and continued is one item. */
export interface TextItem {
  type: 'text'
  /** The `item_id` of its `text` events. */
  id: string
  /** The text, usually Markdown. */
  text: string
}

/** The model's reasoning. */
export interface ThinkingItem {
  type: 'thinking'
  /** The `item_id` of its `thinking` events. */
  id: string
  /** The reasoning. */
  text: string
}

/** The kind of work that a tool does. */
export type ToolKind =
  /** Reads a file or a resource. */
  | 'read'
  /** Edits or writes a file. */
  | 'edit'
  /** Looks for files, text or tools. */
  | 'search'
  /** Runs or controls a command. */
  | 'execute'
  /** Reads or searches the web. */
  | 'fetch'
  /** Starts a subagent, or talks to one. */
  | 'agent'
  /** Enters plan mode, or proposes a plan. */
  | 'plan'
  /** Asks the user. */
  | 'question'
  /** Reads or changes the todo list. */
  | 'todo'
  /** Anything else, your own tools included. */
  | 'other'

/** How far a tool call has come. */
export type ToolStatus =
  /** It waits for the answer to a request. */
  | 'waiting'
  /** It is being written or is running. */
  | 'running'
  /** It succeeded. */
  | 'done'
  /** It ended with an error, or its input was not valid. */
  | 'failed'
  /** A person, a rule or a hook refused it, so it did not run. */
  | 'denied'
  /** It was interrupted, or its process ended before it had a result. */
  | 'stopped'

/** A tool call with its result. */
export interface ToolItem {
  type: 'tool'
  /** The call's `tool_use_id`. */
  id: string
  /** The tool's name. */
  toolName: string
  /** One line that says what the call does, such as `Edit main.rs`. */
  title: string
  /** The kind of work, for choosing an icon. */
  kind: ToolKind
  /** How far it has come. */
  status: ToolStatus
  /** Its arguments. Null while the model is still writing them. */
  input: unknown
  /** The JSON of its arguments so far, while the model is writing them. */
  partialInput?: string
  /** What it returned, or why it was denied. For a subagent, its report. */
  output?: string
  /** The files or folders that it names. */
  paths: Array<string>
  /** For an edit or a write: the change as a unified diff. Before the call has run, it is the proposed change. */
  diff?: string
  /** The items of the subagent that it started. */
  children: Array<TimelineItem>
}

/** What a notice is about. */
export type NoticeKind =
  /** A slash command, or a shell command typed after `!`. */
  | 'command'
  /** A turn was interrupted. */
  | 'interrupt'
  /** The conversation was compacted. */
  | 'compaction'
  /** A background task has ended. */
  | 'task'
  /** A turn failed. */
  | 'error'
  /** Anything else, such as a switch to a fallback model. */
  | 'info'

/** Something that neither side said. */
export interface NoticeItem {
  type: 'notice'
  /** Its id. */
  id: string
  /** What happened. */
  kind: NoticeKind
  /** What to show. For a command, the command as it was typed. */
  text: string
  /** What a command printed, or the summary that a compaction left. */
  output?: string
}

/** What a conversation is doing. */
export type TimelineStatus =
  /** No turn is running. */
  | 'idle'
  /** A turn is running or queued. */
  | 'working'
  /** A request waits for an answer. */
  | 'waiting'

/** One entry of Claude's todo list. */
export interface Todo {
  /** What is to be done. */
  text: string
  /** How far it has come. */
  status: TodoStatus
}

/** How far a todo has come. */
export type TodoStatus =
  /** Not started. */
  | 'pending'
  /** Claude is working on it. */
  | 'inProgress'
  /** Done. */
  | 'completed'

/** One step of `watch()`. Ignore a change that names an item which you do not hold. */
export type TimelineChange =
  | SnapshotChange
  | AddChange
  | UpdateChange
  | AppendChange
  | RemoveChange
  | StateChange

/** Replaces the whole timeline. It comes first, and again when the conversation is cleared, rewound or reloaded. */
export interface SnapshotChange {
  type: 'snapshot'
  /** The timeline. */
  timeline: Timeline
}

/** Puts an item after the others. */
export interface AddChange {
  type: 'add'
  /** The item. */
  item: TimelineItem
  /** The tool call to whose `children` it belongs, if it is a subagent's. */
  parentId?: string
}

/** Replaces the item that has the same id. A tool keeps the `children` that it has, which this does not repeat. */
export interface UpdateChange {
  type: 'update'
  /** The item. */
  item: TimelineItem
}

/** Adds to an item's `text`, or to a tool's `partial_input`. */
export interface AppendChange {
  type: 'append'
  /** The item's id. */
  id: string
  /** What to add. */
  text: string
}

/** Removes an item that the CLI has taken back, such as the text of a reply that broke off. */
export interface RemoveChange {
  type: 'remove'
  /** The item's id. */
  id: string
}

/** Replaces the fields of the timeline that it has. The others are unchanged. */
export interface StateChange {
  type: 'state'
  /** The conversation's id. */
  sessionId?: string
  /** The open requests. */
  requests?: Array<PendingRequest>
  /** The prompts that have not started. */
  queued?: Array<UserItem>
  /** Whether Claude is at work. */
  status?: TimelineStatus
  /** The todo list. */
  todos?: Array<Todo>
  /** The changed files. */
  changedFiles?: Array<string>
  /** The conversation's cost. */
  cost?: number
  /** The size of the context. */
  contextTokens?: number
}

/** Which items of a live conversation to give. The timeline's other fields are always about all of it. */
export interface TimelineOptions {
  /** The most items to give, counted from the end. A subagent's items do not count. */
  limit?: number | undefined
  /** Only the items before the one with this id. `watch()` does not take it. */
  before?: string | undefined
}

/** Which items of a stored conversation to give. The timeline's other fields are always about all of it. */
export interface SessionTimelineOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** Which entries make up the conversation. Defaults to `full`. */
  view?: HistoryView | undefined
  /** Replace the preview of output that was spilled to a file with the whole of it. */
  fullOutput?: boolean | undefined
  /** The most items to give, counted from the end. A subagent's items do not count. */
  limit?: number | undefined
  /** Only the items before the one with this id. */
  before?: string | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

/** A message that an app has kept itself. */
export interface ImportedMessage {
  /** Who said it. */
  role: MessageRole
  /** What was said. */
  content: MessageContent
}

/** Who said a message. */
export type MessageRole =
  /** A person, or the app on their behalf. */
  | 'user'
  /** The model. */
  | 'assistant'

/** Text, or content blocks in the API's own form: `text`, and from a user also `image` and `document`. */
export type MessageContent =
  | string
  | ReadonlyArray<Record<string, unknown>>

/** Where imported messages go. */
export interface ImportMessagesOptions {
  /** Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`. */
  configDir?: string | URL | undefined
  /** The folder that the conversation belongs to. Defaults to the host's working directory. */
  cwd?: string | URL | undefined
  /** The key by which the option `session_key` will find the conversation. It must not be in use. */
  sessionKey?: string | undefined
  /** The conversation's title. */
  title?: string | undefined
  /** A session store, which keeps conversations where any machine can read and resume them. */
  sessionStore?: SessionStore | undefined
}

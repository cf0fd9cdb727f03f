/// <reference lib="esnext.disposable" preserve="true" />

export type { Job, Jobs, Outcome, ParallelOptions, ParallelStreamOptions } from './batch.js'
export type * from './callbacks.js'
export type { Answerable, ChatEvent, ChatHandle, ChatRequest, ChatTurn, SendOptions } from './chat.js'
export { Claude } from './claude.js'
export type { Commands, CommandsOptions, ScopeOptions } from './commands.js'
export * from './constants.js'
export type { Controls, ConversationControls } from './controls.js'
export { ToolError } from './errors.js'
export type { ExecuteOptions, IExecutor, StreamEvent } from './executor.js'
export * from './generated/constants.js'
export * from './generated/errors.js'
export type * from './generated/types.js'
export type { Listing, MessageStream, StreamSignal } from './history.js'
export {
  deleteSession,
  followSession,
  forkSession,
  getResumeCommand,
  getSessionInfo,
  getSessionMessage,
  getSessionMessages,
  getSubagentMessages,
  getTimeline,
  getToolCalls,
  getUsage,
  importMessages,
  importSession,
  isValidSessionId,
  iterSessionMessages,
  listProjects,
  listSessions,
  listSubagents,
  projectExists,
  renameSession,
  searchSessions,
  sessionExists,
  tagSession,
} from './history.js'
export { McpConfig } from './mcp.js'
export type * from './options.js'
export type { ExecutorResult, QueryResult, QueryResult as TurnResult, Settled } from './results.js'
export type { ScheduledJob, Tick } from './schedule.js'
export type { JsonSchema, Shape, ShapeOutput, StandardSchema } from './schema.js'
export type { Session } from './session.js'
export type { SpawnClaudeCodeProcess, SpawnedProcess, SpawnOptions } from './spawn.js'
export type { SessionStore } from './store.js'
export { DirectoryStore } from './store.js'
export type {
  TerminalBlob,
  TerminalHarnessOptions,
  TerminalListeners,
  TerminalSendOptions,
  TerminalSession,
  TerminalSessionOptions,
} from './terminal.js'
export { TerminalHarness } from './terminal.js'
export type { BuiltInToolInputs, ToolCall } from './tool-inputs.js'
export type { CallToolResult, SdkMcpServer, Tool, ToolArguments, ToolDefinition, ToolInput } from './tools.js'
export { createSdkMcpServer, sdkTool, tool } from './tools.js'
export type { StreamHandle } from './turn.js'
export type { WatchOptions } from './watch.js'

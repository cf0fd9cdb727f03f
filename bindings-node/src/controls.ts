import { record } from './checks.js'
import { detached } from './detached.js'
import { request } from './feed.js'
import type {
  AccountInfo,
  AgentInfo,
  CommandInfo,
  ContextUsage,
  InitializationResult,
  McpResourceContent,
  McpServer,
  McpServerStatus,
  ModelInfo,
  PermissionMode,
  PlanUsage,
  ReloadedPlugins,
  RewindResult,
  Thinking,
} from './generated/types.js'
import type { Scope } from './scope.js'

/**
 * What can be changed or asked while Claude runs. On a client, a setting applies to its live and later
 * conversations. A setting is recorded at once, so it need not be awaited.
 */
export abstract class Controls {
  /** @internal */
  protected readonly scope: Scope

  /** @internal */
  constructor(scope: Scope) {
    this.scope = scope
  }

  /** Switches the model. With none, it goes back to the default. */
  setModel(model?: string | null): Promise<void> {
    return this.ask('setModel', { model: model ?? null })
  }

  /** Switches the permission mode. */
  setPermissionMode(mode: PermissionMode): Promise<void> {
    return this.ask('setPermissionMode', { mode })
  }

  /** Changes whether and how long the model thinks. */
  setThinking(thinking: Thinking): Promise<void> {
    return this.ask('setThinking', { thinking })
  }

  /** Lays settings, as in `settings.json`, over those in force. */
  applyFlagSettings(settings: Record<string, unknown>): Promise<void> {
    return this.ask('applyFlagSettings', { settings })
  }

  /** Replaces the external MCP servers that were given to Towline. In-process tools stay. */
  setMcpServers(servers: Record<string, McpServer>): Promise<void> {
    return this.ask('setMcpServers', { servers })
  }

  /** Restarts an MCP server. With no process running, it does nothing. */
  reconnectMcpServer(name: string): Promise<void> {
    return this.ask('reconnectMcpServer', { name })
  }

  /** Turns an MCP server on or off, and leaves the user's configuration as it is. */
  toggleMcpServer(name: string, enabled: boolean): Promise<void> {
    return this.ask('toggleMcpServer', { name, enabled })
  }

  /** Stops a subagent or a background command. With no process running, it does nothing. */
  stopTask(taskId: string): Promise<void> {
    return this.ask('stopTask', { taskId })
  }

  /** The state of each MCP server. */
  mcpServerStatus(): Promise<McpServerStatus[]> {
    return this.ask('mcpServerStatus')
  }

  /** How full the model's context is. */
  contextUsage(): Promise<ContextUsage> {
    return this.ask('contextUsage')
  }

  /** Restores files to how they were before a turn or a session, by its id. It needs `enableFileCheckpointing`. */
  rewindFiles(id: string, options?: { dryRun?: boolean | undefined }): Promise<RewindResult> {
    return detached('rewindFiles', () =>
      request(this.scope.link, 'rewindFiles', { ...record(options, 'options'), id }),
    )
  }

  /** Sends a control request that Towline has no method for, and gives the CLI's answer. */
  control(subtype: string, fields?: Record<string, unknown>): Promise<unknown> {
    return this.ask('control', { subtype, fields })
  }

  /** Who the CLI is signed in as, and who pays. It costs no model call. */
  accountInfo(): Promise<AccountInfo> {
    return this.ask('accountInfo')
  }

  /** How much of a subscription's limits is used. It costs no model call. */
  planUsage(): Promise<PlanUsage> {
    return this.ask('planUsage')
  }

  /** The models that the CLI offers. */
  supportedModels(): Promise<ModelInfo[]> {
    return this.ask('supportedModels')
  }

  /** The subagents that the CLI offers. */
  supportedAgents(): Promise<AgentInfo[]> {
    return this.ask('supportedAgents')
  }

  /** The commands and skills that the CLI offers. */
  supportedCommands(): Promise<CommandInfo[]> {
    return this.ask('supportedCommands')
  }

  /** All that the CLI reports when it starts. It costs no model call. */
  initializationResult(): Promise<InitializationResult> {
    return this.ask('initializationResult')
  }

  /** Reads the skills from disk again, and gives them. */
  reloadSkills(): Promise<CommandInfo[]> {
    return this.ask('reloadSkills')
  }

  /** Reads the plugins from disk again, and gives what is then on offer. */
  reloadPlugins(): Promise<ReloadedPlugins> {
    return this.ask('reloadPlugins')
  }

  /** Reads a resource from an external MCP server. The CLI reads only those whose URI starts with `ui://`. */
  readMcpResource(server: string, uri: string): Promise<McpResourceContent[]> {
    return this.ask('readMcpResource', { server, uri })
  }

  /** @internal */
  protected ask<T>(method: string, params?: object): Promise<T> {
    return detached(method, () => request<T>(this.scope.link, method, params))
  }
}

/** The controls of a conversation, or of one of its turns. */
export abstract class ConversationControls extends Controls {
  /** The conversation's id, once it has one. */
  get sessionId(): string | null {
    return this.scope.link.call('sessionId')
  }

  /** Cuts the running turn short. Its result says `interrupted` and keeps the text so far. */
  interrupt(): void {
    this.scope.link.call('interrupt')
  }
}

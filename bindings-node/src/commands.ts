import { record } from './checks.js'
import { Feed } from './feed.js'
import type {
  AuthStatus,
  AvailablePlugin,
  ConfigScope,
  DoctorReport,
  InstalledPlugin,
  Marketplace,
  McpServer,
  McpServerDetails,
  McpServerSummary,
  PluginChange,
  PluginValidation,
  RunningAgent,
  SubcommandOptions,
  SubcommandOutput,
  VersionInfo,
} from './generated/types.js'
import type { Link } from './link.js'
import { refuseAborted } from './signal.js'

/** How to run subcommands. */
export interface CommandsOptions extends SubcommandOptions {
  /** Cancels the calls, which then fail with an `AbortError`. */
  signal?: AbortSignal | undefined
}

/** Where a change is made. */
export interface ScopeOptions {
  scope?: ConfigScope | undefined
}

/** The CLI's subcommands. Each call runs one process. */
export class Commands {
  readonly #client: Link
  readonly #options: CommandsOptions

  /** @internal */
  constructor(client: Link, options: CommandsOptions | undefined) {
    this.#client = client
    this.#options = record(options, 'options')
  }

  async #run<T = void>(command: string, params: object = {}, flags?: object): Promise<T> {
    const { signal, ...options } = this.#options
    refuseAborted(signal)
    const link = this.#client.open('subcommand', { command, options, flags, ...params })
    return await new Feed<never, T>(link, { signal }).finish()
  }

  /** The CLI's version. One that is too old is reported, and is no error. */
  version(): Promise<VersionInfo> {
    return this.#run('version')
  }

  /** Whether the CLI has credentials. Having none is no error. */
  authStatus(): Promise<AuthStatus> {
    return this.#run('authStatus')
  }

  /** The CLI's check of its installation and settings. */
  doctor(): Promise<DoctorReport> {
    return this.#run('doctor')
  }

  /** The background agents and other running sessions. `all` adds the agents that have finished. */
  agents(options?: { all?: boolean | undefined }): Promise<RunningAgent[]> {
    return this.#run('agents', {}, options)
  }

  /** The configured MCP servers. The CLI connects to each one that it trusts, to check it. */
  mcpList(): Promise<McpServerSummary[]> {
    return this.#run('mcpList')
  }

  /** One configured MCP server. */
  mcpGet(name: string): Promise<McpServerDetails> {
    return this.#run('mcpGet', { name })
  }

  /** Saves an MCP server in the CLI's configuration, by default in the `local` scope. */
  mcpAdd(name: string, server: McpServer, options?: ScopeOptions): Promise<void> {
    return this.#run('mcpAdd', { name, server }, options)
  }

  /** Removes an MCP server, by default from whichever scope has it. */
  mcpRemove(name: string, options?: ScopeOptions): Promise<void> {
    return this.#run('mcpRemove', { name }, options)
  }

  /** The installed plugins. */
  pluginList(): Promise<InstalledPlugin[]> {
    return this.#run('pluginList')
  }

  /** The plugins that the marketplaces offer and that are not installed. */
  pluginAvailable(): Promise<AvailablePlugin[]> {
    return this.#run('pluginAvailable')
  }

  /** Installs `name` or `name@marketplace`, by default in the `user` scope. */
  pluginInstall(plugin: string, options?: ScopeOptions): Promise<PluginChange> {
    return this.#run('pluginInstall', { plugin }, options)
  }

  /** Uninstalls a plugin, by default from the `user` scope. */
  pluginUninstall(plugin: string, options?: ScopeOptions): Promise<PluginChange> {
    return this.#run('pluginUninstall', { plugin }, options)
  }

  /** Enables a plugin. One that is enabled already is no error. */
  pluginEnable(plugin: string, options?: ScopeOptions): Promise<PluginChange> {
    return this.#run('pluginEnable', { plugin }, options)
  }

  /** Disables a plugin. One that is disabled already is no error. */
  pluginDisable(plugin: string, options?: ScopeOptions): Promise<PluginChange> {
    return this.#run('pluginDisable', { plugin }, options)
  }

  /** Updates a plugin to its marketplace's version. */
  pluginUpdate(plugin: string, options?: ScopeOptions): Promise<PluginChange> {
    return this.#run('pluginUpdate', { plugin }, options)
  }

  /** Checks a plugin's or a marketplace's directory. Failing the check is no error. */
  pluginValidate(path: string | URL): Promise<PluginValidation> {
    return this.#run('pluginValidate', { path })
  }

  /** The configured marketplaces. */
  marketplaceList(): Promise<Marketplace[]> {
    return this.#run('marketplaceList')
  }

  /** Adds a marketplace from a path, a URL or GitHub's `owner/name`, and gives its name. */
  marketplaceAdd(source: string, options?: ScopeOptions): Promise<string> {
    return this.#run('marketplaceAdd', { source }, options)
  }

  /** Removes a marketplace, by default from every scope. */
  marketplaceRemove(name: string, options?: ScopeOptions): Promise<void> {
    return this.#run('marketplaceRemove', { name }, options)
  }

  /** Fetches one marketplace afresh, or all of them. */
  marketplaceUpdate(name?: string): Promise<void> {
    return this.#run('marketplaceUpdate', { name })
  }

  /**
   * Runs `claude` with any arguments. An exit code other than 0 is an error, unless `check` is false.
   * The CLI takes a word that is none of its subcommands for a prompt.
   */
  raw(
    args: readonly string[],
    options?: { input?: string | undefined; check?: boolean | undefined },
  ): Promise<SubcommandOutput> {
    return this.#run('raw', { args }, options)
  }
}

extension Claude {
    /// The CLI's subcommands, run with this client's executable, directory and environment.
    public func commands(options: SubcommandOptions = SubcommandOptions()) -> Subcommands {
        Subcommands(client: _promptTarget.handle, options: options)
    }
}

/// The CLI's subcommands. Each call runs one process, and cancelling its task ends that process.
public struct Subcommands: Sendable {
    let client: Result<Handle, any Error>
    let options: SubcommandOptions

    private func run<Value: Decodable & Sendable>(
        _ command: String, _ params: Params = [:], flags: Params = [:]
    ) async throws -> Value {
        let params = params.adding("command", command).adding("options", options).adding("flags", flags)
        return try await Feed<Nothing, Value> { try client.get().open("subcommand", params) }.value()
    }

    /// The CLI's version. One that is too old is reported, and is no error.
    public func version() async throws -> VersionInfo { try await run("version") }

    /// Whether the CLI has credentials. Having none is no error.
    public func authStatus() async throws -> AuthStatus { try await run("authStatus") }

    /// The CLI's check of its installation and settings.
    public func doctor() async throws -> DoctorReport { try await run("doctor") }

    /// The background agents and other running sessions. `all` adds the agents that have finished.
    public func agents(all: Bool? = nil) async throws -> [RunningAgent] {
        try await run("agents", flags: ["all": all])
    }

    /// The configured MCP servers. The CLI connects to each one that it trusts, to check it.
    public func mcpList() async throws -> [McpServerSummary] { try await run("mcpList") }

    /// One configured MCP server.
    public func mcpGet(_ name: String) async throws -> McpServerDetails {
        try await run("mcpGet", ["name": name])
    }

    /// Saves an MCP server in the CLI's configuration, by default in the `local` scope.
    public func mcpAdd(_ name: String, _ server: McpServer, scope: ConfigScope? = nil) async throws {
        _ = try await run("mcpAdd", ["name": name, "server": server], flags: ["scope": scope]) as Nothing
    }

    /// Removes an MCP server, by default from whichever scope has it.
    public func mcpRemove(_ name: String, scope: ConfigScope? = nil) async throws {
        _ = try await run("mcpRemove", ["name": name], flags: ["scope": scope]) as Nothing
    }

    /// The installed plugins.
    public func pluginList() async throws -> [InstalledPlugin] { try await run("pluginList") }

    /// The plugins that the marketplaces offer and that are not installed.
    public func pluginAvailable() async throws -> [AvailablePlugin] { try await run("pluginAvailable") }

    /// Installs `name` or `name@marketplace`, by default in the `user` scope.
    @discardableResult
    public func pluginInstall(_ plugin: String, scope: ConfigScope? = nil) async throws -> PluginChange {
        try await run("pluginInstall", ["plugin": plugin], flags: ["scope": scope])
    }

    /// Uninstalls a plugin, by default from the `user` scope.
    @discardableResult
    public func pluginUninstall(_ plugin: String, scope: ConfigScope? = nil) async throws -> PluginChange {
        try await run("pluginUninstall", ["plugin": plugin], flags: ["scope": scope])
    }

    /// Enables a plugin. One that is enabled already is no error.
    @discardableResult
    public func pluginEnable(_ plugin: String, scope: ConfigScope? = nil) async throws -> PluginChange {
        try await run("pluginEnable", ["plugin": plugin], flags: ["scope": scope])
    }

    /// Disables a plugin. One that is disabled already is no error.
    @discardableResult
    public func pluginDisable(_ plugin: String, scope: ConfigScope? = nil) async throws -> PluginChange {
        try await run("pluginDisable", ["plugin": plugin], flags: ["scope": scope])
    }

    /// Updates a plugin to its marketplace's version.
    @discardableResult
    public func pluginUpdate(_ plugin: String, scope: ConfigScope? = nil) async throws -> PluginChange {
        try await run("pluginUpdate", ["plugin": plugin], flags: ["scope": scope])
    }

    /// Checks a plugin's or a marketplace's directory. Failing the check is no error.
    public func pluginValidate(_ path: some PathConvertible) async throws -> PluginValidation {
        try await run("pluginValidate", ["path": path.pathString])
    }

    /// The configured marketplaces.
    public func marketplaceList() async throws -> [Marketplace] { try await run("marketplaceList") }

    /// Adds a marketplace from a path, a URL or GitHub's `owner/name`, and returns its name.
    @discardableResult
    public func marketplaceAdd(_ source: String, scope: ConfigScope? = nil) async throws -> String {
        try await run("marketplaceAdd", ["source": source], flags: ["scope": scope])
    }

    /// Removes a marketplace, by default from every scope.
    public func marketplaceRemove(_ name: String, scope: ConfigScope? = nil) async throws {
        _ = try await run("marketplaceRemove", ["name": name], flags: ["scope": scope]) as Nothing
    }

    /// Fetches one marketplace afresh, or all of them.
    public func marketplaceUpdate(_ name: String? = nil) async throws {
        _ = try await run("marketplaceUpdate", ["name": name]) as Nothing
    }

    /// Runs `claude` with any arguments. An exit code other than 0 throws, unless `check` is false.
    ///
    /// The CLI takes a word that is none of its subcommands for a prompt.
    @discardableResult
    public func raw(_ args: [String], input: String? = nil, check: Bool? = nil) async throws
        -> SubcommandOutput
    {
        try await run("raw", ["args": args], flags: ["input": input, "check": check])
    }
}

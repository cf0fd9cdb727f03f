/// What the runtime controls act on: a ``Claude``, a ``Session``, a ``ChatHandle`` or a running turn.
/// On a client they apply to its live and its later conversations.
public protocol Controllable: Sendable {
    var _controlTarget: _ControlTarget { get }
}

/// Where a ``Controllable`` sends its controls.
@_documentation(visibility: internal)
public struct _ControlTarget: Sendable {
    let handle: Result<Handle, any Error>
}

extension Controllable {
    /// Changes the model. With nil, the CLI's default applies.
    public func setModel(_ model: String?) async throws {
        try await perform("setModel", ["model": model])
    }

    /// Changes how calls that no rule covers are treated.
    public func setPermissionMode(_ mode: PermissionMode) async throws {
        try await perform("setPermissionMode", ["mode": mode])
    }

    /// Changes whether and how long the model thinks.
    public func setThinking(_ thinking: Thinking) async throws {
        try await perform("setThinking", ["thinking": thinking])
    }

    /// Adds settings, with the keys of `settings.json`. No file is written.
    public func applyFlagSettings(_ settings: [String: JSONValue]) async throws {
        try await perform("applyFlagSettings", ["settings": settings])
    }

    /// Replaces the servers of `mcpServers`. In-process tools and the user's own servers stay.
    public func setMcpServers(_ servers: [String: McpServer]) async throws {
        try await perform("setMcpServers", ["servers": servers])
    }

    /// Connects to an MCP server again.
    public func reconnectMcpServer(_ name: String) async throws {
        try await perform("reconnectMcpServer", ["name": name])
    }

    /// Turns an MCP server on or off, and leaves the user's configuration as it is.
    public func toggleMcpServer(_ name: String, enabled: Bool) async throws {
        try await perform("toggleMcpServer", ["name": name, "enabled": enabled])
    }

    /// Stops a subagent or a background command. With no process running, it does nothing.
    public func stopTask(_ taskId: String) async throws {
        try await perform("stopTask", ["taskId": taskId])
    }

    /// The state of each MCP server.
    public func mcpServerStatus() async throws -> [McpServerStatus] { try await ask("mcpServerStatus") }

    /// How full the model's context is.
    public func contextUsage() async throws -> ContextUsage { try await ask("contextUsage") }

    /// Restores edited files to how they were before a turn or a session. It needs `enableFileCheckpointing`.
    /// - Parameters:
    ///   - id: A result's `turnId` or `sessionId`.
    ///   - dryRun: Only report what would change.
    @discardableResult
    public func rewindFiles(_ id: String, dryRun: Bool? = nil) async throws -> RewindResult {
        try await ask("rewindFiles", (["id": id] as Params).adding("dryRun", dryRun))
    }

    /// Sends a control request that Towline has no method for, and gives the CLI's answer.
    @discardableResult
    public func control(_ subtype: String, fields: [String: JSONValue]? = nil) async throws -> JSONValue {
        try await ask("control", (["subtype": subtype] as Params).adding("fields", fields))
    }

    /// Who the CLI is signed in as, and who pays. It costs no model call.
    public func accountInfo() async throws -> AccountInfo { try await ask("accountInfo") }

    /// The models that the CLI offers.
    public func supportedModels() async throws -> [ModelInfo] { try await ask("supportedModels") }

    /// The subagents that the CLI offers.
    public func supportedAgents() async throws -> [AgentInfo] { try await ask("supportedAgents") }

    /// The commands and skills that the CLI offers.
    public func supportedCommands() async throws -> [CommandInfo] { try await ask("supportedCommands") }

    /// All that the CLI reports when it starts. It costs no model call.
    public func initializationResult() async throws -> InitializationResult {
        try await ask("initializationResult")
    }

    /// Reads the skills from disk again, and gives them. On a client, every running process does.
    @discardableResult
    public func reloadSkills() async throws -> [CommandInfo] { try await ask("reloadSkills") }

    /// Reads the plugins from disk again, and gives what is then on offer. On a client, every running process does.
    @discardableResult
    public func reloadPlugins() async throws -> ReloadedPlugins { try await ask("reloadPlugins") }

    /// Reads a resource from an external MCP server. The CLI reads only those whose URI starts with `ui://`.
    public func readMcpResource(server: String, uri: String) async throws -> [McpResourceContent] {
        try await ask("readMcpResource", ["server": server, "uri": uri])
    }

    /// How much of the subscription's limits has been used. It costs no model call.
    public func planUsage() async throws -> PlanUsage { try await ask("planUsage") }

    private func perform(_ method: String, _ params: Params) async throws {
        _ = try await ask(method, params) as Nothing
    }

    private func ask<Value: Decodable & Sendable>(_ method: String, _ params: Params = [:]) async throws
        -> Value
    {
        try await _controlTarget.handle.get().request(method, params)
    }
}

/// A session, a chat or a turn: something with a conversation behind it.
public protocol Interruptible: Controllable {}

extension Interruptible {
    /// The conversation's id, once it has one.
    public var sessionId: String? { try? _controlTarget.handle.get().call("sessionId") as String? }

    /// Cuts the running turn short. Its result says `interrupted` and keeps the text that had arrived.
    public func interrupt() {
        try? _controlTarget.handle.get().signal("interrupt")
    }
}

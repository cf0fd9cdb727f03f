/// Builds and edits a `.mcp.json`. Whatever else the file holds is kept.
public final class McpConfig: Sendable {
    private let handle: Handle

    /// No servers.
    public init() throws { handle = try Handle.root.open("mcpConfig") }

    /// Reads a file.
    public init(contentsOf path: some PathConvertible) throws {
        handle = try Handle.root.open("mcpConfig", ["path": path.pathString])
    }

    /// Adds a server, or replaces the one of that name.
    @discardableResult
    public func add(_ name: String, _ server: McpServer) throws -> McpConfig {
        try handle.tell("add", ["name": name, "server": server])
        return self
    }

    /// Removes a server, if it is there.
    @discardableResult
    public func remove(_ name: String) throws -> McpConfig {
        try handle.tell("remove", ["name": name])
        return self
    }

    /// The whole document.
    public func json() throws -> JSONValue { try handle.call("json") }

    /// Writes the file in one step. A new file is readable by its owner alone, since it may hold secrets.
    public func save(to path: some PathConvertible) throws {
        try handle.tell("save", ["path": path.pathString])
    }
}

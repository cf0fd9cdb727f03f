import Foundation
import Towline

/// A model on loopback that plays a script, so that tests run the real CLI with no login and no cost.
///
/// The server stops, and its directories go, once the model, its options and the clients made from them are gone.
public final class ScriptedModel: Sendable {
    /// Options that point the CLI at this model, and seal it off from the user's login, settings and files.
    public let options: Options
    /// The empty temporary directory that Claude works in.
    public let cwd: URL
    /// Where the CLI keeps its settings and transcripts.
    public let configDir: URL

    private let handle: Handle

    /// Each request takes the first reply that fits it and is not used up.
    public convenience init(_ replies: [Reply] = []) throws {
        try self.init(handle: Handle.root.open("scriptedModel", ["replies": replies]))
    }

    /// A model that gives the replies of a stored conversation again, so that its tools and guards run.
    public static func fromSession(_ sessionId: String, configDir: URL? = nil) throws -> ScriptedModel {
        let options: [String: String] = configDir.map { ["configDir": $0.path] } ?? [:]
        let params: Params = ["sessionId": sessionId, "options": options]
        return try ScriptedModel(handle: Handle.root.open("scriptedModelFromSession", params))
    }

    private init(handle: Handle) throws {
        self.handle = handle
        let configPath: String = try handle.call("configDir")
        configDir = URL(fileURLWithPath: configPath, isDirectory: true)
        var sealing: Options = try handle.call("options")
        sealing.dependency = handle
        options = sealing
        guard let directory = options.cwd else { preconditionFailure("the sealing options always set `cwd`") }
        cwd = directory
    }

    /// Adds replies to the end of the script.
    public func add(_ replies: [Reply]) throws { try handle.tell("add", ["replies": replies]) }

    /// The requests that have arrived, oldest first.
    public func requests() throws -> [ModelRequest] { try handle.call("requests") }

    /// The replies that no request has taken so far.
    public func unused() throws -> [Reply] { try handle.call("unused") }
}

extension Reply {
    /// Text alone.
    public static func say(_ text: String) -> Reply { Reply(text: text) }

    /// One tool call.
    public static func call(_ name: String, _ input: [String: JSONValue] = [:]) -> Reply {
        Reply(tools: [ScriptedCall(name: name, input: input)])
    }
}

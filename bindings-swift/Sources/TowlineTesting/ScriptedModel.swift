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

    private let handle: Handle

    /// Each request takes the first reply that fits it and is not used up.
    public init(_ replies: [Reply] = []) throws {
        handle = try Handle.root.open("scriptedModel", ["replies": replies])
        var sealing: Options = try handle.call("options")
        sealing.dependency = handle
        options = sealing
        guard let directory = options.cwd else { preconditionFailure("the sealing options always set `cwd`") }
        cwd = URL(fileURLWithPath: directory, isDirectory: true)
    }

    /// Adds replies to the end of the script.
    public func add(_ replies: [Reply]) throws { try handle.tell("add", ["replies": replies]) }

    /// The requests that have arrived, oldest first.
    public func requests() throws -> [ModelRequest] { try handle.call("requests") }
}

extension Reply {
    /// Text alone.
    public static func say(_ text: String) -> Reply { Reply(text: text) }

    /// One tool call.
    public static func call(_ name: String, _ input: [String: JSONValue] = [:]) -> Reply {
        Reply(tools: [ScriptedCall(name: name, input: input)])
    }
}

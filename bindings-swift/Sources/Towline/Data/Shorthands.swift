import Foundation

extension Attachment {
    /// A file on this machine.
    public static func file(_ path: some PathConvertible) -> Attachment { Attachment(path: path) }

    /// Bytes in memory.
    public static func bytes(_ data: Data) -> Attachment { Attachment(data: data.base64EncodedString()) }
}

extension ToolOutput {
    /// A PNG, JPEG, GIF or WebP image.
    public static func image(_ data: Data) -> ToolOutput { ToolOutput(image: data.base64EncodedString()) }
}

extension Decision {
    /// Yes. See ``Allow`` for the parameters.
    public static func allow(
        updatedInput: [String: JSONValue]? = nil, grant: Grant? = nil, permissionMode: PermissionMode? = nil
    ) -> Decision {
        .allow(Allow(updatedInput: updatedInput, grant: grant, permissionMode: permissionMode))
    }

    /// No, with a reason for the model. With `interrupt`, the turn ends as well.
    public static func deny(_ message: String? = nil, interrupt: Bool? = nil) -> Decision {
        .deny(Deny(message: message, interrupt: interrupt))
    }

    /// Not now. The request is stored with the conversation, for ``Session/resolve(_:with:options:)`` to answer later.
    public static func `defer`() -> Decision { .defer(Defer()) }
}

extension HookOutput {
    /// Blocks what is about to happen, and tells the model why.
    public static func block(_ reason: String) -> HookOutput { HookOutput(decision: .block, reason: reason) }
}

// Options may hold secrets, and Swift's own description of a struct prints every value.
extension Options: CustomStringConvertible, CustomReflectable {
    /// The names of the options that are set, without their values.
    public var description: String {
        let data = (try? JSONValue(encoding: dataAlone))?.object ?? [:]
        let names = (data.keys + namesOfCode).sorted()
        return "Options(\(names.joined(separator: ", ")))"
    }

    public var customMirror: Mirror { Mirror(self, children: [:]) }
}

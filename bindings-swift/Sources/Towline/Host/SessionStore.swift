/// Text values under keys, each written once. Towline decides the keys and the values, and makes several calls at once.
///
/// `checkSessionStore` in `TowlineTesting` tests an implementation.
public protocol SessionStore: Sendable {
    /// Stores the value durably and gives true, unless the key exists. Of callers that race, exactly one wins.
    func create(_ key: String, value: String) async throws -> Bool
    /// The key's value, if it exists.
    func read(_ key: String) async throws -> String?
    /// Every key that starts with the prefix, in any order. The prefix ends with `/`.
    func list(_ prefix: String) async throws -> [String]
    /// Removes the key, if it exists.
    func delete(_ key: String) async throws
}

/// A session store in a directory, such as a volume that several machines mount.
public struct DirectoryStore: SessionStore {
    private let handle: Handle

    /// The directory is made when the first session is stored.
    public init(_ path: some PathConvertible) throws {
        handle = try Handle.root.open("directoryStore", ["path": path.pathString])
    }

    public func create(_ key: String, value: String) async throws -> Bool {
        try await handle.request("create", ["args": [key, value]])
    }

    public func read(_ key: String) async throws -> String? {
        try await handle.request("read", ["args": [key]])
    }

    public func list(_ prefix: String) async throws -> [String] {
        try await handle.request("list", ["args": [prefix]])
    }

    public func delete(_ key: String) async throws {
        let _: Nothing = try await handle.request("delete", ["args": [key]])
    }
}

/// One call of a store's method, as the core asks for it.
struct StoreCall: Decodable {
    enum Method: String, Decodable { case create, read, list, delete }

    let method: Method
    let args: [String]

    func run(on store: any SessionStore) async throws -> (any Encodable)? {
        switch method {
        case .create: return try await store.create(args[0], value: args[1])
        case .read: return try await store.read(args[0])
        case .list: return try await store.list(args[0])
        case .delete:
            try await store.delete(args[0])
            return nil
        }
    }
}

extension Handle {
    /// Where a call that needs no client is opened: the root, or a host that serves the call's store.
    package static func open(_ method: String, _ params: Params, store: (any SessionStore)?) throws -> Handle
    {
        guard let store else { return try root.open(method, params) }
        return try Host.start(.sessionStore(store), method: method, params).client
    }

    package static func request<Value: Decodable & Sendable>(
        _ method: String, _ params: Params, store: (any SessionStore)?
    ) async throws -> Value {
        try await Feed<Nothing, Value> { try open(method, params, store: store) }.value()
    }
}

/// What takes prompts: a ``Claude``, for which each is a fresh conversation, or a ``Session``.
public protocol Prompting: Controllable {
    var _promptTarget: _PromptTarget { get }
}

/// Where a ``Prompting`` sends its prompts.
@_documentation(visibility: internal)
public struct _PromptTarget: Sendable {
    let host: Host
    let handle: Result<Handle, any Error>

    func open(_ method: String, _ params: Params = [:], options: Options, jobs: [Job]? = nil) throws -> Handle
    {
        try host.open(method, on: handle.get(), params, options: options, jobs: jobs)
    }
}

extension Prompting {
    public var _controlTarget: _ControlTarget { _ControlTarget(handle: _promptTarget.handle) }

    /// Sends a prompt and waits for the answer. Cancelling the task stops the turn and throws `CancellationError`.
    @discardableResult
    public func query(_ prompt: String, options: Options = Options()) async throws -> QueryResult {
        try Task.checkCancellation()
        let turn = Feed<Nothing, QueryResult> {
            try _promptTarget.open("query", ["prompt": prompt], options: options)
        }
        return try await turn.value()
    }

    /// Asks for an answer of the given type. See ``Options/output(_:)-swift.method``.
    public func query<Output: Decodable>(
        _ prompt: String, as type: Output.Type, options: Options = Options()
    ) async throws -> TypedResult<Output> {
        let result = try await query(prompt, options: options.output(type))
        return TypedResult(structured: try result.parse(), result: result)
    }

    /// Starts a turn and gives its events. Any error, a wrong option included, is thrown when it is read.
    public func stream(_ prompt: String, options: Options = Options()) -> StreamHandle {
        StreamHandle(feed: Feed { try _promptTarget.open("stream", ["prompt": prompt], options: options) })
    }
}

/// Decides a call that would ask for permission. If it throws, the call is blocked and the turn fails.
public typealias PermissionCallback = @Sendable (PermissionRequest) async throws -> Decision

/// Receives one measurement.
public typealias TelemetryCallback = @Sendable (TelemetryRecord) async -> Void

/// Receives one line of the CLI's standard error.
public typealias StderrCallback = @Sendable (String) async -> Void

/// Answers prompts in place of the CLI, for unit tests or another back end.
public protocol QueryExecutor: Sendable {
    /// Answers one prompt. Events passed to `emit` reach the turn's stream before its result.
    func execute(_ execution: Execution, emit: @escaping @Sendable (Event) -> Void) async throws
        -> QueryResult
}

/// What a callback knows about its call. Its task is cancelled once nobody waits for the answer.
public struct CallContext: Sendable {
    /// The context of the callback that is running in this task, if one is.
    public static var current: CallContext? { running }

    /// The conversation's id, once it has one.
    public let sessionId: String?
    /// The tool call that this is about.
    public let toolUseId: String?

    /// The conversation that waits for the callback. It is cleared when the callback returns,
    /// because a task that the callback started keeps this context.
    let caller: Locked<Int?>
    let emit: @Sendable (Event) -> Void

    @TaskLocal static var running: CallContext?
}

/// One of the host's functions, from JSON to whatever it answers.
typealias Function = @Sendable (JSONValue, CallContext) async throws -> (any Encodable)?

/// A function to run at a hook event. ``preToolUse(matcher:timeout:run:)`` and its like take typed inputs.
public struct Hook: Sendable {
    let event: HookEvent
    let matcher: String?
    let timeout: Duration?
    let function: Function

    /// - Parameters:
    ///   - event: When to run.
    ///   - matcher: A pattern for the tool's name, or for what else the event matches on.
    ///   - timeout: The time limit for one call. A call that passes it has failed.
    ///   - run: Returns nil to let things go on as they would.
    public init(
        _ event: HookEvent, matcher: String? = nil, timeout: Duration? = nil,
        run: @escaping @Sendable (HookInput) async throws -> HookOutput?
    ) {
        self.init(event: event, matcher: matcher, timeout: timeout, run: run)
    }

    init<Input: Decodable>(
        event: HookEvent, matcher: String?, timeout: Duration?,
        run: @escaping @Sendable (Input) async throws -> HookOutput?
    ) {
        (self.event, self.matcher, self.timeout) = (event, matcher, timeout)
        function = { @Sendable input, _ in try await run(input.decode()) }
    }
}

import Foundation

/// Runs Claude Code. It holds defaults, limits and spare processes, and is safe to share among tasks.
///
/// Its processes end when it is closed, or when it and everything made from it are dropped.
public final class Claude: Prompting {
    public let _promptTarget: _PromptTarget
    let handle: Handle
    /// The store that its history methods read.
    let sessionStore: (any SessionStore)?
    let cwd: URL?

    /// Checks the options. It starts no process.
    public init(options: Options = Options()) throws {
        let (host, client) = try Host.start(options)
        handle = client
        sessionStore = options.sessionStore
        cwd = options.cwd
        _promptTarget = _PromptTarget(host: host, handle: .success(client))
    }

    /// Begins a conversation, or goes on with one. A wrong option is thrown by its first use.
    public func session(options: Options = Options()) -> Session {
        Session(
            host: _promptTarget.host, handle: Result { try _promptTarget.open("session", options: options) })
    }

    /// Begins a live conversation. A wrong option is thrown by its first use.
    public func chat(options: Options = Options()) -> ChatHandle {
        ChatHandle(host: _promptTarget.host, feed: Feed { try _promptTarget.open("chat", options: options) })
    }

    /// Runs a prompt again and again, each time as a fresh conversation, until the job is stopped or dropped.
    /// - Parameters:
    ///   - interval: Such as `"30s"`, `"5m"`, `"2h"` or `"1d"`.
    ///   - prompt: What to send each time.
    ///   - options: Options for each run.
    public func loop(_ interval: String, _ prompt: String, options: Options = Options()) throws
        -> ScheduledJob
    {
        try loop(["interval": interval, "prompt": prompt], options)
    }

    /// The same, with the interval as a `Duration`.
    public func loop(_ interval: Duration, _ prompt: String, options: Options = Options()) throws
        -> ScheduledJob
    {
        try loop(["interval": Convert.milliseconds(interval), "prompt": prompt], options)
    }

    private func loop(_ params: Params, _ options: Options) throws -> ScheduledJob {
        ScheduledJob(try _promptTarget.open("loop", params, options: options))
    }

    /// Starts a spare process, so that the next query with these options begins at once.
    public func warm(options: Options = Options()) async throws {
        _ = try await Feed<Nothing, Nothing> { try _promptTarget.open("warm", options: options) }.value()
    }

    /// Answers one AgentProc turn on standard input and output, and gives the exit code for it.
    public func agentproc(options: AgentProcOptions = AgentProcOptions()) async throws -> Int32 {
        let agent = Feed<Nothing, Int32> {
            try _promptTarget.open("agentproc", ["agent": options], options: Options())
        }
        return try await agent.value()
    }

    /// What this client has spent and set aside.
    public func budget() throws -> BudgetStatus { try handle.call("budget") }

    /// Stops all its work, and returns when its processes have exited.
    public func close() async { await handle.close() }
}

/// Turns in one conversation. Prompts queue. It lets an idle process go, and resumes by itself.
public final class Session: Prompting, Interruptible {
    public let _promptTarget: _PromptTarget

    init(host: Host, handle: Result<Handle, any Error>) {
        _promptTarget = _PromptTarget(host: host, handle: handle)
    }

    /// The approvals, questions and plans that wait for an answer. It starts no process.
    public func pending() async throws -> [PendingRequest] {
        try await _promptTarget.handle.get().request("pending")
    }

    /// Answers a pending request, goes on with the turn that stopped for it, and gives that turn's result.
    @discardableResult
    public func resolve(_ requestId: String, with decision: Decision, options: Options = Options())
        async throws
        -> QueryResult
    {
        try Task.checkCancellation()
        let turn = Feed<Nothing, QueryResult> {
            try _promptTarget.open(
                "resolve", ["requestId": requestId, "decision": decision], options: options)
        }
        return try await turn.value()
    }

    /// Stops its turns, and returns when its process has exited.
    public func close() async { try? await _promptTarget.handle.get().close() }
}

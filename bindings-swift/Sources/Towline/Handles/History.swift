// Stored conversations. These methods start no process. They read the client's `sessionStore` if it has one, and
// otherwise its config directory, unless the call's options name another place.
extension Claude {
    /// The directories that have sessions, the most recently used first.
    public func listProjects(options: HistoryOptions = .init()) async throws -> Listing<ProjectInfo> {
        try await historyListing("listProjects", options: options)
    }

    /// Whether the directory has a session.
    public func projectExists(_ project: some PathConvertible, options: HistoryOptions = .init()) async throws
        -> Bool
    {
        try await historyRequest("projectExists", ["project": project.pathString], options: options)
    }

    /// Sessions, the most recently written first.
    public func listSessions(options: ListSessionsOptions = .init()) async throws -> Listing<SessionInfo> {
        try await historyListing("listSessions", options: options)
    }

    /// Whether a transcript with this id is stored.
    public func sessionExists(_ sessionId: String, options: HistoryOptions = .init()) async throws -> Bool {
        try await historyRequest("sessionExists", ["sessionId": sessionId], options: options)
    }

    /// A summary of one session, from the whole of its transcript.
    public func getSessionInfo(_ sessionId: String, options: HistoryOptions = .init()) async throws
        -> SessionInfo
    {
        try await historyRequest("getSessionInfo", ["sessionId": sessionId], options: options)
    }

    /// The POSIX shell command that opens the session in a terminal.
    public func getResumeCommand(_ sessionId: String, options: HistoryOptions = .init()) async throws
        -> String
    {
        try await historyRequest("getResumeCommand", ["sessionId": sessionId], options: options)
    }

    /// A session's messages, one for each line of its transcript.
    public func getSessionMessages(_ sessionId: String, options: SessionMessagesOptions = .init())
        async throws
        -> Listing<SessionMessage>
    {
        try await historyListing("getSessionMessages", ["sessionId": sessionId], options: options)
    }

    /// Like ``getSessionMessages(_:options:)``, without holding them all.
    public func iterSessionMessages(_ sessionId: String, options: SessionMessagesOptions = .init())
        -> MessageStream
    {
        MessageStream(
            feed: Feed { try openHistory("getSessionMessages", ["sessionId": sessionId], options: options) })
    }

    /// One message of a session or of its subagents, with its images, its whole output and its raw line.
    public func getSessionMessage(_ sessionId: String, uuid: String, options: HistoryOptions = .init())
        async throws -> SessionMessage
    {
        try await historyRequest(
            "getSessionMessage", ["sessionId": sessionId, "uuid": uuid], options: options)
    }

    /// A session's tool calls, each with its result. `offset` and `limit` count calls.
    public func getToolCalls(_ sessionId: String, options: SessionMessagesOptions = .init()) async throws
        -> Listing<SessionToolCall>
    {
        try await historyListing("getToolCalls", ["sessionId": sessionId], options: options)
    }

    /// The subagents of a session, as a tree: each holds the ones that it started.
    public func listSubagents(_ sessionId: String, options: HistoryOptions = .init()) async throws -> Listing<
        SubagentInfo
    > {
        try await historyListing("listSubagents", ["sessionId": sessionId], options: options)
    }

    /// The messages of one of a session's subagents.
    public func getSubagentMessages(
        _ sessionId: String, agentId: String, options: SessionMessagesOptions = .init()
    ) async throws -> Listing<SessionMessage> {
        try await historyListing(
            "getSubagentMessages", ["sessionId": sessionId, "agentId": agentId], options: options)
    }

    /// Tokens and dollars: in all, and by day, project, session and model.
    public func getUsage(options: UsageOptions = .init()) async throws -> UsageReport {
        try await historyRequest("getUsage", options: options)
    }

    /// The messages whose text contains `query`, from the newest session on.
    public func searchSessions(_ query: String, options: SearchSessionsOptions = .init()) async throws
        -> Listing<
            SearchHit
        >
    {
        try await historyListing("searchSessions", ["query": query], options: options)
    }

    /// A session's messages in file order, as they are written.
    public func followSession(_ sessionId: String, options: FollowSessionOptions = .init()) -> MessageStream {
        MessageStream(
            feed: Feed { try openHistory("followSession", ["sessionId": sessionId], options: options) })
    }

    /// Gives the session a title, as `/rename` does.
    public func renameSession(_ sessionId: String, title: String, options: HistoryOptions = .init())
        async throws
    {
        let _: Nothing = try await historyRequest(
            "renameSession", ["sessionId": sessionId, "title": title], options: options)
    }

    /// Sets the session's one tag, or with `nil` clears it.
    public func tagSession(_ sessionId: String, tag: String?, options: HistoryOptions = .init()) async throws
    {
        let _: Nothing = try await historyRequest(
            "tagSession", ["sessionId": sessionId, "tag": tag], options: options)
    }

    /// Copies one branch of the session to a new session that can be resumed.
    public func forkSession(_ sessionId: String, options: ForkSessionOptions = .init()) async throws
        -> SessionInfo
    {
        try await historyRequest("forkSession", ["sessionId": sessionId], options: options)
    }

    /// Deletes the session's transcript, its subagents and its spilled output.
    /// On a client with a store, it deletes both the stored session and this machine's copy.
    public func deleteSession(_ sessionId: String, options: HistoryOptions = .init()) async throws {
        var options = options
        if options.configDir == nil && options.sessionStore == nil {
            options.sessionStore = sessionStore
            options.configDir = try configDir()
        }
        let _: Nothing = try await historyRequest("deleteSession", ["sessionId": sessionId], options: options)
    }

    /// Stores a conversation that took place elsewhere, so that it can be resumed.
    /// It belongs to the client's `cwd` unless the options name another.
    @discardableResult
    public func importMessages(_ messages: [ImportedMessage], options: ImportMessagesOptions = .init())
        async throws -> SessionInfo
    {
        var options = options
        if options.cwd == nil { options.cwd = cwd }
        return try await historyRequest("importMessages", ["messages": messages], options: options)
    }

    /// Copies a session from `configDir` to `sessionStore`, with its subagents and spilled output.
    /// Each of the two defaults to the client's own.
    public func importSession(_ sessionId: String, options: HistoryOptions = .init()) async throws {
        var options = options
        options.sessionStore = options.sessionStore ?? sessionStore
        options.configDir = try options.configDir ?? configDir()
        let _: Nothing = try await historyRequest("importSession", ["sessionId": sessionId], options: options)
    }
}

extension Session {
    /// The conversation's stored messages, from before it was resumed too. It starts no process.
    public func history(options: SessionMessagesOptions = .init()) async throws -> Listing<SessionMessage> {
        guard options.sessionStore == nil else {
            let message = "`sessionStore`: a session reads the place that it writes"
            throw TowlineError.validation(Failure(message: message, field: "sessionStore"))
        }
        return try await Listing {
            try _promptTarget.handle.get().open("history", ["options": options.dataAlone])
        }
    }

    /// The POSIX shell command that opens the conversation in a terminal. Close the session before running it.
    public func resumeCommand() async throws -> String {
        try await _promptTarget.handle.get().request("resumeCommand")
    }
}

/// Whether the text has the form of a session's id, a UUID with hyphens.
public func isValidSessionId(_ text: String) -> Bool {
    (try? Handle.root.call("isValidSessionId", ["text": text])) == true
}

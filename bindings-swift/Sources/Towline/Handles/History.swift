/// What was found, with the damage that was met on the way.
public struct Listing<Element: Sendable>: RandomAccessCollection, Sendable {
    /// What was found.
    public let items: [Element]
    /// What could not be read.
    public let problems: [HistoryProblem]

    public var startIndex: Int { items.startIndex }
    public var endIndex: Int { items.endIndex }
    public subscript(position: Int) -> Element { items[position] }
}

/// Messages for `for try await`. Any error is thrown when it is read, and leaving the loop stops the reading.
public struct MessageStream: AsyncSequence, Sendable {
    let feed: Feed<SessionMessage, [HistoryProblem]>

    /// The damage that has been met so far.
    public var problems: [HistoryProblem] { (try? feed.handle.get().call("problems")) ?? [] }

    public func makeAsyncIterator() -> FeedIterator<SessionMessage> {
        FeedIterator(owning: feed) { feed.signal("cancel") }
    }
}

extension Handle {
    func listing<Item: Decodable & Sendable>(_ method: String, _ params: Params) async throws -> Listing<Item>
    {
        let feed = Feed<Item, [HistoryProblem]> { try open(method, params) }
        var items: [Item] = []
        while let item = try await feed.next() { items.append(item) }
        return Listing(items: items, problems: try await feed.end().get())
    }
}

extension Session {
    /// The conversation's stored messages, from before it was resumed too. It starts no process.
    public func history(options: SessionMessagesOptions = .init()) async throws -> Listing<SessionMessage> {
        try await promptTarget.handle.get().listing("history", ["options": options])
    }

    /// The POSIX shell command that opens the conversation in a terminal. Close the session before running it.
    public func resumeCommand() async throws -> String {
        try await promptTarget.handle.get().request("resumeCommand")
    }
}

/// The directories that have sessions, the most recently used first.
public func listProjects(options: HistoryOptions = .init()) async throws -> Listing<ProjectInfo> {
    try await Handle.root.listing("listProjects", ["options": options])
}

/// Whether the directory has a session.
public func projectExists(_ project: some PathConvertible, options: HistoryOptions = .init()) async throws
    -> Bool
{
    try await Handle.root.request("projectExists", ["project": project.pathString, "options": options])
}

/// Sessions, the most recently written first.
public func listSessions(options: ListSessionsOptions = .init()) async throws -> Listing<SessionInfo> {
    try await Handle.root.listing("listSessions", ["options": options])
}

/// Whether the text has the form of a session's id, a UUID with hyphens.
public func isValidSessionId(_ text: String) -> Bool {
    (try? Handle.root.call("isValidSessionId", ["text": text])) == true
}

/// Whether a transcript with this id is stored.
public func sessionExists(_ sessionId: String, options: HistoryOptions = .init()) async throws -> Bool {
    try await Handle.root.request("sessionExists", ["sessionId": sessionId, "options": options])
}

/// A summary of one session, from the whole of its transcript.
public func getSessionInfo(_ sessionId: String, options: HistoryOptions = .init()) async throws -> SessionInfo
{
    try await Handle.root.request("getSessionInfo", ["sessionId": sessionId, "options": options])
}

/// The POSIX shell command that opens the session in a terminal.
public func getResumeCommand(_ sessionId: String, options: HistoryOptions = .init()) async throws -> String {
    try await Handle.root.request("getResumeCommand", ["sessionId": sessionId, "options": options])
}

/// A session's messages, one for each line of its transcript.
public func getSessionMessages(_ sessionId: String, options: SessionMessagesOptions = .init()) async throws
    -> Listing<SessionMessage>
{
    try await Handle.root.listing("getSessionMessages", ["sessionId": sessionId, "options": options])
}

/// Like ``getSessionMessages(_:options:)``, without holding them all.
public func iterSessionMessages(_ sessionId: String, options: SessionMessagesOptions = .init())
    -> MessageStream
{
    MessageStream(
        feed: Feed {
            try Handle.root.open("getSessionMessages", ["sessionId": sessionId, "options": options])
        })
}

/// One message of a session or of its subagents, with its images, its whole output and its raw line.
public func getSessionMessage(_ sessionId: String, uuid: String, options: HistoryOptions = .init())
    async throws -> SessionMessage
{
    try await Handle.root.request(
        "getSessionMessage", ["sessionId": sessionId, "uuid": uuid, "options": options])
}

/// A session's tool calls, each with its result. `offset` and `limit` count calls.
public func getToolCalls(_ sessionId: String, options: SessionMessagesOptions = .init()) async throws
    -> Listing<SessionToolCall>
{
    try await Handle.root.listing("getToolCalls", ["sessionId": sessionId, "options": options])
}

/// The subagents of a session, as a tree: each holds the ones that it started.
public func listSubagents(_ sessionId: String, options: HistoryOptions = .init()) async throws -> Listing<
    SubagentInfo
> {
    try await Handle.root.listing("listSubagents", ["sessionId": sessionId, "options": options])
}

/// The messages of one of a session's subagents.
public func getSubagentMessages(
    _ sessionId: String, agentId: String, options: SessionMessagesOptions = .init()
) async throws -> Listing<SessionMessage> {
    try await Handle.root.listing(
        "getSubagentMessages", ["sessionId": sessionId, "agentId": agentId, "options": options])
}

/// Tokens and recorded dollars: in all, and by day, project, session and model.
public func getUsage(options: UsageOptions = .init()) async throws -> UsageReport {
    try await Handle.root.request("getUsage", ["options": options])
}

/// The messages whose text contains `query`, from the newest session on.
public func searchSessions(_ query: String, options: SearchSessionsOptions = .init()) async throws -> Listing<
    SearchHit
> {
    try await Handle.root.listing("searchSessions", ["query": query, "options": options])
}

/// A session's messages in file order, as they are written.
public func followSession(_ sessionId: String, options: FollowSessionOptions = .init()) -> MessageStream {
    MessageStream(
        feed: Feed { try Handle.root.open("followSession", ["sessionId": sessionId, "options": options]) })
}

/// Gives the session a title, as `/rename` does.
public func renameSession(_ sessionId: String, title: String, options: HistoryOptions = .init()) async throws
{
    let _: Nothing = try await Handle.root.request(
        "renameSession", ["sessionId": sessionId, "title": title, "options": options])
}

/// Sets the session's one tag, or with `nil` clears it.
public func tagSession(_ sessionId: String, tag: String?, options: HistoryOptions = .init()) async throws {
    let _: Nothing = try await Handle.root.request(
        "tagSession", ["sessionId": sessionId, "tag": tag, "options": options])
}

/// Copies one branch of the session to a new session that can be resumed.
public func forkSession(_ sessionId: String, options: ForkSessionOptions = .init()) async throws
    -> SessionInfo
{
    try await Handle.root.request("forkSession", ["sessionId": sessionId, "options": options])
}

/// Deletes the session's transcript, its subagents and its spilled output.
public func deleteSession(_ sessionId: String, options: HistoryOptions = .init()) async throws {
    let _: Nothing = try await Handle.root.request(
        "deleteSession", ["sessionId": sessionId, "options": options])
}

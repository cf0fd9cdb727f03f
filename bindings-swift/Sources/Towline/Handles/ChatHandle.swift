/// A live conversation: send at any time, and read one sequence of all its events, from its start.
///
/// A new loop goes on where the last one stopped, and leaving a loop or cancelling its task stops nothing.
/// A second loop at the same time throws: use ``subscribe()`` for that.
public final class ChatHandle: Listenable, Interruptible, Answering {
    public typealias Element = Event

    private let target: _PromptTarget
    private let feed: Feed<Event, Nothing>

    init(host: Host, feed: Feed<Event, Nothing>) {
        target = _PromptTarget(host: host, handle: feed.handle)
        self.feed = feed
    }

    public var _controlTarget: _ControlTarget { _ControlTarget(handle: feed.handle) }

    public func makeAsyncIterator() -> FeedIterator<Event> { FeedIterator(claiming: feed) }

    /// Passes over its events until it is closed.
    public func done() async throws { for try await _ in self {} }

    /// Sends a message. Its turn goes on whether or not the returned value is kept.
    @discardableResult
    public func send(_ prompt: String, delivery: Delivery? = nil, options: Options = Options()) throws
        -> ChatTurn
    {
        let params = (["prompt": prompt] as Params).adding("delivery", delivery)
        let turn = try target.open("send", params, options: options)
        return ChatTurn(
            turnId: try turn.call("turnId"), feed: Feed { turn }, events: Feed { try turn.open("events") })
    }

    /// A further reader, of every event from now on. Leaving a loop over it ends it.
    public func subscribe() -> LiveSequence<Event> {
        LiveSequence(feed: Feed { try feed.handle.get().open("subscribe") })
    }

    /// The approvals, questions and plans that wait for an answer, including those from before it was resumed.
    public func pending() async throws -> [PendingRequest] { try await feed.handle.get().request("pending") }

    /// Answers a request by its id. Like `allow` and `deny`, it returns false if the request no longer waits.
    @discardableResult
    public func answer(_ requestId: String, with decision: Decision) throws -> Bool {
        try feed.handle.get().call("answer", ["requestId": requestId, "decision": decision])
    }

    /// Ends the chat and its sequences, and returns when its process has exited.
    public func close() async { try? await feed.handle.get().close() }
}

/// A chat or a terminal, whose requests arrive as events.
public protocol Answering {
    /// Answers a request by its id. It returns false if the request no longer waits.
    func answer(_ requestId: String, with decision: Decision) throws -> Bool
}

extension Answering {
    /// Answers Claude's questions, with the chosen label or free text by each question's text.
    @discardableResult
    public func answer(_ request: QuestionEvent, with answers: [String: String]) throws -> Bool {
        try answer(request.requestId, with: .allow(Allow(answers: answers)))
    }

    /// Fills in an MCP server's form.
    @discardableResult
    public func answer(_ request: ElicitationEvent, with content: [String: JSONValue]) throws -> Bool {
        try answer(request.requestId, with: .allow(Allow(content: content)))
    }

    /// Says yes. See ``Allow`` for the parameters.
    @discardableResult
    public func allow(
        _ request: some ChatRequest, updatedInput: [String: JSONValue]? = nil, grant: Grant? = nil,
        permissionMode: PermissionMode? = nil
    ) throws -> Bool {
        try answer(
            request.requestId,
            with: .allow(updatedInput: updatedInput, grant: grant, permissionMode: permissionMode))
    }

    /// Says no, with a reason for the model. With `interrupt`, the turn ends as well.
    @discardableResult
    public func deny(_ request: some ChatRequest, _ message: String? = nil, interrupt: Bool? = nil) throws
        -> Bool
    {
        try answer(request.requestId, with: .deny(message, interrupt: interrupt))
    }
}

/// The turn that a chat's message starts or joins. As a sequence it gives the events of that turn alone.
public struct ChatTurn: AsyncSequence, Interruptible {
    public typealias Element = Event

    /// The turn's id, which its result has too.
    public let turnId: String
    let feed: Feed<Nothing, QueryResult>
    let events: Feed<Event, Nothing>

    public var _controlTarget: _ControlTarget { _ControlTarget(handle: feed.handle) }

    public func makeAsyncIterator() -> FeedIterator<Event> { FeedIterator(claiming: events) }

    /// Waits for the result. Cancelling the task stops the turn and throws `CancellationError`.
    @discardableResult
    public func done() async throws -> QueryResult { try await feed.value() }
}

/// An event that waits for the host's answer.
public protocol ChatRequest: Sendable {
    var requestId: String { get }
}

extension ApprovalEvent: ChatRequest {}
extension QuestionEvent: ChatRequest {}
extension PlanEvent: ChatRequest {}
extension ElicitationEvent: ChatRequest {}

extension PendingRequest: ChatRequest {
    /// The id to answer to. It never changes.
    public var requestId: String { id }
}

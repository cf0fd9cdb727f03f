/// One turn, as a sequence of events. Each event is handed over once, and none is kept.
///
/// Leaving a loop over it early interrupts the turn. Cancelling the task stops the turn and throws `CancellationError`.
public struct StreamHandle: Listenable, Interruptible {
    public typealias Element = Event

    let feed: Feed<Event, QueryResult>

    public var _controlTarget: _ControlTarget { _ControlTarget(handle: feed.handle) }

    /// The turn's id, which its result has too. It is nil if the turn could not start.
    public var turnId: String? { try? feed.handle.get().call("turnId") as String }

    public func makeAsyncIterator() -> FeedIterator<Event> {
        FeedIterator(owning: feed) { [feed] in
            feed.signal("interrupt")
            // Unread events would hold up the conversation's next turn.
            Task.detached { await feed.end() }
        }
    }

    /// Passes over the events that are left, and gives the result.
    @discardableResult
    public func done() async throws -> QueryResult { try await feed.value() }

    /// Passes over the events that are left, and gives the answer's text.
    public func text() async throws -> String { try await done().text }
}

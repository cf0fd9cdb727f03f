/// A prompt that runs again and again, as a sequence of ticks. A failed tick does not end it, and neither
/// does leaving a loop over it. It runs until it is stopped or dropped.
public final class ScheduledJob: Listenable {
    public typealias Element = Tick

    private let handle: Handle
    private let feed: Feed<Tick, Nothing>

    init(_ handle: Handle) {
        self.handle = handle
        feed = Feed { handle }
    }

    public func makeAsyncIterator() -> FeedIterator<Tick> { FeedIterator(watching: feed) }

    /// Passes over its ticks until it is stopped.
    public func done() async throws { while try await feed.nextLeavingWork() != nil {} }

    /// Ends the job and a tick that is running, and returns when its process has exited.
    public func stop() async { await handle.close() }
}

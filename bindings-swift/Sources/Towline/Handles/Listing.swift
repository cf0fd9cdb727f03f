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

extension Listing: Equatable where Element: Equatable {}
extension Listing: Hashable where Element: Hashable {}

/// Messages for `for try await`. Any error is thrown when it is read, and leaving the loop stops the reading.
public struct MessageStream: AsyncSequence, Sendable {
    let feed: Feed<SessionMessage, [HistoryProblem]>

    /// The damage that has been met so far.
    public var problems: [HistoryProblem] { (try? feed.handle.get().call("problems")) ?? [] }

    public func makeAsyncIterator() -> FeedIterator<SessionMessage> {
        FeedIterator(owning: feed) { feed.signal("cancel") }
    }
}

extension Listing where Element: Decodable {
    init(_ open: () throws -> Handle) async throws {
        let (items, problems): ([Element], [HistoryProblem]) = try await open().collect()
        self.init(items: items, problems: problems)
    }
}

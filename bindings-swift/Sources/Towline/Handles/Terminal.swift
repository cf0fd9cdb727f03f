import Foundation

/// Runs the interactive Claude Code UI on pseudo-terminals.
///
/// Its terminals end when it is closed, or when it and they are dropped.
public final class TerminalHarness: Sendable {
    private let host: Host
    private let handle: Handle

    /// Terminals may start only inside `allowedRoots`, if it is given. `options` are their defaults.
    public init(allowedRoots: [any PathConvertible]? = nil, options: Options = Options()) throws {
        let params = ([:] as Params).adding("allowedRoots", allowedRoots?.map { $0.pathString })
        let opened = try Host.start(options, method: "terminalHarness", params)
        host = opened.host
        handle = opened.client
    }

    /// Starts a terminal in `cwd`, and returns while it is starting.
    public func createSession(options: Options = Options(), terminal: TerminalOptions = TerminalOptions())
        throws -> TerminalSession
    {
        TerminalSession(try host.open("createSession", on: handle, ["terminal": terminal], options: options))
    }

    /// The terminal with this id, unless it has been killed.
    public func get(_ id: String) -> TerminalSession? {
        (try? handle.open("get", ["id": id])).map(TerminalSession.init)
    }

    /// The terminals that have not been killed, oldest first.
    public func list() throws -> [TerminalSession] {
        (try handle.call("list") as [String]).compactMap(get)
    }

    /// From now on, every terminal's events but those of its status.
    public func chat() -> LiveSequence<TerminalEvent> { listen("chat") }

    /// From now on, every terminal's status events.
    public func status() -> LiveSequence<TerminalEvent> { listen("status") }

    private func listen(_ topic: String) -> LiveSequence<TerminalEvent> {
        LiveSequence(feed: Feed { try handle.open("listen", ["topic": topic]) })
    }

    /// Kills every terminal, and refuses new ones.
    public func close() async { await handle.close() }
}

/// One interactive Claude Code. As a sequence it yields its events from the start, and a new loop goes on
/// where the last one stopped.
public final class TerminalSession: Listenable, Answering {
    public typealias Element = Event

    let handle: Handle
    private let events = Locked<Feed<Event, Nothing>?>(nil)

    init(_ handle: Handle) { self.handle = handle }

    public func makeAsyncIterator() -> FeedIterator<Event> {
        let feed = events.with { events in
            let feed = events ?? Feed<Event, Nothing> { try handle.open("events") }
            events = feed
            return feed
        }
        return FeedIterator(watching: feed)
    }

    /// Passes over its events until it has ended.
    public func done() async throws { for try await _ in self {} }

    /// Its id, its status, its conversation's id, its size and more.
    public var info: TerminalInfo { get throws { try handle.call("info") } }

    /// The terminal's id, which never changes.
    public var id: String { get throws { try info.id } }

    /// What it is doing.
    public var status: TerminalStatus { get throws { try info.status } }

    /// Waits for the input box, or throws the reason why there is none. A prompt does this by itself.
    public func ready() async throws { _ = try await handle.request("ready") as Nothing }

    /// Returns when the UI has taken the prompt. While a picker is open, it throws `.pickerOpen`.
    public func sendPrompt(_ prompt: String, options: TerminalPromptOptions = .init()) async throws {
        _ = try await handle.request("sendPrompt", ["prompt": prompt, "options": options]) as Nothing
    }

    /// Sends a prompt and waits for its turn's result. Cancelling the task interrupts the turn.
    @discardableResult
    public func query(_ prompt: String, options: TerminalPromptOptions = .init()) async throws -> QueryResult
    {
        try await handle.request("query", ["prompt": prompt, "options": options])
    }

    /// Answers a request by its id. It returns false if the request no longer waits.
    @discardableResult
    public func answer(_ requestId: String, with decision: Decision) throws -> Bool {
        try handle.call("answer", ["requestId": requestId, "decision": decision])
    }

    /// Cuts the running turn short, and gets back to the input box from any picker or view.
    public func interrupt() { handle.signal("interrupt") }

    /// A further reader, of every event from now on.
    public func subscribe() -> LiveSequence<Event> {
        LiveSequence(feed: Feed { try handle.open("subscribe") })
    }

    /// The events of the conversation on the screen, read again from its transcript.
    public func transcript() async throws -> [Event] { try await handle.request("transcript") }

    /// The image or document that an event referred to.
    public func blob(_ blobId: String) async throws -> TerminalBlob? {
        try await handle.request("blob", ["blobId": blobId])
    }

    /// The screen as text.
    public func screen() throws -> String { try handle.call("screen") }

    /// The raw output, for a terminal widget. The first bytes redraw the screen as it is.
    public func output() -> LiveSequence<Data> { LiveSequence(feed: Feed { try handle.open("output") }) }

    /// Writes a person's keys. They can answer a picker, unless `canUseTool` decides it.
    public func write(_ data: Data) throws { try handle.tell("write", ["data": data.base64EncodedString()]) }

    /// Changes the screen's size.
    public func resize(columns: Int, rows: Int) throws {
        try handle.tell("resize", ["columns": columns, "rows": rows])
    }

    /// Ends the CLI and all that it started, and takes the terminal off its harness's list.
    public func kill() async { await handle.close() }
}

/// The bytes of an image or a document.
public struct TerminalBlob: Decodable, Hashable, Sendable {
    /// Such as `image/png`.
    public let mediaType: String
    /// The bytes.
    public let data: Data
}

/// Reads a handle's items and its end. Any number of tasks may wait, and a cancelled wait loses nothing.
final class Feed<Item: Decodable & Sendable, Value: Decodable & Sendable>: Sendable {
    /// The handle, or why it could not be opened. Reading then throws that error.
    let handle: Result<Handle, any Error>
    private let state: Locked<State>

    private struct State {
        /// In reverse order.
        var items: [Item] = []
        var end: Result<Value, any Error>?
        /// While the core is being waited for, nobody drains, so that no waiter misses a batch.
        var watching = false
        var waiters: [ObjectIdentifier: CheckedContinuation<Void, Never>] = [:]
    }

    private enum Step {
        case item(Item)
        case end(Result<Value, any Error>)
    }

    private final class Ticket: Sendable {}

    init(_ open: () throws -> Handle) {
        handle = Result(catching: open)
        state = Locked(State())
    }

    func signal(_ method: String) {
        try? handle.get().signal(method)
    }

    /// The next item, or nil at a good end. Cancelling the task stops the work, and throws once it has stopped.
    func next(isolation: isolated (any Actor)? = #isolation) async throws -> Item? {
        while true {
            if Task.isCancelled { return try await cancel() }
            if let step = take() { return try item(of: step) }
            await wait(cancellable: true)
        }
    }

    /// The same, but cancelling the task ends only this wait.
    func nextLeavingWork(isolation: isolated (any Actor)? = #isolation) async throws -> Item? {
        while true {
            try Task.checkCancellation()
            if let step = take() { return try item(of: step) }
            await wait(cancellable: true)
        }
    }

    /// Passes over the items and gives the value. Cancelling the task stops the work.
    func value() async throws -> Value {
        while try await next() != nil {}
        return try await end().get()
    }

    /// Passes over the items and gives the end, even in a cancelled task.
    @discardableResult
    func end() async -> Result<Value, any Error> {
        while true {
            switch take() {
            case .end(let outcome): return outcome
            case .item: continue
            case nil: await wait(cancellable: false)
            }
        }
    }

    private func cancel() async throws -> Item? {
        signal("cancel")
        let skipped = state.with { !$0.items.isEmpty || $0.end == nil }
        do {
            _ = try await end().get()
        } catch TowlineError.abort {
            throw CancellationError()
        }
        // The work had finished first, but a reader that missed items must not take this for a clean end.
        if skipped && Item.self != Nothing.self { throw CancellationError() }
        return nil
    }

    private func item(of step: Step) throws -> Item? {
        switch step {
        case .item(let item): return item
        case .end(let outcome):
            _ = try outcome.get()
            return nil
        }
    }

    private func take() -> Step? {
        state.with { state in
            if state.items.isEmpty && state.end == nil && !state.watching { refill(&state) }
            if let item = state.items.popLast() { return .item(item) }
            return state.end.map(Step.end)
        }
    }

    private func refill(_ state: inout State) {
        do {
            guard let batch: Batch<Item, Value> = try handle.get().take()?.decode() else { return }
            state.items = batch.items.reversed()
            state.end = batch.end?.outcome
        } catch {
            signal("release")
            state.end = .failure(error)
        }
    }

    private func wait(cancellable: Bool) async {
        let ticket = Ticket()
        await withTaskCancellationHandler {
            await withCheckedContinuation { continuation in
                let waits = state.with { state in
                    guard state.items.isEmpty, state.end == nil, !(cancellable && Task.isCancelled) else {
                        return false
                    }
                    state.waiters[ObjectIdentifier(ticket)] = continuation
                    if !state.watching { watch() }
                    state.watching = true
                    return true
                }
                if !waits { continuation.resume() }
            }
        } onCancel: {
            if cancellable {
                state.with { $0.waiters.removeValue(forKey: ObjectIdentifier(ticket)) }?.resume()
            }
        }
    }

    private func watch() {
        try? handle.get().whenReady { [state] in
            let waiters = state.with { state in
                defer { (state.watching, state.waiters) = (false, [:]) }
                return state.waiters.values
            }
            for waiter in waiters { waiter.resume() }
        }
    }
}

extension Handle {
    /// Opens a request with a single answer and waits for it.
    func request<Value: Decodable & Sendable>(_ method: String, _ params: Params = [:]) async throws -> Value
    {
        try await Feed<Nothing, Value> { try open(method, params) }.value()
    }

    /// Waits until the processes have exited, even in a cancelled task.
    func close() async {
        await Feed<Nothing, Nothing> { try open("close") }.end()
    }
}

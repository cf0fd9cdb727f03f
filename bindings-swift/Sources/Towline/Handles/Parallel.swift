/// A prompt of a batch: a `String`, or a ``Job`` with options of its own.
public protocol JobConvertible: Sendable {
    var job: Job { get }
}

/// A prompt with options of its own.
public struct Job: JobConvertible, ExpressibleByStringInterpolation {
    public var prompt: String
    public var options: Options
    public var job: Job { self }

    public init(_ prompt: String, options: Options = Options()) {
        (self.prompt, self.options) = (prompt, options)
    }

    public init(stringLiteral prompt: String) { self.init(prompt) }
}

extension String: JobConvertible {
    public var job: Job { Job(self) }
}

extension Claude {
    /// Runs each prompt as a fresh conversation, and gives the results in input order.
    ///
    /// The first failure cancels the rest and is thrown, with what had succeeded in its `failure.results`.
    /// The file at `checkpoint` keeps each result, and a rerun does only what is missing.
    /// `onProgress` runs as each prompt ends, on the caller's actor.
    @discardableResult
    public func parallel(
        _ jobs: [some JobConvertible], concurrency: Int? = nil, checkpoint: (any PathConvertible)? = nil,
        options: Options = Options(),
        isolation: isolated (any Actor)? = #isolation, onProgress: ((BatchOutcome) -> Void)? = nil
    ) async throws -> [QueryResult] {
        let settings = BatchOptions(concurrency: concurrency, checkpoint: checkpoint)
        return try await batch(jobs, settings, options, onProgress).compactMap(\.result)
    }

    /// Like `parallel`, but a failure stops nothing: there is one outcome for each prompt, in input order.
    public func parallelSettled(
        _ jobs: [some JobConvertible], concurrency: Int? = nil, checkpoint: (any PathConvertible)? = nil,
        options: Options = Options(),
        isolation: isolated (any Actor)? = #isolation, onProgress: ((BatchOutcome) -> Void)? = nil
    ) async throws -> [BatchOutcome] {
        let settings = BatchOptions(concurrency: concurrency, settle: true, checkpoint: checkpoint)
        return try await batch(jobs, settings, options, onProgress)
    }

    /// Gives each outcome as its prompt ends, and keeps none. Without `settle`, the first failure is thrown.
    public func parallelStream(
        _ jobs: [some JobConvertible], concurrency: Int? = nil, settle: Bool? = nil,
        checkpoint: (any PathConvertible)? = nil, options: Options = Options()
    ) -> BatchStream {
        let settings = BatchOptions(concurrency: concurrency, settle: settle, checkpoint: checkpoint)
        let params: Params = ["batch": settings]
        return BatchStream(
            feed: Feed {
                try _promptTarget.open("parallelStream", params, options: options, jobs: jobs.map(\.job))
            })
    }

    /// The same, with jobs taken from a sequence as they are needed.
    public func parallelStream<Jobs: Sequence & Sendable>(
        _ jobs: Jobs, concurrency: Int? = nil, settle: Bool? = nil, checkpoint: (any PathConvertible)? = nil,
        options: Options = Options()
    ) -> BatchStream where Jobs.Element: JobConvertible {
        let settings = BatchOptions(concurrency: concurrency, settle: settle, checkpoint: checkpoint)
        return lazyBatch(settings, options) { add in
            for job in jobs {
                guard await add(job.job) else { return }
            }
        }
    }

    /// The same, from an async sequence. If that throws, the jobs before it finish and the batch fails.
    public func parallelStream<Jobs: AsyncSequence & Sendable>(
        _ jobs: Jobs, concurrency: Int? = nil, settle: Bool? = nil, checkpoint: (any PathConvertible)? = nil,
        options: Options = Options()
    ) -> BatchStream where Jobs.Element: JobConvertible {
        let settings = BatchOptions(concurrency: concurrency, settle: settle, checkpoint: checkpoint)
        return lazyBatch(settings, options) { add in
            for try await job in jobs {
                guard await add(job.job) else { return }
            }
        }
    }

    private func lazyBatch(
        _ settings: BatchOptions, _ options: Options,
        takeAll: @escaping @Sendable (JobSource.Add) async throws -> Void
    ) -> BatchStream {
        do {
            let handle = try _promptTarget.open("parallelStream", ["batch": settings], options: options)
            let source = try JobSource(host: _promptTarget.host, batch: handle, takeAll: takeAll)
            return BatchStream(feed: Feed { handle }, source: source)
        } catch {
            return BatchStream(feed: Feed { throw error })
        }
    }

    private func batch(
        _ jobs: [some JobConvertible], _ batch: BatchOptions, _ options: Options,
        _ onProgress: ((BatchOutcome) -> Void)?, isolation: isolated (any Actor)? = #isolation
    ) async throws -> [BatchOutcome] {
        try Task.checkCancellation()
        let params: Params = ["batch": batch, "progress": onProgress != nil]
        let handle = try _promptTarget.open("parallel", params, options: options, jobs: jobs.map(\.job))
        let feed = Feed<BatchOutcome, [BatchOutcome]> { handle }
        while let outcome = try await feed.next() { onProgress?(outcome) }
        return try await feed.value()
    }
}

/// The outcomes of a batch, as they arrive. Leaving a loop over it early cancels the rest.
public struct BatchStream: AsyncSequence, Sendable {
    let feed: Feed<BatchOutcome, Nothing>
    var source: JobSource?

    public func makeAsyncIterator() -> FeedIterator<BatchOutcome> {
        FeedIterator(
            read: { actor in try await self.next(isolation: actor) },
            leave: {
                self.feed.signal("release")
                self.source?.close()
            })
    }

    private func next(isolation: isolated (any Actor)?) async throws -> BatchOutcome? {
        do {
            if let outcome = try await feed.next(isolation: isolation) {
                source?.makeRoom()
                return outcome
            }
        } catch {
            source?.close()
            throw error
        }
        if let failure = source?.failure { throw failure }
        return nil
    }
}

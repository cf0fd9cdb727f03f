import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct BatchTests {
    @Test func resultsKeepInputOrderAndJobsTheirOptions() async throws {
        let rig = try Rig(.report, Reply(when: "tool", tools: [.init(name: "mcp__functions__own")]), .echo)
        let job = Job("tool", options: .functions([Tool("own", description: "Own") { "from the job" }]))
        var progress: [Int] = []
        let results = try await rig.claude.parallel([job, "b", "c"], concurrency: 2) {
            progress.append($0.completed)
        }
        #expect(results.map(\.text) == ["from the job", "b", "c"])
        #expect(progress == [1, 2, 3])
    }

    @Test func aFailureCarriesWhatWasPaidForUnlessSettled() async throws {
        let claude = try Rig(.refusal, .echo).claude
        let error = try await failure("Api") { try await claude.parallel(["a", "bad", "c"], concurrency: 1) }
        #expect(error.results?.map(\.result?.text) == ["a"])
        let outcomes = try await claude.parallelSettled(["bad", "b"])
        #expect(outcomes.map(\.error?.failure.status) == [400, nil])
        #expect(outcomes.map(\.result?.text) == [nil, "b"])
    }

    @Test func leavingAStreamedBatchCancelsTheRest() async throws {
        let processes = Processes()
        let rig = try Rig(.slow, .echo) {
            try processes.watch(&$0)
            $0.spares = 0
        }
        let batch = rig.claude.parallelStream(["slow", "quick"], concurrency: 2)
        #expect(try await batch.next { $0 }.index == 1)
        try await eventually { processes.alive.isEmpty }
        withExtendedLifetime((rig, batch)) {}
    }

    @Test func aStreamedBatchTakesAnEndlessSequence() async throws {
        let rig = try Rig(.echo)
        let prompts = repeatElement("again", count: .max)
        #expect(try await rig.claude.parallelStream(prompts, concurrency: 1).next { $0 }.index == 0)
    }

    @Test func aSequenceThatThrowsFailsTheBatchAndACheckpointKeepsTheRest() async throws {
        struct Broken: Error {}
        let rig = try Rig(.echo)
        let file = FileManager.default.temporaryDirectory.appendingPathComponent(UUID().uuidString)
        defer { try? FileManager.default.removeItem(at: file) }
        let prompts = AsyncThrowingStream<String, any Error> { stream in
            stream.yield("a")
            stream.finish(throwing: Broken())
        }
        let error = try await failure("Callback") {
            for try await _ in rig.claude.parallelStream(prompts, checkpoint: file) {}
        }
        #expect(error.cause is Broken)
        let outcomes = try await rig.claude.parallelSettled(["a", "b"], checkpoint: file)
        #expect(outcomes.map(\.restored) == [true, false])
    }

    @Test func cancellingABatchThrows() async throws {
        let rig = try Rig(.slow)
        let task = Task { try await rig.claude.parallel(["slow", "slow"]) }
        try await eventually { try !rig.model.requests().isEmpty }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
    }

    @Test func aLoopOutlivesAFailureAndALeftLoop() async throws {
        let claude = try Rig(Reply(status: 503), .echo) { $0.env?["CLAUDE_CODE_MAX_RETRIES"] = "0" }.claude
        let job = try claude.loop(.milliseconds(50), "tick")
        #expect(try await job.next { $0 }.error?.failure.status == 503)
        var texts: [String] = []
        try await job.on(\.result) {
            texts.append($0.text)
            Task { await job.stop() }
        }.done()
        #expect(texts.first == "tick")
        #expect(try await failure("Validation") { try claude.loop("soon", "tick") }.field == "interval")
    }
}

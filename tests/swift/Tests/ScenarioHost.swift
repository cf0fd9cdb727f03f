import Foundation
import Testing
import Towline
import TowlineTesting

private struct Order: Decodable, Sendable {
    let id: Int
    let `do`: String
    let script: [Reply]?
    let options, sessionOptions: Options?
    let `guard`, prompt, session, interruptAt, leaveAt: String?
    let stream: Bool?
    let stallMs, turn: Int?
}

private struct Report: Encodable {
    let id: Int
    var events, unknown, systems: [String]?
    var streamed, text, sessionId, error, message, cause, signal, stderr, partialText, cwd: String?
    var interrupted: Bool?
    var inputTokens, status, exitCode, timeoutMs, spareThreads: Int?
    var resetsAt: Double?
    var env: [String: String]?

    func send() throws {
        try FileHandle.standardOutput.write(contentsOf: Data([10]) + JSONEncoder().encode(self) + Data([10]))
    }
}

/// Not a test: the program that tests/scenarios/play.py tells how to use Towline.
@Suite(.enabled(if: ProcessInfo.processInfo.environment["SCENARIO_HOST"] != nil))
@MainActor final class ScenarioHost {
    private var model: ScriptedModel?
    private var claude: Claude?
    private var sessions: [String: Session] = [:]
    private var turns: [Int: Task<Void, any Error>] = [:]

    @Test func serve() async throws {
        signal(SIGPIPE, SIG_DFL)
        openTimers()
        let (lines, sink) = AsyncStream.makeStream(of: String.self)
        Thread.detachNewThread {
            while let line = readLine() { sink.yield(line) }
            sink.finish()
        }
        for await line in lines {
            try await obey(JSONDecoder().decode(Order.self, from: Data(line.utf8)))?.send()
        }
    }

    /// On Linux, libdispatch opens a timerfd for each clock when it first needs one, and keeps it. Which clock a
    /// short sleep uses depends on how late it starts. Opening both first lets the referee count any other as a leak.
    private func openTimers() {
        let day = Duration.seconds(86_400)
        Task { try await Task.sleep(for: day, clock: .continuous) }
        Task { try await Task.sleep(for: day, clock: .suspending) }
    }

    private func obey(_ order: Order) async throws -> Report? {
        var report = Report(id: order.id)
        switch order.do {
        case "turn":
            try start(order)
            return nil
        case "model":
            model = try ScriptedModel(order.script ?? [])
            (report.cwd, report.env) = (model?.cwd.path, model?.options.env?.compactMapValues { $0 })
            // Swift's own pool grows to a thread for each core, and takes seconds to shrink.
            report.spareThreads = ProcessInfo.processInfo.activeProcessorCount + 2
        case "client": claude = try Claude(options: guarded(try #require(order.options), by: order.guard))
        case "requests": report.systems = try model?.requests().map(\.system)
        case "cancel": turns[try #require(order.turn)]?.cancel()
        case "closeModel": model = nil
        case "drop": (claude, sessions) = (nil, [:])
        default:
            await claude?.close()
            (claude, sessions, model) = (nil, [:], nil)
        }
        return report
    }

    private func guarded(_ given: Options, by name: String?) -> Options {
        var options = given
        switch name {
        case "allow": options = options.canUseTool { _ in .allow() }
        case "failingPermission": options = options.canUseTool { _ in throw Boom(secret: "on purpose") }
        case "failingHook": options.hookCallbacks = [.preToolUse { _ in throw Boom(secret: "on purpose") }]
        default: break
        }
        return options
    }

    private func start(_ order: Order) throws {
        let client = try #require(claude)
        if let name = order.session, sessions[name] == nil {
            sessions[name] = client.session(options: order.sessionOptions ?? Options())
        }
        let target: any Prompting = order.session.flatMap { sessions[$0] } ?? client
        turns[order.id] = Task {
            var report = Report(id: order.id, events: [], unknown: [], streamed: "")
            do {
                let result = try await read(order, on: target, into: &report)
                (report.text, report.interrupted) = (result?.text, result?.interrupted)
                (report.sessionId, report.inputTokens) = (result?.sessionId, result?.usage.inputTokens)
            } catch is CancellationError {
                report.error = "Abort"
            } catch let error as TowlineError {
                let failure = error.failure
                (report.error, report.message) = (error.kind, error.localizedDescription)
                (report.status, report.resetsAt) = (failure.status, failure.resetsAt?.timeIntervalSince1970)
                (report.exitCode, report.signal) = (failure.exitCode, failure.signal)
                (report.stderr, report.partialText) = (failure.stderr, failure.partialText)
                report.timeoutMs = failure.timeout.map { Int($0 / .milliseconds(1)) }
                report.cause = (failure.cause as? Boom)?.secret
            }
            turns[order.id] = nil
            try report.send()
        }
    }

    private func read(_ order: Order, on target: any Prompting, into report: inout Report) async throws
        -> QueryResult?
    {
        let (prompt, options) = (try #require(order.prompt), order.options ?? Options())
        guard order.stream == true else { return try await target.query(prompt, options: options) }
        let turn = target.stream(prompt, options: options)
        if order.interruptAt == "start" { turn.interrupt() }
        for try await event in turn {
            if event.type == order.interruptAt && report.events?.contains(event.type) == false {
                try? await Task.sleep(for: .milliseconds(order.stallMs ?? 0))
                turn.interrupt()
            }
            report.events?.append(event.type)
            if order.stallMs == nil { report.streamed? += event.text?.text ?? "" }
            if let kind = event.unknown?.raw["type"]?.string { report.unknown?.append(kind) }
            if event.type == order.leaveAt { return nil }
        }
        return try await turn.done()
    }
}

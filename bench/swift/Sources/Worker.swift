// One piece of the wide group's work through Swift. It reports on standard error.

import Foundation
import Towline

private struct Number: Decodable { let n: Int }

@main struct Worker {
    let work = CommandLine.arguments[1]
    let claude: Claude
    let terminal: TerminalSession?
    var sessions: [Session]

    init() throws {
        var options = Options().maxProcesses(100)
        if work == "asks" { options = options.canUseTool { _ in .allow() } }
        if work == "calls" {
            options.functions = [
                Tool("double", description: "Doubles a number.") { (input: Number) in String(2 * input.n) }
            ]
        }
        claude = try Claude(options: options)
        sessions = [claude.session()]
        terminal =
            work == "terminal"
            ? try TerminalHarness().createSession(terminal: .init(trustWorkspace: true)) : nil
    }

    mutating func run(_ count: Int) async throws -> any Sendable {
        let prompt = "\(work.uppercased()) \(count)\(work == "results" ? " 50000" : "")"
        var total = 0
        switch work {
        case "asks", "calls": return try await sessions[0].query(prompt).text
        case "agentproc": total = Int(try await claude.agentproc())
        case "controls":
            for _ in 0..<count where try await sessions[0].mcpServerStatus().isEmpty { total += 1 }
        case "history":
            for info in try await claude.listSessions(options: .limit(count)) {
                total += try await claude.getSessionMessages(info.sessionId, options: .view(.context)).count
            }
        case "sessions":
            sessions = (0..<count).map { _ in claude.session() }
            for turn in sessions.map({ session in Task { try await session.query("hi").text } }) {
                if try await turn.value == "re: hi" { total += 1 }
            }
        case "terminal":
            for n in 0..<count where try await terminal?.query("prompt \(n)").text == "re: prompt \(n)" {
                total += 1
            }
        default:
            for try await event in sessions[0].stream(prompt) {
                if case .text(let piece) = event { total += piece.text.utf8.count }
                if case .toolResult(let result) = event { total += result.text.utf8.count }
            }
        }
        return total
    }

    static func cpuMs() -> Double { Double(clock()) / 1000 }

    static func main() async throws {
        var worker = try Worker()
        // The process's start is timed elsewhere.
        if !["agentproc", "sessions"].contains(worker.work) { _ = try await worker.run(1) }
        let (started, cpu) = (ContinuousClock.now, cpuMs())
        var report: [String: Any] = ["answer": try await worker.run(Int(CommandLine.arguments[2]) ?? 0)]
        (report["ms"], report["cpu_ms"]) = (started.duration(to: .now) / .milliseconds(1), cpuMs() - cpu)
        if worker.work == "sessions" {
            try await Task.sleep(for: .seconds(2))
            let cpu = cpuMs()
            try await Task.sleep(for: .seconds(3))
            report["idle_cpu_ms"] = cpuMs() - cpu
        }
        var usage = rusage()
        getrusage(RUSAGE_SELF.rawValue, &usage)
        report["megabytes"] = Double(usage.ru_maxrss) / 1024
        try FileHandle.standardError.write(contentsOf: JSONSerialization.data(withJSONObject: report))
        withExtendedLifetime(worker) {}
    }
}

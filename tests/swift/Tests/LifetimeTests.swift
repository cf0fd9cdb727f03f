import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct LifetimeTests {
    private final class Witness: Sendable {}

    @Test func droppingAClientEndsItsProcessesAndFreesItsCallbacks() async throws {
        let processes = Processes()
        weak var watched: Witness?
        do {
            let witness = Witness()
            watched = witness
            let rig = try Rig(.echo) {
                try processes.watch(&$0)
                $0 = $0.canUseTool { _ in withExtendedLifetime(witness) { .allow() } }
            }
            let session = rig.claude.session()
            try await session.query("hi")
            try await rig.claude.warm()
            #expect(!processes.alive.isEmpty)
            withExtendedLifetime((rig, session)) {}
        }
        try await eventually { processes.alive.isEmpty && watched == nil }
    }

    @Test func aCallsCallbacksAreFreedWhileTheClientLives() async throws {
        let claude = try Rig(.echo) { $0.spares = 0 }.claude
        weak var watched: Witness?
        do {
            let witness = Witness()
            watched = witness
            let tool = Tool("t", description: "t") { withExtendedLifetime(witness) { "" } }
            try await claude.query("hi", options: .functions([tool]))
            _ = try await failure("Validation") {
                try await claude.query("hi", options: .functions([tool]).maxTurns(-1))
            }
        }
        try await eventually { watched == nil }
        await claude.close()
    }

    @Test func closeWaitsEvenInACancelledTask() async throws {
        let processes = Processes()
        let claude = try Rig(.slow, configure: processes.watch).claude
        let turn = claude.stream("slow")
        try await eventually { !processes.alive.isEmpty }
        await Task {
            withUnsafeCurrentTask { $0?.cancel() }
            await claude.close()
        }.value
        #expect(processes.alive.isEmpty)
        _ = try await failure("Abort") { try await turn.done() }
        _ = try await failure("Abort") { try await claude.query("again") }
    }

    @Test func aWriteToADeadCliThrowsWithoutSigpipe() async throws {
        signal(SIGPIPE, SIG_DFL)
        let claude = try Rig { $0.executable = fixture("deaf-cli") }.claude
        let large = String(repeating: "x", count: 2_000_000)
        let error = try await failure("CliExecution") {
            try await claude.query(large, options: .systemPrompt(large))
        }
        #expect(error.stderr?.contains("stopped listening") == true)
    }

    @Test func aClientThatHangsUpOnTheScriptedModelRaisesNoSigpipe() async throws {
        signal(SIGPIPE, SIG_DFL)
        let model = try ScriptedModel([Reply(repeat: true, text: String(repeating: "word ", count: 500))])
        let environment = (model.options.env ?? [:]).compactMapValues { $0 }
        let address = try #require(environment["ANTHROPIC_BASE_URL"])
        let port = try #require(URL(string: address)?.port)
        let client = try Process.run(fixture("hang-up"), arguments: ["\(port)"])
        try await eventually { !client.isRunning }
        #expect(client.terminationStatus == 0)
        #expect(try !model.requests().isEmpty)
    }
}

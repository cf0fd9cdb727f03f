import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct TerminalTests {
    private func makeHarness(_ model: ScriptedModel) throws -> TerminalHarness {
        let options = model.options.executable(try pinnedCli()).permissionMode(.default)
        return try TerminalHarness(allowedRoots: [model.cwd], options: options)
    }

    @Test func turnsBlobsRequestsCancellationAndRawBytes() async throws {
        let model = try ScriptedModel([
            .call("Read", ["file_path": "a.png"]), .say("A dot."), .call("Bash", ["command": "touch made"]),
            .say("Made."), .slow, .echo,
        ])
        let png =
            "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
        try #require(Data(base64Encoded: png)).write(to: model.cwd.appendingPathComponent("a.png"))
        let harness = try makeHarness(model)
        let terminal = try harness.createSession(terminal: .init(trustWorkspace: true))
        #expect(try await terminal.query("look").text == "A dot.")
        let reference = try #require(try await terminal.next(\.toolResult).extra.first?.blob)
        #expect(try await terminal.blob(reference.blobId)?.data.count == reference.bytes)
        #expect(try await terminal.blob("0") == nil)
        #expect(try await terminal.transcript().last?.result?.text == "A dot.")

        try await terminal.sendPrompt("make it")
        let approval = try await terminal.next(\.approval)
        _ = try await failure("PickerOpen") { try await terminal.sendPrompt("1") }
        try await eventually { try harness.get(terminal.id)?.status == .waiting }
        #expect(try terminal.allow(approval))
        #expect(try await terminal.next(\.result).text == "Made.")

        let slow = Task { try await terminal.query("slow") }
        #expect(try await terminal.next(\.user).text == "slow")
        slow.cancel()
        await #expect(throws: CancellationError.self) { try await slow.value }
        #expect(try await terminal.query("next").text == "next")

        try terminal.resize(columns: 70, rows: 20)
        try terminal.write(Data("zzz".utf8))
        for try await chunk in terminal.output() {
            if chunk.contains(UInt8(ascii: "z")), try terminal.screen().contains("zzz") { break }
        }
        #expect(try harness.list().map { try $0.info.columns } == [70])
        await terminal.kill()
        #expect(try harness.get(terminal.info.id) == nil)
    }

    @Test func failuresAreNamed() async throws {
        let harness = try makeHarness(ScriptedModel([]))
        let statuses = harness.status()
        let outside = Options().cwd(URL(fileURLWithPath: "/"))
        let refusal = try await failure("Validation") { try harness.createSession(options: outside) }
        #expect(refusal.code == "cwd_not_allowed")
        _ = try await failure("Startup") { try await harness.createSession().ready() }
        #expect(try await statuses.next(\.event.terminalStatus?.failure) == .workspaceTrustBlocked)
        await harness.close()
    }
}

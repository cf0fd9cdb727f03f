import ChatModel
import Foundation
import Testing
import Towline
import TowlineTesting

@MainActor @Suite(.timeLimit(.minutes(5))) struct ChatModelTests {
    let touch = Reply.call("Bash", ["command": "touch made"])

    @Test func aReplyStreamsUntilItIsStopped() async throws {
        try await withChat([Reply(text: "One two three", wordDelay: .seconds(600)), .say("Hello again.")]) {
            chat, _ in
            try await until { chat.lines.last?.kind == .reply }
            #expect(chat.isWorking)
            chat.stop()
            try await until { !chat.isWorking }
            chat.draft = "Again"
            chat.send()
            try await until { !chat.isWorking }
            let texts = chat.lines.map { $0.text.trimmingCharacters(in: .whitespaces) }
            #expect(texts == ["Go", "One", "Stopped", "Again", "Hello again."])
        }
    }

    @Test(arguments: [true, false]) func aToolRunsOnlyIfAllowed(allowed: Bool) async throws {
        try await withChat([touch, .say("Done.")]) { chat, directory in
            try await until { !chat.approvals.isEmpty }
            chat.answer(chat.approvals[0], allowed: allowed)
            try await until { !chat.isWorking }
            #expect(chat.approvals.isEmpty && chat.lines.last?.text == "Done.")
            #expect(FileManager.default.fileExists(atPath: "\(directory.path)/made") == allowed)
        }
    }

    @Test func stoppingTakesAnApprovalAway() async throws {
        try await withChat([touch]) { chat, _ in
            try await until { !chat.approvals.isEmpty }
            chat.stop()
            try await until { !chat.isWorking && chat.approvals.isEmpty }
            #expect(chat.lines.last?.text == "Stopped")
        }
    }

    @Test func aFailureIsShown() async throws {
        try await withChat([Reply(repeat: true, text: "out of order", status: 400)]) { chat, _ in
            try await until { !chat.isWorking }
            let line = try #require(chat.lines.last)
            #expect(line.kind == .failure && line.text.contains("out of order"))
        }
    }

    /// Runs `body` on a chat that has just sent "Go" to the real CLI, with a scripted model behind it.
    private func withChat(_ script: [Reply], _ body: @MainActor (ChatModel, URL) async throws -> Void)
        async throws
    {
        let model = try ScriptedModel(script)
        let claude = try Claude(options: model.options)
        let chat = ChatModel(claude: claude)
        let following = Task { await chat.run() }
        defer { following.cancel() }
        chat.draft = "Go"
        chat.send()
        try await body(chat, model.cwd)
        await claude.close()
    }

    private func until(_ condition: () -> Bool) async throws {
        while !condition() { try await Task.sleep(for: .milliseconds(20)) }
    }
}

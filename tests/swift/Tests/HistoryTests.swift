import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct HistoryTests {
    /// One transcript with a bad line in the middle.
    final class Stored {
        let id = "00000000-0000-4000-8000-000000000001"
        let directory = FileManager.default.temporaryDirectory.appendingPathComponent("history-\(UUID())")
        private let file: FileHandle

        init() throws {
            let folder = directory.appendingPathComponent("projects/-work")
            let path = folder.appendingPathComponent("\(id).jsonl")
            try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
            try Data().write(to: path)
            file = try FileHandle(forWritingTo: path)
            try add("a", after: "", #"café 🙂 \ud83d"#)
            try file.write(contentsOf: Data("not json\n".utf8))
            try add("b", after: "a", "hello")
        }

        deinit { try? FileManager.default.removeItem(at: directory) }

        func add(_ uuid: String, after parent: String, _ text: String) throws {
            let line =
                #"{"parentUuid":"\#(parent)","type":"user","uuid":"\#(uuid)","message":{"content":"\#(text)"}}"#
            try file.write(contentsOf: Data("\(line)\n".utf8))
        }
    }

    @Test func longTextsArriveWholeInAStreamAndInHistory() async throws {
        let long = String(repeating: "é🙂 \"quoted\"\n", count: 200) + "end"
        let rig = try Rig(.call("Bash", ["command": "cat long.txt"]), Reply(thinking: long, text: long))
        try Data(long.utf8).write(to: rig.file("long.txt"))
        let session = rig.claude.session()
        let streamed = try await session.stream("Read it").all().compactMap { $0.toolResult?.text }
        let blocks = try await session.history().dropFirst(2).map { $0.content[0] }
        let stored = [blocks[0].toolResult?.text, blocks[1].thinking?.text, blocks[2].text?.text]
        #expect(streamed == [long] && stored == [long, long, long])
    }

    @Test func aRealSessionIsReadAndEdited() async throws {
        let delegate = Reply.call(
            "Agent", ["subagent_type": "general-purpose", "description": "Look", "prompt": "look around"])
        let rig = try Rig(delegate, .report, .echo)
        let claude = rig.claude
        let session = rig.claude.session()
        let id = try await session.query("Delegate it").sessionId
        #expect(try await session.history()[0].content == [.text(TextBlock(text: "Delegate it"))])
        #expect(try await session.resumeCommand().hasSuffix("--resume \(id)"))
        _ = try await failure("SessionBusy") { try await claude.deleteSession(id) }
        await session.close()

        #expect(try await claude.listProjects().map(\.path) == [rig.model.cwd])
        #expect(try await claude.projectExists(rig.model.cwd))
        let used = try await claude.getToolCalls(id)[0]
        let agent = try await claude.listSubagents(id)[0]
        #expect(agent.toolUseId == used.toolUseId && agent.description == "Look")
        let asked = try await claude.getSubagentMessages(
            id, agentId: agent.agentId)[0]
        #expect(try await claude.getSessionMessage(id, uuid: asked.uuid).raw?["isSidechain"] == true)
        #expect(try await claude.searchSessions("DELEGATE")[0].sessionId == id)
        let usage = try await claude.getUsage()
        #expect(usage.total == usage.bySession[id] && usage.total.outputTokens > 0)
        let info = try await claude.getSessionInfo(id)
        #expect(info.cwd == rig.model.cwd && FileManager.default.fileExists(atPath: info.path.path))
        #expect(try await claude.listSessions(options: .since(info.modifiedAt)).map(\.id) == [id])
        #expect(try await claude.listSessions(options: .until(info.modifiedAt)).isEmpty)
        #expect(try await claude.getResumeCommand(id).contains(id))

        try await claude.renameSession(id, title: "Mine")
        try await claude.tagSession(id, tag: "keep")
        #expect(try await claude.getSessionInfo(id).tag == "keep")
        try await claude.tagSession(id, tag: nil)
        #expect(try await claude.getSessionInfo(id).tag == nil)
        let fork = try await claude.forkSession(id)
        try await claude.deleteSession(id)
        #expect(try await !claude.sessionExists(id))
        #expect(try await claude.listSessions().items == [fork])
    }

    @Test func listingsAndStreamsCarryTheirProblems() async throws {
        let stored = try Stored()
        let claude = try Claude(options: .configDir(stored.directory))
        let messages = try await claude.getSessionMessages(stored.id)
        #expect(messages[0].content == [.text(TextBlock(text: "café 🙂 \u{FFFD}"))])
        #expect(messages.problems.map(\.line) == [2])
        let stream = claude.iterSessionMessages(stored.id)
        #expect(try await stream.all() == messages.items)
        #expect(stream.problems == messages.problems)
        #expect(isValidSessionId(stored.id) && !isValidSessionId("../x"))
        let refusal = try await failure("Validation") {
            try await claude.getSessionMessages("../x")
        }
        #expect(refusal.field == "sessionId")
    }

    @Test func aClientReadsItsOwnPlaceUnlessACallNamesAnother() async throws {
        let stored = try Stored()
        let fresh = try Claude(options: .configDir(stored.directory.appendingPathComponent("unused")))
        #expect(try await fresh.listSessions().isEmpty)
        #expect(try await fresh.sessionExists(stored.id, options: .configDir(stored.directory)))

        let remote = try Claude(options: .commandPrefix(["ssh", "box"]))
        #expect(try await failure("Validation") { try await remote.listSessions() }.field == "configDir")
    }

    @Test func followingEndsWithItsTask() async throws {
        let (stored, seen) = (try Stored(), Log<String>())
        let stream = try Claude().followSession(
            stored.id, options: .configDir(stored.directory).fromStart(false))
        let task = Task { for try await message in stream { await seen.add(message.uuid) } }
        try stored.add("c", after: "b", "more")
        try await eventually { await seen.entries == ["c"] }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        withExtendedLifetime(stored) {}
    }
}

import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct ChatTests {
    @Test func leavingALoopLosesNothing() async throws {
        let chat = try Rig(.say("one two three")).claude.chat()
        try await chat.send("count").done()
        var pieces: [String] = []
        for _ in 0..<3 { pieces.append(try await chat.next(\.text).text) }
        #expect(pieces.joined() == "one two three")
        #expect(try await chat.next(\.result).sessionId == chat.sessionId)
    }

    @Test func cancellingAReaderLeavesTheChatRunning() async throws {
        let chat = try Rig(.echo).claude.chat()
        let reader = Task { try await chat.all() }
        try await Task.sleep(for: .milliseconds(50))
        reader.cancel()
        await #expect(throws: CancellationError.self) { try await reader.value }
        try chat.send("hello")
        #expect(try await chat.next(\.result).text == "hello")
    }

    @Test func aSentMessageHasItsIdAndItsOwnEvents() async throws {
        let chat = try Rig(.echo).claude.chat()
        let first = try chat.send("one")
        let second = try chat.send("two")
        #expect(try await second.all().compactMap(\.result?.turnId) == [second.turnId])
        #expect(try await first.all().compactMap(\.text?.text).joined() == "one")
    }

    @Test func aSecondLoopAtOnceIsRefused() async throws {
        let chat = try Rig(.echo).claude.chat()
        try chat.send("hello")
        for try await event in chat {
            _ = try await failure("Validation") { try await chat.all() }
            if event.text != nil { break }
        }
        #expect(try await chat.next(\.result).text == "hello")
    }

    @Test func aToolThatNeedsApprovalRunsOnlyOnceAllowed() async throws {
        let call = Reply(when: "refund", tools: [.init(name: "mcp__functions__refund")])
        let refund = Tool("refund", description: "Refund", needsApproval: true) { "refunded" }
        let claude = try Rig(.report, call, call).claude
        let options = Options().functions([refund]).permissionMode(.default)
        #expect(try await claude.query("refund", options: options).permissionDenials.count == 1)

        let chat = claude.chat(options: options)
        let turn = try chat.send("refund")
        try chat.allow(await chat.next(\.approval))
        #expect(try await turn.done().text == "refunded")
    }

    @Test func everySubscriberSeesEveryEventUntilClose() async throws {
        let chat = try Rig(.echo).claude.chat()
        let readers = [chat.subscribe(), chat.subscribe()].map { events in Task { try await events.all() } }
        try chat.send("first")
        try await chat.send("second").done()
        await chat.close()
        for reader in readers {
            #expect(try await reader.value.compactMap(\.result?.text) == ["first", "second"])
        }
        #expect(try await chat.all().compactMap(\.result?.text) == ["first", "second"])
    }

    @Test func anInterruptKeepsThePartialTextAndNowCutsIn() async throws {
        let chat = try Rig(.slow, .echo).claude.chat()
        try chat.send("slow")
        _ = try await chat.next(\.text)
        chat.interrupt()
        let result = try await chat.next(\.result)
        #expect(result.interrupted && result.text.contains("one"))

        let running = try chat.send("slow")
        _ = try await chat.next(\.text)
        #expect(try await chat.send("urgent", delivery: .now).done().text.hasSuffix("urgent"))
        #expect(try await running.done().interrupted)
    }

    @Test func approvalsAreAnsweredFromAnyThread() async throws {
        let rig = try Rig(.report)
        try rig.model.add([rig.write("a.txt"), rig.write("b.txt")])
        let chat = rig.claude.chat(options: .permissionMode(.default))

        try chat.send("one")
        let first = try await chat.next(\.approval)
        Thread.detachNewThread { _ = try? chat.allow(first) }
        _ = try await chat.next(\.result)
        #expect(try chat.allow(first) == false)

        try chat.send("two")
        #expect(try chat.deny(await chat.next(\.approval), "not now"))
        #expect(try await chat.next(\.result).text.contains("not now"))
        #expect(rig.read("a.txt") == "x" && rig.read("b.txt") == nil)
    }

    @Test func aDeferredCallIsAnsweredByAnotherHandle() async throws {
        let rig = try Rig(.report) { $0.permissionMode = .default }
        try rig.model.add([rig.write("a.txt"), rig.write("b.txt")])
        let deferring = Options.canUseTool { _ in .defer() }

        let first = try await rig.claude.query("one", options: deferring)
        let session = rig.claude.session(options: .resume(first.sessionId))
        #expect(try await session.pending() == first.pending)
        let request = try #require(first.pending.first)
        #expect(try await session.resolve(request.requestId, with: .allow()).pending.isEmpty)
        #expect(rig.read("a.txt") == "x")

        let second = try await rig.claude.query("two", options: deferring)
        let chat = rig.claude.chat(options: .resume(second.sessionId))
        try chat.deny(#require(await chat.pending().first), "too late")
        #expect(try await chat.next(\.result).text.contains("too late"))
    }

    @Test func aQuestionGetsItsAnswer() async throws {
        let choices: JSONValue = [
            ["label": "Red", "description": "warm"], ["label": "Blue", "description": "cool"],
        ]
        let question: JSONValue = [
            "question": "Which?", "header": "Colour", "multiSelect": false, "options": choices,
        ]
        let chat = try Rig(.call("AskUserQuestion", ["questions": [question]]), .report).claude.chat()
        try chat.send("ask")
        let asked = try await chat.next(\.question)
        try chat.answer(asked, with: [asked.questions[0].question: asked.questions[0].options[1].label])
        #expect(try await chat.next(\.result).text.contains("Blue"))
    }

    @Test func aPlanIsApproved() async throws {
        let rig = try Rig(.call("ExitPlanMode"), .report)
        let chat = rig.claude.chat(options: .permissionMode(.plan))
        try chat.send("plan")
        try chat.allow(await chat.next(\.plan), permissionMode: .acceptEdits)
        #expect(try await chat.next(\.toolResult).isError == false)
    }

    @Test func anElicitationGetsItsForm() async throws {
        let servers = ["forms": McpServer(command: fixture("mcp-server").path)]
        let claude = try Rig(.call("mcp__forms__ask"), .report).claude
        let chat = claude.chat(options: .allowedTools(["mcp__forms"]).mcpServers(servers))
        try chat.send("ask")
        try chat.answer(await chat.next(\.elicitation), with: ["name": "towline"])
        #expect(try await chat.next(\.result).text.contains("name=towline"))
    }
}

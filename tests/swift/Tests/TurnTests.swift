import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct TurnTests {
    @Test func textSurvivesTheBoundary() async throws {
        let text = "\u{feff}nul \0 quote \" slash \\ / é e\u{301} 😀 \u{2028} end"
        let rig = try Rig(.say("a" + text))
        let result = try await rig.claude.query("b" + text)
        #expect(Array(result.text.utf8) == Array(("a" + text).utf8))
        #expect(try rig.model.requests().last?.prompt == "b" + text)
        #expect(result.raw["type"] == "result")
        #expect(result.messages.last?.content.first?.text?.text == result.text)
    }

    @Test @MainActor func handlersRunInOrderOnTheCallersActor() async throws {
        let rig = try Rig(Reply(thinking: "hm", text: "one two three"))
        var seen: [String] = []
        let result = try await rig.claude.stream("count")
            .on(\.thinking) { seen.append($0.text) }
            .on(\.text) {
                MainActor.assertIsolated()
                seen.append($0.text)
            }
            .done()
        #expect(seen.joined() == "hmone two three")
        #expect(seen.count == 4)
        #expect(result.text == "one two three")
    }

    @Test func temporariesLastAsLongAsTheirTurn() async throws {
        let turn = try Rig(.echo).claude.session().stream("still here")
        #expect(try await turn.text() == "still here")
        #expect(try await turn.done().sessionId == turn.sessionId)
    }

    @Test func leavingEarlyInterruptsAHandleThatIsStillHeld() async throws {
        let session = try Rig(.slow, .echo).claude.session()
        let turn = session.stream("slow")
        _ = try await turn.next(\.text)
        #expect(try await session.query("next").text == "next")
        let result = try await turn.done()
        #expect(result.interrupted && result.text.contains("one"))
    }

    @Test func aHandlerThatThrowsInterrupts() async throws {
        let turn = try Rig(.slow).claude.stream("slow")
        await #expect(throws: Boom()) { try await turn.on(\.text) { _ in throw Boom() }.done() }
        #expect(try await turn.done().interrupted)
    }

    @Test func cancellingAQueryStopsItsTurn() async throws {
        let rig = try Rig(.slow, .echo)
        let session = rig.claude.session()
        let task = Task { try await session.query("slow") }
        try await eventually { try !rig.model.requests().isEmpty }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try await session.query("next").text == "next")
    }

    @Test func aCancelledStreamStillHasItsPartialText() async throws {
        let (turn, seen) = (try Rig(.slow).claude.stream("slow"), Log<String>())
        let task = Task { for try await case .text(let piece) in turn { await seen.add(piece.text) } }
        try await eventually { await !seen.entries.isEmpty }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
        #expect(try await failure("Abort") { try await turn.done() }.partialText?.contains("one") == true)
    }

    @Test func aCancelledTaskSendsNothing() async throws {
        let rig = try Rig(.echo)
        let task = Task {
            withUnsafeCurrentTask { $0?.cancel() }
            return try await rig.claude.query("never")
        }
        await #expect(throws: CancellationError.self) { try await task.value }
        try await rig.claude.query("later")
        #expect(try rig.model.requests().map(\.prompt) == ["later"])
    }

    @Test func severalTasksMayWaitForOneTurn() async throws {
        let turn = try Rig(Reply(text: "a b c", wordDelay: .milliseconds(20))).claude.stream("go")
        let tasks = (0..<8).map { _ in Task { try await turn.text() } }
        for task in tasks { #expect(try await task.value == "a b c") }
    }

    @Test func errorsNameOptionsAsSwiftSpellsThem() async throws {
        let claude = try Rig().claude
        let turns = try await failure("Validation") {
            try await claude.query("hi", options: .maxTurns(-1))
        }
        #expect(turns.field == "maxTurns")
        let session = claude.session(options: .stallTimeout(.seconds(-1)))
        #expect(
            try await failure("Validation") { try await session.stream("hi").done() }.field == "stallTimeout")
        let budget = try await failure("Validation") { try Claude(options: .maxBudget(.nan)) }
        #expect(budget.message == "`maxBudget`: expected a finite number, not nan")
    }

    @Test func aTimeoutIsADuration() async throws {
        let claude = try Rig(.slow).claude
        let options = Options().timeout(.milliseconds(250))
        #expect(
            try await failure("CliTimeout") { try await claude.query("slow", options: options) }.timeout
                == .milliseconds(250))
    }

    @Test func attachmentsComeFromURLsAndData() async throws {
        let rig = try Rig(.echo)
        try onePixel.write(to: rig.file("a b.png"))
        try await rig.claude.query(
            "look", options: .attachments([.file(rig.file("a b.png")), .bytes(onePixel)]))
        let blocks = try rig.model.requests().last?.body["messages"]?[0]?["content"]?.array ?? []
        #expect(blocks.filter { $0["type"] == "image" }.count == 2)
    }
}

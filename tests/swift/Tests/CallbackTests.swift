import Foundation
import Testing
import Towline
import TowlineTesting

private let failingGuards = [
    Options().canUseTool { _ in throw Boom() }.permissionMode(.default),
    Options().allowedTools(["Write"]).hookCallbacks([.preToolUse { _ in throw Boom() }]),
]

@Suite(.timeLimit(.minutes(2))) struct CallbackTests {
    private struct Order: Codable {
        let id: Int
        var note: String?
    }

    private struct Review: Decodable, Equatable {
        let approve: Bool
        let problems: [String]
    }

    private func call(_ name: String, _ input: [String: JSONValue] = [:]) -> Reply {
        .call("mcp__functions__\(name)", input)
    }

    @Test func canUseToolDeniesAndChangesInput() async throws {
        let rig = try Rig(.report)
        try rig.model.add([rig.write("a.txt"), rig.write("b.txt")])
        let options = Options().canUseTool { request in
            guard CallContext.current?.toolUseId == request.toolUseId else { throw Boom() }
            if request.toolInput["file_path"]?.string?.hasSuffix("a.txt") == true {
                return .deny("not that")
            }
            return .allow(updatedInput: request.toolInput.merging(["content": "changed"]) { $1 })
        }.permissionMode(.default)
        let denied = try await rig.claude.query("one", options: options)
        #expect(denied.text.contains("not that") && denied.permissionDenials.count == 1)
        try await rig.claude.query("two", options: options)
        #expect(rig.read("a.txt") == nil && rig.read("b.txt") == "changed")
    }

    @Test(arguments: failingGuards)
    func aGuardThatThrowsBlocksTheToolAndKeepsItsError(_ options: Options) async throws {
        let rig = try Rig(.report)
        try rig.model.add([rig.write("a.txt")])
        let error = try await failure("Callback") { try await rig.claude.query("go", options: options) }
        #expect(error.cause as? Boom == Boom())
        #expect(rig.read("a.txt") == nil)
    }

    @Test func hooksTakeTypedInputsAndMatchers() async throws {
        let (rig, seen) = (try Rig(.report), Log<String>())
        try rig.model.add([rig.write("a.txt")])
        let hooks: [Hook] = [
            .userPromptSubmit {
                .init(hookSpecificOutput: .init(additionalContext: "extra for \($0.prompt)"))
            },
            .preToolUse(matcher: "Bash") { _ in throw Boom() },
            .preToolUse(matcher: "Write") { .block("no \($0.toolName) today") },
            Hook(.stop) {
                await seen.add($0.hookEventName)
                return nil
            },
        ]
        let result = try await rig.claude.query(
            "go", options: .allowedTools(["Write"]).hookCallbacks(hooks))
        #expect(result.text.contains("no Write today") && rig.read("a.txt") == nil)
        #expect(try rig.model.requests().first?.body.description.contains("extra for go") == true)
        #expect(await seen.entries == ["Stop"])
    }

    @Test func aHookPastItsTimeoutIsCancelled() async throws {
        let (rig, cancelled) = (try Rig(.report), Log<Bool>())
        try rig.model.add([rig.write("a.txt")])
        let hook = Hook.preToolUse(timeout: .milliseconds(100)) { _ in
            try? await Task.sleep(for: .seconds(600))
            await cancelled.add(Task.isCancelled)
            return nil
        }
        _ = try await failure("Callback") {
            try await rig.claude.query("go", options: .allowedTools(["Write"]).hookCallbacks([hook]))
        }
        try await eventually { await cancelled.entries == [true] }
        #expect(rig.read("a.txt") == nil)
    }

    @Test func toolsReturnTextJSONAndImages() async throws {
        let rig = try Rig(
            .report, call("text", ["id": 7]), .call("mcp__shop__json", ["id": 8]), call("image")
        ) {
            $0.functions = [
                Tool("text", description: "Text") { (order: Order) in "order \(order.id)" },
                Tool("image", description: "Image") { ToolOutput.image(onePixel) },
            ]
            $0.toolServers = ["shop": [Tool("json", description: "JSON") { (order: Order) in order }]]
        }
        #expect(try await rig.claude.query("a").text == "order 7")
        #expect(
            try JSONDecoder().decode(Order.self, from: Data(await rig.claude.query("b").text.utf8)).id == 8)
        #expect(
            try await rig.claude.stream("c").next(\.toolResult).extra.first?.image?.mediaType == "image/png")
        let offered = try rig.model.requests()[0].body["tools"]?.array?.first {
            $0["name"] == "mcp__functions__text"
        }
        #expect(offered?["input_schema"]?["required"] == ["id"])
    }

    @Test func argumentsAreCheckedAgainstTheSchemaAndTheType() async throws {
        let rig = try Rig(.report, call("find", ["id": 0]), call("find", ["id": 1, "note": 5]))
        let schema: JSONValue = ["type": "object", "properties": ["id": ["type": "integer", "minimum": 1]]]
        let tool = Tool("find", description: "Find", schema: schema) { (_: Order) in "ran" }
        for field in ["id", "note"] {
            let outcome = try await rig.claude.stream("go", options: .functions([tool])).next(
                \.toolResult)
            #expect(outcome.isError && outcome.text.contains(field))
        }
    }

    @Test func onlyAToolErrorReachesTheModel() async throws {
        let rig = try Rig(.report, call("polite"), call("rude")) {
            $0.functions = [
                Tool("polite", description: "Fails") { () -> String in throw ToolError("no such order") },
                Tool("rude", description: "Fails") { () -> String in throw Boom() },
            ]
        }
        #expect(try await rig.claude.query("a").text.contains("no such order"))
        let events = try await rig.claude.stream("b").all()
        let reported = try #require(events.compactMap(\.error).first)
        #expect(!reported.endsTurn && reported.error.failure.cause is Boom)
        #expect(events.last?.result != nil)
        #expect(try !rig.model.requests().contains { $0.body.description.contains(Boom().secret) })
    }

    @Test func aToolMayQueryUnderACapOfOneProcess() async throws {
        let claude = try Rig(.report, call("nested"), .echo) { $0.maxProcesses = 1 }.claude
        let tool = Tool("nested", description: "Asks again") {
            async let inner = claude.query("inner")
            return try await inner.text
        }
        #expect(try await claude.query("outer", options: .functions([tool])).text == "inner")
    }

    @Test func toolsRunAtOnceAndAnInterruptCancelsThem() async throws {
        let calls = [ScriptedCall](repeating: .init(name: "mcp__functions__wait"), count: 2)
        let (rig, log) = (try Rig(Reply(tools: calls)), Log<String>())
        let tool = Tool("wait", description: "Waits", readOnly: true) {
            await log.add("started")
            try? await Task.sleep(for: .seconds(600))
            await log.add("cancelled")
            return "late"
        }
        let turn = rig.claude.stream("go", options: .functions([tool]))
        try await eventually { await log.entries == ["started", "started"] }
        turn.interrupt()
        #expect(try await turn.done().interrupted)
        try await eventually { await log.entries.count == 4 }
    }

    @Test func typedOutputIsDecoded() async throws {
        let rig = try Rig(.call("StructuredOutput", ["approve": false, "problems": ["typo"]]), .report)
        let answer = try await rig.claude.query("Review", as: Review.self)
        #expect(answer.structured == Review(approve: false, problems: ["typo"]))
        #expect(answer.usage.inputTokens > 0)
    }

    @Test func anAnswerThatDoesNotDecodeGetsOneRepair() async throws {
        let wrong = Reply.call("StructuredOutput", ["approve": true])
        let rig = try Rig(
            .report, wrong, .call("StructuredOutput", ["approve": true, "problems": []]), wrong, wrong)
        let loose = Options().schema(["type": "object"])
        #expect(try await rig.claude.query("Review", as: Review.self, options: loose).structured.approve)
        #expect(try rig.model.requests().contains { $0.prompt.contains("`problems`: missing") })
        _ = try await failure("Output") {
            try await rig.claude.query("Again", as: Review.self, options: loose)
        }
    }

    @Test func anExecutorStandsInForTheCli() async throws {
        struct Counter: QueryExecutor {
            func execute(_ execution: Execution, emit: @Sendable (Event) -> Void) throws -> QueryResult {
                guard let count = Int(execution.prompt) else { throw Boom() }
                for number in 0..<count { emit(.text(TextEvent(text: "\(number)"))) }
                return QueryResult(text: execution.options["model"]?.string ?? "")
            }
        }
        let claude = try Claude(
            options: .model("opus").executable("/no/such/claude").executor(Counter()))
        #expect(try await claude.query("0").text == "opus")
        #expect(try await claude.stream("5000").all().compactMap(\.text?.text) == (0..<5000).map(String.init))
        #expect(try await failure("Callback") { try await claude.query("none") }.cause is Boom)
    }

    @Test func standardErrorReachesItsHandler() async throws {
        let lines = Log<String>()
        let options = Options.executable(fixture("deaf-cli")).stderr { await lines.add($0) }
        _ = try await failure("CliExecution") { try await Rig().claude.query("hi", options: options) }
        try await eventually { await lines.entries.contains { $0.contains("stopped listening") } }
    }

    @Test func telemetryReachesItsHandlerWithoutThePrompt() async throws {
        let records = Log<TelemetryRecord>()
        let rig = try Rig(.call("Read", ["file_path": "none"]), .report) {
            $0 = $0.onTelemetry { await records.add($0) }
        }
        try await rig.claude.query("private words")
        await rig.claude.close()
        try await eventually {
            await Set(records.entries.map(\.kind)).isSuperset(of: [.process, .turn, .tool])
        }
        let all = await records.entries
        #expect(all.first { $0.kind == .turn }?.attributes["gen_ai.usage.input_tokens"] == 20)
        #expect(all.first { $0.kind == .tool }?.parentSpanId == all.first { $0.kind == .turn }?.spanId)
        #expect(!"\(all)".contains("private words"))
    }
}

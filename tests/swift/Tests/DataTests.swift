import Foundation
import Testing
import Towline

@Suite struct DataTests {
    @Test func optionsEncodeOnlyWhatIsSet() throws {
        let options = Options().model("sonnet").additionalDirs([URL(fileURLWithPath: "/a b"), "c"]).env([
            "snake_case": nil
        ]).hermetic(.project).mcpConfig(["a", "b"]).timeout(.milliseconds(1500)).tools([]).worktree(true)
        let expected: JSONValue = [
            "model": "sonnet", "additionalDirs": ["/a b", "c"], "env": ["snake_case": .null],
            "hermetic": "project",
            "mcpConfig": ["a", "b"], "timeoutMs": 1500, "tools": [], "worktree": true,
        ]
        #expect(try JSONValue(encoding: options) == expected)
        #expect(try JSONValue(encoding: expected.decode(as: Options.self)) == expected)
    }

    @Test func optionsChainInAnyOrder() throws {
        let first = Options.model("sonnet").permissionPrompts(.none).maxTurns(3).resume(nil)
        let second = Options.maxTurns(3).permissionPrompts(.none).model("sonnet")
        let expected: JSONValue = ["model": "sonnet", "maxTurns": 3, "permissionPrompts": "none"]
        #expect(try JSONValue(encoding: first) == expected)
        #expect(try JSONValue(encoding: second) == expected)
    }

    @Test func codingNeverDropsAGuard() throws {
        let guarded: [String: Options] = [
            "canUseTool": .canUseTool { _ in .deny() },
            "hookCallbacks": .hookCallbacks([.preToolUse { _ in .block("no") }]),
            "functions": .functions([Tool("pay", description: "Pays", needsApproval: true) { "" }]),
            "sessionStore": .sessionStore(try DirectoryStore("unused")),
            "output": try .output([String].self),
        ]
        for (name, options) in guarded {
            #expect {
                try JSONEncoder().encode(options)
            } throws: {
                "\($0)".contains("`\(name)` cannot be encoded")
            }
        }
        let misspelt: JSONValue = ["disallowed_tools": ["Bash"]]
        #expect(throws: DecodingError.self) { try misspelt.decode(as: Options.self) }
    }

    @Test func pathsTimesAndWordsHaveSwiftsTypes() throws {
        let json: JSONValue = [
            "sessionId": "s", "title": "", "path": "/a b/s.jsonl", "sizeBytes": 1, "problems": [],
            "modifiedAt": "1970-01-01T00:00:01.500Z", "createdAt": "damaged",
        ]
        let info = try json.decode(as: SessionInfo.self)
        #expect(info.path == URL(fileURLWithPath: "/a b/s.jsonl"))
        #expect(info.modifiedAt == Date(timeIntervalSince1970: 1.5))
        #expect(info.createdAt == nil)
        #expect(try JSONValue(encoding: info) == json)
        #expect(Set([info, info]).map(\.id) == ["s"])

        #expect(WorktreeRemoveInput().worktreePath.path.isEmpty)
        #expect(try JSONValue(encoding: Options.executable("claude")) == ["executable": "claude"])
        #expect(try JSONValue(encoding: Reply(delay: .microseconds(1))) == ["delayMs": 1])
        let hook = CommandHook(command: "true", timeout: .milliseconds(1500))
        #expect(try JSONValue(encoding: hook)["timeout"] == 1.5)

        let words: JSONValue = ["needs-auth", "dozing"]
        let states = try words.decode(as: [McpServerStatus.Status].self)
        guard case .needsAuth = states[0], case .unrecognized("dozing") = states[1] else { throw Boom() }
        #expect(try JSONValue(encoding: states) == words)
    }

    @Test func aRemoteURLIsNeverALocalPath() throws {
        let url = try #require(URL(string: "https://example.com/etc/passwd"))
        #expect(try JSONValue(encoding: Attachment.file(url)) == ["path": .string(url.absoluteString)])
    }

    @Test func printedOptionsHoldNoValues() {
        let options = Options().env(["KEY": "hunter2"]).canUseTool { _ in .deny() }
        var dumped = ""
        dump(options, to: &dumped)
        #expect("\(options)" == "Options(canUseTool, env)")
        #expect(!dumped.contains("hunter2") && !String(reflecting: options).contains("hunter2"))
    }

    @Test func eventsAndErrorsRoundTrip() throws {
        let error = TowlineError.rateLimit(Failure(message: "slow down", status: 429))
        let events: [Event] = [.initEvent(InitEvent(model: "m")), .error(ErrorEvent(error: error))]
        let json = try JSONValue(encoding: events)
        #expect(json[0]?["type"] == "init" && json[1]?["error"]?["kind"] == "RateLimit")
        #expect(try json.decode(as: [Event].self) == events)
        #expect((error as any Error).localizedDescription == "slow down")
    }

    @Test(arguments: 0..<20) func anyJSONRoundTrips(seed: UInt64) throws {
        var state = seed
        func below(_ limit: Int) -> Int {
            state = state &* 6_364_136_223_846_793_005 &+ 1_442_695_040_888_963_407
            return Int(state >> 33) % limit
        }
        func text() -> String {
            (0..<below(4)).map { _ in ["\"", "\\", "\0", "😀", "1", "\n"][below(6)] }.joined()
        }
        func value(depth: Int) -> JSONValue {
            switch below(depth == 0 ? 5 : 8) {
            case 0: .null
            case 1: .bool(below(2) == 0)
            case 2: .int([0, 1, -1, .max, .min][below(5)])
            case 3: .double(Double(below(1000)) - 499.75)
            case 4: .string(text())
            case 5: .array((0..<below(5)).map { _ in value(depth: depth - 1) })
            default: .object(Dictionary((0..<below(5)).map { _ in (text(), value(depth: depth - 1)) }) { $1 })
            }
        }
        let original = JSONValue.array((0..<10).map { _ in value(depth: 3) })
        #expect(try JSONValue(encoding: original) == original)
    }
}

@Suite struct SchemaTests {
    private enum Level: String, Decodable, CaseIterable { case low, high }

    private struct Finding: Decodable, DescribedFields {
        static let fieldDescriptions = ["line_number": "From 1"]

        let line: UInt8
        let level: Level?
        let seen: Date
        let scores: [String: [Double?]]

        enum CodingKeys: String, CodingKey {
            case line = "line_number"
            case level, seen, scores
        }
    }

    @Test func aSchemaFollowsTheDecodable() throws {
        let score: JSONValue = ["anyOf": [["type": "number"], ["type": "null"]]]
        let properties: JSONValue = [
            "line_number": ["type": "integer", "minimum": 0, "maximum": 255, "description": "From 1"],
            "level": ["type": "string", "enum": ["low", "high"]],
            "seen": ["type": "string", "format": "date-time"],
            "scores": ["type": "object", "additionalProperties": ["type": "array", "items": score]],
        ]
        let finding: JSONValue = [
            "type": "object", "properties": properties, "required": ["line_number", "seen", "scores"],
            "additionalProperties": false,
        ]
        #expect(try JSONValue.schema(for: [Finding].self) == ["type": "array", "items": finding])
    }

    private struct Pair<Side: Decodable>: Decodable { let left, right: Side }

    @Test func aSharedTypeIsWrittenOnce() throws {
        let schema = try JSONValue.schema(for: Pair<Pair<Pair<Bool>>>.self)
        let left = try #require(schema["properties"]?["left"]?["$ref"]?.string)
        let definitions = try #require(schema["$defs"]?.object)
        #expect(schema["properties"]?["right"]?["$ref"]?.string == left)
        #expect(definitions.count == 2)
        #expect(definitions.keys.contains { left.hasSuffix($0) })
    }

    @Test func datesAreISO8601() throws {
        #expect(
            try JSONValue.string("1970-01-01T01:00:01+01:00").decode(as: Date.self).timeIntervalSince1970 == 1
        )
        #expect(
            try JSONValue.string("1970-01-01T00:00:01.5Z").decode(as: Date.self).timeIntervalSince1970 == 1.5)
    }

    private struct Tree: Decodable { let children: [Tree] }
    private enum Open: String, Decodable { case one }
    private enum Shape: Decodable {
        case circle(radius: Double)
        case point
    }

    private struct Branching: Decodable {
        enum CodingKeys: CodingKey { case level, reason }

        init(from decoder: any Decoder) throws {
            let container = try decoder.container(keyedBy: CodingKeys.self)
            if try container.decode(Level.self, forKey: .level) == .high {
                _ = try container.decode(String.self, forKey: .reason)
            }
        }
    }

    @Test func aTypeWithNoSingleShapeIsRefused() async throws {
        let cases: [(any Decodable.Type, String)] = [
            (Tree.self, "contains itself"), (Open.self, "CaseIterable"),
            (Shape.self, "keys that are present"),
            (Branching.self, "depends on its values"),
        ]
        for (type, reason) in cases {
            #expect(
                try await failure("Validation") { try JSONValue.schema(for: type) }.message.contains(reason))
        }
        let tool = Tool("walk", description: "Walks") { (_: Tree) in "" }
        #expect(
            try await failure("Validation") { try Claude(options: .functions([tool])) }.field
                == "schema")
    }
}

import Foundation
import Testing
import Towline
import TowlineTesting

private let folder = repository.appendingPathComponent("tests/scenarios")
private let names = ((try? FileManager.default.contentsOfDirectory(atPath: folder.path)) ?? [])
    .filter { $0.hasSuffix(".json") }.sorted()

private struct Scenario: Decodable {
    let script: [Reply]
    let files: [String: String]?
    let options: [String: JSONValue]?
    let steps: [Step]
}

private struct Step: Decodable {
    let prompt: String
    let options, sessionOptions: Options?
    let stream: Bool?
    let session, interruptAt, leaveAt: String?
    let resume: Int?
    let expect: [String: JSONValue]
}

private struct Outcome {
    var events: [Event] = []
    var result: QueryResult?
    var error: TowlineError?
}

@Suite(.timeLimit(.minutes(3))) struct ScenarioTests {
    @Test func thereAreScenarios() { #expect(!names.isEmpty) }

    @Test(arguments: names) func scenario(_ name: String) async throws {
        let data = try Data(contentsOf: folder.appendingPathComponent(name))
        let scenario = try JSONDecoder().decode(Scenario.self, from: data)
        let model = try ScriptedModel(scenario.script)
        for (name, text) in scenario.files ?? [:] {
            try Data(text.utf8).write(to: model.cwd.appendingPathComponent(name))
        }
        var options = try #require(JSONValue(encoding: model.options).object)
        options["executable"] = .string(try pinnedCli())
        options.merge(scenario.options ?? [:]) { $1 }
        let claude = try Claude(options: JSONValue.object(options).decode())

        var sessions: [String: Session] = [:]
        var ids: [String?] = []
        for step in scenario.steps {
            if let name = step.session, sessions[name] == nil {
                var options = step.sessionOptions ?? Options()
                if let index = step.resume { options.resume = ids[index] }
                sessions[name] = claude.session(options: options)
            }
            let session = step.session.flatMap { sessions[$0] }
            let outcome = try await take(step, on: session ?? claude)
            ids.append(outcome.result?.sessionId ?? session?.sessionId)
            try check(step, outcome, ids)
        }
        await claude.close()
        withExtendedLifetime(model) {}
    }

    private func take(_ step: Step, on target: any Prompting) async throws -> Outcome {
        var outcome = Outcome()
        do {
            guard step.stream == true else {
                return Outcome(
                    result: try await target.query(step.prompt, options: step.options ?? Options()))
            }
            let turn = target.stream(step.prompt, options: step.options ?? Options())
            for try await event in turn {
                outcome.events.append(event)
                if event.type == step.leaveAt { return outcome }
                if event.type == step.interruptAt { turn.interrupt() }
            }
            outcome.result = try await turn.done()
        } catch let error as TowlineError {
            outcome.error = error
        }
        return outcome
    }

    private func check(_ step: Step, _ outcome: Outcome, _ ids: [String?]) throws {
        let (result, error) = (outcome.result, outcome.error)
        let note: Comment = "step \(ids.count - 1): \(String(describing: error))"
        #expect(error?.kind == step.expect["error"]?.string, note)
        for (key, wanted) in step.expect where key != "error" {
            switch key {
            case "text": #expect(result?.text == wanted.string, note)
            case "textContains": #expect(result?.text.contains(try wanted.decode() as String) == true, note)
            case "streamed": #expect(outcome.events.compactMap(\.text?.text).joined() == wanted.string, note)
            case "interrupted": #expect(result?.interrupted == wanted.bool, note)
            case "inputTokens": #expect(result?.usage.inputTokens == wanted.int, note)
            case "status": #expect(error?.failure.status == wanted.int, note)
            case "messageContains":
                #expect(error?.localizedDescription.contains(try wanted.decode() as String) == true, note)
            case "sameSessionAs", "otherSessionThan":
                let other = try #require(ids[wanted.decode() as Int], note)
                #expect((try #require(result, note).sessionId == other) == (key == "sameSessionAs"), note)
            case "events":
                var missing = try wanted.decode(as: [String].self)[...]
                for event in outcome.events where event.type == missing.first { missing.removeFirst() }
                #expect(missing.isEmpty, "\(outcome.events.map(\.type))")
            default: Issue.record("unknown expectation `\(key)`")
            }
        }
    }
}

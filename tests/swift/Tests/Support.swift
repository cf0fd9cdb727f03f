import Foundation
import Testing
import Towline
import TowlineTesting

let repository = (0..<4).reduce(URL(fileURLWithPath: #filePath)) { url, _ in url.deletingLastPathComponent() }

func fixture(_ name: String) -> URL { repository.appendingPathComponent("tests/swift/fixtures/\(name)") }

func pinnedCli() throws -> URL {
    let path = ProcessInfo.processInfo.environment["CLAUDE_CLI"]
    return URL(fileURLWithPath: try #require(path, "set CLAUDE_CLI, or use tests/swift/run"))
}

/// A client on the real CLI, sealed off behind a scripted model.
struct Rig {
    let model: ScriptedModel
    let claude: Claude

    init(_ script: Reply..., configure: (inout Options) throws -> Void = { _ in }) throws {
        model = try ScriptedModel(script)
        var options = model.options.executable(try pinnedCli())
        try configure(&options)
        claude = try Claude(options: options)
    }

    func file(_ name: String) -> URL { model.cwd.appendingPathComponent(name) }
    func read(_ name: String) -> String? { try? String(contentsOf: file(name), encoding: .utf8) }

    /// A call that writes a file, which needs permission.
    func write(_ name: String, _ content: String = "x") -> Reply {
        .call("Write", ["file_path": .string(file(name).path), "content": .string(content)])
    }
}

extension Reply {
    static let echo = Reply(repeat: true, text: "{prompt}")
    static let report = Reply(afterTool: true, repeat: true, text: "{result}")
    /// Never ends by itself within a test's time.
    static let slow = Reply(when: "slow", repeat: true, text: "one two three four", wordDelay: .seconds(60))
    static let refusal = Reply(when: "bad", repeat: true, text: "no good", status: 400)
}

/// The CLI processes that a client starts.
final class Processes: Sendable {
    private let file = FileManager.default.temporaryDirectory.appendingPathComponent("pids-\(UUID())")

    deinit { try? FileManager.default.removeItem(at: file) }

    func watch(_ options: inout Options) throws {
        options.executable = fixture("counted-cli")
        options.env?["PID_FILE"] = file.path
        options.env?["REAL_CLI"] = try pinnedCli().path
    }

    var started: [pid_t] {
        ((try? String(contentsOf: file, encoding: .utf8)) ?? "").split(separator: "\n").compactMap {
            pid_t($0)
        }
    }

    var alive: [pid_t] { started.filter { kill($0, 0) == 0 } }
}

/// What callbacks have seen.
actor Log<Entry: Sendable> {
    private(set) var entries: [Entry] = []

    func add(_ entry: Entry) { entries.append(entry) }
}

struct Boom: Error, Equatable {
    var secret = "hunter2"
}

func eventually(
    isolation: isolated (any Actor)? = #isolation, sourceLocation: SourceLocation = #_sourceLocation,
    _ condition: () async throws -> Bool
) async throws {
    let deadline = ContinuousClock.now + .seconds(60)
    while try await !condition() {
        try #require(
            ContinuousClock.now < deadline, "the condition never held", sourceLocation: sourceLocation)
        try await Task.sleep(for: .milliseconds(20))
    }
}

/// The error that `body` must throw.
func failure<Value>(
    _ kind: String, sourceLocation: SourceLocation = #_sourceLocation, _ body: () async throws -> Value
) async throws -> Failure {
    var thrown: TowlineError?
    do {
        _ = try await body()
    } catch let error as TowlineError {
        thrown = error
    }
    let error = try #require(thrown, "nothing was thrown", sourceLocation: sourceLocation)
    #expect(error.kind == kind, "\(error)", sourceLocation: sourceLocation)
    return error.failure
}

extension AsyncSequence {
    /// The first element that `select` picks. It then leaves the loop.
    func next<Value>(_ select: (Element) -> Value?) async throws -> Value {
        var found: Value?
        for try await element in self {
            found = select(element)
            if found != nil { break }
        }
        return try #require(found, "the sequence ended first")
    }

    func all() async throws -> [Element] { try await reduce(into: []) { $0.append($1) } }
}

let onePixel = Data(
    base64Encoded:
        "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==")!

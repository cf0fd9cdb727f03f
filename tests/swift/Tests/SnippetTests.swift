import Foundation
import Testing
import Towline
import TowlineTesting

private struct Snippet {
    let place: String
    let script: [Reply]
    /// The line on its standard input.
    let input: String?
    let lines: [String]

    static func all(in file: URL) throws -> [Snippet] {
        let lines = try String(contentsOf: file, encoding: .utf8).components(separatedBy: "\n")
        return try lines.indices.filter { lines[$0] == "```swift" }.map { start in
            let above = lines[max(start - 1, 0)]
            let comment = above.wholeMatch(of: #/<!-- script: (.*) -->/#)
            let script = try comment.map { try JSONDecoder().decode([Reply].self, from: Data($0.1.utf8)) }
            return Snippet(
                place: "\(file.lastPathComponent):\(start + 1)",
                script: (script ?? []) + [Reply(repeat: true, text: "Done.")],
                input: above.wholeMatch(of: #/<!-- input: (.*) -->/#).map { "\($0.1)\n" },
                lines: Array(lines[(start + 1)...].prefix { $0 != "```" }))
        }
    }

    /// The program as a function, so that all snippets compile and link in one go.
    func source(named name: String) -> String {
        let (imports, body) = (lines.filter(isImport), lines.filter { !isImport($0) })
        return (imports + ["@MainActor func \(name)() async throws {"] + body + ["}"]).joined(separator: "\n")
    }

    private func isImport(_ line: String) -> Bool { line.hasPrefix("import ") }
}

@Suite(.timeLimit(.minutes(10))) struct SnippetTests {
    @Test func everySnippetRuns() async throws {
        let files = FileManager.default
        let pages = try [".", "docs", "bindings-swift/Sources/Towline/Towline.docc"]
            .map { repository.appendingPathComponent($0) }
            .flatMap { try files.contentsOfDirectory(at: $0, includingPropertiesForKeys: nil) }
        let snippets = try pages.filter { $0.pathExtension == "md" }.flatMap(Snippet.all)
        try #require(!snippets.isEmpty)

        let scratch = try makeScratch()
        defer { try? files.removeItem(at: scratch) }
        let program = try await compile(snippets, in: scratch)

        for (index, snippet) in snippets.enumerated() {
            let model = try ScriptedModel(snippet.script)
            var environment = (model.options.env ?? [:]).compactMapValues { $0 }
            environment["CLAUDE_CLI"] = try pinnedCli().path
            let problem = try await run(
                [program, "\(index)"], in: model.cwd, environment, input: snippet.input, scratch: scratch)
            #expect(problem == nil, "\(snippet.place)")
            withExtendedLifetime(model) {}
        }
    }

    @Test func theCompilerPointsFromAnOfficialNameToOurs() async throws {
        let scratch = try makeScratch()
        defer { try? FileManager.default.removeItem(at: scratch) }
        let source = """
            import Towline
            _ = try Claude(options: .cliPath("claude"))
            _ = Options.model("sonnet").tools([Tool("t", description: "t") { "" }])
            """
        try Data(source.utf8).write(to: scratch.appendingPathComponent("main.swift"))
        let environment = ProcessInfo.processInfo.environment
        let problem = try await run(
            compiler + ["-typecheck", "main.swift"], in: scratch, environment, scratch: scratch)
        #expect(problem?.contains("Use `executable`") == true)
        #expect(problem?.contains("go in `functions`") == true)
    }

    private let built = repository.appendingPathComponent(".build/debug").path

    private var compiler: [String] {
        [
            "/usr/bin/env", "swiftc", "-swift-version", "6", "-warnings-as-errors", "-I", "\(built)/Modules",
            "-I", "\(repository.path)/bindings-swift/Sources/TowlineNativeFFI",
        ]
    }

    private func makeScratch() throws -> URL {
        let scratch = FileManager.default.temporaryDirectory.appendingPathComponent("snippets-\(UUID())")
        try FileManager.default.createDirectory(at: scratch, withIntermediateDirectories: true)
        return scratch
    }

    /// Links against what `swift test` has just built.
    private func compile(_ snippets: [Snippet], in scratch: URL) async throws -> String {
        var sources = snippets.enumerated().map { ("snippet\($0).swift", $1.source(named: "snippet\($0)")) }
        let calls = snippets.indices.map {
            "if CommandLine.arguments[1] == \"\($0)\" { try await snippet\($0)() }"
        }
        sources.append(("main.swift", calls.joined(separator: "\n")))
        for (name, text) in sources { try Data(text.utf8).write(to: scratch.appendingPathComponent(name)) }

        let objects = try ["Towline", "TowlineNative", "TowlineUI", "TowlineTesting"].flatMap { module in
            let list = try Data(
                contentsOf: URL(fileURLWithPath: "\(built)/\(module).build/output-file-map.json"))
            let outputs = try JSONDecoder().decode([String: [String: String]].self, from: list)
            return outputs.filter { !$0.key.isEmpty }.compactMap { $0.value["object"] }
        }
        let command =
            compiler + ["-wmo", "-o", "snippets", "-ltowline_swift", "-Xlinker", "--allow-shlib-undefined"]
        let environment = ProcessInfo.processInfo.environment
        let problem = try await run(
            command + sources.map(\.0) + objects, in: scratch, environment, scratch: scratch)
        try #require(problem == nil)
        return scratch.appendingPathComponent("snippets").path
    }

    /// What the command printed, if it failed.
    private func run(
        _ command: [String], in directory: URL, _ environment: [String: String], input: String? = nil,
        scratch: URL
    ) async throws -> String? {
        let log = scratch.appendingPathComponent("output")
        try Data().write(to: log)
        let output = try FileHandle(forWritingTo: log)
        let typed = scratch.appendingPathComponent("input")
        try Data((input ?? "").utf8).write(to: typed)
        let process = Process()
        process.executableURL = URL(fileURLWithPath: command[0])
        process.arguments = Array(command.dropFirst())
        (process.currentDirectoryURL, process.environment) = (directory, environment)
        (process.standardInput, process.standardOutput, process.standardError) =
            (try FileHandle(forReadingFrom: typed), output, output)
        try process.run()
        defer { if process.isRunning { process.terminate() } }
        while process.isRunning { try await Task.sleep(for: .milliseconds(20)) }
        return process.terminationStatus == 0 ? nil : try String(contentsOf: log, encoding: .utf8)
    }
}

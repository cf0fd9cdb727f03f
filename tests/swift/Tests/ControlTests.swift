import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct ControlTests {
    @Test func aClientsControlsReachLiveAndLaterConversations() async throws {
        let claude = try Rig(Reply(repeat: true, text: "{model}")).claude
        let session = claude.session()
        let original = try await session.query("a").text
        try await claude.setModel("claude-haiku-4-5")
        #expect(try await session.query("b").text.contains("haiku"))
        #expect(try await claude.query("c").text.contains("haiku"))
        try await session.setModel(nil)
        #expect(try await session.query("d").text == original)
    }

    @Test func settingsChangeTheNextTurn() async throws {
        let rig = try Rig(.report) { ($0.model, $0.permissionMode) = ("claude-sonnet-4-5", .default) }
        try rig.model.add([rig.write("a.txt"), .call("Bash", ["command": "touch b.txt"])])
        let session = rig.claude.session()
        try await session.setPermissionMode(.acceptEdits)
        try await session.setThinking(Thinking(type: .enabled, budgetTokens: 2048))
        try await session.query("write")
        #expect(rig.read("a.txt") == "x")
        #expect(try rig.model.requests().last?.body["thinking"]?["budget_tokens"] == 2048)

        try await session.applyFlagSettings(["permissions": ["deny": ["Bash(touch:*)"]]])
        #expect(try await session.query("touch").permissionDenials.count == 1)
    }

    @Test func questionsAboutTheCliCostNoModelCall() async throws {
        let rig = try Rig()
        let chat = rig.claude.chat()
        #expect(try await rig.claude.accountInfo().billing == .apiKey)
        #expect(try await !chat.supportedModels().isEmpty)
        #expect(try await chat.supportedAgents().contains { $0.name == "general-purpose" })
        #expect(try await chat.supportedCommands().contains { $0.name == "compact" })
        #expect(try await chat.initializationResult().account.billing == .apiKey)
        #expect(try await !chat.reloadPlugins().agents.isEmpty)
        #expect(try await !chat.reloadSkills().isEmpty)
        let unread = try await failure("Validation") {
            try await chat.readMcpResource(server: "none", uri: "ui://a")
        }
        #expect(unread.field == "server")
        #expect(try await chat.control("mcp_status")["mcpServers"] == [])
        #expect(try rig.model.requests().isEmpty)
    }

    @Test func mcpServersComeAndGo() async throws {
        let rig = try Rig(.echo) { $0.functions = [Tool("own", description: "Stays") { "" }] }
        let session = rig.claude.session()
        func offered() async throws -> [String] {
            try await session.query("hi")
            return try rig.model.requests().last?.tools.filter { $0.hasPrefix("mcp__") }.sorted() ?? []
        }
        #expect(try await offered() == ["mcp__functions__own"])
        try await session.setMcpServers([
            "forms": McpServer(command: fixture("mcp-server").path, alwaysLoad: true)
        ]
        )
        try await session.reconnectMcpServer("forms")
        #expect(try await session.mcpServerStatus().first { $0.name == "forms" }?.status == .connected)
        #expect(try await offered() == ["mcp__forms__ask", "mcp__functions__own"])
        try await session.toggleMcpServer("forms", enabled: false)
        #expect(try await session.mcpServerStatus().first { $0.name == "forms" }?.status != .connected)
        #expect(try await offered().contains("mcp__functions__own"))
    }

    @Test func aBackgroundTaskIsStopped() async throws {
        let start = Reply.call("Bash", ["command": "sleep 600", "run_in_background": true])
        let chat = try Rig(start, .echo) { $0.allowedTools = ["Bash"] }.claude.chat()
        try chat.send("start")
        try await chat.stopTask(chat.next(\.taskStarted).taskId)
        #expect(try await chat.next(\.taskNotification).status == .stopped)
    }

    @Test func filesAreRewoundAfterTheProcessHasGone() async throws {
        let rig = try Rig(.report) { ($0.enableFileCheckpointing, $0.permissionMode) = (true, .acceptEdits) }
        try rig.model.add([rig.write("a.txt")])
        let turn = try #require(await rig.claude.query("write").turnId)
        #expect(try await rig.claude.rewindFiles(turn, dryRun: true).filesChanged.count == 1)
        #expect(rig.read("a.txt") == "x")
        try await rig.claude.rewindFiles(turn)
        #expect(rig.read("a.txt") == nil)
    }

    @Test func anMcpConfigIsSavedLoadedAndUsed() async throws {
        let rig = try Rig(.echo)
        let file = rig.file("servers.json")
        try McpConfig().add("forms", .init(command: fixture("mcp-server").path, alwaysLoad: true)).add(
            "old", .init(command: "x")
        )
        .save(to: file)
        let config = try McpConfig(contentsOf: file).remove("old")
        #expect(try config.json()["mcpServers"]?.object?.keys.sorted() == ["forms"])
        _ = try await failure("Validation") { try config.add("empty", McpServer()) }
        try config.save(to: file)
        try await rig.claude.query("hi", options: .mcpConfig([file]))
        #expect(try rig.model.requests().last?.tools.contains("mcp__forms__ask") == true)
    }
}

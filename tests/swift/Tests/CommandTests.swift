import Foundation
import Testing
import Towline

@Suite(.timeLimit(.minutes(2))) struct CommandTests {
    @Test func reportsOnTheCli() async throws {
        let commands = try Rig().claude.commands()
        let version = try await commands.version()
        #expect(version.supported && version.major == 2)
        #expect(try await commands.raw(["--version"]).stdout.hasPrefix(version.version))
        #expect(try await commands.raw(["--no-such-flag"], check: false).exitCode == 1)
        #expect(try await commands.authStatus().apiKeySource == "ANTHROPIC_API_KEY")
        #expect(try await commands.doctor().details["Running"]?.contains(version.version) == true)
        #expect(try await commands.agents(all: true).isEmpty)
    }

    @Test func editsMcpServers() async throws {
        let commands = try Rig().claude.commands()
        var server = McpServer(command: "true", env: ["MODE": "1"])
        if try await commands.version().version == "2.1.283" {
            _ = try await failure("CliVersion") { [server] in try await commands.mcpAdd("notes", server) }
            server.env = [:]
        }
        try await commands.mcpAdd("notes", server, scope: .project)
        #expect(try await commands.mcpList().map(\.status) == [.needsApproval])
        #expect(try await commands.mcpGet("notes").env == server.env)
        try await commands.mcpRemove("notes")
        #expect(try await failure("Validation") { try await commands.mcpGet("notes") }.field == "name")
    }

    @Test func managesPlugins() async throws {
        let commands = try Rig().claude.commands()
        let shop = repository.appendingPathComponent("tests/fixtures/marketplace")
        #expect(try await commands.pluginValidate(shop).valid)
        #expect(try await commands.marketplaceAdd(shop.path) == "shop")
        try await commands.marketplaceUpdate()
        #expect(try await commands.marketplaceList().map(\.name) == ["shop"])
        #expect(try await commands.pluginAvailable().map(\.id) == ["greeter@shop"])
        #expect(try await commands.pluginInstall("greeter@shop", scope: .local).scope == .local)
        try await commands.pluginDisable("greeter@shop")
        #expect(try await commands.pluginList().first { $0.id == "greeter@shop" }?.enabled == false)
        #expect(try await commands.pluginEnable("greeter@shop").message.contains("enabled"))
        #expect(try await commands.pluginUpdate("greeter@shop", scope: .local).newVersion == "1.0.0")
        #expect(
            try await commands.pluginUninstall("greeter@shop", scope: .local).message.contains("uninstalled"))
        try await commands.marketplaceRemove("shop")
    }

    @Test func aTimeLimitOrACancelledTaskEndsTheCall() async throws {
        let claude = try Rig { $0.executable = URL(fileURLWithPath: "/bin/sleep") }.claude
        let hurried = claude.commands(options: .timeout(.milliseconds(50)))
        #expect(
            try await failure("CliTimeout") { try await hurried.raw(["600"]) }.timeout == .milliseconds(50))
        let task = Task { try await claude.commands().raw(["600"]) }
        task.cancel()
        await #expect(throws: CancellationError.self) { try await task.value }
    }
}

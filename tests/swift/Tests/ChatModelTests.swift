import Foundation
import Observation
import Testing
import Towline
import TowlineTesting
import TowlineUI

@available(macOS 14, *)
extension ChatModel {
    fileprivate func send(_ prompt: String) {
        draft = prompt
        send()
    }

    fileprivate var lastReply: String? { items.last?.text?.text }
}

@MainActor @Suite(.timeLimit(.minutes(2))) struct ChatModelTests {
    @available(macOS 14, *)
    @Test func itShowsWhatTheTimelineHolds() async throws {
        let delegate = Reply.call(
            "Agent", ["subagent_type": "general-purpose", "description": "Look", "prompt": "look around"])
        let look = Reply(when: "look around", tools: [ScriptedCall(name: "Bash", input: ["command": "ls"])])
        let rig = try Rig(.slow, delegate, look, .report, .echo)
        let model = ChatModel(rig.claude.chat(options: .allowedTools(["Bash"]).waitForSubagents(true)))
        model.send("slow")
        #expect(model.draft.isEmpty)
        try await eventually { model.lastReply?.hasPrefix("one") == true && model.status == .working }
        model.send("delegate")
        try await eventually { model.queued.map(\.text) == ["delegate"] }
        model.stop()

        try await eventually { model.status == .idle && model.items.contains { $0.tool?.status == .done } }
        try await eventually { try await model.chat.timeline().items == model.items }
        #expect(model.items.contains { $0.notice?.kind == .interrupt })
        let agent = try #require(model.items.compactMap(\.tool).first)
        #expect(agent.children.compactMap(\.tool?.toolName) == ["Bash"])
        #expect(model.sessionId == model.chat.sessionId && model.cost != nil && model.error == nil)
    }

    @available(macOS 14, *)
    @Test(arguments: [true, false]) func aToolRunsOnlyIfAllowed(allowed: Bool) async throws {
        let rig = try Rig(.report)
        try rig.model.add([rig.write("a.txt")])
        let model = ChatModel(rig.claude.chat(options: .permissionMode(.default)))
        model.send("write")
        try await eventually { model.status == .waiting && !model.requests.isEmpty }
        if allowed { model.allow(model.requests[0]) } else { model.deny(model.requests[0]) }
        try await eventually { model.status == .idle && model.requests.isEmpty }
        #expect(model.items.compactMap(\.tool?.status) == [allowed ? .done : .denied])
        #expect(model.changedFiles == (allowed ? [rig.file("a.txt")] : []))
        #expect((rig.read("a.txt") != nil) == allowed)
    }

    @available(macOS 14, *)
    @Test func aFormIsShownUntilItIsAnswered() async throws {
        let servers = ["forms": McpServer(command: fixture("mcp-server").path)]
        let claude = try Rig(.call("mcp__forms__ask"), .report).claude
        let model = ChatModel(claude.chat(options: .allowedTools(["mcp__forms"]).mcpServers(servers)))
        model.send("ask")
        try await eventually { !model.forms.isEmpty }
        model.answer(model.forms[0], with: ["name": "towline"])
        try await eventually { model.forms.isEmpty && model.lastReply?.contains("name=towline") == true }
    }

    @available(macOS 14, *)
    @Test func aResumedChatIsShownByPages() async throws {
        let claude = try Rig(.echo).claude
        let session = claude.session(options: .sessionKey("pages"))
        try await session.query("one")
        let id = try await session.query("two").sessionId
        await session.close()

        let model = ChatModel(claude.chat(options: .sessionKey("pages")), pageSize: 2)
        try await eventually { model.items.count == 2 && model.hasEarlier }
        model.loadEarlier()
        try await eventually { !model.hasEarlier }
        #expect(try await claude.getTimeline(id).items == model.items)
        #expect(model.items.compactMap(\.user?.text) == ["one", "two"])
    }

    @available(macOS 14, *)
    @Test func failuresAreShown() async throws {
        let missing = ChatModel(try Rig().claude.chat(options: .executable("/no/such/claude")))
        missing.send("hello")
        try await eventually {
            missing.items.last?.notice?.kind == .error && missing.status == .idle
        }

        let wrong = ChatModel(try Rig().claude.chat(options: .maxTurns(-1)))
        wrong.send("kept")
        #expect((wrong.error as? TowlineError)?.failure.field == "maxTurns")
        #expect(wrong.draft == "kept")
    }

    @available(macOS 14, *)
    @Test func droppingItEndsItsChat() async throws {
        let processes = Processes()
        let rig = try Rig(.echo) {
            try processes.watch(&$0)
            $0.spares = 0
        }
        var model: ChatModel? = ChatModel(rig.claude.chat())
        model?.send("hello")
        try await eventually { model?.lastReply == "hello" }
        #expect(!processes.alive.isEmpty)
        model = nil
        try await eventually { processes.alive.isEmpty }
        withExtendedLifetime(rig) {}
    }

    @available(macOS 14, *)
    @Test func changesFindTheirItemsAndNotifyOnlyTheirObservers() async throws {
        let model = ChatModel(try Rig().claude.chat())
        func text(_ id: String, _ text: String = "") -> TimelineItem { .text(TextItem(id: id, text: text)) }
        func agent(_ status: ToolStatus, _ children: [TimelineItem] = []) -> TimelineItem {
            .tool(ToolItem(id: "agent", kind: .agent, status: status, children: children))
        }
        let (notices, notify) = AsyncStream.makeStream(of: String.self)
        withObservationTracking({ _ = model.items }, onChange: { notify.yield("items") })
        withObservationTracking({ _ = model.status }, onChange: { notify.yield("status") })

        let changes: [TimelineChange] = [
            .add(AddChange(item: text("broken"))),
            .add(AddChange(item: agent(.running))),
            .add(AddChange(item: text("first"), parentId: "agent")),
            .add(AddChange(item: text("second", "a"), parentId: "agent")),
            .add(AddChange(item: text("stray"), parentId: "not held")),
            .remove(RemoveChange(id: "broken")),
            .remove(RemoveChange(id: "first")),
            .append(AppendChange(id: "first", text: "ignored")),
            .append(AppendChange(id: "second", text: "b")),
            .update(UpdateChange(item: agent(.done))),
        ]
        for change in changes { model.apply(change) }
        notify.finish()
        #expect(model.items == [agent(.done, [text("second", "ab")])])
        #expect(try await notices.all() == ["items"])
    }
}

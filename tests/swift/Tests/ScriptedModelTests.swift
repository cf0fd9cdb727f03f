import Foundation
import Testing
import Towline
import TowlineTesting

@Suite(.timeLimit(.minutes(2))) struct ScriptedModelTests {
    @Test func aStoredConversationIsReplayed() async throws {
        let spare = Reply(text: "Never.", breakOff: ScriptedBreak(deltas: 1))
        let rig = try Rig(Reply(text: "One, ", stopReason: "max_tokens"), .say("two."), spare)
        let recorded = try await rig.claude.query("Count")
        await rig.claude.close()
        #expect(recorded.text == "One, two.")
        #expect(try rig.model.unused() == [spare])

        let replay = try ScriptedModel.fromSession(recorded.sessionId, configDir: rig.model.configDir)
        let options = replay.options.executable(try pinnedCli())
        let replayed = try await Claude(options: options).query("Count")
        #expect(replayed.text == "One, two.")
        #expect(try replay.unused().isEmpty)
    }
}

import Foundation
import Testing
import Towline
import TowlineTesting

private actor Memory: SessionStore {
    private var values: [String: String] = [:]
    private let isFull: Bool

    init(isFull: Bool = false) { self.isFull = isFull }

    func create(_ key: String, value: String) throws -> Bool {
        if isFull { throw Boom() }
        guard values[key] == nil else { return false }
        values[key] = value
        return true
    }

    func read(_ key: String) -> String? { values[key] }
    func list(_ prefix: String) -> [String] { values.keys.filter { $0.hasPrefix(prefix) } }
    func delete(_ key: String) { values[key] = nil }
}

struct StoreTests {
    @Test func aConversationGoesOnInAnotherHome() async throws {
        let recall = Reply(repeat: true, text: "{history} > {prompt}")
        let (here, there) = (try Rig(recall), try Rig(recall))
        let store = try DirectoryStore(here.file("store"))
        let id = try await here.claude.query("the word is kelp", options: .sessionStore(store))
            .sessionId
        let next = try await there.claude.query("which?", options: .resume(id).sessionStore(store))
        #expect(next.text.contains("kelp"))

        let claude = try Claude(options: .sessionStore(store))
        try await claude.renameSession(id, title: "Weeds")
        #expect(try await claude.listSessions(options: .limit(5)).map(\.title) == ["Weeds"])
        #expect(try await claude.iterSessionMessages(id).all().count == 4)
    }

    @Test func importedMessagesAreResumedAndDeletedFromBothPlaces() async throws {
        let rig = try Rig(Reply(repeat: true, text: "{history}")) { $0.sessionStore = Memory() }
        let messages = [
            ImportedMessage(role: .user, content: "the word is kelp"),
            ImportedMessage(role: .assistant, content: "Noted."),
        ]
        let imported = try await rig.claude.importMessages(messages, options: .sessionKey("old"))
        #expect(imported.cwd == rig.model.cwd)
        #expect(try await rig.claude.query("which?", options: .sessionKey("old")).text.contains("kelp"))

        try await rig.claude.deleteSession(imported.id)
        #expect(try await rig.claude.listSessions().isEmpty)
        #expect(try await rig.claude.listSessions(options: .configDir(rig.model.configDir)).isEmpty)
    }

    @Test func aStoresErrorIsTheCause() async throws {
        let rig = try Rig(.say("Hello")) { $0.sessionStore = Memory(isFull: true) }
        let failed = try await failure("History") { try await rig.claude.query("hi") }
        #expect(failed.code == "store_failed" && failed.partialText == "Hello" && failed.cause is Boom)

        let (id, store) = (try #require(failed.sessionId), Memory())
        try await rig.claude.importSession(id, options: .sessionStore(store))
        #expect(try await rig.claude.sessionExists(id, options: .sessionStore(store)))
    }

    @Test func aStoreIsChecked() async throws {
        try await checkSessionStore(Memory())
        _ = try await failure("History") { try await checkSessionStore(Memory(isFull: true)) }
    }
}

import Foundation
import Observation
import Towline

/// All the state of a chat window. It imports no UI framework, so its tests run anywhere.
@MainActor @Observable public final class ChatModel {
    public struct Line: Identifiable {
        public enum Kind { case prompt, reply, note, failure }

        public let id = UUID()
        public let kind: Kind
        public var text: String
    }

    public private(set) var lines: [Line] = []
    /// The calls that wait for the user.
    public private(set) var approvals: [ApprovalEvent] = []
    public private(set) var isWorking = false
    public var draft = ""

    private let chat: ChatHandle

    public init(claude: Claude) { chat = claude.chat(options: .permissionMode(.default)) }

    public var canSend: Bool { !isWorking && !draft.allSatisfy(\.isWhitespace) }

    /// Follows the chat until the task is cancelled, and then closes it.
    public func run() async {
        do {
            for try await event in chat { try apply(event) }
        } catch {
            if !Task.isCancelled { fail(error.localizedDescription) }
        }
        await chat.close()
    }

    public func send() {
        guard canSend else { return }
        let prompt = draft
        lines.append(Line(kind: .prompt, text: prompt))
        (draft, isWorking) = ("", true)
        do { try chat.send(prompt) } catch { fail(error.localizedDescription) }
    }

    public func stop() { chat.interrupt() }

    public func answer(_ call: ApprovalEvent, allowed: Bool) {
        approvals.removeAll { $0.requestId == call.requestId }
        do {
            try chat.answer(call.requestId, with: allowed ? .allow() : .deny("The user said no."))
        } catch {
            fail(error.localizedDescription)
        }
    }

    private func apply(_ event: Event) throws {
        let isReplying = lines.last?.kind == .reply
        switch event {
        case .text(let piece) where isReplying: lines[lines.count - 1].text += piece.text
        case .text(let piece): lines.append(Line(kind: .reply, text: piece.text))
        case .retry where isReplying: lines.removeLast()
        case .toolUse(let call): lines.append(Line(kind: .note, text: "Tool: \(call.toolName)"))
        case .approval(let call): approvals.append(call)
        case .requestCancelled(let request): approvals.removeAll { $0.requestId == request.requestId }
        case .question(let request): try chat.deny(request, "Ask in plain text.")
        case .plan(let request): try chat.deny(request, "Ask in plain text.")
        case .elicitation(let request): try chat.deny(request, "Ask in plain text.")
        case .error(let failed) where failed.endsTurn: fail(failed.message)
        case .result(let result):
            if result.interrupted { lines.append(Line(kind: .note, text: "Stopped")) }
            isWorking = false
        default: break
        }
    }

    private func fail(_ message: String) {
        lines.append(Line(kind: .failure, text: message))
        isWorking = false
    }
}

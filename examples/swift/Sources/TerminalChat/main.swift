// A chat in the terminal. Replies stream in, and a tool that needs permission waits for yours.

import Foundation
import Towline

/// A terminal would obey control characters, and the model may repeat them from any file that it has read.
func show(_ text: String) {
    let safe = text.unicodeScalars.map {
        $0.properties.generalCategory == .control && $0 != "\n" && $0 != "\t" ? "\u{fffd}" : String($0)
    }
    FileHandle.standardOutput.write(Data(safe.joined().utf8))
}

func ask(_ question: String) -> String? {
    show(question)
    return readLine()
}

func showReply(in chat: ChatHandle) async throws {
    for try await event in chat {
        switch event {
        case .text(let piece): show(piece.text)
        case .approval(let call):
            let arguments = String(decoding: try JSONEncoder().encode(call.toolInput), as: UTF8.self)
            let allowed = ask("\nAllow \(call.toolName) \(arguments)? [y/N] ") == "y"
            try chat.answer(call.requestId, with: allowed ? .allow() : .deny("The user said no."))
        case .question(let request): try chat.deny(request, "Ask in plain text.")
        case .plan(let request): try chat.deny(request, "Ask in plain text.")
        case .elicitation(let request): try chat.deny(request, "Ask in plain text.")
        case .error(let failed) where failed.endsTurn: return show("\nError: \(failed.message)")
        // A turn that Claude started by itself has no id.
        case .result(let result) where result.turnId != nil: return
        default: break
        }
    }
}

let claude = try Claude(options: .permissionMode(.default))
let chat = claude.chat()
while let prompt = ask("\n> "), !prompt.isEmpty {
    try chat.send(prompt)
    try await showReply(in: chat)
}
await claude.close()

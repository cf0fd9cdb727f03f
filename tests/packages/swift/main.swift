import Foundation
import Towline
import TowlineTesting

guard let cli = ProcessInfo.processInfo.environment["CLAUDE_CLI"] else { fatalError("set CLAUDE_CLI") }
let model = try ScriptedModel([.say("One two three.")])
let claude = try Claude(options: model.options.executable(cli))
var pieces: [String] = []
for try await event in claude.stream("Count") {
    if case .text(let piece) = event { pieces.append(piece.text) }
}
await claude.close()
precondition(pieces.count > 1 && pieces.joined() == "One two three.", "\(pieces)")

import SwiftUI
import Towline

/// One item of the timeline. `Text(verbatim:)` keeps the model's words from being read as Markdown or as links.
struct ItemView: View {
    let item: TimelineItem

    var body: some View {
        switch item {
        case .user(let prompt): Text(verbatim: prompt.text).bold()
        case .text(let reply): Text(verbatim: reply.text)
        case .thinking(let thought): Text(verbatim: thought.text).italic().foregroundStyle(.secondary)
        case .tool(let call): ToolView(call: call)
        case .notice(let notice):
            Text(verbatim: notice.text).foregroundStyle(notice.kind == .error ? Color.red : Color.secondary)
        }
    }
}

struct ToolView: View {
    let call: ToolItem

    var body: some View {
        DisclosureGroup {
            ForEach(call.children) { ItemView(item: $0) }
            if let details = call.diff ?? call.output { Text(verbatim: details).monospaced() }
        } label: {
            Text(verbatim: "\(call.title) (\(call.status.rawValue))")
        }
    }
}

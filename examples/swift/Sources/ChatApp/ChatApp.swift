import AppKit
import SwiftUI
import Towline
import TowlineUI

@main struct ChatApp: App {
    @State private var model: Result<ChatModel, any Error>

    init() {
        // `swift run` makes no app bundle, and without one the window would get no keyboard focus.
        NSApplication.shared.setActivationPolicy(.regular)
        // The key makes each launch go on with the same conversation. Claude works in the current directory.
        let folder = URL.currentDirectory()
        let options = Options.cwd(folder).sessionKey("ChatApp \(folder.path)").permissionMode(.default)
        let opened = Result { ChatModel(try Claude().chat(options: options), pageSize: 200) }
        _model = State(initialValue: opened)
    }

    var body: some Scene {
        Window("Towline chat", id: "chat") {
            switch model {
            case .success(let model): ChatView(model: model)
            case .failure(let error): Text(verbatim: error.localizedDescription)
            }
        }
    }
}

struct ChatView: View {
    @Bindable var model: ChatModel

    var body: some View {
        VStack {
            ScrollView {
                LazyVStack(alignment: .leading, spacing: 10) {
                    if model.hasEarlier { Button("Show earlier messages") { model.loadEarlier() } }
                    ForEach(model.items) { ItemView(item: $0) }
                    ForEach(model.requests) { RequestView(request: $0, model: model) }
                    ForEach(model.forms) { form in
                        Button("Decline the form of \(form.serverName)") { model.deny(form) }
                    }
                    ForEach(model.queued) { Text(verbatim: $0.text).foregroundStyle(.secondary) }
                }
                .textSelection(.enabled)
            }
            .defaultScrollAnchor(.bottom)
            if let error = model.error { Text(verbatim: error.localizedDescription).foregroundStyle(.red) }
            HStack {
                TextField("Ask Claude", text: $model.draft).onSubmit { model.send() }
                Button("Send") { model.send() }.disabled(!model.canSend)
                Button("Stop") { model.stop() }.disabled(model.status == .idle)
                if let cost = model.cost { Text(verbatim: cost.formatted(.currency(code: "USD"))) }
            }
        }
        .padding()
    }
}

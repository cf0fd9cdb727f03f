import SwiftUI
import Towline
import TowlineUI

/// An approval, a question or a plan, with the buttons that answer it.
struct RequestView: View {
    let request: PendingRequest
    let model: ChatModel
    @State private var answers: [String: String] = [:]

    var body: some View {
        GroupBox {
            switch request {
            case .approval(let call):
                Text(verbatim: "Allow \(call.toolName)?").bold()
                Text(verbatim: JSONValue.object(call.toolInput).description).monospaced()
                Button("Allow") { model.allow(call) }
            case .plan(let proposal):
                Text(verbatim: proposal.plan)
                Button("Approve the plan") { model.allow(proposal) }
            case .question(let asked):
                ForEach(asked.questions) { question in choices(for: question) }
                Button("Answer") { model.answer(asked, with: answers) }
                    .disabled(answers.count < asked.questions.count)
            }
            Button("Deny") { model.deny(request, "The user said no.") }
        }
    }

    private func choices(for question: Question) -> some View {
        Picker(question.question, selection: $answers[question.question]) {
            ForEach(question.options) { Text(verbatim: $0.label).tag(Optional($0.label)) }
        }
        .pickerStyle(.radioGroup)
    }
}

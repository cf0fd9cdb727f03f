import Foundation
import Observation
import Towline

/// The state of a chat window, kept up to date from a chat's timeline for as long as the model exists.
///
/// It imports no UI framework, so it serves SwiftUI and AppKit, and its tests run anywhere. Its actions do not
/// throw: one that fails sets ``error``.
@available(macOS 14, *)
@MainActor @Observable public final class ChatModel {
    /// The chat, for runtime controls such as `setModel`. It ends when it is closed, or when nothing holds it.
    public let chat: ChatHandle

    /// What has happened, oldest first. A subagent's items are the `children` of the call that started it.
    public var items: [TimelineItem] { tree.items }
    /// Whether ``loadEarlier()`` has more items to show.
    public private(set) var hasEarlier = false
    /// The approvals, questions and plans that wait for an answer.
    public private(set) var requests: [PendingRequest] = []
    /// The forms of MCP servers that wait for an answer.
    public private(set) var forms: [ElicitationEvent] = []
    /// The prompts that have been sent and have not started.
    public private(set) var queued: [UserItem] = []
    /// Whether Claude is idle, at work, or waiting for an answer.
    public private(set) var status = TimelineStatus.idle
    /// Claude's todo list.
    public private(set) var todos: [Todo] = []
    /// The files that the editing tools have changed.
    public private(set) var changedFiles: [URL] = []
    /// The conversation's cost in dollars, where it is known.
    public private(set) var cost: Double?
    /// The tokens that the model read for its latest reply.
    public private(set) var contextTokens: Int?
    /// The conversation's id, once it has one.
    public private(set) var sessionId: String?

    /// The text that ``send(delivery:options:)`` sends. Bind a text field to it.
    public var draft = ""
    /// Why the latest action failed, or why the timeline cannot be read. A turn that fails is a notice in ``items``.
    public var error: (any Error)?

    private var tree = ItemTree()
    private let pageSize: Int?
    @ObservationIgnored private var timelineTask: Task<Void, Never>?
    @ObservationIgnored private var formsTask: Task<Void, Never>?

    /// Shows a chat, with what it already holds if it was resumed.
    /// - Parameters:
    ///   - chat: The conversation.
    ///   - pageSize: How many of the latest items to show at first, and how many more each ``loadEarlier()`` adds.
    ///     Without it, all are shown.
    public init(_ chat: ChatHandle, pageSize: Int? = nil) {
        self.chat = chat
        self.pageSize = pageSize
        watchTimeline(limit: pageSize)
        formsTask = follow(chat.subscribe()) { model, event in model.updateForms(event) }
    }

    deinit {
        timelineTask?.cancel()
        formsTask?.cancel()
    }

    /// Whether ``draft`` has anything to send. A prompt that is sent while Claude works is queued.
    public var canSend: Bool { !draft.allSatisfy(\.isWhitespace) }

    /// Sends ``draft`` and empties it.
    public func send(delivery: Delivery? = nil, options: Options = Options()) {
        guard canSend else { return }
        attempt {
            try chat.send(draft, delivery: delivery, options: options)
            draft = ""
        }
    }

    /// Cuts the running turn short.
    public func stop() { chat.interrupt() }

    /// Says yes to an approval or a plan. See `Allow` for the parameters.
    public func allow(_ request: some ChatRequest, grant: Grant? = nil, permissionMode: PermissionMode? = nil)
    {
        attempt { try chat.allow(request, grant: grant, permissionMode: permissionMode) }
    }

    /// Says no to any request, with a reason for the model.
    public func deny(_ request: some ChatRequest, _ message: String? = nil) {
        attempt { try chat.deny(request, message) }
    }

    /// Answers Claude's questions, with the chosen label or free text by each question's text.
    public func answer(_ request: QuestionEvent, with answers: [String: String]) {
        attempt { try chat.answer(request, with: answers) }
    }

    /// Fills in an MCP server's form.
    public func answer(_ form: ElicitationEvent, with content: [String: JSONValue]) {
        attempt { try chat.answer(form, with: content) }
    }

    /// Shows one more page of earlier items.
    public func loadEarlier() {
        guard hasEarlier, let pageSize else { return }
        // A new snapshot cannot overlap with changes that are on their way, as a page read apart from them could.
        watchTimeline(limit: items.count + pageSize)
    }

    private func attempt(_ action: () throws -> Void) {
        do {
            try action()
            error = nil
        } catch {
            self.error = error
        }
    }

    private func watchTimeline(limit: Int?) {
        timelineTask?.cancel()
        timelineTask = follow(chat.watch(options: .limit(limit))) { model, change in model.apply(change) }
    }

    /// Hands each element to `receive`. The task does not keep the model alive.
    private func follow<Element>(
        _ elements: LiveSequence<Element>, _ receive: @escaping @MainActor (ChatModel, Element) -> Void
    ) -> Task<Void, Never> {
        Task { [weak self] in
            do {
                for try await element in elements {
                    guard let self else { return }
                    receive(self, element)
                }
            } catch {
                if !Task.isCancelled { self?.error = error }
            }
        }
    }

    private func updateForms(_ event: Event) {
        if let form = event.elicitation { forms.append(form) }
        let ended = event.requestAnswered?.requestId ?? event.requestCancelled?.requestId
        if let position = forms.firstIndex(where: { $0.requestId == ended }) { forms.remove(at: position) }
    }

    package func apply(_ change: TimelineChange) {
        switch change {
        case .snapshot(let change): show(change.timeline)
        case .add(let change): tree.add(change.item, to: change.parentId)
        case .update(let change): tree.update(change.item)
        case .append(let change): tree.append(change.text, to: change.id)
        case .remove(let change): tree.remove(change.id)
        case .state(let change): updateState(change)
        }
    }

    private func show(_ timeline: Timeline) {
        tree = ItemTree(timeline.items)
        hasEarlier = timeline.hasEarlier
        requests = timeline.requests
        queued = timeline.queued
        status = timeline.status
        todos = timeline.todos
        changedFiles = timeline.changedFiles
        cost = timeline.cost
        contextTokens = timeline.contextTokens
        sessionId = timeline.sessionId
    }

    /// Sets only what has changed, because each assignment redraws the views that read that property.
    private func updateState(_ change: StateChange) {
        if let value = change.requests { requests = value }
        if let value = change.queued { queued = value }
        if let value = change.status { status = value }
        if let value = change.todos { todos = value }
        if let value = change.changedFiles { changedFiles = value }
        if let value = change.cost { cost = value }
        if let value = change.contextTokens { contextTokens = value }
        if let value = change.sessionId { sessionId = value }
    }
}

import Towline

/// A timeline's items with an index by id, so that a change costs the same however long the conversation is.
struct ItemTree {
    private(set) var items: [TimelineItem]
    /// The position of each item: its top-level index, then its index among the children at each level below.
    private var positions: [String: [Int]] = [:]

    init(_ items: [TimelineItem] = []) {
        self.items = items
        index(items[...], under: [])
    }

    mutating func add(_ item: TimelineItem, to parentId: String?) {
        guard let parent = parentId.map({ positions[$0] }) ?? [] else { return }
        var added: ArraySlice<TimelineItem> = []
        Self.editList(&items, under: parent[...]) { siblings in
            siblings.append(item)
            added = siblings.suffix(1)
        }
        index(added, under: parent)
    }

    mutating func update(_ item: TimelineItem) {
        edit(item.id) { old in
            guard case .tool(var tool) = item else {
                old = item
                return
            }
            // The change does not repeat a tool's children.
            tool.children = old.children
            old = .tool(tool)
        }
    }

    mutating func append(_ text: String, to id: String) {
        edit(id) { $0.append(text) }
    }

    mutating func remove(_ id: String) {
        guard var parent = positions[id], let last = parent.popLast() else { return }
        var removed: [TimelineItem] = []
        var moved: ArraySlice<TimelineItem> = []
        Self.editList(&items, under: parent[...]) { siblings in
            removed = [siblings.remove(at: last)]
            moved = siblings[last...]
        }
        forget(removed)
        index(moved, under: parent)
    }

    private mutating func edit(_ id: String, _ change: (inout TimelineItem) -> Void) {
        guard let position = positions[id], let last = position.last else { return }
        Self.editList(&items, under: position.dropLast()) { change(&$0[last]) }
    }

    private static func editList(
        _ list: inout [TimelineItem], under parent: ArraySlice<Int>, _ change: (inout [TimelineItem]) -> Void
    ) {
        guard let first = parent.first else { return change(&list) }
        list[first].editChildren { editList(&$0, under: parent.dropFirst(), change) }
    }

    private mutating func index(_ siblings: ArraySlice<TimelineItem>, under parent: [Int]) {
        for (offset, item) in zip(siblings.indices, siblings) {
            positions[item.id] = parent + [offset]
            index(item.children[...], under: parent + [offset])
        }
    }

    private mutating func forget(_ items: [TimelineItem]) {
        for item in items {
            positions[item.id] = nil
            forget(item.children)
        }
    }
}

// While an item still holds its value, a change to that value would copy all of its text or children.
// So each of these replaces the item with `vacant` first.
extension TimelineItem {
    private static let vacant = TimelineItem.text(TextItem())

    fileprivate var children: [TimelineItem] { tool?.children ?? [] }

    fileprivate mutating func editChildren(_ change: (inout [TimelineItem]) -> Void) {
        guard var tool else { return }
        self = .vacant
        change(&tool.children)
        self = .tool(tool)
    }

    fileprivate mutating func append(_ more: String) {
        if var item = text {
            self = .vacant
            item.text += more
            self = .text(item)
        } else if var item = thinking {
            self = .vacant
            item.text += more
            self = .thinking(item)
        } else if var item = tool {
            self = .vacant
            if item.partialInput == nil { item.partialInput = "" }
            item.partialInput?.append(more)
            self = .tool(item)
        } else if var item = user {
            item.text += more
            self = .user(item)
        } else if var item = notice {
            item.text += more
            self = .notice(item)
        }
    }
}

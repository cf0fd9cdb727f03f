/// What one `drain` gives.
struct Batch<Item: Decodable & Sendable, Value: Decodable & Sendable>: Decodable {
    var items: [Item]
    let apart: [TextPlace]
    /// The item to which a batch of bare texts belongs.
    let textItem: String?
    let end: End?

    struct End: Decodable {
        let outcome: Result<Value, any Error>

        init(from decoder: any Decoder) throws {
            let fields = try FieldReader(decoder)
            if let error = try fields.optional("error") as TowlineError? {
                outcome = .failure(error)
            } else {
                outcome = .success(try fields.required("value"))
            }
        }
    }
}

/// A batch that has been taken, as its JSON and the texts that travel apart from it.
struct Drained {
    let handle: Handle
    let strings: [String]

    func decode<Item, Value>() throws -> Batch<Item, Value> {
        var batch: Batch<Item, Value> = try handle.decode(strings[0])
        let texts = strings.dropFirst()
        TextPlace.fill(&batch.items, at: batch.apart, with: texts)
        if let itemId = batch.textItem {
            batch.items = texts.map { Event.text(TextEvent(text: $0, itemId: itemId)) } as! [Item]
        }
        return batch
    }
}

extension Handle {
    /// Every item, and the value. Foundation decodes more slowly than the core reads, so two tasks share that.
    func collect<Item: Decodable & Sendable, Value: Decodable & Sendable>() async throws -> ([Item], Value) {
        let parts = Locked<[[Item]]>([])
        @Sendable func read() async throws -> Value {
            while true {
                let next = parts.with { parts -> (Int, Drained)? in
                    guard let drained = take() else { return nil }
                    parts.append([])
                    return (parts.count - 1, drained)
                }
                guard let (index, drained) = next else {
                    await ready()
                    continue
                }
                let batch: Batch<Item, Value> = try drained.decode()
                parts.with { $0[index] = batch.items }
                if let end = batch.end { return try end.outcome.get() }
            }
        }
        do {
            let values = try await withTaskCancellationHandler {
                async let second = read()
                return try await (read(), second)
            } onCancel: {
                signal("cancel")
            }
            try Task.checkCancellation()
            return (parts.with { Array($0.joined()) }, values.0)
        } catch TowlineError.abort where Task.isCancelled {
            throw CancellationError()
        }
    }
}

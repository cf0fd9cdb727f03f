/// Where a text that crossed beside its batch belongs.
struct TextPlace: Decodable {
    private let item: Int
    private let block: Int?

    init(from decoder: any Decoder) throws {
        var pair = try decoder.unkeyedContainer()
        (item, block) = (try pair.decode(Int.self), try pair.decodeIfPresent(Int.self))
    }

    /// Puts each text in its place.
    static func fill<Item>(_ items: inout [Item], at places: [Self], with texts: ArraySlice<String>) {
        // A cast for each text would copy its item, so the list is cast as a whole.
        if !places.isEmpty, var messages = items as? [SessionMessage] {
            items = []
            for (place, text) in zip(places, texts) {
                guard let block = place.block else { continue }
                messages[place.item].content[block] = messages[place.item].content[block].holding(text)
            }
            items = messages as! [Item]
        } else {
            for (place, text) in zip(places, texts) {
                guard case .toolResult(var result) = items[place.item] as? Event else { continue }
                result.text = text
                items[place.item] = Event.toolResult(result) as! Item
            }
        }
    }
}

extension Block {
    fileprivate func holding(_ text: String) -> Block {
        switch self {
        case .thinking: return .thinking(ThinkingBlock(text: text))
        case .toolResult(var result):
            result.text = text
            return .toolResult(result)
        default: return .text(TextBlock(text: text))
        }
    }
}

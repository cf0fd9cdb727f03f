import Foundation

/// Any key. One type serves every object, so a union and its case can share a container.
struct AnyKey: CodingKey {
    let stringValue: String
    var intValue: Int? { nil }

    init(_ name: String) { stringValue = name }
    init(stringValue: String) { self.stringValue = stringValue }
    init?(intValue: Int) { nil }
}

/// Reads the fields of one object.
struct FieldReader {
    private let decoder: any Decoder
    private let container: KeyedDecodingContainer<AnyKey>

    init(_ decoder: any Decoder) throws {
        self.decoder = decoder
        container = try decoder.container(keyedBy: AnyKey.self)
    }

    /// Refuses an object that has any other key.
    init(_ decoder: any Decoder, only known: Set<String>) throws {
        try self.init(decoder)
        guard let stray = container.allKeys.first(where: { !known.contains($0.stringValue) }) else { return }
        let problem =
            "`\(stray.stringValue)` is not a known key. Keys are in camelCase, and a duration's ends in `Ms`."
        throw DecodingError.dataCorruptedError(forKey: stray, in: container, debugDescription: problem)
    }

    func required<Value: Decodable>(_ key: String) throws -> Value {
        try container.decode(Value.self, forKey: AnyKey(key))
    }

    func optional<Value: Decodable>(_ key: String) throws -> Value? {
        try container.decodeIfPresent(Value.self, forKey: AnyKey(key))
    }

    // The container has a much shorter path for plain values.
    func required(_ key: String) throws -> Int { try container.decode(Int.self, forKey: AnyKey(key)) }

    func required(_ key: String) throws -> Bool { try container.decode(Bool.self, forKey: AnyKey(key)) }

    func required(_ key: String) throws -> String {
        try container.decode(String.self, forKey: AnyKey(key))
    }

    func optional(_ key: String) throws -> String? {
        try container.decodeIfPresent(String.self, forKey: AnyKey(key))
    }

    /// The callback's own error, if one caused the failure that is being read.
    func cause() throws -> Cause {
        let causes = decoder.userInfo[Causes.key] as? Causes
        return Cause(error: (try optional("causeId") as Int?).flatMap { causes?[$0] })
    }

    func unknown(_ key: String, _ value: String) -> DecodingError {
        .dataCorruptedError(forKey: AnyKey(key), in: container, debugDescription: "unknown \(key) `\(value)`")
    }
}

/// Writes the fields of one object, and leaves out those that are not set.
struct FieldWriter {
    private var container: KeyedEncodingContainer<AnyKey>

    init(_ encoder: any Encoder) { container = encoder.container(keyedBy: AnyKey.self) }

    mutating func put<Value: Encodable>(_ key: String, _ value: Value?) throws {
        try container.encodeIfPresent(value, forKey: AnyKey(key))
    }
}

/// An object for the core, made of values of any types. A nil value is written as null.
package struct Params: Encodable, ExpressibleByDictionaryLiteral {
    private var values: [String: (any Encodable)?] = [:]

    package init(dictionaryLiteral elements: (String, (any Encodable)?)...) {
        for (key, value) in elements { values.updateValue(value, forKey: key) }
    }

    /// Adds a value, unless it is nil.
    mutating func add(_ key: String, _ value: (any Encodable)?) {
        if let value { values[key] = value }
    }

    func has(_ key: String) -> Bool { values[key] != nil }

    func adding(_ key: String, _ value: (any Encodable)?) -> Params {
        var params = self
        params.add(key, value)
        return params
    }

    package func encode(to encoder: any Encoder) throws {
        var container = encoder.container(keyedBy: AnyKey.self)
        for (key, value) in values {
            if let value {
                try container.encode(value, forKey: AnyKey(key))
            } else {
                try container.encodeNil(forKey: AnyKey(key))
            }
        }
    }
}

/// A value or an item that carries nothing of interest.
package struct Nothing: Decodable, Sendable {
    package init(from decoder: any Decoder) {}
}

/// The one configuration of Foundation's coders. Dates are ISO 8601 text, which a model can read and write.
enum JSON {
    static func encode(_ value: some Encodable) throws -> Data {
        let encoder = JSONEncoder()
        // A fixed order keeps equal options equal as text, which the API's prompt cache depends on.
        encoder.outputFormatting = [.sortedKeys, .withoutEscapingSlashes]
        encoder.dateEncodingStrategy = .iso8601
        return try encoder.encode(value)
    }

    static func decode<Value: Decodable>(_ data: Data, causes: Causes? = nil) throws -> Value {
        let decoder = JSONDecoder()
        decoder.userInfo[Causes.key] = causes
        decoder.dateDecodingStrategy = .custom { decoder in
            let text = try String(from: decoder)
            return try Date.ISO8601FormatStyle(includingFractionalSeconds: text.contains(".")).parse(text)
        }
        return try decoder.decode(Value.self, from: data)
    }

    /// One line on why a value could not be read or written, for a person or a model.
    static func explain(_ error: any Error) -> String {
        func at(_ path: [any CodingKey], _ problem: String) -> String {
            let names = path.map { $0.intValue.map(String.init) ?? $0.stringValue }
            return names.isEmpty ? problem : "`\(names.joined(separator: "."))`: \(problem)"
        }
        switch error {
        case DecodingError.keyNotFound(let key, let context):
            return at(context.codingPath + [key], "missing")
        case DecodingError.typeMismatch(_, let context), DecodingError.valueNotFound(_, let context),
            DecodingError.dataCorrupted(let context):
            return at(context.codingPath, context.debugDescription)
        case EncodingError.invalidValue(let number as Double, let context) where !number.isFinite:
            // The caller wrote `maxBudget`, and does not know that the core gets it under `options`.
            let path = context.codingPath.drop { $0.stringValue == "options" }
            return at(Array(path), "expected a finite number, not \(number)")
        case EncodingError.invalidValue(_, let context):
            return at(context.codingPath, context.debugDescription)
        default:
            return error.message
        }
    }
}

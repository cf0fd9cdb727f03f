/// Says what is wrong with an answer, if anything is.
typealias OutputCheck = @Sendable (JSONValue) -> String?

/// A ``QueryResult`` whose `structured` is an `Output`. Every other property is the result's own.
@dynamicMemberLookup
public struct TypedResult<Output> {
    /// The answer.
    public let structured: Output
    /// The rest of what is known about the turn.
    public let result: QueryResult

    public subscript<Property>(dynamicMember path: KeyPath<QueryResult, Property>) -> Property {
        result[keyPath: path]
    }
}

extension TypedResult: Sendable where Output: Sendable {}
extension TypedResult: Equatable where Output: Equatable {}
extension TypedResult: Hashable where Output: Hashable {}

extension Options {
    /// These options, asking for an answer of the given type. Read it with ``QueryResult/parse(as:)``.
    ///
    /// The schema is derived from the type unless `schema` is set. An answer that does not decode is sent
    /// back for repair, like one that does not meet the schema.
    public func output<Output: Decodable>(_ type: Output.Type) throws -> Options {
        var options = self
        options.schema = try schema ?? .schema(for: type)
        options.checkOutput = { value in
            do {
                _ = try value.decode(as: Output.self)
                return nil
            } catch {
                return JSON.explain(error)
            }
        }
        return options
    }

    /// Options that ask for an answer of the given type.
    public static func output<Output: Decodable>(_ type: Output.Type) throws -> Options {
        try Options().output(type)
    }
}

extension QueryResult {
    /// Reads `structured` as an `Output`. A turn that was interrupted has none, so this throws.
    public func parse<Output: Decodable>(as type: Output.Type = Output.self) throws -> Output {
        do {
            return try (structured ?? .null).decode(as: type)
        } catch {
            let problem = interrupted ? "the turn was interrupted" : JSON.explain(error)
            var failure = Failure("the answer is not a \(type): \(problem)", cause: error)
            (failure.sessionId, failure.cost, failure.partialText) = (sessionId, cost, text)
            throw TowlineError.output(failure)
        }
    }
}

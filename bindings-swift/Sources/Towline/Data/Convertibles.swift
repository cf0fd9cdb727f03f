import Foundation

/// A file's or a directory's path, as a `String` or a file `URL`.
public protocol PathConvertible: Sendable {
    var pathString: String { get }
}

/// A web address, as a `URL` or a `String`.
public protocol URLConvertible: Sendable {
    var urlString: String { get }
}

/// A moment, as a `Date` or as text such as `"2026-05-17"`, `"yesterday"` or `"7d"`.
///
/// Only the core can resolve a day or a relative time, so the option's property reads nil for those.
public protocol DateConvertible: Sendable {
    var dateString: String { get }
}

extension String: PathConvertible, URLConvertible, DateConvertible {
    public var pathString: String { self }
    public var urlString: String { self }
    public var dateString: String { self }
}

extension URL: PathConvertible, URLConvertible {
    /// Any other URL stays whole, so that `https://host/etc` is never read as the local `/etc`.
    public var pathString: String { isFileURL ? path : absoluteString }
    public var urlString: String { absoluteString }
}

extension Date: DateConvertible {
    public var dateString: String {
        // The format cuts digits off, so a time that was read as .123 could otherwise be written as .122.
        addingTimeInterval(0.0005).formatted(ISO8601FormatStyle(includingFractionalSeconds: true))
    }
}

/// An enum of words that the CLI reports. A word that only a newer CLI knows is the case `unrecognized`.
public protocol OpenEnum: RawRepresentable, Codable, Hashable, Sendable, CustomStringConvertible,
    ExpressibleByStringLiteral
where RawValue == String {
    init(rawValue: String)
}

extension OpenEnum {
    public init(stringLiteral word: String) { self.init(rawValue: word) }

    /// The CLI's own word.
    public var description: String { rawValue }
}

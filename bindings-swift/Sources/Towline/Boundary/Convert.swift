import Foundation

/// Changes values between the form that they have in JSON and the type that a generated property shows.
enum Convert {
    static func fileURL(_ path: String) -> URL {
        // Foundation would take an empty path for the current directory.
        path.isEmpty ? URL(string: "file:")! : URL(fileURLWithPath: path)
    }

    static func fileURLs(_ paths: Paths) -> [URL] {
        switch paths {
        case .path(let path): [fileURL(path)]
        case .list(let paths): paths.map(fileURL)
        }
    }

    static func path(_ path: any PathConvertible) -> String { path.pathString }

    static func paths(_ paths: [any PathConvertible]) -> Paths { .list(paths.map(path)) }

    static func url(_ address: String) -> URL? { URL(string: address) }

    static func address(_ url: any URLConvertible) -> String { url.urlString }

    static func date(_ text: String) -> Date? {
        try? Date.ISO8601FormatStyle(includingFractionalSeconds: text.contains(".")).parse(text)
    }

    static func requiredDate(_ text: String) -> Date { date(text) ?? .distantPast }

    static func timeText(_ time: any DateConvertible) -> String { time.dateString }

    static func dateFromSeconds(_ seconds: Double) -> Date { Date(timeIntervalSince1970: seconds) }

    static func secondsSince1970(_ date: Date) -> Double { date.timeIntervalSince1970 }

    static func dateFromMilliseconds(_ milliseconds: Double) -> Date { dateFromSeconds(milliseconds / 1000) }

    static func millisecondsSince1970(_ date: Date) -> Double { date.timeIntervalSince1970 * 1000 }

    static func durationFromSeconds(_ seconds: Double) -> Duration {
        durationFromMilliseconds(seconds * 1000)
    }

    static func durationFromMilliseconds(_ milliseconds: Int) -> Duration { .milliseconds(milliseconds) }

    static func durationFromMilliseconds(_ milliseconds: Double) -> Duration {
        .milliseconds(clamped(milliseconds))
    }

    static func seconds(_ duration: Duration) -> Double { duration / .seconds(1) }

    static func milliseconds(_ duration: Duration) -> Double { duration / .milliseconds(1) }

    /// Rounds up, so that a short limit does not become 0.
    static func wholeMilliseconds(_ duration: Duration) -> Int {
        Int(clamped(milliseconds(duration)).rounded(.up))
    }

    static func word(_ choice: some RawRepresentable<String>) -> String { choice.rawValue }

    /// `Duration` and `Int` both trap on a number that they cannot hold.
    private static func clamped(_ milliseconds: Double) -> Double { max(-1e18, min(milliseconds, 1e18)) }
}

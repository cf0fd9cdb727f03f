import Foundation

extension TowlineError: LocalizedError, CustomStringConvertible {
    public var errorDescription: String? { failure.message }
    public var description: String { "\(kind): \(failure.message)" }
}

extension Failure {
    /// The error behind this one, such as the one that a callback threw.
    public var cause: (any Error)? { origin.error }

    init(_ message: String, cause: any Error) {
        self.init(message: message)
        origin = Cause(error: cause)
    }
}

/// An error that can sit in a `Hashable` struct.
struct Cause: Hashable {
    var error: (any Error)?

    static func == (left: Cause, right: Cause) -> Bool { left.error?.message == right.error?.message }

    func hash(into hasher: inout Hasher) { hasher.combine(error?.message) }
}

/// What a client's callbacks have thrown, by request. Any number of readers may ask for one, at any time,
/// so the latest are kept and the oldest dropped.
final class Causes: Sendable {
    static let key = CodingUserInfoKey(rawValue: "towline.causes")!
    private static let capacity = 1024

    private let state = Locked<(errors: [Int: any Error], order: ArraySlice<Int>)>(([:], []))

    subscript(request: Int) -> (any Error)? { state.with { $0.errors[request] } }

    func record(_ error: any Error, for request: Int) {
        state.with { state in
            state.errors[request] = error
            state.order.append(request)
            if state.order.count > Self.capacity { state.errors[state.order.removeFirst()] = nil }
        }
    }
}

extension Error {
    /// `localizedDescription` says nothing of use about an error that is not a `LocalizedError`.
    var message: String { (self as? any LocalizedError)?.errorDescription ?? String(describing: self) }
}

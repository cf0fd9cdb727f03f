import Foundation
internal import TowlineNative

/// One handle of the core's boundary, with Swift values in place of JSON. Dropping it releases it.
package final class Handle: Sendable {
    package static let root = Handle(NativeHandle.root(), holding: [], causes: nil)

    private let native: NativeHandle
    /// Its parent, so that a temporary as in `claude.session().stream(…)` lasts as long as what it opened,
    /// and the scripted model that its options point at.
    private let held: [Handle]
    private let causes: Causes?

    private init(_ native: NativeHandle, holding held: [Handle], causes: Causes?) {
        self.native = native
        self.held = held
        self.causes = causes
    }

    deinit { signal("release") }

    package func call<Value: Decodable>(_ method: String, _ params: Params = [:]) throws -> Value {
        try decode(cross(params) { try native.call(method: method, params: $0) })
    }

    /// A call that has no answer.
    package func tell(_ method: String, _ params: Params = [:]) throws {
        _ = try call(method, params) as Nothing
    }

    package func open(_ method: String, _ params: Params = [:]) throws -> Handle {
        try open(method, params, holding: [], causes: causes)
    }

    func open(_ method: String, _ params: Params, holding others: [Handle], causes: Causes?) throws -> Handle
    {
        let child = try cross(params) { try native.open(method: method, params: $0) }
        return Handle(child, holding: [self] + others, causes: causes)
    }

    /// `cancel`, `release` or `interrupt`. They fail only when there is nothing left to stop.
    func signal(_ method: String) {
        _ = try? native.call(method: method, params: "{}")
    }

    /// The next batch, if one has come.
    func take() -> Drained? {
        let strings = native.drain()
        return strings.isEmpty ? nil : Drained(handle: self, strings: strings)
    }

    /// Returns once there is something to take. Cancelling the task does not end the wait.
    func ready() async { await native.ready() }

    /// Calls `action` once there is something to drain. The wait does not hold this handle.
    func whenReady(_ action: @escaping @Sendable () -> Void) {
        Task.detached(priority: Task.currentPriority) { [native] in
            await native.ready()
            action()
        }
    }

    private func cross<Answer>(_ params: Params, _ body: (String) throws -> Answer) throws -> Answer {
        do {
            return try body(String(decoding: JSON.encode(params), as: UTF8.self))
        } catch NativeError.Serialized(let json) {
            throw try decode(json) as TowlineError
        } catch let error as EncodingError {
            throw TowlineError.validation(Failure(JSON.explain(error), cause: error))
        }
    }

    func decode<Value: Decodable>(_ json: String) throws -> Value {
        do {
            return try JSON.decode(Data(json.utf8), causes: causes)
        } catch {
            throw TowlineError.parse(Failure(JSON.explain(error), cause: error))
        }
    }
}

/// Numbers the functions that one call passes, and describes them as the core expects.
struct Registration {
    private static let counter = Locked(0)

    private(set) var functions: [Int: Function] = [:]
    private(set) var dependencies: [Handle] = []

    /// The `options` and `callbacks` of a call or a job.
    mutating func describe(_ options: Options, in params: Params) throws -> Params {
        if let dependency = options.dependency { dependencies.append(dependency) }
        var callbacks: Params = [:]
        if let decide = options.canUseTool {
            callbacks.add("canUseTool", number { input, _ in try await decide(input.decode()) })
        }
        if let check = options.checkOutput {
            callbacks.add("checkOutput", number { input, _ in check(input) })
        }
        if let receive = options.onTelemetry {
            callbacks.add("onTelemetry", number(listener: receive))
        }
        if let receive = options.stderr {
            callbacks.add("stderr", number(listener: receive))
        }
        if let executor = options.executor {
            callbacks.add("executor", number { try await executor.execute($0.decode(), emit: $1.emit) })
        }
        if let store = options.sessionStore {
            callbacks.add(
                "sessionStore", number { input, _ in try await (input.decode() as StoreCall).run(on: store) })
        }
        callbacks.add("hooks", options.hookCallbacks?.map { describe($0) })
        callbacks.add("functions", try options.functions?.map { try describe($0) })
        callbacks.add("toolServers", try options.toolServers?.mapValues { try $0.map { try describe($0) } })
        // A history method brings options of its own.
        return (params.has("options") ? params : params.adding("options", options.dataAlone)).adding(
            "callbacks", callbacks)
    }

    private mutating func describe(_ hook: Hook) -> Params {
        let params: Params = ["event": hook.event, "callback": number(hook.function)]
        return params.adding("matcher", hook.matcher).adding(
            "timeoutMs", hook.timeout.map(Convert.milliseconds))
    }

    private mutating func describe(_ tool: Tool) throws -> Params {
        let params: Params = [
            "name": tool.name, "description": tool.description, "inputSchema": try tool.schema.get(),
            "callback": number(tool.function),
        ]
        return params.adding("readOnly", tool.readOnly).adding("needsApproval", tool.needsApproval)
    }

    /// A number that no other function or call site has.
    static func nextNumber() -> Int {
        counter.with { count in
            count += 1
            return count
        }
    }

    /// A listener is a function that has no answer.
    private mutating func number<Input: Decodable>(listener: @escaping @Sendable (Input) async -> Void) -> Int
    {
        number { input, _ in
            await listener(try input.decode())
            return nil
        }
    }

    private mutating func number(_ function: @escaping Function) -> Int {
        let number = Self.nextNumber()
        functions[number] = function
        return number
    }
}

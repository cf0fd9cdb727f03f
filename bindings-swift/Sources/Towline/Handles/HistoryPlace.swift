import Foundation

/// The options of any history method.
protocol HistoryPlace: OptionsWithCode {
    var configDir: URL? { get set }
    var sessionStore: (any SessionStore)? { get set }
}

extension HistoryOptions: HistoryPlace {}
extension ListSessionsOptions: HistoryPlace {}
extension SessionMessagesOptions: HistoryPlace {}
extension FollowSessionOptions: HistoryPlace {}
extension UsageOptions: HistoryPlace {}
extension SearchSessionsOptions: HistoryPlace {}
extension ForkSessionOptions: HistoryPlace {}
extension ImportMessagesOptions: HistoryPlace {}

extension Claude {
    /// The client's config directory, or nil if that is the default one and does not exist.
    func configDir() throws -> URL? { (try handle.call("configDir") as String?).map(Convert.fileURL) }

    /// Opens a history method at the place that the options name, or else at the client's own.
    func openHistory(_ method: String, _ params: Params, options: some HistoryPlace) throws -> Handle {
        var options = options
        if options.configDir == nil && options.sessionStore == nil {
            options.sessionStore = sessionStore
            if sessionStore == nil { options.configDir = try configDir() }
        }
        return try Handle.open(
            method, params.adding("options", options.dataAlone), store: options.sessionStore)
    }

    func historyRequest<Value: Decodable & Sendable>(
        _ method: String, _ params: Params = [:], options: some HistoryPlace
    ) async throws -> Value {
        try await Feed<Nothing, Value> { try openHistory(method, params, options: options) }.value()
    }

    func historyListing<Item: Decodable & Sendable>(
        _ method: String, _ params: Params = [:], options: some HistoryPlace
    ) async throws -> Listing<Item> {
        try await Listing { try openHistory(method, params, options: options) }
    }
}

/// Options that may hold closures or a store beside their data. The core gets the two separately.
protocol OptionsWithCode: Sendable {
    /// The options that are set and that hold code.
    var namesOfCode: [String] { get }

    /// Encodes all the other options.
    func encodeData(to encoder: any Encoder) throws
}

extension OptionsWithCode {
    var dataAlone: some Encodable { DataAlone(options: self) }
}

private struct DataAlone: Encodable {
    let options: any OptionsWithCode

    func encode(to encoder: any Encoder) throws { try options.encodeData(to: encoder) }
}

extension Encoder {
    /// Options that were saved without their guards would later run unguarded.
    func refuse(code names: [String], in options: Any) throws {
        if names.isEmpty { return }
        let list = names.map { "`\($0)`" }.joined(separator: ", ")
        let message =
            "\(list) cannot be encoded. Encode the options without closures and stores, and set those after decoding."
        throw EncodingError.invalidValue(options, .init(codingPath: codingPath, debugDescription: message))
    }
}

extension Options: OptionsWithCode {}

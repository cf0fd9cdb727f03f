//! Choices, unions and the error, as Swift enums.

use heck::ToLowerCamelCase;

use super::{case, docs, each, escape, opening, spell, structure};
use crate::model::{Definition, Errors, Model, Shape, Type, Variant, Word};

pub fn choice(Definition { name, docs: text, .. }: &Definition, words: &[Word]) -> String {
    let cases = each(words, |word| {
        format!("{}    case {} = {:?}\n", docs(&word.docs, "    "), case(&word.value, name), word.value)
    });
    format!("{}public enum {name}: String, Codable, Sendable, CaseIterable {{\n{cases}}}\n", docs(text, ""))
}

/// A case of a tagged union.
struct Case<'a> {
    tag: &'a str,
    payload: &'a str,
    docs: &'a str,
}

/// The cases and the coding of a tagged union, whose tag the property `key` gives.
fn union(owner: &str, key: &str, cases: &[Case]) -> String {
    let arms = |arm: &dyn Fn(String, &Case) -> String| each(cases, |one| arm(case(one.tag, owner), one));
    format!(
        "{declarations}
    /// The case's name in JSON.
    public var {property}: String {{
        switch self {{
{tags}        }}
    }}

    public init(from decoder: any Decoder) throws {{
        let fields = try FieldReader(decoder)
        switch try fields.required({key:?}) as String {{
{reads}        case let other: throw fields.unknown({key:?}, other)
        }}
    }}

    public func encode(to encoder: any Encoder) throws {{
        var fields = FieldWriter(encoder)
        try fields.put({key:?}, {property})
        try payload.encode(to: encoder)
    }}

    var payload: any Encodable {{
        switch self {{
{payloads}        }}
    }}
",
        property = escape(&key.to_lower_camel_case()),
        declarations =
            arms(&|name, one| format!("{}    case {name}({})\n", docs(one.docs, "    "), one.payload)),
        tags = arms(&|name, one| format!("        case .{name}: {:?}\n", one.tag)),
        reads = arms(&|name, Case { tag, payload, .. }| {
            format!("        case {tag:?}: self = try .{name}({payload}(fields: fields))\n")
        }),
        payloads = arms(&|name, _| format!("        case .{name}(let value): value\n")),
    )
}

pub fn tagged(model: &Model, definition: &Definition, key: &str, variants: &[Variant]) -> String {
    let cases: Vec<_> = variants
        .iter()
        .map(|variant| Case {
            tag: &variant.tag,
            payload: &variant.name,
            docs: &model.get(&variant.name).docs,
        })
        .collect();
    let accessors = each(&cases, |Case { tag, payload, .. }| {
        let name = case(tag, &definition.name);
        format!(
            "\n    /// The value, if this is that case.\n    \
             public var {name}: {payload}? {{ if case .{name}(let value) = self {{ value }} else {{ nil }} }}\n"
        )
    });
    let body = union(&definition.name, key, &cases);
    format!("{}{body}{accessors}}}\n", opening("indirect enum", definition))
}

pub fn untagged(model: &Model, definition: &Definition, kinds: &[Type]) -> String {
    let owner = &definition.name;
    let name = |kind: &Type| match kind {
        Type::List(_) => "list".into(),
        Type::Map(_) => "map".into(),
        other => case(&spell(other, "Path"), owner),
    };
    let conformance = |protocol: &str, parameter: &str, value: String| {
        format!("\nextension {owner}: {protocol} {{\n    public init({parameter}) {{ self = {value} }}\n}}\n")
    };
    let shortcuts = each(kinds, |kind| {
        let wrapped = format!(".{}(value)", name(kind));
        match kind {
            Type::Bool => conformance("ExpressibleByBooleanLiteral", "booleanLiteral value: Bool", wrapped),
            Type::Integer => conformance("ExpressibleByIntegerLiteral", "integerLiteral value: Int", wrapped),
            Type::Float => conformance("ExpressibleByFloatLiteral", "floatLiteral value: Double", wrapped),
            Type::String | Type::Path => {
                conformance("ExpressibleByStringInterpolation", "stringLiteral value: String", wrapped)
            }
            Type::List(item) => {
                let parameter = format!("arrayLiteral value: {}...", spell(item, "String"));
                conformance("ExpressibleByArrayLiteral", &parameter, wrapped)
            }
            Type::Named(inner) => {
                let Shape::Enum(words) = &model.get(inner).shape else { return String::new() };
                let constants = each(words, |word| {
                    let (word, docs) = (case(&word.value, inner), docs(&word.docs, "    "));
                    format!("{docs}    public static let {word} = Self.{}(.{word})\n", name(kind))
                });
                format!("\nextension {owner} {{\n{constants}}}\n")
            }
            _ => String::new(),
        }
    });
    format!(
        "{opening}{cases}
    public init(from decoder: any Decoder) throws {{
        let container = try decoder.singleValueContainer()
{reads}        throw DecodingError.dataCorruptedError(in: container, debugDescription: \"not a {owner}\")
    }}

    public func encode(to encoder: any Encoder) throws {{
        var container = encoder.singleValueContainer()
        switch self {{
{writes}        }}
    }}
}}
{shortcuts}",
        opening = opening("indirect enum", definition),
        cases = each(kinds, |kind| format!("    case {}({})\n", name(kind), spell(kind, "String"))),
        reads = each(kinds, |kind| {
            let (name, kind) = (name(kind), spell(kind, "String"));
            format!(
                "        if let value = try? container.decode({kind}.self) {{ self = .{name}(value); return }}\n"
            )
        }),
        writes = each(kinds, |kind| format!(
            "        case .{}(let value): try container.encode(value)\n",
            name(kind)
        )),
    )
}

pub fn errors(model: &Model, errors: &Errors) -> Vec<String> {
    let cases: Vec<_> = errors
        .kinds
        .iter()
        .map(|kind| Case { tag: &kind.name, payload: "Failure", docs: &kind.docs })
        .collect();
    let failure = Definition {
        name: "Failure".into(),
        docs: "What is known about a failure.".into(),
        input: false,
        takes_store: false,
        shape: Shape::Struct(Vec::new()),
    };
    let error = format!(
        "{}public indirect enum TowlineError: Error, Codable, Sendable, Equatable {{\n{}
    /// The details, whatever the kind.
    public var failure: Failure {{
        switch self {{
{}        }}
    }}
}}
",
        docs(&errors.docs, ""),
        union("Error", "kind", &cases),
        each(&cases, |one| format!("        case .{}(let value): value\n", case(one.tag, "Error"))),
    );
    vec![error, structure(model, &failure, &errors.fields)]
}

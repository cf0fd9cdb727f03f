//! Choices, unions and the error, as Swift enums.

use heck::ToLowerCamelCase;

use super::{case, docs, each, escape, opening, spell, structure};
use crate::model::{Definition, Errors, Model, Shape, Type, Variant, Word};

pub fn choice(Definition { name, docs: text, .. }: &Definition, words: &[Word]) -> String {
    let cases = each(words, |word| {
        format!("{}    case {} = {:?}\n", docs(&word.docs, "    "), case(&word.value, name), word.value)
    });
    format!(
        "{}public enum {name}: String, Codable, Sendable, CaseIterable, Identifiable {{
{cases}
    public var id: Self {{ self }}
}}
",
        docs(text, "")
    )
}

/// A nested enum for a string field of the CLI's. It is open, because a newer CLI may add values.
pub fn open_choice(name: &str, property: &str, words: &[String]) -> String {
    let arms = |arm: &dyn Fn(String, &str) -> String| each(words, |word| arm(case(word, name), word));
    format!(
        "
    /// The values of `{property}`.
    public enum {name}: OpenEnum {{
{cases}        /// A value that this version of Towline has no case for.
        case unrecognized(String)

        public init(rawValue: String) {{
            switch rawValue {{
{reads}            default: self = .unrecognized(rawValue)
            }}
        }}

        public var rawValue: String {{
            switch self {{
{writes}            case .unrecognized(let value): value
            }}
        }}
    }}
",
        cases = arms(&|case, _| format!("        case {case}\n")),
        reads = arms(&|case, word| format!("            case {word:?}: self = .{case}\n")),
        writes = arms(&|case, word| format!("            case .{case}: {word:?}\n")),
    )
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

/// The name of the case that holds this type in an untagged union.
fn untagged_case(kind: &Type, owner: &str) -> String {
    match kind {
        Type::List(_) => "list".into(),
        Type::Map(_) => "map".into(),
        Type::Path => "path".into(),
        other => case(&spell(other), owner),
    }
}

/// The extension that lets a caller write one case of an untagged union as a literal or a constant.
fn shortcut(model: &Model, owner: &str, kind: &Type) -> String {
    let conformance = |protocol: &str, parameter: &str, value: String| {
        format!("\nextension {owner}: {protocol} {{\n    public init({parameter}) {{ self = {value} }}\n}}\n")
    };
    let name = untagged_case(kind, owner);
    let wrapped = format!(".{name}(value)");
    match kind {
        Type::Bool => conformance("ExpressibleByBooleanLiteral", "booleanLiteral value: Bool", wrapped),
        Type::Integer => conformance("ExpressibleByIntegerLiteral", "integerLiteral value: Int", wrapped),
        Type::Float => conformance("ExpressibleByFloatLiteral", "floatLiteral value: Double", wrapped),
        Type::String | Type::Path => {
            conformance("ExpressibleByStringInterpolation", "stringLiteral value: String", wrapped)
        }
        Type::List(item) => {
            let parameter = format!("arrayLiteral value: {}...", spell(item));
            conformance("ExpressibleByArrayLiteral", &parameter, wrapped)
        }
        Type::Named(inner) => {
            let Shape::Enum(words) = &model.get(inner).shape else { return String::new() };
            let constants = each(words, |word| {
                let docs = docs(&word.docs, "    ");
                let word = case(&word.value, inner);
                format!("{docs}    public static let {word} = Self.{name}(.{word})\n")
            });
            format!("\nextension {owner} {{\n{constants}}}\n")
        }
        _ => String::new(),
    }
}

pub fn untagged(model: &Model, definition: &Definition, kinds: &[Type]) -> String {
    let owner = &definition.name;
    let name = |kind: &Type| untagged_case(kind, owner);
    let shortcuts = each(kinds, |kind| shortcut(model, owner, kind));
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
        cases = each(kinds, |kind| format!("    case {}({})\n", name(kind), spell(kind))),
        reads = each(kinds, |kind| {
            let name = name(kind);
            let kind = spell(kind);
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
        "{}public indirect enum TowlineError: Error, Codable, Sendable, Hashable {{\n{}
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

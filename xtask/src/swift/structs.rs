//! Structs: their properties, initialisers and coding, and the setters by which options are chained.

use heck::ToUpperCamelCase;

use super::{
    conversions::{self, Conversion},
    docs, each,
    enums::open_choice,
    escape, opening, spell,
};
use crate::model::{Definition, Field, Model, STORE_DOCS, Shape, Type};

/// The options that hold the host's own code, and so are not in the catalog: name, type and documentation.
const HOST_OPTIONS: &[(&str, &str, &str)] = &[
    ("canUseTool", "PermissionCallback", "Decides each call that would ask for permission."),
    (
        "executor",
        "(any QueryExecutor)",
        "Answers prompts in place of the CLI, so that no process is started.",
    ),
    ("functions", "[Tool]", "Functions that Claude may call as tools."),
    ("hookCallbacks", "[Hook]", "Functions to run at hook events."),
    ("onTelemetry", "TelemetryCallback", "Receives a record for each process, turn and tool call."),
    ("stderr", "StderrCallback", "Receives each line that the CLI writes to its standard error."),
    ("toolServers", "[String: [Tool]]", "Functions grouped as in-process MCP servers, by name."),
];

/// One property of a struct.
struct Member {
    /// Its name as an argument's label, where a keyword needs no backticks.
    label: String,
    docs: String,
    /// Its key in JSON. The host's own code has none.
    key: Option<String>,
    is_optional: bool,
    /// The stored property that holds its value.
    storage: String,
    declaration: String,
    /// The type that the initialiser and the setter take.
    parameter_type: String,
    /// The value to store, computed from an argument that is named like the member.
    stored_argument: String,
    /// The argument if none is given.
    default: Option<&'static str>,
    /// The declaration of its own enum, if it has one.
    nested_type: String,
}

impl Member {
    /// A property that is stored without a conversion.
    fn plain(label: &str, text: &str, kind: &str, is_optional: bool) -> Self {
        let name = escape(label);
        let parameter_type = format!("{kind}{}", if is_optional { "?" } else { "" });
        let docs = docs(text, "    ");
        Self {
            label: label.into(),
            key: None,
            is_optional,
            declaration: format!("{docs}    public var {name}: {parameter_type}\n"),
            docs,
            storage: name.clone(),
            stored_argument: name,
            parameter_type,
            default: is_optional.then_some("nil"),
            nested_type: String::new(),
        }
    }

    fn of_field(model: &Model, owner: &Definition, field: &Field) -> Self {
        let label = conversions::property_name(field);
        let mut member = Self::plain(&label, &field.docs, &spell(&field.kind), field.optional);
        member.default = default(model, owner, field);
        if let Some(conversion) = conversions::of_field(model, field, owner.input) {
            member.convert(field, &conversion);
        } else if let Some(words) = conversions::known_words(field) {
            // Swift reserves `Type` as the name of a nested type.
            let name = if label == "type" { "Kind".into() } else { label.to_upper_camel_case() };
            member = Self {
                default: member.default,
                nested_type: open_choice(&name, &label, &words),
                ..Self::plain(&label, &field.docs, &name, field.optional)
            };
        }
        member.key = Some(field.key.clone());
        member
    }

    /// Makes the property a computed one, over a private one that has the JSON form.
    fn convert(&mut self, field: &Field, conversion: &Conversion) {
        let is_list = matches!(field.kind, Type::List(_));
        let may_be_nil = field.optional || (conversion.may_fail && !is_list);
        let whole_type = |element: &str| {
            let kind = if is_list { format!("[{element}]") } else { element.into() };
            kind + if may_be_nil { "?" } else { "" }
        };
        let mark = if field.optional { "?" } else { "" };
        let storage = format!("_{}", self.label);
        let Conversion { read, write, .. } = conversion;
        let getter = match (is_list, field.optional, conversion.may_fail) {
            (true, _, true) => format!("{storage}{mark}.compactMap({read})"),
            (true, _, false) => format!("{storage}{mark}.map({read})"),
            (false, true, true) => format!("{storage}.flatMap({read})"),
            (false, true, false) => format!("{storage}.map({read})"),
            (false, false, _) => format!("{read}({storage})"),
        };
        let stored = |value: &str| match (is_list, field.optional, may_be_nil) {
            (true, ..) => format!("{value}{mark}.map {{ Convert.{write}($0) }}"),
            (false, true, _) => format!("{value}.map {{ Convert.{write}($0) }}"),
            (false, false, true) => format!("{value}.map {{ Convert.{write}($0) }} ?? \"\""),
            (false, false, false) => format!("Convert.{write}({value})"),
        };
        let name = escape(&self.label);
        self.declaration = format!(
            "{docs}    public var {name}: {property_type} {{
        get {{ {getter} }}
        set {{ {storage} = {setter} }}
    }}
    private var {storage}: {json_type}
",
            docs = self.docs,
            property_type = whole_type(&conversion.property_type),
            setter = stored("newValue"),
            json_type = self.parameter_type,
        );
        self.stored_argument = stored(&name);
        self.parameter_type = whole_type(&conversion.parameter_type);
        self.storage = storage;
        if !field.optional && !is_list {
            self.default = self.default.map(|_| conversion.empty);
        }
    }
}

/// The value that a field takes when it is not given, if its type has an obvious one.
fn empty(model: &Model, kind: &Type) -> Option<&'static str> {
    match kind {
        Type::Bool => Some("false"),
        Type::Integer | Type::Float | Type::Duration => Some("0"),
        Type::String | Type::Path => Some("\"\""),
        Type::Json => Some(".null"),
        Type::List(_) => Some("[]"),
        Type::Map(_) => Some("[:]"),
        Type::Nullable(_) => Some("nil"),
        Type::Error => None,
        Type::Named(name) => {
            let definition = model.get(name);
            let Shape::Struct(fields) = &definition.shape else { return None };
            fields.iter().all(|field| default(model, definition, field).is_some()).then_some(".init()")
        }
    }
}

fn default(model: &Model, owner: &Definition, field: &Field) -> Option<&'static str> {
    match (field.optional, owner.input) {
        (true, _) => Some("nil"),
        (false, true) => None,
        (false, false) => empty(model, &field.kind),
    }
}

pub fn structure(model: &Model, definition: &Definition, fields: &[Field]) -> String {
    let name = definition.name.as_str();
    let mut members: Vec<_> = fields.iter().map(|field| Member::of_field(model, definition, field)).collect();
    if definition.takes_store {
        members.push(Member::plain("sessionStore", STORE_DOCS, "(any SessionStore)", true));
    }
    if name == "Options" {
        members.extend(HOST_OPTIONS.iter().map(|(name, kind, text)| Member::plain(name, text, kind, true)));
    }
    let hidden = match name {
        "Options" => "    var checkOutput: OutputCheck?\n    package var dependency: Handle?\n",
        "Failure" => "    var origin = Cause()\n",
        _ => "",
    };
    let is_chained = name.ends_with("Options");
    format!(
        "{opening}{properties}{hidden}{nested_types}\n{initialiser}\n{decoding}\n{encoding}{setters}}}\n",
        opening = opening("struct", definition),
        properties = each(&members, |member| member.declaration.clone()),
        nested_types = each(&members, |member| member.nested_type.clone()),
        // Swift requires arguments in a fixed order, which is impractical for a hundred options.
        initialiser = if name == "Options" { EMPTY_INITIALISER.into() } else { initialiser(&members) },
        decoding = decoding(definition, &members),
        encoding = encoding(definition, &members),
        setters = each(members.iter().filter(|_| is_chained), |member| setters(model, member)),
    )
}

const EMPTY_INITIALISER: &str = "    /// No option set.\n    public init() {}\n";

fn initialiser(members: &[Member]) -> String {
    let parameter = |member: &Member| {
        let default = each(member.default, |value| format!(" = {value}"));
        format!("\n        {}: {}{default}", member.label, member.parameter_type)
    };
    let parameters: Vec<_> = members.iter().map(parameter).collect();
    let assignments =
        each(members, |one| format!("        self.{} = {}\n", one.storage, one.stored_argument));
    format!("    public init({}\n    ) {{\n{assignments}    }}\n", parameters.join(","))
}

/// The members that JSON holds, each with its key.
fn keyed(members: &[Member]) -> impl Iterator<Item = (&str, &Member)> {
    members.iter().filter_map(|member| Some((member.key.as_deref()?, member)))
}

fn decoding(definition: &Definition, members: &[Member]) -> String {
    let mut reads = each(keyed(members), |(key, member)| {
        let verb = if member.is_optional { "optional" } else { "required" };
        format!("        self.{} = try fields.{verb}({key:?})\n", member.storage)
    });
    if definition.name == "Failure" {
        reads += "        origin = try fields.cause()\n";
    }
    // An input refuses unknown keys, because a misspelt one could silently drop a safety setting.
    let reader = if definition.input {
        let keys: Vec<_> = keyed(members).map(|(key, _)| key).collect();
        format!("FieldReader(decoder, only: {keys:?})")
    } else {
        "FieldReader(decoder)".into()
    };
    format!(
        "    public init(from decoder: any Decoder) throws {{ try self.init(fields: {reader}) }}

    init(fields: FieldReader) throws {{
{reads}    }}
"
    )
}

fn encoding(definition: &Definition, members: &[Member]) -> String {
    let writes = each(keyed(members), |(key, member)| {
        format!("        try fields.put({key:?}, self.{})\n", member.storage)
    });
    let binding = if writes.is_empty() { "_" } else { "var fields" };
    let body = format!("        {binding} = FieldWriter(encoder)\n{writes}");
    if !definition.takes_store {
        return format!("    public func encode(to encoder: any Encoder) throws {{\n{body}    }}\n");
    }
    let code = members.iter().filter(|member| member.key.is_none()).map(|member| &member.label);
    let mut checks = each(code, |name| format!("        if {name} != nil {{ names.append({name:?}) }}\n"));
    if definition.name == "Options" {
        checks += "        if checkOutput != nil { names.append(\"output\") }\n";
    }
    format!(
        "    /// Throws if an option holds a closure or a store, which an encoder would have to leave out.
    public func encode(to encoder: any Encoder) throws {{
        try encoder.refuse(code: namesOfCode, in: self)
        try encodeData(to: encoder)
    }}

    func encodeData(to encoder: any Encoder) throws {{
{body}    }}

    var namesOfCode: [String] {{
        var names: [String] = []
{checks}        return names
    }}
"
    )
}

/// The method that sets an option on a copy, and the static one that starts a chain.
fn setters(model: &Model, member: &Member) -> String {
    let Member { docs, storage, stored_argument, .. } = member;
    let name = escape(&member.label);
    let plain_type = member.parameter_type.trim_end_matches('?');
    // For an optional parameter, `.none` would mean nil and not the enum's case.
    let parameter_type = if has_case_none(model, plain_type) { plain_type } else { &member.parameter_type };
    format!(
        "
{docs}    public func {name}(_ {name}: {parameter_type}) -> Self {{
        var copy = self
        copy.{storage} = {stored_argument}
        return copy
    }}

{docs}    public static func {name}(_ value: {parameter_type}) -> Self {{ Self().{name}(value) }}
"
    )
}

fn has_case_none(model: &Model, name: &str) -> bool {
    model.definitions.iter().any(|definition| match &definition.shape {
        Shape::Enum(words) => definition.name == name && words.iter().any(|word| word.value == "none"),
        _ => false,
    })
}

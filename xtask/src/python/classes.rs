//! The classes: records and errors.

use super::{
    class_docstring, docstring,
    hints::{Direction, attribute, decode_field, field_hint},
    join,
};
use crate::model::{Definition, Field, Model, Shape, Type};

/// The one field whose type follows from the caller's `schema`.
const STRUCTURED: (&str, &str) = ("QueryResult", "structured");

/// The classes that hold a `QueryResult` as `result`, and so share its type parameter.
const HOLDS_RESULT: &[&str] = &["BatchOutcome", "Tick"];

pub fn record(model: &Model, definition: &Definition, fields: &[Field]) -> String {
    let name = &definition.name;
    let direction = if definition.input { Direction::In } else { Direction::Out };
    let members: Vec<_> = fields.iter().map(|field| Member::new(model, name, field, direction)).collect();
    let is_result = name == STRUCTURED.0;
    let generic =
        if is_result || HOLDS_RESULT.contains(&name.as_str()) { ", Generic[Structured]" } else { "" };
    let tag = model.tag_of(name).map_or(String::new(), |(key, value)| {
        format!(
            "    _tag = ({key:?}, {value:?})\n    {}: ClassVar[Literal[{value:?}]] = {value:?}\n",
            heck::AsSnakeCase(key)
        )
    });
    let names = tuple(members.iter().map(|member| member.name.clone()));
    // The core names the type that parses `structured`, which is no field of the result.
    let hidden = is_result.then(|| "_schema_id".to_owned());
    let slots = tuple(members.iter().map(|member| member.name.clone()).chain(hidden));
    let (declare_hidden, decode_hidden) = match is_result {
        true => ("    _schema_id: int | None\n", "        self._schema_id = data.get(\"schemaId\")\n"),
        false => ("", ""),
    };
    format!(
        "class {name}(Record{generic}):\n{docs}\n    __slots__ = {slots}\n    __match_args__ = {names}\n    \
         _keys = {keys}\n{tag}{declare_hidden}{declarations}{constructor}\n    @staticmethod\n    \
         def _decode(data: Any) -> {name}:\n        self = _new({name})\n{decoding}{decode_hidden}        return self\n",
        docs = class_docstring(definition),
        keys = tuple(fields.iter().map(|field| field.key.clone())),
        declarations = join(&members, "", Member::declaration),
        constructor = constructor(&members, ""),
        decoding = join(fields, "", |field| format!(
            "        self.{} = {}\n",
            attribute(field),
            decode_field(model, field)
        )),
    )
}

pub fn errors(model: &Model) -> String {
    let errors = &model.errors;
    let members: Vec<_> =
        errors.fields.iter().map(|field| Member::new(model, "", field, Direction::Out)).collect();
    let base = format!(
        "class TowlineError(Exception, ErrorRecord):\n{docs}\n    _keys: ClassVar[tuple[str, ...]] = {keys}\n    \
         _fields: ClassVar[tuple[str, ...]] = {names}\n    _cause_id: int | None = None\n    \
         kind: ClassVar[str]\n{declarations}{constructor}",
        docs = docstring(&errors.docs, "    "),
        keys = tuple(errors.fields.iter().map(|field| field.key.clone())),
        names = tuple(members.iter().map(|member| member.name.clone())),
        declarations = join(&members, "", Member::declaration),
        constructor = constructor(&members, "        super().__init__(message)\n"),
    );
    let classes = join(&errors.kinds, "\n\n", |kind| {
        let name = &kind.name;
        let parent = kind.parent.unwrap_or("Towline");
        format!("class {name}Error({parent}Error):\n{}\n    kind = {name:?}\n", docstring(&kind.docs, "    "))
    });
    let rows = join(&errors.kinds, "", |kind| format!("    {0:?}: {0}Error,\n", kind.name));
    let arguments = join(&errors.fields, "", |field| {
        format!("        {}={},\n", attribute(field), decode_field(model, field))
    });
    format!(
        "{base}\n\n{classes}\n\nERRORS: Final[dict[str, type[TowlineError]]] = {{\n{rows}}}\n\n\
         # Tracebacks and pickles then use the public name.\n\
         for _class in (TowlineError, *ERRORS.values()):\n    _class.__module__ = \"towline\"\n\n\n\
         def decode_error(data: Any) -> TowlineError:\n    error = ERRORS[data[\"kind\"]](\n{arguments}    )\n    \
         error._cause_id = data.get(\"causeId\")\n    return error\n"
    )
}

/// The first field may be positional, as in `Deny("read only")`.
fn constructor(members: &[Member], opening: &str) -> String {
    if members.is_empty() {
        return String::new();
    }
    let mut parameters: Vec<_> = members.iter().map(Member::parameter).collect();
    if members.len() > 1 {
        parameters.insert(1, "*".into());
    }
    format!(
        "\n    def __init__(\n        self,\n{}    ) -> None:\n{opening}{}",
        join(parameters, "", |parameter| format!("        {parameter},\n")),
        join(members, "", Member::assignment)
    )
}

fn tuple(words: impl Iterator<Item = String>) -> String {
    let words: Vec<_> = words.map(|word| format!("{word:?}")).collect();
    format!("({}{})", words.join(", "), if words.len() == 1 { "," } else { "" })
}

/// What a field holds when the constructor is not given it.
enum Fallback {
    Required,
    Constant(&'static str),
    /// A mutable value, which is created anew for each instance.
    Fresh(String),
}

impl Fallback {
    fn of(model: &Model, field: &Field) -> Self {
        match &field.kind {
            _ if field.optional => Self::Constant("None"),
            Type::Json | Type::Nullable(_) => Self::Constant("None"),
            Type::Bool => Self::Constant("False"),
            Type::Integer | Type::Float | Type::Duration => Self::Constant("0"),
            Type::String | Type::Path => Self::Constant("\"\""),
            Type::List(_) => Self::Fresh("[]".into()),
            Type::Map(_) => Self::Fresh("{}".into()),
            Type::Named(name) if needs_no_arguments(model, model.get(name)) => {
                Self::Fresh(format!("{name}()"))
            }
            Type::Named(_) | Type::Error => Self::Required,
        }
    }
}

fn needs_no_arguments(model: &Model, definition: &Definition) -> bool {
    let Shape::Struct(fields) = &definition.shape else { return false };
    !definition.input && fields.iter().all(|field| !matches!(Fallback::of(model, field), Fallback::Required))
}

struct Member<'a> {
    name: String,
    hint: String,
    docs: &'a str,
    fallback: Fallback,
}

impl<'a> Member<'a> {
    fn new(model: &Model, owner: &str, field: &'a Field, direction: Direction) -> Self {
        let structured = (owner, field.key.as_str()) == STRUCTURED;
        let mut hint = if structured { "Structured".into() } else { field_hint(model, field, direction) };
        if HOLDS_RESULT.contains(&owner) {
            hint = hint.replace(STRUCTURED.0, "QueryResult[Structured]");
        }
        Self { name: attribute(field), hint, docs: &field.docs, fallback: Fallback::of(model, field) }
    }

    fn declaration(&self) -> String {
        format!("    {}: {}\n{}", self.name, self.hint, docstring(self.docs, "    "))
    }

    fn parameter(&self) -> String {
        let Self { name, hint, .. } = self;
        match &self.fallback {
            _ if hint == "Structured" => format!("{name}: Any = None"),
            Fallback::Required => format!("{name}: {hint}"),
            Fallback::Constant(value) => format!("{name}: {hint} = {value}"),
            Fallback::Fresh(_) => format!("{name}: {hint} | None = None"),
        }
    }

    fn assignment(&self) -> String {
        let name = &self.name;
        match &self.fallback {
            Fallback::Fresh(value) => {
                format!("        self.{name} = {value} if {name} is None else {name}\n")
            }
            _ => format!("        self.{name} = {name}\n"),
        }
    }
}

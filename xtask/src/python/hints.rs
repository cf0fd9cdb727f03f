//! How Python spells a type, and how it reads a value of that type from JSON.

use crate::model::{Definition, Field, Model, Shape, Type};

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Passed to the core, which accepts any sequence, mapping or path.
    In,
    /// From the core.
    Out,
}

const KEYWORDS: &str = "and as assert async await break class continue def del elif else except finally for \
                        from global if import in is lambda nonlocal not or pass raise return try while with yield";

/// The public `Options` is written by hand, on top of the generated fields.
pub fn name(name: &str) -> &str {
    if name == "Options" { "DataOptions" } else { name }
}

pub fn attribute(field: &Field) -> String {
    let name = field.snake_name();
    if KEYWORDS.split(' ').any(|keyword| keyword == name) { name + "_" } else { name }
}

/// Whether a struct becomes a class rather than a `TypedDict`. A variant does, so that it carries its own tag.
pub fn is_class(model: &Model, definition: &Definition) -> bool {
    !definition.input || model.tag_of(&definition.name).is_some()
}

pub fn field_hint(model: &Model, field: &Field, direction: Direction) -> String {
    let hint = hint(model, &field.kind, direction);
    if field.optional && hint != "Any" { hint + " | None" } else { hint }
}

pub fn hint(model: &Model, kind: &Type, direction: Direction) -> String {
    let pick = |input, output| if direction == Direction::In { input } else { output };
    match kind {
        Type::Bool => "bool".into(),
        Type::Integer => "int".into(),
        Type::Float => "float".into(),
        Type::String => "str".into(),
        Type::Path => pick("StrPath", "str").into(),
        Type::Duration => pick("float | timedelta", "float").into(),
        Type::Json => "Any".into(),
        Type::List(item) => format!("{}[{}]", pick("Sequence", "list"), hint(model, item, direction)),
        Type::Map(item) => format!("{}[str, {}]", pick("Mapping", "dict"), hint(model, item, direction)),
        Type::Nullable(inner) => hint(model, inner, direction) + " | None",
        Type::Error => "TowlineError".into(),
        Type::Named(named) if direction == Direction::Out && stays_json(model, model.get(named)) => {
            "Any".into()
        }
        Type::Named(named) => name(named).into(),
    }
}

/// Whether the type has no decoder, and so is returned as plain JSON.
pub fn stays_json(model: &Model, definition: &Definition) -> bool {
    match &definition.shape {
        Shape::Struct(_) => !is_class(model, definition),
        Shape::Untagged(_) => true,
        Shape::Enum(_) | Shape::Tagged { .. } => false,
    }
}

/// An expression that decodes the JSON `value`.
pub fn decode(model: &Model, kind: &Type, value: &str) -> String {
    let changed = |inner: &Type, value: &str| Some(decode(model, inner, value)).filter(|code| code != value);
    let code = match kind {
        Type::Duration => Some(format!("{value} / 1000")),
        Type::Error => Some(format!("decode_error({value})")),
        Type::List(item) => changed(item, "item").map(|item| format!("[{item} for item in {value}]")),
        Type::Map(item) => {
            changed(item, "item").map(|item| format!("{{key: {item} for key, item in {value}.items()}}"))
        }
        Type::Nullable(inner) => {
            changed(inner, value).map(|inner| format!("None if {value} is None else {inner}"))
        }
        Type::Named(name) => match &model.get(name).shape {
            Shape::Struct(_) if is_class(model, model.get(name)) => Some(format!("{name}._decode({value})")),
            Shape::Tagged { .. } => Some(format!("{}({value})", super::names::decoder(name))),
            _ => None,
        },
        _ => None,
    };
    code.unwrap_or_else(|| value.into())
}

pub fn decode_field(model: &Model, field: &Field) -> String {
    if field.optional {
        decode(model, &Type::Nullable(Box::new(field.kind.clone())), &format!("data.get({:?})", field.key))
    } else {
        decode(model, &field.kind, &format!("data[{:?}]", field.key))
    }
}

//! The top-level Python names that each definition declares and uses. Imports and the package's index follow from these.

use heck::ToSnakeCase;

use super::{
    generated_fields,
    hints::{self, Direction},
};
use crate::model::{Definition, Model, Shape, Type};

/// The function that decodes a tagged union.
pub fn decoder(union: &str) -> String {
    format!("decode_{}", union.to_snake_case())
}

/// The table of a tagged union's decoders, by tag.
pub fn decoder_table(union: &str) -> String {
    format!("{}_DECODERS", union.to_snake_case().to_uppercase())
}

/// The names that a definition's code declares, in order.
pub fn defined_by(definition: &Definition) -> Vec<String> {
    let name = &definition.name;
    match definition.shape {
        Shape::Tagged { .. } => vec![name.clone(), decoder_table(name), decoder(name)],
        _ => vec![hints::name(name).into()],
    }
}

/// The names that the code for errors declares, in order.
pub fn defined_for_errors(model: &Model) -> Vec<String> {
    let mut names = vec!["TowlineError".to_owned()];
    names.extend(model.errors.kinds.iter().map(|kind| format!("{}Error", kind.name)));
    names.extend(["ERRORS".into(), "decode_error".into()]);
    names
}

/// The generated names that a definition's code refers to.
pub fn used_by(model: &Model, definition: &Definition) -> Vec<String> {
    let mut names = Vec::new();
    match &definition.shape {
        Shape::Struct(fields) if hints::is_class(model, definition) => {
            let direction = if definition.input { Direction::In } else { Direction::Out };
            for field in fields {
                names.extend(in_hint(model, &field.kind, direction));
                names.extend(in_decoding(model, &field.kind));
            }
        }
        Shape::Struct(fields) => {
            for field in generated_fields(definition, fields) {
                names.extend(in_hint(model, &field.kind, Direction::In));
            }
        }
        Shape::Untagged(kinds) => {
            names.extend(kinds.iter().filter_map(|kind| in_hint(model, kind, Direction::In)));
        }
        Shape::Tagged { .. } | Shape::Enum(_) => {
            names.extend(definition.parts().into_iter().map(String::from))
        }
    }
    names
}

/// The generated name in a type's annotation.
fn in_hint(model: &Model, kind: &Type, direction: Direction) -> Option<String> {
    match kind.element() {
        Type::Path if direction == Direction::In => Some("StrPath".into()),
        Type::Error => Some("TowlineError".into()),
        Type::Named(name) if direction == Direction::In || !hints::stays_json(model, model.get(name)) => {
            Some(hints::name(name).into())
        }
        _ => None,
    }
}

/// The function that decodes a type. A class has its own method for that, and is already named by its annotation.
fn in_decoding(model: &Model, kind: &Type) -> Option<String> {
    match kind.element() {
        Type::Error => Some("decode_error".into()),
        Type::Named(name) if matches!(model.get(name).shape, Shape::Tagged { .. }) => Some(decoder(name)),
        _ => None,
    }
}

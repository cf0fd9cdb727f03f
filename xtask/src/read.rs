//! Reads the catalog's JSON Schemas into the model. It panics on a schema that the model cannot represent.

use heck::ToUpperCamelCase;
use serde_json::Value;
use towline::JsonObject;

use crate::model::{Definition, ErrorKind, Errors, Field, Model, Shape, Type, Variant, Word};

pub fn model(catalog: &JsonObject) -> Model {
    let mut definitions = Vec::new();
    for (name, schema) in catalog.iter().filter(|(name, _)| !matches!(name.as_str(), "Error" | "Failure")) {
        define(name, schema, None, &mut definitions);
    }
    Model { definitions, errors: errors(&catalog["Error"], &catalog["Failure"]) }
}

fn define(name: &str, schema: &Value, tag: Option<&str>, definitions: &mut Vec<Definition>) {
    let choices = list(&schema["oneOf"]);
    let shape = if schema["type"] == "object" {
        Shape::Struct(fields(schema, tag))
    } else if schema["enum"].is_array() || choices.first().is_some_and(|choice| choice["type"] == "string") {
        Shape::Enum(words(schema))
    } else if let Some(first) = choices.first() {
        let tag = tag_key(first).unwrap_or_else(|| panic!("the union `{name}` needs a tag"));
        let variants = choices.iter().map(|choice| variant(choice, tag, definitions)).collect();
        Shape::Tagged { tag: tag.into(), variants }
    } else if let Some(choices) = schema["anyOf"].as_array() {
        Shape::Untagged(choices.iter().map(|choice| kind(choice, schema["x-path"] == true)).collect())
    } else {
        panic!("cannot read the type `{name}`: {schema}")
    };
    assert!(definitions.iter().all(|other| other.name != name), "two types are called `{name}`");
    definitions.push(Definition {
        name: name.into(),
        docs: docs(schema),
        input: schema["x-input"] == true,
        takes_store: schema["x-session-store"] == true,
        shape,
    });
}

fn tag_key(variant: &Value) -> Option<&str> {
    let mut properties = variant["properties"].as_object()?.iter();
    properties.find(|(_, property)| property["const"].is_string()).map(|(key, _)| key.as_str())
}

/// schemars inlines a variant that refuses unknown fields, so such a variant is named after its tag.
fn variant(schema: &Value, key: &str, definitions: &mut Vec<Definition>) -> Variant {
    let tag = text(&schema["properties"][key]["const"]);
    let name = reference(schema).map(String::from).unwrap_or_else(|| {
        let name = tag.to_upper_camel_case();
        define(&name, schema, Some(key), definitions);
        name
    });
    Variant { tag, name }
}

fn words(schema: &Value) -> Vec<Word> {
    let plain = list(&schema["enum"]).iter().map(|value| Word { value: text(value), docs: String::new() });
    let documented = schema.get("const").map(|value| Word { value: text(value), docs: docs(schema) });
    plain.chain(documented).chain(list(&schema["oneOf"]).iter().flat_map(words)).collect()
}

fn fields(schema: &Value, tag: Option<&str>) -> Vec<Field> {
    let properties = schema["properties"].as_object().into_iter().flatten();
    let field = |(key, property): (&String, &Value)| {
        let (kind, nullable) = match kind(property, property["x-path"] == true) {
            Type::Nullable(inner) => (*inner, true),
            plain => (plain, false),
        };
        let optional = nullable || !list(&schema["required"]).iter().any(|name| name == key);
        Field { key: key.clone(), docs: docs(property), kind, optional }
    };
    properties.filter(|(key, _)| Some(key.as_str()) != tag).map(field).collect()
}

fn kind(schema: &Value, paths: bool) -> Type {
    if let Some(name) = reference(schema) {
        return if name == "Error" { Type::Error } else { Type::Named(name.into()) };
    }
    match list(&schema["anyOf"]) {
        [] => {}
        [inner, null] if null["type"] == "null" => return Type::Nullable(Box::new(kind(inner, paths))),
        _ => panic!("a union needs a name: {schema}"),
    }
    let names = list(&schema["type"]);
    let plain = match names.first().unwrap_or(&schema["type"]).as_str() {
        None => Type::Json,
        Some("boolean") => Type::Bool,
        Some("integer") => Type::Integer,
        Some("number") if schema["x-duration"] == true => Type::Duration,
        Some("number") => Type::Float,
        Some("string") if paths => Type::Path,
        Some("string") => Type::String,
        Some("array") if schema["prefixItems"].is_null() => {
            Type::List(Box::new(kind(&schema["items"], paths)))
        }
        Some("object") if schema["properties"].is_null() => {
            Type::Map(Box::new(kind(&schema["additionalProperties"], paths)))
        }
        Some(_) => panic!("a struct needs a name, and a tuple needs to be a struct: {schema}"),
    };
    if names.iter().any(|name| name == "null") { Type::Nullable(Box::new(plain)) } else { plain }
}

fn errors(union: &Value, failure: &Value) -> Errors {
    let kind = |variant: &Value| {
        let name = text(&variant["properties"]["kind"]["const"]);
        let parent = matches!(name.as_str(), "Auth" | "RateLimit").then_some("Api");
        ErrorKind { name, docs: docs(variant), parent }
    };
    Errors {
        docs: docs(union),
        fields: fields(failure, None),
        kinds: list(&union["oneOf"]).iter().map(kind).collect(),
    }
}

fn reference(schema: &Value) -> Option<&str> {
    schema["$ref"].as_str()?.strip_prefix("#/$defs/")
}

fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().into()
}

fn docs(schema: &Value) -> String {
    text(&schema["description"])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn field<'a>(model: &'a Model, name: &str, key: &str) -> &'a Field {
        let Shape::Struct(fields) = &model.get(name).shape else { panic!("`{name}` is not a struct") };
        fields.iter().find(|field| field.key == key).unwrap()
    }

    #[test]
    fn fields_keep_their_meaning() {
        let model = model(&towline::catalog());
        let timeout = field(&model, "Options", "stallTimeoutMs");
        assert_eq!((&timeout.kind, timeout.snake_name().as_str()), (&Type::Duration, "stall_timeout"));
        assert_eq!(field(&model, "QueryResult", "durationMs").camel_name(), "durationMs");
        assert_eq!(field(&model, "Options", "additionalDirs").kind, Type::List(Box::new(Type::Path)));
        let removable = Type::Nullable(Box::new(Type::String));
        assert_eq!(field(&model, "Options", "env").kind, Type::Map(Box::new(removable)));
        assert_eq!(field(&model, "Tick", "error").kind, Type::Error);
        assert!(field(&model, "Tick", "error").optional && !field(&model, "Tick", "index").optional);
    }

    #[test]
    fn every_variant_is_a_named_struct() {
        let model = model(&towline::catalog());
        assert_eq!(model.tag_of("QueryResult"), Some(("type", "result")));
        assert_eq!(model.tag_of("Deny"), Some(("behavior", "deny")));
        assert!(model.get("Deny").input && !model.get("QueryResult").input);
        assert!(matches!(&model.get("Paths").shape, Shape::Untagged(kinds) if kinds[0] == Type::Path));
    }
}

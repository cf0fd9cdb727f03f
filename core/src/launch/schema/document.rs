//! A normalised schema, and the ways to walk one.

use std::collections::HashSet;

use serde_json::Value;

use crate::{encoding::order, types::JsonObject};

/// Keywords whose value is one schema.
pub(super) const SINGLE: &[&str] = &[
    "items",
    "contains",
    "unevaluatedItems",
    "additionalProperties",
    "unevaluatedProperties",
    "propertyNames",
    "not",
    "if",
    "then",
    "else",
];
/// Keywords whose value is a list of schemas.
pub(super) const LISTED: &[&str] = &["prefixItems", "allOf", "anyOf", "oneOf"];
/// Keywords whose value maps names to schemas.
pub(super) const NAMED: &[&str] = &["properties", "patternProperties", "dependentSchemas"];

/// Keywords whose schemas describe the value itself, and not a part of it.
const IN_PLACE: &[&str] = &["allOf", "anyOf", "oneOf", "if", "then", "else", "dependentSchemas"];

/// What precedes the name in a reference to a definition.
pub(super) const DEFINITIONS: &str = "#/$defs/";

/// A schema in JSON Schema 2020-12, in which each `$ref` is `#` or names one of `definitions`.
#[derive(Clone)]
pub(super) struct Document {
    pub root: Value,
    pub definitions: JsonObject,
    /// The schema came from a type of the host's, which checks patterns and formats by its own rules.
    pub is_host_validated: bool,
}

impl Document {
    /// The root and each definition.
    pub fn parts(&self) -> impl Iterator<Item = &Value> {
        std::iter::once(&self.root).chain(self.definitions.values())
    }

    /// Calls `change` on every schema that is an object, inner ones first.
    pub fn rewrite(&mut self, mut change: impl FnMut(&mut Value)) {
        rewrite(&mut self.root, &mut change);
        for definition in self.definitions.values_mut() {
            rewrite(definition, &mut change);
        }
    }

    /// As one JSON Schema.
    pub fn into_value(mut self) -> Value {
        for (name, definition) in self.definitions {
            self.root["$defs"][name] = definition;
        }
        self.root
    }

    /// What the `$ref` of `schema` points to.
    pub fn target(&self, schema: &Value) -> Option<&Value> {
        match schema["$ref"].as_str()?.split_once("/$defs/") {
            Some((_, name)) => self.definitions.get(name),
            None => Some(&self.root),
        }
    }

    /// The references and branches of `schema`.
    pub fn in_place<'a>(&'a self, schema: &'a Value) -> Vec<&'a Value> {
        let mut found = subschemas(schema, |keyword| IN_PLACE.contains(&keyword));
        found.extend(self.target(schema));
        found
    }

    /// `schemas` with all their references and branches, each once: whatever may describe the same value.
    ///
    /// Following every branch of a union at once, as a set, keeps a walk over a value linear.
    pub fn expand<'a>(&'a self, mut schemas: Vec<&'a Value>) -> Vec<&'a Value> {
        let mut seen = HashSet::new();
        let mut found = Vec::new();
        schemas.reverse();
        while let Some(schema) = schemas.pop() {
            if seen.insert(std::ptr::from_ref(schema)) {
                found.push(schema);
                schemas.extend(self.in_place(schema).into_iter().rev());
            }
        }
        found
    }

    /// What may describe the field `key` of an object that `schemas` describe.
    pub fn for_key<'a>(&'a self, schemas: &[&'a Value], key: &str) -> Vec<&'a Value> {
        let is_for_other_keys = |keyword: &str| {
            ["patternProperties", "additionalProperties", "unevaluatedProperties"].contains(&keyword)
        };
        let inner = schemas.iter().flat_map(|schema| match schema["properties"].get(key) {
            Some(property) => vec![property],
            None => subschemas(schema, is_for_other_keys),
        });
        self.expand(inner.collect())
    }

    /// What may describe an item of an array that `schemas` describe.
    pub fn for_item<'a>(&'a self, schemas: &[&'a Value], index: usize) -> Vec<&'a Value> {
        let is_for_other_items = |keyword: &str| ["items", "contains", "unevaluatedItems"].contains(&keyword);
        let inner = schemas.iter().flat_map(|schema| match schema["prefixItems"].get(index) {
            Some(member) => vec![member],
            None => subschemas(schema, is_for_other_items),
        });
        self.expand(inner.collect())
    }
}

/// The schemas directly inside `schema`, under the keywords that `is_wanted` picks.
pub(super) fn subschemas(schema: &Value, is_wanted: impl Fn(&str) -> bool) -> Vec<&Value> {
    let mut found = Vec::new();
    for (keyword, value) in fields(schema).filter(|(keyword, _)| is_wanted(keyword)) {
        match value {
            Value::Array(list) if LISTED.contains(&keyword) => found.extend(list),
            Value::Object(named) if NAMED.contains(&keyword) => found.extend(named.values()),
            _ if SINGLE.contains(&keyword) => found.push(value),
            _ => {}
        }
    }
    found
}

/// `schema` and all that is written inside it. References are not followed.
pub(super) fn descendants(schema: &Value) -> Vec<&Value> {
    let mut found = vec![schema];
    let mut next = 0;
    while let Some(schema) = found.get(next) {
        found.extend(subschemas(schema, |_| true));
        next += 1;
    }
    found
}

fn rewrite(schema: &mut Value, change: &mut impl FnMut(&mut Value)) {
    let Value::Object(keywords) = schema else { return };
    for (keyword, value) in keywords {
        let keyword = keyword.as_str();
        let inner = match value {
            Value::Array(list) => list.iter_mut().filter(|_| LISTED.contains(&keyword)).collect(),
            _ if SINGLE.contains(&keyword) => vec![value],
            Value::Object(named) if NAMED.contains(&keyword) => named.values_mut().collect(),
            _ => Vec::new(),
        };
        for inner in inner {
            rewrite(inner, change);
        }
    }
    change(schema);
}

/// The fields of an object, and nothing for any other value.
pub(super) fn fields(value: &Value) -> impl Iterator<Item = (&str, &Value)> {
    value.as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field))
}

/// The items of an array, and nothing for any other value.
pub(super) fn items(value: &Value) -> &[Value] {
    value.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// The types that `schemas` name, each once.
pub(super) fn types<'a>(schemas: &[&'a Value]) -> Vec<&'a str> {
    let mut found = Vec::new();
    for schema in schemas {
        let listed = items(&schema["type"]).iter().filter_map(Value::as_str);
        for name in listed.chain(schema["type"].as_str()) {
            if !found.contains(&name) {
                found.push(name);
            }
        }
    }
    found
}

pub(super) fn remove(schema: &mut Value, keyword: &str) -> Option<Value> {
    order::remove(schema.as_object_mut()?, keyword)
}

/// A key as one step of a JSON pointer.
pub(super) fn pointer_step(key: &str) -> String {
    key.replace('~', "~0").replace('/', "~1")
}

//! The copy of a schema that the model is shown.
//!
//! The API wants JSON Schema 2020-12 with plain keys. For an answer the CLI also compiles the schema as strict
//! draft 7, and drops it in silence if that fails. What either would refuse is not lost: it moves to the
//! description, or to a definition that the description points to, where the model reads it and no validator does.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::{
    document::{Document, descendants, fields, items, remove, subschemas, types},
    keys::Keys,
    pattern::is_portable,
};
use crate::encoding::order;

/// The definition that holds what was set aside. No other definition has a dash in its name.
const OTHER_RULES: &str = "other-rules";

const BRANCHING: [&str; 3] = ["anyOf", "oneOf", "allOf"];

/// Keywords that the CLI does not know, or that would refuse a right value once their schemas allow more.
const NOT_FOR_CLI: &[&str] = &[
    "prefixItems",
    "contains",
    "minContains",
    "maxContains",
    "unevaluatedItems",
    "patternProperties",
    "unevaluatedProperties",
    "dependentRequired",
    "dependentSchemas",
    "not",
    "if",
    "then",
    "else",
];

/// Every JavaScript object has these, so the CLI takes them as given even when they are not.
const INHERITED_KEYS: &[&str] = &[
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

pub(super) fn for_tool(source: &Document, keys: &Keys) -> Value {
    let mut document = for_api(source, keys);
    flatten_root(&mut document);
    document.root["type"] = "object".into();
    document.into_value()
}

/// `root` is the reference to where the result will stand in the whole schema.
pub(super) fn for_answer(source: &Document, keys: &Keys, root: &str) -> Value {
    let mut document = for_api(source, keys);
    // First, because `rewrite` does not reach what has been set aside.
    document.rewrite(|schema| {
        if let Some(reference) = schema["$ref"].as_str() {
            schema["$ref"] = reference.replacen('#', root, 1).into();
        }
    });
    let exact = document.clone();
    document.rewrite(|schema| {
        if source.is_host_validated {
            describe_pattern(schema);
        }
        if !keys.is_empty() {
            allow_own_keys(keys, schema);
        }
        loosen_branches(&exact, schema);
        loosen(schema);
    });
    document.into_value()
}

fn for_api(source: &Document, keys: &Keys) -> Document {
    let mut document = source.clone();
    if !keys.is_empty() {
        // Two passes, because the values are renamed by the schema's own keys.
        document.rewrite(|schema| rename_values(source, keys, schema));
        document.rewrite(|schema| rename_properties(keys, schema));
    }
    document.rewrite(|schema| {
        if schema["pattern"].as_str().is_some_and(|pattern| !is_portable(pattern)) {
            describe_pattern(schema);
        }
        describe_key_patterns(schema);
    });
    document
}

fn rename_values(source: &Document, keys: &Keys, schema: &mut Value) {
    for keyword in ["const", "default", "enum", "examples"] {
        let Some(mut value) = schema.get(keyword).cloned() else { continue };
        match &mut value {
            Value::Array(list) if matches!(keyword, "enum" | "examples") => {
                for item in list {
                    keys.rename(source, schema, item);
                }
            }
            single => keys.rename(source, schema, single),
        }
        schema[keyword] = value;
    }
}

fn rename_properties(keys: &Keys, schema: &mut Value) {
    let rename_list = |list: &mut Value| {
        *list = items(list).iter().filter_map(Value::as_str).map(|key| keys.name(key)).collect();
    };
    for keyword in ["required", order::OF_PROPERTIES] {
        if let Some(list) = schema.get_mut(keyword) {
            rename_list(list);
        }
    }
    for keyword in ["properties", "dependentRequired", "dependentSchemas"] {
        let Some(Value::Object(named)) = schema.get_mut(keyword) else { continue };
        for (key, mut inner) in std::mem::take(named) {
            let name = keys.name(&key);
            if keyword == "dependentRequired" {
                rename_list(&mut inner);
            }
            if keyword == "properties" && name != key {
                add_note(&mut inner, &format!("This is the field {}.", json!(key)));
            }
            named.insert(name.into(), inner);
        }
    }
}

fn describe_pattern(schema: &mut Value) {
    if let Some(Value::String(pattern)) = remove(schema, "pattern") {
        add_note(schema, &format!("Must match the regular expression {pattern}"));
    }
}

/// A key of `patternProperties` that is not portable cannot stay, so its schema joins those of the other keys.
fn describe_key_patterns(schema: &mut Value) {
    if fields(&schema["patternProperties"]).all(|(pattern, _)| is_portable(pattern)) {
        return;
    }
    let Some(Value::Object(patterns)) = remove(schema, "patternProperties") else { return };
    let mut choices = Vec::new();
    for (pattern, mut inner) in patterns {
        add_note(&mut inner, &format!("For keys that match the regular expression {pattern}"));
        choices.push(inner);
    }
    choices.push(remove(schema, "additionalProperties").unwrap_or(json!({})));
    schema["additionalProperties"] = json!({"anyOf": choices});
}

/// The API refuses branches at the root of a tool's schema, and a model looks there for the arguments.
fn flatten_root(document: &mut Document) {
    let mut choices = Vec::<(String, Vec<Value>)>::new();
    let mut noted_order = Vec::new();
    for schema in document.expand(vec![&document.root]) {
        noted_order.extend_from_slice(items(&schema[order::OF_PROPERTIES]));
        for (key, property) in fields(&schema["properties"]) {
            match choices.iter_mut().find(|(known, _)| known == key) {
                Some((_, list)) if list.contains(property) => {}
                Some((_, list)) => list.push(property.clone()),
                None => choices.push((key.into(), vec![property.clone()])),
            }
        }
    }
    if !noted_order.is_empty() {
        document.root[order::OF_PROPERTIES] = noted_order.into();
    }
    let own = document.root["properties"].clone();
    if BRANCHING.iter().chain(&["$ref"]).any(|keyword| document.root.get(keyword).is_some()) {
        for (key, mut list) in choices.into_iter().filter(|(key, _)| own.get(key).is_none()) {
            document.root["properties"][key] =
                if list.len() == 1 { list.remove(0) } else { json!({"anyOf": list}) };
        }
    }
    for keyword in BRANCHING {
        set_aside(&mut document.root, keyword);
    }
}

/// Lets an answer through the CLI with either spelling of a key, as a tool's arguments get through.
fn allow_own_keys(keys: &Keys, schema: &mut Value) {
    set_aside(schema, "propertyNames");
    if fields(&schema["properties"]).any(|(name, _)| keys.is_new(name)) {
        set_aside(schema, "additionalProperties");
    }
    let required = items(&schema["required"]).iter().filter_map(Value::as_str).map(str::to_owned);
    let (renamed, plain): (Vec<_>, Vec<_>) = required.partition(|name| keys.is_new(name));
    if renamed.is_empty() {
        return;
    }
    set_aside(schema, "required");
    schema["required"] = json!(plain);
    for name in renamed {
        if let Some(property) = schema.get_mut("properties").and_then(|properties| properties.get_mut(name)) {
            add_note(property, "It is required.");
        }
    }
}

/// Leaves only what the CLI takes, in a form that allows every value that the schema does.
fn loosen(schema: &mut Value) {
    // These two mean "all the rest", which is more once their neighbour has gone.
    if schema.get("prefixItems").is_some() {
        set_aside(schema, "items");
    }
    if schema.get("patternProperties").is_some() {
        set_aside(schema, "additionalProperties");
    }
    for keyword in NOT_FOR_CLI {
        set_aside(schema, keyword);
    }
    // Older CLIs divide in floating point, where 19.99 is no multiple of 0.01.
    if schema["multipleOf"].as_f64().is_some_and(|step| step.fract() != 0.0) {
        set_aside(schema, "multipleOf");
    }
    if schema["enum"].as_array().is_some_and(|choices| choices.is_empty() || has_repeats(choices)) {
        set_aside(schema, "enum");
    }
    for key in INHERITED_KEYS {
        let is_required = items(&schema["required"]).iter().any(|name| name == key);
        let property = schema.get_mut("properties").and_then(|properties| properties.get_mut(key));
        if let Some(property) = property.filter(|_| !is_required) {
            *property = json!({"allOf": [property.take()]});
            set_aside(property, "allOf");
        }
    }
}

/// As JavaScript sees them, in which 1 and 1.0 are one number.
fn has_repeats(choices: &[Value]) -> bool {
    let mut seen = std::collections::HashSet::new();
    !choices.iter().all(|choice| seen.insert(choice.as_f64().map_or_else(|| choice.clone(), Value::from)))
}

fn loosen_branches(document: &Document, schema: &mut Value) {
    for keyword in BRANCHING {
        if !has_overlapping_branches(document, items(&schema[keyword])) {
            continue;
        }
        // Without a type, a model tends to write an object as a string.
        let mut ends = document.expand(items(&schema[keyword]).iter().collect());
        ends.retain(|end| end.get("type").is_some() || document.in_place(end).is_empty());
        if schema.get("type").is_none() && ends.iter().all(|end| end.get("type").is_some()) {
            schema["type"] = json!(types(&ends));
        }
        set_aside(schema, keyword);
    }
    // Branches that allow more than they did may no longer exclude each other.
    if schema.get("anyOf").is_some() {
        set_aside(schema, "oneOf");
    } else if let Some(branches) = remove(schema, "oneOf") {
        schema["anyOf"] = branches;
    }
}

/// Whether two branches lead into the same part of a value, and on through references from there.
/// The CLI tries every branch at every level, so it would take exponential time and memory.
fn has_overlapping_branches(document: &Document, branches: &[Value]) -> bool {
    let mut branches_by_part = HashMap::<Part, usize>::new();
    for branch in branches {
        let mut parts = deep_parts(document, branch);
        parts.sort_unstable();
        parts.dedup();
        for part in parts {
            *branches_by_part.entry(part).or_default() += 1;
        }
    }
    let for_any_key = branches_by_part.get(&Part::AnyKey).copied().unwrap_or_default();
    branches_by_part.iter().any(|(part, count)| match part {
        Part::Key(_) => count + for_any_key > 1,
        Part::AnyKey | Part::Item => *count > 1,
    })
}

#[derive(PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Part<'a> {
    Key(&'a str),
    AnyKey,
    Item,
}

/// The parts of a value for which `branch` has a reference that leads to another.
fn deep_parts<'a>(document: &'a Document, branch: &'a Value) -> Vec<Part<'a>> {
    let has_reference = |schema: &Value| descendants(schema).iter().any(|inner| inner.get("$ref").is_some());
    let is_deep = |schema: &Value| {
        descendants(schema).into_iter().filter_map(|inner| document.target(inner)).any(has_reference)
    };
    let mut parts = Vec::new();
    for schema in document.expand(vec![branch]) {
        let deep_properties = fields(&schema["properties"]).filter(|(_, property)| is_deep(property));
        parts.extend(deep_properties.map(|(key, _)| Part::Key(key)));
        for (keyword, part) in [("additionalProperties", Part::AnyKey), ("items", Part::Item)] {
            if subschemas(schema, |found| found == keyword).into_iter().any(is_deep) {
                parts.push(part);
            }
        }
    }
    parts
}

/// Moves a keyword to where the model reads it and no validator does.
fn set_aside(schema: &mut Value, keyword: &str) {
    let Some(value) = remove(schema, keyword) else { return };
    if schema.get("$defs").is_none() {
        add_note(schema, &format!("Must also meet the schema under `$defs.{OTHER_RULES}` here."));
    }
    schema["$defs"][OTHER_RULES][keyword] = value;
}

fn add_note(schema: &mut Value, note: &str) {
    if *schema == true {
        *schema = json!({});
    }
    if schema.is_object() {
        schema["description"] = match schema["description"].as_str() {
            Some(description) => format!("{description}\n{note}").into(),
            None => note.into(),
        };
    }
}

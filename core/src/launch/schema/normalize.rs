//! From a schema in any dialect to a `Document`.

use std::collections::{HashMap, HashSet, VecDeque};

use referencing::{Draft, Registry, Resolved, Resolver};
use serde_json::{Value, json};

use super::{
    document::{DEFINITIONS, Document, LISTED, NAMED, SINGLE, fields},
    pattern::with_plain_dashes,
};
use crate::{encoding::order, types::JsonObject};

/// A binding sets this at the root of a schema that it derived from a type with validators of its own.
pub(super) const HOST_VALIDATED: &str = "x-host-validated";

const BASE_URI: &str = "json-schema:///";

const ANNOTATIONS: &[&str] =
    &["title", "description", "default", "examples", "deprecated", order::OF_PROPERTIES];

/// Keywords that hold no schema. Any keyword that is not known is dropped.
const ASSERTIONS: &[&str] = &[
    "type",
    "enum",
    "const",
    "required",
    "dependentRequired",
    "format",
    "contentEncoding",
    "contentMediaType",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "minContains",
    "maxContains",
    "uniqueItems",
    "minProperties",
    "maxProperties",
];

pub(super) fn normalize(source: &Value) -> Result<Document, String> {
    let draft = dialect(source)?;
    let document = convert(source, draft).map_err(|problem| problem.to_string())?;
    for part in document.parts() {
        let reached = document.expand(document.in_place(part));
        if reached.iter().any(|schema| std::ptr::eq(*schema, part)) {
            return Err("a `$ref` leads back to itself, with no property or item on the way".into());
        }
    }
    Ok(document)
}

/// The draft in which the schema is valid: the one that it names, 2020-12 by default, or else 7.
fn dialect(source: &Value) -> Result<Draft, String> {
    let draft = match Draft::Draft202012.detect(source) {
        Draft::Unknown => Draft::Draft202012,
        known => known,
    };
    let verdict = match draft {
        Draft::Draft4 => jsonschema::draft4::meta::validate(source),
        Draft::Draft6 => jsonschema::draft6::meta::validate(source),
        Draft::Draft7 => jsonschema::draft7::meta::validate(source),
        Draft::Draft201909 => jsonschema::draft201909::meta::validate(source),
        _ => jsonschema::draft202012::meta::validate(source),
    };
    match verdict {
        Ok(()) => Ok(draft),
        Err(_) if jsonschema::draft7::meta::is_valid(source) => Ok(Draft::Draft7),
        Err(problem) => Err(format!("#{}: {}", problem.instance_path(), problem.masked())),
    }
}

fn convert(source: &Value, draft: Draft) -> Result<Document, referencing::Error> {
    let registry =
        Registry::new().draft(draft).add(BASE_URI, draft.create_resource_ref(source))?.prepare()?;
    let resolver = registry.resolver(referencing::uri::from_str(BASE_URI)?);
    let mut converter = Converter::default();
    converter.references.insert(std::ptr::from_ref(source), "#".into());
    let root = converter.nested(source, &resolver, draft)?;
    let mut definitions = JsonObject::new();
    // A queue and not recursion, so that a long chain of references cannot overflow the stack.
    while let Some((name, target)) = converter.pending.pop_front() {
        let (schema, resolver, draft) = target.into_inner();
        definitions.insert(name, converter.schema(schema, &resolver, draft)?);
    }
    Ok(Document { root, definitions, is_host_validated: source[HOST_VALIDATED] == true })
}

#[derive(Default)]
struct Converter<'a> {
    /// The new `$ref` of each target, by the target's address in the source.
    references: HashMap<*const Value, String>,
    names: HashSet<String>,
    pending: VecDeque<(String, Resolved<'a>)>,
}

type Converted = Result<Value, referencing::Error>;

impl<'a> Converter<'a> {
    /// A schema whose `$id`, if it has one, the resolver has not seen yet.
    fn nested(&mut self, source: &Value, resolver: &Resolver<'a>, draft: Draft) -> Converted {
        let resolver = resolver.in_subresource(draft.create_resource_ref(source))?;
        self.schema(source, &resolver, draft)
    }

    fn schema(&mut self, source: &Value, resolver: &Resolver<'a>, draft: Draft) -> Converted {
        if !source.is_object() {
            return Ok(source.clone());
        }
        let ignores_siblings = draft <= Draft::Draft7 && source.get("$ref").is_some();
        let mut schema = json!({});
        for (keyword, value) in fields(source) {
            if ignores_siblings && keyword != "$ref" && !ANNOTATIONS.contains(&keyword) {
                continue;
            }
            match (modern_name(keyword, source), value) {
                ("$ref" | "$dynamicRef" | "$recursiveRef", Value::String(reference)) => {
                    let target = match keyword {
                        "$dynamicRef" => resolver.lookup_dynamic_ref(reference)?,
                        "$recursiveRef" => resolver.lookup_recursive_ref()?,
                        _ => resolver.lookup(reference)?,
                    };
                    schema["$ref"] = self.reference(reference, target).into();
                }
                ("dependencies", Value::Object(named)) => {
                    for (name, needed) in named {
                        if needed.is_array() {
                            schema["dependentRequired"][name] = needed.clone();
                        } else {
                            schema["dependentSchemas"][name] = self.nested(needed, resolver, draft)?;
                        }
                    }
                }
                ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) => {}
                ("pattern", Value::String(pattern)) => schema["pattern"] = with_plain_dashes(pattern).into(),
                (keyword, Value::Array(list)) if LISTED.contains(&keyword) => {
                    let list = list.iter().map(|inner| self.nested(inner, resolver, draft));
                    schema[keyword] = list.collect::<Result<_, _>>()?;
                }
                (keyword, Value::Object(named)) if NAMED.contains(&keyword) => {
                    schema[keyword] = json!({});
                    for (name, inner) in named {
                        schema[keyword][name] = self.nested(inner, resolver, draft)?;
                    }
                }
                (keyword, _) if SINGLE.contains(&keyword) => {
                    schema[keyword] = self.nested(value, resolver, draft)?;
                }
                (keyword, _) if ASSERTIONS.contains(&keyword) || ANNOTATIONS.contains(&keyword) => {
                    schema[keyword] = value.clone();
                }
                _ => {}
            }
        }
        Ok(schema)
    }

    /// The `$ref` that stands for `target`, which becomes a definition named after the end of `written`.
    fn reference(&mut self, written: &str, target: Resolved<'a>) -> String {
        let address = std::ptr::from_ref(target.contents());
        if let Some(reference) = self.references.get(&address) {
            return reference.clone();
        }
        let last_step = written.rsplit(['/', '#']).next().unwrap_or_default();
        let mut name = last_step.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        while name.is_empty() || !self.names.insert(name.clone()) {
            name = format!("{name}_{}", self.names.len());
        }
        let reference = format!("{DEFINITIONS}{name}");
        self.references.insert(address, reference.clone());
        self.pending.push_back((name, target));
        reference
    }
}

/// What 2020-12 calls a keyword of an older draft.
fn modern_name<'a>(keyword: &'a str, schema: &Value) -> &'a str {
    match keyword {
        "items" if schema["items"].is_array() => "prefixItems",
        "additionalItems" if schema["items"].is_array() => "items",
        "minimum" if schema["exclusiveMinimum"] == true => "exclusiveMinimum",
        "maximum" if schema["exclusiveMaximum"] == true => "exclusiveMaximum",
        _ => keyword,
    }
}

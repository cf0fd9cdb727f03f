//! JSON Schemas: what the model is shown of one, and checking the value that comes back.
//!
//! A schema of any dialect is first normalised to a `Document`. The model gets a copy that the CLI and the API
//! both accept, which may allow more than the original. The value is therefore always checked here.

mod check;
mod document;
mod keys;
mod normalize;
mod numbers;
mod offer;
mod pattern;
#[cfg(test)]
mod tests;

use std::{
    collections::HashMap,
    sync::{Arc, OnceLock},
};

use parking_lot::Mutex;
use serde_json::{Value, json};

use self::{check::Checker, document::Document, keys::Keys};
use crate::{
    encoding::order::Ordered,
    system::runtime::PerProcess,
    types::{Error, Result},
};

/// How many levels of JSON a schema may have. A nested object takes two.
const MAX_DEPTH: usize = 100;

/// How much schema text is kept compiled. Past it the cache starts afresh.
const CACHE_BYTES: usize = 1 << 20;

/// Bindings send their schemas anew with each call, so compiled ones are found by their text.
static CACHE: PerProcess<Mutex<HashMap<String, Schema>>> = PerProcess::new(Mutex::default);

/// A valid schema, compiled. It is cheap to clone.
#[derive(Clone)]
pub(crate) struct Schema(Arc<Compiled>);

struct Compiled {
    document: Document,
    keys: Keys,
    checker: Checker,
    /// An answer comes as a tool's arguments, which are always an object. Anything else travels inside one.
    is_wrapped: bool,
    for_answer: OnceLock<Value>,
    for_tool: OnceLock<Value>,
}

impl Schema {
    /// Removes what Towline added to a schema for the core alone.
    pub fn remove_own_marks(source: &mut Value) {
        document::remove(source, normalize::HOST_VALIDATED);
        *source = json!(Ordered::new(source));
    }

    /// `field` is the option that an error names.
    pub fn new(field: &str, source: &Value) -> Result<Self> {
        if !source.is_object() {
            return Err(Error::invalid(field, "expected a JSON Schema, as an object"));
        }
        if is_deeper_than(source, MAX_DEPTH) {
            let problem = format!("the schema is nested more than {MAX_DEPTH} levels deep");
            return Err(Error::invalid(field, problem));
        }
        let text = source.to_string();
        if let Some(schema) = CACHE.get().lock().get(&text) {
            return Ok(schema.clone());
        }
        let schema = Self::compile(source)
            .map_err(|problem| Error::invalid(field, format!("is not a valid JSON Schema: {problem}")))?;
        let mut cache = CACHE.get().lock();
        if cache.keys().map(String::len).sum::<usize>() > CACHE_BYTES {
            cache.clear();
        }
        cache.insert(text, schema.clone());
        Ok(schema)
    }

    fn compile(source: &Value) -> Result<Self, String> {
        let document = normalize::normalize(source)?;
        let has_branches = ["anyOf", "oneOf", "allOf"].iter().any(|keyword| source.get(keyword).is_some());
        Ok(Self(Arc::new(Compiled {
            keys: Keys::new(&document),
            checker: Checker::new(&document)?,
            is_wrapped: source["type"] != "object" || has_branches,
            for_answer: OnceLock::new(),
            for_tool: OnceLock::new(),
            document,
        })))
    }

    /// What is wrong with `value`, if anything. Its keys are the schema's own.
    pub fn problems(&self, value: &Value) -> Option<String> {
        self.0.checker.problems(value)
    }

    /// The schema of an answer, as the CLI gets it.
    pub fn for_cli(&self) -> Value {
        let Compiled { document, keys, is_wrapped, for_answer, .. } = &*self.0;
        let offer = || {
            if !is_wrapped {
                return offer::for_answer(document, keys, "#");
            }
            let value = offer::for_answer(document, keys, "#/properties/value");
            json!({"type": "object", "properties": {"value": value}, "required": ["value"]})
        };
        for_answer.get_or_init(offer).clone()
    }

    /// The schema of a tool's arguments, as the CLI gets it.
    pub fn for_tool(&self) -> &Value {
        self.0.for_tool.get_or_init(|| offer::for_tool(&self.0.document, &self.0.keys))
    }

    /// The value in an answer that came through the CLI, or what is wrong with it.
    pub fn read_answer(&self, mut answer: Value) -> Result<Value, String> {
        match answer.get_mut("value") {
            Some(value) if self.0.is_wrapped => self.read_arguments(value.take()),
            _ => self.read_arguments(answer),
        }
    }

    /// A tool's arguments from those that came through the CLI, or what is wrong with them.
    pub fn read_arguments(&self, mut value: Value) -> Result<Value, String> {
        self.restore_keys(&mut value)?;
        numbers::refuse_rounded(&self.0.document, &mut value)?;
        match self.problems(&value) {
            Some(problems) => Err(problems),
            None => Ok(value),
        }
    }

    /// Turns the model's keys into the schema's own. It fails if the model gave a key in both spellings.
    pub fn restore_keys(&self, value: &mut Value) -> Result<(), String> {
        self.0.keys.restore(&self.0.document, value)
    }

    /// Turns the schema's own keys into the model's.
    pub fn rename_keys(&self, value: &mut Value) {
        self.0.keys.rename(&self.0.document, &self.0.document.root, value);
    }
}

fn is_deeper_than(value: &Value, levels: usize) -> bool {
    match value {
        Value::Object(fields) => {
            levels == 0 || fields.values().any(|field| is_deeper_than(field, levels - 1))
        }
        Value::Array(items) => levels == 0 || items.iter().any(|item| is_deeper_than(item, levels - 1)),
        _ => false,
    }
}

//! Reading parameters, and naming them in errors as each language spells them.

use std::collections::HashMap;

use heck::{ToLowerCamelCase, ToSnakeCase};
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;

use crate::{
    cli::mismatch::{self, Mismatch, Terms, UNKNOWN, Unsendable},
    types::{Error, FollowSessionOptions, Options, Result},
};

/// The language of the binding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Python,
    Node,
    Swift,
}

const PYTHON: Terms = Terms {
    object: "a dict",
    list: "a list",
    null: "None",
    yes: "True",
    no: "False",
    decision: "`Allow()` or `Deny(message)`",
    result: "a `QueryResult`",
    has_snake_case_keys: true,
    spell: |name| Language::Python.spell(name),
};

const NODE: Terms = Terms {
    // A binding sends `undefined` as null.
    null: "null or undefined",
    decision: "`{ behavior: 'allow' }` or `{ behavior: 'deny', message }`",
    spell: |name| Language::Node.spell(name),
    ..Terms::JSON
};

const SWIFT: Terms = Terms {
    object: "a dictionary",
    null: "nil",
    decision: "`.allow()` or `.deny(message)`",
    spell: |name| Language::Swift.spell(name),
    ..Terms::JSON
};

impl Language {
    pub(super) fn terms(self) -> &'static Terms {
        match self {
            Self::Python => &PYTHON,
            Self::Node => &NODE,
            Self::Swift => &SWIFT,
        }
    }

    /// Only the first part of a path is surely one of Towline's names. The rest may be the user's keys.
    pub(super) fn spell(self, path: &str) -> String {
        let (name, rest) = path.split_at(path.find(['.', '[']).unwrap_or(path.len()));
        let snake = name.to_snake_case();
        // Node's names for durations end in `Ms`.
        let mut durations = Options::DURATIONS.iter().chain(FollowSessionOptions::DURATIONS);
        let duration = durations.find(|duration| snake.strip_suffix("_ms").unwrap_or(&snake) == **duration);
        let spelled = match (self, duration) {
            (Self::Python, _) => duration.map_or(snake.clone(), |duration| (*duration).into()),
            (Self::Node, Some(duration)) => duration.to_lower_camel_case() + "Ms",
            (Self::Node, None) if name == "spawn" => "spawnClaudeCodeProcess".into(),
            (_, _) => duration.map_or(name, |duration| duration).to_lower_camel_case(),
        };
        spelled + rest
    }

    /// Spells the options that an error names.
    pub(super) fn respell(self, error: Error) -> Error {
        let Some(field) = error.field.as_deref().filter(|_| matches!(error, Error::Validation(_))) else {
            return error;
        };
        if error.message.contains(UNKNOWN) {
            return error;
        }
        let message = mismatch::spell_names(&error.message, |name| self.spell(name));
        let field = self.spell(field);
        error.with(|failure| {
            failure.message = message;
            failure.field = Some(field);
        })
    }
}

/// The parameters of one call, each read on demand.
pub(super) struct Params<'a> {
    fields: HashMap<&'a str, &'a RawValue>,
    /// By parameter: a value in it that the binding could not send. Reading that parameter fails.
    unsendable: HashMap<String, Unsendable>,
    pub language: Language,
}

impl<'a> Params<'a> {
    pub fn new(text: &'a str, language: Language) -> Result<Self> {
        let fields = serde_json::from_str(text).map_err(|cause| Error::invalid("arguments", cause))?;
        let mut params = Self { fields, unsendable: HashMap::new(), language };
        params.unsendable = params.take("unsendable")?.unwrap_or_default();
        Ok(params)
    }

    /// The value in this parameter that has no JSON form, if there is one.
    pub fn unsendable(&self, name: &str) -> Option<&Unsendable> {
        self.unsendable.get(name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.fields.contains_key(name)
    }

    /// A missing parameter reads as null.
    pub fn get<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        self.read(name, name)
    }

    /// Removes a parameter that is not the method's own. It is `None` if it is missing.
    pub fn take<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let value = self.has(name).then(|| self.get(name)).transpose();
        self.fields.remove(name);
        value
    }

    /// A struct whose fields the user passed one by one, so that errors name them without a prefix.
    pub fn spread<T: DeserializeOwned + Default>(&self, name: &str) -> Result<T> {
        self.read::<Option<T>>(name, "").map(Option::unwrap_or_default)
    }

    /// Each element of a list, as parameters of its own.
    pub fn each(&self, name: &str) -> Result<Vec<Self>> {
        if let Some(Unsendable { path, given }) = self.unsendable(name) {
            let (mismatch, prefix) = match &path[..] {
                [_, key, inner @ ..] if key == "options" => {
                    let unsendable = Unsendable { path: inner.to_vec(), given: given.clone() };
                    (unsendable.mismatch::<Options>(self.language.terms()), "")
                }
                _ => (
                    Mismatch {
                        path: String::new(),
                        reason: format!("expected a prompt or a job, not {given}"),
                    },
                    name,
                ),
            };
            return Err(self.validation_error(mismatch, name, prefix));
        }
        let elements: Vec<&RawValue> =
            serde_json::from_str(self.text(name)).map_err(|_| Error::invalid(name, "expected a list"))?;
        elements.into_iter().map(|element| Self::new(element.get(), self.language)).collect()
    }

    /// Refuses any parameter but these. For parameters whose names the user wrote.
    pub fn only(&self, names: &[&str], advice: &str) -> Result<()> {
        let Some(unknown) = self.fields.keys().find(|name| !names.contains(name)) else { return Ok(()) };
        let suggestion = mismatch::suggest(unknown, names.iter().copied(), |name| self.language.spell(name));
        Err(Error::invalid(*unknown, suggestion.unwrap_or(format!("{UNKNOWN} here: {advice}"))))
    }

    fn text(&self, name: &str) -> &'a str {
        self.fields.get(name).map_or("null", |value| value.get())
    }

    fn read<T: DeserializeOwned>(&self, name: &str, prefix: &str) -> Result<T> {
        let terms = self.language.terms();
        if let Some(unsendable) = self.unsendable(name) {
            return Err(self.validation_error(unsendable.mismatch::<T>(terms), name, prefix));
        }
        let text = self.text(name);
        let parse =
            |text: &str| serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        // A string that was cut in the middle of an emoji holds half a surrogate pair.
        let parsed = parse(text).or_else(|_| parse(&crate::encoding::json::repaired(text.as_bytes())));
        parsed.map_err(|problem| self.validation_error(Mismatch::new(&problem, terms), name, prefix))
    }

    fn validation_error(&self, mut mismatch: Mismatch, name: &str, prefix: &str) -> Error {
        // Among the callbacks, `hooks` does hold functions.
        if prefix.is_empty() && name != "callbacks" {
            mismatch = mismatch.with_advice(self.language.terms());
        }
        let field = mismatch::join(prefix, &mismatch.path);
        Error::invalid(if field.is_empty() { name } else { &field }, mismatch.reason)
    }
}

//! Explains why JSON does not match a type, in the terms of the user's programming language and not in serde's.

mod advice;
mod wording;

use serde::de::DeserializeOwned;
use serde_json::Value;
#[cfg(any(test, feature = "boundary"))]
use serde_json::json;

#[cfg(feature = "boundary")]
pub(crate) use self::advice::{UNKNOWN, suggest};
pub(crate) use self::wording::{Terms, spell_names};

type Problem = serde_path_to_error::Error<serde_json::Error>;

/// Where a value is wrong, and why.
pub(crate) struct Mismatch {
    /// Such as `agents.critic.tools[0]`. It is empty for the whole value.
    pub path: String,
    pub reason: String,
}

impl Mismatch {
    pub fn new(problem: &Problem, terms: &Terms) -> Self {
        Self::at(path_of(problem), problem, None, terms)
    }

    /// `given` describes the wrong value, if serde saw only a placeholder for it.
    fn at(path: String, problem: &Problem, given: Option<&str>, terms: &Terms) -> Self {
        let whole = problem.inner().to_string();
        let message = if problem.inner().line() == 0 { &whole } else { without_position(&whole) };
        let Some(names) = message.strip_prefix("unknown field ") else {
            return Self { path, reason: wording::reword(message, given, terms) };
        };
        let mut names = wording::quoted_names(names);
        let unknown = names.next().unwrap_or_default();
        // Inside a tagged union, serde loses track of the path.
        let mut path = path_of(problem);
        if !path.ends_with(unknown) {
            path = join(&path, unknown);
        }
        Self { path, reason: advice::for_unknown_name(unknown, &names.collect::<Vec<_>>(), terms) }
    }

    /// Adds what to use instead, for an option that the official SDKs give another form.
    #[must_use]
    pub fn with_advice(mut self, terms: &Terms) -> Self {
        if let Some(advice) = advice::for_wrong_form(&self.path) {
            let stop = if self.reason.ends_with(['.', '?']) { "" } else { "." };
            self.reason += &format!("{stop} {}", spell_names(advice, terms.spell));
        }
        self
    }

    /// The path and the reason as one text.
    pub fn into_message(self) -> String {
        if self.path.is_empty() { self.reason } else { format!("`{}`: {}", self.path, self.reason) }
    }
}

fn path_of(problem: &Problem) -> String {
    problem.path().to_string().trim_matches(['.', '?']).to_owned()
}

fn without_position(message: &str) -> &str {
    message.rsplit_once(" at line ").map_or(message, |(message, _)| message)
}

/// Joins two paths. Either may be empty.
pub(crate) fn join(outer: &str, inner: &str) -> String {
    let needs_dot = !outer.is_empty() && !inner.is_empty() && !inner.starts_with('[');
    [outer, inner].join(if needs_dot { "." } else { "" })
}

/// A host's value that has no JSON form, such as a function.
#[cfg(feature = "boundary")]
#[derive(Clone, serde::Deserialize)]
pub(crate) struct Unsendable {
    /// The keys and indices that lead to it.
    pub path: Vec<Value>,
    /// What it is, such as "a function".
    pub given: String,
}

#[cfg(feature = "boundary")]
impl Unsendable {
    /// Finds out what `T` expects at this path, by deserialising placeholder values there until one is refused.
    pub fn mismatch<T: DeserializeOwned>(&self, terms: &Terms) -> Mismatch {
        let path = self.path.iter().fold(String::new(), |path, step| match step {
            Value::String(key) => join(&path, key),
            index => format!("{path}[{index}]"),
        });
        for placeholder in [json!(true), json!(0.5)] {
            let value = self.path.iter().rfold(placeholder, |inner, step| match step {
                Value::String(key) => json!({key: inner}),
                _ => json!([inner]),
            });
            if let Err(problem) = serde_path_to_error::deserialize::<_, T>(value)
                && !problem.inner().to_string().starts_with("missing field")
            {
                // An outer value may already be wrong, such as an object where a string is expected.
                let is_here = problem.path().iter().count() == self.path.len();
                let outer = path_of(&problem).replace("[0]", "");
                return match is_here {
                    true => Mismatch::at(path, &problem, Some(&self.given), terms),
                    false => Mismatch::at(outer, &problem, None, terms),
                };
            }
        }
        Mismatch { path, reason: format!("expected JSON data, not {}", self.given) }
    }
}

/// Reads a value, or says what is wrong with it.
pub(crate) fn read<T: DeserializeOwned>(value: Value, terms: &Terms) -> Result<T, Mismatch> {
    serde_path_to_error::deserialize(value).map_err(|problem| Mismatch::new(&problem, terms))
}

/// Like `read`, for JSON that the user wrote. The error is a complete message.
pub(crate) fn typed<T: DeserializeOwned>(value: Value) -> Result<T, String> {
    read(value, &Terms::JSON).map_err(|mismatch| mismatch.with_advice(&Terms::JSON).into_message())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::types::{Decision, HookEvent, Options, catalog};

    fn error_for(options: Value) -> String {
        typed::<Options>(options).unwrap_err()
    }

    #[test]
    fn an_error_shows_the_expected_form() {
        let cases = [
            (json!({"maxTurns": -1}), "`maxTurns`: expected a whole number from 0 to 4294967295, not -1"),
            (json!({"maxTurns": "secret"}), "`maxTurns`: expected a whole number, not a string"),
            (json!({"cwd": ["a"]}), "`cwd`: expected a path, not an array"),
            (json!({"permissionPrompts": 3}), r#"`permissionPrompts`: expected "host" or "none", not 3"#),
            (json!({"origin": "robot"}), r#"`origin`: expected "human", not "robot""#),
            (json!({"agents": {"a": {}}}), r#"`agents.a`: needs the key "description""#),
            (
                json!({"attachments": [true]}),
                r#"`attachments[0]`: expected an object with "path" or "data", not true"#,
            ),
            (json!({"cli_path": "a"}), "`cli_path`: is not a known name. Use `executable`."),
        ];
        for (options, expected) in cases {
            assert_eq!(error_for(options), expected);
        }
        let event = typed::<HookEvent>(json!("PreTooluse")).unwrap_err();
        assert!(event.ends_with(r#"Did you mean "PreToolUse"?"#), "{event}");
        let stray = typed::<Decision>(json!({"behavior": "allow", "updatedPermissions": []})).unwrap_err();
        assert_eq!(stray, "`updatedPermissions`: is not a known name. Use `grant`.");
    }

    #[test]
    fn no_error_message_uses_rust_terms() {
        let jargon = regex::Regex::new(
            r"\b([uif]\d\d|usize|struct|enum|variant|sequence|map|invalid|unit|floating point|line \d)\b",
        )
        .unwrap();
        let wrong =
            [json!(true), json!(-1.5), json!(-1), json!("x"), json!([[]]), json!([1]), json!({"k": 1})];
        for name in catalog()["Options"]["properties"].as_object().unwrap().keys() {
            for value in &wrong {
                if let Err(message) = typed::<Options>(json!({name: value})) {
                    assert!(
                        message.starts_with(&format!("`{name}")) && !jargon.is_match(&message),
                        "{message}"
                    );
                }
            }
        }
    }

    #[cfg(feature = "boundary")]
    #[test]
    fn a_value_with_no_json_form_is_explained_by_its_place() {
        let explain = |path: Value| {
            let unsendable =
                Unsendable { path: serde_json::from_value(path).unwrap(), given: "a function".into() };
            unsendable.mismatch::<Options>(&Terms::JSON).into_message()
        };
        assert_eq!(explain(json!(["debug"])), "`debug`: expected true or false, not a function");
        assert_eq!(explain(json!(["betas", 2])), "`betas[2]`: expected a string, not a function");
        assert_eq!(explain(json!(["schema", "a"])), "`schema.a`: expected JSON data, not a function");
        assert_eq!(explain(json!(["modle"])), "`modle`: is not a known name. Did you mean `model`?");
    }
}

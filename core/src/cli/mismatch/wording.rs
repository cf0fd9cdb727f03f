//! Rewrites serde's error messages in the terms of a programming language.

use heck::{ToLowerCamelCase, ToSnakeCase};

/// With more keys or choices than this, a message avoids listing them all.
const MAX_LISTED: usize = 8;

/// The names that a programming language uses for JSON's types and values.
pub(crate) struct Terms {
    pub object: &'static str,
    pub list: &'static str,
    pub null: &'static str,
    pub yes: &'static str,
    pub no: &'static str,
    /// The forms of an answer to a permission request.
    pub decision: &'static str,
    /// The form of an executor's answer.
    pub result: &'static str,
    pub has_snake_case_keys: bool,
    /// Gives an option's name as the user would write it.
    pub spell: fn(&str) -> String,
}

impl Terms {
    pub const JSON: Self = Self {
        object: "an object",
        list: "an array",
        null: "null",
        yes: "true",
        no: "false",
        decision: r#"{"behavior": "allow"} or {"behavior": "deny"}"#,
        result: r#"an object with "text""#,
        has_snake_case_keys: false,
        spell: str::to_owned,
    };

    fn key(&self, name: &str) -> String {
        match name {
            duration if duration.ends_with("Ms") => (self.spell)(duration),
            _ if self.has_snake_case_keys => name.to_snake_case(),
            _ => name.to_lower_camel_case(),
        }
    }
}

/// Applies `spell` to each option name in a message. Towline's messages put those names between backticks.
pub(crate) fn spell_names(text: &str, spell: impl Fn(&str) -> String) -> String {
    let is_name = |piece: &str| piece.starts_with(|c: char| c.is_ascii_lowercase()) && !piece.contains(' ');
    let mut pieces: Vec<String> = text.split('`').map(str::to_owned).collect();
    for piece in pieces.iter_mut().skip(1).step_by(2).filter(|piece| is_name(piece)) {
        *piece = spell(piece);
    }
    pieces.join("`")
}

/// The known name that `given` is most likely a misspelling of.
pub(super) fn closest<'a>(given: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let given = given.to_snake_case();
    let similarity = |name: &&str| (strsim::jaro_winkler(&given, &name.to_snake_case()) * 100.0) as u8;
    known.max_by_key(similarity).filter(|name| similarity(name) >= 80)
}

/// The pieces of text that are between backticks.
pub(super) fn quoted_names(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// Rewrites one of serde's messages. `given`, if set, replaces serde's description of the wrong value.
pub(super) fn reword(message: &str, given: Option<&str>, terms: &Terms) -> String {
    if let Some(name) = message.strip_prefix("missing field ").and_then(|rest| quoted_names(rest).next()) {
        return match name {
            "behavior" => format!("expected {}", terms.decision),
            _ => format!("needs the key {:?}", terms.key(name)),
        };
    }
    if message.starts_with("duplicate field ") {
        return "a name is given twice, in camelCase and in snake_case".into();
    }
    let Some((found, expected)) = message.rsplit_once(", expected ") else {
        // Towline's own types already say what they expect, in JSON's terms.
        let message = message.replace("true", terms.yes).replace("false", terms.no).replace('`', "\"");
        return given.map_or(message.clone(), |given| format!("{message}, not {given}"));
    };
    if let Some(word) = found.strip_prefix("unknown variant ").map(|word| word.trim_matches('`'))
        && quoted_names(expected).count() > MAX_LISTED
        && let Some(meant) = closest(word, quoted_names(expected))
    {
        return format!("{word:?} is not one of the choices. Did you mean {meant:?}?");
    }
    let wanted = if found.starts_with("invalid value") { describe_range(expected) } else { None };
    let wanted = wanted.unwrap_or_else(|| describe_expected(expected, terms));
    let given = given.map_or_else(|| describe_found(found, terms), str::to_owned);
    format!("expected {wanted}, not {given}")
}

fn describe_range(expected: &str) -> Option<String> {
    let limit = match expected {
        "u16" => format!(" to {}", u16::MAX),
        "u32" => format!(" to {}", u32::MAX),
        "u64" | "usize" => String::new(),
        _ => return None,
    };
    Some(format!("a whole number from 0{limit}"))
}

fn describe_expected(expected: &str, terms: &Terms) -> String {
    match expected {
        "u8" | "u16" | "u32" | "u64" | "usize" | "i32" | "i64" => "a whole number".into(),
        "f64" => "a number".into(),
        "path string" => "a path".into(),
        "variant identifier" | "string or map" => "a string".into(),
        "a boolean" => format!("{} or {}", terms.yes, terms.no),
        "a sequence" => terms.list.into(),
        "unit" => terms.null.into(),
        "internally tagged enum Decision" => terms.decision.into(),
        "struct QueryResult" => terms.result.into(),
        _ if expected.starts_with("an object with ") => object_with(quoted_names(expected), terms),
        _ if expected.contains('`') => alternatives(quoted_names(expected).map(str::to_owned).collect()),
        _ if expected == "a map" || expected.starts_with("struct ") || expected.contains("enum ") => {
            terms.object.into()
        }
        _ => expected.into(),
    }
}

fn object_with<'a>(names: impl Iterator<Item = &'a str>, terms: &Terms) -> String {
    // Each key comes in both of its spellings.
    let mut keys: Vec<String> = names.map(|name| terms.key(name)).collect();
    keys.dedup();
    if keys.len() > MAX_LISTED {
        keys.truncate(3);
        return format!("{} with keys such as {}", terms.object, alternatives(keys));
    }
    format!("{} with {}", terms.object, alternatives(keys))
}

fn alternatives(words: Vec<String>) -> String {
    let quoted: Vec<String> = words.iter().map(|word| format!("{word:?}")).collect();
    match quoted.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} or {last}", others.join(", ")),
        _ => quoted.concat(),
    }
}

fn describe_found(found: &str, terms: &Terms) -> String {
    if let Some(word) = found.strip_prefix("unknown variant ") {
        return format!("{:?}", word.trim_matches('`'));
    }
    match found.split_once(": ").map_or("", |(_, value)| value) {
        // The string is not quoted, because a misplaced one may be a secret.
        text if text.starts_with("string") => "a string".into(),
        "boolean `true`" => terms.yes.into(),
        "boolean `false`" => terms.no.into(),
        "null" | "unit value" => terms.null.into(),
        "sequence" => terms.list.into(),
        "map" => terms.object.into(),
        other => quoted_names(other).next().unwrap_or("this value").into(),
    }
}

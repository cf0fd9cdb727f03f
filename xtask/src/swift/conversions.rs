//! Decides which strings and numbers Swift shows as a `URL`, a `Date`, a `Duration` or an enum.
//!
//! The decision depends on the field's name and documentation in the core. A struct stores the JSON value and converts
//! it on access. So decoding costs nothing extra, and a value that does not convert is still encoded unchanged.

use heck::{ToSnakeCase, ToUpperCamelCase};

use crate::model::{Field, Model, Shape, Type};

/// How one value changes between its form in JSON and its Swift type.
pub struct Conversion {
    /// The property's type.
    pub property_type: String,
    /// The type that initialisers and setters take.
    pub parameter_type: String,
    /// The Swift function from the JSON form. It returns an optional if `may_fail`.
    pub read: String,
    pub may_fail: bool,
    /// The function of `Convert` that gives the JSON form.
    pub write: &'static str,
    /// The argument for a required field that is not given.
    pub empty: &'static str,
}

/// `read` and `write` name functions of `Convert`, in bindings-swift.
fn conversion(property_type: &str, read: &str, write: &'static str, empty: &'static str) -> Conversion {
    Conversion {
        property_type: property_type.into(),
        parameter_type: property_type.into(),
        read: format!("Convert.{read}"),
        may_fail: false,
        write,
        empty,
    }
}

/// The conversion of a field's value, or of each element if it is a list.
pub fn of_field(model: &Model, field: &Field, is_input: bool) -> Option<Conversion> {
    let element = match &field.kind {
        Type::List(element) => element,
        kind => kind,
    };
    match element {
        Type::Path => Some(path()),
        Type::String => of_string(model, field, is_input),
        Type::Integer | Type::Float | Type::Duration => of_number(field),
        Type::Named(name) if name == "Paths" => Some(Conversion {
            parameter_type: "[any PathConvertible]".into(),
            ..conversion("[URL]", "fileURLs", "paths", "[]")
        }),
        _ => None,
    }
}

/// The property's name. A `Duration` needs no unit in it.
pub fn property_name(field: &Field) -> String {
    let name = field.camel_name();
    let is_number = matches!(field.kind, Type::Integer | Type::Float);
    let stem = name.strip_suffix("Ms").or(name.strip_suffix("Seconds"));
    stem.filter(|_| is_number).unwrap_or(&name).into()
}

fn path() -> Conversion {
    Conversion {
        parameter_type: "(any PathConvertible)".into(),
        ..conversion("URL", "fileURL", "path", "\"\"")
    }
}

fn of_string(model: &Model, field: &Field, is_input: bool) -> Option<Conversion> {
    let name = field.snake_name();
    if names_a_file(field) {
        return Some(path());
    }
    // A marketplace's address may be git's `user@host:path`, which is no URL.
    if name == "url" && !field.docs.contains("source") {
        let parameter_type = "(any URLConvertible)".into();
        return Some(Conversion {
            parameter_type,
            may_fail: true,
            ..conversion("URL", "url", "address", "nil")
        });
    }
    if is_input && matches!(&*name, "since" | "until") {
        let parameter_type = "(any DateConvertible)".into();
        return Some(Conversion {
            parameter_type,
            may_fail: true,
            ..conversion("Date", "date", "timeText", "nil")
        });
    }
    if field.docs.contains("ISO 8601") {
        let read = if field.optional { "date" } else { "requiredDate" };
        return Some(Conversion {
            may_fail: field.optional,
            ..conversion("Date", read, "timeText", ".distantPast")
        });
    }
    let choice = existing_choice(model, field)?;
    let read = format!("{choice}.init(rawValue:)");
    Some(Conversion { read, may_fail: true, ..conversion(&choice, "", "word", "nil") })
}

fn names_a_file(field: &Field) -> bool {
    let name = field.snake_name();
    let last_word = name.rsplit('_').next().unwrap_or_default();
    let has_such_a_name = ["cwd", "path", "paths", "file", "directory", "directories", "executable"]
        .contains(&last_word)
        || ["files_changed", "changed_files", "install_location"].contains(&&*name);
    // A plugin finding's `path` leads to a field of a JSON document.
    has_such_a_name && !field.docs.starts_with("The field")
}

/// The existing input enum for the values that the CLI reports in this string, if there is one.
fn existing_choice(model: &Model, field: &Field) -> Option<String> {
    let name = match &*field.snake_name() {
        "supported_effort_levels" => "Effort".into(),
        name => name.to_upper_camel_case(),
    };
    let definition = model.definitions.iter().find(|definition| definition.name == name)?;
    matches!(definition.shape, Shape::Enum(_)).then_some(name)
}

fn of_number(field: &Field) -> Option<Conversion> {
    let date = |read, write| Some(conversion("Date", read, write, ".distantPast"));
    let duration = |read, write| Some(conversion("Duration", read, write, ".zero"));
    let key = field.key.to_snake_case();
    let counts = |unit: &str| key == "timeout" && field.docs.contains(&format!("in {unit}"));
    if field.docs.contains("in milliseconds since 1970") {
        date("dateFromMilliseconds", "millisecondsSince1970")
    } else if field.docs.contains("in seconds since 1970") {
        date("dateFromSeconds", "secondsSince1970")
    } else if key.ends_with("_ms") || counts("milliseconds") {
        let write = if field.kind == Type::Integer { "wholeMilliseconds" } else { "milliseconds" };
        duration("durationFromMilliseconds", write)
    } else if key.ends_with("_seconds") || counts("seconds") {
        duration("durationFromSeconds", "seconds")
    } else {
        None
    }
}

/// The values of a string whose documentation lists them, as in "`queued`, `started` or `completed`."
pub fn known_words(field: &Field) -> Option<Vec<String>> {
    let first_sentence = field.docs.split(". ").next()?;
    let (lead, _) = first_sentence.split_once('`')?;
    let is_list = lead.is_empty() || lead.ends_with("uch as ") || lead.ends_with(": ");
    let words: Vec<_> = first_sentence.split('`').skip(1).step_by(2).map(String::from).collect();
    let is_word = |word: &String| word.chars().all(|c| c.is_ascii_alphabetic() || "_-.".contains(c));
    (field.kind == Type::String && is_list && words.len() > 1 && words.iter().all(is_word)).then_some(words)
}

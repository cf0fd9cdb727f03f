//! Formats text and numbers for a terminal. All untrusted text passes through here before it is printed.

use std::path::Path;

use serde::Serialize;
use serde_json::Value;

pub(super) use crate::encoding::printable::json;
use crate::encoding::printable::{escaped_json, is_active};

/// Escapes every control character except line breaks and tabs.
pub(super) fn lines(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.replace("\r\n", "\n").chars() {
        match character {
            '\n' | '\t' => shown.push(character),
            _ if is_active(character) => shown.extend(character.escape_default()),
            _ => shown.push(character),
        }
    }
    shown
}

/// Like `lines`, but trims the text and joins it into one line.
pub(super) fn line(text: &str) -> String {
    spaced(text.trim())
}

/// Like `line`, but keeps a space at either end, for a part of a line.
pub(super) fn spaced(text: &str) -> String {
    let mut characters: Vec<_> = text.chars().map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    characters.dedup_by(|next, previous| *next == ' ' && *previous == ' ');
    lines(&String::from_iter(characters))
}

pub(super) fn ascii_json(value: &impl Serialize) -> String {
    escaped_json(value, |character| character > '~')
}

/// Parses JSON, and tolerates the lone surrogates that JavaScript can write.
pub(super) fn parse(text: &str) -> serde_json::Result<Value> {
    serde_json::from_str(text)
        .or_else(|_| serde_json::from_str(&crate::encoding::json::repaired(text.as_bytes())))
}

/// Formats a path, with `~` for the home directory.
pub(super) fn path(path: impl AsRef<Path>) -> String {
    let path = path.as_ref();
    let home = std::env::home_dir().filter(|home| home.parent().is_some());
    match home.and_then(|home| path.strip_prefix(home).ok()) {
        Some(rest) if rest.as_os_str().is_empty() => "~".into(),
        Some(rest) => line(&format!("~/{}", rest.display())),
        None => line(&path.to_string_lossy()),
    }
}

/// Formats an ISO 8601 timestamp in local time.
pub(super) fn time(stamp: Option<&str>) -> String {
    let instant = stamp.and_then(|stamp| stamp.parse::<jiff::Timestamp>().ok());
    let local = instant.map(|instant| jiff::tz::TimeZone::system().to_datetime(instant));
    local.map(|local| local.strftime("%Y-%m-%d %H:%M").to_string()).unwrap_or_default()
}

pub(super) fn dollars(amount: Option<f64>) -> String {
    match amount {
        None => "-".into(),
        Some(amount) if amount > 0.0 && amount < 0.01 => format!("${amount:.4}"),
        Some(amount) => format!("${amount:.2}"),
    }
}

/// Abbreviates a number, as in `950`, `12.3k` and `4.0M`.
pub(super) fn count(number: u64) -> String {
    match number {
        0..1_000 => number.to_string(),
        1_000..999_950 => format!("{:.1}k", number as f64 / 1e3),
        999_950..999_950_000 => format!("{:.1}M", number as f64 / 1e6),
        _ => format!("{:.1}B", number as f64 / 1e9),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_control_character_gets_through_and_json_keeps_them_all(text in "[\\x00-\u{ff}\u{202e}\u{2066}😀]{0,40}") {
            let is_harmful = |c: char| c < ' ' || ('\u{7f}'..'\u{a0}').contains(&c) || "\u{202e}\u{2066}".contains(c);
            prop_assert!(!lines(&text).replace(['\n', '\t'], "").contains(is_harmful));
            prop_assert!(!line(&text).contains(is_harmful));
            prop_assert!(ascii_json(&text).is_ascii());
            for written in [json(&text), ascii_json(&text)] {
                prop_assert!(!written.contains(is_harmful));
                prop_assert_eq!(parse(&written).unwrap(), text.as_str());
            }
        }
    }
}

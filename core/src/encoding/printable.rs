//! Writes JSON that is safe to print or to split into lines, whatever its strings contain.

use std::fmt::Write;

use serde::Serialize;

/// Whether a terminal would act on the character, or let it reorder the line.
pub(crate) fn is_active(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Serialises a value for a terminal. JSON itself does not escape the control characters above U+007E.
pub(crate) fn json(value: &impl Serialize) -> String {
    escaped_json(value, is_active)
}

pub(crate) fn escaped_json(value: &impl Serialize, needs_escape: impl Fn(char) -> bool + Copy) -> String {
    let plain = serde_json::to_string(value).unwrap_or_else(|_| "null".into());
    let Some(first) = plain.find(needs_escape) else { return plain };
    let mut escaped = String::with_capacity(plain.len() + plain.len() / 8);
    escaped.push_str(&plain[..first]);
    for character in plain[first..].chars() {
        if !needs_escape(character) {
            escaped.push(character);
            continue;
        }
        for unit in character.encode_utf16(&mut [0; 2]) {
            let _ = write!(escaped, "\\u{unit:04x}");
        }
    }
    escaped
}

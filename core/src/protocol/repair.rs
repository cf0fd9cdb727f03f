//! Repairs the CLI's JSON so that a strict parser accepts it.

use serde_json::Value;

use crate::encoding::json::{self, Cursor, ScanError};

const REPLACEMENT_ESCAPE: &str = "\\ufffd";

/// Removes null fields. The CLI writes null for a missing value, but serde uses a default only if the field is absent.
pub(crate) fn without_nulls(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    value
}

/// Whether a line that could not be parsed is JSON that is nested too deeply, and not just noise.
pub(super) fn is_too_deep(line: &[u8]) -> bool {
    line.starts_with(b"{") && Cursor::new(&json::repaired(line)).skip() == Err(ScanError::TooDeep)
}

/// Repairs a line's invalid Unicode. The API may split a surrogate pair over two deltas, and the CLI escapes each half.
/// A half at the end of a delta is kept in `carry`, and joined with the start of the next.
pub(super) fn repair_line(line: &[u8], carry: &mut Option<u16>) -> String {
    let mut repaired = json::repaired(line);
    if !repaired.contains("\"content_block_delta\"") {
        return repaired;
    }
    // The repair does not move any bytes, so the original line shows what was replaced.
    let original = String::from_utf8_lossy(line);
    let carried = carry.take();
    let unit = |at: usize| u16::from_str_radix(original.get(at + 2..at + REPLACEMENT_ESCAPE.len())?, 16).ok();
    if let Some(at) = repaired.find("\\ufffd\"")
        && let Some(high @ 0xD800..=0xDBFF) = unit(at)
    {
        *carry = Some(high);
        repaired.replace_range(at..at + REPLACEMENT_ESCAPE.len(), "");
    }
    if let Some(at) = repaired.find("\"\\ufffd").map(|quote| quote + 1)
        && let (Some(high), Some(low @ 0xDC00..=0xDFFF)) = (carried, unit(at))
    {
        repaired.replace_range(at..at + REPLACEMENT_ESCAPE.len(), &String::from_utf16_lossy(&[high, low]));
    }
    repaired
}

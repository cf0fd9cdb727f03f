//! Making the CLI's JSON fit for a strict reader.

use serde_json::Value;

use crate::encoding::json::{self, Cursor, Flaw};

const REPLACED: &str = "\\ufffd";

/// The CLI writes null for a field that has no value, where a type with defaults expects none.
pub(crate) fn without_nulls(mut value: Value) -> Value {
    value.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
    value
}

/// Whether a line that could not be read is a message all the same.
pub(super) fn is_too_deep(line: &[u8]) -> bool {
    line.starts_with(b"{") && Cursor::new(&json::repaired(line)).skip() == Err(Flaw::TooDeep)
}

/// Repairs a line. The API may split a surrogate pair over two deltas, and the CLI passes each half on as an escape,
/// so half a pair at the end of a delta waits in `carry` for the start of the next.
pub(super) fn mend(line: &[u8], carry: &mut Option<u16>) -> String {
    let mut mended = json::repaired(line);
    if !mended.contains("\"content_block_delta\"") {
        return mended;
    }
    // The repair keeps every position, so the original tells what was replaced.
    let (original, carried) = (String::from_utf8_lossy(line), carry.take());
    let unit = |at: usize| u16::from_str_radix(original.get(at + 2..at + REPLACED.len())?, 16).ok();
    if let Some(at) = mended.find("\\ufffd\"")
        && let Some(high @ 0xD800..=0xDBFF) = unit(at)
    {
        *carry = Some(high);
        mended.replace_range(at..at + REPLACED.len(), "");
    }
    if let Some(at) = mended.find("\"\\ufffd").map(|quote| quote + 1)
        && let (Some(high), Some(low @ 0xDC00..=0xDFFF)) = (carried, unit(at))
    {
        mended.replace_range(at..at + REPLACED.len(), &String::from_utf16_lossy(&[high, low]));
    }
    mended
}

//! Reads a tool's structured result. It skips long fields that only repeat the output, to avoid decoding that twice.

use serde_json::{Map, Value};

use crate::encoding::json::{Cursor, Scanned, Text};

/// The fields that repeat the result's text or the call's input.
const REPEATED_FIELDS: [&str; 3] = ["stdout", "content", "text"];
const MAX_REPEATED_BYTES: usize = 4 << 10;

pub(super) fn read(cursor: &mut Cursor<'_>) -> Scanned<Value> {
    match cursor.peek() {
        Some(b'{') => read_object(cursor),
        Some(b'[') => {
            let mut items = Vec::new();
            cursor.array(|cursor| {
                items.push(read(cursor)?);
                Ok(())
            })?;
            Ok(items.into())
        }
        _ => cursor.value(),
    }
}

fn read_object(cursor: &mut Cursor<'_>) -> Scanned<Value> {
    let mut fields = Map::new();
    cursor.members(|cursor, key| {
        // The bytes of an image or a document are already in the result's blocks.
        if key.plain() == "base64" {
            return cursor.skip();
        }
        let value = if REPEATED_FIELDS.contains(&key.plain()) && cursor.peek() == Some(b'"') {
            let short = cursor.text()?.filter(|text| text.plain().len() <= MAX_REPEATED_BYTES);
            short.map(Text::owned).map(Value::String)
        } else {
            Some(read(cursor)?)
        };
        if let Some(value) = value {
            fields.insert(key.owned(), value);
        }
        Ok(())
    })?;
    if fields.get("type").is_some_and(|kind| kind == "base64" || kind == "image") {
        fields.retain(|key, _| key != "data");
    }
    Ok(fields.into())
}

/// Removes the same fields from a result that has already been decoded.
#[cfg(feature = "terminal")]
pub(crate) fn without_copies(result: Value) -> Value {
    read(&mut Cursor::new(&result.to_string())).unwrap_or(result)
}

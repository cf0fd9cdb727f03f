//! Reads a tool's own form of its result, without decoding its output a second time.

use serde_json::{Map, Value};

use crate::encoding::json::{Cursor, Scanned, Text};

/// The fields that repeat the result's text or the call's input.
const COPIES: [&str; 3] = ["stdout", "content", "text"];
const LONGEST_COPY: usize = 4 << 10;

pub(super) fn read(cursor: &mut Cursor<'_>) -> Scanned<Value> {
    match cursor.peek() {
        Some(b'{') => read_object(cursor),
        Some(b'[') => {
            let mut items = Vec::new();
            cursor.array(|cursor| read(cursor).map(|item| items.push(item)))?;
            Ok(items.into())
        }
        _ => cursor.value(),
    }
}

fn read_object(cursor: &mut Cursor<'_>) -> Scanned<Value> {
    let mut fields = Map::new();
    cursor.members(|cursor, key| {
        // The bytes of an image or a document are among the result's blocks.
        if key.plain() == "base64" {
            return cursor.skip();
        }
        let value = if COPIES.contains(&key.plain()) && cursor.peek() == Some(b'"') {
            let short = cursor.text()?.filter(|text| text.plain().len() <= LONGEST_COPY);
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

/// The same for a result that has been decoded.
#[cfg(feature = "terminal")]
pub(crate) fn without_copies(result: Value) -> Value {
    read(&mut Cursor::new(&result.to_string())).unwrap_or(result)
}

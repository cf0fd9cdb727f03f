//! Keeps the order of JSON keys where it matters, whether or not serde_json does.
//!
//! serde_json's feature `preserve_order` would change every `Value` in a Rust host's program, so only the command and
//! the bindings turn it on. Without it, the order is stored under an extra key, which [`Ordered`] applies and omits.

use std::{fmt, sync::LazyLock};

use serde::{
    Deserialize, Deserializer, Serialize, Serializer,
    de::{MapAccess, Visitor},
    ser::SerializeMap,
};
use serde_json::{Map, Value, json, value::RawValue};

/// The extra key that lists an object's own keys in order.
const KEY_ORDER: &str = "x-towline-key-order";

/// The extra key that lists, in a JSON Schema, the names under `properties` in order.
pub const OF_PROPERTIES: &str = "x-towline-property-order";

/// Whether serde_json keeps the order of keys in this build.
pub fn is_kept() -> bool {
    static IS_KEPT: LazyLock<bool> =
        LazyLock::new(|| json!({"b": 0, "a": 0}).to_string().starts_with(r#"{"b""#));
    *IS_KEPT
}

/// Removes a key and leaves the others in order. With `preserve_order`, `Map::remove` would move the last one.
pub fn remove(object: &mut Map<String, Value>, key: &str) -> Option<Value> {
    let value = object.get_mut(key)?.take();
    object.retain(|other, _| other != key);
    Some(value)
}

/// Parses JSON, and records the order of each object's keys.
pub fn parse(text: &str) -> serde_json::Result<Value> {
    let mut value = serde_json::from_str(text)?;
    record_key_order(&mut value, text)?;
    Ok(value)
}

fn record_key_order(value: &mut Value, text: &str) -> serde_json::Result<()> {
    match value {
        Value::Array(items) => {
            let texts: Vec<&RawValue> = serde_json::from_str(text)?;
            for (item, text) in items.iter_mut().zip(texts) {
                record_key_order(item, text.get())?;
            }
        }
        Value::Object(object) => {
            let Entries(entries) = serde_json::from_str(text)?;
            for (key, text) in &entries {
                if let Some(inner) = object.get_mut(key) {
                    record_key_order(inner, text.get())?;
                }
            }
            object.insert(KEY_ORDER.into(), entries.into_iter().map(|(key, _)| key).collect());
        }
        _ => {}
    }
    Ok(())
}

/// An object's keys in the order of its text, each with its unparsed value. Of a repeated key, the last counts.
struct Entries<'a>(Vec<(String, &'a RawValue)>);

impl<'de> Deserialize<'de> for Entries<'de> {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        source.deserialize_map(Entries(Vec::new()))
    }
}

impl<'de> Visitor<'de> for Entries<'de> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut source: A) -> Result<Self, A::Error> {
        while let Some((key, text)) = source.next_entry()? {
            self.0.retain(|(earlier, _)| *earlier != key);
            self.0.push((key, text));
        }
        Ok(self)
    }
}

/// Serialises a value in its recorded order, without the extra keys. Keys that are not in the record come last.
pub struct Ordered<'a> {
    value: &'a Value,
    /// The order that the enclosing schema has recorded for this object.
    listed: Option<&'a Value>,
}

impl<'a> Ordered<'a> {
    pub fn new(value: &'a Value) -> Self {
        Self { value, listed: None }
    }
}

impl Serialize for Ordered<'_> {
    fn serialize<S: Serializer>(&self, target: S) -> Result<S::Ok, S::Error> {
        let object = match self.value {
            Value::Object(object) => object,
            Value::Array(items) => return target.collect_seq(items.iter().map(Ordered::new)),
            plain => return plain.serialize(target),
        };
        let mut entries: Vec<_> =
            object.iter().filter(|(key, _)| *key != KEY_ORDER && *key != OF_PROPERTIES).collect();
        if let Some(Value::Array(listed)) = self.listed.or_else(|| object.get(KEY_ORDER)) {
            entries.sort_by_cached_key(|(key, _)| {
                listed.iter().position(|name| name == *key).unwrap_or(usize::MAX)
            });
        }
        let mut map = target.serialize_map(Some(entries.len()))?;
        for (key, value) in entries {
            let listed = if key == "properties" { object.get(OF_PROPERTIES) } else { None };
            map.serialize_entry(key, &Ordered { value, listed })?;
        }
        map.end()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(value: &Value) -> String {
        serde_json::to_string(&Ordered::new(value)).unwrap()
    }

    #[test]
    fn parsed_text_keeps_its_order_in_a_map_that_sorts() {
        let mut value = parse(r#"{"z":[{"y":1,"x":2}],"b":{"k":0},"m":null,"b":3}"#).unwrap();
        value["a"] = true.into();
        value.sort_all_objects();
        assert_eq!(written(&value), r#"{"z":[{"y":1,"x":2}],"m":null,"b":3,"a":true}"#);
    }

    #[test]
    fn a_schema_orders_its_properties() {
        let schema =
            json!({"properties": {"answer": {}, "extra": {}, "why": {}}, OF_PROPERTIES: ["why", "answer"]});
        assert_eq!(written(&schema), r#"{"properties":{"why":{},"answer":{},"extra":{}}}"#);
    }
}

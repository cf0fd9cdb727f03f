//! Derives a JSON Schema from a Rust type.

use schemars::{
    generate::SchemaSettings,
    transform::{RecursiveTransform, Transform},
};
use serde_json::Value;

use crate::encoding::order;

/// The JSON Schema of a Rust type, whose patterns keep the meaning that the `regex` crate gives them.
pub(crate) fn schema_for<T: schemars::JsonSchema>() -> Value {
    // JSON Schema's own `\w` is ASCII. A flag that JavaScript lacks marks the pattern as Rust's.
    let mark_unicode = |schema: &mut schemars::Schema| {
        let classes = [r"\w", r"\d", r"\s", r"\b"];
        if let Some(Value::String(pattern)) = schema.get_mut("pattern")
            && classes.iter().any(|class| pattern.to_ascii_lowercase().contains(class))
        {
            pattern.insert_str(0, "(?u)");
        }
    };
    let mut schema = schemars::schema_for!(T);
    RecursiveTransform(mark_unicode).transform(&mut schema);
    let mut schema = schema.to_value();
    if !order::is_kept() {
        let written = SchemaSettings::default().for_serialize().into_generator().into_root_schema_for::<T>();
        record_field_order(&mut schema, written.as_value());
    }
    schema
}

/// Records the order in which fields are declared, because a model fills them in the order in which it sees them.
///
/// `written` is the same type's schema for serialising. Its `required` lists also name the optional fields, in order.
fn record_field_order(schema: &mut Value, written: &Value) {
    match schema {
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                record_field_order(item, &written[index]);
            }
        }
        Value::Object(keywords) => {
            for (keyword, inner) in keywords.iter_mut() {
                record_field_order(inner, &written[keyword]);
            }
            let lists = [written.get("required"), keywords.get("required")];
            let names: Vec<Value> =
                lists.into_iter().flatten().filter_map(Value::as_array).flatten().cloned().collect();
            if !names.is_empty() && keywords.contains_key("properties") {
                keywords.insert(order::OF_PROPERTIES.into(), names.into());
            }
        }
        _ => {}
    }
}

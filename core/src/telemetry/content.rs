//! Prompts, answers and arguments in the form that the GenAI conventions give them.

use serde_json::{Value, json};

/// The most bytes of one text. Collectors refuse spans that are megabytes long.
const TEXT_LIMIT: usize = 32 * 1024;

pub(super) fn shortened(text: &str) -> String {
    if text.len() <= TEXT_LIMIT {
        return text.into();
    }
    let end = (0..=TEXT_LIMIT).rfind(|end| text.is_char_boundary(*end)).unwrap_or_default();
    format!("{}…", &text[..end])
}

/// The value with each of its strings shortened, so that it stays valid JSON.
pub(super) fn arguments(value: &Value) -> Value {
    match value {
        Value::String(text) => shortened(text).into(),
        Value::Array(items) => items.iter().map(arguments).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), arguments(value))).collect(),
        other => other.clone(),
    }
}

/// One of the API's content blocks as a part of a message.
pub(super) fn part(block: &Value) -> Option<Value> {
    let text = |key: &str| shortened(block[key].as_str().unwrap_or_default());
    Some(match block["type"].as_str()? {
        "text" => json!({"type": "text", "content": text("text")}),
        "thinking" => json!({"type": "reasoning", "content": text("thinking")}),
        "tool_use" => json!({
            "type": "tool_call",
            "id": block["id"],
            "name": block["name"],
            "arguments": arguments(&block["input"]),
        }),
        _ => return None,
    })
}

/// A list of one message, as JSON. Only an answer has a `finish_reason`.
pub(super) fn message(role: &str, parts: &[Value], finish_reason: Option<&str>) -> String {
    let mut message = json!({"role": role, "parts": parts});
    if let Some(reason) = finish_reason {
        message["finish_reason"] = reason.into();
    }
    json!([message]).to_string()
}

pub(super) fn text_message(role: &str, text: &str, finish_reason: Option<&str>) -> String {
    message(role, &[json!({"type": "text", "content": shortened(text)})], finish_reason)
}

//! Formats prompts, answers and arguments as OpenTelemetry's GenAI conventions require.

use serde_json::{Value, json};

/// Longer texts are truncated, because collectors refuse spans that are megabytes long.
const MAX_TEXT_BYTES: usize = 32 * 1024;

pub(super) fn truncated(text: &str) -> String {
    if text.len() <= MAX_TEXT_BYTES {
        return text.into();
    }
    let end = (0..=MAX_TEXT_BYTES).rfind(|end| text.is_char_boundary(*end)).unwrap_or_default();
    format!("{}…", &text[..end])
}

/// Truncates each string in the value separately, so that the value stays valid JSON.
pub(super) fn arguments(value: &Value) -> Value {
    match value {
        Value::String(text) => truncated(text).into(),
        Value::Array(items) => items.iter().map(arguments).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| (key.clone(), arguments(value))).collect(),
        other => other.clone(),
    }
}

/// Converts one of the API's content blocks to a part of a message.
pub(super) fn part(block: &Value) -> Option<Value> {
    let text = |key: &str| truncated(block[key].as_str().unwrap_or_default());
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
    message(role, &[json!({"type": "text", "content": truncated(text)})], finish_reason)
}

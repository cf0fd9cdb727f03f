//! A reply as the API sends it: one message, or a stream of events.

use serde_json::{Value, json};

use super::{errors, request::items};
use crate::types::{Reply, ScriptedBreak};

pub(super) const ERROR_MESSAGE: &str = "A scripted error.";

pub(super) fn message(reply: &Reply, model: Value) -> Value {
    let content = content(reply);
    let calls_tools = content.iter().any(|block| block["type"] == "tool_use");
    let usual_reason = if calls_tools { "tool_use" } else { "end_turn" };
    json!({
        "id": new_id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "stop_reason": reply.stop_reason.as_deref().unwrap_or(usual_reason),
        "stop_sequence": null,
        "content": content,
        "usage": {
            "input_tokens": reply.input_tokens.unwrap_or(10),
            "output_tokens": reply.output_tokens.unwrap_or(5),
            "cache_creation_input_tokens": reply.cache_creation_input_tokens.unwrap_or(0),
            "cache_read_input_tokens": reply.cache_read_input_tokens.unwrap_or(0),
        },
    })
}

fn content(reply: &Reply) -> Vec<Value> {
    let mut content = Vec::new();
    if let Some(thinking) = &reply.thinking {
        content.push(json!({"type": "thinking", "thinking": thinking}));
    }
    content.extend(reply.blocks.iter().flatten().cloned().map(Value::Object));
    if let Some(text) = &reply.text {
        content.push(json!({"type": "text", "text": text}));
    }
    for call in reply.tools.iter().flatten() {
        content.push(json!({"type": "tool_use", "name": call.name, "input": call.input}));
    }
    content.into_iter().map(with_defaults).collect()
}

/// Fills in the fields that a script may leave out.
fn with_defaults(mut block: Value) -> Value {
    let defaults = match block["type"].as_str() {
        Some("thinking") => vec![("signature", json!("scripted"))],
        Some("tool_use") => vec![("id", new_id("toolu")), ("input", json!({}))],
        Some("server_tool_use") => vec![("id", new_id("srvtoolu")), ("input", json!({}))],
        _ => Vec::new(),
    };
    for (field, value) in defaults {
        if block[field].is_null() {
            block[field] = value;
        }
    }
    block
}

fn new_id(prefix: &str) -> Value {
    format!("{prefix}_{}", uuid::Uuid::new_v4().simple()).into()
}

/// The stream events of a message, up to the point where it breaks off.
pub(super) fn events(mut message: Value, break_off: Option<&ScriptedBreak>) -> Vec<Value> {
    let content = std::mem::replace(&mut message["content"], json!([]));
    let ending = json!({"stop_reason": message["stop_reason"].take(), "stop_sequence": null});
    let whole_blocks = break_off.map_or(usize::MAX, |point| point.blocks.unwrap_or(0) as usize);
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, block) in items(&content).iter().enumerate().take(whole_blocks) {
        push_block(&mut events, index, block, usize::MAX);
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    let Some(point) = break_off else {
        events.push(json!({"type": "message_delta", "delta": ending, "usage": message["usage"]}));
        events.push(json!({"type": "message_stop"}));
        return events;
    };
    if let (Some(block), Some(deltas)) = (content.get(whole_blocks), point.deltas) {
        push_block(&mut events, whole_blocks, block, deltas as usize);
    }
    if let Some(error_type) = &point.error {
        events.push(errors::body(error_type, ERROR_MESSAGE));
    }
    events
}

/// Adds the start of a block, and at most `max_deltas` of its deltas.
fn push_block(events: &mut Vec<Value>, index: usize, block: &Value, max_deltas: usize) {
    let (start, deltas) = split(block.clone());
    events.push(json!({"type": "content_block_start", "index": index, "content_block": start}));
    for delta in deltas.into_iter().take(max_deltas) {
        events.push(json!({"type": "content_block_delta", "index": index, "delta": delta}));
    }
}

/// Splits a block into its empty start and the deltas that fill it. Blocks of other types have no deltas.
fn split(mut block: Value) -> (Value, Vec<Value>) {
    let block_type = block["type"].as_str().unwrap_or_default().to_owned();
    let mut take = |field: &str, empty: Value| std::mem::replace(&mut block[field], empty);
    let deltas = match block_type.as_str() {
        "text" => {
            let text = take("text", json!(""));
            let words = text.as_str().unwrap_or_default().split_inclusive(' ');
            words.map(|word| json!({"type": "text_delta", "text": word})).collect()
        }
        "thinking" => vec![
            json!({"type": "thinking_delta", "thinking": take("thinking", json!(""))}),
            json!({"type": "signature_delta", "signature": take("signature", json!(""))}),
        ],
        "tool_use" | "server_tool_use" => {
            // Two halves, so that a reply can break off in the middle of a call's arguments.
            let input = take("input", json!({})).to_string();
            let middle = input.char_indices().nth(input.chars().count() / 2).map_or(0, |(at, _)| at);
            let halves = [&input[..middle], &input[middle..]];
            halves.map(|half| json!({"type": "input_json_delta", "partial_json": half})).into()
        }
        _ => Vec::new(),
    };
    (block, deltas)
}

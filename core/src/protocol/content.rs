//! Converts the API's content blocks to Towline's blocks and events.

use serde_json::Value;

use crate::types::*;

/// Content is a string or a list of blocks.
pub(super) fn blocks(content: Value) -> Vec<Block> {
    match content {
        Value::String(text) => vec![Block::Text(TextBlock { text })],
        Value::Array(blocks) => blocks.into_iter().map(block).collect(),
        _ => Vec::new(),
    }
}

fn block(mut raw: Value) -> Block {
    match raw["type"].as_str() {
        Some("text") => Block::Text(TextBlock { text: take_string(&mut raw, "text") }),
        Some("thinking") => Block::Thinking(ThinkingBlock { text: take_string(&mut raw, "thinking") }),
        Some("tool_use") => Block::ToolUse(ToolUseBlock {
            tool_use_id: take_string(&mut raw, "id"),
            tool_name: take_string(&mut raw, "name"),
            tool_input: raw["input"].take(),
        }),
        Some("tool_result") => {
            let tool_use_id = take_string(&mut raw, "tool_use_id");
            let is_error = raw["is_error"] == true;
            let mut result = ToolResultBlock { tool_use_id, is_error, ..ToolResultBlock::default() };
            for part in blocks(raw["content"].take()) {
                match part {
                    Block::Text(part) if result.text.is_empty() => result.text = part.text,
                    Block::Text(part) => result.text.extend(["\n", &part.text]),
                    other => result.extra.push(other),
                }
            }
            Block::ToolResult(result)
        }
        Some("image") if raw["source"]["type"] == "base64" => Block::Image(ImageBlock {
            media_type: take_string(&mut raw["source"], "media_type"),
            data: take_string(&mut raw["source"], "data"),
        }),
        _ => Block::Unknown(UnknownBlock { raw }),
    }
}

fn take_string(object: &mut Value, key: &str) -> String {
    match object.get_mut(key).map(Value::take) {
        Some(Value::String(text)) => text,
        _ => String::new(),
    }
}

/// The fields of an event that do not come from its block.
#[derive(Default)]
pub(crate) struct Details {
    pub parent_tool_use_id: Option<String>,
    pub item_id: String,
    pub author: Author,
    pub structured: Option<Value>,
}

pub(crate) fn event(block: Block, is_assistant: bool, details: Details) -> Event {
    let Details { parent_tool_use_id, item_id, author, structured } = details;
    match block {
        Block::Text(TextBlock { text }) if is_assistant => {
            Event::Text(TextEvent { text, parent_tool_use_id, item_id })
        }
        Block::Text(TextBlock { text }) => Event::User(UserEvent { text, parent_tool_use_id, author }),
        Block::Thinking(ThinkingBlock { text }) => {
            Event::Thinking(ThinkingEvent { text, parent_tool_use_id, item_id })
        }
        Block::ToolUse(ToolUseBlock { tool_use_id, tool_name, tool_input }) => {
            Event::ToolUse(ToolUseEvent { tool_name, tool_input, tool_use_id, parent_tool_use_id })
        }
        Block::ToolResult(ToolResultBlock { tool_use_id, text, extra, is_error }) => {
            Event::ToolResult(ToolResultEvent {
                text,
                extra,
                is_error,
                tool_use_id,
                parent_tool_use_id,
                structured,
            })
        }
        Block::Blob(BlobBlock { blob_id, media_type, bytes }) => {
            Event::Blob(BlobEvent { blob_id, media_type, bytes })
        }
        Block::Unknown(UnknownBlock { raw }) => Event::Unknown(UnknownEvent { raw }),
        Block::Image(ImageBlock { media_type, data }) => Event::Unknown(UnknownEvent {
            raw: serde_json::json!({"type": "image", "source": {"type": "base64", "media_type": media_type, "data": data}}),
        }),
    }
}

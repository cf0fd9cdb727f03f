//! Reads what a line says about a model call. Only telemetry needs this, so it runs only while spans are recorded.

use memchr::memmem;
use serde_json::{Value, json};

use super::wire;

/// How many bytes at the start of a line are searched for its type.
const TYPE_SEARCH_BYTES: usize = 80;

/// Each `message` has the form of the API's.
pub(crate) enum ReplyStep {
    /// A reply of the main conversation begins to stream.
    Start {
        message: Value,
        first_chunk_ms: Option<f64>,
    },
    /// Its final `usage` and its `stop_reason`.
    Totals {
        message: Value,
    },
    Stop,
    /// A finished block of a reply, with the call that started the subagent if it is a subagent's.
    Block {
        message: Value,
        parent: Option<String>,
    },
}

impl ReplyStep {
    pub(super) fn read(line: &[u8]) -> Option<Self> {
        // Most lines are deltas and tool results, which need not be parsed again.
        let head = &line[..line.len().min(TYPE_SEARCH_BYTES)];
        if head.starts_with(br#"{"type":"user""#) || memmem::find(head, br#""content_block_"#).is_some() {
            return None;
        }
        let mut line = wire::raw(line).filter(Value::is_object)?;
        let parent = line["parent_tool_use_id"].as_str().map(str::to_owned);
        if line["type"] == "assistant" {
            let message = line["message"].take();
            return (message["model"] != "<synthetic>").then_some(Self::Block { message, parent });
        }
        if line["type"] != "stream_event" || parent.is_some() {
            return None;
        }
        let event = &line["event"];
        match event["type"].as_str()? {
            "message_start" => Some(Self::Start {
                message: event["message"].clone(),
                first_chunk_ms: line["ttft_ms"].as_f64(),
            }),
            "message_delta" => {
                let message = json!({"usage": event["usage"], "stop_reason": event["delta"]["stop_reason"]});
                Some(Self::Totals { message })
            }
            "message_stop" => Some(Self::Stop),
            _ => None,
        }
    }
}

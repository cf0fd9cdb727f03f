//! From one line of output to a message.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::repair::mend;
use crate::types::{Event, UnknownEvent};

pub(super) enum Wire {
    /// A reply begins to stream.
    ReplyStart {
        message_id: Option<String>,
        parent: Option<String>,
    },
    Delta {
        text: String,
        is_thinking: bool,
        parent: Option<String>,
    },
    Message(WireMessage),
    Result(Value),
    ControlRequest {
        id: String,
        request: Value,
    },
    ControlResponse {
        id: String,
        response: Result<Value, String>,
    },
    ControlCancel {
        id: String,
    },
    /// Any other message, with the line that it came from.
    Notice(Event, Value),
    /// Framing that says nothing new.
    Nothing,
}

pub(super) struct WireMessage {
    pub is_assistant: bool,
    pub body: Value,
    pub uuid: Option<String>,
    pub parent: Option<String>,
    /// The kind of API failure that the message stands for.
    pub error: Option<String>,
}

/// The fields of the frequent and the large lines. Everything else in them is skipped without being decoded.
#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "type", borrow)]
    kind: Cow<'a, str>,
    #[serde(borrow)]
    event: Option<StreamEvent<'a>>,
    message: Option<Value>,
    uuid: Option<&'a str>,
    parent_tool_use_id: Option<String>,
    error: Option<String>,
}

#[derive(Deserialize)]
struct StreamEvent<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    delta: Option<Delta>,
    message: Option<StartedMessage>,
}

#[derive(Deserialize)]
struct Delta {
    text: Option<String>,
    thinking: Option<String>,
}

#[derive(Deserialize)]
struct StartedMessage {
    id: Option<String>,
}

#[derive(Default)]
pub(super) struct Parser {
    half_pair: Option<u16>,
}

impl Parser {
    /// `None` for a line that is not a JSON object.
    pub fn parse(&mut self, line: &[u8]) -> Option<Wire> {
        parse(line).or_else(|| parse(mend(&String::from_utf8_lossy(line), &mut self.half_pair).as_bytes()))
    }
}

/// The whole line, for callers who ask for it.
pub(super) fn raw(line: &[u8]) -> Option<Value> {
    serde_json::from_str(&mend(&String::from_utf8_lossy(line), &mut None)).ok()
}

fn parse(line: &[u8]) -> Option<Wire> {
    let frequent = serde_json::from_slice(line).ok().and_then(frequent);
    frequent.or_else(|| serde_json::from_slice(line).ok().filter(Value::is_object).map(rare))
}

fn frequent(line: Envelope<'_>) -> Option<Wire> {
    let parent = line.parent_tool_use_id;
    match (&*line.kind, line.event) {
        ("stream_event", Some(event)) => match (event.kind, event.delta) {
            ("content_block_delta", Some(Delta { text: Some(text), .. })) => {
                Some(Wire::Delta { text, is_thinking: false, parent })
            }
            ("content_block_delta", Some(Delta { thinking: Some(text), .. })) => {
                Some(Wire::Delta { text, is_thinking: true, parent })
            }
            ("message_start", _) => {
                Some(Wire::ReplyStart { message_id: event.message.and_then(|m| m.id), parent })
            }
            (
                "content_block_start"
                | "content_block_delta"
                | "content_block_stop"
                | "message_delta"
                | "message_stop"
                | "ping",
                _,
            ) => Some(Wire::Nothing),
            _ => None,
        },
        (role @ ("assistant" | "user"), _) => Some(Wire::Message(WireMessage {
            is_assistant: role == "assistant",
            body: line.message.filter(Value::is_object)?,
            uuid: line.uuid.map(str::to_owned),
            parent,
            error: line.error,
        })),
        _ => None,
    }
}

fn rare(mut line: Value) -> Wire {
    let id = |value: &Value| value["request_id"].as_str().unwrap_or_default().to_owned();
    match line["type"].as_str().unwrap_or_default() {
        "result" => Wire::Result(line),
        "keep_alive" => Wire::Nothing,
        "control_request" => Wire::ControlRequest { id: id(&line), request: line["request"].take() },
        "control_cancel_request" => Wire::ControlCancel { id: id(&line) },
        "control_response" => {
            let mut body = line["response"].take();
            let response = match body["subtype"].as_str() {
                Some("success") => Ok(body.get_mut("response").map(Value::take).unwrap_or_default()),
                _ => Err(body["error"].as_str().unwrap_or("the request was refused").to_owned()),
            };
            Wire::ControlResponse { id: id(&body), response }
        }
        _ => Wire::Notice(
            notice(&line).unwrap_or_else(|| Event::Unknown(UnknownEvent { raw: line.clone() })),
            line,
        ),
    }
}

fn notice(line: &Value) -> Option<Event> {
    let name = match line[if line["type"] == "system" { "subtype" } else { "type" }].as_str()? {
        "api_retry" => "retry",
        "rate_limit_event" => "rate_limit",
        // Towline's own events. A later CLI that uses one of these names means something else by it.
        "text" | "thinking" | "tool_use" | "tool_result" | "result" | "error" | "retry" | "user"
        | "approval" | "question" | "plan" | "elicitation" | "request_cancelled" | "rate_limit" | "raw"
        | "unknown" => return None,
        name => name,
    };
    let mut fields = line.as_object()?.clone();
    fields.retain(|_, value| !value.is_null());
    fields.insert("type".into(), name.into());
    serde_json::from_value(fields.into()).ok()
}

//! Parses one line of the CLI's output into a message.

use serde_json::Value;

use super::{
    repair::{repair_line, without_nulls},
    structured,
};
use crate::{
    encoding::json::{self, Cursor, Scanned, Text},
    types::{Event, UnknownEvent},
};

pub(crate) enum Wire {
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
    /// The model begins to write a tool call of the main conversation.
    CallStart {
        id: String,
        name: String,
    },
    /// The next piece of that call's arguments.
    InputDelta(String),
    /// A block of the main conversation has stopped streaming.
    BlockEnd,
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
    /// A line that carries no new information.
    Nothing,
}

pub(crate) struct WireMessage {
    pub is_assistant: bool,
    pub body: Value,
    pub uuid: Option<String>,
    pub parent: Option<String>,
    /// The kind of API failure, if the message reports one.
    pub error: Option<String>,
    /// The ids of earlier lines that this one retracts.
    pub retracted: Vec<String>,
    /// Whether the CLI wrote the text itself.
    pub is_synthetic: bool,
    /// A tool's structured result.
    pub structured: Option<Value>,
}

/// The fields that the frequent and the large lines need. Other fields are not decoded.
#[derive(Default)]
struct Envelope<'a> {
    kind: &'a str,
    event_kind: &'a str,
    text: Option<Text<'a>>,
    thinking: Option<Text<'a>>,
    message: Option<&'a str>,
    uuid: Option<Text<'a>>,
    parent: Option<Text<'a>>,
    error: Option<Text<'a>>,
    is_api_error: bool,
    retracted: Option<&'a str>,
    partial_json: Option<Text<'a>>,
    block: Option<&'a str>,
    is_synthetic: bool,
    structured: Option<Value>,
}

impl<'a> Envelope<'a> {
    fn read(line: &'a str) -> Option<Self> {
        let mut envelope = Self::default();
        let mut cursor = Cursor::new(line);
        cursor.object(|cursor, key| envelope.field(cursor, key)).ok()?;
        cursor.peek().is_none().then_some(envelope)
    }

    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.kind = cursor.text()?.map_or("", Text::plain),
            "event" => cursor.object(|cursor, key| self.event_field(cursor, key))?,
            "message" => self.message = Some(cursor.raw()?),
            "uuid" => self.uuid = cursor.text()?,
            "parent_tool_use_id" => self.parent = cursor.text()?,
            "error" => self.error = cursor.text()?,
            "is_api_error_message" => self.is_api_error = cursor.flag()?,
            "isSynthetic" => self.is_synthetic = cursor.flag()?,
            "tool_use_result" => self.structured = Some(structured::read(cursor)?),
            "supersedes" | "retracted_message_uuids" => self.retracted = Some(cursor.raw()?),
            _ => cursor.skip()?,
        }
        Ok(())
    }

    fn event_field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.event_kind = cursor.text()?.map_or("", Text::plain),
            "message" => self.message = Some(cursor.raw()?),
            "content_block" => self.block = Some(cursor.raw()?),
            "delta" => cursor.object(|cursor, key| match key {
                "text" => cursor.text().map(|text| self.text = text),
                "partial_json" => cursor.text().map(|text| self.partial_json = text),
                "thinking" => cursor.text().map(|text| self.thinking = text),
                _ => cursor.skip(),
            })?,
            _ => cursor.skip()?,
        }
        Ok(())
    }
}

#[derive(Default)]
pub(crate) struct Parser {
    pending_surrogate: Option<u16>,
}

impl Parser {
    /// `None` for a line that is not a JSON object.
    pub fn parse(&mut self, line: &[u8]) -> Option<Wire> {
        parse(line).or_else(|| parse(repair_line(line, &mut self.pending_surrogate).as_bytes()))
    }
}

/// The whole line, for callers who ask for it.
pub(super) fn raw(line: &[u8]) -> Option<Value> {
    serde_json::from_str(&json::repaired(line)).ok()
}

fn parse(line: &[u8]) -> Option<Wire> {
    let text = str::from_utf8(line).ok()?;
    if let Some(message) = Envelope::read(text).and_then(parse_frequent) {
        return Some(message);
    }
    serde_json::from_slice(line).ok().filter(Value::is_object).map(parse_other)
}

/// The fast path, for stream events and messages. Returns None for any other line.
fn parse_frequent(line: Envelope<'_>) -> Option<Wire> {
    let parent = line.parent.map(Text::owned);
    Some(match (line.kind, line.event_kind) {
        ("stream_event", "content_block_delta") => match line.text.or(line.thinking) {
            Some(text) => Wire::Delta { text: text.owned(), is_thinking: line.text.is_none(), parent },
            None => {
                let piece = line.partial_json.filter(|_| parent.is_none());
                piece.map_or(Wire::Nothing, |piece| Wire::InputDelta(piece.owned()))
            }
        },
        ("stream_event", "content_block_start") if parent.is_none() => {
            line.block.and_then(call_start).unwrap_or(Wire::Nothing)
        }
        ("stream_event", "message_start") => {
            Wire::ReplyStart { message_id: json::text_member(line.message?, "id").map(Text::owned), parent }
        }
        ("stream_event", "content_block_stop") if parent.is_none() => Wire::BlockEnd,
        (
            "stream_event",
            "content_block_start" | "content_block_stop" | "message_delta" | "message_stop" | "ping",
        ) => Wire::Nothing,
        ("assistant" | "user", _) => Wire::Message(WireMessage {
            is_assistant: line.kind == "assistant",
            body: Cursor::new(line.message?).value().ok().filter(Value::is_object)?,
            uuid: line.uuid.map(Text::owned),
            parent,
            // The oldest CLI names no kind for some failures.
            error: line.error.map(Text::owned).or_else(|| line.is_api_error.then(|| "unknown".to_owned())),
            retracted: line.retracted.and_then(|list| serde_json::from_str(list).ok()).unwrap_or_default(),
            is_synthetic: line.is_synthetic,
            structured: line.structured.filter(|value| !value.is_null()),
        }),
        _ => return None,
    })
}

fn call_start(block: &str) -> Option<Wire> {
    let field = |key| json::text_member(block, key);
    field("type").filter(|kind| kind.plain() == "tool_use")?;
    Some(Wire::CallStart { id: field("id")?.owned(), name: field("name")?.owned() })
}

fn parse_other(mut line: Value) -> Wire {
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
        // These are the names of Towline's own events. A later CLI that uses one would mean something else by it.
        "text" | "thinking" | "tool_input" | "tool_use" | "tool_result" | "result" | "error" | "retry"
        | "user" | "approval" | "question" | "plan" | "elicitation" | "request_cancelled" | "rate_limit"
        | "raw" | "unknown" => return None,
        name => name,
    };
    let mut fields = without_nulls(line.clone());
    fields["type"] = name.into();
    serde_json::from_value(fields).ok()
}

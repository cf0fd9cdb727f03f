//! Scripts for the scripted model.

use std::collections::BTreeMap;

use serde_json::Value;
use towline_macros::{data, input};

use super::JsonObject;

/// One reply of the scripted model. Each request takes the first reply that matches it and is not used up.
///
/// In `text`, `{prompt}` stands for the latest user text, `{result}` for the latest tool results,
/// `{history}` for all earlier user texts and `{model}` for the requested model.
#[input]
pub struct Reply {
    /// Matches only if the latest message, including its tool results, contains this text.
    pub when: Option<String>,
    /// If true, matches only a request that follows tool results. If false, matches only one that does not.
    pub after_tool: Option<bool>,
    /// Keep the reply in the script after it has been played.
    pub repeat: Option<bool>,
    /// Reasoning, sent first.
    pub thinking: Option<String>,
    /// Content blocks in the API's own form, sent after `thinking` and before `text`. They may be of any type,
    /// such as `redacted_thinking` or `server_tool_use`.
    pub blocks: Option<Vec<JsonObject>>,
    /// Text, streamed word by word.
    pub text: Option<String>,
    /// Tool calls, sent last. Several are parallel calls.
    pub tools: Option<Vec<ScriptedCall>>,
    /// Allow a call of a tool that the request does not offer. Otherwise such a call fails the turn.
    pub allow_unoffered: Option<bool>,
    /// Why the reply ends, such as `max_tokens`. Defaults to `tool_use` after a call, and otherwise to `end_turn`.
    pub stop_reason: Option<String>,
    /// Breaks the reply off before its end.
    pub break_off: Option<ScriptedBreak>,
    /// Milliseconds to wait before the reply.
    pub delay_ms: Option<u64>,
    /// Milliseconds to wait after each word.
    pub word_delay_ms: Option<u64>,
    /// An HTTP error status, in place of a reply. `text` is then its message.
    pub status: Option<u16>,
    /// Headers for the response.
    pub headers: Option<BTreeMap<String, String>>,
    /// The input tokens to report. Defaults to 10.
    pub input_tokens: Option<u64>,
    /// The output tokens to report. Defaults to 5.
    pub output_tokens: Option<u64>,
    /// The tokens to report as written to the cache.
    pub cache_creation_input_tokens: Option<u64>,
    /// The tokens to report as read from the cache.
    pub cache_read_input_tokens: Option<u64>,
}

impl Reply {
    /// Text alone.
    pub fn say(text: impl Into<String>) -> Self {
        Self::default().text(text)
    }

    /// One tool call.
    pub fn call(name: impl Into<String>, input: Value) -> Self {
        Self::default().tools([ScriptedCall::new(name, input)])
    }
}

/// A tool call in a script.
#[input]
pub struct ScriptedCall {
    /// The tool's name.
    pub name: String,
    /// Its arguments.
    pub input: Option<JsonObject>,
}

impl ScriptedCall {
    /// A call whose arguments are the object `input`.
    pub fn new(name: impl Into<String>, input: Value) -> Self {
        Self { name: name.into(), input: input.as_object().cloned() }
    }
}

/// Where and how a scripted reply breaks off.
#[input]
pub struct ScriptedBreak {
    /// How many blocks are sent whole. Defaults to none.
    pub blocks: Option<u32>,
    /// How many deltas of the next block follow, which for text are words. If absent, that block does not begin.
    pub deltas: Option<u32>,
    /// The type of the `error` event that ends the stream, such as `overloaded_error`. If absent, the connection drops.
    pub error: Option<String>,
}

/// A request that the scripted model received.
#[data]
pub struct ModelRequest {
    /// The latest user text, without what the CLI added to it.
    pub prompt: String,
    /// The requested model.
    pub model: String,
    /// The system prompt.
    pub system: String,
    /// The names of the offered tools.
    pub tools: Vec<String>,
    /// Why it got no reply from the script: the API would refuse it, no reply matches, or a tool is not offered.
    pub refusal: Option<String>,
    /// The whole request.
    pub body: Value,
}

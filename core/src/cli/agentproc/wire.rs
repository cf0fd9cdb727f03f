//! The JSON lines that the agent exchanges with the runner.

use std::io::{self, BufReader, Write};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use crate::cli::mismatch;
use crate::{
    cli::{exit::Outcome, stdio, text},
    types::QueryResult,
};

/// The runner's request. Its protocol version is not checked, because the fields that are present show what it
/// supports.
#[derive(Deserialize)]
pub(super) struct TurnRequest {
    pub message: Option<String>,
    pub session_id: Option<String>,
    pub attachments: Option<Vec<AttachmentRef>>,
    pub permission: Option<bool>,
}

#[derive(Deserialize)]
pub(super) struct AttachmentRef {
    pub url: String,
    pub filename: Option<String>,
}

impl TurnRequest {
    pub fn parse(line: &str) -> Result<Self, String> {
        let value = text::parse(line).map_err(|cause| format!("the turn is not JSON: {cause}"))?;
        if value["type"] != "turn" {
            return Err(r#"expected an object whose type is "turn""#.into());
        }
        let turn: Self = mismatch::typed(value).map_err(|problem| format!("the turn is wrong: {problem}"))?;
        let has_text = turn.message.as_ref().is_some_and(|message| !message.trim().is_empty());
        if !has_text && turn.attachments.as_ref().is_none_or(Vec::is_empty) {
            return Err("the turn has neither a message nor an attachment".into());
        }
        Ok(turn)
    }
}

/// Reads the non-blank lines of standard input on a thread of their own.
pub(super) fn listen() -> mpsc::Receiver<io::Result<String>> {
    let (sender, lines) = mpsc::channel(1);
    std::thread::spawn(move || {
        let mut input = BufReader::new(stdio::input());
        while let Some(line) = stdio::read_line(&mut input).transpose() {
            let has_failed = line.is_err();
            let is_blank = line.as_ref().is_ok_and(|line| line.trim().is_empty());
            if !is_blank && (sender.blocking_send(line).is_err() || has_failed) {
                break;
            }
        }
    });
    lines
}

/// Formats an event in ASCII only, because the npm runner corrupts a character that is split between two reads.
pub(super) fn line(event: &Value) -> String {
    text::ascii_json(event) + "\n"
}

pub(super) async fn send(lines: String) -> Outcome {
    // The lock keeps lines from interleaving, even if an earlier call was cancelled while its write still runs.
    let write = move || {
        let _stdout_lock = io::stdout().lock();
        stdio::output().write_all(lines.as_bytes())
    };
    Ok(tokio::task::spawn_blocking(write).await.map_err(io::Error::other)??)
}

pub(super) fn with_session_id(mut event: Value, session_id: Option<&str>) -> Value {
    if let Some(id) = session_id {
        event["session_id"] = id.into();
    }
    event
}

pub(super) fn error(message: &str, cost: Option<f64>) -> Value {
    let mut event = json!({"type": "error", "message": message});
    if let Some(cost) = cost.filter(|cost| *cost > 0.0) {
        event["usage"] = json!({"cost_usd": cost});
    }
    event
}

pub(super) fn result(text: &str, answer: &QueryResult) -> Value {
    let usage = answer.usage;
    // AgentProc counts cached input as input, and the API does not.
    let input = [usage.input_tokens, usage.cache_read_input_tokens, usage.cache_creation_input_tokens];
    let input = input.into_iter().fold(0, u64::saturating_add);
    let mut usage = json!({
        "input_tokens": input,
        "output_tokens": usage.output_tokens,
        "total_tokens": input.saturating_add(usage.output_tokens),
        "cache_read_input_tokens": usage.cache_read_input_tokens,
        "cache_creation_input_tokens": usage.cache_creation_input_tokens,
        "duration_ms": answer.duration_ms,
    });
    if let Some(cost) = answer.cost {
        usage["cost_usd"] = cost.into();
    }
    json!({"type": "result", "text": text, "usage": usage})
}

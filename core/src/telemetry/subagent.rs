//! Records a subagent's span and its model calls.
//!
//! The CLI's output lacks a subagent's final token counts, and often its last reply. The subagent's transcript has
//! both, so its model calls are read from there once it has ended.

use std::{
    fs::File,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    time::Duration,
};

use jiff::Timestamp;
use serde_json::Value;

use super::{
    Span, content,
    model_call::{ModelCall, call_for},
};
use crate::{
    encoding::json::{Text, member, text_member},
    history::subagent_transcript,
    system::runtime::{read_files, spawn},
    types::*,
};

/// The CLI writes a transcript about every 100 ms.
const WRITE_DELAY: Duration = Duration::from_millis(60);
const MAX_READS: usize = 8;
/// A subagent that was stopped has no last reply to wait for.
const READS_AFTER_STOP: usize = 2;

pub(super) struct Subagent {
    pub span: Span,
    pub task_id: String,
    /// When the subagent last became ready to call the model.
    pub ready_at: Timestamp,
    has_run_before: bool,
    session_id: Option<String>,
    /// The model calls that have appeared in the CLI's output.
    calls: Vec<ModelCall>,
}

impl Subagent {
    pub fn begin(
        parent: &Span,
        task: &TaskStartedEvent,
        session_id: Option<String>,
        has_run_before: bool,
    ) -> Self {
        let kind = task.subagent_type.as_deref();
        let name = kind.map_or("invoke_agent".into(), |kind| format!("invoke_agent {kind}"));
        let span = parent.child(TelemetryKind::Subagent, name, Timestamp::now());
        span.set_operation("invoke_agent");
        span.set("gen_ai.conversation.id", &session_id);
        span.set("gen_ai.agent.name", kind);
        span.set("gen_ai.agent.id", &task.task_id);
        if let Some(prompt) = &task.prompt {
            span.set_content("gen_ai.input.messages", || content::text_message("user", prompt, None));
        }
        span.begin();
        Self {
            ready_at: span.started(),
            span,
            task_id: task.task_id.clone(),
            has_run_before,
            session_id,
            calls: Vec::new(),
        }
    }

    pub fn add(&mut self, message: &Value) {
        let new = || ModelCall::new(self.ready_at, self.span.trace().records_content);
        call_for(&mut self.calls, message, new).add(message, Timestamp::now());
    }

    pub fn end(mut self, task: &TaskNotificationEvent, has_transcript: bool, config_dir: Option<PathBuf>) {
        let ended = Timestamp::now();
        let error_type = (task.status != "completed").then(|| task.status.clone());
        let reason = error_type.as_deref().unwrap_or("stop");
        self.span.set_content("gen_ai.output.messages", || {
            content::text_message("assistant", &task.message, Some(reason))
        });
        let Some(path) = task.output_file.as_ref().filter(|_| has_transcript).map(PathBuf::from) else {
            return self.report(ended, error_type.as_deref());
        };
        let tracker = self.span.trace().ending_subagents.clone();
        spawn(tracker.track_future(async move {
            let reads = if error_type.is_some() { READS_AFTER_STOP } else { MAX_READS };
            let stored = self.stored_calls(path, config_dir, reads).await;
            if stored.len() >= self.calls.len() {
                self.calls = stored;
            }
            self.report(ended, error_type.as_deref());
        }));
    }

    /// Reads the transcript up to `reads` times, until it contains the subagent's last reply.
    async fn stored_calls(&self, path: PathBuf, config_dir: Option<PathBuf>, reads: usize) -> Vec<ModelCall> {
        let records_content = self.span.trace().records_content;
        let mut calls = Vec::new();
        for _ in 0..reads {
            tokio::time::sleep(WRITE_DELAY).await;
            let path = self.transcript(path.clone(), config_dir.clone()).await;
            calls = read_files(move || read_calls(&path, records_content)).await;
            calls.retain(|call| self.is_of_this_run(call));
            let last_reason = calls.last().and_then(|call| call.stop_reason.as_deref());
            if last_reason.is_some_and(|reason| reason != "tool_use") {
                break;
            }
        }
        calls
    }

    /// The output file is a link to the transcript, except where the CLI may not make links, as is usual on Windows.
    async fn transcript(&self, output_file: PathBuf, config_dir: Option<PathBuf>) -> PathBuf {
        let session_id = self.session_id.clone();
        let agent_id = self.task_id.clone();
        read_files(move || match config_dir.zip(session_id) {
            Some((config_dir, session_id)) if !output_file.is_symlink() => {
                subagent_transcript(&config_dir, &session_id, &agent_id).unwrap_or(output_file)
            }
            _ => output_file,
        })
        .await
    }

    /// Whether a stored call belongs to this run. A subagent that is resumed appends to the same transcript.
    fn is_of_this_run(&self, stored: &ModelCall) -> bool {
        !self.has_run_before
            || stored.ended >= self.span.started()
            || self.calls.iter().any(|seen| seen.id == stored.id)
    }

    pub fn report(self, ended: Timestamp, error_type: Option<&str>) {
        let mut usage = Usage::default();
        let mut cost = Some(0.0);
        for call in &self.calls {
            call.report(&call.span_under(&self.span), self.session_id.as_deref(), None);
            let (own_usage, own_cost) = call.usage_and_cost();
            usage += own_usage;
            cost = cost.zip(own_cost).map(|(sum, own)| sum + own);
        }
        if !self.calls.is_empty() && self.calls.iter().all(|call| call.stop_reason.is_some()) {
            self.span.set_input_tokens(usage);
            self.span.set("gen_ai.usage.output_tokens", usage.output_tokens);
            self.span.set("towline.cost_usd", cost);
        }
        self.span.end_at(ended, error_type);
    }
}

fn read_calls(path: &Path, records_content: bool) -> Vec<ModelCall> {
    let mut calls = Vec::<ModelCall>::new();
    let Ok(file) = File::open(path) else { return calls };
    let mut ready_at = None;
    for line in BufReader::new(file).lines().map_while(Result::ok) {
        let text = |key: &str| text_member(&line, key).map(Text::plain);
        let Some(time) = text("timestamp").and_then(|time| time.parse::<Timestamp>().ok()) else { continue };
        match text("type") {
            Some("user") => ready_at = Some(time),
            Some("assistant") => {
                let message = member(&line, "message").and_then(|json| serde_json::from_str(json).ok());
                let message: Value = message.unwrap_or_default();
                if message["usage"].is_object() && message["model"] != "<synthetic>" {
                    let new = || ModelCall::new(ready_at.unwrap_or(time), records_content);
                    let call = call_for(&mut calls, &message, new);
                    call.add(&message, time);
                    call.requested_model = text("requestedModel").map(str::to_owned);
                }
            }
            _ => {}
        }
    }
    calls
}

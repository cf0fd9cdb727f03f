//! Spans and records under OpenTelemetry's GenAI names. No prompt, answer or argument passes through here.

use std::time::{Duration, Instant};

use serde_json::json;
use tokio::task::JoinHandle;
use tracing::{Span, field::Empty, info_span};

use crate::types::*;

/// Something that is being timed.
pub(crate) struct Measure {
    kind: TelemetryKind,
    subject: String,
    span: Span,
    started: Instant,
    attributes: JsonObject,
    call_site: Option<CallSite>,
}

/// A record on its way to the host.
pub(crate) struct Sent(Option<JoinHandle<()>>);

impl Sent {
    /// Waits a little, so that a program that ends now does not lose the record.
    pub async fn delivered(self) {
        if let Some(delivery) = self.0 {
            let _ = tokio::time::timeout(Duration::from_millis(250), delivery).await;
        }
    }
}

impl Measure {
    fn new(kind: TelemetryKind, subject: String, span: Span) -> Self {
        Self { kind, subject, span, started: Instant::now(), attributes: JsonObject::new(), call_site: None }
    }

    /// Has the record delivered in the context of a turn's own call, rather than the conversation's.
    pub fn serving(mut self, call_site: Option<CallSite>) -> Self {
        self.call_site = call_site;
        self
    }

    pub fn process(pid: Option<i32>) -> Self {
        let span = info_span!(target: "towline", "process", process.pid = Empty, "error.type" = Empty);
        let mut measure = Self::new(TelemetryKind::Process, "Process".into(), span);
        measure.set("process.pid", pid);
        measure
    }

    pub fn turn() -> Self {
        let span = info_span!(
            target: "towline",
            "invoke_agent",
            gen_ai.operation.name = Empty,
            gen_ai.provider.name = Empty,
            gen_ai.conversation.id = Empty,
            gen_ai.request.model = Empty,
            gen_ai.response.model = Empty,
            gen_ai.usage.input_tokens = Empty,
            gen_ai.usage.output_tokens = Empty,
            gen_ai.usage.cache_read.input_tokens = Empty,
            gen_ai.usage.cache_creation.input_tokens = Empty,
            towline.cost_usd = Empty,
            towline.interrupted = Empty,
            "error.type" = Empty,
        );
        let mut measure = Self::new(TelemetryKind::Turn, "Turn".into(), span);
        measure.set("gen_ai.operation.name", Some("invoke_agent"));
        measure.set("gen_ai.provider.name", Some("anthropic"));
        measure
    }

    pub fn tool(call: &ToolUseEvent, session_id: Option<&str>) -> Self {
        let span = info_span!(
            target: "towline",
            "execute_tool",
            gen_ai.operation.name = Empty,
            gen_ai.conversation.id = Empty,
            gen_ai.tool.name = Empty,
            gen_ai.tool.call.id = Empty,
            "error.type" = Empty,
        );
        let mut measure =
            Self::new(TelemetryKind::Tool, format!("Tool {}", call.tool_name.escape_debug()), span);
        measure.set("gen_ai.operation.name", Some("execute_tool"));
        measure.set("gen_ai.conversation.id", session_id);
        measure.set("gen_ai.tool.name", Some(&*call.tool_name));
        measure.set("gen_ai.tool.call.id", Some(&*call.tool_use_id));
        measure
    }

    pub fn elapsed(&self) -> Duration {
        self.started.elapsed()
    }

    fn set<V: tracing::Value + serde::Serialize>(&mut self, name: &str, value: Option<V>) {
        if let Some(value) = value {
            self.attributes.insert(name.into(), json!(value));
            self.span.record(name, value);
        }
    }

    pub fn describe(&mut self, result: &QueryResult, options: &Options) {
        let Usage {
            input_tokens,
            output_tokens,
            cache_creation_input_tokens: written,
            cache_read_input_tokens: read,
        } = result.usage;
        self.set("gen_ai.conversation.id", Some(&*result.session_id).filter(|id| !id.is_empty()));
        self.set("gen_ai.request.model", options.model.as_deref());
        self.set("gen_ai.response.model", result.model.as_deref());
        // OpenTelemetry counts cached tokens as input. The API does not.
        self.set(
            "gen_ai.usage.input_tokens",
            Some(input_tokens.saturating_add(written).saturating_add(read)),
        );
        self.set("gen_ai.usage.output_tokens", Some(output_tokens));
        self.set("gen_ai.usage.cache_read.input_tokens", Some(read));
        self.set("gen_ai.usage.cache_creation.input_tokens", Some(written));
        self.set("towline.cost_usd", result.cost);
        self.set("towline.interrupted", result.interrupted.then_some(true));
    }

    pub fn finish(mut self, error_type: Option<&str>, options: &Options) -> Sent {
        self.set("error.type", error_type);
        let duration_ms = self.elapsed().as_secs_f64() * 1000.0;
        let how = error_type.map_or("ended".into(), |kind| format!("failed ({kind})"));
        let message = format!("{} {how} after {duration_ms:.0} ms", self.subject);
        tracing::info!(
            target: "towline",
            parent: &self.span,
            duration_ms,
            attributes = %json!(self.attributes),
            "{message}"
        );
        send(
            TelemetryRecord {
                kind: self.kind,
                message,
                duration_ms: Some(duration_ms),
                attributes: self.attributes,
            },
            self.call_site,
            options,
        )
    }
}

pub(crate) fn warn(message: &str, options: &Options) {
    tracing::warn!(target: "towline", "{message}");
    send(TelemetryRecord { message: message.into(), ..TelemetryRecord::default() }, None, options);
}

fn send(record: TelemetryRecord, call_site: Option<CallSite>, options: &Options) -> Sent {
    let Some(listener) = &options.on_telemetry else { return Sent(None) };
    let call_site = call_site.or_else(|| options.call_site.clone());
    let delivery = listener.call(record, CallContext { call_site, ..CallContext::default() });
    Sent(Some(crate::system::runtime::spawn(async { _ = delivery.await })))
}

//! A span, which is one timed operation.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tracing::field::Empty;

use super::trace::{Delivery, Trace};
use crate::types::*;

/// The `error.type` of work that was abandoned.
pub(super) const CANCELLED: &str = "cancelled";

/// Clones share one span. If it has begun and the last clone is dropped, it ends as cancelled.
#[derive(Clone)]
pub(crate) struct Span(Arc<Shared>);

struct Shared {
    trace: Arc<Trace>,
    kind: TelemetryKind,
    id: String,
    parent_id: Option<String>,
    started: Timestamp,
    /// None once the span has ended.
    open: Mutex<Option<OpenSpan>>,
}

struct OpenSpan {
    name: String,
    attributes: JsonObject,
    tracing_span: tracing::Span,
    has_begun: bool,
}

/// `tracing` needs a span's name and all its fields to be known when the code is compiled.
macro_rules! new_tracing_span {
    ($parent:expr, $name:literal, $($field:literal),*) => {
        tracing::info_span!(
            target: "towline",
            parent: $parent,
            $name,
            "otel.name" = Empty,
            "otel.kind" = Empty,
            "otel.status_code" = Empty,
            "error.type" = Empty,
            $($field = Empty),*
        )
    };
}

fn new_tracing_span(kind: TelemetryKind, parent: &tracing::Span) -> tracing::Span {
    macro_rules! with_usage {
        ($name:literal, $($field:literal),*) => {
            new_tracing_span!(
                parent,
                $name,
                "gen_ai.operation.name",
                "gen_ai.provider.name",
                "gen_ai.conversation.id",
                "gen_ai.request.model",
                "gen_ai.response.model",
                "gen_ai.response.finish_reasons",
                "gen_ai.usage.input_tokens",
                "gen_ai.usage.output_tokens",
                "gen_ai.usage.cache_read.input_tokens",
                "gen_ai.usage.cache_creation.input_tokens",
                "gen_ai.input.messages",
                "gen_ai.output.messages",
                "towline.cost_usd",
                $($field),*
            )
        };
    }
    match kind {
        TelemetryKind::Turn | TelemetryKind::Subagent => {
            with_usage!("invoke_agent", "gen_ai.agent.name", "gen_ai.agent.id", "towline.interrupted")
        }
        TelemetryKind::Chat => {
            with_usage!("chat", "gen_ai.response.id", "gen_ai.response.time_to_first_chunk")
        }
        TelemetryKind::Tool => new_tracing_span!(
            parent,
            "execute_tool",
            "gen_ai.operation.name",
            "gen_ai.conversation.id",
            "gen_ai.tool.name",
            "gen_ai.tool.call.id",
            "gen_ai.tool.call.arguments",
            "gen_ai.tool.call.result"
        ),
        TelemetryKind::Wait => new_tracing_span!(parent, "wait", "towline.waiting_for"),
        TelemetryKind::Process | TelemetryKind::Warning => {
            new_tracing_span!(parent, "process", "process.pid")
        }
    }
}

fn milliseconds(time: Timestamp) -> f64 {
    time.as_microsecond() as f64 / 1000.0
}

impl Span {
    /// The first span of a trace. Its parent is the caller's.
    pub(super) fn root(trace: Trace, kind: TelemetryKind, name: String, started: Timestamp) -> Self {
        let parent_id = trace.caller.as_ref().map(|caller| caller.span_id.clone());
        let parent = trace.call_site.as_ref().map_or_else(tracing::Span::none, CallSite::span);
        Self::new(Arc::new(trace), kind, name, started, parent_id, &parent)
    }

    /// Creates a child span. A tracer is told of it at `begin`, or else when it ends. If it is dropped before either,
    /// it is never reported.
    pub(super) fn child(&self, kind: TelemetryKind, name: String, started: Timestamp) -> Self {
        Self::new(self.0.trace.clone(), kind, name, started, Some(self.0.id.clone()), &self.tracing_span())
    }

    fn new(
        trace: Arc<Trace>,
        kind: TelemetryKind,
        name: String,
        started: Timestamp,
        parent_id: Option<String>,
        parent: &tracing::Span,
    ) -> Self {
        let tracing_span = new_tracing_span(kind, parent);
        let open = Mutex::new(Some(OpenSpan {
            name,
            attributes: JsonObject::new(),
            tracing_span,
            has_begun: false,
        }));
        // The UUID's version digit ensures that the id is not all zeros, which is not allowed.
        let id = format!("{:016x}", uuid::Uuid::new_v4().as_u64_pair().0);
        Self(Arc::new(Shared { trace, kind, id, parent_id, started, open }))
    }

    pub(super) fn trace(&self) -> &Trace {
        &self.0.trace
    }

    pub(super) fn id(&self) -> &str {
        &self.0.id
    }

    pub(super) fn started(&self) -> Timestamp {
        self.0.started
    }

    pub(super) fn is_open(&self) -> bool {
        self.0.open.lock().is_some()
    }

    fn tracing_span(&self) -> tracing::Span {
        self.0.open.lock().as_ref().map_or_else(tracing::Span::none, |open| open.tracing_span.clone())
    }

    /// Returns the call site with this span as its current span.
    pub fn enclose(&self, call_site: Option<CallSite>) -> Option<CallSite> {
        call_site.map(|call_site| call_site.within(self.tracing_span(), self.id()))
    }

    pub(super) fn rename(&self, name: String) {
        if let Some(open) = &mut *self.0.open.lock() {
            open.name = name;
        }
    }

    /// Sets an attribute, unless the value is `None`.
    pub(super) fn set(&self, name: &str, value: impl serde::Serialize) {
        if let Some(open) = &mut *self.0.open.lock() {
            open.set(name, json!(value));
        }
    }

    /// Sets an attribute that holds a prompt, an answer or an argument, if the caller asked for those.
    pub(super) fn set_content(&self, name: &str, value: impl FnOnce() -> String) {
        if self.0.trace.records_content {
            self.set(name, value());
        }
    }

    /// Tells the tracer to start the span, which must happen before any child starts. The tracer answers with the
    /// span's `traceparent`.
    pub(super) fn begin(&self) -> Option<JoinHandle<Option<String>>> {
        let mut open = self.0.open.lock();
        self.0.begin(open.as_mut()?)
    }

    pub(super) fn end(&self, error_type: Option<&str>) -> Delivery {
        self.0.end(Timestamp::now(), error_type)
    }

    pub(super) fn end_at(&self, time: Timestamp, error_type: Option<&str>) -> Delivery {
        self.0.end(time, error_type)
    }
}

impl OpenSpan {
    fn set(&mut self, name: &str, value: Value) {
        match &value {
            Value::Null => return,
            Value::Bool(flag) => self.tracing_span.record(name, flag),
            Value::String(text) => self.tracing_span.record(name, text.as_str()),
            Value::Number(number) if number.is_i64() => self.tracing_span.record(name, number.as_i64()),
            Value::Number(number) => self.tracing_span.record(name, number.as_f64()),
            list => self.tracing_span.record(name, tracing::field::display(list)),
        };
        self.attributes.insert(name.into(), value);
    }
}

impl Shared {
    fn begin(&self, open: &mut OpenSpan) -> Option<JoinHandle<Option<String>>> {
        if std::mem::replace(&mut open.has_begun, true) {
            return None;
        }
        let is_client = self.kind == TelemetryKind::Chat;
        open.tracing_span.record("otel.name", open.name.as_str());
        open.tracing_span.record("otel.kind", is_client.then_some("client"));
        let is_root = self.kind == TelemetryKind::Turn;
        let caller = self.trace.caller.as_ref().filter(|_| is_root);
        self.trace.send_to_tracer(|| SpanChange::Start {
            id: self.id.clone(),
            parent_id: self.parent_id.clone().filter(|_| !is_root),
            remote_parent: caller
                .map(|caller| (caller.trace_id.clone(), caller.span_id.clone(), caller.flags)),
            name: open.name.clone(),
            is_client,
            time_ms: milliseconds(self.started),
            attributes: open.attributes.clone(),
        })
    }

    fn end(&self, time: Timestamp, error_type: Option<&str>) -> Delivery {
        let Some(mut open) = self.open.lock().take() else { return Delivery::default() };
        self.begin(&mut open);
        open.set("error.type", json!(error_type));
        open.tracing_span.record("otel.status_code", error_type.map(|_| "error"));
        let OpenSpan { name, attributes, tracing_span, .. } = open;
        // The clock may have been set back.
        let time = time.max(self.started);
        let duration_ms = time.duration_since(self.started).as_secs_f64() * 1000.0;
        let outcome = error_type.map_or("ended".into(), |kind| format!("failed ({kind})"));
        let message =
            format!("{} {outcome} after {duration_ms:.0} ms", name.escape_debug()).replace("\\'", "'");
        tracing::info!(target: "towline", parent: &tracing_span, duration_ms, "{message}");
        let to_tracer = self.trace.send_to_tracer(|| SpanChange::End {
            id: self.id.clone(),
            time_ms: milliseconds(time),
            attributes: attributes.clone(),
            has_failed: error_type.is_some(),
        });
        let to_listener = self.trace.send_to_listener(TelemetryRecord {
            kind: self.kind,
            message,
            duration_ms: Some(duration_ms),
            attributes,
            name: Some(name),
            start_time: Some(self.started.to_string()),
            trace_id: Some(self.trace.id.clone()),
            span_id: Some(self.id.clone()),
            parent_span_id: self.parent_id.clone(),
        });
        Delivery { to_tracer, to_listener }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.open.get_mut().as_ref().is_some_and(|open| open.has_begun) {
            self.end(Timestamp::now(), Some(CANCELLED));
        }
    }
}

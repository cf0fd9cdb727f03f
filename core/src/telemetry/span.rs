//! One timed operation.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::task::JoinHandle;
use tracing::field::Empty;

use super::trace::{Sent, Trace};
use crate::types::*;

/// The `error.type` of work that was given up.
pub(super) const CANCELLED: &str = "cancelled";

/// Clones are the same span. One that has begun ends as cancelled if the last clone is dropped.
#[derive(Clone)]
pub(crate) struct Span(Arc<Shared>);

struct Shared {
    trace: Arc<Trace>,
    kind: TelemetryKind,
    id: String,
    parent_id: Option<String>,
    started: Timestamp,
    /// Absent once the span has ended.
    open: Mutex<Option<Open>>,
}

struct Open {
    name: String,
    attributes: JsonObject,
    native: tracing::Span,
    has_begun: bool,
}

/// `tracing` needs a span's name and all its fields to be known when the code is compiled.
macro_rules! native_span {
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

fn native_span(kind: TelemetryKind, parent: &tracing::Span) -> tracing::Span {
    macro_rules! with_usage {
        ($name:literal, $($field:literal),*) => {
            native_span!(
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
        TelemetryKind::Tool => native_span!(
            parent,
            "execute_tool",
            "gen_ai.operation.name",
            "gen_ai.conversation.id",
            "gen_ai.tool.name",
            "gen_ai.tool.call.id",
            "gen_ai.tool.call.arguments",
            "gen_ai.tool.call.result"
        ),
        TelemetryKind::Wait => native_span!(parent, "wait", "towline.waiting_for"),
        TelemetryKind::Process | TelemetryKind::Warning => native_span!(parent, "process", "process.pid"),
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

    /// A tracer hears of it at `begin`, or else when it ends. Until then it can be dropped without a trace.
    pub(super) fn child(&self, kind: TelemetryKind, name: String, started: Timestamp) -> Self {
        Self::new(self.0.trace.clone(), kind, name, started, Some(self.0.id.clone()), &self.native())
    }

    fn new(
        trace: Arc<Trace>,
        kind: TelemetryKind,
        name: String,
        started: Timestamp,
        parent_id: Option<String>,
        parent: &tracing::Span,
    ) -> Self {
        let native = native_span(kind, parent);
        let open = Mutex::new(Some(Open { name, attributes: JsonObject::new(), native, has_begun: false }));
        // The version's digit keeps the id from being all zeros, which is not allowed.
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

    fn native(&self) -> tracing::Span {
        self.0.open.lock().as_ref().map_or_else(tracing::Span::none, |open| open.native.clone())
    }

    /// The same call's context, with this span as the current one.
    pub fn enclose(&self, call_site: Option<CallSite>) -> Option<CallSite> {
        call_site.map(|call_site| call_site.within(self.native(), self.id()))
    }

    pub(super) fn rename(&self, name: String) {
        if let Some(open) = &mut *self.0.open.lock() {
            open.name = name;
        }
    }

    /// A value that is `None` sets nothing.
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

    /// Has a tracer start the span, which it must before any child. It answers with the span's `traceparent`.
    pub(super) fn begin(&self) -> Option<JoinHandle<Option<String>>> {
        let mut open = self.0.open.lock();
        self.0.begin(open.as_mut()?)
    }

    pub(super) fn end(&self, error_type: Option<&str>) -> Sent {
        self.0.end(Timestamp::now(), error_type)
    }

    pub(super) fn end_at(&self, time: Timestamp, error_type: Option<&str>) -> Sent {
        self.0.end(time, error_type)
    }
}

impl Open {
    fn set(&mut self, name: &str, value: Value) {
        match &value {
            Value::Null => return,
            Value::Bool(flag) => self.native.record(name, flag),
            Value::String(text) => self.native.record(name, text.as_str()),
            Value::Number(number) if number.is_i64() => self.native.record(name, number.as_i64()),
            Value::Number(number) => self.native.record(name, number.as_f64()),
            list => self.native.record(name, tracing::field::display(list)),
        };
        self.attributes.insert(name.into(), value);
    }
}

impl Shared {
    fn begin(&self, open: &mut Open) -> Option<JoinHandle<Option<String>>> {
        if std::mem::replace(&mut open.has_begun, true) {
            return None;
        }
        let is_client = self.kind == TelemetryKind::Chat;
        open.native.record("otel.name", open.name.as_str());
        open.native.record("otel.kind", is_client.then_some("client"));
        let is_root = self.kind == TelemetryKind::Turn;
        let caller = self.trace.caller.as_ref().filter(|_| is_root);
        self.trace.tell_tracer(|| SpanChange::Start {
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

    fn end(&self, time: Timestamp, error_type: Option<&str>) -> Sent {
        let Some(mut open) = self.open.lock().take() else { return Sent::default() };
        self.begin(&mut open);
        open.set("error.type", json!(error_type));
        open.native.record("otel.status_code", error_type.map(|_| "error"));
        let Open { name, attributes, native, .. } = open;
        // The clock may have been set back.
        let time = time.max(self.started);
        let duration_ms = time.duration_since(self.started).as_secs_f64() * 1000.0;
        let how = error_type.map_or("ended".into(), |kind| format!("failed ({kind})"));
        let message = format!("{} {how} after {duration_ms:.0} ms", name.escape_debug()).replace("\\'", "'");
        tracing::info!(target: "towline", parent: &native, duration_ms, "{message}");
        let to_tracer = self.trace.tell_tracer(|| SpanChange::End {
            id: self.id.clone(),
            time_ms: milliseconds(time),
            attributes: attributes.clone(),
            has_failed: error_type.is_some(),
        });
        let to_listener = self.trace.tell_listener(TelemetryRecord {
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
        Sent { to_tracer, to_listener }
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        if self.open.get_mut().as_ref().is_some_and(|open| open.has_begun) {
            self.end(Timestamp::now(), Some(CANCELLED));
        }
    }
}

//! The records and the span changes that telemetry sends to the host.

use serde::Serialize;
use towline_macros::{choice, data};

use super::{Callback, JsonObject};

/// What a telemetry record is about.
#[choice]
#[derive(Default)]
pub enum TelemetryKind {
    /// A CLI process has ended.
    Process,
    /// A turn has ended.
    Turn,
    /// A model call has ended.
    Chat,
    /// A tool call has ended.
    Tool,
    /// A subagent has ended.
    Subagent,
    /// A wait has ended, such as one for a process, a budget or a person.
    Wait,
    /// Something was skipped, such as a line that is not JSON.
    #[default]
    Warning,
}

/// A span that has ended, or a warning. It holds prompts, answers and tool arguments only with `trace_content`.
#[data]
pub struct TelemetryRecord {
    /// What it is about.
    pub kind: TelemetryKind,
    /// One line for a log.
    pub message: String,
    /// How long it took, in milliseconds.
    pub duration_ms: Option<f64>,
    /// Values under OpenTelemetry's names, such as `gen_ai.usage.input_tokens`.
    pub attributes: JsonObject,
    /// The span's name, such as `execute_tool Bash`.
    pub name: Option<String>,
    /// When it began, in ISO 8601.
    pub start_time: Option<String>,
    /// 32 hexadecimal digits, which all the spans of a turn share.
    pub trace_id: Option<String>,
    /// 16 hexadecimal digits.
    pub span_id: Option<String>,
    /// The span that this one is part of. For a turn, it is the one that the option `traceparent` names.
    pub parent_span_id: Option<String>,
}

/// A binding's bridge to its language's OpenTelemetry API. It answers a start with the new span's `traceparent`.
pub(crate) type Tracer = Callback<SpanChange, Option<String>>;

/// The start or the end of a span. Times are in milliseconds since 1970.
#[derive(Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub(crate) enum SpanChange {
    Start {
        id: String,
        /// With none, the parent is `remote_parent`, or else the caller's span.
        parent_id: Option<String>,
        /// The trace's id, the span's id and the flags.
        remote_parent: Option<(String, String, u8)>,
        name: String,
        is_client: bool,
        time_ms: f64,
        attributes: JsonObject,
    },
    End {
        id: String,
        time_ms: f64,
        attributes: JsonObject,
        has_failed: bool,
    },
}

use towline_macros::{choice, data};

use super::JsonObject;

/// What a telemetry record is about.
#[choice]
#[derive(Default)]
pub enum TelemetryKind {
    /// A CLI process has ended.
    Process,
    /// A turn has ended.
    Turn,
    /// A tool call has ended.
    Tool,
    /// Something was passed over, such as a line that is not JSON.
    #[default]
    Warning,
}

/// One measurement. It holds no prompt, answer or tool argument.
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
}

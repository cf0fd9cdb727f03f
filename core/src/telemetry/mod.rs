//! Builds the tree of spans for each turn, with OpenTelemetry's GenAI names.
//!
//! The tree is built once and sent to three places: Rust's `tracing`, `on_telemetry`, and a binding's tracer. If none
//! of them is in use, a turn has no span and none of this code runs.

mod activity;
mod content;
mod model_call;
mod span;
mod subagent;
mod trace;
mod turn;
mod wait;

pub(crate) use self::{
    activity::Spans,
    span::Span,
    trace::{Traceparent, is_subscribed, warn},
    turn::{TurnSpan, report_process},
    wait::Wait,
};

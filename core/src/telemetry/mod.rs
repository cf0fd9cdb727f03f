//! The tree of spans of each turn, under OpenTelemetry's GenAI names.
//!
//! It is built here once, and goes to three places: Rust's `tracing`, `on_telemetry`, and a binding's tracer.
//! If none of them listens, a turn has no span and none of this runs.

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

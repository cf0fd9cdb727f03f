//! The root spans: one for each turn, and one for each process.

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, ready},
};
use jiff::Timestamp;

use super::{
    Span, content, is_subscribed,
    trace::{Delivery, Trace},
};
use crate::{protocol::Outcome, types::*};

#[derive(Clone)]
pub(crate) struct TurnSpan {
    pub span: Span,
    /// What the turn's commands get as `TRACEPARENT`.
    pub traceparent: Shared<BoxFuture<'static, Option<String>>>,
}

impl Options {
    /// Whether the host has asked for spans in any way other than a `tracing` subscriber.
    pub(crate) fn asks_for_spans(&self) -> bool {
        self.on_telemetry.is_some()
            || self.tracer.is_some()
            || self.traceparent.is_some()
            || self.current_traceparent.is_some()
    }
}

impl TurnSpan {
    /// Starts the span, if anything listens. `own` is the turn's options, and `base` is its conversation's. A turn that
    /// Claude began itself has no prompt.
    pub fn begin(prompt: Option<&str>, own: &Options, base: &Options) -> Option<Self> {
        if !(own.asks_for_spans() || base.asks_for_spans() || is_subscribed()) {
            return None;
        }
        let agent = own.agent.as_deref().or(base.agent.as_deref());
        let name = agent.map_or("invoke_agent".into(), |agent| format!("invoke_agent {agent}"));
        let span = Span::root(Trace::new(own, base), TelemetryKind::Turn, name, Timestamp::now());
        span.set_operation("invoke_agent");
        span.set("gen_ai.agent.name", agent);
        if let Some(prompt) = prompt {
            span.set_content("gen_ai.input.messages", || content::text_message("user", prompt, None));
        }
        let from_tracer = span.begin();
        let trace = span.trace();
        let current = own.current_traceparent.as_ref().or(base.current_traceparent.as_ref());
        let traceparent = match (from_tracer, current) {
            (Some(answer), _) => answer.map(|answer| answer.ok().flatten()).boxed(),
            (None, Some(current)) => {
                let current = current.clone();
                let call_site = span.enclose(trace.call_site.clone());
                let context = CallContext { call_site, ..CallContext::default() };
                async move { current.call((), context).await.ok().flatten() }.boxed()
            }
            (None, None) => ready(trace.caller.is_some().then(|| trace.traceparent(span.id()))).boxed(),
        };
        Some(Self { span, traceparent: traceparent.shared() })
    }

    /// Ends the span, and waits until the host has received the whole tree.
    pub async fn end(&self, outcome: &Outcome, options: &Options) {
        let ended = Timestamp::now();
        self.describe(outcome, options);
        let subagents = &self.span.trace().ending_subagents;
        subagents.close();
        subagents.wait().await;
        self.span.end_at(ended, outcome.error.as_ref().map(Error::kind)).delivered().await;
    }

    pub(super) fn describe(&self, outcome: &Outcome, options: &Options) {
        let span = &self.span;
        let result = &outcome.result;
        span.set("gen_ai.conversation.id", Some(&result.session_id).filter(|id| !id.is_empty()));
        span.set("gen_ai.request.model", &options.model);
        span.set("gen_ai.response.model", &result.model);
        span.set("gen_ai.response.finish_reasons", result.stop_reason.as_ref().map(|reason| [reason]));
        span.set("towline.interrupted", result.interrupted.then_some(true));
        let reason = result.stop_reason.as_deref().unwrap_or("error");
        span.set_content("gen_ai.output.messages", || {
            content::text_message("assistant", &result.text, Some(reason))
        });
        // A result that answers several prompts counts for the first of them.
        if !outcome.is_shared {
            span.set_input_tokens(result.usage);
            span.set("gen_ai.usage.output_tokens", result.usage.output_tokens);
            span.set("towline.cost_usd", result.cost);
        }
    }
}

impl Span {
    pub(super) fn set_operation(&self, operation: &str) {
        self.set("gen_ai.operation.name", operation);
        self.set("gen_ai.provider.name", "anthropic");
    }

    pub(super) fn set_input_tokens(&self, usage: Usage) {
        let written = usage.cache_creation_input_tokens;
        let read = usage.cache_read_input_tokens;
        // OpenTelemetry counts cached tokens as input. The API does not.
        self.set(
            "gen_ai.usage.input_tokens",
            usage.input_tokens.saturating_add(written).saturating_add(read),
        );
        self.set("gen_ai.usage.cache_read.input_tokens", read);
        self.set("gen_ai.usage.cache_creation.input_tokens", written);
    }
}

/// Reports a process that has ended. It may have served many turns, so a tracer does not get it.
pub(crate) fn report_process(
    pid: Option<i32>,
    started: Timestamp,
    error_type: Option<&str>,
    options: &Options,
) -> Delivery {
    if options.on_telemetry.is_none() && !is_subscribed() {
        return Delivery::default();
    }
    let call_site = options.call_site.clone();
    let listening = Options { on_telemetry: options.on_telemetry.clone(), call_site, ..Options::new() };
    let span =
        Span::root(Trace::new(&listening, &listening), TelemetryKind::Process, "process".into(), started);
    span.set("process.pid", pid);
    span.end(error_type)
}

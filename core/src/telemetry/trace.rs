//! The state that the spans of one turn share: their trace, and the callbacks that receive them.

use std::time::Duration;

use tokio::task::JoinHandle;
use tokio_util::task::TaskTracker;

use crate::{system::runtime::spawn, types::*};

/// How long a turn waits for the host to receive its last record.
const DELIVERY_GRACE: Duration = Duration::from_millis(250);
const SAMPLED: u8 = 1;

/// Whether a `tracing` subscriber wants Towline's spans.
pub(crate) fn is_subscribed() -> bool {
    tracing::span_enabled!(target: "towline", tracing::Level::INFO)
}

/// A W3C trace context.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Traceparent {
    pub trace_id: String,
    pub span_id: String,
    pub flags: u8,
}

impl Traceparent {
    pub fn parse(text: &str) -> Option<Self> {
        let is_hex = |part: &str, length: usize| {
            part.len() == length && part.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'))
        };
        let is_id = |part: &str, length: usize| is_hex(part, length) && part.bytes().any(|byte| byte != b'0');
        let ["00", trace_id, span_id, flags] = text.split('-').collect::<Vec<_>>()[..] else { return None };
        if !(is_id(trace_id, 32) && is_id(span_id, 16) && is_hex(flags, 2)) {
            return None;
        }
        let flags = u8::from_str_radix(flags, 16).ok()?;
        Some(Self { trace_id: trace_id.into(), span_id: span_id.into(), flags })
    }
}

pub(super) struct Trace {
    pub id: String,
    /// The caller's span, if the option `traceparent` names it.
    pub caller: Option<Traceparent>,
    pub records_content: bool,
    pub call_site: Option<CallSite>,
    /// The subagents that have ended, and whose model calls are still being read.
    pub ending_subagents: TaskTracker,
    listener: Option<Callback<TelemetryRecord, ()>>,
    tracer: Option<Tracer>,
}

impl Trace {
    /// `own` is the turn's options, and `base` is its conversation's.
    pub fn new(own: &Options, base: &Options) -> Self {
        let caller = own.traceparent.as_ref().or(base.traceparent.as_ref());
        let caller = caller.and_then(|text| Traceparent::parse(text));
        let new_id = || uuid::Uuid::new_v4().simple().to_string();
        Self {
            id: caller.as_ref().map_or_else(new_id, |caller| caller.trace_id.clone()),
            caller,
            records_content: on(own.trace_content.or(base.trace_content)),
            call_site: own.call_site.as_ref().or(base.call_site.as_ref()).cloned(),
            ending_subagents: TaskTracker::new(),
            listener: own.on_telemetry.as_ref().or(base.on_telemetry.as_ref()).cloned(),
            tracer: own.tracer.as_ref().or(base.tracer.as_ref()).cloned(),
        }
    }

    /// The value of `TRACEPARENT` that names one of its spans.
    pub fn traceparent(&self, span_id: &str) -> String {
        let flags = self.caller.as_ref().map_or(SAMPLED, |caller| caller.flags);
        format!("00-{}-{span_id}-{flags:02x}", self.id)
    }

    /// Sends a change to the tracer. A binding queues it before this returns, so changes arrive in order.
    pub fn send_to_tracer(&self, change: impl FnOnce() -> SpanChange) -> Option<JoinHandle<Option<String>>> {
        let answer = self.tracer.as_ref()?.call(change(), self.context());
        Some(spawn(async { answer.await.ok().flatten() }))
    }

    pub fn send_to_listener(&self, record: TelemetryRecord) -> Option<JoinHandle<()>> {
        let answer = self.listener.as_ref()?.call(record, self.context());
        Some(spawn(async { _ = answer.await }))
    }

    fn context(&self) -> CallContext {
        CallContext { call_site: self.call_site.clone(), ..CallContext::default() }
    }
}

/// The pending deliveries of a span's end to the host.
#[derive(Default)]
pub(crate) struct Delivery {
    pub(super) to_tracer: Option<JoinHandle<Option<String>>>,
    pub(super) to_listener: Option<JoinHandle<()>>,
}

impl Delivery {
    /// Waits briefly for the deliveries, so that a program that exits now does not lose the span.
    pub async fn delivered(self) {
        let both = async {
            if let Some(delivery) = self.to_tracer {
                let _ = delivery.await;
            }
            if let Some(delivery) = self.to_listener {
                let _ = delivery.await;
            }
        };
        let _ = tokio::time::timeout(DELIVERY_GRACE, both).await;
    }
}

pub(crate) fn warn(message: &str, options: &Options) {
    tracing::warn!(target: "towline", "{message}");
    let record = TelemetryRecord { message: message.into(), ..TelemetryRecord::default() };
    Trace::new(options, options).send_to_listener(record);
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_traceparent_is_read_whole_or_refused(
            text in "00-[1-9a-f][0-9a-f]{31}-[1-9a-f][0-9a-f]{15}-[0-9a-f]{2}",
            cut in 0..55_usize,
        ) {
            let options = Options::new().traceparent(&text);
            let caller = Traceparent::parse(&text).unwrap();
            prop_assert_eq!(&Trace::new(&options, &options).traceparent(&caller.span_id), &text);
            prop_assert_eq!(Traceparent::parse(&text[..cut]), None);
            prop_assert_eq!(Traceparent::parse(&text.replace(&caller.span_id, &"0".repeat(16))), None);
        }
    }
}

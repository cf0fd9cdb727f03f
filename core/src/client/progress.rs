//! When a turn began and what it is waiting for, so that a time-out can say so and its trace can show it.

use std::{borrow::Cow, sync::Arc};

use parking_lot::Mutex;
use tokio::time::Instant;

use crate::telemetry::{TurnSpan, Wait};

#[derive(Clone)]
pub(super) struct Progress {
    pub started: Instant,
    current: Arc<Mutex<Step>>,
    pub turn_span: Option<TurnSpan>,
}

#[derive(Default)]
struct Step {
    subject: Cow<'static, str>,
    wait: Option<Wait>,
}

impl Default for Progress {
    fn default() -> Self {
        Self::new(None)
    }
}

impl Progress {
    pub fn new(turn_span: Option<TurnSpan>) -> Self {
        Self { started: Instant::now(), current: Arc::default(), turn_span }
    }

    pub fn wait_for(&self, subject: impl Into<Cow<'static, str>>) {
        let subject = subject.into();
        let mut current = self.current.lock();
        if current.subject != subject || current.wait.is_none() {
            current.wait = None;
            current.wait = self.turn_span.as_ref().map(|turn| Wait::begin(&turn.span, &subject));
            current.subject = subject;
        }
    }

    /// Ends the wait in the trace. A time-out still names its subject.
    pub fn end_wait(&self) {
        self.current.lock().wait = None;
    }

    pub fn subject(&self) -> String {
        self.current.lock().subject.to_string()
    }

    /// What the turn's commands get as `TRACEPARENT`.
    pub async fn traceparent(&self) -> Option<String> {
        self.turn_span.as_ref()?.traceparent.clone().await
    }
}

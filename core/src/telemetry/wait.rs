//! A span for a step that may have to wait. It is reported only if the step does wait.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Span;
use crate::{system::runtime::spawn, types::TelemetryKind};

/// Shorter waits get no span, because they would only clutter a trace.
const MIN_REPORTED_WAIT: Duration = Duration::from_millis(10);

/// The wait lasts until this is dropped.
pub(crate) struct Wait {
    since: Instant,
    /// Shared with the timer that opens the span.
    state: Arc<Mutex<State>>,
}

enum State {
    Short { parent: Span, subject: String, started: Timestamp },
    Long(Span),
    Over,
}

impl Wait {
    /// Starts timing. The span's name is "wait for" followed by `subject`.
    pub fn begin(parent: &Span, subject: &str) -> Self {
        let state =
            State::Short { parent: parent.clone(), subject: subject.into(), started: Timestamp::now() };
        let wait = Self { since: Instant::now(), state: Arc::new(Mutex::new(state)) };
        let state = wait.state.clone();
        spawn(async move {
            tokio::time::sleep(MIN_REPORTED_WAIT).await;
            state.lock().open_span();
        });
        wait
    }
}

impl State {
    fn open_span(&mut self) {
        if let Self::Short { parent, subject, started } = self
            && parent.is_open()
        {
            let span = parent.child(TelemetryKind::Wait, format!("wait for {subject}"), *started);
            span.set("towline.waiting_for", &subject);
            span.begin();
            *self = Self::Long(span);
        }
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let mut state = self.state.lock();
        // On a busy machine the timer may be late.
        if self.since.elapsed() >= MIN_REPORTED_WAIT {
            state.open_span();
        }
        if let State::Long(span) = std::mem::replace(&mut *state, State::Over) {
            span.end(None);
        }
    }
}

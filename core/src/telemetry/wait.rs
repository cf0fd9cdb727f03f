//! A span for a wait, if it turns out to be one.

use std::{sync::Arc, time::Duration};

use jiff::Timestamp;
use parking_lot::Mutex;
use tokio::time::Instant;

use super::Span;
use crate::{system::runtime::spawn, types::TelemetryKind};

/// Most steps that could wait do not, and those would only clutter a trace.
const SHORTEST: Duration = Duration::from_millis(10);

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
    /// `subject` completes "wait for".
    pub fn begin(parent: &Span, subject: &str) -> Self {
        let state =
            State::Short { parent: parent.clone(), subject: subject.into(), started: Timestamp::now() };
        let wait = Self { since: Instant::now(), state: Arc::new(Mutex::new(state)) };
        let state = wait.state.clone();
        spawn(async move {
            tokio::time::sleep(SHORTEST).await;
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
        if self.since.elapsed() >= SHORTEST {
            state.open_span();
        }
        if let State::Long(span) = std::mem::replace(&mut *state, State::Over) {
            span.end(None);
        }
    }
}

//! What a terminal's handle and its driver have in common.

use std::{
    path::PathBuf,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::{
    blobs::Blobs,
    screen::{Screen, Size},
    text::{Places, Text},
};
use crate::{driver::Subscribers, feed::Feed, types::*};

pub(super) struct Shared {
    pub info: Mutex<TerminalInfo>,
    pub screen: Mutex<Screen>,
    /// The readers of raw output. Locked after `screen`.
    pub outputs: Mutex<Vec<Feed<Vec<u8>>>>,
    pub subscribers: Arc<Subscribers>,
    pub blobs: Blobs,
    /// The first prompt that the latest rewind removed. The transcript shows that only from its next row on.
    pub rewound_to: Mutex<Option<String>>,
    pub places: Mutex<Places>,
    pub config_dir: PathBuf,
    /// None while it starts, and then whether it takes prompts.
    pub usable: watch::Sender<Option<Result<()>>>,
    pub stop: CancellationToken,
    /// Cancelled once every process has ended.
    pub gone: CancellationToken,
}

impl Shared {
    pub fn set_status(
        &self,
        status: TerminalStatus,
        failure: Option<StartupFailure>,
        message: Option<String>,
    ) {
        self.subscribers.timeline.set_busy(matches!(status, TerminalStatus::Busy | TerminalStatus::Waiting));
        let mut info = self.info.lock();
        if (info.status, info.failure) != (status, failure) {
            (info.status, info.failure) = (status, failure);
            drop(info);
            self.subscribers.publish(Event::TerminalStatus(TerminalStatusEvent { status, failure, message }));
        }
    }

    pub fn fail(&self, failure: StartupFailure, error: Error) {
        self.set_status(TerminalStatus::Failed, Some(failure), Some(error.message.clone()));
        self.usable.send_replace(Some(Err(error)));
    }

    /// Records why the CLI has gone.
    pub fn end(&self, error: &Error) {
        if self.stop.is_cancelled() || matches!(*self.usable.borrow(), Some(Ok(()))) {
            self.set_status(TerminalStatus::Exited, None, Some(error.message.clone()));
            self.usable.send_replace(Some(Err(error.clone())));
        } else {
            let named = serde_json::from_value(serde_json::json!(error.code)).ok();
            self.fail(named.unwrap_or(StartupFailure::CliExited), error.clone());
        }
    }
}

pub(super) enum Command {
    Prompt(Job),
    Keys(Vec<u8>),
    Resize(Size),
    Interrupt,
}

/// A prompt that is yet to be typed.
pub(super) struct Job {
    pub text: Text,
    pub force: bool,
    pub submit: bool,
    /// Whether the caller waits for the turn, or only for the submission.
    pub is_query: bool,
    pub waiter: Waiter,
}

pub(super) struct Waiter {
    pub answer: oneshot::Sender<Result<QueryResult>>,
    pub since: Instant,
    pub limit: Option<Duration>,
}

impl Waiter {
    pub fn send(self, outcome: Result<QueryResult>) {
        let _ = self.answer.send(outcome);
    }

    /// Why the caller waits no longer, if it does not.
    pub fn lapse(&self) -> Option<Error> {
        let passed = self.limit.filter(|limit| self.since.elapsed() >= *limit);
        let late = passed.map(|limit| Error::timed_out("the call did not finish within", limit));
        late.or_else(|| self.answer.is_closed().then(|| Error::aborted("the call was cancelled")))
    }
}

pub(super) fn closed() -> Error {
    Error::aborted("the terminal is closed")
}

impl Event {
    /// About how many bytes it holds.
    pub(super) fn weight(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |json| json.len())
    }
}

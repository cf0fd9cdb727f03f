//! The state and the messages that a terminal's handle shares with its driver.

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
    text::{MentionDirs, PromptText},
};
use crate::{driver::Subscribers, feed::Feed, types::*};

pub(super) struct Shared {
    pub info: Mutex<TerminalInfo>,
    pub screen: Mutex<Screen>,
    /// The readers of raw output. To avoid a deadlock, lock `screen` first if both are needed.
    pub outputs: Mutex<Vec<Feed<Vec<u8>>>>,
    pub subscribers: Arc<Subscribers>,
    pub blobs: Blobs,
    /// The first prompt that the latest rewind removed. The transcript does not show a rewind until its next row is
    /// written.
    pub rewound_to: Mutex<Option<String>>,
    pub mention_dirs: Mutex<MentionDirs>,
    pub config_dir: PathBuf,
    /// None during startup. Afterwards it is Ok while the terminal takes prompts, or else the reason why it does not.
    pub usable: watch::Sender<Option<Result<()>>>,
    pub stop: CancellationToken,
    /// Cancelled once every process has ended.
    pub exited: CancellationToken,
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
        if info.status != status || info.failure != failure {
            info.status = status;
            info.failure = failure;
            drop(info);
            self.subscribers.publish(Event::TerminalStatus(TerminalStatusEvent { status, failure, message }));
        }
    }

    pub fn fail(&self, failure: StartupFailure, error: Error) {
        self.set_status(TerminalStatus::Failed, Some(failure), Some(error.message.clone()));
        self.usable.send_replace(Some(Err(error)));
    }

    /// Records why the CLI has exited.
    pub fn end(&self, error: &Error) {
        if self.stop.is_cancelled() || matches!(*self.usable.borrow(), Some(Ok(()))) {
            self.set_status(TerminalStatus::Exited, None, Some(error.message.clone()));
            self.usable.send_replace(Some(Err(error.clone())));
        } else {
            let known_failure = serde_json::from_value(serde_json::json!(error.code)).ok();
            self.fail(known_failure.unwrap_or(StartupFailure::CliExited), error.clone());
        }
    }
}

pub(super) enum Command {
    Prompt(QueuedPrompt),
    Keys(Vec<u8>),
    Resize(Size),
    Interrupt,
}

/// A prompt that is waiting to be typed.
pub(super) struct QueuedPrompt {
    pub text: PromptText,
    pub force: bool,
    pub submit: bool,
    /// Whether the caller waits for the turn, or only for the submission.
    pub is_query: bool,
    pub waiter: Waiter,
}

/// The caller that waits for a prompt's outcome.
pub(super) struct Waiter {
    pub answer: oneshot::Sender<Result<QueryResult>>,
    pub since: Instant,
    pub limit: Option<Duration>,
}

impl Waiter {
    pub fn send(self, outcome: Result<QueryResult>) {
        let _ = self.answer.send(outcome);
    }

    /// Returns an error if the caller has timed out or cancelled.
    pub fn abandonment_error(&self) -> Option<Error> {
        if let Some(limit) = self.limit
            && self.since.elapsed() >= limit
        {
            return Some(Error::timed_out("the call did not finish within", limit));
        }
        self.answer.is_closed().then(|| Error::aborted("the call was cancelled"))
    }
}

pub(super) fn closed() -> Error {
    Error::aborted("the terminal is closed")
}

impl Event {
    /// The event's approximate size in bytes, for backpressure.
    pub(super) fn weight(&self) -> usize {
        serde_json::to_vec(self).map_or(0, |json| json.len())
    }
}

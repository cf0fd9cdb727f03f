//! The ways in which a turn is ended from outside.

use std::{sync::Arc, time::Duration};

use futures_util::FutureExt;
use tokio::time::sleep_until;
use tokio_util::sync::CancellationToken;

use crate::{
    client::{conversation::Conversation, progress::Progress},
    system::runtime::or_pending,
    types::*,
};

/// Why a step did not finish: an error to raise, or `None` for an interrupt.
pub(super) type Stop = Option<Error>;

pub(super) struct StopConditions {
    pub conversation: Arc<Conversation>,
    pub interrupt: CancellationToken,
    pub cancel: CancellationToken,
    pub timeout: Option<Duration>,
    pub progress: Progress,
}

impl StopConditions {
    /// What the turn waits for while the CLI has its prompt.
    pub const CLI: &str = "Claude Code's answer";

    pub async fn wait(&self) -> Stop {
        tokio::select! {
            biased;
            error = self.failure() => Some(error),
            () = self.interrupt.cancelled() => None,
        }
    }

    pub fn is_due(&self) -> bool {
        self.wait().now_or_never().is_some()
    }

    /// Like `wait`, but an interrupt does not count.
    pub async fn failure(&self) -> Error {
        let deadline = self.timeout.and_then(|limit| self.progress.started.checked_add(limit));
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Error::aborted("the turn was cancelled"),
            () = self.conversation.context.closed.cancelled() => self.conversation.context.closed_error(),
            () = or_pending(deadline.map(sleep_until)) => self.timed_out(),
        }
    }

    fn timed_out(&self) -> Error {
        let mut subject = self.progress.subject();
        if subject == Self::CLI
            && let Some(request) = self.conversation.driver().and_then(|driver| driver.waiting_for())
        {
            subject = request.to_string();
        }
        Error::timed_out("The turn did not finish within", self.timeout.unwrap_or_default())
            .with(|failure| failure.message += &format!(". It was waiting for {subject}."))
    }

    /// Runs a step that can simply be dropped. `subject` says what it waits for.
    pub async fn guard<T>(
        &self,
        subject: &'static str,
        step: impl Future<Output = Result<T>>,
    ) -> Result<T, Stop> {
        self.progress.wait_for(subject);
        let outcome = tokio::select! {
            biased;
            stop = self.wait() => Err(stop),
            done = step => done.map_err(Some),
        };
        self.progress.end_wait();
        outcome
    }
}

//! What all conversations of one client share.

use tokio::sync::broadcast;
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::{budget::Budget, checkpoints::Checkpoints, pool::Pool};
use crate::types::{Error, Options};

pub(super) struct Resources {
    pub pool: Pool,
    pub budget: Budget,
    pub checkpoints: Checkpoints,
    /// The id of each stored request that one of the conversations has answered, for others that wait for it.
    pub answered_requests: broadcast::Sender<String>,
    pub closed: CancellationToken,
    /// The conversations, turns and processes that closing the client waits for.
    pub work: TaskTracker,
    _close_when_dropped: DropGuard,
}

impl Resources {
    pub fn new(options: &Options) -> Self {
        let closed = CancellationToken::new();
        let work = TaskTracker::new();
        Self {
            pool: Pool::new(options, closed.clone(), work.clone()),
            budget: Budget::new(options.budget),
            checkpoints: Checkpoints::default(),
            answered_requests: broadcast::Sender::new(64),
            _close_when_dropped: closed.clone().drop_guard(),
            closed,
            work,
        }
    }

    /// Work that was aborted because the client is closed says so.
    pub fn blame_closing(&self, error: Error) -> Error {
        match error {
            Error::Abort(_) if self.closed.is_cancelled() => {
                error.with(|failure| failure.message = Error::client_closed().to_string())
            }
            _ => error,
        }
    }
}

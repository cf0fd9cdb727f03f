//! Many prompts, a few at a time.

mod checkpoint;
mod fingerprint;
mod jobs;
mod keys;
mod runner;

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::{Stream, StreamExt};
use tokio_util::sync::{CancellationToken, DropGuard};

pub(crate) use self::jobs::Jobs;
use self::runner::Runner;
#[cfg(feature = "cli")]
pub(crate) use self::{
    checkpoint::{Checkpoint, CheckpointIndex, JobInfo},
    fingerprint::Fingerprint,
    keys::KeyGenerator,
};
use super::registry::Registry;
use crate::{
    feed::{Feed, Reader},
    system::runtime::spawn,
    types::*,
};

/// A running batch, as a stream of outcomes in the order in which they finish. Dropping it cancels the rest.
#[must_use = "dropping a batch cancels it"]
pub struct Batch {
    pub(crate) reader: Reader<BatchOutcome>,
    #[cfg_attr(
        not(feature = "boundary"),
        expect(dead_code, reason = "only the bindings cancel without dropping")
    )]
    pub(crate) cancel: CancellationToken,
    _cancel_when_dropped: DropGuard,
}

impl Batch {
    pub(super) fn start(registry: Arc<Registry>, jobs: Jobs, batch: &BatchOptions, options: Options) -> Self {
        let feed = Feed::new();
        let cancel = registry.resources.closed.child_token();
        let runner = Runner::new(registry, batch, options, feed.clone(), cancel.clone());
        spawn(runner.run(jobs));
        Self { reader: Reader::new(feed), _cancel_when_dropped: cancel.clone().drop_guard(), cancel }
    }

    /// Waits for the end, and returns the outcomes in input order. `progress` sees each as it finishes.
    pub async fn outcomes(mut self, mut progress: impl FnMut(&BatchOutcome)) -> Result<Vec<BatchOutcome>> {
        let mut outcomes = Vec::new();
        let mut failure = None;
        while let Some(next) = self.next().await {
            match next {
                Ok(outcome) => {
                    progress(&outcome);
                    outcomes.push(outcome);
                }
                Err(error) => failure = Some(error),
            }
        }
        outcomes.sort_by_key(|outcome| outcome.index);
        let Some(error) = failure else { return Ok(outcomes) };
        outcomes.retain(|outcome| outcome.result.is_some());
        Err(error.with(|failure| failure.results = Some(outcomes)))
    }
}

impl Stream for Batch {
    type Item = Result<BatchOutcome>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.reader.poll_next(context)
    }
}

//! Where a batch's jobs come from: a list, an iterator or a stream.

use std::{any::TypeId, panic::AssertUnwindSafe, sync::Arc};

use futures_util::{
    FutureExt, Stream, StreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::mpsc;

use super::checkpoint::{Checkpoint, Label};
use crate::{
    system::runtime::{panic_message, runtime},
    types::*,
};

/// A job, with its label if that was chosen outside the batch.
pub(super) type Task = (Job, Option<Label>);

pub(crate) struct Jobs {
    /// Polling it never blocks or panics.
    pub(super) tasks: BoxStream<'static, Result<Task>>,
    pub(super) total: Option<u64>,
    /// A checkpoint that is open already, which the tasks' labels are for.
    pub(super) checkpoint: Option<Arc<Checkpoint>>,
}

impl Jobs {
    /// From a stream that does not block.
    pub fn from_stream<J: IntoJob + 'static>(jobs: impl Stream<Item = J> + Send + 'static) -> Self {
        let total = exact_length(jobs.size_hint());
        let tasks = AssertUnwindSafe(jobs.map(IntoJob::into_job)).catch_unwind().map(|taken| {
            let job = taken.unwrap_or_else(|panic| Err(panic_message(&*panic).into()));
            job.map(|job| (job, None)).map_err(|cause| Error::callback("The iterator of jobs", cause))
        });
        Self { tasks: tasks.boxed(), total, checkpoint: None }
    }

    /// From the caller's iterator. Any but a `Vec`'s may block, so it runs on a thread of its own.
    pub fn from_iterator<J, I>(jobs: I, batch: &BatchOptions) -> Self
    where
        J: IntoJob + 'static,
        I: Iterator<Item = J> + Send + 'static,
    {
        let may_block = TypeId::of::<I>() != TypeId::of::<std::vec::IntoIter<J>>();
        let jobs = Self::from_stream(stream::iter(jobs));
        if may_block { jobs.on_own_thread(batch.most_at_once().clamp(1, 64)) } else { jobs }
    }

    /// For the command, which labels its jobs itself and has left out those that are finished.
    #[cfg(feature = "cli")]
    pub fn labelled(
        jobs: impl Iterator<Item = (Job, Label)> + Send + 'static,
        checkpoint: Arc<Checkpoint>,
    ) -> Self {
        let tasks = stream::iter(jobs.map(|(job, label)| Ok((job, Some(label)))));
        Self { tasks: tasks.boxed(), total: None, checkpoint: Some(checkpoint) }
    }

    fn on_own_thread(self, read_ahead: usize) -> Self {
        let (sender, mut receiver) = mpsc::channel(read_ahead);
        let mut tasks = self.tasks;
        runtime().spawn_blocking(move || {
            while let Ok(place) = runtime().block_on(sender.reserve()) {
                // The iterator runs outside `block_on`, so that it may call that itself.
                let Some(Some(task)) = tasks.next().now_or_never() else { break };
                let has_failed = task.is_err();
                place.send(task);
                if has_failed {
                    break;
                }
            }
        });
        Self { tasks: stream::poll_fn(move |context| receiver.poll_recv(context)).boxed(), ..self }
    }
}

fn exact_length((fewest, most): (usize, Option<usize>)) -> Option<u64> {
    (most == Some(fewest)).then_some(fewest as u64)
}

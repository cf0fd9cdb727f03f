//! Where a batch's jobs come from: a list, an iterator or a stream.

use std::{any::TypeId, panic::AssertUnwindSafe, sync::Arc};

use futures_util::{
    FutureExt, Stream, StreamExt,
    stream::{self, BoxStream},
};
use tokio::sync::mpsc;

use super::checkpoint::{Checkpoint, JobInfo};
use crate::{
    system::runtime::{panic_message, runtime},
    types::*,
};

/// A job, with its `JobInfo` if the caller has supplied that.
pub(super) type Task = (Job, Option<JobInfo>);

pub(crate) struct Jobs {
    /// Polling it never blocks or panics.
    pub(super) tasks: BoxStream<'static, Result<Task>>,
    pub(super) total: Option<u64>,
    /// A checkpoint that is open already, for tasks that come with their `JobInfo`.
    pub(super) checkpoint: Option<Arc<Checkpoint>>,
}

impl Jobs {
    /// From a stream that does not block.
    pub fn from_stream<J: IntoJob + 'static>(jobs: impl Stream<Item = J> + Send + 'static) -> Self {
        let total = exact_length(jobs.size_hint());
        let tasks = AssertUnwindSafe(jobs.map(IntoJob::into_job)).catch_unwind().map(|next| {
            let job = next.unwrap_or_else(|panic| Err(panic_message(&*panic).into()));
            job.map(|job| (job, None)).map_err(|cause| Error::callback("The iterator of jobs", cause))
        });
        Self { tasks: tasks.boxed(), total, checkpoint: None }
    }

    /// From the caller's iterator. It may block, so it runs on a thread of its own unless it is a `Vec`'s.
    pub fn from_iterator<J, I>(jobs: I, batch: &BatchOptions) -> Self
    where
        J: IntoJob + 'static,
        I: Iterator<Item = J> + Send + 'static,
    {
        let may_block = TypeId::of::<I>() != TypeId::of::<std::vec::IntoIter<J>>();
        let jobs = Self::from_stream(stream::iter(jobs));
        if may_block { jobs.on_own_thread(batch.most_at_once().clamp(1, 64)) } else { jobs }
    }

    /// For `towline batch`, which works out the keys itself and has left out the finished jobs.
    #[cfg(feature = "cli")]
    pub fn with_info(
        jobs: impl Iterator<Item = (Job, JobInfo)> + Send + 'static,
        checkpoint: Arc<Checkpoint>,
    ) -> Self {
        let tasks = stream::iter(jobs.map(|(job, info)| Ok((job, Some(info)))));
        Self { tasks: tasks.boxed(), total: None, checkpoint: Some(checkpoint) }
    }

    fn on_own_thread(self, read_ahead: usize) -> Self {
        let (sender, mut receiver) = mpsc::channel(read_ahead);
        let mut tasks = self.tasks;
        runtime().spawn_blocking(move || {
            while let Ok(permit) = runtime().block_on(sender.reserve()) {
                // The iterator runs outside `block_on`, so that it may call that itself.
                let Some(Some(task)) = tasks.next().now_or_never() else { break };
                let has_failed = task.is_err();
                permit.send(task);
                if has_failed {
                    break;
                }
            }
        });
        Self { tasks: stream::poll_fn(move |context| receiver.poll_recv(context)).boxed(), ..self }
    }
}

fn exact_length((lower, upper): (usize, Option<usize>)) -> Option<u64> {
    (upper == Some(lower)).then_some(lower as u64)
}

//! The task that runs a batch: it takes jobs as there is room, and records each before it is reported.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use futures_util::{StreamExt, stream::FuturesUnordered};
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use super::{
    checkpoint::{Checkpoint, JobInfo},
    fingerprint::Fingerprint,
    jobs::{Jobs, Task},
    keys::KeyGenerator,
};
use crate::{
    client::{
        attempt::{Request, Turn},
        conversation::Kind,
        pool::WarmPool,
        registry::Registry,
    },
    feed::{Feed, HIGH_WATER},
    launch::Ambient,
    system::runtime::{off_thread, read_files},
    types::*,
};

/// How long to wait for a checkpoint's lock. A batch that was just cancelled holds it until its turns have stopped.
const LOCK_WAIT: Duration = Duration::from_secs(5);

pub(super) struct Runner {
    registry: Arc<Registry>,
    /// The batch's options. They override the client's, and a job's override them.
    options: Options,
    /// The client's options merged with the batch's, as they were when the batch began.
    shared: Options,
    concurrency: usize,
    continues_after_failure: bool,
    checkpoint_path: Option<PathBuf>,
    ambient: Arc<Ambient>,
    /// The callback that started the batch, if one did.
    caller: Option<u64>,
    used_processes: Arc<WarmPool>,
    feed: Feed<BatchOutcome>,
    cancel: CancellationToken,
}

/// The outcome of one job.
struct FinishedJob {
    index: u64,
    outcome: Result<QueryResult>,
    restored: bool,
}

impl Runner {
    pub fn new(
        registry: Arc<Registry>,
        batch: &BatchOptions,
        options: Options,
        feed: Feed<BatchOutcome>,
        cancel: CancellationToken,
    ) -> Self {
        let concurrency = batch.most_at_once();
        // The host may change its directory before the file is opened.
        let absolute = |path: &PathBuf| std::path::absolute(path).unwrap_or_else(|_| path.clone());
        Self {
            used_processes: WarmPool::new(
                Some(concurrency),
                registry.resources.pool.slots.clone(),
                cancel.clone(),
            ),
            shared: registry.config().options.merged(&options),
            continues_after_failure: on(batch.settle),
            checkpoint_path: batch.checkpoint.as_ref().map(absolute),
            ambient: Arc::new(Ambient::capture()),
            caller: CALLER.try_with(|caller| *caller).ok(),
            registry,
            options,
            concurrency,
            feed,
            cancel,
        }
    }

    pub async fn run(self, jobs: Jobs) {
        let end = self.run_all(jobs).await;
        self.cancel.cancel();
        self.feed.finish(end);
    }

    async fn run_all(&self, jobs: Jobs) -> Result<()> {
        if self.concurrency == 0 {
            return Err(Error::invalid("concurrency", "must be more than zero"));
        }
        let Jobs { mut tasks, total, mut checkpoint } = jobs;
        if let Some(path) = &self.checkpoint_path {
            checkpoint = Some(self.open_checkpoint(path).await?);
        }
        let mut keys = checkpoint.is_some().then(KeyGenerator::default);
        let mut running = FuturesUnordered::new();
        let mut has_more = true;
        let mut started = 0;
        let mut completed = 0;
        let mut failure = None;
        loop {
            let next_task = async {
                self.feed.room(HIGH_WATER).await;
                tasks.next().await
            };
            tokio::select! {
                biased;
                Some(finished) = running.next() => match self.check_for_fatal_error(finished) {
                    Ok(finished) => {
                        completed += 1;
                        self.report(finished, completed, total);
                    }
                    Err(error) => {
                        failure.get_or_insert(error);
                        self.cancel.cancel();
                    }
                },
                () = self.cancel.cancelled(), if has_more => has_more = false,
                task = next_task, if has_more && running.len() < self.concurrency => {
                    match task.map(|task| self.add_info(task?, started, keys.as_mut())) {
                        Some(Ok((job, info))) => {
                            running.push(self.run_one(started, job, checkpoint.clone().zip(info)));
                            started += 1;
                        }
                        // The source of jobs has failed. The jobs that are already running may finish.
                        Some(Err(error)) => {
                            failure = Some(error);
                            has_more = false;
                        }
                        None => has_more = false,
                    }
                }
                else => break,
            }
        }
        match failure {
            None if self.cancel.is_cancelled() => Err(self.registry.resources.blame_closing(cancelled())),
            failure => failure.map_or(Ok(()), Err),
        }
    }

    async fn open_checkpoint(&self, path: &Path) -> Result<Arc<Checkpoint>> {
        let deadline = Instant::now() + LOCK_WAIT;
        loop {
            let owned = path.to_owned();
            match off_thread(move || Checkpoint::open(&owned)).await {
                Ok(checkpoint) => return Ok(Arc::new(checkpoint)),
                Err(cause) if cause.kind() == io::ErrorKind::WouldBlock && Instant::now() < deadline => {
                    let pause = sleep(Duration::from_millis(25));
                    self.cancel.run_until_cancelled(pause).await.ok_or_else(cancelled)?;
                }
                Err(cause) => {
                    return Err(Error::invalid(
                        "checkpoint",
                        format!("cannot use {}: {cause}", path.display()),
                    ));
                }
            }
        }
    }

    /// Gives a task the key and the line number that a checkpoint needs, unless it has them.
    fn add_info(&self, task: Task, index: u64, keys: Option<&mut KeyGenerator>) -> Result<Task> {
        match (task, keys) {
            ((job, None), Some(keys)) => {
                let key = keys.next_for_job(&job, &self.shared)?;
                Ok((job, Some(JobInfo { key, line: index + 1, ..JobInfo::default() })))
            }
            (task, _) => Ok(task),
        }
    }

    /// Restores or runs one job. An `Err` means that the checkpoint failed, which ends the batch even with `settle`.
    async fn run_one(
        &self,
        index: u64,
        job: Job,
        recording: Option<(Arc<Checkpoint>, JobInfo)>,
    ) -> Result<FinishedJob> {
        let Some((checkpoint, mut info)) = recording else {
            return Ok(FinishedJob { index, outcome: self.query(job).await, restored: false });
        };
        info.fingerprint = Some(self.fingerprint(&job, &checkpoint).await);
        if let Some(result) = self.restore(&job, &checkpoint, &info).await? {
            return Ok(FinishedJob { index, outcome: Ok(result), restored: true });
        }
        let mut outcome = self.query(job).await;
        if self.should_record(&outcome) {
            outcome = off_thread(move || checkpoint.append(&info, &outcome).map(|()| outcome)).await?;
        }
        Ok(FinishedJob { index, outcome, restored: false })
    }

    async fn query(&self, job: Job) -> Result<QueryResult> {
        let kind = Kind::Query { batch: Some(self.used_processes.clone()) };
        let conversation = self.registry.open(kind, self.options.merged(&job.options), self.ambient.clone());
        let request = Request { prompt: Some(job.prompt), ..Request::default() };
        let turn = as_caller(self.caller, || Turn::begin(&conversation, request));
        turn.result_or_cancel(&self.cancel).await
    }

    async fn fingerprint(&self, job: &Job, checkpoint: &Checkpoint) -> Fingerprint {
        // A control on the client may have changed the model since the batch began.
        let options = self.registry.config().options.merged(&self.options).merged(&job.options);
        let ambient = self.ambient.clone();
        let path = checkpoint.path().to_owned();
        read_files(move || Fingerprint::new(&options, &ambient, &path)).await
    }

    /// The stored answer, if there is one and it is still valid.
    async fn restore(
        &self,
        job: &Job,
        checkpoint: &Arc<Checkpoint>,
        info: &JobInfo,
    ) -> Result<Option<QueryResult>> {
        let key = info.key;
        if !checkpoint.index().has_answer(info) {
            return Ok(None);
        }
        let checkpoint = checkpoint.clone();
        let Some(mut result) = off_thread(move || checkpoint.restore(key)).await? else { return Ok(None) };
        let options = self.shared.merged(&job.options);
        result.name_schema(&options);
        // The key covers the schema, but the type's own validators may have changed since.
        let Options { check_output, call_site, .. } = options;
        if let Some((check, value)) = check_output.zip(result.structured.clone()) {
            let context = CallContext { call_site, ..CallContext::default() };
            let verdict = self.cancel.run_until_cancelled(check.call(value, context)).await;
            if !matches!(verdict.ok_or_else(cancelled)?, Ok(None)) {
                return Ok(None);
            }
        }
        Ok(Some(result))
    }

    /// A job that was cancelled, interrupted or stopped by the budget is left out, so that the next run starts it afresh.
    fn should_record(&self, outcome: &Result<QueryResult>) -> bool {
        match outcome {
            Ok(result) => !result.interrupted,
            Err(error @ Error::Limit(_)) if error.field.as_deref() == Some("budget") => false,
            Err(_) => !self.cancel.is_cancelled(),
        }
    }

    /// Returns the error that ends the batch, if this job has one.
    fn check_for_fatal_error(&self, finished: Result<FinishedJob>) -> Result<FinishedJob> {
        match finished? {
            FinishedJob { outcome: Err(error), .. }
                if !self.continues_after_failure || self.cancel.is_cancelled() =>
            {
                Err(error)
            }
            finished => Ok(finished),
        }
    }

    fn report(&self, finished: FinishedJob, completed: u64, total: Option<u64>) {
        let FinishedJob { index, outcome, restored } = finished;
        let (result, error) = match outcome {
            Ok(result) => (Some(result), None),
            Err(error) => (None, Some(error)),
        };
        // An estimate of the outcome's memory, by which a slow reader pauses the batch.
        let weight = 8192 + result.as_ref().map_or(0, |result| 3 * result.text.len());
        self.feed.push(BatchOutcome { index, result, error, completed, total, restored }, weight);
    }
}

fn cancelled() -> Error {
    Error::aborted("the batch was cancelled")
}

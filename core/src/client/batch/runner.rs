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
    checkpoint::{Checkpoint, Label},
    fingerprint::Fingerprint,
    jobs::{Jobs, Task},
    keys::Keys,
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
const LOCK_PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Runner {
    registry: Arc<Registry>,
    /// The batch's options, which lie between the client's and each job's.
    options: Options,
    /// The client's and the batch's options at the start.
    shared: Options,
    concurrency: usize,
    settles: bool,
    checkpoint_path: Option<PathBuf>,
    ambient: Arc<Ambient>,
    caller: Option<u64>,
    used_processes: Arc<WarmPool>,
    feed: Feed<BatchOutcome>,
    cancel: CancellationToken,
}

/// How one job ended.
struct Ended {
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
            settles: on(batch.settle),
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
        let mut keys = checkpoint.is_some().then(Keys::default);
        let mut running = FuturesUnordered::new();
        let mut has_more = true;
        let mut taken = 0;
        let mut completed = 0;
        let mut failure = None;
        loop {
            let next_task = async {
                self.feed.room(HIGH_WATER).await;
                tasks.next().await
            };
            tokio::select! {
                biased;
                Some(ended) = running.next() => match self.unless_fatal(ended) {
                    Ok(ended) => {
                        completed += 1;
                        self.report(ended, completed, total);
                    }
                    Err(error) => {
                        failure.get_or_insert(error);
                        self.cancel.cancel();
                    }
                },
                () = self.cancel.cancelled(), if has_more => has_more = false,
                task = next_task, if has_more && running.len() < self.concurrency => {
                    match task.map(|task| self.label(task?, taken, keys.as_mut())) {
                        Some(Ok((job, label))) => {
                            running.push(self.run_one(taken, job, checkpoint.clone().zip(label)));
                            taken += 1;
                        }
                        // The jobs that came before it are sound, so they may finish.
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
        let deadline = Instant::now() + LOCK_PATIENCE;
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

    /// Gives a task the label that a checkpoint needs, unless it has one.
    fn label(&self, task: Task, index: u64, keys: Option<&mut Keys>) -> Result<Task> {
        match (task, keys) {
            ((job, None), Some(keys)) => {
                let key = keys.next_for_job(&job, &self.shared)?;
                Ok((job, Some(Label { key, line: index + 1, ..Label::default() })))
            }
            (task, _) => Ok(task),
        }
    }

    /// An error here is the checkpoint's, and ends even a batch that settles.
    async fn run_one(&self, index: u64, job: Job, place: Option<(Arc<Checkpoint>, Label)>) -> Result<Ended> {
        let Some((checkpoint, mut label)) = place else {
            return Ok(Ended { index, outcome: self.ask(job).await, restored: false });
        };
        label.fingerprint = Some(self.fingerprint(&job, &checkpoint).await);
        if let Some(result) = self.restore(&job, &checkpoint, &label).await? {
            return Ok(Ended { index, outcome: Ok(result), restored: true });
        }
        let mut outcome = self.ask(job).await;
        if self.is_worth_recording(&outcome) {
            outcome = off_thread(move || checkpoint.append(&label, &outcome).map(|()| outcome)).await?;
        }
        Ok(Ended { index, outcome, restored: false })
    }

    async fn ask(&self, job: Job) -> Result<QueryResult> {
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

    async fn restore(
        &self,
        job: &Job,
        checkpoint: &Arc<Checkpoint>,
        label: &Label,
    ) -> Result<Option<QueryResult>> {
        let key = label.key;
        if !checkpoint.earlier().has_answer(label) {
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

    /// A job that was cancelled, interrupted or kept out by the budget has not had its chance.
    fn is_worth_recording(&self, outcome: &Result<QueryResult>) -> bool {
        match outcome {
            Ok(result) => !result.interrupted,
            Err(error @ Error::Limit(_)) if error.field.as_deref() == Some("budget") => false,
            Err(_) => !self.cancel.is_cancelled(),
        }
    }

    fn unless_fatal(&self, ended: Result<Ended>) -> Result<Ended> {
        match ended? {
            Ended { outcome: Err(error), .. } if !self.settles || self.cancel.is_cancelled() => Err(error),
            ended => Ok(ended),
        }
    }

    fn report(&self, ended: Ended, completed: u64, total: Option<u64>) {
        let Ended { index, outcome, restored } = ended;
        let (result, error) = match outcome {
            Ok(result) => (Some(result), None),
            Err(error) => (None, Some(error)),
        };
        let weight = 8192 + result.as_ref().map_or(0, |result| 3 * result.text.len());
        self.feed.push(BatchOutcome { index, result, error, completed, total, restored }, weight);
    }
}

fn cancelled() -> Error {
    Error::aborted("the batch was cancelled")
}

//! Every process of a client: the cap, the spares, the kept processes, and starting one when none is ready.

mod demand;
mod freshness;
mod instructions;
mod kept;
mod process;
mod slots;
mod unfinished;
mod warm;

use std::{sync::Arc, time::Duration};

use tokio::{sync::oneshot, time::Instant};
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use self::{
    freshness::Fingerprint,
    kept::{KeptProcesses, can_be_kept},
    process::Lease,
    slots::Slots,
};
pub(super) use self::{
    process::{Eviction, PooledProcess},
    warm::{WarmPool, can_start_warm},
};
use super::progress::Progress;
use crate::{
    driver::{Assignment, Start},
    history::find_stored,
    storage::StoreSync,
    system::{
        lock::Waiters,
        runtime::{read_files, spawn},
    },
    types::*,
};

/// A spare is started this long into a turn at the latest. Any sooner, it would slow the turn's own start.
const REFILL_DELAY: Duration = Duration::from_millis(300);

pub(super) struct Pool {
    pub slots: Arc<Slots>,
    pub kept: Arc<KeptProcesses>,
    spares: Arc<WarmPool>,
    work: TaskTracker,
}

/// A conversation's request for a process.
pub(super) struct ProcessRequest {
    pub start: Start,
    pub assignment: Assignment,
    /// The conversation's id, if it is known before the process starts.
    pub session_id: Option<String>,
    /// The used processes of the batch that the conversation belongs to.
    pub batch: Option<Arc<WarmPool>>,
    /// Whether the conversation has one turn, after which its process may be kept for a resume.
    pub is_query: bool,
    pub store: StoreSync,
    /// The callbacks that are blocked on the conversation. With one of them, the cap does not apply.
    pub callers: Waiters,
    pub progress: Progress,
}

impl Pool {
    pub fn new(options: &Options, closed: CancellationToken, work: TaskTracker) -> Self {
        let slots = Slots::new(options.max_processes.unwrap_or(Options::USUAL_PROCESSES) as usize);
        let kept = KeptProcesses::new(slots.clone(), closed.clone());
        let spares = WarmPool::new(options.spares.map(|count| count as usize), slots.clone(), closed);
        Self { slots, kept, spares, work }
    }

    /// Starts the spares for calls like this one now.
    pub async fn warm(&self, start: &Start, options: &Arc<Options>) -> Result<()> {
        if !can_start_warm(start, options) {
            return Ok(());
        }
        let spare = start.for_spare(options);
        self.spares.note(&spare, Instant::now());
        self.spares.fill(&spare, options, &self.work).await
    }

    /// If such calls are repeated, starts the spares for the next ones after a delay. Dropping the result ends the delay.
    pub fn refill_soon(&self, start: &Start, options: &Arc<Options>) -> Option<oneshot::Sender<()>> {
        if !can_start_warm(start, options) {
            return None;
        }
        let spare = self.spares.repeated(start.for_spare(options))?;
        let (delay, delay_dropped) = oneshot::channel();
        let spares = self.spares.clone();
        let options = options.clone();
        let work = self.work.clone();
        spawn(async move {
            let _ = tokio::time::timeout(REFILL_DELAY, delay_dropped).await;
            // A spare that fails to start is no loss: the next call starts cold, and reports the cause.
            let _ = spares.fill(&spare, &options, &work).await;
        });
        Some(delay)
    }

    /// A process that holds the conversation's lock, if its id is known.
    pub async fn acquire(&self, mut request: ProcessRequest) -> Result<PooledProcess> {
        let options = request.assignment.options.clone();
        let directory = request.start.launch.transcript_directory(&options);
        request.progress.wait_for("Claude Code to start");
        if can_start_warm(&request.start, &options)
            && let Some(process) = self.acquire_warm(&request, &options).await
        {
            return Ok(process);
        }
        loop {
            let mut process = self.acquire_locked(&mut request).await?;
            let Some(id) = process.driver.session_id() else { return Ok(process) };
            if process.lock_session(directory.as_deref(), &id) {
                // Only now is it known which conversation the CLI picked. A fork has no open request.
                if request.session_id.is_none() && !request.start.forks() {
                    process.unfinished =
                        unfinished::prepare(&request.start, &request.assignment, Some(&id)).await?;
                }
                return Ok(process);
            }
            // The CLI picked a conversation that is in use. What it has read may be out of date once the lock is free.
            process.driver.stop().await;
            request.start.resume_instead(&id, &options);
            request.session_id = Some(id);
        }
    }

    async fn acquire_warm(&self, request: &ProcessRequest, options: &Options) -> Option<PooledProcess> {
        match &request.batch {
            Some(batch) => {
                if let Some(process) = batch.reuse(&request.start, options).await {
                    return Some(process);
                }
            }
            None => self.spares.note(&request.start.for_spare(options), request.progress.started),
        }
        self.spares.claim(&request.start, &request.assignment).await
    }

    /// Takes the conversation's lock, and then its kept process or else a new one.
    async fn acquire_locked(&self, request: &mut ProcessRequest) -> Result<PooledProcess> {
        let ProcessRequest { start, assignment, progress, .. } = request;
        let options = &assignment.options;
        progress.wait_for("another handle or machine to release the conversation, or for its session store");
        let lock = request.store.open(start, options, request.session_id.as_deref()).await?;
        // Only under the lock is it certain whether the conversation of a key exists.
        if let Some(id) = options.id_to_resume_or_create()
            && !start.resumes()
            && let Some(directory) = start.launch.transcript_directory(options)
        {
            let wanted = id.clone();
            if read_files(move || find_stored(&directory, &wanted)).await.is_some() {
                start.resume_instead(&id, options);
            }
        }
        if let Some(id) = &request.session_id
            && let Some(process) = self.kept.take(id, start, options).await
        {
            *process.lease.lock.lock() = lock;
            return Ok(process);
        }
        progress.wait_for(format!("a free process, with `max_processes` at {}", self.slots.capacity));
        let slot = tokio::select! {
            biased;
            slot = self.slots.acquire() => slot,
            () = request.callers.any() => self.slots.acquire_now(),
        };
        progress.wait_for("Claude Code to start");
        let (lease, held) = Lease::new(slot, lock, self.work.token());
        let mut fingerprint = None;
        if request.batch.is_some() && can_start_warm(start, options) {
            fingerprint = Some(Fingerprint::take(&start.launch, options).await);
        } else if request.is_query && assignment.replay.is_none() && can_be_kept(start, options) {
            fingerprint = Fingerprint::with_instructions(&start.launch, options).await;
        }
        let unfinished = unfinished::prepare(start, assignment, request.session_id.as_deref()).await?;
        let driver = start.run(assignment, held).await?;
        Ok(PooledProcess { unfinished, ..PooledProcess::new(driver, start, lease, fingerprint) })
    }
}

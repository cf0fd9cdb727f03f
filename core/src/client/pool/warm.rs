//! Processes that wait for a new conversation: a client's spares, or the used processes of one batch.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use futures_util::{
    FutureExt,
    future::{BoxFuture, Shared, ready, try_join_all},
};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::time::Instant;
use tokio_util::{sync::CancellationToken, task::TaskTracker};

use super::{
    demand::Demand,
    freshness::Fingerprint,
    process::{Lease, PooledProcess},
    slots::Slots,
};
use crate::{
    driver::{Assignment, DriverHandle, Start, is_old},
    launch::Prompt,
    system::runtime::spawn,
    types::*,
};

/// The most spares that demand alone can ask for.
const MOST_SPARES: usize = 16;
const REMEMBERED_REFUSALS: usize = 256;
const CLEAR_LIMIT: Duration = Duration::from_secs(10);

/// A process that may still be starting.
type Starting = Shared<BoxFuture<'static, Result<PooledProcess>>>;

struct Entry {
    start: Start,
    process: Starting,
    /// Cancelled when the entry leaves the pool, which ends the task that watches it.
    removed: CancellationToken,
}

pub(in crate::client) struct WarmPool {
    /// How many processes to keep. With none, it follows demand.
    size: Option<usize>,
    entries: Mutex<VecDeque<Entry>>,
    demand: Mutex<Demand>,
    /// The projects that the CLI refused to be claimed for, such as those whose settings have an `env`.
    refusals: Mutex<VecDeque<Fingerprint>>,
    slots: Arc<Slots>,
    closed: CancellationToken,
}

/// Whether a process started ahead of time would behave exactly like a new one.
pub(in crate::client) fn can_start_warm(start: &Start, options: &Options) -> bool {
    start.origin.is_empty() && allows_warm_start(options)
}

pub(super) fn allows_warm_start(options: &Options) -> bool {
    // These callbacks fire on a claim or on `/clear`, and not on an ordinary launch.
    let would_notice = |hook: &Hook| matches!(hook.event, HookEvent::SessionStart | HookEvent::SessionEnd);
    options.keeps_processes()
        && !options.properties().iter().any(|option| option.needs_cold_start)
        && !options.hook_callbacks.iter().flatten().any(would_notice)
}

impl WarmPool {
    pub fn new(size: Option<usize>, slots: Arc<Slots>, closed: CancellationToken) -> Arc<Self> {
        Arc::new(Self {
            size,
            entries: Mutex::default(),
            demand: Mutex::default(),
            refusals: Mutex::default(),
            slots,
            closed,
        })
    }

    /// Counts a call that such a spare could serve. It takes the time of the call, because on a busy host the calls of
    /// one burst reach the pool far apart.
    pub fn note(&self, spare: &Start, called: Instant) {
        let mut demand = self.demand.lock();
        demand.note(spare, called);
        if let Some(open) = spare.for_any_schema().filter(|_| !demand.is_repeated(spare)) {
            demand.note(&open, called);
        }
    }

    /// The spare that has been in demand before: this one, or else one that takes any schema.
    pub fn repeated(&self, spare: Start) -> Option<Start> {
        let demand = self.demand.lock();
        if demand.is_repeated(&spare) {
            return Some(spare);
        }
        spare.for_any_schema().filter(|open| demand.is_repeated(open))
    }

    /// Starts spares until there are enough or the cap is reached. Resolves when they are parked.
    pub async fn fill(
        self: &Arc<Self>,
        start: &Start,
        options: &Arc<Options>,
        work: &TaskTracker,
    ) -> Result<()> {
        let fingerprint = Some(Fingerprint::take(&start.launch, options).await);
        let wanted = self.size.unwrap_or_else(|| self.demand.lock().largest_burst(start).min(MOST_SPARES));
        let matching = |entry: &&Entry| entry.start == *start;
        let spares: Vec<_> = {
            let mut entries = self.entries.lock();
            while !self.closed.is_cancelled()
                && entries.iter().filter(matching).count() < wanted
                && let Some(slot) = self.slots.try_acquire()
            {
                let (lease, held) = Lease::new(slot, None, work.token());
                let assignment = Assignment { options: options.clone(), ..Assignment::default() };
                let own_start = start.clone();
                let fingerprint = fingerprint.clone();
                let parking = async move {
                    let driver = own_start.park(&assignment, held).await?;
                    Ok(PooledProcess::new(driver, &own_start, lease, fingerprint))
                };
                let parking = self.closed.clone().run_until_cancelled_owned(parking);
                let parking = parking.map(|parked| parked.unwrap_or_else(|| Err(Error::client_closed())));
                self.add(&mut entries, start, parking.boxed().shared(), options.idle_limit());
            }
            entries.iter().filter(matching).map(|entry| entry.process.clone()).collect()
        };
        try_join_all(spares).await.map(drop)
    }

    /// Keeps a process whose conversation called no tool and changed no control.
    pub fn keep(self: &Arc<Self>, process: PooledProcess, idle_limit: Duration) {
        process.driver.assign(Assignment::default());
        let start = process.start.clone();
        self.add(&mut self.entries.lock(), &start, ready(Ok(process)).boxed().shared(), idle_limit);
    }

    fn add(
        self: &Arc<Self>,
        entries: &mut VecDeque<Entry>,
        start: &Start,
        process: Starting,
        idle_limit: Duration,
    ) {
        let removed = CancellationToken::new();
        entries.push_back(Entry { start: start.clone(), process: process.clone(), removed: removed.clone() });
        if entries.len() > self.size.unwrap_or(MOST_SPARES)
            && let Some(oldest) = entries.pop_front()
        {
            // Nothing else holds its driver, so the process ends.
            oldest.removed.cancel();
        }
        let pool = self.clone();
        spawn(async move { removed.run_until_cancelled(pool.watch(process, idle_limit, &removed)).await });
    }

    /// Removes an entry when its process fails, exits or is evicted.
    async fn watch(&self, process: Starting, idle_limit: Duration, removed: &CancellationToken) {
        if let Ok(process) = process.await {
            loop {
                let reason = tokio::select! {
                    reason = process.eviction(&self.slots, idle_limit) => reason,
                    () = process.driver.gone() => break,
                    () = self.closed.cancelled() => break,
                };
                // Under the lock, so that nobody takes a process that is being ended.
                let _entries = self.entries.lock();
                if removed.is_cancelled() || process.evict(reason) {
                    break;
                }
            }
        }
        removed.cancel();
        self.entries.lock().retain(|entry| !entry.removed.is_cancelled());
    }

    fn has(&self, start: &Start) -> bool {
        self.entries.lock().iter().any(|entry| entry.start == *start)
    }

    /// A process that was started as `start`, and whose configuration files have not changed since.
    async fn take(&self, start: &Start, options: &Options) -> Option<PooledProcess> {
        loop {
            let entry = {
                let mut entries = self.entries.lock();
                let index = entries
                    .iter()
                    .position(|entry| entry.start == *start && !entry.removed.is_cancelled())?;
                let entry = entries.remove(index)?;
                entry.removed.cancel();
                entry
            };
            let process = entry.process.await.ok()?;
            if process.driver.is_alive()
                && process.fingerprint == Some(Fingerprint::take(&start.launch, options).await)
            {
                return Some(process);
            }
            process.end();
        }
    }

    /// A batch's used process, made ready for a new conversation.
    pub async fn reuse(&self, start: &Start, options: &Options) -> Option<PooledProcess> {
        let process = self.take(start, options).await?;
        if clear(&process).await {
            return Some(process);
        }
        process.end();
        None
    }

    /// A spare, claimed for a new conversation.
    pub async fn claim(&self, start: &Start, assignment: &Assignment) -> Option<PooledProcess> {
        let options = &*assignment.options;
        let mut spare = start.for_spare(options);
        if !self.has(&spare) {
            spare = spare.for_any_schema().filter(|open| self.has(open))?;
        }
        let project = Fingerprint::take(&start.launch, options).await;
        if self.refusals.lock().contains(&project) {
            return None;
        }
        let mut process = self.take(&spare, options).await?;
        // A claim runs hooks, which must be this call's.
        process.driver.assign(assignment.clone());
        if start.finish_initializing(&mut process.driver).await.is_err() {
            process.end();
            return None;
        }
        // Once claimed, an old CLI drops the project's MCP servers whenever the others are set.
        let loses_servers = is_old(&process.driver.facts.info) && project.has_project_servers;
        let claimed = match loses_servers {
            true => Err(Error::invalid("cwd", "has MCP servers")),
            false => start.claim(&spare, &mut process.driver, options).await,
        };
        let Err(refusal) = claimed else {
            process.start = Arc::new(start.clone());
            process.fingerprint = Some(project);
            return Some(process);
        };
        // Any other failure is this call's, and says nothing about the next one in that project.
        if refusal.field.as_deref() == Some("cwd") {
            let mut refusals = self.refusals.lock();
            refusals.push_front(project);
            refusals.truncate(REMEMBERED_REFUSALS);
        }
        process.end();
        None
    }
}

/// Whether a command hook expects each conversation to have a start and an exit of its own.
pub(super) async fn has_session_hooks(driver: &DriverHandle) -> bool {
    let Ok(listing) = driver.hooks_listing().await else { return true };
    let would_notice =
        |hook: &Value| ["SessionStart", "SessionEnd", "Setup"].iter().any(|event| hook["event"] == *event);
    let has_such_hooks = listing["hooks"].as_array().is_none_or(|hooks| hooks.iter().any(would_notice));
    has_such_hooks || listing["policy"]["policyHookCount"] != 0
}

/// Starts a used process over. Returns whether it now is as good as new.
async fn clear(process: &PooledProcess) -> bool {
    let driver = &process.driver;
    if has_session_hooks(driver).await {
        return false;
    }
    let before = driver.session_id();
    let clearing = driver.run_command(&Prompt::command("/clear"), &uuid::Uuid::new_v4().to_string(), true);
    let cleared = tokio::time::timeout(CLEAR_LIMIT, clearing).await;
    cleared.is_ok_and(|answer| answer.outcome.error.is_none()) && driver.session_id() != before
}

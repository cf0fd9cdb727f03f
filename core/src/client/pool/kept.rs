//! Processes that stay after a query, for the next call that resumes the same conversation.
//!
//! A kept process holds no lock, so another program may go on with its conversation. The CLI appends its cost and its
//! latest entry when it exits, so it may exit in good order only under the lock, and only if its transcript is unchanged.

use std::{collections::HashMap, path::PathBuf, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::sync::CancellationToken;

use super::{
    freshness::{Fingerprint, Stamp, stamp},
    process::{Eviction, PooledProcess},
    slots::Slots,
    warm::{allows_warm_start, has_session_hooks},
};
use crate::{
    driver::{Assignment, Start},
    history::transcript_path,
    system::{
        lock::SessionLock,
        runtime::{read_files, spawn},
    },
    types::*,
};

pub(in crate::client) struct KeptProcesses {
    /// By the id of their conversation, in lower case.
    entries: Mutex<HashMap<String, Entry>>,
    slots: Arc<Slots>,
    closed: CancellationToken,
}

struct Entry {
    process: PooledProcess,
    config_dir: PathBuf,
    transcript: PathBuf,
    /// The transcript as the process left it.
    stamp: Stamp,
    /// Cancelled when the entry leaves the pool, which ends the task that watches it.
    removed: CancellationToken,
}

/// Whether a process that is started like this could serve a later resume, or be served by an earlier one.
pub(super) fn can_be_kept(start: &Start, options: &Options) -> bool {
    let is_plain = |flag: &String| {
        flag.strip_prefix("--resume=").is_some_and(id::is_valid_session_id)
            || flag == "--system-prompt-snapshot=off"
            || (flag.starts_with("--session-id=") && options.session_key.is_some())
    };
    // A new process would load the instructions again, and say so to this hook.
    let would_notice = |hook: &Hook| hook.event == HookEvent::InstructionsLoaded;
    !start.origin.is_empty()
        && start.origin.iter().all(is_plain)
        // The CLI counts a budget from the start of its process.
        && start.spending_cap.is_none()
        && options.can_keep_requests()
        && allows_warm_start(options)
        && !options.hook_callbacks.iter().flatten().any(would_notice)
}

impl KeptProcesses {
    pub fn new(slots: Arc<Slots>, closed: CancellationToken) -> Arc<Self> {
        Arc::new(Self { entries: Mutex::default(), slots, closed })
    }

    /// Keeps the process of a query that ended well, or else ends it.
    pub async fn keep(self: Arc<Self>, mut process: PooledProcess, options: Arc<Options>) {
        let driver = process.driver.clone();
        let is_reusable = process.fingerprint.is_some()
            && can_be_kept(&process.start, &options)
            && !driver.facts.is_dated
            && !driver.has_own_state()
            && (process.was_kept || !has_session_hooks(&driver).await);
        let place = process.start.launch.transcript_directory(&options).zip(driver.session_id());
        let Some((config_dir, id)) = place.filter(|_| is_reusable) else { return process.end() };
        let found = {
            let config_dir = config_dir.clone();
            let cwd = process.start.launch.cwd.clone();
            let id = id.clone();
            read_files(move || transcript_path(&config_dir, &cwd, &id).map(|path| (stamp(&path), path))).await
        };
        let Ok((stamp @ Some(_), transcript)) = found else { return process.end() };
        process.was_kept = true;
        // Nothing of the call stays with it. The options are still needed for the report of its exit.
        driver.assign(Assignment { options: Arc::new(options.without_call_site()), ..Assignment::default() });
        let id = id.to_ascii_lowercase();
        let removed = CancellationToken::new();
        let entry =
            Entry { process: process.clone(), config_dir, transcript, stamp, removed: removed.clone() };
        self.entries.lock().insert(id.clone(), entry);
        process.lease.lock.lock().take();
        spawn(self.watch(id, process, options.idle_limit(), removed));
    }

    async fn watch(
        self: Arc<Self>,
        id: String,
        process: PooledProcess,
        idle_limit: Duration,
        removed: CancellationToken,
    ) {
        let entry = loop {
            let reason = tokio::select! {
                () = removed.cancelled() => return,
                reason = process.eviction(&self.slots, idle_limit) => reason,
                () = process.driver.gone() => Eviction::Expired,
                () = self.closed.cancelled() => Eviction::Expired,
            };
            // Under the lock, so that nobody takes a process that is being ended.
            let mut entries = self.entries.lock();
            if removed.is_cancelled() {
                return;
            }
            if process.begin_exit(reason) {
                break entries.remove(&id);
            }
        };
        let Some(entry) = entry else { return };
        let lock = SessionLock::try_acquire(Some(&entry.config_dir), &id).ok();
        let may_write = lock.is_some() && entry.is_current().await;
        entry.end(may_write).await;
    }

    /// The conversation's kept process, if it is as good as a new one. The caller holds the conversation's lock.
    pub async fn take(&self, id: &str, start: &Start, options: &Options) -> Option<PooledProcess> {
        let entry = {
            let mut entries = self.entries.lock();
            let entry = entries.remove(&id.to_ascii_lowercase())?;
            entry.removed.cancel();
            entry
        };
        // If the caller stops waiting, the process must still not write without the lock.
        let mut unchecked = KillOnDrop(Some(entry.process.clone()));
        let is_current = entry.is_current().await;
        let process = &entry.process;
        let fits = is_current
            && process.driver.is_alive()
            && can_be_kept(start, options)
            && (&process.start.launch, &process.start.live) == (&start.launch, &start.live)
            && process.fingerprint == Fingerprint::with_instructions(&start.launch, options).await;
        if fits {
            return unchecked.0.take();
        }
        entry.end(is_current).await;
        None
    }
}

struct KillOnDrop(Option<PooledProcess>);

impl Drop for KillOnDrop {
    fn drop(&mut self) {
        if let Some(process) = &self.0 {
            process.driver.kill();
        }
    }
}

impl Entry {
    async fn is_current(&self) -> bool {
        let transcript = self.transcript.clone();
        read_files(move || stamp(&transcript)).await == self.stamp
    }

    async fn end(self, may_write: bool) {
        if !may_write {
            self.process.driver.kill();
        }
        self.process.end();
        self.process.driver.gone().await;
    }
}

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
    entries: Mutex<HashMap<Key, Entry>>,
    slots: Arc<Slots>,
    closed: CancellationToken,
}

/// One key may name a conversation in each of several config directories.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    config_dir: PathBuf,
    /// In lower case.
    session_id: String,
}

impl Key {
    fn new(session_id: &str, start: &Start, options: &Options) -> Option<Self> {
        let config_dir = start.launch.transcript_directory(options)?;
        Some(Self { config_dir, session_id: session_id.to_ascii_lowercase() })
    }
}

struct Entry {
    process: PooledProcess,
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
        let key = driver.session_id().and_then(|id| Key::new(&id, &process.start, &options));
        let Some(key) = key.filter(|_| is_reusable) else { return process.end() };
        let Some((transcript, stamp)) = note_transcript(&process, key.clone()).await else {
            return process.end();
        };
        process.was_kept = true;
        // Nothing of the call stays with it, but for what the report of its exit needs.
        let idle = Options { on_telemetry: options.on_telemetry.clone(), ..Options::new() };
        driver.assign(Assignment { options: Arc::new(idle), ..Assignment::default() });
        let removed = CancellationToken::new();
        let entry = Entry { process: process.clone(), transcript, stamp, removed: removed.clone() };
        // The lock is still held, and whoever took it has taken any earlier entry out.
        self.entries.lock().insert(key.clone(), entry);
        process.lease.lock.lock().take();
        spawn(self.watch(key, process, options.idle_limit(), removed));
    }

    async fn watch(
        self: Arc<Self>,
        key: Key,
        process: PooledProcess,
        idle_limit: Duration,
        removed: CancellationToken,
    ) {
        let entry = loop {
            let reason = tokio::select! {
                () = removed.cancelled() => return,
                reason = process.eviction(&self.slots, idle_limit) => reason,
                // This is also how an exit shows. Work that a hook began would go on without the lock.
                () = process.driver.unprompted_work() => {
                    process.driver.kill();
                    Eviction::Expired
                }
                () = self.closed.cancelled() => Eviction::Expired,
            };
            // Under the lock, so that nobody takes a process that is being ended.
            let mut entries = self.entries.lock();
            if removed.is_cancelled() {
                return;
            }
            if process.begin_exit(reason) {
                break entries.remove(&key);
            }
        };
        let Some(entry) = entry else { return };
        let lock = SessionLock::try_acquire(Some(&key.config_dir), &key.session_id).ok();
        let may_write = lock.is_some() && entry.is_current().await;
        entry.end(may_write).await;
    }

    /// The conversation's kept process, if it is as good as a new one. The caller holds the conversation's lock.
    pub async fn take(&self, id: &str, start: &Start, options: &Options) -> Option<PooledProcess> {
        let entry = {
            let mut entries = self.entries.lock();
            let entry = entries.remove(&Key::new(id, start, options)?)?;
            entry.removed.cancel();
            entry
        };
        // If the caller stops waiting, the process must still not write without the lock.
        let mut unchecked = KillOnDrop(Some(entry.process.clone()));
        let process = &entry.process;
        let (is_current, fingerprint, has_failed_server) = tokio::join!(
            entry.is_current(),
            Fingerprint::with_instructions(&start.launch, options),
            process.driver.has_failed_server(),
        );
        let fits = is_current
            && can_be_kept(start, options)
            && (&process.start.launch, &process.start.live) == (&start.launch, &start.live)
            && process.fingerprint == fingerprint
            && has_failed_server.is_ok_and(|has_failed| !has_failed);
        if !fits {
            entry.end(is_current).await;
            return None;
        }
        if let Some(tree) = process.driver.tree() {
            tree.note_in_use();
        }
        unchecked.0.take().map(|process| PooledProcess { start: Arc::new(start.clone()), ..process })
    }
}

/// Finds the process's transcript as it is now, and tells its watcher.
async fn note_transcript(process: &PooledProcess, key: Key) -> Option<(PathBuf, Stamp)> {
    let cwd = process.start.launch.cwd.clone();
    let tree = process.driver.tree()?;
    read_files(move || {
        let path = transcript_path(&key.config_dir, &cwd, &key.session_id).ok()?;
        let stamp = stamp(&path)?;
        tree.note_kept(&path).ok().map(|()| (path, stamp))
    })
    .await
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
        read_files(move || stamp(&transcript)).await == Some(self.stamp)
    }

    async fn end(self, may_write: bool) {
        if !may_write {
            self.process.driver.kill();
        }
        self.process.end();
        self.process.driver.gone().await;
    }
}

//! A process together with what it occupies: a slot under the cap, and its conversation's lock.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio_util::task::task_tracker::TaskTrackerToken;

use super::{
    freshness::Fingerprint,
    slots::{Slot, Slots},
};
use crate::{
    approvals::Unfinished,
    driver::{DriverHandle, Start},
    launch::Live,
    system::{lock::SessionLock, runtime::or_pending},
};

#[derive(Clone)]
pub(in crate::client) struct PooledProcess {
    pub driver: DriverHandle,
    pub start: Arc<Start>,
    /// The settings that the CLI has taken.
    pub live: Live,
    /// What its conversation had left unfinished when it started.
    pub unfinished: Unfinished,
    /// Whether it has been kept for a resume before, and so has passed the checks that are made once.
    pub(super) was_kept: bool,
    pub(super) lease: Arc<Lease>,
    /// The configuration files as they were at its start, if it may serve a later conversation.
    pub(super) fingerprint: Option<Fingerprint>,
}

pub(super) struct Lease {
    slot: Mutex<Option<Slot>>,
    pub lock: Mutex<Option<SessionLock>>,
}

/// The driver drops this once the process is gone, which frees the lease even if handles remain.
pub(super) struct FreeOnExit {
    lease: Arc<Lease>,
    _awaited_by_close: TaskTrackerToken,
}

impl Lease {
    pub fn new(
        slot: Slot,
        lock: Option<SessionLock>,
        awaited_by_close: TaskTrackerToken,
    ) -> (Arc<Self>, Arc<FreeOnExit>) {
        let lease = Arc::new(Self { slot: Mutex::new(Some(slot)), lock: Mutex::new(lock) });
        (lease.clone(), Arc::new(FreeOnExit { lease, _awaited_by_close: awaited_by_close }))
    }
}

impl Drop for FreeOnExit {
    fn drop(&mut self) {
        self.lease.lock.lock().take();
        self.lease.slot.lock().take();
    }
}

/// Why an idle process should exit.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::client) enum Eviction {
    Expired,
    SlotNeeded,
    LockNeeded,
}

impl PooledProcess {
    pub(super) fn new(
        driver: DriverHandle,
        start: &Start,
        lease: Arc<Lease>,
        fingerprint: Option<Fingerprint>,
    ) -> Self {
        let mut live = start.live.clone();
        live.permission_mode = live.permission_mode.or(driver.facts.default_mode);
        Self {
            driver,
            start: Arc::new(start.clone()),
            live,
            unfinished: Unfinished::default(),
            was_kept: false,
            lease,
            fingerprint,
        }
    }

    /// Holds the lock of this conversation from now on, as after `/clear`. Returns whether it was free.
    pub fn lock_session(&self, directory: Option<&std::path::Path>, id: &str) -> bool {
        let mut lock = self.lease.lock.lock();
        if self.driver.is_alive() && lock.as_ref().is_none_or(|lock| !lock.id.eq_ignore_ascii_case(id)) {
            *lock = SessionLock::try_acquire(directory, id).ok();
        }
        lock.is_some()
    }

    pub async fn eviction(&self, slots: &Slots, idle_limit: Duration) -> Eviction {
        let lock_needed = self.lease.lock.lock().as_ref().map(SessionLock::wanted);
        tokio::select! {
            () = or_pending(lock_needed) => Eviction::LockNeeded,
            () = slots.shortage() => Eviction::SlotNeeded,
            () = tokio::time::sleep(idle_limit) => Eviction::Expired,
        }
    }

    pub async fn wanted_by_another_program(&self) {
        let wanted = self.lease.lock.lock().as_ref().map(SessionLock::wanted_by_another_process);
        or_pending(wanted).await;
    }

    /// Counts the process as exiting, unless its slot was needed and another has made way meanwhile. Returns whether it did.
    pub(super) fn begin_exit(&self, reason: Eviction) -> bool {
        let only_if_short = reason == Eviction::SlotNeeded;
        self.lease.slot.lock().as_mut().is_none_or(|slot| slot.begin_exit(only_if_short))
    }

    /// Like `begin_exit`, and then ends the process.
    pub fn evict(&self, reason: Eviction) -> bool {
        let exits = self.begin_exit(reason);
        if exits {
            self.driver.begin_stop();
        }
        exits
    }

    pub fn end(&self) {
        self.evict(Eviction::Expired);
    }
}

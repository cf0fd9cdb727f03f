//! The cap on processes, with a fair queue. Idle holders give way to those who wait.

use std::{collections::VecDeque, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

pub(super) struct Pool {
    capacity: usize,
    state: Mutex<State>,
    demand: Notify,
    /// Idle holders queue here, so that the one idle for longest gives way first.
    idle_line: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    used: usize,
    /// Slots that are about to be free.
    leaving: usize,
    waiters: VecDeque<oneshot::Sender<Slot>>,
}

impl State {
    fn has_unmet_demand(&mut self, capacity: usize) -> bool {
        self.waiters.retain(|waiter| !waiter.is_closed());
        !self.waiters.is_empty() && self.used - self.leaving + self.waiters.len() > capacity
    }
}

/// The right to one process.
pub(super) struct Slot {
    pool: Arc<Pool>,
    is_leaving: bool,
}

impl Pool {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            state: Mutex::default(),
            demand: Notify::new(),
            idle_line: tokio::sync::Mutex::default(),
        })
    }

    fn slot(self: &Arc<Self>) -> Slot {
        Slot { pool: self.clone(), is_leaving: false }
    }

    pub fn try_acquire(self: &Arc<Self>) -> Option<Slot> {
        let mut state = self.state.lock();
        (state.used < self.capacity).then(|| {
            state.used += 1;
            self.slot()
        })
    }

    /// A slot beyond the cap, for work that a holder is waiting for.
    pub fn borrow(self: &Arc<Self>) -> Slot {
        self.state.lock().used += 1;
        self.slot()
    }

    pub async fn acquire(self: &Arc<Self>) -> Slot {
        let (grant, granted) = oneshot::channel();
        {
            let mut state = self.state.lock();
            if state.used < self.capacity {
                state.used += 1;
                return self.slot();
            }
            state.waiters.push_back(grant);
        }
        self.demand.notify_waiters();
        granted.await.unwrap_or_else(|_| self.borrow())
    }

    /// Resolves when an idle holder should give way.
    pub async fn crowded(&self) {
        let _first_in_line = self.idle_line.lock().await;
        loop {
            let demand = self.demand.notified();
            if self.state.lock().has_unmet_demand(self.capacity) {
                return;
            }
            demand.await;
        }
    }
}

impl Slot {
    /// Promises the slot to the queue, if it is still needed or `anyway`.
    pub fn give_way(&mut self, anyway: bool) -> bool {
        let mut state = self.pool.state.lock();
        if !self.is_leaving && (anyway || state.has_unmet_demand(self.pool.capacity)) {
            self.is_leaving = true;
            state.leaving += 1;
        }
        self.is_leaving
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        state.leaving -= usize::from(self.is_leaving);
        state.waiters.retain(|waiter| !waiter.is_closed());
        let next = if state.used <= self.pool.capacity { state.waiters.pop_front() } else { None };
        state.used -= usize::from(next.is_none());
        drop(state);
        if let Some(next) = next {
            let _ = next.send(self.pool.slot());
        }
    }
}

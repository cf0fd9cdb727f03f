//! The cap on processes, with a fair queue. Idle processes make way for calls that wait.

use std::{collections::BTreeMap, sync::Arc};

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};

pub(in crate::client) struct Slots {
    pub capacity: usize,
    state: Mutex<State>,
    demand: Notify,
    /// Idle processes queue here, so that the one that has been idle longest goes first.
    idle_queue: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct State {
    used: usize,
    /// How many of the used slots belong to processes that are exiting.
    exiting: usize,
    /// By order of arrival.
    waiters: BTreeMap<u64, oneshot::Sender<Slot>>,
    arrivals: u64,
}

/// The right to run one process.
pub(super) struct Slot {
    slots: Arc<Slots>,
    is_exiting: bool,
}

/// Leaves the queue when dropped.
struct QueuePosition<'a>(&'a Slots, u64);

impl Slots {
    pub fn new(capacity: usize) -> Arc<Self> {
        Arc::new(Self {
            capacity,
            state: Mutex::default(),
            demand: Notify::new(),
            idle_queue: Default::default(),
        })
    }

    fn take(self: &Arc<Self>, state: &mut State) -> Slot {
        state.used += 1;
        Slot { slots: self.clone(), is_exiting: false }
    }

    fn is_short(&self, state: &State) -> bool {
        state.used - state.exiting + state.waiters.len() > self.capacity
    }

    pub(super) fn try_acquire(self: &Arc<Self>) -> Option<Slot> {
        let mut state = self.state.lock();
        (state.used < self.capacity).then(|| self.take(&mut state))
    }

    /// A slot even beyond the cap. It is for a call made from a callback, since a process is blocked on that call.
    pub(super) fn acquire_now(self: &Arc<Self>) -> Slot {
        let slot = self.take(&mut self.state.lock());
        self.demand.notify_waiters();
        slot
    }

    pub(super) async fn acquire(self: &Arc<Self>) -> Slot {
        let (grant, granted) = oneshot::channel();
        let _place = {
            let mut state = self.state.lock();
            if state.used < self.capacity {
                return self.take(&mut state);
            }
            state.arrivals += 1;
            let number = state.arrivals;
            state.waiters.insert(number, grant);
            QueuePosition(self, number)
        };
        self.demand.notify_waiters();
        granted.await.expect("a waiter leaves the queue only with a slot")
    }

    /// Resolves when an idle process should exit.
    pub(super) async fn shortage(&self) {
        let _first_in_queue = self.idle_queue.lock().await;
        loop {
            let demand = self.demand.notified();
            if self.is_short(&self.state.lock()) {
                return;
            }
            demand.await;
        }
    }
}

impl Drop for QueuePosition<'_> {
    fn drop(&mut self) {
        self.0.state.lock().waiters.remove(&self.1);
    }
}

impl Slot {
    /// Counts the slot as soon to be free. With `only_if_short` it does so only if the slot is needed. Returns whether it did.
    pub fn begin_exit(&mut self, only_if_short: bool) -> bool {
        let mut state = self.slots.state.lock();
        if !self.is_exiting && (!only_if_short || self.slots.is_short(&state)) {
            self.is_exiting = true;
            state.exiting += 1;
        }
        self.is_exiting
    }
}

impl Drop for Slot {
    fn drop(&mut self) {
        let mut state = self.slots.state.lock();
        state.exiting -= usize::from(self.is_exiting);
        state.used -= 1;
        if state.used < self.slots.capacity
            && let Some((_, waiter)) = state.waiters.pop_first()
        {
            let slot = self.slots.take(&mut state);
            drop(state);
            // If the waiter has just left, the slot is dropped again and goes to the next.
            let _ = waiter.send(slot);
        }
    }
}

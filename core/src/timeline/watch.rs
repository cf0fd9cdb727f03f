//! The readers of a timeline's changes. Nothing is queued for them: a change is made from the timeline when it is taken.

use std::{
    collections::{HashMap, VecDeque},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll, Waker, ready},
};

use futures_util::Stream;

use super::{Tracker, changes::PendingChanges, live::Live};
use crate::types::*;

/// The most changes in one batch. A host decodes a batch in one go, which must not hold up its event loop.
const BATCH: usize = 256;

#[derive(Default)]
pub(super) struct Watchers {
    by_key: HashMap<u64, Watcher>,
    next_key: u64,
}

#[derive(Default)]
struct Watcher {
    options: TimelineOptions,
    /// The state as it was last sent. Without it, a snapshot is due.
    sent: Option<StateChange>,
    /// How many changed files it knows of. Their list only grows.
    known_files: usize,
    may_state_differ: bool,
    pending: PendingChanges,
    error: Option<Error>,
    waker: Option<Waker>,
}

impl Watchers {
    /// Passes on the latest edits. Gives the wakers of those who now have something to take.
    pub fn notify(&mut self, live: &mut Live, may_change_state: bool) -> Vec<Waker> {
        let is_replaced = std::mem::take(&mut live.is_replaced);
        let journal = live.builder.items.journal.get_or_insert_default();
        let mut wakers = Vec::new();
        for watcher in self.by_key.values_mut() {
            if is_replaced {
                watcher.sent = None;
                watcher.pending = PendingChanges::default();
            }
            if watcher.sent.is_some() {
                for (index, edit) in journal.iter() {
                    watcher.pending.merge(*index, *edit);
                }
            }
            watcher.may_state_differ |= may_change_state;
            if may_change_state || !watcher.pending.is_empty() {
                wakers.extend(watcher.waker.take());
            }
        }
        journal.clear();
        wakers
    }
}

/// A handle to one watcher.
#[derive(Clone)]
pub(crate) struct Subscription {
    tracker: Arc<Tracker>,
    key: u64,
}

impl Subscription {
    /// Ready once `take` has something to give.
    pub fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut state = self.tracker.state.lock();
        let Some(watcher) = state.watchers.by_key.get(&self.key) else { return Poll::Ready(()) };
        let has_changes = |live: &Live| {
            let is_state_new = || {
                watcher.known_files != live.builder.changed_files().len()
                    || watcher.sent.as_ref().is_some_and(|sent| *sent != state.summary(live))
            };
            state.is_closed
                || watcher.sent.is_none()
                || !watcher.pending.is_empty()
                || watcher.may_state_differ && is_state_new()
        };
        if watcher.error.is_some() || state.live.as_deref().is_some_and(has_changes) {
            return Poll::Ready(());
        }
        if let Some(watcher) = state.watchers.by_key.get_mut(&self.key) {
            watcher.may_state_differ = false;
            watcher.waker = Some(context.waker().clone());
        }
        Poll::Pending
    }

    /// The next changes, and how the watch ended if these are the last.
    pub fn take(&self) -> (Vec<TimelineChange>, Option<Result<()>>) {
        let mut state = self.tracker.state.lock();
        let Some(mut watcher) = state.watchers.by_key.remove(&self.key) else {
            return (Vec::new(), Some(Ok(())));
        };
        let mut changes = Vec::new();
        let mut end = watcher.error.clone().map(Err);
        if let Some(live) = state.live.as_ref().filter(|_| end.is_none()) {
            if watcher.sent.is_none() {
                let timeline = state.timeline(live, &watcher.options).unwrap_or_default();
                changes.push(TimelineChange::Snapshot(Box::new(SnapshotChange { timeline })));
                watcher.sent = Some(state.summary(live));
                watcher.known_files = live.builder.changed_files().len();
            } else {
                changes = watcher.pending.take(&live.builder.items, BATCH);
            }
            // The state comes last, so that `idle` means that the items are complete.
            if watcher.pending.is_empty() {
                if std::mem::take(&mut watcher.may_state_differ) {
                    changes.extend(watcher.state_change(state.summary(live), live.builder.changed_files()));
                }
                end = state.is_closed.then_some(Ok(()));
            }
        }
        state.watchers.by_key.insert(self.key, watcher);
        (changes, end)
    }

    /// Ends the watch with an error, unless it has one already.
    pub fn fail(&self, error: Error) {
        let mut state = self.tracker.state.lock();
        let Some(watcher) = state.watchers.by_key.get_mut(&self.key) else { return };
        watcher.error.get_or_insert(error);
        let waker = watcher.waker.take();
        drop(state);
        if let Some(waker) = waker {
            waker.wake();
        }
    }
}

impl Watcher {
    fn state_change(&mut self, now: StateChange, files: &[String]) -> Option<TimelineChange> {
        let known_files = std::mem::replace(&mut self.known_files, files.len());
        let sent = self.sent.as_mut()?;
        let change = StateChange {
            session_id: take_if_changed(&mut sent.session_id, now.session_id),
            requests: take_if_changed(&mut sent.requests, now.requests),
            queued: take_if_changed(&mut sent.queued, now.queued),
            status: take_if_changed(&mut sent.status, now.status),
            todos: take_if_changed(&mut sent.todos, now.todos),
            changed_files: (known_files != files.len()).then(|| files.to_vec()),
            cost: take_if_changed(&mut sent.cost, now.cost),
            context_tokens: take_if_changed(&mut sent.context_tokens, now.context_tokens),
        };
        (change != StateChange::default()).then(|| TimelineChange::State(Box::new(change)))
    }
}

/// Returns the value and records it as sent, if it differs from the one that was sent before.
fn take_if_changed<T: Clone + PartialEq>(sent: &mut Option<T>, now: Option<T>) -> Option<T> {
    if *sent == now {
        return None;
    }
    sent.clone_from(&now);
    now
}

/// A timeline and then its changes, until the conversation is closed. Apply them with [`Timeline::apply`].
///
/// It never slows the conversation. A reader that falls behind gets the changes of each item merged into one.
#[must_use = "a watch does nothing unless it is read"]
pub struct TimelineWatch {
    pub(crate) subscription: Subscription,
    batch: VecDeque<TimelineChange>,
    end: Option<Result<()>>,
}

debug_as_name!(TimelineWatch);

impl TimelineWatch {
    pub(super) fn new(tracker: Arc<Tracker>, options: TimelineOptions) -> Self {
        let mut state = tracker.state.lock();
        let key = state.watchers.next_key;
        state.watchers.next_key += 1;
        state.watchers.by_key.insert(key, Watcher { options, ..Watcher::default() });
        drop(state);
        Self { subscription: Subscription { tracker, key }, batch: VecDeque::new(), end: None }
    }
}

impl Stream for TimelineWatch {
    type Item = Result<TimelineChange>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        loop {
            if let Some(change) = self.batch.pop_front() {
                return Poll::Ready(Some(Ok(change)));
            }
            if let Some(end) = &mut self.end {
                return Poll::Ready(std::mem::replace(end, Ok(())).err().map(Err));
            }
            ready!(self.subscription.poll_ready(context));
            let (changes, end) = self.subscription.take();
            self.batch = changes.into();
            self.end = end;
        }
    }
}

impl Drop for TimelineWatch {
    fn drop(&mut self) {
        let watcher = self.subscription.tracker.state.lock().watchers.by_key.remove(&self.subscription.key);
        // A host's thread may be waiting for the next change.
        if let Some(waker) = watcher.and_then(|watcher| watcher.waker) {
            waker.wake();
        }
    }
}

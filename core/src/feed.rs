//! A queue with one end, read in batches. Waiting is separate from taking, so a cancelled wait loses nothing.

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::types::Result;

/// How many bytes may wait for a reader before the producer pauses.
pub(crate) const HIGH_WATER: usize = 2 << 20;
/// How many bytes a reader takes at once. A host decodes them in one go, which must not hold up its event loop.
pub(crate) const BATCH: usize = 128 << 10;

pub(crate) struct Feed<T, V = ()>(Arc<Shared<T, V>>);

struct Shared<T, V> {
    state: Mutex<State<T, V>>,
    drained: Notify,
}

struct State<T, V> {
    items: VecDeque<T>,
    /// The weight of each item, and their sum.
    weights: VecDeque<usize>,
    weight: usize,
    end: Option<Result<V>>,
    readers: Vec<Waker>,
    demand: Demand<T, V>,
}

enum Demand<T, V> {
    /// There may never be a reader, so this function makes room for new items.
    Doubtful(fn(&mut State<T, V>)),
    Certain,
    Gone,
}

/// An item that may wait for a reader who never comes.
pub(crate) trait Backlog: Sized {
    /// Takes in the item after it, if one can stand for both. Gives the weight that this adds.
    fn absorb(&mut self, _next: &Self) -> Option<usize> {
        None
    }

    /// What tells a late reader that items were dropped, unless the others show it.
    fn gap() -> Option<Self> {
        None
    }
}

impl<T: Backlog, V> State<T, V> {
    /// Joins what can be joined, and drops the oldest items if that is not enough.
    fn make_room(&mut self) {
        let waiting = std::mem::take(&mut self.items).into_iter().zip(std::mem::take(&mut self.weights));
        for (item, weight) in waiting {
            if let Some((last, last_weight)) = self.items.back_mut().zip(self.weights.back_mut())
                && let Some(added) = last.absorb(&item)
            {
                *last_weight += added;
            } else {
                self.items.push_back(item);
                self.weights.push_back(weight);
            }
        }
        self.weight = self.weights.iter().sum();
        if self.weight > HIGH_WATER * 3 / 4 {
            self.take(self.weight - HIGH_WATER / 2);
            if let Some(gap) = T::gap() {
                self.items.push_front(gap);
                self.weights.push_front(0);
            }
        }
    }
}

impl<T, V> State<T, V> {
    /// The oldest items, up to the one that brings their weight to `limit`.
    fn take(&mut self, limit: usize) -> VecDeque<T> {
        let (mut count, mut taken) = (0, 0);
        while taken < limit
            && let Some(weight) = self.weights.pop_front()
        {
            (count, taken) = (count + 1, taken + weight);
        }
        self.weight -= taken;
        if count == self.items.len() {
            std::mem::take(&mut self.items)
        } else {
            self.items.drain(..count).collect()
        }
    }
}

impl<T, V: Clone> Feed<T, V> {
    pub fn new() -> Self {
        Self::with(Demand::Certain)
    }

    /// A feed that holds up nobody until it is first read.
    pub fn optional() -> Self
    where
        T: Backlog,
    {
        Self::with(Demand::Doubtful(State::make_room))
    }

    fn with(demand: Demand<T, V>) -> Self {
        let (items, weights) = Default::default();
        let state = State { items, weights, weight: 0, end: None, readers: Vec::new(), demand };
        Self(Arc::new(Shared { state: Mutex::new(state), drained: Notify::new() }))
    }

    /// Queues an item of about `weight` bytes. Readers hear of it at the next `flush`.
    pub fn stage(&self, item: T, weight: usize) {
        let mut state = self.0.state.lock();
        if matches!(state.demand, Demand::Gone) || state.end.is_some() {
            return;
        }
        if let Demand::Doubtful(make_room) = state.demand
            && state.weight >= HIGH_WATER
        {
            make_room(&mut state);
        }
        state.items.push_back(item);
        state.weights.push_back(weight);
        state.weight += weight;
    }

    pub fn flush(&self) {
        let mut state = self.0.state.lock();
        if !state.items.is_empty() || state.end.is_some() {
            let readers = std::mem::take(&mut state.readers);
            drop(state);
            readers.into_iter().for_each(Waker::wake);
        }
    }

    pub fn push(&self, item: T, weight: usize) {
        self.stage(item, weight);
        self.flush();
    }

    /// The first end stands.
    pub fn finish(&self, end: Result<V>) {
        self.0.state.lock().end.get_or_insert(end);
        self.flush();
        self.0.drained.notify_waiters();
    }

    /// Drops what is queued and whatever comes. The end still arrives.
    pub fn abandon(&self) {
        let mut state = self.0.state.lock();
        state.demand = Demand::Gone;
        let unread = state.take(usize::MAX);
        drop((state, unread));
        self.0.drained.notify_waiters();
    }

    pub fn is_abandoned(&self) -> bool {
        matches!(self.0.state.lock().demand, Demand::Gone)
    }

    pub fn has_room(&self, limit: usize) -> bool {
        let state = self.0.state.lock();
        state.weight < limit || !matches!(state.demand, Demand::Certain) || state.end.is_some()
    }

    pub async fn room(&self, limit: usize) {
        loop {
            let drained = self.0.drained.notified();
            if self.has_room(limit) {
                return;
            }
            drained.await;
        }
    }

    pub fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut state = self.0.state.lock();
        if matches!(state.demand, Demand::Doubtful(_)) {
            state.demand = Demand::Certain;
        }
        if !state.items.is_empty() || state.end.is_some() {
            return Poll::Ready(());
        }
        if !state.readers.iter().any(|reader| reader.will_wake(context.waker())) {
            state.readers.push(context.waker().clone());
        }
        Poll::Pending
    }

    /// The next batch, and the end if nothing is left before it.
    pub fn drain(&self) -> (VecDeque<T>, Option<Result<V>>) {
        let mut state = self.0.state.lock();
        let batch = (state.take(BATCH), state.items.is_empty().then(|| state.end.clone()).flatten());
        drop(state);
        self.0.drained.notify_waiters();
        batch
    }

    /// Skips the items and waits for the end.
    pub async fn end(&self) -> Result<V> {
        self.abandon();
        loop {
            std::future::poll_fn(|context| self.poll_ready(context)).await;
            if let (_, Some(end)) = self.drain() {
                return end;
            }
        }
    }
}

impl<T, V> Clone for Feed<T, V> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

/// Reads a feed item by item. Dropping it abandons the feed.
pub(crate) struct Reader<T, V: Clone = ()> {
    pub feed: Feed<T, V>,
    batch: VecDeque<T>,
    end: Option<Result<V>>,
    over: bool,
}

impl<T, V: Clone> Reader<T, V> {
    pub fn new(feed: Feed<T, V>) -> Self {
        Self { feed, batch: VecDeque::new(), end: None, over: false }
    }

    /// The items, then the error if the feed ended with one.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        loop {
            if let Some(item) = self.batch.pop_front() {
                return Poll::Ready(Some(Ok(item)));
            }
            if self.over {
                return Poll::Ready(self.end.take().and_then(Result::err).map(Err));
            }
            std::task::ready!(self.feed.poll_ready(context));
            (self.batch, self.end) = self.feed.drain();
            self.over = self.end.is_some();
        }
    }
}

impl<T, V: Clone> Drop for Reader<T, V> {
    fn drop(&mut self) {
        self.feed.abandon();
    }
}

//! A queue that is read in batches and has one end. Waiting is separate from taking, so a cancelled wait loses nothing.
//!
//! Each item has a weight, which is roughly its size in bytes.

pub mod packet;

use std::{
    collections::VecDeque,
    sync::Arc,
    task::{Context, Poll, Waker},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::{system::runtime::or_pending, types::Result};

/// How many bytes may wait for a reader before the producer pauses.
pub(crate) const HIGH_WATER: usize = 2 << 20;
/// How many bytes a reader takes at once. A host decodes them in one go, which must not hold up its event loop.
pub(crate) const BATCH: usize = 128 << 10;

pub(crate) struct Feed<T, V = ()>(Arc<Shared<T, V>>);

struct Shared<T, V> {
    state: Mutex<State<T, V>>,
    /// Notified when there may be room again.
    drained: Notify,
}

struct State<T, V> {
    items: VecDeque<T>,
    /// The weight of each item.
    weights: VecDeque<usize>,
    total_weight: usize,
    end: Option<Result<V>>,
    wakers: Vec<Waker>,
    reader: ReaderState,
    /// How long the producer waits for a reader before it assumes that the reader has left. By default, for ever.
    reader_timeout: Option<Duration>,
    join: fn(&mut T, &T) -> Option<usize>,
    gap: fn() -> Option<T>,
}

/// Whether anybody reads. The producer waits for a reader, and makes room by itself when there is none.
#[derive(Clone, Copy, PartialEq)]
enum ReaderState {
    /// Nobody so far. The next poll counts as a reader.
    NotYet,
    Active,
    /// A loop in the host's language has claimed the feed.
    #[cfg(feature = "boundary")]
    Loop,
    /// That loop was left. Only another claim counts as a reader, since a poll of the old loop may still arrive.
    #[cfg(feature = "boundary")]
    LoopLeft,
    /// Nobody ever will, so items are discarded.
    Abandoned,
}

impl ReaderState {
    fn applies_backpressure(self) -> bool {
        match self {
            Self::Active => true,
            #[cfg(feature = "boundary")]
            Self::Loop => true,
            _ => false,
        }
    }
}

/// An item of a feed that may have no reader.
pub(crate) trait Backlog: Sized {
    /// Merges the next item into this one, if one item can stand for both. Returns the weight that this adds.
    fn merge(&mut self, _next: &Self) -> Option<usize> {
        None
    }

    /// The item that tells a late reader that others were dropped.
    fn gap() -> Option<Self> {
        None
    }
}

impl<T, V> State<T, V> {
    fn append(&mut self, item: T, weight: usize) {
        self.items.push_back(item);
        self.weights.push_back(weight);
        self.total_weight += weight;
    }

    fn join_or_append(&mut self, item: T, weight: usize) {
        if let Some((last, last_weight)) = self.items.back_mut().zip(self.weights.back_mut())
            && let Some(added) = (self.join)(last, &item)
        {
            *last_weight += added;
            self.total_weight += added;
        } else {
            self.append(item, weight);
        }
    }

    /// Joins the items that can be joined, and drops the oldest if that is not enough.
    fn make_room(&mut self) {
        let items = std::mem::take(&mut self.items);
        let weights = std::mem::take(&mut self.weights);
        self.total_weight = 0;
        for (item, weight) in items.into_iter().zip(weights) {
            self.join_or_append(item, weight);
        }
        if self.total_weight > HIGH_WATER * 3 / 4 {
            self.drop_oldest(self.total_weight - HIGH_WATER / 2);
        }
    }

    fn drop_oldest(&mut self, weight: usize) {
        self.take(weight);
        if let Some(gap) = (self.gap)() {
            self.items.push_front(gap);
            self.weights.push_front(0);
        }
    }

    /// The oldest items, up to the one that brings their weight to `limit`.
    fn take(&mut self, limit: usize) -> VecDeque<T> {
        let mut count = 0;
        let mut taken = 0;
        while taken < limit
            && let Some(weight) = self.weights.pop_front()
        {
            count += 1;
            taken += weight;
        }
        self.total_weight -= taken;
        if count == self.items.len() {
            std::mem::take(&mut self.items)
        } else {
            self.items.drain(..count).collect()
        }
    }
}

impl<T, V: Clone> Feed<T, V> {
    /// A feed whose producer waits for the reader from the start.
    pub fn new() -> Self {
        Self::with(ReaderState::Active, |_, _| None, || None)
    }

    /// A feed whose producer does not wait until it is first read.
    pub fn optional() -> Self
    where
        T: Backlog,
    {
        Self::with(ReaderState::NotYet, T::merge, T::gap)
    }

    fn with(reader: ReaderState, join: fn(&mut T, &T) -> Option<usize>, gap: fn() -> Option<T>) -> Self {
        let state = State {
            items: VecDeque::new(),
            weights: VecDeque::new(),
            total_weight: 0,
            end: None,
            wakers: Vec::new(),
            reader,
            reader_timeout: None,
            join,
            gap,
        };
        Self(Arc::new(Shared { state: Mutex::new(state), drained: Notify::new() }))
    }

    /// For a reader that cannot say when it leaves: after this long without a read, the producer stops waiting for it.
    pub fn set_reader_timeout(&self, reader_timeout: Duration) {
        self.0.state.lock().reader_timeout = Some(reader_timeout);
    }

    /// Claims the feed for one loop. Returns false if another loop has it.
    #[cfg(feature = "boundary")]
    pub fn begin_loop(&self) -> bool {
        let mut state = self.0.state.lock();
        let is_free = state.reader != ReaderState::Loop;
        if state.reader != ReaderState::Abandoned {
            state.reader = ReaderState::Loop;
        }
        is_free
    }

    /// Lets the producer go on without a reader, until the next loop.
    #[cfg(feature = "boundary")]
    pub fn end_loop(&self) {
        let mut state = self.0.state.lock();
        if state.reader == ReaderState::Loop {
            state.reader = ReaderState::LoopLeft;
        }
        drop(state);
        self.0.drained.notify_waiters();
    }

    /// Queues an item. Readers are woken at the next `flush`.
    pub fn stage(&self, item: T, weight: usize) {
        let mut state = self.0.state.lock();
        if state.reader == ReaderState::Abandoned || state.end.is_some() {
            return;
        }
        if state.total_weight >= HIGH_WATER && !state.reader.applies_backpressure() {
            state.make_room();
        }
        if state.total_weight >= HIGH_WATER / 2 {
            state.join_or_append(item, weight);
        } else {
            state.append(item, weight);
        }
    }

    pub fn flush(&self) {
        let mut state = self.0.state.lock();
        if !state.items.is_empty() || state.end.is_some() {
            let wakers = std::mem::take(&mut state.wakers);
            drop(state);
            for waker in wakers {
                waker.wake();
            }
        }
    }

    pub fn push(&self, item: T, weight: usize) {
        self.stage(item, weight);
        self.flush();
    }

    /// Ends the feed, unless it has ended already.
    pub fn finish(&self, end: Result<V>) {
        self.0.state.lock().end.get_or_insert(end);
        self.flush();
        self.0.drained.notify_waiters();
    }

    /// Discards what is queued and whatever comes. The end still arrives.
    pub fn abandon(&self) {
        let mut state = self.0.state.lock();
        state.reader = ReaderState::Abandoned;
        let unread = state.take(usize::MAX);
        // Dropping an item may take locks of its own.
        drop(state);
        drop(unread);
        self.0.drained.notify_waiters();
    }

    pub fn is_abandoned(&self) -> bool {
        self.0.state.lock().reader == ReaderState::Abandoned
    }

    /// The weight of the items that wait, if nobody is reading them.
    pub fn unread_weight(&self) -> usize {
        let state = self.0.state.lock();
        if state.reader.applies_backpressure() { 0 } else { state.total_weight }
    }

    /// Replaces the items that wait by the notice of a gap, unless somebody is reading them.
    pub fn drop_unread(&self) {
        let mut state = self.0.state.lock();
        if !state.reader.applies_backpressure() && !state.items.is_empty() {
            state.drop_oldest(usize::MAX);
        }
    }

    pub fn has_room(&self, limit: usize) -> bool {
        let state = self.0.state.lock();
        state.total_weight < limit || !state.reader.applies_backpressure() || state.end.is_some()
    }

    /// Waits until `has_room`.
    pub async fn room(&self, limit: usize) {
        loop {
            let drained = self.0.drained.notified();
            if self.has_room(limit) {
                return;
            }
            let reader_timeout = self.0.state.lock().reader_timeout;
            tokio::select! {
                () = drained => {}
                () = or_pending(reader_timeout.map(tokio::time::sleep)) => self.replace_reader_state(ReaderState::Active, ReaderState::NotYet),
            }
        }
    }

    fn replace_reader_state(&self, from: ReaderState, to: ReaderState) {
        let mut state = self.0.state.lock();
        if state.reader == from {
            state.reader = to;
        }
    }

    /// Ready once `drain` has something to give.
    pub fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        let mut state = self.0.state.lock();
        if state.reader == ReaderState::NotYet {
            state.reader = ReaderState::Active;
        }
        if !state.items.is_empty() || state.end.is_some() {
            return Poll::Ready(());
        }
        if !state.wakers.iter().any(|waker| waker.will_wake(context.waker())) {
            state.wakers.push(context.waker().clone());
        }
        Poll::Pending
    }

    /// The next batch, and the end if no item is left before it.
    pub fn drain(&self) -> (VecDeque<T>, Option<Result<V>>) {
        let mut state = self.0.state.lock();
        let batch = state.take(BATCH);
        let end = if state.items.is_empty() { state.end.clone() } else { None };
        drop(state);
        self.0.drained.notify_waiters();
        (batch, end)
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
    has_ended: bool,
}

impl<T, V: Clone> Reader<T, V> {
    pub fn new(feed: Feed<T, V>) -> Self {
        Self { feed, batch: VecDeque::new(), end: None, has_ended: false }
    }

    /// The items, then the error if the feed ended with one.
    pub fn poll_next(&mut self, context: &mut Context<'_>) -> Poll<Option<Result<T>>> {
        loop {
            if let Some(item) = self.batch.pop_front() {
                return Poll::Ready(Some(Ok(item)));
            }
            if self.has_ended {
                return Poll::Ready(self.end.take().and_then(Result::err).map(Err));
            }
            std::task::ready!(self.feed.poll_ready(context));
            let (batch, end) = self.feed.drain();
            self.batch = batch;
            self.end = end;
            self.has_ended = self.end.is_some();
        }
    }
}

impl<T, V: Clone> Drop for Reader<T, V> {
    fn drop(&mut self) {
        self.feed.abandon();
    }
}

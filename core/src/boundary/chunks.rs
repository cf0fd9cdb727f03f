//! Lists from stored history, in chunks. The work runs on blocking threads, and gives its thread back while the reader is behind.

use std::{sync::Arc, time::Duration};

use parking_lot::Mutex;
use serde::Serialize;
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    language::Params,
    object::{Object, Opened, catch_panic, no_such_method},
    source::{Packets, json},
};
use crate::{
    feed::{
        Feed, HIGH_WATER,
        packet::{Packet, ascii},
    },
    history::{Follower, MessageReader},
    system::runtime::{off_thread, spawn},
    types::*,
};

/// Small enough that the host parses one chunk while the next is written.
const CHUNK: usize = 24 << 10;
/// The host is idle until the first chunk arrives, so that one is smaller.
const FIRST_CHUNK: usize = 4 << 10;

pub(super) fn stream<P: Producer>(start: impl FnOnce() -> Result<P> + Send + 'static) -> Opened {
    let writer = ChunkWriter { feed: Feed::new(), problems: Arc::default(), stop: CancellationToken::new() };
    let handle = ChunkStream {
        problems: writer.problems.clone(),
        stop: Mutex::new(Some(writer.stop.clone().drop_guard())),
    };
    let chunks = Packets(writer.feed.clone());
    drop(off_thread(move || match catch_panic(start) {
        Ok(producer) => writer.run(producer),
        Err(error) => writer.feed.finish(Err(error)),
    }));
    Opened::new(handle, chunks)
}

pub(super) enum Step {
    Item,
    /// Nothing yet. Ask again after this long.
    Pause(Duration),
    End,
}

pub(super) trait Producer: Send + 'static {
    /// What the feed ends with.
    type Value: Serialize + Clone + Send + 'static;

    /// Appends the next item.
    fn write(&mut self, out: &mut Packet) -> Result<Step>;
    fn problems(&self) -> &[HistoryProblem];
    fn into_value(self) -> Self::Value;
}

impl Producer for MessageReader {
    type Value = Vec<HistoryProblem>;

    fn write(&mut self, out: &mut Packet) -> Result<Step> {
        Ok(if self.write_next(out) { Step::Item } else { Step::End })
    }

    fn problems(&self) -> &[HistoryProblem] {
        self.problems()
    }

    fn into_value(self) -> Self::Value {
        self.problems().to_vec()
    }
}

impl Producer for Follower {
    type Value = Vec<HistoryProblem>;

    fn write(&mut self, out: &mut Packet) -> Result<Step> {
        let idle = |follower: &Self| {
            if follower.has_ended() { Step::End } else { Step::Pause(follower.interval()) }
        };
        Ok(self
            .try_next_packet()?
            .map(|message| out.append(message))
            .map_or_else(|| idle(self), |()| Step::Item))
    }

    fn problems(&self) -> &[HistoryProblem] {
        self.problems()
    }

    fn into_value(self) -> Self::Value {
        self.problems().to_vec()
    }
}

impl<T: Serialize + Send + 'static> Producer for (std::vec::IntoIter<T>, Vec<HistoryProblem>) {
    type Value = Vec<HistoryProblem>;

    fn write(&mut self, out: &mut Packet) -> Result<Step> {
        let Some(item) = self.0.next() else { return Ok(Step::End) };
        out.json.push_str(&json(&item)?);
        out.end_item();
        Ok(Step::Item)
    }

    fn problems(&self) -> &[HistoryProblem] {
        &self.1
    }

    fn into_value(self) -> Self::Value {
        self.1
    }
}

struct ChunkWriter<P: Producer> {
    feed: Feed<Packet, P::Value>,
    problems: Arc<Mutex<Vec<HistoryProblem>>>,
    stop: CancellationToken,
}

impl<P: Producer> ChunkWriter<P> {
    /// Produces until it would have to wait, and leaves the waiting to a task.
    fn run(self, mut producer: P) {
        let mut size = FIRST_CHUNK;
        let pause = loop {
            match catch_panic(|| self.stage_chunk(&mut producer, std::mem::replace(&mut size, CHUNK))) {
                Ok(Step::Item) if self.feed.has_room(HIGH_WATER) && !self.stop.is_cancelled() => {
                    self.feed.flush()
                }
                Ok(Step::Item) => break None,
                Ok(Step::Pause(pause)) => break Some(pause),
                Ok(Step::End) => return self.feed.finish(Ok(producer.into_value())),
                Err(error) => return self.feed.finish(Err(error)),
            }
        };
        self.feed.flush();
        spawn(async move {
            let ready = async {
                if let Some(pause) = pause {
                    tokio::time::sleep(pause).await;
                }
                self.feed.room(HIGH_WATER).await;
            };
            if self.stop.run_until_cancelled(ready).await.is_some() && !self.stop.is_cancelled() {
                off_thread(move || self.run(producer)).await;
            }
        });
    }

    fn stage_chunk(&self, producer: &mut P, size: usize) -> Result<Step> {
        let mut chunk = Packet::default();
        chunk.json.reserve(size);
        let step = loop {
            match producer.write(&mut chunk) {
                Ok(Step::Item) if chunk.weight() < size => {}
                last => break last,
            }
        };
        let mut known = self.problems.lock();
        let new = &producer.problems()[known.len()..];
        known.extend_from_slice(new);
        drop(known);
        if !chunk.json.is_empty() {
            // One emoji makes Python and V8 widen a whole batch before they parse it.
            chunk.json = ascii(chunk.json);
            let weight = chunk.weight();
            self.feed.stage(chunk, weight);
        }
        step
    }
}

struct ChunkStream {
    problems: Arc<Mutex<Vec<HistoryProblem>>>,
    stop: Mutex<Option<DropGuard>>,
}

impl Object for ChunkStream {
    fn call(&self, method: &str, _: &Params) -> Result<String> {
        if method == "problems" { json(&*self.problems.lock()) } else { Err(no_such_method(method)) }
    }

    fn cancel(&self) -> bool {
        self.stop.lock().take();
        false
    }
}

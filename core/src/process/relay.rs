//! Hands the lines of a process's standard error to the `stderr` callback. The process never waits for it.

use std::{collections::VecDeque, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::watch;

use crate::{
    system::runtime::spawn,
    types::{CallContext, Callback, Options},
};

/// A longer line is handed over in pieces.
const LONGEST_LINE: usize = 64 << 10;
/// How many bytes may wait for a slow callback.
const QUEUE_BYTES: usize = 4 << 20;
/// The bytes that a queued line takes besides its text.
const LINE_OVERHEAD: usize = 64;
/// How long a process that has ended waits for its last lines to be handled.
const FLUSH_LIMIT: Duration = Duration::from_secs(2);
const DROPPED: &str = "[Towline dropped lines here, because the stderr callback was too slow]";

#[derive(Clone, Default)]
pub(crate) struct Relay {
    state: Arc<Mutex<State>>,
    is_delivering: watch::Sender<bool>,
}

#[derive(Default)]
struct State {
    /// Whether a conversation has the process yet. Until then, the output is kept for that conversation.
    is_assigned: bool,
    callback: Option<Callback<String, ()>>,
    /// The bytes that have not been queued as lines yet.
    unfinished: Vec<u8>,
    /// Each line keeps the callback that was in force when it was written.
    queue: VecDeque<(Callback<String, ()>, String)>,
    queued_bytes: usize,
    is_dropping: bool,
}

impl Relay {
    /// Sends later lines to the callback of these options.
    pub fn assign(&self, options: &Options) {
        let mut state = self.state.lock();
        state.is_assigned = true;
        state.callback = options.stderr.as_ref().map(|callback| callback.bound_to(options.call_site.clone()));
        self.queue_lines(&mut state);
    }

    pub(super) fn push(&self, bytes: &[u8]) {
        let mut state = self.state.lock();
        if state.is_assigned || state.unfinished.len() < QUEUE_BYTES {
            state.unfinished.extend_from_slice(bytes);
        }
        self.queue_lines(&mut state);
    }

    /// Marks the end of the stream, and queues a last line that has no line break.
    pub(super) fn end(&self) {
        let has_partial_line = self.state.lock().unfinished.last().is_some_and(|last| *last != b'\n');
        if has_partial_line {
            self.push(b"\n");
        }
    }

    /// Waits, for a short while at most, until the callback has handled every line so far.
    pub async fn flush(&self) {
        let mut is_delivering = self.is_delivering.subscribe();
        let _ =
            tokio::time::timeout(FLUSH_LIMIT, is_delivering.wait_for(|is_delivering| !is_delivering)).await;
    }

    fn queue_lines(&self, state: &mut State) {
        if !state.is_assigned {
            return;
        }
        let written = std::mem::take(&mut state.unfinished);
        let Some(callback) = state.callback.clone() else { return };
        for line in written.split_inclusive(|byte| *byte == b'\n') {
            if line.ends_with(b"\n") || line.len() >= LONGEST_LINE {
                state.enqueue(&callback, String::from_utf8_lossy(line).trim_end_matches(['\r', '\n']));
            } else {
                state.unfinished = line.to_vec();
            }
        }
        if !state.queue.is_empty() && !self.is_delivering.send_replace(true) {
            spawn(self.clone().deliver());
        }
    }

    async fn deliver(self) {
        while let Some((callback, line)) = self.next_line() {
            if let Err(cause) = callback.call(line, CallContext::default()).await {
                tracing::warn!(error = %cause, "the stderr callback failed");
            }
        }
    }

    fn next_line(&self) -> Option<(Callback<String, ()>, String)> {
        let mut state = self.state.lock();
        let next = state.queue.pop_front();
        match &next {
            Some((_, line)) => state.queued_bytes -= line.len() + LINE_OVERHEAD,
            None => _ = self.is_delivering.send_replace(false),
        }
        next
    }
}

impl State {
    fn enqueue(&mut self, callback: &Callback<String, ()>, line: &str) {
        let is_full = self.queued_bytes > QUEUE_BYTES;
        let was_dropping = std::mem::replace(&mut self.is_dropping, is_full);
        if is_full && was_dropping {
            return;
        }
        let line = if is_full { DROPPED } else { line };
        self.queued_bytes += line.len() + LINE_OVERHEAD;
        self.queue.push_back((callback.clone(), line.to_owned()));
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::system::runtime::runtime;

    /// The lines that the callback gets. The relay is assigned after `early` of the chunks.
    fn delivered<'a>(chunks: impl Iterator<Item = &'a [u8]>, early: usize) -> Vec<String> {
        let lines = Arc::new(Mutex::new(Vec::new()));
        let heard = lines.clone();
        let gate = Arc::new(tokio::sync::Semaphore::new(0));
        let waiting = gate.clone();
        let options = Options::new().stderr(Callback::inline(move |line, _| {
            heard.lock().push(line);
            let waiting = waiting.clone();
            async move {
                let _closed = waiting.acquire().await;
                Ok(())
            }
        }));
        let relay = Relay::default();
        for (index, chunk) in chunks.enumerate() {
            if index == early {
                relay.assign(&options);
            }
            relay.push(chunk);
        }
        relay.assign(&options);
        relay.end();
        gate.close();
        runtime().block_on(relay.is_delivering.subscribe().wait_for(|is_delivering| !is_delivering)).unwrap();
        lines.lock().clone()
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn lines_do_not_depend_on_how_the_bytes_arrive(text in "([aé ]{0,3}\r?\n){0,5}b?", size in 1..6usize, early in 0..4usize) {
            prop_assert_eq!(delivered(text.as_bytes().chunks(size), early), text.lines().collect::<Vec<_>>());
        }
    }

    #[test]
    fn a_slow_callback_loses_lines_and_is_told() {
        let line = [vec![b'x'; 32 << 10], vec![b'\n']].concat();
        let lines = delivered(std::iter::repeat_n(&line[..], 200), 0);
        assert!(lines.len() < 140);
        assert_eq!(lines.last().unwrap(), DROPPED);
    }
}

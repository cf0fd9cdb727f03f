use std::{
    ops::Deref,
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::Stream;
use tokio_util::sync::DropGuard;

use super::{
    Controls, Pending,
    dialogue::Dialogue,
    turn::{self, Request, Turn},
};
use crate::{feed::Reader, types::*};

/// Turns in one conversation. Prompts queue, and clones share the queue.
///
/// It keeps its process between turns, lets it go after `idle_timeout`, and resumes by itself.
#[derive(Clone)]
pub struct Session {
    pub(crate) dialogue: Arc<Dialogue>,
    controls: Controls,
    _close_when_dropped: Arc<DropGuard>,
}

impl Session {
    pub(super) fn new(dialogue: Arc<Dialogue>) -> Self {
        let guard = Arc::new(dialogue.closed.clone().drop_guard());
        Self { controls: Controls::of_dialogue(dialogue.clone()), dialogue, _close_when_dropped: guard }
    }

    pub(crate) fn turn(&self, prompt: String, options: Options, streams: bool) -> StreamHandle {
        let turn = turn::begin(&self.dialogue, Request { prompt, options, streams, ..Request::default() });
        StreamHandle::new(turn, Some(self.clone()))
    }

    /// Takes the next turn. Dropping the future cancels it.
    pub async fn query(&self, prompt: impl Into<String>) -> Result<QueryResult> {
        self.query_with(prompt, Options::new()).await
    }

    /// [`query`](Self::query), with options for this turn.
    pub async fn query_with(&self, prompt: impl Into<String>, options: Options) -> Result<QueryResult> {
        self.turn(prompt.into(), options, false).done().await
    }

    /// Takes the next turn, to be read as it happens.
    pub fn stream(&self, prompt: impl Into<String>) -> StreamHandle {
        self.stream_with(prompt, Options::new())
    }

    /// [`stream`](Self::stream), with options for this turn.
    pub fn stream_with(&self, prompt: impl Into<String>, options: Options) -> StreamHandle {
        self.turn(prompt.into(), options, true)
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.dialogue.session_id()
    }

    /// Cuts the running turn short. Queued prompts still run.
    pub fn interrupt(&self) {
        self.dialogue.interrupt();
    }

    /// Ends the running turn and the process. The future resolves once the process is gone.
    pub fn close(&self) -> Pending<()> {
        let dialogue = self.dialogue.clone();
        dialogue.closed.cancel();
        Pending::spawn(async move {
            dialogue.close().await;
            Ok(())
        })
    }
}

impl Deref for Session {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

/// One turn, as a stream of events that ends with its result or its error. Dropping it cancels the turn.
#[must_use = "dropping a turn cancels it"]
pub struct StreamHandle {
    pub(crate) turn: Turn,
    reader: Reader<Event, Option<QueryResult>>,
    controls: Controls,
    _cancel_when_dropped: DropGuard,
    _keeps_open: Option<Session>,
}

impl StreamHandle {
    pub(super) fn new(turn: Turn, session: Option<Session>) -> Self {
        Self {
            reader: Reader::new(turn.feed.clone()),
            controls: turn.controls(),
            _cancel_when_dropped: turn.cancel.clone().drop_guard(),
            _keeps_open: session,
            turn,
        }
    }

    /// Cuts the turn short. It then ends with a result that says `interrupted` and holds the partial text.
    pub fn interrupt(&self) {
        self.turn.interrupt.cancel();
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.turn.dialogue.session_id()
    }

    /// Skips the remaining events and waits for the result.
    pub async fn done(self) -> Result<QueryResult> {
        self.turn.result().await
    }

    /// Skips the remaining events and waits for the answer's text.
    pub async fn text(self) -> Result<String> {
        Ok(self.done().await?.text)
    }
}

impl Stream for StreamHandle {
    type Item = Result<Event>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.reader.poll_next(context)
    }
}

impl Deref for StreamHandle {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

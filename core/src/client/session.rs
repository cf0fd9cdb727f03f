use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::{FutureExt, Stream};
use tokio_util::sync::DropGuard;

use super::{
    attempt::{Request, Turn},
    controls::{Controls, HasTarget, Target},
    conversation::{Conversation, Kind},
    pending::Pending,
    registry::Registry,
};
use crate::{
    feed::{Feed, Reader},
    launch::Ambient,
    types::*,
};

/// Turns in one conversation. Prompts queue, and clones share the queue.
///
/// It keeps its process between turns and stops it after `idle_timeout`. The next prompt starts it again.
///
/// ```no_run
/// # async fn example(claude: towline::Claude) -> towline::Result<()> {
/// let session = claude.session();
/// session.query("Read the README").await?;
/// println!("{}", session.query("What is missing from it?").await?.text);
/// session.close().await
/// # }
/// ```
#[derive(Clone)]
#[must_use = "dropping a session closes it"]
pub struct Session {
    pub(super) conversation: Arc<Conversation>,
    pub(super) target: Target,
    _close_when_dropped: Arc<DropGuard>,
}

impl Session {
    pub(super) fn open(registry: &Arc<Registry>, kind: Kind, mut options: Options) -> Self {
        if registry.has_callbacks || options.has_callbacks() || crate::telemetry::is_subscribed() {
            options = options.capture_call_site();
        }
        let conversation = registry.open(kind, options, Arc::new(Ambient::capture()));
        Self {
            target: Target::new(registry.clone(), Some(conversation.clone())),
            _close_when_dropped: Arc::new(conversation.context.closed.clone().drop_guard()),
            conversation,
        }
    }

    pub(crate) fn turn(&self, prompt: String, options: Options, streams: bool) -> StreamHandle {
        let events = streams.then(Feed::new);
        self.begin(Request { prompt: Some(prompt), options, events, ..Request::default() })
    }

    pub(crate) fn resolving(&self, request_id: String, decision: Decision, options: Options) -> StreamHandle {
        self.begin(Request { resolution: Some((request_id, decision)), options, ..Request::default() })
    }

    fn begin(&self, request: Request) -> StreamHandle {
        let events = request.events.clone();
        let turn = Turn::begin(&self.conversation, request);
        StreamHandle {
            reader: Reader::new(events.unwrap_or_else(|| turn.ending.clone())),
            _cancel_when_dropped: turn.cancel.clone().drop_guard(),
            session: self.clone(),
            turn,
        }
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

    /// The approvals, questions and plans that wait for an answer, oldest first. It calls no model.
    pub fn pending(&self) -> Pending<Vec<PendingRequest>> {
        Pending::spawn(self.conversation.pending())
    }

    /// Answers an open request, and goes on with its turn. Dropping the future cancels the turn.
    pub async fn resolve(&self, request_id: &str, decision: impl Into<Decision>) -> Result<QueryResult> {
        self.resolve_with(request_id, decision, Options::new()).await
    }

    /// [`resolve`](Self::resolve), with options for the rest of the turn.
    pub async fn resolve_with(
        &self,
        request_id: &str,
        decision: impl Into<Decision>,
        options: Options,
    ) -> Result<QueryResult> {
        self.resolving(request_id.to_owned(), decision.into(), options).done().await
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.conversation.session_id()
    }

    /// Cuts the running turn short. Queued prompts still run.
    pub fn interrupt(&self) {
        self.conversation.interrupt();
    }

    /// Ends the running turn and the process. The future resolves once the process is gone.
    pub fn close(&self) -> Pending<()> {
        Pending::spawn(self.conversation.close().map(Ok))
    }
}

impl Controls for Session {}

impl HasTarget for Session {
    fn target(&self) -> &Target {
        &self.target
    }
}

/// One turn, as a stream of events that ends with its result or its error. Dropping it cancels the turn.
#[must_use = "dropping a turn cancels it"]
pub struct StreamHandle {
    pub(crate) turn: Turn,
    pub(crate) reader: Reader<Event, Option<QueryResult>>,
    _cancel_when_dropped: DropGuard,
    session: Session,
}

impl StreamHandle {
    /// The turn's id, which its result has too.
    pub fn turn_id(&self) -> &str {
        &self.turn.id
    }

    /// Cuts the turn short. It then ends with a result that says `interrupted` and holds the partial text.
    pub fn interrupt(&self) {
        self.turn.interrupt.cancel();
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.session.session_id()
    }

    /// Skips the remaining events and waits for the result.
    pub async fn done(self) -> Result<QueryResult> {
        self.reader.feed.abandon();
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

impl Controls for StreamHandle {}

impl HasTarget for StreamHandle {
    fn target(&self) -> &Target {
        &self.session.target
    }
}

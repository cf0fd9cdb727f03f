use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::{Stream, StreamExt, future::BoxFuture};

use super::{
    attempt::{Request, Turn},
    controls::{Controls, HasTarget, Target},
    conversation::{Conversation, Kind},
    pending::Pending,
    registry::Registry,
    session::Session,
    ui_stream::Pages,
};
use crate::{
    driver::{EventFeed, Subscribers},
    feed::{Feed, Reader},
    system::runtime::spawn,
    types::*,
};

/// A stream cannot tell that a loop over it was left. After this long without a read, a full one stops holding up the chat.
const READER_PATIENCE: Duration = Duration::from_secs(5);

/// A live conversation. As a stream it yields every event from the start, turns that Claude begins itself included.
/// A failed turn is an `error` event, and the chat goes on.
///
/// ```no_run
/// use futures_util::StreamExt;
/// use towline::{Decision, Event};
///
/// # async fn example(claude: towline::Claude) -> towline::Result<()> {
/// let mut chat = claude.chat();
/// chat.send("Make a build folder");
/// while let Some(event) = chat.next().await {
///     match event {
///         Event::Text(piece) => print!("{}", piece.text),
///         Event::Approval(call) => _ = chat.answer(&call.request_id, Decision::allow())?,
///         Event::Error(failed) if failed.ends_turn => return Err(failed.error),
///         Event::Result(_) => break,
///         _ => {}
///     }
/// }
/// # Ok(())
/// # }
/// ```
#[must_use = "dropping a chat closes it"]
pub struct ChatHandle {
    pub(crate) session: Session,
    pub(crate) events: ChatEvents,
    pub(crate) subscribers: Arc<Subscribers>,
    pub(super) pages: Pages,
}

/// One reader of a chat. It ends when the chat is closed.
#[must_use = "a stream does nothing unless it is read"]
pub struct ChatEvents(pub(crate) Reader<Event, Option<QueryResult>>);

/// A message that was sent. Await it for its result, read it as the stream of its own turn, or drop it.
/// The turn runs in any case.
pub struct PendingTurn {
    pub(crate) turn: Turn,
    pub(crate) reader: Reader<Event, Option<QueryResult>>,
    target: Target,
}

fn feed_that_may_be_left() -> EventFeed {
    let feed = Feed::optional();
    feed.set_reader_timeout(READER_PATIENCE);
    feed
}

/// Begins a turn whenever a request is answered whose own turn was in another handle.
async fn continue_answered_turns(conversation: Arc<Conversation>) {
    let context = &conversation.context;
    while context.closed.run_until_cancelled(context.continuation_ordered.notified()).await.is_some() {
        let events = feed_that_may_be_left();
        // Only the chat's readers see this turn.
        events.abandon();
        // No call of this handle began the turn, so it serves the call that opened the chat.
        let call_site = conversation.snapshot().base.options.call_site.clone();
        let options = Options { call_site, ..Options::new() };
        Turn::begin(&conversation, Request { options, events: Some(events), ..Request::default() });
    }
}

impl ChatHandle {
    pub(super) fn open(registry: &Arc<Registry>, options: Options) -> Self {
        let subscribers = Arc::new(Subscribers::default());
        let feed = feed_that_may_be_left();
        subscribers.add(feed.clone());
        let session = Session::open(registry, Kind::Chat(subscribers.clone()), options);
        spawn(continue_answered_turns(session.conversation.clone()));
        Self { session, events: ChatEvents(Reader::new(feed)), subscribers, pages: Pages::default() }
    }

    /// Queues a message as a turn of its own.
    pub fn send(&self, prompt: impl Into<String>) -> PendingTurn {
        self.send_with(prompt, Delivery::Queue, Options::new())
    }

    /// Sends a message, to queue or to steer the running turn.
    pub fn send_with(&self, prompt: impl Into<String>, delivery: Delivery, options: Options) -> PendingTurn {
        let events = feed_that_may_be_left();
        let request = Request {
            prompt: Some(prompt.into()),
            options,
            delivery,
            events: Some(events.clone()),
            resolution: None,
        };
        let turn = Turn::begin(&self.session.conversation, request);
        PendingTurn { turn, reader: Reader::new(events), target: self.session.target.clone() }
    }

    /// Another reader, from now on. From its first read until it is dropped, it sets the pace and misses nothing.
    pub fn subscribe(&self) -> ChatEvents {
        let feed = Feed::optional();
        self.subscribers.add(feed.clone());
        if self.is_closed() {
            feed.finish(Ok(None));
        }
        ChatEvents(Reader::new(feed))
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.session.conversation.context.closed.is_cancelled()
    }

    /// Answers an approval, a question, a plan or an elicitation. Returns whether it was still waiting.
    ///
    /// An answer that could not take effect is refused, and the request stays open. A chat that resumes a conversation
    /// and has not looked at it yet takes any id, and its events say what came of the answer.
    pub fn answer(&self, request_id: &str, decision: impl Into<Decision>) -> Result<bool> {
        let decision = decision.into();
        let was_open = self.subscribers.answer(request_id, decision.clone())?;
        Ok(was_open || self.session.conversation.answer_unseen(request_id, decision))
    }

    /// The approvals, questions and plans that wait for an answer, oldest first. It calls no model.
    pub fn pending(&self) -> Pending<Vec<PendingRequest>> {
        self.session.pending()
    }

    /// Cuts the running turn short. Its result keeps the partial text, and queued messages still run.
    pub fn interrupt(&self) {
        self.session.interrupt();
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.session.session_id()
    }

    /// Ends the running turn, the process and the streams.
    pub fn close(&self) -> Pending<()> {
        self.session.close()
    }
}

impl Controls for ChatHandle {}

impl HasTarget for ChatHandle {
    fn target(&self) -> &Target {
        &self.session.target
    }
}

impl Stream for ChatHandle {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.events.poll_next_unpin(context)
    }
}

impl Stream for ChatEvents {
    type Item = Event;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Event>> {
        self.0.poll_next(context).map(|event| event?.ok())
    }
}

impl PendingTurn {
    /// The turn's id, which its result has too.
    pub fn turn_id(&self) -> &str {
        &self.turn.id
    }

    /// Cuts this message's turn short, or takes it out of the queue.
    pub fn interrupt(&self) {
        self.turn.interrupt.cancel();
    }

    /// The conversation's id, once it is known.
    pub fn session_id(&self) -> Option<String> {
        self.turn.conversation.session_id()
    }
}

impl Controls for PendingTurn {}

impl HasTarget for PendingTurn {
    fn target(&self) -> &Target {
        &self.target
    }
}

impl Stream for PendingTurn {
    type Item = Result<Event>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.reader.poll_next(context)
    }
}

impl IntoFuture for PendingTurn {
    type Output = Result<QueryResult>;
    type IntoFuture = BoxFuture<'static, Self::Output>;

    fn into_future(self) -> Self::IntoFuture {
        let turn = self.turn;
        Box::pin(async move { turn.result().await })
    }
}

//! One turn, from its place in the queue to its result: time limit, budget and retries.

mod approvals;
mod exchange;
mod halt;
mod retry;
mod run;
mod stored;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

use self::{halt::StopConditions, run::Run};
use super::{conversation::Conversation, progress::Progress};
use crate::{
    driver::{EventFeed, Subscribers},
    feed::Feed,
    system::runtime::spawn,
    telemetry::{TurnSpan, is_subscribed},
    types::*,
};

#[derive(Default)]
pub(super) struct Request {
    /// With none, the turn takes up a request that has been answered.
    pub prompt: Option<String>,
    /// That request's id and its answer, unless the conversation has them already.
    pub resolution: Option<(String, Decision)>,
    pub options: Options,
    pub delivery: Delivery,
    /// The feed for the turn's events, if they are wanted. It ends with the turn's result.
    pub events: Option<EventFeed>,
}

/// A turn as its handle sees it.
#[derive(Clone)]
pub(crate) struct Turn {
    pub id: String,
    /// Has no items, and ends with the result.
    pub ending: EventFeed,
    pub conversation: Arc<Conversation>,
    pub interrupt: CancellationToken,
    pub cancel: CancellationToken,
}

impl Turn {
    /// Takes its place in the queue at once, and then runs as a task of its own.
    pub(super) fn begin(conversation: &Arc<Conversation>, request: Request) -> Self {
        let turn = Self {
            id: uuid::Uuid::new_v4().to_string(),
            ending: Feed::new(),
            conversation: conversation.clone(),
            interrupt: CancellationToken::new(),
            cancel: CancellationToken::new(),
        };
        let Request { prompt, resolution, mut options, delivery, events } = request;
        let base = conversation.snapshot().base;
        // A query's one turn is the call that opened it.
        let needs_context = options.has_callbacks() || base.options.has_callbacks() || is_subscribed();
        if !conversation.context.is_query() && needs_context {
            options = options.capture_call_site();
        }
        let turn_span = TurnSpan::begin(prompt.as_deref(), &options, &base.options);
        options.tracer = None;
        let call_site = options.call_site.take();
        let halt = StopConditions {
            conversation: conversation.clone(),
            interrupt: turn.interrupt.clone(),
            cancel: turn.cancel.clone(),
            timeout: options.timeout.or(base.options.timeout),
            progress: Progress::new(turn_span),
        };
        let subscribers = events
            .clone()
            .map(|feed| Arc::new(Subscribers::of_turn(feed, conversation.context.chat().cloned())));
        if let Some(prompt) = prompt.as_ref().filter(|_| !conversation.context.is_query()) {
            conversation.context.timeline.turn_queued(&turn.id, prompt);
        }
        let run = Run { id: turn.id.clone(), prompt, resolution, delivery, halt, subscribers, call_site };
        let unfinished = conversation.context.unfinished_turns.join();
        let work = run.start(options, events, turn.ending.clone());
        spawn(conversation.context.resources.work.track_future(async move {
            work.await;
            drop(unfinished);
        }));
        turn
    }

    pub async fn result(&self) -> Result<QueryResult> {
        self.ending.end().await.map(Option::unwrap_or_default)
    }

    /// The result, after cancelling the turn if `cancel` comes first.
    pub(super) async fn result_or_cancel(&self, cancel: &CancellationToken) -> Result<QueryResult> {
        if let Some(result) = cancel.run_until_cancelled(self.result()).await {
            return result;
        }
        self.cancel.cancel();
        self.result().await
    }
}

//! Those who read a turn's or a chat's events, and answer its questions.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio::sync::oneshot;

use crate::{
    feed::{Backlog, Feed},
    timeline::Tracker,
    types::*,
};

pub(crate) type EventFeed = Feed<Event, Option<QueryResult>>;

/// The weight of an event that did not come from a line of the CLI's.
pub(crate) const USUAL_WEIGHT: usize = 1024;
const UNREAD_TURNS_LIMIT: usize = 8 << 20;

impl Backlog for Event {
    fn merge(&mut self, next: &Self) -> Option<usize> {
        let (text, more) = match (self, next) {
            (Self::Text(a), Self::Text(b))
                if a.parent_tool_use_id == b.parent_tool_use_id && a.item_id == b.item_id =>
            {
                (&mut a.text, &b.text)
            }
            (Self::Thinking(a), Self::Thinking(b))
                if a.parent_tool_use_id == b.parent_tool_use_id && a.item_id == b.item_id =>
            {
                (&mut a.text, &b.text)
            }
            (Self::ToolInput(a), Self::ToolInput(b)) if a.tool_use_id == b.tool_use_id => {
                (&mut a.partial_json, &b.partial_json)
            }
            _ => return None,
        };
        text.push_str(more);
        Some(more.len())
    }

    fn gap() -> Option<Self> {
        let message = "some events were dropped, because too many came while nobody was reading";
        let error =
            Error::Limit(Failure::new(message)).with(|failure| failure.code = Some("events_dropped".into()));
        Some(Self::error(error, false))
    }
}

/// Says why an answer cannot take effect.
pub(crate) type AnswerCheck = Box<dyn Fn(&Decision) -> Result<()> + Send>;

struct OpenQuestion {
    event: Event,
    /// Whether the conversation has stored it, so that it outlives its process.
    is_kept: bool,
    check: AnswerCheck,
    answer: oneshot::Sender<Decision>,
}

#[derive(Default)]
pub(crate) struct Subscribers {
    feeds: Mutex<Vec<EventFeed>>,
    questions: Arc<Mutex<HashMap<String, OpenQuestion>>>,
    /// For one turn of a chat: the chat's readers, who get each event too.
    chat: Option<Arc<Self>>,
    finished_turns: Mutex<FinishedTurns>,
    /// It is told of each question that opens or closes.
    pub timeline: Arc<Tracker>,
}

/// The feeds of a chat's latest turns, oldest first, each with the weight that nobody had read when it ended.
#[derive(Default)]
struct FinishedTurns {
    feeds: VecDeque<(EventFeed, usize)>,
    weight: usize,
}

impl Subscribers {
    /// The reader of one turn, together with the readers of its chat if it is in one.
    pub fn of_turn(feed: EventFeed, chat: Option<Arc<Self>>) -> Self {
        let questions = chat.as_ref().map(|chat| chat.questions.clone()).unwrap_or_default();
        let timeline = chat.as_ref().map(|chat| chat.timeline.clone()).unwrap_or_default();
        Self { feeds: Mutex::new(vec![feed]), questions, chat, finished_turns: Mutex::default(), timeline }
    }

    /// A turn's own stream may be read after the turn, or never. Past a limit, the oldest turns lose their events.
    pub fn keep_for_late_reader(&self, feed: EventFeed) {
        let weight = feed.unread_weight();
        if weight == 0 {
            return;
        }
        let mut turns = self.finished_turns.lock();
        turns.feeds.push_back((feed, weight));
        turns.weight += weight;
        while turns.weight > UNREAD_TURNS_LIMIT
            && let Some((oldest, weight)) = turns.feeds.pop_front()
        {
            oldest.drop_unread();
            turns.weight -= weight;
        }
    }

    pub fn add(&self, feed: EventFeed) {
        let mut feeds = self.feeds.lock();
        feeds.retain(|feed| !feed.is_abandoned());
        feeds.push(feed);
    }

    pub fn stage(&self, event: Event, weight: usize) {
        if let Some(chat) = &self.chat {
            chat.stage(event.clone(), weight);
        }
        if let Some((last, others)) = self.feeds.lock().split_last() {
            for feed in others {
                feed.stage(event.clone(), weight);
            }
            last.stage(event, weight);
        }
    }

    pub fn flush(&self) {
        if let Some(chat) = &self.chat {
            chat.flush();
        }
        self.feeds.lock().iter().for_each(Feed::flush);
    }

    pub fn publish(&self, event: Event) {
        self.stage(event, USUAL_WEIGHT);
        self.flush();
    }

    pub fn finish(&self) {
        for feed in self.feeds.lock().iter() {
            feed.finish(Ok(None));
        }
    }

    /// A reader that has fallen behind by `limit` bytes.
    pub fn slow_reader(&self, limit: usize) -> Option<EventFeed> {
        let own = self.feeds.lock().iter().find(|feed| !feed.has_room(limit)).cloned();
        own.or_else(|| self.chat.as_ref()?.slow_reader(limit))
    }

    /// Publishes a question. The receiver gets the first answer that passes the check.
    pub(super) fn ask(
        &self,
        request_id: &str,
        event: Event,
        check: AnswerCheck,
    ) -> oneshot::Receiver<Decision> {
        let answered = self.accept_answer(request_id, event.clone(), check, false);
        self.publish(event);
        answered
    }

    /// Like `ask`, but the readers get no event.
    pub fn accept_answer(
        &self,
        request_id: &str,
        event: Event,
        check: AnswerCheck,
        is_kept: bool,
    ) -> oneshot::Receiver<Decision> {
        let (answer, answered) = oneshot::channel();
        let mut questions = self.questions.lock();
        self.timeline.request_opened(&event);
        questions.insert(request_id.to_owned(), OpenQuestion { event, is_kept, check, answer });
        answered
    }

    pub fn is_kept(&self, request_id: &str) -> bool {
        self.questions.lock().get(request_id).is_some_and(|question| question.is_kept)
    }

    /// The open approvals, questions and plans that last only as long as their process.
    pub fn requests_not_kept(&self) -> Vec<PendingRequest> {
        let questions = self.questions.lock();
        let events = questions.values().filter(|question| !question.is_kept).map(|question| &question.event);
        events.filter_map(PendingRequest::from_event).collect()
    }

    #[cfg(feature = "terminal")]
    pub fn has_questions(&self) -> bool {
        !self.questions.lock().is_empty()
    }

    pub fn is_asking(&self, request_id: &str) -> bool {
        self.questions.lock().contains_key(request_id)
    }

    /// Returns whether the question was still open. After an error it still is.
    pub fn answer(&self, request_id: &str, decision: Decision) -> Result<bool> {
        let mut questions = self.questions.lock();
        let Some(question) = questions.get(request_id) else { return Ok(false) };
        (question.check)(&decision)?;
        if question.is_kept {
            self.timeline.stored_request_answered();
        }
        self.timeline.request_closed(request_id);
        Ok(questions.remove(request_id).is_some_and(|question| question.answer.send(decision).is_ok()))
    }

    /// The event of a request that is still open.
    #[cfg(feature = "boundary")]
    pub fn question(&self, request_id: &str) -> Option<Event> {
        self.questions.lock().get(request_id).map(|question| question.event.clone())
    }

    /// Takes no more answers to a question. Returns whether it was still open.
    pub fn forget(&self, request_id: &str) -> bool {
        let was_open = self.questions.lock().remove(request_id).is_some();
        if was_open {
            self.timeline.request_closed(request_id);
        }
        was_open
    }

    /// Tells the readers, if the question is still open.
    pub fn withdraw(&self, request_id: &str) {
        if self.forget(request_id) {
            self.publish(Event::RequestCancelled(RequestCancelledEvent { request_id: request_id.into() }));
        }
    }
}

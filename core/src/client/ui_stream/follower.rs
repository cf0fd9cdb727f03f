//! The task behind one stream. It follows one turn of the timeline until that ends or waits for the page's answer.

use std::{collections::HashSet, pin::pin, sync::Arc, time::Duration};

use futures_util::{FutureExt, StreamExt};
use serde_json::{Value, json};
use tokio::{sync::watch, time::sleep};
use tokio_util::sync::CancellationToken;

use super::{encoder::Encoder, parts, request::ApprovalAnswer};
use crate::{
    TimelineWatch,
    client::{ChatEvents, ChatHandle, Session, attempt::Turn},
    driver::Subscribers,
    feed::{Feed, HIGH_WATER},
    system::runtime::or_pending,
    types::*,
};

/// Proxies close a response that is silent for long, as it is while a command runs.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

const CLOSED: &str = "The chat was closed.";

/// What the streams of one chat know of each other.
#[derive(Clone, Default)]
pub(in crate::client) struct Pages(watch::Sender<Counts>);

#[derive(Clone, Copy, Default)]
struct Counts {
    open_streams: usize,
    prompts: u64,
}

pub(super) struct Follower {
    session: Session,
    subscribers: Arc<Subscribers>,
    pages: Pages,
    /// How many prompts the chat's streams had sent when this one began.
    prompts_before: u64,
    reconnect_timeout: Duration,
    output: Feed<String>,
    changes: TimelineWatch,
    /// For a turn that this stream did not begin. The timeline does not show a failure to take up an answer.
    events: Option<ChatEvents>,
    encoder: Encoder,
    /// The timeline without its items. Absent until the first snapshot.
    state: Option<Timeline>,
    /// The turn that this stream's own prompt began.
    turn: Option<Turn>,
    /// The id of the prompt whose reply this is. With none, it is the latest.
    prompt_id: Option<String>,
    stage: Stage,
    answers: Vec<ApprovalAnswer>,
    answered: HashSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    /// The prompt is not in the timeline yet.
    Queued,
    Running,
    /// Another turn has begun.
    Over,
}

impl Follower {
    pub fn new(
        chat: &ChatHandle,
        output: Feed<String>,
        reconnect_timeout: Duration,
        is_prompt: bool,
    ) -> Self {
        // In one step, or a stream that was left would take this one for its page coming back.
        chat.pages.0.send_modify(|counts| {
            counts.open_streams += 1;
            counts.prompts += u64::from(is_prompt);
        });
        Self {
            session: chat.session.clone(),
            subscribers: chat.subscribers.clone(),
            pages: chat.pages.clone(),
            prompts_before: chat.pages.0.borrow().prompts,
            reconnect_timeout,
            output,
            changes: chat.watch(TimelineOptions::default()),
            events: (!is_prompt).then(|| chat.subscribe()),
            encoder: Encoder::default(),
            state: None,
            turn: None,
            prompt_id: None,
            stage: Stage::Queued,
            answers: Vec::new(),
            answered: HashSet::new(),
        }
    }

    pub fn follow_prompt(&mut self, turn: Turn) {
        self.encoder.push(json!({"type": "start", "messageId": parts::reply_id(&turn.id)}));
        self.prompt_id = Some(turn.id.clone());
        self.turn = Some(turn);
    }

    pub fn follow_answers(&mut self, message: &Value, answers: Vec<ApprovalAnswer>) {
        self.encoder = Encoder::continuing(message);
        self.encoder.push(json!({"type": "start"}));
        self.prompt_id = Some(parts::prompt_id(message["id"].as_str().unwrap_or_default()).into());
        self.answers = answers;
    }

    pub async fn run(mut self, page_has_left: CancellationToken) {
        let outcome = self.follow(&page_has_left).await;
        if let Err(message) = outcome {
            self.encoder.end_text();
            self.encoder.push(json!({"type": "error", "errorText": message}));
        }
        self.write();
        self.output.push("data: [DONE]\n\n".into(), 0);
        self.output.finish(Ok(()));
    }

    /// The error is the text for the page.
    async fn follow(&mut self, page_has_left: &CancellationToken) -> Result<(), String> {
        if !self.answers.is_empty() {
            // After a restart, this opens the stored requests, so that a wrong answer is refused.
            self.session.pending().await.map_err(|error| error.message.clone())?;
        }
        let turn = self.turn.clone();
        let mut result = pin!(or_pending(turn.as_ref().map(Turn::result)));
        let mut failure = pin!(or_pending(self.events.take().map(first_failure)));
        let mut abandoned = pin!(self.abandoned(page_has_left.clone()));
        loop {
            self.write();
            let output = self.output.clone();
            let changes = &mut self.changes;
            tokio::select! {
                is_wanted = &mut abandoned => {
                    if !is_wanted {
                        self.interrupt();
                    }
                    return Ok(());
                }
                change = output.room(HIGH_WATER).then(|()| changes.next()) => {
                    self.take(change)?;
                    self.take_ready_changes()?;
                    if self.has_ended() {
                        return self.finish();
                    }
                    if self.ask() {
                        return Ok(());
                    }
                }
                result = &mut result, if self.state.is_some() => {
                    self.take_ready_changes()?;
                    let finished = self.finish();
                    return result.map_err(|error| error.message.clone()).and(finished);
                }
                message = &mut failure => {
                    self.take_ready_changes()?;
                    self.encoder.flush();
                    return Err(message);
                }
                () = sleep(KEEP_ALIVE) => self.output.push(":\n\n".into(), 1),
            }
        }
    }

    /// Resolves once the page has left and the turn's fate is clear. Gives whether another page wants the turn.
    ///
    /// The SDK's `stop` and a reload look alike: both close the connection. Only a reload opens another.
    fn abandoned(&self, page_has_left: CancellationToken) -> impl Future<Output = bool> + use<> {
        let open_stream = OpenStream(self.pages.clone());
        let mut counts = self.pages.0.subscribe();
        let prompts_before = self.prompts_before;
        let timeout = self.reconnect_timeout;
        async move {
            page_has_left.cancelled().await;
            drop(open_stream);
            let has_news = |counts: &Counts| counts.open_streams > 0 || counts.prompts > prompts_before;
            let news = tokio::time::timeout(timeout, counts.wait_for(has_news)).await;
            matches!(news, Ok(Ok(counts)) if counts.prompts == prompts_before)
        }
    }

    fn interrupt(&self) {
        match &self.turn {
            Some(turn) => turn.interrupt.cancel(),
            None if self.stage == Stage::Running => self.session.interrupt(),
            None => {}
        }
    }

    fn take_ready_changes(&mut self) -> Result<(), String> {
        while let Some(change) = self.changes.next().now_or_never() {
            self.take(change)?;
        }
        Ok(())
    }

    fn take(&mut self, change: Option<Result<TimelineChange>>) -> Result<(), String> {
        let change = change.ok_or(CLOSED)?.map_err(|error| error.message.clone())?;
        match change {
            TimelineChange::Snapshot(snapshot) => return self.take_snapshot(snapshot.timeline),
            TimelineChange::State(_) => self.state.get_or_insert_default().apply(change),
            TimelineChange::Add(AddChange { item, parent_id: None, .. }) if parts::begins_turn(&item) => {
                if self.prompt_id.as_deref() == Some(item.id()) {
                    self.stage = Stage::Running;
                    self.encoder.reset(vec![item]);
                } else if self.stage == Stage::Running {
                    self.stage = Stage::Over;
                }
            }
            change if self.stage == Stage::Running => self.encoder.apply(change),
            _ => {}
        }
        Ok(())
    }

    fn take_snapshot(&mut self, mut timeline: Timeline) -> Result<(), String> {
        let mut items = std::mem::take(&mut timeline.items);
        let requests = timeline.requests.clone();
        // A prompt is queued until its process has started, so a page may well reconnect before then.
        let queued_id =
            timeline.queued.last().filter(|_| requests.is_empty()).map(|prompt| prompt.id.clone());
        let is_first = self.state.replace(timeline).is_none();
        if self.prompt_id.is_none() {
            let latest = items.iter().rfind(|item| parts::begins_turn(item));
            self.adopt(queued_id.as_deref().or(latest.map(TimelineItem::id)));
        }
        if let Some(start) = items.iter().position(|item| self.prompt_id.as_deref() == Some(item.id())) {
            let length = items[start + 1..].iter().position(parts::begins_turn);
            self.stage = if length.is_some() { Stage::Over } else { Stage::Running };
            items.truncate(length.map_or(items.len(), |length| start + 1 + length));
            self.encoder.reset(items.split_off(start));
        }
        if is_first { self.answer(&requests).map_err(|error| error.message.clone()) } else { Ok(()) }
    }

    /// For a page that reconnects: picks the turn to follow.
    fn adopt(&mut self, prompt_id: Option<&str>) {
        self.prompt_id = prompt_id.map(str::to_owned);
        if let Some(id) = prompt_id {
            self.encoder.push(json!({"type": "start", "messageId": parts::reply_id(id)}));
        }
    }

    /// Gives the page's answers. A new prompt says no to what earlier turns still ask, or it would wait for ever.
    fn answer(&mut self, requests: &[PendingRequest]) -> Result<()> {
        let is_new_prompt = self.turn.is_some() && self.stage == Stage::Queued;
        for request in requests {
            let id = request.request_id();
            let decision = match self.answers.iter().find(|answer| answer.request_id == id) {
                Some(answer) => answer.decision(request),
                None if is_new_prompt => Deny::default().interrupt(true).into(),
                None => continue,
            };
            if !self.subscribers.answer(id, decision.clone())? {
                self.session.conversation.answer_unseen(id, decision);
            }
            self.answered.insert(id.into());
        }
        Ok(())
    }

    /// The end of this stream's own turn is known from its result.
    fn has_ended(&self) -> bool {
        let is_idle = self.state.as_ref().is_some_and(|state| state.status == TimelineStatus::Idle);
        self.turn.is_none() && (is_idle || self.stage == Stage::Over)
    }

    /// Puts the oldest open request to the page, whose answer comes with a new stream. Returns whether there was one.
    fn ask(&mut self) -> bool {
        let Some(state) = self.state.as_ref().filter(|_| self.stage == Stage::Running) else { return false };
        let mut open = state.requests.iter().filter(|request| !self.answered.contains(request.request_id()));
        let has_asked = open.any(|request| self.encoder.ask(request.request_id(), request.tool_use_id()));
        if has_asked {
            self.encoder.end_text();
            self.push_finish("tool-calls");
        }
        has_asked
    }

    fn finish(&mut self) -> Result<(), String> {
        self.encoder.flush();
        if let Some(error) = self.encoder.error() {
            return Err(error.into());
        }
        if self.prompt_id.is_some() {
            self.push_finish("stop");
        }
        Ok(())
    }

    fn push_finish(&mut self, reason: &str) {
        let Some(Timeline { session_id, cost, context_tokens, .. }) = &self.state else { return };
        let metadata = json!({"sessionId": session_id, "sessionCost": cost, "contextTokens": context_tokens});
        self.encoder.push(json!({"type": "finish", "finishReason": reason, "messageMetadata": metadata}));
    }

    fn write(&mut self) {
        let events: String =
            self.encoder.take_chunks().iter().map(|chunk| format!("data: {chunk}\n\n")).collect();
        if !events.is_empty() {
            let weight = events.len();
            self.output.push(events, weight);
        }
    }
}

async fn first_failure(mut events: ChatEvents) -> String {
    while let Some(event) = events.next().await {
        if let Event::Error(ErrorEvent { message, ends_turn: true, .. }) = event {
            return message;
        }
    }
    CLOSED.into()
}

/// Counts a stream as open until it is dropped.
struct OpenStream(Pages);

impl Drop for OpenStream {
    fn drop(&mut self) {
        self.0.0.send_modify(|counts| counts.open_streams -= 1);
    }
}

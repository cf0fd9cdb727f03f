//! Keeps one conversation's timeline, from the first time that somebody asks for it.
//!
//! Until then it holds only the open turns and requests. At the first call it reads the transcript, keeps what the
//! CLI writes meanwhile, and then adds that.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use serde_json::Value;

use super::{
    Builder, Line, TimelineWatch,
    items::no_such_item,
    line::Content,
    live::{Input, Live, SentPrompt, TurnEnd},
    watch::Watchers,
};
use crate::{
    protocol::{InFlight, Parser},
    system::runtime::off_thread,
    types::*,
};

/// The CLI writes its transcript on a timer of 100 ms. A message that it never writes is waited for this long.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
const WRITE_POLL: Duration = Duration::from_millis(40);

/// Reads a conversation's earlier lines. Both methods block.
pub(crate) trait Source: Send + Sync + 'static {
    /// Asks the driver to report what is in flight. Returns the id of a message that the transcript is going to hold.
    fn catch_up(&self) -> Option<String>;
    /// `None` if nothing is stored, or if the transcript is on another machine.
    fn read(&self) -> Result<Option<Builder>>;
}

#[derive(Default)]
pub(crate) struct Tracker {
    is_recording: AtomicBool,
    pub(super) state: Mutex<State>,
    /// Held while the transcript is read.
    loading: Mutex<()>,
    source: Mutex<Option<Arc<dyn Source>>>,
}

#[derive(Default)]
pub(super) struct State {
    pub live: Option<Box<Live>>,
    /// What has come since the reading of the transcript began.
    backlog: Option<Vec<Input>>,
    parser: Parser,
    /// The prompt of each turn that is queued or running.
    turns: Vec<UserItem>,
    requests: Vec<PendingRequest>,
    cost: Option<f64>,
    /// Whether a terminal's UI is at work.
    is_busy: bool,
    /// Whether a stored request has been answered, and the turn that takes the answer up has not ended.
    is_continuing: bool,
    pub is_closed: bool,
    pub watchers: Watchers,
}

impl State {
    fn is_working(&self, live: &Live) -> bool {
        self.is_busy || self.is_continuing || live.is_in_turn || !self.turns.is_empty()
    }

    /// The fields that `watch()` sends as one `state` change, apart from the changed files, which may be many.
    pub fn summary(&self, live: &Live) -> StateChange {
        let builder = &live.builder;
        let status = if !self.requests.is_empty() {
            TimelineStatus::Waiting
        } else if self.is_working(live) {
            TimelineStatus::Working
        } else {
            TimelineStatus::Idle
        };
        StateChange {
            session_id: builder.session_id.clone(),
            requests: Some(self.requests.clone()),
            queued: Some(self.turns.iter().filter(|turn| !builder.has_seen(&turn.id)).cloned().collect()),
            status: Some(status),
            todos: Some(builder.todos().to_vec()),
            changed_files: None,
            cost: self.cost.or(builder.cost),
            context_tokens: builder.context_tokens(),
        }
    }

    pub fn timeline(&self, live: &Live, options: &TimelineOptions) -> Result<Timeline> {
        let page = live.builder.page(options).ok_or_else(|| no_such_item(options))?;
        let mut timeline = live.builder.copy(page);
        timeline.apply(TimelineChange::State(Box::new(self.summary(live))));
        Ok(timeline)
    }

    fn record(&mut self, input: Input) {
        if matches!(input, Input::Cleared) {
            self.cost = None;
        }
        if let Some(backlog) = &mut self.backlog {
            backlog.push(input);
        } else if let Some(live) = &mut self.live {
            let has_results = matches!(&input, Input::Line(Line { content: Content::Results(_), .. }));
            live.apply(input);
            if has_results {
                self.drop_settled_requests();
            }
        }
    }

    /// A call outlasts its process only while a turn or a request is open.
    fn stop_calls_if_idle(&mut self) {
        let is_idle = self.live.as_deref().is_some_and(|live| !self.is_working(live));
        if is_idle
            && self.requests.is_empty()
            && let Some(live) = &mut self.live
        {
            live.builder.stop_foreground_calls();
        }
    }

    /// A request that was read from its file may be answered without this tracker being told.
    fn drop_settled_requests(&mut self) {
        if let Some(live) = &mut self.live {
            self.requests.retain(|request| !live.builder.has_result(request.tool_use_id()));
            live.builder.set_waiting(&self.requests);
        }
    }

    fn add_request(&mut self, request: PendingRequest) {
        if self.requests.iter().all(|open| open.request_id() != request.request_id()) {
            self.requests.push(request);
        }
    }
}

impl Tracker {
    /// Whether the CLI's output is wanted.
    pub fn is_recording(&self) -> bool {
        self.is_recording.load(Ordering::Acquire)
    }

    /// Makes a change, and tells the watchers. Without `may_change_state`, only items can have changed.
    fn change(&self, may_change_state: bool, change: impl FnOnce(&mut State)) {
        let mut state = self.state.lock();
        change(&mut state);
        if may_change_state {
            state.stop_calls_if_idle();
        }
        let State { live: Some(live), watchers, .. } = &mut *state else { return };
        let wakers = watchers.notify(live, may_change_state);
        drop(state);
        for waker in wakers {
            waker.wake();
        }
    }

    fn record(&self, input: impl FnOnce() -> Input) {
        if self.is_recording() {
            self.change(true, |state| state.record(input()));
        }
    }

    /// A line that the CLI wrote to its output. Call it only if `is_recording`.
    pub fn output(&self, line: &[u8]) {
        let Some(input) = Input::of_output(&mut self.state.lock().parser, line) else { return };
        let is_delta = matches!(input, Input::TextDelta { .. } | Input::CallArguments(_));
        self.change(!is_delta, |state| state.record(input));
    }

    /// A line that an interactive CLI added to its transcript.
    #[cfg(all(unix, feature = "terminal"))]
    pub fn stored_line(self: &Arc<Self>, raw: &Value) {
        if !self.is_recording() {
            return;
        }
        let Some(line) = Line::parse(raw.to_string().as_bytes()) else { return };
        let ends_subagent =
            matches!(line.content, Content::TasksEnded(_)) || raw["toolUseResult"]["agentId"].is_string();
        self.change(true, |state| {
            // The terminal's status follows in a moment.
            state.is_busy |= matches!(line.content, Content::Reply { .. });
            state.record(Input::Line(line));
        });
        // A subagent's lines are in a file of its own.
        if ends_subagent {
            self.begin_reload();
        }
    }

    /// Starts a `reload` in the background.
    #[cfg(all(unix, feature = "terminal"))]
    pub fn begin_reload(self: &Arc<Self>) {
        drop(crate::system::runtime::spawn(self.reload()));
    }

    #[cfg(feature = "terminal")]
    pub fn set_busy(&self, is_busy: bool) {
        if self.state.lock().is_busy != is_busy {
            self.change(true, |state| state.is_busy = is_busy);
        }
    }

    pub fn sent(&self, message: &Value) {
        self.record(|| Input::Sent(SentPrompt::of_message(message)));
    }

    pub fn in_flight(&self, in_flight: InFlight) {
        self.change(true, |state| state.record(Input::InFlight(in_flight, state.turns.clone())));
    }

    pub fn prompt_removed(&self, prompt_id: &str) {
        self.record(|| Input::Rewound(prompt_id.to_owned()));
    }

    pub fn process_ended(&self) {
        self.record(|| Input::ProcessEnded);
    }

    pub fn turn_queued(&self, id: &str, prompt: &str) {
        let prompt = UserItem { id: id.to_owned(), text: prompt.to_owned(), attachments: Vec::new() };
        self.change(true, |state| state.turns.push(prompt));
    }

    /// `is_from_executor` says that no CLI has reported the answer.
    pub fn turn_ended(&self, id: &str, result: &QueryResult, error: Option<&Error>, is_from_executor: bool) {
        for request in result.pending.iter().filter(|_| self.is_recording()) {
            self.change_requests(|state| state.add_request(request.clone()));
        }
        self.change(true, |state| {
            state.cost = result.session_cost.or(state.cost);
            state.is_continuing = false;
            let Some(position) = state.turns.iter().position(|turn| turn.id == id) else { return };
            let prompt = state.turns.remove(position);
            if self.is_recording() {
                let answer = is_from_executor.then(|| result.text.clone());
                // Whoever cancelled the turn or closed the conversation knows why it ended.
                let error = error.filter(|error| !matches!(error, Error::Abort(_)));
                let error = error.map(|error| error.message.clone());
                state.record(Input::TurnEnded(Box::new(TurnEnd { prompt, answer, error })));
            }
        });
    }

    pub fn set_cost(&self, cost: Option<f64>) {
        self.change(true, |state| state.cost = cost.or(state.cost));
    }

    pub fn request_opened(&self, event: &Event) {
        let request = match event.clone() {
            Event::Approval(request) => PendingRequest::Approval(request),
            Event::Question(request) => PendingRequest::Question(request),
            Event::Plan(request) => PendingRequest::Plan(request),
            _ => return,
        };
        self.change_requests(|state| state.add_request(request));
    }

    /// Call it before `request_closed`. If no turn is running, one begins a moment later, and the call is not stopped.
    pub fn stored_request_answered(&self) {
        self.change(true, |state| {
            let is_working = state.live.as_deref().is_some_and(|live| state.is_working(live));
            state.is_continuing |= !is_working;
        });
    }

    pub fn request_closed(&self, request_id: &str) {
        self.change_requests(|state| state.requests.retain(|open| open.request_id() != request_id));
    }

    fn change_requests(&self, change: impl FnOnce(&mut State)) {
        self.change(true, |state| {
            change(state);
            if let Some(live) = &mut state.live {
                live.builder.set_waiting(&state.requests);
            }
        });
    }

    /// Each watcher ends once it has taken what is left.
    pub fn close(&self) {
        self.change(true, |state| state.is_closed = true);
    }

    /// Starts to record at once. The returned function reads the transcript, and blocks.
    fn start<S: Source>(self: &Arc<Self>, source: S) -> impl FnOnce() -> Result<()> + Send + use<S> {
        let source = self.source.lock().get_or_insert_with(|| Arc::new(source)).clone();
        let mut state = self.state.lock();
        if state.live.is_none() {
            state.backlog.get_or_insert_default();
            self.is_recording.store(true, Ordering::Release);
        }
        let tracker = self.clone();
        move || tracker.load(&*source, false)
    }

    /// Recording starts at once. The returned function does the rest, and blocks.
    pub fn timeline<S: Source>(
        self: &Arc<Self>,
        source: S,
        options: TimelineOptions,
    ) -> impl FnOnce() -> Result<Timeline> + Send + use<S> {
        let load = self.start(source);
        let tracker = self.clone();
        move || {
            load()?;
            let state = tracker.state.lock();
            state.live.as_ref().map_or_else(|| Ok(Timeline::default()), |live| state.timeline(live, &options))
        }
    }

    pub fn watch(self: &Arc<Self>, source: impl Source, options: TimelineOptions) -> TimelineWatch {
        let is_paged = options.before.is_some();
        let watch = TimelineWatch::new(self.clone(), options);
        let subscription = watch.subscription.clone();
        if is_paged {
            let problem = "`watch` follows the end of a conversation; get earlier items with `timeline`";
            subscription.fail(Error::invalid("before", problem));
            return watch;
        }
        let load = self.start(source);
        drop(off_thread(move || {
            if let Err(error) = load() {
                subscription.fail(error);
            }
        }));
        watch
    }

    /// Reads the transcript again, if a timeline is kept. Another process may have added to it.
    pub fn reload(self: &Arc<Self>) -> impl Future<Output = ()> + use<> {
        let source = self.source.lock().clone().filter(|_| self.is_recording());
        let tracker = self.clone();
        let loading = source.map(|source| off_thread(move || tracker.load(&*source, true)));
        async move {
            if let Some(loading) = loading
                && let Err(error) = loading.await
            {
                tracing::warn!(target: "towline", %error, "The timeline could not be read again");
            }
        }
    }

    fn load(&self, source: &dyn Source, is_reload: bool) -> Result<()> {
        let _loading = self.loading.lock();
        let mut state = self.state.lock();
        if state.live.is_some() && !is_reload {
            return Ok(());
        }
        state.backlog.get_or_insert_default();
        self.is_recording.store(true, Ordering::Release);
        drop(state);
        let (stored, outcome) = match read_up_to_date(source) {
            Ok(stored) => (stored, Ok(())),
            Err(error) => (None, Err(error)),
        };
        self.change(true, |state| {
            let backlog = state.backlog.take().unwrap_or_default();
            if outcome.is_err() && state.live.is_none() {
                return self.is_recording.store(false, Ordering::Release);
            }
            state.install(stored, backlog);
        });
        outcome
    }
}

impl State {
    fn install(&mut self, stored: Option<Builder>, backlog: Vec<Input>) {
        for request in stored.iter().flat_map(|stored| &stored.requests) {
            self.add_request(request.clone());
        }
        let is_first = self.live.is_none();
        let live = self.live.get_or_insert_default();
        match stored {
            Some(mut stored) => {
                stored.set_waiting(&self.requests);
                if is_first || !live.builder.is_same_as(&stored) {
                    live.replace(stored);
                }
            }
            None if is_first => live.replace(Builder::default()),
            None => {}
        }
        live.builder.set_waiting(&self.requests);
        live.catch_up(backlog);
        self.drop_settled_requests();
    }
}

/// Reads the transcript until it holds the latest message that the CLI has reported.
fn read_up_to_date(source: &dyn Source) -> Result<Option<Builder>> {
    let latest = source.catch_up();
    let started = Instant::now();
    loop {
        let stored = source.read()?;
        let is_behind =
            latest.as_ref().is_some_and(|uuid| stored.as_ref().is_none_or(|builder| !builder.has_seen(uuid)));
        if !is_behind || started.elapsed() > WRITE_TIMEOUT {
            return Ok(stored);
        }
        std::thread::sleep(WRITE_POLL);
    }
}

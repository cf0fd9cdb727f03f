//! The public handle of one terminal.

use std::{
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
    time::Instant,
};

use futures_util::Stream;
use parking_lot::Mutex;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::DropGuard;

use super::{
    lifecycle,
    screen::Size,
    shared::{Command, QueuedPrompt, Shared, Waiter, closed},
    tail::replay,
    text::PromptText,
    timeline::TranscriptSource,
};
use crate::{
    client::{ChatEvents, Pending},
    driver::{EventFeed, Subscribers},
    feed::{Feed, Reader},
    system::runtime::off_thread,
    timeline::TimelineWatch,
    types::*,
};

/// One interactive Claude Code on a pseudo-terminal. It ends at `kill`, or once its harness and all its clones are dropped.
#[derive(Clone)]
pub struct TerminalSession(Arc<Inner>);

struct Inner {
    shared: Arc<Shared>,
    commands: mpsc::UnboundedSender<Command>,
    defaults: TerminalPromptOptions,
    /// Buffers the events from the start, until the first call of `events` takes it.
    initial_events: Mutex<Option<EventFeed>>,
    _stop_when_dropped: DropGuard,
}

/// What the CLI writes to its terminal, for a terminal widget. The first bytes redraw the screen as it is.
#[must_use = "a stream does nothing unless it is read"]
pub struct TerminalOutput(pub(crate) Reader<Vec<u8>>);

crate::types::debug_as_name!(TerminalSession, TerminalOutput);

impl TerminalSession {
    /// Starts a terminal. Every event is also sent to `relay`, for the harness's streams.
    pub(super) fn start(options: Options, terminal: TerminalOptions, relay: EventFeed) -> Result<Self> {
        let subscribers = Arc::new(Subscribers::default());
        let initial_events = Feed::optional();
        subscribers.add(initial_events.clone());
        subscribers.add(relay);
        subscribers.publish(Event::TerminalStatus(TerminalStatusEvent::default()));
        let defaults =
            TerminalPromptOptions { expand: options.expand, timeout: options.timeout, ..Default::default() };
        let (commands, received) = mpsc::unbounded_channel();
        let shared = lifecycle::start(options, terminal, subscribers, received)?;
        let _stop_when_dropped = shared.stop.clone().drop_guard();
        Ok(Self(Arc::new(Inner {
            shared,
            commands,
            defaults,
            initial_events: Mutex::new(Some(initial_events)),
            _stop_when_dropped,
        })))
    }

    /// The terminal's id, which never changes.
    pub fn id(&self) -> String {
        self.0.shared.info.lock().id.clone()
    }

    /// The terminal's status, session id, size and other details.
    pub fn info(&self) -> TerminalInfo {
        let Size { columns, rows } = self.0.shared.screen.lock().size();
        let mut info =
            TerminalInfo { columns: columns.get(), rows: rows.get(), ..self.0.shared.info.lock().clone() };
        // A request is published a moment before the status that goes with it.
        if self.0.shared.subscribers.has_questions() {
            info.status = TerminalStatus::Waiting;
        }
        info
    }

    /// What the terminal is doing.
    pub fn status(&self) -> TerminalStatus {
        self.info().status
    }

    /// Waits until the input box is shown, or fails with the reason why it is not. Sending a prompt waits for this too.
    pub fn ready(&self) -> impl Future<Output = Result<()>> + Send + use<> {
        // The clone keeps the terminal alive while the caller waits.
        let session = self.clone();
        let mut usable = self.0.shared.usable.subscribe();
        async move {
            let outcome = usable.wait_for(Option::is_some).await.ok().and_then(|usable| usable.clone());
            drop(session);
            outcome.unwrap_or_else(|| Err(closed()))
        }
    }

    /// Queues a prompt now, and waits until the UI has accepted it. Dropping the future withdraws a prompt that has not
    /// been typed yet.
    ///
    /// It fails with `PickerOpen` if a picker is open, or opens while the prompt waits for a running turn.
    pub fn send_prompt(&self, prompt: &str) -> impl Future<Output = Result<()>> + Send + use<> {
        self.send_prompt_with(prompt, TerminalPromptOptions::default())
    }

    /// `send_prompt` with options.
    pub fn send_prompt_with(
        &self,
        prompt: &str,
        options: TerminalPromptOptions,
    ) -> impl Future<Output = Result<()>> + Send + use<> {
        let sent = self.submit(prompt, options, false);
        async { sent.await.map(drop) }
    }

    /// Queues a prompt now, and waits for its turn's result. Dropping the future interrupts the turn.
    pub fn query(&self, prompt: &str) -> impl Future<Output = Result<QueryResult>> + Send + use<> {
        self.query_with(prompt, TerminalPromptOptions::default())
    }

    /// `query` with options.
    pub fn query_with(
        &self,
        prompt: &str,
        options: TerminalPromptOptions,
    ) -> impl Future<Output = Result<QueryResult>> + Send + use<> {
        self.submit(prompt, options, true)
    }

    fn submit(
        &self,
        prompt: &str,
        options: TerminalPromptOptions,
        is_query: bool,
    ) -> impl Future<Output = Result<QueryResult>> + Send + use<> {
        let session = self.clone();
        let queued = self.queue(prompt, options, is_query);
        async move {
            if let Ok(answer) = queued?.await {
                return answer;
            }
            session.0.shared.exited.cancelled().await;
            Err(session.exit_error())
        }
    }

    fn queue(
        &self,
        prompt: &str,
        options: TerminalPromptOptions,
        is_query: bool,
    ) -> Result<oneshot::Receiver<Result<QueryResult>>> {
        let force = on(options.force);
        let submit = options.submit != Some(false);
        if is_query && (force || !submit) {
            return Err(Error::invalid(
                if force { "force" } else { "submit" },
                "applies only to `send_prompt`",
            ));
        }
        let expand = options.expand.or(self.0.defaults.expand);
        let limit = options.timeout.or(self.0.defaults.timeout);
        crate::launch::validate(&Options { timeout: limit, ..Options::new() }, None)?;
        let mention_dirs = self.0.shared.mention_dirs.lock().clone();
        let text = PromptText::new(prompt, on(expand), &mention_dirs)?;
        let (answer, answered) = oneshot::channel();
        let waiter = Waiter { answer, since: Instant::now(), limit };
        self.command(Command::Prompt(QueuedPrompt { text, force, submit, is_query, waiter }))?;
        Ok(answered)
    }

    fn command(&self, command: Command) -> Result<()> {
        self.0.commands.send(command).map_err(|_| self.exit_error())
    }

    fn exit_error(&self) -> Error {
        self.0.shared.usable.borrow().clone().and_then(Result::err).unwrap_or_else(closed)
    }

    /// Streams the events until the terminal ends. The first call gets them from the start, and later calls from now
    /// on.
    pub fn events(&self) -> ChatEvents {
        let initial_events = self.0.initial_events.lock().take();
        match initial_events {
            Some(feed) => ChatEvents(Reader::new(feed)),
            None => self.subscribe(),
        }
    }

    /// The events from now on. The slowest reader sets the pace.
    pub fn subscribe(&self) -> ChatEvents {
        let feed = Feed::new();
        self.0.shared.subscribers.add(feed.clone());
        if self.0.shared.exited.is_cancelled() {
            feed.finish(Ok(None));
        }
        ChatEvents(Reader::new(feed))
    }

    /// Answers an approval, a question or a plan. Returns whether it was still waiting.
    pub fn answer(&self, request_id: &str, decision: impl Into<Decision>) -> Result<bool> {
        self.subscribers().answer(request_id, decision.into())
    }

    pub(crate) fn subscribers(&self) -> &Subscribers {
        &self.0.shared.subscribers
    }

    /// Interrupts the running turn, and returns to the input box from any picker or view. Queued prompts still run.
    pub fn interrupt(&self) {
        let _ = self.command(Command::Interrupt);
    }

    /// The events of the conversation on the screen, read again from its transcript.
    pub fn transcript(&self) -> Pending<Vec<Event>> {
        self.blocking(|shared| {
            let session_id = shared.info.lock().session_id.clone();
            let Some(session_id) = session_id else { return Ok(Vec::new()) };
            let rewound_to = shared.rewound_to.lock().clone();
            replay(&shared.config_dir, &session_id, rewound_to.as_deref(), &shared.blobs)
        })
    }

    /// The conversation on the screen as a chat window shows it. It grows by whole blocks, as the transcript does.
    pub fn timeline(&self, options: TimelineOptions) -> Pending<Timeline> {
        Pending::spawn(off_thread(self.timeline_reader(options)))
    }

    /// The timeline and then its changes, until the terminal ends.
    pub fn watch(&self, options: TimelineOptions) -> TimelineWatch {
        self.subscribers().timeline.watch(TranscriptSource::of(&self.0.shared), options)
    }

    /// The blocking part of `timeline`, for a caller that has its own thread to run it on.
    pub(crate) fn timeline_reader(
        &self,
        options: TimelineOptions,
    ) -> impl FnOnce() -> Result<Timeline> + Send + use<> {
        self.subscribers().timeline.timeline(TranscriptSource::of(&self.0.shared), options)
    }

    /// The image or document that an event of this terminal referred to.
    pub fn blob(&self, blob_id: &str) -> Pending<Option<TerminalBlob>> {
        let blob_id = blob_id.to_owned();
        self.blocking(move |shared| shared.blobs.read(&shared.config_dir, &blob_id))
    }

    fn blocking<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Shared) -> Result<T> + Send + 'static,
    ) -> Pending<T> {
        let shared = self.0.shared.clone();
        Pending::spawn(async move { tokio::task::block_in_place(|| work(&shared)) })
    }

    /// The screen as text.
    pub fn screen(&self) -> String {
        self.0.shared.screen.lock().text()
    }

    /// The raw output from now on. A reader that falls behind slows the CLI.
    pub fn output(&self) -> TerminalOutput {
        let shared = &self.0.shared;
        let feed = Feed::new();
        let screen = shared.screen.lock();
        feed.push(screen.snapshot(), 0);
        shared.outputs.lock().push(feed.clone());
        if shared.exited.is_cancelled() {
            feed.finish(Ok(()));
        }
        TerminalOutput(Reader::new(feed))
    }

    /// Writes a person's keys. They can answer a picker, unless `can_use_tool` decides it.
    pub fn write(&self, bytes: impl Into<Vec<u8>>) -> Result<()> {
        self.command(Command::Keys(bytes.into()))
    }

    /// Changes the screen's size.
    pub fn resize(&self, columns: u16, rows: u16) -> Result<()> {
        self.command(Command::Resize(Size::new(columns, rows)?))
    }

    /// Ends the CLI and every process that it started, and removes the terminal from its harness's list.
    pub fn kill(&self) -> Pending<()> {
        self.0.shared.stop.cancel();
        let exited = self.0.shared.exited.clone();
        Pending::spawn(async move {
            exited.cancelled().await;
            Ok(())
        })
    }

    pub(super) fn is_killed(&self) -> bool {
        self.0.shared.stop.is_cancelled()
    }

    pub(super) fn is_over(&self) -> bool {
        self.is_killed() && self.0.shared.exited.is_cancelled()
    }
}

impl Stream for TerminalOutput {
    type Item = Vec<u8>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Vec<u8>>> {
        self.0.poll_next(context).map(|bytes| bytes?.ok())
    }
}

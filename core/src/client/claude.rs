use std::{
    collections::{HashMap, VecDeque},
    ops::Deref,
    sync::{Arc, Weak},
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use tokio_util::{
    sync::{CancellationToken, DropGuard},
    task::TaskTracker,
};

use super::{
    Batch, ChatHandle, Controls, Interval, Pending, ScheduledJob, Session, StreamHandle,
    budget::Budget,
    dialogue::{Dialogue, Kind},
    pool::Pool,
    shelf::{self, Shelf},
    turn::{self, Request},
};
use crate::{
    launch::{Ambient, Config, validate},
    types::*,
};

/// How many turns `rewind_files` on the client can go back to.
const CHECKPOINTS: usize = 1024;
const DEADLOCK_PATIENCE: Duration = Duration::from_secs(5);

/// Default options, shared limits and spare processes. Clones share all of them.
///
/// The runtime controls of [`Controls`] apply to its live and later conversations.
#[derive(Clone)]
pub struct Claude {
    pub(super) client: Arc<Client>,
    controls: Controls,
}

pub(super) struct Client {
    pub roster: Mutex<Roster>,
    pub pool: Arc<Pool>,
    pub budget: Budget,
    pub spares: Arc<Shelf>,
    pub checkpoints: Mutex<VecDeque<Checkpoint>>,
    pub closed: CancellationToken,
    /// The turns and processes that `close` waits for.
    pub work: TaskTracker,
    last_let_through: Mutex<Option<Instant>>,
    _close_when_dropped: DropGuard,
}

pub(super) struct Roster {
    pub config: Config,
    dialogues: HashMap<u64, Weak<Dialogue>>,
}

#[derive(Clone)]
pub(super) struct Checkpoint {
    pub session_id: String,
    pub turn_id: String,
    pub options: Options,
    pub ambient: Arc<Ambient>,
}

impl Roster {
    pub fn enrol(&mut self, dialogue: &Arc<Dialogue>) {
        if self.dialogues.len() == self.dialogues.capacity() {
            self.dialogues.retain(|_, dialogue| dialogue.strong_count() > 0);
        }
        self.dialogues.insert(dialogue.id, Arc::downgrade(dialogue));
    }

    pub fn open_dialogues(&self) -> Vec<Arc<Dialogue>> {
        self.dialogues
            .values()
            .filter_map(Weak::upgrade)
            .filter(|dialogue| !dialogue.closed.is_cancelled())
            .collect()
    }
}

impl Client {
    /// Resolves when a waiting call may be the one that every running turn is waiting for.
    ///
    /// A callback's own call is normally known as such. One that it handed to another thread is not, so while
    /// every running turn stays in a callback, one later call at a time is let through.
    pub async fn suspected_deadlock(&self) {
        let asked = Instant::now();
        loop {
            tokio::time::sleep(DEADLOCK_PATIENCE).await;
            let dialogues = self.roster.lock().open_dialogues();
            let links = dialogues.iter().filter_map(|dialogue| dialogue.link());
            let working = links.filter(|link| link.has_prompts() || link.in_callback_since().is_some());
            let waits: Option<Vec<_>> = working.map(|link| link.in_callback_since()).collect();
            let is_stuck = waits.is_some_and(|waits| waits.iter().any(|since| *since < asked));
            let mut last = self.last_let_through.lock();
            if is_stuck && last.is_none_or(|last| last.elapsed() >= DEADLOCK_PATIENCE) {
                *last = Some(Instant::now());
                return;
            }
        }
    }

    pub fn note_checkpoint(&self, result: &QueryResult, options: &Options, ambient: &Arc<Ambient>) {
        let Some(turn_id) = result.turn_id.clone() else { return };
        let mut checkpoints = self.checkpoints.lock();
        if checkpoints.len() == CHECKPOINTS {
            checkpoints.pop_front();
        }
        let options = Options { input: None, attachments: None, ..options.clone() };
        checkpoints.push_back(Checkpoint {
            session_id: result.session_id.clone(),
            turn_id,
            options,
            ambient: ambient.clone(),
        });
    }
}

impl Claude {
    /// Checks the options. No process starts until one is needed.
    pub fn new(options: Options) -> Result<Self> {
        // A call may yet supply the conversation that an option such as `fork` depends on.
        validate(&options.clone().without_origin(), None)?;
        Ok(Self::configured(Config::new(options)))
    }

    /// A client for a forked child, with this one's options and controls, and a budget of its own.
    #[cfg(feature = "boundary")]
    pub(crate) fn after_fork(&self) -> Option<Self> {
        // A thread that held the lock at the fork is gone.
        Some(Self::configured(self.client.roster.try_lock()?.config.clone()))
    }

    fn configured(config: Config) -> Self {
        let options = &config.options;
        let (closed, pool) = (
            CancellationToken::new(),
            Pool::new(options.max_processes.unwrap_or(Options::USUAL_PROCESSES) as usize),
        );
        let client = Arc::new(Client {
            budget: Budget::new(options.budget),
            spares: Shelf::new(options.spares.unwrap_or(1) as usize, pool.clone(), closed.clone()),
            roster: Mutex::new(Roster { config, dialogues: HashMap::new() }),
            checkpoints: Mutex::default(),
            last_let_through: Mutex::default(),
            work: TaskTracker::new(),
            _close_when_dropped: closed.clone().drop_guard(),
            closed,
            pool,
        });
        Self { controls: Controls::of_client(client.clone()), client }
    }

    /// The defaults as they are now.
    pub(crate) fn options(&self) -> Options {
        self.client.roster.lock().config.options.clone()
    }

    pub(crate) fn closed(&self) -> &CancellationToken {
        &self.client.closed
    }

    /// `close` waits until this is dropped.
    pub(crate) fn work_token(&self) -> impl Send + use<> {
        self.client.work.token()
    }

    pub(super) fn dialogue(&self, kind: Kind, options: &Options) -> Arc<Dialogue> {
        Dialogue::new(&self.client, kind, options, Arc::new(Ambient::capture()))
    }

    pub(crate) fn turn(&self, prompt: String, options: &Options, streams: bool) -> StreamHandle {
        let dialogue = self.dialogue(Kind::Query(None), options);
        StreamHandle::new(turn::begin(&dialogue, Request { prompt, streams, ..Request::default() }), None)
    }

    /// Asks one question in a new conversation. Dropping the future cancels the turn.
    pub async fn query(&self, prompt: impl Into<String>) -> Result<QueryResult> {
        self.query_with(prompt, Options::new()).await
    }

    /// [`query`](Self::query), with options for this call.
    pub async fn query_with(&self, prompt: impl Into<String>, options: Options) -> Result<QueryResult> {
        self.turn(prompt.into(), &options, false).done().await
    }

    /// Starts one turn in a new conversation, to be read as it happens.
    pub fn stream(&self, prompt: impl Into<String>) -> StreamHandle {
        self.stream_with(prompt, Options::new())
    }

    /// [`stream`](Self::stream), with options for this call.
    pub fn stream_with(&self, prompt: impl Into<String>, options: Options) -> StreamHandle {
        self.turn(prompt.into(), &options, true)
    }

    /// A conversation of several turns.
    pub fn session(&self) -> Session {
        self.session_with(Options::new())
    }

    /// [`session`](Self::session), with options such as `resume`.
    pub fn session_with(&self, options: Options) -> Session {
        Session::new(self.dialogue(Kind::Session, &options))
    }

    /// A live conversation: send at any time, and read one stream of all events.
    pub fn chat(&self) -> ChatHandle {
        self.chat_with(Options::new())
    }

    /// [`chat`](Self::chat), with options such as `resume`.
    pub fn chat_with(&self, options: Options) -> ChatHandle {
        ChatHandle::new(self, &options)
    }

    /// Runs each prompt in a new conversation, and returns the answers in input order.
    /// The first failure cancels the rest, and its `results` hold what had succeeded.
    pub async fn parallel<J: Into<Job> + 'static>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send + 'static>,
        batch: BatchOptions,
    ) -> Result<Vec<QueryResult>> {
        if on(batch.settle) {
            return Err(Error::invalid(
                "settle",
                "gives outcomes, so use `parallel_stream` and its `outcomes`",
            ));
        }
        let outcomes = self.parallel_stream(jobs, batch).outcomes(|_| ()).await?;
        Ok(outcomes.into_iter().filter_map(|outcome| outcome.result).collect())
    }

    /// Runs each prompt in a new conversation, and yields the outcomes as they finish. Nothing yielded is kept.
    pub fn parallel_stream<J: Into<Job> + 'static>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send + 'static>,
        batch: BatchOptions,
    ) -> Batch {
        Batch::start(self, jobs.into_iter().map(Into::into), &batch, Options::new())
    }

    /// Runs a prompt now and then at every `interval`, each time in a new conversation.
    pub fn r#loop(
        &self,
        interval: impl Into<Interval>,
        prompt: impl Into<String>,
        options: Options,
    ) -> Result<ScheduledJob> {
        ScheduledJob::start(self, interval.into(), prompt.into(), options)
    }

    /// Starts the spare processes for calls with these options now, rather than at the second such call.
    pub fn warm(&self, options: Options) -> Pending<()> {
        let dialogue = self.dialogue(Kind::Query(None), &options);
        Pending::spawn(async move {
            let ((start, options), client) = (dialogue.plan(None)?, &dialogue.client);
            if !shelf::suits(&start, &options) {
                return Ok(());
            }
            client.spares.note(&start);
            client.spares.stock(client, &start, &options).await
        })
    }

    /// What has been spent, and what is left.
    pub fn budget(&self) -> BudgetStatus {
        self.client.budget.status()
    }

    /// Ends every conversation of this client. The future resolves once their processes are gone.
    pub fn close(&self) -> Pending<()> {
        let work = self.client.work.clone();
        self.client.closed.cancel();
        work.close();
        Pending::spawn(async move {
            work.wait().await;
            Ok(())
        })
    }
}

impl Deref for Claude {
    type Target = Controls;

    fn deref(&self) -> &Controls {
        &self.controls
    }
}

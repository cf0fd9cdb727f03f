use std::sync::Arc;

use futures_util::Stream;
use tokio_util::sync::CancellationToken;

use super::{
    batch::{Batch, Jobs},
    chat::ChatHandle,
    controls::{Controls, HasTarget, Target},
    conversation::Kind,
    pending::Pending,
    registry::Registry,
    schedule::{Interval, ScheduledJob},
    session::{Session, StreamHandle},
};
use crate::{
    launch::{Ambient, Config},
    system::runtime::read_files,
    types::*,
};

/// Default options, shared limits and spare processes. Clones share all of them.
///
/// The runtime controls of [`Controls`] apply to its live and later conversations.
///
/// ```no_run
/// use futures_util::StreamExt;
/// use towline::{Claude, Event, Options};
///
/// # async fn example() -> towline::Result<()> {
/// let claude = Claude::new(Options::new().model("sonnet"))?;
/// let mut turn = claude.stream("Explain this project");
/// while let Some(event) = turn.next().await {
///     if let Event::Text(piece) = event? {
///         print!("{}", piece.text);
///     }
/// }
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Claude {
    registry: Arc<Registry>,
    target: Target,
}

impl Claude {
    /// Checks the options. No process starts until one is needed.
    pub fn new(options: Options) -> Result<Self> {
        let config = Config::new(options);
        config.validate()?;
        Ok(Self::configured(config))
    }

    /// A client for a forked child, with this one's options and controls, and a budget of its own.
    #[cfg(feature = "boundary")]
    pub(crate) fn after_fork(&self) -> Option<Self> {
        self.registry.try_config().map(Self::configured)
    }

    fn configured(config: Config) -> Self {
        let registry = Registry::new(config);
        Self { target: Target::new(registry.clone(), None), registry }
    }

    /// The defaults as they are now.
    pub(crate) fn options(&self) -> Options {
        self.registry.config().options
    }

    pub(crate) fn closed(&self) -> &CancellationToken {
        &self.registry.resources.closed
    }

    /// `close` waits until this is dropped.
    pub(crate) fn work_token(&self) -> impl Send + use<> {
        self.registry.resources.work.token()
    }

    pub(crate) fn turn(&self, prompt: String, options: Options, streams: bool) -> StreamHandle {
        Session::open(&self.registry, Kind::Query { batch: None }, options).turn(
            prompt,
            Options::new(),
            streams,
        )
    }

    /// `options` lie between the client's and each job's.
    pub(crate) fn batch(&self, jobs: Jobs, batch: &BatchOptions, options: Options) -> Batch {
        Batch::start(self.registry.clone(), jobs, batch, options.capture_call_site())
    }

    /// Asks one question in a new conversation. Dropping the future cancels the turn.
    pub async fn query(&self, prompt: impl Into<String>) -> Result<QueryResult> {
        self.query_with(prompt, Options::new()).await
    }

    /// [`query`](Self::query), with options for this call.
    pub async fn query_with(&self, prompt: impl Into<String>, options: Options) -> Result<QueryResult> {
        self.turn(prompt.into(), options, false).done().await
    }

    /// Starts one turn in a new conversation, to be read as it happens.
    pub fn stream(&self, prompt: impl Into<String>) -> StreamHandle {
        self.stream_with(prompt, Options::new())
    }

    /// [`stream`](Self::stream), with options for this call.
    pub fn stream_with(&self, prompt: impl Into<String>, options: Options) -> StreamHandle {
        self.turn(prompt.into(), options, true)
    }

    /// A conversation of several turns.
    pub fn session(&self) -> Session {
        self.session_with(Options::new())
    }

    /// [`session`](Self::session), with options such as `resume`.
    pub fn session_with(&self, options: Options) -> Session {
        Session::open(&self.registry, Kind::Session, options)
    }

    /// A live conversation: send at any time, and read one stream of all events.
    pub fn chat(&self) -> ChatHandle {
        self.chat_with(Options::new())
    }

    /// [`chat`](Self::chat), with options such as `resume`.
    pub fn chat_with(&self, options: Options) -> ChatHandle {
        ChatHandle::open(&self.registry, options)
    }

    /// Runs each prompt in a new conversation, and returns the answers in input order.
    /// The first failure cancels the rest, and its `results` hold what had succeeded.
    pub async fn parallel<J: IntoJob + 'static>(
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
    ///
    /// Jobs are taken as they are needed, and the iterator may block. If it gives an `Err` or panics, the jobs
    /// before that finish and the batch fails with that cause.
    pub fn parallel_stream<J: IntoJob + 'static>(
        &self,
        jobs: impl IntoIterator<Item = J, IntoIter: Send + 'static>,
        batch: BatchOptions,
    ) -> Batch {
        self.batch(Jobs::from_iterator(jobs.into_iter(), &batch), &batch, Options::new())
    }

    /// [`parallel_stream`](Self::parallel_stream), with jobs from an async stream. It is polled on Towline's runtime.
    pub fn parallel_stream_from<J: IntoJob + 'static>(
        &self,
        jobs: impl Stream<Item = J> + Send + 'static,
        batch: BatchOptions,
    ) -> Batch {
        self.batch(Jobs::from_stream(jobs), &batch, Options::new())
    }

    /// Runs a prompt now and then at every `interval`, each time in a new conversation.
    pub fn r#loop(
        &self,
        interval: impl Into<Interval>,
        prompt: impl Into<String>,
        options: Options,
    ) -> Result<ScheduledJob> {
        ScheduledJob::start(
            self.registry.clone(),
            interval.into(),
            prompt.into(),
            options.capture_call_site(),
        )
    }

    /// Starts the spare processes for calls with these options now, rather than at the second such call.
    pub fn warm(&self, options: Options) -> Pending<()> {
        let options = options.without_call_site();
        let registry = self.registry.clone();
        let ambient = Arc::new(Ambient::capture());
        Pending::spawn(async move {
            let resources = registry.resources.clone();
            let (plan, options) = read_files(move || registry.plan_query(&options, ambient)).await?;
            resources.pool.warm(&plan.start, &options).await
        })
    }

    /// What has been spent, and what is left.
    pub fn budget(&self) -> BudgetStatus {
        self.registry.resources.budget.status()
    }

    /// Ends every conversation of this client. The future resolves once their processes are gone.
    pub fn close(&self) -> Pending<()> {
        let work = self.registry.resources.work.clone();
        self.closed().cancel();
        work.close();
        Pending::spawn(async move {
            work.wait().await;
            Ok(())
        })
    }
}

impl Controls for Claude {}

impl HasTarget for Claude {
    fn target(&self) -> &Target {
        &self.target
    }
}

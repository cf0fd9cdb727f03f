//! Callbacks, which are the host's own functions that the core calls.

use std::{collections::BTreeMap, fmt, path::PathBuf, sync::Arc};

use futures_util::{FutureExt, future::BoxFuture};
use parking_lot::Mutex;
use serde_json::Value;
use tokio::runtime::Handle;
use tokio_util::sync::CancellationToken;
use towline_macros::data;
use tracing::{Instrument, Span};

use super::{CallSite, Event};

/// Any error that a callback returns.
pub type CallbackError = Box<dyn std::error::Error + Send + Sync>;

type Function<I, O> = dyn Fn(I, CallContext) -> BoxFuture<'static, Result<O, CallbackError>> + Send + Sync;

tokio::task_local! {
    /// The conversation that waits for the callback running in this task.
    pub(crate) static CALLER: u64;
}

/// Runs `work` as part of a callback of the conversation `caller`, if there is one.
pub(crate) fn as_caller<T>(caller: Option<u64>, work: impl FnOnce() -> T) -> T {
    match caller {
        Some(caller) => CALLER.sync_scope(caller, work),
        None => work(),
    }
}

/// A function of the host's, from `I` to `O`. Each call runs as a task of its own, and a panic counts as an error.
pub struct Callback<I, O>(Arc<Function<I, O>>);

impl<I: Send + 'static, O: Send + 'static> Callback<I, O> {
    /// From an async function. It runs in the `tracing` span of the call that it serves.
    ///
    /// If that call was made on a multi-threaded tokio runtime, it runs there, and otherwise on Towline's.
    /// Each call gets a clone of the function, so an `async move` closure can own state. Put what calls share in an `Arc`.
    pub fn new<F>(function: impl FnOnce(I, CallContext) -> F + Clone + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<O, CallbackError>> + Send + 'static,
    {
        let function = Arc::new(function);
        Self::inline(move |input, context: CallContext| {
            let function = function.clone();
            let stop = context.stops_when_cancelled.then(|| context.cancellation.clone());
            let span = context.span();
            let runtime = context.call_site.as_ref().and_then(CallSite::runtime).cloned();
            let call = CALLER.scope(context.conversation, async move {
                let call = Arc::unwrap_or_clone(function)(input, context);
                run_until(stop, call).await
            });
            spawn_preferring(runtime, call.instrument(span))
        })
    }

    /// From a plain function. It runs on a thread where it may block, in the span of the call that it serves.
    pub fn blocking(
        function: impl Fn(I, CallContext) -> Result<O, CallbackError> + Send + Sync + 'static,
    ) -> Self {
        let function = Arc::new(function);
        Self::inline(move |input, context: CallContext| {
            let function = function.clone();
            let call = move || {
                let _in_span = context.span().entered();
                CALLER.sync_scope(context.conversation, || function(input, context))
            };
            async move { tokio::task::spawn_blocking(call).await? }
        })
    }

    /// The same function, always run in the context of this call.
    pub(crate) fn bound_to(&self, call_site: Option<CallSite>) -> Self {
        let function = self.0.clone();
        Self(Arc::new(move |input, context| {
            function(input, CallContext { call_site: call_site.clone(), ..context })
        }))
    }

    /// From a function that is trusted not to block or panic, and so needs no task of its own.
    pub(crate) fn inline<F>(function: impl Fn(I, CallContext) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Result<O, CallbackError>> + Send + 'static,
    {
        Self(Arc::new(move |input, context| function(input, context).boxed()))
    }

    pub(crate) fn call(
        &self,
        input: I,
        context: CallContext,
    ) -> BoxFuture<'static, Result<O, CallbackError>> {
        (self.0)(input, context)
    }
}

/// Drops `work` once `stop` is cancelled. `work` is polled first, so that it can react to the cancellation itself.
async fn run_until<O>(
    stop: Option<CancellationToken>,
    work: impl Future<Output = Result<O, CallbackError>>,
) -> Result<O, CallbackError> {
    let Some(stop) = stop else { return work.await };
    tokio::select! {
        biased;
        outcome = work => outcome,
        () = stop.cancelled() => Err("the call was cancelled".into()),
    }
}

/// Starts a task on `runtime`. With none, or one that has shut down, it runs on the current one, which is Towline's.
fn spawn_preferring<O: Send + 'static>(
    runtime: Option<Handle>,
    work: impl Future<Output = Result<O, CallbackError>> + Send + 'static,
) -> impl Future<Output = Result<O, CallbackError>> {
    // A runtime that has shut down drops a task without starting it. So the work is shared, and can be taken back.
    let unstarted = Arc::new(Mutex::new(Some(work)));
    let for_task = unstarted.clone();
    let task = runtime.unwrap_or_else(Handle::current).spawn(async move {
        let work = for_task.lock().take();
        work.expect("it is taken back only after this task has ended").await
    });
    async move {
        let ended = task.await;
        let work = unstarted.lock().take();
        match work {
            Some(work) => tokio::spawn(work).await?,
            None => ended?,
        }
    }
}

impl<I, O> Clone for Callback<I, O> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<I, O> PartialEq for Callback<I, O> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<I, O> fmt::Debug for Callback<I, O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Callback")
    }
}

/// What a callback knows about its call.
#[derive(Clone, Default)]
pub struct CallContext {
    /// The conversation's id, once it has one.
    pub session_id: Option<String>,
    /// The tool call that this is about.
    pub tool_use_id: Option<String>,
    /// Cancelled once the answer is no longer needed.
    pub cancellation: CancellationToken,
    /// Whether an async function is dropped at `cancellation`, as a tool is.
    pub(crate) stops_when_cancelled: bool,
    pub(crate) conversation: u64,
    pub(crate) call_site: Option<CallSite>,
    pub(crate) events: Option<Arc<dyn Fn(Event) + Send + Sync>>,
}

impl fmt::Debug for CallContext {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CallContext")
            .field("session_id", &self.session_id)
            .field("tool_use_id", &self.tool_use_id)
            .finish_non_exhaustive()
    }
}

impl CallContext {
    /// For work that is done under these options, and that no conversation waits for.
    #[cfg(unix)]
    pub(crate) fn under(options: &super::Options) -> Self {
        Self { call_site: options.call_site.clone(), ..Self::default() }
    }

    fn span(&self) -> Span {
        self.call_site.as_ref().map_or_else(Span::none, CallSite::span)
    }

    /// For an executor: adds an event to the turn's stream.
    pub fn emit(&self, event: Event) {
        if let Some(events) = &self.events {
            events(event);
        }
    }
}

/// A prompt for an executor to answer.
#[data]
pub struct Execution {
    /// The prompt.
    pub prompt: String,
    /// The piped input.
    pub input: Option<String>,
    /// The arguments that the CLI would have been started with.
    pub args: Vec<String>,
    /// The working directory.
    pub cwd: PathBuf,
    /// Every option that is set, with camelCase keys.
    pub options: Value,
    /// Whether the caller reads events.
    pub streaming: bool,
}

/// A process for a custom spawn to start. The callback joins the process to the two Unix sockets,
/// returns when it has exited, and kills it on cancellation.
#[data]
pub struct SpawnRequest {
    /// The CLI.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its working directory.
    pub cwd: PathBuf,
    /// Its whole environment.
    pub env: BTreeMap<String, String>,
    /// The socket for its standard input and output.
    pub stdio_socket: PathBuf,
    /// The socket for its standard error.
    pub stderr_socket: PathBuf,
}

/// How a process ended.
#[data]
pub struct SpawnExit {
    /// Its exit code.
    pub exit_code: Option<i32>,
    /// The signal that ended it, such as `SIGKILL`.
    pub signal: Option<String>,
}

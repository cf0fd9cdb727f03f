//! Towline's error type, and the details that every error carries.

use std::{fmt, ops::Deref, sync::Arc};

use towline_macros::data;

use super::{BatchOutcome, CallbackError, QueryResult};

/// A result whose error is Towline's.
pub type Result<T, E = Error> = std::result::Result<T, E>;

macro_rules! errors {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        /// Why a call failed. Every kind carries the same details.
        #[data]
        #[serde(tag = "kind")]
        pub enum Error {
            $($(#[$doc])* $variant(Box<Failure>),)*
        }

        impl Error {
            /// The variant's name.
            pub fn kind(&self) -> &'static str {
                match self { $(Self::$variant(_) => stringify!($variant),)* }
            }

            pub(crate) fn with(mut self, change: impl FnOnce(&mut Failure)) -> Self {
                match &mut self { $(Self::$variant(failure))|* => change(failure) }
                self
            }
        }

        impl Deref for Error {
            type Target = Failure;

            fn deref(&self) -> &Failure {
                match self { $(Self::$variant(failure))|* => failure }
            }
        }
    };
}

errors! {
    /// No `claude` was found.
    CliNotFound,
    /// The CLI is too old.
    CliVersion,
    /// The CLI failed, or ended without an answer.
    CliExecution,
    /// A time limit passed.
    CliTimeout,
    /// The CLI's output could not be read.
    Parse,
    /// An option or an argument is wrong.
    Validation,
    /// The API refused or failed.
    Api,
    /// An API error: the credentials are missing or were refused.
    Auth,
    /// An API error: a rate limit or a usage limit was reached.
    RateLimit,
    /// A limit on turns or dollars was reached.
    Limit,
    /// The answer did not meet the schema, even after a repair turn.
    Output,
    /// One of the host's callbacks failed.
    Callback,
    /// There is no such conversation.
    SessionNotFound,
    /// The conversation is open elsewhere.
    SessionBusy,
    /// Stored history could not be read or changed.
    History,
    /// A terminal shows a picker or a dialog, or its state is unknown, so the prompt was not typed.
    PickerOpen,
    /// A terminal did not get as far as its input box. `code` names the cause.
    Startup,
    /// The call was cancelled, or its handle was closed.
    Abort,
}

/// What is known about a failure.
#[data]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// The option or argument at fault.
    pub field: Option<String>,
    /// `store_failed` when a session store raised or did not answer. The CLI's reason when it refused to start. For a terminal: `picker_open`,
    /// `cwd_not_allowed`, or a start-up failure such as `auth_blocked`.
    pub code: Option<String>,
    /// For a failed turn: whether the same prompt may succeed later. It does not say that repeating it is safe.
    pub transient: Option<bool>,
    /// The API's HTTP status.
    pub status: Option<u16>,
    /// When the limit resets, in seconds since 1970.
    pub resets_at: Option<f64>,
    /// The CLI that was run or looked for.
    pub executable: Option<String>,
    /// The CLI's exit code.
    pub exit_code: Option<i32>,
    /// The signal that ended the CLI, such as `SIGKILL`.
    pub signal: Option<String>,
    /// The end of the CLI's standard error.
    pub stderr: Option<String>,
    /// The start of the output that could not be read.
    pub raw_output: Option<String>,
    /// The time limit that passed, in milliseconds.
    pub timeout_ms: Option<u64>,
    /// The conversation's id.
    pub session_id: Option<String>,
    /// What the failed turn cost, in dollars.
    pub cost: Option<f64>,
    /// The text that had arrived.
    pub partial_text: Option<String>,
    /// The jobs of a failed batch that had succeeded.
    pub results: Option<Vec<BatchOutcome>>,
    /// The id of the request whose callback failed. A binding uses it to find the original exception.
    #[doc(hidden)]
    #[schemars(skip)]
    #[serde(rename = "causeId", skip_serializing_if = "Option::is_none")]
    pub cause_id: Option<u64>,
    #[serde(skip)]
    pub(crate) cause: Cause,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Cause(Option<Arc<dyn std::error::Error + Send + Sync>>);

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().map(ToString::to_string) == other.0.as_ref().map(ToString::to_string)
    }
}

/// Stands for an exception that a callback raised. The binding keeps the exception itself.
#[derive(Debug)]
pub(crate) struct HostException {
    pub request: u64,
    pub message: String,
}

impl fmt::Display for HostException {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for HostException {}

impl Failure {
    /// A failure with nothing but a message.
    pub fn new(message: impl Into<String>) -> Box<Self> {
        Box::new(Self { message: message.into(), ..Self::default() })
    }
}

impl Error {
    pub(crate) fn invalid(field: impl Into<String>, problem: impl fmt::Display) -> Self {
        let field = field.into();
        Self::Validation(Failure::new(format!("`{field}`: {problem}")))
            .with(|failure| failure.field = Some(field))
    }

    pub(crate) fn execution(message: impl Into<String>) -> Self {
        Self::CliExecution(Failure::new(message))
    }

    pub(crate) fn aborted(message: &str) -> Self {
        Self::Abort(Failure::new(message))
    }

    pub(crate) fn client_closed() -> Self {
        Self::aborted("the client is closed")
    }

    pub(crate) fn timed_out(what: &str, limit: std::time::Duration) -> Self {
        Self::CliTimeout(Failure::new(format!("{what} {}", humantime::format_duration(limit))))
            .with(|failure| failure.timeout_ms = u64::try_from(limit.as_millis()).ok())
    }

    pub(crate) fn callback(name: &str, cause: CallbackError) -> Self {
        Self::Callback(Failure::new(format!("{name} failed: {cause}"))).with(|failure| {
            failure.cause_id = cause.downcast_ref::<HostException>().map(|exception| exception.request);
            failure.cause = Cause(Some(cause.into()));
        })
    }

    /// Adds what a turn had produced before it failed.
    pub(crate) fn after(self, progress: &QueryResult) -> Self {
        let non_empty = |text: &String| Some(text.clone()).filter(|text| !text.is_empty());
        self.with(|failure| {
            failure.session_id = non_empty(&progress.session_id).or(failure.session_id.take());
            failure.partial_text = non_empty(&progress.text);
            failure.cost = progress.cost;
        })
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        self.cause.0.as_deref().map(|cause| cause as _)
    }
}

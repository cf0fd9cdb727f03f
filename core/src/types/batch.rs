//! Batches, schedules and budgets.

use std::path::PathBuf;

use towline_macros::{data, input};

use super::{CallbackError, Error, Options, QueryResult};

/// One prompt of a batch.
#[derive(Clone, Debug, Default)]
pub struct Job {
    /// The prompt.
    pub prompt: String,
    /// Options for this prompt alone.
    pub options: Options,
}

impl Job {
    /// A prompt with options of its own.
    pub fn new(prompt: impl Into<String>, options: Options) -> Self {
        Self { prompt: prompt.into(), options }
    }
}

impl From<String> for Job {
    fn from(prompt: String) -> Self {
        Self::new(prompt, Options::new())
    }
}

impl From<&String> for Job {
    fn from(prompt: &String) -> Self {
        prompt.clone().into()
    }
}

impl From<&str> for Job {
    fn from(prompt: &str) -> Self {
        prompt.to_owned().into()
    }
}

/// What a batch takes as a job: a prompt, a [`Job`], or a `Result` of either, whose `Err` fails the batch.
pub trait IntoJob {
    /// The job, or why there is none.
    fn into_job(self) -> Result<Job, CallbackError>;
}

impl<J: Into<Job>> IntoJob for J {
    fn into_job(self) -> Result<Job, CallbackError> {
        Ok(self.into())
    }
}

impl<J: Into<Job>, E: Into<CallbackError>> IntoJob for Result<J, E> {
    fn into_job(self) -> Result<Job, CallbackError> {
        self.map(Into::into).map_err(Into::into)
    }
}

/// How a batch runs.
#[input]
pub struct BatchOptions {
    /// How many prompts run at once. Defaults to 4.
    pub concurrency: Option<u32>,
    /// Give an outcome for every prompt, rather than stop at the first failure.
    pub settle: Option<bool>,
    /// A file that keeps each result as it finishes. A later batch with the same file runs only what is missing.
    pub checkpoint: Option<PathBuf>,
}

impl BatchOptions {
    pub(crate) fn most_at_once(&self) -> usize {
        self.concurrency.unwrap_or(4) as usize
    }
}

/// How one prompt of a batch ended, and the batch's progress.
#[data]
pub struct BatchOutcome {
    /// The prompt's position in the input, from 0.
    pub index: u64,
    /// Its answer, if it succeeded.
    pub result: Option<QueryResult>,
    /// Its error, if it failed.
    pub error: Option<Error>,
    /// How many prompts have ended, this one included.
    pub completed: u64,
    /// How many prompts there are in all, if that is known.
    pub total: Option<u64>,
    /// Whether the answer was read from the `checkpoint`, so that nothing was spent on it in this run.
    pub restored: bool,
}

/// How one run of a scheduled job ended.
#[data]
pub struct Tick {
    /// Which run it was, from 0.
    pub index: u64,
    /// Its answer, if it succeeded.
    pub result: Option<QueryResult>,
    /// Its error, if it failed.
    pub error: Option<Error>,
}

/// What a client has spent, in dollars.
#[data]
#[derive(Copy)]
pub struct BudgetStatus {
    /// The client's `budget`.
    pub limit: Option<f64>,
    /// The cost of the turns that have ended.
    pub spent: f64,
    /// What is set aside for running turns.
    pub reserved: f64,
    /// How far `spent` is past the limit.
    pub overshoot: f64,
}

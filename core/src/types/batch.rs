//! Batches, schedules and budgets.

use towline_macros::{data, input};

use super::{Error, Options, QueryResult};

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

/// How a batch runs.
#[input]
pub struct BatchOptions {
    /// How many prompts run at once. Defaults to 4.
    pub concurrency: Option<u32>,
    /// Give an outcome for every prompt, rather than stop at the first failure.
    pub settle: Option<bool>,
}

/// How one prompt of a batch ended, and how far the batch has come.
#[data]
pub struct BatchOutcome {
    /// The prompt's place in the input, from 0.
    pub index: u64,
    /// Its answer, if it succeeded.
    pub result: Option<QueryResult>,
    /// Its error, if it failed.
    pub error: Option<Error>,
    /// How many prompts have ended, this one included.
    pub completed: u64,
    /// How many there are, where that is known.
    pub total: Option<u64>,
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

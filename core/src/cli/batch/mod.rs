//! `towline batch`.

mod prompts;
mod source;

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use clap::{Args, ValueHint};
use console::style;
use futures_util::StreamExt;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;
use tokio_util::sync::CancellationToken;

use self::prompts::Entry;
use super::{
    exit::{Exit, FAILURE, Outcome},
    flags::ClaudeFlags,
    signals::Signals,
    stdio, text,
};
use crate::{
    Claude,
    client::{Checkpoint, CheckpointIndex, Fingerprint, JobInfo, Jobs},
    launch::{Ambient, Launch, validate},
    types::*,
};

const AFTER_HELP: &str = r#"Each line of FILE is a JSON string, or an object with a prompt:
  "Name three rivers"
  {"id": 7, "prompt": "Summarise this", "input": "...", "options": {"model": "haiku"}, "metadata": {}}
FILE may also be one JSON array of these.

Each result is appended as it finishes. Run the same command again to do what failed or was left."#;

#[derive(Args)]
#[command(after_help = AFTER_HELP)]
pub(super) struct Arguments {
    /// The prompts in JSON Lines or as a JSON array, or - for standard input
    #[arg(value_hint = ValueHint::FilePath)]
    file: PathBuf,
    /// The file to append results to [default: FILE with the ending .results.jsonl]
    #[arg(long, short, value_name = "FILE", value_hint = ValueHint::FilePath, required_if_eq("file", "-"))]
    output: Option<PathBuf>,
    /// How many prompts run at once [default: 4]
    #[arg(long, short = 'j', value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    concurrency: Option<u32>,
    /// Start no prompt once this much is spent, earlier runs included
    #[arg(long, value_name = "DOLLARS")]
    budget: Option<f64>,
    /// How often to repeat a prompt after a transient failure
    #[arg(long, value_name = "N")]
    retries: Option<u32>,
    /// Check the prompts and count those that are left, without running any
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    claude: ClaudeFlags,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Summary {
    total: usize,
    skipped: usize,
    succeeded: usize,
    failed: usize,
    not_run: usize,
    /// The dollars spent in this run.
    cost: f64,
    output: String,
}

pub(super) async fn run(arguments: Arguments, json: bool) -> Outcome {
    let Arguments { file, output, concurrency, budget, retries, dry_run, claude } = arguments;
    let batch_options = Options {
        budget,
        retries,
        max_processes: concurrency.filter(|count| *count > Options::USUAL_PROCESSES),
        ..Options::new()
    };
    let options = claude.into_options()?.merged(&batch_options);
    let ambient = Ambient::capture();
    validate(&options, Some(&ambient))?;
    let mut entries = stdio::with_spinner("Checking prompts", || prompts::read(&file, &options, &ambient))?;
    if !dry_run {
        // A missing CLI would fail each prompt in the same way.
        Launch::new(&options, &ambient)?;
    }
    let output = output.unwrap_or_else(|| file.with_extension("results.jsonl"));
    if output == Path::new("-") {
        return Err(Exit::usage("--output must be a file, so that a rerun can read it"));
    }
    let unusable = |cause| output_error(&output, &cause);
    let total = entries.len();
    let checkpoint = if dry_run {
        skip_finished(
            &mut entries,
            &CheckpointIndex::inspect(&output).map_err(unusable)?,
            &output,
            &options,
            &ambient,
        );
        None
    } else {
        let checkpoint = Checkpoint::open(&output).map_err(unusable)?;
        skip_finished(&mut entries, checkpoint.index(), &output, &options, &ambient);
        Some(checkpoint)
    };
    let mut summary = Summary {
        total,
        skipped: total - entries.len(),
        output: output.display().to_string(),
        ..Summary::default()
    };

    let outcome = match checkpoint {
        Some(checkpoint) if !entries.is_empty() => {
            run_entries(entries.into(), options, concurrency, checkpoint, &mut summary).await
        }
        _ => Ok(()),
    };
    summary.not_run = total - summary.skipped - summary.succeeded - summary.failed;
    let report = if json { text::json(&summary) } else { summary.sentence() };
    let printed = stdio::print([report]);
    outcome?;
    printed?;
    if summary.failed > 0 { Err(Exit::silent(FAILURE)) } else { Ok(()) }
}

fn output_error(output: &Path, cause: &io::Error) -> Exit {
    let output = output.display();
    match cause.kind() {
        io::ErrorKind::WouldBlock => Exit::failure(format!("another batch is writing to {output}")),
        io::ErrorKind::InvalidData => {
            Exit::usage(format!("cannot keep results in {output}: {cause}; choose another --output"))
        }
        _ => Exit::usage(format!("cannot keep results in {output}: {cause}")),
    }
}

/// Removes the entries that have an up-to-date result in the output file.
fn skip_finished(
    entries: &mut Vec<Entry>,
    index: &CheckpointIndex,
    output: &Path,
    options: &Options,
    ambient: &Ambient,
) {
    if index.cut_off_at.is_some() {
        let output = output.display();
        stdio::warn(&format!("the last result in {output} was cut off, so its prompt is run again"));
    }
    let mut outdated = 0;
    entries.retain(|entry| {
        let info = entry.info();
        if !index.has_answer(&info) {
            return true;
        }
        let fingerprint = Some(Fingerprint::new(&options.merged(&entry.job().options), ambient, output));
        let is_outdated = !index.has_answer(&JobInfo { fingerprint, ..info });
        outdated += usize::from(is_outdated);
        is_outdated
    });
    if outdated > 0 {
        let output = output.display();
        stdio::warn(&format!(
            "the options or files behind {outdated} of the results in {output} have changed, so those prompts are run again"
        ));
    }
}

async fn run_entries(
    entries: Arc<[Entry]>,
    mut options: Options,
    concurrency: Option<u32>,
    checkpoint: Checkpoint,
    summary: &mut Summary,
) -> Outcome {
    let budget = options.budget;
    let spent_earlier = checkpoint.index().spent;
    options.budget = budget.map(|budget| budget - spent_earlier);
    if options.budget.is_some_and(|left| left <= 0.0) {
        return Err(budget_error(budget, spent_earlier));
    }
    let claude = Claude::new(options)?;
    let signals = Signals::catch();
    let no_more_jobs = CancellationToken::new();
    let jobs = jobs(entries.clone(), checkpoint, no_more_jobs.clone());
    let settings = BatchOptions { concurrency, settle: Some(true), checkpoint: None };
    let mut batch = claude.batch(jobs, &settings, Options::new());
    let progress = Progress::new(summary);
    let mut early_exit = None;
    let mut is_over_budget = false;
    loop {
        let next = tokio::select! {
            biased;
            // The loop goes on after a signal, to count the outcomes that are already in the stream.
            exit = signals.caught(), if !claude.closed().is_cancelled() => {
                early_exit = Some(exit);
                claude.closed().cancel();
                continue;
            }
            next = batch.next() => next,
        };
        let outcome = match next {
            Some(Ok(outcome)) => outcome,
            Some(Err(error)) => {
                early_exit.get_or_insert(Exit::failure(error));
                break;
            }
            None => break,
        };
        match &outcome.error {
            Some(error @ Error::Limit(_)) if error.field.as_deref() == Some("budget") => {
                is_over_budget = true;
                no_more_jobs.cancel();
                continue;
            }
            Some(error) if would_fail_every_job(error) => {
                let message = format!("stopped, because the rest would fail too: {error}");
                early_exit.get_or_insert(Exit::failure(message));
                no_more_jobs.cancel();
            }
            _ => {}
        }
        summary.count(&outcome);
        progress.advance(&entries[outcome.index as usize], outcome.error.as_ref(), summary);
    }
    claude.close().await?;
    progress.0.finish_and_clear();
    match early_exit {
        Some(exit) => Err(exit),
        None if is_over_budget => Err(budget_error(budget, spent_earlier + summary.cost)),
        None => Ok(()),
    }
}

/// The entries as jobs, until `stop` is cancelled.
fn jobs(entries: Arc<[Entry]>, checkpoint: Checkpoint, stop: CancellationToken) -> Jobs {
    let indices = (0..entries.len()).take_while(move |_| !stop.is_cancelled());
    let jobs = indices.map(move |index| (entries[index].job(), entries[index].info()));
    Jobs::with_info(jobs, Arc::new(checkpoint))
}

fn budget_error(budget: Option<f64>, spent: f64) -> Exit {
    let budget = text::dollars(budget);
    let spent = text::dollars(Some(spent));
    Exit::failure(format!("the budget of {budget} is used up: {spent} spent. Raise --budget to go on."))
}

fn would_fail_every_job(error: &Error) -> bool {
    matches!(error, Error::Auth(_) | Error::CliVersion(_) | Error::RateLimit(_))
}

/// A bar on a terminal, and a line for each prompt in a log.
struct Progress(ProgressBar);

impl Progress {
    fn new(summary: &Summary) -> Self {
        let template =
            ProgressStyle::with_template("{spinner} {bar:20.cyan/dim} {pos}/{len}  {elapsed}  {msg}");
        let bar = ProgressBar::new(summary.total as u64)
            .with_style(template.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_position(summary.skipped as u64);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    fn advance(&self, entry: &Entry, error: Option<&Error>, summary: &Summary) {
        let Self(bar) = self;
        bar.inc(1);
        let left = summary.total as u64 - bar.position();
        let time_per_job = bar.elapsed().div_f64((summary.succeeded + summary.failed) as f64);
        let wait = indicatif::HumanDuration(time_per_job.mul_f64(left as f64));
        bar.set_message(format!(
            "{}, {} failed, about {wait} left",
            text::dollars(Some(summary.cost)),
            summary.failed
        ));
        let prefix = format!("[{}/{}] {}", bar.position(), summary.total, entry.name());
        match error {
            Some(error) => bar.suspend(|| {
                stdio::note(format!(
                    "{prefix} {} {}",
                    style("failed:").for_stderr().red(),
                    text::line(&error.message)
                ));
            }),
            None if bar.is_hidden() => stdio::note(format!("{prefix} done")),
            None => {}
        }
    }
}

impl Summary {
    fn count(&mut self, outcome: &BatchOutcome) {
        let cost = match &outcome.error {
            Some(error) => {
                self.failed += 1;
                error.cost
            }
            None => {
                self.succeeded += 1;
                outcome.result.as_ref().and_then(|result| result.cost)
            }
        };
        self.cost += cost.unwrap_or_default();
    }

    fn sentence(&self) -> String {
        let others = [(self.skipped, "done earlier"), (self.failed, "failed"), (self.not_run, "left to run")];
        let others: String = others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect();
        let cost = text::dollars(Some(self.cost));
        let output = text::line(&self.output);
        format!("{} succeeded{others}. Spent {cost}. Results: {output}", self.succeeded)
    }
}

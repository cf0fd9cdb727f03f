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
    client::{Checkpoint, Earlier, Fingerprint, Jobs, Label},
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
    /// Of this run.
    cost: f64,
    output: String,
}

pub(super) async fn run(arguments: Arguments, json: bool) -> Outcome {
    let Arguments { file, output, concurrency, budget, retries, dry_run, claude } = arguments;
    let own = Options {
        budget,
        retries,
        max_processes: concurrency.filter(|many| *many > Options::USUAL_PROCESSES),
        ..Options::new()
    };
    let (options, ambient) = (claude.into_options()?.merged(&own), Ambient::capture());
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
    let unusable = |cause| unusable(&output, &cause);
    let total = entries.len();
    let checkpoint = if dry_run {
        skip_finished(
            &mut entries,
            &Earlier::inspect(&output).map_err(unusable)?,
            &output,
            &options,
            &ambient,
        );
        None
    } else {
        let checkpoint = Checkpoint::open(&output).map_err(unusable)?;
        skip_finished(&mut entries, checkpoint.earlier(), &output, &options, &ambient);
        Some(checkpoint)
    };
    let mut summary = Summary {
        total,
        skipped: total - entries.len(),
        output: output.display().to_string(),
        ..Summary::default()
    };

    let ending = match checkpoint {
        Some(checkpoint) if !entries.is_empty() => {
            work(entries.into(), options, concurrency, checkpoint, &mut summary).await
        }
        _ => Ok(()),
    };
    summary.not_run = total - summary.skipped - summary.succeeded - summary.failed;
    let printed = stdio::print([if json { text::json(&summary) } else { summary.sentence() }]);
    ending.and(printed).and(if summary.failed > 0 { Err(Exit::silent(FAILURE)) } else { Ok(()) })
}

fn unusable(output: &Path, cause: &io::Error) -> Exit {
    let output = output.display();
    match cause.kind() {
        io::ErrorKind::WouldBlock => Exit::failure(format!("another batch is writing to {output}")),
        io::ErrorKind::InvalidData => {
            Exit::usage(format!("cannot keep results in {output}: {cause}; choose another --output"))
        }
        _ => Exit::usage(format!("cannot keep results in {output}: {cause}")),
    }
}

fn skip_finished(
    entries: &mut Vec<Entry>,
    earlier: &Earlier,
    output: &Path,
    options: &Options,
    ambient: &Ambient,
) {
    if earlier.cut_off_at.is_some() {
        let output = output.display();
        stdio::warn(&format!("the last result in {output} was cut off, so its prompt is run again"));
    }
    let mut outdated = 0;
    entries.retain(|entry| {
        let label = entry.label();
        if !earlier.has_answer(&label) {
            return true;
        }
        let fingerprint = Some(Fingerprint::new(&options.merged(&entry.job().options), ambient, output));
        let is_outdated = !earlier.has_answer(&Label { fingerprint, ..label });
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

async fn work(
    entries: Arc<[Entry]>,
    mut options: Options,
    concurrency: Option<u32>,
    checkpoint: Checkpoint,
    summary: &mut Summary,
) -> Outcome {
    let limit = options.budget;
    let spent_earlier = checkpoint.earlier().spent;
    let out_of_money = |spent: f64| {
        let (limit, spent) = (text::dollars(limit), text::dollars(Some(spent)));
        Exit::failure(format!("the budget of {limit} is used up: {spent} spent. Raise --budget to go on."))
    };
    options.budget = limit.map(|limit| limit - spent_earlier);
    if options.budget.is_some_and(|left| left <= 0.0) {
        return Err(out_of_money(spent_earlier));
    }
    let (claude, signals, stop) = (Claude::new(options)?, Signals::catch(), CancellationToken::new());
    let (queue, is_stopped) = (entries.clone(), stop.clone());
    let places = (0..queue.len()).take_while(move |_| !is_stopped.is_cancelled());
    let jobs = places.map(move |at| (queue[at].job(), queue[at].label()));
    let settings = BatchOptions { concurrency, settle: Some(true), checkpoint: None };
    let mut batch = claude.batch(Jobs::labelled(jobs, Arc::new(checkpoint)), &settings, Options::new());
    let progress = Progress::new(summary);
    let (mut ending, mut is_out_of_money) = (None, false);
    loop {
        let next = tokio::select! {
            biased;
            // What has finished by then is still in the stream.
            exit = signals.caught(), if !claude.closed().is_cancelled() => {
                ending = Some(exit);
                claude.closed().cancel();
                continue;
            }
            next = batch.next() => next,
        };
        let outcome = match next {
            Some(Ok(outcome)) => outcome,
            Some(Err(error)) => {
                ending.get_or_insert(Exit::failure(error));
                break;
            }
            None => break,
        };
        let entry = &entries[outcome.index as usize];
        match &outcome.error {
            Some(error @ Error::Limit(_)) if error.field.as_deref() == Some("budget") => {
                is_out_of_money = true;
                stop.cancel();
                continue;
            }
            Some(error) if dooms_the_rest(error) => {
                ending.get_or_insert(Exit::failure(format!(
                    "stopped, because the rest would fail too: {error}"
                )));
                stop.cancel();
            }
            _ => {}
        }
        let failure_cost = outcome.error.as_ref().and_then(|error| error.cost);
        summary.cost += outcome.result.map_or(failure_cost, |result| result.cost).unwrap_or_default();
        *(if outcome.error.is_some() { &mut summary.failed } else { &mut summary.succeeded }) += 1;
        progress.advance(entry, outcome.error.as_ref(), summary);
    }
    claude.close().await?;
    progress.0.finish_and_clear();
    ending.or_else(|| is_out_of_money.then(|| out_of_money(spent_earlier + summary.cost))).map_or(Ok(()), Err)
}

fn dooms_the_rest(error: &Error) -> bool {
    matches!(error, Error::Auth(_) | Error::CliVersion(_) | Error::RateLimit(_))
}

/// A bar on a terminal, and a line for each prompt in a log.
struct Progress(ProgressBar);

impl Progress {
    fn new(summary: &Summary) -> Self {
        let look = ProgressStyle::with_template("{spinner} {bar:20.cyan/dim} {pos}/{len}  {elapsed}  {msg}");
        let bar = ProgressBar::new(summary.total as u64)
            .with_style(look.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_position(summary.skipped as u64);
        bar.enable_steady_tick(Duration::from_millis(100));
        Self(bar)
    }

    fn advance(&self, entry: &Entry, error: Option<&Error>, summary: &Summary) {
        let Self(bar) = self;
        bar.inc(1);
        let left = summary.total as u64 - bar.position();
        let pace = bar.elapsed().div_f64((summary.succeeded + summary.failed) as f64);
        let wait = indicatif::HumanDuration(pace.mul_f64(left as f64));
        bar.set_message(format!(
            "{}, {} failed, about {wait} left",
            text::dollars(Some(summary.cost)),
            summary.failed
        ));
        let place = format!("[{}/{}] {}", bar.position(), summary.total, entry.name());
        match error {
            Some(error) => bar.suspend(|| {
                stdio::note(format!(
                    "{place} {} {}",
                    style("failed:").for_stderr().red(),
                    text::line(&error.message)
                ));
            }),
            None if bar.is_hidden() => stdio::note(format!("{place} done")),
            None => {}
        }
    }
}

impl Summary {
    fn sentence(&self) -> String {
        let others = [(self.skipped, "done earlier"), (self.failed, "failed"), (self.not_run, "left to run")];
        let others: String = others
            .iter()
            .filter(|(count, _)| *count > 0)
            .map(|(count, what)| format!(", {count} {what}"))
            .collect();
        let (cost, output) = (text::dollars(Some(self.cost)), text::line(&self.output));
        format!("{} succeeded{others}. Spent {cost}. Results: {output}", self.succeeded)
    }
}

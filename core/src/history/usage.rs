//! Totals tokens and costs. It uses the costs that the CLI recorded, and estimates the rest.

use std::{collections::BTreeMap, path::Path};

use foldhash::{HashMap, HashMapExt, HashSet};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    cost::{self, CostInterval, ModelCost},
    coverage::Coverage,
    ledger::{Ledger, Reply, distinct_replies},
    parallel,
    period::Period,
    prices::{Price, Prices, base_model_name},
    scope::{self, ScopedTranscript},
    store::Store,
};
use crate::types::{Error, Result, UsageOptions, UsageReport, UsageTotals};

/// Totals tokens and dollars: overall, and by day, project, session and model.
pub fn get_usage(options: &UsageOptions) -> Result<UsageReport> {
    let prices = Prices::new(options.prices.as_ref())?;
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let zone = match &options.time_zone {
        Some(name) => TimeZone::get(name).map_err(|cause| Error::invalid("time_zone", cause))?,
        None => TimeZone::system(),
    };
    let period = Period::new(options.since.as_deref(), options.until.as_deref(), Some(&zone))?;
    let mut problems = Vec::new();
    let project = options.project.as_deref();
    let wanted = options.session_id.as_deref();
    let (mut transcripts, mut ledgers) =
        read_ledgers(scope::transcripts(&store, project, wanted, &mut problems)?, &period);
    // A fork's inherited cost can be read only from its origin. The fork does not name its origin, so every session of
    // the same directory is read.
    if let Some(at) = wanted.and(ledgers.iter().position(Ledger::has_inherited_replies)) {
        let directory = transcripts[at].cwd.as_deref().map(Path::new);
        (transcripts, ledgers) =
            read_ledgers(scope::transcripts(&store, directory, None, &mut Vec::new())?, &period);
    }
    let is_wanted = |transcript: &ScopedTranscript| {
        wanted.is_none_or(|id| transcript.session_id.eq_ignore_ascii_case(id))
    };
    for (_, ledger) in transcripts.iter().zip(&mut ledgers).filter(|(transcript, _)| is_wanted(transcript)) {
        problems.append(&mut ledger.problems);
    }
    let files = oldest_first(&transcripts, &ledgers);
    let mut tally = Tally { period, zone, groups: HashMap::new() };
    let intervals = recorded_intervals(&store, &files);
    add_up(&store, &files, &intervals, &prices, &mut tally);

    let mut report = UsageReport { problems, ..UsageReport::default() };
    // A fixed order keeps the sums of dollars the same from run to run.
    let groups = tally.groups.into_iter().filter(|((file, ..), _)| is_wanted(files[*file].0));
    for ((file, day, model), totals) in groups.collect::<BTreeMap<_, _>>() {
        let transcript = files[file].0;
        add(&mut report.total, &totals);
        for (groups, key) in [
            (&mut report.by_day, day.map(|day| day.to_string())),
            (&mut report.by_project, transcript.cwd.clone()),
            (&mut report.by_session, Some(transcript.session_id.clone())),
            (&mut report.by_model, Some(model.into())),
        ] {
            let key = key.filter(|key| !key.is_empty()).unwrap_or_else(|| "unknown".into());
            add(groups.entry(key).or_default(), &totals);
        }
    }
    Ok(report)
}

/// A conversation's cost up to `time`, which is in milliseconds since 1970. As in the CLI's total, a fork's cost
/// includes its origin's.
pub(crate) fn cost_before(config_dir: &Path, session_id: &str, time: i64) -> Result<UsageTotals> {
    let store = Store::unchecked(Some(config_dir), None)?;
    let period = Period::new(None, None, None)?;
    let (transcripts, mut ledgers) =
        read_ledgers(scope::transcripts(&store, None, Some(session_id), &mut Vec::new())?, &period);
    for ledger in &mut ledgers {
        ledger.replies.retain(|reply| reply.time.is_none_or(|written| written < time));
    }
    let files = oldest_first(&transcripts, &ledgers);
    let mut tally = Tally { period, zone: TimeZone::UTC, groups: HashMap::new() };
    let intervals = recorded_intervals(&store, &files);
    add_up(&store, &files, &intervals, &Prices::new(None)?, &mut tally);
    let mut total = UsageTotals::default();
    for totals in tally.groups.values() {
        add(&mut total, totals);
    }
    Ok(total)
}

/// Sorts the files by when they began, so that a shared reply is counted for the origin and not for its fork.
fn oldest_first<'a>(
    transcripts: &'a [ScopedTranscript],
    ledgers: &'a [Ledger],
) -> Vec<(&'a ScopedTranscript, &'a Ledger)> {
    let mut files: Vec<_> = transcripts.iter().zip(ledgers).collect();
    files.sort_by_key(|(transcript, ledger)| (ledger.began, ledger.created, &transcript.file.path));
    files
}

/// Adds the recorded costs to the tally, and then each reply, with an estimate if no recorded cost covers it.
fn add_up<'a>(
    store: &Store,
    files: &'a [(&'a ScopedTranscript, &'a Ledger)],
    intervals: &'a [Vec<CostInterval>],
    prices: &Prices,
    tally: &mut Tally<'a>,
) {
    let ledgers: Vec<_> = files.iter().map(|(_, ledger)| *ledger).collect();
    for (file, intervals) in intervals.iter().enumerate() {
        for interval in intervals {
            for model_cost in &interval.model_costs {
                let recorded = UsageTotals { cost: Some(model_cost.dollars), ..UsageTotals::default() };
                tally.add(file, interval.time, &model_cost.model, &recorded);
            }
        }
    }
    let mut pricing = Pricing::new(files, intervals, prices, store.checkout.is_some());
    let mut replies = distinct_replies(&ledgers);
    // The latest replies come first, because a total covers the end of its interval.
    replies.reverse();
    replies.sort_by_key(|(_, reply)| std::cmp::Reverse(reply.time));
    for (file, reply) in replies {
        pricing.add_reply(file, reply, tally);
    }
}

/// Selects the transcripts that matter for the period, and reads the ledger of each.
fn read_ledgers(
    mut transcripts: Vec<ScopedTranscript>,
    period: &Period,
) -> (Vec<ScopedTranscript>, Vec<Ledger>) {
    // A file that was last written before the period has nothing in it. It is still needed if a fork inherited its
    // cost.
    let is_recent = |transcript: &ScopedTranscript| !period.begins_after(transcript.file.modified());
    let active: HashSet<_> = transcripts
        .iter()
        .filter(|transcript| is_recent(transcript))
        .map(|transcript| transcript.cwd.clone())
        .collect();
    transcripts.retain(|transcript| {
        is_recent(transcript) || !transcript.is_agent && active.contains(&transcript.cwd)
    });
    // The largest files are read first, so that no thread is still busy with a large one at the end.
    transcripts.sort_by_key(|transcript| std::cmp::Reverse(transcript.file.length));
    let ledgers = parallel::map(&transcripts, Ledger::read);
    (transcripts, ledgers)
}

/// For each file, the dollars that were recorded for it.
fn recorded_intervals(store: &Store, files: &[(&ScopedTranscript, &Ledger)]) -> Vec<Vec<CostInterval>> {
    let Some(checkout) = &store.checkout else {
        return cost::intervals(&files.iter().map(|(_, ledger)| *ledger).collect::<Vec<_>>());
    };
    // A stored transcript lacks the totals that the CLI wrote as it exited. The store's records have each turn's cost
    // instead.
    let of_transcript = |transcript: &ScopedTranscript| {
        let steps = if transcript.is_agent { Vec::new() } else { checkout.spending(&transcript.session_id) };
        let intervals = steps.into_iter().map(|step| CostInterval {
            time: Some(step.time),
            end: Some(step.time.saturating_add(1)),
            model_costs: vec![ModelCost { model: step.model, dollars: step.dollars, tokens: None }],
        });
        intervals.collect()
    };
    files.iter().map(|(transcript, _)| of_transcript(transcript)).collect()
}

/// Estimates the cost of each request that no recorded total covers.
struct Pricing<'a> {
    files: &'a [(&'a ScopedTranscript, &'a Ledger)],
    /// By file and by the index of the model in its ledger.
    prices: Vec<Vec<Option<Price>>>,
    /// For each file, the index of the file that holds its session's totals. For a subagent that is the session's file.
    totals_files: Vec<usize>,
    intervals: &'a [Vec<CostInterval>],
    coverage: Vec<Vec<Coverage>>,
    is_stored: bool,
}

impl<'a> Pricing<'a> {
    fn new(
        files: &'a [(&'a ScopedTranscript, &'a Ledger)],
        intervals: &'a [Vec<CostInterval>],
        prices: &Prices,
        is_stored: bool,
    ) -> Self {
        let mut sessions = HashMap::new();
        let mut answering_models = HashMap::<&str, HashSet<String>>::new();
        for (file, (transcript, ledger)) in files.iter().enumerate() {
            if !transcript.is_agent {
                sessions.insert(&transcript.session_id, file);
            }
            let names = ledger.models.iter().map(|model| base_model_name(model).to_owned());
            answering_models.entry(&transcript.session_id).or_default().extend(names);
        }
        let totals_file = |(file, (transcript, _)): (usize, &(&ScopedTranscript, &Ledger))| {
            sessions.get(&transcript.session_id).filter(|_| transcript.is_agent).copied().unwrap_or(file)
        };
        let coverage = files.iter().zip(intervals).map(|((transcript, _), intervals)| {
            let answering_models = &answering_models[transcript.session_id.as_str()];
            intervals
                .iter()
                .map(|interval| Coverage::new(interval, answering_models.clone(), is_stored))
                .collect()
        });
        let prices_of = |ledger: &Ledger| ledger.models.iter().map(|model| prices.of(model)).collect();
        Self {
            files,
            prices: files.iter().map(|(_, ledger)| prices_of(ledger)).collect(),
            totals_files: files.iter().enumerate().map(totals_file).collect(),
            intervals,
            coverage: coverage.collect(),
            is_stored,
        }
    }

    fn add_reply(&mut self, file: usize, reply: &Reply, tally: &mut Tally<'a>) {
        let totals_file = self.totals_files[file];
        let interval = if totals_file == file && !self.is_stored {
            reply.totals_before
        } else {
            let has_ended = |interval: &&CostInterval| interval.end.is_some() && interval.end <= reply.time;
            self.intervals[totals_file].iter().take_while(has_ended).count()
        };
        for (index, charge) in reply.charges().enumerate() {
            let model = &self.files[file].1.models[charge.model];
            let coverage = self.coverage[totals_file].get_mut(interval);
            let is_recorded = reply.cost.is_some() || coverage.is_some_and(|left| left.take(model, charge));
            let price = self.prices[file][charge.model].filter(|_| !is_recorded);
            let estimate = price.map(|price| price.cost(charge.usage, charge.billing));
            let is_advisor = index > 0;
            let totals = UsageTotals {
                input_tokens: charge.usage.input_tokens,
                output_tokens: charge.usage.output_tokens,
                cache_creation_input_tokens: charge.usage.cache_creation_input_tokens,
                cache_read_input_tokens: charge.usage.cache_read_input_tokens,
                replies: u64::from(!is_advisor),
                cost: estimate.or(reply.cost.filter(|_| !is_advisor)),
                estimated_cost: estimate,
                unpriced_replies: u64::from(!is_recorded && estimate.is_none()),
            };
            tally.add(file, reply.time, model, &totals);
        }
    }
}

/// Totals by file, day and model.
struct Tally<'a> {
    period: Period,
    zone: TimeZone,
    groups: HashMap<(usize, Option<Date>, &'a str), UsageTotals>,
}

impl<'a> Tally<'a> {
    fn add(&mut self, file: usize, time: Option<i64>, model: &'a str, more: &UsageTotals) {
        if !self.period.contains(time) {
            return;
        }
        let instant = time.and_then(|time| Timestamp::from_millisecond(time).ok());
        let day = instant.map(|instant| self.zone.to_datetime(instant).date());
        add(self.groups.entry((file, day, model)).or_default(), more);
    }
}

fn add(totals: &mut UsageTotals, more: &UsageTotals) {
    for (total, more) in [
        (&mut totals.input_tokens, more.input_tokens),
        (&mut totals.output_tokens, more.output_tokens),
        (&mut totals.cache_creation_input_tokens, more.cache_creation_input_tokens),
        (&mut totals.cache_read_input_tokens, more.cache_read_input_tokens),
        (&mut totals.replies, more.replies),
        (&mut totals.unpriced_replies, more.unpriced_replies),
    ] {
        *total = total.saturating_add(more);
    }
    for (total, more) in [(&mut totals.cost, more.cost), (&mut totals.estimated_cost, more.estimated_cost)] {
        if let Some(more) = more {
            *total.get_or_insert(0.0) += more;
        }
    }
}

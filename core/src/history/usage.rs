//! Adds up tokens and dollars: those that the CLI recorded, and an estimate for the rest.

use std::{collections::BTreeMap, path::Path};

use foldhash::{HashMap, HashMapExt, HashSet};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    cost::{self, Share, Stretch},
    coverage::Coverage,
    ledger::{Ledger, Reply, distinct},
    parallel,
    period::Period,
    prices::{Price, Prices, plain_name},
    scope::{self, Member},
    store::Store,
};
use crate::types::{Error, Result, UsageOptions, UsageReport, UsageTotals};

/// Tokens and dollars: in all, and by day, project, session and model.
pub fn get_usage(options: &UsageOptions) -> Result<UsageReport> {
    let prices = Prices::new(options.prices.as_ref())?;
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let zone = match &options.time_zone {
        Some(name) => TimeZone::get(name).map_err(|cause| Error::invalid("time_zone", cause))?,
        None => TimeZone::system(),
    };
    let period = Period::new(options.since.as_deref(), options.until.as_deref(), Some(&zone))?;
    let mut problems = Vec::new();
    let (project, wanted) = (options.project.as_deref(), options.session_id.as_deref());
    let (mut members, mut ledgers) = read(scope::members(&store, project, wanted, &mut problems)?, &period);
    // Only its origin can tell what a fork has inherited, and nothing names the origin but its directory.
    if let Some(at) = wanted.and(ledgers.iter().position(Ledger::has_inherited)) {
        let directory = members[at].cwd.as_deref().map(Path::new);
        (members, ledgers) = read(scope::members(&store, directory, None, &mut Vec::new())?, &period);
    }
    let is_wanted = |member: &Member| wanted.is_none_or(|id| member.session_id.eq_ignore_ascii_case(id));
    for (_, ledger) in members.iter().zip(&mut ledgers).filter(|(member, _)| is_wanted(member)) {
        problems.append(&mut ledger.problems);
    }
    let files = oldest_first(&members, &ledgers);
    let mut tally = Tally { period, zone, groups: HashMap::new() };
    let stretches = recorded_stretches(&store, &files);
    add_up(&store, &files, &stretches, &prices, &mut tally);

    let mut report = UsageReport { problems, ..UsageReport::default() };
    // A fixed order keeps the sums of dollars the same from run to run.
    let groups = tally.groups.into_iter().filter(|((file, ..), _)| is_wanted(files[*file].0));
    for ((file, day, model), totals) in groups.collect::<BTreeMap<_, _>>() {
        let member = files[file].0;
        add(&mut report.total, &totals);
        for (groups, key) in [
            (&mut report.by_day, day.map(|day| day.to_string())),
            (&mut report.by_project, member.cwd.clone()),
            (&mut report.by_session, Some(member.session_id.clone())),
            (&mut report.by_model, Some(model.into())),
        ] {
            let key = key.filter(|key| !key.is_empty()).unwrap_or_else(|| "unknown".into());
            add(groups.entry(key).or_default(), &totals);
        }
    }
    Ok(report)
}

/// What a conversation had cost by a time, in milliseconds since 1970. As in the CLI's total, a fork's includes its origin's.
pub(crate) fn cost_before(config_dir: &Path, session_id: &str, time: i64) -> Result<UsageTotals> {
    let store = Store::unchecked(Some(config_dir), None)?;
    let period = Period::new(None, None, None)?;
    let (members, mut ledgers) =
        read(scope::members(&store, None, Some(session_id), &mut Vec::new())?, &period);
    for ledger in &mut ledgers {
        ledger.replies.retain(|reply| reply.time.is_none_or(|written| written < time));
    }
    let files = oldest_first(&members, &ledgers);
    let mut tally = Tally { period, zone: TimeZone::UTC, groups: HashMap::new() };
    let stretches = recorded_stretches(&store, &files);
    add_up(&store, &files, &stretches, &Prices::new(None)?, &mut tally);
    let mut total = UsageTotals::default();
    for totals in tally.groups.values() {
        add(&mut total, totals);
    }
    Ok(total)
}

/// A reply belongs to the session that began first: a fork's own first entry is later than its origin's.
fn oldest_first<'a>(members: &'a [Member], ledgers: &'a [Ledger]) -> Vec<(&'a Member, &'a Ledger)> {
    let mut files: Vec<_> = members.iter().zip(ledgers).collect();
    files.sort_by_key(|(member, ledger)| (ledger.began, ledger.created, &member.file.path));
    files
}

/// Counts the dollars that were recorded, and each reply with an estimate if they do not cover it.
fn add_up<'a>(
    store: &Store,
    files: &'a [(&'a Member, &'a Ledger)],
    stretches: &'a [Vec<Stretch>],
    prices: &Prices,
    tally: &mut Tally<'a>,
) {
    let ledgers: Vec<_> = files.iter().map(|(_, ledger)| *ledger).collect();
    for (file, stretches) in stretches.iter().enumerate() {
        for stretch in stretches {
            for share in &stretch.shares {
                let recorded = UsageTotals { cost: Some(share.dollars), ..UsageTotals::default() };
                tally.add(file, stretch.time, &share.model, &recorded);
            }
        }
    }
    let mut pricing = Pricing::new(files, stretches, prices, store.checkout.is_some());
    let mut replies = distinct(&ledgers);
    // The latest first, because a total covers the end of its stretch.
    replies.reverse();
    replies.sort_by_key(|(_, reply)| std::cmp::Reverse(reply.time));
    for (file, reply) in replies {
        pricing.add_reply(file, reply, tally);
    }
}

/// The members that matter in the period, and what each has spent.
fn read(mut members: Vec<Member>, period: &Period) -> (Vec<Member>, Vec<Ledger>) {
    // An untouched file has nothing in the period. Its dollars are still needed if a fork inherited them.
    let is_recent = |member: &Member| !period.begins_after(member.file.modified());
    let active: HashSet<_> =
        members.iter().filter(|member| is_recent(member)).map(|member| member.cwd.clone()).collect();
    members.retain(|member| is_recent(member) || !member.is_agent && active.contains(&member.cwd));
    // The largest go first, so that no thread is left alone with one at the end.
    members.sort_by_key(|member| std::cmp::Reverse(member.file.length));
    let ledgers = parallel::map(&members, Ledger::read);
    (members, ledgers)
}

/// For each file, the dollars that were recorded for it.
fn recorded_stretches(store: &Store, files: &[(&Member, &Ledger)]) -> Vec<Vec<Stretch>> {
    let Some(checkout) = &store.checkout else {
        return cost::stretches(&files.iter().map(|(_, ledger)| *ledger).collect::<Vec<_>>());
    };
    // A stored transcript lacks the totals that the CLI wrote as it exited, and its records have each turn's cost.
    let of_member = |member: &Member| {
        let steps = if member.is_agent { Vec::new() } else { checkout.spending(&member.session_id) };
        let stretches = steps.into_iter().map(|step| Stretch {
            time: Some(step.time),
            end: Some(step.time.saturating_add(1)),
            shares: vec![Share { model: step.model, dollars: step.dollars, tokens: None }],
        });
        stretches.collect()
    };
    files.iter().map(|(member, _)| of_member(member)).collect()
}

/// Estimates the cost of each request that no recorded total pays for.
struct Pricing<'a> {
    files: &'a [(&'a Member, &'a Ledger)],
    /// By file and by the index of the model in its ledger.
    prices: Vec<Vec<Option<Price>>>,
    /// For each file, the one that has its session's totals. For a subagent that is another.
    recorders: Vec<usize>,
    stretches: &'a [Vec<Stretch>],
    coverage: Vec<Vec<Coverage>>,
    is_stored: bool,
}

impl<'a> Pricing<'a> {
    fn new(
        files: &'a [(&'a Member, &'a Ledger)],
        stretches: &'a [Vec<Stretch>],
        prices: &Prices,
        is_stored: bool,
    ) -> Self {
        let mut sessions = HashMap::new();
        let mut answering = HashMap::<&str, HashSet<String>>::new();
        for (file, (member, ledger)) in files.iter().enumerate() {
            if !member.is_agent {
                sessions.insert(&member.session_id, file);
            }
            let names = ledger.models.iter().map(|model| plain_name(model).to_owned());
            answering.entry(&member.session_id).or_default().extend(names);
        }
        let recorder = |(file, (member, _)): (usize, &(&Member, &Ledger))| {
            sessions.get(&member.session_id).filter(|_| member.is_agent).copied().unwrap_or(file)
        };
        let coverage = files.iter().zip(stretches).map(|((member, _), stretches)| {
            let answering = &answering[member.session_id.as_str()];
            stretches.iter().map(|stretch| Coverage::new(stretch, answering.clone(), is_stored)).collect()
        });
        let prices_of = |ledger: &Ledger| ledger.models.iter().map(|model| prices.of(model)).collect();
        Self {
            files,
            prices: files.iter().map(|(_, ledger)| prices_of(ledger)).collect(),
            recorders: files.iter().enumerate().map(recorder).collect(),
            stretches,
            coverage: coverage.collect(),
            is_stored,
        }
    }

    fn add_reply(&mut self, file: usize, reply: &Reply, tally: &mut Tally<'a>) {
        let recorder = self.recorders[file];
        let stretch = if recorder == file && !self.is_stored {
            reply.totals_before
        } else {
            let has_ended = |stretch: &&Stretch| stretch.end.is_some() && stretch.end <= reply.time;
            self.stretches[recorder].iter().take_while(has_ended).count()
        };
        for (index, charge) in reply.charges().enumerate() {
            let model = &self.files[file].1.models[charge.model];
            let coverage = self.coverage[recorder].get_mut(stretch);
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

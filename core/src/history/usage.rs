//! Adds up tokens and dollars, counting each reply once however many lines and forks repeat it.

use std::{collections::BTreeMap, path::Path};

use foldhash::{HashMap, HashMapExt, HashSet};
use jiff::{Timestamp, civil::Date, tz::TimeZone};

use super::{
    cost::{self, CostState},
    entry::{self, Entry, Key},
    parallel,
    period::Period,
    scope::{self, Member},
    store::{Problems, Store},
    transcript::Damage,
};
use crate::{
    json::Text,
    types::{Error, Result, Usage, UsageOptions, UsageReport, UsageTotals},
};

/// Tokens and recorded dollars: in all, and by day, project, session and model.
pub fn get_usage(options: &UsageOptions) -> Result<UsageReport> {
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
    // A reply belongs to the session that began first: a fork's own first entry is later than its origin's.
    let mut files: Vec<_> = members.iter().zip(&ledgers).collect();
    files.sort_by_key(|(member, ledger)| (ledger.began, ledger.created, &member.file.path));

    let mut tally = Tally { period, zone, groups: HashMap::new() };
    for (file, reply) in distinct(files.iter().map(|(_, ledger)| *ledger)) {
        let (model, tokens) = (&files[file].1.models[reply.model], Some(reply.usage));
        tally.add(file, reply.time, model, tokens, reply.cost);
    }
    // A stored transcript lacks the totals that the CLI wrote as it exited, and its records have each turn's cost.
    let stored: Vec<_> = (store.checkout.iter())
        .flat_map(|checkout| {
            let sessions = files.iter().enumerate().filter(|(_, (member, _))| !member.is_agent);
            sessions.map(|(file, (member, _))| (file, checkout.spending(&member.session_id)))
        })
        .collect();
    for (file, steps) in &stored {
        steps
            .iter()
            .for_each(|step| tally.add(*file, Some(step.time), &step.model, None, Some(step.dollars)));
    }
    let ledgers = files.iter().map(|(_, ledger)| *ledger).filter(|_| store.checkout.is_none());
    for spent in cost::increments(&ledgers.collect::<Vec<_>>()) {
        tally.add(spent.file, spent.time, spent.model, None, Some(spent.dollars));
    }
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

pub(super) struct Reply {
    pub id: Key,
    request: Option<Key>,
    /// Without a request id, the uuid of its first line tells replies apart that share an id.
    /// It is absent in a fork that gave its lines new uuids.
    origin: Option<Key>,
    usage: Usage,
    cost: Option<f64>,
    time: Option<i64>,
    model: usize,
}

/// What one file spent.
#[derive(Default)]
pub(super) struct Ledger {
    pub replies: Vec<Reply>,
    pub costs: Vec<CostState>,
    models: Vec<String>,
    began: Option<i64>,
    created: Option<std::time::SystemTime>,
    problems: Problems,
}

impl Ledger {
    fn has_inherited(&self) -> bool {
        self.replies.iter().any(|reply| reply.time.zip(self.began).is_some_and(|(time, began)| time < began))
    }

    fn read(member: &Member) -> Self {
        let mut ledger = Self::default();
        let Some(transcript) = member.file.open_or_note(&mut ledger.problems) else { return ledger };
        let (mut damage, mut positions, mut last) = (Damage::default(), HashMap::new(), None::<usize>);
        transcript.each_entry(0..transcript.length, &mut damage, |_, entry| {
            ledger.began = ledger.began.or_else(|| entry.time());
            match entry.kind {
                "assistant" => last = ledger.add(entry, &mut positions).or(last),
                "cost-state" => {
                    let reply = last.map(|at| &ledger.replies[at]);
                    let time = reply.and_then(|reply| reply.time).or(ledger.began);
                    ledger.costs.extend(CostState::new(entry, reply.map(|reply| reply.id), time));
                }
                _ => {}
            }
        });
        ledger.created = member.file.path.metadata().and_then(|metadata| metadata.created()).ok();
        ledger.problems = transcript.report(damage);
        ledger
    }

    fn add(&mut self, entry: &Entry, positions: &mut HashMap<(Key, Option<Key>), usize>) -> Option<usize> {
        let (usage, id) = (entry.usage?, Key::from(entry.message_id.or(entry.uuid)?));
        let request = entry.request_id.map(Key::from);
        let position = *positions.entry((id, request)).or_insert(self.replies.len());
        if let Some(reply) = self.replies.get_mut(position) {
            if entry::size(usage) > entry::size(reply.usage) {
                (reply.usage, reply.cost) = (usage, entry.cost.or(reply.cost));
            }
            return Some(position);
        }
        let name = entry.model.map_or("", Text::plain);
        let model = self.models.iter().rposition(|model| model == name).unwrap_or_else(|| {
            self.models.push(name.into());
            self.models.len() - 1
        });
        let origin = entry.uuid.filter(|_| request.is_none() && !entry.is_forked).map(Key::from);
        self.replies.push(Reply { id, request, origin, usage, cost: entry.cost, time: entry.time(), model });
        Some(position)
    }
}

/// Each reply's largest copy, with the position of the first file that has it.
fn distinct<'a>(ledgers: impl Iterator<Item = &'a Ledger>) -> Vec<(usize, &'a Reply)> {
    let (mut replies, mut positions) = (Vec::<(usize, &Reply)>::new(), HashMap::new());
    for (file, ledger) in ledgers.enumerate() {
        // Replies that the CLI made up, and those that a fork kept through a compaction, have no tokens.
        for reply in ledger.replies.iter().filter(|reply| entry::size(reply.usage) > 0) {
            let position = *positions.entry((reply.id, reply.request, reply.origin)).or_insert(replies.len());
            match replies.get_mut(position) {
                Some(known) if entry::size(reply.usage) > entry::size(known.1.usage) => {
                    *known = (file, reply)
                }
                Some(_) => {}
                None => replies.push((file, reply)),
            }
        }
    }
    let originals: HashSet<_> =
        replies.iter().filter_map(|(_, reply)| reply.origin.and(Some(reply.id))).collect();
    replies.retain(|(_, reply)| reply.request.or(reply.origin).is_some() || !originals.contains(&reply.id));
    replies
}

/// Totals by file, day and model.
struct Tally<'a> {
    period: Period,
    zone: TimeZone,
    groups: HashMap<(usize, Option<Date>, &'a str), UsageTotals>,
}

impl<'a> Tally<'a> {
    fn add(
        &mut self,
        file: usize,
        time: Option<i64>,
        model: &'a str,
        tokens: Option<Usage>,
        cost: Option<f64>,
    ) {
        if !self.period.contains(time) {
            return;
        }
        let instant = time.and_then(|time| Timestamp::from_millisecond(time).ok());
        let day = instant.map(|instant| self.zone.to_datetime(instant).date());
        let Usage { input_tokens, output_tokens, cache_creation_input_tokens, cache_read_input_tokens } =
            tokens.unwrap_or_default();
        let replies = u64::from(tokens.is_some());
        let more = UsageTotals {
            input_tokens,
            output_tokens,
            cache_creation_input_tokens,
            cache_read_input_tokens,
            replies,
            cost,
        };
        add(self.groups.entry((file, day, model)).or_default(), &more);
    }
}

fn add(totals: &mut UsageTotals, more: &UsageTotals) {
    for (total, more) in [
        (&mut totals.input_tokens, more.input_tokens),
        (&mut totals.output_tokens, more.output_tokens),
        (&mut totals.cache_creation_input_tokens, more.cache_creation_input_tokens),
        (&mut totals.cache_read_input_tokens, more.cache_read_input_tokens),
        (&mut totals.replies, more.replies),
    ] {
        *total = total.saturating_add(more);
    }
    totals.cost = more.cost.map(|more| more + totals.cost.unwrap_or(0.0)).or(totals.cost);
}

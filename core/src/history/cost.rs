//! Turns the running totals that the CLI records into what each stretch of a session cost.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    entry::{Entry, Key},
    ledger::Ledger,
    prices::{listed, plain_name},
};
use crate::encoding::json::{self, Cursor};

/// Below this, a difference between two totals is rounding.
const ROUNDING: f64 = 1e-9;

const TOKEN_KEYS: [&str; 4] =
    ["inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"];

/// Input, output, cache writes and cache reads.
pub(super) type Tokens = [u64; 4];

/// A running total, which the CLI writes as it exits.
pub(super) struct CostState {
    total: f64,
    by_model: Vec<Share>,
    is_guess: bool,
    /// When the count began. A resume and a fork both carry it on.
    started: Option<Key>,
    /// The reply before it, which also gives it a time.
    after: Option<Key>,
    time: Option<i64>,
    /// The time of the next entry that has one.
    pub resumed: Option<i64>,
}

/// One model's part of a total or of a stretch.
#[derive(Clone)]
pub(super) struct Share {
    pub model: String,
    pub dollars: f64,
    pub tokens: Option<Tokens>,
}

/// What one running total adds to the one before it.
pub(super) struct Stretch {
    pub time: Option<i64>,
    /// When the next stretch began.
    pub end: Option<i64>,
    pub shares: Vec<Share>,
}

/// Whether a `cost-state` entry includes a model that the CLI had no price for, and charged as another.
pub(super) fn is_guess(entry: &Entry) -> bool {
    json::member(entry.raw, "hasUnknownModelCost") == Some("true")
}

impl CostState {
    pub fn new(entry: &Entry, after: Option<Key>, time: Option<i64>) -> Option<Self> {
        let mut by_model = Vec::new();
        let _ = Cursor::new(json::member(entry.raw, "modelUsage").unwrap_or("{}")).object(|cursor, model| {
            by_model.extend(Share::read(model, cursor.raw()?));
            Ok(())
        });
        Some(Self {
            total: json::member(entry.raw, "totalCostUSD")?.parse().ok()?,
            by_model,
            is_guess: is_guess(entry),
            started: json::member(entry.raw, "startTime").map(Key::of),
            after,
            time,
            resumed: None,
        })
    }

    fn since(&self, base: Option<&Self>) -> Stretch {
        let mut shares = self.by_model.clone();
        for share in &mut shares {
            if let Some(earlier) =
                base.and_then(|base| base.by_model.iter().find(|old| old.model == share.model))
            {
                share.subtract(earlier);
            }
        }
        let by_model: f64 = shares.iter().map(|share| share.dollars).sum();
        let rest = self.total - base.map_or(0.0, |base| base.total) - by_model;
        if self.is_guess {
            shares.retain(|share| listed(plain_name(&share.model)).is_some());
        } else if rest.abs() > ROUNDING {
            shares.push(Share { model: String::new(), dollars: rest, tokens: None });
        }
        Stretch { time: self.time, end: self.resumed, shares }
    }
}

impl Share {
    fn read(model: &str, object: &str) -> Option<Self> {
        let counts = TOKEN_KEYS.map(|key| json::member(object, key)?.parse::<u64>().ok());
        Some(Self {
            model: model.into(),
            dollars: json::member(object, "costUSD")?.parse().ok()?,
            tokens: counts.iter().any(Option::is_some).then(|| counts.map(Option::unwrap_or_default)),
        })
    }

    fn subtract(&mut self, earlier: &Self) {
        self.dollars -= earlier.dollars;
        for (count, before) in self.tokens.iter_mut().flatten().zip(earlier.tokens.unwrap_or_default()) {
            *count = count.saturating_sub(before);
        }
    }
}

/// For each ledger, a stretch for each of its totals. They must be in the order in which their sessions began.
pub(super) fn stretches(ledgers: &[&Ledger]) -> Vec<Vec<Stretch>> {
    let mut earlier_files = HashMap::<Option<Key>, Vec<&CostState>>::new();
    let mut by_file = Vec::new();
    for ledger in ledgers {
        let mut previous = inherited(ledger, &earlier_files);
        let mut stretches = Vec::new();
        for state in &ledger.costs {
            // A total that falls, or a new start, means that the count began again.
            let base = previous.filter(|base| base.started == state.started && base.total <= state.total);
            stretches.push(state.since(base));
            previous = Some(state);
            earlier_files.entry(state.started).or_default().push(state);
        }
        by_file.push(stretches);
    }
    by_file
}

/// A fork starts from the total that its origin had after the last reply that they share.
fn inherited<'a>(
    ledger: &Ledger,
    earlier_files: &HashMap<Option<Key>, Vec<&'a CostState>>,
) -> Option<&'a CostState> {
    let first = ledger.costs.first()?;
    let relatives = earlier_files.get(&first.started)?;
    let replies: HashSet<_> = ledger.replies.iter().map(|reply| reply.id).collect();
    let shared = relatives.iter().filter(|state| state.after.is_some_and(|reply| replies.contains(&reply)));
    shared.filter(|state| state.total <= first.total).max_by(|a, b| a.total.total_cmp(&b.total)).copied()
}

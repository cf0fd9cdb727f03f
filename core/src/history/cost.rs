//! Converts the running totals that the CLI records into the cost of each interval between two totals.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    entry::{Entry, Key},
    ledger::Ledger,
    prices::{base_model_name, listed},
};
use crate::encoding::json::{self, Cursor};

/// A difference between two totals that is smaller than this is a rounding error.
const ROUNDING_ERROR: f64 = 1e-9;

const TOKEN_KEYS: [&str; 4] =
    ["inputTokens", "outputTokens", "cacheCreationInputTokens", "cacheReadInputTokens"];

/// Token counts, in the order of `TOKEN_KEYS`.
pub(super) type Tokens = [u64; 4];

/// A running total, which the CLI writes as it exits.
pub(super) struct CostState {
    total: f64,
    by_model: Vec<ModelCost>,
    is_guess: bool,
    /// When the CLI began counting. A resume and a fork both keep this value.
    started: Option<Key>,
    /// The last reply before the total. The total takes its time from that reply.
    last_reply: Option<Key>,
    time: Option<i64>,
    /// The time of the next entry that has one.
    pub resumed: Option<i64>,
}

/// One model's part of a total or of an interval.
#[derive(Clone)]
pub(super) struct ModelCost {
    pub model: String,
    pub dollars: f64,
    pub tokens: Option<Tokens>,
}

/// What one running total adds to the one before it.
pub(super) struct CostInterval {
    pub time: Option<i64>,
    /// When the next interval began.
    pub end: Option<i64>,
    pub model_costs: Vec<ModelCost>,
}

/// Whether a `cost-state` entry includes a model whose price the CLI did not know, and so guessed.
pub(super) fn is_guess(entry: &Entry) -> bool {
    json::member(entry.raw, "hasUnknownModelCost") == Some("true")
}

impl CostState {
    pub fn new(entry: &Entry, last_reply: Option<Key>, time: Option<i64>) -> Option<Self> {
        let mut by_model = Vec::new();
        let _ = Cursor::new(json::member(entry.raw, "modelUsage").unwrap_or("{}")).object(|cursor, model| {
            by_model.extend(ModelCost::read(model, cursor.raw()?));
            Ok(())
        });
        Some(Self {
            total: json::member(entry.raw, "totalCostUSD")?.parse().ok()?,
            by_model,
            is_guess: is_guess(entry),
            started: json::member(entry.raw, "startTime").map(Key::of),
            last_reply,
            time,
            resumed: None,
        })
    }

    fn interval_since(&self, base: Option<&Self>) -> CostInterval {
        let mut model_costs = self.by_model.clone();
        for model_cost in &mut model_costs {
            if let Some(earlier) =
                base.and_then(|base| base.by_model.iter().find(|old| old.model == model_cost.model))
            {
                model_cost.subtract(earlier);
            }
        }
        let by_model: f64 = model_costs.iter().map(|model_cost| model_cost.dollars).sum();
        let unattributed = self.total - base.map_or(0.0, |base| base.total) - by_model;
        if self.is_guess {
            model_costs.retain(|model_cost| listed(base_model_name(&model_cost.model)).is_some());
        } else if unattributed.abs() > ROUNDING_ERROR {
            model_costs.push(ModelCost { model: String::new(), dollars: unattributed, tokens: None });
        }
        CostInterval { time: self.time, end: self.resumed, model_costs }
    }
}

impl ModelCost {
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

/// The intervals of each ledger, one for each of its totals. The ledgers must be sorted by when their sessions began.
pub(super) fn intervals(ledgers: &[&Ledger]) -> Vec<Vec<CostInterval>> {
    let mut earlier_files = HashMap::<Option<Key>, Vec<&CostState>>::new();
    let mut by_file = Vec::new();
    for ledger in ledgers {
        let mut previous = inherited_total(ledger, &earlier_files);
        let mut intervals = Vec::new();
        for state in &ledger.costs {
            // If the total has fallen or has a new start time, the CLI began counting again from zero.
            let base = previous.filter(|base| base.started == state.started && base.total <= state.total);
            intervals.push(state.interval_since(base));
            previous = Some(state);
            earlier_files.entry(state.started).or_default().push(state);
        }
        by_file.push(intervals);
    }
    by_file
}

/// The total that a fork starts from, which is its origin's total after the last reply that they share.
fn inherited_total<'a>(
    ledger: &Ledger,
    earlier_files: &HashMap<Option<Key>, Vec<&'a CostState>>,
) -> Option<&'a CostState> {
    let first = ledger.costs.first()?;
    let same_count = earlier_files.get(&first.started)?;
    let replies: HashSet<_> = ledger.replies.iter().map(|reply| reply.id).collect();
    let shared =
        same_count.iter().filter(|state| state.last_reply.is_some_and(|reply| replies.contains(&reply)));
    shared.filter(|state| state.total <= first.total).max_by(|a, b| a.total.total_cmp(&b.total)).copied()
}

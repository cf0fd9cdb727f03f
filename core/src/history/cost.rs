//! Turns the running totals that the CLI records into what each stretch of a session cost.

use foldhash::{HashMap, HashMapExt, HashSet};

use super::{
    entry::{Entry, Key},
    usage::Ledger,
};
use crate::json::{self, Cursor};

/// Below this, a difference between two totals is rounding.
const ROUNDING: f64 = 1e-9;

pub(super) struct CostState {
    total: f64,
    by_model: Vec<(String, f64)>,
    /// When the count began. A resume and a fork both carry it on.
    started: Option<Key>,
    /// The reply before it, which also gives it a time.
    after: Option<Key>,
    time: Option<i64>,
}

pub(super) struct Spent<'a> {
    pub file: usize,
    pub time: Option<i64>,
    pub model: &'a str,
    pub dollars: f64,
}

impl CostState {
    pub fn new(entry: &Entry, after: Option<Key>, time: Option<i64>) -> Option<Self> {
        let dollars = |object, key| json::member(object, key)?.parse::<f64>().ok();
        let mut by_model = Vec::new();
        let _ = Cursor::new(json::member(entry.raw, "modelUsage").unwrap_or("{}")).object(|cursor, model| {
            by_model.extend(dollars(cursor.raw()?, "costUSD").map(|cost| (model.to_owned(), cost)));
            Ok(())
        });
        let started = json::member(entry.raw, "startTime").map(Key::of);
        Some(Self { total: dollars(entry.raw, "totalCostUSD")?, by_model, started, after, time })
    }

    fn of_model(&self, model: &str) -> f64 {
        self.by_model.iter().find(|(name, _)| name == model).map_or(0.0, |(_, cost)| *cost)
    }
}

/// The ledgers must be in the order in which their sessions began.
pub(super) fn increments<'a>(ledgers: &[&'a Ledger]) -> Vec<Spent<'a>> {
    let (mut spent, mut earlier_files) = (Vec::new(), HashMap::<Option<Key>, Vec<&CostState>>::new());
    for (file, ledger) in ledgers.iter().enumerate() {
        let Some(first) = ledger.costs.first() else { continue };
        // A fork starts from the total that its origin had after the last reply that they share.
        let mut previous = earlier_files.get(&first.started).and_then(|relatives| {
            let replies: HashSet<_> = ledger.replies.iter().map(|reply| reply.id).collect();
            let shared =
                relatives.iter().filter(|state| state.after.is_some_and(|reply| replies.contains(&reply)));
            shared
                .filter(|state| state.total <= first.total)
                .max_by(|a, b| a.total.total_cmp(&b.total))
                .copied()
        });
        for state in &ledger.costs {
            // A total that falls, or a new start, means that the count began again.
            let base = previous.filter(|base| base.started == state.started && base.total <= state.total);
            let mut rest = state.total - base.map_or(0.0, |base| base.total);
            for (model, cost) in &state.by_model {
                let dollars = cost - base.map_or(0.0, |base| base.of_model(model));
                rest -= dollars;
                spent.push(Spent { file, time: state.time, model, dollars });
            }
            if rest.abs() > ROUNDING {
                spent.push(Spent { file, time: state.time, model: "", dollars: rest });
            }
            previous = Some(state);
        }
        ledger.costs.iter().for_each(|state| earlier_files.entry(state.started).or_default().push(state));
    }
    spent
}

//! A conversation's total cost. A CLI that is killed records none, so the next process counts from too low a figure.

use std::path::PathBuf;

use super::Conversation;
use crate::{history::cost_before, launch::Launch, system::runtime::off_thread, types::*};

/// Two sums of the same costs can differ by this much.
const ROUNDING: f64 = 1e-9;

/// The total that the latest turn reported.
#[derive(Clone, Default)]
pub(in crate::client) struct TotalCost {
    session_id: String,
    dollars: Option<f64>,
    is_estimate: bool,
}

impl TotalCost {
    /// Raises the next turn's `session_cost` if the CLI has lost count. Gives the total after that turn.
    pub fn carry_over(&self, result: &mut QueryResult) -> Self {
        let before = self.dollars.filter(|_| self.session_id.eq_ignore_ascii_case(&result.session_id));
        let expected = before.map(|before| before + result.cost.unwrap_or_default());
        if let Some((reported, expected)) = result.session_cost.zip(expected)
            && reported + ROUNDING < expected
        {
            result.session_cost = Some(expected);
            result.session_cost_is_estimate = self.is_estimate;
        }
        if result.session_id.is_empty() {
            return self.clone();
        }
        Self {
            session_id: result.session_id.clone(),
            dollars: result.session_cost.or(expected),
            is_estimate: self.is_estimate && before.is_some(),
        }
    }
}

/// What a transcript says that its conversation had cost before this handle's first turn.
pub(in crate::client) struct StoredCost {
    session_id: String,
    is_fork: bool,
    totals: UsageTotals,
}

impl StoredCost {
    pub fn total_before(self, result: &QueryResult) -> TotalCost {
        // A fork has a new id and its origin's cost. After `/clear` there is a new id and no cost.
        let is_inherited = self.is_fork && result.num_turns > 0;
        TotalCost {
            session_id: if is_inherited { result.session_id.clone() } else { self.session_id },
            dollars: self.totals.cost,
            is_estimate: self.totals.estimated_cost.is_some(),
        }
    }
}

impl Conversation {
    /// Starts to read the stored cost if this handle knows no total yet. The turn runs meanwhile.
    pub(in crate::client) fn read_stored_cost(
        &self,
        launch: &Launch,
        options: &Options,
    ) -> impl Future<Output = Option<StoredCost>> + use<> {
        let reading = self.unread_transcript(launch, options).map(|(directory, session_id)| {
            let now = jiff::Timestamp::now().as_millisecond();
            let is_fork = on(options.fork);
            off_thread(move || {
                let totals = cost_before(&directory, &session_id, now).ok()?;
                Some(StoredCost { session_id, is_fork, totals })
            })
        });
        async move { reading?.await }
    }

    fn unread_transcript(&self, launch: &Launch, options: &Options) -> Option<(PathBuf, String)> {
        // A session store keeps the total itself.
        let is_needed = options.resumes() && options.session_store.is_none() && options.executor.is_none();
        if !is_needed || !self.snapshot.borrow().total_cost.session_id.is_empty() {
            return None;
        }
        launch.transcript_directory(options).zip(options.resumed_id().or_else(|| self.session_id()))
    }
}

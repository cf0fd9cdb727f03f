//! Dollars shared by everything that one client runs.

use parking_lot::Mutex;
use tokio::sync::Notify;

use crate::types::{BudgetStatus, Error, Failure, Result};

/// Until a turn has ended, each is assumed to cost this share of the budget.
const FIRST_ESTIMATE: f64 = 0.25;

#[derive(Default)]
pub(super) struct Budget {
    pub limit: Option<f64>,
    ledger: Mutex<Ledger>,
    settled: Notify,
    line: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Ledger {
    spent: f64,
    reserved: f64,
    running: usize,
    dearest_turn: Option<f64>,
}

pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    amount: f64,
}

impl Budget {
    pub fn new(limit: Option<f64>) -> Self {
        Self { limit, ..Self::default() }
    }

    pub fn status(&self) -> BudgetStatus {
        let Ledger { spent, reserved, .. } = *self.ledger.lock();
        let overshoot = self.limit.map_or(0.0, |limit| (spent - limit).max(0.0));
        BudgetStatus { limit: self.limit, spent, reserved, overshoot }
    }

    pub fn check(&self) -> Result<()> {
        self.left(&self.ledger.lock()).map(drop)
    }

    fn left(&self, ledger: &Ledger) -> Result<f64> {
        let (limit, spent) = (self.limit.unwrap_or(f64::INFINITY), ledger.spent);
        if spent < limit {
            return Ok(limit - spent);
        }
        let message =
            format!("the budget of ${limit} is used up: ${spent:.4} spent, ${:.4} over", spent - limit);
        Err(Error::Limit(Failure::new(message)).with(|failure| failure.field = Some("budget".into())))
    }

    pub fn spend(&self, cost: f64) {
        self.ledger.lock().spent += cost;
    }

    /// Waits until a turn that may cost `cap` fits beside the running ones. One that they wait for does not wait.
    pub async fn reserve(&self, cap: Option<f64>, is_awaited: bool) -> Result<Reservation<'_>> {
        let _first_in_line = if is_awaited { None } else { Some(self.line.lock().await) };
        loop {
            let settled = self.settled.notified();
            if let Some(reservation) = self.try_reserve(cap, is_awaited)? {
                return Ok(reservation);
            }
            settled.await;
        }
    }

    fn try_reserve(&self, cap: Option<f64>, is_awaited: bool) -> Result<Option<Reservation<'_>>> {
        let mut ledger = self.ledger.lock();
        let mut amount = 0.0;
        if let Some(limit) = self.limit {
            let left = self.left(&ledger)?;
            amount = cap.or(ledger.dearest_turn).unwrap_or(limit * FIRST_ESTIMATE).min(left);
            if ledger.running > 0 && !is_awaited && ledger.reserved + amount > left {
                return Ok(None);
            }
        }
        ledger.reserved += amount;
        ledger.running += 1;
        Ok(Some(Reservation { budget: self, amount }))
    }
}

impl Reservation<'_> {
    /// A turn of unknown cost counts as what was set aside for it.
    pub fn settle(self, cost: Option<f64>) {
        let mut ledger = self.budget.ledger.lock();
        ledger.spent += cost.unwrap_or(self.amount);
        if let Some(cost) = cost.filter(|cost| *cost > 0.0) {
            ledger.dearest_turn = Some(ledger.dearest_turn.unwrap_or_default().max(cost));
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        let mut ledger = self.budget.ledger.lock();
        ledger.running -= 1;
        ledger.reserved = if ledger.running == 0 { 0.0 } else { ledger.reserved - self.amount };
        self.budget.settled.notify_waiters();
    }
}

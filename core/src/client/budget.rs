//! Dollars shared by everything that one client runs.

use std::{convert::Infallible, time::Duration};

use parking_lot::Mutex;
use tokio::sync::Notify;

use super::pricing::UnpricedModels;
use crate::{
    driver::{DriverHandle, Respondent},
    protocol::Outcome,
    types::{BudgetStatus, Error, Failure, Options, Result},
};

/// Until a turn has ended, each is assumed to cost this share of the budget.
const FIRST_ESTIMATE: f64 = 0.25;
/// A permission callback that takes longer than this is taken to be asking a person.
const SLOW_CALLBACK: Duration = Duration::from_millis(500);

#[derive(Default)]
pub(super) struct Budget {
    pub limit: Option<f64>,
    ledger: Mutex<Ledger>,
    released: Notify,
    unpriced: UnpricedModels,
    /// Turns wait here in order, and only the first is woken when there may be room.
    queue: tokio::sync::Mutex<()>,
}

#[derive(Default)]
struct Ledger {
    spent: f64,
    reserved: f64,
    reservations: usize,
    highest_cost: Option<f64>,
}

pub(super) struct Reservation<'a> {
    budget: &'a Budget,
    amount: f64,
    is_held: bool,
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

    /// Fails if the budget is used up.
    pub fn check(&self) -> Result<()> {
        let spent = self.ledger.lock().spent;
        let Some(limit) = self.limit.filter(|limit| spent >= *limit) else { return Ok(()) };
        let message =
            format!("the budget of ${limit} is used up: ${spent:.4} spent, ${:.4} over", spent - limit);
        Err(Error::Limit(Failure::new(message)).with(|failure| failure.field = Some("budget".into())))
    }

    /// Fails if the process's model is known to have no price.
    pub async fn check_model(&self, driver: &DriverHandle, options: &Options) -> Result<()> {
        match self.limit {
            Some(_) => self.unpriced.check_model(driver, options).await,
            None => Ok(()),
        }
    }

    pub fn spend(&self, cost: f64) {
        self.ledger.lock().spent += cost;
    }

    /// What to set aside for a turn that may cost `cap`, and whether that fits beside the running turns.
    fn estimate(&self, cap: Option<f64>) -> (f64, bool) {
        let Some(limit) = self.limit else { return (0.0, true) };
        let ledger = self.ledger.lock();
        let left = limit - ledger.spent;
        let amount = cap.or(ledger.highest_cost).unwrap_or(limit * FIRST_ESTIMATE).min(left);
        (amount, left <= 0.0 || ledger.reservations == 0 || ledger.reserved + amount <= left)
    }

    /// Waits until the turn fits.
    pub async fn reserve(&self, cap: Option<f64>) -> Result<Reservation<'_>> {
        let _first_in_queue = self.queue.lock().await;
        loop {
            let released = self.released.notified();
            let (_, fits) = self.estimate(cap);
            if fits {
                return self.reserve_now(cap);
            }
            released.await;
        }
    }

    /// Reserves whether or not the turn fits.
    pub fn reserve_now(&self, cap: Option<f64>) -> Result<Reservation<'_>> {
        self.check()?;
        let (amount, _) = self.estimate(cap);
        let mut reservation = Reservation { budget: self, amount, is_held: false };
        reservation.hold();
        Ok(reservation)
    }
}

impl Reservation<'_> {
    fn hold(&mut self) {
        if !std::mem::replace(&mut self.is_held, true) {
            let mut ledger = self.budget.ledger.lock();
            ledger.reserved += self.amount;
            ledger.reservations += 1;
        }
    }

    fn release(&mut self) {
        if std::mem::take(&mut self.is_held) {
            let mut ledger = self.budget.ledger.lock();
            ledger.reservations -= 1;
            // Setting it to zero keeps rounding errors from piling up.
            ledger.reserved = if ledger.reservations == 0 { 0.0 } else { ledger.reserved - self.amount };
            self.budget.released.notify_waiters();
        }
    }

    /// Gives the reservation back whenever the CLI waits for a person, who may take hours.
    pub async fn pause_for_people(&mut self, driver: &DriverHandle) -> Infallible {
        if self.budget.limit.is_none() {
            return std::future::pending().await;
        }
        let mut respondent = Respondent::Program;
        loop {
            let mut next = std::pin::pin!(driver.next_respondent(respondent));
            match respondent {
                Respondent::Program => self.hold(),
                Respondent::Person => self.release(),
                Respondent::PermissionCallback => {
                    match tokio::time::timeout(SLOW_CALLBACK, &mut next).await {
                        Ok(answered) => {
                            respondent = answered;
                            continue;
                        }
                        Err(_) => self.release(),
                    }
                }
            }
            respondent = next.await;
        }
    }

    /// A turn of unknown cost counts as what was set aside for it. One on a model with no price fails.
    pub fn settle(self, outcome: &mut Outcome) {
        let guess = self.budget.limit.and_then(|_| self.budget.unpriced.check_outcome(outcome));
        let cost = outcome.result.cost.or(guess);
        let mut ledger = self.budget.ledger.lock();
        ledger.spent += cost.unwrap_or(self.amount);
        if let Some(cost) = cost.filter(|cost| *cost > 0.0) {
            ledger.highest_cost = Some(ledger.highest_cost.unwrap_or_default().max(cost));
        }
    }
}

impl Drop for Reservation<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

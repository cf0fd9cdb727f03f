//! Which kinds of call a client has had lately, and how many of each came at once.

use std::{collections::VecDeque, time::Duration};

use tokio::time::Instant;

use crate::driver::Start;

const REMEMBERED_KINDS: usize = 8;
const REMEMBERED_CALLS: usize = 64;
/// Calls this close together cannot be the steps of one loop, and arrive before a used spare has been replaced.
const BURST: Duration = Duration::from_millis(50);
const MEMORY: Duration = Duration::from_secs(60);

/// The most recent kind comes first.
#[derive(Default)]
pub(super) struct Demand(VecDeque<Kind>);

struct Kind {
    spare: Start,
    /// In the order in which they reached the pool.
    calls: VecDeque<Instant>,
    is_repeated: bool,
}

impl Demand {
    pub fn note(&mut self, spare: &Start, called: Instant) {
        let known =
            self.0.iter().position(|kind| kind.spare == *spare).and_then(|index| self.0.remove(index));
        let mut kind = match known {
            Some(kind) => Kind { is_repeated: true, ..kind },
            None => Kind { spare: spare.clone(), calls: VecDeque::new(), is_repeated: false },
        };
        kind.calls.retain(|call| called - *call < MEMORY);
        if kind.calls.len() == REMEMBERED_CALLS {
            kind.calls.pop_front();
        }
        kind.calls.push_back(called);
        self.0.push_front(kind);
        self.0.truncate(REMEMBERED_KINDS);
    }

    fn find(&self, spare: &Start) -> Option<&Kind> {
        self.0.iter().find(|kind| kind.spare == *spare)
    }

    pub fn is_repeated(&self, spare: &Start) -> bool {
        self.find(spare).is_some_and(|kind| kind.is_repeated)
    }

    /// The size of the largest recent burst of such calls.
    pub fn largest_burst(&self, spare: &Start) -> usize {
        let Some(Kind { calls, .. }) = self.find(spare) else { return 0 };
        let burst_from =
            |first: &Instant| calls.iter().filter(|call| (*first..*first + BURST).contains(call)).count();
        calls.iter().map(burst_from).max().unwrap_or_default()
    }
}

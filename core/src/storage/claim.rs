//! The right to run a turn. A claim is a record like any other, so whoever creates the next number has it.
//!
//! Clocks decide only when a claim may be taken over. Its holder then finds its next number taken, and stops.

use std::time::{Duration, Instant};

use super::{
    Mirror, Note,
    record::{Claim, Record, TRANSCRIPT, now},
};
use crate::types::*;

/// The claim that a writer asks for.
#[derive(Clone)]
pub(super) struct Terms {
    pub duration: Duration,
    /// The hash of the turn's `turn_key`.
    pub turn: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claiming {
    Claimed,
    /// Another writer holds the claim.
    Busy,
    /// The files here, or the process that has read them, are out of date.
    Moved,
}

/// What came of reading the next record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Next {
    Absent,
    Passed,
    /// It has another writer's changes, which only a load can apply.
    Changes,
}

impl Mirror {
    pub(super) fn holds_claim(&self) -> bool {
        self.position.claim.as_ref().is_some_and(|claim| claim.holder == self.writer)
    }

    pub(super) fn has_lost_claim(&self) -> bool {
        matches!(self.defect, Some(Error::SessionBusy(_) | Error::SessionNotFound(_)))
    }

    /// A claim is renewed after a third of its time, so that one renewal can fail.
    pub(super) fn needs_renewal(&self) -> bool {
        let is_due = |claim: &Claim| now().abs_diff(claim.time) > claim.duration / 3;
        !self.holds_claim() || self.position.claim.as_ref().is_some_and(is_due)
    }

    pub(super) fn new_claim(&self, terms: &Terms) -> Claim {
        let duration = u64::try_from(terms.duration.as_millis()).unwrap_or(u64::MAX);
        Claim { holder: self.writer.clone(), time: now(), duration, turn: terms.turn.clone() }
    }

    /// Whether another writer has a claim that has not expired. A claim from a clock that is ahead expires all the same.
    pub(super) fn is_claimed_by_another(&mut self) -> bool {
        let Some(claim) = self.position.claim.as_ref().filter(|claim| claim.holder != self.writer) else {
            return false;
        };
        self.seen_claim.take_if(|(seen, _)| seen != claim);
        let (_, first_seen) = self.seen_claim.get_or_insert_with(|| (claim.clone(), Instant::now()));
        now() < claim.time.saturating_add_unsigned(claim.duration)
            && first_seen.elapsed() < Duration::from_millis(claim.duration)
    }

    pub(super) fn try_claim(&mut self, terms: &Terms) -> Result<Claiming> {
        if self.is_out_of_step()? {
            return Ok(Claiming::Moved);
        }
        loop {
            let claim = self.position.claim.as_ref();
            let is_same_turn = terms.turn.is_some() && claim.is_some_and(|claim| claim.turn == terms.turn);
            let is_busy = !is_same_turn && self.is_claimed_by_another();
            if !is_busy
                && self.append(&mut Record { claim: Some(self.new_claim(terms)), ..Record::default() })?
            {
                self.earlier_turns = self.position.files.get(TRANSCRIPT).cloned();
                return Ok(Claiming::Claimed);
            }
            match self.read_next() {
                Ok(Next::Absent) => return Ok(Claiming::Busy),
                Ok(Next::Passed) => {}
                Ok(Next::Changes) | Err(Error::SessionBusy(_)) => return Ok(Claiming::Moved),
                Err(error) => return Err(error),
            }
        }
    }

    /// Whether the store has more of the conversation than this machine. A new title or tag is taken over instead.
    pub(super) fn has_moved(&mut self) -> Result<bool> {
        if self.is_out_of_step()? {
            return Ok(true);
        }
        loop {
            match self.read_next()? {
                Next::Absent => return Ok(false),
                Next::Passed => {}
                Next::Changes => return Ok(true),
            }
        }
    }

    fn is_out_of_step(&self) -> Result<bool> {
        let stored = self.position.files.get(TRANSCRIPT);
        let has_transcript = stored.map_or(Ok(true), |version| self.has(TRANSCRIPT, version))?;
        Ok(self.defect.is_some() || !has_transcript || !self.is_position_stored()?)
    }

    /// Adds the next record. Gives false if another writer has taken its number.
    pub(super) fn append(&mut self, record: &mut Record) -> Result<bool> {
        record.writer.clone_from(&self.writer);
        record.note.cost = self.position.cost;
        record.empty = !self.is_stored() && !record.files.contains_key(TRANSCRIPT);
        let is_added =
            self.log.add(self.position.number + 1, record).map_err(|error| self.note_deletion(error))?;
        if is_added {
            self.position.advance(record);
        }
        Ok(is_added)
    }

    fn note_deletion(&mut self, error: Error) -> Error {
        if matches!(error, Error::SessionNotFound(_)) {
            self.defect = Some(error.clone());
        }
        error
    }

    /// Fails if that record takes this writer's claim away.
    pub(super) fn read_next(&mut self) -> Result<Next> {
        let Some(record) = self.log.record_if_present(self.position.number + 1)? else {
            return Ok(Next::Absent);
        };
        let cost = self.position.cost;
        if record.deleted {
            return Err(self.note_deletion(self.log.not_found()));
        } else if record.writer == self.writer {
            // The store had taken it, although the call failed.
            self.position.advance(&record);
            let unsaved = self.unsaved.spent.map(|spent| spent - record.note.spent.unwrap_or(0.0));
            self.unsaved = Note { spent: unsaved.filter(|spent| *spent > 0.0), ..self.unsaved.clone() };
        } else if record.note.label {
            // The versions stay behind, so that the next save stores the label in its place among this machine's lines.
            self.position.pass(&record);
            self.position.has_unsaved_label = true;
            self.apply_label(record.changes)?;
        } else if self.holds_claim() {
            return Err(self.lose_claim());
        } else if record.has_changes() {
            return Ok(Next::Changes);
        } else {
            self.position.pass(&record);
        }
        self.position.cost = cost.into_iter().chain(self.position.cost).reduce(f64::max);
        Ok(Next::Passed)
    }

    pub(super) fn lose_claim(&mut self) -> Error {
        let error = self.log.conflict("this turn was stopped, and its last steps are not stored");
        let error = error.with(|failure| failure.code = Some("claim_lost".into()));
        self.position.claim.take_if(|claim| claim.holder == self.writer);
        self.defect = Some(error.clone());
        error
    }
}

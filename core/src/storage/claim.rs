//! The right to run a turn. A claim is a record like any other, so whoever creates the next number has it.
//!
//! Clocks only decide when a claim may be taken over. The old holder then finds that its next record's number is taken, and stops.

use std::time::{Duration, Instant};

use super::{
    Mirror, Note,
    record::{Claim, Record, TRANSCRIPT, now},
};
use crate::types::*;

/// The claim that a writer asks for.
#[derive(Clone)]
pub(super) struct ClaimRequest {
    pub duration: Duration,
    /// The hash of the turn's `turn_key`.
    pub turn: Option<String>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClaimOutcome {
    Claimed,
    /// Another writer holds the claim.
    Busy,
    /// The files here, or the process that has read them, are out of date.
    Outdated,
}

/// The result of reading the next record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NextRecord {
    Absent,
    Applied,
    /// It has another writer's changes, which only a load can apply.
    Changes,
}

impl Mirror {
    pub(super) fn holds_claim(&self) -> bool {
        self.position.claim.as_ref().is_some_and(|claim| claim.holder == self.writer)
    }

    pub(super) fn has_lost_claim(&self) -> bool {
        matches!(self.fatal_error, Some(Error::SessionBusy(_) | Error::SessionNotFound(_)))
    }

    /// A claim is renewed after a third of its time, so that one renewal can fail.
    pub(super) fn needs_renewal(&self) -> bool {
        let is_due = |claim: &Claim| now().abs_diff(claim.time) > claim.duration / 3;
        !self.holds_claim() || self.position.claim.as_ref().is_some_and(is_due)
    }

    pub(super) fn new_claim(&self, request: &ClaimRequest) -> Claim {
        let duration = u64::try_from(request.duration.as_millis()).unwrap_or(u64::MAX);
        Claim { holder: self.writer.clone(), time: now(), duration, turn: request.turn.clone() }
    }

    /// Whether another writer has a claim that has not expired. It expires even if that writer's clock is ahead.
    pub(super) fn is_claimed_by_another(&mut self) -> bool {
        let Some(claim) = self.position.claim.as_ref().filter(|claim| claim.holder != self.writer) else {
            return false;
        };
        self.seen_claim.take_if(|(seen, _)| seen != claim);
        let (_, first_seen) = self.seen_claim.get_or_insert_with(|| (claim.clone(), Instant::now()));
        now() < claim.time.saturating_add_unsigned(claim.duration)
            && first_seen.elapsed() < Duration::from_millis(claim.duration)
    }

    pub(super) fn try_claim(&mut self, request: &ClaimRequest) -> Result<ClaimOutcome> {
        if self.is_out_of_sync()? {
            return Ok(ClaimOutcome::Outdated);
        }
        loop {
            let claim = self.position.claim.as_ref();
            let is_same_turn =
                request.turn.is_some() && claim.is_some_and(|claim| claim.turn == request.turn);
            let is_busy = !is_same_turn && self.is_claimed_by_another();
            if !is_busy
                && self.append(&mut Record { claim: Some(self.new_claim(request)), ..Record::default() })?
            {
                self.version_before_turn = self.position.files.get(TRANSCRIPT).cloned();
                return Ok(ClaimOutcome::Claimed);
            }
            match self.read_next() {
                Ok(NextRecord::Absent) => return Ok(ClaimOutcome::Busy),
                Ok(NextRecord::Applied) => {}
                Ok(NextRecord::Changes) | Err(Error::SessionBusy(_)) => return Ok(ClaimOutcome::Outdated),
                Err(error) => return Err(error),
            }
        }
    }

    /// Whether the store has more of the conversation than this machine. A new title or tag does not count, and is applied.
    pub(super) fn is_outdated(&mut self) -> Result<bool> {
        if self.is_out_of_sync()? {
            return Ok(true);
        }
        loop {
            match self.read_next()? {
                NextRecord::Absent => return Ok(false),
                NextRecord::Applied => {}
                NextRecord::Changes => return Ok(true),
            }
        }
    }

    fn is_out_of_sync(&self) -> Result<bool> {
        let stored = self.position.files.get(TRANSCRIPT);
        let has_transcript = stored.map_or(Ok(true), |version| self.has(TRANSCRIPT, version))?;
        Ok(self.fatal_error.is_some() || !has_transcript || !self.is_position_stored()?)
    }

    /// Adds the next record. Gives false if another writer has taken its number.
    pub(super) fn append(&mut self, record: &mut Record) -> Result<bool> {
        record.writer.clone_from(&self.writer);
        record.note.cost = self.position.cost;
        record.empty = !self.is_stored() && !record.files.contains_key(TRANSCRIPT);
        let is_added = self
            .log
            .add(self.position.number + 1, record)
            .map_err(|error| self.remember_if_deleted(error))?;
        if is_added {
            self.position.advance(record);
        }
        Ok(is_added)
    }

    fn remember_if_deleted(&mut self, error: Error) -> Error {
        if matches!(error, Error::SessionNotFound(_)) {
            self.fatal_error = Some(error.clone());
        }
        error
    }

    /// Reads the record after the current position. Fails if that record takes this writer's claim away.
    pub(super) fn read_next(&mut self) -> Result<NextRecord> {
        let Some(record) = self.log.record_if_present(self.position.number + 1)? else {
            return Ok(NextRecord::Absent);
        };
        let cost = self.position.cost;
        if record.deleted {
            return Err(self.remember_if_deleted(self.log.not_found()));
        } else if record.writer == self.writer {
            // This writer's own record: the store accepted it, although the call reported a failure.
            self.position.advance(&record);
            let unsaved = self.unsaved.spent.map(|spent| spent - record.note.spent.unwrap_or(0.0));
            self.unsaved = Note { spent: unsaved.filter(|spent| *spent > 0.0), ..self.unsaved.clone() };
        } else if record.note.label {
            // The files' versions are not updated, so the next save stores the label in order among this machine's lines.
            self.position.advance_without_files(&record);
            self.position.has_unsaved_label = true;
            self.apply_label(record.changes)?;
        } else if self.holds_claim() {
            return Err(self.lose_claim());
        } else if record.has_changes() {
            return Ok(NextRecord::Changes);
        } else {
            self.position.advance_without_files(&record);
        }
        self.position.cost = cost.into_iter().chain(self.position.cost).reduce(f64::max);
        Ok(NextRecord::Applied)
    }

    pub(super) fn lose_claim(&mut self) -> Error {
        let error = self.log.conflict("this turn was stopped, and its last steps are not stored");
        let error = error.with(|failure| failure.code = Some("claim_lost".into()));
        self.position.claim.take_if(|claim| claim.holder == self.writer);
        self.fatal_error = Some(error.clone());
        error
    }
}

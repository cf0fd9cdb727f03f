//! From this machine's files to the store.

use std::path::PathBuf;

use super::{
    Mirror, Note,
    claim::{ClaimRequest, NextRecord},
    draft::{Draft, Source},
    lines,
    mirror::unwritable,
    record::{Record, TRANSCRIPT},
};
use crate::types::*;

/// A running turn may take the next record's number first, but rarely many times in a row.
const MAX_LABEL_TRIES: usize = 20;

/// What a save does about the claim.
#[derive(Clone, Copy)]
pub(super) enum ClaimAction<'a> {
    /// Keeps it, and asks the store only if there is something to store or to renew.
    Keep(&'a ClaimRequest),
    /// Keeps it, and makes sure that nobody has taken it over.
    Confirm(&'a ClaimRequest),
    /// Keeps it, and writes a record even if no file has changed.
    Renew(&'a ClaimRequest),
    Release,
}

impl Mirror {
    /// Adds a turn's cost, and returns the conversation's. A CLI that resumes on another machine does not know the total.
    pub fn add_cost(&mut self, turn: &QueryResult, is_fork: bool) -> Option<f64> {
        let inherited = turn.session_cost.filter(|_| is_fork).map(|all| all - turn.cost.unwrap_or(0.0));
        let before = self.position.cost.or(inherited);
        let carried = before.map(|before| before + turn.cost.unwrap_or(0.0));
        self.position.cost = carried.into_iter().chain(turn.session_cost).reduce(f64::max);
        let spent = self.position.cost.map(|cost| cost - before.unwrap_or(0.0));
        self.unsaved.spent = self.unsaved.spent.into_iter().chain(spent).reduce(|a, b| a + b);
        self.unsaved.model.clone_from(&turn.model);
        self.position.cost
    }

    /// Stores files that no CLI is writing, with subagents' transcripts that lie outside the session's folder.
    pub fn save_finished(&mut self, agents: &[PathBuf]) -> Result<()> {
        self.save(Source::Finished { agents }, ClaimAction::Release)
    }

    /// Stores a change that is only a title or a tag. It needs no claim, and does not end another writer's.
    pub fn save_label(&mut self) -> Result<()> {
        for _ in 0..MAX_LABEL_TRIES {
            let mut record = self.draft(Source::Finished { agents: &[] })?.record;
            record.note.label = true;
            record.claim.clone_from(&self.position.claim);
            if self.append(&mut record)? {
                return Ok(());
            }
            self.remove_label()?;
            self.load()?;
            self.apply_label(record.changes)?;
        }
        Err(self.log.conflict("the title or tag is not stored"))
    }

    fn remove_label(&self) -> Result<()> {
        let length = self.position.files.get(TRANSCRIPT).map_or(0, |version| version.length);
        let file = std::fs::File::options().write(true).open(&self.transcript);
        file.and_then(|file| file.set_len(length)).map_err(unwritable(&self.transcript))
    }

    /// Stores what has changed, as one record. If the transcript has lost lines, it stores the rest and then fails.
    pub(super) fn save(&mut self, source: Source, action: ClaimAction) -> Result<()> {
        if let Some(fatal_error) = self.fatal_error.clone().filter(|_| self.has_lost_claim()) {
            return Err(fatal_error);
        }
        loop {
            let Draft { mut record, stamps, has_lost_lines, .. } = self.draft(source)?;
            let loss = has_lost_lines.then(|| lines::not_written(&self.transcript));
            if matches!(action, ClaimAction::Release) {
                self.fatal_error = self.fatal_error.take().or(loss.clone());
            }
            let must_write = record.has_changes() || self.must_write(action);
            let is_done = match must_write {
                true => !self.is_claimed_by_another() && self.write(&mut record, action)?,
                false => !matches!(action, ClaimAction::Confirm(_)),
            };
            if !is_done {
                match self.read_next()? {
                    NextRecord::Applied => continue,
                    NextRecord::Absent if !must_write => {}
                    // The turn was stored when it began to wait for an answer, and another writer has taken it up.
                    NextRecord::Absent | NextRecord::Changes
                        if matches!(action, ClaimAction::Release) && !record.has_changes() => {}
                    NextRecord::Absent | NextRecord::Changes => return Err(self.lose_claim()),
                }
            }
            self.position.stamps.extend(stamps);
            return self.fatal_error.clone().or(loss).map_or(Ok(()), Err);
        }
    }

    fn must_write(&self, action: ClaimAction) -> bool {
        match action {
            ClaimAction::Keep(_) | ClaimAction::Confirm(_) => self.needs_renewal(),
            ClaimAction::Renew(_) => true,
            ClaimAction::Release => {
                let has_result = self.attempt.as_ref().is_some_and(|attempt| attempt.result.is_some());
                self.holds_claim() || has_result || self.unsaved.spent.is_some_and(|spent| spent > 0.0)
            }
        }
    }

    fn write(&mut self, record: &mut Record, action: ClaimAction) -> Result<bool> {
        record.note = self.unsaved.clone();
        record.attempt.clone_from(&self.attempt);
        if self.fatal_error.is_some()
            && let Some(attempt) = &mut record.attempt
        {
            attempt.result = None;
        }
        record.claim = match action {
            ClaimAction::Keep(claim) | ClaimAction::Confirm(claim) | ClaimAction::Renew(claim) => {
                Some(self.new_claim(claim))
            }
            ClaimAction::Release => None,
        };
        let is_added = self.append(record)?;
        if is_added {
            self.unsaved = Note::default();
        }
        Ok(is_added)
    }
}

//! The attempts at a turn that has a `turn_key`. Their records tell each attempt what the earlier ones did.

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::{Mirror, claim::ClaimRequest, draft::Source, record::Attempt, save::ClaimAction, version::hex};
use crate::types::*;

/// What the earlier attempts at a turn did.
#[derive(Default)]
pub(crate) struct EarlierAttempts {
    /// Present if one of them finished.
    pub result: Option<Box<QueryResult>>,
    pub may_have_run_tools: bool,
    /// The ids of their prompts that are still at the end of the conversation, oldest first.
    pub prompts: Vec<String>,
}

/// Tells where in the log to look for a turn's attempts.
#[derive(Serialize, Deserialize)]
struct Index {
    /// The last record before them.
    after: u64,
}

/// The key is hashed, because it can be any text and may identify a user.
pub(super) fn turn_name(key: &str) -> String {
    hex(&Sha256::new_with_prefix(key))
}

impl Mirror {
    /// The claim must be held, so that no other attempt adds to what this reads.
    pub(super) fn earlier_attempts(&self, turn: &str) -> Result<EarlierAttempts> {
        let index = serde_json::json!(Index { after: self.position.number }).to_string();
        let is_first = self.log.store.create(&self.index_key(turn), &index)?;
        if is_first { Ok(EarlierAttempts::default()) } else { self.stored_attempts(turn) }
    }

    fn index_key(&self, turn: &str) -> String {
        format!("{}turns/{turn}.json", self.log.prefix())
    }

    /// Reads the attempts. It needs no claim, and writes nothing.
    pub(super) fn stored_attempts(&self, turn: &str) -> Result<EarlierAttempts> {
        let mut earlier = EarlierAttempts::default();
        let key = self.index_key(turn);
        let Some(text) = self.log.store.read(&key)? else { return Ok(earlier) };
        let index: Index = self.log.decode(&key, Some(&text))?;
        // A record that releases a claim belongs to the turn that held it.
        let mut claimed_for = Some(turn.to_owned());
        self.log.for_each_after(index.after, |record| {
            let claimed_now = record.claim.as_ref().map(|claim| claim.turn.clone());
            let owner = claimed_now.clone().unwrap_or(claimed_for.take());
            claimed_for = claimed_now.flatten();
            let is_other_turn = record.has_changes() && !record.note.label && owner.as_deref() != Some(turn);
            match record.attempt.filter(|attempt| attempt.turn == turn) {
                Some(attempt) => earlier.add(attempt),
                None if is_other_turn => earlier.prompts.clear(),
                None => {}
            }
            Ok(())
        })?;
        Ok(earlier)
    }

    /// Records the prompt before it is sent, so that a later attempt can take it out of the conversation.
    pub(super) fn begin_attempt(&mut self, turn: String, prompt: String, claim: &ClaimRequest) -> Result<()> {
        self.record_attempt(Attempt { turn, prompt: Some(prompt), tools: false, result: None }, claim)
    }

    /// Records an attempt that continues a turn by running an approved call.
    pub(super) fn begin_resolution(&mut self, turn: String, claim: &ClaimRequest) -> Result<()> {
        self.earlier_attempts(&turn)?;
        self.record_attempt(Attempt { turn, prompt: None, tools: true, result: None }, claim)
    }

    /// Returns only when a later attempt is sure to learn that a tool may have run.
    pub(super) fn save_before_tool(&mut self, claim: &ClaimRequest) -> Result<()> {
        match self.attempt.clone().filter(|attempt| !attempt.tools) {
            Some(attempt) => self.record_attempt(Attempt { tools: true, ..attempt }, claim),
            None => {
                self.save(Source::RUNNING, ClaimAction::Confirm(claim))?;
                // A deletion also removes the record that would show that the claim was lost.
                if self.log.is_marked_deleted()? { Err(self.log.not_found()) } else { Ok(()) }
            }
        }
    }

    fn record_attempt(&mut self, attempt: Attempt, claim: &ClaimRequest) -> Result<()> {
        let before = self.attempt.replace(attempt);
        let saved = self.save(Source::RUNNING, ClaimAction::Renew(claim));
        if saved.is_err() {
            self.attempt = before;
        }
        saved
    }
}

impl EarlierAttempts {
    fn add(&mut self, attempt: Attempt) {
        self.may_have_run_tools |= attempt.tools;
        self.result = self.result.take().or(attempt.result);
        if self.prompts.last() != attempt.prompt.as_ref() {
            self.prompts.extend(attempt.prompt);
        }
    }
}

//! Removes a session from a store, in such a way that no machine's copy brings it back.

use serde_json::Value;

use super::{Log, record::Record};
use crate::types::*;

/// The last segment of the key that says that a session was deleted.
pub(super) const DELETION_MARK: &str = "deleted.json";
/// A running turn may take the next record's number first, but rarely many times in a row.
const MAX_TRIES: usize = 20;
/// Where the Temporal worker of format 1 kept its attempts, with their answers.
const OLD_ATTEMPTS: &str = "temporal/";

impl Log {
    fn deletion_key(&self) -> String {
        format!("{}{DELETION_MARK}", self.prefix())
    }

    pub(super) fn is_marked_deleted(&self) -> Result<bool> {
        Ok(self.store.read(&self.deletion_key())?.is_some())
    }

    /// Leaves a last record and a mark, neither with content. The record stops the writer that is up to date, and
    /// the mark stops those that are behind.
    pub fn delete(&self) -> Result<()> {
        let (last, was_deleted) = self.add_last_record()?;
        self.store.create(&self.deletion_key(), "{}")?;
        if self.is_in_format_1(1)? || self.is_in_format_1(last)? {
            self.delete_old_attempts()?;
        }
        let mut keys = self.store.list(&self.prefix())?;
        keys.retain(|key| *key != self.key(last) && *key != self.deletion_key());
        if was_deleted && keys.is_empty() { Err(self.not_found()) } else { self.store.delete_all(keys) }
    }

    /// A damaged record does not stop a deletion, but an error from the store does.
    fn is_in_format_1(&self, number: u64) -> Result<bool> {
        let text = self.store.read(&self.key(number))?.unwrap_or_default();
        Ok(serde_json::from_str::<Value>(&text).is_ok_and(|record| record["format"] == 1))
    }

    /// Adds the record that marks the deletion. Returns its number, and whether it was there already.
    fn add_last_record(&self) -> Result<(u64, bool)> {
        for _ in 0..MAX_TRIES {
            let latest = self.latest()?;
            if latest == 0 {
                return Err(self.not_found());
            }
            if self.record(latest).is_ok_and(|record| record.deleted) {
                return Ok((latest, true));
            }
            if self.add(latest + 1, &mut Record { deleted: true, ..Record::default() })? {
                return Ok((latest + 1, false));
            }
        }
        Err(self.conflict("it was not deleted"))
    }

    /// Their keys do not name the session, so each outcome has to be read.
    fn delete_old_attempts(&self) -> Result<()> {
        let keys = self.store.list(OLD_ATTEMPTS)?;
        let ends: Vec<_> = keys.iter().filter(|key| key.ends_with("/end")).collect();
        for batch in ends.chunks(super::MAX_CONCURRENT_CALLS) {
            let reads = batch.iter().map(|key| StoreCall::Read([key.to_string()])).collect();
            for (key, text) in batch.iter().zip(self.store.call_all::<Option<String>>(reads)?) {
                if text.is_some_and(|text| self.is_own_outcome(&text)) {
                    let turn: String = key.split_inclusive('/').take(2).collect();
                    self.store.delete_all(keys.iter().filter(|key| key.starts_with(&turn)).cloned())?;
                }
            }
        }
        Ok(())
    }

    fn is_own_outcome(&self, text: &str) -> bool {
        let outcome: Value = serde_json::from_str(text).unwrap_or_default();
        let mut records = outcome["records"].as_array().into_iter().flatten().filter_map(Value::as_str);
        outcome["result"]["session_id"] == *self.session_id
            || records.any(|key| key.starts_with(&self.prefix()))
    }
}

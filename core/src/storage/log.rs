//! One session's numbered records in a store.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use super::{
    calls::MAX_CONCURRENT_CALLS,
    record::{Change, FORMAT, Record, now},
};
use crate::types::*;

const SESSIONS: &str = "sessions/";

#[derive(Clone)]
pub(crate) struct Log {
    pub(super) store: AnySessionStore,
    pub session_id: String,
}

/// Every session of a store, deleted ones included, with the number of its latest record.
pub(crate) fn stored_sessions(store: &AnySessionStore) -> Result<Vec<(Log, u64)>> {
    let mut latest = BTreeMap::new();
    for key in store.list(SESSIONS)? {
        let Some((id, name)) = key.strip_prefix(SESSIONS).and_then(|rest| rest.split_once('/')) else {
            continue;
        };
        if let Some((id, number)) = id.parse::<uuid::fmt::Hyphenated>().ok().zip(number(name)) {
            latest.entry(id.to_string()).and_modify(|known| *known = number.max(*known)).or_insert(number);
        }
    }
    Ok(latest.into_iter().map(|(id, number)| (Log::new(store, &id), number)).collect())
}

fn number(name: &str) -> Option<u64> {
    name.strip_suffix(".json")?.parse().ok()
}

impl Log {
    /// The id must be a UUID.
    pub fn new(store: &AnySessionStore, session_id: &str) -> Self {
        Self { store: store.clone(), session_id: session_id.to_ascii_lowercase() }
    }

    /// What all its keys start with.
    pub fn prefix(&self) -> String {
        format!("{SESSIONS}{}/", self.session_id)
    }

    pub(super) fn key(&self, number: u64) -> String {
        format!("{}{number:010}.json", self.prefix())
    }

    fn part_key(&self, name: &str) -> String {
        format!("{}parts/{name}.json", self.prefix())
    }

    /// The number of the latest record, or 0.
    pub fn latest(&self) -> Result<u64> {
        let prefix = self.prefix();
        let keys = self.store.list(&prefix)?;
        Ok(keys.iter().filter_map(|key| number(key.strip_prefix(&prefix)?)).max().unwrap_or(0))
    }

    pub fn record(&self, number: u64) -> Result<Record> {
        self.decode_record(number, self.store.read(&self.key(number))?)
    }

    pub(super) fn record_if_present(&self, number: u64) -> Result<Option<Record>> {
        let text = self.store.read(&self.key(number))?;
        text.map(|text| self.decode_record(number, Some(text))).transpose()
    }

    /// Whether the store still has the record with this number and id.
    pub(super) fn has(&self, number: u64, id: &str) -> Result<bool> {
        Ok(self.store.read(&self.key(number))?.is_some_and(|text| text.contains(id)))
    }

    /// Visits the records after `number` in order, and holds only a few at a time.
    ///
    /// The keys are listed only when the whole session is read. A missing record is then reported as damage.
    pub(super) fn for_each_after(
        &self,
        number: u64,
        mut visit: impl FnMut(Record) -> Result<()>,
    ) -> Result<()> {
        let listed = if number == 0 { Some(self.latest()?) } else { None };
        let mut next = number + 1;
        let mut count = if listed.is_some() { MAX_CONCURRENT_CALLS } else { 1 };
        while next <= listed.unwrap_or(u64::MAX) {
            let batch = (next..=listed.unwrap_or(u64::MAX)).take(count);
            let reads = batch.map(|number| StoreCall::Read([self.key(number)])).collect();
            for text in self.store.call_all::<Option<String>>(reads)? {
                match listed {
                    None if text.is_none() => return Ok(()),
                    Some(latest) if text.is_none() && self.is_deleted(latest)? => {
                        return Err(self.not_found());
                    }
                    _ => {}
                }
                let record = self.decode_record(next, text)?;
                if record.deleted {
                    return Err(self.not_found());
                }
                visit(record)?;
                next += 1;
            }
            count = MAX_CONCURRENT_CALLS.min(count * 4);
        }
        Ok(())
    }

    fn is_deleted(&self, latest: u64) -> Result<bool> {
        Ok(self.is_marked_deleted()? || self.record_if_present(latest)?.is_some_and(|record| record.deleted))
    }

    pub(super) fn part(&self, name: &str) -> Result<Vec<Change>> {
        let name = name.parse::<uuid::Uuid>().map_err(|_| self.damaged("a part's name is not a UUID"))?;
        let key = self.part_key(&name.to_string());
        self.decode(&key, self.store.read(&key)?.as_deref())
    }

    /// Gives the part's name.
    pub(super) fn add_part(&self, changes: &[Change]) -> Result<String> {
        let name = uuid::Uuid::new_v4().to_string();
        self.store.create(&self.part_key(&name), &encode(&changes))?;
        Ok(name)
    }

    /// Gives false if another writer has taken the number.
    pub(super) fn add(&self, number: u64, record: &mut Record) -> Result<bool> {
        record.format = FORMAT;
        record.id = uuid::Uuid::new_v4().to_string();
        record.time = now();
        let key = self.key(number);
        // If the store retried a request whose answer was lost, the key exists because of the first try.
        let is_added = self.store.create(&key, &encode(record))? || self.has(number, &record.id)?;
        // A deletion frees the numbers that it removes, so a writer that is behind can take one of them.
        if is_added && (record.has_changes() || record.attempt.is_some()) && self.is_marked_deleted()? {
            self.store.delete_all(record.parts.iter().map(|name| self.part_key(name)).chain([key]))?;
            return Err(self.not_found());
        }
        if !is_added && !record.parts.is_empty() {
            self.store.delete_all(record.parts.iter().map(|name| self.part_key(name)))?;
        }
        Ok(is_added)
    }

    fn decode_record(&self, number: u64, text: Option<String>) -> Result<Record> {
        #[derive(serde::Deserialize)]
        struct Header {
            format: u32,
        }
        let key = self.key(number);
        match self.decode::<Header>(&key, text.as_deref())?.format {
            1..=FORMAT => self.decode(&key, text.as_deref()),
            other => Err(self.error(Error::History, format!("is stored in format {other}. Update Towline."))),
        }
    }

    pub(super) fn decode<T: DeserializeOwned>(&self, key: &str, text: Option<&str>) -> Result<T> {
        let text = text.ok_or_else(|| self.damaged(format!("{key} is missing")))?;
        serde_json::from_str(text.trim_start_matches('\u{FEFF}'))
            .map_err(|_| self.damaged(format!("{key} is not in Towline's format")))
    }

    pub(super) fn damaged(&self, how: impl std::fmt::Display) -> Error {
        self.error(Error::History, format!("is damaged in the session store: {how}"))
    }

    pub fn conflict(&self, consequence: &str) -> Error {
        self.error(Error::SessionBusy, format!("was changed by another writer, so {consequence}"))
    }

    pub fn not_found(&self) -> Error {
        self.error(Error::SessionNotFound, "is not in the session store".into())
    }

    pub(super) fn error(&self, kind: fn(Box<Failure>) -> Error, what: String) -> Error {
        kind(Failure::new(format!("session {} {what}", self.session_id)))
            .with(|failure| failure.session_id = Some(self.session_id.clone()))
    }
}

fn encode(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("a record has only strings as keys")
}

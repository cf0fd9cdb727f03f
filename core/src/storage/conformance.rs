//! The rules that a session store must keep, as a test for anyone's implementation.

use super::MAX_CONCURRENT_CALLS;
use crate::types::*;

/// More than one page of S3's listings.
const LISTED_KEYS: usize = 1010;
const RACES: usize = 8;

/// Tests a store against every rule that Towline relies on, and names the first that it breaks.
///
/// It makes about 2,200 calls under `conformance/`, and removes what it wrote. It blocks, like the history functions.
pub fn check_session_store(store: impl Into<AnySessionStore>) -> Result<()> {
    let check = Check { store: store.into(), root: format!("conformance/{}/", uuid::Uuid::new_v4()) };
    let outcome = check.values().and_then(|()| check.races()).and_then(|()| check.lists());
    let cleaned = check
        .store
        .list(&check.root)
        .and_then(|keys| check.store.delete_all(keys.into_iter().filter(|key| key.starts_with(&check.root))));
    outcome.and(cleaned)?;
    require(check.store.list(&check.root)?.is_empty(), "`list` must not give deleted keys")
}

fn require(holds: bool, rule: &str) -> Result<()> {
    if holds { Ok(()) } else { Err(Error::invalid("session_store", rule)) }
}

struct Check {
    store: AnySessionStore,
    root: String,
}

impl Check {
    fn key(&self, name: &str) -> String {
        format!("{}{name}", self.root)
    }

    fn values(&self) -> Result<()> {
        let store = &self.store;
        let key = &self.key("value.json");
        let holds = |value: &str| store.read(key).map(|found| found.as_deref() == Some(value));
        require(store.read(key)?.is_none(), "`read` must give nothing for a key that does not exist")?;
        require(store.create(key, "first")?, "`create` must give true for a new key")?;
        require(holds("first")?, "`read` must give the value as soon as it is created")?;
        require(!store.create(key, "second")?, "`create` must give false for a key that exists")?;
        require(holds("first")?, "`create` must not replace a value")?;
        let awkward = " {\"é😀\u{2028}\": \"\\u0000 ' %s $1\"}\r\n\n";
        for value in [awkward.into(), "0123456789abcdef".repeat(384 << 10)] {
            store.delete_all([key.clone()])?;
            require(store.read(key)?.is_none(), "`delete` must remove the value")?;
            require(store.create(key, &value)?, "`create` must give true for a key that was deleted")?;
            require(holds(&value)?, "`read` must give exactly the text that was stored, however long")?;
        }
        store.delete_all([self.key("never-created")])
    }

    fn races(&self) -> Result<()> {
        for key in (0..RACES).map(|race| self.key(&format!("race/{race}"))) {
            let calls =
                (0..MAX_CONCURRENT_CALLS).map(|writer| StoreCall::Create([key.clone(), writer.to_string()]));
            let won: Vec<bool> = self.store.call_all(calls.collect())?;
            let winners: Vec<_> = (0..MAX_CONCURRENT_CALLS)
                .filter(|writer| won[*writer])
                .map(|writer| writer.to_string())
                .collect();
            require(
                winners.len() == 1,
                "of the calls of `create` that race for a key, exactly one must win",
            )?;
            require(
                self.store.read(&key)?.as_ref() == winners.first(),
                "the winner's value must be the one kept",
            )?;
        }
        Ok(())
    }

    fn lists(&self) -> Result<()> {
        let prefix = self.key("list/");
        require(self.store.list(&prefix)?.is_empty(), "`list` must give nothing for an unused prefix")?;
        let mut keys: Vec<_> = (0..LISTED_KEYS).map(|index| format!("{prefix}{index:04}.json")).collect();
        keys.push(format!("{prefix}deeper/down.json"));
        let all = keys.iter().cloned().chain([self.key("list-of-another/one.json")]);
        self.store.call_all::<bool>(all.map(|key| StoreCall::Create([key, "{}".into()])).collect())?;
        let mut listed = self.store.list(&prefix)?;
        listed.sort();
        require(
            listed == keys,
            "`list` must give every whole key under the prefix, at any depth, and no other",
        )
    }
}

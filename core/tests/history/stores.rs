//! History in a session store, and the stored format.

use std::{collections::BTreeMap, fs, sync::Arc, time::Duration};

use parking_lot::Mutex;
use proptest::prelude::*;
use serde_json::json;
use towline::{testing::check_session_store, *};

use crate::fixture::*;

/// A store in memory, with one flaw if it is asked for.
#[derive(Clone, Default)]
struct Memory {
    values: Arc<Mutex<BTreeMap<String, String>>>,
    reads: Arc<Mutex<usize>>,
    flaw: &'static str,
}

impl SessionStore for Memory {
    async fn create(&self, key: &str, value: &str) -> Result<bool, CallbackError> {
        let is_new = !self.values.lock().contains_key(key);
        if self.flaw == "races" {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
        let mut values = self.values.lock();
        let is_new = is_new && (self.flaw == "races" || !values.contains_key(key));
        if is_new || self.flaw == "overwrites" {
            values.insert(key.into(), if self.flaw == "trims" { value.trim() } else { value }.into());
        }
        Ok(is_new && self.flaw != "loses answers")
    }

    async fn read(&self, key: &str) -> Result<Option<String>, CallbackError> {
        *self.reads.lock() += 1;
        Ok(self.values.lock().get(key).cloned())
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, CallbackError> {
        let (values, page) = (self.values.lock(), if self.flaw == "one page" { 1000 } else { usize::MAX });
        Ok(values.keys().filter(|key| key.starts_with(prefix)).take(page).cloned().collect())
    }

    async fn delete(&self, key: &str) -> Result<(), CallbackError> {
        self.values.lock().remove(key);
        Ok(())
    }
}

impl Memory {
    fn place(&self) -> HistoryOptions {
        HistoryOptions::default().session_store(self.clone())
    }

    fn reading(&self) -> SessionMessagesOptions {
        SessionMessagesOptions::default().session_store(self.clone())
    }

    fn listing(&self) -> ListSessionsOptions {
        ListSessionsOptions::default().session_store(self.clone())
    }

    fn import(&self, home: &Home, id: &str) -> Result<()> {
        history::import_session(id, &self.place().config_dir(home.dir()))
    }

    fn view(&self) -> Result<String> {
        history::get_session_messages(ID, &self.reading()).map(|messages| uuids(&messages))
    }

    fn edit(&self, number: u32, from: &str, to: &str) {
        let mut values = self.values.lock();
        let value = values.get_mut(&format!("sessions/{ID}/{number:010}.json")).unwrap();
        assert!(value.contains(from));
        *value = value.replace(from, to);
    }
}

fn two_turns() -> (Home, Memory) {
    let (home, store) = (Home::with(&[prompt("a", ""), reply("b", "a")]), Memory::default());
    store.import(&home, ID).unwrap();
    home.append(lines(&[prompt("c", "b"), reply("d", "c")]));
    store.import(&home, ID).unwrap();
    (home, store)
}

#[test]
fn the_directory_store_conforms_and_flawed_stores_do_not() {
    let home = Home::new();
    check_session_store(DirectoryStore::new(home.dir().join("new/store")).unwrap()).unwrap();
    let flaws = [
        ("overwrites", "replace"),
        ("races", "exactly one"),
        ("trims", "exactly the text"),
        ("one page", "every"),
    ];
    for (flaw, rule) in flaws {
        let error = check_session_store(Memory { flaw, ..Memory::default() }).unwrap_err();
        assert!(error.message.contains(rule), "{flaw}: {error}");
    }
    assert_eq!(invalid_field(DirectoryStore::new(home.write("file", ""))), "path");
}

#[tokio::test]
async fn a_key_cannot_lead_out_of_the_directory() {
    let home = Home::new();
    let store = DirectoryStore::new(home.dir().join("store")).unwrap();
    for key in ["../out", "/tmp/out", "a//b", "a\\b", ""] {
        assert!(store.create(key, "x").await.unwrap_err().to_string().contains("not a session store's key"));
    }
    assert_eq!(fs::read_dir(home.dir()).unwrap().count(), 0);
}

#[test]
fn format_1_stays_readable() {
    let store = Memory::default();
    let part = "11111111-0000-4000-8000-000000000000";
    let first = r#"{"parentUuid":null,"type":"user","uuid":"a","message":{"content":"hi"}}"#;
    let record = json!({
        "format": 1, "id": "x", "time": 1_800_000_000_000_u64, "cost": 0.5, "spent": 0.5, "model": "sonnet",
        "files": {"transcript.jsonl": {"length": 72, "sha256": "ad970646ed89c4b8d7f63af99465b5d55fd7df10c657a641de9b6e396978f505"}},
        "parts": [part], "changes": [{"file": "transcript.jsonl", "offset": 71, "base64": "Cg=="}],
    });
    let changes =
        json!([{"file": "transcript.jsonl", "offset": 0, "text": format!("{first} cut off again")}]);
    store.values.lock().extend([
        (format!("sessions/{ID}/0000000001.json"), record.to_string()),
        (format!("sessions/{ID}/parts/{part}.json"), changes.to_string()),
    ]);
    let info = history::get_session_info(ID, &store.place()).unwrap();
    assert_eq!((&*info.title, info.cost, &*info.modified_at), ("hi", Some(0.5), "2027-01-15T08:00:00.000Z"));
    assert_eq!(info.path, format!("sessions/{ID}/"));
    store.edit(1, r#""format":1"#, r#""format":3"#);
    assert!(store.view().unwrap_err().message.contains("format 3"));
}

#[test]
fn every_function_works_on_a_store() {
    let (home, store) = two_turns();
    home.write(
        "agent-old.jsonl",
        lines(&[prompt("s", "").with(json!({"isSidechain": true, "agentId": "old"}))]),
    );
    store.import(&home, ID).unwrap();
    let place = store.place();
    assert_eq!(store.view().unwrap(), "a b c d");
    assert_eq!(history::list_subagents(ID, &place).unwrap()[0].agent_id, "old");
    assert_eq!(history::get_session_message(ID, "d", &place).unwrap().text(), "reply d");
    assert!(
        history::project_exists("/work/app", &place).unwrap()
            && !history::project_exists("/work", &place).unwrap()
    );
    let search = SearchSessionsOptions::default().session_store(store.clone()).project("/work/app");
    assert_eq!(history::search_sessions("reply d", &search).unwrap()[0].uuid, "d");
    assert_eq!(
        history::get_usage(&UsageOptions::default().session_store(store.clone())).unwrap().total.replies,
        2
    );

    let fork =
        history::fork_session(ID, &ForkSessionOptions::default().session_store(store.clone()).up_to("b"))
            .unwrap();
    assert_eq!(uuids(&history::get_session_messages(&fork.session_id, &store.reading()).unwrap()), "a b");
    assert_eq!(history::list_projects(&place).unwrap()[0].session_count, 2);
    history::delete_session(ID, &place).unwrap();
    assert_eq!(history::list_sessions(&store.listing()).unwrap().items, [fork]);
    assert_eq!(store.values.lock().keys().filter(|key| key.contains(ID)).count(), 2);
    for outcome in [history::delete_session(ID, &place), store.import(&home, ID)] {
        assert_eq!(outcome.unwrap_err().kind(), "SessionNotFound");
    }
    assert_eq!(home.view(HistoryView::Full), "a b c d");
    assert_eq!(invalid_field(history::list_projects(&store.place().config_dir(home.dir()))), "session_store");
    assert_eq!(invalid_field(history::import_session(ID, &home.place())), "session_store");
    assert_eq!(invalid_field(history::delete_session("../x", &place)), "session_id");
}

#[test]
fn a_store_is_followed() {
    let (home, store) = two_turns();
    let options = FollowSessionOptions::default().session_store(store.clone()).from_start(false);
    let mut follower = history::follow_session(ID, &options).unwrap();
    assert_eq!(follower.try_next().unwrap(), None);
    home.append(lines(&[prompt("e", "d")]));
    store.import(&home, ID).unwrap();
    assert_eq!(follower.next().unwrap().unwrap().uuid, "e");
    history::delete_session(ID, &store.place()).unwrap();
    assert_eq!(follower.next().unwrap().unwrap_err().kind(), "SessionNotFound");
}

#[test]
fn a_page_fetches_only_its_own_sessions() {
    let (home, store) = (Home::new(), Memory::default());
    for number in 1..=10 {
        for turns in 1..=5 {
            home.session(&id(number), &long_stretch("m", "", turns));
            store.import(&home, &id(number)).unwrap();
        }
        std::thread::sleep(Duration::from_millis(2));
    }
    *store.reads.lock() = 0;
    assert_eq!(history::list_sessions(&store.listing().limit(1)).unwrap()[0].session_id, id(10));
    assert_eq!(*store.reads.lock(), 10 + 5);
}

#[test]
fn an_import_never_overwrites_another_machines_turns() {
    let (_, store) = two_turns();
    let other = Home::with(&[prompt("a", ""), reply("b", "a"), prompt("x", "b")]);
    assert_eq!(store.import(&other, ID).unwrap_err().kind(), "SessionBusy");
    assert_eq!((store.view().unwrap(), other.view(HistoryView::Full)), ("a b c d".into(), "a b x".into()));
}

#[test]
fn a_write_whose_answer_was_lost_still_counts() {
    let (home, store) =
        (Home::with(&[prompt("a", "")]), Memory { flaw: "loses answers", ..Memory::default() });
    store.import(&home, ID).unwrap();
    assert_eq!(store.view().unwrap(), "a");
}

#[test]
fn large_and_binary_files_are_stored_in_parts() {
    let (home, store) = (
        Home::with(&[prompt("a", ""), result("r", "a", "<persisted-output>\n/x/tool-results/big")]),
        Memory::default(),
    );
    let big = [b"\xFF".as_slice(), "é".repeat(2_200_000).as_bytes()].concat();
    home.write(&format!("{ID}/tool-results/big"), &big);
    home.write(&format!("{ID}/empty"), "");
    store.import(&home, ID).unwrap();
    assert_eq!(store.values.lock().len(), 2);
    let messages = history::get_session_messages(ID, &store.reading().full_output(true)).unwrap();
    assert!(messages[1].text() == String::from_utf8_lossy(&big));
}

#[test]
fn damage_is_named_and_hides_no_other_session() {
    type Damage = fn(&Memory);
    let cases: [(Damage, &str); 5] = [
        (|store| store.edit(1, "prompt a", "prompt z"), "does not match its hash"),
        (|store| store.edit(1, "{", "["), "0000000001.json is not in Towline's format"),
        (|store| drop(store.values.lock().pop_first()), "0000000001.json is missing"),
        (|store| store.edit(2, "transcript.jsonl", "files/../../out"), "cannot be one of its files"),
        (|store| store.edit(1, r#""offset":0"#, r#""offset":99999999999"#), "has a gap"),
    ];
    for (damage, words) in cases {
        let (home, store) = two_turns();
        home.session(&id(2), &[prompt("a", "")]);
        store.import(&home, &id(2)).unwrap();
        damage(&store);
        let (error, listed) = (store.view().unwrap_err(), history::list_sessions(&store.listing()).unwrap());
        assert!(error.kind() == "History" && error.message.contains(words), "{error}");
        assert_eq!((listed.len(), &listed.problems[0].message), (1, &error.message));
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 32, rng_seed: proptest::test_runner::RngSeed::Fixed(7), failure_persistence: None, ..Default::default()
    })]

    #[test]
    fn a_side_file_survives_any_run_of_appends_and_rewrites(
        steps in prop::collection::vec((0..40_usize, "[a-cé\n\"]{0,20}"), 1..8),
    ) {
        let preview = result("r", "a", "<persisted-output>\n/x/tool-results/file");
        let (home, store, mut text) = (Home::with(&[prompt("a", ""), preview]), Memory::default(), String::new());
        for (kept, added) in steps {
            text = text.chars().take(kept).chain(added.chars()).collect();
            home.write(&format!("{ID}/tool-results/file"), &text);
            store.import(&home, ID).unwrap();
            let messages = history::get_session_messages(ID, &store.reading().full_output(true)).unwrap();
            prop_assert_eq!(&messages[1].text(), &text);
        }
    }
}

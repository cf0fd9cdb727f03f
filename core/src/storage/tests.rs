//! Mirrors on several machines, with lines written as the CLI would write them.

use std::{collections::BTreeMap, fs, io::Write, sync::Arc, time::Duration};

use parking_lot::Mutex;

use super::{
    Log, Mirror,
    claim::{ClaimOutcome, ClaimRequest},
    draft::Source,
    save::ClaimAction,
};
use crate::types::*;

const ID: &str = "11111111-0000-4000-8000-000000000000";
const TERMS: ClaimRequest = ClaimRequest { duration: Duration::from_secs(3600), turn: None };

/// A store in memory that counts the bytes that it moves and the keys that it lists.
#[derive(Clone, Default)]
struct Counting {
    values: Arc<Mutex<BTreeMap<String, String>>>,
    bytes: Arc<Mutex<usize>>,
    listed: Arc<Mutex<usize>>,
}

impl SessionStore for Counting {
    async fn create(&self, key: &str, value: &str) -> Result<bool, CallbackError> {
        *self.bytes.lock() += value.len();
        let mut values = self.values.lock();
        Ok(!values.contains_key(key) && values.insert(key.into(), value.into()).is_none())
    }

    async fn read(&self, key: &str) -> Result<Option<String>, CallbackError> {
        let value = self.values.lock().get(key).cloned();
        *self.bytes.lock() += value.as_ref().map_or(0, String::len);
        Ok(value)
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, CallbackError> {
        let keys: Vec<_> = self.values.lock().keys().filter(|key| key.starts_with(prefix)).cloned().collect();
        *self.listed.lock() += keys.len();
        Ok(keys)
    }

    async fn delete(&self, key: &str) -> Result<(), CallbackError> {
        self.values.lock().remove(key);
        Ok(())
    }
}

struct Machine {
    store: Counting,
    home: tempfile::TempDir,
}

impl Machine {
    fn new(store: &Counting) -> Self {
        Self { store: store.clone(), home: tempfile::tempdir().unwrap() }
    }

    /// What a new handle does before its turn.
    fn resume(&self) -> Mirror {
        let log = Log::new(&self.store.clone().into(), ID);
        let mut mirror = Mirror::new(log, self.home.path().join(format!("{ID}.jsonl")));
        mirror.load_position().unwrap();
        mirror.load().unwrap();
        mirror.drop_broken_lines().unwrap();
        mirror
    }
}

fn message(number: usize) -> String {
    let parent = number.checked_sub(1).map(|parent| format!("m{parent:05}"));
    let line =
        serde_json::json!({"parentUuid": parent, "uuid": format!("m{number:05}"), "text": "x".repeat(700)});
    format!("{line}\n")
}

fn append(mirror: &Mirror, text: &str) {
    let mut file = fs::File::options().create(true).append(true).open(&mirror.transcript).unwrap();
    file.write_all(text.as_bytes()).unwrap();
}

fn finish(mirror: &mut Mirror) -> Result<()> {
    let saved = mirror.save(Source::Cli { is_complete: true }, ClaimAction::Release);
    mirror.save_position();
    saved
}

fn run_turn(mirror: &mut Mirror, number: usize) {
    assert!(mirror.try_claim(&TERMS).unwrap() == ClaimOutcome::Claimed);
    append(mirror, &message(number));
    finish(mirror).unwrap();
}

/// The bytes that this thread has read from files.
#[cfg(target_os = "linux")]
fn bytes_read() -> usize {
    let counters = fs::read_to_string("/proc/thread-self/io").unwrap();
    counters.lines().find_map(|line| line.strip_prefix("rchar: ")).unwrap().parse().unwrap()
}

#[cfg(target_os = "linux")]
#[test]
fn the_cost_of_a_turn_stays_flat_over_2000_turns() {
    let store = Counting::default();
    let machines = [Machine::new(&store), Machine::new(&store)];
    let mut mirror = machines[0].resume();
    let mut costs = Vec::new();
    for hundred in 0..20 {
        let before = [*store.bytes.lock(), *store.listed.lock(), bytes_read()];
        for number in hundred * 100..(hundred + 1) * 100 {
            // Most turns are those of an open session. Every tenth resumes, on either machine in turn.
            if number % 10 == 9 {
                append(&mirror, "{\"type\":\"cost-state\"}\n");
                mirror = machines[(number / 10 + 1) % 2].resume();
            }
            run_turn(&mut mirror, number);
        }
        let after = [*store.bytes.lock(), *store.listed.lock(), bytes_read()];
        costs.push([0, 1, 2].map(|kind| after[kind] - before[kind]));
    }
    let [early_bytes, _, early_local] = costs[1];
    let [late_bytes, late_keys, late_local] = costs[19];
    assert!(late_bytes < early_bytes * 11 / 10 && late_local < early_local * 11 / 10, "{costs:?}");
    assert_eq!(late_keys, 0);
    let whole = fs::read_to_string(Machine::new(&store).resume().transcript).unwrap();
    assert!(whole == (0..2000).map(message).collect::<String>());
}

#[test]
fn no_loss_of_local_lines_shortens_the_stored_conversation() {
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..60 {
        let store = Counting::default();
        let machine = Machine::new(&store);
        let mut mirror = machine.resume();
        let earlier = random.usize(0..15);
        for number in 0..earlier {
            run_turn(&mut mirror, number);
        }
        mirror.try_claim(&TERMS).unwrap();
        let stored = earlier + random.usize(1..4);
        append(&mirror, &(earlier..stored).map(message).collect::<String>());
        mirror.save(Source::RUNNING, ClaimAction::Keep(&TERMS)).unwrap();

        let length = mirror.transcript.metadata().unwrap().len();
        match random.bool() {
            true => fs::remove_file(&mirror.transcript).unwrap(),
            false => {
                let file = fs::File::options().write(true).open(&mirror.transcript).unwrap();
                file.set_len(random.u64(0..length - 1)).unwrap();
            }
        }
        let _ = mirror.save(Source::RUNNING, ClaimAction::Keep(&TERMS));
        append(&mirror, &(stored..stored + random.usize(2..30)).map(message).collect::<String>());
        assert_eq!(finish(&mut mirror).unwrap_err().code.as_deref(), Some("not_written"));

        for mirror in [machine.resume(), Machine::new(&store).resume()] {
            let expected: String = (0..stored).map(message).collect();
            assert!(fs::read_to_string(mirror.transcript).unwrap() == expected);
        }
    }
}

#[test]
fn lines_that_the_cli_takes_back_in_a_turn_leave_the_store_too() {
    let store = Counting::default();
    let machine = Machine::new(&store);
    let mut mirror = machine.resume();
    for number in 0..20 {
        run_turn(&mut mirror, number);
    }
    let other = Machine::new(&store);
    mirror.try_claim(&TERMS).unwrap();
    append(&mirror, &message(20).replace('x', "abandoned"));
    mirror.save(Source::RUNNING, ClaimAction::Keep(&TERMS)).unwrap();
    other.resume().save_position();

    let whole: String = (0..21).map(message).collect();
    fs::write(&mirror.transcript, &whole).unwrap();
    finish(&mut mirror).unwrap();
    assert!(fs::read_to_string(other.resume().transcript).unwrap() == whole);
}

#[test]
fn a_small_file_that_is_rewritten_or_emptied_reaches_every_machine() {
    let store = Counting::default();
    let machines = [Machine::new(&store), Machine::new(&store)];
    for (number, content) in ["one", "two", "", "three", ""].into_iter().enumerate() {
        let mut mirror = machines[number % 2].resume();
        fs::create_dir_all(mirror.folder()).unwrap();
        fs::write(mirror.folder().join("state.json"), content).unwrap();
        run_turn(&mut mirror, number);

        let other = &machines[1 - number % 2];
        let mut unloaded = Mirror::new(mirror.log.clone(), other.home.path().join(format!("{ID}.jsonl")));
        unloaded.load_position().unwrap();
        assert_eq!(unloaded.stored_file("files/state.json").unwrap().unwrap(), content.as_bytes());
        assert_eq!(fs::read_to_string(other.resume().folder().join("state.json")).unwrap(), content);
    }
}

#[test]
fn a_writer_that_is_behind_cannot_bring_a_deleted_session_back() {
    let store = Counting::default();
    let machines = [Machine::new(&store), Machine::new(&store)];
    let mut behind = machines[0].resume();
    run_turn(&mut behind, 0);
    run_turn(&mut machines[1].resume(), 1);
    behind.log.delete().unwrap();

    assert!(behind.try_claim(&TERMS).unwrap() == ClaimOutcome::Outdated);
    append(&behind, &message(1));
    assert_eq!(finish(&mut behind).unwrap_err().kind(), "SessionNotFound");
    assert!(store.values.lock().values().all(|value| !value.contains("xxx")));
}

#[test]
fn a_label_that_one_writer_has_taken_fits_under_the_turn_of_another() {
    let store = Counting::default();
    let machines = [Machine::new(&store), Machine::new(&store), Machine::new(&store)];
    let mut open = machines[0].resume();
    run_turn(&mut open, 0);
    let mut labeller = machines[1].resume();
    let tag = "{\"type\":\"tag\"}\n";
    append(&labeller, tag);
    // The label has to be put on top of a turn that it did not know.
    run_turn(&mut open, 1);
    labeller.save_label().unwrap();
    run_turn(&mut machines[2].resume(), 2);

    assert!(open.try_claim(&TERMS).unwrap() == ClaimOutcome::Outdated);
    open.load().unwrap();
    assert!(fs::read_to_string(&open.transcript).unwrap() == message(0) + &message(1) + tag + &message(2));
}

//! A turn in a session store while it runs: its claim, its steps, and lines that the CLI could not write.

use std::sync::atomic::Ordering;

use tokio::sync::Semaphore;

use crate::{
    stores::{Shared, heard, resume, set_aside, transcript},
    support::*,
};

/// A tool that counts its calls, and returns only once it is let go.
#[derive(Clone)]
struct Hold {
    calls: Arc<Mutex<usize>>,
    permits: Arc<Semaphore>,
}

impl Hold {
    fn new() -> Self {
        Self { calls: Arc::default(), permits: Arc::new(Semaphore::new(0)) }
    }

    fn options(&self) -> Options {
        let hold = self.clone();
        let run = move |_: JsonObject, _| async move {
            *hold.calls.lock() += 1;
            hold.permits.acquire().await?.forget();
            Ok::<_, CallbackError>("held")
        };
        Options::new().functions([Tool::new("hold", "Waits.", run)])
    }

    async fn entered(&self, calls: usize) {
        eventually("the tool was called", || *self.calls.lock() == calls).await;
    }
}

fn hold(when: &str) -> Value {
    call(when, "mcp__functions__hold", json!({}))
}

/// What follows the tool `hold`: a command that leaves a file.
fn then_touch() -> Value {
    json!({"when": "held", "afterTool": true, "tools": [{"name": "Bash", "input": {"command": "touch ran"}}]})
}

#[tokio::test(flavor = "multi_thread")]
async fn every_earlier_result_is_stored_before_a_tool_starts() {
    let shared = Shared::new();
    let count =
        format!("cat {}/sessions/*/0*.json | grep -o 'toolUse[R]esult' | wc -l", shared.path().display());
    let step = json!({"tools": [{"name": "Bash", "input": {"command": format!("{count} >> counts")}}]});
    let lab = shared.machine(&vec![step; 6]);
    lab.claude.query("go").await.unwrap();
    assert_eq!(std::fs::read_to_string(lab.path("counts")).unwrap(), "0\n1\n2\n3\n4\n5\n");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_running_turn_can_be_read_and_a_second_machine_waits_or_raises() {
    let shared = Shared::new();
    let tool = Hold::new();
    let here = shared.machine(&[hold("SayB")]);
    let there = shared.machine(&[]);
    let session = here.claude.session_with(tool.options());
    let id = session.query("SayA").await.unwrap().session_id;
    let running = session.stream("SayB");
    eventually("the prompt was stored", || shared.texts(&id).contains("SayB")).await;

    let refused =
        there.claude.query_with("SayC", resume(&id).startup_timeout(Duration::from_millis(300))).await;
    let refused = refused.unwrap_err();
    assert_eq!((refused.kind(), refused.code.as_deref()), ("SessionBusy", Some("claimed")));
    let waiting = there.claude.stream_with("SayD", resume(&id));
    history::rename_session(&id, "Knots", &shared.place()).unwrap();
    assert!(there.model.requests().is_empty());
    tool.permits.add_permits(1);
    running.done().await.unwrap();
    assert_eq!(heard(&waiting.done().await.unwrap()), "ABD");
    assert_eq!(history::get_session_info(&id, &shared.place()).unwrap().title, "Knots");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_claim_expires_and_its_holder_then_starts_no_tool() {
    let shared = Shared::new();
    let cut_off = shared.with_own_switches();
    let tool = Hold::new();
    let here = cut_off.machine(&[hold("SayB"), then_touch()]);
    let session = here.claude.session_with(tool.options().claim_timeout(Duration::from_millis(500)));
    let id = session.query("SayA").await.unwrap().session_id;
    let running = session.stream("SayB");
    tool.entered(1).await;

    let silence = cut_off.gate.write().await;
    shared.machine(&[]).claude.query_with("SayC", resume(&id)).await.unwrap();
    tool.permits.add_permits(1);
    eventually("the model asked for the next tool", || here.model.requests().len() == 3).await;
    drop(silence);
    let error = running.done().await.unwrap_err();
    assert_eq!((error.kind(), error.code.as_deref()), ("SessionBusy", Some("claim_lost")));
    assert!(!here.path("ran").exists());
    assert_eq!(heard(&session.query("SayD").await.unwrap()), "ABCD");
    assert_contains(&set_aside(&here)[0], "held");
}

#[tokio::test(flavor = "multi_thread")]
async fn no_tool_starts_while_the_store_fails() {
    let shared = Shared::new();
    let tool = Hold::new();
    let lab = shared.machine(&[hold("SayA"), then_touch()]);
    let running = lab.claude.stream_with("SayA", tool.options());
    tool.entered(1).await;
    shared.is_down.store(true, Ordering::SeqCst);
    tool.permits.add_permits(1);
    assert_eq!(running.done().await.unwrap_err().code.as_deref(), Some("store_failed"));
    assert!(!lab.path("ran").exists());
}

#[tokio::test(flavor = "multi_thread")]
async fn a_copy_that_is_removed_in_a_turn_fails_the_turn_and_shortens_nothing() {
    let shared = Shared::new();
    let tool = Hold::new();
    let lab = shared.machine(&[hold("SayB")]);
    let session = lab.claude.session_with(tool.options());
    let id = session.query("SayA").await.unwrap().session_id;
    let running = session.stream("SayB");
    tool.entered(1).await;
    std::fs::remove_file(transcript(&lab, &id)).unwrap();
    tool.permits.add_permits(1);
    assert_eq!(running.done().await.unwrap_err().code.as_deref(), Some("not_written"));
    assert_eq!(heard(&session.query("SayC").await.unwrap()), "ABC");
    assert_eq!(heard(&shared.machine(&[]).claude.query_with("SayD", resume(&id)).await.unwrap()), "ABCD");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_that_the_cli_could_not_write_fails_with_or_without_a_store() {
    let shared = Shared::new();
    let without_store = Lab::new(json!([always("{history} > {prompt}")]));
    for lab in [shared.machine(&[]), without_store] {
        // A write beyond the limit then fails, as on a full disk, and does not end the process.
        let body = format!("exec env --block-signal=XFSZ {} \"$@\"", cli().display());
        let session = lab.claude.session_with(Options::new().executable(program(&lab.path("claude"), &body)));
        let id = session.query("SayA").await.unwrap().session_id;
        let limit = format!("--fsize={}", transcript(&lab, &id).metadata().unwrap().len() + 200);
        let pid = format!("--pid={}", lab.clis()[0].0);
        assert!(std::process::Command::new("prlimit").args([pid, limit]).status().unwrap().success());

        let error = session.query("SayB").await.unwrap_err();
        assert_eq!((error.kind(), error.code.as_deref()), ("History", Some("not_written")), "{error}");
        assert_contains(error.partial_text.as_ref().unwrap(), "SayB");
        session.query("SayC").await.unwrap();
        session.close().await.unwrap();
        let heard = heard(&lab.claude.query_with("SayD", resume(&id)).await.unwrap());
        assert!(heard.starts_with('A') && heard.ends_with("CD"), "{heard}");
    }

    // Root can write to a read-only folder, so a file stands in the way instead.
    for lab in [shared.machine(&[]), Lab::new(json!([always("ok")]))] {
        std::fs::create_dir_all(lab.model.config_dir()).unwrap();
        std::fs::write(lab.model.config_dir().join("projects"), "").unwrap();
        assert_eq!(lab.claude.session().query("SayA").await.unwrap_err().kind(), "History");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_minimal_mode_is_refused_if_a_tool_could_skip_the_claim() {
    let shared = Shared::new();
    let lab = shared.machine(&[]);
    let by_variable = Options::new().env([("CLAUDE_CODE_SIMPLE", Some("1".into()))]);
    let without_tools = Options::new().bare(true).tools(Vec::<String>::new());
    let with_function = without_tools.merged(&Hold::new().options());
    for minimal in [Options::new().bare(true), by_variable, with_function] {
        assert_invalid(lab.claude.query_with("SayA", minimal).await, "session_store");
    }
    assert!(lab.model.requests().is_empty());
    assert_eq!(heard(&lab.claude.query_with("SayA", without_tools).await.unwrap()), "A");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_with_a_key_runs_once() {
    let shared = Shared::new();
    let keyed = |turn: &str| Options::new().session_key("ticket").turn_key(turn);
    let here = shared.machine(&[json!({"when": "SayB", "status": 400, "repeat": true})]);
    let there = shared.machine(&[]);
    let first = here.claude.query_with("SayA", keyed("a")).await.unwrap();
    here.claude.query_with("SayB", keyed("b")).await.unwrap_err();
    assert_eq!(heard(&there.claude.query_with("SayB", keyed("b")).await.unwrap()), "AB");
    let again = there.claude.query_with("SayA", keyed("a")).await.unwrap();
    assert_eq!((again.text, again.cost, there.model.requests().len()), (first.text, first.cost, 1));
    assert_invalid(here.claude.query_with("x", keyed("c").bare(true)).await, "turn_key");
    assert_invalid(
        Lab::new(json!([])).claude.query_with("x", Options::new().turn_key("a")).await,
        "turn_key",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn a_request_and_its_answer_are_safe_to_send_again() {
    let shared = Shared::new();
    let defer = Options::new().can_use_tool(Callback::new(|_, _| async { Ok(Decision::defer()) }));
    let ticket = defer.session_key("ticket");
    let labs = [0, 1].map(|_| {
        shared.machine(&[call("SayA", "Write", json!({"file_path": "a", "content": ""})), report()])
    });
    let mut results = Vec::new();
    for lab in &labs {
        results.push(lab.claude.query_with("SayA", ticket.clone().turn_key("a")).await.unwrap());
    }
    assert_eq!((&results[0].pending, results[0].pending.len()), (&results[1].pending, 1));
    assert_eq!(
        history::get_session_info(&results[0].session_id, &shared.place()).unwrap().cost,
        results[0].cost
    );

    let request_id = results[0].pending[0].request_id();
    for lab in &labs {
        let session = lab.claude.session_with(ticket.clone());
        let resolved =
            session.resolve_with(request_id, Decision::allow(), Options::new().turn_key("b")).await;
        assert_contains(resolved.unwrap().text, "created");
    }
    assert_eq!((labs[0].path("a").exists(), labs[1].model.requests().len()), (true, 0));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_later_attempt_takes_over_at_once_and_repeats_a_tool_only_if_that_is_safe() {
    let shared = Shared::new();
    let tool = Hold::new();
    let keyed = tool.options().session_key("ticket").turn_key("a").claim_timeout(Duration::from_secs(3600));
    let here = shared.machine(&[hold("SayA"), then_touch()]);
    let first = here.claude.stream_with("SayA", keyed.clone());
    tool.entered(1).await;

    let there = shared.machine(&[]);
    let refused = there.claude.query_with("SayA", keyed.clone()).await.unwrap_err();
    assert_eq!((refused.code.as_deref(), refused.transient), (Some("tools_already_ran"), Some(false)));
    tool.permits.add_permits(1);
    assert_eq!(first.done().await.unwrap_err().code.as_deref(), Some("claim_lost"));
    assert!(!here.path("ran").exists());
    let repeated = there.claude.query_with("SayA", keyed.retry_after_tools(true)).await.unwrap();
    let stored = shared.texts(&repeated.session_id);
    assert_eq!(stored.lines().filter(|line| *line == "SayA").count(), 1, "{stored}");
}

#[tokio::test(flavor = "multi_thread")]
async fn compactions_restarted_replies_and_a_clear_are_stored() {
    let shared = Shared::new();
    let blocks = json!([{"type": "thinking", "thinking": "hm", "signature": "s"}]);
    let broken = json!({"when": "SayB", "blocks": blocks, "text": "a b c d", "wordDelayMs": 400,
        "breakOff": {"blocks": 1, "deltas": 4}});
    let lab = shared.machine(&[broken]);
    let session = lab.claude.session_with(Options::new().expand(true));
    let id = session.query("SayA").await.unwrap().session_id;
    for prompt in ["SayB", "/compact", "/context", "SayC"] {
        session.query(prompt).await.unwrap();
    }
    assert_contains(shared.texts(&id), "SayC");
    session.query("/clear").await.unwrap();
    let cleared = session.query("SayD").await.unwrap().session_id;

    let there = shared.machine(&[]);
    let at_once = |id: &str| resume(id).startup_timeout(Duration::from_secs(20));
    assert_eq!(heard(&there.claude.query_with("SayE", at_once(&cleared)).await.unwrap()), "DE");
    assert!(heard(&there.claude.query_with("SayF", at_once(&id)).await.unwrap()).ends_with("CF"));
}

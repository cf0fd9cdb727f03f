//! A callback runs in the span of the call that it serves, and on a runtime that works.

use tracing::{Instrument, info_span};

use crate::support::*;

/// The name of the nearest span that is not Towline's.
fn current_user() -> &'static str {
    current_spans()
        .into_iter()
        .find(|name| !["invoke_agent", "execute_tool"].contains(name))
        .unwrap_or("nobody")
}

fn whoami() -> Tool {
    let run = Callback::new(|_, _| async {
        tokio::time::sleep(Duration::from_millis(1)).await;
        Ok(current_user().into())
    });
    Tool::from_schema("whoami", "Names the user.", json!({"type": "object"}), run)
}

fn script() -> Value {
    json!([call("who", "mcp__functions__whoami", json!({})), slow(), report()])
}

/// A client whose prompt hook and permission callback note whom they run for.
fn noting() -> (Lab, Arc<Mutex<Vec<&'static str>>>) {
    let users = Arc::new(Mutex::new(Vec::new()));
    let for_hook = users.clone();
    let hook = Callback::blocking(move |_, _| {
        for_hook.lock().push(current_user());
        Ok(HookOutput::default())
    });
    let for_guard = users.clone();
    let guard = Callback::new(move |_, _| {
        for_guard.lock().push(current_user());
        async { Ok(Decision::from(Allow::default())) }
    });
    let hooks = [Hook::new(HookEvent::UserPromptSubmit, hook)];
    let options = Options::new().functions([whoami()]).can_use_tool(guard).hook_callbacks(hooks);
    (Lab::with(script(), options.permission_mode(PermissionMode::Default)), users)
}

#[tokio::test]
async fn queued_turns_of_one_session_each_have_their_own_span() {
    let (lab, users) = noting();
    let (lab, starts) = lab.counting_starts();
    let session = info_span!("opener").in_scope(|| lab.claude.session());
    let first = info_span!("alice").in_scope(|| session.stream("who"));
    let second = info_span!("bob").in_scope(|| session.stream("who"));
    assert_eq!(first.text().await.unwrap(), "alice");
    assert_eq!(second.text().await.unwrap(), "bob");
    assert_eq!(session.query("who").await.unwrap().text, "nobody");
    assert_eq!(*users.lock(), ["alice", "alice", "bob", "bob", "nobody", "nobody"]);
    assert_eq!(starts(), 1);
}

#[tokio::test]
async fn a_message_that_cuts_a_turn_short_has_its_own_span() {
    let (lab, _) = noting();
    let chat = info_span!("opener").in_scope(|| lab.claude.chat());
    let mut counting = info_span!("alice").in_scope(|| chat.send("count"));
    next(&mut counting, "text").await;
    let urgent = info_span!("bob").in_scope(|| chat.send_with("who", Delivery::Now, Options::new()));
    assert_eq!(urgent.await.unwrap().text, "bob");
}

#[tokio::test]
async fn a_spare_a_batch_and_a_schedule_serve_their_own_call() {
    let lab = Lab::with(script(), Options::new().functions([whoami()]));
    lab.claude.warm(Options::new()).instrument(info_span!("alice")).await.unwrap();
    assert_eq!(lab.claude.query("who").instrument(info_span!("bob")).await.unwrap().text, "bob");

    let batch = lab.claude.parallel(["who", "who"], BatchOptions::default().concurrency(1));
    let results = batch.instrument(info_span!("carol")).await.unwrap();
    assert_eq!(results.iter().map(|result| &result.text).collect::<Vec<_>>(), ["carol", "carol"]);

    let mut job = info_span!("dave").in_scope(|| lab.claude.r#loop("1h", "who", Options::new())).unwrap();
    assert_eq!(job.next().await.unwrap().result.unwrap().text, "dave");
}

#[tokio::test]
async fn an_executor_and_an_output_check_have_the_turns_span() {
    let executor = Callback::new(|_, _| async {
        let mut result = QueryResult::default();
        result.structured = Some(json!(current_user()));
        Ok(result)
    });
    let check = Callback::new(|_, _| async { Ok((current_user() != "bob").then(|| "another user".into())) });
    let options = Options::new().executor(executor).schema(json!({"type": "string"})).check_output(check);
    let lab = Lab::with(json!([]), options);
    let session = info_span!("opener").in_scope(|| lab.claude.session());
    let result = session.query("who").instrument(info_span!("bob")).await.unwrap();
    assert_eq!(result.structured, Some(json!("bob")));
}

#[tokio::test]
async fn telemetry_has_the_span_of_the_call_that_it_measures() {
    let seen = Arc::new(Mutex::new(Vec::new()));
    let records = seen.clone();
    let listener = Callback::new(move |record: TelemetryRecord, _| {
        records.lock().push((record.kind, current_user()));
        async { Ok(()) }
    });
    let lab = Lab::with(script(), Options::new().functions([whoami()]).on_telemetry(listener));
    let session = info_span!("opener").in_scope(|| lab.claude.session());
    session.query("who").instrument(info_span!("bob")).await.unwrap();
    session.close().await.unwrap();
    let expected =
        [(TelemetryKind::Tool, "bob"), (TelemetryKind::Turn, "bob"), (TelemetryKind::Process, "opener")];
    eventually("each record came", || expected.iter().all(|record| seen.lock().contains(record))).await;
}

#[test]
fn a_callback_needs_neither_the_runtime_that_made_it_nor_the_one_that_called() {
    let single_threaded = || tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let idle = single_threaded();
    let gone = tokio::runtime::Builder::new_multi_thread().worker_threads(1).build().unwrap();
    let handles = [idle.handle().clone(), gone.handle().clone()];
    drop(gone);
    for handle in handles {
        let entered = handle.enter();
        let lab = Lab::with(script(), Options::new().functions([whoami()]).timeout(PATIENCE));
        let turn = info_span!("alice").in_scope(|| lab.claude.stream("who"));
        drop(entered);
        assert_eq!(single_threaded().block_on(turn.text()).unwrap(), "alice");
    }
}

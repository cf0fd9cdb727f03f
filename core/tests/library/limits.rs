//! The process cap, budgets and retries.

use std::sync::{OnceLock, atomic::Ordering::SeqCst};

use crate::{batches::pretending, support::*, tools};

#[tokio::test]
async fn many_conversations_share_few_processes() {
    let lab = Lab::with(
        json!([{"when": "again", "repeat": true, "text": "{history}"}, always("Noted.")]),
        Options::new().max_processes(2),
    );
    let talk = async |index: usize| {
        let session = lab.claude.session();
        session.query(index.to_string()).await.unwrap();
        (index, session)
    };
    let recall = async |(index, session): &(usize, Session)| {
        assert_eq!(session.query("again").await.unwrap().text, index.to_string())
    };
    let all = async {
        let sessions = futures_util::future::join_all((0..6).map(talk)).await;
        futures_util::future::join_all(sessions.iter().map(recall)).await;
    };
    tokio::select! {
        () = all => {}
        () = async { loop { assert!(lab.clis().len() <= 2); tokio::time::sleep(Duration::from_millis(50)).await; } } => {}
    }
}

#[tokio::test]
async fn background_work_and_an_approval_that_cannot_be_stored_keep_their_process() {
    let wait = "until [ -e go ]; do sleep 0.05; done";
    let script = json!([
        call("as a task", "Bash", json!({"command": wait, "run_in_background": true})),
        bash("detached", &format!("nohup sh -c '{wait}' >/dev/null 2>&1 &")),
        call("ask me first", "Read", json!({"file_path": "/etc/passwd"})),
        always("ok"),
    ]);
    let lab = Lab::with(
        script,
        Options::new().max_processes(1).allowed_tools(["Bash"]).idle_timeout(Duration::from_millis(10)),
    );
    for prompt in ["as a task", "detached", "ask me first"] {
        let _ = std::fs::remove_file(lab.path("go"));
        let is_bare = prompt == "ask me first";
        let mut chat =
            lab.claude.chat_with(Options::new().bare(is_bare).permission_mode(PermissionMode::Default));
        chat.send(prompt);
        let event = next(&mut chat, if prompt == "ask me first" { "approval" } else { "result" }).await;
        let holder = lab.clis();
        let waiting = lab.claude.stream_with("waiting", Options::new().timeout(PATIENCE));
        tokio::time::sleep(Duration::from_millis(700)).await;
        assert_eq!(lab.clis(), holder, "{prompt}");
        lab.write("go", "");
        chat.answer(event["requestId"].as_str().unwrap_or_default(), Decision::deny("no")).unwrap();
        waiting.done().await.unwrap();
        if prompt == "as a task" {
            assert_eq!(next(&mut chat, "result").await["text"], "ok");
        }
    }
}

#[tokio::test]
async fn a_tool_that_queries_cannot_deadlock_the_cap_or_the_budget() {
    let client = Arc::new(OnceLock::<Claude>::new());
    let inner = client.clone();
    let nesting = tools::tool(move |_, _| {
        let claude = inner.get().unwrap().clone();
        async move { Ok(claude.query("inner").await?.text) }
    });
    let script = json!([tools::find("direct", json!(1)), report(), always("from inside")]);
    let lab = Lab::with(script, nesting.max_processes(1).budget(1.0).max_budget(1.0).timeout(PATIENCE));
    let claude = client.get_or_init(|| lab.claude.clone());
    assert_eq!(claude.query("direct").await.unwrap().text, "from inside");
}

#[tokio::test]
async fn the_cap_holds_however_long_a_person_takes_and_a_timeout_says_what_it_waited_for() {
    let thinking = Callback::new(|_, _| std::future::pending());
    let given = Options::new().max_processes(1).can_use_tool(thinking);
    let lab = Lab::with(json!([bash("go", "touch made")]), given);
    let session = lab.claude.session();
    session.context_usage().await.unwrap();
    let within = |seconds| Options::new().timeout(Duration::from_secs(seconds));
    let mut holder = session.stream_with("go", within(12));
    next(&mut holder, "tool_use").await;
    let (for_process, in_queue) =
        tokio::join!(lab.claude.query_with("a", within(6)), session.query_with("b", within(1)));
    assert_contains(for_process.unwrap_err(), "waiting for a free process, with `max_processes` at 1");
    assert_contains(in_queue.unwrap_err(), "waiting for the earlier turns");
    assert_eq!((lab.clis().len(), lab.model.requests().len()), (1, 1));
    assert_contains(holder.done().await.unwrap_err(), "permission request for Bash");
}

#[tokio::test]
async fn a_turn_that_waits_for_a_person_holds_no_reservation() {
    let lab = Lab::with(
        json!([bash("go", "touch made"), always("ok")]),
        Options::new().budget(1.0).max_budget(1.0),
    );
    let mut chat = lab.claude.chat();
    chat.send("go");
    next(&mut chat, "approval").await;
    let thinking = Options::new().can_use_tool(Callback::new(|_, _| std::future::pending()));
    let mut asking = lab.claude.stream_with("go", thinking);
    next(&mut asking, "tool_use").await;
    lab.claude.query_with("hi", Options::new().timeout(PATIENCE)).await.unwrap();
    assert_eq!(lab.claude.budget().reserved, 0.0);
}

#[tokio::test]
async fn a_budget_reserves_stops_and_reports_the_overshoot() {
    let (claude, most) = pretending(Options::new().budget(2.5).max_budget(1.0));
    let error = claude.parallel(["100"; 9], BatchOptions::default().concurrency(9)).await.unwrap_err();
    assert_eq!((error.kind(), error.results.as_ref().unwrap().len(), most.load(SeqCst)), ("Limit", 3, 2));
    assert_eq!(
        json!(claude.budget()),
        json!({"limit": 2.5, "spent": 3.0, "reserved": 0.0, "overshoot": 0.5})
    );
    assert_contains(
        claude.r#loop("1h", "0", Options::new()).unwrap().next().await.unwrap().error.unwrap(),
        "$0.5000 over",
    );
}

#[tokio::test]
async fn budgets_hold_on_the_real_cli_across_processes() {
    let spin = json!({"when": "spin", "repeat": true, "tools": [{"name": "Bash", "input": {"command": "echo spin"}}]});
    let lab = Lab::new(json!([spin, always("ok")]));
    let cost = lab.claude.query("hi").await.unwrap().cost.unwrap();
    let session = lab.claude.session_with(Options::new().max_budget(2.5 * cost).use_sdk(false));
    let mut kinds = Vec::new();
    for _ in 0..4 {
        kinds.push(session.query("hi").await.err().map(|error| error.kind()));
    }
    assert_eq!((kinds, lab.model.requests().len()), (vec![None, None, Some("Limit"), Some("Limit")], 4));

    let capped = Claude::new(lab.options.clone().budget(3.5 * cost)).unwrap();
    assert_eq!(capped.query("spin").await.unwrap_err().kind(), "Limit");
    assert!((capped.budget().overshoot - 0.5 * cost).abs() < 1e-9);
    capped.close().await.unwrap();
}

fn retrying() -> Options {
    Options::new().retries(2).retry_delay(Duration::from_millis(20)).env_var("CLAUDE_CODE_MAX_RETRIES", "0")
}

#[tokio::test]
async fn a_transient_failure_is_repeated_in_a_clean_conversation() {
    let lab = Lab::with(json!([{"status": 500}, {"status": 529}, always("before: {history}")]), retrying());
    let events = events(lab.claude.stream("hi")).await;
    let retries: Vec<_> = events
        .iter()
        .filter_map(|event| if let Event::Retry(retry) = event { Some(retry) } else { None })
        .collect();
    assert_eq!(retries.iter().map(|retry| retry.status).collect::<Vec<_>>(), [Some(500), Some(529)]);
    assert!((10.0..=20.0).contains(&retries[0].delay_ms) && (20.0..=40.0).contains(&retries[1].delay_ms));
    assert_eq!(streamed_text(&events), "before: ");
}

#[tokio::test]
async fn nothing_is_repeated_after_a_tool_or_a_lasting_failure() {
    let script = json!([bash("work", "echo >> ran"), {"afterTool": true, "status": 500, "repeat": true}, {"status": 403, "repeat": true}]);
    let lab = Lab::with(script, retrying().allowed_tools(["Bash"]));
    lab.claude.query("forbidden").await.unwrap_err();
    assert_eq!(lab.model.requests().len(), 1);
    assert_eq!(lab.claude.query("work").await.unwrap_err().status, Some(500));
    assert_eq!(std::fs::read(lab.path("ran")).unwrap().len(), 1);
    lab.claude.query_with("work", Options::new().retry_after_tools(true)).await.unwrap_err();
    assert_eq!(std::fs::read(lab.path("ran")).unwrap().len(), 4);
}

#[tokio::test]
async fn a_usage_limit_names_its_reset_time_which_a_retry_honours() {
    let now = || std::time::UNIX_EPOCH.elapsed().unwrap().as_secs();
    let limited = |resets_at: u64| {
        let headers = [
            ("status", "rejected".into()),
            ("reset", resets_at.to_string()),
            ("representative-claim", "five_hour".into()),
        ];
        Reply::default()
            .status(429)
            .headers(headers.map(|(name, value)| (format!("anthropic-ratelimit-unified-{name}"), value)))
    };
    let subscribed = json!({"env": {"ANTHROPIC_API_KEY": null, "CLAUDE_CODE_OAUTH_TOKEN": "placeholder"}, "requireBilling": "subscription"});
    let lab = Lab::with(json!([]), options(subscribed).retries(1).retry_delay(Duration::from_millis(1)));
    let (later, soon) = (now() + 7200, now() + 3);
    lab.model.add([limited(later), limited(soon), Reply::say("ok")]).unwrap();
    let error = lab.claude.query("hi").await.unwrap_err();
    assert_eq!(
        (error.kind(), error.resets_at, lab.model.requests().len()),
        ("RateLimit", Some(later as f64), 1)
    );
    assert_eq!(lab.claude.query("hi").await.unwrap().text, "ok");
    assert!(now() >= soon);
}

#[tokio::test]
async fn a_turn_that_waits_for_the_budget_does_not_hold_up_the_cap() {
    let lab = Lab::with(
        json!([always("ok")]),
        Options::new().max_processes(1).budget(1.0).max_budget(1.0).timeout(PATIENCE),
    );
    let session = lab.claude.session();
    tokio::try_join!(session.query("a"), lab.claude.query("b"), session.query("c")).unwrap();
}

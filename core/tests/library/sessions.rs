//! Conversations: their identity, their queue, their processes and their cost.

use crate::support::*;

const ID: &str = "3d1c9c52-7f7b-4b0e-9a54-6a1f2f9c8e11";

#[tokio::test]
async fn prompts_queue_in_order_and_each_has_its_own_cost() {
    let lab = Lab::new(json!([always("{history}>{prompt}")]));
    let session = lab.claude.session();
    let turns = ["a", "b", "c"].map(|prompt| session.stream(prompt));
    let results =
        futures_util::future::try_join_all(turns.into_iter().rev().map(StreamHandle::done)).await.unwrap();
    assert_eq!(results.iter().map(|result| &*result.text).collect::<Vec<_>>(), ["a | b>c", "a>b", ">a"]);
    let (cost, total) = (results[0].cost.unwrap(), results[0].session_cost.unwrap());
    assert!(cost > 0.0 && (total - 3.0 * cost).abs() < 1e-9, "{cost} {total}");
    assert!(results[0].messages.is_empty(), "a stream keeps nothing");
}

#[tokio::test]
async fn a_conversation_is_found_by_its_chosen_id_its_name_or_as_the_latest() {
    let lab = Lab::new(recalling("a"));
    let first = lab.claude.query_with("a", Options::new().session_id(ID).name("notes")).await.unwrap();
    assert_eq!(first.session_id, ID);
    let open = lab.claude.session_with(Options::new().resume("notes"));
    assert_eq!(open.query("b").await.unwrap().text, "a");
    let latest = lab.claude.query_with("c", Options::new().continue_session(true)).await.unwrap();
    assert_eq!((&*latest.text, &*latest.session_id), ("a | b", ID));
    assert_eq!(open.query("d").await.unwrap().text, "a | b | c");
    open.close().await.unwrap();
    assert_invalid(lab.claude.query_with("e", Options::new().session_id(ID)).await, "session_id");
    assert_eq!(
        lab.claude.query_with("e", Options::new().resume("other")).await.unwrap_err().kind(),
        "SessionNotFound"
    );
    assert_eq!(open.query("f").await.unwrap_err().kind(), "Abort");
}

#[tokio::test]
async fn an_idle_session_lets_its_process_go_and_resumes_unseen() {
    let lab = Lab::with(recalling("a"), Options::new().idle_timeout(Duration::from_millis(50)));
    let session = lab.claude.session();
    let first = session.query("a").await.unwrap();
    eventually("the process ended", || lab.processes().is_empty()).await;
    let second = session.query("b").await.unwrap();
    assert_eq!((&*second.text, second.session_id), ("a", first.session_id));
    assert!(second.session_cost > first.session_cost);
}

#[tokio::test]
async fn without_use_sdk_no_process_is_kept_and_without_persistence_it_always_is() {
    let lab = Lab::with(recalling("a"), Options::new().use_sdk(false));
    let session = lab.claude.session();
    session.query("a").await.unwrap();
    assert_eq!(lab.clis(), []);
    assert_eq!(session.query("b").await.unwrap().text, "a");

    let unstored = lab.claude.session_with(Options::new().no_session_persistence(true));
    unstored.query("a").await.unwrap();
    assert_invalid(unstored.query_with("d", Options::new().max_turns(3)).await, "no_session_persistence");
    assert_eq!(unstored.query("e").await.unwrap().text, "a");
}

#[tokio::test]
async fn a_turns_options_last_for_that_turn_alone() {
    let lab = Lab::new(json!([
        call("write", "Bash", json!({"command": "touch made"})),
        report(),
        always("{model}")
    ]));
    let session = lab.claude.session();
    let usual = session.query("a").await.unwrap().text;
    let special = Options::new()
        .model("haiku")
        .append_system_prompt("Rhyme.")
        .permission_mode(PermissionMode::AcceptEdits);
    assert_contains(session.query_with("b", special).await.unwrap().text, "haiku");
    assert_contains(lab.last_request().system, "Rhyme.");
    assert_eq!(session.query("c").await.unwrap().text, usual);
    assert!(!lab.last_request().system.contains("Rhyme."));
    assert_eq!(session.query("write").await.unwrap().permission_denials.len(), 1);
}

#[tokio::test]
async fn a_worktree_is_kept_across_processes() {
    let lab = Lab::new(json!([bash("where", "pwd"), report()]));
    let git = "git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start";
    assert!(
        std::process::Command::new("sh")
            .args(["-c", git])
            .current_dir(lab.model.cwd())
            .status()
            .unwrap()
            .success()
    );
    let session = lab.claude.session_with(options(json!({"worktree": true, "useSdk": false})));
    let place = session.query("where").await.unwrap().text;
    assert_contains(&place, ".claude/worktrees/");
    assert_eq!(session.query("where").await.unwrap().text, place);
}

#[tokio::test]
async fn an_interrupt_before_the_start_means_that_the_turn_does_not_run() {
    let lab = Lab::new(json!([slow(), always("{history}")]));
    let session = lab.claude.session();
    let mut running = session.stream("count");
    let queued = session.stream("never");
    queued.interrupt();
    assert!(queued.done().await.unwrap().interrupted);
    next(&mut running, "text").await;
    session.interrupt();
    assert_eq!(
        running.done().await.map(|result| (result.interrupted, result.text)),
        Ok((true, "one ".into()))
    );
    let just_sent = session.stream("count");
    session.interrupt();
    assert!(just_sent.done().await.unwrap().interrupted);
    for pause in [0, 1, 2, 4, 8] {
        let racing = session.stream("count");
        tokio::time::sleep(Duration::from_millis(pause)).await;
        racing.interrupt();
        assert!(racing.done().await.unwrap().interrupted);
    }
    assert!(!session.query("last").await.unwrap().text.contains("never"));
}

#[tokio::test]
async fn a_timeout_carries_the_partial_text_and_the_session_goes_on() {
    let lab = Lab::new(json!([slow(), always("ok")]));
    let session = lab.claude.session();
    let id = session.query("hi").await.unwrap().session_id;
    let error =
        session.query_with("count", Options::new().timeout(Duration::from_secs(3))).await.unwrap_err();
    assert_eq!((error.kind(), error.timeout_ms), ("CliTimeout", Some(3000)));
    assert_eq!((error.partial_text.as_deref(), error.session_id.clone()), (Some("one "), Some(id)));
    assert_eq!(session.query("again").await.unwrap().text, "ok");
}

#[tokio::test]
async fn a_query_waits_for_its_subagents_and_can_be_interrupted_meanwhile() {
    let delegate = |when: &str, prompt: &str| {
        call(when, "Agent", json!({"description": "d", "prompt": prompt, "subagent_type": "general-purpose"}))
    };
    let script = json!([
        delegate("quick", "dig"), delegate("long", "count"), {"afterTool": true, "repeat": true, "text": "Started."},
        {"when": "task-notification", "repeat": true, "text": "Final."}, {"when": "dig", "text": "gold", "delayMs": 300}, slow(), always("ok"),
    ]);
    let lab = Lab::new(script);
    let session = lab.claude.session();
    let result = session.query("quick").await.unwrap();
    assert_eq!(result.text, "Final.");
    assert!((result.cost.unwrap() - result.session_cost.unwrap()).abs() < 1e-9);
    assert!(result.messages.iter().any(|message| message.parent_tool_use_id.is_some()));

    for session in [session, lab.claude.session_with(Options::new().per_task_stop_affordance(true))] {
        let mut turn = session.stream("long");
        next(&mut turn, "text").await;
        tokio::time::sleep(Duration::from_millis(300)).await;
        let running = lab.clis();
        turn.interrupt();
        assert!(turn.done().await.unwrap().interrupted);
        assert_eq!(session.query("next").await.unwrap().text, "ok");
        assert!(running.iter().all(|cli| lab.clis().contains(cli)), "the process lives on");
    }
}

#[tokio::test]
async fn a_session_that_another_process_has_open_is_busy() {
    let lab = Lab::new(json!([always("ok")]));
    let session = lab.claude.session();
    let id = session.query("hi").await.unwrap().session_id;
    let elsewhere =
        async |given: Options| crate::faults::host(&lab, "hi", &given).wait_with_output().await.unwrap();
    for given in [Options::new().resume(&id), Options::new().continue_session(true)] {
        assert_contains(String::from_utf8_lossy(&elsewhere(given).await.stdout), "SessionBusy");
    }
    session.close().await.unwrap();
    assert_contains(
        String::from_utf8_lossy(&elsewhere(Options::new().resume(&id)).await.stdout),
        "Ok(\"ok\")",
    );
}

#[tokio::test]
async fn a_key_creates_its_conversation_once_and_then_resumes_it() {
    let lab = Lab::new(json!([{"when": "first", "repeat": true, "text": "Noted."}, always("{history}")]));
    let keyed = |key: &str| Options::new().session_key(key);
    let session = lab.claude.session_with(keyed("user 7/ticket é"));
    assert_eq!(session.session_id().unwrap(), "8595fa96-1f45-57d7-a5b8-d600af2c1018");
    assert!(session.history(SessionMessagesOptions::default()).await.unwrap().is_empty());
    let both = tokio::try_join!(
        lab.claude.query_with("first a", keyed("a")),
        lab.claude.query_with("first b", keyed("a"))
    );
    let (one, other) = both.unwrap();
    assert_eq!(one.session_id, other.session_id);
    session.query("first of another user").await.unwrap();
    let mut seen: Vec<_> = lab
        .claude
        .query_with("again", keyed("a"))
        .await
        .unwrap()
        .text
        .split(" | ")
        .map(str::to_owned)
        .collect();
    seen.sort();
    assert_eq!(seen, ["first a", "first b"]);
    assert_invalid(lab.claude.query_with("again", keyed("a").resume(ID)).await, "session_key");

    let elsewhere = keyed("far").command_prefix(["env"]);
    lab.claude.query_with("first far", elsewhere.clone()).await.unwrap();
    assert_eq!(lab.claude.query_with("again", elsewhere).await.unwrap().text, "first far");
}

#[tokio::test]
async fn a_key_finds_its_conversation_in_a_store_from_another_config_dir() {
    let lab = Lab::new(recalling("a"));
    let store = DirectoryStore::new(lab.path("store")).unwrap();
    let on_machine =
        |name: &str| Options::new().session_key("k").session_store(store.clone()).config_dir(lab.path(name));
    lab.claude.query_with("a", on_machine("one")).await.unwrap();
    let session = lab.claude.session_with(on_machine("two"));
    assert_eq!(session.query("b").await.unwrap().text, "a");
    let command = shlex::split(&session.resume_command().await.unwrap()).unwrap();
    assert!(command.contains(&format!("CLAUDE_CONFIG_DIR={}", lab.path("two").display())), "{command:?}");
    assert!(lab.path("one/projects").exists() && !lab.model.config_dir().join("projects").exists());
}

#[tokio::test]
async fn a_resume_works_in_its_own_folder_and_takes_its_id_in_any_case() {
    let lab = Lab::new(json!([bash("where", "pwd"), report()]));
    let folder = lab.write("project/file", "").parent().unwrap().to_owned();
    let mut without_cwd = lab.options.clone();
    without_cwd.cwd = None;
    let claude = Claude::new(without_cwd).unwrap();
    let upper = "3D1C9C52-7F7B-4B0E-9A54-6A1F2F9C8E12";
    for (created, resumed) in [(ID.to_owned(), ID.to_uppercase()), (upper.to_owned(), upper.to_lowercase())] {
        claude.query_with("where", Options::new().cwd(&folder).session_id(created)).await.unwrap();
        let resuming = Options::new().resume(&resumed);
        assert_eq!(
            claude.query_with("where", resuming.clone()).await.unwrap().text,
            folder.to_str().unwrap()
        );
        assert_eq!(
            lab.claude.query_with("where", resuming).await.unwrap().text,
            lab.model.cwd().to_str().unwrap()
        );
    }
    claude.close().await.unwrap();
}

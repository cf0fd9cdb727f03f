//! Permission callbacks and hooks.

use crate::support::*;

fn deciding(decision: impl Into<Decision>) -> (Options, Arc<Mutex<Vec<PermissionRequest>>>) {
    let (decision, asked) = (decision.into(), Arc::<Mutex<Vec<_>>>::default());
    let log = asked.clone();
    let callback = Callback::blocking(move |request, _| {
        log.lock().push(request);
        Ok(decision.clone())
    });
    (Options::new().can_use_tool(callback), asked)
}

fn hook(event: HookEvent, output: Value) -> Options {
    let run = Callback::blocking(move |_, _| Ok(serde_json::from_value(output.clone())?));
    Options::new().hook_callbacks([Hook::new(event, run)])
}

fn touching() -> Lab {
    Lab::new(json!([bash("go", "touch made"), report()]))
}

#[tokio::test]
async fn by_default_a_call_that_needs_permission_is_denied() {
    let lab = touching();
    let events = events(lab.claude.stream("go")).await;
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::PermissionDenied(denied) if denied.tool_name == "Bash"))
    );
    assert!(
        matches!(events.last(), Some(Event::Result(result)) if result.permission_denials[0].tool_input["command"] == "touch made")
    );
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn the_callback_denies_changes_or_allows() {
    let lab = touching();
    let (denying, asked) = deciding(Decision::deny("not today"));
    assert_contains(lab.claude.query_with("go", denying).await.unwrap().text, "not today");
    let request = asked.lock().remove(0);
    assert_eq!((&*request.tool_name, &request.tool_input["command"]), ("Bash", &json!("touch made")));
    assert!(
        lab.claude.query_with("go", deciding(Deny::default().interrupt(true)).0).await.unwrap().interrupted
    );
    lab.claude
        .query_with(
            "go",
            deciding(Allow::default().updated_input(object(json!({"command": "touch other"})))).0,
        )
        .await
        .unwrap();
    assert_eq!((lab.path("made").exists(), lab.path("other").exists()), (false, true));
    lab.claude.query_with("go", deciding(Decision::allow()).0).await.unwrap();
    assert!(lab.path("made").exists());
}

#[tokio::test]
async fn a_grant_lasts_for_the_conversation_and_reaches_disk_only_on_request() {
    let lab = Lab::new(json!([bash("go", "python3 -c 'print(1)'"), bash("other", "touch made"), report()]));
    let (granting, asked) = deciding(Allow::default().grant(Grant::Conversation));
    let session = lab.claude.session_with(granting.clone().use_sdk(false));
    for _ in 0..2 {
        assert_eq!(session.query("go").await.unwrap().text, "1");
    }
    assert_eq!(asked.lock().len(), 1, "the grant outlives the process");
    session.query("other").await.unwrap();
    lab.claude.query_with("go", granting).await.unwrap();
    assert_eq!(asked.lock().len(), 3, "it covers neither other calls nor other conversations");
    assert!(!lab.path(".claude/settings.local.json").exists());

    lab.claude.query_with("go", deciding(Allow::default().grant(Grant::LocalSettings)).0).await.unwrap();
    assert_contains(std::fs::read_to_string(lab.path(".claude/settings.local.json")).unwrap(), "python3");
}

#[tokio::test]
async fn a_guard_that_fails_blocks_the_tool_and_ends_the_turn() {
    let lab = touching();
    let broken = || -> CallbackError { std::io::Error::other("database down").into() };
    let pre_tool = |run| {
        Options::new()
            .allowed_tools(["Bash"])
            .hook_callbacks([Hook::new(HookEvent::PreToolUse, run).timeout(Duration::from_millis(300))])
    };
    let cases = [
        ("database down", Options::new().can_use_tool(Callback::blocking(move |_, _| Err(broken())))),
        ("panicked", Options::new().can_use_tool(Callback::new(|_, _| async { panic!("on purpose") }))),
        ("database down", pre_tool(Callback::blocking(move |_, _| Err(broken())))),
        ("longer than", pre_tool(Callback::new(|_, _| std::future::pending()))),
        (
            "would ignore",
            hook(HookEvent::PreToolUse, json!({"hookSpecificOutput": {"retry": true}}))
                .allowed_tools(["Bash"]),
        ),
    ];
    for (words, given) in cases {
        let before = lab.model.requests().len();
        let error = lab.claude.query_with("go", given).await.unwrap_err();
        assert_eq!(error.kind(), "Callback", "{error}");
        assert_contains(std::error::Error::source(&error).unwrap(), words);
        assert!(!lab.path("made").exists());
        assert_eq!(lab.model.requests().len(), before + 1, "the model is not asked again");
    }
}

#[tokio::test]
async fn a_callback_is_told_when_the_cli_cancels_it() {
    let lab = touching();
    let (asked, mut contexts) = tokio::sync::mpsc::unbounded_channel();
    let waiting = Callback::new(move |_, context: CallContext| {
        asked.send(context).unwrap();
        std::future::pending()
    });
    let turn = lab
        .claude
        .stream_with("go", Options::new().can_use_tool(waiting).stall_timeout(Duration::from_secs(3)));
    let context = contexts.recv().await.unwrap();
    assert_eq!(context.session_id, turn.session_id());
    tokio::time::sleep(Duration::from_millis(3200)).await;
    assert!(!context.cancellation.is_cancelled(), "waiting for the host is not a stall");
    turn.interrupt();
    context.cancellation.cancelled().await;
    assert!(turn.done().await.unwrap().interrupted);
}

#[tokio::test]
async fn hooks_block_rewrite_and_add_context() {
    let lab = touching();
    let run = async |given: Options| lab.claude.query_with("go", given.allowed_tools(["Bash"])).await;
    assert_contains(
        run(hook(HookEvent::PreToolUse, json!({"decision": "block", "reason": "no touching"})))
            .await
            .unwrap()
            .text,
        "no touching",
    );
    let rewrite = json!({"hookSpecificOutput": {"permissionDecision": "allow", "updatedInput": {"command": "echo changed"}}});
    assert_eq!(run(hook(HookEvent::PreToolUse, rewrite)).await.unwrap().text, "changed");
    let blocked = run(hook(HookEvent::UserPromptSubmit, json!({"decision": "block", "reason": "off topic"})))
        .await
        .unwrap_err();
    assert_eq!(blocked.kind(), "Abort");
    assert!(blocked.message.ends_with("off topic"), "{blocked}");
    assert!(!lab.path("made").exists());
    run(hook(
        HookEvent::UserPromptSubmit,
        json!({"hookSpecificOutput": {"additionalContext": "It is raining."}}),
    ))
    .await
    .unwrap();
    assert_contains(lab.last_request().body, "It is raining.");
}

/// `docs/callbacks.md` lists the events that are seen here.
#[tokio::test]
async fn every_event_can_be_registered_and_arrives_typed() {
    let agent = json!({"description": "d", "prompt": "sub", "subagent_type": "general-purpose"});
    let script = json!([
        {"when": "TEXT ONLY", "text": "<summary>Little happened.</summary>"},
        bash("touch", "touch made"), bash("fail", "ls missing"), call("delegate", "Agent", agent), report(),
        {"when": "broken", "status": 400, "repeat": true}, slow(), always("ok"),
    ]);
    let lab = Lab::new(script);
    lab.write("CLAUDE.md", "rule");
    lab.write(".claude/commands/greet.md", "Say hello.");
    let seen = Arc::<Mutex<Vec<Value>>>::default();
    let log = seen.clone();
    let run = Callback::blocking(move |input: HookInput, _| {
        log.lock().push(json!(input));
        Ok(HookOutput::default())
    });
    assert_eq!(HookEvent::ALL.len(), 35);
    let lacking: &[_] =
        if runs_oldest() { &[HookEvent::Interrupt, HookEvent::PreSkillShellCommand] } else { &[] };
    let events = HookEvent::ALL.iter().filter(|event| !lacking.contains(event));
    let hooks = events.map(|event| Hook::new(*event, run.clone()));
    let unmatched =
        Hook::new(HookEvent::PreToolUse, Callback::blocking(|_, _| Err("matched".into()))).matcher("Write");
    let session = lab
        .claude
        .session_with(deciding(Decision::allow()).0.hook_callbacks(hooks.chain([unmatched])).expand(true));
    for prompt in ["touch", "fail", "delegate", "/greet", "/compact"] {
        session.query(prompt).await.unwrap();
    }
    session.query("broken").await.unwrap_err();
    let mut turn = session.stream("count");
    next(&mut turn, "text").await;
    turn.interrupt();
    turn.done().await.unwrap();
    session.set_model(Some("haiku")).await.unwrap();
    session.query("/clear").await.unwrap();

    let mut names: Vec<_> =
        seen.lock().iter().map(|input| input["hook_event_name"].as_str().unwrap().to_owned()).collect();
    names.sort();
    names.dedup();
    let expected = "InstructionsLoaded Interrupt MessageDisplay PermissionRequest PostCompact PostModelSwitch PostToolBatch \
        PostToolUse PostToolUseFailure PreCompact PreModelSwitch PreToolUse SessionEnd SessionStart Stop StopFailure \
        SubagentStart SubagentStop UserPromptExpansion UserPromptSubmit";
    assert_eq!(
        names.join(" "),
        if runs_oldest() { expected.replace("Interrupt ", "") } else { expected.into() }
    );
    let before = seen.lock().iter().find(|input| input["hook_event_name"] == "PreToolUse").cloned().unwrap();
    assert_eq!(
        (&before["tool_input"]["command"], &before["raw"]["tool_name"]),
        (&json!("touch made"), &json!("Bash"))
    );
}

#[tokio::test]
async fn hooks_that_the_minimal_mode_would_skip_are_refused() {
    let guard = Hook::new(HookEvent::PreToolUse, Callback::blocking(|_, _| Ok(HookOutput::block("no"))));
    let lab = Lab::with(json!([always("ok")]), Options::new().hook_callbacks([guard]));
    for minimal in [Options::new().bare(true), Options::new().env_var("CLAUDE_CODE_SIMPLE", "1")] {
        assert_invalid(lab.claude.query_with("go", minimal).await, "hook_callbacks");
    }
    let session = lab.claude.session();
    session.query("go").await.unwrap();
    session.apply_flag_settings(object(json!({"env": {"CLAUDE_CODE_SIMPLE": "1"}}))).await.unwrap();
    assert_invalid(session.query("go").await, "hook_callbacks");
    assert_eq!(lab.model.requests().len(), 1);
}

//! Guards only add up, and they cover in-process tools.

use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};

use crate::support::*;

fn blocking_hook(matcher: &str) -> Options {
    let block = Callback::blocking(|_, _| Ok(HookOutput::block("no")));
    Options::new().hook_callbacks([Hook::new(HookEvent::PreToolUse, block).matcher(matcher)])
}

fn deciding(decision: impl Into<Decision>) -> Options {
    let decision = decision.into();
    Options::new().can_use_tool(Callback::blocking(move |_, _| Ok(decision.clone())))
}

/// A client with the function `refund`, which the model calls, and the number of times that it has run.
fn refunding(needs_approval: bool) -> (Lab, Arc<AtomicUsize>) {
    let runs = Arc::new(AtomicUsize::new(0));
    let counter = runs.clone();
    let run = Callback::blocking(move |_, _| Ok(counter.fetch_add(1, SeqCst).to_string().into()));
    let tool = Tool::from_schema("refund", "Refunds", json!({"type": "object"}), run);
    let mut refund = call("go", "mcp__functions__refund", json!({}));
    refund["allowUnoffered"] = true.into();
    let given = Options::new().functions([tool.needs_approval(needs_approval)]).env_var("IS_SANDBOX", "1");
    (Lab::with(json!([refund, report()]), given), runs)
}

#[tokio::test]
async fn a_calls_options_do_not_remove_the_clients_guard() {
    let failing =
        json!({"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "exit 2"}]}]});
    let harmless =
        json!({"PreToolUse": [{"matcher": "Read", "hooks": [{"type": "command", "command": "true"}]}]});
    let rules = |kind: &str, rule: &str| options(json!({"settings": {"permissions": {kind: [rule]}}}));
    let cases = [
        (Options::new().disallowed_tools(["Bash(touch *)"]), Options::new().disallowed_tools(["WebFetch"])),
        (rules("deny", "Bash(touch *)"), rules("deny", "WebFetch")),
        (rules("ask", "Bash(touch *)"), options(json!({"settings": {"env": {"A": "b"}}}))),
        (blocking_hook("Bash"), blocking_hook("Read")),
        (options(json!({"hooks": failing})), options(json!({"hooks": harmless}))),
        (
            options(json!({"settings": {"hooks": failing}})),
            options(json!({"hooks": harmless, "settings": {}})),
        ),
    ];
    let lab = Lab::with(json!([bash("go", "touch made"), report()]), Options::new().allowed_tools(["Bash"]));
    for (guard, own) in cases {
        let claude = Claude::new(lab.options.merged(&guard)).unwrap();
        claude.query_with("go", own.clone()).await.unwrap();
        claude.session().query_with("go", own).await.unwrap();
        assert!(!lab.path("made").exists(), "{guard:?}");
        claude.close().await.unwrap();
    }
    lab.claude.query("go").await.unwrap();
    assert!(lab.path("made").exists());
}

#[tokio::test]
async fn what_would_remove_a_guard_in_another_way_is_refused() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("strict.json", r#"{"permissions": {"deny": ["Bash"]}}"#);
    lab.write("lax.json", "{}");
    let from_file = lab.claude.session_with(Options::new().settings_file("strict.json"));
    assert_invalid(
        from_file.query_with("go", Options::new().settings_file("lax.json")).await,
        "settings_file",
    );

    let hooked =
        lab.claude.session_with(options(json!({"hooks": {"Stop": [{"hooks": [{"command": "true"}]}]}})));
    let no_hooks = object(json!({"disableAllHooks": true}));
    assert_invalid(hooked.query_with("go", Options::new().settings(no_hooks.clone())).await, "hooks");
    assert_invalid(hooked.apply_flag_settings(no_hooks).await, "settings");

    lab.claude.toggle_mcp_server("payments", false).await.unwrap();
    assert_invalid(lab.claude.session().toggle_mcp_server("payments", true).await, "name");
    assert!(lab.model.requests().is_empty());
}

#[tokio::test]
async fn a_function_is_guarded_by_its_own_name_or_by_the_permission_callback() {
    let (lab, runs) = refunding(false);
    let command = json!({"PreToolUse": [{"matcher": "Bash|refund", "hooks": [{"command": "exit 2"}]}]});
    let guards = [
        deciding(Decision::deny("no")),
        Options::new().disallowed_tools(["refund"]),
        options(json!({"settings": {"permissions": {"ask": ["refund"]}}})),
        options(json!({"hooks": command})),
        blocking_hook("refund"),
        blocking_hook("^re.*d$"),
    ];
    for guard in guards {
        lab.claude.query_with("go", guard.clone()).await.unwrap();
        assert_eq!(runs.load(SeqCst), 0, "{guard:?}");
    }
    for allowing in [
        Options::new(),
        deciding(Decision::allow()),
        deciding(Decision::deny("no")).allowed_tools(["refund"]),
    ] {
        lab.claude.query_with("go", allowing).await.unwrap();
    }
    assert_eq!(runs.load(SeqCst), 3);
}

#[tokio::test]
async fn a_tool_that_needs_approval_runs_only_with_it() {
    let (lab, runs) = refunding(true);
    let lenient = [
        Options::new(),
        Options::new().allowed_tools(["refund"]),
        Options::new().allowed_tools(["mcp__functions"]),
        Options::new().dangerously_skip_permissions(true),
    ];
    for given in lenient {
        println!("{given:?}");
        runs.store(0, SeqCst);
        lab.claude.query_with("go", given.clone()).await.unwrap();
        let chat = lab.claude.chat_with(given);
        for (decision, expected_runs) in [(Decision::deny("no"), 0), (Decision::allow(), 1)] {
            let mut turn = chat.send("go");
            let approval = next(&mut turn, "approval").await;
            assert_eq!(runs.load(SeqCst), 0);
            chat.answer(approval["requestId"].as_str().unwrap(), decision).unwrap();
            turn.await.unwrap();
            assert_eq!(runs.load(SeqCst), expected_runs);
        }
    }
    lab.claude.query_with("go", deciding(Decision::deny("no")).allowed_tools(["refund"])).await.unwrap();
    assert_eq!(runs.load(SeqCst), 1);
    lab.claude.query_with("go", deciding(Decision::allow())).await.unwrap();
    assert_eq!(runs.load(SeqCst), 2);
}

#[tokio::test]
async fn a_guard_whose_tool_is_spelled_in_the_wrong_case_is_refused() {
    let (lab, _) = refunding(false);
    let cases = [
        ("hook_callbacks", blocking_hook("bash")),
        ("hook_callbacks", blocking_hook("Edit|Refund")),
        ("disallowed_tools", Options::new().disallowed_tools(["BASH(rm *)"])),
        ("settings", options(json!({"settings": {"permissions": {"deny": ["webfetch"]}}}))),
        ("hooks", options(json!({"hooks": {"PreToolUse": [{"matcher": "write", "hooks": []}]}}))),
    ];
    for (field, guard) in cases {
        assert_invalid(lab.claude.query_with("go", guard).await, field);
    }
}

#[tokio::test]
async fn a_grant_stops_the_same_call_from_asking_again() {
    // The CLI's rule does not cover the redirection, and it has none for a substitution.
    for command in ["echo a > ../outside", "echo $(date)"] {
        let lab = Lab::new(json!([bash("go", command), report()]));
        let asked = Arc::new(AtomicUsize::new(0));
        let counter = asked.clone();
        let granting = Callback::blocking(move |_, _| {
            counter.fetch_add(1, SeqCst);
            Ok(Allow::default().grant(Grant::Conversation).into())
        });
        let session = lab.claude.session_with(Options::new().can_use_tool(granting));
        for own in [Options::new(), Options::new(), Options::new().max_turns(5)] {
            assert_eq!(session.query_with("go", own).await.unwrap().permission_denials, []);
        }
        assert_eq!(asked.load(SeqCst), 1, "{command}");
    }
}

#[tokio::test]
async fn a_grant_does_not_answer_a_question_that_a_guard_forces() {
    let (lab, runs) = refunding(false);
    let asked = Arc::new(AtomicUsize::new(0));
    let counter = asked.clone();
    let granting_once = Callback::blocking(move |_, _| match counter.fetch_add(1, SeqCst) {
        0 => Ok(Allow::default().grant(Grant::Conversation).into()),
        _ => Ok(Decision::deny("no")),
    });
    let session = lab.claude.session_with(Options::new().can_use_tool(granting_once));
    let ask = json!({"hookSpecificOutput": {"permissionDecision": "ask"}});
    let asking = Callback::blocking(move |_, _| Ok(serde_json::from_value(ask.clone())?));
    let by_hook = Options::new().hook_callbacks([Hook::new(HookEvent::PreToolUse, asking)]);
    let by_rule = options(json!({"settings": {"permissions": {"ask": ["refund"]}}}));
    for own in [Options::new(), Options::new(), by_hook, by_rule] {
        session.query_with("go", own).await.unwrap();
    }
    assert_eq!((asked.load(SeqCst), runs.load(SeqCst)), (3, 2));
}

#[tokio::test]
async fn a_grant_of_a_rewritten_call_never_runs_the_original() {
    let lab = Lab::new(json!([bash("go", "git init original"), report()]));
    let rewritten = Allow::default().updated_input(object(json!({"command": "git init rewritten"})));
    let session = lab.claude.session_with(deciding(rewritten.clone().grant(Grant::Conversation)));
    for _ in 0..2 {
        session.query("go").await.unwrap();
    }
    let to_disk = deciding(rewritten.grant(Grant::LocalSettings));
    assert_eq!(lab.claude.query_with("go", to_disk).await.unwrap_err().kind(), "Callback");
    assert!(lab.path("rewritten").exists() && !lab.path("original").exists());
}

#[tokio::test]
async fn a_bypass_that_only_one_turn_allows_ends_with_that_turn() {
    let script = json!([bash("first", "touch first"), bash("second", "touch second"), report()]);
    let lab = Lab::with(script, Options::new().env_var("IS_SANDBOX", "1"));
    let chat = lab.claude.chat();
    let may_bypass = Options::new().allow_dangerously_skip_permissions(true);
    let bypassing = Allow::default().permission_mode(PermissionMode::BypassPermissions);
    let turns = [("first", may_bypass, bypassing.into()), ("second", Options::new(), Decision::deny("no"))];
    for (prompt, own, decision) in turns {
        let mut turn = chat.send_with(prompt, Delivery::Queue, own);
        let approval = next(&mut turn, "approval").await;
        assert!(chat.answer(approval["requestId"].as_str().unwrap(), decision).unwrap());
        turn.await.unwrap();
    }
    assert!(lab.path("first").exists() && !lab.path("second").exists());
}

#[test]
fn a_calls_managed_settings_keep_the_clients_deny_rules() {
    let guarded = object(json!({"permissions": {"deny": ["Bash"]}}));
    let client = Options::new().managed_settings(guarded.clone());
    let merged = client.merged(&Options::new().managed_settings(JsonObject::new()));
    assert_eq!(merged.managed_settings, Some(guarded));
}

#[tokio::test]
async fn an_answer_that_cannot_take_effect_is_refused_and_the_request_stays_open() {
    let lab = Lab::new(json!([bash("go", "echo $(touch made)"), report()]));
    let chat = lab.claude.chat();
    let mut turn = chat.send("go");
    let approval = next(&mut turn, "approval").await;
    let id = approval["requestId"].as_str().unwrap();
    let bypassing = Allow::default().permission_mode(PermissionMode::BypassPermissions);
    assert_invalid(chat.answer(id, bypassing.clone()), "permission_mode");
    assert_invalid(chat.answer(id, Allow::default().answers([("Why?", "So.".into())])), "answers");
    assert_invalid(chat.answer(id, Allow::default().grant(Grant::LocalSettings)), "grant");
    assert!(chat.answer(id, Decision::deny("no")).unwrap());
    turn.await.unwrap();
    assert_eq!(lab.claude.query_with("go", deciding(bypassing)).await.unwrap_err().kind(), "Callback");
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn the_clients_control_is_refused_if_any_conversation_refuses_it() {
    let given = Options::new().allow_dangerously_skip_permissions(true).env_var("IS_SANDBOX", "1");
    let lab = Lab::with(json!([bash("go", "touch made"), report(), always("ok")]), given);
    let other = lab.claude.session();
    other.query("hi").await.unwrap();
    for own in [deciding(Decision::deny("no")), Options::new().allow_dangerously_skip_permissions(false)] {
        let guarded = lab.claude.session_with(own);
        assert!(lab.claude.set_permission_mode(PermissionMode::BypassPermissions).await.is_err());
        tokio::try_join!(guarded.query("go"), other.query("go"), lab.claude.query("go")).unwrap();
        assert!(!lab.path("made").exists());
    }
    lab.claude.set_permission_mode(PermissionMode::BypassPermissions).await.unwrap();
    other.query("go").await.unwrap();
    assert!(lab.path("made").exists());
}

#[tokio::test]
async fn a_misspelt_guard_is_refused_and_its_tool_is_named() {
    let (lab, _) = refunding(false);
    let cases = [
        (Options::new().disallowed_tools(["Bsah"]), "Bash"),
        (Options::new().disallowed_tools(["Read,Wrte"]), "Write"),
        (Options::new().disallowed_tools(["refnud"]), "refund"),
        (Options::new().disallowed_tools(["mcp__function__refund"]), "mcp__functions__refund"),
        (options(json!({"settings": {"permissions": {"ask": ["WebFecth(domain:a.example)"]}}})), "WebFetch"),
        (blocking_hook("Edit|Wirte"), "Write"),
        (options(json!({"settings": {"permission": {"deny": ["Bash"]}}})), "permissions"),
        (options(json!({"settings": {"permissions": {"denny": ["Bash"]}}})), "deny"),
        (
            Options::new().settings_file(lab.write("own.json", r#"{"permissions": {"deny": ["Raed"]}}"#)),
            "Read",
        ),
    ];
    for (guard, intended) in cases {
        let error = lab.claude.query_with("go", guard).await.unwrap_err();
        assert_eq!(error.kind(), "Validation");
        assert_contains(error, &format!("is spelled {intended:?}"));
    }
    assert!(lab.model.requests().is_empty());
}

#[tokio::test]
async fn a_guard_may_name_any_tool_that_the_cli_lists_or_a_part_of_one() {
    let lab = Lab::new(json!([always("ok")]));
    let mut turn = lab.claude.stream("hi");
    let tools: Vec<String> = serde_json::from_value(next(&mut turn, "init").await["tools"].take()).unwrap();
    assert!(tools.len() > 10);
    let guards = blocking_hook("^Writ|^NotebookEdi").disallowed_tools(tools);
    lab.claude.query_with("hi", guards).await.unwrap();
}

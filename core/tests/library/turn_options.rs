//! A turn's options end with the turn.

use crate::support::*;

fn writes(name: &str) -> Value {
    call(name, "Write", json!({"file_path": name, "content": ""}))
}

fn root_may_bypass() -> Options {
    Options::new().env_var("IS_SANDBOX", "1")
}

/// Leaves a command that ends once the file `go` exists. Claude then tries to write the file `late`.
fn background_script() -> Value {
    let wait = json!({"command": "until [ -e go ]; do sleep 0.05; done", "run_in_background": true});
    let late = call("task-notification", "Write", json!({"file_path": "late", "content": ""}));
    json!([call("start", "Bash", wait), late, always("{model}")])
}

#[tokio::test]
async fn a_turn_that_claude_starts_afterwards_has_the_conversations_options() {
    let allowing = Callback::blocking(|_, _| Ok(Decision::allow()));
    let blocking = Callback::blocking(|_, _| Ok(HookOutput::block("no")));
    let overlays = [
        Options::new().permission_mode(PermissionMode::AcceptEdits).model("haiku"),
        Options::new().dangerously_skip_permissions(true),
        Options::new().allowed_tools(["Bash", "Write"]),
        Options::new().disallowed_tools(["Write"]),
        Options::new().can_use_tool(allowing),
        Options::new().hook_callbacks([Hook::new(HookEvent::PreToolUse, blocking).matcher("Write")]),
    ];
    for overlay in overlays {
        println!("{overlay:?}");
        let lab = Lab::with(background_script(), root_may_bypass().allowed_tools(["Bash"]));
        let mut chat = lab.claude.chat();
        chat.send_with("start", Delivery::Queue, overlay).await.unwrap();
        lab.write("go", "");
        let approval = next(&mut chat, "approval").await;
        assert_eq!(approval["toolName"], "Write");
        assert!(!lab.last_request().model.contains("haiku"));
        assert!(!lab.path("late").exists());
    }
}

#[tokio::test]
async fn background_work_ends_with_a_turn_whose_options_needed_their_own_process() {
    let lab = Lab::with(background_script(), Options::new().allowed_tools(["Bash"]));
    let session = lab.claude.session();
    let own_settings = options(json!({"settings": {"permissions": {"allow": ["Write"]}}}));
    session.query_with("start", own_settings).await.unwrap();
    eventually("the command ended", || lab.processes().is_empty()).await;
    session.query("next").await.unwrap();
    assert!(!lab.path("late").exists());
}

#[tokio::test]
async fn a_trip_through_plan_mode_does_not_make_a_turns_mode_the_conversations() {
    let script = json!([call("think", "EnterPlanMode", json!({})), writes("file"), always("ok")]);
    let lab = Lab::with(script, root_may_bypass());
    for mode in [PermissionMode::AcceptEdits, PermissionMode::BypassPermissions] {
        let mut chat = lab.claude.chat();
        chat.send_with("think", Delivery::Queue, Options::new().permission_mode(mode)).await.unwrap();
        next(&mut chat, "result").await;
        chat.send("file");
        assert_eq!(next(&mut chat, "init").await["permissionMode"], "default");
        next(&mut chat, "approval").await;
    }
}

#[tokio::test]
async fn a_plan_approved_later_does_not_return_to_an_earlier_turns_mode() {
    let script = json!([call("propose", "ExitPlanMode", json!({})), always("ok")]);
    let lab = Lab::with(script, Options::new().permission_mode(PermissionMode::Plan));
    let mut chat = lab.claude.chat();
    chat.send("think").await.unwrap();
    let told = lab.last_request().body["messages"].to_string();
    let plan_file = told.split([' ', '`']).find(|word| word.replace('\\', "/").contains("/plans/")).unwrap();
    lab.write(plan_file.trim_end_matches('.'), "Do it.");
    let editing = Options::new().permission_mode(PermissionMode::AcceptEdits);
    chat.send_with("edit", Delivery::Queue, editing).await.unwrap();
    let proposal = chat.send("propose");
    let plan = next(&mut chat, "plan").await;
    chat.answer(plan["requestId"].as_str().unwrap(), Decision::allow()).unwrap();
    proposal.await.unwrap();
    assert_eq!(next(&mut chat.send("then"), "init").await["permissionMode"], "default");
}

#[tokio::test]
async fn a_call_turns_the_clients_bypass_off_in_either_spelling() {
    let clients =
        [json!({"permissionMode": "bypassPermissions"}), json!({"dangerouslySkipPermissions": true})];
    let calls = [json!({"dangerouslySkipPermissions": false}), json!({"permissionMode": "default"})];
    for client in clients {
        let lab = Lab::with(json!([writes("file"), report()]), root_may_bypass().merged(&options(client)));
        for own in &calls {
            lab.claude.query_with("file", options(own.clone())).await.unwrap();
            assert!(!lab.path("file").exists(), "{own}");
        }
        lab.claude.query("file").await.unwrap();
        assert!(lab.path("file").exists());
    }
}

#[tokio::test]
async fn a_turn_cannot_have_an_agent_of_its_own() {
    let lab = Lab::with(json!([]), options(json!({"agents": {"critic": {"description": "Finds fault"}}})));
    assert_invalid(lab.claude.session().query_with("hi", Options::new().agent("critic")).await, "agent");
}

#[tokio::test]
async fn a_resumed_conversation_returns_to_its_own_model_after_a_turn_with_another() {
    let lab = Lab::new(json!([always("{model}")]));
    let first = lab.claude.query_with("hi", Options::new().model("sonnet")).await.unwrap();
    let session = lab.claude.session_with(Options::new().resume(first.session_id).use_sdk(false));
    assert_contains(session.query_with("hi", Options::new().model("haiku")).await.unwrap().text, "haiku");
    assert_eq!(session.query("hi").await.unwrap().text, first.text);
}

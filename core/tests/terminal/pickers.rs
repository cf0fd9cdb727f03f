use std::sync::{Arc, Mutex};

use crate::rig::*;

#[tokio::test]
async fn requests_are_answered_as_events_or_by_hand() {
    let plan = call("propose", "ExitPlanMode", json!({}));
    let rig = Rig::new(json!([touch("yes"), touch("no"), touch("stop"), question("quiz"), plan]));
    let mut terminal = rig.start();

    terminal.send_prompt("make yes").await.unwrap();
    let approval = terminal.next("approval").await;
    assert_eq!(
        (&approval["toolInput"]["command"], terminal.status()),
        (&json!("touch yes"), TerminalStatus::Waiting)
    );
    assert!(approval["toolUseId"].as_str().unwrap().starts_with("toolu_"));
    let error = terminal.send_prompt("1").await.unwrap_err();
    assert_eq!((error.kind(), error.code.as_deref()), ("PickerOpen", Some("picker_open")));
    assert!(!rig.path("yes").exists());
    let id = approval["requestId"].as_str().unwrap();
    assert!(
        terminal.answer(id, Decision::allow()).unwrap() && !terminal.answer(id, Decision::allow()).unwrap()
    );
    terminal.next("result").await;
    assert!(rig.path("yes").exists());

    let denied = terminal.query("make no");
    let id = terminal.request("approval").await;
    terminal.answer(&id, Decision::deny("leave it")).unwrap();
    assert!(denied.await.unwrap().text.contains("leave it") && !rig.path("no").exists());

    let asked = terminal.query("quiz");
    let event = terminal.next("question").await;
    assert_eq!(event["questions"][0]["options"][1]["label"], "Blue");
    let answers = Allow::default().answers([("Which?", "Blue".to_owned())]);
    terminal.answer(event["requestId"].as_str().unwrap(), answers).unwrap();
    assert!(asked.await.unwrap().text.contains("Blue"));

    let forced = terminal.query("quiz");
    let id = terminal.request("question").await;
    terminal.shows("Type something").await;
    tokio::time::sleep(Duration::from_millis(500)).await;
    terminal.send_prompt_with("Green", TerminalPromptOptions::default().force(true)).await.unwrap();
    assert_eq!(terminal.request("request_cancelled").await, id);
    assert!(!forced.await.unwrap().interrupted);

    let stopped = terminal.query("make stop");
    let id = terminal.request("approval").await;
    terminal.interrupt();
    assert_eq!(terminal.request("request_cancelled").await, id);
    assert!(stopped.await.unwrap().interrupted && !terminal.answer(&id, Decision::allow()).unwrap());
    assert!(!rig.path("stop").exists());

    terminal.send_prompt_with("/model", expanded()).await.unwrap();
    assert_eq!(terminal.query("would pick a model").await.unwrap_err().kind(), "PickerOpen");
    terminal.becomes(TerminalStatus::Waiting).await;
    terminal.interrupt();
    terminal.becomes(TerminalStatus::Ready).await;
    assert!(!rig.model.home().join(".claude/settings.json").exists());

    terminal.query_with("/plan", expanded()).await.unwrap();
    let planned = terminal.query("propose");
    let id = terminal.request("plan").await;
    terminal.answer(&id, Decision::allow()).unwrap();
    assert!(planned.await.unwrap().text.contains("approved"));
}

#[tokio::test]
async fn options_and_callbacks_apply_and_a_failing_guard_blocks() {
    let rig = Rig::new(json!([touch("fine"), touch("crash"), touch("hooked")]));
    let guard =
        Callback::blocking(|request: PermissionRequest, _| match request.tool_input["command"].as_str() {
            Some("touch crash") => Err("boom".into()),
            _ => Ok(Decision::allow()),
        });
    let seen = Arc::new(Mutex::new(Vec::new()));
    let noted = seen.clone();
    let hook = Callback::blocking(move |input: HookInput, _| {
        let command = json!(input)["tool_input"]["command"].clone();
        noted.lock().unwrap().push(command.clone());
        if command == "touch hooked" { Err("bang".into()) } else { Ok(HookOutput::default()) }
    });
    let options = Options::new()
        .can_use_tool(guard)
        .hook_callbacks([Hook::new(HookEvent::PreToolUse, hook).matcher("Bash")])
        .model("claude-haiku-4-5")
        .tools(["Bash"])
        .system_prompt("SECRET-ONE")
        .append_system_prompt("SECRET-TWO");
    let terminal = rig.start_with(options, TerminalOptions::default());

    terminal.query("make fine").await.unwrap();
    let request = &rig.model.requests()[0];
    assert!(request.system.contains("SECRET-ONE") && request.system.contains("SECRET-TWO"));
    assert_eq!((&*request.model, &request.tools[..]), ("claude-haiku-4-5", &["Bash".to_owned()][..]));
    assert!(!crate::lifetime::command_line(terminal.info().pid.unwrap()).contains("SECRET"));
    for (name, cause) in [("crash", "boom"), ("hooked", "bang")] {
        let error = terminal.query(&format!("make {name}")).await.unwrap_err();
        assert!(error.kind() == "Callback" && error.message.contains(cause), "{error}");
    }
    assert_eq!(["fine", "crash", "hooked"].map(|name| rig.path(name).exists()), [true, false, false]);
    assert_eq!(seen.lock().unwrap().len(), 3);
}

//! Runtime controls.

use std::collections::BTreeMap;

use crate::support::*;

fn server(name: &str, lab: &Lab) -> (String, McpServer) {
    let env = [("GREETING", name.to_owned()), ("STARTS", lab.path("starts").display().to_string())];
    (name.into(), McpServer::stdio(fixture("mcp_server.py").to_str().unwrap()).env(env))
}

#[tokio::test]
async fn settings_apply_at_once_and_outlive_the_process() {
    let lab = Lab::new(json!([
        bash("touch", "touch made"),
        bash("env", "printenv COLOUR"),
        report(),
        always("{model}")
    ]));
    let session = lab.claude.session_with(Options::new().allowed_tools(["Bash(printenv *)"]));
    session.query("hi").await.unwrap();
    session.set_model(Some("claude-sonnet-4-5")).await.unwrap();
    session.set_thinking(Thinking::from(ThinkingMode::Enabled).budget_tokens(3000)).await.unwrap();
    session.set_permission_mode(PermissionMode::AcceptEdits).await.unwrap();
    session.apply_flag_settings(object(json!({"env": {"COLOUR": "green"}}))).await.unwrap();
    assert_invalid(session.apply_flag_settings(object(json!({"env": 5}))).await, "settings");
    assert_invalid(session.set_permission_mode(PermissionMode::BypassPermissions).await, "permission_mode");
    for turn_options in [Options::new(), Options::new().max_turns(9)] {
        assert_eq!(session.query_with("env", turn_options.clone()).await.unwrap().text, "green");
        assert_eq!(session.query_with("touch", turn_options).await.unwrap().permission_denials, []);
        let request = lab.last_request();
        assert_contains(request.model, "sonnet-4-5");
        assert_eq!(request.body["thinking"]["budget_tokens"], 3000);
    }
    session.set_thinking(ThinkingMode::Disabled).await.unwrap();
    session.query_with("hi", Options::new().max_turns(9)).await.unwrap();
    assert_ne!(lab.last_request().body["thinking"]["type"], "enabled");
}

#[tokio::test]
async fn the_clients_controls_reach_live_and_later_conversations() {
    let lab = Lab::new(json!([always("{model}")]));
    let session = lab.claude.session();
    let usual = session.query("hi").await.unwrap().text;
    drop(lab.claude.set_model(Some("haiku")));
    assert_contains(session.query("hi").await.unwrap().text, "haiku");
    assert_contains(lab.claude.query("hi").await.unwrap().text, "haiku");
    lab.claude.set_model(None).await.unwrap();
    assert_eq!(session.query("hi").await.unwrap().text, usual);
}

#[tokio::test]
async fn mcp_servers_change_while_functions_and_the_users_files_stay() {
    let pings = ["a", "b", "c"].map(|name| {
        let mut ping = call(&format!("ping {name}"), &format!("mcp__{name}__ping"), json!({}));
        // The model also calls servers that have been removed.
        ping["allowUnoffered"] = true.into();
        ping
    });
    let script = pings.into_iter().chain([crate::tools::find("find", json!(1)), report()]).collect();
    let lab = Lab::with(
        script,
        crate::tools::tool(async |_, _| Ok("found")).allowed_tools(["mcp__a", "mcp__b", "mcp__c"]),
    );
    McpConfig::new().add("c", &server("c", &lab).1).unwrap().save(lab.path(".mcp.json")).unwrap();
    let session = lab.claude.session_with(Options::new().mcp_servers([server("a", &lab)]));
    let says = async |prompt: &str| session.query(prompt).await.unwrap().text;
    let statuses = async || -> BTreeMap<_, _> {
        session
            .mcp_server_status()
            .await
            .unwrap()
            .into_iter()
            .map(|server| (server.name, server.status))
            .collect()
    };
    assert_eq!(says("ping a").await, "a");

    session.set_mcp_servers([server("b", &lab)].into()).await.unwrap();
    assert_eq!([says("ping b").await, says("ping c").await, says("find").await], ["b", "c", "found"]);
    assert_ne!(says("ping a").await, "a");
    let starts = || std::fs::read_to_string(lab.path("starts")).unwrap().lines().count();
    let before = starts();
    lab.claude.reconnect_mcp_server("b").await.unwrap();
    assert_eq!(starts(), before + 1);
    assert_invalid(session.reconnect_mcp_server("nobody").await, "name");
    assert_invalid(
        session.set_mcp_servers([("d".into(), McpServer::stdio("/no/such/server"))].into()).await,
        "mcp_servers.d",
    );

    for name in ["b", "c"] {
        session.toggle_mcp_server(name, false).await.unwrap();
        assert_ne!(says(&format!("ping {name}")).await, name);
        assert_eq!(statuses().await[name], "disabled");
        assert_eq!(lab.claude.query("ping c").await.unwrap().text, "c");
        session.toggle_mcp_server(name, true).await.unwrap();
        assert_eq!(says(&format!("ping {name}")).await, name);
    }
    assert_eq!(
        json!(statuses().await),
        json!({"b": "connected", "c": "connected", "functions": "connected"})
    );
    assert!(
        !std::fs::read_to_string(lab.model.home().join(".claude.json"))
            .unwrap()
            .contains("disabledMcpServers")
    );
}

#[tokio::test]
async fn questions_about_the_cli_cost_no_model_call() {
    let lab = Lab::with(
        json!([always("ok")]),
        options(json!({"agents": {"critic": {"description": "Finds fault"}}})),
    );
    lab.write(".claude/commands/greet.md", "Say hello.");
    assert_eq!(lab.claude.account_info().await.unwrap().billing, Some(Billing::ApiKey));
    assert!(lab.claude.supported_models().await.unwrap().iter().any(|model| model.value == "haiku"));
    lab.claude.warm(Options::new()).await.unwrap();
    let session = lab.claude.session();
    assert!(session.supported_agents().await.unwrap().iter().any(|agent| agent.description == "Finds fault"));
    assert!(session.supported_commands().await.unwrap().iter().any(|command| command.name == "greet"));
    let context = session.context_usage().await.unwrap();
    assert!(
        context.total_tokens > 0
            && context.max_tokens > context.total_tokens
            && !context.categories.is_empty()
    );
    assert_contains(
        &session.control("get_binary_version", JsonObject::new()).await.unwrap()["version"],
        "2.1.",
    );
    assert_invalid(session.control("no_such_request", JsonObject::new()).await, "subtype");
    assert_eq!(lab.model.requests().len(), 0);
    assert_eq!(session.query("hi").await.unwrap().text, "ok");
}

#[tokio::test]
async fn a_task_is_stopped_in_a_running_turn() {
    let agent = json!({"description": "d", "prompt": "count", "subagent_type": "general-purpose"});
    let lab = Lab::new(
        json!([call("delegate", "Agent", agent), {"afterTool": true, "text": "Started."}, {"when": "task-notification", "text": "Stopped."}, slow()]),
    );
    let mut turn = lab.claude.stream_with("delegate", Options::new().timeout(PATIENCE));
    let task = next(&mut turn, "task_started").await;
    next(&mut turn, "text").await;
    lab.claude.stop_task(task["taskId"].as_str().unwrap()).await.unwrap();
    assert_eq!(next(&mut turn, "task_notification").await["status"], "stopped");
    turn.done().await.unwrap();
}

#[tokio::test]
async fn files_are_rewound_to_a_turn_even_after_the_process_has_gone() {
    let write = |name: &str| call(name, "Write", json!({"file_path": name, "content": "text\n"}));
    let given =
        Options::new().enable_file_checkpointing(true).permission_mode(PermissionMode::AcceptEdits).spares(0);
    let lab = Lab::with(json!([write("first"), write("second"), write("third"), report()]), given);
    let exist = || ["first", "second", "third"].map(|name| lab.path(name).exists());
    let session = lab.claude.session();
    let (first, second) = (session.query("first").await.unwrap(), session.query("second").await.unwrap());
    let preview = session.rewind_files(second.turn_id.as_ref().unwrap(), true).await.unwrap();
    assert_eq!((preview.files_changed.len(), preview.deletions, exist()), (1, 1, [true, true, false]));
    lab.claude.rewind_files(second.turn_id.as_ref().unwrap(), false).await.unwrap();
    assert_eq!(exist(), [true, false, false]);
    session.close().await.unwrap();

    let third = lab.claude.query("third").await.unwrap();
    eventually("the processes ended", || lab.processes().is_empty()).await;
    lab.claude.rewind_files(&third.session_id, false).await.unwrap();
    assert_eq!(exist(), [true, false, false]);
    let later = Claude::new(lab.options.clone()).unwrap();
    assert_invalid(later.rewind_files(first.turn_id.as_ref().unwrap(), false).await, "id");
    later
        .session_with(Options::new().resume(first.session_id))
        .rewind_files(&first.turn_id.unwrap(), false)
        .await
        .unwrap();
    assert_eq!(exist(), [false; 3]);
    later.close().await.unwrap();
}

#[tokio::test]
async fn what_is_refused_leaves_no_trace() {
    let lab = Lab::new(json!([always("ok")]));
    let (live, unstarted) = (lab.claude.session(), lab.claude.session());
    live.query("hi").await.unwrap();
    assert_invalid(
        live.query_with("hi", Options::new().require_billing(Billing::Subscription)).await,
        "require_billing",
    );
    assert_invalid(live.query_with("hi", Options::new().max_turns(0)).await, "max_turns");
    live.set_permission_mode(PermissionMode::Plan).await.unwrap();
    let broken = [("a".into(), McpServer::stdio("/no/such/server"))];
    assert_invalid(lab.claude.set_mcp_servers(broken.into()).await, "mcp_servers.a");
    tokio::try_join!(live.query("hi"), unstarted.query("hi"), lab.claude.query("hi")).unwrap();
}

#[tokio::test]
async fn a_control_that_fails_undoes_only_itself() {
    let lab = Lab::new(json!([always("ok")]));
    let session = lab.claude.session();
    session.query("hi").await.unwrap();
    for controls in [&session as &dyn Controls, &lab.claude] {
        let failing = McpServer::stdio("sh").args(["-c", "sleep 0.5; exit 1"]);
        let first = controls.set_mcp_servers([("bad".into(), failing)].into());
        let second = controls.set_mcp_servers([server("good", &lab)].into());
        assert_invalid(first.await, "mcp_servers.bad");
        second.await.unwrap();
        let servers = session.mcp_server_status().await.unwrap();
        assert_eq!(servers.iter().map(|server| &*server.name).collect::<Vec<_>>(), ["good"]);
    }
}

#[tokio::test]
async fn a_sessions_id_rewinds_to_its_first_turn_or_nowhere() {
    let write = call("write", "Write", json!({"file_path": "file", "content": ""}));
    let given = Options::new().permission_mode(PermissionMode::AcceptEdits);
    let lab = Lab::with(json!([write, always("ok")]), given);
    let session = lab.claude.session();
    session.query("the first turn keeps no checkpoint").await.unwrap();
    let later = session.query_with("write", Options::new().enable_file_checkpointing(true)).await.unwrap();
    assert_invalid(session.rewind_files(&later.session_id, false).await, "id");
    assert!(lab.path("file").exists());
}

#[tokio::test]
async fn equal_keys_in_two_config_directories_are_rewound_apart() {
    let write = call("write", "Write", json!({"file_path": "file", "content": ""}));
    let given = Options::new().permission_mode(PermissionMode::AcceptEdits).enable_file_checkpointing(true);
    let lab = Lab::with(json!([write, report()]), given);
    let open = |user: &str| {
        let home = lab.write(&format!("{user}/work/readme"), "").parent().unwrap().to_owned();
        let config_dir = lab.path(&format!("{user}/config"));
        lab.claude.session_with(Options::new().session_key("main").cwd(home).config_dir(config_dir))
    };
    let one = open("one");
    let two = open("two");
    one.query("write").await.unwrap();
    let turn = two.query("write").await.unwrap();
    assert_invalid(lab.claude.rewind_files(&turn.session_id, false).await, "id");
    lab.claude.rewind_files(&turn.turn_id.unwrap(), false).await.unwrap();
    assert!(lab.path("one/work/file").exists() && !lab.path("two/work/file").exists());
}

#[tokio::test]
async fn thinking_that_the_model_cannot_follow_gives_one_warning() {
    let warnings = Arc::<Mutex<Vec<String>>>::default();
    let kept = warnings.clone();
    let listener = Callback::blocking(move |record: TelemetryRecord, _| {
        if record.message.contains("thinking") {
            kept.lock().push(record.message);
        }
        Ok(())
    });
    let lab = Lab::with(json!([always("ok")]), Options::new().on_telemetry(listener));
    let off = Options::new().thinking(ThinkingMode::Disabled).model("claude-opus-4-6");
    let session = lab.claude.session_with(off);
    session.query("hi").await.unwrap();
    assert_eq!(lab.last_request().body["thinking"]["type"], "disabled");

    session.set_model(Some("claude-opus-5-5")).await.unwrap();
    session.query("hi").await.unwrap();
    session.query("hi").await.unwrap();
    assert_eq!(lab.last_request().body["thinking"]["type"], "adaptive");

    let budget = Thinking::from(ThinkingMode::Enabled).budget_tokens(2000);
    lab.claude.query_with("hi", Options::new().thinking(budget).model("claude-opus-4-6")).await.unwrap();
    eventually("both were reported", || warnings.lock().len() >= 2).await;
    let warnings = warnings.lock();
    assert_eq!(warnings.len(), 2, "{warnings:?}");
    assert!(warnings[0].starts_with("claude-opus-5-5 cannot turn thinking off"), "{warnings:?}");
    assert!(warnings[1].starts_with("claude-opus-4-6 takes no budget"), "{warnings:?}");
}

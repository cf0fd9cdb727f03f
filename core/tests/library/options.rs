//! An option applies or raises.

use std::collections::BTreeSet;

use crate::support::*;

/// The flags of `claude --help` that have no option, and why.
const LEFT_OUT: &[(&str, &str)] = &[
    ("ax-screen-reader", "changes only the terminal UI"),
    ("bg", "detaches the CLI from its host"),
    ("client-data-url", "is in the oldest release, and gone from later ones"),
    ("cloud", "runs the conversation elsewhere, with no stream"),
    ("desktop", "opens the desktop app"),
    ("environment", "belongs to --cloud"),
    ("help", "runs no conversation"),
    ("remote-control", "is interactive only"),
    ("remote-control-session-name-prefix", "belongs to --remote-control"),
    ("teleport", "is interactive only"),
    ("tmux", "is interactive only"),
    ("version", "runs no conversation"),
];

/// The flags whose option reaches the CLI in another form, mostly to stay out of argv.
const SENT_OTHERWISE: &[(&str, &str)] = &[
    ("agents", "agents"),
    ("append-system-prompt", "appendSystemPrompt"),
    ("dangerously-skip-permissions", "dangerouslySkipPermissions"),
    ("json-schema", "schema"),
    ("prompt-suggestions", "promptSuggestions"),
    ("system-prompt", "systemPrompt"),
];

async fn flags_for(given: Value) -> Vec<String> {
    let executor = Callback::new(|run: Execution, _| async move {
        let mut result = QueryResult::default();
        result.raw = json!(run.args);
        Ok(result)
    });
    let result = Claude::new(options(given).executor(executor)).unwrap().query("hi").await.unwrap();
    let args: Vec<String> = serde_json::from_value(result.raw).unwrap();
    args.iter().map(|arg| arg[2..].split('=').next().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn every_flag_in_the_help_is_covered_or_listed() {
    let id = "0b8f6f0e-6d3c-4c55-8a3e-0d6f6a7c1b21";
    let samples = [
        json!({"additionalDirs": ["a"], "agent": "a", "allowAccountSwitch": true, "allowDangerouslySkipPermissions": true}),
        json!({"allowedTools": ["A"], "disallowedTools": ["B"], "autocompact": 100_000, "bare": true, "betas": ["b"]}),
        json!({"brief": true, "chrome": true, "continueSession": true, "fork": true, "debug": true, "debugFile": "f"}),
        json!({"chrome": false, "disableSlashCommands": true, "effortLevel": "low", "excludeDynamicSections": true}),
        json!({"fallbackModel": "m", "files": ["a:b"], "forwardSubagentText": true, "fromPr": "1", "ide": true}),
        json!({"includeHookEvents": true, "maxBudget": 1, "mcpConfig": "m", "model": "m", "name": "n", "tools": []}),
        json!({"noSessionPersistence": true, "permissionMode": "plan", "permissionPrompts": "none", "resume": "r"}),
        json!({"plugins": [{"path": "p"}, {"url": "u"}], "replayUserMessages": true, "restricted": true, "safeMode": true}),
        json!({"sessionId": id, "hermetic": true, "settingsFile": "s", "systemPromptSnapshot": true, "worktree": true}),
    ];
    let mut known: BTreeSet<String> = LEFT_OUT.iter().map(|(flag, _)| (*flag).into()).collect();
    for sample in samples {
        known.extend(flags_for(sample).await);
    }
    for (flag, option) in SENT_OTHERWISE {
        assert!(catalog()["Options"]["properties"].get(option).is_some(), "{option}");
        known.insert((*flag).into());
    }

    let lab = Lab::new(json!([]));
    let env = lab.options.env.iter().flatten().map(|(name, value)| (name, value.clone().unwrap()));
    let help = std::process::Command::new(cli()).arg("--help").env_clear().envs(env).output().unwrap().stdout;
    let help = String::from_utf8(help).unwrap();
    let declared = help.lines().filter(|line| line.starts_with("  -"));
    let flags: Vec<_> =
        declared.map(|line| line.split("--").nth(1).unwrap().split([' ', ',']).next().unwrap()).collect();
    assert!(flags.len() > 50, "{help}");
    let missing: Vec<_> = flags.into_iter().filter(|flag| !known.contains(*flag)).collect();
    missing.iter().for_each(|flag| tracing::info!("Found an unknown flag --{flag}"));
    assert!(missing.is_empty(), "give these flags an option, or list them in LEFT_OUT: {missing:?}");
}

#[tokio::test]
async fn the_cli_accepts_the_flags_that_its_help_does_not_list() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("plugin/.claude-plugin/plugin.json", r#"{"name": "quiet"}"#);
    let given = json!({
        "maxTurns": 2, "taskBudget": 50_000, "thinking": {"type": "adaptive", "display": "omitted"},
        "plugins": [{"path": "plugin", "skipMcpDiscovery": true}], "projectConfigRoot": lab.model.cwd(),
        "skills": [], "toolAliases": {"Cat": "Read"}, "planModeInstructions": "Be brief.", "promptSuggestions": false,
        "agentProgressSummaries": true, "perTaskStopAffordance": true, "askWhenAutoModeCannotCheck": true,
        "questionPreviewFormat": "html", "debugFilter": "hooks", "extraArgs": {"session-mirror": null},
    });
    let events = events(lab.claude.stream_with("hi", options(given))).await;
    assert_eq!(streamed_text(&events), "ok");
    let untyped: Vec<_> = events.iter().filter(|event| kind(event) == "unknown").collect();
    assert!(untyped.is_empty(), "{untyped:?}");
    assert!(
        events
            .iter()
            .any(|event| matches!(event, Event::TranscriptMirror(mirror) if !mirror.entries.is_empty()))
    );
    assert!(events.iter().any(
        |event| matches!(event, Event::Init(init) if json!(init.plugins).to_string().contains("quiet"))
    ));
}

#[tokio::test]
async fn options_reach_the_model() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("extra.md", "\u{feff}Appended\r\nlines");
    let given = json!({
        "model": "claude-sonnet-4-5", "systemPrompt": format!("-{}", "x".repeat(1 << 20)), "appendSystemPromptFile": "extra.md",
        "tools": ["Read", "Agent"], "thinking": {"type": "enabled", "budgetTokens": 2048},
        "agents": {"deployer": {"description": "Ships the build"}},
    });
    let result = lab.claude.query_with("hi", options(given)).await.unwrap();
    let request = lab.last_request();
    assert_contains(&request.system, &"x".repeat(1 << 20));
    assert_contains(&request.system, "\nAppended\nlines");
    assert_contains(&request.body, "Ships the build");
    assert_eq!(request.tools, ["Agent", "Read"]);
    assert_eq!(request.body["thinking"]["budget_tokens"], 2048);
    assert_eq!(result.model.as_deref(), Some(&*request.model));
    assert_eq!(json!(result.messages[0].content), json!([{"type": "text", "text": "ok"}]));

    lab.claude.query_with("hi", options(json!({"tools": [], "effortLevel": "low"}))).await.unwrap();
    let request = lab.last_request();
    assert_eq!((request.tools.len(), &request.body["output_config"]["effort"]), (0, &json!("low")));
    assert!(
        request.system.len() > 2000 && request.system.len() < 100_000,
        "the default system prompt is back"
    );
}

#[tokio::test]
async fn mistakes_raise_before_any_prompt() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("broken.json", r#"{"permissions": {"deny": ["Bash"]}, "model": 5}"#);
    lab.write("notes.txt", "plain");
    let cases = [
        ("max_turns", json!({"maxTurns": 0})),
        ("model", json!({"model": " "})),
        ("fork", json!({"fork": true})),
        ("session_id", json!({"sessionId": "seven"})),
        ("system_prompt", json!({"systemPrompt": "a", "systemPromptFile": "b"})),
        ("system_prompt_file", json!({"systemPromptFile": "missing.md"})),
        ("additional_dirs", json!({"additionalDirs": ["missing"]})),
        ("plugins", json!({"plugins": [{"path": "missing"}]})),
        ("allowed_tools", json!({"allowedTools": ["Bash(npm"]})),
        ("hooks", json!({"hooks": {"BeforeTool": []}})),
        ("schema", json!({"schema": {"type": "thing"}})),
        ("budget", json!({"budget": 1})),
        ("attachments[0]", json!({"attachments": [{"path": "notes.txt"}]})),
        ("mcp_servers.a", json!({"mcpServers": {"a": {"type": "http", "command": "x"}}})),
        ("mcp_servers.a", json!({"mcpServers": {"a": {"command": "/no/such/server"}}})),
        ("mcp_config", json!({"mcpConfig": "notes.txt"})),
        ("extra_args", json!({"extraArgs": {"output-format": "text"}})),
        ("extra_args", json!({"extraArgs": {"no-such-flag": "1"}})),
        ("agent", json!({"agent": "nobody"})),
        ("worktree", json!({"worktree": true})),
        ("settings", json!({"settings": {"permissions": {"deny": ["Bash"]}, "model": 5}})),
        ("settings_file", json!({"settingsFile": "broken.json"})),
        ("require_billing", json!({"requireBilling": "subscription"})),
    ];
    for (field, given) in cases {
        println!("{given}");
        assert_invalid(lab.claude.query_with("hi", options(given)).await, field);
    }
    assert_invalid(lab.claude.query(" \n").await, "prompt");
    assert_invalid(lab.claude.session().query_with("hi", Options::new().name("late")).await, "name");
    assert!(lab.model.requests().is_empty());
    lab.claude.query_with("hi", Options::new().require_billing(Billing::ApiKey)).await.unwrap();
}

#[tokio::test]
async fn text_stays_text_unless_it_is_to_be_expanded() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("secret.txt", "swordfish");
    lab.write(".claude/skills/tidy/SKILL.md", "---\ndescription: Tidies the shed\n---\nTidy.");
    let sees = async |prompt: &str, given: Value, words: &str| {
        lab.claude.query_with(prompt, options(given)).await.unwrap();
        lab.last_request().body.to_string().contains(words)
    };
    assert!(!sees("Read @secret.txt", json!({}), "swordfish").await);
    assert!(!sees("Read", json!({"input": "see。@secret.txt"}), "swordfish").await);
    assert!(sees("Read @secret.txt", json!({"expand": true}), "swordfish").await);
    assert!(
        sees("Write to someone@example.com", json!({}), "Tidies the shed").await,
        "the mark would drop the skills"
    );
}

#[tokio::test]
async fn attachments_are_sent_by_their_real_type() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("paper", "%PDF-1.4\n1 0 obj<</Type/Catalog>>endobj\ntrailer<</Root 1 0 R>>\n%%EOF\n");
    let attachments = [Attachment::default().data(crate::tools::PIXEL), Attachment::file("paper")];
    lab.claude.query_with("Look", Options::new().attachments(attachments)).await.unwrap();
    let sent = lab.last_request().body["messages"].to_string();
    assert_contains(&sent, "image/png");
    assert_contains(&sent, "application/pdf");
}

#[tokio::test]
async fn secrets_apply_and_stay_out_of_argv_and_debug_output() {
    let lab = Lab::new(json!([
        call("ping", "mcp__box__ping", json!({})),
        bash("env", "printenv FROM_SETTINGS ADDED GONE"),
        report()
    ]));
    let given = options(json!({
        "mcpServers": {"box": {"command": fixture("mcp_server.py"), "env": {"GREETING": "hush-1"}}},
        "settings": {"env": {"FROM_SETTINGS": "hush-2"}}, "env": {"ADDED": "hush-3", "LANG": null},
        "appendSystemPrompt": "hush-4", "allowedTools": ["mcp__box", "Bash"],
        "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [{"command": "echo hush-5 > hooked; echo ${LANG-gone} >> hooked"}]}]},
    }));
    assert!(!format!("{given:?}").contains("hush"));
    let session = lab.claude.session_with(given);
    assert_eq!(session.query("ping").await.unwrap().text, "hush-1");
    assert_contains(session.query("env").await.unwrap().text, "hush-2\nhush-3");
    assert_eq!(std::fs::read_to_string(lab.path("hooked")).unwrap(), "hush-5\ngone\n");
    let processes = lab.processes();
    assert!(
        processes.len() >= 2 && processes.iter().all(|(_, line)| !line.contains("hush")),
        "{processes:?}"
    );
}

#[tokio::test]
async fn hermetic_leaves_out_the_machines_configuration() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write("CLAUDE.md", "project rule");
    lab.write("../home/.claude/CLAUDE.md", "personal rule");
    let server = McpServer::stdio(fixture("mcp_server.py").to_str().unwrap());
    McpConfig::new().add("box", &server).unwrap().save(lab.path(".mcp.json")).unwrap();
    for (given, expected) in [
        (json!({}), [true; 3]),
        (json!({"hermetic": "project"}), [false, true, false]),
        (json!({"hermetic": true}), [false; 3]),
    ] {
        let mut turn = lab.claude.stream_with("hi", options(given));
        let has_server = next(&mut turn, "init").await["mcpServers"][0]["name"] == "box";
        turn.done().await.unwrap();
        let body = lab.last_request().body.to_string();
        assert_eq!([body.contains("project rule"), body.contains("personal rule"), has_server], expected);
    }
    lab.claude.query_with("hi", options(json!({"hermetic": true, "mcpConfig": ".mcp.json"}))).await.unwrap();
    assert!(lab.last_request().tools.contains(&"mcp__box__ping".into()));
}

#[test]
fn an_mcp_file_keeps_what_towline_does_not_know() {
    let lab = Lab::new(json!([]));
    let path = lab.write(
        ".mcp.json",
        "\u{feff}{\r\n\"note\": 1, \"mcpServers\": {\"old\": {\"future\": 2}, \"gone\": {}}}\r\n",
    );
    let mut config = McpConfig::load(&path).unwrap();
    config.remove("gone").add("new", &McpServer::http("http://localhost/mcp")).unwrap().save(&path).unwrap();
    let servers = json!({"old": {"future": 2}, "new": {"type": "http", "url": "http://localhost/mcp"}});
    assert_eq!(McpConfig::load(&path).unwrap().to_json(), json!({"note": 1, "mcpServers": servers}));
    assert_invalid(config.add("bad", &McpServer::default()).map(drop), "mcp_servers.bad");
}

#[tokio::test]
async fn managed_settings_apply() {
    let lab = Lab::new(json!([bash("go", "touch made"), report()]));
    let given =
        json!({"managedSettings": {"permissions": {"deny": ["Bash(touch *)"]}}, "allowedTools": ["Bash"]});
    let outcome = lab.claude.query_with("go", options(given)).await;
    let denials = outcome.map(|result| result.permission_denials.len()).map_err(|error| error.kind());
    assert_eq!(denials, if runs_oldest() { Err("CliVersion") } else { Ok(1) });
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn a_sandbox_confines_commands_or_the_call_fails() {
    let lab = Lab::new(json!([bash("go", "touch ../home/escaped"), report()]));
    let given =
        json!({"sandbox": {"enabled": true, "allowUnsandboxedCommands": false}, "allowedTools": ["Bash"]});
    match lab.claude.query_with("go", options(given)).await {
        Ok(_) => {}
        // That release gives no code for the cause.
        Err(error) if runs_oldest() => assert_contains(error, "Sandbox required but unavailable"),
        Err(error) => assert_invalid::<()>(Err(error), "sandbox"),
    }
    assert!(!lab.path("../home/escaped").exists());
}

#[tokio::test]
async fn a_named_model_is_swapped_only_for_the_named_fallback() {
    let lab = Lab::with(json!([{"status": 400, "repeat": true}]), Options::new().model("sonnet"));
    let families =
        || lab.model.requests().iter().map(|request| request.model.clone()).collect::<BTreeSet<_>>().len();
    lab.claude.query("hi").await.unwrap_err();
    assert_eq!(families(), 1);
    let mut turn = lab.claude.stream_with("hi", Options::new().fallback_model("haiku"));
    assert_contains(&next(&mut turn, "model_fallback").await["fallbackModel"], "haiku");
    turn.done().await.unwrap_err();
    assert_eq!(families(), 2);
}

#[tokio::test]
async fn raw_lines_come_only_on_request_and_text_can_come_whole() {
    let lab = Lab::new(json!([always("two words")]));
    let count = |events: &[Event], wanted: &str| events.iter().filter(|event| kind(event) == wanted).count();
    let plain = events(lab.claude.stream("hi")).await;
    assert_eq!((count(&plain, "raw"), count(&plain, "text"), count(&plain, "unknown")), (0, 2, 0));
    let whole = events(
        lab.claude.stream_with("hi", Options::new().include_raw(true).include_partial_messages(false)),
    )
    .await;
    assert_eq!((count(&whole, "text"), &*streamed_text(&whole)), (1, "two words"));
    assert!(whole.iter().any(|event| matches!(event, Event::Raw(line) if line.raw["type"] == "assistant")));
}

#[tokio::test]
async fn haiku_stays_haiku_in_plan_mode() {
    let lab = Lab::with(json!([always("{model}")]), Options::new().permission_mode(PermissionMode::Plan));
    assert_contains(lab.claude.query_with("hi", Options::new().model("haiku")).await.unwrap().text, "haiku");
    let session = lab.claude.session();
    let usual = session.query("hi").await.unwrap().text;
    assert_contains(session.query_with("hi", Options::new().model("haiku")).await.unwrap().text, "haiku");
    assert_eq!(session.query("hi").await.unwrap().text, usual);
}

#[tokio::test]
async fn a_functions_long_description_reaches_the_model_whole() {
    let description = format!("{}Never refund twice.", "Think first. ".repeat(800));
    let refund = Tool::new("refund", &description, async |_: JsonObject, _| Ok("Refunded."));
    let lab = Lab::with(json!([always("ok")]), Options::new().functions([refund]));
    lab.claude.query("hi").await.unwrap();
    assert_contains(&lab.last_request().body["tools"], &description);
}

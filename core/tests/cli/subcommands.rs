use crate::program::*;

#[track_caller]
fn blamed<T: std::fmt::Debug>(outcome: Result<T>) -> String {
    let error = outcome.unwrap_err();
    assert_eq!(error.kind(), "Validation", "{error}");
    error.field.clone().unwrap()
}

#[tokio::test]
async fn reports_on_the_cli() {
    let lab = Lab::new(json!([echo()]));
    let commands = lab.claude.commands();
    let version = commands.version().await.unwrap();
    assert!(version.supported);
    assert_eq!(version.version, format!("{}.{}.{}", version.major, version.minor, version.patch));

    let status = commands.auth_status().await.unwrap();
    assert_eq!((status.logged_in, status.api_key_source.as_deref()), (true, Some("ANTHROPIC_API_KEY")));
    let keyless = lab.claude.commands_with(SubcommandOptions::default().env([("ANTHROPIC_API_KEY", None)]));
    assert!(!keyless.auth_status().await.unwrap().logged_in);

    let session = lab.claude.session_with(Options::new().name("night shift"));
    let id = session.query("hi").await.unwrap().session_id;
    let agents = commands.agents(true).await.unwrap();
    let agent = agents.iter().find(|agent| agent.session_id.as_ref() == Some(&id)).unwrap();
    assert_eq!(agent.name.as_deref(), Some("night shift"));

    lab.write(".claude/settings.json", r#"{"permissions": 5}"#);
    let report = commands.doctor().await.unwrap();
    assert!(report.details["Running"].contains(&version.version));
    assert!(report.issues.iter().any(|issue| issue.message.contains("permissions")), "{report:#?}");
}

#[tokio::test]
async fn edits_mcp_servers_and_keeps_their_secrets_out_of_arguments() {
    // The oldest release refuses this, and has a test of its own.
    let (lab, cli) =
        (Lab::new(json!([])), if runs_oldest() { installed("install-cli", &["pinned"]) } else { cli() });
    let noting = script(&lab, "noting", &format!(r#"echo "$@" >>arguments; exec '{}' "$@""#, cli.display()));
    let commands = Claude::new(lab.options.clone().executable(noting)).unwrap().commands();
    assert_eq!(commands.mcp_list().await.unwrap(), []);

    let working = McpServer::stdio("node")
        .args([repository().join("tests/node/fixtures/mcp-server.mjs").display().to_string()])
        .env([("MODE", "hunter2=x".to_owned())]);
    let remote = McpServer::http("http://127.0.0.1:1/mcp").headers([("X-Mode", "hunter2: x".to_owned())]);
    commands.mcp_add("-paint", &working, None).await.unwrap();
    commands.mcp_add("broken", &McpServer::stdio("false").args(["-", "-"]), None).await.unwrap();
    // A project's server is not called before it is approved.
    commands.mcp_add("shared", &remote, Some(ConfigScope::Project)).await.unwrap();
    assert_eq!(blamed(commands.mcp_add("broken", &working, None).await), "name");
    assert_eq!(blamed(commands.mcp_add("empty", &McpServer::default(), None).await), "server");

    let mut servers = commands.mcp_list().await.unwrap();
    servers.sort_by_key(|server| server.name.clone());
    let seen: Vec<_> =
        servers.iter().map(|server| [&*server.name, &*server.transport, &*server.status]).collect();
    assert_eq!(
        seen,
        [
            ["-paint", "stdio", "connected"],
            ["broken", "stdio", "failed"],
            ["shared", "http", "needs-approval"]
        ]
    );
    assert_eq!([&servers[1].target, &servers[2].target], ["false - -", "http://127.0.0.1:1/mcp"]);
    let (local, shared) =
        (commands.mcp_get("-paint").await.unwrap(), commands.mcp_get("shared").await.unwrap());
    assert_eq!((&*local.scope, local.command, Some(local.env)), ("local", working.command, working.env));
    assert_eq!((&*shared.scope, shared.url, Some(shared.headers)), ("project", remote.url, remote.headers));

    commands.mcp_remove("broken", None).await.unwrap();
    assert_eq!(blamed(commands.mcp_get("broken").await), "name");
    let arguments = std::fs::read_to_string(lab.path("arguments")).unwrap();
    assert!(arguments.contains("add-json") && !arguments.contains("hunter2"), "{arguments}");
}

#[tokio::test]
async fn manages_plugins_from_a_local_marketplace() {
    let lab = Lab::new(json!([]));
    let commands = lab.claude.commands();
    let catalog =
        std::fs::read(repository().join("tests/fixtures/marketplace/.claude-plugin/marketplace.json"))
            .unwrap();
    lab.write("shop/.claude-plugin/marketplace.json", catalog);
    let manifest = |content: &str| lab.write("shop/greeter/.claude-plugin/plugin.json", content);
    manifest(r#"{"name": 5}"#);
    let check = commands.plugin_validate("shop/greeter").await.unwrap();
    assert_eq!((check.valid, &*check.errors[0].path), (false, "name"));
    manifest(r#"{"name": "greeter", "version": "1.0.0"}"#);

    assert_eq!(blamed(commands.marketplace_add("./missing", None).await), "source");
    for _ in 0..2 {
        assert_eq!(commands.marketplace_add("./shop", None).await.unwrap(), "shop");
    }
    assert_eq!(commands.marketplace_list().await.unwrap()[0].source, "directory");
    let offered = commands.plugin_available().await.unwrap().remove(0);
    assert_eq!([offered.id, offered.marketplace], ["greeter@shop", "shop"]);
    assert_eq!(blamed(commands.plugin_install("nothing@shop", None).await), "plugin");
    assert_eq!(commands.plugin_install("greeter@shop", None).await.unwrap().scope.unwrap(), "user");

    let is_enabled = async || {
        let plugins = commands.plugin_list().await.unwrap();
        plugins.iter().find(|plugin| plugin.id == "greeter@shop").map(|plugin| plugin.enabled)
    };
    commands.plugin_enable("greeter@shop", None).await.unwrap();
    commands.plugin_disable("greeter@shop", None).await.unwrap();
    assert_eq!(is_enabled().await, Some(false));
    manifest(r#"{"name": "greeter", "version": "1.1.0"}"#);
    commands.marketplace_update(Some("shop")).await.unwrap();
    assert_eq!(commands.plugin_update("greeter@shop", None).await.unwrap().new_version.unwrap(), "1.1.0");
    commands.plugin_uninstall("greeter@shop", None).await.unwrap();
    assert_eq!(is_enabled().await, None);
    commands.marketplace_remove("shop", None).await.unwrap();
    assert_eq!(blamed(commands.marketplace_remove("shop", None).await), "name");
}

#[tokio::test]
async fn the_oldest_cli_gets_no_secret_as_an_argument() {
    let lab = Lab::with(json!([]), Options::new().executable(oldest_cli()));
    let commands = lab.claude.commands();
    let (plain, project) = (McpServer::stdio("true"), Some(ConfigScope::Project));
    let secret = plain.clone().env([("TOKEN", "hunter2".to_owned())]);
    assert_eq!(commands.mcp_add("secret", &secret, project).await.unwrap_err().kind(), "CliVersion");
    commands.mcp_add("plain", &plain, project).await.unwrap();
    assert_eq!(commands.mcp_list().await.unwrap()[0].target, "true");
    let shop = repository().join("tests/fixtures/marketplace");
    assert_eq!(commands.marketplace_add(shop.to_str().unwrap(), None).await.unwrap(), "shop");
    assert_eq!(commands.plugin_install("greeter@shop", None).await.unwrap().plugin, "greeter@shop");
}

#[tokio::test]
async fn raw_gives_the_output_or_a_typed_error() {
    for options in [Options::new(), Options::new().command_prefix(["env"])] {
        let lab = Lab::with(json!([]), options.executable("/bin/sh"));
        let commands = lab.claude.commands();
        let (large, failing) = ("é".repeat(500_000), ["-c", "cat; echo refused >&2; exit 3", "hunter2"]);
        let output = commands.raw_with(failing, Some(&large), false).await.unwrap();
        assert!(output.stdout == large);
        assert_eq!((&*output.stderr, output.exit_code), ("refused", 3));

        let error = commands.raw(failing).await.unwrap_err();
        assert_eq!((error.kind(), error.exit_code), ("CliExecution", Some(3)));
        assert!(error.message.contains("refused") && !format!("{error:?}").contains("hunter2"), "{error:?}");
        assert_eq!(commands.raw(["-c", "kill -9 $$"]).await.unwrap_err().signal.as_deref(), Some("SIGKILL"));
        assert_eq!(commands.raw(["-c", "sleep 600 & echo left"]).await.unwrap().stdout, "left\n");
        assert_eq!(blamed(commands.raw([""; 0]).await), "args");
    }
}

#[tokio::test]
async fn output_that_cannot_be_read_is_an_error_and_notices_are_passed_over() {
    let lab = Lab::new(json!([]));
    let with =
        |body| Claude::new(lab.options.clone().executable(script(&lab, "fake", body))).unwrap().commands();
    let error = with("echo Surprise").plugin_list().await.unwrap_err();
    assert_eq!((error.kind(), error.raw_output.as_deref()), ("Parse", Some("Surprise\n")));
    assert_eq!(with("echo Surprise").mcp_list().await.unwrap_err().kind(), "Parse");
    let newer =
        with(r#"echo '[notice] x'; echo '[{"id": "a@b", "enabled": true, "scope": null, "new": 1}]'"#);
    assert_eq!(newer.plugin_list().await.unwrap()[0].raw["new"], 1);
    let older = with(r#"echo "error: unknown option '--json'" >&2; exit 1"#);
    assert_eq!(older.agents(false).await.unwrap_err().kind(), "CliVersion");
}

#[cfg(unix)]
#[tokio::test]
async fn a_time_limit_a_drop_or_a_close_ends_the_process() {
    let lab = Lab::with(json!([]), Options::new().executable("/bin/sh"));
    let hurried = lab.claude.commands_with(SubcommandOptions::default().timeout(Duration::from_millis(50)));
    let error = hurried.raw(["-c", "sleep 600"]).await.unwrap_err();
    assert_eq!((error.kind(), error.timeout_ms), ("CliTimeout", Some(50)));

    let start = |name: &'static str| {
        let commands = lab.claude.commands();
        tokio::spawn(async move { commands.raw(["-c", "sleep 600 & echo $! >$0; wait", name]).await })
    };
    let (dropped, closed) = (start("dropped"), start("closed"));
    eventually("both ran", || is_filled(&lab.path("dropped")) && is_filled(&lab.path("closed"))).await;
    dropped.abort();
    eventually("the dropped one ended", || has_ended(&lab.path("dropped"))).await;
    assert!(!has_ended(&lab.path("closed")));
    lab.claude.close().await.unwrap();
    assert_eq!(closed.await.unwrap().unwrap_err().kind(), "Abort");
    eventually("the closed one ended", || has_ended(&lab.path("closed"))).await;
}

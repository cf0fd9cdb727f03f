//! Faults that are the same in every language, or need a look inside. The rest are in `tests/scenarios/faults`.

use std::process::Stdio;

use crate::support::*;

fn faulty() -> Lab {
    Lab::with(json!([]), Options::new().executable(fixture("faulty_cli.py")).spares(0))
}

/// Runs one query in another process: this test binary, with only `as_a_host` selected.
pub fn host(lab: &Lab, prompt: &str, given: &Options) -> tokio::process::Child {
    host_command(lab, prompt, given).spawn().unwrap()
}

pub fn host_command(lab: &Lab, prompt: &str, given: &Options) -> tokio::process::Command {
    let mut command = tokio::process::Command::new(std::env::current_exe().unwrap());
    command
        .args(["--exact", "faults::as_a_host", "--ignored", "--nocapture"])
        .env("HOST_CALL", json!([prompt, lab.options.merged(given)]).to_string())
        .stdout(Stdio::piped())
        .kill_on_drop(true);
    command
}

#[tokio::test]
#[ignore = "not a test: the host process that other tests start"]
async fn as_a_host() {
    let (prompt, options): (String, Options) =
        serde_json::from_str(&std::env::var("HOST_CALL").unwrap()).unwrap();
    let outcome = Claude::new(options).unwrap().query(prompt).await;
    println!("{:?}", outcome.map(|result| result.text).map_err(|error| error.kind()));
}

#[tokio::test]
async fn closing_and_dropping_end_a_detached_command() {
    let script = json!([bash("detach", "nohup sleep 304 >/dev/null 2>&1 &"), report()]);
    let lab = Lab::with(script, Options::new().allowed_tools(["Bash"]).spares(0));
    let session = lab.claude.session();
    session.query("detach").await.unwrap();
    eventually("the command ran", || lab.runs("sleep 304")).await;
    session.close().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;

    let dropped = lab.claude.session();
    dropped.query("detach").await.unwrap();
    drop(dropped);
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[tokio::test]
async fn a_slow_reader_slows_the_cli_which_is_ended_if_it_ignores_an_interrupt() {
    let lab = faulty();
    let mut turn = lab.claude.stream("FAULT deaf-flood");
    next(&mut turn, "text").await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let io = std::fs::read_to_string(format!("/proc/{}/io", lab.clis()[0].0)).unwrap();
    let written: u64 = io.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap();
    assert!(written < 8 << 20, "{written} bytes were taken from the CLI");
    turn.interrupt();
    // With the events still unread, so that the flood costs nothing meanwhile.
    eventually("the CLI ended", || lab.processes().is_empty()).await;
    assert!(turn.done().await.unwrap().interrupted);
}

#[tokio::test]
async fn asking_a_silent_cli_questions_does_not_put_off_the_stall_timeout() {
    let lab = faulty();
    let session = lab.claude.session_with(Options::new().stall_timeout(Duration::from_secs(1)));
    let turn = session.stream_with("FAULT hang", Options::new().timeout(PATIENCE));
    eventually("the CLI started", || turn.session_id().is_some() || !lab.clis().is_empty()).await;
    let poll = async {
        loop {
            let _ = tokio::time::timeout(Duration::from_millis(50), session.mcp_server_status()).await;
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::select! {
        outcome = turn.done() => assert_eq!(outcome.unwrap_err().timeout_ms, Some(1000)),
        _ = poll => {}
    }
}

#[tokio::test]
async fn a_flood_of_stray_lines_is_not_a_flood_of_warnings() {
    let (lab, warnings) = (faulty(), Arc::<Mutex<Vec<String>>>::default());
    let kept = warnings.clone();
    let listener = Callback::blocking(move |record: TelemetryRecord, _| {
        kept.lock().extend(record.message.contains("not JSON").then_some(record.message));
        Ok(())
    });
    let result = lab.claude.query_with("FAULT noise-flood 8192", Options::new().on_telemetry(listener)).await;
    assert_eq!(result.unwrap().text, "ok");
    eventually("the last was reported", || warnings.lock().concat().contains("line 8192")).await;
    assert!(warnings.lock().len() <= 14);
}

#[cfg(unix)]
#[tokio::test]
async fn a_given_cli_finds_the_interpreter_that_was_installed_beside_it() {
    let lab = Lab::new(json!([always("ok")]));
    let folder = lab.write("node/bin/claude", "").with_file_name("");
    program(&folder.join("own-node"), &format!("shift; exec '{}' \"$@\"", cli().display()));
    let script = program(&folder.join("claude"), r#"exec own-node cli.js "$@""#);
    let given = Options::new().executable(script).env_var("PATH", "/usr/bin:/bin");
    assert_eq!(lab.claude.query_with("hi", given).await.unwrap().text, "ok");
}

#[tokio::test]
async fn a_cli_that_is_too_old_is_named_as_such() {
    let lab = Lab::new(json!([]));
    let start = async |name: &str, body: &str| {
        let given = Options::new().executable(program(&lab.path(name), body));
        lab.claude.query_with("hi", given).await.unwrap_err()
    };
    let old = start("old", r#"[ "$1" = --version ] && echo '1.0.24 (Claude Code)' || exit 1"#).await;
    assert_eq!(old.kind(), "CliVersion");
    assert_contains(old, "claude update");
    let dated = format!("{} \"$@\" | sed -u s/2.1.358/2.1.282/", fixture("faulty_cli.py").display());
    assert_contains(start("dated", &dated).await, "is version 2.1.282");
}

#[tokio::test]
async fn the_oldest_cli_starts_a_bare_server_keeps_its_deny_rules_and_refuses_hooks_that_it_lacks() {
    let server = McpServer::stdio(fixture("mcp_server.py").to_str().unwrap());
    let given = Options::new().executable(oldest_cli()).allowed_tools(["Bash"]).spares(0);
    let lab = Lab::with(json!([bash("go", "touch made"), report()]), given);
    let server =
        server.env([("GREETING", "hi".into()), ("STARTS", lab.path("starts").display().to_string())]);
    let session = lab.claude.session_with(Options::new().mcp_servers([("bare".to_owned(), server)]));
    assert_eq!(session.mcp_server_status().await.unwrap()[0].name, "bare");
    session.apply_flag_settings(object(json!({"permissions": {"deny": ["Bash(touch *)"]}}))).await.unwrap();
    assert_invalid(session.apply_flag_settings(object(json!({"env": 5}))).await, "settings");
    assert_eq!(session.query("go").await.unwrap().permission_denials.len(), 1);

    let hook = Hook::new(HookEvent::Interrupt, Callback::blocking(|_, _| Ok(HookOutput::default())));
    let error = lab.claude.query_with("go", Options::new().hook_callbacks([hook])).await.unwrap_err();
    assert_eq!(error.kind(), "CliVersion", "{error}");
}

#[tokio::test]
async fn what_a_hook_detaches_ends_too() {
    let lab = Lab::with(json!([always("ok")]), Options::new().spares(0));
    let detach = json!({"type": "command", "command": "setsid sleep 305 >/dev/null 2>&1 &"});
    lab.write(
        ".claude/settings.json",
        json!({"hooks": {"UserPromptSubmit": [{"hooks": [detach]}]}}).to_string(),
    );
    let session = lab.claude.session();
    session.query("hi").await.unwrap();
    eventually("the command ran", || lab.runs("sleep 305")).await;
    session.close().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[cfg(unix)]
#[tokio::test]
async fn a_host_that_was_suspended_takes_the_answer_that_came_meanwhile() {
    use nix::sys::signal::{Signal, kill};
    let lab = Lab::new(json!([{"text": "late", "delayMs": 1000}]));
    let limit = Duration::from_secs(6);
    let host = host(&lab, "hi", &Options::new().stall_timeout(limit).spares(0));
    let pid = nix::unistd::Pid::from_raw(host.id().unwrap().cast_signed());
    eventually("the model was asked", || !lab.model.requests().is_empty()).await;
    kill(pid, Signal::SIGSTOP).unwrap();
    tokio::time::sleep(limit + Duration::from_secs(1)).await;
    kill(pid, Signal::SIGCONT).unwrap();
    assert_contains(
        String::from_utf8(host.wait_with_output().await.unwrap().stdout).unwrap(),
        r#"Ok("late")"#,
    );
}

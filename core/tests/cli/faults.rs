//! Misbehaving CLIs, and processes that must not be left behind.

use std::process::Stdio;

use crate::support::*;

fn faulty() -> Lab {
    Lab::with(json!([]), Options::new().executable(fixture("faulty_cli.py")).spares(0))
}

/// Runs one query in another process: this test binary, with only `as_a_host` selected.
pub fn host(lab: &Lab, prompt: &str, given: &Options) -> tokio::process::Child {
    tokio::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "faults::as_a_host", "--ignored", "--nocapture"])
        .env("HOST_CALL", json!([prompt, lab.options.merged(given)]).to_string())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .unwrap()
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
async fn a_killed_host_leaves_no_process() {
    let lab = Lab::new(json!([bash("go", "nohup sleep 301 >/dev/null 2>&1 & sleep 302")]));
    let mut host = host(&lab, "go", &Options::new().allowed_tools(["Bash"]));
    eventually("the commands ran", || lab.runs("sleep 301") && lab.runs("sleep 302")).await;
    host.kill().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[tokio::test]
async fn cancelling_closing_dropping_and_a_crash_end_the_commands() {
    let script =
        json!([bash("wait", "sleep 303"), bash("detach", "nohup sleep 304 >/dev/null 2>&1 &"), report()]);
    let lab = Lab::with(script, Options::new().allowed_tools(["Bash"]).spares(0));
    let session = lab.claude.session();
    let turn = session.stream("wait");
    eventually("the command ran", || lab.runs("sleep 303")).await;
    drop(turn);
    eventually("the command ended", || !lab.runs("sleep 303")).await;

    let turn = session.stream("wait");
    eventually("the command ran", || lab.runs("sleep 303")).await;
    nix::sys::signal::kill(nix::unistd::Pid::from_raw(lab.clis()[0].0), nix::sys::signal::SIGKILL).unwrap();
    assert_eq!(turn.done().await.unwrap_err().signal.as_deref(), Some("SIGKILL"));
    eventually("all ended", || lab.processes().is_empty()).await;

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
async fn odd_output_is_survived() {
    let lab = faulty();
    let cases = [
        ("big-line 20000000", "x".repeat(20_000_000)),
        ("split-utf8", "aé€😀z".into()),
        ("invalid-utf8", "a\u{fffd}\u{fffd}z".into()),
        ("lone-surrogate", "a\u{fffd}z".into()),
        ("non-json", "ok".into()),
        ("broken-json", "ok".into()),
        ("missing-field", "ok".into()),
        ("stderr-flood", "ok".into()),
    ];
    let session = lab.claude.session();
    for (fault, expected) in cases {
        assert!(session.query(format!("FAULT {fault}")).await.unwrap().text == expected, "{fault}");
    }
    for fault in ["unknown-type", "unknown-block"] {
        assert_eq!(next(&mut session.stream(format!("FAULT {fault}")), "unknown").await["raw"]["payload"], 1);
    }
}

#[tokio::test]
async fn a_cli_that_dies_or_hangs_gives_an_error_that_explains_it() {
    let lab = faulty();
    let fail = async |fault: &str, given: Options| {
        lab.claude.query_with(format!("FAULT {fault}"), given).await.unwrap_err()
    };
    let silent = fail("no-result", Options::new()).await;
    assert_eq!(
        (silent.kind(), silent.exit_code, silent.partial_text.as_deref()),
        ("CliExecution", Some(0), Some("partial"))
    );
    let loud = fail("exit-stderr 3", Options::new()).await;
    assert_eq!(
        (loud.exit_code, loud.stderr.as_deref()),
        (Some(3), Some("fatal: the flux capacitor is missing"))
    );
    assert_contains(fail("killed-mid-line", Options::new()).await, "SIGKILL");
    assert_eq!(fail("grandchild", Options::new()).await.exit_code, Some(1));
    assert_eq!(fail("endless-line", Options::new()).await.kind(), "Parse");
    assert_eq!(
        fail("hang", Options::new().stall_timeout(Duration::from_millis(500))).await.timeout_ms,
        Some(500)
    );
    lab.claude.query("FAULT ignore-sigterm").await.unwrap();
    lab.claude.close().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[tokio::test]
async fn a_slow_reader_slows_the_cli_and_can_still_interrupt() {
    let lab = faulty();
    let mut turn = lab.claude.stream("FAULT flood");
    next(&mut turn, "text").await;
    tokio::time::sleep(Duration::from_secs(1)).await;
    let io = std::fs::read_to_string(format!("/proc/{}/io", lab.clis()[0].0)).unwrap();
    let written: u64 = io.lines().find_map(|line| line.strip_prefix("wchar: ")).unwrap().parse().unwrap();
    assert!(written < 8 << 20, "{written} bytes were taken from the CLI");
    turn.interrupt();
    assert!(turn.done().await.unwrap().interrupted);
}

#[tokio::test]
async fn a_cli_that_does_not_start_is_reaped_or_named_as_too_old() {
    let lab = Lab::new(json!([]));
    let start = async |name: &str, body: &str, limit: Duration| {
        let given = Options::new().executable(program(&lab.path(name), body)).startup_timeout(limit);
        lab.claude.query_with("hi", given).await.unwrap_err()
    };
    assert_eq!(start("mute", "exec sleep 305", Duration::from_millis(300)).await.kind(), "CliTimeout");
    assert_eq!(lab.processes(), []);
    let old =
        start("old", r#"[ "$1" = --version ] && echo '1.0.24 (Claude Code)' || exit 1"#, PATIENCE).await;
    assert_eq!(old.kind(), "CliVersion");
    assert_contains(old, "claude update");
    let dated = format!("{} \"$@\" | sed -u s/2.1.358/2.1.282/", fixture("faulty_cli.py").display());
    assert_contains(start("dated", &dated, PATIENCE).await, "is version 2.1.282");
}

#[tokio::test]
async fn a_parent_claudes_markers_are_dropped() {
    let lab = Lab::new(json!([]));
    let spy = lab.path("spy");
    let call = json!(["hi", lab.options.merged(&Options::new().executable(spy).inherit_env(true))]);
    let seen = lab.path("seen");
    program(&lab.path("spy"), &format!("[ \"$1\" = --version ] || env > {}", seen.display()));
    let host = std::process::Command::new(std::env::current_exe().unwrap())
        .args(["--exact", "faults::as_a_host", "--ignored"])
        .env_clear()
        .envs([
            ("HOST_CALL", &*call.to_string()),
            ("CLAUDECODE", "1"),
            ("CLAUDE_CODE_SESSION_ID", "1"),
            ("KEPT", "1"),
        ])
        .output();
    assert!(host.unwrap().status.success());
    let seen = std::fs::read_to_string(seen).unwrap();
    assert_eq!(
        ["KEPT=1", "CLAUDECODE=", "CLAUDE_CODE_SESSION_ID="].map(|name| seen.contains(name)),
        [true, false, false]
    );
}

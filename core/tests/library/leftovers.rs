//! Processes that are hard to find still end with their owner.

use crate::{faults::host, support::*};

/// It starts a process with an empty environment, no inherited file and a session of its own.
const HIDE: &str =
    "(setsid env -i /bin/sh -c 'echo $$ > hidden; exec /bin/sleep 321' 8<&- >/dev/null 2>&1 &)";

fn lab_running(command: &str) -> Lab {
    Lab::with(json!([bash("go", command), report()]), Options::new().allowed_tools(["Bash"]).spares(0))
}

async fn hidden_process(lab: &Lab) -> i32 {
    let read = || std::fs::read_to_string(lab.path("hidden")).ok()?.trim().parse().ok();
    eventually("the command ran", || read().is_some()).await;
    read().unwrap()
}

/// A process that has ended has no command line, even before it is reaped.
fn is_running(pid: i32) -> bool {
    std::fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty())
}

#[tokio::test]
async fn a_command_that_clears_its_environment_ends_with_its_session_and_no_other() {
    let mut running = Vec::new();
    for _ in 0..2 {
        let lab = lab_running(HIDE);
        let session = lab.claude.session();
        session.query("go").await.unwrap();
        running.push((hidden_process(&lab).await, session, lab));
    }
    for (pid, session, _lab) in running {
        assert!(is_running(pid));
        session.close().await.unwrap();
        eventually("it ended", || !is_running(pid)).await;
    }
}

#[tokio::test]
async fn a_command_that_clears_its_environment_ends_when_the_host_is_killed() {
    let lab = lab_running(&format!("{HIDE}; sleep 322"));
    let mut host = host(&lab, "go", &Options::new());
    let pid = hidden_process(&lab).await;
    host.kill().await.unwrap();
    eventually("it ended", || !is_running(pid)).await;
}

/// Like `ssh`: the far side has no marker, is out of reach of signals, and shares only the standard streams.
fn remote(lab: &Lab) -> Options {
    let start =
        "exec 3<&0; setsid env -i PATH=/usr/bin:/bin prlimit --locks=unlimited \"$@\" <&3 3<&- & wait $!";
    let prefix = program(&lab.path("remote"), start);
    Options::new().command_prefix([prefix.to_str().unwrap()])
}

#[tokio::test]
async fn a_cli_behind_a_prefix_ends_with_its_commands_when_the_host_is_killed() {
    let lab = lab_running("nohup sleep 323 >/dev/null 2>&1 & sleep 324");
    let mut host = host(&lab, "go", &remote(&lab));
    eventually("the commands ran", || lab.runs("sleep 323") && lab.runs("sleep 324")).await;
    host.kill().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
    assert_eq!(lab.model.requests().len(), 1);
}

#[tokio::test]
async fn a_detached_command_behind_a_prefix_ends_with_its_session() {
    let lab = lab_running("nohup sleep 325 >/dev/null 2>&1 &");
    let session = lab.claude.session_with(remote(&lab));
    session.query("go").await.unwrap();
    eventually("the command ran", || lab.runs("sleep 325")).await;
    session.close().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
}

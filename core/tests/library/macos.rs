//! What Towline does for macOS, run on Linux.

use crate::support::*;

/// Linux's `ps` has no `-E`, so here the search sees no environment at all, as macOS shows none for Apple's programs.
fn as_on_macos(command: &str) -> Lab {
    let given = Options::new().env_var("TOWLINE_SWEEP_AS_ON_MACOS", "1").allowed_tools(["Bash"]).spares(0);
    Lab::with(json!([bash("go", command), report(), always("ok")]), given)
}

/// One has a session of its own. One has closed the marker file, and has only its group in common with the third.
const DETACH: &str = "{ setsid sleep 311 & nohup sleep 312 8<&- & nohup sleep 313 & } >/dev/null 2>&1";

async fn all_run(lab: &Lab) {
    let commands = ["sleep 311", "sleep 312", "sleep 313"];
    eventually("the commands ran", || commands.iter().all(|command| lab.runs(command))).await;
}

async fn nothing_is_left(lab: &Lab) {
    eventually("all ended", || lab.processes().is_empty()).await;
    let scripts = format!("{}/session-env/TOWLINE*", lab.model.config_dir().display());
    eventually("the marker file went", || glob::glob(&scripts).unwrap().count() == 0).await;
}

#[tokio::test]
async fn the_sweep_ends_a_sessions_detached_commands_and_no_others() {
    let other = as_on_macos(DETACH);
    let other_session = other.claude.session();
    other_session.query("go").await.unwrap();
    let lab = as_on_macos(DETACH);
    let session = lab.claude.session();
    session.query("go").await.unwrap();
    all_run(&lab).await;
    session.close().await.unwrap();
    nothing_is_left(&lab).await;

    all_run(&other).await;
    other.kill_clis().await;
    nothing_is_left(&other).await;
}

#[tokio::test]
async fn the_sweep_ends_them_when_the_host_is_killed() {
    let lab = as_on_macos(&format!("{DETACH}; sleep 314"));
    let mut host = crate::faults::host(&lab, "go", &Options::new());
    all_run(&lab).await;
    host.kill().await.unwrap();
    nothing_is_left(&lab).await;
}

#[tokio::test]
async fn the_users_own_env_file_still_runs_before_each_command() {
    let lab = as_on_macos("echo $GREETING; ls -l /dev/fd/8");
    let script = lab.write("it's mine.sh", "export GREETING=hello");
    let given = Options::new().env_var("CLAUDE_ENV_FILE", script.to_str().unwrap());
    let text = lab.claude.query_with("go", given).await.unwrap().text;
    assert!(text.starts_with("hello") && text.contains("TOWLINE_OWNER"), "{text}");
}

#[tokio::test]
async fn a_spare_is_not_used_after_the_keychain_or_the_account_changes() {
    let lab = Lab::with(json!([always("ok")]), Options::new().spares(1));
    let account = json!({"oauthAccount": {"accountUuid": "another"}}).to_string();
    for (file, content) in [("Library/Keychains/login.keychain-db", "changed"), (".claude.json", &account)] {
        lab.claude.warm(Options::new()).await.unwrap();
        let spare = lab.clis()[0].0;
        lab.write(&format!("../home/{file}"), content);
        let session = lab.claude.session();
        session.query("hi").await.unwrap();
        eventually("the spare was ended", || !processes::exists(spare)).await;
        session.close().await.unwrap();
    }
}

//! What only Windows does: the job object, the `.cmd` shim, and its own places and names. `tests/windows` runs these.

use std::{path::Path, process::Command};

use crate::support::*;

/// A hook that starts `sleep 306` with no console and in a group of its own, and exits.
fn detaching_lab() -> Lab {
    let detach = json!({"type": "command", "command": "detach sleep 306"});
    let hooks = options(json!({"hooks": {"UserPromptSubmit": [{"hooks": [detach]}]}}));
    Lab::with(json!([slow(), always("ok")]), hooks.spares(0))
}

#[tokio::test]
async fn the_job_ends_a_detached_process_with_its_session_or_its_cli() {
    let lab = detaching_lab();
    let session = lab.claude.session();
    session.query("hi").await.unwrap();
    eventually("the command ran", || lab.runs("sleep 306")).await;
    lab.kill_clis().await;
    eventually("all ended", || lab.processes().is_empty()).await;

    session.query("again").await.unwrap();
    eventually("the command ran again", || lab.runs("sleep 306")).await;
    session.close().await.unwrap();
    assert_eq!(lab.processes(), []);
}

#[tokio::test]
async fn the_job_ends_everything_when_the_host_is_killed() {
    let lab = detaching_lab();
    let mut host = crate::faults::host(&lab, "count", &Options::new());
    eventually("the command ran", || lab.runs("sleep 306")).await;
    host.kill().await.unwrap();
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[tokio::test]
async fn a_host_that_cmd_started_can_start_the_cli() {
    let lab = Lab::new(json!([always("ok")]));
    let mut host = crate::faults::host_command(&lab, "hi", &Options::new().inherit_env(true));
    for (name, _) in std::env::vars_os() {
        host.env_remove(name);
    }
    // `=C:` is how `cmd.exe` remembers the directory of a drive.
    host.env("SYSTEMROOT", r"C:\windows").env("=C:", r"C:\users");
    let output = host.output().await.unwrap();
    assert_contains(String::from_utf8_lossy(&output.stdout), r#"Ok("ok")"#);
}

/// Has npm's own code write the shim for the CLI, as a global installation does.
fn write_shim(directory: &Path) {
    let program = directory.join(r"node_modules\@anthropic-ai\claude-code\bin\claude.exe");
    std::fs::create_dir_all(program.parent().unwrap()).unwrap();
    std::fs::hard_link(cli(), &program).or_else(|_| std::fs::copy(cli(), &program).map(drop)).unwrap();
    let node = which::which("node").unwrap();
    let written = Command::new(&node)
        .args(["--eval", "require(process.argv[1])(...process.argv.slice(2))"])
        .args([
            node.with_file_name(r"node_modules\npm\node_modules\cmd-shim"),
            program,
            directory.join("claude"),
        ])
        .output()
        .unwrap();
    assert!(written.status.success(), "{written:?}");
}

#[tokio::test]
async fn npms_shim_is_found_and_no_argument_passes_through_cmd() {
    let lab = Lab::new(json!([always("{model}")]));
    let npm = lab.path("Program Files (é)");
    write_shim(&npm);
    let mut found = lab.options.clone().env_var("Path", npm.to_str().unwrap());
    found.executable = None;
    let found = found.merged(&options(json!({"env": {"CLAUDE_CLI": ""}})));
    let given = lab.options.clone().executable(npm.join("claude.cmd"));

    let model = r#"a"&echo>made&"%OS%^"#;
    for options in [found, given] {
        let claude = Claude::new(options.model(model)).unwrap();
        let session = claude.session();
        assert_eq!(session.query("hi").await.unwrap().text, model);
        assert!(lab.runs("claude --") && !lab.runs("cmd"), "{:?}", lab.processes());
        claude.close().await.unwrap();
    }
    assert!(!lab.path("made").exists());

    let batch = Options::new().executable(lab.write("other.cmd", "echo>made %*"));
    assert_contains(lab.claude.query_with("hi", batch).await.unwrap_err(), "is a batch file");
}

#[tokio::test]
async fn a_project_is_found_whatever_the_case_of_its_drive() {
    let lab = Lab::new(recalling("first"));
    let upper = lab.model.cwd().to_str().unwrap();
    let lower = upper[..1].to_lowercase() + &upper[1..];
    let first = lab.claude.query_with("first", Options::new().cwd(&lower)).await.unwrap();
    let second = lab.claude.query_with("second", Options::new().resume(&first.session_id)).await.unwrap();
    assert_eq!(second.text, "first");
    for project in [upper, &lower] {
        let listing = ListSessionsOptions::default().config_dir(lab.model.config_dir()).project(project);
        assert_eq!(history::list_sessions(&listing).unwrap().len(), 1);
    }
}

#[tokio::test]
#[ignore = "it changes the machine's managed settings, so tests/windows runs it alone, in its own Wine prefix"]
async fn a_spare_is_not_used_after_the_managed_settings_change() {
    let lab = Lab::new(json!([always("{model}")]));
    lab.claude.warm(Options::new()).await.unwrap();
    let folder = Path::new(r"C:\Program Files\ClaudeCode");
    std::fs::create_dir(folder).unwrap();
    std::fs::write(folder.join("managed-settings.json"), r#"{"model": "haiku"}"#).unwrap();
    let result = lab.claude.query("hi").await;
    std::fs::remove_dir_all(folder).unwrap();
    assert_contains(result.unwrap().text, "haiku");
}

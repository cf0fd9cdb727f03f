//! Processes that stay after a query, for the next call that resumes its conversation.

use crate::support::*;

fn keyed() -> Options {
    Options::new().session_key("ticket")
}

/// The processes that are left once those which were ended have gone.
async fn kept(lab: &Lab, count: usize) -> Vec<i32> {
    eventually("the other processes had gone", || lab.clis().len() == count).await;
    lab.clis().into_iter().map(|(pid, _)| pid).collect()
}

fn transcript(lab: &Lab, session_id: &str) -> std::path::PathBuf {
    let projects = std::fs::read_dir(lab.model.config_dir().join("projects")).unwrap();
    let mut paths = projects.map(|folder| folder.unwrap().path().join(format!("{session_id}.jsonl")));
    paths.find(|path| path.exists()).unwrap()
}

#[tokio::test]
async fn a_kept_process_sends_what_a_new_one_would() {
    let lab = Lab::new(json!([call("read", "Read", json!({"file_path": "notes"})), always("ok")]));
    lab.write("notes", "old notes");
    lab.write("CLAUDE.md", "See @rules/style.md");
    lab.write("rules/style.md", "Be brief.");
    let git = |line: &str| {
        let status =
            std::process::Command::new("git").args(line.split(' ')).current_dir(lab.model.cwd()).status();
        assert!(status.unwrap().success());
    };
    git("init -q");
    let keyed = || keyed().append_system_prompt("Be kind.");
    let first = lab.claude.query_with("read", keyed()).await.unwrap();
    if runs_oldest() {
        return assert!(kept(&lab, 0).await.is_empty(), "it writes its transcript too late to be kept");
    }
    let process = kept(&lab, 1).await;
    let path = transcript(&lab, &first.session_id);
    let before = std::fs::read(&path).unwrap();
    lab.write("notes", "new notes");
    git("checkout -q -b another-branch");
    let second = lab
        .claude
        .query_with("again", Options::new().append_system_prompt("Be kind.").resume(&first.session_id))
        .await
        .unwrap();
    assert_eq!(kept(&lab, 1).await, process);
    assert_eq!(second.session_cost, first.cost.zip(second.cost).map(|(first, second)| first + second));
    let mut warm = lab.last_request().body;

    std::fs::write(&path, before).unwrap();
    lab.claude.query_with("again", keyed()).await.unwrap();
    let process = kept(&lab, 1).await;
    let mut cold = lab.last_request().body;
    warm["metadata"].take();
    cold["metadata"].take();
    assert_eq!(warm, cold);

    lab.write("rules/style.md", "Be thorough.");
    lab.claude.query_with("once more", keyed()).await.unwrap();
    assert_ne!(kept(&lab, 1).await, process);
    assert_contains(lab.last_request().body, "Be thorough.");
}

#[tokio::test]
async fn a_kept_process_holds_no_lock_and_writes_nothing_after_another_program() {
    let lab = Lab::new(recalling("one"));
    let id = lab.claude.query_with("one", keyed()).await.unwrap().session_id;
    let other = Claude::new(lab.options.clone()).unwrap();
    other.query_with("two", keyed()).await.unwrap();
    other.close().await.unwrap();
    assert_eq!(lab.claude.query_with("three", keyed()).await.unwrap().text, "one | two");

    history::delete_session(&id, &HistoryOptions::default().config_dir(lab.model.config_dir())).unwrap();
    lab.claude.close().await.unwrap();
    let projects = std::fs::read_dir(lab.model.config_dir().join("projects")).unwrap();
    assert!(projects.flatten().all(|folder| !folder.path().join(format!("{id}.jsonl")).exists()));
}

#[tokio::test]
async fn a_process_with_a_command_or_a_grant_in_it_is_not_kept_and_one_that_is_makes_way() {
    let wait = json!({"command": "sleep 300", "run_in_background": true});
    let outside = json!({"file_path": "/etc/passwd"});
    let script = json!([call("start", "Bash", wait), call("peek", "Read", outside), always("ok")]);
    let lab = Lab::with(script, Options::new().max_processes(1_u32).permission_mode(PermissionMode::Default));
    let grant = Callback::new(async |_, _| Ok(Allow::default().grant(Grant::Conversation).into()));
    let granting = keyed().can_use_tool(grant);
    for prompt in ["start", "peek"] {
        lab.claude.query_with(prompt, granting.clone()).await.unwrap();
        eventually("nothing of the call was left", || lab.processes().is_empty()).await;
    }
    let id = lab.claude.query_with("hello", keyed()).await.unwrap().session_id;
    let costs = || std::fs::read_to_string(transcript(&lab, &id)).unwrap().matches("cost-state").count();
    lab.claude.query("needs the one process").await.unwrap();
    assert_eq!(costs(), 3, "it had recorded the conversation's cost when it made way");
}

//! What the real CLI writes is read, and what Towline writes is resumed.

use std::{path::PathBuf, time::Duration};

use serde_json::{Value, json};
use towline::{HistoryView::*, testing::ScriptedModel, *};

struct Lab {
    claude: Claude,
    model: ScriptedModel,
}

impl Lab {
    /// After the script, each reply lists the prompts that the model was sent.
    fn new(script: &[Value]) -> Self {
        let replies = script.iter().cloned().chain([json!({"text": "{history} > {prompt}", "repeat": true})]);
        let model =
            ScriptedModel::start(replies.map(|reply| serde_json::from_value(reply).unwrap())).unwrap();
        let cli = std::env::var_os("CLAUDE_CLI").expect("set CLAUDE_CLI to what tools/install-cli prints");
        Self { claude: Claude::new(model.options().executable(cli).allowed_tools(["Bash"])).unwrap(), model }
    }

    fn dir(&self) -> PathBuf {
        self.model.home().join(".claude")
    }

    fn place(&self) -> HistoryOptions {
        HistoryOptions::default().config_dir(self.dir())
    }

    fn reading(&self) -> SessionMessagesOptions {
        SessionMessagesOptions::default().config_dir(self.dir())
    }

    /// Runs the prompts in one process and waits for it to exit.
    async fn talk(&self, options: Options, prompts: &[&str]) -> QueryResult {
        let (session, mut last) = (self.claude.session_with(options.expand(true)), None);
        for prompt in prompts {
            last = Some(session.query(*prompt).await.unwrap());
        }
        session.close().await.unwrap();
        last.unwrap()
    }

    fn prompts(&self, id: &str, view: HistoryView) -> Vec<String> {
        let options = self.reading().view(view).types([SessionMessageType::User]);
        let messages = history::get_session_messages(id, &options).unwrap();
        assert_eq!(messages.problems, []);
        let typed = messages.iter().filter(|message| message.is_compact_summary.is_none());
        typed.map(SessionMessage::text).filter(|text| !text.starts_with('<')).collect()
    }
}

#[tokio::test]
async fn the_cli_resumes_what_was_renamed_tagged_and_forked() {
    let lab = Lab::new(&[]);
    let id = lab.talk(Options::new(), &["one", "two"]).await.session_id;
    history::rename_session(&id, "Knots", &lab.place()).unwrap();
    history::tag_session(&id, Some("keep"), &lab.place()).unwrap();
    let options = ForkSessionOptions::default().config_dir(lab.dir());
    let first_reply = history::get_session_messages(&id, &lab.reading()).unwrap()[1].uuid.clone();
    let whole = history::fork_session(&id, &options).unwrap().session_id;
    let part = history::fork_session(&id, &options.up_to(first_reply)).unwrap().session_id;

    let by_title = lab.talk(Options::new().resume("Knots"), &["three"]).await;
    assert_eq!(by_title.session_id, id);
    assert!(by_title.text.contains("one") && by_title.text.contains("two"), "{}", by_title.text);
    let info = history::get_session_info(&id, &lab.place()).unwrap();
    assert_eq!((info.title.as_str(), info.tag.as_deref(), info.problems), ("Knots", Some("keep"), vec![]));

    let text = lab.talk(Options::new().resume(&whole), &["four"]).await.text;
    assert!(text.contains("two") && !text.contains("three"), "{text}");
    let text = lab.talk(Options::new().resume(&part), &["five"]).await.text;
    assert!(text.contains("one") && !text.contains("two"), "{text}");
    assert_eq!(lab.prompts(&part, Full), ["one", "five"]);
    let usage = history::get_usage(&UsageOptions::default().config_dir(lab.dir())).unwrap();
    assert_eq!((usage.total.replies, usage.by_session[&id].replies), (5, 3));
}

#[tokio::test]
async fn compacted_history_is_read_forked_and_paid_for_once() {
    let plain = |text: &str| json!({"text": text});
    let lab = Lab::new(&[plain("a"), plain("b"), plain("<summary>so far</summary>"), plain("c")]);
    let origin = lab.talk(Options::new(), &["alpha", "beta", "/compact", "gamma"]).await;
    let id = &origin.session_id;
    assert_eq!(lab.prompts(id, Full), ["alpha", "beta", "gamma"]);
    assert_eq!(lab.prompts(id, Context), ["gamma"]);

    let theirs = lab.talk(Options::new().resume(id).fork(true), &["delta"]).await;
    assert_eq!(lab.prompts(&theirs.session_id, Full), ["gamma", "delta"]);
    let usage = history::get_usage(&UsageOptions::default().config_dir(lab.dir())).unwrap();
    let paid = origin.session_cost.unwrap() + theirs.cost.unwrap();
    assert!((usage.total.cost.unwrap() - paid).abs() < 1e-9, "{usage:?} against {paid}");
    assert_eq!((usage.by_session[id].replies, usage.by_session[&theirs.session_id].replies), (3, 1));

    let ours =
        history::fork_session(id, &ForkSessionOptions::default().config_dir(lab.dir())).unwrap().session_id;
    let text = lab.talk(Options::new().resume(&ours), &["epsilon"]).await.text;
    assert!(text.contains("so far") && text.contains("gamma") && !text.contains("alpha"), "{text}");
    assert_eq!(lab.prompts(&ours, Full), ["alpha", "beta", "gamma", "epsilon"]);
}

#[tokio::test]
async fn parallel_calls_spilled_output_and_nested_subagents_are_read() {
    let bash = |command: &str| json!({"name": "Bash", "input": {"command": command}});
    let agent = |prompt: &str| {
        let input = json!({"subagent_type": "general-purpose", "description": prompt, "prompt": prompt, "run_in_background": false});
        json!({"name": "Agent", "input": input})
    };
    let lab = Lab::new(&[
        json!({"tools": [bash("seq 20000"), bash("echo small"), agent("outer task")]}),
        json!({"when": "outer task", "tools": [agent("inner task")]}),
    ]);
    let id = lab.talk(Options::new(), &["go"]).await.session_id;
    let calls = history::get_tool_calls(&id, &lab.reading().full_output(true)).unwrap();
    let outputs: Vec<_> = calls.iter().map(|call| call.result.as_ref().unwrap().text.trim()).collect();
    assert_eq!((outputs[0].lines().count(), outputs[1], outputs.len()), (20_000, "small", 3));
    let agents = history::list_subagents(&id, &lab.place()).unwrap();
    assert_eq!((agents.len(), agents[0].tool_use_id.as_ref()), (1, Some(&calls[2].tool_use_id)));
    assert_eq!(agents[0].children[0].description.as_deref(), Some("inner task"));
    assert!(agents[0].usage.output_tokens > 0);
}

#[tokio::test]
async fn a_live_session_is_followed_renamed_and_not_deleted() {
    let lab = Lab::new(&[json!({"text": "first"}), json!({"text": "second"})]);
    let id = uuid::Uuid::new_v4().to_string();
    let patience = Duration::from_secs(60);
    let options = FollowSessionOptions::default().config_dir(lab.dir()).wait(patience).idle_timeout(patience);
    let mut follower = history::follow_session(&id, &options).unwrap();
    let mut next_two = || [(); 2].map(|()| follower.next().unwrap().unwrap().text());
    let session = lab.claude.session_with(Options::new().session_id(&id));
    session.query("one").await.unwrap();
    assert_eq!(next_two(), ["one", "first"]);
    assert_eq!(history::delete_session(&id, &lab.place()).unwrap_err().kind(), "SessionBusy");
    history::rename_session(&id, "Live", &lab.place()).unwrap();
    history::tag_session(&id, Some("live"), &lab.place()).unwrap();
    session.query("two").await.unwrap();
    assert_eq!(next_two(), ["two", "second"]);
    session.close().await.unwrap();

    let info = &history::list_sessions(&ListSessionsOptions::default().config_dir(lab.dir())).unwrap()[0];
    assert_eq!((info.title.as_str(), info.tag.as_deref()), ("Live", Some("live")));
    history::delete_session(&id, &lab.place()).unwrap();
    assert_eq!(follower.next().unwrap().unwrap_err().kind(), "SessionNotFound");
}

#[tokio::test]
async fn a_session_gives_its_own_history_and_a_command_that_resumes_it() {
    let lab = Lab::new(&[]);
    let session = lab.claude.session();
    assert!(session.history(SessionMessagesOptions::default()).await.unwrap().is_empty());
    assert_eq!(session.resume_command().await.unwrap_err().kind(), "SessionNotFound");
    for turn in 1..=5 {
        session.query("remember me").await.unwrap();
        assert_eq!(session.history(SessionMessagesOptions::default()).await.unwrap().len(), turn * 2);
    }
    session.close().await.unwrap();

    let resumed = lab.claude.session_with(Options::new().resume(session.session_id().unwrap()));
    assert_eq!(
        resumed.history(SessionMessagesOptions::default().limit(1)).await.unwrap()[0].text(),
        "remember me"
    );
    let command = resumed.resume_command().await.unwrap() + " --print again";
    let env = lab.model.options().env.unwrap().into_iter().filter_map(|(name, value)| Some((name, value?)));
    let output = std::process::Command::new(which::which("sh").unwrap())
        .args(["-c", &command])
        .env_clear()
        .envs(env)
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("remember me"), "{output:?}");
}

#[tokio::test]
async fn a_query_is_stored_when_it_returns() {
    let lab = Lab::new(&[]);
    for _ in 0..3 {
        let id = lab.claude.query("one").await.unwrap().session_id;
        assert_eq!(history::get_session_messages(&id, &lab.reading()).unwrap().len(), 2);
    }
    lab.claude.close().await.unwrap();
}

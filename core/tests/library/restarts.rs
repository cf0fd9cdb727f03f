//! A restart is invisible, and happens only when it loses nothing.

use crate::support::*;

async fn mode(session: &Session) -> Value {
    let mut turn = session.stream("hi");
    let init = next(&mut turn, "init").await;
    turn.done().await.unwrap();
    init["permissionMode"].clone()
}

#[tokio::test]
async fn the_mode_and_the_model_that_the_conversation_chose_are_kept() {
    let lab = Lab::with(
        json!([call("think", "EnterPlanMode", json!({})), always("{model}")]),
        Options::new().spares(0),
    );
    let allowing = Callback::blocking(|_, _| Ok(Decision::allow()));
    let given = Options::new().model("sonnet").expand(true).permission_mode(PermissionMode::AcceptEdits);
    let session = lab.claude.session_with(given.can_use_tool(allowing));
    session.query("/model haiku").await.unwrap();
    session.query("think").await.unwrap();
    lab.kill_clis().await;
    assert_eq!(mode(&session).await, "plan");
    assert_contains(lab.last_request().model, "haiku");
}

#[tokio::test]
async fn the_total_cost_survives_a_kill_and_starts_over_after_a_clear() {
    let lab = Lab::with(json!([always("ok")]), Options::new().spares(0).expand(true));
    let session = lab.claude.session();
    let mut spent = 0.0;
    for _ in 0..3 {
        let result = session.query("hi").await.unwrap();
        spent += result.cost.unwrap();
        assert!(spent > 0.0 && (result.session_cost.unwrap() - spent).abs() < 1e-9);
        lab.kill_clis().await;
    }
    session.query("/clear").await.unwrap();
    let fresh = session.query("hi").await.unwrap();
    assert_eq!(fresh.session_cost, fresh.cost);
}

#[tokio::test]
async fn the_shell_returns_even_for_a_turn_that_may_not_use_it() {
    let script = json!([bash("enter", "cd inner"), bash("where", "pwd"), report(), always("ok")]);
    let lab = Lab::with(script, Options::new().allowed_tools(["Bash"]).spares(0));
    lab.write("inner/file", "");
    let session = lab.claude.session();
    session.query("enter").await.unwrap();
    lab.kill_clis().await;
    session.query_with("think", Options::new().disallowed_tools(["Bash"])).await.unwrap();
    assert_contains(session.query("where").await.unwrap().text, "inner");
}

#[tokio::test]
async fn a_folders_instructions_do_not_replace_a_resumed_system_prompt() {
    let lab = Lab::with(json!([always("ok")]), Options::new().hermetic(HermeticScope::Folder));
    lab.write("CLAUDE.md", "the folder's rule");
    let keyed = Options::new().session_key("key");
    lab.claude.query_with("a", keyed.clone().system_prompt("You are a pirate.")).await.unwrap();
    lab.claude.query_with("b", keyed).await.unwrap();
    assert_contains(&lab.last_request().body["system"], "pirate");
    assert_contains(&lab.last_request().body["system"], "the folder's rule");
}

#[tokio::test]
async fn the_shell_is_where_it_was_and_the_rules_are_too() {
    let script = json!([
        bash("enter", "cd 'a folder'"),
        bash("where", "pwd"),
        call("read", "Read", json!({"file_path": "../secret"})),
        report(),
    ]);
    let prompt_hook = json!({"UserPromptSubmit": [{"hooks": [{"command": "echo >> \"$HOME/prompts\""}]}]});
    let given =
        options(json!({"hooks": prompt_hook})).allowed_tools(["Bash"]).disallowed_tools(["Read(/secret)"]);
    let lab = Lab::with(script, given.spares(0));
    lab.write("a folder/file", "");
    lab.write("secret", "swordfish");
    let mut chat = lab.claude.chat();
    chat.send("enter").await.unwrap();
    lab.kill_clis().await;
    assert_eq!(chat.send("where").await.unwrap().text, lab.path("a folder").to_str().unwrap());
    assert!(!chat.send("read").await.unwrap().text.contains("swordfish"));
    assert!(!lab.last_request().body["messages"].to_string().contains("towline-restart"));
    assert_eq!(std::fs::read(lab.model.home().join("prompts")).unwrap().len(), 3);
    chat.close().await.unwrap();
    let seen: Vec<_> = (&mut chat).map(|event| kind(&event)).collect().await;
    assert_eq!(seen.iter().filter(|kind| *kind == "init").count(), 3);
}

#[tokio::test]
async fn no_event_shows_a_mode_that_was_only_passed_through() {
    let given = Options::new().permission_mode(PermissionMode::AcceptEdits).spares(0);
    let lab = Lab::with(json!([always("ok")]), given);
    lab.claude.query_with("hi", Options::new().name("notes")).await.unwrap();
    let mut chat = lab.claude.chat_with(Options::new().resume("notes"));
    chat.send("hi").await.unwrap();
    chat.set_permission_mode(PermissionMode::Plan).await.unwrap();
    chat.send("hi").await.unwrap();
    lab.kill_clis().await;
    chat.send("hi").await.unwrap();
    chat.close().await.unwrap();
    let seen: Vec<_> = (&mut chat).collect().await;
    let reported = seen
        .iter()
        .filter(|event| kind(event) == "status")
        .map(|event| json!(event)["permissionMode"].clone());
    assert_eq!(reported.filter(Value::is_string).collect::<Vec<_>>(), ["plan"]);
}

#[tokio::test]
async fn a_resume_keeps_its_system_prompt_unless_it_is_given_another() {
    let lab = Lab::new(json!([always("ok")]));
    let id =
        lab.claude.query_with("a", Options::new().system_prompt("Be a pirate.")).await.unwrap().session_id;
    lab.claude.query_with("b", Options::new().resume(&id)).await.unwrap();
    assert_contains(lab.last_request().system, "Be a pirate.");
    lab.claude.query_with("c", Options::new().resume(&id).system_prompt("Be a poet.")).await.unwrap();
    assert!(lab.last_request().system.ends_with("Be a poet."));

    let session = lab.claude.session();
    session.query_with("a", Options::new().append_system_prompt("Rhyme.")).await.unwrap();
    session.query("b").await.unwrap();
    assert!(!lab.last_request().system.contains("Rhyme."));
}

#[tokio::test]
async fn env_wins_over_every_settings_file() {
    let other = ScriptedModel::start([]).unwrap();
    let address = other.options().env.unwrap().remove("ANTHROPIC_BASE_URL").unwrap();
    let theirs = json!({"env": {"ANTHROPIC_BASE_URL": address, "GONE": "back"}});
    let given = options(json!({"env": {"GONE": null}, "allowedTools": ["Bash"]}));
    let lab = Lab::with(json!([bash("go", "echo \"[$GONE]\""), report()]), given);
    let running = lab.claude.session();
    running.query("go").await.unwrap();
    for file in
        ["../home/.claude/settings.json", ".claude/settings.json", ".claude/settings.local.json", "own.json"]
    {
        let path = lab.write(file, theirs.to_string());
        let own = if file == "own.json" { Options::new().settings_file(file) } else { Options::new() };
        assert_eq!(lab.claude.query_with("go", own).await.unwrap().text, "[]", "{file}");
        assert_eq!(running.query("go").await.unwrap().text, "[]", "{file}");
        std::fs::remove_file(path).unwrap();
    }
    assert!(other.requests().is_empty());
}

#[tokio::test]
async fn a_retried_turn_shows_the_model_its_prompt_once() {
    let script =
        json!([{"text": "hi"}, {"status": 500}, {"status": 500}, {"text": "done"}, slow(), always("done")]);
    let given = Options::new().retries(3).retry_delay(Duration::from_millis(1)).spares(0);
    let lab = Lab::with(script, given.env_var("CLAUDE_CODE_MAX_RETRIES", "0"));
    let times_sent = |words: &str| lab.last_request().body["messages"].to_string().matches(words).count();
    let session = lab.claude.session();
    session.query("hello").await.unwrap();
    let turn = session.stream("Transfer 100");
    let turn_id = turn.turn_id().to_owned();
    assert_eq!(turn.done().await.unwrap().turn_id, Some(turn_id));
    assert_eq!((times_sent("hello"), times_sent("Transfer 100")), (1, 1));

    let mut killed = session.stream("count to 100");
    next(&mut killed, "text").await;
    lab.kill_clis().await;
    next(&mut killed, "retry").await;
    next(&mut killed, "text").await;
    assert_eq!(times_sent("count to 100"), 1);
}

#[tokio::test]
async fn only_a_schedule_that_exists_keeps_the_process() {
    let cron = json!({"cron": "0 3 1 1 *", "prompt": "wake"});
    let script =
        json!([call("schedule", "CronCreate", cron), call("botch", "CronCreate", json!({})), report()]);
    let lab = Lab::new(script);
    let needs_new_process = |turns: u32| Options::new().max_turns(turns);
    lab.model.add([Reply::say("ok").when("next").repeat(true)]).unwrap();
    let block = Hook::new(HookEvent::PreToolUse, Callback::blocking(|_, _| Ok(HookOutput::block("no"))));
    for (prompt, given) in [("schedule", Options::new().hook_callbacks([block])), ("botch", Options::new())] {
        let session = lab.claude.session_with(given);
        session.query(prompt).await.unwrap();
        session.query_with("next", needs_new_process(5)).await.unwrap();
    }
    let session = lab.claude.session();
    let created = session.query("schedule").await.unwrap().text;
    assert_eq!(session.query_with("next", needs_new_process(5)).await.unwrap_err().kind(), "SessionBusy");
    let id = created
        .split(' ')
        .find(|word| word.len() == 8 && word.chars().all(|c| c.is_ascii_hexdigit()))
        .unwrap();
    lab.model.add([Reply::call("CronDelete", json!({"id": id})).when("cancel")]).unwrap();
    session.query("cancel").await.unwrap();
    session.query_with("next", needs_new_process(6)).await.unwrap();
}

#[tokio::test]
async fn a_session_with_no_background_work_is_never_busy() {
    let given =
        Options::new().allowed_tools(["Bash"]).spares(0).retries(2).retry_delay(Duration::from_millis(1));
    let lab = Lab::with(json!([bash("run", "sleep 0.2"), always("ok")]), given);
    let session = lab.claude.session();
    let needs_new_process = Options::new().max_budget(1.0);

    let mut interrupted = session.stream("run");
    next(&mut interrupted, "tool_use").await;
    interrupted.interrupt();
    session.query_with("a", needs_new_process.clone()).await.unwrap();

    session.query("run").await.unwrap();
    let replaced = session.stream_with("b", needs_new_process.clone());
    lab.kill_clis().await;
    replaced.done().await.unwrap();

    let slow_start = format!("sleep 1.5; exec {}", fixture("mcp_server.py").display());
    let control =
        session.set_mcp_servers([("slow".into(), McpServer::stdio("sh").args(["-c", &slow_start]))].into());
    session.query_with("c", needs_new_process).await.unwrap();
    control.await.unwrap();
}

#[tokio::test]
async fn a_failed_start_is_not_blamed_on_an_option_for_its_words() {
    let lab = Lab::new(json!([]));
    for words in ["No such container: sandbox", "the name is already in use", "--worktree --agent MCP config"]
    {
        let failing = Options::new().command_prefix(["sh", "-c", &format!("echo '{words}' >&2; exit 1")]);
        let error = lab.claude.query_with("hi", failing).await.unwrap_err();
        assert_eq!(error.kind(), "CliExecution", "{error}");
    }
}

#[tokio::test]
async fn a_compaction_does_not_lose_a_resumed_system_prompt() {
    let lab = Lab::with(json!([always("ok")]), Options::new().expand(true).spares(0));
    let pirate = Options::new().system_prompt("Be a pirate.");
    let rhyming = Options::new().append_system_prompt("Rhyme.");
    for given in [pirate.clone(), rhyming.clone(), pirate.merged(&rhyming)] {
        let first = lab.claude.session_with(given);
        let id = first.query("a").await.unwrap().session_id;
        let original = lab.last_request().system;
        first.query("/compact").await.unwrap();
        first.close().await.unwrap();

        for resume in [Options::new().resume(&id), Options::new().continue_session(true)] {
            let session = lab.claude.session_with(resume);
            assert_eq!(session.query("b").await.unwrap().session_id, id);
            assert_eq!(ending(&lab.last_request().system), ending(&original));
            session.query("/compact").await.unwrap();
            session.query("c").await.unwrap();
            assert_eq!(ending(&lab.last_request().system), ending(&original));
            session.query("/compact").await.unwrap();
            session.close().await.unwrap();
        }
        lab.claude.query_with("d", Options::new().resume(&id).fork(true)).await.unwrap();
        assert_eq!(ending(&lab.last_request().system), ending(&original));
    }
}

/// The end of a system prompt. Its first line differs from one request to the next.
fn ending(system: &str) -> Vec<&str> {
    system.lines().rev().take_while(|line| !line.contains("Claude Agent SDK")).collect()
}

#[tokio::test]
async fn text_that_a_resume_appends_follows_the_conversations_own_prompt() {
    let lab = Lab::with(json!([always("ok")]), Options::new().spares(0));
    for mode in [Options::new(), Options::new().bare(true)] {
        let first = mode.clone().system_prompt("Be a pirate.").append_system_prompt("Shout.");
        let resume = mode.resume(lab.claude.query_with("a", first).await.unwrap().session_id);
        lab.claude.query_with("b", resume.clone().append_system_prompt("Rhyme.")).await.unwrap();
        assert_contains(lab.last_request().system, "Be a pirate.\n\nRhyme.");
        lab.claude.query_with("c", resume.clone()).await.unwrap();
        assert_contains(lab.last_request().system, "Be a pirate.\n\nShout.");
        lab.claude.query_with("d", resume.system_prompt_snapshot(false)).await.unwrap();
        assert!(!lab.last_request().system.contains("pirate"));
    }
}

#[cfg(unix)]
#[tokio::test]
async fn the_shell_returns_to_a_directory_of_any_name() {
    let script = json!([bash("enter", "cd odd*"), bash("where", "pwd"), report()]);
    for name in ["odd $ARGUMENTS $(touch ran) `touch ran`", "odd\nline's \"end\"!"] {
        let lab = Lab::with(script.clone(), Options::new().spares(0));
        lab.write(&format!("{name}/file"), "");
        let allowing = Callback::blocking(|_, _| Ok(Decision::allow()));
        let session = lab.claude.session_with(Options::new().can_use_tool(allowing));
        session.query("enter").await.unwrap();
        lab.kill_clis().await;
        assert_eq!(session.query("where").await.unwrap().text, lab.path(name).to_str().unwrap());
        assert!(!lab.path("ran").exists());
    }
}

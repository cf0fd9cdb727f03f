//! Spare processes.

use crate::support::*;

fn spares(lab: &Lab) -> Vec<i32> {
    lab.clis().into_iter().filter(|(_, line)| line.contains("--await-claim")).map(|(pid, _)| pid).collect()
}

/// Whether the process that answers `prompt` is a spare that was waiting.
async fn runs_warm(lab: &Lab) -> bool {
    let (waiting, session) = (spares(lab), lab.claude.session());
    assert_eq!(waiting.len(), 1);
    session.query("hi").await.unwrap();
    let before = spares(lab).contains(&waiting[0]);
    session.close().await.unwrap();
    before && !spares(lab).contains(&waiting[0]) && lab.last_request().prompt == "hi"
}

/// The last request, and the one that a cold start makes now, without their ids.
async fn with_cold_twin(lab: &Lab) -> (Value, Value) {
    let anonymous = || {
        let mut body = lab.last_request().body;
        body["metadata"].take();
        body
    };
    let warm = anonymous();
    let session = lab.claude.session_with(Options::new().use_sdk(false));
    session.query("hi").await.unwrap();
    (warm, anonymous())
}

#[tokio::test]
async fn a_spare_comes_with_the_second_call_and_expires() {
    let (lab, starts) = Lab::with(json!([always("ok")]), Options::new().idle_timeout(Duration::from_secs(4)))
        .counting_starts();
    lab.claude.query("a").await.unwrap();
    eventually("the process ended", || lab.processes().is_empty()).await;
    tokio::time::sleep(Duration::from_millis(400)).await;
    assert_eq!(starts(), 1);
    lab.claude.query("b").await.unwrap();
    eventually("a spare started", || spares(&lab).len() == 1).await;
    eventually("it expired", || lab.processes().is_empty()).await;
    assert_eq!(starts(), 3);
}

#[tokio::test]
async fn a_warm_start_sees_todays_files() {
    let lab = Lab::new(json!([always("ok")]));
    let shell = |line: &str| {
        assert!(
            std::process::Command::new("sh")
                .args(["-c", line])
                .current_dir(lab.model.cwd())
                .status()
                .unwrap()
                .success()
        )
    };
    shell(
        "git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start",
    );
    lab.write("CLAUDE.md", "yesterday's rule");
    lab.claude.query("another query").await.unwrap();
    lab.claude.warm(Options::new()).await.unwrap();

    shell("git checkout -q -b todays-branch && touch todays-file");
    lab.write("CLAUDE.md", "today's rule");
    for (scope, root) in [("project", ".claude"), ("personal", "../home/.claude")] {
        lab.write(&format!("{root}/rules/style.md"), format!("{scope} style"));
        lab.write(
            &format!("{root}/skills/{scope}/SKILL.md"),
            format!("---\ndescription: {scope} skill\n---\nDo."),
        );
        lab.write(
            &format!("{root}/agents/{scope}.md"),
            format!("---\nname: {scope}\ndescription: {scope} agent\n---\nDo."),
        );
    }
    assert!(runs_warm(&lab).await);
    let (warm, cold) = with_cold_twin(&lab).await;
    assert_eq!(warm, cold);
    for words in
        ["today's rule", "todays-branch", "todays-file", "personal style", "project skill", "personal agent"]
    {
        assert_contains(&warm, words);
    }
    assert!(!warm.to_string().contains("another query"));
}

#[tokio::test]
async fn changed_settings_a_dead_spare_or_a_refused_claim_mean_a_cold_start() {
    let lab = Lab::new(json!([always("ok")]));
    let state = json!({"mcpServers": {"box": {"command": fixture("mcp_server.py")}}}).to_string();
    let edits = [
        ("../home/.claude/settings.json", r#"{"model": "haiku"}"#, "haiku"),
        ("../home/.claude.json", &state, "mcp_server."),
    ];
    for (file, content, effect) in edits {
        lab.claude.warm(Options::new()).await.unwrap();
        // A CLI that is exiting may still write the state file.
        eventually("only spares were left", || lab.clis().len() == spares(&lab).len()).await;
        lab.write(file, content);
        let session = lab.claude.session();
        session.query("hi").await.unwrap();
        // On a busy machine the first request may leave before a server has connected.
        let servers = session.control("mcp_status", JsonObject::new()).await.unwrap();
        assert_contains(json!([lab.last_request().body["model"], servers]), effect);
        session.close().await.unwrap();
    }
    lab.claude.warm(Options::new()).await.unwrap();
    for pid in spares(&lab) {
        processes::kill(pid);
    }
    lab.write(".claude/settings.json", r#"{"env": {"A": "b"}, "model": "sonnet"}"#);
    for _ in 0..2 {
        lab.claude.query("hi").await.unwrap();
        assert_contains(lab.last_request().model, "sonnet");
        lab.claude.warm(Options::new()).await.unwrap();
    }
}

#[tokio::test]
async fn a_spare_runs_no_hook_and_starts_no_server_until_it_is_used() {
    let mut lab = Lab::new(json!([always("ok")]));
    let server = json!({"command": fixture("mcp_server.py"), "env": {"STARTS": lab.path("starts")}});
    lab.write(".mcp.json", json!({"mcpServers": {"project": server}}).to_string());
    lab.write("given.json", json!({"mcpServers": {"file": server}}).to_string());
    let hooks = json!({"SessionStart": [{"matcher": "startup", "hooks": [{"command": "echo started >> starts; echo from the hook"}]}]});
    let given = options(json!({"mcpServers": {"inline": server}, "mcpConfig": "given.json", "hooks": hooks}));
    lab.claude =
        Claude::new(lab.options.merged(&given).merged(&crate::tools::tool(async |_, _| Ok("found"))))
            .unwrap();
    lab.claude.warm(Options::new()).await.unwrap();
    tokio::time::sleep(Duration::from_millis(500)).await;
    assert!(!lab.path("starts").exists());
    // The oldest CLI starts cold in a project that has servers.
    assert!(runs_warm(&lab).await || runs_oldest());
    assert_eq!(std::fs::read_to_string(lab.path("starts")).unwrap().lines().count(), 4);
    let (warm, cold) = with_cold_twin(&lab).await;
    assert_eq!(warm, cold);
    assert_contains(warm, "from the hook");
}

#[tokio::test]
async fn a_spare_gives_way_under_the_cap_and_goes_with_its_client() {
    let lab = Lab::with(json!([always("ok")]), Options::new().max_processes(1).timeout(PATIENCE));
    lab.claude.warm(Options::new()).await.unwrap();
    lab.claude.query_with("hi", Options::new().model("haiku")).await.unwrap();
    let dropped = Claude::new(lab.options.clone()).unwrap();
    dropped.warm(Options::new()).await.unwrap();
    assert_eq!(spares(&lab).len(), 1);
    drop(dropped);
    eventually("all ended", || lab.processes().is_empty()).await;
}

#[tokio::test]
async fn one_spare_serves_any_folder_system_prompt_or_model_as_a_cold_start_would() {
    let given = Options::new().spares(1).disallowed_tools(["Read(/secret)"]);
    let lab = Lab::with(
        json!([call("read", "Read", json!({"file_path": "secret"})), report(), always("ok")]),
        given,
    );
    lab.write("CLAUDE.md", "the common rule");
    for user in ["one", "two"] {
        lab.write(&format!("{user}/CLAUDE.md"), format!("the rule of {user}"));
        lab.write(&format!("{user}/secret"), "swordfish");
    }
    let calls = [
        Options::new().cwd(lab.path("one")),
        Options::new().cwd(lab.path("two")).system_prompt("Be brief."),
        Options::new().append_system_prompt("Rhyme.").model("sonnet"),
        Options::new().model("claude-sonnet-4-5"),
        Options::new().model("haiku"),
    ];
    let request = async |own: Options| {
        let before = lab.model.requests().len();
        let session = lab.claude.session_with(own);
        session.query("hi").await.unwrap();
        assert_eq!(lab.model.requests().len(), before + 1);
        let mut body = lab.last_request().body;
        body["metadata"].take();
        assert!(!session.query("read").await.unwrap().text.contains("swordfish"));
        session.close().await.unwrap();
        body
    };
    for own in calls {
        println!("{own:?}");
        // On Windows a spare serves only the folder that it was started for.
        let mut place = Options::new();
        place.cwd = own.cwd.clone().filter(|_| cfg!(windows));
        lab.claude.warm(place).await.unwrap();
        let spare = spares(&lab)[0];
        let warm = request(own.clone()).await;
        assert!(!spares(&lab).contains(&spare), "it was not used");
        assert_eq!(warm, request(own.use_sdk(false)).await);
    }
}

#[tokio::test]
async fn the_number_of_spares_follows_demand_within_the_cap() {
    let lab = Lab::with(json!([always("ok")]), Options::new().max_processes(5));
    let burst = (0..3).map(|_| lab.claude.query("hi"));
    futures_util::future::try_join_all(burst).await.unwrap();
    lab.claude.query("hi").await.unwrap();
    eventually("several spares wait", || spares(&lab).len() > 1).await;
    assert!(lab.clis().len() <= 5);
}

#[cfg(unix)]
#[tokio::test]
async fn a_batch_follows_a_link_that_is_switched_between_its_jobs() {
    let lab = Lab::new(json!([always("ok")]));
    for release in ["old", "new"] {
        lab.write(&format!("{release}/CLAUDE.md"), format!("the {release} rule"));
    }
    let link = lab.path("current");
    let cwd = Options::new().cwd(&link);
    let jobs = ["old", "new"].into_iter().map(move |release| {
        let _ = std::fs::remove_file(&link);
        std::os::unix::fs::symlink(release, &link).unwrap();
        Job::new("hi", cwd.clone())
    });
    lab.claude.parallel(jobs, BatchOptions::default().concurrency(1)).await.unwrap();
    assert_contains(lab.last_request().body, "the new rule");
}

#[tokio::test]
async fn calls_that_differ_in_their_schema_share_spares() {
    let lab = Lab::new(json!([call("hi", "StructuredOutput", json!({"n": 1}))]));
    let typed = |most: u32| {
        let schema = json!({"type": "object", "properties": {"n": {"type": "integer", "maximum": most}}});
        Options::new().schema(schema)
    };
    for most in [1, 2] {
        lab.claude.query_with("hi", typed(most)).await.unwrap();
    }
    eventually("a spare started", || spares(&lab).len() == 1).await;
    let spare = spares(&lab)[0];
    let mut requests = Vec::new();
    for options in [typed(3), typed(3).use_sdk(false)] {
        assert_eq!(lab.claude.query_with("hi", options).await.unwrap().structured, Some(json!({"n": 1})));
        let mut body = lab.last_request().body;
        body["metadata"].take();
        requests.push(body);
    }
    assert_eq!(requests[0], requests[1]);
    eventually("that spare had been used", || !spares(&lab).contains(&spare)).await;
}

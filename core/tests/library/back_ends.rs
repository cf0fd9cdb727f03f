//! Running the CLI behind another command, or not at all.

use crate::support::*;

#[tokio::test]
async fn a_prefix_keeps_arguments_intact_whether_or_not_it_splits_them_again() {
    let lab = Lab::new(json!([bash("show", "pwd; printenv TRICKY FROM_SETTINGS"), report()]));
    let place = lab.write("it's $HOME/keep", "").parent().unwrap().to_owned();
    // Like `ssh`, which joins its arguments for a shell, greets, and passes on no environment.
    let like_ssh = program(&lab.path("ssh"), "shift; echo Welcome; cd /; exec env -i /bin/sh -c \"$*\"");
    let like_docker = ["/usr/bin/env", "-i", "PATH=/usr/bin:/bin"].map(String::from).to_vec();
    for prefix in [vec![like_ssh.display().to_string(), "host".into()], like_docker] {
        let mut given = options(json!({
            "commandPrefix": prefix, "cwd": place, "env": {"TRICKY": "a 'b' \"c\" $(hush)"}, "useSdk": false,
            "allowedTools": ["Bash(printenv *)"], "settings": {"env": {"FROM_SETTINGS": "set"}},
        }));
        if runs_oldest() {
            // It takes settings only from a file, which cannot be put on the other side.
            assert_eq!(lab.claude.query_with("show", given.clone()).await.unwrap_err().kind(), "CliVersion");
            given.settings = None;
            given = given.env_var("FROM_SETTINGS", "set");
        }
        let session = lab.claude.session_with(given);
        for _ in 0..2 {
            assert_eq!(
                session.query("show").await.unwrap().text,
                format!("{}\na 'b' \"c\" $(hush)\nset", place.display())
            );
        }
        assert_eq!(lab.processes(), []);
    }
    let refused = lab
        .claude
        .query_with("show", Options::new().command_prefix(["sh", "-c", "echo no route >&2; exit 255"]))
        .await;
    assert_contains(refused.unwrap_err(), "no route");
    let sealed = Options::new().command_prefix(["sh", "-c", "echo ${CLAUDE_CLI-nothing inherited} >&2"]);
    assert_contains(lab.claude.query_with("show", sealed).await.unwrap_err(), "nothing inherited");
}

#[tokio::test]
async fn an_executor_stands_in_for_the_cli() {
    let executor = Callback::new(async |run: Execution, context: CallContext| {
        context.emit(Event::Text(TextEvent::new(run.prompt)));
        let text: String = run
            .args
            .into_iter()
            .filter(|arg| arg.starts_with("--model") || arg.starts_with("--resume"))
            .collect();
        let mut result = QueryResult::new(text);
        result.session_id = "mock".into();
        result.cost = Some(0.5);
        Ok(result)
    });
    let claude =
        Claude::new(Options::new().executor(executor).executable("/no/such/claude").model("opus")).unwrap();
    let session = claude.session();
    let events = events(session.stream("hello")).await;
    assert_eq!((events.len(), &*streamed_text(&events)), (2, "hello"));
    assert_eq!(session.query("again").await.unwrap().text, "--model=opus--resume=mock");
    assert_eq!(claude.budget().spent, 1.0);
}

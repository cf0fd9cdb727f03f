//! What the CLI has on offer, what it writes to standard error, and where a prompt comes from.

use crate::support::*;

fn add_skill(lab: &Lab, name: &str) {
    lab.write(
        &format!(".claude/skills/{name}/SKILL.md"),
        format!("---\nname: {name}\ndescription: A skill\n---\n"),
    );
}

fn has(commands: &[CommandInfo], name: &str) -> bool {
    commands.iter().any(|command| command.name == name)
}

#[tokio::test]
async fn a_spare_reports_the_project_and_reloads_it() {
    let lab = Lab::new(json!([always("ok")]));
    lab.write(".claude/settings.json", r#"{"outputStyle": "Learning"}"#);
    add_skill(&lab, "tides");
    lab.claude.warm(Options::new()).await.unwrap();
    let session = lab.claude.session();
    session.query("hi").await.unwrap();
    for facts in [session.initialization_result().await, lab.claude.initialization_result().await] {
        let facts = facts.unwrap();
        assert!(has(&facts.commands, "tides") && !facts.models.is_empty() && !facts.agents.is_empty());
        assert_eq!((&*facts.output_style, facts.account.billing), ("Learning", Some(Billing::ApiKey)));
        assert_eq!(facts.version.is_none(), runs_oldest());
    }

    add_skill(&lab, "winds");
    assert!(has(&lab.claude.reload_skills().await.unwrap(), "winds"));
    session.query("again").await.unwrap();
    assert_contains(&lab.last_request().body["messages"], "winds");
}

#[tokio::test]
async fn plugins_reload_and_a_resource_is_read() {
    let server = McpServer::stdio(fixture("mcp_server.py").to_str().unwrap());
    let greeter = Plugin::default().path(fixture("marketplace/greeter"));
    let lab = Lab::with(json!([]), Options::new().mcp_servers([("pages", server)]).plugins([greeter]));
    let session = lab.claude.session();
    assert!(!has(&session.supported_commands().await.unwrap(), "tides"));
    add_skill(&lab, "tides");
    let reloaded = session.reload_plugins().await.unwrap();
    assert!(
        reloaded
            .plugins
            .iter()
            .any(|plugin| plugin.name == "greeter" && plugin.location.ends_with("greeter"))
    );
    assert!(has(&reloaded.commands, "tides") && has(&session.supported_commands().await.unwrap(), "tides"));

    let contents = session.read_mcp_resource("pages", "ui://hello").await.unwrap();
    assert_eq!(
        json!(contents),
        json!([{"uri": "ui://hello", "mimeType": "text/html", "text": "<p>Hello</p>"}])
    );
    assert_invalid(session.read_mcp_resource("pages", "file:///hello").await, "uri");
    assert_invalid(session.read_mcp_resource("absent", "ui://hello").await, "server");
}

fn listening() -> (Options, Arc<Mutex<Vec<String>>>) {
    let lines = Arc::new(Mutex::new(Vec::new()));
    let heard = lines.clone();
    let receive = Callback::new(async move |line, _| {
        heard.lock().push(line);
        Ok(())
    });
    (Options::new().stderr(receive), lines)
}

#[tokio::test]
async fn standard_error_goes_to_the_call_that_has_the_process() {
    let lab = Lab::new(json!([always("ok")]));
    let talkative =
        program(&lab.path("talkative"), &format!("echo starting >&2; exec '{}' \"$@\"", cli().display()));
    let (warming, unheard) = listening();
    lab.claude.warm(warming.executable(&talkative)).await.unwrap();
    let (asking, heard) = listening();
    lab.claude.query_with("hi", asking.executable(&talkative)).await.unwrap();
    eventually("the line came", || heard.lock().contains(&"starting".to_owned())).await;
    assert!(unheard.lock().is_empty());

    let broken = program(&lab.path("broken"), "printf 'first\\nlast' >&2; exit 3");
    let (failing, heard) = listening();
    lab.claude.query_with("hi", failing.executable(broken)).await.unwrap_err();
    assert_eq!(*heard.lock(), ["first", "last"]);
}

#[tokio::test]
async fn an_origin_belongs_to_one_prompt() {
    let lab = Lab::new(json!([always("ok")]));
    let session = lab.claude.session();
    let typed = session.query_with("hi", Options::new().origin(PromptOrigin::Human)).await.unwrap();
    assert_eq!(typed.origin.as_deref(), Some("human"));
    assert_eq!(session.query("again").await.unwrap().origin, None);
}

#[tokio::test]
async fn a_closed_client_is_named_as_the_cause() {
    let lab = Lab::new(json!([]));
    let session = lab.claude.session();
    lab.claude.close().await.unwrap();
    let errors = [
        session.query("hi").await.unwrap_err(),
        session.set_model(None).await.unwrap_err(),
        session.account_info().await.unwrap_err(),
        lab.claude.query("hi").await.unwrap_err(),
        lab.claude.chat().send("hi").await.unwrap_err(),
        lab.claude.account_info().await.unwrap_err(),
        lab.claude.parallel(["hi"], BatchOptions::default()).await.unwrap_err(),
        lab.claude.commands().version().await.unwrap_err(),
        lab.claude.warm(Options::new()).await.unwrap_err(),
        lab.claude.r#loop("5m", "hi", Options::new()).unwrap_err(),
    ];
    assert_eq!(errors.map(|error| error.to_string()), ["the client is closed"; 10]);
}

#[cfg(unix)]
#[tokio::test]
async fn a_missing_permission_is_named_as_the_cause() {
    let lab = Lab::new(json!([]));
    let unmarked = lab.write("claude", "#!/bin/sh\n");
    let error = lab.claude.query_with("hi", Options::new().executable(unmarked)).await.unwrap_err();
    assert_contains(error, "permission to execute it is denied");
}

//! The agent's side of the wire.

use std::io::{BufRead, BufReader, Write};

#[cfg(unix)]
use nix::sys::signal::Signal;

use crate::program::*;

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

fn line(mut turn: Value) -> String {
    turn["type"] = "turn".into();
    format!("{turn}\n")
}

fn agent(lab: &Lab, flags: &[&str], turn: Value) -> Ended {
    run(&mut towline(lab, &[&["agentproc"], flags].concat()), &line(turn))
}

fn last(ended: &Ended) -> Value {
    ended.json().pop().unwrap()
}

fn bash(command: &str) -> Value {
    json!({"afterTool": false, "tools": [{"name": "Bash", "input": {"command": command}}]})
}

#[test]
fn partials_add_up_to_the_reply() {
    let mut first = bash("echo");
    (first["text"], first["thinking"]) = ("Let me look.".into(), "Hmm".into());
    let lab = Lab::new(json!([first, {"text": "It is 5 € 😀"}, {"thinking": "Hmm", "text": "{prompt}"}]));
    let input =
        "\u{feff}\r\n{\"type\":\"turn\",\"message\":\"--version \\ud83d\",\"protocol_version\":\"9\"}\r\n";
    let ended = run(&mut towline(&lab, &["agentproc"]), input).expect(0);
    let mut partials = ended.json();
    let result = partials.pop().unwrap();
    assert!(ended.stdout.is_ascii() && partials.len() > 5);
    assert_eq!(
        result["text"],
        partials.iter().map(|partial| partial["text"].as_str().unwrap()).collect::<String>()
    );
    assert_eq!(result["text"], "Let me look.\n\nIt is 5 € 😀");
    assert_eq!([&result["usage"]["input_tokens"], &result["usage"]["total_tokens"]], [20, 30]);
    assert!(result["usage"]["cost_usd"].as_f64().unwrap() > 0.0);
    assert_eq!(lab.model.requests()[0].prompt, "--version \u{fffd}");

    let id = &result["session_id"];
    let events =
        agent(&lab, &["--send-thinking"], json!({"message": "/clear", "session_id": id})).expect(0).json();
    assert!(id.is_string() && events.iter().all(|event| event["session_id"] == *id), "{events:?}");
    assert_eq!([&events[0]["role"], &events.last().unwrap()["text"]], ["thinking", "/clear"]);
}

#[test]
fn a_message_to_a_busy_session_waits_its_turn() {
    let mut hold = bash("touch running; until [ -e done ]; do sleep 0.1; done");
    hold["when"] = "hold".into();
    let lab = Lab::new(json!([hold, {"afterTool": true, "text": "held"}, echo()]));
    let id = last(&agent(&lab, &[], json!({"message": "hi"})))["session_id"].clone();
    let start = |message: &str| {
        let mut running = Running::start(&mut towline(&lab, &["agentproc", "--allowed-tools=Bash"]));
        running.send(&line(json!({"message": message, "session_id": id})));
        running
    };
    let mut first = start("hold");
    until(|| lab.model.cwd().join("running").exists());
    let mut second = start("next");
    agent(&lab, &["--timeout=3s"], json!({"message": "hurried", "session_id": id})).expect(124);

    std::fs::write(lab.model.cwd().join("done"), "").unwrap();
    first.finish().expect(0);
    let answer = last(&second.finish().expect(0));
    assert_eq!((&answer["text"], &answer["session_id"]), (&json!("next"), &id));
    let history = lab.model.requests().last().unwrap().body["messages"].to_string();
    assert!(history.contains("touch running") && !history.contains("hurried"));
}

#[test]
fn hands_back_only_an_id_that_resumes() {
    let lab = Lab::new(json!([{"when": "bad", "status": 400, "text": "no good", "repeat": true}, echo()]));
    for unknown in ["00000000-0000-4000-8000-000000000000", "../a name"] {
        let ended = agent(&lab, &[], json!({"message": "hi", "session_id": unknown}));
        assert!(!ended.stdout.contains(unknown) && last(&ended)["session_id"].is_string());
        ended.expect(0).saying("a new one begins");
    }
    let failed = last(&agent(&lab, &[], json!({"message": "bad"})).expect(1).saying("no good"));
    let resumed = agent(&lab, &[], json!({"message": "hi", "session_id": failed["session_id"]})).expect(0);
    assert_eq!((&failed["type"], &last(&resumed)["session_id"]), (&json!("error"), &failed["session_id"]));

    lab.write("forgetful.json", r#"{"noSessionPersistence": true}"#);
    let forgotten = agent(&lab, &["--options=forgetful.json"], json!({"message": "hi"})).expect(0);
    let unstarted = agent(&lab, &["--executable=./gone"], json!({"message": "hi"})).expect(1);
    assert!(!(forgotten.stdout + &unstarted.stdout).contains("session_id"));
}

#[test]
fn a_wrong_turn_is_an_error_event() {
    let lab = Lab::new(json!([]));
    let faults = [
        (String::new(), "no turn"),
        ("hello\n".into(), "not JSON"),
        ("{}\n".into(), "whose type is"),
        (line(json!({"message": " ", "attachments": []})), "neither a message nor an attachment"),
        (line(json!({"message": 5})), "`message`"),
    ];
    for (input, complaint) in faults {
        let ended = run(&mut towline(&lab, &["agentproc"]), &input).expect(1).saying(complaint);
        assert_eq!(last(&ended)["type"], "error");
    }
    assert_eq!(last(&agent(&lab, &["--max-turns=0"], json!({"message": "hi"})).expect(2))["type"], "error");
}

#[test]
fn a_tool_runs_only_if_the_runner_or_a_flag_allows_it() {
    let mut touch = bash("touch made");
    touch["repeat"] = true.into();
    let lab = Lab::new(json!([touch, {"afterTool": true, "text": "{result}", "repeat": true}]));
    std::fs::create_dir_all(lab.model.home().join(".claude")).unwrap();
    let lenient = r#"{"permissions": {"defaultMode": "acceptEdits"}}"#;
    std::fs::write(lab.model.home().join(".claude/settings.json"), lenient).unwrap();

    assert!(!agent(&lab, &[], json!({"message": "go"})).expect(0).stdout.contains("permission_request"));
    let mut asking = Running::start(&mut towline(&lab, &["agentproc"]));
    asking.send(&line(json!({"message": "go", "permission": true})));
    asking.wait_for("permission_request");
    asking.send("{\"type\":\"permission_response\",\"request_id\":\"other\",\"behavior\":\"allow\"}\n");
    asking.finish().expect(0).saying("the runner has closed its input");
    assert!(!lab.path("made").exists());
    assert!(lab.model.requests().iter().all(|request| !request.tools.contains(&"AskUserQuestion".into())));

    agent(&lab, &["--allowed-tools=Bash(touch:*)"], json!({"message": "go"})).expect(0);
    assert!(lab.path("made").exists());
}

#[test]
fn only_the_flag_asks_the_cli_to_bypass_permissions() {
    let lab = Lab::new(json!([]));
    script(&lab, "noting", r#"echo "$@" >&2; exit 3"#);
    let executable = format!("--executable=./noting{}", std::env::consts::EXE_SUFFIX);
    let with =
        |flags: &[&str]| agent(&lab, &[&[executable.as_str()], flags].concat(), json!({"message": "go"}));
    with(&[]).expect(1).saying("code 3").saying("--permission-mode=default");
    with(&["--dangerously-skip-permissions"]).saying("--permission-mode=bypassPermissions");
}

#[cfg(unix)]
#[test]
fn sigterm_stops_the_cli_and_its_command_and_keeps_the_session() {
    let lab = Lab::new(json!([bash("echo $$ >pid; exec sleep 600"), endless("slow"), {"text": "{history}"}]));
    let mut running = Running::start(&mut towline(&lab, &["agentproc", "--allowed-tools=Bash"]));
    running.send(&line(json!({"message": "go"})));
    until(|| is_filled(&lab.path("pid")));
    running.signal(Signal::SIGTERM);
    let id = last(&running.finish().expect(143))["session_id"].clone();
    until(|| has_ended(&lab.path("pid")));

    agent(&lab, &["--timeout=1ms"], json!({"message": "hi"})).expect(124);
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    run(towline(&lab, &["agentproc"]).stdout(writer), &line(json!({"message": "slow"}))).expect(141);
    let resumed = last(&agent(&lab, &[], json!({"message": "and?", "session_id": id})).expect(0));
    assert!(resumed["text"].as_str().unwrap().starts_with("go"), "{resumed}");
}

/// Answers `/note` with text, and anything else with a redirect to it.
fn file_server() -> String {
    let listener = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|l| !l.is_empty()).collect();
            let status =
                if head[0].contains(" /note?a[]=1 ") { "200 OK" } else { "302 Found\r\nLocation: /note" };
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: 10\r\n\r\nserved txt").unwrap();
        }
    });
    host
}

#[cfg(unix)]
#[test]
fn attachments_come_only_from_allowed_places() {
    let (lab, host) = (Lab::new(json!([echo()])), file_server());
    let (note, outside) =
        (lab.write("inbox/my note.txt", "local txt"), lab.write("inbox-2/private.txt", "private"));
    std::os::unix::fs::symlink(&outside, lab.path("inbox/link")).unwrap();
    let attach = |flags: &[&str], urls: &[String]| {
        let attachments: Vec<_> = urls.iter().map(|url| json!({"kind": "file", "url": url})).collect();
        agent(&lab, flags, json!({"message": "", "attachments": attachments}))
    };
    let file = |path: &std::path::Path| format!("file://{}", path.display()).replace(' ', "%20");
    let allowed = ["--attachment-dir=inbox", "--attachment-host", &host];

    attach(&[], &[file(&note)]).expect(1).saying("allowed directory");
    for path in
        [&outside, &lab.path("inbox/link"), &lab.path("inbox/../inbox-2/private.txt"), &lab.path("inbox")]
    {
        attach(&allowed, &[file(path)]).expect(1).saying("allowed directory");
    }
    attach(&allowed, &[file(&lab.write("inbox/binary", [0, 159]))]).expect(1).saying("UTF-8 text");
    attach(&allowed, &[format!("http://{host}/moved")]).expect(1).saying("302");
    assert!(lab.model.requests().is_empty());

    let served = format!("http://{host}/note?a[]=1");
    let reply = last(
        &attach(&allowed, &[file(&note), served.clone(), format!("data:image/png;base64,{PNG}")]).expect(0),
    );
    assert_eq!(reply["text"], "Attached file:\nlocal txt\n\nAttached file:\nserved txt");
    assert!(lab.model.requests()[0].body["messages"].to_string().contains(r#""type":"image""#));
    let named = last(&attach(&["--attachment-host=127.0.0.1"], std::slice::from_ref(&served)).expect(0));
    assert_eq!(named["text"], format!("Attachment, which was not downloaded: {served}"));
}

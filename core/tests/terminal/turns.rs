use base64::Engine;

use crate::rig::*;

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

fn kinds(events: &[Event]) -> Vec<String> {
    events.iter().map(kind).collect()
}

#[tokio::test]
async fn events_blobs_and_transcript_follow_clear_and_resume() {
    let look = json!({"when": "look", "thinking": "hm", "tools": [{"name": "Read", "input": {"file_path": "a.png"}}]});
    let rig = Rig::new(json!([look, {"text": "A dot."}]));
    std::fs::write(rig.path("a.png"), base64::engine::general_purpose::STANDARD.decode(PNG).unwrap())
        .unwrap();
    let (chat, status) = (rig.harness.chat(), rig.harness.status());
    let mut terminal = rig.start();

    let mut watch = terminal.watch(TimelineOptions::default());
    let mut timeline = Timeline::default();
    timeline.apply(soon(watch.next()).await.unwrap().unwrap());

    let result = terminal.query("look").await.unwrap();
    assert_eq!((&*result.text, result.num_turns, result.usage.output_tokens), ("A dot.", 2, 10));
    assert_eq!(
        (result.interrupted, result.messages.len(), terminal.status()),
        (false, 5, TerminalStatus::Ready)
    );
    let stored = terminal.transcript().await.unwrap();
    assert_eq!(kinds(&stored), ["user", "thinking", "tool_use", "tool_result", "text", "result"]);
    while timeline.items.len() < 4 || timeline.status != TimelineStatus::Idle {
        timeline.apply(soon(watch.next()).await.unwrap().unwrap());
    }
    let place = SessionTimelineOptions::default().config_dir(rig.model.config_dir());
    assert_eq!(timeline.items, history::get_timeline(&result.session_id, &place).unwrap().items);
    assert_eq!(json!(timeline.items[2])["output"], "[image/png]");
    assert_eq!(json!(stored[4])["itemId"], timeline.items[3].id());
    let live: Vec<_> = soon(chat.take(6).collect()).await;
    assert!(live.iter().all(|heard| heard.id == terminal.id()));
    assert_eq!(live.into_iter().map(|heard| heard.event).collect::<Vec<_>>(), stored);

    let reference = terminal.next("tool_result").await["extra"][0].clone();
    let blob = terminal.blob(reference["blobId"].as_str().unwrap()).await.unwrap().unwrap();
    assert_eq!((&*blob.media_type, json!(blob.data.len())), ("image/png", reference["bytes"].clone()));
    assert!(blob.data.starts_with(b"\x89PNG") && !json!([stored, result]).to_string().contains("iVBOR"));
    assert_eq!(terminal.blob("0").await.unwrap(), None);

    let resume = Options::new().resume(&result.session_id);
    terminal.query_with("/clear", expanded()).await.unwrap();
    assert_eq!(terminal.next("conversation_reset").await["trigger"], "clear");
    let fresh = terminal.query("anew").await.unwrap();
    assert_eq!((&*fresh.text, terminal.info().session_id), ("anew", Some(fresh.session_id.clone())));
    assert_ne!(fresh.session_id, result.session_id);
    assert!(!kinds(&terminal.transcript().await.unwrap()).contains(&"tool_use".into()));
    assert_eq!(rig.harness.get(&terminal.id()).unwrap().info(), terminal.info());
    while timeline.session_id.as_ref() != Some(&fresh.session_id)
        || json!(timeline.items.last())["type"] != "text"
    {
        timeline.apply(soon(watch.next()).await.unwrap().unwrap());
    }
    assert_eq!(timeline.items, terminal.timeline(TimelineOptions::default()).await.unwrap().items);
    let texts: Vec<_> = timeline.items.iter().map(|item| json!(item)["text"].clone()).collect();
    assert_eq!(texts, ["/clear", "anew", "anew"]);
    terminal.kill().await.unwrap();
    assert!(rig.harness.list().is_empty());
    let statuses = status.map(|heard| json!(heard.event)["status"].clone());
    let statuses: Vec<_> =
        soon(statuses.take_while(|status| std::future::ready(status != "exited")).collect()).await;
    assert!(
        statuses[0] == "starting" && statuses.contains(&json!("busy")) && statuses.last().unwrap() == "ready"
    );

    let mut resumed = rig.start_with(resume.clone(), TerminalOptions::default());
    assert_eq!(resumed.query("again").await.unwrap().session_id, result.session_id);
    assert_eq!(resumed.next("user").await["text"], "again");
    assert_eq!(resumed.transcript().await.unwrap()[..6], stored);
    let rival = rig.start_with(resume, TerminalOptions::default());
    assert_eq!(rival.ready().await.unwrap_err().kind(), "SessionBusy");
}

#[tokio::test]
async fn a_turn_that_is_cut_short_or_fails_leaves_the_next_one_clean() {
    let rig = Rig::new(json!([
        {"when": "slowly", "text": "first\n\n words come at a crawl", "wordDelayMs": 600_000},
        {"when": "silent", "text": "never", "delayMs": 600_000, "repeat": true},
        {"when": "broken", "text": "bad request", "status": 400, "repeat": true},
    ]));
    let block = json!({"UserPromptSubmit": [{"hooks": [{"type": "command", "command": "! grep -q forbidden || exit 2"}]}]});
    let settings = json!({"hooks": block}).as_object().cloned().unwrap();
    let terminal = rig.start_with(Options::new().settings(settings), TerminalOptions::default());
    let asked = |count| {
        let model = &rig.model;
        until(move || model.requests().len() == count)
    };

    let unborn = terminal.query("unborn");
    terminal.interrupt();
    assert!(unborn.await.unwrap().interrupted);

    let slow = terminal.query("slowly");
    asked(1).await;
    let queued = terminal.query("queued");
    terminal.interrupt();
    assert!(slow.await.unwrap().interrupted);
    assert_eq!(queued.await.unwrap().text, "queued");

    // With no output yet, the UI puts the prompt back into its box.
    let dropped = terminal.query("silent");
    asked(3).await;
    drop(dropped);
    assert_eq!(terminal.query("clean").await.unwrap().text, "clean");

    let error = terminal.query("broken").await.unwrap_err();
    assert_eq!((error.kind(), error.status), ("Api", Some(400)));
    let hurried = TerminalPromptOptions::default().timeout(Duration::from_millis(700));
    assert_eq!(terminal.query_with("silent", hurried).await.unwrap_err().kind(), "CliTimeout");
    assert_eq!(terminal.query("forbidden").await.unwrap_err().kind(), "Abort");
    assert_eq!(terminal.query("last").await.unwrap().text, "last");
}

#[tokio::test]
async fn an_answer_that_the_api_cuts_is_whole() {
    let rig = Rig::new(json!([
        {"text": "Let me look. ", "tools": [{"name": "Bash", "input": {"command": "echo"}}]},
        {"text": "The first half, ", "stopReason": "max_tokens"},
        {"text": "and the second."},
    ]));
    let terminal = rig.start();
    assert_eq!(terminal.query("go").await.unwrap().text, "The first half, and the second.");
    let stored = terminal.transcript().await.unwrap();
    assert_eq!(kinds(&stored), ["user", "text", "tool_use", "tool_result", "text", "text", "result"]);
    assert_eq!(json!(stored.last())["text"], "The first half, and the second.");
}

#[tokio::test]
async fn background_work_neither_blocks_nor_answers_a_prompt() {
    let agent = json!({"description": "d", "prompt": "subagent: touch", "run_in_background": true});
    let rig = Rig::new(json!([
        call("delegate", "Agent", agent),
        {"when": "subagent:", "afterTool": false, "tools": [{"name": "Bash", "input": {"command": "touch made; echo DONE"}}]},
        {"when": "DONE", "afterTool": true, "text": "finished", "delayMs": 2500},
        {"when": "task-notification", "text": "unprompted"},
    ]));
    let mut terminal = rig.start();
    terminal.send_prompt("delegate").await.unwrap();
    let approval = terminal.next("approval").await;
    assert!(approval["agentId"].is_string());
    assert!(terminal.answer(approval["requestId"].as_str().unwrap(), Decision::allow()).unwrap());
    for prompt in ["one", "two", "three"] {
        assert_eq!(terminal.query(prompt).await.unwrap().text, prompt);
    }
    while terminal.next("result").await["text"] != "unprompted" {}
    assert!(rig.path("made").exists());
}

#[tokio::test]
async fn a_resume_appends_to_the_conversations_own_system_prompt() {
    let rig = Rig::new(json!([{"repeat": true, "text": "ok"}]));
    let first = rig.start_with(Options::new().system_prompt("Be a pirate."), TerminalOptions::default());
    let id = first.query("one").await.unwrap().session_id;
    first.kill().await.unwrap();
    let resume = Options::new().resume(id).append_system_prompt("Rhyme.");
    let second = rig.start_with(resume, TerminalOptions::default());
    second.query("two").await.unwrap();
    let requests = rig.model.requests();
    assert!(requests.iter().any(|request| request.system.contains("Be a pirate.\n\nRhyme.")));
    second.kill().await.unwrap();
}

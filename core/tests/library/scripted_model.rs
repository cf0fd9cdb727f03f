//! The scripted model itself.

use crate::support::*;

#[tokio::test]
async fn a_call_of_a_tool_that_is_not_offered_fails_the_turn_unless_it_is_meant() {
    let lab = Lab::new(json!([
        {"when": "typo", "tools": [{"name": "Bsah"}]},
        {"when": "meant", "tools": [{"name": "Bsah"}], "allowUnoffered": true},
        {"when": "deferred", "tools": [{"name": "CronList"}]},
        report(),
        always("This must not hide the failure."),
    ]));
    let error = lab.claude.query("typo").await.unwrap_err();
    assert_eq!((error.kind(), error.status), ("Api", Some(400)));
    assert_contains(error, "calls Bsah, which is not among the offered tools");
    assert_contains(lab.last_request().refusal.unwrap(), "Bsah");

    assert_contains(lab.claude.query("meant").await.unwrap().text, "No such tool");
    lab.claude.query("deferred").await.unwrap();
    let unused: Vec<_> =
        lab.model.unused().into_iter().map(|reply| reply.when.or(reply.text).unwrap()).collect();
    assert_eq!(unused, ["typo", "This must not hide the failure."]);
}

#[tokio::test]
async fn a_reply_can_hold_any_block_and_cache_usage() {
    let blocks = json!([
        {"type": "redacted_thinking", "data": "c2VjcmV0"},
        {"type": "server_tool_use", "id": "srvtoolu_1", "name": "web_search", "input": {"query": "rope"}},
        {"type": "web_search_tool_result", "tool_use_id": "srvtoolu_1", "content": []},
        {"type": "text", "text": "Nothing "},
    ]);
    let usage = (700, 30);
    let lab = Lab::new(json!([
        {"blocks": blocks, "text": "found.", "stopReason": "stop_sequence", "cacheReadInputTokens": usage.0, "cacheCreationInputTokens": usage.1},
    ]));
    let result = lab.claude.query("go").await.unwrap();
    assert_eq!((&*result.text, result.stop_reason.as_deref()), ("Nothing found.", Some("stop_sequence")));
    assert_eq!((result.usage.cache_read_input_tokens, result.usage.cache_creation_input_tokens), usage);
    let received = result.messages.iter().flat_map(|message| &message.content);
    let unknown: Vec<_> = received.filter_map(|block| json!(block).get("raw").cloned()).collect();
    assert_eq!(unknown, blocks.as_array().unwrap()[..3]);
}

#[test]
fn a_script_that_makes_no_sense_is_refused() {
    let start = |reply: Value| ScriptedModel::start([serde_json::from_value(reply).unwrap()]).map(drop);
    assert_invalid(start(json!({"blocks": [{"text": "no type"}]})), "blocks");
    assert_invalid(start(json!({"status": 500, "breakOff": {}})), "break_off");
}

#[tokio::test]
async fn a_stored_conversation_runs_its_tools_again_in_the_new_directory() {
    let allowing = Options::new().allowed_tools(["Write", "Agent"]);
    let recorded = Lab::with(json!([]), allowing.clone());
    let write = |name: &str| json!([{"name": "Write", "input": {"file_path": recorded.path(name), "content": "{prompt}"}}]);
    let delegate = json!([{"name": "Agent", "input": {"description": "Help", "prompt": "Write b", "run_in_background": false}}]);
    let script = json!([
        {"thinking": "Hmm.", "text": "Writing.", "tools": write("a")},
        {"tools": delegate},
        {"tools": write("b")},
        {"text": "Wrote b."},
        {"text": "Both are ", "stopReason": "max_tokens"},
        {"text": "written."},
        {"text": "You are welcome."},
    ]);
    recorded.model.add(serde_json::from_value::<Vec<Reply>>(script).unwrap()).unwrap();
    let session = recorded.claude.session();
    let session_id = session.query("Write two files").await.unwrap().session_id;
    session.query("Thanks").await.unwrap();
    session.close().await.unwrap();

    let history = HistoryOptions::default().config_dir(recorded.model.config_dir());
    let model = ScriptedModel::from_session(&session_id, &history).unwrap();
    assert_eq!(model.unused().len(), 7);
    let claude = Claude::new(model.options().executable(cli()).merged(&allowing)).unwrap();
    let session = claude.session();
    assert_eq!(session.query("Write two files").await.unwrap().text, "Both are written.");
    assert_eq!(session.query("Thanks").await.unwrap().text, "You are welcome.");
    for name in ["a", "b"] {
        assert_eq!(std::fs::read_to_string(model.cwd().join(name)).unwrap(), "{prompt}");
    }
    assert_eq!(model.unused(), []);
    claude.close().await.unwrap();

    let missing = ScriptedModel::from_session("7b0f2f0e-3b0b-4c59-9f55-0d1f0c6a7e11", &history);
    assert_eq!(missing.err().unwrap().kind(), "SessionNotFound");
}

#[tokio::test]
async fn a_replay_stays_in_step_when_a_turn_ends_sooner_or_later_than_it_did() {
    let stopping = || {
        let stop = Callback::blocking(|_, _| Ok(serde_json::from_value(json!({"continue": false}))?));
        Options::new().hook_callbacks([Hook::new(HookEvent::PostToolUse, stop)])
    };
    let call = json!({"tools": [{"name": "Bash", "input": {"command": "echo done"}}]});
    let recorded = Lab::new(json!([call, {"text": "One."}, call, {"text": "Three."}]));
    let session = recorded.claude.session();
    let session_id = session.query("one").await.unwrap().session_id;
    session.query_with("two", stopping()).await.unwrap_err();
    session.query("three").await.unwrap();
    session.close().await.unwrap();

    let history = HistoryOptions::default().config_dir(recorded.model.config_dir());
    let model = ScriptedModel::from_session(&session_id, &history).unwrap();
    let claude = Claude::new(model.options().executable(cli())).unwrap();
    let session = claude.session();
    assert_eq!(session.query_with("one", stopping()).await.unwrap_err().kind(), "Abort");
    assert_eq!(session.query("two").await.unwrap().text, "[The recording has no reply here.]");
    assert_eq!(session.query("three").await.unwrap().text, "Three.");
    assert_contains(session.query("four").await.unwrap_err(), "no reply for this request");
    assert_eq!(json!(model.unused()), json!([{"blocks": [{"type": "text", "text": "One."}]}]));
    claude.close().await.unwrap();
}

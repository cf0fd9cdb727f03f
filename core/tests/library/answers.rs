//! An answer is whole, however the API cut or restarted it.

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};

use crate::support::*;

/// What a reader shows who follows the documented rule: one text for each stretch between tool results.
fn shown(events: &[Event]) -> Vec<String> {
    let mut finished = Vec::new();
    let mut current = String::new();
    for event in events {
        match event {
            Event::Text(piece) => current.push_str(&piece.text),
            Event::Retry(_) => current.clear(),
            Event::ToolResult(_) => finished.push(std::mem::take(&mut current)),
            _ => {}
        }
    }
    finished.push(current);
    finished
}

/// The result's `text`, or the error's `partial_text`.
fn final_text(events: &[Event]) -> String {
    match events.last().unwrap() {
        Event::Result(result) => result.text.clone(),
        Event::Error(failed) => failed.error.partial_text.clone().unwrap_or_default(),
        other => panic!("the turn ended with {other:?}"),
    }
}

/// Claude's text in a request, in the same stretches as `shown`.
fn held(request: &ModelRequest) -> Vec<String> {
    let mut stretches = vec![String::new()];
    for message in request.body["messages"].as_array().unwrap() {
        for block in message["content"].as_array().into_iter().flatten() {
            if block["type"] == "tool_result" {
                stretches.push(String::new());
            } else if block["type"] == "text" && message["role"] == "assistant" {
                stretches.last_mut().unwrap().push_str(block["text"].as_str().unwrap());
            }
        }
    }
    stretches
}

async fn events_to_the_end(turn: StreamHandle) -> Vec<Event> {
    turn.filter_map(|event| std::future::ready(event.ok())).collect().await
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn cli_retries(count: u32) -> Options {
    Options::new().env_var("CLAUDE_CODE_MAX_RETRIES", count.to_string())
}

/// A reply that breaks off at any point, or that stops for any reason. Its words differ from every other's.
pub fn rough_reply() -> impl Strategy<Value = Value> {
    let text = "[a-z]{3} [a-zé]{3} ".prop_map(|text| text_block(&text));
    let block = prop_oneof![
        6 => text,
        1 => Just(json!({"type": "thinking", "thinking": "Hmm."})),
        1 => Just(json!({"type": "redacted_thinking", "data": "c2VjcmV0"})),
    ];
    let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": "echo done"}});
    let errors = vec![None, None, Some("overloaded_error"), Some("api_error"), Some("invalid_request_error")];
    let point = (0..4_u32, prop::option::weighted(0.8, 0..3_u32), prop::sample::select(errors));
    let reasons = vec!["max_tokens", "max_tokens", "model_context_window_exceeded", "tool_use"];
    let ending = prop_oneof![
        3 => point.prop_map(|(blocks, deltas, error)| json!({"breakOff": {"blocks": blocks, "deltas": deltas, "error": error}})),
        2 => prop::sample::select(reasons).prop_map(|reason| json!({"stopReason": reason})),
    ];
    let blocks = prop::collection::vec(block, 1..4);
    (blocks, prop::option::weighted(0.25, Just(call)), ending).prop_map(|(mut blocks, call, mut reply)| {
        blocks.extend(call);
        reply["blocks"] = blocks.into();
        reply
    })
}

async fn check_agreement(replies: Vec<Value>, max_retries: u32) {
    let case = format!("{} with {max_retries} retries", json!(replies));
    let mut script = vec![json!({"when": "next", "repeat": true, "text": "Noted."})];
    script.extend(replies);
    script.push(always("The end."));
    let lab = Lab::with(script.into(), cli_retries(max_retries));
    let session = lab.claude.session();
    let events = events_to_the_end(session.stream("go")).await;
    session.query("next").await.unwrap();

    let held = held(&lab.last_request());
    assert_eq!(shown(&events), held, "{case}");
    let last_words = held.iter().rfind(|text| !text.is_empty());
    assert_eq!(final_text(&events), last_words.cloned().unwrap_or_default(), "{case}");
}

/// TOWLINE_TEST_BREAKS sets the number of cases.
#[tokio::test]
async fn the_text_the_events_and_the_conversation_agree_under_random_breaks() {
    let count = std::env::var("TOWLINE_TEST_BREAKS").map_or(16, |count| count.parse().unwrap());
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(7), ..Config::default() });
    let strategy = (prop::collection::vec(rough_reply(), 1..4), 0..3_u32);
    let cases = (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    let check = |(replies, max_retries)| check_agreement(replies, max_retries);
    futures_util::stream::iter(cases).for_each_concurrent(3, check).await;
}

#[tokio::test]
async fn an_answer_in_parts_is_joined_on_the_pinned_and_the_oldest_cli() {
    let script = json!([
        {"text": "Let me look.", "tools": [{"name": "Bash", "input": {"command": "echo done"}}]},
        {"blocks": [text_block("One,"), text_block(" ")], "text": "two, ", "stopReason": "max_tokens"},
        {"blocks": [text_block("three, ")], "text": "lost words", "breakOff": {"blocks": 1, "deltas": 1, "error": "api_error"}},
        {"text": "taken back", "stopReason": "tool_use"},
        {"text": "four."},
    ]);
    for executable in [cli(), oldest_cli()] {
        let lab = Lab::with(script.clone(), Options::new().executable(executable));
        let events = events(lab.claude.stream("go")).await;
        assert_eq!(shown(&events), ["Let me look.", "One, two, three, four."]);
        assert_eq!(final_text(&events), "One, two, three, four.");
        assert!(events.iter().all(|event| kind(event) != "user"), "the CLI's notes are not reported");
    }
}

#[tokio::test]
async fn the_parts_are_joined_without_partial_messages_too() {
    let script = json!([{"text": "One, ", "stopReason": "max_tokens"}, {"text": "two, ", "stopReason": "refusal"}, {"text": "three."}]);
    let lab = Lab::with(script, Options::new().include_partial_messages(false));
    assert_eq!(lab.claude.query("go").await.unwrap().text, "One, two, three.");
}

#[tokio::test]
async fn an_interrupt_keeps_the_earlier_parts() {
    let lab = Lab::new(
        json!([{"text": "One, ", "stopReason": "max_tokens"}, {"text": "two three", "wordDelayMs": 120_000}]),
    );
    let session = lab.claude.session();
    let mut turn = session.stream("go");
    let mut seen = Vec::new();
    while !streamed_text(&seen).contains("two") {
        seen.extend(read_until(&mut turn, "text").await);
    }
    session.interrupt();
    seen.extend(events(turn).await);
    assert_eq!(shown(&seen), ["One, two "]);
    assert_eq!(final_text(&seen), "One, two ");
}

#[tokio::test]
async fn text_that_breaks_off_after_a_tool_call_is_never_shown() {
    let call = json!({"type": "tool_use", "name": "Bash", "input": {"command": "echo done"}});
    let point = json!({"blocks": 2, "deltas": 2, "error": "overloaded_error"});
    let broken =
        json!({"blocks": [text_block("Looking."), call], "text": "lost words here", "breakOff": point});
    let lab = Lab::new(json!([broken, {"text": "Done."}]));
    let events = events(lab.claude.stream("go")).await;
    assert_eq!(streamed_text(&events), "Looking.Done.");
    assert_eq!(final_text(&events), "Done.");
}

#[tokio::test]
async fn a_reply_to_a_stop_hook_replaces_the_answer() {
    let once = Callback::blocking(|input: HookInput, _| {
        let has_asked = json!(input).to_string().contains("Second.");
        let output = if has_asked { json!({}) } else { json!({"decision": "block", "reason": "Again."}) };
        Ok(serde_json::from_value(output)?)
    });
    let options = Options::new().hook_callbacks([Hook::new(HookEvent::Stop, once)]);
    let lab = Lab::with(json!([{"text": "First."}, {"text": "Second."}]), options);
    assert_eq!(lab.claude.query("go").await.unwrap().text, "Second.");
}

#[tokio::test]
async fn a_turn_that_a_hook_stops_fails_with_the_reason() {
    let stop = json!({"continue": false, "stopReason": "over quota"});
    let command = json!([{"hooks": [{"type": "command", "command": format!("echo '{stop}'")}]}]);
    let mut cases = vec![options(json!({"settings": {"hooks": {"PostToolUse": command}}}))];
    for event in [HookEvent::UserPromptSubmit, HookEvent::PreToolUse, HookEvent::PostToolUse] {
        let stop = stop.clone();
        let run = Callback::blocking(move |_, _| Ok(serde_json::from_value(stop.clone())?));
        cases.push(Options::new().hook_callbacks([Hook::new(event, run)]));
    }
    let lab = Lab::new(json!([bash("go", "echo done"), report()]));
    for options in cases {
        let error = lab.claude.query_with("go", options).await.unwrap_err();
        assert_eq!(error.kind(), "Abort");
        assert_contains(error, "over quota");
    }
}

#[tokio::test]
async fn an_error_is_transient_by_its_kind_and_not_by_its_words() {
    let breaking = |error: Value| {
        let point = json!({"blocks": 1, "deltas": 1, "error": error});
        json!({"blocks": [text_block("Kept. ")], "text": "lost words", "breakOff": point, "repeat": true})
    };
    let cases = [
        (breaking(json!("overloaded_error")), true),
        (breaking(Value::Null), true),
        (breaking(json!("invalid_request_error")), false),
        (json!({"text": "Kept. ", "stopReason": "max_tokens", "repeat": true}), false),
        (json!({"status": 403, "text": "The connection timed out.", "repeat": true}), false),
    ];
    for (reply, is_transient) in cases {
        let lab = Lab::with(json!([reply]), cli_retries(0));
        let error = lab.claude.query("go").await.unwrap_err();
        assert_eq!(error.transient, Some(is_transient), "{reply}: {error}");
    }
}

//! Requests that the real CLI does not make. `core/tests/library/scripted_model.rs` has the rest.

use serde_json::{Value, json};

use super::script::Script;
use crate::types::Reply;

/// Plays a valid request with `changes` to its fields. Returns the refusal's status and message, or `None` if it got a
/// reply.
fn refusal(changes: Value, size: usize) -> Option<(u16, String)> {
    let mut request =
        json!({"model": "m", "max_tokens": 2000, "messages": [{"role": "user", "content": "hi"}]});
    request.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    let mut script = Script::default();
    script.add([Reply::say("Hello")]).unwrap();
    let reply = script.play(request, size);
    let refusal = reply.status.zip(reply.text);
    assert_eq!(script.requests[0].refusal, refusal.clone().map(|(_, message)| message));
    assert_eq!(script.unused().len(), usize::from(refusal.is_some()));
    refusal
}

#[track_caller]
fn assert_refused(changes: Value, words: &str) {
    let (status, message) = refusal(changes, 0).expect("it was accepted");
    assert_eq!(status, 400);
    assert!(message.contains(words), "{message}");
}

fn tool(name: &str, schema: Value) -> Value {
    json!({"tools": [{"name": name, "input_schema": schema}]})
}

fn property(key: &str, schema: Value) -> Value {
    tool("t", json!({"type": "object", "properties": {key: schema}}))
}

/// A prompt, a reply with the calls `a` and `b`, and then a user's message for each of `answers`.
fn after_two_calls(answers: &[Value]) -> Value {
    let calls = ["a", "b"].map(|id| json!({"type": "tool_use", "id": id, "name": "t", "input": {}}));
    let mut messages =
        vec![json!({"role": "user", "content": "hi"}), json!({"role": "assistant", "content": calls})];
    messages.extend(answers.iter().map(|content| json!({"role": "user", "content": content})));
    json!({"messages": messages})
}

#[test]
fn tools_need_valid_names_and_schemas() {
    let object = json!({"type": "object"});
    assert_refused(tool("a.b", object.clone()), "tools.0.custom.name");
    assert_refused(tool(&"a".repeat(129), object.clone()), "tools.0.custom.name");
    assert_refused(tool("t", json!({"type": "array"})), "input_schema.type");
    assert_refused(tool("t", json!({"type": "object", "anyOf": [object]})), "at the top level");
    assert_refused(property("priorité", json!({})), "Property keys");
    assert_refused(property("pair", json!({"type": "array", "items": [{}, {}]})), "/properties/pair/items");
    let twice = json!({"name": "t", "input_schema": object});
    assert_refused(json!({"tools": [twice, twice]}), "unique");

    assert_eq!(refusal(property("a.b-c", json!({"type": "array", "prefixItems": [{}, {}]})), 0), None);
    assert_eq!(refusal(json!({"tools": [{"type": "web_search_20250305", "name": "web_search"}]}), 0), None);
}

#[test]
fn each_call_needs_one_result_before_anything_else() {
    let [a, b, c] =
        ["a", "b", "c"].map(|id| json!({"type": "tool_result", "tool_use_id": id, "content": "ok"}));
    let text = json!({"type": "text", "text": "and now"});
    assert_refused(after_two_calls(&[json!("go on")]), "messages.1: `tool_use` ids were found without");
    assert_refused(after_two_calls(&[json!([a])]), "immediately after: b.");
    assert_refused(after_two_calls(&[json!([text, a, b])]), "immediately after: a, b.");
    assert_refused(after_two_calls(&[json!([a, b, c])]), "unexpected `tool_use_id`");
    assert_refused(after_two_calls(&[json!([a, a, b])]), "unexpected `tool_use_id`");

    assert_eq!(refusal(after_two_calls(&[json!([b]), json!([a, text])]), 0), None);
}

#[test]
fn content_and_parameters_are_checked() {
    let saying = |content: Value| json!({"messages": [{"role": "user", "content": content}]});
    assert_refused(saying(json!([])), "non-empty content");
    assert_refused(saying(json!([{"type": "text", "text": ""}])), "must be non-empty");
    let image =
        json!({"type": "image", "source": {"type": "base64", "media_type": "image/bmp", "data": "AA=="}});
    assert_refused(saying(json!([image])), "media_type");
    let cached = json!({"type": "text", "text": "x", "cache_control": {"type": "ephemeral"}});
    assert_refused(saying(json!(vec![cached; 5])), "Found 5");
    assert_refused(json!({"messages": []}), "at least one message");
    assert_refused(json!({"max_tokens": null}), "max_tokens: Field required");
    assert_refused(json!({"thinking": {"type": "enabled", "budget_tokens": 100}}), "1024");
    assert_refused(json!({"thinking": {"type": "enabled", "budget_tokens": 2000}}), "must be greater");
    assert_eq!(refusal(json!({}), 40 << 20).unwrap().0, 413);
}

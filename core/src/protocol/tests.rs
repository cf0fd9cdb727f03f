//! Tests of single lines. The driver's property tests cover whole conversations.

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Machine, Output, Submission};
use crate::types::{Event, Failure};

fn events(lines: &[&[u8]]) -> Vec<Event> {
    let mut machine = Machine::default();
    for line in lines {
        machine.handle_line(line).unwrap();
    }
    let outputs = std::iter::from_fn(|| machine.next_output());
    outputs
        .filter_map(|output| if let Output::Event { event, .. } = output { Some(event) } else { None })
        .collect()
}

fn any_json() -> impl Strategy<Value = Value> {
    const WORDS: &str = "type|subtype|message|content|event|delta|text|request|response|source|result|system|assistant|user|\
        stream_event|control_request|control_response|content_block_delta|tool_result|tool_use|image|init|api_retry|usage";
    let leaf = prop_oneof![Just(Value::Null), any::<i8>().prop_map(Value::from), WORDS.prop_map(Value::from)];
    leaf.prop_recursive(4, 40, 5, |inner| {
        prop_oneof![
            prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
            prop::collection::vec((WORDS, inner), 0..6).prop_map(|fields| fields.into_iter().collect()),
        ]
    })
}

proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn text_survives_being_split_between_any_two_utf16_units(text in "[aé😀\\\\\"]{0,12}", size in 1..4_usize) {
        let lines: Vec<_> = (text.encode_utf16().collect::<Vec<_>>().chunks(size))
            .map(|units| units.iter().map(|unit| format!("\\u{unit:04x}")).collect::<String>())
            .map(|piece| format!(r#"{{"type":"stream_event","event":{{"type":"content_block_delta","delta":{{"text":"{piece}"}}}}}}"#))
            .collect();
        let pieces = events(&lines.iter().map(String::as_bytes).collect::<Vec<_>>());
        let joined: String = pieces.into_iter().filter_map(|event| if let Event::Text(piece) = event { Some(piece.text) } else { None }).collect();
        prop_assert_eq!(joined, text);
    }

    #[test]
    fn a_bad_line_does_not_affect_the_next(kind in "system|assistant|user|result|stream_event|control_response", fields in any_json(), noise: Vec<u8>) {
        let mut line = json!({"message": fields, "event": fields, "response": fields, "subtype": fields["subtype"]});
        line["type"] = kind.into();
        let last = br#"{"type":"prompt_suggestion","suggestion":"go on"}"#;
        let events = events(&[line.to_string().as_bytes(), fields.to_string().as_bytes(), &noise, last]);
        prop_assert!(matches!(events.last(), Some(Event::PromptSuggestion(_))));
    }
}

#[test]
fn every_known_message_has_a_type_and_a_new_one_keeps_its_json() {
    let system = "init status session_state_changed api_retry informational permission_denied task_started task_updated \
        task_notification background_tasks_changed commands_changed model_fallback ui_invalidate compact_boundary task_progress \
        hook_started hook_progress hook_response thinking_tokens notification local_command_output memory_recall files_persisted \
        plugin_install elicitation_complete model_refusal_fallback model_refusal_no_fallback control_request_progress mirror_error \
        session_writes_lost worker_shutting_down";
    let others = "tool_progress conversation_reset command_lifecycle transcript_mirror tool_use_summary rate_limit_event \
        auth_status prompt_suggestion active_goal";
    let event = |line: &Value| json!(events(&[line.to_string().as_bytes()])[0]);
    let lines = system.split(' ').map(|name| json!({"type": "system", "subtype": name, "added_later": 1}));
    for line in lines.chain(others.split(' ').map(|name| json!({"type": name}))) {
        assert_ne!(event(&line)["type"], "unknown", "{line}");
    }
    for line in [
        json!({"type": "plan", "x": 1}),
        json!({"type": "system", "subtype": "new"}),
        json!({"type": "tool_progress", "tool_name": 5}),
    ] {
        assert_eq!(event(&line), json!({"type": "unknown", "raw": line}));
    }
}

/// Found by the fuzzer.
#[test]
fn the_counts_of_a_turn_with_two_results_do_not_overflow() {
    let mut machine = Machine::default();
    machine.submit(Submission { waits_for_subagents: true, ..Submission::default() }, Value::Null);
    let init = json!({"type": "system", "subtype": "init"});
    let result = json!({"type": "result", "num_turns": u32::MAX});
    let task = json!({"type": "system", "subtype": "task_started", "task_id": "t"});
    let idle = json!({"type": "system", "subtype": "session_state_changed", "state": "idle"});
    for line in [&init, &task, &result, &result, &idle] {
        machine.handle_line(line.to_string().as_bytes()).unwrap();
    }
    let Some(Output::Finished { outcome, .. }) = std::iter::from_fn(|| machine.next_output()).last() else {
        panic!("the turn did not end")
    };
    assert_eq!(outcome.result.num_turns, u32::MAX);
}

#[test]
fn an_api_error_is_transient_by_its_status_or_kind_and_not_by_its_words() {
    let cases = [
        ("server_error", None, true),
        ("server_error", Some(529), true),
        ("unknown", Some(408), true),
        ("unknown", Some(429), true),
        ("unknown", Some(400), false),
        ("unknown", None, false),
        ("max_output_tokens", None, false),
        ("rate_limit", None, false),
        ("authentication_failed", None, false),
    ];
    for (kind, status, is_transient) in cases {
        let error =
            super::results::api_error(Failure::new("The connection timed out."), status, Some(kind), None);
        assert_eq!(error.transient, Some(is_transient), "{kind} {status:?}");
    }
}

#[test]
fn a_retry_after_a_subagents_report_repeats_the_text_from_before_it() {
    let init = json!({"type": "system", "subtype": "init"});
    let lines = [
        init.clone(),
        json!({"type": "system", "subtype": "task_started", "task_id": "t"}),
        json!({"type": "assistant", "message": {"id": "m", "content": "Started."}}),
        json!({"type": "result", "result": "Started."}),
        init,
        json!({"type": "system", "subtype": "api_retry"}),
    ];
    let mut machine = Machine::default();
    machine.submit(Submission { waits_for_subagents: true, ..Submission::default() }, Value::Null);
    for line in lines {
        machine.handle_line(line.to_string().as_bytes()).unwrap();
    }
    let last = std::iter::from_fn(|| machine.next_output()).last();
    assert!(
        matches!(last, Some(Output::Event { event: Event::Text(piece), .. }) if piece.text == "Started.")
    );
}

#[test]
fn a_hidden_hook_event_still_gives_the_reason_for_a_stop() {
    let stdout = json!({"continue": false, "stopReason": "over quota"}).to_string();
    let lines = [
        json!({"type": "system", "subtype": "hook_response", "hook_event": "PostToolUse", "stdout": stdout}),
        json!({"type": "result", "terminal_reason": "hook_stopped"}),
    ];
    let mut machine = Machine::default();
    machine.hides_hook_events = true;
    machine.submit(Submission::default(), Value::Null);
    for line in lines {
        machine.handle_line(line.to_string().as_bytes()).unwrap();
    }
    let outputs: Vec<_> = std::iter::from_fn(|| machine.next_output()).collect();
    let [Output::Write(_), Output::Finished { outcome, .. }] = &outputs[..] else { panic!("an event came") };
    assert_eq!(outcome.error.as_ref().unwrap().message, "A hook stopped the turn: over quota");
}

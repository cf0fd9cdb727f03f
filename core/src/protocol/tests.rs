//! The state machine against a model of the CLI, under random interleavings.

use std::collections::{HashMap, VecDeque};

use proptest::prelude::*;
use serde_json::{Value, json};

use super::{Machine, Outcome, Output, Submission};
use crate::types::{Error, Event};

#[derive(Clone, Copy, Debug)]
enum Action {
    Prompt {
        waits: bool,
    },
    Interrupt(usize),
    /// The host reads one line.
    Deliver,
    /// The CLI reads one line.
    Read,
    Speak,
    Delegate,
    Finish,
    FinishTask,
    Begin,
    Exit,
}

/// What the CLI is known to do. A turn's text is the id of the prompt that caused it.
#[derive(Default)]
struct Cli {
    stdin: VecDeque<Value>,
    stdout: VecDeque<Value>,
    queue: VecDeque<String>,
    /// The cause of the running turn, and whether that is a prompt rather than a task's report.
    running: Option<(String, bool)>,
    /// Each task's id, and the prompt that started it.
    tasks: Vec<(String, String)>,
    reports: VecDeque<String>,
    counter: usize,
}

impl Cli {
    fn system(&mut self, subtype: &str, mut fields: Value) {
        (fields["type"], fields["subtype"]) = (json!("system"), json!(subtype));
        self.stdout.push_back(fields);
    }

    fn lifecycle(&mut self, id: &str, state: &str) {
        self.stdout.push_back(json!({"type": "command_lifecycle", "command_uuid": id, "state": state}));
    }

    fn list_tasks(&mut self) {
        let tasks: Vec<_> =
            self.tasks.iter().map(|(id, _)| json!({"task_id": id, "task_type": "local_agent"})).collect();
        self.system("background_tasks_changed", json!({"tasks": tasks}));
    }

    fn finish(&mut self, reason: &str) {
        let Some((cause, is_prompt)) = self.running.take() else { return };
        let answered = if is_prompt { vec![&cause] } else { vec![] };
        self.stdout.push_back(json!({"type": "result", "result": cause, "terminal_reason": reason, "user_message_uuids": answered}));
        if is_prompt {
            self.lifecycle(&cause, if reason == "completed" { reason } else { "cancelled" });
        }
    }

    fn act(&mut self, action: Action) {
        match (action, self.running.clone()) {
            (Action::Read, _) => match self.stdin.pop_front().map(|line| line.as_str().map(str::to_owned)) {
                Some(Some(id)) => {
                    self.lifecycle(&id, "queued");
                    self.queue.push_back(id);
                }
                Some(None) => {
                    self.finish("aborted_streaming");
                    std::mem::take(&mut self.queue).iter().for_each(|id| self.lifecycle(id, "cancelled"));
                    (self.tasks, self.reports) = Default::default();
                    self.list_tasks();
                }
                None => {}
            },
            (Action::Begin, None) => {
                self.running = self.reports.pop_front().map(|cause| (cause, false));
                if self.running.is_none()
                    && let Some(id) = self.queue.pop_front()
                {
                    self.lifecycle(&id, "started");
                    self.running = Some((id, true));
                }
                if self.running.is_some() {
                    self.system("init", json!({"capabilities": ["msg_lifecycle_v1"]}));
                }
            }
            (Action::Speak, Some((cause, _))) => {
                let event = json!({"type": "content_block_delta", "delta": {"text": cause}});
                self.stdout.push_back(json!({"type": "stream_event", "event": event}));
            }
            (Action::Delegate, Some((cause, true))) => {
                self.counter += 1;
                let id = format!("task-{}", self.counter);
                self.stdout.push_back(
                    json!({"type": "assistant", "message": {"content": [{"type": "tool_use", "id": id}]}}),
                );
                self.tasks.push((id.clone(), cause));
                self.list_tasks();
                self.system(
                    "task_started",
                    json!({"task_id": id, "tool_use_id": id, "task_type": "local_agent"}),
                );
            }
            (Action::Finish, _) => self.finish("completed"),
            // Reports that wait together share one turn, so one at a time keeps each turn's cause clear.
            (Action::FinishTask, _) if self.reports.is_empty() && !self.tasks.is_empty() => {
                let (id, cause) = self.tasks.remove(0);
                self.system("task_notification", json!({"task_id": id}));
                self.list_tasks();
                self.reports.push_back(cause);
            }
            _ => {}
        }
        if self.running.is_none() && self.queue.is_empty() && self.tasks.is_empty() && self.reports.is_empty()
        {
            self.system("session_state_changed", json!({"state": "idle"}));
        }
    }
}

#[derive(Default)]
struct World {
    machine: Machine,
    cli: Cli,
    sent: u64,
    endings: HashMap<u64, Outcome>,
}

impl World {
    fn act(&mut self, action: Action) {
        match action {
            // A session sends its next prompt only once the last has ended.
            Action::Prompt { waits } if !self.machine.has_prompts() => {
                let id = self.sent.to_string();
                let submission = Submission {
                    id: id.clone(),
                    key: self.sent,
                    waits_for_subagents: waits,
                    ..Default::default()
                };
                self.machine.submit(submission, json!(id));
                self.sent += 1;
            }
            Action::Interrupt(age) => {
                _ = self.machine.interrupt(Some(self.sent.saturating_sub(age as u64)), None)
            }
            Action::Deliver => {
                self.cli
                    .stdout
                    .pop_front()
                    .into_iter()
                    .for_each(|line| self.machine.handle_line(line.to_string().as_bytes()));
            }
            Action::Exit => {
                self.machine.close(&Error::execution("exited"));
                self.collect();
                (self.machine, self.cli) = Default::default();
            }
            action => self.cli.act(action),
        }
        self.collect();
    }

    fn collect(&mut self) {
        while let Some(output) = self.machine.next_output() {
            match output {
                Output::Write(line) => self.cli.stdin.push_back(line),
                Output::Event { owner: Some(key), event, .. } => {
                    assert!(!self.endings.contains_key(&key), "an event after the end");
                    if let Event::Text(piece) = event {
                        assert_eq!(piece.text, key.to_string(), "another turn's text");
                    }
                }
                Output::Finished { key: Some(key), outcome } => {
                    assert!(self.endings.insert(key, *outcome).is_none())
                }
                _ => {}
            }
        }
    }
}

fn action() -> impl Strategy<Value = Action> {
    prop_oneof![
        6 => any::<bool>().prop_map(|waits| Action::Prompt { waits }),
        2 => (1..3_usize).prop_map(Action::Interrupt),
        60 => Just(Action::Deliver),
        8 => Just(Action::Read),
        8 => Just(Action::Begin),
        6 => Just(Action::Speak),
        4 => Just(Action::Delegate),
        5 => Just(Action::Finish),
        3 => Just(Action::FinishTask),
        1 => Just(Action::Exit),
    ]
}

fn events(lines: &[&[u8]]) -> Vec<Event> {
    let mut machine = Machine::default();
    lines.iter().for_each(|line| machine.handle_line(line));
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
    fn every_prompt_ends_once_with_its_own_answer_or_an_error(actions in prop::collection::vec(action(), 0..300)) {
        let mut world = World::default();
        actions.into_iter().for_each(|action| world.act(action));
        for _ in 0..200 {
            if !world.machine.has_prompts() {
                break;
            }
            [Action::Read, Action::Begin, Action::Finish, Action::FinishTask].into_iter().for_each(|action| world.act(action));
            while !world.cli.stdout.is_empty() {
                world.act(Action::Deliver);
            }
        }
        prop_assert_eq!(world.endings.len() as u64, world.sent);
        for (key, Outcome { result, error, .. }) in world.endings {
            prop_assert!(error.is_some() || result.interrupted || result.text == key.to_string(), "{key} got {result:?}");
        }
    }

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
    fn no_line_keeps_the_next_from_being_read(kind in "system|assistant|user|result|stream_event|control_response", fields in any_json(), noise: Vec<u8>) {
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

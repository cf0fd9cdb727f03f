//! What the CLI is known to do, one step at a time. A turn's text names the prompts that caused it.

use std::collections::VecDeque;

use serde_json::{Value, json};

#[derive(Clone, Copy, Debug)]
pub(super) enum Step {
    /// Reads one line of its input.
    Read,
    Begin,
    /// Takes a waiting prompt into the running turn, whose answer it then shares.
    Fold,
    Speak,
    StartTask {
        is_subagent: bool,
    },
    /// One of four kinds of request.
    Ask(usize),
    Withdraw,
    Finish,
    FinishTask,
}

struct Task {
    id: String,
    cause: String,
    kind: &'static str,
}

#[derive(Default)]
pub(super) struct Cli {
    pub stdin: VecDeque<Value>,
    pub stdout: VecDeque<Value>,
    queue: VecDeque<String>,
    /// The causes of the running turn, each with whether it is a prompt rather than a task's report.
    running: Vec<(String, bool)>,
    tasks: Vec<Task>,
    reports: VecDeque<String>,
    unanswered: Vec<String>,
    is_busy: bool,
    counter: usize,
}

impl Cli {
    pub fn take(&mut self, step: Step) {
        let was_interrupted = matches!(step, Step::Read)
            && self.stdin.front().is_some_and(|line| line["type"] == "control_request");
        match (step, self.running.first().cloned()) {
            (Step::Read, _) => self.read(),
            (Step::Begin, None) => {
                match self.reports.pop_front() {
                    Some(cause) => self.running.push((cause, false)),
                    None => self.start_prompt(),
                }
                if !self.running.is_empty() {
                    self.system("init", json!({"capabilities": ["msg_lifecycle_v1"]}));
                }
            }
            (Step::Fold, Some(_)) => {
                self.start_prompt();
                self.take(Step::Speak);
            }
            (Step::Speak, Some(_)) => {
                let event = json!({"type": "content_block_delta", "delta": {"text": self.text() + "+"}});
                self.stdout.push_back(json!({"type": "stream_event", "event": event}));
            }
            (Step::StartTask { is_subagent }, Some(_)) => self.start_task(is_subagent),
            // Background work asks too, after its turn's result.
            (Step::Ask(kind), cause) if cause.is_some() || !self.tasks.is_empty() => self.ask(kind),
            (Step::Withdraw, _) => self.withdraw(),
            (Step::Finish, _) => self.finish("completed"),
            // Reports that wait together share one turn, so one at a time keeps each turn's cause clear.
            (Step::FinishTask, _) if self.reports.is_empty() && !self.tasks.is_empty() => {
                let Task { id, cause, .. } = self.tasks.remove(0);
                self.system("task_notification", json!({"task_id": id}));
                self.list_tasks();
                self.reports.push_back(cause);
            }
            _ => {}
        }
        let has_subagents = self.tasks.iter().any(|task| task.kind == "local_agent");
        let is_busy = has_subagents || self.running.len() + self.queue.len() + self.reports.len() > 0;
        // An interrupt makes it say so again.
        if std::mem::replace(&mut self.is_busy, is_busy) != is_busy || was_interrupted {
            self.system("session_state_changed", json!({"state": if is_busy { "running" } else { "idle" }}));
        }
    }

    fn read(&mut self) {
        let Some(line) = self.stdin.pop_front() else { return };
        if let Some(prompt) = line.as_str() {
            self.lifecycle(prompt, "queued");
            self.queue.push_back(prompt.into());
        } else if line["type"] == "control_response" {
            self.unanswered.retain(|id| line["response"]["request_id"] != *id);
        } else {
            assert_eq!(line["request"]["subtype"], "interrupt");
            while !self.unanswered.is_empty() {
                self.withdraw();
            }
            let response = json!({"subtype": "success", "request_id": line["request_id"]});
            self.stdout.push_back(json!({"type": "control_response", "response": response}));
            self.finish("aborted_streaming");
            for id in std::mem::take(&mut self.queue) {
                self.lifecycle(&id, "cancelled");
            }
            self.tasks.retain(|task| task.kind == "local_bash");
            self.list_tasks();
        }
    }

    fn start_prompt(&mut self) {
        if let Some(id) = self.queue.pop_front() {
            self.lifecycle(&id, "started");
            self.running.push((id, true));
        }
    }

    fn start_task(&mut self, is_subagent: bool) {
        let id = self.new_id();
        let kind = if is_subagent { "local_agent" } else { "local_bash" };
        let call = json!({"type": "tool_use", "id": id});
        self.stdout.push_back(json!({"type": "assistant", "message": {"content": [call]}}));
        self.tasks.push(Task { id: id.clone(), cause: self.text(), kind });
        self.list_tasks();
        self.system("task_started", json!({"task_id": id, "tool_use_id": id, "task_type": kind}));
    }

    fn ask(&mut self, kind: usize) {
        let id = self.new_id();
        let requests = [
            json!({"subtype": "can_use_tool", "tool_name": "Bash", "input": {}}),
            json!({"subtype": "hook_callback", "callback_id": "0", "input": {"hook_event_name": "PreToolUse"}}),
            json!({"subtype": "mcp_message", "server_name": "s", "message": {"id": id, "method": "ping"}}),
            json!({"subtype": "from_the_future"}),
        ];
        self.stdout
            .push_back(json!({"type": "control_request", "request_id": id, "request": requests[kind]}));
        self.unanswered.push(id);
    }

    fn withdraw(&mut self) {
        let id = self.unanswered.pop();
        self.stdout.extend(id.map(|id| json!({"type": "control_cancel_request", "request_id": id})));
    }

    fn finish(&mut self, reason: &str) {
        if self.running.is_empty() {
            return;
        }
        let text = self.text();
        let prompts: Vec<_> = self.running.drain(..).filter(|cause| cause.1).map(|cause| cause.0).collect();
        self.stdout.push_back(
            json!({"type": "result", "result": text, "terminal_reason": reason, "user_message_uuids": prompts}),
        );
        for id in prompts {
            self.lifecycle(&id, if reason == "completed" { reason } else { "cancelled" });
        }
    }

    fn text(&self) -> String {
        self.running.iter().map(|(cause, _)| cause.as_str()).collect::<Vec<_>>().join("+")
    }

    fn new_id(&mut self) -> String {
        self.counter += 1;
        format!("id-{}", self.counter)
    }

    fn system(&mut self, subtype: &str, mut fields: Value) {
        fields["type"] = json!("system");
        fields["subtype"] = json!(subtype);
        self.stdout.push_back(fields);
    }

    fn lifecycle(&mut self, id: &str, state: &str) {
        self.stdout.push_back(json!({"type": "command_lifecycle", "command_uuid": id, "state": state}));
    }

    fn list_tasks(&mut self) {
        let tasks: Vec<_> =
            self.tasks.iter().map(|task| json!({"task_id": task.id, "task_type": task.kind})).collect();
        self.system("background_tasks_changed", json!({"tasks": tasks}));
    }
}

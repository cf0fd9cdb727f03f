//! Acts on what the state machine has made of the CLI's lines.

use std::sync::{Arc, atomic::Ordering};

use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{Driver, OpenToolCall};
use crate::{
    driver::{Answer, Notice, Subscribers, modes::ModeReport},
    launch::full_name,
    protocol::{Outcome, Output, has_effects},
    telemetry,
    types::*,
};

/// The built-in tools that leave nothing in the process but what a resume reads from the transcript.
const STATELESS_TOOLS: [&str; 6] = ["Glob", "Grep", "Read", "StructuredOutput", "TodoWrite", "ToolSearch"];

/// Whether a control request could depend on this output. Such output publishes no event.
fn is_control_traffic(output: &Output) -> bool {
    match output {
        Output::Write(_) | Output::Response { .. } => true,
        Output::Request { request, .. } => match request["subtype"].as_str() {
            Some("hook_callback") => true,
            Some("mcp_message") => request["message"]["method"] != "tools/call",
            _ => false,
        },
        _ => false,
    }
}

impl Driver {
    /// The next output that can be acted on now.
    fn next_output(&mut self) -> Option<Output> {
        if self.paused_until.is_none() {
            return self.postponed.pop_front().or_else(|| self.machine.next_output());
        }
        loop {
            let output = self.machine.next_output()?;
            if is_control_traffic(&output) {
                return Some(output);
            }
            self.postponed.push_back(output);
        }
    }

    /// Acts on the machine's output. Returns whether it is paused.
    pub(super) fn dispatch(&mut self) -> bool {
        while let Some(output) = self.next_output() {
            match output {
                Output::Write(message) => self.write(&message),
                Output::Event { owner, event, weight } => {
                    self.observe(owner, &event);
                    if self.note_mode(&event) && !self.is_replay_noise(&event) {
                        self.publish(owner, event, weight);
                    }
                }
                Output::Reply { owner, step } => self.spans.observe_reply(owner, step),
                Output::Finished { key, outcome } => self.finish(key, outcome),
                Output::Request { .. } if self.is_closed => {}
                Output::Request { id, request } => self.open_request(id, request),
                Output::RequestCancelled { id } => self.requests.cancel(&id),
                Output::Response { id, response } => self.close_control(&id, response),
                Output::SessionId(id) => {
                    *self.shared.session_id.lock() = Some(id.clone());
                    self.assignment.notify(Notice::SessionId(id));
                }
                Output::Noise(length) => self.note_noise(length),
            }
        }
        for subscribers in self.all_subscribers() {
            subscribers.flush();
        }
        self.paused_until.is_some()
    }

    /// A request is served in the context of the turn that it belongs to. In a chat, a question goes to its reader too.
    pub(super) fn open_request(&mut self, id: String, request: Value) {
        let Some((id, request)) = self.intercept_hook(id, request) else { return };
        let tool_use_id = request["tool_use_id"]
            .as_str()
            .or_else(|| request["message"]["params"]["_meta"]["claudecode/toolUseId"].as_str());
        if let Some(call) = tool_use_id.and_then(|id| self.tool_calls.get_mut(id)) {
            call.has_asked |= request["subtype"] != "hook_callback";
        }
        let call = tool_use_id.and_then(|id| self.tool_calls.get(id));
        let owner = call.map_or_else(|| self.machine.current_key(), |call| call.prompt);
        let mut assignment = self.assignment.clone();
        assignment.replay = self.replaying.as_ref().map(|replaying| replaying.replay.clone());
        // A new process can take up only a call of the main conversation, and no question that a running call asks.
        let is_for_call =
            |call: &OpenToolCall| request["tool_name"].as_str().is_none_or(|name| name == call.tool_name);
        assignment.keeps_requests &= call.is_some_and(|call| !call.is_in_subagent && is_for_call(call));
        if assignment.chat.is_some() {
            assignment.chat = self.subscribers_of(owner).cloned();
        }
        assignment.span = self.spans.serve(owner, tool_use_id, &request);
        let mut call_site = self.call_site_of(owner).or_else(|| assignment.options.call_site.clone());
        if let Some(span) = &assignment.span {
            call_site = span.enclose(call_site);
        }
        self.requests.open(id, request, &assignment, call_site, &self.shared);
    }

    /// The call that sent the prompt with this key, if it is open and not the call that opened the conversation.
    fn call_site_of(&self, owner: Option<u64>) -> Option<CallSite> {
        self.prompts.iter().find(|prompt| Some(prompt.key) == owner)?.call_site.clone()
    }

    fn close_control(&mut self, id: &str, response: Result<Value, String>) {
        let Some(control) = self.controls.remove(id) else { return };
        if let Some(mode) = control.sets_mode.filter(|_| response.is_err()) {
            self.modes.refused(mode);
        }
        let _ = control.reply.send(response);
    }

    /// Nothing slows warnings down on their way to the host, so a flood gets fewer and fewer.
    fn note_noise(&mut self, length: usize) {
        self.skipped_lines += 1;
        let count = self.skipped_lines;
        if count.is_power_of_two() {
            let message =
                format!("Skipped {length} bytes of output that are not JSON (line {count} of that kind)");
            telemetry::warn(&message, &self.assignment.options);
        }
    }

    /// The readers of the prompt with this key. What belongs to no open prompt goes to the chat.
    fn subscribers_of(&self, owner: Option<u64>) -> Option<&Arc<Subscribers>> {
        match self.prompts.iter().find(|prompt| Some(prompt.key) == owner) {
            Some(prompt) => prompt.subscribers.as_ref(),
            None => self.assignment.chat.as_ref(),
        }
    }

    pub(super) fn publish(&self, owner: Option<u64>, event: Event, weight: usize) {
        if let Some(subscribers) = self.subscribers_of(owner) {
            subscribers.stage(event, weight);
        }
    }

    pub(super) fn observe(&mut self, owner: Option<u64>, event: &Event) {
        self.background.observe(event);
        self.spans.observe(owner, event);
        if let Some(recorder) = &self.assignment.recorder {
            recorder.observe(event);
        }
        match event {
            Event::Init(init) => self.check_schema_is_offered(init),
            Event::ToolUse(call) => self.open_tool_call(owner, call),
            Event::ToolResult(result) => _ = self.tool_calls.remove(&result.tool_use_id),
            Event::TaskStarted(task) => {
                if let Some(call) = task.tool_use_id.as_ref().and_then(|id| self.tool_calls.get_mut(id)) {
                    call.has_task = true;
                }
            }
            Event::HookResponse(hook) => {
                if let Some(replaying) = &self.replaying {
                    replaying
                        .replay
                        .note_hook_output(&serde_json::from_str(&hook.stdout).unwrap_or_default());
                }
            }
            Event::Unknown(UnknownEvent { raw }) => {
                let kind = raw["type"].as_str();
                let subtype = raw["subtype"].as_str();
                tracing::info!(target: "towline", kind, subtype, "Passed on an unknown message");
            }
            _ => {}
        }
    }

    /// The CLI drops a schema that it does not like, and only the list of tools at the start of a turn shows it.
    fn check_schema_is_offered(&mut self, init: &InitEvent) {
        let is_missing = !init.tools.is_empty() && !init.tools.iter().any(|tool| tool == "StructuredOutput");
        if is_missing && self.assignment.options.schema.is_some() && self.machine.has_prompts() {
            let error = Error::invalid("schema", "the CLI would not offer it to the model");
            self.machine.interrupt(None, Some(&error));
        }
    }

    fn open_tool_call(&mut self, prompt: Option<u64>, call: &ToolUseEvent) {
        if has_effects(&call.tool_name) {
            self.shared.has_called_tools.store(true, Ordering::Relaxed);
            if let Some(tree) = &self.shared.tree {
                tree.note_tool();
            }
        }
        let mut functions = self.assignment.options.host_tools();
        let is_function = functions.any(|(server, tool)| full_name(server, tool) == call.tool_name);
        if !is_function && !STATELESS_TOOLS.contains(&call.tool_name.as_str()) {
            self.shared.has_own_state.store(true, Ordering::Relaxed);
        }
        if call.tool_name == "Bash" {
            self.shared.has_used_shell.store(true, Ordering::Relaxed);
        }
        let subject = format!("the tool {}", call.tool_name.escape_debug()).into();
        self.call_count += 1;
        let open = OpenToolCall {
            prompt,
            subject,
            tool_name: call.tool_name.clone(),
            is_in_subagent: call.parent_tool_use_id.is_some(),
            has_task: false,
            number: self.call_count,
            has_asked: false,
        };
        self.tool_calls.insert(call.tool_use_id.clone(), open);
    }

    /// Reports a mode that the CLI chose itself. Returns whether readers should see the event.
    fn note_mode(&mut self, event: &Event) -> bool {
        let Event::Status(StatusEvent { permission_mode: Some(mode), .. }) = event else { return true };
        let Ok(mode) = PermissionMode::deserialize(json!(mode)) else { return true };
        match self.modes.reported(mode) {
            ModeReport::Expected { is_visible } => is_visible,
            ModeReport::OwnChange => {
                self.assignment.notify(Notice::ModeChanged(mode));
                true
            }
        }
    }

    fn finish(&mut self, key: Option<u64>, mut outcome: Box<Outcome>) {
        if self.end_replay(key, &mut outcome) {
            return;
        }
        self.spans.end_turn(key, &outcome);
        let (resume_reading, resumed) = oneshot::channel();
        if self.assignment.chat.is_some() {
            self.paused_until = Some(resumed);
        }
        let Some(index) = self.prompts.iter().position(|prompt| Some(prompt.key) == key) else {
            self.background.note_unprompted_turn(&outcome.result);
            return self.assignment.notify(Notice::UnpromptedTurn { outcome, resume_reading });
        };
        let prompt = self.prompts.remove(index);
        if let Some(subscribers) = &prompt.subscribers {
            subscribers.flush();
        }
        let _ = prompt.answer.send(Answer { outcome: *outcome, resume_reading: Some(resume_reading) });
    }
}

//! The driver's side of a replay: it holds the marked call back, and lets it go as a turn of the conversation.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::Driver;
use crate::{
    driver::replay::{HOOK, PROMPT_STOPPED, Replay, stop_prompt},
    launch::Prompt,
    protocol::Outcome,
    types::*,
};

pub(super) struct Replaying {
    pub replay: Arc<Replay>,
    /// Absent once the call has been let go.
    hold: Option<Hold>,
}

#[derive(Default)]
struct Hold {
    /// The CLI's calls of hooks, with their ids.
    hooks: Vec<(String, Value)>,
    /// How often the CLI has gone for the call and found no such tool.
    misses: u8,
    has_asked_again: bool,
    waiter: Option<oneshot::Sender<bool>>,
}

impl Replaying {
    pub fn new(replay: Arc<Replay>) -> Self {
        Self { replay, hold: Some(Hold::default()) }
    }
}

impl Driver {
    fn hold(&mut self) -> Option<&mut Hold> {
        self.replaying.as_mut()?.hold.as_mut()
    }

    /// `reply` gets true once the CLI waits at the call, and false if it has no such tool.
    pub(super) fn await_marked_call(&mut self, reply: oneshot::Sender<bool>) {
        if let Some(hold) = self.hold() {
            hold.waiter = Some(reply);
        }
        self.advance_hold();
    }

    fn advance_hold(&mut self) {
        let Some(hold) = self.hold().filter(|hold| hold.waiter.is_some()) else { return };
        // After a miss, an older CLI drops the call and goes straight on to the prompt.
        let is_for_call = |(_, hook): &(String, Value)| hook["input"]["hook_event_name"] == "PreToolUse";
        let is_at_call = hold.hooks.iter().any(|hook| hold.misses == 0 || is_for_call(hook));
        if !hold.hooks.is_empty() || hold.misses > 1 {
            if let Some(waiter) = hold.waiter.take() {
                let _ = waiter.send(is_at_call);
            }
        } else if hold.misses == 1 && !std::mem::replace(&mut hold.has_asked_again, true) {
            // The tool's server had not connected at first. Any prompt makes the CLI try again.
            let id = uuid::Uuid::new_v4().to_string();
            self.write(&Prompt::empty().message(&id, Delivery::Queue));
        }
    }

    /// Lets the call go, as part of the prompt with this key.
    pub(super) fn release_marked_call(&mut self, key: u64) {
        let Some(replaying) = &mut self.replaying else { return };
        let hold = replaying.hold.take().unwrap_or_default();
        let call = ToolUseEvent {
            tool_name: replaying.replay.call.name.clone(),
            tool_input: replaying.replay.call.input.clone().into(),
            tool_use_id: replaying.replay.call.id.clone(),
            parent_tool_use_id: None,
        };
        self.observe(Some(key), &Event::ToolUse(call));
        for (id, request) in hold.hooks {
            self.open_request(id, request);
        }
    }

    /// Holds or answers a call of a hook that belongs to the replay. Returns any other request.
    pub(super) fn intercept_hook(&mut self, id: String, request: Value) -> Option<(String, Value)> {
        let event = &request["input"]["hook_event_name"];
        let is_for_prompt = event == "UserPromptSubmit";
        let is_own = request["callback_id"] == HOOK;
        if (is_for_prompt || event == "PreToolUse")
            && let Some(hold) = self.hold()
        {
            hold.hooks.push((id, request));
            self.advance_hold();
            return None;
        }
        let output = match &self.replaying {
            Some(_) if is_own && is_for_prompt => stop_prompt(),
            Some(Replaying { replay, .. }) if is_own && request["tool_use_id"] == *replay.call.id => {
                replay.hook_output(&self.assignment.options)
            }
            // The question is Towline's own, and has been put to somebody already.
            Some(Replaying { replay, .. })
                if event == "PermissionRequest"
                    && replay.request.is_some()
                    && request["input"]["tool_name"] == *replay.call.name =>
            {
                json!({})
            }
            // The user's callbacks do not hear of prompts that only take a turn up again.
            _ if is_own || (is_for_prompt && self.is_continuing()) => json!({}),
            _ => return Some((id, request)),
        };
        self.machine.respond(&id, Ok(output));
        None
    }

    fn is_continuing(&self) -> bool {
        let key = self.machine.current_key();
        self.prompts.iter().any(|prompt| Some(prompt.key) == key && prompt.is_continuation)
    }

    /// Whether an event only tells of the replay's workings.
    pub(super) fn is_replay_noise(&self, event: &Event) -> bool {
        self.replaying.is_some()
            && match event {
                Event::Unknown(unknown) => unknown.raw["type"] == "attachment",
                Event::Informational(notice) => notice.content.contains(PROMPT_STOPPED),
                Event::CommandLifecycle(_) => true,
                _ => false,
            }
    }

    /// Sees each turn's end first. Returns whether the turn was only a try at a tool that was not there.
    pub(super) fn end_replay(&mut self, key: Option<u64>, outcome: &mut Outcome) -> bool {
        if key.is_none()
            && !self.is_closed
            && let Some(hold) = self.hold()
        {
            hold.misses += 1;
            self.advance_hold();
            return true;
        }
        if self.replaying.take().is_some() {
            outcome.error.take_if(|error| error.message.contains(PROMPT_STOPPED));
            outcome.result.text.clear();
            outcome.result.num_turns = 0;
        }
        false
    }
}

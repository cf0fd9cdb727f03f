//! Dispatches each hook call to the part of the driver that handles it.

use serde_json::json;

use super::{
    channel::{EDITOR, HookCall},
    driver::Driver,
};

impl Driver {
    pub fn handle_hook(&mut self, call: HookCall) {
        if !call.text("cwd").is_empty() && call.text("agent_id").is_empty() {
            self.shared.mention_dirs.lock().cwd = call.text("cwd").into();
        }
        match &*call.key {
            "SessionStart" => self.session_started(&call),
            "UserPromptSubmit" if self.has_started && self.switch.is_some() => {
                let reason = "This conversation is in use elsewhere.";
                call.answer(&json!({"decision": "block", "reason": reason}).to_string());
            }
            "UserPromptSubmit" => self.verify_submitted_prompt(call),
            "PreToolUse" => {
                self.tree.note_tool();
                self.held_calls.push(call);
            }
            "PermissionRequest" => {
                self.read_transcript();
                self.permissions.request_permission(call);
            }
            "PostToolBatch" => {
                let calls = call.input["tool_calls"].as_array().map(Vec::as_slice).unwrap_or_default();
                self.permissions
                    .remove_finished(|tool| calls.iter().any(|finished| finished["tool_use_id"] == *tool.id));
            }
            "SubagentStop" => {
                self.permissions.remove_finished(|tool| {
                    !tool.agent_id.is_empty() && tool.agent_id == call.text("agent_id")
                });
            }
            "Stop" | "StopFailure" if call.text("agent_id").is_empty() => {
                self.turns.note_stop(call.text("prompt_id"), call.text("last_assistant_message"));
                if let Some(tasks) = call.input["background_tasks"].as_array() {
                    self.has_background_work = !tasks.is_empty();
                }
            }
            "Stop" | "StopFailure" => {}
            EDITOR => self.prompt_sender.editor_opened(call),
            _ => self.permissions.run_hook_callback(call),
        }
    }
}

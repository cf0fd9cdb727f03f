//! Starting a process that takes up a call for which an earlier process had no answer.
//!
//! The CLI goes for a marked call as soon as it has started, and then prompts itself. Two hooks of Towline's own hold
//! the call until the process is configured, and stop that prompt. See `task/replay.rs` for the driver's side.

use std::{ffi::OsStr, io::Write, path::Path};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;

use super::hooks::hook_denial;
use crate::{
    approvals::{Call, StoredRequest, Unfinished},
    launch::{Launch, NO_DEFERRED_RESUME},
    types::*,
};

/// The callback id of both hooks.
pub(super) const HOOK: &str = "replay";
/// The reason that the CLI's own prompt is stopped with. It ends up in the transcript.
pub(super) const PROMPT_STOPPED: &str = "Towline resumes the turn itself.";
const ENV_FILE: &str = "CLAUDE_ENV_FILE";

pub(crate) struct Replay {
    pub call: Call,
    /// Absent for a call that nobody had been asked about.
    pub request: Option<StoredRequest>,
    /// Absent too when the call is only put to the hooks again.
    pub answer: Option<Decision>,
    seen: Mutex<Seen>,
}

/// What has happened to the call in this process.
#[derive(Default)]
struct Seen {
    has_cli_asked: bool,
    has_hook_allowed: bool,
    has_hook_asked: bool,
}

impl Replay {
    pub fn new(call: Call, request: Option<StoredRequest>, answer: Option<Decision>) -> Self {
        Self { call, request, answer, seen: Mutex::default() }
    }

    /// Whether the answer is a denial that ends the turn too.
    pub fn ends_turn(&self) -> bool {
        matches!(&self.answer, Some(Decision::Deny(deny)) if on(deny.interrupt))
    }

    /// Whether the call still has no result, and its request, if it has one, is still open.
    pub fn fits(&self, unfinished: &Unfinished) -> bool {
        let is_open = unfinished.requests.iter().any(|request| request.call.tool_use_id == self.call.id);
        unfinished.calls.iter().any(|call| call.id == self.call.id) && is_open == self.request.is_some()
    }

    /// A denial stops the call here. Any other request makes the CLI ask, whatever its rules and its mode would allow.
    pub(super) fn hook_output(&self, options: &Options) -> Value {
        if self.request.is_none() {
            return json!({});
        }
        let mut specific = json!({"hookEventName": HookEvent::PreToolUse, "permissionDecision": "ask"});
        match &self.answer {
            Some(Decision::Deny(deny)) => {
                return hook_denial(HookEvent::PreToolUse, deny.message_for_model());
            }
            // A command hook may answer the question in the host's place.
            Some(Decision::Allow(Allow { updated_input: Some(input), .. })) => {
                specific["updatedInput"] = input.clone().into();
                options.input_for_model(&self.call.name, &mut specific["updatedInput"]);
            }
            _ => {}
        }
        json!({"hookSpecificOutput": specific})
    }

    /// The request behind the CLI's first question about this call.
    pub(super) fn take_request(&self, tool_use_id: &str) -> Option<StoredRequest> {
        let is_first =
            tool_use_id == self.call.id && !std::mem::replace(&mut self.seen.lock().has_cli_asked, true);
        self.request.clone().filter(|_| is_first)
    }

    /// Takes note of what one of the user's hooks has said about the call.
    pub(super) fn note_hook_output(&self, output: &Value) {
        let decision = &output["hookSpecificOutput"]["permissionDecision"];
        let mut seen = self.seen.lock();
        seen.has_hook_allowed |= decision == "allow";
        seen.has_hook_asked |= decision == "ask";
    }

    pub(super) fn is_allowed_by_hooks(&self) -> bool {
        let seen = self.seen.lock();
        seen.has_hook_allowed && !seen.has_hook_asked
    }
}

impl Launch {
    /// Makes this the launch of a process that takes up a marked call.
    pub fn prepare_replay(&mut self) {
        self.env.remove(OsStr::new(NO_DEFERRED_RESUME));
        self.args.retain(|arg| !arg.starts_with("--permission-prompt"));
        self.args.push("--permission-prompt-tool=stdio".into());
        let hooks = self.initialize.entry("hooks").or_insert(json!({}));
        for event in ["PreToolUse", "UserPromptSubmit"] {
            let mut entries = hooks[event].as_array().cloned().unwrap_or_default();
            entries.push(json!({"hookCallbackIds": [HOOK], "timeout": 3600, "onFailure": "block"}));
            hooks[event] = entries.into();
        }
    }

    /// Makes the process's first command run in `directory`, or not at all. The result must live as long as the process.
    ///
    /// The marked call runs before any prompt, so `shell::change_directory` would come too late.
    pub fn start_shell_in(&mut self, directory: &Path) -> std::io::Result<TempDir> {
        let quote = |path: &Path| {
            let text = path.to_string_lossy();
            shlex::try_quote(&text).map(String::from).map_err(std::io::Error::other)
        };
        let folder = tempfile::Builder::new().prefix("towline-").tempdir()?;
        let path = folder.path().join("start.sh");
        let mut script = std::fs::File::create(&path)?;
        if let Some(users_own) = self.env.insert(ENV_FILE.into(), path.into()) {
            writeln!(script, ". {}", quote(Path::new(&users_own))?)?;
        }
        let done = quote(&folder.path().join("done"))?;
        writeln!(script, "[ -e {done} ] || {{ : > {done}; cd {} || exit 1; }}", quote(directory)?)?;
        Ok(folder)
    }
}

/// The answer to the hook that the CLI's own prompt fires.
pub(super) fn stop_prompt() -> Value {
    let specific = json!({"hookEventName": HookEvent::UserPromptSubmit, "suppressOriginalPrompt": true});
    json!({"decision": "block", "reason": PROMPT_STOPPED, "hookSpecificOutput": specific})
}

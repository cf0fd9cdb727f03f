//! The rows that Towline appends to a transcript, to decide what a resume does with a call that has no result.

use std::path::Path;

use serde_json::{Value, json};

use super::{Call, reply};
use crate::{
    system::files::{self, failed},
    types::*,
};

/// The type of the attachment with which the CLI records a deferred call.
pub(super) const DEFERRED: &str = "hook_deferred_tool";
/// Tells Towline's own markers from those of a hook. Only a hook's marker is a request.
pub(super) const OWN_HOOK: &str = "Towline";

/// Makes the next process that resumes the conversation take up this call.
pub(crate) fn mark_to_run(transcript: &Path, call: &Call) -> Result<()> {
    let attachment = json!({
        "type": DEFERRED,
        "toolUseID": call.id,
        "toolName": call.name,
        // The CLI takes the input from the call itself, and would not find a marker of over a megabyte.
        "toolInput": {},
        "hookName": OWN_HOOK,
        "hookEvent": "PreToolUse",
        "permissionMode": "default",
    });
    append_to_conversation(transcript, json!({"type": "attachment", "attachment": attachment}))
}

/// Makes a resume leave a marked call alone. The CLI skips a call whose id a later line names in this way.
pub(crate) fn prevent_running(transcript: &Path, call_id: &str) -> Result<()> {
    let row = json!({"type": "towline-hold", "tool_use_id": call_id, "sessionId": session_id(transcript)});
    append(transcript, &row)
}

/// Gives each call the result that it did not run. Without one, the model is told that the outcome is unknown.
pub(crate) fn close_calls(transcript: &Path, calls: &[Call]) -> Result<()> {
    for call in calls {
        let result = json!({
            "type": "tool_result",
            "tool_use_id": call.id,
            "is_error": true,
            "content": "The turn was stopped while it waited for an approval, so this call did not run.",
        });
        let message = json!({"role": "user", "content": [result]});
        append_to_conversation(
            transcript,
            json!({"type": "user", "message": message, "toolDenialKind": "cancelled"}),
        )?;
    }
    Ok(())
}

fn session_id(transcript: &Path) -> Option<&str> {
    transcript.file_stem()?.to_str()
}

fn append_to_conversation(transcript: &Path, mut row: Value) -> Result<()> {
    let Some(leaf) = reply::read(transcript)?.leaf else {
        return Err(Error::History(Failure::new(format!("{} has no messages", transcript.display()))));
    };
    row["parentUuid"] = leaf.uuid.into();
    row["uuid"] = uuid::Uuid::new_v4().to_string().into();
    row["isSidechain"] = false.into();
    row["timestamp"] = format!("{:.3}", jiff::Timestamp::now()).into();
    row["userType"] = "external".into();
    row["cwd"] = leaf.cwd;
    row["sessionId"] = session_id(transcript).into();
    row["version"] = leaf.version;
    append(transcript, &row)
}

fn append(transcript: &Path, row: &Value) -> Result<()> {
    files::append_lines(transcript, format!("{row}\n").as_bytes())
        .map_err(|cause| failed("write", transcript, &cause))
}

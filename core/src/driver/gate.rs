//! The last check before a tool runs: a conversation in a session store must still be this handle's.

use std::sync::Arc;

use futures_util::future::BoxFuture;
use serde_json::{Value, json};

use super::{
    Assignment,
    requests::{PendingResponse, Response},
};
use crate::{protocol::has_effects, types::*};

pub(super) const BLOCKED: &str = "The host could not store the conversation, so this call did not run.";

/// Stores a conversation as it goes on.
pub(crate) trait Recorder: Send + Sync {
    fn observe(&self, event: &Event);

    /// Stores the earlier tool results. It fails if no tool may start.
    fn before_tool(&self) -> BoxFuture<'static, Result<()>>;
}

/// A request whose answer may let a tool start. Any of them can be the last, and some take an hour.
pub(super) struct Gate {
    recorder: Arc<dyn Recorder>,
    refusal: Value,
}

impl Gate {
    pub fn of(request: &Value, assignment: &Assignment) -> Option<Self> {
        let recorder = assignment.recorder.clone()?;
        let input = &request["input"];
        let denial = json!({"behavior": "deny", "message": BLOCKED});
        let (tool_name, refusal) = match (request["subtype"].as_str()?, input["hook_event_name"].as_str()) {
            ("can_use_tool", _) => (&request["tool_name"], denial),
            ("hook_callback", Some(event @ "PreToolUse")) => {
                let output = json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": BLOCKED});
                (&input["tool_name"], json!({"hookSpecificOutput": output}))
            }
            ("hook_callback", Some(event @ "PermissionRequest")) => (
                &input["tool_name"],
                json!({"hookSpecificOutput": {"hookEventName": event, "decision": denial}}),
            ),
            _ => return None,
        };
        has_effects(tool_name.as_str().unwrap_or_default()).then_some(Self { recorder, refusal })
    }

    /// Holds the answer back until the check has passed.
    pub fn guard(self, response: PendingResponse) -> PendingResponse {
        Box::pin(async move {
            let response = response.await;
            if response.response.as_ref().is_ok_and(stops_the_call) {
                return response;
            }
            match self.recorder.before_tool().await {
                Ok(()) => response,
                Err(error) => Response { guard_failure: Some(error), ..Response::new(Ok(self.refusal)) },
            }
        })
    }
}

fn stops_the_call(answer: &Value) -> bool {
    let output = &answer["hookSpecificOutput"];
    let decisions = [&answer["behavior"], &output["permissionDecision"], &output["decision"]["behavior"]];
    decisions.iter().any(|decision| matches!(decision.as_str(), Some("deny" | "defer" | "ask")))
}

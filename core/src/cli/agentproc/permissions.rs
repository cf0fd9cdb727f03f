//! Passes permission requests to the runner, and reads its answers. Anything but a clear approval is a denial.

use std::collections::HashMap;

use serde_json::{Value, json};
use tokio::sync::{mpsc, oneshot};

use crate::{
    cli::{stdio, text},
    types::*,
};

pub(super) type PendingPermission = (PermissionRequest, oneshot::Sender<Decision>);

/// A `can_use_tool` callback, and the channel on which it sends its requests.
pub(super) fn channel() -> (Callback<PermissionRequest, Decision>, mpsc::UnboundedReceiver<PendingPermission>)
{
    let (sender, requests) = mpsc::unbounded_channel();
    let callback = Callback::inline(move |request, _| {
        let (answer, decision) = oneshot::channel();
        let _ = sender.send((request, answer));
        async {
            Ok(decision.await.unwrap_or_else(|_| {
                Decision::deny(
                    "This call needs permission, and the runner has closed its input, so it cannot answer.",
                )
            }))
        }
    });
    (callback, requests)
}

#[derive(Default)]
pub(super) struct OpenRequests {
    waiting: HashMap<String, oneshot::Sender<Decision>>,
    count: u64,
    pub is_closed: bool,
}

impl OpenRequests {
    /// Registers a request, and returns the event that sends it to the runner. Returns None if the runner can no longer
    /// answer.
    pub fn open(&mut self, (request, answer): PendingPermission) -> Option<Value> {
        if self.is_closed {
            return None;
        }
        self.count += 1;
        let id = format!("permission-{}", self.count);
        let mut event = json!({
            "type": "permission_request",
            "request_id": id,
            "tool_name": request.tool_name,
            "input": request.tool_input,
            "tool_use_id": request.tool_use_id,
        });
        // The tool input's own `description` is not used. The model wrote it, and a runner may show it instead of the
        // input.
        if let Some(reason) = request.decision_reason {
            event["description"] = reason.into();
        }
        self.waiting.insert(id, answer);
        Some(event)
    }

    pub fn answer(&mut self, line: &str) {
        let response = text::parse(line).ok().filter(|response| response["type"] == "permission_response");
        let response = response.unwrap_or_default();
        let Some(waiting) = response["request_id"].as_str().and_then(|id| self.waiting.remove(id)) else {
            return stdio::warn("ignored a line that answers no open permission request");
        };
        let _ = waiting.send(match (response["behavior"].as_str(), &response["updated_input"]) {
            (Some("allow"), Value::Null) => Decision::allow(),
            (Some("allow"), Value::Object(input)) => Allow::default().updated_input(input.clone()).into(),
            _ => {
                let reason = response["message"].as_str().filter(|reason| !reason.trim().is_empty());
                Decision::deny(reason.unwrap_or("The user did not approve this."))
            }
        });
    }

    /// Denies the open requests and all later ones.
    pub fn close(&mut self) {
        self.is_closed = true;
        self.waiting.clear();
    }
}

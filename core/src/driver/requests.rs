//! The CLI's requests to the host. Each runs concurrently and gets exactly one reply.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    future::{BoxFuture, ready},
    stream::FuturesUnordered,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{Assignment, Respondent, Subscribers, gate::Gate, guards, handle::Shared, hooks};
use crate::types::{CallContext, CallSite, Error};

pub(crate) struct Response {
    pub id: String,
    pub response: Result<Value, String>,
    /// Ends the turn.
    pub guard_failure: Option<Error>,
    /// Is reported, and the turn goes on.
    pub tool_failure: Option<Error>,
    /// Whether to interrupt the turn, for a reply that cannot ask for that itself.
    pub interrupts: bool,
}

pub(crate) type PendingResponse = BoxFuture<'static, Response>;

impl Response {
    pub fn new(response: Result<Value, String>) -> Self {
        Self { id: String::new(), response, guard_failure: None, tool_failure: None, interrupts: false }
    }
}

struct OpenRequest {
    id: String,
    cancellation: CancellationToken,
    /// An in-process tool call is cancelled by its server's name and its JSON-RPC id.
    rpc: (Value, Value),
    chat: Option<Arc<Subscribers>>,
    is_permission: bool,
    /// What is being waited for, in words.
    subject: Arc<str>,
}

#[derive(Default)]
pub(super) struct Requests {
    pub running: FuturesUnordered<PendingResponse>,
    /// Oldest first.
    open: Vec<OpenRequest>,
}

impl Requests {
    /// `call_site` is that of the turn that the request belongs to.
    pub fn open(
        &mut self,
        id: String,
        request: Value,
        assignment: &Assignment,
        call_site: Option<CallSite>,
        process: &Arc<Shared>,
    ) {
        let server = request["server_name"].clone();
        if request["message"]["method"] == "notifications/cancelled" {
            self.cancel_tool_call(&(server.clone(), request["message"]["params"]["requestId"].clone()));
        }
        let cancellation = CancellationToken::new();
        let context = CallContext {
            session_id: process.session_id.lock().clone(),
            tool_use_id: request["tool_use_id"].as_str().map(str::to_owned),
            cancellation: cancellation.clone(),
            conversation: assignment.conversation,
            call_site,
            ..CallContext::default()
        };
        self.open.push(OpenRequest {
            id: id.clone(),
            cancellation: cancellation.clone(),
            rpc: (server, request["message"]["id"].clone()),
            chat: assignment.chat.clone(),
            is_permission: request["subtype"] == "can_use_tool",
            subject: describe(&request).into(),
        });
        let gate = Gate::of(&request, assignment);
        let mut response = match request["subtype"].as_str().unwrap_or_default() {
            "can_use_tool" => guards::permission(&id, request, assignment, context),
            "hook_callback" => hooks::hook(request, assignment, context),
            "elicitation" => guards::elicitation(&id, request, assignment),
            "mcp_message" => guards::tool_call(&id, request, assignment, process, context),
            other => ready(Response::new(Err(format!("Towline does not handle {other} requests")))).boxed(),
        };
        if let Some(gate) = gate {
            response = gate.guard(response);
        }
        self.running.push(Box::pin(async move {
            // A call that was cancelled may fail because of it, which is no failure of the turn.
            let response = tokio::select! {
                biased;
                () = cancellation.cancelled() => Response::new(Err("cancelled".into())),
                response = response => response,
            };
            Response { id, ..response }
        }));
    }

    /// Of those who have to answer an open request, the one who is likely to take longest.
    pub fn respondent(&self) -> Respondent {
        self.open.iter().map(OpenRequest::respondent).max().unwrap_or_default()
    }

    /// The oldest open request, in words.
    pub fn oldest(&self) -> Option<Arc<str>> {
        self.open.first().map(|request| request.subject.clone())
    }

    pub fn close(&mut self, id: &str) {
        self.open.retain(|request| request.id != id);
    }

    pub fn cancel(&mut self, id: &str) {
        self.open.extract_if(.., |request| request.id == id).for_each(OpenRequest::cancel);
    }

    fn cancel_tool_call(&mut self, rpc: &(Value, Value)) {
        self.open.extract_if(.., |request| request.rpc == *rpc).for_each(OpenRequest::cancel);
    }

    pub fn count(&self) -> usize {
        self.open.len()
    }

    /// For when the process has ended. A request that the conversation has stored stays open.
    pub fn cancel_all(&mut self) {
        for mut request in self.open.drain(..) {
            request.chat.take_if(|chat| chat.is_kept(&request.id));
            request.cancel();
        }
    }
}

impl OpenRequest {
    fn respondent(&self) -> Respondent {
        match &self.chat {
            Some(chat) if chat.is_asking(&self.id) => Respondent::Person,
            _ if self.is_permission => Respondent::PermissionCallback,
            _ => Respondent::Program,
        }
    }

    fn cancel(self) {
        self.cancellation.cancel();
        if let Some(chat) = self.chat {
            chat.withdraw(&self.id);
        }
    }
}

fn describe(request: &Value) -> String {
    let text = |value: &Value| value.as_str().unwrap_or_default().escape_debug().to_string();
    match request["subtype"].as_str().unwrap_or_default() {
        "can_use_tool" => format!("the answer to a permission request for {}", text(&request["tool_name"])),
        "hook_callback" => format!("a {} hook", text(&request["input"]["hook_event_name"])),
        "mcp_message" => format!("the tool {}", text(&request["message"]["params"]["name"])),
        _ => "the answer to a form".into(),
    }
}

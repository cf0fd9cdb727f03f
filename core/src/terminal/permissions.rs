//! Tracks the tool calls that could open a permission picker, and the hooks that wait for the host's answer.
//!
//! The CLI shows its picker while the PermissionRequest hook runs. It obeys whichever of the two answers first.

use std::time::{Duration, Instant, SystemTime};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    channel::HookCall,
    driver::STATUS_LAG,
    permission_hooks::{self, PermissionHooks},
};
use crate::{
    driver::{Assignment, guards, hooks},
    system::runtime::or_pending,
    types::*,
};

/// If a picker is still open this long after a key, the key did not answer it.
const KEY_ANSWER_TIMEOUT: Duration = Duration::from_millis(1500);
/// After a denial, keys are kept away from the picker for this long, or until the call's result is in the transcript.
const DENIAL_DELIVERY_TIMEOUT: Duration = Duration::from_secs(10);

/// A tool call that has passed PreToolUse and has no result yet.
pub(super) struct ToolCall {
    pub id: String,
    pub agent_id: String,
    pub since: SystemTime,
    name: Value,
    input: Value,
    /// Whether `can_use_tool` or a hook may still be asked about the call. The CLI never says that a call needs no
    /// permission, so this is assumed until the call is allowed or over.
    may_need_callback: bool,
}

/// A permission request.
struct Request {
    request_id: String,
    tool: ToolCall,
    /// The hook that waits for the decision. It is None once the decision has been delivered.
    call: Option<HookCall>,
    state: RequestState,
    since: Instant,
    cancel_when_dropped: Option<DropGuard>,
}

#[derive(Clone, Copy, PartialEq)]
enum RequestState {
    /// `can_use_tool` is deciding.
    WithCallback,
    /// The request has been published as an event. Either the program or a person's key may answer it.
    Offered,
    /// A key was sent to the picker at this time, so the program can no longer answer.
    AnsweredByKey(SystemTime),
    Allowed,
    Denied,
}

/// The outcome of one of the host's callbacks.
enum CallbackOutcome {
    Permission { request_id: String, decision: Option<Value>, failure: Option<Error> },
    Hook { failure: Option<Error>, is_about_permission: bool },
    Cancelled,
}

pub(super) struct Permissions {
    assignment: Assignment,
    tool_calls: Vec<ToolCall>,
    requests: Vec<Request>,
    running_callbacks: FuturesUnordered<BoxFuture<'static, CallbackOutcome>>,
    /// When a key that could answer a picker was last sent.
    last_answering_key: Option<SystemTime>,
    permission_hooks: PermissionHooks,
    closing: CancellationToken,
}

impl Request {
    fn set_state(&mut self, state: RequestState) {
        self.state = state;
        self.since = Instant::now();
    }
}

impl Permissions {
    pub fn new(assignment: Assignment) -> Self {
        Self {
            assignment,
            tool_calls: Vec::new(),
            requests: Vec::new(),
            running_callbacks: FuturesUnordered::new(),
            last_answering_key: None,
            permission_hooks: PermissionHooks::default(),
            closing: CancellationToken::new(),
        }
    }

    pub fn could_open_picker(&self) -> bool {
        !self.tool_calls.is_empty() || self.has_requests()
    }

    pub fn has_requests(&self) -> bool {
        !self.requests.is_empty()
    }

    pub fn has_running_callbacks(&self) -> bool {
        !self.running_callbacks.is_empty()
    }

    /// Whether a callback must decide the picker that is open or could open. If so, a person's keys must not reach it.
    pub fn is_decision_reserved(&self) -> bool {
        let is_for_person = |request: &Request| {
            matches!(request.state, RequestState::Offered | RequestState::AnsweredByKey(_))
        };
        if self.has_requests() {
            return self.permission_hooks.are_deciding() || !self.requests.iter().all(is_for_person);
        }
        self.tool_calls.iter().any(|tool| tool.may_need_callback)
    }

    fn describe_tool_call(&self, call: &HookCall) -> ToolCall {
        ToolCall {
            id: call.text("tool_use_id").into(),
            agent_id: call.text("agent_id").into(),
            since: SystemTime::now(),
            name: call.input["tool_name"].clone(),
            input: call.input["tool_input"].clone(),
            may_need_callback: self.hook_count(call) > 0 || self.is_for_callback(call),
        }
    }

    fn hook_count(&self, call: &HookCall) -> usize {
        permission_hooks::count_for(call.text("tool_name"), &self.assignment.options)
    }

    fn is_for_callback(&self, call: &HookCall) -> bool {
        let is_for_person = matches!(call.text("tool_name"), "AskUserQuestion" | "ExitPlanMode");
        self.assignment.options.can_use_tool.is_some() && !is_for_person
    }

    /// Records the tool call and drops its PreToolUse hook, which lets the CLI continue.
    pub fn release_tool_call(&mut self, call: HookCall) {
        let tool = self.describe_tool_call(&call);
        if !tool.agent_id.is_empty() {
            // A subagent is running, so the call that started it has passed its permission check.
            for parent in self.tool_calls.iter_mut().filter(|known| known.name == "Agent") {
                parent.may_need_callback = false;
            }
        }
        self.tool_calls.push(tool);
    }

    /// Forgets the calls that are over, and withdraws their requests.
    pub fn remove_finished(&mut self, is_over: impl Fn(&ToolCall) -> bool) {
        self.tool_calls.retain(|tool| !is_over(tool));
        self.withdraw(|request| is_over(&request.tool));
    }

    /// Withdraws the requests that were open at `pressed`. It is called when that key turns out to have closed the
    /// picker.
    pub fn withdraw_closed_by_key(&mut self, pressed: Instant) {
        self.withdraw(|request| request.state == RequestState::Offered && request.since < pressed);
    }

    fn withdraw(&mut self, is_over: impl Fn(&Request) -> bool) {
        for request in self.requests.extract_if(.., |request| is_over(request)) {
            if let Some(subscribers) = &self.assignment.chat {
                subscribers.withdraw(&request.request_id);
            }
        }
    }

    /// Withdraws the visible request from the program, because a key that may answer it is about to be sent. Returns
    /// false if the program has already answered, or a callback is deciding.
    pub fn claim_for_key(&mut self) -> bool {
        let now = SystemTime::now();
        self.last_answering_key = Some(now);
        let (Some(request), Some(subscribers)) = (self.requests.first_mut(), &self.assignment.chat) else {
            return true;
        };
        match request.state {
            RequestState::Offered => {
                // Only one answer can succeed, so this placeholder shuts out the program's. It never reaches the CLI,
                // because the task that would deliver it is cancelled below.
                if subscribers.answer(&request.request_id, Decision::deny("")) != Ok(true) {
                    return false;
                }
                request.cancel_when_dropped = None;
                let request_id = request.request_id.clone();
                subscribers.publish(Event::RequestCancelled(RequestCancelledEvent { request_id }));
            }
            RequestState::AnsweredByKey(_) => {}
            RequestState::WithCallback | RequestState::Allowed | RequestState::Denied => return false,
        }
        request.set_state(RequestState::AnsweredByKey(now));
        true
    }

    /// Forgets the requests whose answers have had time to reach the CLI. If a key left the picker open, its request is
    /// offered to the program again.
    pub fn expire_requests(&mut self, is_picker_open: bool, has_closed_since: impl Fn(SystemTime) -> bool) {
        let is_alone = self.requests.len() == 1;
        self.requests.retain(|request| match request.state {
            RequestState::WithCallback | RequestState::Offered => true,
            RequestState::AnsweredByKey(pressed) if has_closed_since(pressed) => false,
            RequestState::AnsweredByKey(_) => {
                request.since.elapsed() < KEY_ANSWER_TIMEOUT || is_picker_open && is_alone
            }
            RequestState::Allowed => request.since.elapsed() < STATUS_LAG,
            RequestState::Denied => request.since.elapsed() < DENIAL_DELIVERY_TIMEOUT,
        });
        let is_ignored = |request: &mut Request| {
            matches!(request.state, RequestState::AnsweredByKey(_))
                && request.since.elapsed() >= KEY_ANSWER_TIMEOUT
        };
        if is_picker_open
            && is_alone
            && let Some(request) = self.requests.pop_if(is_ignored)
        {
            self.offer(request);
        }
    }

    /// Handles the terminal's own PermissionRequest hook.
    pub fn request_permission(&mut self, call: HookCall) {
        self.permission_hooks.expect(self.hook_count(&call));
        let mut tool = self.describe_tool_call(&call);
        let mut early_key = None;
        if let Some(known) = self.find_matching_call(&tool) {
            tool.id.clone_from(&known.id);
            // The picker can appear before its hook reaches the host, so a key may have answered it already.
            if !tool.may_need_callback && self.requests.is_empty() {
                early_key = self.last_answering_key.filter(|pressed| *pressed > known.since);
            }
        }
        let request = Request {
            request_id: String::new(),
            state: early_key.map_or(RequestState::Offered, RequestState::AnsweredByKey),
            tool,
            call: Some(call),
            since: Instant::now(),
            cancel_when_dropped: None,
        };
        if early_key.is_some() { self.requests.push(request) } else { self.offer(request) }
    }

    /// Finds the call that a permission request is about, since the hook does not give the call's id.
    /// An equal input is preferred but not required, because another hook may have changed it.
    fn find_matching_call(&self, tool: &ToolCall) -> Option<&ToolCall> {
        let has_request = |known: &ToolCall| self.requests.iter().any(|request| request.tool.id == known.id);
        self.tool_calls
            .iter()
            .filter(|known| known.name == tool.name && known.agent_id == tool.agent_id && !has_request(known))
            .min_by_key(|known| known.input != tool.input)
    }

    /// Gives the request a new id, and passes it to `can_use_tool` or publishes it as an event.
    fn offer(&mut self, mut request: Request) {
        let Some(call) = &request.call else { return };
        let state =
            if self.is_for_callback(call) { RequestState::WithCallback } else { RequestState::Offered };
        let mut input = call.input.clone();
        input["tool_use_id"] = request.tool.id.clone().into();
        let request_id = uuid::Uuid::new_v4().to_string();
        let context = self.context(&input);
        let cancellation = context.cancellation.clone();
        let deciding = guards::permission(&request_id, input, &self.assignment, context);
        request.request_id.clone_from(&request_id);
        request.cancel_when_dropped = Some(cancellation.clone().drop_guard());
        request.set_state(state);
        self.requests.push(request);
        self.track_callback(cancellation, async move {
            let served = deciding.await;
            CallbackOutcome::Permission {
                request_id,
                decision: served.response.ok(),
                failure: served.guard_failure,
            }
        });
    }

    /// Runs one of the user's `hook_callbacks`, and answers the hook with its output.
    pub fn run_hook_callback(&mut self, call: HookCall) {
        let is_about_permission = call.text("hook_event_name") == "PermissionRequest";
        if is_about_permission {
            self.permission_hooks.start();
        }
        let context = self.context(&call.input);
        let cancellation = context.cancellation.clone();
        let running =
            hooks::hook(json!({"callback_id": call.key, "input": call.input}), &self.assignment, context);
        self.track_callback(cancellation, async move {
            let served = running.await;
            if let Ok(output) = served.response {
                call.answer(&output.to_string());
            }
            CallbackOutcome::Hook { failure: served.guard_failure, is_about_permission }
        });
    }

    fn context(&self, input: &Value) -> CallContext {
        let text = |key: &str| input[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        CallContext {
            session_id: text("session_id"),
            tool_use_id: text("tool_use_id"),
            cancellation: self.closing.child_token(),
            conversation: self.assignment.conversation,
            call_site: self.assignment.options.call_site.clone(),
            ..CallContext::default()
        }
    }

    fn track_callback(
        &mut self,
        cancellation: CancellationToken,
        work: impl Future<Output = CallbackOutcome> + Send + 'static,
    ) {
        let cancellable = async move {
            tokio::select! {
                biased;
                () = cancellation.cancelled() => CallbackOutcome::Cancelled,
                served = work => served,
            }
        };
        self.running_callbacks.push(cancellable.boxed());
    }

    /// Waits for the next callback to finish and delivers its decision. Returns the error if it failed. This is cancel
    /// safe.
    pub async fn next_finished(&mut self) -> Option<Error> {
        match or_pending(self.has_running_callbacks().then(|| self.running_callbacks.next())).await? {
            CallbackOutcome::Permission { request_id, decision, failure } => {
                self.deliver(&request_id, decision.unwrap_or_else(|| json!({"behavior": "deny"})));
                failure
            }
            CallbackOutcome::Hook { failure, is_about_permission } => {
                if is_about_permission {
                    self.permission_hooks.finish();
                }
                failure
            }
            CallbackOutcome::Cancelled => None,
        }
    }

    fn deliver(&mut self, request_id: &str, decision: Value) {
        let Some(request) = self.requests.iter_mut().find(|request| request.request_id == request_id) else {
            return;
        };
        let is_allowed = decision["behavior"] == "allow";
        request.set_state(if is_allowed { RequestState::Allowed } else { RequestState::Denied });
        if let Some(call) = request.call.take() {
            let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
            call.answer(&json!({"hookSpecificOutput": output}).to_string());
        }
        if is_allowed && let Some(tool) = self.tool_calls.iter_mut().find(|tool| tool.id == request.tool.id) {
            tool.may_need_callback = false;
        }
    }
}

impl Drop for Permissions {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

//! The tool calls that could open a picker, and the hooks that wait for the host's answer.
//!
//! The CLI shows its picker while the PermissionRequest hook runs, and obeys whichever answers first.

use std::time::{Duration, Instant, SystemTime};

use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use serde_json::{Value, json};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    channel::Call,
    driver::LAG,
    permission_hooks::{self, PermissionHooks},
};
use crate::{
    driver::{Assignment, guards, hooks},
    system::runtime::when,
    types::*,
};

/// How long a picker must outlast a key before the key counts as having answered nothing.
const KEY_IGNORED: Duration = Duration::from_millis(1500);
/// How long a denial keeps keys from its picker, if the call's result does not show before that it has arrived.
const DENIAL_IN_FLIGHT: Duration = Duration::from_secs(10);

/// A call that has passed PreToolUse and has no result yet.
pub(super) struct Tool {
    pub id: String,
    pub agent_id: String,
    pub since: SystemTime,
    name: Value,
    input: Value,
    /// Whether a guard may yet be asked about it. No hook tells that a call needs no permission.
    may_need_guard: bool,
}

/// A permission request.
struct Ask {
    request_id: String,
    tool: Tool,
    /// None once it has been answered.
    call: Option<Call>,
    state: State,
    since: Instant,
    cancel_when_dropped: Option<DropGuard>,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    /// `can_use_tool` is deciding.
    WithGuard,
    /// It is published as an event. The program or a key may answer.
    Offered,
    /// A key went to its picker at this time, so the program no longer may.
    WithKey(SystemTime),
    Allowed,
    Denied,
}

/// What the host has decided.
enum Served {
    Permission { request_id: String, decision: Option<Value>, failure: Option<Error> },
    Hook { failure: Option<Error>, is_about_permission: bool },
    Cancelled,
}

pub(super) struct Asks {
    host: Assignment,
    tools: Vec<Tool>,
    open: Vec<Ask>,
    serving: FuturesUnordered<BoxFuture<'static, Served>>,
    /// When a key last went to a picker.
    last_answering_key: Option<SystemTime>,
    permission_hooks: PermissionHooks,
    closing: CancellationToken,
}

impl Ask {
    fn enter(&mut self, state: State) {
        self.state = state;
        self.since = Instant::now();
    }
}

impl Asks {
    pub fn new(host: Assignment) -> Self {
        Self {
            host,
            tools: Vec::new(),
            open: Vec::new(),
            serving: FuturesUnordered::new(),
            last_answering_key: None,
            permission_hooks: PermissionHooks::default(),
            closing: CancellationToken::new(),
        }
    }

    pub fn could_open_picker(&self) -> bool {
        !self.tools.is_empty() || self.has_requests()
    }

    pub fn has_requests(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn is_serving(&self) -> bool {
        !self.serving.is_empty()
    }

    /// Whether a picker that is open, or could open, is not a person's to answer.
    pub fn is_decision_reserved(&self) -> bool {
        let is_for_person = |ask: &Ask| matches!(ask.state, State::Offered | State::WithKey(_));
        if self.has_requests() {
            return self.permission_hooks.are_deciding() || !self.open.iter().all(is_for_person);
        }
        self.tools.iter().any(|tool| tool.may_need_guard)
    }

    fn tool(&self, call: &Call) -> Tool {
        Tool {
            id: call.text("tool_use_id").into(),
            agent_id: call.text("agent_id").into(),
            since: SystemTime::now(),
            name: call.input["tool_name"].clone(),
            input: call.input["tool_input"].clone(),
            may_need_guard: self.hook_count(call) > 0 || self.is_for_callback(call),
        }
    }

    fn hook_count(&self, call: &Call) -> usize {
        permission_hooks::count_for(call.text("tool_name"), &self.host.options)
    }

    fn is_for_callback(&self, call: &Call) -> bool {
        let is_for_person = matches!(call.text("tool_name"), "AskUserQuestion" | "ExitPlanMode");
        self.host.options.can_use_tool.is_some() && !is_for_person
    }

    /// Lets a call go on from PreToolUse.
    pub fn admit(&mut self, call: Call) {
        let tool = self.tool(&call);
        if !tool.agent_id.is_empty() {
            // A subagent is at work, so the call that started it is past its permission check.
            for parent in self.tools.iter_mut().filter(|known| known.name == "Agent") {
                parent.may_need_guard = false;
            }
        }
        self.tools.push(tool);
    }

    /// Forgets the calls that are over, and withdraws their requests.
    pub fn retire(&mut self, is_over: impl Fn(&Tool) -> bool) {
        self.tools.retain(|tool| !is_over(tool));
        self.withdraw(|ask| is_over(&ask.tool));
    }

    /// Withdraws the requests whose pickers have closed after a key that is not known to answer.
    pub fn closed_after_key(&mut self, pressed: Instant) {
        self.withdraw(|ask| ask.state == State::Offered && ask.since < pressed);
    }

    fn withdraw(&mut self, is_over: impl Fn(&Ask) -> bool) {
        for ask in self.open.extract_if(.., |ask| is_over(ask)) {
            if let Some(subscribers) = &self.host.chat {
                subscribers.withdraw(&ask.request_id);
            }
        }
    }

    /// Takes the request on the screen from the program, before a key is sent that may answer it.
    /// Returns false if the program has answered first.
    pub fn yield_to_key(&mut self) -> bool {
        let now = SystemTime::now();
        self.last_answering_key = Some(now);
        let (Some(ask), Some(subscribers)) = (self.open.first_mut(), &self.host.chat) else { return true };
        match ask.state {
            State::Offered => {
                // Only one answer can succeed. This one is never delivered, since its reader is cancelled.
                if subscribers.answer(&ask.request_id, Decision::deny("")) != Ok(true) {
                    return false;
                }
                ask.cancel_when_dropped = None;
                let request_id = ask.request_id.clone();
                subscribers.publish(Event::RequestCancelled(RequestCancelledEvent { request_id }));
            }
            State::WithKey(_) => {}
            State::WithGuard | State::Allowed | State::Denied => return false,
        }
        ask.enter(State::WithKey(now));
        true
    }

    /// Forgets the requests whose answers have had time to arrive, and offers again one that a key left open.
    pub fn review(&mut self, is_picker_open: bool, has_closed_since: impl Fn(SystemTime) -> bool) {
        let is_alone = self.open.len() == 1;
        self.open.retain(|ask| match ask.state {
            State::WithGuard | State::Offered => true,
            State::WithKey(pressed) if has_closed_since(pressed) => false,
            State::WithKey(_) => ask.since.elapsed() < KEY_IGNORED || is_picker_open && is_alone,
            State::Allowed => ask.since.elapsed() < LAG,
            State::Denied => ask.since.elapsed() < DENIAL_IN_FLIGHT,
        });
        let is_ignored =
            |ask: &mut Ask| matches!(ask.state, State::WithKey(_)) && ask.since.elapsed() >= KEY_IGNORED;
        if is_picker_open
            && is_alone
            && let Some(ask) = self.open.pop_if(is_ignored)
        {
            self.offer(ask);
        }
    }

    pub fn permission(&mut self, call: Call) {
        self.permission_hooks.expect(self.hook_count(&call));
        // The hook does not name the call, and another hook may have changed its input.
        let mut tool = self.tool(&call);
        let unasked = self.tools.iter().filter(|known| {
            (&known.name, &known.agent_id) == (&tool.name, &tool.agent_id)
                && self.open.iter().all(|ask| ask.tool.id != known.id)
        });
        let mut early_key = None;
        if let Some(known) = unasked.min_by_key(|known| known.input != tool.input) {
            tool.id.clone_from(&known.id);
            // The picker can be on the screen before its hook has reached the host.
            early_key = self.last_answering_key.filter(|pressed| *pressed > known.since);
        }
        let early_key = early_key.filter(|_| !tool.may_need_guard && self.open.is_empty());
        let ask = Ask {
            request_id: String::new(),
            state: early_key.map_or(State::Offered, State::WithKey),
            tool,
            call: Some(call),
            since: Instant::now(),
            cancel_when_dropped: None,
        };
        if early_key.is_some() { self.open.push(ask) } else { self.offer(ask) }
    }

    /// Puts the request to `can_use_tool`, or publishes it, under a new id.
    fn offer(&mut self, mut ask: Ask) {
        let Some(call) = &ask.call else { return };
        let state = if self.is_for_callback(call) { State::WithGuard } else { State::Offered };
        let mut request = call.input.clone();
        request["tool_use_id"] = ask.tool.id.clone().into();
        let request_id = uuid::Uuid::new_v4().to_string();
        let context = self.context(&request);
        let cancellation = context.cancellation.clone();
        let deciding = guards::permission(&request_id, request, &self.host, context);
        ask.request_id.clone_from(&request_id);
        ask.cancel_when_dropped = Some(cancellation.clone().drop_guard());
        ask.enter(state);
        self.open.push(ask);
        self.serve(cancellation, async move {
            let served = deciding.await;
            Served::Permission { request_id, decision: served.response.ok(), failure: served.guard_failure }
        });
    }

    pub fn callback(&mut self, call: Call) {
        let is_about_permission = call.text("hook_event_name") == "PermissionRequest";
        if is_about_permission {
            self.permission_hooks.start();
        }
        let context = self.context(&call.input);
        let cancellation = context.cancellation.clone();
        let running = hooks::hook(json!({"callback_id": call.key, "input": call.input}), &self.host, context);
        self.serve(cancellation, async move {
            let served = running.await;
            if let Ok(output) = served.response {
                call.answer(&output.to_string());
            }
            Served::Hook { failure: served.guard_failure, is_about_permission }
        });
    }

    fn context(&self, input: &Value) -> CallContext {
        let text = |key: &str| input[key].as_str().filter(|text| !text.is_empty()).map(str::to_owned);
        CallContext {
            session_id: text("session_id"),
            tool_use_id: text("tool_use_id"),
            cancellation: self.closing.child_token(),
            conversation: self.host.conversation,
            call_site: self.host.options.call_site.clone(),
            ..CallContext::default()
        }
    }

    fn serve(
        &mut self,
        cancellation: CancellationToken,
        work: impl Future<Output = Served> + Send + 'static,
    ) {
        let cancellable = async move {
            tokio::select! {
                biased;
                () = cancellation.cancelled() => Served::Cancelled,
                served = work => served,
            }
        };
        self.serving.push(cancellable.boxed());
    }

    /// Waits until a hook has had its answer, and gives the failure of a guard. It is safe to cancel.
    pub async fn served(&mut self) -> Option<Error> {
        match when(self.is_serving().then(|| self.serving.next())).await? {
            Served::Permission { request_id, decision, failure } => {
                self.deliver(&request_id, decision.unwrap_or_else(|| json!({"behavior": "deny"})));
                failure
            }
            Served::Hook { failure, is_about_permission } => {
                if is_about_permission {
                    self.permission_hooks.finish();
                }
                failure
            }
            Served::Cancelled => None,
        }
    }

    fn deliver(&mut self, request_id: &str, decision: Value) {
        let Some(ask) = self.open.iter_mut().find(|ask| ask.request_id == request_id) else { return };
        let is_allowed = decision["behavior"] == "allow";
        ask.enter(if is_allowed { State::Allowed } else { State::Denied });
        if let Some(call) = ask.call.take() {
            let output = json!({"hookEventName": "PermissionRequest", "decision": decision});
            call.answer(&json!({"hookSpecificOutput": output}).to_string());
        }
        if is_allowed && let Some(tool) = self.tools.iter_mut().find(|tool| tool.id == ask.tool.id) {
            tool.may_need_guard = false;
        }
    }
}

impl Drop for Asks {
    fn drop(&mut self) {
        self.closing.cancel();
    }
}

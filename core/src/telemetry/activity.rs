//! Creates the spans for what one CLI does: model calls, tool calls and subagents.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use serde_json::Value;

use super::{Span, TurnSpan, content, model_call::ModelCall, span::CANCELLED, subagent::Subagent};
use crate::{
    protocol::{Outcome, ReplyStep},
    types::*,
};

/// The key of a prompt, or `None` for a turn that Claude began itself.
type Owner = Option<u64>;

#[derive(Default)]
pub(crate) struct Spans {
    /// The options in force.
    pub options: Arc<Options>,
    pub config_dir: Option<std::path::PathBuf>,
    prompts: HashMap<u64, Span>,
    unprompted: Option<TurnSpan>,
    session_id: Option<String>,
    model: Option<String>,
    /// The main conversation's current request to the model.
    request: Option<ModelRequest>,
    /// When the main conversation last became ready to call the model. It stands in for an unannounced request's start.
    ready_at: Timestamp,
    tools: HashMap<String, ToolCall>,
    /// The running subagents, by the id of the tool call that started each.
    subagents: HashMap<String, Subagent>,
}

struct ModelRequest {
    call: ModelCall,
    span: Span,
    is_streamed: bool,
}

struct ToolCall {
    span: Span,
    /// The turn whose end cancels this call. A subagent's call has none, since the subagent may outlive the turn.
    turn: Option<Owner>,
    /// Whether the call starts a new subagent, as opposed to resuming one.
    starts_subagent: bool,
}

impl Spans {
    pub fn is_active(&self) -> bool {
        !self.prompts.is_empty() || !self.subagents.is_empty() || self.traces_unprompted_turns()
    }

    fn traces_unprompted_turns(&self) -> bool {
        self.options.asks_for_spans() || super::is_subscribed()
    }

    pub fn begin_prompt(&mut self, key: u64, span: Option<Span>) {
        if let Some(span) = span {
            self.prompts.insert(key, span);
        }
    }

    /// The span in which the host handles one of the CLI's requests.
    pub fn serve(&mut self, owner: Owner, tool_use_id: Option<&str>, request: &Value) -> Option<Span> {
        // A call that was deferred by an earlier process runs without a `tool_use` event, so its span starts here.
        if self.turn(owner).is_some()
            && self.subagents.is_empty()
            && let Some(id) = tool_use_id.filter(|id| !self.tools.contains_key(*id))
            && let Some(call) = requested_call(id, request)
        {
            self.begin_tool(owner, &call);
        }
        self.tool_or_turn(owner, tool_use_id).cloned()
    }

    fn tool_or_turn(&self, owner: Owner, tool_use_id: Option<&str>) -> Option<&Span> {
        let tool = tool_use_id.and_then(|id| self.tools.get(id));
        tool.map(|tool| &tool.span).or_else(|| self.turn(owner))
    }

    fn turn(&self, owner: Owner) -> Option<&Span> {
        match owner {
            Some(key) => self.prompts.get(&key),
            None => self.unprompted.as_ref().map(|turn| &turn.span),
        }
    }

    /// The span of the subagent that the call `parent` started, or else that of the turn.
    fn agent_span(&self, owner: Owner, parent: Option<&String>) -> Option<&Span> {
        let subagent = parent.and_then(|id| self.subagents.get(id));
        subagent.map(|subagent| &subagent.span).or_else(|| self.turn(owner))
    }

    pub fn observe(&mut self, owner: Owner, event: &Event) {
        match event {
            Event::Init(init) => self.begin_turn(owner, init),
            Event::Status(status) if status.status.as_deref() == Some("requesting") => {
                self.end_request(None);
                self.begin_request(owner, Timestamp::now());
            }
            Event::Retry(retry) if retry.max_retries > 0 => {
                self.fail_request(&retry.reason);
                self.ready_at = Timestamp::now();
            }
            Event::ToolUse(call) => self.begin_tool(owner, call),
            Event::ToolResult(result) => self.end_tool(result),
            Event::TaskStarted(task) => self.begin_subagent(owner, task),
            Event::TaskNotification(task) => self.end_subagent(task),
            _ => {}
        }
    }

    fn begin_turn(&mut self, owner: Owner, init: &InitEvent) {
        if owner.is_none() && self.unprompted.is_none() {
            self.unprompted = TurnSpan::begin(None, &self.options, &self.options);
        }
        self.session_id = Some(init.session_id.clone());
        self.model = Some(init.model.clone());
        self.ready_at = Timestamp::now();
    }

    pub fn end_turn(&mut self, owner: Owner, outcome: &Outcome) {
        let error_type = outcome.error.as_ref().map(Error::kind);
        match error_type.or(outcome.result.interrupted.then_some(CANCELLED)) {
            Some(error_type) => self.fail_request(error_type),
            None => self.end_request(None),
        }
        for (_, tool) in self.tools.extract_if(|_, tool| tool.turn == Some(owner)) {
            tool.span.end(Some(CANCELLED));
        }
        if let Some(key) = owner {
            self.prompts.remove(&key);
        } else if let Some(turn) = self.unprompted.take() {
            turn.describe(outcome, &self.options);
            turn.span.end(error_type);
        }
    }

    /// Cancels the open spans, because the process has exited.
    pub fn close(&mut self) {
        for (_, tool) in self.tools.drain() {
            tool.span.end(Some(CANCELLED));
        }
        for (_, subagent) in self.subagents.drain() {
            subagent.report(Timestamp::now(), Some(CANCELLED));
        }
    }

    pub fn observe_reply(&mut self, owner: Owner, step: ReplyStep) {
        match step {
            ReplyStep::Start { message, first_chunk_ms } => {
                self.begin_stream(owner, &message, first_chunk_ms)
            }
            ReplyStep::Totals { message } => {
                if let Some(request) = &mut self.request {
                    request.call.add(&message, Timestamp::now());
                }
            }
            ReplyStep::Stop => {
                // The CLI also ends a reply whose connection broke. Its span stays open, because the error is reported
                // next.
                if self.request.as_ref().is_some_and(|request| request.call.stop_reason.is_some()) {
                    self.end_request(None);
                }
            }
            ReplyStep::Block { message, parent: Some(parent) } => {
                if let Some(subagent) = self.subagents.get_mut(&parent) {
                    subagent.add(&message);
                }
            }
            ReplyStep::Block { message, parent: None } => {
                if let Some(request) = self.request_for(owner, &message, self.ready_at) {
                    request.call.add(&message, Timestamp::now());
                }
            }
        }
    }

    fn begin_stream(&mut self, owner: Owner, message: &Value, first_chunk_ms: Option<f64>) {
        let now = Timestamp::now();
        let reported = first_chunk_ms.and_then(|ms| std::time::Duration::try_from_secs_f64(ms / 1000.0).ok());
        let started = reported.and_then(|wait| now.checked_sub(wait).ok()).unwrap_or(self.ready_at);
        let Some(request) = self.request_for(owner, message, started.max(self.ready_at)) else { return };
        request.is_streamed = true;
        request.call.add(message, now);
        let measured = now.duration_since(request.call.started).as_secs_f64();
        request.call.first_chunk_seconds = Some(reported.map_or(measured, |wait| wait.as_secs_f64()));
    }

    /// The request that a message answers. If the CLI did not announce one, a request that began at `started` is
    /// created.
    fn request_for(
        &mut self,
        owner: Owner,
        message: &Value,
        started: Timestamp,
    ) -> Option<&mut ModelRequest> {
        if self.request.as_ref().is_some_and(|request| request.call.is_other_reply(message)) {
            self.end_request(None);
        }
        if self.request.is_none() {
            self.begin_request(owner, started);
        }
        self.request.as_mut()
    }

    fn begin_request(&mut self, owner: Owner, started: Timestamp) {
        let Some(turn) = self.turn(owner) else { return };
        let mut call = ModelCall::new(started, turn.trace().records_content);
        call.requested_model.clone_from(&self.model);
        self.request = Some(ModelRequest { span: call.span_under(turn), call, is_streamed: false });
    }

    fn fail_request(&mut self, error_type: &str) {
        let Some(request) = &mut self.request else { return };
        request.call.ended = Timestamp::now();
        self.end_request(Some(error_type));
    }

    fn end_request(&mut self, error_type: Option<&str>) {
        let Some(ModelRequest { call, span, is_streamed }) = self.request.take() else { return };
        let was_cut_off = is_streamed && call.stop_reason.is_none();
        let error_type = error_type.or(was_cut_off.then_some(CANCELLED));
        // If it has neither a reply nor a failure, the request was announced but never made.
        if call.id.is_some() || error_type.is_some() {
            call.report(&span, self.session_id.as_deref(), error_type);
            self.ready_at = self.ready_at.max(call.ended);
        }
    }

    fn begin_tool(&mut self, owner: Owner, call: &ToolUseEvent) {
        if self.tools.contains_key(&call.tool_use_id) {
            return;
        }
        let Some(parent) = self.agent_span(owner, call.parent_tool_use_id.as_ref()) else { return };
        let name = format!("execute_tool {}", call.tool_name);
        let span = parent.child(TelemetryKind::Tool, name, Timestamp::now());
        span.set("gen_ai.operation.name", "execute_tool");
        span.set("gen_ai.conversation.id", &self.session_id);
        span.set("gen_ai.tool.name", &call.tool_name);
        span.set("gen_ai.tool.call.id", &call.tool_use_id);
        span.set_content("gen_ai.tool.call.arguments", || content::arguments(&call.tool_input).to_string());
        span.begin();
        let turn = call.parent_tool_use_id.is_none().then_some(owner);
        let starts_subagent = matches!(call.tool_name.as_str(), "Agent" | "Task");
        self.tools.insert(call.tool_use_id.clone(), ToolCall { span, turn, starts_subagent });
    }

    fn end_tool(&mut self, result: &ToolResultEvent) {
        let Some(ToolCall { span, .. }) = self.tools.remove(&result.tool_use_id) else { return };
        if let Some(parent) = &result.parent_tool_use_id {
            if let Some(subagent) = self.subagents.get_mut(parent) {
                subagent.ready_at = Timestamp::now();
            }
        } else {
            self.ready_at = Timestamp::now();
        }
        span.set_content("gen_ai.tool.call.result", || content::truncated(&result.text));
        span.end(result.is_error.then_some("tool_error"));
    }

    fn begin_subagent(&mut self, owner: Owner, task: &TaskStartedEvent) {
        let is_agent = task.subagent_type.is_some() || task.task_type.as_deref() == Some("local_agent");
        let Some(id) = task.tool_use_id.as_ref().filter(|_| is_agent) else { return };
        let Some(parent) = self.tool_or_turn(owner, Some(id)) else { return };
        let is_new = self.tools.get(id).is_some_and(|tool| tool.starts_subagent);
        let subagent = Subagent::begin(parent, task, self.session_id.clone(), !is_new);
        self.subagents.insert(id.clone(), subagent);
    }

    fn end_subagent(&mut self, task: &TaskNotificationEvent) {
        let has_transcript = !self.options.runs_elsewhere() && !on(self.options.no_session_persistence);
        for (_, subagent) in self.subagents.extract_if(|_, subagent| subagent.task_id == task.task_id) {
            subagent.end(task, has_transcript, self.config_dir.clone());
        }
    }
}

/// The call that a request is about, if that call has yet to run.
fn requested_call(id: &str, request: &Value) -> Option<ToolUseEvent> {
    let hook = &request["input"];
    let params = &request["message"]["params"];
    let (tool_name, tool_input) = match request["subtype"].as_str()? {
        "can_use_tool" => (request["tool_name"].as_str()?.to_owned(), &request["input"]),
        "hook_callback" if hook["hook_event_name"] == "PreToolUse" => {
            (hook["tool_name"].as_str()?.to_owned(), &hook["tool_input"])
        }
        "mcp_message" => {
            let name = format!("mcp__{}__{}", request["server_name"].as_str()?, params["name"].as_str()?);
            (name, &params["arguments"])
        }
        _ => return None,
    };
    let tool_input = tool_input.clone();
    Some(ToolUseEvent { tool_name, tool_input, tool_use_id: id.into(), ..ToolUseEvent::default() })
}

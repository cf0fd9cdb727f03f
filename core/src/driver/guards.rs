//! Permission requests and elicitations. Whatever goes wrong here, the answer is no.

use std::sync::Arc;

use futures_util::{
    FutureExt,
    future::{BoxFuture, ready},
};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Assignment, Notice, Subscribers, answers, grants,
    handle::Shared,
    keeping::keep,
    requests::{PendingResponse, Response},
    tools, warn,
};
use crate::{approvals::StoredRequest, launch::full_name, protocol::without_nulls, types::*};

pub(super) const FAILED: &str = "The host could not check this, so it is blocked.";
pub(super) const NOT_KEPT: &str =
    "This call needs an approval that cannot be waited for here, so it did not run.";

pub(crate) fn permission(
    id: &str,
    mut request: Value,
    assignment: &Assignment,
    context: CallContext,
) -> PendingResponse {
    restore_keys(&mut request, "input", &assignment.options);
    let reason = request["decision_reason_type"].as_str().unwrap_or_default().to_owned();
    let Ok(mut call) = PermissionRequest::deserialize(without_nulls(request)) else {
        return ready(Response::new(Ok(deny(FAILED, false)))).boxed();
    };
    let assignment = assignment.clone();
    if let Some(replay) = assignment.replay.clone()
        && let Some(stored) = replay.take_request(&call.tool_use_id)
    {
        if let Some(answer) = replay.answer.clone() {
            return ready(respond(Ok(answer), stored, &assignment)).boxed();
        }
        // An ask rule outranks a hook.
        let is_allowed_by_hook = replay.is_allowed_by_hooks() && reason == "hook";
        return Box::pin(ask_again(stored, call, is_allowed_by_hook, assignment));
    }
    let is_forced = matches!(reason.as_str(), "hook" | "rule");
    let is_function = find_function(&assignment.options, &call.tool_name).is_some();
    call.grant_scope = grants::scope(&call, is_function && !is_forced);
    let request = StoredRequest { request_id: id.to_owned(), call, is_forced, ..StoredRequest::default() };
    let decision = decide(&request, &assignment, context);
    let wait = assignment.wait_for("a person or the permission callback");
    Box::pin(async move {
        let _wait = wait;
        respond(decision.await, request, &assignment)
    })
}

/// The hooks have had their say about a call that one of them had deferred.
async fn ask_again(
    stored: StoredRequest,
    call: PermissionRequest,
    is_allowed_by_hook: bool,
    assignment: Assignment,
) -> Response {
    let decision = keep(stored.clone(), is_allowed_by_hook.then(Decision::allow), &assignment).await;
    if is_allowed_by_hook && decision == Some(Decision::allow()) {
        // A hook's yes is not the approval that a tool with `needs_approval` waits for.
        let mut input = Value::from(call.tool_input);
        assignment.options.input_for_model(&call.tool_name, &mut input);
        return Response::new(Ok(json!({"behavior": "allow", "updatedInput": input})));
    }
    respond(Ok(decision.unwrap_or_else(Decision::defer)), stored, &assignment)
}

fn respond(
    decision: Result<Decision, CallbackError>,
    request: StoredRequest,
    assignment: &Assignment,
) -> Response {
    match decision {
        Ok(Decision::Allow(answer)) => {
            Response::new(Ok(allow(answer, request.call, request.is_forced, assignment)))
        }
        Ok(Decision::Deny(denial)) => {
            Response::new(Ok(deny(denial.message_for_model(), on(denial.interrupt))))
        }
        Ok(Decision::Defer(_)) => Response {
            tool_failure: Some(not_kept(&request.call.tool_name, &assignment.options)),
            ..Response::new(Ok(deny(NOT_KEPT, false)))
        },
        Err(cause) => Response {
            guard_failure: Some(Error::callback("The permission callback", cause)),
            ..Response::new(Ok(deny(FAILED, true)))
        },
    }
}

/// Logs that a deferred call was denied, and gives the error for the turn's readers.
pub(super) fn not_kept(tool_name: &str, options: &Options) -> Error {
    let message = format!(
        "A deferred call of {} was denied, because its request cannot be stored. That is so inside a subagent, \
         with `no_session_persistence` or `bare`, for a CLI that runs elsewhere, and for an MCP tool on an old CLI.",
        tool_name.escape_debug()
    );
    warn(&message, options);
    Error::execution(message).with(|failure| failure.code = Some("request_not_kept".into()))
}

/// Finds who answers a request: an earlier grant, `can_use_tool` or a chat's reader.
/// It gives `Defer` only for a request that could not be stored.
fn decide(
    request: &StoredRequest,
    assignment: &Assignment,
    context: CallContext,
) -> BoxFuture<'static, Result<Decision, CallbackError>> {
    if let Some(granted) = assignment.grants.answer(&request.call, request.is_forced) {
        return ready(Ok(granted.into())).boxed();
    }
    let event = Event::from(request.pending());
    let is_for_person = matches!(event, Event::Question(_) | Event::Plan(_));
    let request = request.clone();
    let assignment = assignment.clone();
    match (&assignment.options.can_use_tool, &assignment.chat) {
        (Some(callback), chat) if chat.is_none() || !is_for_person => {
            let call = callback.call(request.call.clone(), context);
            Box::pin(async move {
                match call.await? {
                    Decision::Defer(_) => wait_for_person(request, assignment).await,
                    decision => {
                        Ok(answers::check(&decision, &event, &assignment.options).map(|()| decision)?)
                    }
                }
            })
        }
        // A request that is not stored is published at once, in its place among the events.
        (_, Some(chat)) if !assignment.keeps_requests => {
            ask_chat(chat, &request.request_id, event, assignment.options.clone())
        }
        (_, Some(_)) => Box::pin(wait_for_person(request, assignment)),
        _ => {
            let message =
                format!("{} needs permission, and no `can_use_tool` is set.", request.call.tool_name);
            ready(Ok(Decision::deny(message))).boxed()
        }
    }
}

async fn wait_for_person(request: StoredRequest, assignment: Assignment) -> Result<Decision, CallbackError> {
    match (keep(request.clone(), None, &assignment).await, &assignment.chat) {
        (Some(decision), _) => Ok(decision),
        (None, Some(chat)) => {
            ask_chat(chat, &request.request_id, request.pending().into(), assignment.options.clone()).await
        }
        (None, None) => Ok(Decision::defer()),
    }
}

fn ask_chat(
    chat: &Arc<Subscribers>,
    id: &str,
    event: Event,
    options: Arc<Options>,
) -> BoxFuture<'static, Result<Decision, CallbackError>> {
    let check = answers::checker(event.clone(), options);
    let answered = chat.ask(id, event, check);
    let chat = chat.clone();
    let id = id.to_owned();
    Box::pin(async move {
        let decision = answered.await?;
        chat.publish(Event::answered(&id, &decision));
        Ok(decision)
    })
}

pub(super) fn deny(message: &str, interrupt: bool) -> Value {
    json!({"behavior": "deny", "message": message, "interrupt": interrupt})
}

fn allow(allow: Allow, request: PermissionRequest, is_forced: bool, assignment: &Assignment) -> Value {
    let function = find_function(&assignment.options, &request.tool_name);
    if function.is_some_and(|tool| tool.needs_approval) {
        assignment.grants.approve(&request.tool_use_id);
    }
    let mut updates = Vec::new();
    if let Some(grant) = allow.grant {
        assignment.grants.grant(&request, &allow, function.is_some(), is_forced);
        // The CLI's rule would let the call run as the model wrote it.
        if allow.updated_input.is_none() {
            updates = grants::permission_updates(request.suggestions, grant);
        }
    }
    if let Some(mode) = allow.permission_mode {
        updates.push(json!({"type": "setMode", "mode": mode, "destination": "session"}));
    }
    for setting in updates.iter().flat_map(grants::as_settings) {
        assignment.notify(Notice::Granted(setting));
    }
    let mut input = allow.updated_input.unwrap_or(request.tool_input);
    if let Some(answers) = allow.answers {
        input.insert("answers".into(), json!(answers));
    }
    let mut input = Value::from(input);
    assignment.options.input_for_model(&request.tool_name, &mut input);
    json!({"behavior": "allow", "updatedInput": input, "updatedPermissions": updates})
}

/// A guard sees a call's input, which is under `key`, with the keys that the tool declared.
pub(super) fn restore_keys(call: &mut Value, key: &str, options: &Options) {
    let tool_name = call["tool_name"].as_str().unwrap_or_default().to_owned();
    if let Some(input) = call.get_mut(key) {
        options.input_for_host(&tool_name, input);
    }
}

fn find_function<'a>(options: &'a Options, name: &str) -> Option<&'a Tool> {
    options.host_tools().find(|(server, tool)| full_name(server, tool) == name).map(|(_, tool)| tool)
}

/// Serves a message to an in-process server. A tool that needs approval gets it first.
///
/// The CLI has usually asked by now. It has not if a rule, a hook or the permission mode let the call through.
pub(super) fn tool_call(
    id: &str,
    mut request: Value,
    assignment: &Assignment,
    process: &Arc<Shared>,
    mut context: CallContext,
) -> PendingResponse {
    let params = &request["message"]["params"];
    let is_called = |(server, tool): &(&str, &Tool)| {
        tool.needs_approval && request["server_name"] == *server && params["name"] == *tool.name
    };
    let tool_use_id = params["_meta"]["claudecode/toolUseId"].as_str().unwrap_or_default().to_owned();
    let unapproved = assignment.options.host_tools().find(is_called);
    let Some((server, tool)) = unapproved.filter(|_| !assignment.grants.take_approval(&tool_use_id)) else {
        return tools::serve(request, assignment, &process.launch, context);
    };
    context.tool_use_id = Some(tool_use_id.clone());
    let asked = json!({"tool_name": full_name(server, tool), "input": params["arguments"], "tool_use_id": tool_use_id});
    let permission = permission(id, asked, assignment, context.clone());
    let assignment = assignment.clone();
    let process = process.clone();
    Box::pin(async move {
        let decided = permission.await;
        let mut decision = decided.response.unwrap_or_default();
        if assignment.grants.take_approval(&tool_use_id) {
            request["message"]["params"]["arguments"] = decision["updatedInput"].take();
            return tools::serve(request, &assignment, &process.launch, context).await;
        }
        let result = json!({"content": [{"type": "text", "text": decision["message"]}], "isError": true});
        let reply =
            json!({"mcp_response": {"jsonrpc": "2.0", "id": request["message"]["id"], "result": result}});
        Response { response: Ok(reply), interrupts: decision["interrupt"] == true, ..decided }
    })
}

pub(super) fn elicitation(id: &str, request: Value, assignment: &Assignment) -> PendingResponse {
    let (Some(chat), Ok(event)) = (&assignment.chat, ElicitationEvent::deserialize(without_nulls(request)))
    else {
        return ready(Response::new(Ok(json!({"action": "decline"})))).boxed();
    };
    let event = Event::Elicitation(ElicitationEvent { request_id: id.into(), ..event });
    let answer = ask_chat(chat, id, event, assignment.options.clone());
    let wait = assignment.wait_for("a person to fill in a form");
    Box::pin(answer.map(|answer| {
        drop(wait);
        Response::new(Ok(match answer {
            Ok(Decision::Allow(allow)) => {
                json!({"action": "accept", "content": allow.content.unwrap_or_default()})
            }
            Ok(Decision::Deny(deny)) if !on(deny.interrupt) => json!({"action": "decline"}),
            _ => json!({"action": "cancel"}),
        }))
    }))
}

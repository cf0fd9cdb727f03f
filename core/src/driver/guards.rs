//! Permission requests, hooks and elicitations. Whatever goes wrong here, the answer is no.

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
    requests::{PendingResponse, Response},
    tools,
};
use crate::{launch::full_name, protocol::without_nulls, types::*};

const FAILED: &str = "The host could not check this, so it is blocked.";
const NOT_KEPT: &str = "This call needs an approval that cannot be waited for here, so it did not run.";

pub(crate) fn permission(
    id: &str,
    mut request: Value,
    assignment: &Assignment,
    context: CallContext,
) -> PendingResponse {
    restore_keys(&mut request, "input", &assignment.options);
    let is_forced = matches!(request["decision_reason_type"].as_str(), Some("hook" | "rule"));
    let Ok(mut request) = PermissionRequest::deserialize(without_nulls(request)) else {
        return ready(Response::new(Ok(deny(FAILED, false)))).boxed();
    };
    let is_function = find_function(&assignment.options, &request.tool_name).is_some();
    request.grant_scope = grants::scope(&request, is_function && !is_forced);
    let decision = decide(id, &request, is_forced, assignment, context);
    let wait = assignment.wait_for("a person or the permission callback");
    let assignment = assignment.clone();
    Box::pin(async move {
        let _wait = wait;
        match decision.await {
            Ok(Decision::Allow(answer)) => Response::new(Ok(allow(answer, request, is_forced, &assignment))),
            Ok(Decision::Deny(Deny { message, interrupt })) => {
                let message = message.filter(|message| !message.is_empty());
                let message = message.as_deref().unwrap_or("The user did not allow this.");
                Response::new(Ok(deny(message, on(interrupt))))
            }
            Ok(Decision::Defer(_)) => Response::new(Ok(deny(NOT_KEPT, false))),
            Err(cause) => Response {
                guard_failure: Some(Error::callback("The permission callback", cause)),
                ..Response::new(Ok(deny(FAILED, true)))
            },
        }
    })
}

/// Finds who answers a request: an earlier grant, `can_use_tool` or a chat's reader.
fn decide(
    id: &str,
    request: &PermissionRequest,
    is_forced: bool,
    assignment: &Assignment,
    context: CallContext,
) -> BoxFuture<'static, Result<Decision, CallbackError>> {
    if let Some(granted) = assignment.grants.answer(request, is_forced) {
        return ready(Ok(granted.into())).boxed();
    }
    let event = Event::from(PendingRequest::new(id, request));
    let options = assignment.options.clone();
    let is_for_person = matches!(event, Event::Question(_) | Event::Plan(_));
    match (&assignment.options.can_use_tool, &assignment.chat) {
        (Some(callback), chat) if chat.is_none() || !is_for_person => {
            let call = callback.call(request.clone(), context);
            Box::pin(async move {
                let decision = call.await?;
                answers::check(&decision, &event, &options)?;
                Ok(decision)
            })
        }
        (_, Some(chat)) => ask_chat(chat, id, event, options),
        _ => {
            let message = format!("{} needs permission, and no `can_use_tool` is set.", request.tool_name);
            ready(Ok(Decision::deny(message))).boxed()
        }
    }
}

fn ask_chat(
    chat: &Arc<Subscribers>,
    id: &str,
    event: Event,
    options: Arc<Options>,
) -> BoxFuture<'static, Result<Decision, CallbackError>> {
    let asked = event.clone();
    let check = Box::new(move |decision: &Decision| answers::check(decision, &asked, &options));
    let answered = chat.ask(id, event, check);
    let chat = chat.clone();
    let id = id.to_owned();
    Box::pin(async move {
        let decision = answered.await?;
        chat.publish(Event::answered(&id, &decision));
        Ok(decision)
    })
}

fn deny(message: &str, interrupt: bool) -> Value {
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
fn restore_keys(call: &mut Value, key: &str, options: &Options) {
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

pub(crate) fn hook(mut request: Value, assignment: &Assignment, context: CallContext) -> PendingResponse {
    let index = request["callback_id"].as_str().and_then(|id| id.parse::<usize>().ok());
    let Some(hook) = index.and_then(|index| assignment.options.hook_callbacks.as_ref()?.get(index)).cloned()
    else {
        // It was registered for a turn that has ended.
        return ready(Response::new(Ok(json!({})))).boxed();
    };
    let options = assignment.options.clone();
    let mut raw = request["input"].take();
    restore_keys(&mut raw, "tool_input", &options);
    for call in raw.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
        restore_keys(call, "tool_input", &options);
    }
    let tool_name = raw["tool_name"].as_str().unwrap_or_default().to_owned();
    Box::pin(async move {
        match run_hook(&hook, raw, context).await {
            Ok(mut output) => {
                for place in ["/hookSpecificOutput/updatedInput", "/hookSpecificOutput/decision/updatedInput"]
                {
                    if let Some(input) = output.pointer_mut(place) {
                        options.input_for_model(&tool_name, input);
                    }
                }
                Response::new(Ok(output))
            }
            Err(cause) => Response {
                guard_failure: Some(Error::callback(&format!("The {} hook", word(&hook.event)), cause)),
                ..Response::new(Ok(blocking_output(hook.event)))
            },
        }
    })
}

async fn run_hook(hook: &Hook, raw: Value, mut context: CallContext) -> Result<Value, CallbackError> {
    let mut fields = JsonObject::deserialize(without_nulls(raw.clone()))?;
    fields.insert("raw".into(), raw);
    context.cancellation = context.cancellation.child_token();
    let cancellation = context.cancellation.clone();
    let call = hook.run.call(serde_json::from_value(fields.into())?, context);
    let Ok(output) = tokio::time::timeout(hook.limit(), call).await else {
        cancellation.cancel();
        return Err(format!("it took longer than {}", humantime::format_duration(hook.limit())).into());
    };
    let mut output = json!(output?);
    if let Some(specific) = output.get_mut("hookSpecificOutput").and_then(Value::as_object_mut) {
        specific.retain(|key, _| key != "hookEventName");
        if let Some(key) = specific.keys().find(|key| !hook.event.output_keys().contains(&key.as_str())) {
            return Err(format!("the CLI would ignore {key} at this event").into());
        }
        specific.insert("hookEventName".into(), json!(hook.event));
    }
    Ok(output)
}

fn blocking_output(event: HookEvent) -> Value {
    let mut output = json!({"continue": false, "stopReason": FAILED});
    if event.output_keys().contains(&"permissionDecision") {
        output["hookSpecificOutput"] =
            json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": FAILED});
    } else if event == HookEvent::PermissionRequest {
        output["hookSpecificOutput"] = json!({"hookEventName": event, "decision": deny(FAILED, true)});
    } else if !matches!(event, HookEvent::Stop | HookEvent::SubagentStop) {
        // Blocking a stop would make Claude go on.
        output["decision"] = json!("block");
        output["reason"] = json!(FAILED);
    }
    output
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

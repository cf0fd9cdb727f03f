//! Calls the host's hook callbacks. One that fails blocks what it was asked about.

use futures_util::{FutureExt, future::ready};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    Assignment,
    guards::{FAILED, NOT_KEPT, deny, not_kept, restore_keys},
    requests::{PendingResponse, Response},
};
use crate::{protocol::without_nulls, types::*};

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
    let replay = assignment.replay.clone().filter(|replay| raw["tool_use_id"] == *replay.call.id);
    let keeps_requests = assignment.keeps_requests;
    Box::pin(async move {
        match run_hook(&hook, raw, context).await {
            Ok(output) if output["hookSpecificOutput"]["permissionDecision"] == "defer" => match replay {
                Some(replay) if replay.answer.is_some() => Response::new(Ok(json!({}))),
                _ if keeps_requests => Response::new(Ok(output)),
                _ => Response {
                    tool_failure: Some(not_kept(&tool_name, &options)),
                    ..Response::new(Ok(hook_denial(hook.event, NOT_KEPT)))
                },
            },
            Ok(mut output) => {
                if let Some(replay) = replay {
                    replay.note_hook_output(&output);
                }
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

pub(super) fn hook_denial(event: HookEvent, reason: &str) -> Value {
    let specific =
        json!({"hookEventName": event, "permissionDecision": "deny", "permissionDecisionReason": reason});
    json!({"hookSpecificOutput": specific})
}

fn blocking_output(event: HookEvent) -> Value {
    let mut output = json!({"continue": false, "stopReason": FAILED});
    if event.output_keys().contains(&"permissionDecision") {
        output["hookSpecificOutput"] = hook_denial(event, FAILED)["hookSpecificOutput"].take();
    } else if event == HookEvent::PermissionRequest {
        output["hookSpecificOutput"] = json!({"hookEventName": event, "decision": deny(FAILED, true)});
    } else if !matches!(event, HookEvent::Stop | HookEvent::SubagentStop) {
        // Blocking a stop would make Claude go on.
        output["decision"] = json!("block");
        output["reason"] = json!(FAILED);
    }
    output
}

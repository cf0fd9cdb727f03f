//! Timeline items as the parts of the AI SDK's messages.

use serde_json::{Value, json};

use crate::types::*;

/// A turn begins with a prompt or a command.
pub(super) fn begins_turn(item: &TimelineItem) -> bool {
    matches!(item, TimelineItem::User(_) | TimelineItem::Notice(NoticeItem { kind: NoticeKind::Command, .. }))
}

/// The id of the message that answers the prompt with this id.
pub(super) fn reply_id(prompt_id: &str) -> String {
    format!("reply-{prompt_id}")
}

/// The reverse of `reply_id`.
pub(super) fn prompt_id(reply_id: &str) -> &str {
    reply_id.strip_prefix("reply-").unwrap_or(reply_id)
}

/// Each item, followed by its subagent's tool calls with the id of their parent. A message cannot nest its parts.
pub(super) fn flatten(
    item: TimelineItem,
    parent_id: Option<&str>,
    flat: &mut Vec<(TimelineItem, Option<String>)>,
) {
    match item {
        TimelineItem::Tool(mut tool) => {
            let id = tool.id.clone();
            let children = std::mem::take(&mut tool.children);
            flat.push((TimelineItem::Tool(tool), parent_id.map(str::to_owned)));
            for child in children {
                flatten(child, Some(&id), flat);
            }
        }
        item if parent_id.is_none() => flat.push((item, None)),
        _ => {}
    }
}

pub(super) fn text_metadata(id: &str) -> Value {
    json!({"towline": {"id": id}})
}

pub(super) fn tool_metadata(tool: &ToolItem, parent_id: Option<&str>) -> Value {
    let mut details = json!({"id": tool.id, "kind": tool.kind, "paths": tool.paths});
    for (key, value) in [("diff", tool.diff.as_deref()), ("parentId", parent_id)] {
        if let Some(value) = value {
            details[key] = value.into();
        }
    }
    json!({"towline": details})
}

/// The SDK refuses a tool call without an input.
pub(super) fn tool_input(tool: &ToolItem) -> Value {
    if tool.input.is_null() { json!({}) } else { tool.input.clone() }
}

pub(super) fn is_finished(tool: &ToolItem) -> bool {
    !matches!(tool.status, ToolStatus::Running | ToolStatus::Waiting)
}

pub(super) fn error_text(tool: &ToolItem) -> &str {
    tool.output.as_deref().unwrap_or("The call was stopped.")
}

pub(super) fn notice(notice: &NoticeItem) -> Value {
    let data = json!({"kind": notice.kind, "text": notice.text, "output": notice.output});
    json!({"type": "data-notice", "id": notice.id, "data": data})
}

/// A whole conversation as the SDK's messages.
pub(super) fn messages(mut timeline: Timeline) -> Vec<Value> {
    timeline.items.extend(timeline.queued.into_iter().map(TimelineItem::User));
    let mut flat = Vec::new();
    for item in timeline.items {
        flatten(item, None, &mut flat);
    }
    let mut messages = Vec::new();
    for turn in flat.chunk_by(|_, (next, _)| !begins_turn(next)) {
        let (first, _) = &turn[0];
        let prompt = match first {
            TimelineItem::User(prompt) => Some(&prompt.text),
            TimelineItem::Notice(command) if begins_turn(first) => Some(&command.text),
            _ => None,
        };
        if let Some(text) = prompt {
            messages
                .push(json!({"id": first.id(), "role": "user", "parts": [{"type": "text", "text": text}]}));
        }
        let parts: Vec<_> =
            turn.iter().filter_map(|(item, parent_id)| part(item, parent_id.as_deref())).collect();
        if !parts.is_empty() {
            messages.push(json!({"id": reply_id(first.id()), "role": "assistant", "parts": parts}));
        }
    }
    messages
}

fn part(item: &TimelineItem, parent_id: Option<&str>) -> Option<Value> {
    let text = |kind: &str, text: &str| json!({"type": kind, "text": text, "state": "done", "providerMetadata": text_metadata(item.id())});
    match item {
        TimelineItem::Text(item) => Some(text("text", &item.text)),
        TimelineItem::Thinking(item) => Some(text("reasoning", &item.text)),
        TimelineItem::Tool(tool) => Some(tool_part(tool, parent_id)),
        TimelineItem::Notice(item) => Some(notice(item)),
        TimelineItem::User(_) => None,
    }
}

fn tool_part(tool: &ToolItem, parent_id: Option<&str>) -> Value {
    let mut part = json!({
        "type": "dynamic-tool",
        "toolCallId": tool.id,
        "toolName": tool.tool_name,
        "title": tool.title,
        "input": tool_input(tool),
        "providerExecuted": true,
        "callProviderMetadata": tool_metadata(tool, parent_id),
    });
    let (state, outcome) = match tool.status {
        ToolStatus::Running | ToolStatus::Waiting => ("input-available", None),
        ToolStatus::Done => {
            ("output-available", Some(("output", json!(tool.output.as_deref().unwrap_or_default()))))
        }
        ToolStatus::Denied => {
            ("output-denied", Some(("approval", json!({"id": tool.id, "approved": false}))))
        }
        ToolStatus::Failed | ToolStatus::Stopped => {
            ("output-error", Some(("errorText", json!(error_text(tool)))))
        }
    };
    part["state"] = state.into();
    if let Some((key, value)) = outcome {
        part[key] = value;
    }
    part
}

//! What the host has allowed in one conversation.

use std::{collections::HashSet, sync::Arc};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{launch::Setting, types::*};

/// The rules that the CLI suggests for a call do not always cover it, and for some calls it suggests none.
/// So granted calls are also kept here, and are allowed if the CLI asks about them again.
#[derive(Clone, Default)]
pub(crate) struct Grants(Arc<Mutex<Allowed>>);

#[derive(Default)]
struct Allowed {
    granted: Vec<GrantedCall>,
    /// The ids of the approved calls of `needs_approval` tools that have not run yet.
    approved: HashSet<String>,
}

struct GrantedCall {
    tool_name: String,
    /// With none, the grant covers every call of the tool.
    input: Option<JsonObject>,
    updated_input: Option<JsonObject>,
    /// Whether a hook or an ask rule forced the question. Only such a grant answers another forced question.
    was_forced: bool,
}

/// A call's input without the model's comment on a command, which is worded anew each time.
fn identifying_input(request: &PermissionRequest) -> JsonObject {
    let mut input = request.tool_input.clone();
    if input.contains_key("command") && !request.tool_name.starts_with("mcp__") {
        input.remove("description");
    }
    input
}

impl Grants {
    pub(super) fn grant(
        &self,
        request: &PermissionRequest,
        allow: &Allow,
        is_function: bool,
        is_forced: bool,
    ) {
        let covers_tool = is_function && !is_forced && allow.updated_input.is_none();
        self.0.lock().granted.push(GrantedCall {
            tool_name: request.tool_name.clone(),
            input: (!covers_tool).then(|| identifying_input(request)),
            updated_input: allow.updated_input.clone(),
            was_forced: is_forced,
        });
    }

    /// The answer that an earlier grant gives to this request.
    pub(super) fn answer(&self, request: &PermissionRequest, is_forced: bool) -> Option<Allow> {
        let allowed = self.0.lock();
        let call = allowed.granted.iter().find(|call| {
            call.tool_name == request.tool_name
                && (call.was_forced || !is_forced)
                && call.input.as_ref().is_none_or(|input| *input == identifying_input(request))
        })?;
        Some(Allow { updated_input: call.updated_input.clone(), ..Allow::default() })
    }

    pub(super) fn approve(&self, tool_use_id: &str) {
        self.0.lock().approved.insert(tool_use_id.to_owned());
    }

    /// Whether this call was approved. An approval is good for one run.
    pub(super) fn take_approval(&self, tool_use_id: &str) -> bool {
        self.0.lock().approved.remove(tool_use_id)
    }
}

/// The narrowest of the CLI's suggestions: its rules if it has any, rather than a directory or a whole mode.
pub(super) fn permission_updates(mut suggestions: Vec<Value>, grant: Grant) -> Vec<Value> {
    let is_rule = |suggestion: &Value| suggestion["type"] == "addRules";
    let has_rules = suggestions.iter().any(is_rule);
    suggestions.retain(|suggestion| suggestion.is_object() && is_rule(suggestion) == has_rules);
    for suggestion in &mut suggestions {
        suggestion["destination"] =
            if grant == Grant::Conversation { json!("session") } else { json!(grant) };
    }
    suggestions
}

/// What a grant for this call would allow. With `covers_tool`, that is every call of the tool.
pub(super) fn scope(request: &PermissionRequest, covers_tool: bool) -> GrantScope {
    let mut scope = GrantScope::default();
    let updates = permission_updates(request.suggestions.clone(), Grant::Conversation);
    for setting in updates.iter().flat_map(as_settings) {
        match setting {
            Setting::GrantedRule(rule) => scope.rules.push(rule),
            Setting::GrantedDirectory(directory) => scope.directories.push(directory),
            Setting::PermissionMode(mode) => scope.permission_mode = Some(mode),
            _ => {}
        }
    }
    if covers_tool {
        scope.rules = vec![request.tool_name.clone()];
    }
    scope
}

/// A permission update as settings, so that the conversation's next process gets it too.
pub(super) fn as_settings(update: &Value) -> Vec<Setting> {
    let list = |key: &str| update[key].as_array().into_iter().flatten();
    let mut settings = Vec::new();
    if update["behavior"] == "allow" {
        settings.extend(list("rules").filter_map(rule_text).map(Setting::GrantedRule));
    }
    for directory in list("directories").filter_map(Value::as_str) {
        settings.push(Setting::GrantedDirectory(directory.to_owned()));
    }
    if let Ok(mode) = PermissionMode::deserialize(&update["mode"]) {
        settings.push(Setting::PermissionMode(mode));
    }
    settings
}

fn rule_text(rule: &Value) -> Option<String> {
    let tool = rule["toolName"].as_str()?;
    let Some(content) = rule["ruleContent"].as_str() else { return Some(tool.to_owned()) };
    let escaped = content.replace('\\', "\\\\").replace('(', "\\(").replace(')', "\\)");
    Some(format!("{tool}({escaped})"))
}

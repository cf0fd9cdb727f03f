//! The `initialize` request. It carries the options that may be too secret or too large for the command line.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use serde_json::{Value, json};

use super::{Schema, hermetic, rules::ToolNames};
use crate::types::*;

pub(super) fn request(
    options: &Options,
    cwd: &Path,
    tools: &BTreeMap<String, Vec<Value>>,
) -> Result<JsonObject> {
    let inline_or_file = |inline: &Option<String>, field: &str, file: &Option<PathBuf>| match file {
        None => Ok(inline.clone()),
        Some(file) => read_prompt(&cwd.join(file))
            .map(Some)
            .map_err(|cause| Error::invalid(field, format!("cannot read {}: {cause}", file.display()))),
    };
    let system_prompt =
        inline_or_file(&options.system_prompt, "system_prompt_file", &options.system_prompt_file)?;
    let appended = inline_or_file(
        &options.append_system_prompt,
        "append_system_prompt_file",
        &options.append_system_prompt_file,
    )?;
    let appended = match (appended, hermetic::folder_instructions(options, cwd)?) {
        (Some(given), Some(instructions)) => Some(format!("{given}\n\n{instructions}")),
        (given, instructions) => given.or(instructions),
    };
    let schema = options.schema.as_ref().map(|schema| Schema::new("schema", schema)).transpose()?;
    let names = ToolNames::of(options);
    let mut agents = options.agents.clone();
    for agent in agents.iter_mut().flat_map(BTreeMap::values_mut) {
        // The CLI drops an agent that has no prompt, and says nothing.
        agent.prompt.get_or_insert_with(|| agent.description.clone());
        if let Some(rules) = &mut agent.tools {
            *rules = names.resolve_allow_rules(rules);
        }
        if let Some(rules) = &mut agent.disallowed_tools {
            *rules = names.resolve_guard_rules("agents", rules)?;
        }
    }
    let mut managed_settings = options.managed_settings.clone();
    if let Some(settings) = &mut managed_settings {
        names.resolve_in_settings("managed_settings", settings)?;
    }
    let hooks = Some(hook_registrations(options)?).filter(|hooks| !hooks.is_empty());
    let fields = [
        ("subtype", json!("initialize")),
        ("systemPrompt", json!(system_prompt.map(|prompt| [prompt]))),
        ("appendSystemPrompt", json!(appended)),
        ("jsonSchema", json!(schema.map(|schema| schema.for_cli()))),
        ("agents", json!(agents)),
        ("hooks", json!(hooks)),
        ("sdkMcpServers", json!((!tools.is_empty()).then(|| tools.keys().collect::<Vec<_>>()))),
        ("managedSettings", json!(managed_settings)),
        ("skills", json!(options.skills)),
        ("toolAliases", json!(options.tool_aliases)),
        ("planModeInstructions", json!(options.plan_mode_instructions)),
        ("promptSuggestions", json!(options.prompt_suggestions)),
        ("agentProgressSummaries", json!(options.agent_progress_summaries)),
        ("perTaskStopAffordance", json!(options.per_task_stop_affordance)),
        ("askWhenAutoModeCannotCheck", json!(options.ask_when_auto_mode_cannot_check)),
    ];
    Ok(fields
        .into_iter()
        .filter(|(_, value)| !value.is_null())
        .map(|(name, value)| (name.into(), value))
        .collect())
}

pub(super) fn read_prompt(file: &Path) -> std::io::Result<String> {
    let text = std::fs::read_to_string(file)?;
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

/// The hook callbacks by event, as the CLI takes them. A callback's id is its index in `hook_callbacks`.
pub(super) fn hook_registrations(options: &Options) -> Result<BTreeMap<String, Vec<Value>>> {
    let names = ToolNames::of(options);
    let mut registrations = BTreeMap::<_, Vec<_>>::new();
    if options.session_store.is_some() {
        // This hook asks the host before every tool, even one that a rule allows. `driver/gate.rs` answers it.
        let gate = json!({"hookCallbackIds": ["store"], "timeout": 1_000_000, "onFailure": "block"});
        registrations.insert(word(&HookEvent::PreToolUse), vec![gate]);
    }
    for (index, hook) in options.hook_callbacks.iter().flatten().enumerate() {
        let event = word(&hook.event);
        // The CLI's timeout is a little longer than Towline's, so that a slow hook ends the turn like any other failure.
        let cli_timeout = hook.limit().as_secs().min(1_000_000) + 10;
        let mut entry = json!({"hookCallbackIds": [index.to_string()], "timeout": cli_timeout});
        if let Some(matcher) = &hook.matcher {
            entry["matcher"] = names.resolve_matcher("hook_callbacks", &event, matcher)?.into();
        }
        if hook.event == HookEvent::PreToolUse {
            entry["onFailure"] = json!("block");
        }
        registrations.entry(event).or_default().push(entry);
    }
    Ok(registrations)
}

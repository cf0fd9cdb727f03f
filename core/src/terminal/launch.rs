//! Builds the interactive CLI's command line, environment and settings from the options.

use std::{ffi::OsStr, path::Path};

use serde_json::{Value, json};

use super::channel::HookChannel;
use crate::{
    driver::Start,
    launch::{Ambient, Config, Launch, origin_args, validate},
    types::*,
};

/// The flags of the headless protocol, which are removed. `--settings` is replaced by the terminal's own file.
const HEADLESS_FLAGS: &[&str] = &[
    "--output-format",
    "--input-format",
    "--print",
    "--verbose",
    "--include-partial-messages",
    "--include-hook-events",
    "--forward-subagent-text",
    "--permission-prompt-tool",
    "--settings",
];
/// Environment variables that describe the host's terminal, and so do not apply to the new one.
const HOST_TERMINAL_VARS: &[&str] = &["COLUMNS", "LINES", "STY", "TERM", "TERM_PROGRAM", "TMUX", "TMUX_PANE"];
/// The hook events that the terminal needs, and whether the CLI must wait for the host at each.
const HOOKS: &[(&str, bool)] = &[
    ("SessionStart", false),
    ("UserPromptSubmit", true),
    ("PreToolUse", true),
    ("PermissionRequest", true),
    ("PostToolBatch", false),
    ("SubagentStop", false),
    ("Stop", false),
    ("StopFailure", false),
];
/// The hooks' timeout. It is long because a person may take days to answer.
const HOOK_TIMEOUT_SECS: u64 = 1_000_000;

pub(super) struct Plan {
    pub start: Start,
    pub args: Vec<String>,
}

pub(super) fn plan(options: &Options, terminal: &TerminalOptions, channel: &HookChannel) -> Result<Plan> {
    let ambient = Ambient::capture();
    validate(options, Some(&ambient))?;
    let mut launch = Launch::new(options, &ambient)?;
    let live = Config::new(options.clone()).live()?;
    launch.args.retain(|arg| !HEADLESS_FLAGS.contains(&arg.split('=').next().unwrap_or_default()));
    set_terminal_env(&mut launch, options, channel);
    let mut settings = user_settings(&launch, options)?;
    for addition in [json!(live.flag_settings), hook_settings(options, terminal, channel)] {
        merge(&mut settings, addition)
            .map_err(|key| Error::invalid(settings_option(options), format!("{key} has the wrong type")))?;
    }

    let text = |value: &Value| value.as_str().map(str::to_owned);
    let servers = (!live.mcp_servers.is_empty()).then(|| json!({"mcpServers": live.mcp_servers}).to_string());
    let mut start = Start { launch, live, origin: origin_args(options), spending_cap: None };
    if start.resumes() && options.has_system_prompt() {
        start.ignore_recorded_prompt(options);
    }
    let start = start.resumed_id().and_then(|id| start.with_recorded_prompt(id, options)).unwrap_or(start);
    let request = json!(start.launch.initialize);
    // These may be secret or large, so they stay out of argv.
    let files = [
        ("settings", Some(settings.to_string())),
        ("mcp-config", servers),
        ("system-prompt-file", text(&request["systemPrompt"][0])),
        ("append-system-prompt-file", text(&request["appendSystemPrompt"])),
    ];
    let mut args = start.args();
    for (flag, content) in files {
        let Some(content) = content else { continue };
        let path = channel.store(flag, &content).map_err(private_file_error)?;
        args.push(format!("--{flag}={}", path.display()));
    }
    Ok(Plan { start, args })
}

fn set_terminal_env(launch: &mut Launch, options: &Options, channel: &HookChannel) {
    for name in HOST_TERMINAL_VARS {
        if !options.env.as_ref().is_some_and(|env| env.contains_key(*name)) {
            launch.env.remove(OsStr::new(name));
        }
    }
    launch.env.entry("TERM".into()).or_insert("xterm-256color".into());
    // The agents view moves the conversation to a background process, which this terminal cannot control.
    launch.env.insert("CLAUDE_CODE_DISABLE_AGENT_VIEW".into(), "1".into());
    if let Some(user_editor) = launch.env.insert("VISUAL".into(), channel.editor().into()) {
        launch.env.entry("TOWLINE_VISUAL".into()).or_insert(user_editor);
    }
}

/// The settings that the caller gave, either inline or in a file.
fn user_settings(launch: &Launch, options: &Options) -> Result<Value> {
    let settings = match &options.settings_file {
        Some(file) => read_settings(&launch.cwd.join(file))?,
        None => json!(launch.settings.clone().unwrap_or_default()),
    };
    if settings["disableAllHooks"] == true {
        let problem = "a terminal needs hooks, which disableAllHooks switches off";
        return Err(Error::invalid(settings_option(options), problem));
    }
    Ok(settings)
}

/// The name of the option that an error in the settings refers to.
fn settings_option(options: &Options) -> &'static str {
    if options.settings_file.is_some() { "settings_file" } else { "settings" }
}

pub(super) fn private_file_error(cause: std::io::Error) -> Error {
    Error::execution(format!("cannot write a terminal's private files: {cause}"))
}

fn read_settings(file: &Path) -> Result<Value> {
    let invalid = |cause: String| Error::invalid("settings_file", format!("{}: {cause}", file.display()));
    let text = std::fs::read_to_string(file).map_err(|cause| invalid(cause.to_string()))?;
    let settings = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
    let settings = settings.map_err(|cause| invalid(cause.to_string()))?;
    if settings.is_object() { Ok(settings) } else { Err(invalid("it is not a JSON object".into())) }
}

/// The settings that install the hooks. The key of one of the terminal's own hooks is the event's name, and the key of
/// a callback is its index in `hook_callbacks`.
fn hook_settings(options: &Options, terminal: &TerminalOptions, channel: &HookChannel) -> Value {
    let own = HOOKS.iter().map(|(event, waits)| ((*event).to_owned(), None, channel.command(event, *waits)));
    let callbacks = options.hook_callbacks.iter().flatten().enumerate().map(|(index, hook)| {
        (word(&hook.event), hook.matcher.clone(), channel.command(&index.to_string(), true))
    });
    let mut hooks = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (event, matcher, command) in own.chain(callbacks) {
        let mut entry =
            json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_TIMEOUT_SECS}]});
        if event == "PreToolUse" {
            entry["hooks"][0]["onFailure"] = "block".into();
        }
        if let Some(matcher) = matcher {
            entry["matcher"] = matcher.into();
        }
        hooks.entry(event).or_default().push(entry);
    }
    let mut settings = json!({"hooks": hooks});
    if on(terminal.accept_bypass) {
        settings["skipDangerousModePermissionPrompt"] = true.into();
    }
    settings
}

/// Merges objects and concatenates lists. If the types differ, the error is the path of that key.
fn merge(base: &mut Value, addition: Value) -> Result<(), String> {
    match (base, addition) {
        (Value::Object(base), Value::Object(addition)) => {
            for (key, value) in addition {
                merge(base.entry(&key).or_insert(Value::Null), value)
                    .map_err(|inner| if inner.is_empty() { key } else { format!("{key}.{inner}") })?;
            }
        }
        (Value::Array(base), Value::Array(addition)) => base.extend(addition),
        (base, addition) if base.is_null() || addition.is_boolean() => *base = addition,
        _ => return Err(String::new()),
    }
    Ok(())
}

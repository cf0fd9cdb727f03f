//! From options to the interactive CLI's command line.

use std::{ffi::OsStr, path::Path};

use serde_json::{Value, json};

use super::channel::Channel;
use crate::{
    driver::Start,
    launch::{Ambient, Config, Launch, origin_args, validate},
    types::*,
};

/// What a launch holds for the headless protocol. The settings go into a file of the terminal's own.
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
/// These describe the host's own terminal.
const HOST_TERMINAL: &[&str] = &["COLUMNS", "LINES", "STY", "TERM", "TERM_PROGRAM", "TMUX", "TMUX_PANE"];
/// The events that the terminal needs, and whether the CLI waits for it at each.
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
/// In seconds. A person may take days to answer.
const HOOK_LIMIT: u64 = 1_000_000;

pub(super) struct Plan {
    pub start: Start,
    pub args: Vec<String>,
}

pub(super) fn plan(options: &Options, terminal: &TerminalOptions, channel: &Channel) -> Result<Plan> {
    let ambient = Ambient::capture();
    validate(options, Some(&ambient))?;
    let (mut launch, live) = (Launch::new(options, &ambient)?, Config::new(options.clone()).live()?);
    launch.args.retain(|arg| !HEADLESS_FLAGS.contains(&arg.split('=').next().unwrap_or_default()));
    for name in HOST_TERMINAL {
        if !options.env.as_ref().is_some_and(|env| env.contains_key(*name)) {
            launch.env.remove(OsStr::new(name));
        }
    }
    launch.env.entry("TERM".into()).or_insert("xterm-256color".into());
    // The agents view moves the conversation to a background process, out of this terminal's reach.
    launch.env.insert("CLAUDE_CODE_DISABLE_AGENT_VIEW".into(), "1".into());
    if let Some(own) = launch.env.insert("VISUAL".into(), channel.editor().into()) {
        launch.env.entry("TOWLINE_VISUAL".into()).or_insert(own);
    }

    let mut settings = match &options.settings_file {
        Some(file) => read_settings(&launch.cwd.join(file))?,
        None => json!(launch.settings.clone().unwrap_or_default()),
    };
    let field = if options.settings_file.is_some() { "settings_file" } else { "settings" };
    if settings["disableAllHooks"] == true {
        return Err(Error::invalid(field, "a terminal needs hooks, which disableAllHooks switches off"));
    }
    for addition in [json!(live.flag_settings), own_settings(options, terminal, channel)] {
        merge(&mut settings, addition)
            .map_err(|key| Error::invalid(field, format!("{key} has the wrong type")))?;
    }

    let text = |value: &Value| value.as_str().map(str::to_owned);
    let request = json!(launch.initialize);
    let servers = (!live.mcp_servers.is_empty()).then(|| json!({"mcpServers": live.mcp_servers}).to_string());
    // These may be secret or large, so they stay out of argv.
    let files = [
        ("settings", Some(settings.to_string())),
        ("mcp-config", servers),
        ("system-prompt-file", text(&request["systemPrompt"][0])),
        ("append-system-prompt-file", text(&request["appendSystemPrompt"])),
    ];
    let start = Start { launch, live, origin: origin_args(options), spending_cap: None };
    let mut args = start.args();
    for (flag, content) in files.into_iter().filter_map(|(flag, content)| Some((flag, content?))) {
        let path = channel.store(flag, &content).map_err(no_private_files)?;
        args.push(format!("--{flag}={}", path.display()));
    }
    Ok(Plan { start, args })
}

pub(super) fn no_private_files(cause: std::io::Error) -> Error {
    Error::execution(format!("cannot write a terminal's private files: {cause}"))
}

fn read_settings(file: &Path) -> Result<Value> {
    let invalid = |cause: String| Error::invalid("settings_file", format!("{}: {cause}", file.display()));
    let text = std::fs::read_to_string(file).map_err(|cause| invalid(cause.to_string()))?;
    let settings = serde_json::from_str::<Value>(text.trim_start_matches('\u{feff}'));
    let settings = settings.map_err(|cause| invalid(cause.to_string()))?;
    if settings.is_object() { Ok(settings) } else { Err(invalid("it is not a JSON object".into())) }
}

/// The key of a terminal's own hook is the event's name. That of a callback is its place in `hook_callbacks`.
fn own_settings(options: &Options, terminal: &TerminalOptions, channel: &Channel) -> Value {
    let own = HOOKS.iter().map(|(event, waits)| ((*event).to_owned(), None, channel.command(event, *waits)));
    let callbacks = options.hook_callbacks.iter().flatten().enumerate().map(|(index, hook)| {
        (word(&hook.event), hook.matcher.clone(), channel.command(&index.to_string(), true))
    });
    let mut hooks = std::collections::BTreeMap::<_, Vec<_>>::new();
    for (event, matcher, command) in own.chain(callbacks) {
        let mut entry = json!({"hooks": [{"type": "command", "command": command, "timeout": HOOK_LIMIT}]});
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

/// Joins objects and lists. The error is the key at which their types differ.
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

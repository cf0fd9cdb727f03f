//! The checks of options that need no process. An option that could not take effect is an error.

use std::{collections::HashSet, io::ErrorKind, path::Path, time::Duration};

use serde::Deserialize;
use serde_json::json;

use super::{Ambient, ToolNames, read_settings_file};
use crate::{telemetry::Traceparent, types::*};

const EXCLUSIVE_PAIRS: &[(&str, &str)] = &[
    ("system_prompt", "system_prompt_file"),
    ("append_system_prompt", "append_system_prompt_file"),
    ("settings", "settings_file"),
    ("hooks", "settings_file"),
    ("sandbox", "settings_file"),
    ("resume", "from_pr"),
    ("session_key", "resume"),
    ("session_key", "from_pr"),
    ("session_key", "session_id"),
    ("can_use_tool", "permission_prompt_tool"),
    ("command_prefix", "spawn"),
    ("session_store", "command_prefix"),
    ("session_store", "spawn"),
    ("session_store", "executor"),
    ("session_store", "from_pr"),
];
/// Flags that would break the protocol.
const RESERVED_FLAGS: &[&str] = &[
    "input-format",
    "output-format",
    "print",
    "verbose",
    "await-claim",
    "await-initialize",
    "initialize-fields",
];

fn refuse_if(condition: bool, field: &str, problem: impl std::fmt::Display) -> Result<()> {
    if condition { Err(Error::invalid(field, problem)) } else { Ok(()) }
}

/// Refuses the first option that is set and has one of these scopes.
fn refuse_scopes(options: &Options, scopes: &[OptionScope], problem: &str) -> Result<()> {
    match options.properties().iter().find(|option| scopes.contains(&option.scope)) {
        Some(option) => Err(Error::invalid(option.name, problem)),
        None => Ok(()),
    }
}

/// For the options of a call, a session or a chat.
pub(crate) fn validate_call(options: &Options) -> Result<()> {
    refuse_scopes(options, &[OptionScope::Client], "is shared by all calls, so set it on the client")
}

/// For the options of one turn of a session or a chat.
pub(crate) fn validate_turn(options: &Options) -> Result<()> {
    validate_call(options)?;
    let scopes = [OptionScope::Origin, OptionScope::Conversation];
    refuse_scopes(options, &scopes, "belongs to the conversation, so set it on the session")
}

/// For the options of a message that joins a running turn, once they have passed `validate_turn`.
pub(crate) fn validate_steering(options: &Options) -> Result<()> {
    refuse_scopes(options, &[OptionScope::Turn], "cannot change in a running turn; queue the message instead")
}

/// For merged options. With `ambient`, paths are checked too.
pub(crate) fn validate(options: &Options, ambient: Option<&Ambient>) -> Result<()> {
    check_values(options)?;
    check_contradictions(options)?;
    check_extensions(options)?;
    match ambient {
        Some(ambient) if !options.runs_elsewhere() && options.executor.is_none() => {
            check_paths(options, ambient)
        }
        _ => Ok(()),
    }
}

fn check_values(options: &Options) -> Result<()> {
    if options.traceparent.as_deref().is_some_and(|text| Traceparent::parse(text).is_none()) {
        let problem = "expected a W3C trace context: `00-`, 32 and 16 hexadecimal digits, and the flags, as in \
                       00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";
        return Err(Error::invalid("traceparent", problem));
    }
    let names = [
        ("model", &options.model),
        ("fallback_model", &options.fallback_model),
        ("agent", &options.agent),
        ("resume", &options.resume),
        ("from_pr", &options.from_pr),
        ("name", &options.name),
        ("permission_prompt_tool", &options.permission_prompt_tool),
    ];
    for (field, name) in names {
        refuse_if(name.as_ref().is_some_and(|name| name.trim().is_empty()), field, "is empty")?;
        refuse_if(name.as_ref().is_some_and(|name| name.contains('\0')), field, "holds a NUL character")?;
    }
    refuse_if(options.session_key.as_ref().is_some_and(String::is_empty), "session_key", "is empty")?;
    let amounts = [
        ("max_turns", options.max_turns.map(f64::from)),
        ("task_budget", options.task_budget.map(f64::from)),
        ("max_processes", options.max_processes.map(f64::from)),
        ("max_budget", options.max_budget),
        ("budget", options.budget),
        ("timeout", options.timeout.as_ref().map(Duration::as_secs_f64)),
        ("startup_timeout", options.startup_timeout.as_ref().map(Duration::as_secs_f64)),
        ("claim_timeout", options.claim_timeout.as_ref().map(Duration::as_secs_f64)),
        ("stall_timeout", options.stall_timeout.as_ref().map(Duration::as_secs_f64)),
    ];
    for (field, amount) in amounts {
        refuse_if(
            amount.is_some_and(|amount| !amount.is_finite() || amount <= 0.0),
            field,
            "must be more than zero",
        )?;
    }
    refuse_if(
        options.autocompact.is_some_and(|tokens| tokens < 100_000),
        "autocompact",
        "must be at least 100000",
    )?;
    let ids = [
        ("session_id", &options.session_id),
        ("resume_session_at", &options.resume_session_at),
        ("resume_drops_turn", &options.resume_drops_turn),
    ];
    for (field, id) in ids {
        refuse_if(id.as_ref().is_some_and(|id| !id::is_valid_session_id(id)), field, "is not a UUID")?;
    }
    refuse_if(options.command_prefix.as_ref().is_some_and(Vec::is_empty), "command_prefix", "is empty")?;
    for (name, value) in options.env.iter().flatten() {
        let is_invalid =
            name.is_empty() || name.contains(['=', '\0']) || value.as_ref().is_some_and(|v| v.contains('\0'));
        refuse_if(is_invalid, "env", format!("{name:?} cannot be an environment variable"))?;
    }
    for flag in options.extra_args.iter().flatten().map(|(flag, _)| flag.trim_start_matches('-')) {
        refuse_if(
            flag.is_empty() || flag.contains([' ', '=']),
            "extra_args",
            format!("{flag:?} is not a flag's name"),
        )?;
        refuse_if(RESERVED_FLAGS.contains(&flag), "extra_args", format!("Towline sets --{flag} itself"))?;
    }
    for (field, rules) in
        [("allowed_tools", &options.allowed_tools), ("disallowed_tools", &options.disallowed_tools)]
    {
        for rule in rules.iter().flatten() {
            let is_malformed =
                rule.trim().is_empty() || rule.contains('(') != rule.ends_with(')') || rule.starts_with('(');
            refuse_if(
                is_malformed,
                field,
                format!("{rule:?} is not a rule such as \"Read\" or \"Bash(npm test)\""),
            )?;
        }
    }
    Ok(())
}

fn check_contradictions(options: &Options) -> Result<()> {
    let set = options.set_fields();
    for (first, second) in EXCLUSIVE_PAIRS {
        refuse_if(
            set.contains(first) && set.contains(second),
            first,
            format!("cannot be used with `{second}`"),
        )?;
    }
    let names_conversation = options.resume.is_some() || options.from_pr.is_some();
    let resumes = options.resumes();
    let bypasses = options.bypasses();
    let never_asks = bypasses || options.mode() == Some(PermissionMode::DontAsk);
    let hermetic = options.hermetic_scope().is_some();
    let replaces_prompt = options.system_prompt.is_some() || options.system_prompt_file.is_some();
    let in_settings =
        |key: &str| options.settings.as_ref().is_some_and(|settings| settings.contains_key(key));
    let thinking_budget =
        options.thinking.as_ref().and_then(|thinking| Some((thinking.budget_tokens?, thinking.r#type)));
    let hooks = options.command_hooks_option();
    let is_stored = options.session_store.is_some();
    let resumes_by_name = options.resume.is_some() && options.resumed_id().is_none();
    let needs_own_conversation =
        on(options.continue_session) || on(options.fork) || on(options.no_session_persistence);
    let conflicts = [
        (
            options.session_key.is_some() && needs_own_conversation,
            "session_key",
            "cannot be used with `continue_session`, `fork` or `no_session_persistence`",
        ),
        (
            is_stored && on(options.no_session_persistence),
            "session_store",
            "contradicts `no_session_persistence`",
        ),
        (
            is_stored && on(options.continue_session),
            "continue_session",
            "knows only this machine; use `resume` with `session_store`",
        ),
        (!is_stored && options.turn_key.is_some(), "turn_key", "needs a `session_store`"),
        (is_stored && resumes_by_name, "resume", "must be an id when there is a `session_store`"),
        (
            names_conversation && on(options.continue_session),
            "continue_session",
            "cannot be used with `resume` or `from_pr`",
        ),
        (on(options.fork) && !resumes, "fork", "needs `resume` or `continue_session`"),
        (
            options.session_id.is_some() && resumes && !on(options.fork),
            "session_id",
            "needs `fork` when resuming",
        ),
        (
            options.resume_session_at.is_some() && options.resume.is_none(),
            "resume_session_at",
            "needs `resume`",
        ),
        (
            options.resume_drops_turn.is_some() && options.resume_session_at.is_none(),
            "resume_drops_turn",
            "needs `resume_session_at`",
        ),
        (
            options.permission_mode.is_some() && options.mode() != options.permission_mode,
            "dangerously_skip_permissions",
            "contradicts `permission_mode`",
        ),
        (bypasses && on(options.restricted), "restricted", "does not allow bypassing permissions"),
        (
            options.can_use_tool.is_some()
                && (never_asks || options.permission_prompts == Some(PermissionPrompts::Nobody)),
            "can_use_tool",
            "would never be asked under this `permission_mode` or `permission_prompts`; a PreToolUse hook sees every call",
        ),
        (hermetic && options.setting_sources.is_some(), "hermetic", "cannot be used with `setting_sources`"),
        (
            options.hermetic_scope() == Some(HermeticScope::Folder) && options.runs_elsewhere(),
            "hermetic",
            "\"folder\" reads CLAUDE.md on this machine, so it cannot be used with `command_prefix` or a custom spawn",
        ),
        (
            replaces_prompt && on(options.exclude_dynamic_sections),
            "exclude_dynamic_sections",
            "needs the default system prompt",
        ),
        (options.sandbox.is_some() && in_settings("sandbox"), "sandbox", "is also given in `settings`"),
        (hooks.is_some() && on(options.bare), hooks.unwrap_or_default(), "hooks would not run with `bare`"),
        (
            hooks.is_some() && on(options.safe_mode),
            hooks.unwrap_or_default(),
            "hooks would not run with `safe_mode`",
        ),
        (
            options.model.is_some() && options.model == options.fallback_model,
            "fallback_model",
            "is the same as `model`",
        ),
        (
            thinking_budget.is_some_and(|(tokens, mode)| mode != ThinkingMode::Enabled || tokens < 1024),
            "thinking",
            "a budget needs the type \"enabled\" and at least 1024 tokens",
        ),
    ];
    for (is_found, field, problem) in conflicts {
        refuse_if(is_found, field, problem)?;
    }
    Ok(())
}

fn check_extensions(options: &Options) -> Result<()> {
    for event in options.hooks.iter().flatten().map(|(event, _)| event) {
        refuse_if(
            HookEvent::deserialize(json!(event)).is_err(),
            "hooks",
            format!("{event:?} is not a hook event"),
        )?;
    }
    for (name, server) in options.mcp_servers.iter().flatten() {
        server.to_config(name)?;
    }
    for plugin in options.plugins.iter().flatten() {
        let source = if plugin.url.is_some() { PluginSource::Url } else { PluginSource::Local };
        let is_ambiguous =
            plugin.path.is_some() == plugin.url.is_some() || plugin.r#type.is_some_and(|kind| kind != source);
        refuse_if(is_ambiguous, "plugins", "each needs either a path or a url")?;
    }
    let is_name = |name: &str| {
        (1..=64).contains(&name.len())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '-')
    };
    // These fail on a misspelt tool name. Their results are not needed yet.
    super::settings::from_options(options)?;
    super::initialize::hook_registrations(options)?;
    super::args::deny_rules(options)?;
    let mut seen = HashSet::new();
    for (server, tool) in options.host_tools() {
        let name = &tool.name;
        let rule = "must be 1 to 64 letters, digits, dashes or underscores";
        refuse_if(!is_name(name), "functions", format!("the name {name:?} {rule}"))?;
        refuse_if(!is_name(server), "mcp_servers", format!("the name {server:?} {rule}"))?;
        refuse_if(!seen.insert((server, name)), "functions", format!("two tools are called {name:?}"))?;
        let takes_object = tool.input_schema.get("type").is_none_or(|kind| kind == "object");
        refuse_if(!takes_object, "functions", format!("the arguments of {name:?} must be an object"))?;
        let is_name_taken = options.mcp_servers.as_ref().is_some_and(|servers| servers.contains_key(server));
        refuse_if(
            is_name_taken,
            "mcp_servers",
            format!("{server:?} is also the name of an in-process server"),
        )?;
    }
    Ok(())
}

fn check_paths(options: &Options, ambient: &Ambient) -> Result<()> {
    let cwd = ambient.directory(options);
    let check = |field: &str, path: &Path, exists: fn(&Path) -> bool, kind: &str| {
        let whole = cwd.join(path);
        if exists(&whole) {
            return Ok(());
        }
        let problem = match whole.join(".").metadata() {
            Err(cause) if cause.kind() == ErrorKind::PermissionDenied => {
                "cannot be reached: permission denied"
            }
            _ => &format!("is not {kind}"),
        };
        Err(Error::invalid(field, format!("{} {problem}", path.display())))
    };
    // With the dot, a directory that may not be entered fails too.
    check("cwd", &cwd, |path| path.join(".").is_dir(), "a directory")?;
    for path in options.additional_dirs.iter().flatten() {
        check("additional_dirs", path, Path::is_dir, "a directory")?;
    }
    for path in options.mcp_config.iter().flat_map(Paths::as_slice) {
        check("mcp_config", path, Path::is_file, "a file")?;
    }
    for path in options.plugins.iter().flatten().filter_map(|plugin| plugin.path.as_ref()) {
        check("plugins", path, Path::exists, "a directory or a zip file")?;
    }
    if let Some(path) = &options.project_config_root {
        check("project_config_root", path, Path::is_dir, "a directory")?;
    }
    if let Some(path) = &options.settings_file {
        check("settings_file", path, Path::is_file, "a file")?;
        // The CLI reads the file itself, so this only checks the spelling of its guards.
        let mut settings = read_settings_file(&cwd.join(path));
        ToolNames::of(options).resolve_in_settings("settings_file", &mut settings)?;
    }
    Ok(())
}

//! The command line. Every value is joined to its flag, so one that starts with a dash stays a value.

use std::{fmt::Display, path::Path};

use super::{hermetic, rules::ToolNames};
use crate::types::*;

#[derive(Default)]
pub(super) struct Args(pub Vec<String>);

impl Args {
    /// Writes a flag that has no value, if it is on.
    pub fn switch(&mut self, flag: &str, enabled: Option<bool>) -> &mut Self {
        if on(enabled) {
            self.0.push(format!("--{flag}"));
        }
        self
    }

    /// Writes the flag once for each value.
    pub fn values(&mut self, flag: &str, values: impl IntoIterator<Item = impl Display>) -> &mut Self {
        self.0.extend(values.into_iter().map(|value| format!("--{flag}={value}")));
        self
    }

    fn paths(&mut self, flag: &str, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> &mut Self {
        self.values(flag, paths.into_iter().map(|path| path.as_ref().display().to_string()))
    }
}

pub(crate) fn deny_rules(options: &Options) -> Result<Vec<String>> {
    let rules = options.disallowed_tools.as_deref().unwrap_or_default();
    ToolNames::of(options).resolve_guard_rules("disallowed_tools", rules)
}

/// The flags that stay the same for every process of a conversation.
pub(super) fn fixed_args(options: &Options) -> Result<Vec<String>> {
    let hermetic = options.hermetic_scope();
    let sources = options.setting_sources.clone().or(hermetic.map(hermetic::setting_sources));
    let prompt_tool =
        options.can_use_tool.as_ref().map(|_| "stdio").or(options.permission_prompt_tool.as_deref());

    // In its minimal mode, the CLI records the prompt for a resume only if it is told to.
    let must_ask_for_record = on(options.bare) && options.has_system_prompt();
    let records_prompt = options.system_prompt_snapshot.or(must_ask_for_record.then_some(true));

    let mut args = Args::default();
    args.values("output-format", ["stream-json"])
        .values("input-format", ["stream-json"])
        .switch("print", Some(true))
        .switch("verbose", Some(true))
        .switch("include-partial-messages", options.include_partial_messages.or(Some(true)))
        // These lines are the only ones that say why a command hook stopped a turn.
        .switch("include-hook-events", Some(true))
        // A timeline needs these lines, and may be asked for after the start. They are not streamed, so they cost little.
        .switch("forward-subagent-text", Some(true))
        .switch("replay-user-messages", options.replay_user_messages)
        .values("fallback-model", &options.fallback_model)
        .values("effort", options.effort_level.as_ref().map(word))
        .values("betas", options.betas.iter().flatten())
        .values("autocompact", options.autocompact)
        .values("system-prompt-snapshot", records_prompt.map(|keep| if keep { "on" } else { "off" }))
        .switch("exclude-dynamic-system-prompt-sections", options.exclude_dynamic_sections)
        .values("tools", options.tools.as_ref().map(|tools| tools.join(",")))
        .values("allowedTools", ToolNames::of(options).allow_rules(options))
        .values("disallowedTools", deny_rules(options)?)
        .switch("allow-dangerously-skip-permissions", options.allow_dangerously_skip_permissions)
        .values("permission-prompt-tool", prompt_tool)
        .values("permission-prompts", options.permission_prompts.as_ref().map(word))
        .paths("add-dir", options.additional_dirs.iter().flatten())
        .switch("restricted", options.restricted)
        .switch("brief", options.brief)
        .switch("chrome", options.chrome)
        .switch("no-chrome", options.chrome.map(|chrome| !chrome))
        .switch("ide", options.ide)
        .paths("mcp-config", options.mcp_config.iter().flat_map(Paths::as_slice))
        .switch("strict-mcp-config", options.strict_mcp_config.or(Some(hermetic.is_some())))
        .values("agent", &options.agent)
        .switch("disable-slash-commands", options.disable_slash_commands)
        .paths("settings", &options.settings_file)
        .switch("managed-settings-in-initialize", Some(options.managed_settings.is_some()))
        .values(
            "setting-sources",
            sources.map(|sources| sources.iter().map(word).collect::<Vec<_>>().join(",")),
        )
        .paths("project-config-root", &options.project_config_root)
        .switch("bare", options.bare)
        .switch("safe-mode", options.safe_mode)
        .switch("allow-account-switch", options.allow_account_switch)
        .switch("no-session-persistence", options.no_session_persistence)
        .values("max-turns", options.max_turns)
        .values("task-budget", options.task_budget)
        .switch("debug", options.debug.filter(|_| options.debug_filter.is_none()))
        .values("debug", &options.debug_filter)
        .paths("debug-file", &options.debug_file);
    for plugin in options.plugins.iter().flatten() {
        let flag = if on(plugin.skip_mcp_discovery) { "plugin-dir-no-mcp" } else { "plugin-dir" };
        args.paths(flag, &plugin.path).values("plugin-url", &plugin.url);
    }
    for (flag, value) in options.extra_args.iter().flatten() {
        let flag = flag.trim_start_matches('-');
        args.switch(flag, Some(value.is_none())).values(flag, value);
    }
    Ok(args.0)
}

/// The flags that open a conversation for the first time. Later processes resume it by its id.
pub(crate) fn origin_args(options: &Options) -> Vec<String> {
    let mut args = Args::default();
    args.values("resume", &options.resume)
        .switch("continue", options.continue_session)
        .values("from-pr", &options.from_pr)
        .switch("fork-session", options.fork)
        .values("session-id", options.id_if_new())
        .values("resume-session-at", &options.resume_session_at)
        .values("resume-drops-turn", &options.resume_drops_turn)
        .values("name", &options.name)
        .values("file", options.files.iter().flatten());
    match &options.worktree {
        Some(Worktree::Named(name)) => args.values("worktree", [name]),
        Some(Worktree::Enabled(enabled)) => args.switch("worktree", Some(*enabled)),
        None => &mut args,
    };
    args.0
}

//! Which options a terminal takes.

use crate::{launch::validate, types::*};

/// The options that the interactive UI honours. A new option raises until it is listed here.
const HONOURED: &str = "executable cwd env inherit_env extra_args expand model fallback_model effort_level \
    thinking betas autocompact system_prompt system_prompt_file append_system_prompt append_system_prompt_file \
    system_prompt_snapshot exclude_dynamic_sections tools allowed_tools disallowed_tools permission_mode \
    dangerously_skip_permissions allow_dangerously_skip_permissions additional_dirs sandbox restricted brief \
    chrome ide question_preview_format mcp_servers mcp_config strict_mcp_config disabled_mcp_servers agent hooks \
    plugins disable_slash_commands files settings settings_file setting_sources hermetic resume continue_session \
    from_pr fork session_id name worktree timeout startup_timeout stall_timeout debug_file can_use_tool \
    hook_callbacks";
/// Flags that would switch off the terminal's hooks.
const RESERVED_FLAGS: &[&str] = &["settings", "bare", "safe-mode"];

/// The checks that need no directory.
pub(super) fn check(options: &Options) -> Result<()> {
    // Where in-process servers are entries of `mcp_servers`, that option brings this one with it.
    let has_no_servers = options.tool_servers.iter().flatten().next().is_none();
    let is_honoured = |field: &&str| {
        HONOURED.split_whitespace().any(|name| name == *field) || *field == "tool_servers" && has_no_servers
    };
    if let Some(field) = options.set_fields().into_iter().find(|field| !is_honoured(field)) {
        return Err(Error::invalid(field, "does not apply in a terminal"));
    }
    let mut flags = options.extra_args.iter().flatten().map(|(flag, _)| flag.trim_start_matches('-'));
    if let Some(flag) = flags.find(|flag| RESERVED_FLAGS.contains(flag)) {
        return Err(Error::invalid("extra_args", format!("--{flag} would switch off a terminal's hooks")));
    }
    validate(options, None)
}

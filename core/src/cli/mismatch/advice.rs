//! Suggests Towline's name for a misspelled one, or for one from an official SDK.

use heck::ToSnakeCase;

use super::wording::{Terms, closest, spell_names};

pub(crate) const UNKNOWN: &str = "is not a known name";

/// The options that hold the host's functions, which each binding takes out before serde sees them.
const CALLBACK_OPTIONS: &[&str] =
    &["can_use_tool", "hook_callbacks", "functions", "session_store", "stderr", "spawn"];

/// The official SDKs' option names in snake_case, and what to use instead of each.
const RENAMED: &[(&[&str], &str)] = &[
    (&["cli_path", "path_to_claude_code_executable"], "Use `executable`."),
    (&["output_format"], "Use `schema`, and read the result's `structured`."),
    (&["abort_controller"], "Give the controller's `signal` to the call."),
    (&["add_dirs", "additional_directories"], "Use `additional_dirs`."),
    (&["continue", "continue_conversation"], "Use `continue_session`."),
    (&["fork_session"], "Use `fork`."),
    (&["max_budget_usd"], "Use `max_budget`."),
    (&["effort"], "Use `effort_level`."),
    (&["max_thinking_tokens"], "Use `thinking`, with its `budget_tokens`."),
    (&["permission_prompt_tool_name"], "Use `permission_prompt_tool`."),
    (&["persist_session"], "Use `no_session_persistence`, which is its opposite."),
    (&["verbatim_prompts"], "Prompts are plain text unless `expand` is set."),
    (&["wait_for_background_agents"], "Use `wait_for_subagents`."),
    (&["title"], "Use `name`."),
    (&["tool_config"], "Use `question_preview_format`."),
    (&["debug_stderr"], "Use `stderr`."),
    (&["spawn_claude_code_process", "transport"], "Use `spawn`."),
    (&["executable_args", "user"], "Start the CLI through `command_prefix` or `spawn`."),
    (&["on_elicitation"], "Use a chat, and answer its `elicitation` events."),
    (&["max_buffer_size"], "Leave it out: long lines need no setting."),
    (&["options"], "Give each option by its own name."),
];

/// The same for the keys of a permission's answer and of an MCP server.
const RENAMED_KEYS: &[(&[&str], &str)] = &[
    (&["updated_permissions"], "Use `grant`."),
    (&["instance"], "Make an in-process server with Towline's own `create_sdk_mcp_server`."),
];

/// Options that have the same name in the official SDKs, but take different values there.
const OTHER_FORM: &[(&str, &str)] = &[
    ("hooks", "`hooks` holds shell commands. Functions go in `hook_callbacks`."),
    ("tools", "`tools` names built-in tools. Your own functions go in `functions`."),
    ("allowed_tools", "`allowed_tools` holds names and rules. Your own functions go in `functions`."),
    ("settings", "A file's path goes in `settings_file`."),
    (
        "system_prompt",
        "To add to Claude Code's own prompt, use `append_system_prompt`. For a file, use `system_prompt_file`.",
    ),
];

/// The message for an unknown name. `known` lists the names that are accepted there.
pub(super) fn for_unknown_name(given: &str, known: &[&str], terms: &Terms) -> String {
    let is_option = known.contains(&"max_processes");
    let (renamed, also_known) = if is_option { (RENAMED, CALLBACK_OPTIONS) } else { (RENAMED_KEYS, &[][..]) };
    let snake = given.to_snake_case();
    if let Some((_, advice)) = renamed.iter().find(|(theirs, _)| theirs.contains(&snake.as_str())) {
        return format!("{UNKNOWN}. {}", spell_names(advice, terms.spell));
    }
    // The given name is never suggested. It can be a callback option in a place that does not accept functions.
    let others = known.iter().chain(also_known).copied().filter(|name| (terms.spell)(name) != given);
    suggest(given, others, terms.spell).unwrap_or(UNKNOWN.into())
}

/// The message for an unknown name that is close to one of the `known` ones.
pub(crate) fn suggest<'a>(
    given: &str,
    known: impl Iterator<Item = &'a str>,
    spell: impl Fn(&str) -> String,
) -> Option<String> {
    Some(format!("{UNKNOWN}. Did you mean `{}`?", spell(closest(given, known)?)))
}

/// Advice for a wrong value at `path`, if the official SDKs accept another form for that option.
pub(super) fn for_wrong_form(path: &str) -> Option<&'static str> {
    let option = path.split(['.', '[']).next()?.to_snake_case();
    OTHER_FORM.iter().find(|(name, _)| *name == option).map(|(_, advice)| *advice)
}

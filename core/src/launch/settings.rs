//! The settings that a process starts with.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Launch, rules::ToolNames};
use crate::types::{merge::Accumulate, *};

/// `settings`, with `hooks` and `sandbox` folded in.
pub(super) fn from_options(options: &Options) -> Result<JsonObject> {
    let names = ToolNames::of(options);
    let mut settings = options.settings.clone().unwrap_or_default();
    names.resolve_in_settings("settings", &mut settings)?;
    if let Some(mut hooks) = options.hooks.clone() {
        for command in hooks.values_mut().flatten().flat_map(|matcher| &mut matcher.hooks) {
            command.r#type.get_or_insert("command".into());
        }
        let mut combined = JsonObject::from_iter([("hooks".into(), json!(hooks))]);
        names.resolve_in_settings("hooks", &mut combined)?;
        combined.add(&settings);
        settings = combined;
    }
    if let Some(mut sandbox) = options.sandbox.clone() {
        if on(sandbox.enabled) {
            sandbox.fail_if_unavailable.get_or_insert(true);
        }
        settings.insert("sandbox".into(), json!(sandbox));
    }
    Ok(settings)
}

/// The settings files that the CLI would read for the user and the project, whether or not they exist.
pub(crate) fn settings_files(launch: &Launch) -> Vec<PathBuf> {
    let mut files = Vec::from_iter(launch.config_dir().map(|directory| directory.join("settings.json")));
    for directory in dunce::canonicalize(&launch.cwd).unwrap_or_default().ancestors() {
        files.push(directory.join(".claude/settings.json"));
        files.push(directory.join(".claude/settings.local.json"));
    }
    files
}

/// A file that is missing or is not a JSON object has no settings.
pub(crate) fn read_settings_file(path: &Path) -> JsonObject {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// Makes the option `env` outrank the `env` of settings files, which the CLI applies over its real environment.
///
/// All the option's variables become flag settings once the process runs. Those that a file also sets go into the
/// starting settings as well, because hooks, MCP servers and the first connection to the API come before that.
pub(super) fn give_env_precedence(launch: &mut Launch, options: &Options) {
    let Some(env) = options.env.as_ref().filter(|env| !env.is_empty()) else { return };
    let mut files = Vec::new();
    if !options.runs_elsewhere() {
        files = settings_files(launch);
        files.extend(options.settings_file.as_ref().map(|file| launch.cwd.join(file)));
    }
    let mut other_settings: Vec<_> = files.iter().map(|file| read_settings_file(file)).collect();
    other_settings.extend(launch.settings.clone());
    for (name, value) in env.iter().filter(|(name, _)| *name != "CLAUDE_CONFIG_DIR") {
        let is_set_in_settings =
            other_settings.iter().any(|settings| settings.get("env").and_then(|env| env.get(name)).is_some());
        // Settings cannot remove a variable, so one that should be removed is made empty.
        let setting = Value::from(value.as_deref().unwrap_or_default());
        if is_set_in_settings && options.settings_file.is_none() {
            let env_at_start = launch.settings.get_or_insert_default().entry("env").or_insert(json!({}));
            if let Some(env_at_start) = env_at_start.as_object_mut() {
                env_at_start.insert(name.clone(), setting.clone());
            }
        }
        // On macOS, `process` wraps the env file in one of its own, which a setting would undo.
        if is_set_in_settings || (value.is_some() && name != "CLAUDE_ENV_FILE") {
            launch.env_settings.insert(name.clone(), setting);
        }
    }
}

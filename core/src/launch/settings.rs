//! The settings that a process starts with.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::{Launch, rules::ToolNames};
use crate::types::{merge::AddsUp, *};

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

/// A file that is missing or is no JSON object has no settings.
pub(crate) fn read_settings_file(path: &Path) -> JsonObject {
    let text = std::fs::read_to_string(path).unwrap_or_default();
    serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_default()
}

/// The CLI lays the `env` of its settings over its real environment. To win, the option `env` must be a setting too.
///
/// All its variables become flag settings once the process runs. Those that a file sets today cannot wait that long,
/// because hooks, MCP servers and the first connection to the API come earlier.
pub(super) fn make_env_win(launch: &mut Launch, options: &Options) {
    let Some(env) = options.env.as_ref().filter(|env| !env.is_empty()) else { return };
    let mut files = Vec::new();
    if !options.runs_elsewhere() {
        files = settings_files(launch);
        files.extend(options.settings_file.as_ref().map(|file| launch.cwd.join(file)));
    }
    let mut rivals: Vec<_> = files.iter().map(|file| read_settings_file(file)).collect();
    rivals.extend(launch.settings.clone());
    for (name, value) in env.iter().filter(|(name, _)| *name != "CLAUDE_CONFIG_DIR") {
        let is_contested =
            rivals.iter().any(|rival| rival.get("env").and_then(|env| env.get(name)).is_some());
        // Settings cannot remove a variable, so one that must go is made empty.
        let setting = Value::from(value.as_deref().unwrap_or_default());
        if is_contested && options.settings_file.is_none() {
            let early = launch.settings.get_or_insert_default().entry("env").or_insert(json!({}));
            if let Some(early) = early.as_object_mut() {
                early.insert(name.clone(), setting.clone());
            }
        }
        // On macOS, `process` wraps the env file in one of its own, which a setting would undo.
        if is_contested || (value.is_some() && name != "CLAUDE_ENV_FILE") {
            launch.env_settings.insert(name.clone(), setting);
        }
    }
}

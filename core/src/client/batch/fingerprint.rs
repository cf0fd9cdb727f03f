//! A digest of what an answer depends on besides its prompt. A stored answer with another digest is out of date.
//!
//! Checkpoints on users' disks hold these digests, so the same options must always give the same one.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use uuid::Uuid;

use crate::{
    encoding::order::Ordered,
    launch::{Ambient, full_name},
    types::*,
};

/// The options that say how a job is run, limited or observed, and not what it is asked. Any other option counts.
const IGNORED_OPTIONS: &[&str] = &[
    "agentProgressSummaries",
    "budget",
    "claimTimeoutMs",
    "configDir",
    "debug",
    "debugFile",
    "debugFilter",
    "enableFileCheckpointing",
    "executable",
    "forwardSubagentText",
    "idleTimeoutMs",
    "includeHookEvents",
    "includePartialMessages",
    "includeRaw",
    "inheritEnv",
    "maxBudget",
    "maxProcesses",
    "maxTurns",
    "name",
    "noSessionPersistence",
    "promptSuggestions",
    "reconnectTimeoutMs",
    "replayUserMessages",
    "requireBilling",
    "retries",
    "retryAfterTools",
    "retryDelayMs",
    "retryMaxDelayMs",
    "spares",
    "stallTimeoutMs",
    "startupTimeoutMs",
    "timeoutMs",
    "traceContent",
    "traceparent",
    "useSdk",
];

#[derive(Clone, Deserialize, Serialize)]
pub(crate) struct Fingerprint {
    options: String,
    /// Absent if a file cannot be read. A pipeline may well delete the inputs that it has finished with.
    files: Option<String>,
}

impl Fingerprint {
    /// For a job's merged options. It reads files.
    pub fn new(options: &Options, ambient: &Ambient, checkpoint: &Path) -> Self {
        Self {
            options: options_digest(options, ambient, checkpoint),
            files: files_digest(options, &ambient.directory(options)),
        }
    }

    pub fn matches(&self, other: &Self) -> bool {
        let files = self.files.as_ref().zip(other.files.as_ref());
        self.options == other.options && files.is_none_or(|(own, other)| own == other)
    }
}

fn options_digest(options: &Options, ambient: &Ambient, checkpoint: &Path) -> String {
    let cwd = ambient.directory(options);
    let functions = options.host_tools().map(|(server, tool)| {
        (full_name(server, tool), json!([tool.description, Ordered::new(&tool.input_schema)]))
    });
    let mut inputs = json!({
        "options": Ordered::new(&relevant_options(options)),
        "directory": directory(options, &cwd, checkpoint),
        "functions": functions.collect::<JsonObject>(),
        "modelVariables": model_variables(options, ambient),
    });
    inputs.sort_all_objects();
    digest(inputs.to_string().as_bytes())
}

fn relevant_options(options: &Options) -> Value {
    let Ok(Value::Object(mut fields)) = serde_json::to_value(options) else { return Value::Null };
    // The directory and the variables are covered separately.
    fields.retain(|name, _| !IGNORED_OPTIONS.contains(&name.as_str()) && name != "cwd" && name != "env");
    // Variables and the definitions of servers hold keys and ports, which change while the question stays the same.
    if let Some(Value::Object(settings)) = fields.get_mut("settings") {
        settings.retain(|name, _| name != "env");
    }
    if let Some(Value::Object(servers)) = fields.get_mut("mcpServers") {
        for definition in servers.values_mut() {
            *definition = Value::Null;
        }
    }
    fields.into()
}

/// Names Claude's directory. A checkpoint that lies inside it stays valid if the two are moved together.
fn directory(options: &Options, cwd: &Path, checkpoint: &Path) -> Option<String> {
    let has_no_tools = options.tools.as_ref().is_some_and(Vec::is_empty);
    if has_no_tools && options.hermetic_scope() == Some(HermeticScope::Full) {
        return None;
    }
    if options.runs_elsewhere() {
        return options.cwd.as_ref().map(|cwd| cwd.to_string_lossy().into_owned());
    }
    let cwd = resolved(cwd);
    let checkpoint = resolved(checkpoint);
    Some(match checkpoint.strip_prefix(&cwd) {
        Ok(inside) => format!("{} levels above the checkpoint", inside.components().count()),
        Err(_) => cwd.to_string_lossy().into_owned(),
    })
}

fn resolved(path: &Path) -> PathBuf {
    dunce::canonicalize(path).unwrap_or_else(|_| path.to_owned())
}

/// The files whose contents Towline puts into the request.
fn files_digest(options: &Options, cwd: &Path) -> Option<String> {
    let attachments = options.attachments.iter().flatten().filter_map(|attachment| attachment.path.as_ref());
    let prompt_files = options.system_prompt_file.iter().chain(&options.append_system_prompt_file);
    let mut paths: Vec<_> = prompt_files.chain(attachments).map(|path| cwd.join(path)).collect();
    if options.hermetic_scope() == Some(HermeticScope::Folder) {
        paths.extend(Some(cwd.join("CLAUDE.md")).filter(|path| path.exists()));
    }
    let mut digests = String::new();
    for path in paths {
        // Reading a pipe would never end.
        if !path.is_file() {
            return None;
        }
        digests += &digest(&std::fs::read(path).ok()?);
    }
    Some(digest(digests.as_bytes()))
}

/// The variables that choose a model, such as `ANTHROPIC_MODEL`.
fn model_variables(options: &Options, ambient: &Ambient) -> JsonObject {
    let chooses_model = |name: &str| name.starts_with("ANTHROPIC_") && name.ends_with("_MODEL");
    let mut variables = JsonObject::new();
    if options.inherit_env != Some(false) {
        for (name, value) in &ambient.env {
            if let Some(name) = name.to_str().filter(|name| chooses_model(name)) {
                variables.insert(name.into(), value.to_string_lossy().into());
            }
        }
    }
    for (name, value) in options.env.iter().flatten().filter(|(name, _)| chooses_model(name)) {
        variables.insert(name.clone(), json!(value));
    }
    variables.retain(|_, value| !value.is_null());
    variables
}

fn digest(bytes: &[u8]) -> String {
    let (half, _) = Uuid::new_v5(&Uuid::NAMESPACE_OID, bytes).as_u64_pair();
    format!("{half:016x}")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(options: Value) -> String {
        let ambient = Ambient { cwd: "/project".into(), env: Default::default() };
        let options = serde_json::from_value(options).unwrap();
        Fingerprint::new(&options, &ambient, Path::new("/project/done.jsonl")).options
    }

    #[test]
    fn a_digest_never_changes() {
        let options = json!({"model": "haiku", "allowedTools": ["Read"], "thinking": {"type": "adaptive"}});
        assert_eq!(of(options), "a443781012365e9a");
    }

    #[test]
    fn each_ignored_name_is_an_option_and_changes_nothing() {
        for name in IGNORED_OPTIONS {
            let samples = [json!(true), json!(5), json!("subscription")].map(|value| json!({*name: value}));
            let is_valid = |options: &Value| serde_json::from_value::<Options>(options.clone()).is_ok();
            let options = samples.into_iter().find(is_valid).unwrap_or_else(|| panic!("{name} is no option"));
            assert_eq!(of(options), of(json!({})), "{name}");
        }
    }
}

//! The CLI's environment variables.

use std::{
    collections::BTreeMap,
    env::consts::OS,
    ffi::{OsStr, OsString},
    path::PathBuf,
};

use crate::types::{Options, on, word};

pub(crate) type Environment = BTreeMap<OsString, OsString>;

/// Without this, a resume runs a deferred call by itself, if the rules of the moment allow it.
pub(crate) const NO_DEFERRED_RESUME: &str = "CLAUDE_CODE_DISABLE_DEFERRED_TOOL_RESUME";

/// Where the oldest and the newest CLI cut a tool's description by default.
const OLDEST_DESCRIPTION_LIMIT: usize = 2048;
const NEWEST_DESCRIPTION_LIMIT: usize = 4096;

/// The variables that the host inherits if it runs inside Claude Code. They describe that CLI, so they are removed.
const PARENT_CLI_VARIABLES: &[&str] = &[
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_AGENT_SDK_VERSION",
    "CLAUDE_CODE_ARGS_FROM_ENV",
    "CLAUDE_CODE_CHILD_NOTES_DIR",
    "CLAUDE_CODE_CHILD_SESSION",
    "CLAUDE_CODE_ENTRYPOINT",
    "CLAUDE_CODE_EXECPATH",
    "CLAUDE_CODE_MESSAGING_SOCKET",
    "CLAUDE_CODE_MESSAGING_TOKEN",
    "CLAUDE_CODE_SDK_READS_SESSION_STATE",
    "CLAUDE_CODE_SESSION_ATTENDED",
    "CLAUDE_CODE_SESSION_ID",
    "CLAUDE_CODE_SSE_PORT",
    "CLAUDE_CODE_STARTER_READS_FOLDER_SETTINGS",
    "CLAUDE_EFFORT",
    "CLAUDE_PID",
];

/// The variables that the CLI gets even without `inherit_env`, on the given operating system.
fn required_variables(system: &str) -> &'static [&'static str] {
    match system {
        // A program cannot open a socket, start a program or make a temporary file without these.
        "windows" => &["COMSPEC", "PATHEXT", "SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "WINDIR"],
        // The CLI finds its login in the Keychain by the user's name.
        "macos" => &["USER"],
        _ => &[],
    }
}

/// Windows ignores the case of names, and spells PATH as `Path`.
fn key(name: impl AsRef<OsStr>) -> OsString {
    if cfg!(windows) { name.as_ref().to_ascii_uppercase() } else { name.as_ref().into() }
}

/// The names in the option `env` that an `Environment` spells in another way. Only Windows has any.
pub(super) fn own_spellings(options: &Options) -> Vec<String> {
    let names = options.env.iter().flat_map(|env| env.keys());
    names.filter(|name| key(name) != name.as_str()).cloned().collect()
}

/// Gives those variables their own spelling back.
pub(super) fn respell(mut env: Environment, spellings: &[String]) -> Environment {
    for name in spellings {
        if let Some(value) = env.remove(&key(name)) {
            env.insert(name.into(), value);
        }
    }
    env
}

/// The host's directory and environment when a conversation began. A later `chdir` does not move it.
#[derive(Clone)]
pub(crate) struct Ambient {
    pub cwd: PathBuf,
    pub env: Environment,
}

impl Ambient {
    pub fn capture() -> Self {
        let env =
            crate::system::host_env::all().into_iter().map(|(name, value)| (key(name), value)).collect();
        Self { cwd: std::env::current_dir().unwrap_or_default(), env }
    }

    pub fn home(&self) -> Option<PathBuf> {
        let home = self.env.get(OsStr::new(crate::system::host_env::HOME)).filter(|home| !home.is_empty());
        home.map(PathBuf::from).or_else(std::env::home_dir)
    }

    /// The directory that Claude works in.
    pub fn directory(&self, options: &Options) -> PathBuf {
        options.cwd.as_ref().map_or_else(|| self.cwd.clone(), |cwd| self.cwd.join(cwd))
    }
}

/// The variables to set on top of the inherited ones: Towline's own, and then the option `env`. `None` removes one.
pub(super) fn overrides(options: &Options) -> BTreeMap<String, Option<String>> {
    let switch = |enabled: bool| enabled.then(|| "1".to_owned());
    let own = [
        ("CLAUDE_CODE_EMIT_SESSION_STATE_EVENTS", switch(true)),
        (NO_DEFERRED_RESUME, switch(true)),
        ("CLAUDE_CODE_STARTUP_FAILURE_RESULTS", switch(true)),
        ("CLAUDE_CODE_NO_MODEL_FALLBACK", switch(options.fallback_model.is_none())),
        ("CLAUDE_CODE_ENABLE_SDK_FILE_CHECKPOINTING", switch(on(options.enable_file_checkpointing))),
    ];
    let preview = options
        .question_preview_format
        .map(|format| ("CLAUDE_CODE_QUESTION_PREVIEW_FORMAT", Some(word(&format))));
    // A store needs each turn written by the time of its result, and no earlier lines dropped after a compaction.
    let for_store =
        [("CLAUDE_CODE_EAGER_FLUSH", switch(true)), ("CLAUDE_CODE_TRANSCRIPT_LOCAL_GC", Some("0".into()))];
    let own = own
        .into_iter()
        .chain(for_store.into_iter().filter(|_| options.session_store.is_some()))
        .chain(preview)
        .chain(description_limit(options))
        .chain(super::hermetic::variables(options))
        .map(|(name, value)| (name.to_owned(), value));
    own.chain(options.env.clone().unwrap_or_default()).collect()
}

/// Raises the length at which the CLI cuts a tool's description, if one of the user's functions needs that.
fn description_limit(options: &Options) -> Option<(&'static str, Option<String>)> {
    // The CLI counts UTF-16 units, and no text has more of those than it has bytes.
    let longest = options.host_tools().map(|(_, tool)| tool.description.len()).max()?;
    let limit = longest.max(NEWEST_DESCRIPTION_LIMIT).to_string();
    (longest > OLDEST_DESCRIPTION_LIMIT).then_some(("CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH", Some(limit)))
}

/// The whole environment of a local CLI.
pub(super) fn build(
    options: &Options,
    ambient: &Ambient,
    overrides: &BTreeMap<String, Option<String>>,
) -> Environment {
    let mut env = inherited(options, ambient, OS);
    env.insert("PWD".into(), ambient.directory(options).into());
    for (name, value) in overrides {
        match value {
            Some(value) => env.insert(key(name), value.into()),
            None => env.remove(&key(name)),
        };
    }
    env
}

/// The environment of a prefix's command. One such as `nice` passes it on to the CLI. It always has PATH, to find the command.
pub(super) fn for_prefix(options: &Options, ambient: &Ambient) -> Environment {
    let mut env = inherited(options, ambient, OS);
    env.extend(ambient.env.get(OsStr::new("PATH")).map(|path| ("PATH".into(), path.clone())));
    env
}

fn inherited(options: &Options, ambient: &Ambient, system: &str) -> Environment {
    let mut env = ambient.env.clone();
    if options.inherit_env == Some(false) {
        env.retain(|name, _| required_variables(system).iter().any(|required| name == required));
    }
    for name in PARENT_CLI_VARIABLES {
        env.remove(OsStr::new(name));
    }
    env
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn without_inherit_env_each_system_keeps_only_what_the_cli_needs_there() {
        let env = ["USER", "SYSTEMROOT", "SECRET"].map(|name| (name.into(), "value".into()));
        let ambient = Ambient { cwd: PathBuf::new(), env: env.into() };
        let options = Options::new().inherit_env(false);
        let kept = |system| Vec::from_iter(inherited(&options, &ambient, system).into_keys());

        assert_eq!(kept("macos"), ["USER"]);
        assert_eq!(kept("windows"), ["SYSTEMROOT"]);
        assert!(kept("linux").is_empty());
    }
}

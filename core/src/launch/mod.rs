//! From options to a command line, an environment and the `initialize` request.

mod args;
mod config;
pub(crate) mod config_dir;
mod environment;
mod hermetic;
mod initialize;
mod layers;
mod live;
mod locate;
mod prompt;
mod rules;
mod schema;
mod settings;
mod spelling;
mod tools;
mod validate;
mod version;

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::Value;

#[cfg(feature = "terminal")]
pub(crate) use self::prompt::mention_marks;
pub(crate) use self::{
    args::{deny_rules, origin_args},
    config::{Config, Setting},
    environment::{Ambient, Environment, NO_DEFERRED_RESUME},
    layers::{LayerId, Layers},
    live::{Live, Part},
    prompt::Prompt,
    rules::{ToolNames, full_name},
    schema::Schema,
    settings::{read_settings_file, settings_files},
    validate::{validate, validate_call, validate_steering, validate_turn},
    version::{OLDEST, check_version, installed_version, is_supported},
};
#[cfg(feature = "cli")]
pub(crate) use self::{
    locate::places_tried,
    prompt::{ATTACHMENT_LIMIT, attachment_kind, read_attachment},
};
use crate::types::{JsonObject, Options, Result, on};

/// Everything that is fixed when a process starts, apart from which conversation it opens.
/// Two turns can share a process only if their launches are equal.
#[derive(Clone, PartialEq)]
pub(crate) struct Launch {
    pub executable: PathBuf,
    pub cwd: PathBuf,
    pub env: Environment,
    /// The user's spelling of names in `env`. Windows ignores their case, but Git Bash does not.
    pub env_spellings: Vec<String>,
    pub prefix: Option<Prefix>,
    pub args: Vec<String>,
    pub initialize: JsonObject,
    pub settings: Option<JsonObject>,
    /// The option `env`, to be applied as a flag setting so that it outranks settings files.
    pub env_settings: JsonObject,
    pub max_budget: Option<f64>,
    /// The `tools/list` entries of each in-process server.
    pub tools: BTreeMap<String, Vec<Value>>,
}

/// A `command_prefix`, with the directory and the variables for its far side.
///
/// With a prefix, `Launch::env` and `Launch::cwd` apply to the local command and not to the CLI.
#[derive(Clone, PartialEq)]
pub(crate) struct Prefix {
    pub command: Vec<String>,
    pub cwd: Option<PathBuf>,
    pub env: BTreeMap<String, Option<String>>,
}

impl Launch {
    /// `options` must have passed `validate`. It reads files.
    pub fn new(options: &Options, ambient: &Ambient) -> Result<Self> {
        let mut overrides = environment::overrides(options);
        if let Some(directory) = &options.config_dir {
            // The CLI would resolve it against `cwd`, and history functions against the host's directory.
            let directory =
                if options.runs_elsewhere() { directory.clone() } else { ambient.cwd.join(directory) };
            overrides.insert("CLAUDE_CONFIG_DIR".into(), Some(directory.to_string_lossy().into_owned()));
        }
        let (cwd, mut env, prefix) = match options.command_prefix.clone() {
            Some(command) => {
                let prefix = Prefix { command, cwd: options.cwd.clone(), env: overrides };
                (ambient.cwd.clone(), environment::for_prefix(options, ambient), Some(prefix))
            }
            None => (ambient.directory(options), environment::build(options, ambient, &overrides), None),
        };
        let executable = if options.runs_elsewhere() || options.executor.is_some() {
            options.executable.clone().unwrap_or_else(|| "claude".into())
        } else {
            locate::locate(options, ambient, &mut env)?
        };
        let tools = tools::listings(options)?;
        let mut launch = Self {
            args: args::fixed_args(options)?,
            initialize: initialize::request(options, &cwd, &tools)?,
            settings: Some(settings::from_options(options)?).filter(|settings| !settings.is_empty()),
            env_settings: JsonObject::new(),
            env_spellings: environment::own_spellings(options),
            max_budget: options.max_budget,
            executable,
            cwd,
            env,
            prefix,
            tools,
        };
        settings::give_env_precedence(&mut launch, options);
        Ok(launch)
    }

    /// The variables to start the process with.
    pub fn variables(&self) -> Environment {
        environment::respell(self.env.clone(), &self.env_spellings)
    }

    /// Whether a process from this launch can be used in place of one from `wanted`.
    ///
    /// It may have been started with more hook callbacks, a permission callback, or the right to bypass permissions.
    /// None of those does anything unless the options in force use it.
    pub fn can_stand_in_for(&self, wanted: &Self) -> bool {
        const UNUSED_FLAGS: [&str; 2] =
            ["--permission-prompt-tool=stdio", "--allow-dangerously-skip-permissions"];
        let mut own = self.clone();
        let mut wanted = wanted.clone();
        own.args.retain(|arg| wanted.args.contains(arg) || !UNUSED_FLAGS.contains(&arg.as_str()));
        let own_hooks = own.initialize.remove("hooks").unwrap_or_default();
        let wanted_hooks = wanted.initialize.remove("hooks").unwrap_or_default();
        let is_registered = |(event, entries): (&String, &Value)| {
            own_hooks[event]
                .as_array()
                .zip(entries.as_array())
                .is_some_and(|(own, entries)| own.starts_with(entries))
        };
        own == wanted && wanted_hooks.as_object().into_iter().flatten().all(is_registered)
    }

    /// The config directory, if the conversation's transcript is kept there on this machine.
    pub fn transcript_directory(&self, options: &Options) -> Option<PathBuf> {
        self.config_dir().filter(|_| !options.runs_elsewhere() && !on(options.no_session_persistence))
    }

    /// Where the CLI keeps its settings and transcripts.
    pub fn config_dir(&self) -> Option<PathBuf> {
        config_dir::of_process(&self.env, &self.cwd)
    }

    /// The file in which the CLI keeps its state, the user's MCP servers included.
    pub fn state_file(&self) -> Option<PathBuf> {
        let directory = self.variable("CLAUDE_CONFIG_DIR").or_else(|| self.home())?;
        Some(self.cwd.join(directory).join(".claude.json"))
    }

    pub fn home(&self) -> Option<PathBuf> {
        self.variable(crate::system::host_env::HOME).or_else(std::env::home_dir)
    }

    fn variable(&self, name: &str) -> Option<PathBuf> {
        self.env.get(std::ffi::OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from)
    }
}

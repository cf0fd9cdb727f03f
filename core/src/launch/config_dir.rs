//! Where the CLI keeps its settings and transcripts.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::{Ambient, Environment, environment};
use crate::Options;

/// The directory of a CLI that starts in `cwd` with this environment.
pub(super) fn of_process(env: &Environment, cwd: &Path) -> Option<PathBuf> {
    let variable = |name| env.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from);
    match variable("CLAUDE_CONFIG_DIR") {
        Some(directory) => Some(cwd.join(directory)),
        None => Some(variable(crate::system::host_env::HOME).or_else(std::env::home_dir)?.join(".claude")),
    }
}

/// The directory that a local CLI with these options would use. The CLI need not be installed.
pub(crate) fn of_options(options: &Options, ambient: &Ambient) -> Option<PathBuf> {
    if let Some(named) = &options.config_dir {
        return Some(ambient.cwd.join(named));
    }
    let env = environment::build(options, ambient, &environment::overrides(options));
    of_process(&env, &ambient.directory(options))
}

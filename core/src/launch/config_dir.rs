//! Where the CLI keeps its settings and transcripts.

use std::{
    ffi::OsStr,
    path::{Path, PathBuf},
};

use super::Environment;

/// The directory of a CLI that starts in `cwd` with this environment.
pub(super) fn of_process(env: &Environment, cwd: &Path) -> Option<PathBuf> {
    let variable = |name| env.get(OsStr::new(name)).filter(|value| !value.is_empty()).map(PathBuf::from);
    match variable("CLAUDE_CONFIG_DIR") {
        Some(directory) => Some(cwd.join(directory)),
        None => Some(variable(crate::system::host_env::HOME).or_else(std::env::home_dir)?.join(".claude")),
    }
}

/// The directory that these options lead to on this machine. The CLI need not be installed.
pub(crate) fn of_options(options: &crate::Options, ambient: &super::Ambient) -> Option<PathBuf> {
    use super::environment::{build, changes};

    if let Some(named) = &options.config_dir {
        return Some(ambient.cwd.join(named));
    }
    of_process(&build(options, ambient, &changes(options)), &ambient.directory(options))
}

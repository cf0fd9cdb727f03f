//! What the descendants of one CLI inherit, so that `tree.sh` can find them however they detach.

use std::{
    ffi::{OsStr, OsString},
    io::{self, Write},
    os::unix::ffi::OsStrExt,
    path::Path,
};

use tempfile::TempPath;

use super::lock_limit;
use crate::{launch::Launch, system::files};

/// The CLI runs the script that this variable names before each Bash command.
const ENV_FILE: &str = "CLAUDE_ENV_FILE";

/// With this in the CLI's environment, Linux searches as macOS does. It is for Towline's tests.
const AS_ON_MACOS: &str = "TOWLINE_SWEEP_AS_ON_MACOS";

pub(super) struct Marker {
    /// The variable's name is unique to the CLI, so a CLI that is nested in a Bash command keeps the outer marker too.
    pub name: String,
    /// Whether the system shows the environment of every process.
    pub is_always_visible: bool,
    /// If the environment can be hidden: a script that each Bash command runs first, and then keeps open.
    pub file: Option<TempPath>,
    /// On Linux: a number of its own for each CLI, which is set as its limit on file locks.
    pub lock_limit: Option<u64>,
}

impl Marker {
    pub fn new(launch: &Launch) -> Self {
        let name = format!("TOWLINE_OWNER_{}", uuid::Uuid::new_v4().simple());
        let is_always_visible =
            cfg!(target_os = "linux") && !launch.env.contains_key(OsStr::new(AS_ON_MACOS));
        let mut file = None;
        // Behind a prefix, the CLI would not see this machine's files.
        if !is_always_visible && launch.prefix.is_none() {
            match write_file(&name, launch) {
                Ok(path) => file = Some(path),
                Err(cause) => tracing::warn!("A detached command may outlive Claude Code: {cause}"),
            }
        }
        let lock_limit = is_always_visible.then(lock_limit::unique);
        Self { name, is_always_visible, file, lock_limit }
    }

    /// What to add to the CLI's environment.
    pub fn variables(&self) -> Vec<(&str, OsString)> {
        let mut variables = vec![(self.name.as_str(), "1".into())];
        variables.extend(self.file.as_ref().map(|file| (ENV_FILE, file.into())));
        variables
    }
}

/// Writes the script beside the CLI's own env files. In a temporary folder, a sandboxed command could change it.
fn write_file(name: &str, launch: &Launch) -> io::Result<TempPath> {
    let config_dir = launch.config_dir().ok_or_else(|| io::Error::other("there is no home directory"))?;
    let folder = config_dir.join("session-env");
    files::private_folders().create(&folder)?;
    let (mut file, path) =
        tempfile::Builder::new().prefix(name).suffix(".sh").tempfile_in(folder)?.into_parts();
    if let Some(users_file) = launch.env.get(OsStr::new(ENV_FILE)).filter(|path| !path.is_empty()) {
        file.write_all(&if_readable(". ", &launch.cwd.join(users_file))?)?;
    }
    file.write_all(&if_readable("exec 8<", &path)?)?;
    Ok(path)
}

/// A line for Bash or zsh that applies `command` to a file, unless the file is gone.
fn if_readable(command: &str, path: &Path) -> io::Result<Vec<u8>> {
    let path = shlex::bytes::try_quote(path.as_os_str().as_bytes()).map_err(io::Error::other)?;
    Ok([b"if [ -r ", &*path, b" ]; then ", command.as_bytes(), &path, b"; fi\n"].concat())
}

//! A child process of the host, on a pseudo-terminal.

use std::{path::Path, time::Duration};

use pty_process::{Command, Pty, Size};

use super::{Marker, Tree};
pub(crate) use crate::process::local::Supervised;
use crate::{
    launch::Launch,
    process::local::supervise,
    types::{Error, Result},
};

/// `private` is deleted when the process has ended.
pub(crate) fn start(
    launch: &Launch,
    args: &[String],
    size: Size,
    private: impl AsRef<Path> + Send + 'static,
) -> Result<(Pty, Supervised)> {
    let spawn = || -> pty_process::Result<_> {
        let (pty, child_end) = pty_process::open()?;
        let marker = Marker::new(launch);
        pty.resize(size)?;
        // SAFETY: setting the mask is safe between `fork` and `exec`.
        let child = unsafe { Command::new(&launch.executable).pre_exec(super::unblock_signals) }
            .args(args)
            .current_dir(&launch.cwd)
            .env_clear()
            .envs(&launch.env)
            .envs(marker.variables())
            .kill_on_drop(true)
            .spawn(child_end)?;
        let tree = Tree::new(&child, marker, None)?;
        // A person can run commands at any time, and nothing reports those.
        tree.note_tool();
        Ok((pty, supervise(child, tree, Some(private), Duration::ZERO)?))
    };
    let executable = launch.executable.display().to_string();
    spawn().map_err(|cause| {
        Error::execution(format!("cannot start {executable} on a terminal: {cause}"))
            .with(|failure| failure.executable = Some(executable))
    })
}

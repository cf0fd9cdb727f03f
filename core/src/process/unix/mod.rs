//! Processes on Linux and macOS.

pub(super) mod custom;
mod lock_limit;
mod marker;
#[cfg(feature = "terminal")]
pub(crate) mod pty;
mod tree;

use std::{
    io,
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    path::Path,
    process::{ExitStatus, Stdio},
};

use nix::sys::signal::{SigSet, Signal};
pub(super) use tokio::process::Child;
use tokio::process::Command;

use self::marker::Marker;
pub(crate) use self::tree::Tree;
use super::Started;
use crate::launch::Launch;

/// Starts `program` as the leader of a new process group.
pub(super) fn spawn(program: &Path, args: &[String], launch: &Launch) -> io::Result<Started> {
    // A write to a dead child's pipe would kill a host that does not ignore SIGPIPE. A socket reports an error.
    let (input, child_end) = UnixStream::pair()?;
    #[cfg(target_vendor = "apple")]
    socket2::SockRef::from(&input).set_nosigpipe(true)?;
    input.set_nonblocking(true)?;
    let for_watcher = input.try_clone()?.into();
    // Dropping this half ends the CLI's input, even though the watcher has the socket open too.
    let (_, input) = tokio::net::UnixStream::from_std(input)?.into_split();
    let marker = Marker::new(launch);
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(&launch.cwd)
        .env_clear()
        .envs(launch.variables())
        .envs(marker.variables())
        .stdin(OwnedFd::from(child_end))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .kill_on_drop(true);
    // `pre_exec` forces a slow `fork` of the host, so it is used only if a signal is blocked.
    if SigSet::thread_get_mask()?.iter().next().is_some() {
        // SAFETY: setting the mask is safe between `fork` and `exec`.
        unsafe { command.pre_exec(unblock_signals) };
    }
    let mut child = command.spawn()?;
    let tree = Tree::new(&child, marker, Some(for_watcher))?;
    let (Some(output), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(io::Error::other("the process has no pipes"));
    };
    Ok(Started { child, input: Box::pin(input), output, stderr, tree })
}

/// A child inherits blocked signals. Swift's threads block SIGTERM, which the CLI needs for a clean shutdown.
fn unblock_signals() -> io::Result<()> {
    Ok(SigSet::empty().thread_set_mask()?)
}

pub(super) fn signal_name(status: ExitStatus) -> Option<String> {
    Signal::try_from(status.signal()?).ok().map(|signal| signal.to_string())
}

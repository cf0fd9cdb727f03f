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
    process::ExitStatus,
};

use nix::sys::signal::{SigSet, Signal};
use tokio::process::{Child, Command};

use self::marker::Marker;
pub(crate) use self::tree::Tree;
use super::Input;
use crate::launch::Launch;

/// Starts `command` as the leader of a new process group. Returns its standard input too.
pub(super) fn spawn(mut command: Command, launch: &Launch) -> io::Result<(Child, Input, Tree)> {
    // A write to a dead child's pipe would kill a host that does not ignore SIGPIPE. A socket reports an error.
    let (input, child_end) = UnixStream::pair()?;
    #[cfg(target_vendor = "apple")]
    socket2::SockRef::from(&input).set_nosigpipe(true)?;
    input.set_nonblocking(true)?;
    let for_watcher = input.try_clone()?.into();
    // Dropping this half ends the CLI's input, even though the watcher has the socket open too.
    let (_, input) = tokio::net::UnixStream::from_std(input)?.into_split();
    // `pre_exec` forces a slow `fork` of the host, so it is used only if a signal is blocked.
    if SigSet::thread_get_mask()?.iter().next().is_some() {
        // SAFETY: setting the mask is safe between `fork` and `exec`.
        unsafe { command.pre_exec(unblock_signals) };
    }
    let marker = Marker::new(launch);
    let child = command.envs(marker.variables()).stdin(OwnedFd::from(child_end)).process_group(0).spawn()?;
    let tree = Tree::new(&child, marker, Some(for_watcher))?;
    Ok((child, Box::pin(input), tree))
}

/// A child inherits blocked signals. Swift's threads block SIGTERM, which the CLI needs for a clean shutdown.
fn unblock_signals() -> io::Result<()> {
    Ok(SigSet::empty().thread_set_mask()?)
}

pub(super) fn signal_name(status: ExitStatus) -> Option<String> {
    Signal::try_from(status.signal()?).ok().map(|signal| signal.to_string())
}

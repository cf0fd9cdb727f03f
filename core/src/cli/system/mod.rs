//! What the command needs of the operating system: standard streams, a hidden prompt, and Ctrl-C.

mod shared;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

pub(super) use self::shared::*;
#[cfg(unix)]
pub(super) use self::unix::*;
#[cfg(windows)]
pub(super) use self::windows::*;

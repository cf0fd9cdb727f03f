//! Runs the interactive UI on a pseudo-terminal. Towline learns what the UI is doing from four sources: its hooks, its
//! transcript, its status file and its screen.

// The handles exist on Windows too, but starting a terminal always fails there.
#![cfg_attr(windows, allow(dead_code))]

mod blobs;
#[cfg(unix)]
mod channel;
mod check;
#[cfg(unix)]
mod drafts;
#[cfg(unix)]
mod driver;
mod emoji;
mod harness;
#[cfg(unix)]
mod hooks;
#[cfg(unix)]
mod input;
#[cfg(unix)]
mod interrupt;
#[cfg(unix)]
mod keyboard;
mod keys;
#[cfg(unix)]
mod launch;
#[cfg(unix)]
mod lifecycle;
#[cfg(unix)]
mod permission_hooks;
#[cfg(unix)]
mod permissions;
#[cfg(unix)]
mod prompt_sender;
mod rewind;
mod screen;
mod session;
mod shared;
#[cfg(unix)]
mod startup;
#[cfg(unix)]
mod status;
#[cfg(unix)]
mod status_file;
#[cfg(unix)]
mod switch;
mod tail;
mod text;
mod timeline;
mod turns;
#[cfg(windows)]
mod unsupported;

#[cfg(windows)]
use self::unsupported as lifecycle;
pub use self::{
    harness::{TerminalEvents, TerminalHarness},
    session::{TerminalOutput, TerminalSession},
};

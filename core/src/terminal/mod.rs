//! The interactive UI on a pseudo-terminal. Four sources tell what it does: its hooks, its transcript,
//! its status file and its screen.

// The handles exist on Windows too, where no terminal ever starts behind them.
#![cfg_attr(windows, allow(dead_code))]

#[cfg(unix)]
mod asks;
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
mod life;
#[cfg(unix)]
mod permission_hooks;
#[cfg(unix)]
mod report;
mod rewind;
mod screen;
mod session;
mod shared;
#[cfg(unix)]
mod startup;
#[cfg(unix)]
mod status;
#[cfg(unix)]
mod switch;
mod tail;
mod text;
mod timeline;
mod turns;
#[cfg(unix)]
mod typist;
#[cfg(windows)]
mod unsupported;

#[cfg(windows)]
use self::unsupported as life;
pub use self::{
    harness::{TerminalEvents, TerminalHarness},
    session::{TerminalOutput, TerminalSession},
};

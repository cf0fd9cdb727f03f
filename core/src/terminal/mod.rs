//! The interactive UI on a pseudo-terminal. Four sources tell what it does: its hooks, its transcript,
//! its status file and its screen.

mod asks;
mod blobs;
mod channel;
mod driver;
mod harness;
mod hooks;
mod launch;
mod life;
mod report;
mod screen;
mod session;
mod shared;
mod startup;
mod tail;
mod text;
mod turns;
mod typist;

pub use self::{
    harness::{TerminalEvents, TerminalHarness},
    session::{TerminalOutput, TerminalSession},
};

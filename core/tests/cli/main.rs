//! The subcommand wrappers and the `towline` command, on the real CLI.

mod agentproc;
mod batch;
mod history;
mod program;
#[cfg(unix)]
mod runner;
#[cfg(unix)]
mod setup;
mod subcommands;
#[allow(dead_code, unused_imports)]
#[path = "../library/support.rs"]
mod support;

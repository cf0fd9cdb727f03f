//! The subcommand wrappers and the `towline` command, on the real CLI.

#![cfg(unix)]

mod agentproc;
mod batch;
mod history;
mod program;
mod runner;
mod setup;
mod subcommands;
#[allow(dead_code, unused_imports)]
#[path = "../library/support.rs"]
mod support;

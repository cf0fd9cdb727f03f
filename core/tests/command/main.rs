//! The subcommand wrappers and the `towline` command, on the real CLI.

mod agentproc;
mod batch;
mod history;
mod program;
mod runner;
mod setup;
mod subcommands;
#[allow(dead_code, unused_imports)]
#[path = "../cli/support.rs"]
mod support;

//! Claude Code as a library: drive your own `claude` CLI with typed options, events and errors.
//!
//! Start at [`Claude`]. The futures and streams work under any executor, since the work runs on Towline's own runtime.
//!
//! ```no_run
//! use towline::{Claude, Options};
//!
//! #[tokio::main]
//! async fn main() -> towline::Result<()> {
//!     let claude = Claude::new(Options::new().allowed_tools(["Read"]))?;
//!     println!("{}", claude.query("Explain this project").await?.text);
//!     claude.close().await
//! }
//! ```
//!
//! [`Session`] and [`ChatHandle`] keep a conversation, [`Tool`] offers a function to Claude, and
//! [`Claude::query_as`] gives a typed answer.
//!
//! # Cargo features
//!
//! None is on by default.
//!
//! | Feature | Adds |
//! |---|---|
//! | `testing` | The scripted model, for your own tests |
//! | `terminal` | The interactive UI in a pty |
//! | `cli` | The `towline` command. It turns on `preserve-order`. |
//! | `preserve-order` | `preserve_order` in serde_json, for your whole program, so that a `Value` keeps the order of its keys |

#![warn(missing_debug_implementations)]

mod approvals;
#[cfg(feature = "boundary")]
#[doc(hidden)]
pub mod boundary;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod client;
mod commands;
mod driver;
mod encoding;
mod feed;
pub mod history;
mod launch;
mod process;
mod protocol;
mod storage;
mod system;
mod telemetry;
#[cfg(feature = "terminal")]
mod terminal;
#[cfg(feature = "testing")]
pub mod testing;
mod timeline;
mod types;

pub use client::*;
pub use commands::{Commands, McpConfig};
pub use storage::DirectoryStore;
#[cfg(feature = "terminal")]
pub use terminal::*;
pub use timeline::TimelineWatch;
pub use types::*;

/// The settings of every property test: the same cases on each run, and no files.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(7);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}

//! Claude Code as a library.

mod types;

pub use types::*;

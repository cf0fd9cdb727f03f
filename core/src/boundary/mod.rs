//! The one JSON surface that the Python, Node and Swift bindings call. `docs/boundary.md` lists its methods.

mod answers;
mod batches;
mod chunks;
mod client_history;
mod commands;
mod controls;
mod conversations;
mod handle;
mod history;
mod host;
mod language;
mod object;
mod plain_text;
mod root;
mod source;
mod terminal;
mod timeline;

pub use self::{handle::Handle, language::Language};

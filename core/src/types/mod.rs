//! The public vocabulary: options, events, results and errors. The bindings' types are generated from these.

mod batch;
mod call_site;
mod callback;
mod catalog;
mod commands;
mod config;
mod controls;
mod error;
mod events;
mod history;
mod hooks;
pub(crate) mod id;
mod import;
mod mcp;
pub(crate) mod merge;
mod message;
pub(crate) mod milliseconds;
mod notices;
pub(crate) mod object;
mod options;
mod permissions;
mod result;
mod schema;
mod script;
mod store;
mod telemetry;
mod terminal;
mod timeline;
mod tool;

pub use batch::*;
pub(crate) use call_site::*;
pub use callback::*;
pub use catalog::*;
pub use commands::*;
pub use config::*;
pub use controls::*;
pub use error::*;
pub use events::*;
pub use history::*;
pub use hooks::*;
pub use import::*;
pub use mcp::*;
pub use message::*;
pub use notices::*;
pub use options::*;
pub use permissions::*;
pub use result::*;
pub(crate) use schema::schema_for;
pub use script::*;
pub use store::*;
pub use telemetry::*;
pub use terminal::*;
pub use timeline::*;
pub use tool::*;

/// A JSON object.
pub type JsonObject = serde_json::Map<String, serde_json::Value>;

/// How a unit variant is spelled in JSON.
pub(crate) fn word(choice: &impl serde::Serialize) -> String {
    match serde_json::to_value(choice) {
        Ok(serde_json::Value::String(word)) => word,
        _ => String::new(),
    }
}

/// Implements `Debug` with the type's name alone, for types whose contents are internal or may be secret.
macro_rules! debug_as_name {
    ($($name:ident),*) => {$(
        impl std::fmt::Debug for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}
pub(crate) use debug_as_name;

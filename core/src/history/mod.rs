//! Lists, reads, searches, follows and edits Claude Code's stored sessions, and totals their usage. No process is
//! started.
//!
//! Every function blocks, so call it through `spawn_blocking` from async code. A damaged line never hides the rest of a
//! file: it is reported in `problems` beside the result.

#[cfg(feature = "cli")]
mod activity;
mod checkout;
mod cost;
mod coverage;
mod edits;
mod entry;
mod follow;
mod import;
mod import_messages;
mod index;
mod ledger;
mod messages;
mod parallel;
mod period;
mod prices;
mod reader;
mod render;
mod scope;
mod search;
mod sessions;
mod store;
mod subagents;
#[cfg(feature = "cli")]
mod successor;
mod summary;
mod timeline;
mod tokens;
mod transcript;
mod tree;
mod usage;

#[cfg(feature = "cli")]
pub(crate) use activity::{list_active_sessions, stored_ids};
pub use edits::*;
pub use follow::*;
pub use import::*;
pub use import_messages::*;
pub use messages::*;
pub(crate) use prices::{has_price, price_reply};
pub use reader::MessageReader;
pub(crate) use scope::{expected_transcript, find_stored, folder_name, subagent_transcript, transcript_path};
pub use search::*;
pub use sessions::*;
pub use subagents::list_subagents;
#[cfg(feature = "cli")]
pub(crate) use successor::SuccessorWatch;
#[cfg(feature = "boundary")]
pub(crate) use timeline::TimelineReader;
pub use timeline::get_timeline;
pub(crate) use timeline::read_page;
pub(crate) use usage::cost_before;
pub use usage::get_usage;

pub use crate::types::id::is_valid_session_id;

//! Conversations in a session store: the stored format, and keeping a session's files in sync with it.
//!
//! All of it but `StoreSync` and `check_written` blocks, because it is mostly file work.

mod attempts;
mod calls;
mod claim;
mod config;
#[cfg(feature = "testing")]
mod conformance;
mod delete;
mod directory;
mod draft;
mod lines;
mod load;
mod local;
mod log;
mod mirror;
mod record;
mod recorder;
mod save;
mod sync;
#[cfg(test)]
mod tests;
mod version;

#[cfg(feature = "testing")]
pub use conformance::check_session_store;
pub use directory::DirectoryStore;

pub(crate) use self::{
    attempts::EarlierAttempts,
    calls::MAX_CONCURRENT_CALLS,
    local::check_written,
    log::{Log, stored_sessions},
    mirror::Mirror,
    record::{Note, Spending},
    recorder::record_saving,
    sync::StoreSync,
    version::Comparison,
};

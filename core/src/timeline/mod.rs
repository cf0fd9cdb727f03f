//! Turns a conversation's lines into what a chat window shows. It reads no file itself.
//!
//! The CLI's output and its transcript are both read into [`Line`]s, and one [`Builder`] takes either. That is why a
//! live timeline equals a stored one.

mod apply;
mod builder;
mod changes;
mod diff;
mod items;
mod line;
mod live;
pub(crate) mod markup;
mod outcome;
mod todos;
mod tools;
mod tracker;
mod watch;

pub(crate) use builder::Builder;
#[cfg(feature = "cli")]
pub(crate) use changes::PendingChanges;
pub(crate) use items::no_such_item;
pub(crate) use line::Line;
pub(crate) use tools::affects_later_pages;
pub(crate) use tracker::{Source, Tracker};
#[cfg(feature = "boundary")]
pub(crate) use watch::Subscription;
pub use watch::TimelineWatch;

//! The history reader, on transcripts written for these tests and by the real CLI.

mod cli;
mod costs;
mod damage;
mod discovery;
mod edits;
mod fixture;
mod follow;
mod messages;
mod properties;
mod search;
mod stores;
mod subagents;
mod timeline;
mod usage;
mod views;

//! Behaviour on the real CLI, with the scripted model behind it.

mod answers;
mod approvals;
mod back_ends;
mod batches;
mod call_context;
mod chat;
mod controls;
mod costs;
mod faults;
mod guards;
mod hermetic;
mod kept;
#[cfg(target_os = "linux")]
mod leftovers;
mod limits;
#[cfg(unix)]
mod macos;
mod merged_guards;
mod options;
mod output;
mod owner;
mod project_controls;
mod restarts;
mod rust_api;
mod scenario_host;
mod schemas;
mod scripted_model;
mod sessions;
mod stored_turns;
mod stores;
mod support;
mod telemetry;
mod timeline;
mod timeline_equality;
mod tools;
mod turn_options;
mod warm;
#[cfg(windows)]
mod windows;

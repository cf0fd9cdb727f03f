//! What Towline needs from the host's system: its environment, files, locks and threads.

pub mod files;
pub mod host_env;
pub mod lock;
pub mod runtime;

//! The `TRACEPARENT` of a process's commands. A process outlives a turn, so it is a setting and changes with each.

use std::ffi::OsStr;

use super::DriverHandle;

pub(super) const TRACEPARENT: &str = "TRACEPARENT";

impl DriverHandle {
    /// The next `sync` applies it.
    pub fn set_traceparent(&self, traceparent: Option<String>) {
        let mut current = self.shared.traceparent.lock();
        // The CLI cannot remove a variable, so an earlier turn's is replaced by what the process began with.
        let original = || self.launch().env.get(OsStr::new(TRACEPARENT)).map(|value| value.to_string_lossy());
        let restored = current.as_ref().map(|_| original().unwrap_or_default().into_owned());
        *current = traceparent.or(restored);
    }
}

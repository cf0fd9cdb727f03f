//! Reads the status file that the CLI keeps for each of its processes. It lags slightly behind events, and may be
//! absent.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct StatusReport {
    session_id: String,
    status: String,
    status_updated_at: u64,
    pub version: Option<String>,
}

impl StatusReport {
    /// The status `shell` means idle, with a command running in the background.
    pub fn is_idle(&self) -> bool {
        matches!(&*self.status, "idle" | "shell")
    }

    pub fn is_busy(&self) -> bool {
        self.status == "busy"
    }

    /// Whether the CLI waits in a dialog. An unknown status counts as a dialog.
    pub fn is_waiting(&self) -> bool {
        !self.is_idle() && !self.is_busy()
    }

    pub fn is_after(&self, moment: SystemTime) -> bool {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.status_updated_at) > moment
    }
}

#[derive(Default)]
pub(super) struct StatusFile {
    file: Option<PathBuf>,
    pub latest: Option<StatusReport>,
}

impl StatusFile {
    /// Finds the file by the session id in it. Its name is the CLI's process id, which is unknown if a wrapper started
    /// the CLI.
    pub fn find(&mut self, config_dir: &Path, session_id: &str, launched: SystemTime) {
        if self.file.is_none() {
            let files = config_dir.join("sessions").read_dir().into_iter().flatten().flatten();
            let is_ours = |report: StatusReport| report.session_id == session_id && report.is_after(launched);
            self.file = files
                .map(|entry| entry.path())
                .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
                .find(|file| read(file).is_some_and(is_ours));
        }
    }

    /// Reads the file again. If it is only half written, the previous report is kept.
    pub fn refresh(&mut self) {
        if let Some(report) = self.file.as_deref().and_then(read) {
            self.latest = Some(report);
        }
    }
}

fn read(file: &Path) -> Option<StatusReport> {
    serde_json::from_slice(&std::fs::read(file).ok()?)
        .ok()
        .filter(|report: &StatusReport| !report.status.is_empty())
}

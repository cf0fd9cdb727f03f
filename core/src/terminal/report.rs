//! The status file that the CLI keeps for each of its processes. It trails events by a moment, and may be absent.

use std::{
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use serde::Deserialize;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Report {
    session_id: String,
    status: String,
    status_updated_at: u64,
    pub version: Option<String>,
}

impl Report {
    /// `shell` is idle with a command in the background.
    pub fn is_idle(&self) -> bool {
        matches!(&*self.status, "idle" | "shell")
    }

    pub fn is_busy(&self) -> bool {
        self.status == "busy"
    }

    /// A status that is not known counts as a dialog.
    pub fn is_waiting(&self) -> bool {
        !self.is_idle() && !self.is_busy()
    }

    pub fn is_after(&self, moment: SystemTime) -> bool {
        SystemTime::UNIX_EPOCH + Duration::from_millis(self.status_updated_at) > moment
    }
}

#[derive(Default)]
pub(super) struct Reports {
    file: Option<PathBuf>,
    pub latest: Option<Report>,
}

impl Reports {
    /// The file is named after a process id, which a wrapper would hide, so it is found by the conversation's id.
    pub fn find(&mut self, config_dir: &Path, session_id: &str, launched: SystemTime) {
        if self.file.is_none() {
            let files = config_dir.join("sessions").read_dir().into_iter().flatten().flatten();
            let is_ours = |report: Report| report.session_id == session_id && report.is_after(launched);
            self.file = files
                .map(|entry| entry.path())
                .filter(|file| file.extension().is_some_and(|extension| extension == "json"))
                .find(|file| read(file).is_some_and(is_ours));
        }
    }

    /// A file that is half written leaves the last report standing.
    pub fn refresh(&mut self) {
        self.latest = self.file.as_deref().and_then(read).or(self.latest.take());
    }
}

fn read(file: &Path) -> Option<Report> {
    serde_json::from_slice(&std::fs::read(file).ok()?)
        .ok()
        .filter(|report: &Report| !report.status.is_empty())
}

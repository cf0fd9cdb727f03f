//! Finds the new session that `/clear` starts in place of another. Neither transcript names the other.

use std::{
    collections::HashSet,
    path::{Path, PathBuf},
};

use super::store::{Store, StoredFile};
use crate::{
    encoding::json::{self, Text},
    types::{Result, SessionMessageType as Type},
};

pub(crate) struct SuccessorWatch {
    store: Store,
    session_id: String,
    folder: PathBuf,
    /// The sessions that already existed, or that were not started by clearing this one.
    unrelated: HashSet<String>,
    /// The status files of the CLI processes that have been seen to run the session.
    status_files: HashSet<PathBuf>,
}

impl SuccessorWatch {
    pub fn new(config_dir: Option<&Path>, session_id: &str) -> Result<Self> {
        let store = Store::new(config_dir, None)?;
        let session = store.session(session_id)?;
        let mut watch = Self {
            store,
            folder: session.folder().into(),
            session_id: session.id,
            unrelated: HashSet::new(),
            status_files: HashSet::new(),
        };
        watch.unrelated = watch.siblings().into_iter().map(|file| file.id).collect();
        watch.find_status_files();
        Ok(watch)
    }

    /// Returns the new session's id once its transcript exists.
    pub fn poll(&mut self) -> Option<String> {
        self.find_status_files();
        let files = self.siblings();
        for file in files.iter().rev() {
            if self.unrelated.contains(&file.id) {
                continue;
            }
            match begins_with_clear(file) {
                Some(true) if self.is_successor(file, &files) => return Some(file.id.clone()),
                Some(false) => {
                    self.unrelated.insert(file.id.clone());
                }
                _ => {}
            }
        }
        None
    }

    /// The sessions in the same folder, most recently written first.
    fn siblings(&self) -> Vec<StoredFile> {
        self.store.sessions_in(std::slice::from_ref(&self.folder), &mut Vec::new())
    }

    fn find_status_files(&mut self) {
        for entry in self.store.config_dir.join("sessions").read_dir().into_iter().flatten().flatten() {
            if running_session(&entry.path()).is_some_and(|id| id == self.session_id) {
                self.status_files.insert(entry.path());
            }
        }
    }

    fn is_successor(&mut self, candidate: &StoredFile, files: &[StoredFile]) -> bool {
        let running: Vec<_> = self.status_files.iter().filter_map(|file| running_session(file)).collect();
        if !running.is_empty() {
            return running.contains(&candidate.id);
        }
        // No status file says which session is running. `/clear` writes to the session that it ends, so that one must
        // be the most recently written of the others.
        let latest = files.iter().find(|file| file.id != candidate.id);
        let is_ours = latest.is_some_and(|file| file.id == self.session_id);
        if !is_ours {
            self.unrelated.insert(candidate.id.clone());
        }
        is_ours
    }
}

fn running_session(status_file: &Path) -> Option<String> {
    if status_file.extension()? != "json" {
        return None;
    }
    json::text_member(&std::fs::read_to_string(status_file).ok()?, "sessionId").map(Text::owned)
}

/// Whether the first message is `/clear`. It is None until the file has a message.
fn begins_with_clear(file: &StoredFile) -> Option<bool> {
    file.first(|entry| {
        let is_message = entry.r#type() == Type::User && !entry.is_meta;
        is_message.then(|| entry.texts().any(|text| text.decode().contains("<command-name>/clear<")))
    })
}

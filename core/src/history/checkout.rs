//! A private, temporary copy of the sessions that one call needs from a session store. It has the layout of a config
//! directory, so the rest of this module can read it in the same way.

use std::{
    collections::HashMap,
    fs::File,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use parking_lot::Mutex;

use super::{
    parallel,
    store::{Problems, StoredFile, sort_newest_first},
    transcript::unreadable,
};
use crate::{
    storage::{Log, MAX_CONCURRENT_CALLS, Mirror, Spending, stored_sessions},
    system::files,
    types::*,
};

pub(super) struct Checkout {
    store: AnySessionStore,
    folder: tempfile::TempDir,
    mirrors: Mutex<HashMap<String, Mirror>>,
}

impl Checkout {
    pub fn new(store: &AnySessionStore) -> Result<Self> {
        let folder = tempfile::Builder::new().prefix("towline-").tempdir();
        let folder = folder.map_err(|cause| files::failed("write", &std::env::temp_dir(), &cause))?;
        Ok(Self { store: store.clone(), folder, mirrors: Mutex::default() })
    }

    pub fn config_dir(&self) -> &Path {
        self.folder.path()
    }

    pub fn log(&self, session_id: &str) -> Log {
        Log::new(&self.store, session_id)
    }

    /// The path of a session's copy. Each session has its own folder, so that reading one never lists the others.
    pub fn transcript(&self, session_id: &str) -> PathBuf {
        self.config_dir().join("projects").join(session_id).join(format!("{session_id}.jsonl"))
    }

    /// Copies a session, or brings its copy up to date.
    pub fn fetch(&self, session_id: &str) -> Result<StoredFile> {
        let log = self.log(session_id);
        let path = self.transcript(session_id);
        let known = self.mirrors.lock().remove(session_id);
        let mut mirror = known.unwrap_or_else(|| Mirror::new(log.clone(), path.clone()));
        mirror.load()?;
        if !mirror.is_stored() {
            return Err(log.not_found());
        }
        let set_modified_time = || {
            let file = File::options().write(true).open(&path)?;
            file.set_modified(UNIX_EPOCH + Duration::from_millis(mirror.position.time.unsigned_abs()))?;
            file.metadata()
        };
        let metadata = set_modified_time().map_err(|cause| files::failed("write", &path, &cause))?;
        self.mirrors.lock().insert(session_id.into(), mirror);
        Ok(StoredFile::new(session_id, path, &metadata))
    }

    /// Lists the stored sessions, newest first. It reads only the latest record of each, and copies nothing.
    pub fn sessions(&self, problems: &mut Problems) -> Result<Vec<StoredFile>> {
        let stored = stored_sessions(&self.store)?;
        let latest = parallel::map_on(MAX_CONCURRENT_CALLS, &stored, |(log, number)| {
            let record = log.record(*number)?;
            let path = self.transcript(&log.session_id);
            let has_content = !record.deleted && !record.empty;
            Ok(has_content.then(|| StoredFile::unfetched(&log.session_id, path, record.time)))
        });
        let mut sessions: Vec<_> = self.collect_readable(latest, problems)?.into_iter().flatten().collect();
        sort_newest_first(&mut sessions);
        Ok(sessions)
    }

    pub fn fetch_each(&self, session_ids: &[&str], problems: &mut Problems) -> Result<()> {
        self.collect_readable(
            parallel::map_on(MAX_CONCURRENT_CALLS, session_ids, |id| self.fetch(id)),
            problems,
        )
        .map(drop)
    }

    pub fn fetch_all(&self, problems: &mut Problems) -> Result<()> {
        let stored = stored_sessions(&self.store)?;
        self.fetch_each(&stored.iter().map(|(log, _)| &*log.session_id).collect::<Vec<_>>(), problems)
    }

    /// Keeps the successful outcomes. A damaged session is added to `problems`, so that it does not hide the others. A
    /// failure of the store itself is returned as an error.
    fn collect_readable<T>(&self, outcomes: Vec<Result<T>>, problems: &mut Problems) -> Result<Vec<T>> {
        let mut values = Vec::new();
        for outcome in outcomes {
            match outcome {
                Ok(value) => values.push(value),
                Err(Error::SessionNotFound(_)) => {}
                Err(error) => {
                    // Only an error about damage names a session.
                    let Some(id) = error.session_id.clone() else { return Err(error) };
                    problems.push(unreadable(self.log(&id).prefix().as_ref(), error));
                }
            }
        }
        Ok(values)
    }

    /// Writes a change back to the store: a fetched session's new title or tag, or a whole new session.
    pub fn save(&self, session: &StoredFile) -> Result<()> {
        let known = self.mirrors.lock().remove(&session.id);
        match known {
            Some(mut mirror) => mirror.save_label(),
            None => Mirror::new(self.log(&session.id), session.path.clone()).save_finished(&[]),
        }
    }

    pub fn spending(&self, session_id: &str) -> Vec<Spending> {
        self.mirrors.lock().get(session_id).map(|mirror| mirror.spending.clone()).unwrap_or_default()
    }

    /// Corrects the path and the cost, which cannot be read from the temporary copy.
    pub fn describe(&self, info: &mut SessionInfo) {
        info.path = self.log(&info.session_id).prefix();
        info.cost = self.cost(&info.session_id);
    }

    /// The total that was stored with the latest turn.
    pub fn cost(&self, session_id: &str) -> Option<f64> {
        self.mirrors.lock().get(session_id)?.position.cost
    }
}

//! The layout of Claude Code's config directory. Every path that this module opens comes from here, and none leads
//! outside that directory.

use std::{
    cmp::Reverse,
    fs::{self, DirEntry, Metadata},
    io,
    ops::ControlFlow,
    path::{Path, PathBuf},
    sync::Arc,
    time::UNIX_EPOCH,
};

use super::{
    checkout::Checkout,
    entry::Entry,
    parallel,
    transcript::{FileProblems, Transcript, unreadable},
};
use crate::{
    system::files::failed,
    types::{AnySessionStore, Error, Failure, HistoryProblem, Result, id::is_valid_session_id},
};

pub(super) type Problems = Vec<HistoryProblem>;

#[derive(Clone)]
pub(super) struct StoredFile {
    /// The session's id, or the subagent's.
    pub id: String,
    pub path: PathBuf,
    pub length: u64,
    /// In nanoseconds since 1970.
    modified: u128,
}

impl StoredFile {
    pub fn new(id: &str, path: PathBuf, metadata: &Metadata) -> Self {
        let modified = metadata.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok());
        Self {
            id: id.into(),
            path,
            length: metadata.len(),
            modified: modified.unwrap_or_default().as_nanos(),
        }
    }

    /// A session of a checkout that has not been fetched yet. Its length is a placeholder that only means "not empty".
    pub fn unfetched(id: &str, path: PathBuf, milliseconds: i64) -> Self {
        Self { id: id.into(), path, length: 1, modified: u128::from(milliseconds.unsigned_abs()) * 1_000_000 }
    }

    /// In milliseconds since 1970.
    pub fn modified(&self) -> i64 {
        (self.modified / 1_000_000) as i64
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    /// The folder of a session's subagents, spilled output and title.
    pub fn side_folder(&self) -> PathBuf {
        self.path.with_extension("")
    }

    pub fn open(&self) -> Result<Transcript> {
        Transcript::open(&self.path).map_err(|cause| failed("read", &self.path, &cause))
    }

    pub fn open_or_note(&self, problems: &mut Problems) -> Option<Transcript> {
        ok_or_note(Transcript::open(&self.path), &self.path, problems)
    }

    /// The first value that `pick` returns for an entry. Damaged lines are skipped without being reported.
    pub fn first<T>(&self, pick: impl Fn(&Entry) -> Option<T>) -> Option<T> {
        let transcript = self.open().ok()?;
        let mut found = None;
        transcript.entries(0..transcript.length, &mut FileProblems::default(), |_, entry| {
            found = pick(entry);
            if found.is_some() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        });
        found
    }

    /// The id of the session that a subagent's file belongs to.
    pub fn owner(&self) -> Option<String> {
        self.first(|entry| entry.session_id.map(|id| id.owned()))
    }
}

#[derive(Clone)]
pub(super) struct Store {
    pub config_dir: PathBuf,
    projects: PathBuf,
    /// With a session store, the temporary copy that `config_dir` points to.
    pub checkout: Option<Arc<Checkout>>,
}

impl Store {
    /// A directory that the caller names must exist. The default one need not, since the CLI may never have run.
    pub fn new(config_dir: Option<&Path>, session_store: Option<&AnySessionStore>) -> Result<Self> {
        match config_dir {
            Some(named) if !named.is_dir() => {
                Err(Error::invalid("config_dir", format!("{} is not a directory", named.display())))
            }
            _ => Self::unchecked(config_dir, session_store),
        }
    }

    pub fn unchecked(config_dir: Option<&Path>, session_store: Option<&AnySessionStore>) -> Result<Self> {
        if config_dir.is_some() && session_store.is_some() {
            return Err(Error::invalid("session_store", "cannot be used with `config_dir`"));
        }
        let checkout = session_store.map(Checkout::new).transpose()?.map(Arc::new);
        let config_dir = config_dir.or(checkout.as_deref().map(Checkout::config_dir));
        let config_dir = (config_dir.map(PathBuf::from))
            .or_else(|| crate::system::host_env::path("CLAUDE_CONFIG_DIR"))
            .or_else(|| crate::system::host_env::home().map(|home| home.join(".claude")))
            .ok_or_else(|| {
                Error::invalid("config_dir", "it is needed, because there is no home directory")
            })?;
        let config_dir =
            std::path::absolute(config_dir).map_err(|cause| Error::invalid("config_dir", cause))?;
        Ok(Self { projects: config_dir.join("projects"), config_dir, checkout })
    }

    /// Follows a path's links and returns its metadata. It fails if they lead outside both the config directory and the
    /// path's own project folder. `projects` and the folders in it may be links, for example to another disk, because
    /// the CLI follows those too.
    fn resolve(&self, path: &Path) -> io::Result<Metadata> {
        let target = path.canonicalize()?;
        let contains_target = |root: &Path| root.canonicalize().is_ok_and(|root| target.starts_with(root));
        let project = path.ancestors().find(|folder| folder.parent() == Some(&self.projects));
        if contains_target(&self.config_dir)
            || contains_target(&self.projects)
            || project.is_some_and(contains_target)
        {
            target.metadata()
        } else {
            Err(io::Error::other("it is a link that leads outside the config directory"))
        }
    }

    /// Checks that the path is a regular file, or an allowed link to one. Opening a pipe would block for ever.
    fn check_regular_file(&self, path: &Path, unfollowed: io::Result<Metadata>) -> io::Result<Metadata> {
        let metadata =
            unfollowed.and_then(|found| if found.is_symlink() { self.resolve(path) } else { Ok(found) })?;
        if metadata.is_file() { Ok(metadata) } else { Err(io::Error::other("it is not a regular file")) }
    }

    pub fn read_side_file(&self, path: &Path) -> io::Result<Vec<u8>> {
        self.check_regular_file(path, self.resolve(path))?;
        fs::read(path)
    }

    /// The entries of a folder that belongs to a session. It need not exist.
    pub fn side_entries(&self, folder: &Path, problems: &mut Problems) -> Vec<DirEntry> {
        let resolved = folder.symlink_metadata().and_then(|_| self.resolve(folder));
        match ok_or_note(resolved, folder, problems) {
            Some(_) => entries(folder, problems),
            None => Vec::new(),
        }
    }

    pub fn folders(&self, problems: &mut Problems) -> Vec<PathBuf> {
        self.folders_where(problems, |_| true)
    }

    fn folders_where(&self, problems: &mut Problems, is_wanted: impl Fn(&DirEntry) -> bool) -> Vec<PathBuf> {
        let mut folders = Vec::new();
        for entry in entries(&self.projects, problems).into_iter().filter(is_wanted) {
            let path = entry.path();
            let is_dir = entry.file_type().and_then(|kind| match kind.is_symlink() {
                true => self.resolve(&path).map(|target| target.is_dir()),
                false => Ok(kind.is_dir()),
            });
            if ok_or_note(is_dir, &path, problems) == Some(true) {
                folders.push(path);
            }
        }
        folders
    }

    /// The transcript at a directory entry, if `id_of` finds an id in its name.
    fn stored_file(
        &self,
        entry: &DirEntry,
        id_of: fn(&str) -> Option<&str>,
        problems: &mut Problems,
    ) -> Option<StoredFile> {
        let name = entry.file_name();
        let id = id_of(name.to_str()?.strip_suffix(".jsonl")?)?;
        let path = entry.path();
        let metadata = ok_or_note(self.check_regular_file(&path, entry.metadata()), &path, problems)?;
        Some(StoredFile::new(id, path, &metadata))
    }

    /// The sessions in these folders, newest first.
    pub fn sessions_in(&self, folders: &[PathBuf], problems: &mut Problems) -> Vec<StoredFile> {
        let mut sessions = Vec::new();
        let list_folder = |folder: &PathBuf| {
            let mut folder_problems = Vec::new();
            let mut found = Vec::new();
            for entry in entries(folder, &mut folder_problems) {
                found.extend(self.stored_file(&entry, session_id, &mut folder_problems));
            }
            (found, folder_problems)
        };
        for (found, folder_problems) in parallel::map(folders, list_folder) {
            sessions.extend(found);
            problems.extend(folder_problems);
        }
        sort_newest_first(&mut sessions);
        sessions
    }

    /// Every transcript with this id, the preferred one first. Moving a project can leave more than one.
    pub fn copies(&self, session_id: &str) -> Result<Vec<StoredFile>> {
        check_id(session_id)?;
        if let Some(checkout) = &self.checkout {
            return checkout.fetch(session_id).map(|file| vec![file]);
        }
        // A file's name has the letter case that the id had when the conversation was created.
        let mut spellings = vec![session_id.to_ascii_lowercase(), session_id.to_ascii_uppercase()];
        spellings.retain(|spelling| spelling != session_id);
        match self.copies_named(session_id) {
            Err(missing @ Error::SessionNotFound(_)) => {
                spellings.iter().find_map(|spelling| self.copies_named(spelling).ok()).ok_or(missing)
            }
            found => found,
        }
    }

    fn copies_named(&self, session_id: &str) -> Result<Vec<StoredFile>> {
        let name = format!("{session_id}.jsonl");
        let mut problems = Vec::new();
        let mut copies = Vec::new();
        let mut refusal = None;
        for mut path in self.folders_that_may_hold(&name, &mut problems) {
            path.push(&name);
            match path.symlink_metadata().map(|metadata| self.check_regular_file(&path, Ok(metadata))) {
                Ok(Ok(metadata)) => copies.push(StoredFile::new(session_id, path, &metadata)),
                Ok(Err(cause)) => refusal = Some(failed("read", &path, &cause)),
                Err(cause) => drop(ok_or_note::<()>(Err(cause), &path, &mut problems)),
            }
        }
        if copies.is_empty() {
            return Err(refusal.unwrap_or_else(|| self.not_found(session_id, &problems)));
        }
        sort_newest_first(&mut copies);
        copies.sort_by_key(|copy| copy.length == 0);
        Ok(copies)
    }

    /// The folders in which the file may exist. A lookup spends most of its time walking each folder's full path, so
    /// this looks up relative to an open `projects`.
    #[cfg(unix)]
    fn folders_that_may_hold(&self, name: &str, problems: &mut Problems) -> Vec<PathBuf> {
        use nix::{
            errno::Errno,
            fcntl::{AtFlags, OFlag, open},
            sys::stat::{Mode, fstatat},
        };
        let Ok(projects) = open(&self.projects, OFlag::O_DIRECTORY | OFlag::O_CLOEXEC, Mode::empty()) else {
            return self.folders(problems);
        };
        self.folders_where(problems, |folder| {
            let path = Path::new(&folder.file_name()).join(name);
            fstatat(&projects, &path, AtFlags::AT_SYMLINK_NOFOLLOW).err() != Some(Errno::ENOENT)
        })
    }

    #[cfg(not(unix))]
    fn folders_that_may_hold(&self, _: &str, problems: &mut Problems) -> Vec<PathBuf> {
        self.folders(problems)
    }

    pub fn session(&self, session_id: &str) -> Result<StoredFile> {
        Ok(self.copies(session_id)?.swap_remove(0))
    }

    /// Writes an edit back to the session store, if there is one.
    pub fn save(&self, session: &StoredFile) -> Result<()> {
        self.checkout.as_ref().map_or(Ok(()), |checkout| checkout.save(session))
    }

    pub fn not_found(&self, session_id: &str, problems: &[HistoryProblem]) -> Error {
        let mut message = format!("there is no session {session_id} in {}", self.projects.display());
        if let Some(problem) = problems.first() {
            message += &format!(" ({} was not searched: {})", problem.path, problem.message);
        }
        Error::SessionNotFound(Failure::new(message))
            .with(|failure| failure.session_id = Some(session_id.into()))
    }

    /// The subagents that CLI 2.0 stored beside the sessions of a folder.
    pub fn flat_agents(&self, folder: &Path, problems: &mut Problems) -> Vec<StoredFile> {
        let entries = entries(folder, problems);
        entries.iter().filter_map(|entry| self.stored_file(entry, agent_id, problems)).collect()
    }

    /// The subagents in a session's own folder, at any depth.
    pub fn nested_agents(&self, session: &StoredFile, problems: &mut Problems) -> Vec<StoredFile> {
        let mut pending = self.side_entries(&session.side_folder().join("subagents"), problems);
        let mut agents = Vec::new();
        while let Some(entry) = pending.pop() {
            if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
                pending.extend(entries(&entry.path(), problems));
            } else {
                agents.extend(self.stored_file(&entry, agent_id, problems));
            }
        }
        agents
    }

    pub fn agents(&self, session: &StoredFile, problems: &mut Problems) -> Vec<StoredFile> {
        let mut agents = self.flat_agents(session.folder(), problems);
        agents.retain(|agent| agent.owner().as_ref() == Some(&session.id));
        // An import also stores the flat subagents in the session's folder, so the same one can be in both places.
        let mut nested = self.nested_agents(session, problems);
        nested.retain(|agent| agents.iter().all(|flat| flat.id != agent.id));
        agents.extend(nested);
        agents.sort_by(|a, b| a.path.cmp(&b.path));
        agents
    }
}

pub(super) fn check_id(session_id: &str) -> Result<()> {
    if !is_valid_session_id(session_id) {
        return Err(Error::invalid("session_id", format!("expected a UUID, not {session_id:?}")));
    }
    Ok(())
}

fn session_id(stem: &str) -> Option<&str> {
    is_valid_session_id(stem).then_some(stem)
}

fn agent_id(stem: &str) -> Option<&str> {
    stem.strip_prefix("agent-")
}

pub(super) fn sort_newest_first(files: &mut [StoredFile]) {
    files.sort_unstable_by(|a, b| (Reverse(a.modified), &a.path).cmp(&(Reverse(b.modified), &b.path)));
}

fn entries(folder: &Path, problems: &mut Problems) -> Vec<DirEntry> {
    let listing = ok_or_note(fs::read_dir(folder), folder, problems);
    listing.into_iter().flatten().filter_map(|entry| ok_or_note(entry, folder, problems)).collect()
}

/// Returns the value, or adds the error to `problems`. A missing file is not a problem, since it may have been deleted
/// after it was listed.
fn ok_or_note<T>(outcome: io::Result<T>, path: &Path, problems: &mut Problems) -> Option<T> {
    if let Err(cause) = &outcome
        && cause.kind() != io::ErrorKind::NotFound
    {
        problems.push(unreadable(path, cause));
    }
    outcome.ok()
}

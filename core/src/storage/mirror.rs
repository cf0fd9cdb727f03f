//! A session's files on this machine, and the record that they were last in sync with.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, Write},
    path::{Component, Path, PathBuf},
    time::{Instant, SystemTime},
};

use serde::{Deserialize, Serialize};

use super::{
    Log, Note, Spending,
    record::{Attempt, Change, Claim, FILES, Record, TRANSCRIPT, is_transcript},
    version::{Comparison, Version},
};
use crate::{system::files, types::*};

/// The file in the session's folder that holds its `Position`. It is not stored.
const POSITION_FILE: &str = ".towline-position";

/// A file's length and the time of its last change.
pub(super) type FileStamp = (u64, SystemTime);

/// The state of a session after one of its records.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Position {
    /// The number of that record, or 0 while there is none.
    pub(super) number: u64,
    pub(super) id: String,
    /// When it was written, in milliseconds since 1970.
    pub time: i64,
    /// The conversation's dollars so far.
    pub cost: Option<f64>,
    pub(super) claim: Option<Claim>,
    pub(super) files: BTreeMap<String, Version>,
    /// Whether `files` leaves out a label, in which case other writers' changes do not fit on top of it.
    pub(super) has_unsaved_label: bool,
    /// Each file's stamp when it was last found to be stored, so that one which has not changed is not read again.
    pub(super) stamps: BTreeMap<String, FileStamp>,
}

impl Position {
    /// Advances to the next record, but keeps the versions of the files as they were.
    pub(super) fn advance_without_files(&mut self, record: &Record) {
        self.number += 1;
        self.id.clone_from(&record.id);
        self.time = record.time;
        self.cost = record.note.cost.or(self.cost);
        self.claim.clone_from(&record.claim);
    }

    pub(super) fn advance(&mut self, record: &Record) {
        self.advance_without_files(record);
        self.has_unsaved_label &= !record.files.contains_key(TRANSCRIPT);
        for (name, version) in &record.files {
            if self.files.insert(name.clone(), version.clone()).as_ref() != Some(version) {
                self.stamps.remove(name);
            }
        }
    }
}

/// This machine's copy of a stored session.
pub(crate) struct Mirror {
    pub log: Log,
    pub transcript: PathBuf,
    pub position: Position,
    pub comparison: Comparison,
    /// What the records that were loaded had cost.
    pub spending: Vec<Spending>,
    /// What is known about the changes that are not stored yet.
    pub(super) unsaved: Note,
    /// Tells this handle's records and claims from those of others.
    pub(super) writer: String,
    /// Another writer's claim, and when it was first seen.
    pub(super) seen_claim: Option<(Claim, Instant)>,
    /// The running attempt at a turn with a `turn_key`.
    pub(super) attempt: Option<Attempt>,
    /// The stored transcript when the running turn began. No save may remove any of it.
    pub(super) version_before_turn: Option<Version>,
    /// The length of a transcript that was here before the store had one. It is stored as it is.
    pub(super) unchecked_length: u64,
    /// Why the running process cannot go on. A load clears it.
    pub(super) fatal_error: Option<Error>,
}

impl Mirror {
    /// It knows nothing of the store until it is loaded.
    pub fn new(log: Log, transcript: PathBuf) -> Self {
        Self {
            log,
            transcript,
            position: Position::default(),
            comparison: Comparison::default(),
            spending: Vec::new(),
            unsaved: Note::default(),
            writer: uuid::Uuid::new_v4().to_string(),
            seen_claim: None,
            attempt: None,
            version_before_turn: None,
            unchecked_length: 0,
            fatal_error: None,
        }
    }

    pub fn is_stored(&self) -> bool {
        self.position.files.contains_key(TRANSCRIPT)
    }

    /// Starts from where this machine last was, so that the records before it are neither listed nor read.
    pub(super) fn load_position(&mut self) -> Result<()> {
        let text = fs::read(self.folder().join(POSITION_FILE)).unwrap_or_default();
        let saved: Position = serde_json::from_slice(&text).unwrap_or_default();
        if saved.number > self.position.number {
            self.position = saved;
        }
        if !self.is_position_stored()? {
            self.position = Position::default();
        }
        Ok(())
    }

    /// Whether the store has the record of the current position. It does not after a deletion, or if it is another store.
    pub(super) fn is_position_stored(&self) -> Result<bool> {
        Ok(self.position.number == 0 || self.log.has(self.position.number, &self.position.id)?)
    }

    /// The file is only a cache, so a failed or partial write does no harm.
    pub(super) fn save_position(&self) {
        let write = || {
            let path = self.folder().join(POSITION_FILE);
            files::create_folder(&self.folder())?;
            let _ = fs::remove_file(&path);
            files::create_private(&path)?.write_all(&serde_json::to_vec(&self.position)?)
        };
        if self.is_stored() {
            let _ = write();
        }
    }

    /// Whether this machine's file holds that version. A transcript may have more lines after it.
    pub(super) fn has(&self, name: &str, version: &Version) -> Result<bool> {
        let path = self.path(name)?;
        let Some(stamp) = stamp(&path).map_err(unreadable(&path))? else { return Ok(false) };
        if self.position.files.get(name) == Some(version) && self.is_unchanged(name, &stamp) {
            return Ok(true);
        }
        let found = match is_transcript(name) {
            true => version.is_prefix_of(&path, self.comparison),
            false if stamp.0 == version.length => version.is_prefix_of(&path, Comparison::Whole),
            false => Ok(false),
        };
        found.map_err(unreadable(&path))
    }

    /// The small files at the top of the folder can be rewritten within one tick of the clock, so they are always read.
    pub(super) fn is_unchanged(&self, name: &str, stamp: &FileStamp) -> bool {
        let is_at_top = name.strip_prefix(FILES).is_some_and(|path| !path.contains('/'));
        !is_at_top && self.position.stamps.get(name) == Some(stamp)
    }

    /// Adds a title or a tag to the files here.
    pub(super) fn apply_label(&self, changes: Vec<Change>) -> Result<()> {
        for change in changes {
            let path = self.path(&change.file)?;
            let is_transcript = change.file == TRANSCRIPT;
            let write = |bytes: Vec<u8>| match is_transcript {
                true => files::append_lines(&path, bytes.trim_ascii_start()),
                false => files::replace(&path, &bytes),
            };
            change.into_bytes().and_then(write).map_err(unwritable(&path))?;
        }
        Ok(())
    }

    /// Where a stored file belongs. No name leads out of the session's folder.
    pub(super) fn path(&self, name: &str) -> Result<PathBuf> {
        let is_inside = |path: &&Path| path.components().all(|part| matches!(part, Component::Normal(_)));
        match name.strip_prefix(FILES).filter(|path| !path.is_empty()).map(Path::new).filter(is_inside) {
            Some(path) => Ok(self.folder().join(path)),
            None if name == TRANSCRIPT => Ok(self.transcript.clone()),
            None => Err(self.log.damaged(format!("{name:?} cannot be one of its files"))),
        }
    }

    /// The folder of subagents and spilled output.
    pub(super) fn folder(&self) -> PathBuf {
        self.transcript.with_extension("")
    }

    /// The regular files in that folder, by their stored names. Links and hidden files are left out.
    pub(super) fn side_files(&self) -> io::Result<BTreeMap<String, PathBuf>> {
        let mut found = BTreeMap::new();
        let mut pending = vec![(FILES.to_owned(), self.folder())];
        pending.retain(|(_, folder)| folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()));
        while let Some((prefix, folder)) = pending.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let name = format!("{prefix}{}", entry.file_name().to_string_lossy());
                let kind = entry.file_type()?;
                if kind.is_dir() {
                    pending.push((name + "/", entry.path()));
                } else if kind.is_file() && !name[prefix.len()..].starts_with('.') {
                    found.insert(name, entry.path());
                }
            }
        }
        Ok(found)
    }
}

/// Gives none for a file that does not exist.
pub(super) fn stamp(path: &Path) -> io::Result<Option<FileStamp>> {
    match path.metadata() {
        Ok(found) => Ok(Some((found.len(), found.modified()?))),
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        Err(cause) => Err(cause),
    }
}

pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| files::failed("read", path, &cause)
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| files::failed("write", path, &cause)
}

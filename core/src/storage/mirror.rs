//! A session's files on this machine, and the record that they were last in step with.

use std::{
    collections::{BTreeMap, HashMap},
    fs, io,
    path::{Component, Path, PathBuf},
    time::SystemTime,
};

use super::{
    Log, Note, Spending,
    record::{FILES, Record, TRANSCRIPT, Version},
};
use crate::{system::files, types::*};

pub(crate) struct Mirror {
    pub log: Log,
    pub transcript: PathBuf,
    /// The number of that record, or 0 while nothing is stored.
    pub(super) number: u64,
    /// When it was written, in milliseconds since 1970.
    pub time: i64,
    /// The conversation's dollars so far.
    pub cost: Option<f64>,
    /// What the records that were loaded had cost.
    pub spending: Vec<Spending>,
    pub(super) files: BTreeMap<String, Version>,
    /// The length and time of each file when it was stored, so that one which has not changed is not read again.
    pub(super) stamps: HashMap<String, (u64, SystemTime)>,
    /// What is known about the changes that are not stored yet.
    pub(super) unsaved: Note,
}

impl Mirror {
    /// For a session that the store is not expected to have.
    pub fn new(log: Log, transcript: PathBuf) -> Self {
        let (spending, files, stamps, unsaved) = Default::default();
        Self { log, transcript, number: 0, time: 0, cost: None, spending, files, stamps, unsaved }
    }

    /// Reads the latest record, if there is one. The files may still have to be loaded.
    pub fn open(log: Log, transcript: PathBuf) -> Result<Self> {
        let mut mirror = Self::new(log, transcript);
        mirror.number = mirror.log.latest()?;
        if mirror.is_stored() {
            let Record { deleted: false, time, note, files, .. } = mirror.log.record(mirror.number)? else {
                return Err(mirror.log.not_found());
            };
            (mirror.time, mirror.cost, mirror.files) = (time, note.cost, files);
        }
        Ok(mirror)
    }

    pub fn is_stored(&self) -> bool {
        self.number > 0
    }

    /// Whether this machine's transcript was removed or cut. A turn on top of it would shorten the stored one.
    fn has_lost_lines(&self) -> bool {
        let length = self.transcript.metadata().map_or(0, |file| file.len());
        self.files.get(TRANSCRIPT).is_some_and(|stored| length < stored.length)
    }

    /// Whether the store has more of the conversation than this machine. A new title or tag is taken over instead.
    pub fn has_moved(&mut self) -> Result<bool> {
        if self.has_lost_lines() {
            return Ok(true);
        }
        let latest = self.log.latest()?;
        while self.number < latest {
            // A deletion removes the records before it.
            if latest > self.number + 1 && self.log.record(latest)?.deleted || !self.take_label()? {
                return Ok(true);
            }
        }
        Ok(self.number > latest)
    }

    /// Applies the next record if it is a label. `files` stays behind, so that the next save stores the label in its
    /// place among this machine's lines.
    pub(super) fn take_label(&mut self) -> Result<bool> {
        let record = self.log.record(self.number + 1)?;
        if !record.note.label {
            return Ok(false);
        }
        for change in record.changes {
            let (path, is_transcript) = (self.path(&change.file)?, change.file == TRANSCRIPT);
            let write = |bytes: Vec<u8>| match is_transcript {
                true => files::append_lines(&path, bytes.trim_ascii_start()),
                false => files::replace(&path, &bytes),
            };
            change.into_bytes().and_then(write).map_err(unwritable(&path))?;
        }
        self.number += 1;
        Ok(true)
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
    fn folder(&self) -> PathBuf {
        self.transcript.with_extension("")
    }

    /// The regular files in that folder, by their stored names. Links are not followed.
    pub(super) fn side_files(&self) -> io::Result<BTreeMap<String, PathBuf>> {
        let (mut found, mut pending) = (BTreeMap::new(), vec![(FILES.to_owned(), self.folder())]);
        pending.retain(|(_, folder)| folder.symlink_metadata().is_ok_and(|metadata| metadata.is_dir()));
        while let Some((prefix, folder)) = pending.pop() {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                let (name, kind) =
                    (format!("{prefix}{}", entry.file_name().to_string_lossy()), entry.file_type()?);
                if kind.is_dir() {
                    pending.push((name + "/", entry.path()));
                } else if kind.is_file() {
                    found.insert(name, entry.path());
                }
            }
        }
        Ok(found)
    }
}

pub(super) fn unreadable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| files::failed("read", path, &cause)
}

pub(super) fn unwritable(path: &Path) -> impl Fn(io::Error) -> Error {
    move |cause| files::failed("write", path, &cause)
}

//! From the store to this machine's files. New bytes are written to temporary files, checked against their hash, and only then moved in.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io::{self, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use super::{
    Mirror, Spending, lines,
    mirror::{Position, unreadable, unwritable},
    record::{Change, TRANSCRIPT},
    version::{Hasher, Head},
};
use crate::{system::files, types::*};

/// What the store has beyond a mirror's position.
pub(super) struct Update {
    position: Position,
    spending: Vec<Spending>,
    tails: BTreeMap<String, FetchedTail>,
    /// The temporary folder of the tails. It is created when the first one is fetched.
    folder: Option<tempfile::TempDir>,
}

/// The bytes that a file has from `offset` on.
struct FetchedTail {
    offset: u64,
    path: PathBuf,
}

impl Mirror {
    /// Brings the files up to date. If the transcript here has messages that the stored one replaces, it is kept
    /// under another name, which is returned.
    pub fn load(&mut self) -> Result<Option<PathBuf>> {
        let update = self.fetch()?;
        let mut missing = self.missing(&update)?;
        for name in &missing {
            self.verify(name, &update)?;
        }
        // The transcript goes last, so that the CLI never finds it without the files that it names.
        missing.sort_by_key(|name| name == TRANSCRIPT);
        let mut backup = None;
        for name in &missing {
            let path = self.path(name)?;
            let tail = &update.tails[name];
            if name == TRANSCRIPT {
                backup = back_up_if_unstored(&path, tail).map_err(unwritable(&path))?;
            } else if let Some(folder) = path.parent() {
                files::create_folder(folder).map_err(unwritable(folder))?;
            }
            tail.move_into(&path).map_err(unwritable(&path))?;
        }
        self.position = update.position;
        self.spending.extend(update.spending);
        self.fatal_error = None;
        Ok(backup)
    }

    /// Moves to the latest record and changes no file. Gives the stored files that this machine lacks, in whole or in part.
    pub(super) fn compare(&mut self) -> Result<Vec<String>> {
        let update = self.fetch()?;
        let missing = self.missing(&update)?;
        self.position = update.position;
        Ok(missing)
    }

    /// Like `compare`. Says whether the stored transcript has anything that this machine's lacks.
    pub fn is_behind(&mut self) -> Result<bool> {
        Ok(self.compare()?.iter().any(|name| name == TRANSCRIPT))
    }

    /// The stored content of a file that is stored whole. It changes no file.
    pub(super) fn stored_file(&mut self, name: &str) -> Result<Option<Vec<u8>>> {
        let path = self.path(name)?;
        let mut content = None;
        if let Some(version) = self.position.files.get(name) {
            content = fs::read(&path).ok();
            let mut hasher = Hasher::for_version(&Head::default(), version);
            hasher.add(content.as_deref().unwrap_or_default());
            if content.is_none() || hasher.version() != *version {
                self.position = Position::default();
            }
        }
        self.log.for_each_after(self.position.number, |record| {
            if !record.files.contains_key(name) {
                return Ok(());
            }
            self.for_each_change(record.parts, record.changes, |change| {
                if change.file == name {
                    let content = content.get_or_insert_default();
                    content.truncate(change.offset as usize);
                    content.extend(change.into_bytes().map_err(unreadable(&path))?);
                }
                Ok(())
            })
        })?;
        Ok(content)
    }

    fn for_each_change(
        &self,
        parts: Vec<String>,
        changes: Vec<Change>,
        mut visit: impl FnMut(Change) -> Result<()>,
    ) -> Result<()> {
        for part in &parts {
            self.log.part(part)?.into_iter().try_for_each(&mut visit)?;
        }
        changes.into_iter().try_for_each(visit)
    }

    fn fetch(&mut self) -> Result<Update> {
        if self.position.has_unsaved_label || !self.has_every_file()? {
            self.position = Position::default();
            self.spending.clear();
        }
        let mut update = Update {
            position: self.position.clone(),
            spending: Vec::new(),
            tails: BTreeMap::new(),
            folder: None,
        };
        self.log.for_each_after(self.position.number, |record| {
            update.position.advance(&record);
            if let Some(dollars) = record.note.spent {
                let model = record.note.model.unwrap_or_default();
                update.spending.push(Spending { time: record.time, model, dollars });
            }
            self.for_each_change(record.parts, record.changes, |change| {
                self.write_to_tail(change, &mut update)
            })
        })?;
        Ok(update)
    }

    fn has_every_file(&self) -> Result<bool> {
        for (name, version) in &self.position.files {
            if !self.has(name, version)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn missing(&self, update: &Update) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for (name, version) in &update.position.files {
            if self.position.files.get(name) != Some(version) && !self.has(name, version)? {
                missing.push(name.clone());
            }
        }
        Ok(missing)
    }

    fn write_to_tail(&self, change: Change, update: &mut Update) -> Result<()> {
        self.path(&change.file)?;
        let gap = || self.log.damaged(format!("{} has a gap", change.file));
        if !update.tails.contains_key(&change.file) {
            let project = self.transcript.parent().unwrap_or(&self.transcript);
            let path = update.new_file(project, &self.log.session_id).map_err(unwritable(project))?;
            let offset = self.position.files.get(&change.file).map_or(0, |version| version.length);
            update.tails.insert(change.file.clone(), FetchedTail { offset, path });
        }
        let tail = update.tails.get_mut(&change.file).expect("it was just inserted");
        tail.offset = tail.offset.min(change.offset);
        let kept_length = change.offset - tail.offset;
        let mut file = File::options().write(true).open(&tail.path).map_err(unwritable(&tail.path))?;
        if kept_length > file.metadata().map_err(unreadable(&tail.path))?.len() {
            return Err(gap());
        }
        let write = || {
            file.set_len(kept_length)?;
            file.seek(SeekFrom::End(0))?;
            file.write_all(&change.into_bytes()?)
        };
        write().map_err(unwritable(&tail.path))
    }

    /// Checks the file that this machine's bytes and the fetched tail would make.
    fn verify(&self, name: &str, update: &Update) -> Result<()> {
        let mismatch = || self.log.damaged(format!("{name} does not match its hash"));
        let path = self.path(name)?;
        let tail = update.tails.get(name).ok_or_else(mismatch)?;
        let wanted = &update.position.files[name];
        let known = self.position.files.get(name).map(|version| version.head.clone());
        let mut hasher =
            Hasher::for_version(&known.filter(|head| head.length <= tail.offset).unwrap_or_default(), wanted);
        let mut read = || {
            if hasher.position() < tail.offset {
                hasher.read(&File::open(&path)?, tail.offset)?;
            }
            io::copy(&mut File::open(&tail.path)?, &mut hasher)
        };
        read().map_err(unreadable(&path))?;
        if hasher.version() == *wanted { Ok(()) } else { Err(mismatch()) }
    }

    /// Removes the unstored lines if there is a gap among them, because a resume would forget everything before the gap.
    pub(super) fn drop_broken_lines(&mut self) -> Result<Option<PathBuf>> {
        let path = &self.transcript;
        let length = path.metadata().map_or(0, |found| found.len());
        let Some(stored) = self.position.files.get(TRANSCRIPT) else {
            self.unchecked_length = length;
            return Ok(None);
        };
        let repair = || {
            if !lines::has_gap(&File::open(path)?, stored.length..length)? {
                return Ok(None);
            }
            // On a full disk there is no room for the copy, and the conversation matters more.
            let backup = back_up(path).ok();
            File::options().write(true).open(path)?.set_len(stored.length).map(|()| backup)
        };
        repair().map_err(unwritable(path))
    }
}

impl Update {
    fn new_file(&mut self, project: &Path, session_id: &str) -> io::Result<PathBuf> {
        let folder = match &mut self.folder {
            Some(folder) => folder,
            none => {
                // Unlike the folders inside it, this one may be a link to another disk.
                files::private_folders().create(project)?;
                none.insert(tempfile::TempDir::with_prefix_in(format!(".{session_id}."), project)?)
            }
        };
        let path = folder.path().join(self.tails.len().to_string());
        files::create_private(&path).map(|_| path)
    }
}

impl FetchedTail {
    /// If this is cut short, the file holds the start of the stored one, and the next load completes it.
    fn move_into(&self, path: &Path) -> io::Result<()> {
        if self.offset == 0 {
            return fs::rename(&self.path, path);
        }
        let mut file = File::options().write(true).open(path)?;
        file.set_len(self.offset)?;
        file.seek(SeekFrom::End(0))?;
        io::copy(&mut File::open(&self.path)?, &mut file).map(drop)
    }
}

/// A transcript that differs only by the bookkeeping that the CLI writes as it exits is not worth keeping.
fn back_up_if_unstored(transcript: &Path, stored: &FetchedTail) -> io::Result<Option<PathBuf>> {
    let messages = |path: &Path, start: u64| -> io::Result<HashSet<_>> {
        let links = lines::links(&File::open(path)?, start..u64::MAX)?;
        Ok(links.into_iter().filter_map(|link| link.uuid).collect())
    };
    if !transcript.exists() || messages(transcript, stored.offset)?.is_subset(&messages(&stored.path, 0)?) {
        return Ok(None);
    }
    back_up(transcript).map(Some)
}

fn back_up(transcript: &Path) -> io::Result<PathBuf> {
    let backup = transcript.with_extension(format!("jsonl.unstored-{}", super::record::now()));
    fs::copy(transcript, &backup).map(|_| backup)
}

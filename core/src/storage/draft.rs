//! Works out what this machine's files have that the store lacks.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom},
    ops::Range,
    path::{Path, PathBuf},
};

use super::{
    Mirror, lines,
    mirror::{FileStamp, stamp, unreadable},
    record::{Change, FILES, Record, TRANSCRIPT, is_transcript},
    version::{Hasher, Version},
};
use crate::types::*;

/// The most bytes of files in one value. Escapes can make the value six times as long.
const PART_LIMIT: u64 = 4 << 20;

/// Who has written the files.
#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    /// Nobody is writing them, so they are stored as they are, with these subagents from outside the session's folder.
    Finished { agents: &'a [PathBuf] },
    /// A CLI, which may have failed to write some lines. With `is_complete`, its turn's last message is there.
    Cli { is_complete: bool },
}

impl Source<'_> {
    /// A CLI in the middle of a turn.
    pub const RUNNING: Self = Self::Cli { is_complete: false };
}

/// A record that is being prepared.
pub(super) struct Draft {
    pub record: Record,
    pub stamps: Vec<(String, FileStamp)>,
    /// Whether the transcript has lost lines, and so is left out.
    pub has_lost_lines: bool,
    /// How many more bytes fit into the current part.
    room: u64,
}

/// The bytes of a file to store, and the stored version that they follow.
struct Addition<'a> {
    after: Option<&'a Version>,
    end: u64,
}

impl Mirror {
    pub(super) fn draft(&self, source: Source) -> Result<Draft> {
        let mut draft =
            Draft { record: Record::default(), stamps: Vec::new(), has_lost_lines: false, room: PART_LIMIT };
        self.add_file(&mut draft, TRANSCRIPT, &self.transcript, source)?;
        let mut side_files = self.side_files().map_err(unreadable(&self.folder()))?;
        if let Source::Finished { agents } = source {
            for path in agents {
                let name = path.file_name().unwrap_or_default().to_string_lossy();
                side_files.entry(format!("{FILES}subagents/{name}")).or_insert(path.clone());
            }
        }
        for (name, path) in side_files {
            self.add_file(&mut draft, &name, &path, source)?;
        }
        Ok(draft)
    }

    fn add_file(&self, draft: &mut Draft, name: &str, path: &Path, source: Source) -> Result<()> {
        let stamp = stamp(path).map_err(unreadable(path))?;
        if stamp.is_some_and(|stamp| self.is_unchanged(name, &stamp)) {
            return Ok(());
        }
        let file = match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => None,
            file => Some(file.map_err(unreadable(path))?),
        };
        let Some((file, stamp)) = file.zip(stamp) else {
            draft.has_lost_lines |= name == TRANSCRIPT && self.is_stored();
            return Ok(());
        };
        let stored = self.position.files.get(name);
        let has_stored = match stored {
            Some(version) if is_transcript(name) => {
                version.is_prefix_of(path, self.comparison).map_err(unreadable(path))?
            }
            Some(version) => self.has(name, version)?,
            None => false,
        };
        let after = stored.filter(|_| has_stored);
        let addition = match source {
            Source::Cli { is_complete } if is_transcript(name) => {
                let end = lines::whole_lines(&file, stamp.0).map_err(unreadable(path))?;
                let found = self.new_lines(draft, name, &file, Addition { after, end }, is_complete);
                let Some(addition) = found.map_err(unreadable(path))? else { return Ok(()) };
                addition
            }
            _ => Addition { after, end: stamp.0 },
        };
        let is_stored = has_stored && stored.is_some_and(|version| addition.end <= version.length);
        if is_stored || self.add_bytes(draft, name, path, &file, addition)? {
            draft.stamps.push((name.into(), stamp));
        }
        Ok(())
    }

    /// What can be stored of a transcript that a CLI is writing. Nothing may shorten the stored conversation.
    fn new_lines<'a>(
        &'a self,
        draft: &mut Draft,
        name: &str,
        file: &File,
        mut addition: Addition<'a>,
        is_complete: bool,
    ) -> io::Result<Option<Addition<'a>>> {
        let stored = self.position.files.get(name);
        let is_rewritten = stored.is_some() && addition.after.is_none();
        let is_shorter = stored.is_some_and(|version| addition.end < version.length);
        if name != TRANSCRIPT {
            let has_lost_lines = is_rewritten && (is_shorter || lines::has_gap(file, 0..addition.end)?);
            return Ok(Some(addition).filter(|_| !has_lost_lines));
        }
        // The CLI removes lines of the running turn when the API restarts a reply.
        if is_rewritten && let Some(earlier) = &self.version_before_turn {
            if !earlier.is_prefix_of(&self.transcript, self.comparison)? {
                draft.has_lost_lines = true;
                return Ok(None);
            }
            addition.after = Some(earlier);
        }
        let start = addition.after.map_or(self.unchecked_length, |version| version.length);
        draft.has_lost_lines = lines::has_gap(file, start..addition.end)?;
        // Until more lines follow, a file that was cut looks just like one whose last lines the CLI removed.
        let may_be_truncated = is_rewritten && is_shorter && !is_complete;
        let is_empty = addition.end == 0;
        Ok(Some(addition).filter(|_| !draft.has_lost_lines && !may_be_truncated && !is_empty))
    }

    /// Returns false, and adds nothing, if the file changed while it was read. A later save then stores it.
    fn add_bytes(
        &self,
        draft: &mut Draft,
        name: &str,
        path: &Path,
        file: &File,
        Addition { after, end }: Addition,
    ) -> Result<bool> {
        let known = after.map(|version| version.head.clone()).unwrap_or_default();
        let mut hasher = Hasher::for_length(&known, end);
        if let Some(after) = after {
            // The bytes that the new hash builds on are the ones that are checked.
            let mut check = Hasher::for_version(&known, after);
            for part in parts(hasher.position()..after.length) {
                let bytes = read(file, part).map_err(unreadable(path))?;
                hasher.add(&bytes);
                check.add(&bytes);
            }
            if check.version() != *after {
                return Ok(false);
            }
        }
        loop {
            if draft.room == 0 {
                draft.record.parts.push(self.log.add_part(&std::mem::take(&mut draft.record.changes))?);
                draft.room = PART_LIMIT;
            }
            let offset = hasher.position();
            let wanted = draft.room.min(end.saturating_sub(offset));
            let bytes = read(file, offset..offset + wanted).map_err(unreadable(path))?;
            let count = bytes.len() as u64;
            hasher.add(&bytes);
            draft.room -= count;
            draft.record.changes.push(Change::new(name, offset, bytes));
            if count < wanted || hasher.position() >= end {
                break;
            }
        }
        draft.record.files.insert(name.into(), hasher.version());
        Ok(true)
    }
}

fn parts(range: Range<u64>) -> impl Iterator<Item = Range<u64>> {
    range.clone().step_by(PART_LIMIT as usize).map(move |start| start..range.end.min(start + PART_LIMIT))
}

fn read(mut file: &File, range: Range<u64>) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::with_capacity((range.end - range.start) as usize);
    file.seek(SeekFrom::Start(range.start))?;
    file.take(range.end - range.start).read_to_end(&mut bytes)?;
    Ok(bytes)
}

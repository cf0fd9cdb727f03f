//! Reads the lines of a file that may grow, shrink or be damaged. It does not use `mmap`, because truncating a mapped
//! file kills the process.

use std::{
    fs::File,
    io,
    ops::{ControlFlow, Range},
    path::{Path, PathBuf},
};

use memchr::{memchr_iter, memmem};

use super::entry::Entry;
use crate::encoding::json::ScanError;
use crate::types::{HistoryProblem, HistoryProblemKind as Kind};

const FIRST_READ: usize = 16 << 10;
const MAX_READ: usize = 128 << 10;
const MAX_LINE: usize = 256 << 20;
/// This limit keeps a file that is not a transcript at all from flooding the report.
const MAX_PROBLEMS: usize = 100;
/// The prefix of every conversation entry that the CLI writes.
pub(super) const ENTRY_START: &[u8] = b"{\"parentUuid\"";

/// Where an entry's text is in its file.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    pub offset: u64,
    pub length: usize,
}

pub(super) struct Line<'a> {
    pub offset: u64,
    /// Empty if the line is too long.
    bytes: &'a [u8],
    too_long: bool,
    /// The position after its newline, if it has one.
    pub end: Option<u64>,
}

pub(super) struct Transcript {
    file: File,
    pub path: PathBuf,
    /// Its length when it was opened. What is appended later is not read.
    pub length: u64,
}

impl Transcript {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { length: file.metadata()?.len(), file, path: path.into() })
    }

    /// Fills as much of the buffer as the file can.
    pub fn read_at(&self, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
        let mut filled = 0;
        while filled < buffer.len() {
            let rest = &mut buffer[filled..];
            let offset = offset + filled as u64;
            #[cfg(unix)]
            let read = std::os::unix::fs::FileExt::read_at(&self.file, rest, offset);
            #[cfg(windows)]
            let read = std::os::windows::fs::FileExt::seek_read(&self.file, rest, offset);
            match read {
                Ok(0) => break,
                Ok(count) => filled += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(filled)
    }

    /// Visits the lines that begin in `range`. Adjacent ranges therefore see each line exactly once.
    pub fn lines(&self, range: Range<u64>, mut visit: impl FnMut(Line) -> ControlFlow<()>) -> io::Result<()> {
        // Starting one byte early shows whether the range begins a line.
        let mut position = range.start.saturating_sub(1);
        // Whether the current line began before the range, and so is skipped.
        let mut is_skipping = range.start > 0;
        let mut line_offset = position;
        let mut too_long = false;
        let mut buffer = Vec::new();
        // How many bytes of an unfinished line are at the start of the buffer.
        let mut buffered = 0;
        let mut read_size = FIRST_READ;
        while line_offset < range.end && !(is_skipping && position >= range.end) {
            let wanted = self.length.saturating_sub(position).min(read_size as u64) as usize;
            if buffer.len() < buffered + wanted {
                buffer.resize(buffered + wanted, 0);
            }
            let count = self.read_at(&mut buffer[buffered..buffered + wanted], position)?;
            if count == 0 {
                if !is_skipping && (buffered > 0 || too_long) {
                    let bytes = if too_long { &[] } else { &buffer[..buffered] };
                    let _ = visit(Line { offset: line_offset, bytes, too_long, end: None });
                }
                break;
            }
            let mut start = 0;
            for newline in memchr_iter(b'\n', &buffer[buffered..buffered + count]) {
                let end = position + newline as u64 + 1;
                let bytes = if too_long { &[] } else { &buffer[start..buffered + newline] };
                if !is_skipping
                    && visit(Line { offset: line_offset, bytes, too_long, end: Some(end) }).is_break()
                    || end >= range.end
                {
                    return Ok(());
                }
                start = buffered + newline + 1;
                line_offset = end;
                is_skipping = false;
                too_long = false;
            }
            position += count as u64;
            if start > 0 {
                buffer.copy_within(start..buffered + count, 0);
            }
            buffered = buffered + count - start;
            too_long |= buffered > MAX_LINE;
            if is_skipping || too_long {
                buffered = 0;
            }
            read_size = if position < range.end { MAX_READ.min(read_size * 2) } else { FIRST_READ };
        }
        Ok(())
    }

    /// Visits the entries that begin in `range`, and records the lines that are not entries in `damage`.
    pub fn entries(
        &self,
        range: Range<u64>,
        damage: &mut FileProblems,
        mut visit: impl FnMut(Place, &Entry) -> ControlFlow<()>,
    ) {
        let outcome =
            self.lines(range, |line| line.parse(damage, &mut visit).unwrap_or(ControlFlow::Continue(())));
        damage.note_failure(outcome);
    }

    pub fn each_entry(
        &self,
        range: Range<u64>,
        damage: &mut FileProblems,
        mut visit: impl FnMut(Place, &Entry),
    ) {
        self.entries(range, damage, |place, entry| {
            visit(place, entry);
            ControlFlow::Continue(())
        });
    }

    /// Converts the damage to problems with line numbers. That reads the file up to the last damaged line.
    pub fn report(&self, mut damage: FileProblems) -> Vec<HistoryProblem> {
        damage.found.sort_by_key(|found| found.offset);
        damage.found.dedup_by_key(|found| (found.offset, found.kind));
        let mut buffer = Vec::new();
        let mut position = 0;
        let mut line = 1;
        let mut line_number = |offset: u64| {
            while position < offset {
                buffer.resize((offset - position).min(MAX_READ as u64) as usize, 0);
                let count = self.read_at(&mut buffer, position).ok().filter(|count| *count > 0)?;
                line += memchr_iter(b'\n', &buffer[..count]).count() as u64;
                position += count as u64;
            }
            Some(line)
        };
        let mut problems: Vec<_> = (damage.found.into_iter())
            .map(|found| HistoryProblem {
                line: found.offset.and_then(&mut line_number),
                ..problem(found.kind, &self.path, found.message)
            })
            .collect();
        if damage.unlisted > 0 {
            problems.push(problem(Kind::BadLine, &self.path, format!("{} more problems", damage.unlisted)));
        }
        problems
    }
}

impl Line<'_> {
    pub fn bytes(&self) -> &[u8] {
        self.bytes
    }

    /// Gives the line's entry to `visit`. A blank line has none.
    pub fn parse<T>(&self, damage: &mut FileProblems, visit: impl FnOnce(Place, &Entry) -> T) -> Option<T> {
        if self.too_long {
            damage.note(Kind::BadLine, Some(self.offset), "the line is longer than 256 MB");
            return None;
        }
        let whole = self.bytes.trim_ascii_end();
        let bytes = whole.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(whole).trim_ascii_start();
        if bytes.is_empty() {
            return None;
        }
        let place = |tail: &[u8]| Place {
            offset: self.offset + (whole.len() - tail.len()) as u64,
            length: tail.len(),
        };
        let mut repaired = String::new();
        let (kind, message) = match Entry::parse(bytes, &mut repaired) {
            Ok(entry) => return Some(visit(place(bytes), &entry)),
            Err(ScanError::TooDeep) => (Kind::BadLine, "the line is nested more than 100 levels deep"),
            Err(_) if self.end.is_none() => (Kind::CutOffLine, "the last line is unfinished"),
            Err(_) => (Kind::BadLine, "the line is not a JSON object"),
        };
        damage.note(kind, Some(self.offset), message);
        // After a crash, the next writer may have appended a whole entry directly to the cut-off line.
        let tail = &bytes[memmem::rfind(bytes, ENTRY_START).filter(|start| *start > 0)?..];
        Entry::parse(tail, &mut repaired).ok().map(|entry| visit(place(tail), &entry))
    }
}

/// Reads entries again by their places. It reads ahead, because the places mostly ascend.
#[derive(Default)]
pub(super) struct EntryReader {
    buffer: Vec<u8>,
    buffered: Range<u64>,
    repaired: String,
}

impl EntryReader {
    /// Returns None if the file no longer has an entry at that place.
    pub fn entry(&mut self, transcript: &Transcript, place: Place) -> Option<Entry<'_>> {
        let range = self.load(transcript, place)?;
        Entry::parse(&self.buffer[range], &mut self.repaired).ok()
    }

    /// The entry's text, unchecked.
    pub fn bytes(&mut self, transcript: &Transcript, place: Place) -> Option<&[u8]> {
        let range = self.load(transcript, place)?;
        Some(&self.buffer[range])
    }

    /// Loads the entry into the buffer if necessary, and returns its range there.
    fn load(&mut self, transcript: &Transcript, place: Place) -> Option<Range<usize>> {
        let end = place.offset + place.length as u64;
        if place.offset < self.buffered.start || end > self.buffered.end {
            let ahead = transcript.length.saturating_sub(place.offset).min(MAX_READ as u64 / 2) as usize;
            self.buffer.resize(ahead.max(place.length), 0);
            let count = transcript.read_at(&mut self.buffer, place.offset).unwrap_or(0);
            self.buffered = place.offset..place.offset + count as u64;
        }
        let start = (place.offset - self.buffered.start) as usize;
        (end <= self.buffered.end).then_some(start..start + place.length)
    }
}

struct DamagedLine {
    kind: Kind,
    offset: Option<u64>,
    message: String,
}

/// The problems found in one file.
#[derive(Default)]
pub(super) struct FileProblems {
    found: Vec<DamagedLine>,
    unlisted: usize,
}

impl FileProblems {
    pub fn note(&mut self, kind: Kind, offset: Option<u64>, message: impl Into<String>) {
        if self.found.len() < MAX_PROBLEMS {
            self.found.push(DamagedLine { kind, offset, message: message.into() });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn note_failure(&mut self, outcome: io::Result<()>) {
        if let Err(error) = outcome {
            self.note(Kind::Unreadable, None, error.to_string());
        }
    }

    pub fn merge(&mut self, other: Self) {
        self.unlisted += other.unlisted;
        for found in other.found {
            self.note(found.kind, found.offset, found.message);
        }
    }
}

pub(super) fn problem(kind: Kind, path: &Path, message: impl ToString) -> HistoryProblem {
    HistoryProblem { kind, path: path.to_string_lossy().into(), line: None, message: message.to_string() }
}

pub(super) fn unreadable(path: &Path, cause: impl ToString) -> HistoryProblem {
    problem(Kind::Unreadable, path, cause)
}

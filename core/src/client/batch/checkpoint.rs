//! A batch's results in JSON Lines, which are also its record of what is done.

use std::{
    collections::HashMap,
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, Seek, SeekFrom, Write},
    path::{Path, PathBuf},
};

use parking_lot::Mutex;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::{Value, json};
use uuid::Uuid;

use super::fingerprint::Fingerprint;
use crate::{encoding::printable, system::files, types::*};

/// How each line begins.
const LINE_START: &[u8] = br#"{"key":""#;

/// The fields of a result's line that identify its job.
#[derive(Clone, Default)]
pub(crate) struct JobInfo {
    pub key: Uuid,
    /// What the answer depends on besides the prompt.
    pub fingerprint: Option<Fingerprint>,
    /// The prompt's place in the input, from 1.
    pub line: u64,
    pub id: Option<Value>,
    pub metadata: Option<Value>,
}

/// An open checkpoint file. Its methods block.
pub(crate) struct Checkpoint {
    path: PathBuf,
    file: File,
    /// Held from a seek until the read or write that follows it.
    position: Mutex<()>,
    index: CheckpointIndex,
}

/// What the file held when it was opened.
#[derive(Default)]
pub(crate) struct CheckpointIndex {
    /// The last success of each key. The answers stay on disk.
    successes: HashMap<Uuid, Success>,
    /// If a crash cut off the last line: the offset at which that line begins.
    pub cut_off_at: Option<u64>,
    lacks_line_ending: bool,
    /// The dollars that earlier runs spent, failures included.
    pub spent: f64,
}

struct Success {
    /// Where its line begins.
    offset: u64,
    fingerprint: Option<Fingerprint>,
}

#[derive(Deserialize)]
struct StoredLine {
    key: String,
    fingerprint: Option<Fingerprint>,
    error: Option<IgnoredAny>,
    cost: Option<f64>,
}

impl CheckpointIndex {
    /// Reads a file without changing or locking it. A missing one is empty.
    #[cfg(feature = "cli")]
    pub fn inspect(path: &Path) -> io::Result<Self> {
        match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(Self::default()),
            opened => Self::read(BufReader::new(require_regular_file(opened?)?)),
        }
    }

    fn read(mut reader: impl BufRead) -> io::Result<Self> {
        let mut index = Self::default();
        let mut bytes = Vec::new();
        let mut offset = 0;
        for number in 1_u64.. {
            bytes.clear();
            if reader.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let line = trim_line(&bytes);
            let has_ending = bytes.ends_with(b"\n");
            let stored = serde_json::from_slice::<StoredLine>(line).ok();
            match stored.and_then(|stored| Some((stored.key.parse::<Uuid>().ok()?, stored))) {
                Some((key, stored)) => {
                    index.spent += stored.cost.unwrap_or_default();
                    if stored.error.is_none() {
                        index.successes.insert(key, Success { offset, fingerprint: stored.fingerprint });
                    }
                }
                None if line.is_empty() => {}
                None if !has_ending && is_cut_off(line) => {
                    index.cut_off_at = Some(offset);
                    break;
                }
                None => {
                    let problem = format!("line {number} is not a result");
                    return Err(io::Error::new(io::ErrorKind::InvalidData, problem));
                }
            }
            offset += bytes.len() as u64;
            index.lacks_line_ending = !has_ending;
        }
        Ok(index)
    }

    /// Whether the file has an answer to this prompt that is not known to be out of date.
    pub fn has_answer(&self, info: &JobInfo) -> bool {
        let Some(success) = self.successes.get(&info.key) else { return false };
        // Earlier releases wrote no fingerprint, and their answers are still used.
        let fingerprints = success.fingerprint.as_ref().zip(info.fingerprint.as_ref());
        fingerprints.is_none_or(|(stored, current)| stored.matches(current))
    }
}

impl Checkpoint {
    /// Locks the file, and repairs a last line that is cut off or has no line break.
    ///
    /// The error's kind is `WouldBlock` if another batch has it, and `InvalidData` if it holds anything but results.
    pub fn open(path: &Path) -> io::Result<Self> {
        // Not in append mode, in which Windows cannot shorten a file.
        let file = File::options().read(true).write(true).create(true).truncate(false).open(path)?;
        let file = require_regular_file(file)?;
        if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(io::Error::new(io::ErrorKind::WouldBlock, "another batch is writing to it"));
        }
        let mut checkpoint =
            Self { path: path.into(), file, position: Mutex::default(), index: CheckpointIndex::default() };
        checkpoint.index = CheckpointIndex::read(BufReader::new(&checkpoint.file))?;
        if let Some(length) = checkpoint.index.cut_off_at {
            checkpoint.file.set_len(length)?;
        } else if checkpoint.index.lacks_line_ending {
            checkpoint.write(b"\n")?;
        }
        Ok(checkpoint)
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn index(&self) -> &CheckpointIndex {
        &self.index
    }

    /// The answer that an earlier run stored, unless its line no longer parses as one.
    pub(super) fn restore(&self, key: Uuid) -> Result<Option<QueryResult>> {
        let Some(success) = self.index.successes.get(&key) else { return Ok(None) };
        let line = self.line_at(success.offset).map_err(|cause| self.failure("read", &cause))?;
        Ok(serde_json::from_slice(trim_line(&line)).ok())
    }

    /// Returns once the line is on disk.
    pub(super) fn append(&self, info: &JobInfo, outcome: &Result<QueryResult>) -> Result<()> {
        let line = printable::json(&record(info, outcome)) + "\n";
        // The sync is outside the lock, so that jobs which end together can share one.
        let written = self.write(line.as_bytes()).and_then(|()| files::sync(&self.file));
        written.map_err(|cause| self.failure("write to", &cause))
    }

    fn line_at(&self, offset: u64) -> io::Result<Vec<u8>> {
        let _position = self.position.lock();
        let mut reader = BufReader::new(&self.file);
        reader.seek(SeekFrom::Start(offset))?;
        let mut line = Vec::new();
        reader.read_until(b'\n', &mut line)?;
        Ok(line)
    }

    fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let _position = self.position.lock();
        let mut file = &self.file;
        let length = file.seek(SeekFrom::End(0))?;
        let written = file.write_all(bytes);
        if written.is_err() {
            // Part of a line, with a later line after it, would make the file unreadable.
            let _ = file.set_len(length);
        }
        written
    }

    fn failure(&self, action: &str, cause: &io::Error) -> Error {
        Error::execution(format!("cannot {action} {}: {cause}", self.path.display()))
            .with(|failure| failure.field = Some("checkpoint".into()))
    }
}

impl Drop for Checkpoint {
    /// Closing the file may not release the lock, because a child process shares it between `fork` and `exec`.
    fn drop(&mut self) {
        let _ = self.file.unlock();
    }
}

/// The JSON of one line of the file.
fn record(info: &JobInfo, outcome: &Result<QueryResult>) -> Value {
    let result = outcome.as_ref().ok();
    let error = outcome.as_ref().err();
    let denials = result.map(|result| &result.permission_denials);
    let mut record = json!({
        "key": info.key.to_string(),
        "id": info.id,
        "line": info.line,
        "text": result.map(|result| &result.text),
        "structured": result.map(|result| &result.structured),
        "error": error,
        "sessionId": result.map(|result| &result.session_id),
        "model": result.map(|result| &result.model),
        "usage": result.map(|result| result.usage),
        "cost": result.map_or(error.and_then(|error| error.cost), |result| result.cost),
        "durationMs": result.map(|result| result.duration_ms),
        "permissionDenials": denials.filter(|denials| !denials.is_empty()),
        "metadata": info.metadata,
        "fingerprint": info.fingerprint,
    });
    if let Some(fields) = record.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    record
}

fn require_regular_file(file: File) -> io::Result<File> {
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is not a regular file")) }
}

/// Removes the byte order mark and the white space that an editor may have added.
fn trim_line(line: &[u8]) -> &[u8] {
    line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii()
}

/// Whether this is the start of a result, as a kill in the middle of a write leaves it.
fn is_cut_off(line: &[u8]) -> bool {
    (line.starts_with(LINE_START) || LINE_START.starts_with(line))
        && serde_json::from_slice::<IgnoredAny>(line).is_err()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_file_cut_at_any_byte_keeps_exactly_its_whole_results(
            texts in prop::collection::vec("[a\"\né\u{2028}}]{0,6}", 1..5),
            cut in any::<prop::sample::Index>(),
        ) {
            let mut bytes = Vec::new();
            let mut ends = Vec::new();
            for (number, text) in (0..).zip(texts) {
                let info = JobInfo { key: Uuid::from_u128(number), ..JobInfo::default() };
                let result = QueryResult { text, ..QueryResult::default() };
                bytes.extend(printable::json(&record(&info, &Ok(result))).bytes());
                ends.push((info.key, bytes.len()));
                bytes.push(b'\n');
            }
            let length = cut.index(bytes.len() + 1);
            let index = CheckpointIndex::read(&bytes[..length]).unwrap();
            for (key, end) in ends {
                prop_assert_eq!(index.has_answer(&JobInfo { key, ..JobInfo::default() }), end <= length);
            }
        }
    }
}

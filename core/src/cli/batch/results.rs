//! The file of results, which is also the record of what is done.

use std::{
    collections::HashSet,
    fs::{File, TryLockError},
    io::{self, BufRead, BufReader, Write},
    path::{Path, PathBuf},
};

use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;
use uuid::Uuid;

use super::prompts::Entry;
use crate::{
    cli::{
        exit::{Exit, Outcome},
        stdio, text,
    },
    types::BatchOutcome,
};

/// How each line begins.
const OPENING: &[u8] = br#"{"key":""#;

pub(super) struct Results {
    path: PathBuf,
    /// Absent when nothing may be written.
    file: Option<File>,
    finished: HashSet<Uuid>,
    spent: f64,
}

#[derive(Deserialize)]
struct Stored {
    key: String,
    error: Option<IgnoredAny>,
    cost: Option<f64>,
}

impl Results {
    pub fn open(path: &Path, is_read_only: bool) -> Outcome<Self> {
        let mut results = Self { path: path.into(), file: None, finished: HashSet::new(), spent: 0.0 };
        let unusable =
            |cause: io::Error| Exit::usage(format!("cannot keep results in {}: {cause}", path.display()));
        let file = match File::options().read(true).append(!is_read_only).create(!is_read_only).open(path) {
            Err(cause) if is_read_only && cause.kind() == io::ErrorKind::NotFound => return Ok(results),
            opened => opened.map_err(unusable)?,
        };
        if !file.metadata().map_err(unusable)?.is_file() {
            return Err(unusable(io::Error::other("it is not a regular file")));
        }
        if !is_read_only && matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Err(Exit::failure(format!("another batch is writing to {}", path.display())));
        }
        results.load(&file, !is_read_only).map_err(unusable)?;
        Ok(Self { file: (!is_read_only).then_some(file), ..results })
    }

    fn load(&mut self, mut file: &File, may_mend: bool) -> io::Result<()> {
        let (mut reader, mut bytes, mut whole) = (BufReader::new(file), Vec::new(), 0);
        for number in 1.. {
            bytes.clear();
            if reader.read_until(b'\n', &mut bytes)? == 0 {
                break;
            }
            let line = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).trim_ascii();
            let has_ending = bytes.ends_with(b"\n");
            let stored = serde_json::from_slice::<Stored>(line).ok();
            match stored.and_then(|stored| Some((stored.key.parse::<Uuid>().ok()?, stored))) {
                Some((key, stored)) => {
                    self.spent += stored.cost.unwrap_or_default();
                    self.finished.extend(stored.error.is_none().then_some(key));
                }
                None if line.is_empty() => {}
                None if !has_ending && is_cut_off(line) => {
                    stdio::warn(&format!(
                        "the last result in {} was cut off, so its prompt is run again",
                        self.path.display()
                    ));
                    return if may_mend { file.set_len(whole) } else { Ok(()) };
                }
                None => {
                    return Err(io::Error::other(format!(
                        "line {number} is not a result; choose another --output"
                    )));
                }
            }
            whole += bytes.len() as u64;
            if !has_ending && may_mend {
                return file.write_all(b"\n");
            }
        }
        Ok(())
    }

    pub fn has_finished(&self, entry: &Entry) -> bool {
        self.finished.contains(&entry.key)
    }

    /// Dollars, over all runs.
    pub fn spent(&self) -> f64 {
        self.spent
    }

    /// Returns the outcome's cost, once its line is on disk.
    pub fn append(&mut self, entry: &Entry, outcome: &BatchOutcome) -> Outcome<f64> {
        let (result, error) = (outcome.result.as_ref(), outcome.error.as_ref());
        let cost = result.map_or(error.and_then(|error| error.cost), |result| result.cost);
        let mut record = json!({
            "key": entry.key.to_string(),
            "id": entry.fields.id,
            "line": entry.line,
            "text": result.map(|result| &result.text),
            "structured": result.map(|result| &result.structured),
            "error": error,
            "sessionId": result.map(|result| &result.session_id),
            "model": result.map(|result| &result.model),
            "usage": result.map(|result| result.usage),
            "cost": cost,
            "durationMs": result.map(|result| result.duration_ms),
            "permissionDenials": result.map(|result| &result.permission_denials).filter(|denials| !denials.is_empty()),
            "metadata": entry.fields.metadata,
        });
        if let Some(fields) = record.as_object_mut() {
            fields.retain(|_, value| !value.is_null());
        }
        if let Some(file) = &mut self.file {
            file.write_all((text::json(&record) + "\n").as_bytes()).and_then(|()| file.sync_data()).map_err(
                |cause| Exit::failure(format!("cannot write to {}: {cause}", self.path.display())),
            )?;
        }
        self.spent += cost.unwrap_or_default();
        Ok(cost.unwrap_or_default())
    }
}

/// Whether this is the start of a result, as a kill in the middle of a write leaves it.
fn is_cut_off(line: &[u8]) -> bool {
    (line.starts_with(OPENING) || OPENING.starts_with(line))
        && serde_json::from_slice::<IgnoredAny>(line).is_err()
}

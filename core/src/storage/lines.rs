//! Checks on a transcript that read only its end. The CLI does not report a line that it failed to write.

use std::{
    collections::HashSet,
    fs::File,
    io::{self, BufRead, BufReader, Read, Seek, SeekFrom, Write},
    ops::Range,
    path::Path,
    time::{Duration, Instant},
};

use memchr::memmem;
use serde::Deserialize;

use crate::types::{Error, Failure};

const CHUNK: u64 = 16 << 10;
/// The CLI writes its lines every 100 ms.
const WRITE_TIMEOUT: Duration = Duration::from_secs(2);
const WRITE_POLL: Duration = Duration::from_millis(5);

/// A line's id and its parent's.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Link {
    pub uuid: Option<String>,
    parent_uuid: Option<String>,
}

/// The links of the messages in part of a file. Bookkeeping and torn lines have none.
pub(super) fn links(mut file: &File, range: Range<u64>) -> io::Result<Vec<Link>> {
    file.seek(SeekFrom::Start(range.start))?;
    let mut links = Vec::new();
    for line in BufReader::new(file.take(range.end.saturating_sub(range.start))).split(b'\n') {
        let line = line?;
        if memmem::find(&line, b"\"parentUuid\"").is_some() {
            // A tool's output may hold bytes that are not UTF-8.
            links.extend(serde_json::from_str::<Link>(&String::from_utf8_lossy(&line)).ok());
        }
    }
    Ok(links)
}

/// Whether a message in this part follows one that the file lacks. A resume would then forget all before it.
pub(super) fn has_gap(file: &File, range: Range<u64>) -> io::Result<bool> {
    let links = links(file, range.clone())?;
    let own: HashSet<_> = links.iter().filter_map(|link| link.uuid.as_deref()).collect();
    let parents: HashSet<_> = links.iter().filter_map(|link| link.parent_uuid.as_deref()).collect();
    for parent in parents.difference(&own) {
        let spellings = [field("uuid", parent), format!("\"uuid\": \"{parent}\"")];
        if find_last(file, 0..range.start, &spellings)?.is_none() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// A field as the CLI writes it.
pub(super) fn field(name: &str, value: &str) -> String {
    format!("\"{name}\":\"{value}\"")
}

/// The length of the file without a last line that is still being written.
pub(super) fn whole_lines(file: &File, length: u64) -> io::Result<u64> {
    Ok(find_last(file, 0..length, &["\n"])?.map_or(0, |offset| offset + 1))
}

/// The offset of one of the texts, searching backwards.
fn find_last(mut file: &File, range: Range<u64>, texts: &[impl AsRef<str>]) -> io::Result<Option<u64>> {
    let overlap = texts.iter().map(|text| text.as_ref().len() as u64).max().unwrap_or(0);
    let mut end = range.end;
    // Without room reserved, each chunk would take ten reads.
    let mut bytes = Vec::with_capacity((CHUNK + overlap) as usize);
    while end > range.start {
        let start = end.saturating_sub(CHUNK).max(range.start);
        bytes.clear();
        file.seek(SeekFrom::Start(start))?;
        file.take(range.end.min(end + overlap) - start).read_to_end(&mut bytes)?;
        if let Some(index) = texts.iter().find_map(|text| memmem::rfind(&bytes, text.as_ref().as_bytes())) {
            return Ok(Some(start + index as u64));
        }
        end = start;
    }
    Ok(None)
}

/// Whether a whole line after the offset `start` holds the text.
pub(super) fn is_written(path: &Path, start: u64, text: &str) -> bool {
    let search = || {
        let file = File::open(path)?;
        let end = whole_lines(&file, file.metadata()?.len())?;
        find_last(&file, start..end, &[text])
    };
    search().is_ok_and(|found| found.is_some())
}

/// Waits briefly for the CLI to write a line that holds the text. Returns whether it did.
pub(super) fn wait_until_written(path: &Path, start: u64, text: &str) -> bool {
    let deadline = Instant::now() + WRITE_TIMEOUT;
    let mut searched_length = None;
    loop {
        let is_last_try = Instant::now() > deadline;
        let length = path.metadata().map(|found| found.len()).ok();
        if length != searched_length && is_written(path, start, text) {
            return true;
        }
        if is_last_try {
            return false;
        }
        searched_length = length;
        std::thread::sleep(WRITE_POLL);
    }
}

/// Tells a CLI that cannot write from one that is only slow.
pub(super) fn check_writable(transcript: &Path) -> Result<(), Error> {
    let try_writing = || {
        File::options().append(true).open(transcript)?;
        tempfile::tempfile_in(transcript.parent().unwrap_or(transcript))?.write_all(&[0; CHUNK as usize])
    };
    try_writing().map_err(|_| not_written(transcript))
}

pub(super) fn not_written(path: &Path) -> Error {
    let message = format!(
        "The turn is not stored whole, because lines are missing from {}. \
         The disk may be full or read-only, or the file was removed or cut.",
        path.display()
    );
    Error::History(Box::new(Failure { message, code: Some("not_written".into()), ..Failure::default() }))
}

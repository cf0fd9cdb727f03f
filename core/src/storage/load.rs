//! From the store to this machine's files. Each is built aside, checked against its hash, and only then moved in.

use std::{
    collections::{BTreeMap, HashSet},
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Seek, Write},
    path::{Path, PathBuf},
};

use sha2::{Digest, Sha256};

use super::{
    Mirror, Spending,
    mirror::{unreadable, unwritable},
    record::{Change, Prefix, TRANSCRIPT, Version},
};
use crate::{system::files, types::*};

impl Mirror {
    /// The stored files that this machine lacks, in whole or in part.
    pub fn missing(&self) -> Result<Vec<String>> {
        let mut missing = Vec::new();
        for (name, version) in &self.files {
            if !self.has(name, version)? {
                missing.push(name.clone());
            }
        }
        Ok(missing)
    }

    /// Whether the stored transcript has anything that this machine's lacks.
    pub fn is_behind(&self) -> Result<bool> {
        self.files.get(TRANSCRIPT).map_or(Ok(false), |version| self.has(TRANSCRIPT, version).map(|has| !has))
    }

    fn has(&self, name: &str, version: &Version) -> Result<bool> {
        let path = self.path(name)?;
        version.begins(&path).map_err(unreadable(&path))
    }

    /// Fetches those files. If the transcript here has messages that the stored one lacks, it is kept under
    /// another name, which is returned.
    pub fn load(&mut self) -> Result<Option<PathBuf>> {
        let missing = self.missing()?;
        if missing.is_empty() {
            return Ok(None);
        }
        let (base, shared) = self.base(&missing)?;
        let project = self.transcript.parent().unwrap_or(&self.transcript).to_owned();
        let stage = files::private_folders().create(&project).and_then(|()| tempfile::tempdir_in(&project));
        let stage = stage.map_err(unwritable(&project))?;
        let mut staged = BTreeMap::new();
        for (index, name) in missing.into_iter().enumerate() {
            let (path, copy) = (self.path(&name)?, stage.path().join(index.to_string()));
            let start = || {
                let mut file = files::create_private(&copy)?;
                let Some(version) = shared.get(&name) else { return Ok(0) };
                io::copy(&mut File::open(&path)?.take(version.length), &mut file)
            };
            start().map_err(unwritable(&copy))?;
            staged.insert(name, copy);
        }
        self.replay(base, &staged)?;
        for (name, copy) in &staged {
            if File::open(copy).and_then(Prefix::read).map_err(unreadable(copy))?.version()
                != self.files[name]
            {
                return Err(self.log.damaged(format!("{name} does not match its hash")));
            }
        }
        let kept = staged.get(TRANSCRIPT).map(|copy| keep_if_unstored(&self.transcript, copy));
        let kept = kept.transpose().map_err(unwritable(&self.transcript))?.flatten();
        for (name, copy) in &staged {
            let path = self.path(name)?;
            let folder = path.parent().unwrap_or(&path);
            // The project's folder is there, and may be a link to another disk.
            if folder != project {
                files::create_folder(folder).map_err(unwritable(&path))?;
            }
            fs::rename(copy, &path).map_err(unwritable(&path))?;
        }
        Ok(kept)
    }

    /// A late record that the files here agree with, and its files. The search goes back in doubling steps.
    fn base(&self, missing: &[String]) -> Result<(u64, BTreeMap<String, Version>)> {
        let mut step = 1;
        'search: while step < self.number && self.transcript.exists() {
            let (number, files) = (self.number - step, self.log.record(self.number - step)?.files);
            step *= 2;
            for (name, version) in missing.iter().filter_map(|name| files.get_key_value(name)) {
                if !self.has(name, version)? {
                    continue 'search;
                }
            }
            return Ok((number, files));
        }
        Ok((0, BTreeMap::new()))
    }

    fn replay(&mut self, base: u64, staged: &BTreeMap<String, PathBuf>) -> Result<()> {
        let Self { log, number, spending, .. } = self;
        let apply = |change: Change| {
            let Some(copy) = staged.get(&change.file) else { return Ok(()) };
            let mut file = File::options().write(true).open(copy).map_err(unwritable(copy))?;
            if change.offset > file.metadata().map_err(unreadable(copy))?.len() {
                return Err(log.damaged(format!("{} has a gap", change.file)));
            }
            let write = || {
                file.set_len(change.offset)?;
                file.seek(io::SeekFrom::End(0))?;
                file.write_all(&change.into_bytes()?)
            };
            write().map_err(unwritable(copy))
        };
        log.each(base + 1..=*number, |record| {
            let (time, model) = (record.time, record.note.model.unwrap_or_default());
            spending.extend(record.note.spent.map(|dollars| Spending { time, model, dollars }));
            for part in &record.parts {
                log.part(part)?.into_iter().try_for_each(&apply)?;
            }
            record.changes.into_iter().try_for_each(&apply)
        })
    }
}

/// A transcript that differs only by the bookkeeping that the CLI writes as it exits is not worth keeping.
fn keep_if_unstored(transcript: &Path, stored: &Path) -> io::Result<Option<PathBuf>> {
    if !transcript.exists() || messages(transcript)?.is_subset(&messages(stored)?) {
        return Ok(None);
    }
    let kept =
        transcript.with_extension(format!("jsonl.unstored-{}", jiff::Timestamp::now().as_millisecond()));
    fs::rename(transcript, &kept).map(|()| Some(kept))
}

fn messages(transcript: &Path) -> io::Result<HashSet<[u8; 32]>> {
    let is_message = |line: &Vec<u8>| memchr::memmem::find(line, b"\"parentUuid\"").is_some();
    let lines = BufReader::new(File::open(transcript)?).split(b'\n');
    let messages = lines.filter(|line| line.as_ref().map_or(true, is_message));
    messages.map(|line| Ok(Sha256::digest(line?).into())).collect()
}

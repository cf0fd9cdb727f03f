//! The hash of a file, defined so that appending to the file needs only its last few kilobytes.

use std::{
    fs::File,
    io::{self, Read, Seek, SeekFrom, Write},
    path::Path,
};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

const BLOCK: u64 = 4096;

/// A file's content at one time.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Version {
    pub length: u64,
    /// Of the head's hash, followed by the bytes after the head.
    pub sha256: String,
    /// Empty for a short file, and for every file of format 1.
    #[serde(default, skip_serializing_if = "Head::is_empty")]
    pub head: Head,
}

/// The first blocks of a file. Each block is hashed together with the hash of those before it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Head {
    pub length: u64,
    sha256: String,
}

impl Head {
    fn is_empty(&self) -> bool {
        self.length == 0
    }
}

/// Works out a `Version` from the bytes that follow a known head.
pub(super) struct Hasher {
    head: Head,
    /// How long the head will be.
    head_length: u64,
    length: u64,
    digest: Sha256,
}

impl Hasher {
    /// For a file that will have `length` bytes. At least one block stays outside the head, to recognise the file by.
    pub fn for_length(known: &Head, length: u64) -> Self {
        Self::with_head_length(known, (length / BLOCK).saturating_sub(1) * BLOCK)
    }

    /// For comparing a file with `version`.
    pub fn for_version(known: &Head, version: &Version) -> Self {
        Self::with_head_length(known, version.head.length)
    }

    fn with_head_length(known: &Head, head_length: u64) -> Self {
        let head = if known.length <= head_length { known.clone() } else { Head::default() };
        Self { digest: Sha256::new_with_prefix(&head.sha256), length: head.length, head, head_length }
    }

    /// The offset of the next byte that it needs.
    pub fn position(&self) -> u64 {
        self.length
    }

    pub fn add(&mut self, mut bytes: &[u8]) {
        while self.length < self.head_length && !bytes.is_empty() {
            let room = BLOCK - self.length % BLOCK;
            let (part, rest) = bytes.split_at(bytes.len().min(room as usize));
            self.digest.update(part);
            self.length += part.len() as u64;
            if self.length.is_multiple_of(BLOCK) {
                self.head = Head { length: self.length, sha256: hex(&self.digest) };
                self.digest = Sha256::new_with_prefix(&self.head.sha256);
            }
            bytes = rest;
        }
        self.digest.update(bytes);
        self.length += bytes.len() as u64;
    }

    /// Adds the file's bytes up to `end`, or as many as it has.
    pub fn read(&mut self, mut file: &File, end: u64) -> io::Result<()> {
        file.seek(SeekFrom::Start(self.length))?;
        io::copy(&mut file.take(end.saturating_sub(self.length)), self).map(drop)
    }

    pub fn version(&self) -> Version {
        Version { length: self.length, sha256: hex(&self.digest), head: self.head.clone() }
    }
}

impl Write for Hasher {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.add(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub(super) fn hex(digest: &Sha256) -> String {
    let digits = digest.clone().finalize().into_iter().flat_map(|byte| [byte >> 4, byte & 15]);
    digits.map(|digit| char::from(b"0123456789abcdef"[usize::from(digit)])).collect()
}

/// How much of a file is compared with a version.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Comparison {
    /// Enough for a transcript: its lines have UUIDs, and taking one out moves all that follow.
    #[default]
    LastBlocks,
    Whole,
}

impl Version {
    /// The part of a file that a comparison does not read.
    pub fn trusted_head(&self, comparison: Comparison) -> Head {
        match comparison {
            Comparison::LastBlocks => self.head.clone(),
            Comparison::Whole => Head::default(),
        }
    }

    /// Whether the file begins with this version.
    pub fn is_prefix_of(&self, path: &Path, comparison: Comparison) -> io::Result<bool> {
        let file = match File::open(path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(false),
            file => file?,
        };
        let mut hasher = Hasher::for_version(&self.trusted_head(comparison), self);
        hasher.read(&file, self.length)?;
        Ok(hasher.version() == *self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hash_that_is_continued_equals_one_from_the_start() {
        let mut random = fastrand::Rng::with_seed(7);
        let bytes: Vec<u8> = std::iter::repeat_with(|| random.u8(..)).take(40_000).collect();
        let version = |known: &Head, length: usize| {
            let mut hasher = Hasher::for_length(known, length as u64);
            for piece in bytes[hasher.position() as usize..length].chunks(1000) {
                hasher.add(piece);
            }
            hasher.version()
        };
        let mut earlier = version(&Head::default(), 0);
        for length in [1, 4096, 8191, 8192, 8193, 30_000, 12_288, 40_000] {
            let continued = version(&earlier.head, length);
            assert!(continued == version(&Head::default(), length), "at {length}");
            assert!(continued.length - continued.head.length < 2 * BLOCK);
            earlier = continued;
        }
    }
}

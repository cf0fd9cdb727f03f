//! The stored format, which `docs/stores.md` specifies.

use std::{collections::BTreeMap, io};

use base64::Engine;
use serde::{Deserialize, Serialize};

use super::version::Version;
use crate::types::{QueryResult, base64};

pub(super) const FORMAT: u32 = 2;
/// The name of the session's own transcript. Every other file is named `files/` and its path in the session's folder.
pub(super) const TRANSCRIPT: &str = "transcript.jsonl";
pub(super) const FILES: &str = "files/";

/// Whether a file grows line by line. Any other is stored whole each time that it changes.
pub(super) fn is_transcript(name: &str) -> bool {
    name.ends_with(".jsonl") || name.ends_with(".jsonl.record")
}

pub(super) fn now() -> i64 {
    jiff::Timestamp::now().as_millisecond()
}

/// One step of a session's life. The steps are numbered from 1, and whoever creates a number first has it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Record {
    pub(super) format: u32,
    /// Tells a writer its own record from another's.
    pub(super) id: String,
    /// In milliseconds since 1970.
    pub time: i64,
    #[serde(flatten)]
    pub note: Note,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub deleted: bool,
    /// Whether the session has no transcript yet, and so is not listed.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub empty: bool,
    /// The handle that wrote it.
    pub(super) writer: String,
    /// The claim that is in force after this step.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) claim: Option<Claim>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) attempt: Option<Attempt>,
    /// The files that this step changes, as they are afterwards. Format 1 has the others too.
    pub(super) files: BTreeMap<String, Version>,
    /// The names of values that hold more changes, which come before `changes`.
    pub(super) parts: Vec<String>,
    pub(super) changes: Vec<Change>,
}

impl Record {
    pub(super) fn has_changes(&self) -> bool {
        !self.changes.is_empty() || !self.parts.is_empty()
    }
}

/// One writer's right to run a turn.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Claim {
    pub holder: String,
    /// When it was made or last renewed, in milliseconds since 1970.
    pub time: i64,
    /// How long it lasts from then.
    pub duration: u64,
    /// The hash of the turn's `turn_key`. Another attempt at that turn does not wait for the claim to expire.
    pub turn: Option<String>,
}

/// How far one attempt at a turn with a `turn_key` has come.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Attempt {
    /// The hash of the key.
    pub turn: String,
    /// The UUID of the prompt in the transcript. The answer to a request has none.
    pub prompt: Option<String>,
    /// Whether a tool may have run.
    pub tools: bool,
    pub result: Option<Box<QueryResult>>,
}

/// What the writer knows that the files do not say.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Note {
    /// The conversation's dollars so far. The CLI writes them only as it exits, after the last step was stored.
    pub cost: Option<f64>,
    /// The dollars that this step adds.
    pub spent: Option<f64>,
    pub model: Option<String>,
    /// A new title or tag, which does not conflict with a turn.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub label: bool,
}

/// What one step cost.
#[derive(Clone)]
pub(crate) struct Spending {
    pub time: i64,
    pub model: String,
    pub dollars: f64,
}

/// Cuts a file at `offset`, and appends to it.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Change {
    pub file: String,
    pub offset: u64,
    #[serde(flatten)]
    content: Content,
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Content {
    Text(String),
    Base64(String),
}

impl Change {
    pub fn new(file: &str, offset: u64, bytes: Vec<u8>) -> Self {
        let content = String::from_utf8(bytes)
            .map_or_else(|binary| Content::Base64(base64(binary.as_bytes())), Content::Text);
        Self { file: file.into(), offset, content }
    }

    pub fn into_bytes(self) -> io::Result<Vec<u8>> {
        match self.content {
            Content::Text(text) => Ok(text.into()),
            Content::Base64(data) => {
                base64::engine::general_purpose::STANDARD.decode(data).map_err(io::Error::other)
            }
        }
    }
}

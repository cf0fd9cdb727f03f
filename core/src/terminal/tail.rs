//! Follows the transcript of the conversation that is on the screen.

use std::{
    path::{Path, PathBuf},
    time::SystemTime,
};

use super::{blobs::Blobs, rewind::Branch, turns::TurnTracker};
use crate::{
    history::{Follower, follow_session, iter_session_messages},
    types::{SessionMessageType as Type, *},
};

/// This limit keeps a burst of rows from delaying the screen.
const MAX_ROWS_PER_POLL: usize = 64;

pub(super) struct TranscriptTail {
    pub session_id: String,
    pub branch: Branch,
    config_dir: PathBuf,
    file: PathBuf,
    follower: Option<Follower>,
    /// The file's length when it was last read to its end.
    length: u64,
    /// Older rows are skipped. This is needed because a fork's file may appear late, with the original's rows in it.
    since: Option<SystemTime>,
}

impl TranscriptTail {
    /// With `resumed`, the rows from before that moment are left out.
    pub fn new(config_dir: &Path, session_id: &str, file: PathBuf, resumed: Option<SystemTime>) -> Self {
        let follower = resumed.and_then(|_| follow(config_dir, session_id, false).ok());
        let mut branch = Branch::default();
        if follower.is_some() {
            tokio::task::block_in_place(|| read_branch(config_dir, session_id, &mut branch));
        }
        Self {
            session_id: session_id.into(),
            branch,
            config_dir: config_dir.into(),
            file,
            follower,
            length: 0,
            since: resumed,
        }
    }

    /// The rows that have been written since the last call.
    pub fn poll(&mut self, blobs: &Blobs) -> Vec<SessionMessage> {
        let length = self.file.metadata().map(|metadata| metadata.len()).ok();
        // If the file existed and is now gone, it may have moved. The follower handles that.
        if length.map_or(self.length == 0, |length| length == self.length) {
            return Vec::new();
        }
        tokio::task::block_in_place(|| self.read(length, blobs))
    }

    fn read(&mut self, length: Option<u64>, blobs: &Blobs) -> Vec<SessionMessage> {
        let mut rows = Vec::new();
        if self.follower.is_none() {
            self.follower = follow(&self.config_dir, &self.session_id, true).ok();
        }
        let Some(follower) = &mut self.follower else { return rows };
        while rows.len() < MAX_ROWS_PER_POLL {
            let next = follower.try_next().inspect_err(|error| tracing::warn!(%error, "lost a transcript"));
            let Ok(Some(mut row)) = next else {
                self.length = length.unwrap_or(self.length);
                break;
            };
            let written = row.timestamp.as_deref().and_then(|time| humantime::parse_rfc3339(time).ok());
            if written.zip(self.since).is_none_or(|(written, since)| written >= since) {
                blobs.detach(&self.session_id, &mut row);
                rows.push(row);
            } else {
                self.branch.read(&row);
            }
        }
        rows
    }
}

fn follow(config_dir: &Path, session_id: &str, from_start: bool) -> Result<Follower> {
    let options = FollowSessionOptions::default().config_dir(config_dir).from_start(from_start).types([
        Type::User,
        Type::Assistant,
        Type::ToolResult,
        Type::System,
        Type::Unknown,
    ]);
    follow_session(session_id, &options.include_meta(true).images(true).raw(true))
}

/// Learns the prompts of a resumed conversation, since a rewind can go back to any of them.
fn read_branch(config_dir: &Path, session_id: &str, branch: &mut Branch) {
    let options =
        SessionMessagesOptions::default().config_dir(config_dir).types([Type::User, Type::Assistant]);
    for row in iter_session_messages(session_id, &options.raw(true)).into_iter().flatten() {
        branch.read(&row);
    }
}

/// The events of a stored conversation, without what rewinds have removed from it.
pub(super) fn replay(
    config_dir: &Path,
    session_id: &str,
    rewound_to: Option<&str>,
    blobs: &Blobs,
) -> Result<Vec<Event>> {
    let mut follower = match follow(config_dir, session_id, true) {
        // The file appears with the first prompt.
        Err(Error::SessionNotFound(_)) => return Ok(Vec::new()),
        follower => follower?,
    };
    let mut rows = Vec::new();
    let mut branch = Branch::default();
    while let Some(mut row) = follower.try_next()? {
        if let Some(rewind) = branch.read(&row) {
            remove_from(&rewind.event.uuid, &mut rows);
        }
        blobs.detach(session_id, &mut row);
        rows.push(row);
    }
    if let Some(uuid) = rewound_to {
        remove_from(uuid, &mut rows);
    }
    let mut turns = TurnTracker::default();
    turns.session_id = session_id.into();
    for row in rows {
        turns.read(row);
    }
    Ok(turns.events)
}

fn remove_from(uuid: &str, rows: &mut Vec<SessionMessage>) {
    if let Some(position) = rows.iter().position(|row| row.uuid == uuid) {
        rows.truncate(position);
    }
}

//! The file in a session's own folder that says how its latest requests were answered, for handles that did not answer them.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::{
    system::files::{self, failed},
    types::*,
};

pub(crate) const FILE_NAME: &str = "towline-answers.json";
/// The file is written whole for each answer, so it must not grow with the conversation.
const KEPT_ANSWERS: usize = 64;

/// Oldest first.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Answers(Vec<RequestAnsweredEvent>);

impl Answers {
    /// No call depends on this file, so one that is damaged or missing counts as empty.
    pub fn parse(bytes: &[u8]) -> Self {
        serde_json::from_slice(bytes).unwrap_or_default()
    }

    pub fn read(transcript: &Path) -> Self {
        Self::parse(&std::fs::read(transcript.with_extension("").join(FILE_NAME)).unwrap_or_default())
    }

    pub fn write(&self, transcript: &Path) -> Result<()> {
        let path = transcript.with_extension("").join(FILE_NAME);
        let write = || files::replace(&path, &serde_json::to_vec(self)?);
        write().map_err(|cause| failed("write", &path, &cause))
    }

    pub fn with(&self, answer: RequestAnsweredEvent) -> Self {
        let first_kept = self.0.len().saturating_sub(KEPT_ANSWERS - 1);
        let mut answers = self.0[first_kept..].to_vec();
        answers.push(answer);
        Self(answers)
    }

    /// The event for a request that is no longer open.
    pub fn ending_of(&self, request_id: String) -> Event {
        match self.0.iter().rfind(|answer| answer.request_id == request_id) {
            Some(answer) => Event::RequestAnswered(answer.clone()),
            None => Event::RequestCancelled(RequestCancelledEvent { request_id }),
        }
    }
}

//! Requests that outlive their process, as they lie on disk.
//!
//! A CLI that is stopped while it waits for permission leaves a call without a result, which no resume runs. Towline
//! keeps the request in a file of its own. To run the call later, it marks it in the transcript as deferred, which
//! makes the next process take it up.

mod answers;
mod file;
mod markers;
mod reply;

use std::path::Path;

pub(crate) use self::{
    answers::{Answers, FILE_NAME as ANSWERS_FILE_NAME},
    file::{FILE_NAME, StoredRequest, parse, write},
    markers::{close_calls, mark_to_run, prevent_running},
    reply::Call,
};
use crate::types::{Error, Failure, Result};

const ANSWERED_ELSEWHERE: &str = "answered_elsewhere";

/// What a conversation's last reply still waits for.
#[derive(Clone, Default)]
pub(crate) struct Unfinished {
    /// Its calls that have no result, in order.
    pub calls: Vec<Call>,
    /// The open requests, each for one of those calls.
    pub requests: Vec<StoredRequest>,
    /// The call that the CLI would run by itself on a resume.
    pub marked_call: Option<String>,
    /// How the latest requests that are no longer open were answered.
    pub answers: Answers,
}

impl Unfinished {
    pub fn read(transcript: &Path) -> Result<Self> {
        let reply = reply::read(transcript)?;
        let mut requests = Vec::new();
        if !reply.calls.is_empty() {
            requests = file::read(transcript)?;
            // Another program may have gone on with the conversation.
            requests.retain(|request| reply.calls.iter().any(|call| call.id == request.call.tool_use_id));
        }
        if let Some(call) = reply.deferred_by_hook
            && requests.iter().all(|request| request.call.tool_use_id != call.id)
        {
            requests.push(StoredRequest::from_hook(call));
        }
        Ok(Self {
            calls: reply.calls,
            requests,
            marked_call: reply.marked_call,
            answers: Answers::read(transcript),
        })
    }
}

/// The error of a turn whose request another handle has answered.
pub(crate) fn answered_elsewhere() -> Error {
    Error::SessionBusy(Failure::new("the request was answered elsewhere, and the turn went on there"))
        .with(|failure| failure.code = Some(ANSWERED_ELSEWHERE.into()))
}

pub(crate) fn is_answered_elsewhere(error: &Error) -> bool {
    error.code.as_deref() == Some(ANSWERED_ELSEWHERE)
}

//! Hands a request to its conversation, which stores it so that it outlives the process.

use std::sync::Arc;

use tokio::sync::oneshot;

use super::{Assignment, Notice, Subscribers};
use crate::{approvals::StoredRequest, types::Decision};

pub(crate) struct Asked {
    pub request: StoredRequest,
    /// The answer, if a hook has just given it.
    pub answer: Option<Decision>,
    /// In a chat: its readers, with those of the turn that asks.
    pub subscribers: Option<Arc<Subscribers>>,
    /// Gets the answer, or none if the request cannot be stored.
    pub reply: oneshot::Sender<Option<Decision>>,
}

/// Tells the conversation when the process has stopped waiting for a request.
struct Waiting<'a>(&'a Assignment);

impl Drop for Waiting<'_> {
    fn drop(&mut self) {
        self.0.notify(Notice::StoppedWaiting);
    }
}

/// Resolves to the request's answer, or to none if it cannot be stored.
pub(super) async fn keep(
    request: StoredRequest,
    answer: Option<Decision>,
    assignment: &Assignment,
) -> Option<Decision> {
    if !assignment.keeps_requests {
        return None;
    }
    let _waiting = Waiting(assignment);
    let (reply, replied) = oneshot::channel();
    let subscribers = assignment.chat.clone();
    assignment.notify(Notice::Asked(Box::new(Asked { request, answer, subscribers, reply })));
    match replied.await {
        Ok(decision) => decision,
        // The process is being ended. Any reply would give the call a result, and so close the request.
        Err(_) => std::future::pending().await,
    }
}

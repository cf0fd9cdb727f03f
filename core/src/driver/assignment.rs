//! Which conversation a process works for, and what the driver reports to that conversation.

use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

use tokio::sync::{mpsc, oneshot};

use super::{Asked, Grants, Recorder, Replay, Subscribers};
use crate::{
    launch::Setting,
    protocol::Outcome,
    telemetry::{Span, Wait},
    timeline::Tracker,
    types::*,
};

#[derive(Clone, Default)]
pub(crate) struct Assignment {
    /// The options in force, which hold the callbacks.
    pub options: Arc<Options>,
    pub conversation: u64,
    /// A chat's readers. They also get the questions, and the events that belong to no prompt.
    pub chat: Option<Arc<Subscribers>>,
    pub notices: Option<mpsc::UnboundedSender<Notice>>,
    pub grants: Grants,
    /// Whether a request goes to the conversation, to be stored.
    pub keeps_requests: bool,
    /// The call that the process was started to take up.
    pub replay: Option<Arc<Replay>>,
    /// While one request is served: the span of its tool call or its turn.
    pub span: Option<Span>,
    /// Present if the conversation is kept in a session store.
    pub recorder: Option<Arc<dyn Recorder>>,
    pub timeline: Arc<Tracker>,
}

impl Assignment {
    /// A number that no other conversation has.
    pub fn new_conversation() -> u64 {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    }

    /// Shows a wait in the trace, until the result is dropped.
    pub(super) fn wait_for(&self, subject: &str) -> Option<Wait> {
        self.span.as_ref().map(|span| Wait::begin(span, subject))
    }

    pub(crate) fn notify(&self, notice: Notice) {
        if let Some(notices) = &self.notices {
            let _ = notices.send(notice);
        }
    }
}

/// Something that a conversation has to know beyond the life of one process.
pub(crate) enum Notice {
    SessionId(String),
    /// The CLI changed its mode without being asked by a control request, as on entering plan mode.
    ModeChanged(PermissionMode),
    /// The host's answer to a request changed the conversation.
    Granted(Setting),
    /// The process waits for an answer that may take longer than it lives.
    Asked(Box<Asked>),
    /// The process no longer waits for one of those answers.
    StoppedWaiting,
    /// A chat's reader has answered a stored request.
    Answered {
        request_id: String,
        decision: Box<Decision>,
    },
    /// A turn that Claude began itself has ended. Later events wait until `resume_reading` is dropped.
    UnpromptedTurn {
        outcome: Box<Outcome>,
        resume_reading: oneshot::Sender<()>,
    },
}

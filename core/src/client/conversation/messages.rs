//! What passes between a conversation's handles and the task that owns it.

use std::sync::Arc;

use tokio::sync::{Notify, oneshot};
use tokio_util::sync::CancellationToken;

use super::total_cost::TotalCost;
use crate::{
    client::{pool::WarmPool, progress::Progress, resources::Resources},
    driver::{Asked, DriverHandle, Plan, Replay, Subscribers},
    launch::{Ambient, Config, LayerId, Setting},
    storage::StoreSync,
    system::lock::{Waiter, Waiters},
    timeline::Tracker,
    types::*,
};

pub(in crate::client) enum Kind {
    /// One turn. In a batch, its process may go on to the next prompt.
    Query {
        batch: Option<Arc<WarmPool>>,
    },
    Session,
    Chat(Arc<Subscribers>),
}

/// The parts of a conversation that never change.
pub(in crate::client) struct Context {
    pub id: u64,
    pub kind: Kind,
    pub resources: Arc<Resources>,
    pub ambient: Arc<Ambient>,
    pub store: StoreSync,
    pub timeline: Arc<Tracker>,
    /// Cancelled to close the conversation.
    pub closed: CancellationToken,
    /// The callbacks of other conversations that are blocked on this one.
    pub callers: Waiters,
    /// The turns that have not published their end yet.
    pub unfinished_turns: Waiters,
    /// Tells a chat to begin a turn for an answer that no turn waits for.
    pub continuation_ordered: Notify,
}

impl Context {
    pub fn chat(&self) -> Option<&Arc<Subscribers>> {
        match &self.kind {
            Kind::Chat(subscribers) => Some(subscribers),
            _ => None,
        }
    }

    /// Names the client, if that is what closed the conversation.
    pub fn closed_error(&self) -> Error {
        self.resources.blame_closing(closed())
    }

    pub fn is_query(&self) -> bool {
        matches!(self.kind, Kind::Query { .. })
    }
}

/// A copy of the owner's state, for methods that have to answer at once. Only the owner writes it.
#[derive(Clone, Default)]
pub(in crate::client) struct Snapshot {
    /// The configuration without the running turn's options.
    pub base: Arc<Config>,
    /// The configuration in force.
    pub effective: Arc<Config>,
    pub driver: Option<DriverHandle>,
    pub session_id: Option<String>,
    pub total_cost: TotalCost,
    /// Whether there are open requests, and none has an answer yet.
    pub is_waiting: bool,
    /// Whether the stored conversation has been looked at for open requests.
    pub knows_requests: bool,
}

pub(super) type ReplyTo<T> = oneshot::Sender<Result<T>>;

pub(super) enum OwnerMessage {
    Enqueue(LayerId, Box<QueuedTurn>),
    /// The turn has published its end, so the next one may start.
    Leave(LayerId),
    /// The running turn goes back to its place in the queue, until the open requests are answered.
    Requeue(LayerId, Box<QueuedTurn>),
    Interrupt,
    /// An executor has named the conversation.
    SessionId(String),
    Spent {
        total: TotalCost,
        cost: f64,
        has_transcript: bool,
    },
    /// Keeps or takes back a control that was sent to all of a client's conversations.
    Settle {
        id: LayerId,
        keep: bool,
        reply: ReplyTo<()>,
    },
    Operation(Operation),
}

/// Work that may have to wait for the CLI. The owner does one operation at a time, in order.
pub(super) enum Operation {
    /// The running turn needs a process.
    Connect {
        request: Box<ConnectRequest>,
        stage: Stage,
        reply: ReplyTo<Next>,
    },
    KeepRequest(Box<Asked>),
    /// A hook has deferred a call of a turn that Claude began itself.
    KeepDeferredCall,
    DeliverAnswers,
    DropAbandonedRequests,
    WithdrawRequests {
        reply: ReplyTo<()>,
    },
    ListRequests {
        reply: ReplyTo<Vec<PendingRequest>>,
    },
    /// A chat's answer to a request that it has not seen.
    AnswerUnseen {
        request_id: String,
        decision: Box<Decision>,
    },
    /// A control needs a process to ask.
    Inspect {
        request: ConnectRequest,
        is_from_callback: bool,
        reply: ReplyTo<Inspection>,
    },
    /// With `is_client_wide`, the setting stays removable until it is settled.
    Set {
        id: LayerId,
        setting: Setting,
        is_client_wide: bool,
        reply: ReplyTo<()>,
    },
    Reconcile {
        reply: ReplyTo<()>,
    },
    /// The running turn will be repeated, so the model must not see this prompt.
    DiscardAttempt {
        prompt_id: String,
    },
    /// The CLI has given the running turn's last answer.
    EndTurnOptions {
        has_run_model_command: bool,
        reply: ReplyTo<()>,
    },
    /// The turn is about to publish its end. With `is_clean`, it neither failed nor was interrupted.
    Finish {
        id: LayerId,
        is_clean: bool,
        reply: ReplyTo<()>,
    },
}

pub(super) struct QueuedTurn {
    /// Without a prompt, the turn takes up a request that has been answered.
    pub has_prompt: bool,
    pub options: Options,
    pub delivery: Delivery,
    pub interrupt: CancellationToken,
    pub admit: oneshot::Sender<Admission>,
}

/// Tells a turn that it is now the running one.
pub(in crate::client) struct Admission {
    pub options: Arc<Options>,
    /// Whether it is the first turn of its handle.
    pub is_first: bool,
}

#[derive(Default)]
pub(super) struct ConnectRequest {
    /// Cancelled when nobody waits for the process any more.
    pub abandoned: CancellationToken,
    pub progress: Progress,
}

/// How far the running turn has come.
pub(in crate::client) enum Stage {
    /// It has not sent its prompt.
    PendingChanges,
    /// It has no prompt, and brings the answer to the request with this id.
    Answering(String, Decision),
    /// Its process has ended while it waited for an answer.
    Suspended,
    /// A hook has deferred one of its calls.
    Deferred,
    /// A call that had been left waiting now has its result.
    Replayed(Arc<Replay>),
}

/// What the running turn has to do next.
pub(in crate::client) enum Next {
    Prompt(Connection),
    /// The process holds a call that had been left waiting.
    Replay(Connection, Arc<Replay>),
    Wait {
        requests: Vec<PendingRequest>,
        is_from_hook: bool,
    },
}

pub(in crate::client) struct Connection {
    pub plan: Plan,
    pub options: Arc<Options>,
    /// Absent when an executor answers in place of the CLI.
    pub driver: Option<DriverHandle>,
}

/// A process that is not evicted while this is held.
pub(in crate::client) struct Inspection {
    pub driver: DriverHandle,
    pub(super) _in_use: Waiter,
}

pub(in crate::client) fn closed() -> Error {
    Error::aborted("the conversation was closed")
}

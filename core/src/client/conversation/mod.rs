//! One conversation across its processes. A task owns its state, and handles send that task messages.

mod asking;
mod connect;
mod messages;
mod origin;
mod owner;
mod replaying;
mod requests;
mod settings;
mod total_cost;
mod turns;
mod waiting;

use std::sync::Arc;

use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub(super) use self::messages::{
    Admission, Connection, Context, Inspection, Kind, Next, Snapshot, Stage, closed,
};
use self::{
    messages::{ConnectRequest, Operation, OwnerMessage, QueuedTurn, ReplyTo},
    owner::Owner,
    total_cost::StoredCost,
};
use super::{progress::Progress, resources::Resources};
use crate::{
    driver::{Assignment, DriverHandle},
    launch::{Ambient, LayerId, Layers, Setting},
    system::{lock::Waiter, runtime::spawn},
    types::*,
};

/// Each method sends its message before it returns, so messages arrive in the order of the calls.
pub(crate) struct Conversation {
    pub(super) context: Arc<Context>,
    inbox: mpsc::UnboundedSender<OwnerMessage>,
    snapshot: watch::Receiver<Snapshot>,
}

impl Conversation {
    /// With a `defect`, every turn fails with that error.
    pub(super) fn open(
        resources: &Arc<Resources>,
        kind: Kind,
        config: Layers,
        ambient: Arc<Ambient>,
        defect: Option<Error>,
    ) -> Arc<Self> {
        let timeline = match &kind {
            Kind::Chat(subscribers) => subscribers.timeline.clone(),
            _ => Arc::default(),
        };
        let context = Arc::new(Context {
            timeline,
            id: Assignment::new_conversation(),
            kind,
            resources: resources.clone(),
            ambient,
            store: Default::default(),
            closed: resources.closed.child_token(),
            callers: Default::default(),
            unfinished_turns: Default::default(),
            continuation_ordered: Default::default(),
        });
        let (inbox, messages) = mpsc::unbounded_channel();
        let owner = Owner::new(context.clone(), config, defect, messages);
        let snapshot = owner.snapshot.subscribe();
        spawn(resources.work.track_future(owner.run()));
        Arc::new(Self { context, inbox, snapshot })
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        self.snapshot.borrow().clone()
    }

    pub(crate) fn session_id(&self) -> Option<String> {
        let snapshot = self.snapshot.borrow();
        // The driver knows a new id before the owner does, and before any reader sees an event that holds it.
        let newest = snapshot.driver.as_ref().and_then(DriverHandle::session_id);
        newest.or_else(|| snapshot.session_id.clone()).or_else(|| snapshot.base.options.known_id())
    }

    /// The running process.
    pub(super) fn driver(&self) -> Option<DriverHandle> {
        self.snapshot.borrow().driver.clone().filter(DriverHandle::is_alive)
    }

    fn send(&self, message: OwnerMessage) {
        // If the owner has ended, the message's reply channel closes.
        let _ = self.inbox.send(message);
    }

    fn request<T, M: FnOnce(ReplyTo<T>) -> OwnerMessage>(
        &self,
        message: M,
    ) -> impl Future<Output = Result<T>> + use<T, M> {
        let (reply, replied) = oneshot::channel();
        self.send(message(reply));
        async move { replied.await.unwrap_or_else(|_| Err(closed())) }
    }

    /// Takes a place in the queue of turns.
    pub(super) fn enqueue(
        self: &Arc<Self>,
        has_prompt: bool,
        options: Options,
        delivery: Delivery,
        interrupt: CancellationToken,
    ) -> Ticket {
        let id = LayerId::new();
        let (admit, admitted) = oneshot::channel();
        let turn = QueuedTurn { has_prompt, options, delivery, interrupt, admit };
        self.send(OwnerMessage::Enqueue(id, Box::new(turn)));
        Ticket { conversation: self.clone(), id, admitted }
    }

    pub(super) fn pending(&self) -> impl Future<Output = Result<Vec<PendingRequest>>> + use<> {
        self.request(|reply| OwnerMessage::Operation(Operation::ListRequests { reply }))
    }

    /// Resolves when an open request has an answer, or none is left.
    pub(super) async fn answered(&self) -> Result<()> {
        self.snapshot.clone().wait_for(|now| !now.is_waiting).await.map(drop).map_err(|_| closed())
    }

    /// Takes an answer if the stored conversation may have a request that this handle has not seen. Returns whether it did.
    pub(super) fn answer_unseen(&self, request_id: &str, decision: Decision) -> bool {
        let Snapshot { base, knows_requests, .. } = self.snapshot();
        let may_be_open = !knows_requests && base.options.resumes() && !self.context.closed.is_cancelled();
        if may_be_open {
            let request_id = request_id.to_owned();
            self.send(OwnerMessage::Operation(Operation::AnswerUnseen {
                request_id,
                decision: Box::new(decision),
            }));
        }
        may_be_open
    }

    pub(super) fn interrupt(&self) {
        self.send(OwnerMessage::Interrupt);
        // In a chat, the running turn may be one that Claude began, or a steering message's.
        if let Some(driver) =
            self.driver().filter(|driver| self.context.chat().is_some() && !driver.is_quiet())
        {
            driver.interrupt(None);
        }
    }

    pub(super) fn set_session_id(&self, id: String) {
        self.send(OwnerMessage::SessionId(id));
    }

    pub(super) fn add_spending(&self, result: &mut QueryResult, stored: Option<StoredCost>) {
        let before = stored.map_or_else(|| self.snapshot().total_cost, |stored| stored.total_before(result));
        self.send(OwnerMessage::Spent {
            total: before.carry_over(result),
            cost: result.cost.unwrap_or_default(),
            has_transcript: result.num_turns > 0,
        });
    }

    pub(super) fn set(
        &self,
        id: LayerId,
        setting: Setting,
        is_client_wide: bool,
    ) -> impl Future<Output = Result<()>> + use<> {
        self.request(move |reply| {
            OwnerMessage::Operation(Operation::Set { id, setting, is_client_wide, reply })
        })
    }

    pub(super) fn settle(&self, id: LayerId, keep: bool) -> impl Future<Output = Result<()>> + use<> {
        self.request(move |reply| OwnerMessage::Settle { id, keep, reply })
    }

    /// Counts the current task among the `callers`, if it runs a callback.
    pub(super) fn join_as_caller(&self) -> Option<Waiter> {
        CALLER.try_with(|_| self.context.callers.join()).ok()
    }

    /// The running process, or one that is started or resumed for the purpose.
    pub(super) fn inspect(&self) -> impl Future<Output = Result<Inspection>> + use<> {
        let caller = self.join_as_caller();
        let is_from_callback = caller.is_some();
        let request = ConnectRequest::default();
        let inspection = self.request(move |reply| {
            OwnerMessage::Operation(Operation::Inspect { request, is_from_callback, reply })
        });
        async move {
            let _caller = caller;
            inspection.await
        }
    }

    /// Resolves once the process is gone and a chat's streams have ended.
    pub(super) fn close(&self) -> impl Future<Output = ()> + use<> {
        self.context.closed.cancel();
        let mut snapshot = self.snapshot.clone();
        async move { while snapshot.changed().await.is_ok() {} }
    }
}

/// A turn's place in the queue. No later turn starts until it is dropped.
pub(super) struct Ticket {
    conversation: Arc<Conversation>,
    id: LayerId,
    admitted: oneshot::Receiver<Admission>,
}

impl Ticket {
    pub async fn admission(&mut self) -> Result<Admission> {
        (&mut self.admitted).await.map_err(|_| closed())
    }

    /// Goes back to the turn's place in the queue, to wait for another admission.
    pub fn requeue(&mut self, options: Options, delivery: Delivery, interrupt: CancellationToken) {
        let (admit, admitted) = oneshot::channel();
        self.admitted = admitted;
        let turn = QueuedTurn { has_prompt: true, options, delivery, interrupt, admit };
        self.conversation.send(OwnerMessage::Requeue(self.id, Box::new(turn)));
    }

    pub fn withdraw_requests(&self) -> impl Future<Output = Result<()>> + use<> {
        self.conversation.request(|reply| OwnerMessage::Operation(Operation::WithdrawRequests { reply }))
    }

    pub async fn connect(&self, stage: Stage, progress: &Progress) -> Result<Next> {
        let request = ConnectRequest { abandoned: CancellationToken::new(), progress: progress.clone() };
        let _abandon_when_dropped = request.abandoned.clone().drop_guard();
        self.conversation
            .request(|reply| {
                OwnerMessage::Operation(Operation::Connect { request: Box::new(request), stage, reply })
            })
            .await
    }

    pub fn discard_attempt(&self, prompt_id: String) {
        self.conversation.send(OwnerMessage::Operation(Operation::DiscardAttempt { prompt_id }));
    }

    /// Takes the process back to the conversation's own options.
    pub fn end_options(&self, result: &QueryResult) -> impl Future<Output = Result<()>> + use<> {
        let has_run_model_command = result.raw["local_command"] == "model";
        self.conversation.request(move |reply| {
            OwnerMessage::Operation(Operation::EndTurnOptions { has_run_model_command, reply })
        })
    }

    pub fn finish(&self, is_clean: bool) -> impl Future<Output = Result<()>> + use<> {
        let id = self.id;
        self.conversation
            .request(move |reply| OwnerMessage::Operation(Operation::Finish { id, is_clean, reply }))
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.conversation.send(OwnerMessage::Leave(self.id));
    }
}

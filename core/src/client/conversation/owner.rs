//! The task that owns a conversation's state, and its main loop.
//!
//! Its methods are spread over `turns` (the queue), `connect` (the process) and `settings` (the configuration), and
//! over `asking`, `waiting` and `replaying` (the requests that outlive a process).

use std::{
    collections::{BTreeMap, VecDeque},
    path::PathBuf,
    pin::pin,
    sync::Arc,
    time::Duration,
};

use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;

use super::{messages::*, requests::OpenRequests, waiting::AnswerPoll};
use crate::{
    client::pool::{Eviction, PooledProcess},
    driver::{DriverHandle, Grants, Notice, Replay},
    launch::{LayerId, Layers, Setting},
    system::{
        lock::Waiters,
        runtime::{close_and_drain, or_pending},
    },
    types::*,
};

/// How long closing waits for a store that has failed before.
const LAST_SAVE_LIMIT: Duration = Duration::from_secs(4);

pub(super) struct Owner {
    pub context: Arc<Context>,
    pub snapshot: watch::Sender<Snapshot>,
    inbox: mpsc::UnboundedReceiver<OwnerMessage>,
    pub notify: mpsc::UnboundedSender<Notice>,
    notices: mpsc::UnboundedReceiver<Notice>,
    pub operations: VecDeque<Operation>,
    /// Changes of configuration that the CLI has reported. They are recorded between operations.
    pub reported: VecDeque<Reported>,

    pub config: Layers,
    /// Why no turn can run.
    pub defect: Option<Error>,
    pub grants: Grants,
    pub memory: Memory,

    pub queue: BTreeMap<LayerId, Box<QueuedTurn>>,
    pub running: Option<RunningTurn>,

    pub requests: OpenRequests,
    pub answer_poll: AnswerPoll,
    /// The call that the process which is being started has to take up.
    pub replay: Option<Arc<Replay>>,

    pub process: Option<PooledProcess>,
    /// Whether the process has options of a turn that has ended, and so must not work on its own.
    pub is_process_stale: bool,
    /// The controls that are using the process.
    pub inspections: Waiters,
}

/// What a new process has to be told, or the next turn has to know.
#[derive(Default)]
pub(super) struct Memory {
    pub session_id: Option<String>,
    /// Whether a turn has been answered, so that the transcript must exist.
    pub has_transcript: bool,
    pub is_origin_located: bool,
    pub has_had_turn: bool,
    pub was_controlled: bool,
    /// Whether a grant or a change of mode has taken effect inside the CLI.
    pub has_reported_changes: bool,
    pub spent: f64,
    /// The mode that the first process chose for itself. A resume would choose by the last turn, which may have had its own.
    pub default_mode: Option<PermissionMode>,
    /// The model that a resumed conversation came with, to return to after a turn that has its own.
    pub resumed_model: Option<String>,
    /// A resume takes the model of the last reply, so from the first switch on it has to be told the right one.
    pub has_switched_model: bool,
    /// The `cwd` of a process, and the directory that its shell was in last.
    pub shell: Option<(PathBuf, PathBuf)>,
    /// The prompt of a failed attempt, which is still in the conversation.
    pub discarded_prompt: Option<String>,
    /// Why an answer could not be stored, and so did not reach the process.
    pub delivery_failure: Option<Error>,
    /// The script that takes the shell of a replay to its directory.
    pub shell_script: Option<tempfile::TempDir>,
}

pub(super) struct RunningTurn {
    /// Also the id of its options in `config`.
    pub id: LayerId,
    /// Absent once the turn is finishing.
    pub interrupt: Option<CancellationToken>,
    pub has_own_options: bool,
    pub has_own_mode: bool,
    pub own_budget: Option<f64>,
    pub ends_process: bool,
    pub has_left: bool,
}

pub(super) enum Reported {
    Mode(PermissionMode),
    Grant(Setting),
}

/// What the owner does when no message asks for anything.
enum Step {
    DropProcess,
    StartTurn,
    Evict(Eviction),
    Suspend(Eviction),
    ReleaseClaim,
    PollForAnswers,
}

impl Owner {
    pub fn new(
        context: Arc<Context>,
        config: Layers,
        defect: Option<Error>,
        inbox: mpsc::UnboundedReceiver<OwnerMessage>,
    ) -> Self {
        let (notify, notices) = mpsc::unbounded_channel();
        let owner = Self {
            context,
            snapshot: watch::Sender::default(),
            inbox,
            notify,
            notices,
            operations: VecDeque::new(),
            reported: VecDeque::new(),
            config,
            defect,
            grants: Grants::default(),
            memory: Memory::default(),
            queue: BTreeMap::new(),
            running: None,
            requests: OpenRequests::default(),
            answer_poll: AnswerPoll::default(),
            replay: None,
            process: None,
            is_process_stale: false,
            inspections: Waiters::default(),
        };
        owner.publish_config();
        owner
    }

    pub async fn run(mut self) {
        let closed = self.context.closed.clone();
        while !closed.is_cancelled() {
            self.record_reported_changes();
            if let Some(operation) = self.operations.pop_front() {
                // An operation's future is large, and most conversations are idle or queued.
                Box::pin(self.perform(operation)).await;
                continue;
            }
            self.forget_finished_turn();
            self.order_continuation();
            let step = self.next_step();
            tokio::select! {
                biased;
                () = closed.cancelled() => {}
                Some(notice) = self.notices.recv() => self.note(notice),
                message = self.inbox.recv() => self.receive(message),
                step = step => Box::pin(self.take_step(step)).await,
            }
        }
        self.shut_down().await;
    }

    /// Awaits a part of an operation. Messages are received meanwhile, but other operations wait. Closing drops the work.
    pub async fn wait<T>(&mut self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let mut work = pin!(work);
        let closing = self.context.closed.clone();
        loop {
            tokio::select! {
                biased;
                () = closing.cancelled() => return Err(closed()),
                Some(notice) = self.notices.recv() => self.note(notice),
                done = &mut work => return done,
                message = self.inbox.recv() => self.receive(message),
            }
        }
    }

    /// `None` means that the last handle is gone.
    fn receive(&mut self, message: Option<OwnerMessage>) {
        match message {
            None => self.context.closed.cancel(),
            Some(OwnerMessage::Enqueue(id, turn)) => {
                self.requests.has_new_prompt |= turn.has_prompt;
                self.queue.insert(id, turn);
            }
            Some(OwnerMessage::Requeue(id, turn)) => {
                self.leave(id);
                self.queue.insert(id, turn);
            }
            Some(OwnerMessage::Leave(id)) => self.leave(id),
            Some(OwnerMessage::Interrupt) => self.interrupt(),
            Some(OwnerMessage::SessionId(id)) => self.learn_session_id(id),
            Some(OwnerMessage::Spent { total, cost, has_transcript }) => {
                self.snapshot.send_modify(|snapshot| snapshot.total_cost = total);
                self.memory.spent += cost;
                self.memory.has_transcript |= has_transcript;
            }
            Some(OwnerMessage::Settle { id, keep, reply }) => self.settle(id, keep, reply),
            Some(OwnerMessage::Operation(operation)) => {
                let remaining = self.try_at_once(operation);
                self.operations.extend(remaining);
            }
        }
    }

    /// Does an operation that must not wait behind the others, which may be waiting for a free process. Returns any other.
    fn try_at_once(&mut self, operation: Operation) -> Option<Operation> {
        match operation {
            Operation::Set { id, setting, is_client_wide, reply }
                if self.can_set_at_once(&setting, is_client_wide) =>
            {
                let _ = reply.send(self.set_without_process(id, setting, is_client_wide));
            }
            // The operation under way may be what the callback is holding up.
            Operation::Inspect { is_from_callback: true, reply, .. } if self.driver().is_some() => {
                let _ = reply.send(self.inspection());
            }
            // A turn that is under way may be waiting for a free process, and has the latest requests anyway.
            Operation::ListRequests { reply } if self.is_turn_under_way() => {
                let _ = reply.send(Ok(self.pending_requests()));
            }
            Operation::Finish { id, reply, .. } if !self.begin_finish(id) => _ = reply.send(Ok(())),
            operation => return Some(operation),
        }
        None
    }

    async fn perform(&mut self, operation: Operation) {
        // A reply fails only if its caller has stopped waiting.
        match operation {
            Operation::Connect { request, stage, reply } => {
                _ = reply.send(self.connect_turn(&request, stage).await)
            }
            Operation::KeepRequest(asked) => self.keep_request(*asked).await,
            Operation::KeepDeferredCall => {
                let _ = self.keep_deferred_call().await;
                self.release_store().await;
                self.announce_requests();
            }
            Operation::DeliverAnswers => self.deliver_answers().await,
            Operation::DropAbandonedRequests => self.drop_abandoned_requests().await,
            Operation::WithdrawRequests { reply } => _ = reply.send(self.withdraw_requests().await),
            Operation::ListRequests { reply } => {
                _ = reply.send(self.refresh_requests().await.map(|()| self.pending_requests()))
            }
            Operation::AnswerUnseen { request_id, decision } => {
                self.answer_unseen(request_id, *decision).await
            }
            Operation::Inspect { request, reply, .. } => _ = reply.send(self.inspect(&request).await),
            Operation::Set { id, setting, is_client_wide, reply } => {
                _ = reply.send(self.set(id, setting, is_client_wide).await)
            }
            Operation::Reconcile { reply } => _ = reply.send(self.reconcile_or_stop().await),
            Operation::DiscardAttempt { prompt_id } => self.discard_attempt(prompt_id),
            Operation::EndTurnOptions { has_run_model_command, reply } => {
                _ = reply.send(self.end_turn_options(has_run_model_command).await)
            }
            Operation::Finish { is_clean, reply, .. } => _ = reply.send(self.finish_turn(is_clean).await),
        }
    }

    pub fn note(&mut self, notice: Notice) {
        match notice {
            Notice::SessionId(id) => self.learn_session_id(id),
            Notice::ModeChanged(mode) => self.reported.push_back(Reported::Mode(mode)),
            Notice::Granted(setting) => self.reported.push_back(Reported::Grant(setting)),
            Notice::Asked(asked) => self.operations.push_back(Operation::KeepRequest(asked)),
            Notice::StoppedWaiting => self.operations.push_back(Operation::DropAbandonedRequests),
            Notice::Answered { request_id, decision } => self.note_answer(&request_id, *decision),
            Notice::UnpromptedTurn { outcome, resume_reading } => {
                self.end_unprompted_turn(*outcome, resume_reading)
            }
        }
    }

    pub fn take_notices(&mut self) {
        while let Ok(notice) = self.notices.try_recv() {
            self.note(notice);
        }
    }

    pub fn driver(&self) -> Option<DriverHandle> {
        self.process.as_ref().map(|process| process.driver.clone()).filter(DriverHandle::is_alive)
    }

    fn next_step(&self) -> impl Future<Output = Step> + use<> {
        let driver = self.process.as_ref().map(|process| process.driver.clone());
        let stale = driver.clone().filter(|_| self.is_process_stale);
        let next_turn = self.next_turn_ready();
        let eviction = self.idle_eviction();
        let suspension = self.waiting_eviction().map(Box::pin);
        let needless_claim = self.needless_claim().map(Box::pin);
        let answer_poll = self.answer_poll_due().map(Box::pin);
        async move {
            tokio::select! {
                biased;
                () = or_pending(driver.as_ref().map(DriverHandle::gone)) => Step::DropProcess,
                () = or_pending(stale.as_ref().map(DriverHandle::unprompted_work)) => Step::DropProcess,
                () = or_pending(next_turn) => Step::StartTurn,
                reason = or_pending(eviction) => Step::Evict(reason),
                reason = or_pending(suspension) => Step::Suspend(reason),
                () = or_pending(needless_claim) => Step::ReleaseClaim,
                () = or_pending(answer_poll) => Step::PollForAnswers,
            }
        }
    }

    /// If the conversation is idle: resolves when its process should exit, and can do so without losing work.
    fn idle_eviction(&self) -> Option<impl Future<Output = Eviction> + use<>> {
        let options = &self.snapshot.borrow().effective.options;
        if self.running.is_some() || self.next_turn().is_some() || on(options.no_session_persistence) {
            return None;
        }
        let idle_limit = if options.keeps_processes() { options.idle_limit() } else { Duration::ZERO };
        let process = self.process.clone()?;
        let slots = self.context.resources.pool.slots.clone();
        let inspections = self.inspections.clone();
        Some(async move {
            inspections.none().await;
            let mut pause = Duration::from_millis(250);
            loop {
                process.driver.quiet().await;
                let reason = tokio::select! {
                    () = process.driver.disturbed() => continue,
                    reason = process.eviction(&slots, idle_limit) => reason,
                };
                if process.driver.is_disposable().await {
                    return reason;
                }
                if process.driver.is_quiet() {
                    // A command has detached itself, and nothing reports when it ends.
                    tokio::time::sleep(pause).await;
                    pause = (pause * 2).min(Duration::from_secs(30));
                }
            }
        })
    }

    async fn take_step(&mut self, step: Step) {
        match step {
            Step::DropProcess => _ = self.stop_process().await,
            Step::StartTurn => self.start_next_turn(),
            Step::Suspend(reason) => _ = self.suspend(reason).await,
            Step::ReleaseClaim => self.release_store().await,
            Step::PollForAnswers => self.poll_for_answers().await,
            Step::Evict(reason) => {
                let _ = self.learn_shell_directory().await;
                if let Some(process) = &self.process {
                    process.evict(reason);
                    // An evicted process is dropped once it is gone. Until then this step must not repeat.
                    if !process.driver.is_alive() {
                        let _ = self.stop_process().await;
                    }
                }
            }
        }
    }

    async fn shut_down(mut self) {
        self.operations.clear();
        self.queue.clear();
        close_and_drain(&mut self.inbox).await;
        if let Some(process) = self.process.clone() {
            process.end();
            process.driver.gone().await;
        }
        self.take_notices();
        self.set_process(None);
        self.context.unfinished_turns.none().await;
        if self.requests.is_store_behind {
            // Only a release saves, and only a claim can be released.
            let _ = tokio::time::timeout(LAST_SAVE_LIMIT, self.context.store.claim()).await;
        }
        let _ = self.context.store.release().await;
        if let Some(chat) = self.context.chat() {
            chat.finish();
        }
        self.context.timeline.close();
    }
}

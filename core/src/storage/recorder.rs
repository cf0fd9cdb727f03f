//! Stores a turn while it runs: before each tool, after each tool result, once a second, and at its end.

use std::{sync::Arc, time::Duration};

use futures_util::future::BoxFuture;
use tokio::time::{sleep, timeout};
use tokio_util::task::AbortOnDropHandle;

use super::{Mirror, StoreSync, config::StoreConfig, draft::Source, lines, save::ClaimAction};
use crate::{
    driver::Recorder,
    protocol::Outcome,
    system::runtime::{off_thread, spawn},
    types::*,
};

const SAVE_INTERVAL: Duration = Duration::from_secs(1);
/// The CLI writes a line to its transcript up to 100 ms after it has reported it.
const WRITE_DELAY: Duration = Duration::from_millis(120);

impl StoreSync {
    /// Marks a turn as running, so that starting or reusing a process claims the conversation.
    pub fn begin_turn(&self) {
        self.0.state.lock().is_turn_running = true;
        self.want_claim();
    }

    /// The next save at a turn's end releases the claim.
    pub fn end_turn(&self) {
        self.0.state.lock().is_turn_running = false;
    }

    pub(super) fn want_claim(&self) {
        let shared = Arc::downgrade(&self.0);
        self.0.state.lock().background.get_or_insert_with(|| {
            AbortOnDropHandle::new(spawn(async move {
                while let Some(shared) = shared.upgrade() {
                    Self(shared).save_in_background().await;
                }
            }))
        });
    }

    async fn save_in_background(&self) {
        let interval =
            self.config().map_or(SAVE_INTERVAL, |config| SAVE_INTERVAL.min(config.claim.duration / 6));
        if timeout(interval, self.0.progress.notified()).await.is_ok() {
            sleep(WRITE_DELAY).await;
        }
        let saving = self.with_mirror(|mirror, config, this| {
            if !this.wants_claim() || !this.may_write(mirror) {
                return Ok(());
            }
            let saved = mirror.save(Source::RUNNING, ClaimAction::Keep(&config.claim));
            if mirror.has_lost_claim() {
                this.0.claim_lost.notify_waiters();
            }
            saved
        });
        // The next save tries again, and the one before a tool or at the turn's end reports the failure.
        let _ = saving.await;
    }

    /// A new conversation is claimed by its first record.
    fn may_write(&self, mirror: &Mirror) -> bool {
        mirror.holds_claim() || (mirror.position.number == 0 && self.0.state.lock().is_new)
    }

    /// Resolves when another writer is found to have taken the conversation over.
    pub async fn claim_lost(&self) {
        self.0.claim_lost.notified().await;
    }

    /// Waits briefly for the CLI to write a line that holds this text, such as a tool call's id. Returns whether it did.
    pub async fn wait_until_written(&self, text: &str) -> bool {
        let text = text.to_owned();
        let start = self.with_mirror(|mirror, _, _| Ok((mirror.transcript.clone(), mirror.turn_start())));
        let Ok(Some((path, start))) = start.await else { return false };
        off_thread(move || lines::wait_until_written(&path, start, &text)).await
    }

    /// Stores what the files have now, and keeps the claim. It fails if the claim was lost.
    pub async fn save_now(&self) -> Result<()> {
        self.with_mirror(|mirror, config, _| {
            mirror.save(Source::RUNNING, ClaimAction::Confirm(&config.claim))
        })
        .await
        .map(drop)
    }

    /// Stores what the files have now, and gives up the claim, if it is held.
    pub fn release(&self) -> impl Future<Output = Result<()>> + use<> {
        let was_wanted = self.0.state.lock().background.take().is_some();
        let releasing = was_wanted.then(|| {
            self.with_mirror(|mirror, _, this| {
                // If a later turn has come first, it keeps the claim.
                if this.wants_claim() || !this.may_write(mirror) {
                    return Ok(());
                }
                let saved = mirror.save_and_release(Source::RUNNING);
                // A turn that only waits for an answer goes on with its attempt.
                mirror.attempt.take_if(|_| !this.0.state.lock().is_turn_running);
                saved
            })
        });
        async move {
            match releasing {
                Some(releasing) => releasing.await.map(drop),
                None => Ok(()),
            }
        }
    }

    /// Gives up the claim while the process is replaced, since the session's lock has to be taken first.
    pub async fn release_for_restart(&self) -> Result<()> {
        self.with_mirror(|mirror, _, _| mirror.release()).await.map(drop)
    }

    /// Stores a turn, however it ended, and releases the claim unless a prompt's turn is running. Gives the conversation's cost.
    pub fn save_turn(&self, outcome: &Outcome) -> impl Future<Output = Result<Option<f64>>> + use<> {
        let turn =
            FinishedTurn::new(outcome, self.config().is_some_and(|config| config.claim.turn.is_some()));
        if !outcome.result.session_id.is_empty() {
            self.set_session_id(&outcome.result.session_id, true);
        }
        let mut state = self.0.state.lock();
        state.awaited_line = None;
        if !state.is_turn_running {
            state.background = None;
        }
        drop(state);
        let saving = self.with_mirror(|mirror, config, this| turn.save(mirror, config, this.wants_claim()));
        async move { saving.await.map(Option::flatten) }
    }

    async fn confirm_claim(&self) -> Result<()> {
        let awaited = self.0.state.lock().awaited_line.clone();
        if let Some(line) = awaited {
            if !self.wait_until_written(&line).await {
                self.with_mirror(|mirror, _, _| lines::check_writable(&mirror.transcript)).await?;
            }
            self.0.state.lock().awaited_line.take_if(|latest| *latest == line);
        }
        let has_claim = self.with_mirror(|mirror, _, this| Ok(this.wants_claim() && this.may_write(mirror)));
        // A turn that Claude began itself has no claim yet, and one that waited for a person has given it up.
        let is_current = has_claim.await? != Some(false) || self.claim().await?;
        let saving = self.with_mirror(move |mirror, config, _| {
            if !is_current {
                return Err(mirror.fatal_error.clone().unwrap_or_else(|| mirror.lose_claim()));
            }
            mirror.save_before_tool(&config.claim)
        });
        saving.await.map(drop)
    }
}

impl Recorder for StoreSync {
    fn observe(&self, event: &Event) {
        match event {
            Event::Init(init) => self.set_session_id(&init.session_id, true),
            Event::ToolUse(_) => self.0.progress.notify_one(),
            Event::ToolResult(result) => {
                if result.parent_tool_use_id.is_none() {
                    self.0.state.lock().awaited_line = Some(lines::field("tool_use_id", &result.tool_use_id));
                }
                self.0.progress.notify_one();
            }
            _ => {}
        }
    }

    fn before_tool(&self) -> BoxFuture<'static, Result<()>> {
        let this = self.clone();
        Box::pin(async move { this.confirm_claim().await })
    }
}

impl Mirror {
    /// The offset before which the transcript has no line of the running turn.
    fn turn_start(&self) -> u64 {
        self.version_before_turn.as_ref().map_or(0, |version| version.length)
    }

    /// Gives up the claim, if it is held.
    pub(super) fn release(&mut self) -> Result<()> {
        if self.holds_claim() { self.save_and_release(Source::RUNNING) } else { Ok(()) }
    }

    fn save_and_release(&mut self, source: Source) -> Result<()> {
        let saved = self.save(source, ClaimAction::Release);
        self.save_position();
        saved
    }
}

/// What the last save of a turn needs of its outcome.
struct FinishedTurn {
    costs: QueryResult,
    /// The line that shows that the CLI has written the whole turn.
    last_line: Option<String>,
    /// What a repeat of the turn's `turn_key` gives.
    result: Option<Box<QueryResult>>,
}

impl FinishedTurn {
    fn new(outcome: &Outcome, has_key: bool) -> Self {
        let result = &outcome.result;
        let is_answered = outcome.error.is_none() && !result.interrupted;
        Self {
            costs: QueryResult {
                cost: result.cost.filter(|_| !outcome.is_shared),
                session_cost: result.session_cost,
                model: result.model.clone(),
                ..QueryResult::default()
            },
            last_line: last_line(outcome),
            result: (has_key && is_answered)
                .then(|| Box::new(QueryResult { messages: Vec::new(), ..result.clone() })),
        }
    }

    fn save(self, mirror: &mut Mirror, config: &StoreConfig, keeps_claim: bool) -> Result<Option<f64>> {
        let is_written =
            |line: &String| lines::wait_until_written(&mirror.transcript, mirror.turn_start(), line);
        let is_complete = self.last_line.as_ref().map(is_written);
        if is_complete == Some(false) {
            mirror.fatal_error.get_or_insert(lines::not_written(&mirror.transcript));
        }
        let total = mirror.add_cost(&self.costs, config.is_fork);
        let source = Source::Cli { is_complete: is_complete == Some(true) };
        if keeps_claim && mirror.holds_claim() {
            return mirror.save(source, ClaimAction::Keep(&config.claim)).map(|()| total);
        }
        if let Some(attempt) = &mut mirror.attempt {
            attempt.result =
                self.result.map(|result| Box::new(QueryResult { session_cost: total, ..*result }));
        }
        let saved = mirror.save_and_release(source);
        mirror.attempt = None;
        saved.map(|()| total)
    }
}

/// A turn that has failed may have lost its last message with its process, and reports an error already.
pub(super) fn last_line(outcome: &Outcome) -> Option<String> {
    let id = outcome.last_message_id.as_ref().filter(|_| outcome.error.is_none());
    id.map(|id| lines::field("uuid", id))
}

/// A turn that is not in the store has failed. One that had failed already keeps its own kind of error.
pub(crate) fn record_saving(outcome: &mut Outcome, saved: Result<Option<f64>>) {
    match (saved, outcome.error.take()) {
        (Ok(total), error) => {
            outcome.result.session_cost = total.or(outcome.result.session_cost);
            outcome.error = error;
        }
        (Err(unstored), None) => outcome.error = Some(unstored),
        (Err(unstored), Some(error)) if unstored.message == error.message => outcome.error = Some(error),
        (Err(unstored), Some(error)) => {
            let addition = format!("\nThe turn was not stored either: {unstored}");
            outcome.error = Some(error.with(|failure| failure.message += &addition));
        }
    }
}

//! A conversation that waits for answers: giving up its process, and finding its requests without one.

use std::{path::PathBuf, time::Duration};

use tokio::time::{Instant, timeout_at};

use super::{messages::*, owner::Owner};
use crate::{
    approvals::{self, Answers, Unfinished},
    client::pool::Eviction,
    driver::answers,
    history::transcript_path,
    system::{lock::SessionLock, runtime::read_files},
    types::*,
};

/// Nothing announces an answer that is given through another client, so a chat polls for it, less and less often.
pub(super) struct AnswerPoll {
    due: Instant,
    pause: Duration,
}

impl Default for AnswerPoll {
    fn default() -> Self {
        let pause = Duration::from_secs(1);
        Self { due: Instant::now() + pause, pause }
    }
}

impl AnswerPoll {
    fn postpone(&mut self) {
        self.pause = (self.pause * 2).min(Duration::from_secs(30));
        self.due = Instant::now() + self.pause;
    }
}

/// A conversation that exists, or may exist, on disk or in the store.
struct Stored {
    id: String,
    config_dir: PathBuf,
    cwd: PathBuf,
}

impl Stored {
    /// Its transcript, and what that has left unfinished.
    async fn read(self) -> Result<(PathBuf, Unfinished)> {
        read_files(move || {
            let transcript = transcript_path(&self.config_dir, &self.cwd, &self.id)?;
            let unfinished = Unfinished::read(&transcript)?;
            Ok((transcript, unfinished))
        })
        .await
    }
}

impl Owner {
    /// If the process waits for nothing but stored requests: resolves when it should exit.
    pub fn waiting_eviction(&self) -> Option<impl Future<Output = Eviction> + use<>> {
        let process = self.process.as_ref().filter(|_| self.requests.live_count() > 0)?.clone();
        let options = self.options();
        // Only a chat's reader can answer while the turn runs.
        let is_answerable = self.context.chat().is_some() && !self.requests.has_one_from_hook();
        let limit =
            if is_answerable && options.keeps_processes() { options.idle_limit() } else { Duration::ZERO };
        let slots = self.context.resources.pool.slots.clone();
        let inspections = self.inspections.clone();
        Some(async move {
            inspections.none().await;
            process.driver.only_waiting(is_answerable).await;
            tokio::select! {
                reason = process.eviction(&slots, limit) => reason,
                () = process.wanted_by_another_program() => Eviction::LockNeeded,
            }
        })
    }

    /// If a chat has claimed the conversation again since it asked: resolves when it only waits once more.
    pub fn needless_claim(&self) -> Option<impl Future<Output = ()> + use<>> {
        let is_waiting = self.requests.live_count() > 0 && self.context.chat().is_some();
        let driver = (is_waiting && self.context.store.wants_claim()).then(|| self.driver())??;
        Some(async move { driver.only_waiting(true).await })
    }

    /// Ends a process that only waits. Its turn goes on in another, once there is an answer.
    pub async fn suspend(&mut self, reason: Eviction) -> Result<()> {
        let Some(process) = self.process.clone() else { return Ok(()) };
        // Without an answer to this, the turn's cost is unknown.
        let _ = self.wait(process.driver.count_running_turn()).await;
        // An answer may have come meanwhile.
        if self.operations.is_empty() && process.evict(reason) {
            self.stop_process().await?;
        }
        Ok(())
    }

    /// If another handle could answer a request: resolves when it is time to look.
    pub fn answer_poll_due(&self) -> Option<impl Future<Output = ()> + use<>> {
        if self.context.chat().is_none() || self.requests.is_empty() {
            return None;
        }
        let due = self.answer_poll.due;
        let own: Vec<_> = self.requests.open.iter().map(|open| open.stored.request_id.clone()).collect();
        let mut answered = self.context.resources.answered_requests.subscribe();
        let answered_through_this_client = async move {
            // After an error, some ids were missed.
            while answered.recv().await.is_ok_and(|id| !own.contains(&id)) {}
        };
        Some(async move { _ = timeout_at(due, answered_through_this_client).await })
    }

    pub async fn poll_for_answers(&mut self) {
        // A store that fails now is asked again later.
        if self.requests.is_store_behind && self.wait(self.context.store.clone().claim()).await.is_ok() {
            self.release_store().await;
        }
        let known = self.requests.stored();
        let _ = self.refresh_requests().await;
        if known.iter().any(|request| !self.requests.has(request)) {
            self.announce_requests();
        }
        self.answer_poll.postpone();
    }

    /// The conversation's files, if it has an id and can keep requests.
    async fn stored(&mut self) -> Result<Option<Stored>> {
        let options = self.options();
        let id = self.memory.session_id.clone().or_else(|| options.known_id());
        let Some(id) = id.filter(|_| options.can_keep_requests()) else { return Ok(None) };
        let launch = self.located_plan().await?.start.launch;
        let Some(config_dir) = launch.transcript_directory(&options) else { return Ok(None) };
        if self.process.is_none() {
            self.context.store.bind(&launch, &self.options())?;
        }
        Ok(Some(Stored { id, config_dir, cwd: launch.cwd }))
    }

    /// Looks at the stored requests, with no lock and no claim.
    pub async fn refresh_requests(&mut self) -> Result<()> {
        let options = self.options();
        let has_store = options.session_store.is_some();
        // While a process holds the lock, only another machine can change them.
        if self.requests.is_store_behind || (self.driver().is_some() && !has_store) {
            return Ok(());
        }
        let Some(stored) = self.stored().await? else {
            // Only the CLI knows which conversation a name or `continue` means.
            if options.resumes() && !on(options.fork) && options.can_keep_requests() {
                self.connect(&ConnectRequest::default()).await?;
            }
            return Ok(());
        };
        let mut found = if has_store {
            self.read_from_store(&stored.id).await?
        } else {
            self.wait(stored.read()).await?.1
        };
        let is_gone = |id: &str| found.requests.iter().all(|request| request.request_id != id);
        if self.requests.open.iter().any(|open| open.process.is_some() && is_gone(&open.stored.request_id)) {
            self.stop_process().await?;
        }
        // The waiting turn has gone on elsewhere, so it has to end here. What it has asked since is not its own.
        let is_turn_waiting =
            self.running.is_some() && self.snapshot.borrow().is_waiting && self.context.chat().is_some();
        if is_turn_waiting && !found.requests.iter().any(|request| self.requests.has(request)) {
            found.requests.clear();
        }
        self.adopt_requests(found);
        Ok(())
    }

    /// The requests and answers that the session store has.
    async fn read_from_store(&mut self, id: &str) -> Result<Unfinished> {
        let store = self.context.store.clone();
        let file = self.wait(store.stored_file(id, approvals::FILE_NAME)).await?;
        let requests = file.map_or(Ok(Vec::new()), |bytes| approvals::parse(&bytes))?;
        let mut answers = self.requests.answers.clone();
        let is_unchanged = requests.len() == self.requests.open.len()
            && requests.iter().all(|request| self.requests.has(request));
        // A waiting chat comes here again and again, so it reads the answers only when there can be a new one.
        if !is_unchanged || requests.is_empty() {
            let file = self.wait(store.stored_file(id, approvals::ANSWERS_FILE_NAME)).await?;
            answers = Answers::parse(&file.unwrap_or_default());
        }
        Ok(Unfinished { requests, answers, ..Unfinished::default() })
    }

    /// Locks, claims and loads the conversation, and reads what it has left unfinished.
    async fn load_unfinished(&mut self) -> Result<Option<(SessionLock, PathBuf, Unfinished)>> {
        self.stop_process().await?;
        let Some(stored) = self.stored().await? else { return Ok(None) };
        let store = self.context.store.clone();
        let options = self.options();
        let lock = self.wait(store.load(&stored.config_dir, &stored.id, &options)).await?;
        let (transcript, unfinished) = self.wait(stored.read()).await?;
        Ok(Some((lock, transcript, unfinished)))
    }

    /// Finds out for certain which requests are open.
    pub async fn reload_requests(&mut self) -> Result<()> {
        let Some((lock, transcript, unfinished)) = self.load_unfinished().await? else {
            return self.refresh_requests().await;
        };
        let still_open = unfinished.requests.iter().filter(|request| self.requests.has(request)).count();
        if still_open < self.requests.open.len() {
            self.write_requests(transcript, unfinished.requests.clone()).await?;
        }
        self.wait(self.context.store.clone().release_for_restart()).await?;
        drop(lock);
        self.adopt_requests(unfinished);
        Ok(())
    }

    /// Ends a turn that has no process: its calls never run, and the model will be told so.
    pub async fn withdraw_requests(&mut self) -> Result<()> {
        let withdrawn = self.close_own_requests().await;
        self.release_store().await;
        withdrawn?;
        self.cancel_requests(|_| true);
        Ok(())
    }

    async fn close_own_requests(&mut self) -> Result<()> {
        let Some((_lock, transcript, unfinished)) = self.load_unfinished().await? else { return Ok(()) };
        // Any other request belongs to a turn that has gone on elsewhere.
        if self.requests.is_empty() || !unfinished.requests.iter().all(|request| self.requests.has(request)) {
            return Ok(());
        }
        self.write_requests(transcript.clone(), Vec::new()).await?;
        if !unfinished.requests.is_empty() {
            read_files(move || approvals::close_calls(&transcript, &unfinished.calls)).await?;
        }
        self.wait(self.context.store.release()).await
    }

    /// The open requests, those that last only as long as the process included.
    pub fn pending_requests(&self) -> Vec<PendingRequest> {
        let mut pending = self.requests.pending();
        pending.extend(self.context.chat().iter().flat_map(|chat| chat.requests_not_kept()));
        pending
    }

    /// The chat's `answer` has returned already, so its readers hear of a failure.
    pub async fn answer_unseen(&mut self, request_id: String, decision: Decision) {
        let refreshed = self.refresh_requests().await;
        let answered = refreshed.and_then(|()| self.answer_request(&request_id, decision));
        if let Some((error, chat)) = answered.err().zip(self.context.chat()) {
            chat.publish(match error.field.as_deref() {
                Some("request_id") => self.requests.answers.ending_of(request_id),
                _ => Event::error(error, false),
            });
        }
    }

    /// Takes an answer that has not been checked yet.
    pub fn answer_request(&mut self, request_id: &str, decision: Decision) -> Result<()> {
        let options = self.options();
        let Some(request) = self.requests.find(request_id).filter(|request| request.answer.is_none()) else {
            let problem =
                format!("{request_id:?} is not an open request. It may have been answered already.");
            return Err(Error::invalid("request_id", problem));
        };
        answers::checker(request.stored.pending().into(), options)(&decision)?;
        self.context.timeline.stored_request_answered();
        if let Some(subscribers) = &request.subscribers {
            subscribers.forget(request_id);
        }
        self.note_answer(request_id, decision);
        Ok(())
    }
}

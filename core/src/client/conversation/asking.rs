//! The owner's open requests: storing one before anybody hears of it, and closing it before its call runs.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use tokio::time::{Instant, sleep};

use super::{messages::*, owner::Owner, requests::OpenRequest, waiting::AnswerPoll};
use crate::{
    approvals::{self, Answers, StoredRequest, Unfinished},
    driver::{Asked, Notice, Subscribers, answers, warn},
    history::transcript_path,
    launch::Setting,
    system::runtime::{read_files, spawn},
    types::*,
};

/// The CLI writes a call to its transcript up to 100 ms after it has asked about it, or later on a busy machine.
const WRITE_LIMIT: Duration = Duration::from_secs(5);

impl Owner {
    /// The transcript of the running process.
    pub async fn live_transcript(&mut self) -> Result<PathBuf> {
        let launch = &self.process.as_ref().ok_or_else(closed)?.start.launch;
        let directory = launch.transcript_directory(&self.options()).ok_or_else(closed)?;
        let cwd = launch.cwd.clone();
        let id = self.memory.session_id.clone().ok_or_else(closed)?;
        self.wait(read_files(move || transcript_path(&directory, &cwd, &id))).await
    }

    pub async fn write_requests(&mut self, transcript: PathBuf, requests: Vec<StoredRequest>) -> Result<()> {
        // Closing the conversation does not cut this short, or the file could change after the lock has gone.
        read_files(move || approvals::write(&transcript, &requests)).await
    }

    /// Takes charge of a request of the running process.
    pub async fn keep_request(&mut self, asked: Asked) {
        let Asked { mut request, answer, subscribers, reply } = asked;
        // A call that was put to the hooks again has its request already.
        if let Some(open) = self.requests.find(&request.request_id) {
            open.process = Some(reply);
            // A person may have answered while the hooks ran, and that answer comes first.
            open.answer = open.answer.take().or(answer);
            open.subscribers = subscribers.or(open.subscribers.take());
            self.requests_changed();
            return self.deliver_answers().await;
        }
        if let Err(error) = self.write_new_request(&mut request).await {
            if !self.context.closed.is_cancelled() && !reply.is_closed() {
                warn(&format!("A request lasts only as long as its process: {error}"), &self.options());
                let _ = reply.send(None);
            }
            return;
        }
        self.requests.open.push(OpenRequest {
            stored: request,
            process: Some(reply),
            answer: None,
            subscribers,
            is_announced: false,
        });
        self.requests_changed();
        self.answer_poll = AnswerPoll::default();
        // Any other turn is about to end, and is stored then, with its cost.
        if self.context.chat().is_some() {
            self.release_store().await;
        }
        self.drop_abandoned_requests().await;
        self.announce_requests();
    }

    async fn write_new_request(&mut self, request: &mut StoredRequest) -> Result<()> {
        let is_dated = self.driver().is_some_and(|driver| driver.facts.is_dated);
        if is_dated && request.call.tool_name.starts_with("mcp__") {
            return Err(Error::execution("Claude Code before 2.1.358 cannot take up a call of an MCP tool"));
        }
        self.describe_surroundings(request).await?;
        let transcript = self.live_transcript().await?;
        let id = request.call.tool_use_id.clone();
        let is_written = move |found: &Unfinished| found.calls.iter().any(|call| call.id == id);
        self.wait(read_once(transcript.clone(), is_written)).await?;
        if !self.wait(self.context.store.clone().claim()).await? {
            return Err(approvals::answered_elsewhere());
        }
        let mut requests = self.requests.stored();
        requests.push(request.clone());
        self.write_requests(transcript, requests).await
    }

    /// Notes what a process on another machine could not know.
    async fn describe_surroundings(&mut self, request: &mut StoredRequest) -> Result<()> {
        self.learn_shell_directory().await?;
        self.record_reported_changes();
        request.is_planning = self.wanted_live()?.permission_mode == Some(PermissionMode::Plan);
        if let Some((root, directory)) = self.memory.shell.clone() {
            request.shell_directory = read_files(move || relative_to(&root, directory)).await;
        }
        Ok(())
    }

    /// Takes charge of the call that a hook has just deferred, and ends the process, where any prompt would cancel it.
    pub async fn keep_deferred_call(&mut self) -> Result<()> {
        let transcript = self.live_transcript().await?;
        let is_written = |found: &Unfinished| found.marked_call.is_some() && !found.requests.is_empty();
        let mut found = self.wait(read_once(transcript.clone(), is_written)).await?;
        for request in found.requests.iter_mut().filter(|request| request.is_from_hook) {
            self.describe_surroundings(request).await?;
        }
        self.write_requests(transcript.clone(), found.requests.clone()).await?;
        if let Some(call_id) = found.marked_call.take() {
            read_files(move || approvals::prevent_running(&transcript, &call_id)).await?;
        }
        self.stop_process().await?;
        self.adopt_requests(found);
        Ok(())
    }

    /// A conversation that only waits holds no claim, so that any machine can answer.
    pub async fn release_store(&mut self) {
        let released = self.wait(self.context.store.release()).await;
        self.requests.is_store_behind = released.is_err();
        if let Some(error) = released.err().filter(|_| !self.context.closed.is_cancelled()) {
            warn(&format!("The open requests are not in the session store yet: {error}"), &self.options());
        }
    }

    /// Hands each answer to the process that waits for it.
    pub async fn deliver_answers(&mut self) {
        let is_ready = |request: &OpenRequest| request.answer.is_some() && request.process.is_some();
        while let Some(request) = self.requests.open.iter().find(|request| is_ready(request)) {
            let id = request.stored.request_id.clone();
            if let Err(error) = self.close_answered_request(&id).await {
                // If the conversation has only moved on, a new process finds out whether the request is still open.
                let has_moved = approvals::is_answered_elsewhere(&error);
                self.memory.delivery_failure = (!has_moved).then_some(error);
                let _ = self.stop_process().await;
                return;
            }
        }
    }

    /// Lets an answer take effect: closes its request for good, and tells the readers and the process that waits.
    pub async fn close_answered_request(&mut self, id: &str) -> Result<()> {
        let decision = self.requests.find(id).and_then(|request| request.answer.as_ref());
        let allowed = matches!(decision, Some(Decision::Allow(_)));
        let answer = RequestAnsweredEvent { request_id: id.to_owned(), allowed };
        self.close_stored_request(answer.clone()).await?;
        for request in self.requests.open.extract_if(.., |request| request.stored.request_id == id) {
            if let Some(subscribers) = request.subscribers {
                subscribers.forget(id);
                subscribers.publish(Event::RequestAnswered(answer.clone()));
            }
            if let Some(process) = request.process {
                let _ = process.send(request.answer);
            }
        }
        self.requests_changed();
        let _ = self.context.resources.answered_requests.send(answer.request_id);
        Ok(())
    }

    /// Only one writer can do this for a request, and only that one lets the call run.
    async fn close_stored_request(&mut self, answer: RequestAnsweredEvent) -> Result<()> {
        let store = self.context.store.clone();
        if !self.wait(store.claim()).await? {
            return Err(approvals::answered_elsewhere());
        }
        let transcript = self.live_transcript().await?;
        let mut others = self.requests.stored();
        others.retain(|request| request.request_id != answer.request_id);
        let path = transcript.clone();
        let earlier_answers = read_files(move || Answers::read(&path)).await;
        let answers = earlier_answers.with(answer);
        // The answer comes first, so that whoever finds the request closed also finds its answer.
        self.write_answers(transcript.clone(), answers.clone()).await?;
        self.write_requests(transcript.clone(), others).await?;
        if let Err(error) = self.wait(store.save_now()).await {
            self.write_requests(transcript.clone(), self.requests.stored()).await?;
            self.write_answers(transcript, earlier_answers).await?;
            return Err(error);
        }
        self.requests.answers = answers;
        Ok(())
    }

    async fn write_answers(&mut self, transcript: PathBuf, answers: Answers) -> Result<()> {
        read_files(move || answers.write(&transcript)).await
    }

    /// Deals with the requests that the process no longer waits for.
    pub async fn drop_abandoned_requests(&mut self) {
        // If the process has ended, they stay open. If it runs on, it has cancelled them.
        if self.driver().is_none() {
            return;
        }
        let is_cancelled =
            |request: &OpenRequest| request.process.as_ref().is_some_and(|way| way.is_closed());
        if !self.requests.open.iter().any(is_cancelled) {
            return;
        }
        self.cancel_requests(is_cancelled);
        self.rewrite_requests().await;
    }

    /// Removes closed requests from the file. Where that fails, the transcript shows that their calls have results.
    pub async fn rewrite_requests(&mut self) {
        if self.wait(self.context.store.clone().claim()).await.unwrap_or(false)
            && let Ok(transcript) = self.live_transcript().await
        {
            let _ = self.write_requests(transcript, self.requests.stored()).await;
        }
        if self.running.is_none() {
            self.release_store().await;
        }
    }

    /// Forgets requests that can no longer be answered, and tells the readers.
    pub fn cancel_requests(&mut self, is_over: impl Fn(&OpenRequest) -> bool) {
        for request in self.requests.open.extract_if(.., |request| is_over(request)) {
            let Some(subscribers) = request.subscribers else { continue };
            let request_id = request.stored.request_id;
            if subscribers.forget(&request_id) || request.answer.is_some() {
                subscribers.publish(self.requests.answers.ending_of(request_id));
            }
        }
        self.requests_changed();
    }

    /// Makes the open requests those that were found in the stored conversation.
    pub fn adopt_requests(&mut self, found: Unfinished) {
        self.requests.answers = found.answers;
        let found = found.requests;
        self.cancel_requests(|open| found.iter().all(|stored| stored.request_id != open.stored.request_id));
        for mut stored in found {
            if self.requests.find(&stored.request_id).is_some() {
                continue;
            }
            if stored.is_from_hook {
                let mut input = std::mem::take(&mut stored.call.tool_input).into();
                self.options().input_for_host(&stored.call.tool_name, &mut input);
                stored.call.tool_input = serde_json::from_value(input).unwrap_or_default();
            }
            if stored.is_planning {
                self.config.push(None, Setting::PermissionMode(PermissionMode::Plan));
                self.publish_config();
            }
            let subscribers = self.context.chat().cloned();
            let request =
                OpenRequest { stored, process: None, answer: None, subscribers, is_announced: false };
            self.requests.open.push(request);
        }
        self.accept_answers();
        self.requests_changed();
    }

    /// Lets a chat's `answer` take each request that has none.
    pub fn accept_answers(&self) {
        for request in self.requests.open.iter().filter(|request| request.answer.is_none()) {
            let id = &request.stored.request_id;
            if let Some(subscribers) = request.subscribers.as_ref().filter(|chat| !chat.is_asking(id)) {
                self.forward_answer(subscribers, &request.stored);
            }
        }
    }

    fn forward_answer(&self, subscribers: &Subscribers, request: &StoredRequest) {
        let request_id = request.request_id.clone();
        let event = Event::from(request.pending());
        let check = answers::checker(event.clone(), self.options());
        let answered = subscribers.accept_answer(&request_id, event, check, true);
        let notify = self.notify.clone();
        spawn(async move {
            if let Ok(decision) = answered.await {
                let _ = notify.send(Notice::Answered { request_id, decision: Box::new(decision) });
            }
        });
    }

    /// Gives a chat's readers the event of each request that they have not had.
    pub fn announce_requests(&mut self) {
        self.accept_answers();
        for request in self.requests.open.iter_mut().filter(|request| request.answer.is_none()) {
            if let Some(subscribers) = &request.subscribers
                && !std::mem::replace(&mut request.is_announced, true)
            {
                subscribers.publish(request.stored.pending().into());
            }
        }
    }

    pub fn note_answer(&mut self, request_id: &str, mut decision: Decision) {
        let mode_before_plan = self.wanted_live().ok().and_then(|live| live.mode_before_plan);
        let Some(request) = self.requests.find(request_id) else { return };
        // A process that is started in plan mode does not know which mode to return to.
        if let (Decision::Allow(allow), PendingRequest::Plan(_), None) =
            (&mut decision, request.stored.pending(), &request.process)
        {
            allow.permission_mode = allow.permission_mode.or(mode_before_plan);
        }
        request.answer = Some(decision);
        self.requests_changed();
        self.operations.push_back(Operation::DeliverAnswers);
    }

    /// Call it after every change of `requests`.
    pub fn requests_changed(&mut self) {
        if let Some(driver) = self.driver() {
            driver.set_kept_requests(self.requests.live_count());
        }
        let is_waiting = !self.requests.is_empty() && !self.requests.has_answer_to_replay();
        self.snapshot.send_modify(|snapshot| {
            snapshot.knows_requests = true;
            snapshot.is_waiting = is_waiting;
        });
    }
}

/// Reads the transcript until it shows what `is_written` looks for.
async fn read_once(transcript: PathBuf, is_written: impl Fn(&Unfinished) -> bool) -> Result<Unfinished> {
    let deadline = Instant::now() + WRITE_LIMIT;
    loop {
        let path = transcript.clone();
        let found = read_files(move || Unfinished::read(&path)).await?;
        if is_written(&found) {
            return Ok(found);
        }
        if Instant::now() > deadline {
            let message = format!("Claude Code has not written the call to {}", transcript.display());
            return Err(Error::History(Failure::new(message)));
        }
        sleep(Duration::from_millis(10)).await;
    }
}

/// `directory` as seen from `root`, unless it is `root` itself.
fn relative_to(root: &Path, directory: PathBuf) -> Option<PathBuf> {
    let root = dunce::canonicalize(root).ok()?;
    let directory = dunce::canonicalize(&directory).unwrap_or(directory);
    let relative = directory.strip_prefix(root).unwrap_or(&directory);
    (relative != Path::new("")).then(|| relative.to_owned())
}

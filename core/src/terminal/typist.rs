//! Types prompts, one at a time, at moments when no picker can open.
//!
//! A tool's picker can only follow its PreToolUse hook. So a prompt is begun only when no call is past that
//! hook, and new calls are held there until the box has been given back.

use std::{collections::VecDeque, time::Instant};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::{
    channel::Call,
    drafts::{Drafts, Leftover},
    driver::Driver,
    input::{Input, Request, Stuck, UNHEEDED},
    keys,
    screen::InputBox,
    shared::{Job, Waiter},
    startup::last_rows,
    text::Text,
};
use crate::{system::runtime::when, types::*};

#[derive(Default)]
pub(super) struct Typist {
    pub queue: VecDeque<Job>,
    /// An `Operation` owns these while it runs.
    pub drafts: Drafts,
    /// The prompt that is being typed. It is None once its caller has been answered.
    job: Option<Job>,
    stage: Stage,
    /// Whether the box has to be restored before anyone uses it.
    is_restore_due: bool,
    last_restore: Option<Instant>,
    editor: Option<oneshot::Sender<Call>>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Filling(Operation),
    Submitted(Submission),
    Restoring(Operation),
}

/// One of the methods of `Drafts`, running.
struct Operation {
    requests: mpsc::UnboundedReceiver<Request>,
    work: BoxFuture<'static, Outcome>,
}

/// The drafts again, and the box as it was left.
type Outcome = (Drafts, Result<Option<InputBox>, Stuck>);

/// Enter has been pressed, and the UI has not yet taken the text.
struct Submission {
    text: Text,
    shown: InputBox,
    since: Instant,
    last_enter: Instant,
}

pub(super) enum Progress {
    Request(Request),
    Finished(Outcome),
}

impl Typist {
    pub fn is_typing(&self) -> bool {
        !matches!(self.stage, Stage::Idle)
    }

    pub fn is_restoring(&self) -> bool {
        matches!(self.stage, Stage::Restoring(_))
    }

    pub fn has_prompt(&self) -> bool {
        self.job.is_some() || !self.queue.is_empty()
    }

    /// Waits for the running operation's next step. It is safe to cancel.
    pub async fn progress(&mut self) -> Progress {
        let operation = match &mut self.stage {
            Stage::Filling(operation) | Stage::Restoring(operation) => Some(operation),
            Stage::Idle | Stage::Submitted(_) => None,
        };
        when(operation.map(async |operation| {
            tokio::select! {
                biased;
                Some(request) = operation.requests.recv() => Progress::Request(request),
                outcome = &mut operation.work => Progress::Finished(outcome),
            }
        }))
        .await
    }

    /// A call that nothing waits for comes from a repeated key. Dropping it leaves the text as it is.
    pub fn editor_opened(&mut self, call: Call) {
        if let Some(waiting) = self.editor.take() {
            let _ = waiting.send(call);
        }
    }

    pub fn take_all(&mut self) -> Vec<Waiter> {
        self.stage = Stage::Idle;
        self.job.take().into_iter().chain(self.queue.drain(..)).map(|job| job.waiter).collect()
    }
}

impl Driver {
    pub fn enqueue(&mut self, job: Job) {
        if self.refuses_prompts() && !job.force {
            return job.waiter.send(Err(self.picker_open()));
        }
        self.typist.queue.push_back(job);
    }

    /// Ends the prompt that is being typed, or else the next one, before it is sent.
    pub fn interrupt_next_prompt(&mut self) {
        let Some(job) = self.typist.job.take().or_else(|| self.typist.queue.pop_front()) else { return };
        if !job.is_query {
            return job.waiter.send(Err(Error::aborted("the prompt was interrupted before it was sent")));
        }
        let session_id = self.turns.session_id.clone();
        job.waiter.send(Ok(QueryResult { session_id, interrupted: true, ..Default::default() }));
    }

    /// While an interrupt is bringing the box back, a prompt waits for it.
    fn refuses_prompts(&self) -> bool {
        self.is_blocked() && !self.interrupts.is_wanted()
    }

    fn picker_open(&self) -> Error {
        self.not_sent(match self.shared.subscribers.has_questions() {
            true => "a request waits for its answer",
            false => "a dialog or another view has the keyboard, and `interrupt` closes it",
        })
    }

    fn not_sent(&self, reason: &str) -> Error {
        let screen = last_rows(&self.shared.screen.lock().text(), 8);
        let message = format!("the prompt was not sent: {reason}. The screen shows:\n{screen}");
        Error::PickerOpen(Failure::new(message)).with(|failure| failure.code = Some("picker_open".into()))
    }

    /// Whether Towline is using the box, or is about to.
    pub fn needs_box(&self) -> bool {
        let can_restore = self.input_box().is_some() && !self.is_blocked() && !self.asks.could_open_picker();
        self.typist.is_typing() || self.typist.is_restore_due && can_restore
    }

    /// Answers the prompts that cannot wait any longer, and looks after one that has been submitted.
    pub fn check_prompts(&mut self) {
        if let Some(error) = self.typist.job.as_ref().and_then(|job| job.waiter.lapse()) {
            self.answer_job(Err(error));
        }
        self.prune_queue();
        self.watch_submission();
    }

    fn prune_queue(&mut self) {
        let is_refused = self.refuses_prompts();
        let has_questions = self.shared.subscribers.has_questions();
        for job in std::mem::take(&mut self.typist.queue) {
            let unusable = self.shared.usable.borrow().clone().and_then(Result::err);
            if let Some(error) = job.waiter.lapse().or(unusable) {
                job.waiter.send(Err(error));
            } else if is_refused && job.force {
                let enter = if job.submit { keys::ENTER } else { "" };
                self.accept_keys((job.text.pasted() + enter).into());
                job.waiter.send(Ok(QueryResult::default()));
            } else if is_refused && !(job.is_query && has_questions) {
                // The caller of a query has somebody else to answer requests. That of a prompt may be the one.
                job.waiter.send(Err(self.picker_open()));
            } else {
                self.typist.queue.push_back(job);
            }
        }
    }

    /// Begins to restore the box, if that is due and safe.
    pub fn restore_box(&mut self) {
        if self.typist.is_typing() {
            return;
        }
        if let Some(prompt) = self.turns.returned.take() {
            self.typist.drafts.leftover.get_or_insert(Leftover::Prompt(prompt));
            self.typist.drafts.is_touched = true;
            self.typist.is_restore_due = true;
        }
        // A draft that found the box occupied goes back once a person has emptied it.
        let is_vacated = self.typist.drafts.has_saved()
            && self.keyboard.last_key > self.typist.last_restore
            && self.input_box().is_some_and(|shown| shown.is_empty());
        // A hook that blocks the prompt makes the UI append it to whatever is in the box, even in shell mode.
        let is_safe = self.is_box_usable() && !self.turns.is_prompt_in_hooks();
        if (self.typist.is_restore_due || is_vacated) && is_safe {
            self.typist.stage = Stage::Restoring(self.operate(None));
        }
    }

    /// Begins the next prompt, if that is safe.
    pub fn type_next_prompt(&mut self) {
        let is_free = !self.needs_box() && !self.keyboard.has_waiting_keys() && !self.is_switching();
        if is_free
            && self.is_box_usable()
            && !self.is_busy()
            && let Some(job) = self.typist.queue.pop_front()
        {
            self.typist.stage = Stage::Filling(self.operate(Some(job.text.clone())));
            self.typist.job = Some(job);
        }
    }

    /// Fills the box with `text`, or without one restores it.
    fn operate(&mut self, text: Option<Text>) -> Operation {
        self.keyboard.divert_editor(&self.channel, true);
        let (sender, requests) = mpsc::unbounded_channel();
        let deadline = tokio::time::Instant::now() + self.options.startup_limit();
        let mut input = Input { requests: sender, shown: self.shown.subscribe(), deadline };
        let mut drafts = std::mem::take(&mut self.typist.drafts);
        let work = async move {
            let outcome = match text {
                Some(text) => drafts.fill(&mut input, &text).await.map(Some),
                None => drafts.restore(&mut input).await.map(|()| None),
            };
            (drafts, outcome)
        };
        Operation { requests, work: work.boxed() }
    }

    pub fn advance_operation(&mut self, progress: Progress) {
        let (drafts, outcome) = match progress {
            Progress::Request(Request::Press(keys)) => return self.press(&keys),
            Progress::Request(Request::Editor(waiting)) => return self.typist.editor = Some(waiting),
            Progress::Finished(finished) => finished,
        };
        let was_restoring = self.typist.is_restoring();
        self.typist.drafts = drafts;
        self.typist.stage = Stage::Idle;
        self.typist.editor = None;
        self.typist.is_restore_due = self.typist.drafts.needs_restoring();
        match outcome {
            Ok(Some(shown)) => self.submit(shown),
            Ok(None) => self.end_restoring(),
            Err(Stuck::Unresponsive) if was_restoring => {
                tracing::warn!("a terminal's input box could not be restored");
                self.typist.drafts.give_up();
                self.end_restoring();
            }
            Err(Stuck::Unresponsive) => self.answer_job(Err(self.not_taken())),
            Err(Stuck::Obstructed) => self.answer_job(Err(self.picker_open())),
            Err(Stuck::StashInUse) => {
                let error = self.not_sent("a person's draft holds an image, and their stash is in use");
                self.answer_job(Err(error));
            }
        }
        // The editor takes the box away, and may count as a dialog in the status file.
        self.restart_obstruction_clock();
    }

    fn end_restoring(&mut self) {
        self.typist.is_restore_due = false;
        self.typist.last_restore = Some(Instant::now());
    }

    fn not_taken(&self) -> Error {
        Error::timed_out("the UI did not take the prompt within", self.options.startup_limit())
    }

    fn answer_job(&mut self, outcome: Result<QueryResult>) {
        if let Some(job) = self.typist.job.take() {
            job.waiter.send(outcome);
        }
    }

    /// Presses Enter on a filled box, unless the prompt is no longer wanted.
    fn submit(&mut self, shown: InputBox) {
        let Some(job) = self.typist.job.as_ref().filter(|job| job.waiter.lapse().is_none()) else { return };
        if !job.submit {
            self.typist.drafts.leftover = None;
            self.end_restoring();
            return self.answer_job(Ok(QueryResult::default()));
        }
        let now = Instant::now();
        let submission = Submission { text: job.text.clone(), shown, since: now, last_enter: now };
        self.typist.stage = Stage::Submitted(submission);
        self.press(keys::ENTER);
    }

    fn watch_submission(&mut self) {
        let shown = self.input_box();
        let is_obstructed = self.is_obstructed();
        let Stage::Submitted(submission) = &mut self.typist.stage else { return };
        let is_unchanged = shown.is_some_and(|shown| shown == submission.shown);
        if submission.text.is_command && !is_unchanged {
            // A command passes no hook, but it leaves the box.
            self.tree.note_tool();
            self.prompt_taken(None, None);
        } else if submission.since.elapsed() > self.options.startup_limit() {
            self.typist.stage = Stage::Idle;
            self.answer_job(Err(self.not_taken()));
        } else if is_unchanged
            && !is_obstructed
            && !submission.text.is_command
            && submission.last_enter.elapsed() > UNHEEDED
        {
            // The oldest CLI takes out invisible characters, and wants a second Enter.
            submission.last_enter = Instant::now();
            self.press(keys::ENTER);
        }
    }

    /// The UI tells what it is about to send. A prompt that has changed, or is no longer wanted, is stopped here.
    pub fn receipt(&mut self, call: Call) {
        let received = call.text("prompt").to_owned();
        let Stage::Submitted(Submission { text, .. }) = &self.typist.stage else { return };
        if text.is_command && !received.starts_with("<task-notification>") {
            return self.prompt_taken(None, None);
        }
        // Otherwise it is from a background task, or from a person who pressed Enter just before.
        if text.is_command || !text.resembles(&received) {
            return;
        }
        let refusal = match self.typist.job {
            Some(_) => text.difference(&received),
            None => Some(Error::aborted("the prompt was withdrawn before it was sent")),
        };
        if let Some(error) = &refusal {
            call.answer(&json!({"decision": "block", "reason": error.message}).to_string());
        }
        self.prompt_taken(Some(received), refusal);
    }

    /// The text has left the box. `prompt` is None for a command.
    fn prompt_taken(&mut self, prompt: Option<String>, refusal: Option<Error>) {
        let drafts = &mut self.typist.drafts;
        drafts.leftover = None;
        drafts.has_submitted = prompt.is_some();
        drafts.is_touched = prompt.is_none() || drafts.may_have_stash || drafts.has_saved();
        self.typist.is_restore_due = drafts.needs_restoring();
        self.typist.stage = Stage::Idle;
        if prompt.is_none() {
            // A command may open a dialog a moment later.
            self.keyboard.last_key = Some(Instant::now());
        }
        if self.is_refusing_switch() {
            return self.answer_job(Ok(QueryResult::default()));
        }
        let waits_for_turn = self.typist.job.take_if(|job| job.is_query || refusal.is_some());
        self.turns.expect(prompt, waits_for_turn.map(|job| job.waiter), refusal);
        // It is answered with the turns, so that its caller sees the status `busy`.
        if let Some(job) = self.typist.job.take() {
            self.turns.answers.push((job.waiter, Ok(QueryResult::default())));
        }
    }
}

//! Types prompts one at a time, and only while no picker can open.
//!
//! A tool's picker can open only after its PreToolUse hook. So typing begins only when no call has passed that hook,
//! and new calls are held at the hook until the input box has been restored.

use std::{collections::VecDeque, time::Instant};

use futures_util::{FutureExt, future::BoxFuture};
use serde_json::json;
use tokio::sync::{mpsc, oneshot};

use super::{
    channel::HookCall,
    drafts::{Drafts, Leftover},
    driver::Driver,
    input::{Input, InputError, KEY_RETRY_DELAY, Request},
    keys,
    screen::InputBox,
    shared::{QueuedPrompt, Waiter},
    startup::last_rows,
    text::PromptText,
};
use crate::{system::runtime::or_pending, types::*};

#[derive(Default)]
pub(super) struct PromptSender {
    pub queue: VecDeque<QueuedPrompt>,
    /// A running `Operation` takes these, and returns them when it finishes.
    pub drafts: Drafts,
    /// The prompt that is being typed. It is None once its caller has been answered.
    prompt: Option<QueuedPrompt>,
    stage: Stage,
    /// Whether the box has to be restored before anyone uses it.
    is_restore_due: bool,
    last_restore: Option<Instant>,
    editor: Option<oneshot::Sender<HookCall>>,
}

#[derive(Default)]
enum Stage {
    #[default]
    Idle,
    Filling(Operation),
    Submitted(Submission),
    Restoring(Operation),
}

/// A running call of `Drafts::fill` or `Drafts::restore`.
struct Operation {
    requests: mpsc::UnboundedReceiver<Request>,
    work: BoxFuture<'static, Outcome>,
}

/// The drafts that the operation took, and after a fill the box as it is shown.
type Outcome = (Drafts, Result<Option<InputBox>, InputError>);

/// Enter has been pressed, and the UI has not yet accepted the text.
struct Submission {
    text: PromptText,
    shown: InputBox,
    since: Instant,
    last_enter: Instant,
}

pub(super) enum Progress {
    Request(Request),
    Finished(Outcome),
}

impl PromptSender {
    pub fn is_typing(&self) -> bool {
        !matches!(self.stage, Stage::Idle)
    }

    pub fn is_restoring(&self) -> bool {
        matches!(self.stage, Stage::Restoring(_))
    }

    pub fn has_prompt(&self) -> bool {
        self.prompt.is_some() || !self.queue.is_empty()
    }

    /// Waits for the running operation's next step. This is cancel safe.
    pub async fn progress(&mut self) -> Progress {
        let operation = match &mut self.stage {
            Stage::Filling(operation) | Stage::Restoring(operation) => Some(operation),
            Stage::Idle | Stage::Submitted(_) => None,
        };
        or_pending(operation.map(async |operation| {
            tokio::select! {
                biased;
                Some(request) = operation.requests.recv() => Progress::Request(request),
                outcome = &mut operation.work => Progress::Finished(outcome),
            }
        }))
        .await
    }

    /// Passes the editor's call to the operation that waits for it. If none waits, the call came from a repeated key,
    /// and dropping it leaves the text unchanged.
    pub fn editor_opened(&mut self, call: HookCall) {
        if let Some(waiting) = self.editor.take() {
            let _ = waiting.send(call);
        }
    }

    pub fn take_all(&mut self) -> Vec<Waiter> {
        self.stage = Stage::Idle;
        self.prompt.take().into_iter().chain(self.queue.drain(..)).map(|prompt| prompt.waiter).collect()
    }
}

impl Driver {
    pub fn enqueue(&mut self, prompt: QueuedPrompt) {
        if self.refuses_prompts() && !prompt.force {
            return prompt.waiter.send(Err(self.picker_open_error()));
        }
        self.prompt_sender.queue.push_back(prompt);
    }

    /// Ends the prompt that is being typed, or else the next one, before it is sent.
    pub fn interrupt_next_prompt(&mut self) {
        let Some(prompt) = self.prompt_sender.prompt.take().or_else(|| self.prompt_sender.queue.pop_front())
        else {
            return;
        };
        if !prompt.is_query {
            return prompt.waiter.send(Err(Error::aborted("the prompt was interrupted before it was sent")));
        }
        let session_id = self.turns.session_id.clone();
        prompt.waiter.send(Ok(QueryResult { session_id, interrupted: true, ..Default::default() }));
    }

    /// Whether a picker makes prompts fail. They wait instead while an interrupt is closing that picker.
    fn refuses_prompts(&self) -> bool {
        self.is_blocked() && !self.interrupts.is_pending()
    }

    fn picker_open_error(&self) -> Error {
        self.not_sent_error(match self.shared.subscribers.has_questions() {
            true => "a request waits for its answer",
            false => "a dialog or another view has the keyboard, and `interrupt` closes it",
        })
    }

    fn not_sent_error(&self, reason: &str) -> Error {
        let screen = last_rows(&self.shared.screen.lock().text(), 8);
        let message = format!("the prompt was not sent: {reason}. The screen shows:\n{screen}");
        Error::PickerOpen(Failure::new(message)).with(|failure| failure.code = Some("picker_open".into()))
    }

    /// Whether Towline is using the box, or is about to.
    pub fn needs_box(&self) -> bool {
        let can_restore =
            self.input_box().is_some() && !self.is_blocked() && !self.permissions.could_open_picker();
        self.prompt_sender.is_typing() || self.prompt_sender.is_restore_due && can_restore
    }

    /// Fails the prompts that cannot wait any longer, and checks on the one that has been submitted.
    pub fn check_prompts(&mut self) {
        if let Some(error) =
            self.prompt_sender.prompt.as_ref().and_then(|prompt| prompt.waiter.abandonment_error())
        {
            self.answer_current(Err(error));
        }
        self.prune_queue();
        self.watch_submission();
    }

    fn prune_queue(&mut self) {
        let is_refused = self.refuses_prompts();
        let has_questions = self.shared.subscribers.has_questions();
        for prompt in std::mem::take(&mut self.prompt_sender.queue) {
            let unusable = self.shared.usable.borrow().clone().and_then(Result::err);
            if let Some(error) = prompt.waiter.abandonment_error().or(unusable) {
                prompt.waiter.send(Err(error));
            } else if is_refused && prompt.force {
                let enter = if prompt.submit { keys::ENTER } else { "" };
                self.accept_keys((prompt.text.pasted() + enter).into());
                prompt.waiter.send(Ok(QueryResult::default()));
            } else if is_refused && !(prompt.is_query && has_questions) {
                // A query keeps waiting, because someone else answers its requests. The caller of `send_prompt` may be
                // the one who has to answer, so waiting could deadlock.
                prompt.waiter.send(Err(self.picker_open_error()));
            } else {
                self.prompt_sender.queue.push_back(prompt);
            }
        }
    }

    /// Begins to restore the box, if that is due and safe.
    pub fn restore_box(&mut self) {
        if self.prompt_sender.is_typing() {
            return;
        }
        if let Some(text) = self.turns.returned_prompt.take() {
            self.prompt_sender.drafts.leftover.get_or_insert(Leftover::Prompt(text));
            self.prompt_sender.drafts.may_have_changed = true;
            self.prompt_sender.is_restore_due = true;
        }
        // A draft that could not be restored to an occupied box is put back once a person has emptied the box.
        let is_emptied = self.prompt_sender.drafts.has_saved()
            && self.keyboard.last_key > self.prompt_sender.last_restore
            && self.input_box().is_some_and(|shown| shown.is_empty());
        // A hook that blocks the prompt makes the UI append it to whatever is in the box, even in shell mode.
        let is_safe = self.is_box_usable() && !self.turns.is_prompt_in_hooks();
        if (self.prompt_sender.is_restore_due || is_emptied) && is_safe {
            self.prompt_sender.stage = Stage::Restoring(self.start_operation(None));
        }
    }

    /// Begins the next prompt, if that is safe.
    pub fn type_next_prompt(&mut self) {
        let is_free = !self.needs_box() && !self.keyboard.has_waiting_keys() && !self.is_switching();
        if is_free
            && self.is_box_usable()
            && !self.is_busy()
            && let Some(prompt) = self.prompt_sender.queue.pop_front()
        {
            self.prompt_sender.stage = Stage::Filling(self.start_operation(Some(prompt.text.clone())));
            self.prompt_sender.prompt = Some(prompt);
        }
    }

    /// Starts an operation that fills the box with `text`, or restores the box if `text` is None.
    fn start_operation(&mut self, text: Option<PromptText>) -> Operation {
        self.keyboard.divert_editor(&self.channel, true);
        let (sender, requests) = mpsc::unbounded_channel();
        let deadline = tokio::time::Instant::now() + self.options.startup_limit();
        let mut input = Input { requests: sender, shown: self.shown.subscribe(), deadline };
        let mut drafts = std::mem::take(&mut self.prompt_sender.drafts);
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
            Progress::Request(Request::Editor(waiting)) => {
                self.prompt_sender.editor = Some(waiting);
                return;
            }
            Progress::Finished(finished) => finished,
        };
        let was_restoring = self.prompt_sender.is_restoring();
        self.prompt_sender.drafts = drafts;
        self.prompt_sender.stage = Stage::Idle;
        self.prompt_sender.editor = None;
        self.prompt_sender.is_restore_due = self.prompt_sender.drafts.needs_restoring();
        match outcome {
            Ok(Some(shown)) => self.submit(shown),
            Ok(None) => self.end_restoring(),
            Err(InputError::Unresponsive) if was_restoring => {
                tracing::warn!("a terminal's input box could not be restored");
                self.prompt_sender.drafts.give_up();
                self.end_restoring();
            }
            Err(InputError::Unresponsive) => self.answer_current(Err(self.not_accepted_error())),
            Err(InputError::Obstructed) => self.answer_current(Err(self.picker_open_error())),
            Err(InputError::StashInUse) => {
                let error = self.not_sent_error("a person's draft holds an image, and their stash is in use");
                self.answer_current(Err(error));
            }
        }
        // The editor hides the box, and may appear as a dialog in the status file.
        self.restart_obstruction_timer();
    }

    fn end_restoring(&mut self) {
        self.prompt_sender.is_restore_due = false;
        self.prompt_sender.last_restore = Some(Instant::now());
    }

    fn not_accepted_error(&self) -> Error {
        Error::timed_out("the UI did not take the prompt within", self.options.startup_limit())
    }

    fn answer_current(&mut self, outcome: Result<QueryResult>) {
        if let Some(prompt) = self.prompt_sender.prompt.take() {
            prompt.waiter.send(outcome);
        }
    }

    /// Presses Enter on a filled box, unless the prompt is no longer wanted.
    fn submit(&mut self, shown: InputBox) {
        let Some(prompt) =
            self.prompt_sender.prompt.as_ref().filter(|prompt| prompt.waiter.abandonment_error().is_none())
        else {
            return;
        };
        if !prompt.submit {
            self.prompt_sender.drafts.leftover = None;
            self.end_restoring();
            return self.answer_current(Ok(QueryResult::default()));
        }
        let now = Instant::now();
        let submission = Submission { text: prompt.text.clone(), shown, since: now, last_enter: now };
        self.prompt_sender.stage = Stage::Submitted(submission);
        self.press(keys::ENTER);
    }

    fn watch_submission(&mut self) {
        let shown = self.input_box();
        let is_obstructed = self.is_obstructed();
        let Stage::Submitted(submission) = &mut self.prompt_sender.stage else { return };
        let is_unchanged = shown.is_some_and(|shown| shown == submission.shown);
        if submission.text.is_command && !is_unchanged {
            // A command runs no hook, so the only sign that it was accepted is that it leaves the box.
            self.tree.note_tool();
            self.prompt_accepted(None, None);
        } else if submission.since.elapsed() > self.options.startup_limit() {
            self.prompt_sender.stage = Stage::Idle;
            self.answer_current(Err(self.not_accepted_error()));
        } else if is_unchanged
            && !is_obstructed
            && !submission.text.is_command
            && submission.last_enter.elapsed() > KEY_RETRY_DELAY
        {
            // The oldest CLI removes invisible characters at the first Enter, and needs a second one.
            submission.last_enter = Instant::now();
            self.press(keys::ENTER);
        }
    }

    /// Handles the UserPromptSubmit hook, which says what the UI is about to send. It blocks a prompt that has been
    /// changed or withdrawn.
    pub fn verify_submitted_prompt(&mut self, call: HookCall) {
        let received = call.text("prompt").to_owned();
        let Stage::Submitted(Submission { text, .. }) = &self.prompt_sender.stage else { return };
        if text.is_command && !received.starts_with("<task-notification>") {
            return self.prompt_accepted(None, None);
        }
        // Text that is not ours comes from a background task, or from a person who pressed Enter just before.
        if text.is_command || !text.resembles(&received) {
            return;
        }
        let refusal = match self.prompt_sender.prompt {
            Some(_) => text.difference(&received),
            None => Some(Error::aborted("the prompt was withdrawn before it was sent")),
        };
        if let Some(error) = &refusal {
            call.answer(&json!({"decision": "block", "reason": error.message}).to_string());
        }
        self.prompt_accepted(Some(received), refusal);
    }

    /// Records that the text has left the box. `text` is None for a command.
    fn prompt_accepted(&mut self, text: Option<String>, refusal: Option<Error>) {
        let drafts = &mut self.prompt_sender.drafts;
        drafts.leftover = None;
        drafts.has_submitted = text.is_some();
        drafts.may_have_changed = text.is_none() || drafts.may_have_stash || drafts.has_saved();
        self.prompt_sender.is_restore_due = drafts.needs_restoring();
        self.prompt_sender.stage = Stage::Idle;
        if text.is_none() {
            // A command may open a dialog a moment later.
            self.keyboard.last_key = Some(Instant::now());
        }
        if self.is_refusing_switch() {
            return self.answer_current(Ok(QueryResult::default()));
        }
        let waits_for_turn = self.prompt_sender.prompt.take_if(|prompt| prompt.is_query || refusal.is_some());
        self.turns.expect(text, waits_for_turn.map(|prompt| prompt.waiter), refusal);
        // The answer is queued with those of the turns, so that the caller sees the status `busy` when it returns.
        if let Some(prompt) = self.prompt_sender.prompt.take() {
            self.turns.answers.push((prompt.waiter, Ok(QueryResult::default())));
        }
    }
}

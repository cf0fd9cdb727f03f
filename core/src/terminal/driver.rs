//! The task that owns one terminal.

use std::{
    collections::VecDeque,
    sync::Arc,
    time::{Duration, Instant, SystemTime},
};

use tokio::{
    io::{AsyncReadExt, AsyncWriteExt},
    sync::{mpsc::UnboundedReceiver, oneshot, watch},
    time::MissedTickBehavior,
};

use super::{
    channel::{HookCall, HookChannel},
    interrupt::Interrupts,
    keyboard::Keyboard,
    permissions::Permissions,
    prompt_sender::PromptSender,
    rewind::Rewind,
    screen::InputBox,
    shared::{Command, Shared, closed},
    startup::{self, Dialogs, Step},
    status_file::{StatusFile, StatusReport},
    switch::{Switch, lock_outcome},
    tail::TranscriptTail,
    turns::TurnTracker,
};
use crate::{
    driver::{Assignment, Start},
    feed::HIGH_WATER,
    launch::check_version,
    process::Tree,
    system::lock::SessionLock,
    types::*,
};

/// How often the transcript and the status file are polled.
const POLL_INTERVAL: Duration = Duration::from_millis(10);
const IDLE_POLL_INTERVAL: Duration = Duration::from_millis(40);
/// How long the status file and the screen may lag behind the hooks.
pub(super) const STATUS_LAG: Duration = Duration::from_millis(750);
/// How long startup waits for a status file before it continues without one.
const STATUS_FILE_TIMEOUT: Duration = Duration::from_secs(3);

pub(super) struct Driver {
    pub shared: Arc<Shared>,
    pub options: Arc<Options>,
    pub channel: HookChannel,
    pub tree: Arc<Tree>,
    pub lock: Option<SessionLock>,
    pub switch: Option<Switch>,
    pub tail: Option<TranscriptTail>,
    pub turns: TurnTracker,
    pub permissions: Permissions,
    pub prompt_sender: PromptSender,
    pub status_file: StatusFile,
    pub keyboard: Keyboard,
    pub interrupts: Interrupts,
    /// The input box as it is shown. It is None while something else has the keyboard focus.
    pub shown: watch::Sender<Option<InputBox>>,
    /// Whether the last dialog asked to confirm a rewind, and no key has reached the box since.
    pub is_rewind_offered: bool,
    pub has_started: bool,
    /// The PreToolUse hooks that are held back, so that their tool calls cannot open a picker yet.
    pub held_calls: Vec<HookCall>,
    /// The bytes that are waiting to be written to the pty.
    pub unwritten: VecDeque<u8>,
    /// The CLI reports itself busy for as long as a subagent works in the background.
    pub has_background_work: bool,
    start: Start,
    terminal: TerminalOptions,
    dialogs: Dialogs,
    launched_at: Instant,
    /// The same moment by the wall clock, to compare with the times in the status file.
    launched_at_wall_clock: SystemTime,
    last_output: Instant,
    /// The last observed value of `is_obstructed`.
    pub was_obstructed: bool,
    /// When that value last changed, or the timer was restarted.
    pub obstruction_changed: Instant,
}

impl Driver {
    pub fn new(
        shared: Arc<Shared>,
        options: Options,
        terminal: TerminalOptions,
        start: Start,
        channel: HookChannel,
        tree: Arc<Tree>,
    ) -> Self {
        let options = Arc::new(options);
        let now = Instant::now();
        let assignment = Assignment {
            options: options.clone(),
            conversation: Assignment::new_conversation(),
            chat: Some(shared.subscribers.clone()),
            ..Assignment::default()
        };
        Self {
            shared,
            options,
            channel,
            tree,
            lock: None,
            switch: None,
            tail: None,
            turns: TurnTracker::default(),
            permissions: Permissions::new(assignment),
            prompt_sender: PromptSender::default(),
            status_file: StatusFile::default(),
            keyboard: Keyboard::default(),
            interrupts: Interrupts::default(),
            shown: watch::Sender::new(None),
            is_rewind_offered: false,
            held_calls: Vec::new(),
            unwritten: VecDeque::new(),
            has_background_work: false,
            start,
            terminal,
            dialogs: Dialogs::default(),
            launched_at: now,
            launched_at_wall_clock: SystemTime::now(),
            has_started: false,
            last_output: now,
            was_obstructed: true,
            obstruction_changed: now,
        }
    }

    /// Runs until the CLI exits or the terminal is stopped, and returns the reason.
    pub async fn run(
        &mut self,
        pty: &mut pty_process::Pty,
        commands: &mut UnboundedReceiver<Command>,
        exit: &mut oneshot::Receiver<SpawnExit>,
    ) -> Error {
        let mut buffer = vec![0; 64 << 10];
        let mut is_open = true;
        let stop = self.shared.stop.clone();
        let mut ticks = tokio::time::interval(POLL_INTERVAL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let has_room = self.shared.outputs.lock().iter().all(|output| output.has_room(HIGH_WATER));
            if !has_room {
                // A slow reader has paused the CLI, which must not count as a stall.
                self.last_output = Instant::now();
                self.restart_obstruction_timer();
            }
            let (mut reader, mut writer) = pty.split();
            tokio::select! {
                () = stop.cancelled() => return closed(),
                exit = &mut *exit => {
                    // Read the last output, but not for long, because a grandchild may keep the pty open.
                    let read_remaining = async {
                        while let Ok(length @ 1..) = reader.read(&mut buffer).await {
                            self.handle_output(&buffer[..length]);
                        }
                    };
                    let _ = tokio::time::timeout(Duration::from_millis(200), read_remaining).await;
                    return self.exit_error(exit.unwrap_or_default()).await;
                }
                read = reader.read(&mut buffer), if is_open && has_room => match read {
                    Ok(length @ 1..) => self.handle_output(&buffer[..length]),
                    _ => is_open = false,
                },
                written = writer.write(self.unwritten.as_slices().0), if !self.unwritten.is_empty() => {
                    self.unwritten.drain(..written.unwrap_or(self.unwritten.len()));
                }
                call = self.channel.next() => {
                    self.handle_hook(call);
                    self.step();
                }
                progress = self.prompt_sender.progress() => {
                    self.advance_operation(progress);
                    self.step();
                }
                lock = lock_outcome(&mut self.switch) => {
                    if let Err(error) = self.finish_switch(lock) {
                        return error;
                    }
                }
                failure = self.permissions.next_finished() => {
                    self.restart_obstruction_timer();
                    if failure.is_some() {
                        self.turns.interrupt(failure);
                    }
                    self.step();
                }
                Some(command) = commands.recv() => {
                    self.handle_command(command, pty);
                    ticks.reset_immediately();
                }
                _ = ticks.tick() => {
                    if let Err(error) = self.poll() {
                        return error;
                    }
                    self.step();
                    if self.is_idle() {
                        ticks.reset_after(IDLE_POLL_INTERVAL);
                    }
                }
            }
        }
    }

    fn is_idle(&self) -> bool {
        let has_input =
            self.prompt_sender.has_prompt() || self.needs_box() || self.keyboard.has_waiting_keys();
        !has_input && self.turns.started_at().is_none()
    }

    fn handle_output(&mut self, bytes: &[u8]) {
        let mut screen = self.shared.screen.lock();
        let mut outputs = self.shared.outputs.lock();
        screen.feed(bytes);
        outputs.retain(|output| !output.is_abandoned());
        for output in outputs.iter() {
            output.push(bytes.into(), bytes.len());
        }
        let shown = screen.input_box();
        if self.prompt_sender.is_typing() {
            self.is_rewind_offered = false;
        } else if shown.is_none() && screen.offers_rewind() {
            self.is_rewind_offered = true;
        }
        self.shown.send_replace(shown);
        self.last_output = Instant::now();
    }

    pub fn input_box(&self) -> Option<InputBox> {
        self.shown.borrow().clone()
    }

    pub fn press(&mut self, keys: &str) {
        self.unwritten.extend(keys.as_bytes());
    }

    fn handle_command(&mut self, command: Command, pty: &pty_process::Pty) {
        match command {
            Command::Prompt(job) => self.enqueue(job),
            Command::Keys(keys) => self.accept_keys(keys),
            Command::Resize(size) => {
                self.shared.screen.lock().resize(size);
                let _ = pty.resize(size.to_pty_size());
            }
            Command::Interrupt => self.interrupt(),
        }
    }

    /// Reads the transcript and the status file, and checks the conditions that depend on elapsed time.
    fn poll(&mut self) -> Result<()> {
        if let Some(tail) = self.tail.as_ref() {
            self.status_file.find(&self.shared.config_dir, &tail.session_id, self.launched_at_wall_clock);
        }
        self.status_file.refresh();
        self.note_obstruction();
        if !self.has_started {
            return self.poll_startup();
        }
        self.check_switch_back()?;
        let report = self.status_file.latest.clone();
        self.turns.interrupt_abandoned();
        if self.shared.subscribers.slow_reader(HIGH_WATER).is_none() {
            self.read_transcript();
            self.detect_rewind();
            self.end_turn_if_idle(report.as_ref());
        }
        self.review_requests(report.as_ref());
        self.check_stall()
    }

    /// Fails if a running turn has printed nothing for too long. Time spent waiting for an answer does not count.
    fn check_stall(&mut self) -> Result<()> {
        let limit = self.options.stall_limit();
        if self.is_obstructed()
            || self.permissions.has_running_callbacks()
            || self.turns.started_at().is_none()
        {
            self.last_output = Instant::now();
        } else if self.last_output.elapsed() > limit {
            return Err(Error::timed_out("Claude Code was silent for", limit));
        }
        Ok(())
    }

    fn review_requests(&mut self, report: Option<&StatusReport>) {
        if let Some(report) = report.filter(|report| report.is_idle()) {
            self.permissions.remove_finished(|tool| report.is_after(tool.since));
        }
        let is_picker_open = report.map_or(self.is_obstructed(), StatusReport::is_waiting);
        let has_closed_since =
            |moment| !is_picker_open && report.is_some_and(|report| report.is_after(moment));
        self.permissions.expire_requests(is_picker_open, has_closed_since);
        if let Some(pressed) = self.keyboard.last_key
            && !self.is_obstructed()
            && pressed.max(self.obstruction_changed).elapsed() > STATUS_LAG
        {
            self.permissions.withdraw_closed_by_key(pressed);
        }
    }

    fn detect_rewind(&mut self) {
        if self.is_rewind_offered
            && let Some(shown) = self.input_box().filter(|shown| !shown.is_blank())
            && let Some(rewind) =
                self.tail.as_mut().and_then(|tail| tail.branch.detect_from_input_box(&shown))
        {
            self.is_rewind_offered = false;
            *self.shared.rewound_to.lock() = Some(rewind.event.uuid.clone());
            self.shared.subscribers.timeline.prompt_removed(&rewind.event.uuid);
            self.turns.events.push(Event::ConversationRewound(rewind.event));
        }
    }

    fn end_turn_if_idle(&mut self, report: Option<&StatusReport>) {
        // A command that switches conversations is not over until the new conversation is locked.
        let Some(started_at) = self.turns.started_at().filter(|_| !self.is_switching()) else { return };
        let is_idle = match report {
            Some(report) if report.is_waiting() => self.turns.awaits_command() && self.is_blocked(),
            Some(report) if report.is_idle() || !self.has_background_work => report.is_idle(),
            _ => self.input_box().is_some() && !self.screen_shows_running_turn(),
        };
        let is_fresh = report.is_some_and(|report| report.is_idle() && report.is_after(started_at));
        self.turns.end_if_idle(is_idle, is_fresh);
    }

    /// Whether the screen suggests that a turn is running. A draft hides the footer's "to interrupt" hint, so with a
    /// draft the turn is assumed to run unless it has been interrupted.
    fn screen_shows_running_turn(&self) -> bool {
        let has_draft = self.input_box().is_some_and(|shown| !shown.is_empty());
        has_draft && !self.turns.is_interrupted() || self.shared.screen.lock().text().contains("to interrupt")
    }

    pub fn read_transcript(&mut self) {
        let rows = match &mut self.tail {
            Some(tail) => tail.poll(&self.shared.blobs),
            None => Vec::new(),
        };
        for row in rows {
            for block in &row.content {
                if let Block::ToolResult(result) = block {
                    self.permissions.remove_finished(|tool| tool.id == result.tool_use_id);
                }
            }
            let rewind = self.tail.as_mut().and_then(|tail| tail.branch.read(&row));
            let timeline = &self.shared.subscribers.timeline;
            if let Some(rewind) = &rewind {
                timeline.prompt_removed(&rewind.event.uuid);
            }
            if let Some(raw) = &row.raw {
                timeline.stored_line(raw);
            }
            if let Some(Rewind { event, loses_replies: true }) = rewind {
                self.turns.events.push(Event::ConversationRewound(event));
            }
            self.turns.read(row);
        }
        self.publish();
    }

    /// Marks the terminal as ready once its hooks have run and its input box is shown.
    fn poll_startup(&mut self) -> Result<()> {
        let report = self.status_file.latest.as_ref();
        let is_idle = report
            .map_or(self.obstruction_changed.elapsed() > STATUS_FILE_TIMEOUT, |report| !report.is_waiting());
        if self.tail.is_some() && self.input_box().is_some() && is_idle {
            if let Some(version) = report.and_then(|report| report.version.as_deref()) {
                check_version(Some(version), &self.start.launch)?;
            }
            self.has_started = true;
            self.shared.usable.send_replace(Some(Ok(())));
            return Ok(());
        }
        self.handle_startup_dialogs();
        Ok(())
    }

    /// Answers a startup dialog, or fails the terminal if it cannot be answered or startup has timed out.
    fn handle_startup_dialogs(&mut self) {
        let screen = self.shared.screen.lock().text();
        let limit = self.options.startup_limit();
        // A resumed conversation may quote a dialog, but then the input box is there too.
        let is_unobstructed =
            self.input_box().is_some() || self.tail.is_some() && self.last_output.elapsed() < STATUS_LAG;
        let step = if is_unobstructed {
            Step::Wait
        } else {
            self.dialogs.step(&screen, &self.terminal, &self.shared.mention_dirs.lock())
        };
        let has_failed = self.shared.usable.borrow().is_some();
        let (failure, cause) = match step {
            Step::Fail(failure, advice) => (failure, advice.to_owned()),
            Step::Press(key) => return self.press(key),
            Step::Wait if has_failed || self.launched_at.elapsed() < limit => return,
            Step::Wait => {
                let hint = if self.input_box().is_some() {
                    ". Its hooks did not run; is disableAllHooks set?"
                } else {
                    ""
                };
                let limit = humantime::format_duration(limit);
                (StartupFailure::StartupTimeout, format!("Claude Code did not start within {limit}{hint}"))
            }
        };
        if self.shared.info.lock().failure != Some(failure) {
            self.shared.fail(failure, startup::error(failure, &cause, &screen));
        }
    }

    /// Advances all pending work. The steps that use the keyboard run in order of priority.
    fn step(&mut self) {
        self.note_obstruction();
        self.advance_interrupt();
        self.check_prompts();
        self.restore_box();
        self.pass_keys();
        self.release_held_calls();
        self.type_next_prompt();
        self.publish();
        if self.has_started {
            self.shared.set_status(self.status(), None, None);
        }
        self.send_answers();
    }

    /// Answers the callers last, so that they see the matching status. While the input box is being restored they
    /// keep waiting, unless they have timed out or cancelled.
    fn send_answers(&mut self) {
        let is_restoring = self.prompt_sender.is_restoring();
        let due = self
            .turns
            .answers
            .extract_if(.., |(waiter, _)| !is_restoring || waiter.abandonment_error().is_some());
        for (waiter, answer) in due {
            waiter.send(answer);
        }
    }

    /// Releases the held PreToolUse hooks, unless keys are about to be sent that a new picker could receive.
    fn release_held_calls(&mut self) {
        let can_pass_keys = self.keyboard.has_waiting_keys() && !self.permissions.could_open_picker();
        let is_replaying = can_pass_keys && !self.is_keyboard_reserved();
        if self.needs_box() || is_replaying || !self.unwritten.is_empty() {
            return;
        }
        for call in std::mem::take(&mut self.held_calls) {
            self.permissions.release_tool_call(call);
        }
    }

    fn publish(&mut self) {
        for event in self.turns.events.drain(..) {
            let weight = event.weight();
            self.shared.subscribers.stage(event, weight);
        }
        self.shared.subscribers.flush();
    }

    /// Builds the error for a CLI that has exited, from its exit status and its screen.
    async fn exit_error(&mut self, exit: SpawnExit) -> Error {
        let screen = self.shared.screen.lock().text();
        let when = if self.has_started { "in its terminal" } else { "as it started" };
        let error = exit.error(startup::last_rows(&screen, 14), when);
        match startup::recognise(&screen) {
            _ if self.has_started => error,
            Some((failure, advice)) => startup::error(failure, advice, &screen),
            None if screen.contains("No conversation found") => {
                Error::SessionNotFound(Box::new(Failure::clone(&error)))
            }
            None => self.start.diagnose(error, &self.options).await,
        }
    }

    /// Fails every unfinished prompt with `error`, and answers all callers.
    pub fn finish(&mut self, error: &Error) {
        self.read_transcript();
        self.permissions.remove_finished(|_| true);
        self.turns.fail_all(error);
        self.publish();
        self.shared.end(error);
        let unsent = self.prompt_sender.take_all().into_iter().map(|waiter| (waiter, Err(error.clone())));
        for (waiter, answer) in self.turns.answers.drain(..).chain(unsent) {
            waiter.send(answer);
        }
    }
}

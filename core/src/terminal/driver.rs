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
    asks::Asks,
    channel::{Call, Channel},
    interrupt::Interrupts,
    keyboard::Keyboard,
    report::{Report, Reports},
    rewind::Cut,
    screen::InputBox,
    shared::{Command, Shared, closed},
    startup::{self, Dialogs, Step},
    switch::{Switch, lock_outcome},
    tail::Tail,
    turns::Turns,
    typist::Typist,
};
use crate::{
    driver::{Assignment, Start},
    feed::HIGH_WATER,
    launch::check_version,
    process::Tree,
    system::lock::SessionLock,
    types::*,
};

/// How often the transcript and the status file are looked at.
const POLL: Duration = Duration::from_millis(10);
const POLL_AT_REST: Duration = Duration::from_millis(40);
/// How long the status file and the screen may trail the hooks.
pub(super) const LAG: Duration = Duration::from_millis(750);
/// How long a start waits for a status file.
const REPORT_LIMIT: Duration = Duration::from_secs(3);

pub(super) struct Driver {
    pub shared: Arc<Shared>,
    pub options: Arc<Options>,
    pub channel: Channel,
    pub tree: Arc<Tree>,
    pub lock: Option<SessionLock>,
    pub switch: Option<Switch>,
    pub tail: Option<Tail>,
    pub turns: Turns,
    pub asks: Asks,
    pub typist: Typist,
    pub reports: Reports,
    pub keyboard: Keyboard,
    pub interrupts: Interrupts,
    /// The input box, while it has the keyboard.
    pub shown: watch::Sender<Option<InputBox>>,
    /// Whether the last dialog asked to confirm a rewind, and no key has reached the box since.
    pub is_rewind_offered: bool,
    pub has_started: bool,
    /// The calls that wait in PreToolUse.
    pub gate: Vec<Call>,
    /// What is yet to be written to the CLI.
    pub unwritten: VecDeque<u8>,
    /// The CLI reports itself busy for as long as a subagent works in the background.
    pub has_background_work: bool,
    start: Start,
    terminal: TerminalOptions,
    dialogs: Dialogs,
    launched: (Instant, SystemTime),
    last_output: Instant,
    /// Whether `is_obstructed` held when it was last looked at, and since when that has been so.
    pub was_obstructed: bool,
    pub obstruction_changed: Instant,
}

impl Driver {
    pub fn new(
        shared: Arc<Shared>,
        (options, terminal, start): (Options, TerminalOptions, Start),
        channel: Channel,
        tree: Arc<Tree>,
    ) -> Self {
        let (options, chat, now) = (Arc::new(options), Some(shared.subscribers.clone()), Instant::now());
        let host = Assignment {
            options: options.clone(),
            conversation: Assignment::new_conversation(),
            chat,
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
            turns: Turns::default(),
            asks: Asks::new(host),
            typist: Typist::default(),
            reports: Reports::default(),
            keyboard: Keyboard::default(),
            interrupts: Interrupts::default(),
            shown: watch::Sender::new(None),
            is_rewind_offered: false,
            gate: Vec::new(),
            unwritten: VecDeque::new(),
            has_background_work: false,
            start,
            terminal,
            dialogs: Dialogs::default(),
            launched: (now, SystemTime::now()),
            has_started: false,
            last_output: now,
            was_obstructed: true,
            obstruction_changed: now,
        }
    }

    /// Runs until the CLI ends or is no longer wanted, and tells why.
    pub async fn run(
        &mut self,
        pty: &mut pty_process::Pty,
        commands: &mut UnboundedReceiver<Command>,
        exit: &mut oneshot::Receiver<SpawnExit>,
    ) -> Error {
        let (mut buffer, mut is_open, stop) = (vec![0; 64 << 10], true, self.shared.stop.clone());
        let mut ticks = tokio::time::interval(POLL);
        ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let has_room = self.shared.outputs.lock().iter().all(|output| output.has_room(HIGH_WATER));
            if !has_room {
                self.last_output = Instant::now();
                self.restart_obstruction_clock();
            }
            let (mut reader, mut writer) = pty.split();
            tokio::select! {
                () = stop.cancelled() => return closed(),
                exit = &mut *exit => {
                    // A grandchild may keep the terminal open.
                    let rest = async {
                        while let Ok(length @ 1..) = reader.read(&mut buffer).await {
                            self.draw(&buffer[..length]);
                        }
                    };
                    let _ = tokio::time::timeout(Duration::from_millis(200), rest).await;
                    return self.explain(exit.unwrap_or_default()).await;
                }
                read = reader.read(&mut buffer), if is_open && has_room => match read {
                    Ok(length @ 1..) => self.draw(&buffer[..length]),
                    _ => is_open = false,
                },
                written = writer.write(self.unwritten.as_slices().0), if !self.unwritten.is_empty() => {
                    self.unwritten.drain(..written.unwrap_or(self.unwritten.len()));
                }
                call = self.channel.next() => {
                    self.hook(call);
                    self.step();
                }
                progress = self.typist.progress() => {
                    self.advance_operation(progress);
                    self.step();
                }
                lock = lock_outcome(&mut self.switch) => {
                    if let Err(error) = self.finish_switch(lock) {
                        return error;
                    }
                }
                failure = self.asks.served() => {
                    self.restart_obstruction_clock();
                    if failure.is_some() {
                        self.turns.interrupt(failure);
                    }
                    self.step();
                }
                Some(command) = commands.recv() => {
                    self.obey(command, pty);
                    ticks.reset_immediately();
                }
                _ = ticks.tick() => {
                    if let Err(error) = self.look() {
                        return error;
                    }
                    self.step();
                    if self.is_at_rest() {
                        ticks.reset_after(POLL_AT_REST);
                    }
                }
            }
        }
    }

    fn is_at_rest(&self) -> bool {
        let has_input = self.typist.has_prompt() || self.needs_box() || self.keyboard.has_waiting_keys();
        !has_input && self.turns.began().is_none()
    }

    fn draw(&mut self, bytes: &[u8]) {
        let mut screen = self.shared.screen.lock();
        let mut outputs = self.shared.outputs.lock();
        screen.feed(bytes);
        outputs.retain(|output| !output.is_abandoned());
        for output in outputs.iter() {
            output.push(bytes.into(), bytes.len());
        }
        let shown = screen.input_box();
        if self.typist.is_typing() {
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

    fn obey(&mut self, command: Command, pty: &pty_process::Pty) {
        match command {
            Command::Prompt(job) => self.enqueue(job),
            Command::Keys(keys) => self.accept_keys(keys),
            Command::Resize(size) => {
                self.shared.screen.lock().resize(size);
                let _ = pty.resize(size.of_pty());
            }
            Command::Interrupt => self.interrupt(),
        }
    }

    /// Reads the files, and draws the conclusions that only time allows.
    fn look(&mut self) -> Result<()> {
        if let Some(tail) = self.tail.as_ref() {
            self.reports.find(&self.shared.config_dir, &tail.session_id, self.launched.1);
        }
        self.reports.refresh();
        self.note_obstruction();
        if !self.has_started {
            return self.start_up();
        }
        self.check_way_back()?;
        let report = self.reports.latest.clone();
        self.turns.drop_unwanted();
        if self.shared.subscribers.slow_reader(HIGH_WATER).is_none() {
            self.read_transcript();
            self.notice_rewind();
            self.settle(report.as_ref());
        }
        self.review_requests(report.as_ref());
        let limit = self.options.stall_limit();
        if self.is_obstructed() || self.asks.is_serving() || self.turns.began().is_none() {
            self.last_output = Instant::now();
        } else if self.last_output.elapsed() > limit {
            return Err(Error::timed_out("Claude Code was silent for", limit));
        }
        Ok(())
    }

    fn review_requests(&mut self, report: Option<&Report>) {
        if let Some(report) = report.filter(|report| report.is_idle()) {
            self.asks.retire(|tool| report.is_after(tool.since));
        }
        let is_picker_open = report.map_or(self.is_obstructed(), Report::is_waiting);
        let has_closed_since =
            |moment| !is_picker_open && report.is_some_and(|report| report.is_after(moment));
        self.asks.review(is_picker_open, has_closed_since);
        if let Some(pressed) = self.keyboard.last_key
            && !self.is_obstructed()
            && pressed.max(self.obstruction_changed).elapsed() > LAG
        {
            self.asks.closed_after_key(pressed);
        }
    }

    fn notice_rewind(&mut self) {
        if self.is_rewind_offered
            && let Some(shown) = self.input_box().filter(|shown| !shown.is_blank())
            && let Some(cut) = self.tail.as_mut().and_then(|tail| tail.branch.cut_at(&shown))
        {
            self.is_rewind_offered = false;
            *self.shared.rewound_to.lock() = Some(cut.event.uuid.clone());
            self.shared.subscribers.timeline.prompt_removed(&cut.event.uuid);
            self.turns.events.push(Event::ConversationRewound(cut.event));
        }
    }

    fn settle(&mut self, report: Option<&Report>) {
        // A command that changes the conversation is not over until that is settled.
        let Some(began) = self.turns.began().filter(|_| !self.is_switching()) else { return };
        let is_idle = match report {
            Some(report) if report.is_waiting() => self.turns.awaits_command() && self.is_blocked(),
            Some(report) if report.is_idle() || !self.has_background_work => report.is_idle(),
            _ => self.input_box().is_some() && !self.shows_work(),
        };
        self.turns.settle(is_idle, report.is_some_and(|report| report.is_idle() && report.is_after(began)));
    }

    /// A draft hides the footer's hint, so then it is not known.
    fn shows_work(&self) -> bool {
        let has_draft = self.input_box().is_some_and(|shown| !shown.is_empty());
        has_draft && !self.turns.is_interrupted() || self.shared.screen.lock().text().contains("to interrupt")
    }

    pub fn read_transcript(&mut self) {
        for row in self.tail.as_mut().map(|tail| tail.poll(&self.shared.blobs)).unwrap_or_default() {
            for block in &row.content {
                if let Block::ToolResult(result) = block {
                    self.asks.retire(|tool| tool.id == result.tool_use_id);
                }
            }
            let cut = self.tail.as_mut().and_then(|tail| tail.branch.read(&row));
            let timeline = &self.shared.subscribers.timeline;
            if let Some(cut) = &cut {
                timeline.prompt_removed(&cut.event.uuid);
            }
            if let Some(raw) = &row.raw {
                timeline.stored_line(raw);
            }
            if let Some(Cut { event, loses_replies: true }) = cut {
                self.turns.events.push(Event::ConversationRewound(event));
            }
            self.turns.read(row);
        }
        self.publish();
    }

    fn start_up(&mut self) -> Result<()> {
        let report = self.reports.latest.as_ref();
        let is_idle =
            report.map_or(self.obstruction_changed.elapsed() > REPORT_LIMIT, |report| !report.is_waiting());
        if self.tail.is_some() && self.input_box().is_some() && is_idle {
            if let Some(version) = report.and_then(|report| report.version.as_deref()) {
                check_version(Some(version), &self.start.launch)?;
            }
            self.has_started = true;
            self.shared.usable.send_replace(Some(Ok(())));
            return Ok(());
        }
        let (screen, limit) = (self.shared.screen.lock().text(), self.options.startup_limit());
        // A resumed conversation may quote a dialog, but then the input box is there too.
        let is_unobstructed =
            self.input_box().is_some() || self.tail.is_some() && self.last_output.elapsed() < LAG;
        let step = if is_unobstructed {
            Step::Wait
        } else {
            self.dialogs.step(&screen, &self.terminal, &self.shared.places.lock())
        };
        let has_failed = self.shared.usable.borrow().is_some();
        let (failure, cause) = match step {
            Step::Fail(failure, advice) => (failure, advice.to_owned()),
            Step::Press(key) => {
                self.press(key);
                return Ok(());
            }
            Step::Wait if has_failed || self.launched.0.elapsed() < limit => return Ok(()),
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
        Ok(())
    }

    /// Gives everything that waits its chance. The order is that of their rights to the keyboard.
    fn step(&mut self) {
        self.note_obstruction();
        self.pursue_interrupt();
        self.check_prompts();
        self.restore_box();
        self.pass_keys();
        self.open_gate();
        self.type_next_prompt();
        self.publish();
        if self.has_started {
            self.shared.set_status(self.status(), None, None);
        }
        // A caller that has its answer sees the status that goes with it, and the box as it will stay.
        let is_restoring = self.typist.is_restoring();
        let due = self.turns.answers.extract_if(.., |(waiter, _)| !is_restoring || waiter.lapse().is_some());
        for (waiter, answer) in due {
            waiter.send(answer);
        }
    }

    /// Lets calls go on from PreToolUse, unless keys are on their way that their pickers could take.
    fn open_gate(&mut self) {
        let can_pass_keys = self.keyboard.has_waiting_keys() && !self.asks.could_open_picker();
        let is_replaying = can_pass_keys && !self.is_keyboard_reserved();
        if self.needs_box() || is_replaying || !self.unwritten.is_empty() {
            return;
        }
        for call in std::mem::take(&mut self.gate) {
            self.asks.admit(call);
        }
    }

    fn publish(&mut self) {
        for event in self.turns.events.drain(..) {
            let weight = event.weight();
            self.shared.subscribers.stage(event, weight);
        }
        self.shared.subscribers.flush();
    }

    async fn explain(&mut self, exit: SpawnExit) -> Error {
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

    /// Gives every caller its answer.
    pub fn finish(&mut self, error: &Error) {
        self.read_transcript();
        self.asks.retire(|_| true);
        self.turns.fail_all(error);
        self.publish();
        self.shared.end(error);
        let unsent = self.typist.take_all().into_iter().map(|waiter| (waiter, Err(error.clone())));
        for (waiter, answer) in self.turns.answers.drain(..).chain(unsent) {
            waiter.send(answer);
        }
    }
}

//! The task that owns one process. It does the I/O and keeps the time; `Machine` decides.

#[cfg(test)]
mod cli_model;
mod outputs;
#[cfg(test)]
mod properties;
mod replay;

use std::{
    collections::{HashMap, VecDeque},
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::{
    io::AsyncWriteExt,
    sync::{mpsc, oneshot, watch},
    time::{Instant, sleep_until, timeout, timeout_at},
};
use tokio_util::task::AbortOnDropHandle;

use self::replay::Replaying;
use super::{
    Answer, Assignment, DriverHandle, EventFeed, Subscribers, USUAL_WEIGHT,
    activity::{Activity, Respondent},
    background::Background,
    handle::{Command, ProcessInfo, Shared},
    modes::ModeReports,
    requests::{Requests, Response},
    running::Registration,
};
use crate::{
    encoding::order::Ordered,
    feed::HIGH_WATER,
    launch::Launch,
    process::{Input, Lines, Output as Stdout, Process, Relay, StderrTail},
    protocol::{Machine, Output, Totals},
    system::runtime::{close_and_drain, or_pending, spawn},
    telemetry::{self, Spans},
    types::*,
};

/// How long an interrupt may take before the process is ended instead.
const INTERRUPT_GRACE: Duration = Duration::from_secs(4);
/// How long output may trail the exit, when something else holds the pipe open.
const EXIT_GRACE: Duration = Duration::from_millis(250);
/// Before a stall is reported, the runtime gets this long to notice output that is already in the pipe.
const STALL_RECHECK: Duration = Duration::from_millis(50);
/// The reply to an interrupt or a control lies behind the events, so a slow reader may fall this far behind meanwhile.
const URGENT_HIGH_WATER: usize = 16 * HIGH_WATER;

struct OpenPrompt {
    key: u64,
    subscribers: Option<Arc<Subscribers>>,
    call_site: Option<CallSite>,
    /// Whether it only takes up a turn that an earlier process began.
    is_continuation: bool,
    answer: oneshot::Sender<Answer>,
}

struct OpenControl {
    sets_mode: Option<PermissionMode>,
    reply: oneshot::Sender<Result<Value, String>>,
}

struct OpenToolCall {
    /// The key of the prompt that it belongs to.
    prompt: Option<u64>,
    subject: Arc<str>,
    tool_name: String,
    is_in_subagent: bool,
    /// Whether it has started a subagent or a command, which a new process could not take up.
    has_task: bool,
    /// Its place among all the calls of the process.
    number: u64,
    /// Whether the host has been asked about it.
    has_asked: bool,
}

struct Driver {
    shared: Arc<Shared>,
    machine: Machine,
    assignment: Assignment,
    stderr: Relay,
    writes: mpsc::UnboundedSender<Vec<u8>>,
    prompts: Vec<OpenPrompt>,
    controls: HashMap<String, OpenControl>,
    requests: Requests,
    /// How many of the open requests the conversation has stored.
    kept_requests: usize,
    replaying: Option<Replaying>,
    tool_calls: HashMap<String, OpenToolCall>,
    call_count: u64,
    spans: Spans,
    /// While a chat's result is being published, the events after it wait until this resolves.
    paused_until: Option<oneshot::Receiver<()>>,
    /// What was read during that pause, on the way to the reply to a control request.
    postponed: VecDeque<Output>,
    background: Background,
    modes: ModeReports,
    is_closed: bool,
    skipped_lines: u64,
    /// Since when the CLI has been expected to write a line.
    silent_since: Option<Instant>,
    interrupted_at: Option<Instant>,
}

enum Ending {
    /// With no status, the process closed its output and may not have exited yet.
    Exited(Option<SpawnExit>),
    Stopped(Error),
}

/// Starts the task. `held` is dropped once the process is gone.
pub(super) fn drive(
    process: Process,
    launch: Launch,
    assignment: Assignment,
    is_new_conversation: bool,
    held: impl Send + 'static,
) -> DriverHandle {
    let config_dir = launch.config_dir();
    let shared = Shared::new(launch, process.tree.clone());
    let (commands, inbox) = mpsc::unbounded_channel();
    let (report, activity) = watch::channel(Activity::default());
    let (writes, outbox) = mpsc::unbounded_channel();
    let control_limit = assignment.options.startup_limit();
    let mut driver = Driver::new(shared.clone(), writes);
    driver.machine.totals = if is_new_conversation { Totals::zero() } else { Totals::default() };
    driver.spans.config_dir = config_dir;
    driver.stderr = process.stderr.relay.clone();
    driver.handle(Command::Assign(assignment));
    let registration = Registration::new(&shared);
    spawn(async move {
        driver.run(process, inbox, outbox, &report, registration).await;
        drop(held);
        report.send_replace(Activity { is_gone: true, ..Activity::default() });
    });
    DriverHandle { shared, commands, activity, control_limit, facts: ProcessInfo::default() }
}

async fn write_all(mut input: Input, mut outbox: mpsc::UnboundedReceiver<Vec<u8>>) {
    // A failed write means that the process has died, which the driver sees for itself.
    while let Some(line) = outbox.recv().await
        && input.write_all(&line).await.is_ok()
    {}
}

impl Driver {
    fn new(shared: Arc<Shared>, writes: mpsc::UnboundedSender<Vec<u8>>) -> Self {
        Self {
            shared,
            machine: Machine::default(),
            assignment: Assignment::default(),
            stderr: Relay::default(),
            writes,
            prompts: Vec::new(),
            controls: HashMap::new(),
            requests: Requests::default(),
            kept_requests: 0,
            replaying: None,
            paused_until: None,
            postponed: VecDeque::new(),
            tool_calls: HashMap::new(),
            call_count: 0,
            spans: Spans::default(),
            background: Background::default(),
            modes: ModeReports::default(),
            is_closed: false,
            skipped_lines: 0,
            silent_since: None,
            interrupted_at: None,
        }
    }

    async fn run(
        mut self,
        process: Process,
        mut inbox: mpsc::UnboundedReceiver<Command>,
        outbox: mpsc::UnboundedReceiver<Vec<u8>>,
        report: &watch::Sender<Activity>,
        registration: Registration,
    ) {
        let Process { input, mut output, stderr, mut exit, owner, cleanup, tree } = process;
        let started = jiff::Timestamp::now();
        let _writer = AbortOnDropHandle::new(spawn(write_all(input, outbox)));
        let mut lines = Lines::default();
        let mut failure = None;
        let cause = match self.serve(&mut lines, &mut output, &mut exit, &mut inbox, report).await {
            Ending::Stopped(cause) => {
                // Where no signal can ask the process to end, a request does. It would give a waiting call a result.
                let has_kept_requests = self.shared.has_kept_requests.load(Ordering::Relaxed);
                if (tree.is_none() || cfg!(windows)) && !has_kept_requests {
                    self.write(&json!({"type": "control_request", "request_id": "end", "request": {"subtype": "end_session"}}));
                }
                cause
            }
            Ending::Exited(status) => {
                // Explaining the exit takes a moment, in which the process must not be given more work.
                self.shared.stop.cancel();
                self.read_remaining(&mut lines, &mut output).await;
                let status = match status {
                    Some(status) => status,
                    None => timeout(3 * EXIT_GRACE, exit).await.ok().and_then(Result::ok).unwrap_or_default(),
                };
                let cause = self.explain_exit(status, stderr).await;
                failure = Some(cause.kind());
                cause
            }
        };
        let _ = self.shared.end.set(cause.clone());
        close_and_drain(&mut inbox).await;
        // This is what ends the process.
        drop(owner);
        drop(lines);
        self.close(&cause);
        let options = self.assignment.options.clone();
        // Its input stays open until it is gone, since the CLI would take the end of input as an order to finish its turn.
        let writes = self.writes.clone();
        let relay = self.stderr.clone();
        drop(self);
        // The CLI cannot exit while it is blocked on a full pipe.
        let discard_output = async move { tokio::io::copy(&mut output, &mut tokio::io::sink()).await };
        let _discarding = AbortOnDropHandle::new(spawn(discard_output));
        let _ = cleanup.await;
        drop(writes);
        drop(registration);
        let pid = tree.as_ref().map(|tree| tree.pid());
        telemetry::report_process(pid, started, failure, &options).delivered().await;
        relay.flush().await;
    }

    async fn read_remaining(&mut self, lines: &mut Lines, output: &mut Stdout) {
        let deadline = Instant::now() + EXIT_GRACE;
        while Instant::now() < deadline && timeout_at(deadline, lines.fill(output)).await == Ok(true) {
            if self.read(lines).is_err() {
                return;
            }
        }
    }

    async fn explain_exit(&mut self, status: SpawnExit, stderr: StderrTail) -> Error {
        let or_pending = if self.machine.has_prompts() { "before it had answered" } else { "unexpectedly" };
        let exited = stderr.explain(status, or_pending).await;
        let Some(refusal) = self.machine.refusal.take() else { return exited };
        refusal.with(|failure| {
            failure.exit_code = exited.exit_code;
            failure.stderr.clone_from(&exited.stderr);
        })
    }

    /// Ends all that waits for the process.
    fn close(&mut self, cause: &Error) {
        self.machine.close(cause);
        // Requests among the last lines are not served: nobody could take the answer, or withdraw the question.
        self.is_closed = true;
        self.requests.cancel_all();
        self.assignment.timeline.process_ended();
        while self.dispatch() {
            self.paused_until = None;
        }
        self.tool_calls.clear();
        self.spans.close();
    }

    async fn serve(
        &mut self,
        lines: &mut Lines,
        output: &mut Stdout,
        exit: &mut oneshot::Receiver<SpawnExit>,
        inbox: &mut mpsc::UnboundedReceiver<Command>,
        report: &watch::Sender<Activity>,
    ) -> Ending {
        let stop = self.shared.stop.clone();
        let mut rechecked_deadline = None;
        loop {
            self.dispatch();
            self.report(report);
            let (slow_reader, limit) = self.slow_reader();
            let is_reading =
                slow_reader.is_none() && (self.paused_until.is_none() || !self.controls.is_empty());
            let deadline = self.deadline(is_reading);
            tokio::select! {
                biased;
                () = stop.cancelled() => return Ending::Stopped(Error::aborted("the conversation was closed")),
                command = inbox.recv() => match command {
                    Some(command) => self.handle(command),
                    None => stop.cancel(),
                },
                Some(response) = self.requests.running.next() => self.reply(response),
                _ = or_pending(self.paused_until.as_mut()) => self.paused_until = None,
                () = or_pending(slow_reader.as_ref().map(|feed| feed.room(limit))) => {}
                status = &mut *exit => return Ending::Exited(Some(status.unwrap_or_default())),
                () = or_pending(deadline.map(sleep_until)) => {
                    // If the host was suspended, the answer may have been in the pipe all along.
                    let may_recheck = is_reading && rechecked_deadline != deadline;
                    rechecked_deadline = deadline;
                    if !may_recheck || timeout(STALL_RECHECK, lines.fill(output)).await != Ok(true) {
                        let limit = self.assignment.options.stall_limit();
                        return Ending::Stopped(Error::timed_out("Claude Code was silent for", limit));
                    }
                    if let Err(error) = self.read(lines) {
                        return Ending::Stopped(error);
                    }
                }
                is_open = lines.fill(output), if is_reading => {
                    if let Err(error) = self.read(lines) {
                        return Ending::Stopped(error);
                    }
                    if !is_open {
                        return Ending::Exited(None);
                    }
                }
            }
        }
    }

    fn read(&mut self, lines: &mut Lines) -> Result<()> {
        self.silent_since = None;
        self.machine.reports_replies = self.spans.is_active();
        while let Some(line) = lines.next()? {
            if self.assignment.timeline.is_recording() {
                self.assignment.timeline.output(line);
            }
            self.machine.handle_line(line)?;
        }
        Ok(())
    }

    fn deadline(&mut self, is_reading: bool) -> Option<Instant> {
        self.interrupted_at =
            self.machine.is_interrupting().then(|| self.interrupted_at.unwrap_or_else(Instant::now));
        if let Some(interrupted_at) = self.interrupted_at {
            return Some(interrupted_at + INTERRUPT_GRACE);
        }
        let waits_for_cli = self.machine.is_working() && is_reading && self.requests.running.is_empty();
        self.silent_since = waits_for_cli.then(|| self.silent_since.unwrap_or_else(Instant::now));
        self.silent_since?.checked_add(self.assignment.options.stall_limit())
    }

    fn all_subscribers(&self) -> impl Iterator<Item = &Arc<Subscribers>> {
        self.prompts.iter().filter_map(|prompt| prompt.subscribers.as_ref()).chain(&self.assignment.chat)
    }

    fn slow_reader(&mut self) -> (Option<EventFeed>, usize) {
        self.controls.retain(|_, control| !control.reply.is_closed());
        let is_urgent = self.machine.is_interrupting() || !self.controls.is_empty();
        let limit = if is_urgent { URGENT_HIGH_WATER } else { HIGH_WATER };
        (self.all_subscribers().find_map(|subscribers| subscribers.slow_reader(limit)), limit)
    }

    /// Whether a new process could take up all that this one has begun.
    fn is_only_waiting(&self) -> bool {
        let calls = || self.tool_calls.values();
        // Calls start in order, so an open one before a waiting one is either waiting too or running.
        let last_asked = calls().filter(|call| call.has_asked).map(|call| call.number).max();
        let started = calls().filter(|call| Some(call.number) <= last_asked).count();
        started == self.kept_requests
            && self.requests.count() == self.kept_requests
            && !self.machine.has_unstarted_prompts()
            && calls().all(|call| !call.has_task)
    }

    fn report(&self, report: &watch::Sender<Activity>) {
        let has_open_requests = !self.requests.running.is_empty() || !self.controls.is_empty();
        let running_tool = || self.tool_calls.values().next().map(|call| call.subject.clone());
        let now = Activity {
            has_prompts: self.machine.has_prompts(),
            is_working: self.machine.is_working(),
            has_background_work: self.background.has_work(),
            is_quiet: self.machine.is_quiet() && !has_open_requests && !self.background.has_work(),
            is_only_waiting: self.kept_requests > 0 && self.is_only_waiting(),
            respondent: if self.kept_requests > 0 { Respondent::Person } else { self.requests.respondent() },
            waiting_for: self.requests.oldest().or_else(running_tool),
            is_gone: false,
        };
        if *report.borrow() != now {
            report.send_replace(now);
        }
    }

    fn handle(&mut self, command: Command) {
        match command {
            Command::Assign(mut assignment) => {
                if let Some(replay) = assignment.replay.take() {
                    self.replaying = Some(Replaying::new(replay));
                }
                self.machine.includes_raw = on(assignment.options.include_raw);
                self.machine.includes_subagent_text = on(assignment.options.forward_subagent_text);
                self.machine.hides_hook_events = !on(assignment.options.include_hook_events);
                self.spans.options = assignment.options.clone();
                // A spare holds the options of the call that caused it, and may go on to serve another.
                if assignment.conversation != 0 {
                    self.stderr.assign(&assignment.options);
                }
                self.assignment = assignment;
            }
            Command::Prompt { submission, message, subscribers, call_site, span, answer } => {
                self.spans.begin_prompt(submission.key, span);
                let key = submission.key;
                let is_continuation =
                    message.as_ref().is_none_or(|message| message["message"]["content"] == json!([]));
                self.prompts.push(OpenPrompt { key, subscribers, call_site, is_continuation, answer });
                match message {
                    Some(message) => {
                        if !is_continuation {
                            self.assignment.timeline.sent(&message);
                        }
                        self.machine.submit(submission, message);
                    }
                    None => {
                        self.machine.adopt(submission);
                        self.release_marked_call(key);
                    }
                }
            }
            Command::ReportInFlight(reply) => {
                let in_flight = self.machine.in_flight();
                let latest_uuid = in_flight.latest_uuid.clone();
                self.assignment.timeline.in_flight(in_flight);
                let _ = reply.send(latest_uuid);
            }
            Command::Interrupt(key) => {
                self.machine.interrupt(key, None);
            }
            Command::StartingTotals(totals) => self.machine.totals = totals,
            Command::RunningTotals(totals) => self.machine.running_totals = Some(totals),
            Command::KeptRequests(count) => self.kept_requests = count,
            Command::AwaitMarkedCall(reply) => self.await_marked_call(reply),
            Command::StartingMode(mode) => self.modes.current = mode,
            Command::Control { request, sets_mode, reply } => {
                if let Some((mode, is_visible)) = sets_mode {
                    self.modes.requested(mode, is_visible);
                }
                let id = uuid::Uuid::new_v4().to_string();
                self.write(&json!({"type": "control_request", "request_id": id, "request": request}));
                self.controls.insert(id, OpenControl { sets_mode: sets_mode.map(|(mode, _)| mode), reply });
            }
        }
    }

    fn write(&self, message: &Value) {
        let mut line = serde_json::to_vec(&Ordered::new(message)).expect("a `Value` is always JSON");
        line.push(b'\n');
        let _ = self.writes.send(line);
    }

    fn reply(&mut self, response: Response) {
        let Response { id, response, guard_failure, tool_failure, interrupts } = response;
        self.requests.close(&id);
        if let Some(error) = tool_failure {
            self.publish(self.machine.current_key(), Event::error(error, false), USUAL_WEIGHT);
        }
        // The interrupt goes first, so that the model does not get to go on after the refusal.
        if interrupts && guard_failure.is_none() {
            self.machine.interrupt(None, None);
        }
        if let Some(error) = guard_failure
            && !self.machine.interrupt(None, Some(&error))
        {
            telemetry::warn("A callback failed outside any prompt's turn", &self.assignment.options);
            self.publish(None, Event::error(error, false), USUAL_WEIGHT);
        }
        self.machine.respond(&id, response);
    }
}

//! The handle to a running CLI. Dropping the last clone ends the process.

use std::{
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{
    sync::{mpsc, oneshot, watch},
    time::timeout,
};
use tokio_util::sync::CancellationToken;

use super::{Assignment, Subscribers, activity::Activity};
use crate::{
    launch::{Launch, Prompt},
    process::Tree,
    protocol::{Outcome, Submission, Totals},
    telemetry::Span,
    types::*,
};

pub(crate) struct Answer {
    pub outcome: Outcome,
    /// In a chat, later events wait until this is dropped, so that the result can be published in its place.
    pub resume_reading: Option<oneshot::Sender<()>>,
}

pub(super) enum Command {
    Assign(Assignment),
    Prompt {
        submission: Submission,
        /// With none, the turn is the marked call of a replay.
        message: Option<Value>,
        subscribers: Option<Arc<Subscribers>>,
        call_site: Option<CallSite>,
        span: Option<Span>,
        answer: oneshot::Sender<Answer>,
    },
    Interrupt(Option<u64>),
    /// Tells the timeline what is in flight. The reply is the id of the latest message.
    ReportInFlight(oneshot::Sender<Option<String>>),
    /// What the conversation had used before this process began.
    StartingTotals(Totals),
    /// What the conversation has used by now, in the middle of a turn.
    RunningTotals(Totals),
    /// How many of the open requests the conversation has stored.
    KeptRequests(usize),
    AwaitMarkedCall(oneshot::Sender<bool>),
    /// The mode that the process began in.
    StartingMode(Option<PermissionMode>),
    Control {
        request: Value,
        /// For a request that sets the mode: that mode, and whether readers should see the change.
        sets_mode: Option<(PermissionMode, bool)>,
        reply: oneshot::Sender<Result<Value, String>>,
    },
}

/// What the handle and the driver's task share.
pub(super) struct Shared {
    pub launch: Launch,
    pub session_id: Mutex<Option<String>>,
    /// Why the process takes no more work.
    pub end: OnceLock<Error>,
    pub stop: CancellationToken,
    pub has_called_tools: AtomicBool,
    /// Whether a tool may have left something in the process that a resume would not restore.
    pub has_own_state: AtomicBool,
    /// Whether a command has run, and so may have changed the shell's directory, since this was last cleared.
    pub has_used_shell: AtomicBool,
    /// Whether skills or plugins were read again, so that the answer to `initialize` is out of date.
    pub has_reloaded: AtomicBool,
    /// Whether the CLI waits for a stored request. Any result for that call would close the request.
    pub has_kept_requests: AtomicBool,
    pub tree: Option<Arc<Tree>>,
    /// What commands get as `TRACEPARENT`, once any turn has set it.
    pub traceparent: Mutex<Option<String>>,
}

impl Shared {
    pub fn new(launch: Launch, tree: Option<Arc<Tree>>) -> Arc<Self> {
        Arc::new(Self {
            launch,
            session_id: Mutex::default(),
            end: OnceLock::new(),
            stop: CancellationToken::new(),
            has_called_tools: AtomicBool::new(false),
            has_own_state: AtomicBool::new(false),
            has_used_shell: AtomicBool::new(false),
            has_reloaded: AtomicBool::new(false),
            has_kept_requests: AtomicBool::new(false),
            tree,
            traceparent: Mutex::default(),
        })
    }
}

/// What was learned about a process when it started.
#[derive(Clone, Default)]
pub(crate) struct ProcessInfo {
    /// The answer to `initialize`.
    pub info: Arc<Value>,
    /// A spare gave that answer before it saw the project.
    pub was_spare: bool,
    /// The model that a spare was claimed for, which it was not started with.
    pub(super) claimed_model: Option<String>,
    /// The `initialize` request of a spare that waits to be told its schema.
    pub(super) held_request: Option<Arc<JsonObject>>,
    pub billing: Option<Billing>,
    /// The mode that the process chose for itself, if it was started without one.
    pub default_mode: Option<PermissionMode>,
    pub(super) may_bypass: bool,
    /// The full name behind the alias `haiku`.
    pub(super) haiku: Option<Value>,
    /// Whether it is an older release, which accepts some things that it does not apply.
    pub is_dated: bool,
}

#[derive(Clone)]
pub(crate) struct DriverHandle {
    pub(super) shared: Arc<Shared>,
    pub(super) commands: mpsc::UnboundedSender<Command>,
    pub(super) activity: watch::Receiver<Activity>,
    pub(super) control_limit: Duration,
    pub facts: ProcessInfo,
}

impl DriverHandle {
    pub fn launch(&self) -> &Launch {
        &self.shared.launch
    }

    /// The process and what it has started, if it runs on this machine.
    pub fn tree(&self) -> Option<Arc<Tree>> {
        self.shared.tree.clone()
    }

    pub fn session_id(&self) -> Option<String> {
        self.shared.session_id.lock().clone()
    }

    pub fn name_session(&self, id: Option<String>) {
        *self.shared.session_id.lock() = id;
    }

    pub fn is_alive(&self) -> bool {
        self.shared.end.get().is_none() && !self.shared.stop.is_cancelled()
    }

    pub fn has_crashed(&self) -> bool {
        matches!(self.shared.end.get(), Some(Error::CliExecution(_)))
    }

    pub fn is_quiet(&self) -> bool {
        self.activity.borrow().is_quiet
    }

    pub fn has_prompts(&self) -> bool {
        self.activity.borrow().has_prompts
    }

    pub fn has_called_tools(&self) -> bool {
        self.shared.has_called_tools.load(Ordering::Relaxed)
    }

    /// Whether it may differ from a new process that resumes its conversation.
    pub fn has_own_state(&self) -> bool {
        self.shared.has_own_state.load(Ordering::Relaxed)
    }

    pub fn has_background_work(&self) -> bool {
        self.activity.borrow().has_background_work
    }

    /// Whether the CLI waits for a stored request, or did so when it ended.
    pub fn has_kept_requests(&self) -> bool {
        self.shared.has_kept_requests.load(Ordering::Relaxed)
    }

    pub fn set_kept_requests(&self, count: usize) {
        self.shared.has_kept_requests.store(count > 0, Ordering::Relaxed);
        self.send(Command::KeptRequests(count));
    }

    /// Whether a command has run since the last call of this method.
    pub fn take_shell_use(&self) -> bool {
        self.shared.has_used_shell.swap(false, Ordering::Relaxed)
    }

    /// The request or the tool call that the CLI is waiting for, in words.
    pub fn waiting_for(&self) -> Option<Arc<str>> {
        self.activity.borrow().waiting_for.clone()
    }

    pub(super) fn send(&self, command: Command) {
        // If the task has ended, the command's reply channel closes, which is how the caller finds out.
        let _ = self.commands.send(command);
    }

    pub fn assign(&self, assignment: Assignment) {
        self.send(Command::Assign(assignment));
    }

    /// Sends a prompt whose UUID is in `submission`. Returns its key, for `interrupt`, and its answer.
    ///
    /// Without a prompt, it lets the marked call of a replay go.
    pub fn prompt(
        &self,
        prompt: Option<&Prompt>,
        submission: Submission,
        delivery: Delivery,
        subscribers: Option<Arc<Subscribers>>,
        call_site: Option<CallSite>,
        span: Option<Span>,
    ) -> (u64, impl Future<Output = Answer> + use<>) {
        let message = prompt.map(|prompt| prompt.message(&submission.id, delivery));
        self.submit(message, submission, subscribers, call_site, span)
    }

    /// Runs a slash command for Towline itself. Without `calls_model`, what it expands to is not sent to the model.
    pub fn run_command(
        &self,
        command: &Prompt,
        id: &str,
        calls_model: bool,
    ) -> impl Future<Output = Answer> + use<> {
        let mut message = command.message(id, Delivery::Queue);
        if !calls_model {
            message["shouldQuery"] = false.into();
        }
        self.submit(
            Some(message),
            Submission { id: id.to_owned(), ..Submission::default() },
            None,
            None,
            None,
        )
        .1
    }

    fn submit(
        &self,
        message: Option<Value>,
        mut submission: Submission,
        subscribers: Option<Arc<Subscribers>>,
        call_site: Option<CallSite>,
        span: Option<Span>,
    ) -> (u64, impl Future<Output = Answer> + use<>) {
        static NEXT_KEY: AtomicU64 = AtomicU64::new(0);
        let key = NEXT_KEY.fetch_add(1, Ordering::Relaxed);
        submission.key = key;
        let (answer, answered) = oneshot::channel();
        self.send(Command::Prompt { submission, message, subscribers, call_site, span, answer });
        let driver = self.clone();
        let lost = move |_| Answer {
            outcome: Outcome { error: Some(driver.end()), ..Outcome::default() },
            resume_reading: None,
        };
        (key, async move { answered.await.unwrap_or_else(lost) })
    }

    /// In a replay: resolves to true once the CLI waits at the marked call, and to false if it has no such tool.
    pub async fn reach_marked_call(&self) -> Result<bool> {
        let (reply, replied) = oneshot::channel();
        self.send(Command::AwaitMarkedCall(reply));
        match timeout(self.control_limit, replied).await {
            Ok(reply) => reply.map_err(|_| self.end()),
            Err(_) => {
                Err(Error::timed_out("Claude Code did not take up the call within", self.control_limit))
            }
        }
    }

    /// What the conversation has used so far.
    pub(super) async fn totals(&self) -> Result<Totals> {
        let usage = self.request(json!({"subtype": "get_usage", "skip_behaviors": true})).await?;
        Ok(Totals::read(&usage.unwrap_or_default()["session"], "model_usage"))
    }

    /// A turn that is ended with its process has no result, so this finds out what it has cost until now.
    pub async fn count_running_turn(&self) -> Result<()> {
        self.send(Command::RunningTotals(self.totals().await?));
        // The driver takes its commands in order, so it has the totals once it has passed this one on.
        self.hooks_listing().await.map(drop)
    }

    /// Interrupts one prompt, or whatever is running.
    pub fn interrupt(&self, key: Option<u64>) {
        self.send(Command::Interrupt(key));
    }

    /// Sends a control request at once. The inner error is the CLI's refusal.
    pub fn request(&self, request: Value) -> impl Future<Output = Result<Result<Value, String>>> + use<> {
        self.send_request(request, None)
    }

    pub(super) async fn set_mode(
        &self,
        mode: PermissionMode,
        is_visible: bool,
    ) -> Result<Result<Value, String>> {
        let request = json!({"subtype": "set_permission_mode", "mode": mode});
        self.send_request(request, Some((mode, is_visible))).await
    }

    fn send_request(
        &self,
        request: Value,
        sets_mode: Option<(PermissionMode, bool)>,
    ) -> impl Future<Output = Result<Result<Value, String>>> + use<> {
        let subtype = request["subtype"].as_str().unwrap_or_default();
        let complaint = format!("Claude Code did not answer `{subtype}` within");
        let (reply, replied) = oneshot::channel();
        self.send(Command::Control { request, sets_mode, reply });
        let driver = self.clone();
        async move {
            match timeout(driver.control_limit, replied).await {
                Ok(reply) => reply.map_err(|_| driver.end()),
                Err(_) => Err(Error::timed_out(&complaint, driver.control_limit)),
            }
        }
    }

    /// Sends a control request whose refusal is the fault of the argument `field`.
    pub async fn control(&self, field: &str, request: Value) -> Result<Value> {
        self.request(request).await?.map_err(|refusal| Error::invalid(field, refusal))
    }

    /// Sends a control request that has no fields. A refusal gives null.
    pub(super) async fn ask(&self, subtype: &str) -> Result<Value> {
        Ok(self.request(json!({"subtype": subtype})).await?.unwrap_or_default())
    }

    /// What the CLI says about its hooks.
    pub async fn hooks_listing(&self) -> Result<Value> {
        self.ask("get_hooks_listing").await
    }

    /// Whether an MCP server has failed, which a new process would try again.
    pub async fn has_failed_server(&self) -> Result<bool> {
        let report = self.ask("mcp_status").await?;
        Ok(report["mcpServers"].as_array().into_iter().flatten().any(|server| server["status"] == "failed"))
    }

    /// The full name of the model in use.
    pub async fn current_model(&self) -> Result<Option<String>> {
        Ok(self.ask("get_settings").await?["applied"]["model"].as_str().map(str::to_owned))
    }

    /// The value of one row of the CLI's `/status` report, such as `cwd`.
    pub async fn status(&self, label: &str) -> Result<Option<String>> {
        let report = self.ask("get_status").await?;
        let sections = report["sections"].as_array().into_iter().flatten();
        let mut rows = sections.filter_map(|section| section["rows"].as_array()).flatten();
        let row = rows.find(|row| row["label"] == label);
        Ok(row.and_then(|row| row["value"].as_str()).map(str::to_owned))
    }

    /// Removes a prompt and all that followed it from the conversation, if the prompt is there.
    pub async fn remove_prompt(&self, id: &str) -> Result<()> {
        self.request(json!({"subtype": "rewind_conversation", "target_message_uuid": id})).await.map(drop)
    }

    /// Tells the timeline what is in flight. Gives the id of the latest message.
    pub fn report_in_flight(&self) -> oneshot::Receiver<Option<String>> {
        let (reply, latest_uuid) = oneshot::channel();
        let _ = self.commands.send(Command::ReportInFlight(reply));
        latest_uuid
    }

    pub fn begin_stop(&self) {
        self.shared.stop.cancel();
    }

    /// Ends the process without letting it write anything more.
    pub fn kill(&self) {
        if let Some(tree) = self.shared.tree.as_ref().filter(|_| self.shared.end.get().is_none()) {
            tree.kill();
        }
        self.begin_stop();
    }

    pub async fn stop(&self) {
        self.begin_stop();
        self.gone().await;
    }

    fn end(&self) -> Error {
        self.shared.end.get().cloned().unwrap_or_else(|| Error::execution("Claude Code has ended"))
    }
}

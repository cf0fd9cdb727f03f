//! The owner's process: keeping it, replacing it, and making a restart invisible.

use std::{path::PathBuf, sync::Arc};

use futures_util::FutureExt;

use super::{messages::*, owner::Owner};
use crate::{
    client::pool::{PooledProcess, ProcessRequest},
    driver::{Assignment, Plan, PlanInputs, Start, shell, warn},
    system::runtime::read_files,
    types::*,
};

impl ConnectRequest {
    async fn unless_abandoned<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        self.abandoned.run_until_cancelled(work).await.unwrap_or_else(|| Err(closed()))
    }
}

impl Owner {
    pub fn set_process(&mut self, process: Option<PooledProcess>) {
        self.process = process;
        self.is_process_stale = false;
        for request in &mut self.requests.open {
            request.process = None;
            self.snapshot.send_modify(|snapshot| snapshot.is_waiting &= request.answer.is_none());
        }
        self.snapshot.send_modify(|snapshot| {
            snapshot.driver = self.process.as_ref().map(|process| process.driver.clone());
            snapshot.session_id.clone_from(&self.memory.session_id);
        });
    }

    pub async fn stop_process(&mut self) -> Result<()> {
        let Some(process) = self.process.clone() else { return Ok(()) };
        process.end();
        self.wait(process.driver.gone().map(Ok)).await?;
        self.record_reported_changes();
        self.set_process(None);
        if self.running.is_none() {
            // Background work may have claimed the conversation. The release runs on without being awaited.
            drop(self.context.store.release());
        }
        Ok(())
    }

    pub fn learn_session_id(&mut self, id: String) {
        if let Some(process) = &self.process {
            let directory =
                process.start.launch.transcript_directory(&self.snapshot.borrow().effective.options);
            process.lock_session(directory.as_deref(), &id);
        }
        self.memory.session_id = Some(id);
        self.snapshot.send_modify(|snapshot| snapshot.session_id.clone_from(&self.memory.session_id));
    }

    pub async fn learn_shell_directory(&mut self) -> Result<()> {
        let Some(driver) = self.driver().filter(|driver| driver.take_shell_use()) else { return Ok(()) };
        let directory = self.wait(driver.status("cwd")).await?;
        if let Some((process, directory)) = self.process.as_ref().zip(directory) {
            self.memory.shell = Some((process.start.launch.cwd.clone(), PathBuf::from(directory)));
        }
        Ok(())
    }

    pub async fn inspect(&mut self, request: &ConnectRequest) -> Result<Inspection> {
        if self.driver().is_none() && self.connect(request).await?.driver.is_none() {
            return Err(Error::invalid("executor", "stands in for the CLI, so there is no process to ask"));
        }
        self.inspection()
    }

    pub fn inspection(&mut self) -> Result<Inspection> {
        let driver = self.process.as_ref().ok_or_else(closed)?.driver.clone();
        self.memory.was_controlled = true;
        Ok(Inspection { driver, _in_use: self.inspections.join() })
    }

    /// A process that has the configuration in force: the running one if it fits, or else a new one.
    pub async fn connect(&mut self, request: &ConnectRequest) -> Result<Connection> {
        let earlier = self.driver();
        match self.try_to_connect(request).await {
            // The running process died while it was idle, and that came to light only now.
            Err(Error::CliExecution(_)) if earlier.is_some_and(|driver| driver.has_crashed()) => {
                self.try_to_connect(request).await
            }
            connected => connected,
        }
    }

    async fn try_to_connect(&mut self, request: &ConnectRequest) -> Result<Connection> {
        request.progress.wait_for("Claude Code to start");
        let plan = self.located_plan().await?;
        if self.options().executor.is_some() {
            return Ok(Connection { plan, options: self.options(), driver: None });
        }
        self.context.store.bind(&plan.start.launch, &self.options())?;
        let is_kept = self.can_keep_process(&plan.start, request).await?;
        if !is_kept {
            self.wait(request.unless_abandoned(self.context.store.clone().release_for_restart())).await?;
            self.stop_process().await?;
            self.start_process(plan.start.clone(), request).await?;
            if plan.start.resumes() {
                self.wait(self.context.timeline.reload().map(Ok)).await?;
            }
        }
        self.is_process_stale = false;
        if let Some(turn) = &mut self.running {
            turn.ends_process = plan.ends_with_turn;
        }
        let driver = self.process.as_ref().ok_or_else(closed)?.driver.clone();
        if self.must_learn_resumed_model() {
            self.memory.resumed_model = self.wait(driver.current_model()).await?;
        }
        let traceparent = request.unless_abandoned(request.progress.traceparent().map(Ok));
        driver.set_traceparent(self.wait(traceparent).await?);
        request.progress.wait_for("Claude Code to apply the options, or for an MCP server to connect");
        if let Some((_, refusal)) = self.reconcile(is_kept).await?.into_iter().next() {
            return Err(refusal);
        }
        if let Some(prompt_id) = self.memory.discarded_prompt.take() {
            self.wait(driver.remove_prompt(&prompt_id)).await?;
            self.context.timeline.prompt_removed(&prompt_id);
        }
        let options = self.options();
        self.wait(driver.check_that_hooks_run(&options)).await?;
        Ok(Connection { plan, options, driver: Some(driver) })
    }

    /// The plan, with what the stored conversation adds to the options.
    pub async fn located_plan(&mut self) -> Result<Plan> {
        let plan = self.plan().await?;
        if self.locate_origin(&plan.start.launch).await? { self.plan().await } else { Ok(plan) }
    }

    async fn plan(&mut self) -> Result<Plan> {
        if let Some(defect) = &self.defect {
            return Err(defect.clone());
        }
        let snapshot = self.snapshot.borrow().clone();
        let spent = self.memory.spent;
        let session_cap = snapshot.effective.options.max_budget.map(|limit| limit - spent);
        let own_cap = self.running.as_ref().and_then(|turn| turn.own_budget).or(session_cap);
        if spent > 0.0 && own_cap.is_some_and(|cap| cap <= 0.0) {
            return Err(Error::Limit(Failure::new(format!("the session has spent its budget: ${spent:.4}"))));
        }
        let inputs = PlanInputs {
            base: Some(snapshot.base)
                .filter(|_| self.running.as_ref().is_some_and(|turn| turn.has_own_options)),
            effective: snapshot.effective,
            ambient: self.context.ambient.clone(),
            is_chat: self.context.chat().is_some(),
            session_id: self.memory.session_id.clone(),
            own_cap,
            client_budget: self.context.resources.budget.limit,
        };
        self.wait(read_files(move || inputs.plan())).await
    }

    /// Whether a turn is about to replace the model that a resumed conversation came with.
    fn must_learn_resumed_model(&self) -> bool {
        let Snapshot { base, effective, .. } = &*self.snapshot.borrow();
        let is_replaced = base.options.model.is_none() && effective.options.model.is_some();
        is_replaced && base.options.resumes() && !self.memory.has_switched_model
    }

    /// Fails if the process neither fits nor can be ended without a loss.
    async fn can_keep_process(&mut self, start: &Start, request: &ConnectRequest) -> Result<bool> {
        let Some(process) = self.process.clone().filter(|process| process.driver.is_alive()) else {
            return Ok(false);
        };
        let options = self.options();
        // The CLI counts a budget from the start of its process.
        let has_own_budget = self.running.as_ref().is_some_and(|turn| turn.own_budget.is_some());
        let is_usable = !has_own_budget
            && process.driver.can_reach(&process.live, &self.wanted_live()?)
            && self.is_process_current(request).await?;
        if is_usable && process.start.launch == start.launch {
            return Ok(true);
        }
        let can_stand_in = is_usable && process.start.launch.can_stand_in_for(&start.launch);
        request.progress.wait_for("the conversation's earlier work to end");
        let has_lasting_work = process.driver.has_lasting_work().map(Ok);
        let obstacle = if on(options.no_session_persistence) {
            Error::invalid(
                "no_session_persistence",
                "these options need a new process, which would forget the conversation",
            )
        } else if can_stand_in && !process.driver.is_disposable().await {
            return Ok(true);
        } else if !self.is_process_stale && self.wait(request.unless_abandoned(has_lasting_work)).await? {
            Error::SessionBusy(Failure::new(
                "this turn needs a new process, and background work is still running",
            ))
        } else {
            return Ok(false);
        };
        if can_stand_in { Ok(true) } else { Err(obstacle) }
    }

    /// Whether the conversation has not gone on elsewhere. For a turn, this claims it.
    async fn is_process_current(&mut self, request: &ConnectRequest) -> Result<bool> {
        if self.snapshot.borrow().effective.options.session_store.is_none() {
            return Ok(true);
        }
        request.progress.wait_for("another machine's turn to end, or for the session store");
        let store = self.context.store.clone();
        self.wait(request.unless_abandoned(store.is_current())).await
    }

    async fn start_process(&mut self, mut start: Start, request: &ConnectRequest) -> Result<()> {
        if self.must_learn_resumed_model() {
            start.live.model = None;
        }
        start.live.permission_mode = start.live.permission_mode.or(self.memory.default_mode);
        let planned = start.launch.clone();
        let mut shell_plugin = None;
        match self.replay.clone() {
            Some(replay) => self.memory.shell_script = self.prepare_replay(&mut start, &replay).await?,
            None => shell_plugin = self.add_shell_plugin(&mut start).await,
        }
        let mut process = match self.acquire(start.clone(), request).await {
            // The first process ended before it had stored anything, so the conversation is opened as at first.
            Err(Error::SessionNotFound(_))
                if self.replay.is_none()
                    && !self.memory.has_transcript
                    && self.memory.session_id.take().is_some() =>
            {
                let start = self.plan().await?.start;
                self.acquire(start, request).await?
            }
            acquired => acquired?,
        };
        if self.memory.has_switched_model && start.resumes() {
            // No model has this name, so the next sync sets the wanted one.
            process.live.model.get_or_insert_default();
        }
        self.memory.default_mode = self.memory.default_mode.or(process.driver.facts.default_mode);
        // A replay's call runs before the CLI has named the conversation.
        if self.replay.is_some() {
            process.driver.name_session(self.memory.session_id.clone().or_else(|| self.options().known_id()));
        }
        let session_id = process.driver.session_id();
        let unfinished = std::mem::take(&mut process.unfinished);
        if let Some(replay) = &self.replay {
            self.requests.begin_replay(&replay.call, &unfinished.calls);
            // What the replay has added does nothing afterwards, so later turns can use the process.
            Arc::make_mut(&mut process.start).launch = planned;
        }
        self.set_process(Some(process));
        self.adopt_requests(unfinished);
        if let Some(id) = session_id {
            self.learn_session_id(id);
        }
        if shell_plugin.is_some()
            && let Err(error) = self.restore_shell_directory().await
        {
            self.stop_process().await?;
            return Err(error);
        }
        Ok(())
    }

    async fn acquire(&mut self, start: Start, request: &ConnectRequest) -> Result<PooledProcess> {
        let assignment = Assignment { replay: self.replay.clone(), ..self.assignment() };
        let wanted = ProcessRequest {
            start,
            session_id: self.memory.session_id.clone().or_else(|| assignment.options.known_id()),
            assignment,
            batch: if let Kind::Query { batch } = &self.context.kind { batch.clone() } else { None },
            is_query: self.context.is_query(),
            store: self.context.store.clone(),
            callers: self.context.callers.clone(),
            progress: request.progress.clone(),
        };
        let resources = self.context.resources.clone();
        self.wait(request.unless_abandoned(Box::pin(resources.pool.acquire(wanted)))).await
    }

    /// If the shell has to go back to a directory, gives the process the plugin for that.
    async fn add_shell_plugin(&self, start: &mut Start) -> Option<tempfile::TempDir> {
        let (root, directory) = self.memory.shell.clone().filter(|(root, _)| *root == start.launch.cwd)?;
        let options = self.options();
        if options.runs_elsewhere() {
            return None;
        }
        match read_files(move || shell::write_plugin(&root, &directory)).await {
            Ok(plugin) => {
                start
                    .origin
                    .extend(plugin.iter().map(|plugin| format!("--plugin-dir={}", plugin.path().display())));
                plugin
            }
            Err(cause) => {
                warn(
                    &format!(
                        "The shell starts in `cwd` again, since it cannot return to its directory: {cause}"
                    ),
                    &options,
                );
                None
            }
        }
    }

    async fn restore_shell_directory(&mut self) -> Result<()> {
        let Some(driver) = self.driver() else { return Ok(()) };
        // This is no step of the conversation, so no reader and no hook hears of it.
        let silent = Options { hook_callbacks: None, can_use_tool: None, ..Options::clone(&self.options()) };
        driver.assign(Assignment { options: Arc::new(silent), ..Assignment::default() });
        let mut without_hooks = self.wanted_live()?;
        // The running turn's own rules might deny the `cd`.
        without_hooks.flag_settings = self.snapshot.borrow().base.live()?.flag_settings;
        without_hooks.flag_settings.insert("disableAllHooks".into(), true.into());
        self.sync(without_hooks, false).await?;
        self.wait(shell::change_directory(&driver)).await
    }
}

//! The owner's configuration, and keeping the process in line with it.

use std::sync::Arc;

use super::{
    messages::*,
    owner::{Owner, Reported},
};
use crate::{
    driver::{Assignment, Refusals, wanted_live, warn},
    launch::{LayerId, Live, Setting},
    types::*,
};

impl Owner {
    /// Call it after every change of `config`.
    pub fn publish_config(&self) {
        let effective = Arc::new(self.config.current());
        let turn = self.running.as_ref().map(|turn| turn.id).filter(|id| self.config.contains(*id));
        let base = if turn.is_some() { Arc::new(self.config.without(turn)) } else { effective.clone() };
        self.snapshot.send_modify(|snapshot| {
            snapshot.base = base;
            snapshot.effective = effective;
        });
    }

    /// The options in force.
    pub fn options(&self) -> Arc<Options> {
        Arc::new(self.snapshot.borrow().effective.options.clone())
    }

    pub fn assignment(&self) -> Assignment {
        let options = self.options();
        Assignment {
            recorder: options.session_store.is_some().then(|| Arc::new(self.context.store.clone()) as _),
            keeps_requests: options.can_keep_requests(),
            replay: None,
            options,
            conversation: self.context.id,
            chat: self.context.chat().cloned(),
            notices: Some(self.notify.clone()),
            grants: self.grants.clone(),
            span: None,
            timeline: self.context.timeline.clone(),
        }
    }

    pub fn wanted_live(&self) -> Result<Live> {
        let snapshot = self.snapshot.borrow();
        let mut live = wanted_live(&snapshot.base, &snapshot.effective)?;
        live.model = live.model.or_else(|| self.memory.resumed_model.clone());
        live.permission_mode = live.permission_mode.or(self.memory.default_mode);
        if live.permission_mode == Some(PermissionMode::Plan) {
            let default_before = self.memory.default_mode.filter(|mode| *mode != PermissionMode::Plan);
            live.mode_before_plan = live.mode_before_plan.or(default_before);
        }
        Ok(live)
    }

    /// Brings the process, if there is one, in line with the configuration in force. With `is_visible`, readers see a change of mode.
    pub async fn reconcile(&mut self, is_visible: bool) -> Result<Refusals> {
        self.record_reported_changes();
        if let Some(driver) = self.driver() {
            driver.assign(self.assignment());
        }
        self.sync(self.wanted_live()?, is_visible).await
    }

    pub async fn sync(&mut self, wanted: Live, is_visible: bool) -> Result<Refusals> {
        let Some(process) = self.process.as_ref().filter(|process| process.driver.is_alive()) else {
            return Ok(Refusals::new());
        };
        let driver = process.driver.clone();
        let mut live = process.live.clone();
        let refusals = self.wait(driver.sync(&mut live, wanted, is_visible)).await?;
        if let Some(problem) = self.wait(driver.thinking_problem(&mut live)).await? {
            warn(&problem, &self.options());
        }
        self.memory.has_switched_model |= live.model.is_some();
        if let Some(process) = &mut self.process {
            process.live = live;
        }
        Ok(refusals)
    }

    /// For taking a change back. A process that cannot be brought back is not used again.
    pub async fn reconcile_or_stop(&mut self) -> Result<()> {
        let is_in_line = self.reconcile(true).await.is_ok_and(|refusals| refusals.is_empty());
        if !is_in_line && !on(self.options().no_session_persistence) {
            self.stop_process().await?;
        }
        Ok(())
    }

    /// Records the grants and the changes of mode that the CLI has applied already.
    pub fn record_reported_changes(&mut self) {
        self.take_notices();
        while let Some(change) = self.reported.pop_front() {
            self.memory.has_reported_changes = true;
            let turn =
                self.running.as_ref().filter(|turn| turn.has_own_mode && self.config.contains(turn.id));
            let turn = turn.map(|turn| turn.id);
            match change {
                // In a turn with its own mode, the way into plan mode and back ends with the turn.
                Reported::Mode(mode) => {
                    let Some(process) = &mut self.process else { continue };
                    process.live.enter_mode(mode);
                    for mode in process.live.mode_before_plan.into_iter().chain([mode]) {
                        self.config.push(turn, Setting::PermissionMode(mode));
                    }
                }
                // A mode that only the turn's options allow ends with the turn too.
                Reported::Grant(setting) => {
                    let outlasts_turn = self.snapshot.borrow().base.check(&setting).is_ok();
                    self.config.push(turn.filter(|_| !outlasts_turn), setting);
                }
            }
            self.publish_config();
        }
    }

    /// Records the model that a `/model` command chose.
    pub async fn learn_model(&mut self) -> Result<()> {
        let Some(driver) = self.driver() else { return Ok(()) };
        let Some(model) = self.wait(driver.current_model()).await? else { return Ok(()) };
        if let Some(process) = &mut self.process {
            process.live.model = Some(model.clone());
        }
        self.config.push(None, Setting::Model(Some(model)));
        self.publish_config();
        Ok(())
    }

    pub fn can_set_at_once(&self, setting: &Setting, is_client_wide: bool) -> bool {
        let is_next = !self.operations.iter().any(|operation| matches!(operation, Operation::Set { .. }));
        is_next && self.driver().is_none() && !self.starts_process_for(setting, is_client_wide)
    }

    /// The answer to a control must not depend on whether the process happened to be idle for too long.
    fn starts_process_for(&self, setting: &Setting, is_client_wide: bool) -> bool {
        setting.needs_cli_check()
            && !is_client_wide
            && self.snapshot.borrow().effective.options.executor.is_none()
    }

    pub fn set_without_process(&mut self, id: LayerId, setting: Setting, is_client_wide: bool) -> Result<()> {
        self.propose(id, &setting, is_client_wide)?;
        self.conclude(id, is_client_wide, true);
        Ok(())
    }

    pub async fn set(&mut self, id: LayerId, setting: Setting, is_client_wide: bool) -> Result<()> {
        self.propose(id, &setting, is_client_wide)?;
        let taken = if self.driver().is_none() && self.starts_process_for(&setting, is_client_wide) {
            self.connect(&ConnectRequest::default()).await.map(drop)
        } else {
            self.send_setting(&setting).await
        };
        self.conclude(id, is_client_wide, taken.is_ok());
        if taken.is_err() {
            self.reconcile_or_stop().await?;
        }
        taken
    }

    async fn send_setting(&mut self, setting: &Setting) -> Result<()> {
        let refusals = match self.reconcile(true).await {
            Ok(refusals) => refusals,
            // The process has ended meanwhile, and the next one starts with the setting.
            Err(Error::Abort(_) | Error::CliExecution(_)) => return Ok(()),
            Err(error) => return Err(error),
        };
        refusals.into_iter().find(|(part, _)| setting.changes(*part)).map_or(Ok(()), |(_, error)| Err(error))
    }

    /// Adds a setting in such a way that it can be removed again.
    fn propose(&mut self, id: LayerId, setting: &Setting, is_client_wide: bool) -> Result<()> {
        self.record_reported_changes();
        self.snapshot.borrow().check(setting, is_client_wide)?;
        self.memory.was_controlled = true;
        self.config.push(Some(id), setting.clone());
        if matches!(setting, Setting::Model(_)) {
            self.memory.resumed_model = None;
        }
        self.publish_config();
        Ok(())
    }

    /// The client settles its own settings, once all its conversations have answered.
    fn conclude(&mut self, id: LayerId, is_client_wide: bool, is_taken: bool) {
        if !is_client_wide || !is_taken {
            self.config.settle(id, is_taken);
            self.publish_config();
        }
    }

    pub fn settle(&mut self, id: LayerId, keep: bool, reply: ReplyTo<()>) {
        let is_undone = !keep && self.config.contains(id);
        self.config.settle(id, keep);
        if is_undone {
            self.publish_config();
        }
        if is_undone && self.driver().is_some() {
            self.operations.push_back(Operation::Reconcile { reply });
        } else {
            let _ = reply.send(Ok(()));
        }
    }
}

impl Snapshot {
    /// Refuses a control that is wrong for the running turn, or for the turns after it.
    pub fn check(&self, setting: &Setting, is_client_wide: bool) -> Result<()> {
        for config in [&self.base, &self.effective] {
            // A conversation whose own options are wrong runs nothing, so it has no say in the client's controls.
            if !is_client_wide || config.validate().is_ok() {
                config.check(setting)?;
            }
        }
        Ok(())
    }
}

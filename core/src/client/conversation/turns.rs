//! The owner's queue of turns.

use std::sync::Arc;

use futures_util::FutureExt;
use tokio::sync::oneshot;

use super::{
    messages::*,
    owner::{Owner, RunningTurn},
};
use crate::{
    client::pool::can_start_warm,
    driver::warn,
    launch::{LayerId, Setting, origin_args, validate_steering},
    protocol::Outcome,
    storage::record_saving,
    system::runtime::spawn,
    types::*,
};

/// Whether these options of a turn change anything about the process.
fn has_own_options(options: &Options) -> bool {
    validate_steering(options).is_err()
}

impl Owner {
    /// The first turn in the queue that could run now. In a chat, prompts wait for the open requests.
    pub fn next_turn(&self) -> Option<(&LayerId, &QueuedTurn)> {
        let takes_prompts =
            self.requests.is_empty() || self.requests.may_ask_hooks() || self.context.chat().is_none();
        self.queue.iter().map(|(id, turn)| (id, &**turn)).find(|(_, turn)| takes_prompts || !turn.has_prompt)
    }

    /// Whether a turn is running, and is not just waiting for an answer without a process.
    pub fn is_turn_under_way(&self) -> bool {
        let now = self.snapshot.borrow();
        self.running.is_some() && now.knows_requests && !now.is_waiting
    }

    /// If a turn is next in line: resolves when it can start.
    pub fn next_turn_ready(&self) -> Option<impl Future<Output = ()> + use<>> {
        let (_, next) = self.running.is_none().then(|| self.next_turn())??;
        // A turn that Claude began itself must not get this turn's options.
        let needs_idle_cli = next.delivery == Delivery::Queue && has_own_options(&next.options);
        let driver = self.driver();
        Some(async move {
            match driver {
                Some(driver) if needs_idle_cli => driver.between_turns().await,
                Some(driver) => driver.without_prompts().await,
                None => {}
            }
        })
    }

    pub fn start_next_turn(&mut self) {
        let next = self.next_turn().map(|(id, _)| *id);
        let Some((id, turn)) = next.and_then(|id| self.queue.remove_entry(&id)) else { return };
        self.requests.is_continuation_ordered &= turn.has_prompt;
        let QueuedTurn { options, interrupt, admit, .. } = *turn;
        self.running = Some(RunningTurn {
            id,
            interrupt: Some(interrupt),
            has_own_options: has_own_options(&options),
            has_own_mode: options.permission_mode.is_some()
                || options.dangerously_skip_permissions.is_some()
                || options.allow_dangerously_skip_permissions.is_some(),
            own_budget: options.max_budget,
            ends_process: false,
            has_left: false,
        });
        if options != Options::new() {
            self.config.push(Some(id), Setting::TurnOptions(Box::new(options)));
            self.publish_config();
        }
        let is_first = !std::mem::replace(&mut self.memory.has_had_turn, true);
        let _ = admit.send(Admission { options: self.options(), is_first });
    }

    pub fn interrupt(&mut self) {
        // To a chat's reader, an open request is the running turn. The process that waits for one is interrupted itself.
        if self.running.is_none() && self.context.chat().is_some() && !self.requests.is_empty() {
            if self.requests.live_count() < self.requests.open.len() {
                let (reply, _) = oneshot::channel();
                self.operations.push_back(Operation::WithdrawRequests { reply });
            }
            return;
        }
        let running = self.running.as_ref().and_then(|turn| turn.interrupt.as_ref());
        if let Some(interrupt) = running.or_else(|| self.queue.values().next().map(|turn| &turn.interrupt)) {
            interrupt.cancel();
        }
    }

    /// Returns whether this is the running turn. Any other just leaves the queue.
    pub fn begin_finish(&mut self, id: LayerId) -> bool {
        self.queue.remove(&id);
        let Some(turn) = self.running.as_mut().filter(|turn| turn.id == id) else { return false };
        turn.interrupt = None;
        true
    }

    pub fn leave(&mut self, id: LayerId) {
        if self.begin_finish(id)
            && let Some(turn) = &mut self.running
        {
            turn.has_left = true;
        }
    }

    pub fn forget_finished_turn(&mut self) {
        if let Some(turn) = self.running.take_if(|turn| turn.has_left) {
            self.remove_turn_options(turn.id);
        }
    }

    /// Returns whether there were any.
    fn remove_turn_options(&mut self, id: LayerId) -> bool {
        let has_options = self.config.contains(id);
        if has_options {
            self.config.settle(id, false);
            self.publish_config();
        }
        has_options
    }

    pub fn discard_attempt(&mut self, prompt_id: String) {
        // A query starts over in a new conversation, unless its options name one.
        if self.context.is_query() && origin_args(&self.options()).is_empty() {
            if let Some(process) = &self.process {
                process.end();
            }
            self.memory.session_id = None;
            self.memory.has_transcript = false;
            self.set_process(None);
        } else {
            self.memory.discarded_prompt = Some(prompt_id);
        }
    }

    pub async fn end_turn_options(&mut self, has_run_model_command: bool) -> Result<()> {
        let Some(turn) = self.running.as_mut().filter(|_| !self.context.is_query()) else { return Ok(()) };
        let id = turn.id;
        self.is_process_stale |= std::mem::take(&mut turn.ends_process);
        if has_run_model_command {
            self.learn_model().await?;
        }
        if self.remove_turn_options(id) {
            self.reconcile_or_stop().await?;
        }
        self.learn_shell_directory().await
    }

    /// Decides what becomes of the process.
    pub async fn finish_turn(&mut self, is_clean: bool) -> Result<()> {
        let options = self.options();
        self.requests.other_calls.clear();
        self.clear_unfinished_replay().await;
        if !is_clean && !self.requests.is_empty() {
            self.forget_answers();
        }
        self.end_turn_options(false).await?;
        let Some(process) = self.process.clone() else { return Ok(()) };
        match &self.context.kind {
            Kind::Query { batch } => {
                let is_untouched = is_clean && !self.memory.was_controlled && !on(options.expand);
                let can_be_cleared = !process.driver.has_called_tools()
                    && !on(options.disable_slash_commands)
                    && can_start_warm(&process.start, &options);
                let batch = batch.clone().filter(|_| can_be_cleared);
                self.record_reported_changes();
                self.set_process(None);
                match batch {
                    _ if !is_untouched => process.end(),
                    Some(batch) => batch.keep(process, options.idle_limit()),
                    None if self.memory.has_reported_changes => process.end(),
                    None => self.context.resources.pool.kept.clone().keep(process, options).await,
                }
            }
            Kind::Session if !options.keeps_processes() && !on(options.no_session_persistence) => {
                let has_lasting_work = self.wait(process.driver.has_lasting_work().map(Ok)).await?;
                if !has_lasting_work {
                    self.stop_process().await?;
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Counts, stores and publishes a turn that Claude began itself.
    pub fn end_unprompted_turn(&mut self, mut outcome: Outcome, resume_reading: oneshot::Sender<()>) {
        if self.driver().is_none() && self.requests.live_count() > 0 {
            outcome.stop_for(self.requests.pending());
        } else if outcome.is_deferred() {
            self.operations.push_back(Operation::KeepDeferredCall);
        }
        let cost = outcome.result.cost.unwrap_or_default();
        self.memory.spent += cost;
        self.snapshot.send_modify(|snapshot| {
            snapshot.total_cost = snapshot.total_cost.carry_over(&mut outcome.result)
        });
        self.context.resources.budget.spend(cost);
        let options = self.options();
        let saving = options.session_store.is_some().then(|| self.context.store.save_turn(&outcome));
        outcome.result.name_schema(&options);
        self.context.timeline.set_cost(outcome.result.session_cost);
        let chat = self.context.chat().map(Arc::clone);
        let unfinished = self.context.unfinished_turns.join();
        spawn(async move {
            if let Some(saving) = saving {
                let saved = saving.await;
                if let Err(error) = &saved {
                    warn(&format!("A turn that Claude began itself is not stored yet: {error}"), &options);
                }
                record_saving(&mut outcome, saved);
            }
            if let Some(chat) = chat {
                chat.publish(Event::ending(outcome.into_result()));
            }
            drop(resume_reading);
            drop(unfinished);
        });
    }
}

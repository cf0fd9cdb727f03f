//! Gets a turn what it needs next: a process for its prompt, or one that takes up a call that was left waiting.

use std::sync::Arc;

use super::{messages::*, owner::Owner, requests::NextStep, waiting::AnswerPoll};
use crate::{
    approvals,
    driver::{Replay, Start},
    system::runtime::read_files,
    types::*,
};

impl Owner {
    pub async fn connect_turn(&mut self, request: &ConnectRequest, stage: Stage) -> Result<Next> {
        let has_prompt = matches!(stage, Stage::PendingChanges);
        self.requests.is_replay_unfinished = false;
        self.update_requests(stage).await?;
        loop {
            // In a chat, an answer gets a turn of its own. A prompt that started just before it came has to queue again.
            let must_queue =
                has_prompt && self.context.chat().is_some() && self.requests.has_answer_to_replay();
            let step = if must_queue { NextStep::Wait } else { self.requests.next_step(has_prompt) };
            match step {
                NextStep::Prompt => {
                    let connection = self.connect(request).await?;
                    // Starting a process shows whether the conversation has open requests.
                    if self.requests.is_empty() {
                        return Ok(Next::Prompt(connection));
                    }
                }
                NextStep::Replay(replay) => return self.connect_replay(request, replay).await,
                NextStep::Wait => {
                    self.stop_process().await?;
                    let is_from_hook = self.requests.has_one_from_hook();
                    // Any other turn ends now, which releases the claim.
                    if self.context.chat().is_some() && !is_from_hook {
                        self.release_store().await;
                    }
                    self.announce_requests();
                    self.answer_poll = AnswerPoll::default();
                    return Ok(Next::Wait { requests: self.requests.pending(), is_from_hook });
                }
            }
        }
    }

    async fn update_requests(&mut self, stage: Stage) -> Result<()> {
        match stage {
            Stage::PendingChanges if self.requests.is_empty() => Ok(()),
            Stage::PendingChanges => self.reload_requests().await,
            Stage::Answering(request_id, decision) => {
                // A wrong id must not cost a running process.
                if self.driver().is_some() {
                    self.refresh_requests().await?;
                }
                if self.driver().is_none() || self.requests.find(&request_id).is_some() {
                    self.reload_requests().await?;
                }
                self.answer_request(&request_id, decision)
            }
            Stage::Deferred => {
                self.forget_answers();
                self.keep_deferred_call().await
            }
            Stage::Suspended => {
                self.stop_process().await?;
                match self.memory.delivery_failure.take() {
                    Some(error) => Err(error),
                    None if self.requests.is_empty() => Err(approvals::answered_elsewhere()),
                    None => Ok(()),
                }
            }
            Stage::Replayed(replay) => {
                // A hook or a check of the input may have ended the call before the CLI asked about it.
                let is_replayed = |id: &str| id == replay.call.id;
                if self.requests.open.iter().any(|open| is_replayed(&open.stored.call.tool_use_id)) {
                    self.cancel_requests(|open| is_replayed(&open.stored.call.tool_use_id));
                    self.rewrite_requests().await;
                }
                self.learn_shell_directory().await?;
                // Each further call needs a process of its own, and background work must not die for that.
                if self.driver().is_some_and(|driver| driver.has_background_work()) {
                    self.requests.other_calls.clear();
                }
                Ok(())
            }
        }
    }

    async fn connect_replay(&mut self, request: &ConnectRequest, replay: Arc<Replay>) -> Result<Next> {
        if let Some(option) = self.options().obstacle_to_kept_requests() {
            let problem = "the conversation has an open request, which cannot be answered with this option";
            return Err(Error::invalid(option, problem));
        }
        self.stop_process().await?;
        self.replay = Some(replay.clone());
        let connected = self.connect(request).await;
        self.replay = None;
        // A request that turns out to be gone may still be listed in the file.
        self.requests.is_replay_unfinished =
            connected.as_ref().err().is_none_or(approvals::is_answered_elsewhere);
        let connection = connected?;
        let driver = connection.driver.as_ref().ok_or_else(closed)?;
        if !self.wait(driver.reach_marked_call()).await? {
            let problem = format!("has no tool {}, which the open request is for", replay.call.name);
            return Err(Error::invalid("functions", problem));
        }
        // This process has read the marker, and no other may act on it.
        let transcript = self.live_transcript().await?;
        let call_id = replay.call.id.clone();
        read_files(move || approvals::prevent_running(&transcript, &call_id)).await?;
        if let Some(request) = replay.request.as_ref().filter(|_| replay.answer.is_some()) {
            self.close_answered_request(&request.request_id).await?;
        }
        Ok(Next::Replay(connection, replay))
    }

    /// Ends the process of a replay that was given up, and finds out what became of its request.
    pub async fn clear_unfinished_replay(&mut self) {
        if std::mem::take(&mut self.requests.is_replay_unfinished) {
            // If this fails, the next prompt or answer looks again.
            let _ = self.reload_requests().await;
            self.release_store().await;
        }
    }

    /// Turns a start into that of a replay. Gives a folder that has to last as long as the process.
    pub async fn prepare_replay(
        &mut self,
        start: &mut Start,
        replay: &Replay,
    ) -> Result<Option<tempfile::TempDir>> {
        start.launch.prepare_replay();
        // The CLI checks that a plan is proposed in plan mode before any control request can reach it.
        let wanted = self.wanted_live()?;
        if wanted.permission_mode == Some(PermissionMode::Plan) {
            start.live.permission_mode = wanted.permission_mode;
            start.live.mode_before_plan = wanted.mode_before_plan;
        }
        let root = start.launch.cwd.clone();
        let request = self.requests.open.iter().find(|open| open.stored.call.tool_use_id == replay.call.id);
        if let Some(request) = request {
            self.memory.shell =
                request.stored.shell_directory.as_ref().map(|path| (root.clone(), root.join(path)));
        }
        let Some((_, directory)) = self.memory.shell.clone().filter(|(known, _)| *known == root) else {
            return Ok(None);
        };
        let mut launch = start.launch.clone();
        let written =
            read_files(move || launch.start_shell_in(&directory).map(|folder| (launch, folder))).await;
        let (launch, folder) = written.map_err(|cause| {
            Error::execution(format!("cannot return the shell to its directory: {cause}"))
        })?;
        start.launch = launch;
        Ok(Some(folder))
    }

    /// After a failure, a request can be answered again.
    pub fn forget_answers(&mut self) {
        self.requests.other_calls.clear();
        for request in &mut self.requests.open {
            request.answer = None;
        }
        self.accept_answers();
        self.requests_changed();
    }

    /// Has the chat begin a turn, if an answer has come and no turn waits for it.
    pub fn order_continuation(&mut self) {
        if self.running.is_none()
            && self.requests.has_answer_to_replay()
            && !std::mem::replace(&mut self.requests.is_continuation_ordered, true)
        {
            self.context.continuation_ordered.notify_one();
        }
    }
}

//! A turn's dealings with where its conversation is kept: earlier attempts, the claim, and the last save.

use std::{convert::Infallible, time::Duration};

use futures_util::FutureExt;

use super::{approvals::REQUEST_OPEN, halt::Stop, run::Run};
use crate::{
    driver::DriverHandle,
    launch::Launch,
    protocol::Outcome,
    storage::{EarlierAttempts, StoreSync, check_written, record_saving},
    types::*,
};

/// How long a turn that was cancelled or timed out still waits for its session store.
const STORE_GRACE: Duration = Duration::from_secs(4);

impl Run {
    fn store_sync(&self) -> &StoreSync {
        &self.halt.conversation.context.store
    }

    /// For a turn with a `turn_key`: gives the result of an earlier attempt, or else clears the way for this one.
    pub(super) async fn follow_earlier_attempts(
        &self,
        driver: &DriverHandle,
        prompt_id: &str,
        options: &Options,
    ) -> Result<Option<QueryResult>, Stop> {
        if options.turn_key.is_none() {
            return Ok(None);
        }
        let step = async {
            let earlier = self.store_sync().earlier_attempts().await?;
            if let Some(result) = earlier.result {
                return Ok(Some(*result));
            }
            if earlier.may_have_run_tools && !on(options.retry_after_tools) {
                return Err(tools_already_ran("Set `retry_after_tools` if that is safe."));
            }
            for prompt in earlier.prompts.iter().rev() {
                driver.remove_prompt(prompt).await?;
            }
            self.store_sync().begin_attempt(prompt_id).await.map(|()| None)
        };
        self.halt.guard("the session store", step).await
    }

    /// For a turn with a `turn_key` that goes on after the answer to a request.
    pub(super) async fn begin_resolution(&self, options: &Options) -> Result<(), Stop> {
        if options.turn_key.is_none() || self.prompt.is_some() {
            return Ok(());
        }
        self.halt.guard("the session store", self.store_sync().begin_resolution()).await
    }

    /// A turn with a `turn_key` may have been refused only because its own earlier attempt opened or answered a request.
    pub(super) async fn explain_refusal(&self, outcome: &mut Outcome, options: &Options) {
        let Some(error) = outcome.error.as_ref().filter(|_| options.turn_key.is_some()) else { return };
        let is_answered = error.field.as_deref() == Some("request_id");
        if !is_answered && error.code.as_deref() != Some(REQUEST_OPEN) {
            return;
        }
        match self.within_grace(self.store_sync().stored_attempts()).await {
            Ok(EarlierAttempts { result: Some(result), .. }) => {
                *outcome = Outcome { result: *result, ..Outcome::default() };
            }
            Ok(earlier) if is_answered && earlier.may_have_run_tools => {
                outcome.error =
                    Some(tools_already_ran("Its request is answered, so go on with a new prompt."))
            }
            // The earlier attempt got as far as its request, and was lost before its last save.
            Ok(earlier) if !is_answered && !earlier.prompts.is_empty() => {
                if let Ok(requests) = self.halt.conversation.pending().await {
                    outcome.error = None;
                    outcome.stop_for(requests);
                }
            }
            Ok(_) => {}
            Err(error) => outcome.error = Some(error),
        }
    }

    /// The turn's last save then reports the loss.
    pub(super) async fn stop_if_claim_is_lost(&self, driver: &DriverHandle) -> Infallible {
        self.store_sync().claim_lost().await;
        driver.interrupt(None);
        std::future::pending().await
    }

    /// Stores an attempt and releases its claim. `launch` is absent if no CLI got the prompt.
    pub(super) async fn end_attempt(
        &self,
        outcome: &mut Outcome,
        launch: Option<&Launch>,
        options: &Options,
    ) {
        self.store_sync().end_turn();
        match launch {
            Some(launch) => self.store(outcome, launch, options).await,
            // If this fails, the claim expires.
            None => _ = self.within_grace(self.store_sync().release()).await,
        }
    }

    pub(super) async fn store(&self, outcome: &mut Outcome, launch: &Launch, options: &Options) {
        if options.session_store.is_some() {
            self.halt.progress.wait_for("the session store");
            let saved = self.within_grace(self.store_sync().save_turn(outcome)).await;
            return record_saving(outcome, saved);
        }
        // A query that begins a conversation is wanted for its answer, as with `claude -p`.
        let is_lone_query =
            self.halt.conversation.context.is_query() && !options.resumes() && options.known_id().is_none();
        if !is_lone_query && let Err(error) = check_written(outcome, launch, options).await {
            outcome.error = Some(error);
            // Its next lines would follow the missing ones, and a resume would then forget all before the gap.
            if let Some(driver) = self.halt.conversation.driver() {
                driver.begin_stop();
            }
        }
    }

    async fn within_grace<T>(&self, step: impl Future<Output = Result<T>>) -> Result<T> {
        let given_up = self.halt.failure().then(|error| tokio::time::sleep(STORE_GRACE).map(|()| error));
        tokio::select! {
            done = step => done,
            error = given_up => Err(error),
        }
    }
}

fn tools_already_ran(advice: &str) -> Error {
    let message = format!(
        "An earlier attempt at this turn did not finish, and a tool may have run in it, so the turn is not repeated. {advice}"
    );
    Error::execution(message).with(|failure| failure.code = Some("tools_already_ran".into()))
}

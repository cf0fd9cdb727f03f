//! The task that runs one turn.

use std::sync::Arc;

use futures_util::FutureExt;

use super::{
    approvals::REQUEST_OPEN,
    exchange::{Exchange, unanswered},
    halt::{Stop, StopConditions},
    retry,
};
use crate::{
    client::{
        budget::Reservation,
        checkpoints::Checkpoint,
        conversation::{Admission, Connection, Conversation, Kind, Next, Stage, Ticket},
    },
    driver::{Answer, DriverHandle, EventFeed, Subscribers, USUAL_WEIGHT},
    launch::{Launch, Prompt, validate_steering, validate_turn},
    protocol::Outcome,
    system::runtime::read_files,
    types::*,
};

pub(super) struct Run {
    pub id: String,
    /// With none, the turn takes up a request that has been answered.
    pub prompt: Option<String>,
    pub resolution: Option<(String, Decision)>,
    pub delivery: Delivery,
    pub halt: StopConditions,
    pub subscribers: Option<Arc<Subscribers>>,
    /// The call that sent the prompt, if it is not the one that opened the conversation.
    pub call_site: Option<CallSite>,
}

/// How a prompt reaches the CLI.
enum Route {
    /// In a chat it keeps its options, to queue again if it finds a request open.
    Queue(Ticket, Option<Box<Options>>),
    /// It joins the running turn, whose process and settings stay as they are.
    Steer(DriverHandle, Box<Options>),
    Refused(Error),
}

/// What a process is given to do.
pub(super) enum Work<'a> {
    /// A prompt, with its UUID.
    Prompt(&'a Prompt, &'a str),
    /// The marked call of a replay.
    Replay,
    /// The rest of a turn whose calls now have their results.
    Continue,
}

impl Run {
    pub fn conversation(&self) -> &Arc<Conversation> {
        &self.halt.conversation
    }

    /// Picks the route before it returns, so that prompts keep the order of the calls.
    pub fn start(
        self,
        options: Options,
        events: Option<EventFeed>,
        ending: EventFeed,
    ) -> impl Future<Output = ()> {
        let caller = self.conversation().join_as_caller();
        let mut route = self.route(options).unwrap_or_else(Route::Refused);
        async move {
            let mut options = Arc::new(self.conversation().snapshot().base.options.clone());
            let answer = match &mut route {
                Route::Queue(ticket, own) => self.wait_and_run(ticket, own.as_deref(), &mut options).await,
                Route::Steer(driver, own) => Box::pin(self.steer(driver, options.merged(own))).await,
                Route::Refused(error) => Err(Some(error.clone())),
            };
            let Answer { mut outcome, resume_reading } =
                answer.unwrap_or_else(|stop| unanswered(stop, Some(0.0)));
            self.complete(&mut outcome, &options).await;
            if let Route::Queue(ticket, _) = &route {
                self.wait_for_owner(ticket.finish(outcome.error.is_none() && !outcome.result.interrupted))
                    .await;
            }
            if self.conversation().context.is_query() {
                self.conversation().context.closed.cancel();
            }
            let timeline = &self.conversation().context.timeline;
            timeline.turn_ended(
                &self.id,
                &outcome.result,
                outcome.error.as_ref(),
                options.executor.is_some(),
            );
            self.publish(outcome, events, &ending);
            // Only now may later events and the next turn follow.
            drop(resume_reading);
            drop(route);
            drop(caller);
        }
    }

    fn route(&self, options: Options) -> Result<Route> {
        let conversation = self.conversation();
        validate_turn(&options)?;
        if CALLER.try_with(|caller| *caller == conversation.context.id).unwrap_or(false)
            && conversation.context.chat().is_none()
        {
            let message =
                "a callback cannot prompt the session that is waiting for it; use another session or `query`";
            return Err(Error::SessionBusy(Failure::new(message)));
        }
        // A process that waits for a person may be given up, and a message inside it would be lost.
        let joins_turn = |driver: &DriverHandle| match self.delivery {
            Delivery::Queue => false,
            Delivery::Steer => driver.has_prompts() && !driver.has_kept_requests(),
            Delivery::Now => driver.has_prompts(),
        };
        if let Some(driver) = conversation.driver().filter(joins_turn) {
            validate_steering(&options)?;
            return Ok(Route::Steer(driver, Box::new(options)));
        }
        if self.delivery == Delivery::Now && conversation.snapshot().is_waiting {
            conversation.interrupt();
        }
        let kept = conversation.context.chat().map(|_| Box::new(options.clone()));
        let interrupt = self.halt.interrupt.clone();
        Ok(Route::Queue(conversation.enqueue(self.prompt.is_some(), options, self.delivery, interrupt), kept))
    }

    /// A turn that is over time does not wait. The owner still does the operation before it starts the next turn.
    pub async fn wait_for_owner(&self, operation: impl Future<Output = Result<()>>) {
        tokio::select! {
            _ = operation => {}
            _ = self.halt.failure() => {}
        }
    }

    async fn wait_and_run(
        &self,
        ticket: &mut Ticket,
        own_options: Option<&Options>,
        options: &mut Arc<Options>,
    ) -> Result<Answer, Stop> {
        loop {
            let subject = "the earlier turns of its conversation, or the answer to a request of theirs";
            let admission = self.halt.guard(subject, ticket.admission()).await?;
            options.clone_from(&admission.options);
            let answer = Box::pin(self.attempts(ticket, &admission)).await?;
            let code = answer.outcome.error.as_ref().and_then(|error| error.code.as_deref());
            match own_options {
                Some(own) if code == Some(REQUEST_OPEN) => {
                    ticket.requeue(own.clone(), self.delivery, self.halt.interrupt.clone());
                }
                _ => return Ok(answer),
            }
        }
    }

    async fn build_prompt(&self, options: &Arc<Options>) -> Result<Prompt> {
        let directory = self.conversation().context.ambient.directory(options);
        let text = self.prompt.as_deref().unwrap_or_default();
        if options.attachments.is_none() {
            return Prompt::new(text, options, &directory);
        }
        let text = text.to_owned();
        let options = options.clone();
        read_files(move || Prompt::new(&text, &options, &directory)).await
    }

    fn exchange<'a>(&'a self, options: &'a Options, ends_process: bool) -> Exchange<'a> {
        Exchange {
            halt: &self.halt,
            subscribers: self.subscribers.clone(),
            options,
            call_site: self.call_site.clone(),
            ends_process,
        }
    }

    async fn steer(&self, driver: &DriverHandle, options: Options) -> Result<Answer, Stop> {
        let options = Arc::new(options);
        let prompt = self.build_prompt(&options).await?;
        let reservation = self.conversation().context.resources.budget.reserve_now(Some(0.0))?;
        let mut answer =
            self.exchange(&options, false).with_cli(driver, &prompt, &self.id, self.delivery).await;
        // A spare was launched in another directory than the one that it works in.
        let launch = Launch {
            cwd: self.conversation().context.ambient.directory(&options),
            ..driver.launch().clone()
        };
        self.store(&mut answer.outcome, &launch, &options).await;
        if !answer.outcome.is_shared {
            self.conversation().add_spending(&mut answer.outcome.result, None);
            reservation.settle(&mut answer.outcome);
            self.record_checkpoint(&answer.outcome.result, &self.id, false, &options);
        }
        Ok(answer)
    }

    async fn attempts(&self, ticket: &Ticket, admission: &Admission) -> Result<Answer, Stop> {
        let options = &admission.options;
        let prompt = match self.prompt {
            Some(_) => Some(self.build_prompt(options).await?),
            None => None,
        };
        // The CLI ignores a prompt whose UUID it has seen, so only the first attempt has the turn's.
        let mut prompt_id = self.id.clone();
        let mut earlier: Option<Outcome> = None;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let (mut answer, launch) = self.converse(ticket, prompt.as_ref(), &prompt_id).await;
            self.explain_refusal(&mut answer.outcome, options).await;
            // Without a prompt there is nothing to send again.
            let may_retry = prompt.is_some() && !self.halt.is_due();
            let retry = retry::plan(&answer.outcome, attempt, options).filter(|_| may_retry);
            if retry.is_none() && !self.conversation().context.is_query() {
                self.wait_for_owner(ticket.end_options(&answer.outcome.result)).await;
            }
            self.end_attempt(&mut answer.outcome, launch.as_ref(), options).await;
            // If an earlier attempt ran tools, the files were no longer as they were before the turn.
            let follows_tools = earlier.as_ref().is_some_and(|earlier| earlier.has_called_tools);
            if let Some(earlier) = earlier.take() {
                answer.outcome.result.merge_earlier(QueryResult { messages: Vec::new(), ..earlier.result });
                answer.outcome.has_called_tools |= follows_tools;
            }
            let Some((delay, event)) = retry else {
                if launch.is_some() && prompt.is_some() && !follows_tools {
                    self.record_checkpoint(&answer.outcome.result, &prompt_id, admission.is_first, options);
                }
                return Ok(answer);
            };
            if let Some(subscribers) = &self.subscribers {
                subscribers.publish(Event::Retry(event));
            }
            drop(answer.resume_reading);
            earlier = Some(answer.outcome);
            let next_id = uuid::Uuid::new_v4().to_string();
            let failed_id = std::mem::replace(&mut prompt_id, next_id);
            if launch.is_some() {
                ticket.discard_attempt(failed_id);
            }
            // If this is cut short, so is the next attempt.
            let _ = self.halt.guard("the time to retry", tokio::time::sleep(delay).map(Ok)).await;
        }
    }

    pub async fn connect(&self, ticket: &Ticket, stage: Stage) -> Result<Next, Stop> {
        let conversation = self.conversation();
        conversation.context.resources.budget.check()?;
        if conversation.snapshot().effective.options.session_store.is_some() {
            conversation.context.store.begin_turn();
        }
        // The process comes before the reservation, so that whoever holds a reservation can run.
        self.halt.guard("a control to finish", ticket.connect(stage, &self.halt.progress)).await
    }

    /// Gives the answer, and how its process was launched, unless an executor gave it.
    pub async fn attempt(
        &self,
        connection: Connection,
        work: Work<'_>,
    ) -> Result<(Answer, Option<Launch>), Stop> {
        let conversation = self.conversation();
        let Connection { plan, options, driver } = connection;
        if let Some(driver) = &driver {
            driver.check_billing(&options)?;
            let pricing = conversation.context.resources.budget.check_model(driver, &options);
            self.halt.guard("Claude Code to name its model", pricing).await?;
            self.begin_resolution(&options).await?;
            if let Work::Prompt(_, prompt_id) = work
                && let Some(result) = self.follow_earlier_attempts(driver, prompt_id, &options).await?
            {
                let outcome = Outcome { result, ..Outcome::default() };
                return Ok((Answer { outcome, resume_reading: None }, None));
            }
        }
        let mut reservation =
            self.halt.guard("room in the `budget`", self.reserve(options.max_budget)).await?;
        let stored_cost = conversation.read_stored_cost(&plan.start.launch, &options);
        let exchange = self.exchange(&options, plan.ends_with_turn);
        let mut answer = match (&driver, &options.executor) {
            (Some(driver), _) => {
                let is_in_batch = matches!(conversation.context.kind, Kind::Query { batch: Some(_) });
                let _refill_delay = (!is_in_batch).then(|| {
                    let for_any_call = Arc::new(options.without_call_site());
                    conversation.context.resources.pool.refill_soon(&plan.start, &for_any_call)
                });
                let working = async {
                    match work {
                        Work::Prompt(prompt, id) => {
                            exchange.with_cli(driver, prompt, id, self.delivery).await
                        }
                        Work::Replay => Box::pin(exchange.replay(driver)).await,
                        Work::Continue => {
                            let id = uuid::Uuid::new_v4().to_string();
                            Box::pin(exchange.with_cli(driver, &Prompt::empty(), &id, Delivery::Queue)).await
                        }
                    }
                };
                tokio::select! {
                    biased;
                    answer = working => answer,
                    never = reservation.pause_for_people(driver) => match never {},
                    never = self.stop_if_claim_is_lost(driver) => match never {},
                }
            }
            (None, Some(executor)) => {
                exchange
                    .with_executor(executor, self.prompt.as_deref().unwrap_or_default(), &plan.start)
                    .await
            }
            (None, None) => unreachable!("only an executor stands in for a process"),
        };
        conversation.add_spending(&mut answer.outcome.result, stored_cost.await);
        reservation.settle(&mut answer.outcome);
        Ok((answer, driver.map(|_| plan.start.launch)))
    }

    async fn reserve(&self, cap: Option<f64>) -> Result<Reservation<'_>> {
        let conversation = self.conversation();
        let budget = &conversation.context.resources.budget;
        tokio::select! {
            biased;
            reservation = budget.reserve(cap) => reservation,
            // A call made from a callback skips the queue, because a running turn is blocked on it.
            () = conversation.context.callers.any() => budget.reserve_now(cap),
        }
    }

    fn record_checkpoint(&self, result: &QueryResult, prompt_id: &str, is_first: bool, options: &Options) {
        if !on(options.enable_file_checkpointing) {
            return;
        }
        self.conversation().context.resources.checkpoints.record(Checkpoint {
            session_id: result.session_id.clone(),
            turn_id: self.id.clone(),
            prompt_id: prompt_id.to_owned(),
            is_first,
            options: Arc::new(Options { input: None, attachments: None, ..options.without_call_site() }),
            ambient: self.conversation().context.ambient.clone(),
        });
    }

    /// Fills in what only the turn as a whole knows, and reports the turn to telemetry.
    async fn complete(&self, outcome: &mut Outcome, options: &Options) {
        let result = &mut outcome.result;
        result.turn_id = Some(self.id.clone());
        let duration = self.halt.progress.started.elapsed();
        result.duration_ms = u64::try_from(duration.as_millis()).unwrap_or_default();
        result.name_schema(options);
        if result.session_id.is_empty() {
            result.session_id = self.conversation().session_id().unwrap_or_default();
        }
        outcome.error = outcome.error.take().map(|error| {
            let is_transient = retry::is_transient(&error);
            error.with(|failure| failure.transient = Some(is_transient))
        });
        self.halt.progress.end_wait();
        if let Some(turn_span) = &self.halt.progress.turn_span {
            turn_span.end(outcome, options).await;
        }
    }

    fn publish(&self, outcome: Outcome, events: Option<EventFeed>, ending: &EventFeed) {
        let is_shared = outcome.is_shared;
        let result = outcome.into_result();
        if let Some((subscribers, events)) = self.subscribers.as_ref().zip(events) {
            let event = Event::ending(result.clone());
            // A result that the CLI gave to several prompts at once reaches the chat with the first.
            if is_shared {
                events.stage(event, USUAL_WEIGHT);
            } else {
                subscribers.stage(event, USUAL_WEIGHT);
            }
            events.finish(result.clone().map(Some));
            subscribers.flush();
            if let Some(chat) = self.conversation().context.chat() {
                chat.keep_for_late_reader(events);
            }
        }
        ending.finish(result.map(Some));
    }
}

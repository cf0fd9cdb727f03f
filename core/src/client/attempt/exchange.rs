//! A prompt and its answer, with one repair turn if the answer misses the schema.

use std::{pin::pin, sync::Arc};

use serde_json::json;

use super::halt::{Stop, StopConditions};
use crate::{
    driver::{Answer, DriverHandle, Start, Subscribers},
    launch::{Prompt, Schema},
    protocol::{Outcome, REPAIR, Submission},
    telemetry::Span,
    types::*,
};

pub(super) struct Exchange<'a> {
    pub halt: &'a StopConditions,
    pub subscribers: Option<Arc<Subscribers>>,
    pub options: &'a Options,
    /// The turn's own, where it is not the conversation's.
    pub call_site: Option<CallSite>,
    /// Whether the process will end with the turn, and take its subagents with it.
    pub ends_process: bool,
}

/// The outcome of a prompt that the CLI did not get to answer.
pub(super) fn unanswered(stop: Stop, cost: Option<f64>) -> Answer {
    let result = QueryResult { interrupted: stop.is_none(), cost, ..QueryResult::default() };
    Answer { outcome: Outcome { result, error: stop, ..Outcome::default() }, resume_reading: None }
}

impl Exchange<'_> {
    pub async fn with_cli(
        &self,
        driver: &DriverHandle,
        prompt: &Prompt,
        id: &str,
        delivery: Delivery,
    ) -> Answer {
        let mut first = self.send(driver, Some(prompt), id, delivery).await;
        let Some(problem) = self.check(&mut first.outcome, true).await else { return first };
        drop(first.resume_reading);
        let repair = format!("{REPAIR}{problem}\nCall the StructuredOutput tool with a corrected answer.");
        let repair_id = uuid::Uuid::new_v4().to_string();
        let mut second = self.send(driver, Some(&Prompt::literal(repair)), &repair_id, Delivery::Queue).await;
        self.check_finally(&mut second.outcome, true).await;
        second.outcome.result.merge_earlier(QueryResult { structured: None, ..first.outcome.result });
        second.outcome.has_called_tools |= first.outcome.has_called_tools;
        second
    }

    /// Lets the marked call of a replay run. The model hears nothing of it yet.
    pub async fn replay(&self, driver: &DriverHandle) -> Answer {
        self.send(driver, None, &uuid::Uuid::new_v4().to_string(), Delivery::Queue).await
    }

    async fn send(
        &self,
        driver: &DriverHandle,
        prompt: Option<&Prompt>,
        id: &str,
        delivery: Delivery,
    ) -> Answer {
        let is_chat = self.halt.conversation.context.chat().is_some();
        let submission = Submission {
            id: id.to_owned(),
            collects_messages: self.subscribers.is_none(),
            waits_for_subagents: self.options.wait_for_subagents.unwrap_or(!is_chat || self.ends_process),
            ..Submission::default()
        };
        self.halt.progress.wait_for(StopConditions::CLI);
        self.halt.progress.end_wait();
        let subscribers = self.subscribers.clone();
        let (key, answer) = driver.prompt(
            prompt,
            submission,
            delivery,
            subscribers,
            self.call_site.clone(),
            self.span().cloned(),
        );
        let mut answer = pin!(answer);
        let stop = tokio::select! {
            biased;
            answer = &mut answer => return answer,
            stop = self.halt.wait() => stop,
        };
        // Closing ends the process. An interrupt would end a stored request too.
        if !(driver.has_kept_requests() && self.halt.conversation.context.closed.is_cancelled()) {
            driver.interrupt(Some(key));
        }
        let mut answer = answer.await;
        answer.outcome.error = stop.or(answer.outcome.error);
        answer
    }

    pub async fn with_executor(
        &self,
        executor: &Callback<Execution, QueryResult>,
        prompt: &str,
        start: &Start,
    ) -> Answer {
        let mut options = self.options.clone();
        if let Some(schema) = &mut options.schema {
            Schema::remove_own_marks(schema);
        }
        let execution = Execution {
            prompt: prompt.to_owned(),
            input: self.options.input.clone(),
            args: start.args(),
            cwd: start.launch.cwd.clone(),
            options: serde_json::to_value(options).unwrap_or_else(|_| json!({})),
            streaming: self.subscribers.is_some(),
        };
        let subscribers = self.subscribers.clone();
        let emit = move |event| match (&subscribers, event) {
            // The turn publishes the one result itself.
            (None, _) | (_, Event::Result(_)) => {}
            (Some(subscribers), event) => subscribers.publish(event),
        };
        let context = CallContext { events: Some(Arc::new(emit)), ..self.context() };
        let cancel_if_dropped = context.cancellation.clone().drop_guard();
        let call = async {
            executor.call(execution, context).await.map_err(|cause| Error::callback("The executor", cause))
        };
        let result = match self.halt.guard("the executor", call).await {
            Ok(result) => result,
            Err(stop) => return unanswered(stop, None),
        };
        cancel_if_dropped.disarm();
        if !result.session_id.is_empty() {
            self.halt.conversation.set_session_id(result.session_id.clone());
        }
        let mut outcome = Outcome { result, ..Outcome::default() };
        self.check_finally(&mut outcome, false).await;
        Answer { outcome, resume_reading: None }
    }

    fn span(&self) -> Option<&Span> {
        self.halt.progress.turn_span.as_ref().map(|turn| &turn.span)
    }

    fn context(&self) -> CallContext {
        let conversation = &self.halt.conversation;
        let mut call_site = self.call_site.clone().or_else(|| self.options.call_site.clone());
        if let Some(span) = self.span() {
            call_site = span.enclose(call_site);
        }
        CallContext {
            session_id: conversation.session_id(),
            conversation: conversation.context.id,
            call_site,
            ..CallContext::default()
        }
    }

    /// Like `check`, for an answer that gets no repair turn.
    async fn check_finally(&self, outcome: &mut Outcome, is_from_cli: bool) {
        if let Some(problem) = self.check(outcome, is_from_cli).await {
            outcome.error =
                Some(Error::Output(Failure::new(format!("the answer does not meet the schema: {problem}"))));
        }
    }

    /// Returns what a repair turn would have to put right. Any other failure goes into the outcome.
    async fn check(&self, outcome: &mut Outcome, is_from_cli: bool) -> Option<String> {
        let schema = Schema::new("schema", self.options.schema.as_ref()?).ok()?;
        let answer = outcome.result.structured.take();
        if let Some(gave_up) = outcome.error.take_if(|error| matches!(error, Error::Output(_))) {
            return Some(gave_up.message.clone());
        }
        if outcome.error.is_some() || outcome.result.interrupted || outcome.is_deferred() {
            return None;
        }
        let read = match answer {
            None => Err("no structured value was given".into()),
            Some(answer) if is_from_cli => schema.read_answer(answer),
            Some(answer) => schema.problems(&answer).map_or(Ok(answer), Err),
        };
        let value = match read {
            Ok(value) => value,
            Err(problems) => return Some(problems),
        };
        if let Some(check) = &self.options.check_output {
            let call = check.call(value.clone(), self.context());
            let call = async { call.await.map_err(|cause| Error::callback("The output check", cause)) };
            match self.halt.guard("the check of the answer's type", call).await {
                Ok(None) => {}
                Ok(problem) => return problem,
                Err(stop) => {
                    outcome.result.interrupted = stop.is_none();
                    outcome.error = stop;
                    return None;
                }
            }
        }
        if is_from_cli {
            outcome.result.text = value.to_string();
        }
        outcome.result.structured = Some(value);
        None
    }
}

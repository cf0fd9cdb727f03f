//! A turn that stops for an approval, and goes on in another process.

use super::{
    exchange::unanswered,
    halt::Stop,
    run::{Run, Work},
};
use crate::{
    client::conversation::{Next, Stage, Ticket},
    driver::Answer,
    launch::{Launch, Prompt},
    protocol::Outcome,
    types::*,
};

/// The `code` of the error for a prompt that has to wait for a request.
pub(super) const REQUEST_OPEN: &str = "request_open";

/// What the processes of a turn have done so far.
#[derive(Default)]
struct TurnSoFar {
    outcome: Option<Outcome>,
    /// Absent until a process has had a part of the turn.
    launch: Option<Launch>,
    /// Whether the open requests are this turn's, and so end with it.
    has_asked: bool,
}

impl TurnSoFar {
    /// Adds the earlier parts of the turn to its latest.
    fn complete(&mut self, mut answer: Answer) -> Answer {
        if let Some(earlier) = self.outcome.take() {
            answer.outcome.has_called_tools |= earlier.has_called_tools;
            answer.outcome.result.merge_earlier(earlier.result);
        }
        answer
    }
}

impl Run {
    /// Gives the answer, and how its last process was launched, unless none took part.
    ///
    /// Without a prompt, the turn only takes up a request that has been answered.
    pub(super) async fn converse(
        &self,
        ticket: &Ticket,
        prompt: Option<&Prompt>,
        prompt_id: &str,
    ) -> (Answer, Option<Launch>) {
        let mut so_far = TurnSoFar::default();
        let answer = match self.take_steps(ticket, prompt, prompt_id, &mut so_far).await {
            Ok(answer) => answer,
            Err(stop) => unanswered(stop, Some(0.0)),
        };
        let context = &self.conversation().context;
        let is_cut_short = answer.outcome.result.interrupted || self.halt.is_due();
        if so_far.has_asked && is_cut_short && !context.closed.is_cancelled() {
            self.wait_for_owner(ticket.withdraw_requests()).await;
        }
        (so_far.complete(answer), so_far.launch)
    }

    async fn take_steps(
        &self,
        ticket: &Ticket,
        mut unsent: Option<&Prompt>,
        prompt_id: &str,
        so_far: &mut TurnSoFar,
    ) -> Result<Answer, Stop> {
        let mut stage = match (unsent, &self.resolution) {
            (Some(_), _) => Stage::PendingChanges,
            (None, Some((request_id, decision))) => Stage::Answering(request_id.clone(), decision.clone()),
            (None, None) => Stage::Suspended,
        };
        loop {
            let (connection, replay) = match self.connect(ticket, stage).await? {
                Next::Prompt(connection) => (connection, None),
                Next::Replay(connection, replay) => (connection, Some(replay)),
                Next::Wait { requests, .. } if unsent.is_some() => return Err(Some(request_open(&requests))),
                Next::Wait { requests, is_from_hook } => {
                    self.conversation().context.store.end_turn();
                    // Only in a chat can somebody answer while the turn waits.
                    if is_from_hook || self.conversation().context.chat().is_none() {
                        return Ok(stopped_for(requests, so_far));
                    }
                    so_far.has_asked = true;
                    self.halt.guard("the answer to a request", self.conversation().answered()).await?;
                    stage = Stage::Suspended;
                    continue;
                }
            };
            let driver = connection.driver.clone();
            let work = match (&replay, unsent) {
                (Some(_), _) => Work::Replay,
                (None, Some(prompt)) => Work::Prompt(prompt, prompt_id),
                (None, None) => Work::Continue,
            };
            unsent = unsent.filter(|_| replay.is_some());
            let (mut answer, launch) = self.attempt(connection, work).await?;
            so_far.launch = launch;
            let outcome = &mut answer.outcome;
            let has_lost_process =
                driver.is_some_and(|driver| driver.has_kept_requests() && !driver.is_alive());
            stage = match replay {
                _ if has_lost_process && outcome.has_called_tools => Stage::Suspended,
                _ if outcome.is_deferred() && so_far.launch.is_some() => Stage::Deferred,
                Some(replay) if replay.ends_turn() => {
                    outcome.result.interrupted = true;
                    so_far.has_asked = true;
                    return Ok(answer);
                }
                Some(replay) if outcome.error.is_none() && !outcome.result.interrupted => {
                    Stage::Replayed(replay)
                }
                _ => return Ok(answer),
            };
            so_far.has_asked |= unsent.is_none() && matches!(stage, Stage::Suspended);
            so_far.outcome = Some(so_far.complete(answer).outcome);
        }
    }
}

fn stopped_for(requests: Vec<PendingRequest>, so_far: &mut TurnSoFar) -> Answer {
    let mut outcome = so_far.outcome.take().unwrap_or_default();
    outcome.stop_for(requests);
    Answer { outcome, resume_reading: None }
}

fn request_open(requests: &[PendingRequest]) -> Error {
    let describe = |request: &PendingRequest| {
        let subject = match request {
            PendingRequest::Approval(call) => format!("a call of {}", call.tool_name.escape_debug()),
            PendingRequest::Question(_) => "a question".to_owned(),
            PendingRequest::Plan(_) => "a plan".to_owned(),
        };
        format!("{} ({subject})", request.request_id())
    };
    let named = requests.iter().map(describe).collect::<Vec<_>>().join(", ");
    let message = format!(
        "the conversation waits for the answer to request {named}, so this prompt was not sent. \
         Answer it first, with a session's `resolve`."
    );
    Error::SessionBusy(Failure::new(message)).with(|failure| failure.code = Some(REQUEST_OPEN.into()))
}

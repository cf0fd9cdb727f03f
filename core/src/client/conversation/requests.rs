//! A conversation's open requests, and what a turn has to do about them next. There is no I/O here.

use std::{collections::VecDeque, sync::Arc};

use tokio::sync::oneshot;

use crate::{
    approvals::{Answers, Call, StoredRequest},
    driver::{Replay, Subscribers},
    types::*,
};

pub(super) struct OpenRequest {
    pub stored: StoredRequest,
    /// The way to the process that asked, for as long as it waits.
    pub process: Option<oneshot::Sender<Option<Decision>>>,
    /// An answer that has not reached a process yet.
    pub answer: Option<Decision>,
    /// The chat's readers, with those of the turn that asked.
    pub subscribers: Option<Arc<Subscribers>>,
    /// Whether the readers have had its event.
    pub is_announced: bool,
}

#[derive(Default)]
pub(super) struct OpenRequests {
    /// Oldest first.
    pub open: Vec<OpenRequest>,
    /// The conversation's stored answers, as they were when last read.
    pub answers: Answers,
    /// The other calls of the reply that is being taken up again.
    pub other_calls: VecDeque<Call>,
    /// Whether a new prompt has come since the hooks were last asked about a call that one of them deferred.
    pub has_new_prompt: bool,
    /// Whether the chat has been told to begin a turn for an answer.
    pub is_continuation_ordered: bool,
    /// Whether a replay has begun and has not got as far as its call's result.
    pub is_replay_unfinished: bool,
    /// Whether the session store lacks one of the requests, because saving failed.
    pub is_store_behind: bool,
}

pub(super) enum NextStep {
    Prompt,
    Replay(Arc<Replay>),
    Wait,
}

impl OpenRequest {
    pub fn call(&self) -> Call {
        let call = &self.stored.call;
        Call { id: call.tool_use_id.clone(), name: call.tool_name.clone(), input: call.tool_input.clone() }
    }
}

impl OpenRequests {
    pub fn is_empty(&self) -> bool {
        self.open.is_empty()
    }

    pub fn find(&mut self, request_id: &str) -> Option<&mut OpenRequest> {
        self.open.iter_mut().find(|request| request.stored.request_id == request_id)
    }

    pub fn has(&self, request: &StoredRequest) -> bool {
        self.open.iter().any(|open| open.stored.request_id == request.request_id)
    }

    pub fn stored(&self) -> Vec<StoredRequest> {
        self.open.iter().map(|request| request.stored.clone()).collect()
    }

    pub fn pending(&self) -> Vec<PendingRequest> {
        let unanswered = self.open.iter().filter(|request| request.answer.is_none());
        unanswered.map(|request| request.stored.pending()).collect()
    }

    /// How many of them the running process waits for.
    pub fn live_count(&self) -> usize {
        self.open.iter().filter(|request| request.process.is_some()).count()
    }

    /// Whether an answer needs a new process to take effect.
    pub fn has_answer_to_replay(&self) -> bool {
        self.open.iter().any(|request| request.answer.is_some() && request.process.is_none())
    }

    pub fn has_one_from_hook(&self) -> bool {
        self.open.iter().any(|request| request.stored.is_from_hook)
    }

    /// Whether a new prompt could get past the requests, by putting one to the hooks again. An answer goes first.
    pub fn may_ask_hooks(&self) -> bool {
        self.has_new_prompt && self.has_one_from_hook() && !self.has_answer_to_replay()
    }

    /// `has_prompt` says that the turn has not sent its prompt yet.
    pub fn next_step(&mut self, has_prompt: bool) -> NextStep {
        let answered = self.open.iter().find(|request| request.answer.is_some());
        let for_hooks = self.open.iter().find(|request| request.stored.is_from_hook);
        if let Some(request) = answered.or(for_hooks.filter(|_| has_prompt && self.has_new_prompt)) {
            self.has_new_prompt &= request.answer.is_some();
            let replay = Replay::new(request.call(), Some(request.stored.clone()), request.answer.clone());
            return NextStep::Replay(Arc::new(replay));
        }
        if !self.open.is_empty() {
            return NextStep::Wait;
        }
        match self.other_calls.pop_front() {
            Some(call) => NextStep::Replay(Arc::new(Replay::new(call, None, None))),
            None => NextStep::Prompt,
        }
    }

    /// Remembers the reply's other calls, to run once no request is open.
    pub fn begin_replay(&mut self, replayed: &Call, unfinished: &[Call]) {
        // Calls run in order, and only those that change nothing run together. A subagent is the exception.
        let is_safe_to_repeat = |call: &&Call| !matches!(call.name.as_str(), "Agent" | "Task");
        let has_request = |call: &Call| self.open.iter().any(|open| open.stored.call.tool_use_id == call.id);
        let later = unfinished.iter().skip_while(|call| call.id != replayed.id).skip(1);
        self.other_calls =
            later.filter(is_safe_to_repeat).filter(|call| !has_request(call)).cloned().collect();
    }
}

//! The replies of a stored conversation, and the choice of which one a request gets.
//!
//! A replay rarely runs exactly as the original did: a hook may end a turn early, or a background task may never
//! report. So each prompt jumps to the reply of the next recorded prompt, and any skipped replies stay unused.

mod reader;

use super::request::Request;
use crate::types::Reply;

/// The reply that ends a turn which the recording does not end, as after an interrupt.
const FALLBACK_REPLY: &str = "[The recording has no reply here.]";

#[derive(Default)]
pub(super) struct Recording {
    main: AgentReplies,
    /// Subagents run concurrently, so each has its own sequence of replies.
    subagents: Vec<AgentReplies>,
}

/// The recorded replies of the main conversation, or of one subagent.
#[derive(Default)]
struct AgentReplies {
    /// The prompt that a subagent was started with, which identifies its requests.
    first_prompt: String,
    replies: Vec<RecordedReply>,
    /// The index after the last reply that was played.
    position: usize,
    /// The number and the text of the prompt that was answered last.
    latest_prompt: (usize, String),
    calls_tools: bool,
}

struct RecordedReply {
    reply: Reply,
    cause: Trigger,
    was_played: bool,
}

/// What a reply answers.
#[derive(Clone, Copy, PartialEq)]
enum Trigger {
    Prompt,
    ToolResult,
    /// A message from the CLI, such as a task's report or a hook's feedback.
    CliMessage,
}

impl Recording {
    /// Plays the next recorded reply for the request, if there is one and `check` accepts it.
    pub fn take(
        &mut self,
        request: &Request,
        check: impl FnOnce(&Reply) -> Result<(), String>,
    ) -> Option<Result<Reply, String>> {
        let is_requester = |agent: &AgentReplies| agent.first_prompt == request.first_prompt();
        let agent = if self.subagents.iter().any(is_requester) {
            self.subagents
                .iter_mut()
                .find(|agent| is_requester(agent) && agent.next_index(request).is_some())?
        } else {
            &mut self.main
        };
        let index = agent.next_index(request)?;
        Some(check(&agent.replies[index].reply).map(|()| agent.play(index, request)))
    }

    /// The reply for a turn that continues past the end of the recording. An extra prompt gets no reply.
    pub fn ending(&self, request: &Request) -> Option<Reply> {
        let is_subagent = self.subagents.iter().any(|agent| agent.first_prompt == request.first_prompt());
        let continues_turn =
            self.main.position > 0 && self.main.cause(request).is_some_and(|cause| cause != Trigger::Prompt);
        (is_subagent || continues_turn).then(|| Reply::say(FALLBACK_REPLY))
    }

    pub fn unused(&self) -> impl Iterator<Item = &Reply> {
        let recorded = [&self.main].into_iter().chain(&self.subagents).flat_map(|agent| &agent.replies);
        recorded.filter(|recorded| !recorded.was_played).map(|recorded| &recorded.reply)
    }
}

impl AgentReplies {
    /// What the request asks for a reply to. It is `None` for the CLI's side requests, such as a web page's summary,
    /// which are recognised by offering no tools.
    fn cause(&self, request: &Request) -> Option<Trigger> {
        if self.calls_tools && request.tools().next().is_none() {
            return None;
        }
        let (number, text) = &self.latest_prompt;
        Some(match request.host_prompt() {
            Some(prompt) if prompt != (*number, text.as_str()) => Trigger::Prompt,
            _ if request.has_results() => Trigger::ToolResult,
            _ => Trigger::CliMessage,
        })
    }

    /// The index of the reply for a request.
    fn next_index(&self, request: &Request) -> Option<usize> {
        let cause = self.cause(request)?;
        let skipped = self.replies[self.position..].iter().position(|recorded| recorded.cause == cause)?;
        (skipped == 0 || cause == Trigger::Prompt).then_some(self.position + skipped)
    }

    fn play(&mut self, index: usize, request: &Request) -> Reply {
        if let Some((number, text)) = request.host_prompt() {
            self.latest_prompt = (number, text.to_owned());
        }
        self.position = index + 1;
        self.replies[index].was_played = true;
        self.replies[index].reply.clone()
    }
}

//! One turn, from the runner's line to the last event.

use std::{
    io,
    time::{Duration, Instant},
};

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, UnboundedReceiver};

use super::{
    attachments::Policy,
    permissions::{self, Asked, OpenRequests},
    wire::{self, Turn},
};
use crate::{
    Claude, Session,
    cli::{
        exit::{Exit, FAILURE, Outcome, code_of},
        signals::Signals,
        stdio,
    },
    history,
    protocol::PlainText,
    system::runtime::when,
    types::*,
};

/// How long a runner that has sent a signal gets to read the last event.
const LAST_WORDS: Duration = Duration::from_secs(1);
/// How long a message waits before it tries again for a session that another agent holds.
const BUSY_PAUSE: Duration = Duration::from_millis(100);
/// Events that are already waiting go out together, up to this many bytes.
const WRITE_SIZE: usize = 32 << 10;

struct Agent {
    claude: Claude,
    options: AgentProcOptions,
    call_site: CallSite,
    input: Receiver<io::Result<String>>,
    session: Option<Session>,
    /// The runner keeps the first id that it sees, so none is sent before it is sure to resume.
    resumable: Option<String>,
    /// A runner that streams drops the final text, so that is exactly what the partials add up to.
    reply: PlainText,
    failed_cost: Option<f64>,
    unsent: String,
}

pub(super) async fn serve(claude: Claude, options: AgentProcOptions, call_site: CallSite) -> u8 {
    let (signals, input, reply) = (Signals::catch(), wire::listen(), PlainText::default());
    let mut agent = Agent {
        claude,
        options,
        call_site,
        input,
        reply,
        session: None,
        resumable: None,
        failed_cost: None,
        unsent: String::new(),
    };
    let ending = signals.guard(agent.answer()).await;
    let session_id = agent.close(matches!(ending, Ok(Ok(_)))).await;
    let (last, code) = match ending {
        Ok(Ok(answer)) => (wire::result(agent.reply.text(), &answer), 0),
        Ok(Err(Exit { message: Some(message), code, .. })) => {
            (wire::error(&message, agent.failed_cost), code)
        }
        Ok(Err(closed_pipe)) => return closed_pipe.code,
        Err(signal) => (wire::error("the agent was stopped by a signal", None), signal.code),
    };
    agent.unsent += &wire::line(&wire::stamped(last, session_id.as_deref()));
    tokio::select! {
        sent = agent.flush() => sent.map_or_else(|exit| exit.code, |()| code),
        code = async {
            let signal = signals.caught().await;
            tokio::time::sleep(LAST_WORDS).await;
            signal.code
        } => code,
    }
}

impl Agent {
    async fn answer(&mut self) -> Outcome<QueryResult> {
        let policy = Policy::new(&self.options).map_err(Exit::failure)?;
        let line =
            self.input.recv().await.ok_or_else(|| Exit::failure("no turn came on standard input"))??;
        let turn = Turn::parse(&line).map_err(Exit::failure)?;
        let gathered = policy.gather(turn.message.unwrap_or_default(), turn.attachments.unwrap_or_default());
        let (prompt, attachments) = gathered.await.map_err(Exit::failure)?;
        let (mut options, mut requests) = session_options(&self.claude.options(), on(turn.permission));
        options.attachments = Some(attachments).filter(|attachments| !attachments.is_empty());

        if let Some(id) = turn.session_id.filter(|id| !id.is_empty()) {
            // The CLI would take any other text for the name of a session.
            if id.parse::<uuid::fmt::Hyphenated>().is_ok() {
                match self.resume(&prompt, options.clone().resume(&id), &mut requests).await? {
                    Err(Error::SessionNotFound(_)) => {}
                    answer => return self.conclude(answer).await,
                }
            }
            // An error would leave the runner with the same id, and fail every later turn too.
            stdio::warn(&format!("there is no session {id:?}, so a new one begins"));
        }
        let answer = self.converse(&prompt, options, &mut requests).await?;
        self.conclude(answer).await
    }

    /// Waits for as long as another turn runs in the session, up to `timeout`. Each turn has its own process.
    async fn resume(
        &mut self,
        prompt: &str,
        mut options: Options,
        requests: &mut Option<UnboundedReceiver<Asked>>,
    ) -> Outcome<Result<QueryResult>> {
        let began = Instant::now();
        let limit = self.claude.options().timeout;
        loop {
            match self.converse(prompt, options.clone(), requests).await? {
                Err(Error::SessionBusy(_)) => tokio::time::sleep(BUSY_PAUSE).await,
                answer => return Ok(answer),
            }
            if let Some(limit) = limit {
                options.timeout = limit.checked_sub(began.elapsed()).filter(|left| *left > BUSY_PAUSE);
                if options.timeout.is_none() {
                    return Ok(Err(Error::timed_out("another turn kept the session busy for", limit)));
                }
            }
        }
    }

    /// The outer error is the runner's, and the inner one Claude's.
    async fn converse(
        &mut self,
        prompt: &str,
        options: Options,
        requests: &mut Option<UnboundedReceiver<Asked>>,
    ) -> Outcome<Result<QueryResult>> {
        // With `expand`, a message such as `/clear` changes the id in the middle of the turn.
        let resumed = options.resume.clone().filter(|_| !on(self.claude.options().expand));
        let own = Options::new().call_site(self.call_site.clone());
        let session = self.session.insert(self.claude.session_with(options.merged(&own)));
        let mut events = session.stream_with(prompt, own);
        let mut open = OpenRequests::default();
        loop {
            tokio::select! {
                biased;
                line = self.input.recv(), if !open.is_closed => match line {
                    Some(Ok(line)) => open.answer(&line),
                    _ => open.close(),
                },
                event = events.next() => match event {
                    Some(Ok(Event::Result(answer))) => return Ok(Ok(*answer)),
                    Some(Ok(Event::Init(init))) => {
                        self.resumable = resumed.clone().filter(|id| *id == init.session_id);
                        self.forward(Event::Init(init)).await?;
                    }
                    Some(Ok(event)) => self.forward(event).await?,
                    Some(Err(error)) => return Ok(Err(error)),
                    None => return Ok(events.done().await),
                },
                Some(asked) = when(requests.as_mut().map(UnboundedReceiver::recv)) => {
                    if let Some(event) = open.open(asked) {
                        self.send(event).await?;
                    }
                }
                () = std::future::ready(()), if !self.unsent.is_empty() => self.flush().await?,
            }
        }
    }

    async fn forward(&mut self, event: Event) -> Outcome {
        if let Event::Thinking(ThinkingEvent { text, parent_tool_use_id: None, .. }) = &event
            && on(self.options.send_thinking)
        {
            return self.send(json!({"type": "partial", "role": "thinking", "text": text})).await;
        }
        let piece = self.reply.push(&event).to_owned();
        self.partial(piece).await
    }

    async fn conclude(&mut self, answer: Result<QueryResult>) -> Outcome<QueryResult> {
        let answer = answer.map_err(|error| {
            self.failed_cost = error.cost;
            // AgentProc has no exit code for wrong input.
            let code = if matches!(error, Error::Validation(_)) { FAILURE } else { code_of(&error) };
            Exit { code, ..Exit::failure(error) }
        })?;
        let rest = self.reply.finish(&answer.text).to_owned();
        self.partial(rest).await?;
        self.flush().await?;
        Ok(answer)
    }

    async fn partial(&mut self, text: String) -> Outcome {
        if text.is_empty() { Ok(()) } else { self.send(json!({"type": "partial", "text": text})).await }
    }

    async fn send(&mut self, event: Value) -> Outcome {
        self.unsent += &wire::line(&wire::stamped(event, self.resumable.as_deref()));
        if self.unsent.len() < WRITE_SIZE { Ok(()) } else { self.flush().await }
    }

    async fn flush(&mut self) -> Outcome {
        wire::send(std::mem::take(&mut self.unsent)).await
    }

    /// Ends the CLI, which finishes its transcript. Returns the session's id if that can be resumed.
    async fn close(&self, has_answered: bool) -> Option<String> {
        let session = self.session.as_ref()?;
        let _ = session.close().await;
        if self.resumable.is_some() {
            return self.resumable.clone();
        }
        let (id, (options, launch)) = (session.session_id()?, session.launch().ok()?);
        let is_stored = match launch.transcript_directory(&options) {
            Some(directory) => {
                let first = SessionMessagesOptions::default().config_dir(directory).limit(1);
                history::get_session_messages(&id, &first).is_ok_and(|messages| !messages.is_empty())
            }
            None => has_answered && !on(options.no_session_persistence),
        };
        is_stored.then_some(id)
    }
}

/// What the agent lays over the client's options, and the requests for the runner if it answers them.
fn session_options(client: &Options, runner_answers: bool) -> (Options, Option<UnboundedReceiver<Asked>>) {
    // The mode is always named, so that no settings file can turn the checks off.
    let mode = client.mode().unwrap_or(PermissionMode::Default);
    // Questions belong in the reply.
    let disallowed = client.disallowed_tools.iter().flatten().map(String::as_str).chain(["AskUserQuestion"]);
    // A profile turns an unset variable into an empty one, which the CLI would take at its word.
    let is_passed_on = |name: &String| {
        ["ANTHROPIC_", "CLAUDE_"].iter().any(|start| name.starts_with(start)) || name.ends_with("_PROXY")
    };
    let empty = std::env::vars_os()
        .filter(|(_, value)| value.is_empty())
        .filter_map(|(name, _)| name.into_string().ok());
    let unset = empty
        .filter(is_passed_on)
        .filter(|name| client.env.as_ref().is_none_or(|env| !env.contains_key(name)));
    let options =
        Options::new().permission_mode(mode).disallowed_tools(disallowed).env(unset.map(|name| (name, None)));

    let is_decided_here = matches!(mode, PermissionMode::BypassPermissions | PermissionMode::DontAsk)
        || client.can_use_tool.is_some()
        || client.permission_prompt_tool.is_some()
        || client.permission_prompts == Some(PermissionPrompts::Nobody);
    if !runner_answers || is_decided_here {
        return (options, None);
    }
    let (callback, requests) = permissions::channel();
    (options.can_use_tool(callback), Some(requests))
}

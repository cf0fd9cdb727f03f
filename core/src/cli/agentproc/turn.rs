//! Runs one turn: reads the runner's line, queries Claude and writes the events.

use std::{
    io,
    time::{Duration, Instant},
};

use futures_util::StreamExt;
use serde_json::{Value, json};
use tokio::sync::mpsc::{Receiver, UnboundedReceiver};

use super::{
    attachments::AttachmentPolicy,
    permissions::{self, OpenRequests, PendingPermission},
    wire::{self, TurnRequest},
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
    system::runtime::or_pending,
    types::*,
};

/// How long a runner that has sent a signal gets to read the last event.
const SIGNAL_GRACE: Duration = Duration::from_secs(1);
/// How long to wait before trying again to resume a session that another agent has locked.
const BUSY_RETRY_DELAY: Duration = Duration::from_millis(100);
/// Events that are already available are written together, up to this many bytes.
const WRITE_SIZE: usize = 32 << 10;

struct Agent {
    claude: Claude,
    options: AgentProcOptions,
    call_site: CallSite,
    input: Receiver<io::Result<String>>,
    session: Option<Session>,
    /// The session id to put on events. The runner keeps the first id that it sees, so it is set only once it is known
    /// to be resumable.
    resumable: Option<String>,
    /// A streaming runner ignores the final text, so that text must equal the concatenated partials.
    reply: PlainText,
    failed_cost: Option<f64>,
    unsent: String,
}

pub(super) async fn serve(claude: Claude, options: AgentProcOptions, call_site: CallSite) -> u8 {
    let signals = Signals::catch();
    let mut agent = Agent {
        claude,
        options,
        call_site,
        input: wire::listen(),
        reply: PlainText::default(),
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
    agent.unsent += &wire::line(&wire::with_session_id(last, session_id.as_deref()));
    tokio::select! {
        sent = agent.flush() => sent.map_or_else(|exit| exit.code, |()| code),
        code = async {
            let signal = signals.caught().await;
            tokio::time::sleep(SIGNAL_GRACE).await;
            signal.code
        } => code,
    }
}

impl Agent {
    async fn answer(&mut self) -> Outcome<QueryResult> {
        let policy = AttachmentPolicy::new(&self.options).map_err(Exit::failure)?;
        let line =
            self.input.recv().await.ok_or_else(|| Exit::failure("no turn came on standard input"))??;
        let turn = TurnRequest::parse(&line).map_err(Exit::failure)?;
        let gathered =
            policy.load_all(turn.message.unwrap_or_default(), turn.attachments.unwrap_or_default());
        let (prompt, attachments) = gathered.await.map_err(Exit::failure)?;
        let (mut options, mut requests) = session_options(&self.claude.options(), on(turn.permission));
        options.attachments = Some(attachments).filter(|attachments| !attachments.is_empty());

        if let Some(id) = turn.session_id.filter(|id| !id.is_empty()) {
            // The CLI would treat anything but a UUID as a session's name.
            if id.parse::<uuid::fmt::Hyphenated>().is_ok() {
                match self.resume(&prompt, options.clone().resume(&id), &mut requests).await? {
                    Err(Error::SessionNotFound(_)) => {}
                    answer => return self.finish_reply(answer).await,
                }
            }
            // After an error the runner would keep the same id, so every later turn would fail too.
            stdio::warn(&format!("there is no session {id:?}, so a new one begins"));
        }
        let answer = self.run_query(&prompt, options, &mut requests).await?;
        self.finish_reply(answer).await
    }

    /// Resumes a session. Each turn has its own process, so this waits while another turn runs there, up to `timeout`.
    async fn resume(
        &mut self,
        prompt: &str,
        mut options: Options,
        requests: &mut Option<UnboundedReceiver<PendingPermission>>,
    ) -> Outcome<Result<QueryResult>> {
        let began = Instant::now();
        let limit = self.claude.options().timeout;
        loop {
            match self.run_query(prompt, options.clone(), requests).await? {
                Err(Error::SessionBusy(_)) => tokio::time::sleep(BUSY_RETRY_DELAY).await,
                answer => return Ok(answer),
            }
            if let Some(limit) = limit {
                options.timeout = limit.checked_sub(began.elapsed()).filter(|left| *left > BUSY_RETRY_DELAY);
                if options.timeout.is_none() {
                    return Ok(Err(Error::timed_out("another turn kept the session busy for", limit)));
                }
            }
        }
    }

    /// Runs the query and forwards its events. The outer error is about the runner, and the inner one is Claude's.
    async fn run_query(
        &mut self,
        prompt: &str,
        options: Options,
        requests: &mut Option<UnboundedReceiver<PendingPermission>>,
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
                Some(pending) = or_pending(requests.as_mut().map(UnboundedReceiver::recv)) => {
                    if let Some(event) = open.open(pending) {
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
        self.send_partial(piece).await
    }

    async fn finish_reply(&mut self, answer: Result<QueryResult>) -> Outcome<QueryResult> {
        let answer = answer.map_err(|error| {
            self.failed_cost = error.cost;
            // AgentProc has no exit code for wrong input.
            let code = if matches!(error, Error::Validation(_)) { FAILURE } else { code_of(&error) };
            Exit { code, ..Exit::failure(error) }
        })?;
        let rest = self.reply.finish(&answer.text).to_owned();
        self.send_partial(rest).await?;
        self.flush().await?;
        Ok(answer)
    }

    async fn send_partial(&mut self, text: String) -> Outcome {
        if text.is_empty() { Ok(()) } else { self.send(json!({"type": "partial", "text": text})).await }
    }

    async fn send(&mut self, event: Value) -> Outcome {
        self.unsent += &wire::line(&wire::with_session_id(event, self.resumable.as_deref()));
        if self.unsent.len() < WRITE_SIZE { Ok(()) } else { self.flush().await }
    }

    async fn flush(&mut self) -> Outcome {
        wire::send(std::mem::take(&mut self.unsent)).await
    }

    /// Ends the CLI, so that it finishes writing its transcript. Returns the session's id if it can be resumed.
    async fn close(&self, has_answered: bool) -> Option<String> {
        let session = self.session.as_ref()?;
        let _ = session.close().await;
        if self.resumable.is_some() {
            return self.resumable.clone();
        }
        let id = session.session_id()?;
        let (options, launch) = session.launch().ok()?;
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

/// The options that the agent sets on top of the client's. If the runner answers permission requests, it also returns
/// their channel.
fn session_options(
    client: &Options,
    runner_answers: bool,
) -> (Options, Option<UnboundedReceiver<PendingPermission>>) {
    // The mode is always set explicitly, so that no settings file can turn the checks off.
    let mode = client.mode().unwrap_or(PermissionMode::Default);
    // A runner cannot answer this tool, so Claude has to ask its questions in the reply.
    let disallowed = client.disallowed_tools.iter().flatten().map(String::as_str).chain(["AskUserQuestion"]);
    let unset = empty_variables(client).into_iter().map(|name| (name, None));
    let options = Options::new().permission_mode(mode).disallowed_tools(disallowed).env(unset);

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

/// The variables to remove from the CLI's environment. A runner's profile turns an unset variable into an empty one,
/// and the CLI would use the empty value.
fn empty_variables(client: &Options) -> Vec<String> {
    let mut names = Vec::new();
    for (name, value) in std::env::vars_os() {
        let Ok(name) = name.into_string() else { continue };
        let is_from_profile =
            name.starts_with("ANTHROPIC_") || name.starts_with("CLAUDE_") || name.ends_with("_PROXY");
        let is_set_by_client = client.env.as_ref().is_some_and(|env| env.contains_key(&name));
        if value.is_empty() && is_from_profile && !is_set_by_client {
            names.push(name);
        }
    }
    names
}

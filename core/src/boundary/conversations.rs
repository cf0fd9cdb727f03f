//! Clients, sessions, chats, turns and scheduled jobs.

use std::{sync::Arc, time::Duration};

use serde_json::Value;

use super::{
    batches, controls,
    host::HostConnection,
    language::Params,
    object::{KeepAlive, Object, Opened, no_such_method},
    source::json,
};
use crate::{client::*, types::*};

pub(super) struct Client {
    claude: Claude,
    host: Arc<HostConnection>,
}

impl Client {
    pub fn open(host: Arc<HostConnection>, params: &Params) -> Result<Opened> {
        Ok(Opened::plain(Self { claude: Claude::new(host.options(params)?)?, host }))
    }
}

impl Object for Client {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        let claude = &self.claude;
        let host = self.host.clone();
        let options = || self.host.options(params);
        Ok(match method {
            "query" | "stream" => {
                let options = options()?;
                turn(claude.turn(params.get("prompt")?, options, method == "stream"))
            }
            "session" => Opened::plain(SessionObject { session: claude.session_with(options()?), host }),
            "chat" => {
                let chat = claude.chat_with(options()?);
                let feed = chat.events.0.feed.clone();
                Opened::new(Chat { chat, host }, feed)
            }
            "parallel" => batches::collect(claude, &host, params)?,
            "parallelStream" => batches::stream(claude, &host, params)?,
            "loop" => {
                let job = claude.r#loop(
                    interval(params.get("interval")?)?,
                    params.get::<String>("prompt")?,
                    options()?,
                )?;
                let feed = job.reader.feed.clone();
                Opened::new(job, feed)
            }
            "subcommand" => super::commands::subcommand(claude, params)?,
            "agentproc" => super::commands::agentproc(claude, params, options()?.call_site)?,
            "warm" => Opened::task(claude.warm(options()?)),
            "close" => Opened::task(claude.close()),
            _ => return controls::open(claude, method, params),
        })
    }

    fn call(&self, method: &str, _: &Params) -> Result<String> {
        match method {
            "budget" => json(&self.claude.budget()),
            "configDir" => json(&super::client_history::config_dir(&self.claude.options())?),
            _ => Err(no_such_method(method)),
        }
    }

    fn after_fork(&self) -> Option<Arc<dyn Object>> {
        Some(Arc::new(Self { claude: self.claude.after_fork()?, host: self.host.clone() }))
    }
}

fn interval(given: Value) -> Result<Interval> {
    let duration =
        given.as_f64().and_then(|milliseconds| Duration::try_from_secs_f64(milliseconds / 1000.0).ok());
    let interval = given.as_str().map(Interval::from).or(duration.map(Interval::from));
    interval.ok_or_else(|| Error::invalid("interval", "expected a positive number, or text such as \"5m\""))
}

pub(super) struct SessionObject {
    pub session: Session,
    host: Arc<HostConnection>,
}

impl Object for SessionObject {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        match method {
            "query" | "stream" => {
                let options = self.host.options(params)?;
                Ok(turn(self.session.turn(params.get("prompt")?, options, method == "stream")))
            }
            "resolve" => {
                let options = self.host.options(params)?;
                Ok(turn(self.session.resolving(params.get("requestId")?, params.get("decision")?, options)))
            }
            _ => open_session_method(&self.session, method, params),
        }
    }

    fn call(&self, method: &str, _: &Params) -> Result<String> {
        call_common_method(method, self.session.session_id(), || self.session.interrupt())
    }
}

struct Chat {
    chat: ChatHandle,
    host: Arc<HostConnection>,
}

impl Object for Chat {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        match method {
            "send" => {
                let options = self.host.options(params)?;
                let delivery = params.get::<Option<Delivery>>("delivery")?.unwrap_or_default();
                let sent = self.chat.send_with(params.get::<String>("prompt")?, delivery, options);
                let ending = sent.turn.ending.clone();
                Ok(Opened::new(TurnHandle::Sent(Arc::new(sent)), ending))
            }
            "uiMessageStream" => {
                let options = self.host.options(params)?;
                let stream = self
                    .chat
                    .ui_message_stream_with(params.get::<Option<serde_json::Value>>("body")?, options)?;
                let feed = stream.reader.feed.clone();
                Ok(Opened::new(KeepAlive(stream), feed))
            }
            "uiMessages" => Ok(Opened::task(self.chat.ui_messages())),
            "subscribe" => {
                let events = self.chat.subscribe();
                let feed = events.0.feed.clone();
                Ok(Opened::new(KeepAlive(events), feed))
            }
            _ => open_session_method(&self.chat.session, method, params),
        }
    }

    fn call(&self, method: &str, params: &Params) -> Result<String> {
        match method {
            "answer" => super::answers::answer(&self.chat.subscribers, params, |id, decision| {
                self.chat.answer(id, decision)
            }),
            "isClosed" => json(&self.chat.is_closed()),
            _ => call_common_method(method, self.chat.session_id(), || self.chat.interrupt()),
        }
    }
}

fn open_session_method(session: &Session, method: &str, params: &Params) -> Result<Opened> {
    match method {
        "close" => Ok(Opened::task(session.close())),
        "pending" => Ok(Opened::task(session.pending())),
        "history" => super::history::of_session(session, params),
        "timeline" => {
            Ok(super::timeline::timeline(params.language, session.timeline_reader(params.spread("options")?)))
        }
        "watch" => Ok(super::timeline::watch(session.watch(params.spread("options")?))),
        "resumeCommand" => Ok(super::history::command_of_session(session)),
        _ => controls::open(session, method, params),
    }
}

fn call_common_method(method: &str, session_id: Option<String>, interrupt: impl FnOnce()) -> Result<String> {
    match method {
        "sessionId" => json(&session_id),
        "interrupt" => {
            interrupt();
            json(&())
        }
        _ => Err(no_such_method(method)),
    }
}

enum TurnHandle {
    /// A query or a stream, which is cancelled when it is released.
    Owned(Box<StreamHandle>),
    /// A chat's message, whose turn goes on.
    Sent(Arc<PendingTurn>),
}

fn turn(handle: StreamHandle) -> Opened {
    let feed = handle.reader.feed.clone();
    Opened::new(TurnHandle::Owned(Box::new(handle)), feed)
}

impl TurnHandle {
    fn turn(&self) -> &Turn {
        match self {
            Self::Owned(handle) => &handle.turn,
            Self::Sent(sent) => &sent.turn,
        }
    }
}

impl Object for TurnHandle {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        match self {
            Self::Sent(sent) if method == "events" => {
                Ok(Opened::new(KeepAlive(sent.clone()), sent.reader.feed.clone()))
            }
            Self::Sent(sent) => controls::open(&**sent, method, params),
            Self::Owned(handle) => controls::open(&**handle, method, params),
        }
    }

    fn call(&self, method: &str, _: &Params) -> Result<String> {
        let turn = self.turn();
        match method {
            "turnId" => json(&turn.id),
            _ => call_common_method(method, turn.conversation.session_id(), || turn.interrupt.cancel()),
        }
    }

    fn cancel(&self) -> bool {
        self.turn().cancel.cancel();
        true
    }
}

impl Object for ScheduledJob {
    fn open(&self, method: &str, _: &Params) -> Result<Opened> {
        match method {
            "close" => Ok(Opened::task(self.stop())),
            _ => Err(no_such_method(method)),
        }
    }

    fn cancel(&self) -> bool {
        self.stop();
        false
    }
}

//! The public handle that starts terminals, lists them and merges their events.

use std::{
    path::{Path, PathBuf},
    pin::Pin,
    sync::Arc,
    task::{Context, Poll},
};

use futures_util::{Stream, future::try_join_all};
use parking_lot::Mutex;
use tokio_util::task::TaskTracker;

use super::{TerminalSession, check::check};
use crate::{
    client::Pending,
    driver::EventFeed,
    feed::{Feed, HIGH_WATER, Reader},
    launch::{Ambient, Config},
    system::runtime::{runtime, spawn},
    types::*,
};

/// Runs the interactive Claude Code UI on pseudo-terminals. Cloning is cheap, and clones share their terminals.
#[derive(Clone)]
pub struct TerminalHarness(Arc<Inner>);

struct Inner {
    roots: Option<Vec<PathBuf>>,
    defaults: Config,
    /// None once the harness is closed.
    sessions: Mutex<Option<Vec<TerminalSession>>>,
    listeners: Listeners,
    relays: TaskTracker,
}

type Listeners = Arc<Mutex<Vec<Listener>>>;

#[derive(Clone)]
struct Listener {
    feed: Feed<TerminalEvent>,
    /// If set, the listener gets only status events. Otherwise it gets all the others.
    wants_status: bool,
}

/// Events of all of a harness's terminals. It ends when the harness is closed and its terminals have ended.
#[must_use = "a stream does nothing unless it is read"]
pub struct TerminalEvents(pub(crate) Reader<TerminalEvent>);

crate::types::debug_as_name!(TerminalHarness, TerminalEvents);

impl TerminalHarness {
    /// Creates a harness whose terminals may start only inside `allowed_roots`, or anywhere if that is None. `options`
    /// are the terminals' defaults.
    pub fn new(allowed_roots: Option<Vec<PathBuf>>, options: Options) -> Result<Self> {
        check(&options)?;
        let resolve = |roots: Vec<PathBuf>| {
            roots.iter().map(|root| canonical_dir("allowed_roots", root)).collect::<Result<_>>()
        };
        let roots = allowed_roots.map(resolve).transpose()?;
        let listeners = Listeners::default();
        let relays = TaskTracker::new();
        spawn(finish_listeners(relays.clone(), listeners.clone()));
        let defaults = Config::new(options);
        let sessions = Mutex::new(Some(Vec::new()));
        Ok(Self(Arc::new(Inner { roots, defaults, sessions, listeners, relays })))
    }

    /// Starts a terminal in `cwd`, and returns while it is `starting`.
    pub fn create_session(&self, options: Options, terminal: TerminalOptions) -> Result<TerminalSession> {
        let mut options = self.0.defaults.merged(&options.capture_call_site()).options;
        check(&options)?;
        let cwd = self.resolve_allowed("cwd", &Ambient::capture().directory(&options))?;
        for directory in options.additional_dirs.iter_mut().flatten() {
            *directory = self.resolve_allowed("additional_dirs", &cwd.join(&directory))?;
        }
        let mut sessions = self.0.sessions.lock();
        let sessions = sessions.as_mut().ok_or_else(|| Error::aborted("the harness is closed"))?;
        let events = Feed::new();
        let session = TerminalSession::start(options.cwd(cwd), terminal, events.clone())?;
        self.0.relays.spawn_on(relay(session.id(), events, self.0.listeners.clone()), runtime().handle());
        sessions.retain(|session| !session.is_over());
        sessions.push(session.clone());
        Ok(session)
    }

    /// Resolves a directory's symlinks and checks it against `allowed_roots`. The CLI is given the resolved path, so
    /// changing a link afterwards has no effect.
    fn resolve_allowed(&self, field: &str, directory: &Path) -> Result<PathBuf> {
        let directory = canonical_dir(field, directory)?;
        if self.0.roots.as_ref().is_none_or(|roots| roots.iter().any(|root| directory.starts_with(root))) {
            return Ok(directory);
        }
        let error = Error::invalid(field, format!("{} is outside `allowed_roots`", directory.display()));
        Err(error.with(|failure| failure.code = Some("cwd_not_allowed".into())))
    }

    /// The terminals that have not been killed, oldest first.
    pub fn list(&self) -> Vec<TerminalSession> {
        self.0.sessions.lock().iter().flatten().filter(|session| !session.is_killed()).cloned().collect()
    }

    /// The terminal with this id, unless it has been killed.
    pub fn get(&self, id: &str) -> Option<TerminalSession> {
        self.list().into_iter().find(|session| session.id() == id)
    }

    /// Streams every terminal's events from now on, except status events. The slowest reader sets the pace.
    pub fn chat(&self) -> TerminalEvents {
        self.listen(false)
    }

    /// Streams every terminal's status events from now on.
    pub fn status(&self) -> TerminalEvents {
        self.listen(true)
    }

    fn listen(&self, wants_status: bool) -> TerminalEvents {
        let feed = Feed::new();
        self.0.listeners.lock().push(Listener { feed: feed.clone(), wants_status });
        if self.0.relays.is_closed() {
            feed.finish(Ok(()));
        }
        TerminalEvents(Reader::new(feed))
    }

    /// Kills every terminal, and refuses new ones.
    pub fn close(&self) -> Pending<()> {
        let sessions = self.0.sessions.lock().take();
        self.0.relays.close();
        let kills: Vec<_> = sessions.iter().flatten().map(TerminalSession::kill).collect();
        Pending::spawn(async { try_join_all(kills).await.map(drop) })
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.relays.close();
    }
}

fn canonical_dir(field: &str, directory: &Path) -> Result<PathBuf> {
    let resolved = directory.canonicalize().ok().filter(|resolved| resolved.is_dir());
    resolved.ok_or_else(|| Error::invalid(field, format!("{} is not a directory", directory.display())))
}

/// Ends the listeners' streams once the harness is closed and every terminal's events have been relayed.
async fn finish_listeners(relays: TaskTracker, listeners: Listeners) {
    relays.wait().await;
    for listener in listeners.lock().iter() {
        listener.feed.finish(Ok(()));
    }
}

/// Forwards one terminal's events to the harness's listeners.
async fn relay(id: String, events: EventFeed, listeners: Listeners) {
    let mut events = Reader::new(events);
    while let Some(Ok(event)) = std::future::poll_fn(|context| events.poll_next(context)).await {
        listeners.lock().retain(|listener| !listener.feed.is_abandoned());
        let is_status = matches!(event, Event::TerminalStatus(_));
        let current = listeners.lock().clone();
        for Listener { feed, .. } in current.into_iter().filter(|listener| listener.wants_status == is_status)
        {
            feed.room(HIGH_WATER).await;
            feed.push(TerminalEvent { id: id.clone(), event: event.clone() }, event.weight());
        }
    }
}

impl Stream for TerminalEvents {
    type Item = TerminalEvent;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<TerminalEvent>> {
        self.0.poll_next(context).map(|event| event?.ok())
    }
}

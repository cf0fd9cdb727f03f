//! Follows the UI when it switches conversations, or switches it back if another handle has locked the new one.

use std::{
    path::PathBuf,
    time::{Duration, Instant, SystemTime},
};

use futures_util::{FutureExt, future::BoxFuture};
use tokio::sync::oneshot;

use super::{
    channel::HookCall,
    driver::Driver,
    shared::{QueuedPrompt, Waiter},
    tail::TranscriptTail,
    text::PromptText,
};
use crate::{
    system::{lock::SessionLock, runtime::or_pending},
    types::*,
};

/// How long to wait for an idle handle to release a conversation's lock.
pub(super) const LOCK_TIMEOUT: Duration = Duration::from_secs(5);

/// The UI shows a conversation that this terminal has not locked. No hook can prevent such a switch.
pub(super) enum Switch {
    Locking(Destination, BoxFuture<'static, Result<SessionLock>>),
    /// The lock is held elsewhere, and a command that switches back has been queued.
    Refused {
        error: Error,
        since: Instant,
        typed: oneshot::Receiver<Result<QueryResult>>,
    },
}

pub(super) struct Destination {
    session_id: String,
    source: String,
    transcript: PathBuf,
    since: SystemTime,
}

/// Waits for the lock that a switch needs. This is cancel safe.
pub(super) async fn lock_outcome(switch: &mut Option<Switch>) -> Result<SessionLock> {
    let locking = match switch {
        Some(Switch::Locking(_, locking)) => Some(locking),
        _ => None,
    };
    or_pending(locking).await
}

impl Driver {
    pub fn is_switching(&self) -> bool {
        matches!(self.switch, Some(Switch::Locking(..)))
    }

    pub fn is_refusing_switch(&self) -> bool {
        matches!(self.switch, Some(Switch::Refused { .. }))
    }

    pub fn session_started(&mut self, call: &HookCall) {
        let destination = Destination {
            session_id: call.text("session_id").into(),
            source: call.text("source").into(),
            transcript: call.text("transcript_path").into(),
            since: SystemTime::now(),
        };
        let id = destination.session_id.clone();
        self.switch = None;
        if self.tail.as_ref().is_some_and(|tail| tail.session_id == id) {
            return;
        }
        if self.lock.as_ref().is_some_and(|lock| lock.id.eq_ignore_ascii_case(&id)) {
            return self.follow(destination);
        }
        let config_dir = self.shared.config_dir.clone();
        let locking = async move { SessionLock::acquire(Some(&config_dir), &id, LOCK_TIMEOUT).await };
        self.switch = Some(Switch::Locking(destination, locking.boxed()));
    }

    /// Follows the switch if the lock was acquired, and otherwise switches back. An error ends the terminal.
    pub fn finish_switch(&mut self, lock: Result<SessionLock>) -> Result<()> {
        let Some(Switch::Locking(destination, _)) = self.switch.take() else { return Ok(()) };
        match lock {
            Ok(lock) => {
                self.follow(destination);
                self.lock = Some(lock);
                Ok(())
            }
            Err(error) => self.switch_back(error),
        }
    }

    fn follow(&mut self, Destination { session_id, source, transcript, since }: Destination) {
        self.read_transcript();
        let resumed = (!matches!(&*source, "startup" | "clear")).then_some(since);
        if self.tail.is_some() {
            let reset = ConversationResetEvent { trigger: Some(source) };
            self.turns.events.push(Event::ConversationReset(reset));
        }
        self.tail = Some(TranscriptTail::new(&self.shared.config_dir, &session_id, transcript, resumed));
        self.turns.session_id.clone_from(&session_id);
        self.shared.info.lock().session_id = Some(session_id);
        *self.shared.rewound_to.lock() = None;
        self.shared.subscribers.timeline.begin_reload();
    }

    fn switch_back(&mut self, error: Error) -> Result<()> {
        let Some(tail) = &self.tail else { return Err(error) };
        // The CLI cannot resume a conversation that has no prompt yet.
        let command =
            if tail.branch.has_prompts() { format!("/resume {}", tail.session_id) } else { "/clear".into() };
        let (answer, typed) = oneshot::channel();
        self.prompt_sender.queue.push_front(QueuedPrompt {
            text: PromptText { content: command, is_command: true },
            force: false,
            submit: true,
            is_query: false,
            waiter: Waiter { answer, since: Instant::now(), limit: None },
        });
        self.turns.fail_command(error.clone());
        self.switch = Some(Switch::Refused { error, since: Instant::now(), typed });
        Ok(())
    }

    /// Fails if the UI cannot be switched back, because two writers would lose part of the conversation.
    pub fn check_switch_back(&mut self) -> Result<()> {
        let Some(Switch::Refused { error, since, typed }) = &mut self.switch else { return Ok(()) };
        let has_failed = matches!(typed.try_recv(), Ok(Err(_)));
        if has_failed || since.elapsed() > self.options.startup_limit() { Err(error.clone()) } else { Ok(()) }
    }
}

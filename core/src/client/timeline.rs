//! A session's or a chat's timeline.

use std::{
    path::PathBuf,
    sync::{Arc, Weak},
};

use super::{chat::ChatHandle, conversation::Conversation, pending::Pending, session::Session};
use crate::{
    history::read_page,
    launch::config_dir,
    protocol::InFlight,
    system::runtime::off_thread,
    timeline::{Builder, Source, TimelineWatch},
    types::*,
};

impl Session {
    /// The conversation as a chat window shows it, from before it was resumed too. It starts no process.
    pub fn timeline(&self, options: TimelineOptions) -> Pending<Timeline> {
        Pending::spawn(off_thread(self.timeline_reader(options)))
    }

    /// The timeline and then its changes, until the session is closed.
    pub fn watch(&self, options: TimelineOptions) -> TimelineWatch {
        self.conversation.context.timeline.watch(self.transcript_reader(), options)
    }

    /// What `timeline` runs on a thread that may block.
    pub(crate) fn timeline_reader(
        &self,
        options: TimelineOptions,
    ) -> impl FnOnce() -> Result<Timeline> + Send + use<> {
        let session = self.clone();
        let read = self.conversation.context.timeline.timeline(self.transcript_reader(), options);
        move || {
            let timeline = read();
            drop(session);
            timeline
        }
    }

    fn transcript_reader(&self) -> TranscriptReader {
        TranscriptReader(Arc::downgrade(&self.conversation))
    }
}

impl ChatHandle {
    /// The conversation as a chat window shows it, from before it was resumed too. It starts no process.
    pub fn timeline(&self, options: TimelineOptions) -> Pending<Timeline> {
        self.session.timeline(options)
    }

    /// The timeline and then its changes, until the chat is closed.
    pub fn watch(&self, options: TimelineOptions) -> TimelineWatch {
        self.session.watch(options)
    }
}

/// The conversation owns its tracker, so this must not keep it alive.
struct TranscriptReader(Weak<Conversation>);

impl Source for TranscriptReader {
    fn catch_up(&self) -> Option<String> {
        let conversation = self.0.upgrade()?;
        let Some(Ok(latest_uuid)) =
            conversation.driver().map(|driver| driver.report_in_flight().blocking_recv())
        else {
            conversation.context.timeline.in_flight(InFlight::default());
            return None;
        };
        latest_uuid.filter(|_| transcript_directory(&conversation).is_some())
    }

    fn read(&self) -> Result<Option<Builder>> {
        let Some(conversation) = self.0.upgrade() else { return Ok(None) };
        let own = conversation.snapshot().effective.options.clone();
        if own.executor.is_some() {
            return Ok(None);
        }
        let config_dir = transcript_directory(&conversation);
        // Until its first turn, a fork has its origin's history.
        let ids = [conversation.session_id(), own.resumed_id().filter(|_| on(own.fork))];
        let options = SessionTimelineOptions::default();
        let store = own.session_store.clone().map(|store| store.bound_to(own.call_site.clone()));
        let mut places = Vec::new();
        places.extend(store.map(|store| options.clone().session_store(store)));
        places.extend(config_dir.filter(|folder| folder.exists()).map(|folder| options.config_dir(folder)));
        // A running CLI is ahead of the store.
        if conversation.driver().is_some() {
            places.reverse();
        }
        let mut missing = None;
        for id in ids.iter().flatten() {
            for place in &places {
                match read_page(id, place) {
                    Ok((builder, _)) => return Ok(Some(builder)),
                    Err(error @ Error::SessionNotFound(_)) => missing = Some(error),
                    Err(error) => return Err(error),
                }
            }
        }
        match missing.filter(|_| own.resumed_id().is_some() && conversation.driver().is_none()) {
            Some(error) => Err(error),
            None => Ok(None),
        }
    }
}

/// Where the CLI writes the conversation, if it does so on this machine.
fn transcript_directory(conversation: &Conversation) -> Option<PathBuf> {
    let options = &conversation.snapshot().effective.options;
    let is_here = !options.runs_elsewhere() && !on(options.no_session_persistence);
    config_dir::of_options(options, &conversation.context.ambient).filter(|_| is_here)
}

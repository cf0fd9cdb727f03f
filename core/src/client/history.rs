//! A `Session`'s own stored history.

use std::path::PathBuf;

use super::session::Session;
use crate::{
    history::{MessageReader, iter_session_messages, resume_command},
    launch::{Launch, validate},
    system::runtime::off_thread,
    types::*,
};

impl Session {
    /// The conversation's stored messages, from before it was resumed too. It starts no process.
    pub async fn history(&self, options: SessionMessagesOptions) -> Result<Listing<SessionMessage>> {
        let session = self.clone();
        off_thread(move || session.stored_messages(options).map(MessageReader::into_listing)).await
    }

    /// The POSIX shell command that opens the conversation in a terminal. Close the session before running it.
    pub async fn resume_command(&self) -> Result<String> {
        let session = self.clone();
        off_thread(move || {
            let (_, config_dir, executable) = session.storage()?;
            let id = session.session_id().ok_or_else(unknown_id)?;
            resume_command(&id, &HistoryOptions::default().config_dir(config_dir), &executable)
        })
        .await
    }

    pub(crate) fn stored_messages(&self, options: SessionMessagesOptions) -> Result<MessageReader> {
        let (own, config_dir, _) = self.storage()?;
        if let Some(field) =
            options.set_fields().into_iter().find(|field| ["config_dir", "session_store"].contains(field))
        {
            return Err(Error::invalid(field, "a session reads the place that it writes"));
        }
        // Until its first turn, a fork has its origin's history.
        let origin = own.resumed_id();
        let may_be_new = own.session_key.is_some();
        match self.session_id().or(origin) {
            Some(id) => {
                let stored = own
                    .session_store
                    .map(|store| store.bound_to(own.call_site))
                    .map(|store| iter_session_messages(&id, &options.clone().session_store(store)));
                // A session from this machine reaches the store with its next turn.
                let stored = stored.filter(|read| !matches!(read, Err(Error::SessionNotFound(_))));
                // The CLI makes the directory when it first runs.
                if stored.is_none() && may_be_new && !config_dir.exists() {
                    return Ok(MessageReader::default());
                }
                match stored.unwrap_or_else(|| iter_session_messages(&id, &options.config_dir(config_dir))) {
                    Err(Error::SessionNotFound(_)) if may_be_new => Ok(MessageReader::default()),
                    read => read,
                }
            }
            None if own.resume.is_some() || on(own.continue_session) => Err(unknown_id()),
            None => Ok(MessageReader::default()),
        }
    }

    /// The options in force, and how they would start the CLI. It reads files.
    pub(crate) fn launch(&self) -> Result<(Options, Launch)> {
        let options = self.conversation.snapshot().effective.options.clone();
        validate(&options, Some(&self.conversation.context.ambient))?;
        let launch = Launch::new(&options, &self.conversation.context.ambient)?;
        Ok((options, launch))
    }

    /// Its options, its config directory and its CLI.
    fn storage(&self) -> Result<(Options, PathBuf, PathBuf)> {
        let (options, launch) = self.launch()?;
        let message = "this session's options keep its transcript off this machine's disk";
        let config_dir = launch.transcript_directory(&options);
        let config_dir = config_dir.ok_or_else(|| Error::SessionNotFound(Failure::new(message)))?;
        Ok((options, config_dir, launch.executable))
    }
}

fn unknown_id() -> Error {
    Error::SessionNotFound(Failure::new("the session's id is not known before its first turn"))
}

//! A `Session`'s own stored history.

use std::path::PathBuf;

use super::{MessageReader, iter_session_messages, sessions::resume_command};
use crate::{client::Session, runtime::runtime, types::*};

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
        if options.config_dir.is_some() {
            return Err(Error::invalid("config_dir", "a session reads the directory that its CLI writes"));
        }
        // Until its first turn, a fork has its origin's history.
        let origin = own.resume.clone().filter(|target| super::is_valid_session_id(target));
        match self.session_id().or(origin) {
            Some(id) => iter_session_messages(&id, &options.config_dir(config_dir)),
            None if own.resume.is_some() || on(own.continue_session) => Err(unknown_id()),
            None => Ok(MessageReader::default()),
        }
    }

    /// Its options, its config directory and its CLI.
    fn storage(&self) -> Result<(Options, PathBuf, PathBuf)> {
        let (options, launch) = self.dialogue.launch()?;
        let message = "this session's options keep its transcript off this machine's disk";
        let config_dir = crate::client::transcript_directory(&launch, &options);
        let config_dir = config_dir.ok_or_else(|| Error::SessionNotFound(Failure::new(message)))?;
        Ok((options, config_dir, launch.executable))
    }
}

fn unknown_id() -> Error {
    Error::SessionNotFound(Failure::new("the session's id is not known before its first turn"))
}

async fn off_thread<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    runtime().spawn_blocking(work).await.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()))
}

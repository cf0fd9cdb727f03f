//! Where a terminal's timeline comes from: the transcript of the conversation on the screen.

use std::sync::{Arc, Weak};

use super::shared::Shared;
use crate::{
    history::read_page,
    timeline::{Builder, Source},
    types::*,
};

/// The reference is weak, because the terminal owns the timeline that owns this source.
pub(super) struct TranscriptSource(Weak<Shared>);

impl TranscriptSource {
    pub fn of(shared: &Arc<Shared>) -> Self {
        Self(Arc::downgrade(shared))
    }
}

impl Source for TranscriptSource {
    /// A terminal gets all of its events from the transcript, so the transcript is never behind them.
    fn catch_up(&self) -> Option<String> {
        None
    }

    fn read(&self) -> Result<Option<Builder>> {
        let Some(shared) = self.0.upgrade() else { return Ok(None) };
        let TerminalInfo { session_id, status, .. } = shared.info.lock().clone();
        let Some(id) = session_id else { return Ok(None) };
        let mut builder =
            match read_page(&id, &SessionTimelineOptions::default().config_dir(&shared.config_dir)) {
                Ok((builder, _)) => builder,
                // The file appears with the first prompt.
                Err(Error::SessionNotFound(_)) => Builder::default(),
                Err(error) => return Err(error),
            };
        builder.session_id = Some(id);
        if let Some(prompt_id) = &*shared.rewound_to.lock() {
            builder.remove_from(prompt_id);
        }
        if matches!(status, TerminalStatus::Starting | TerminalStatus::Exited | TerminalStatus::Failed) {
            builder.stop_all_calls();
        }
        Ok(Some(builder))
    }
}

//! Where a conversation is kept: in which store, and in which of this machine's folders.

use std::{path::PathBuf, time::Duration};

use super::{Log, Mirror, attempts::turn_name, claim::Terms};
use crate::{history::transcript_path, launch::Launch, types::*};

const USUAL_CLAIM_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct Place {
    store: AnySessionStore,
    pub config_dir: PathBuf,
    cwd: PathBuf,
    pub terms: Terms,
    /// How long to wait for another writer.
    pub patience: Duration,
    /// Whether a conversation that is neither here nor in the store would be created.
    pub may_create: bool,
    pub is_fork: bool,
}

impl Place {
    pub fn new(launch: &Launch, options: &Options) -> Result<Option<Self>> {
        let Some(store) = &options.session_store else { return Ok(None) };
        let config_dir = launch
            .transcript_directory(options)
            .ok_or_else(|| Error::invalid("session_store", "the CLI has no home to keep transcripts in"))?;
        Ok(Some(Self {
            store: store.bound_to(options.call_site.clone()),
            config_dir,
            cwd: launch.cwd.clone(),
            terms: Terms {
                duration: options.claim_timeout.unwrap_or(USUAL_CLAIM_TIMEOUT),
                turn: options.turn_key.as_deref().map(turn_name),
            },
            patience: options.startup_limit(),
            may_create: options.id_if_new().is_some(),
            is_fork: on(options.fork),
        }))
    }

    pub fn mirror(&self, session_id: &str) -> Result<Mirror> {
        let transcript = transcript_path(&self.config_dir, &self.cwd, session_id)?;
        Ok(Mirror::new(Log::new(&self.store, session_id), transcript))
    }

    /// The CLI decides where a new transcript goes, and may move it later.
    pub fn follow_transcript(&self, mirror: &mut Mirror) -> Result<()> {
        if !mirror.transcript.exists() {
            mirror.transcript = transcript_path(&self.config_dir, &self.cwd, &mirror.log.session_id)?;
        }
        Ok(())
    }
}

//! A turn's settings for storing: which store, which of this machine's folders, and what claim to ask for.

use std::{path::PathBuf, time::Duration};

use super::{Log, Mirror, attempts::turn_name, claim::ClaimRequest};
use crate::{history::transcript_path, launch::Launch, types::*};

const DEFAULT_CLAIM_TIMEOUT: Duration = Duration::from_secs(30);

#[derive(Clone)]
pub(super) struct StoreConfig {
    store: AnySessionStore,
    pub config_dir: PathBuf,
    cwd: PathBuf,
    pub claim: ClaimRequest,
    /// How long to wait for another writer.
    pub wait_limit: Duration,
    /// Whether a conversation that is neither here nor in the store would be created.
    pub may_create: bool,
    pub is_fork: bool,
}

impl StoreConfig {
    pub fn new(launch: &Launch, options: &Options) -> Result<Option<Self>> {
        let Some(store) = &options.session_store else { return Ok(None) };
        let config_dir = launch
            .transcript_directory(options)
            .ok_or_else(|| Error::invalid("session_store", "the CLI has no home to keep transcripts in"))?;
        Ok(Some(Self {
            store: store.bound_to(options.call_site.clone()),
            config_dir,
            cwd: launch.cwd.clone(),
            claim: ClaimRequest {
                duration: options.claim_timeout.unwrap_or(DEFAULT_CLAIM_TIMEOUT),
                turn: options.turn_key.as_deref().map(turn_name),
            },
            wait_limit: options.startup_limit(),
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

//! Keeps a conversation in sync with its `session_store`: claimed and loaded before a turn, and stored as the turn runs.
//!
//! This file has the handle and what happens before a turn. `recorder` has what happens during it and at its end.

use std::{path::Path, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{sync::Notify, time::Instant};
use tokio_util::task::AbortOnDropHandle;

use super::{EarlierAttempts, Mirror, claim::ClaimOutcome, config::StoreConfig, record::FILES};
use crate::{
    driver::{Start, warn},
    launch::Launch,
    system::{lock::SessionLock, runtime::off_thread},
    types::*,
};

/// A store cannot announce a release, so a writer that waits asks again, less and less often.
const FIRST_PAUSE: Duration = Duration::from_millis(25);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

/// Without a `session_store`, its methods do nothing.
#[derive(Clone, Default)]
pub(crate) struct StoreSync(pub(super) Arc<Shared>);

#[derive(Default)]
pub(super) struct Shared {
    /// Locked only on threads that may block. Work that is cancelled still runs to its end, and holds the lock until then.
    mirror: Mutex<Option<Mirror>>,
    pub state: Mutex<State>,
    /// Tells the background task that the CLI has something new.
    pub progress: Notify,
    /// Tells the conversation to stop its turn.
    pub claim_lost: Notify,
}

#[derive(Default)]
pub(super) struct State {
    pub config: Option<Arc<StoreConfig>>,
    pub session_id: Option<String>,
    /// Whether the CLI has chosen that id, so that no other writer can have known it.
    pub is_new: bool,
    /// Whether a prompt's turn is between its claim and its last save.
    pub is_turn_running: bool,
    /// The task that saves and renews. It is there for as long as the claim is wanted.
    pub background: Option<AbortOnDropHandle<()>>,
    /// The latest tool result, as the transcript will spell it.
    pub awaited_line: Option<String>,
}

impl StoreSync {
    /// Says where the store and this machine's files are, for the turn that is about to run.
    pub fn bind(&self, launch: &Launch, options: &Options) -> Result<()> {
        self.0.state.lock().config = StoreConfig::new(launch, options)?.map(Arc::new);
        Ok(())
    }

    pub(super) fn config(&self) -> Option<Arc<StoreConfig>> {
        self.0.state.lock().config.clone()
    }

    pub fn wants_claim(&self) -> bool {
        self.0.state.lock().background.is_some()
    }

    /// Runs blocking work on the conversation's mirror. Gives none without a store or an id.
    pub(super) fn with_mirror<T, W>(&self, work: W) -> impl Future<Output = Result<Option<T>>> + use<T, W>
    where
        T: Send + 'static,
        W: FnOnce(&mut Mirror, &StoreConfig, &Self) -> Result<T> + Send + 'static,
    {
        let this = self.clone();
        let target = {
            let state = self.0.state.lock();
            state.config.clone().zip(state.session_id.clone())
        };
        let running = target.map(|(config, id)| {
            off_thread(move || {
                let mut slot = this.0.mirror.lock();
                // After `/clear`, the conversation that was left must not stay claimed.
                if let Some(mut left) =
                    slot.take_if(|mirror| !mirror.log.session_id.eq_ignore_ascii_case(&id))
                {
                    let _ = left.release();
                }
                let mirror = match &mut *slot {
                    Some(mirror) => mirror,
                    none => none.insert(config.mirror(&id)?),
                };
                config.follow_transcript(mirror)?;
                work(mirror, &config, &this)
            })
        });
        async move {
            match running {
                Some(running) => running.await.map(Some),
                None => Ok(None),
            }
        }
    }

    /// Gets a conversation ready for a new process: locks it if its id is known, and loads what the store has of it.
    /// For a turn, it claims it too.
    pub async fn open(
        &self,
        start: &Start,
        options: &Options,
        session_id: Option<&str>,
    ) -> Result<Option<SessionLock>> {
        let launch = &start.launch;
        if start.forks() {
            Self::load_origin(launch, options).await?;
        }
        let Some(id) = session_id else { return Ok(None) };
        let directory = launch.transcript_directory(options);
        // The lock comes before the claim everywhere, so that two handles cannot each wait for the other.
        let lock = SessionLock::acquire(directory.as_deref(), id, options.startup_limit()).await?;
        self.load_locked(lock, options).await.map(Some)
    }

    /// Claims and loads a conversation that has no process.
    pub async fn load(&self, config_dir: &Path, session_id: &str, options: &Options) -> Result<SessionLock> {
        let lock = SessionLock::acquire(Some(config_dir), session_id, options.startup_limit()).await?;
        if self.config().is_some() {
            self.want_claim();
        }
        self.load_locked(lock, options).await
    }

    async fn load_locked(&self, lock: SessionLock, options: &Options) -> Result<SessionLock> {
        let Some(config) = self.config() else { return Ok(lock) };
        self.set_session_id(&lock.id, false);
        // A load that is cancelled keeps the lock until it has ended.
        let lock = Arc::new(lock);
        let mut wait = ClaimWait::new(&config);
        loop {
            let held = lock.clone();
            let step = self.with_mirror(move |mirror, config, this| {
                let _held = held;
                mirror.load_position()?;
                let kept = mirror.load()?.or(mirror.drop_broken_lines()?);
                let will_exist = config.may_create || mirror.transcript.exists();
                let claiming = match this.wants_claim() && will_exist {
                    true => Some(mirror.try_claim(&config.claim)?),
                    false => None,
                };
                Ok((claiming, kept))
            });
            let (claiming, kept) = step.await?.unwrap_or_default();
            if let Some(kept) = kept {
                let what = "was loaded from the store. The messages that only this machine had are kept in";
                warn(&format!("Session {} {what} {}", lock.id, kept.display()), options);
            }
            match claiming {
                None | Some(ClaimOutcome::Claimed) => {
                    return Ok(Arc::into_inner(lock).expect("each load has ended"));
                }
                Some(ClaimOutcome::Busy | ClaimOutcome::Outdated) => wait.pause(&lock.id).await?,
            }
        }
    }

    /// Loads the conversation that a fork starts from. Its lock is taken only if there is something to load.
    async fn load_origin(launch: &Launch, options: &Options) -> Result<()> {
        let origin = Self::default();
        origin.bind(launch, options)?;
        let id = options.resume.clone().filter(|_| on(options.fork));
        let Some((config, id)) = origin.config().zip(id) else { return Ok(()) };
        let is_here = {
            let config = config.clone();
            let id = id.clone();
            move || {
                let mut mirror = config.mirror(&id)?;
                mirror.load_position()?;
                mirror.compare().map(|missing| missing.is_empty())
            }
        };
        if off_thread(is_here).await? {
            return Ok(());
        }
        let lock = SessionLock::acquire(Some(&config.config_dir), &id, config.wait_limit).await?;
        origin.load_locked(lock, options).await.map(drop)
    }

    pub(super) fn set_session_id(&self, id: &str, is_new: bool) {
        let mut state = self.0.state.lock();
        if !is_new || state.session_id.as_ref().is_none_or(|known| !known.eq_ignore_ascii_case(id)) {
            state.session_id = Some(id.to_owned());
            state.is_new = is_new;
        }
    }

    /// Whether the running process is up to date. If it is, and the claim is wanted, the claim is now held.
    pub async fn is_current(&self) -> Result<bool> {
        let Some(config) = self.config() else { return Ok(true) };
        let mut wait = ClaimWait::new(&config);
        loop {
            let step = self.with_mirror(|mirror, config, this| {
                let claiming = match this.wants_claim() {
                    true => mirror.try_claim(&config.claim)?,
                    false if mirror.is_outdated()? => ClaimOutcome::Outdated,
                    false => ClaimOutcome::Claimed,
                };
                Ok((claiming, mirror.log.session_id.clone()))
            });
            match step.await? {
                Some((ClaimOutcome::Busy, id)) => wait.pause(&id).await?,
                Some((ClaimOutcome::Outdated, _)) => return Ok(false),
                Some((ClaimOutcome::Claimed, _)) | None => return Ok(true),
            }
        }
    }

    /// Claims the conversation again. Gives false, without the claim, if it has gone on elsewhere.
    pub async fn claim(&self) -> Result<bool> {
        if self.config().is_some() {
            self.want_claim();
        }
        self.is_current().await
    }

    /// What the store has of a file in the session's folder. It needs no claim and no lock, and changes nothing.
    pub async fn stored_file(&self, session_id: &str, name: &str) -> Result<Option<Vec<u8>>> {
        let Some(config) = self.config() else { return Ok(None) };
        let id = session_id.to_owned();
        let name = format!("{FILES}{name}");
        off_thread(move || {
            let mut mirror = config.mirror(&id)?;
            mirror.load_position()?;
            mirror.stored_file(&name)
        })
        .await
    }

    /// For a turn with a `turn_key`, once it holds the claim.
    pub async fn earlier_attempts(&self) -> Result<EarlierAttempts> {
        let found = self.with_mirror(|mirror, config, _| match &config.claim.turn {
            Some(turn) => mirror.earlier_attempts(turn),
            None => Ok(EarlierAttempts::default()),
        });
        found.await.map(Option::unwrap_or_default)
    }

    /// Like `earlier_attempts` without the claim, so a running attempt may still add to the result.
    pub async fn stored_attempts(&self) -> Result<EarlierAttempts> {
        let found = self.with_mirror(|mirror, config, _| match &config.claim.turn {
            Some(turn) => mirror.stored_attempts(turn),
            None => Ok(EarlierAttempts::default()),
        });
        found.await.map(Option::unwrap_or_default)
    }

    pub async fn begin_resolution(&self) -> Result<()> {
        let begun = self.with_mirror(|mirror, config, _| match config.claim.turn.clone() {
            Some(turn) if mirror.attempt.is_none() => mirror.begin_resolution(turn, &config.claim),
            _ => Ok(()),
        });
        begun.await.map(drop)
    }

    pub async fn begin_attempt(&self, prompt_id: &str) -> Result<()> {
        let prompt_id = prompt_id.to_owned();
        let begun = self.with_mirror(|mirror, config, _| match config.claim.turn.clone() {
            Some(turn) => mirror.begin_attempt(turn, prompt_id, &config.claim),
            None => Ok(()),
        });
        begun.await.map(drop)
    }
}

/// The wait for another writer's claim.
struct ClaimWait {
    started: Instant,
    limit: Duration,
    pause: Duration,
}

impl ClaimWait {
    fn new(config: &StoreConfig) -> Self {
        Self { started: Instant::now(), limit: config.wait_limit, pause: FIRST_PAUSE }
    }

    async fn pause(&mut self, session_id: &str) -> Result<()> {
        if self.started.elapsed() >= self.limit {
            let limit = humantime::format_duration(self.limit);
            let message = format!(
                "session {session_id} is running a turn elsewhere, which did not end within the \
                 `startup_timeout` of {limit}. This prompt was not sent."
            );
            return Err(Error::SessionBusy(Failure::new(message)).with(|failure| {
                failure.session_id = Some(session_id.to_owned());
                failure.code = Some("claimed".into());
            }));
        }
        tokio::time::sleep(self.pause).await;
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Ok(())
    }
}

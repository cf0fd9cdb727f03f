//! Keeps a conversation in step with its `session_store`: loaded before a process starts, stored before a turn ends.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;

use super::{Log, Mirror};
use crate::{
    driver::{Start, warn},
    history::transcript_path,
    launch::Launch,
    protocol::Outcome,
    system::{lock::SessionLock, runtime::off_thread},
    types::*,
};

/// A step that is given up runs on, and holds the lock until it has ended.
#[derive(Clone, Default)]
pub(crate) struct StoreSync(Arc<Mutex<Option<Mirror>>>);

#[derive(Clone)]
struct Place {
    store: AnySessionStore,
    config_dir: PathBuf,
    cwd: PathBuf,
}

impl Place {
    fn new(launch: &Launch, options: &Options) -> Result<Option<Self>> {
        let Some(store) = &options.session_store else { return Ok(None) };
        let store = store.bound_to(options.call_site.clone());
        let config_dir = launch
            .transcript_directory(options)
            .ok_or_else(|| Error::invalid("session_store", "the CLI has no home to keep transcripts in"))?;
        Ok(Some(Self { store, config_dir, cwd: launch.cwd.clone() }))
    }

    fn transcript(&self, session_id: &str) -> Result<PathBuf> {
        transcript_path(&self.config_dir, &self.cwd, session_id)
    }

    fn open(&self, session_id: &str) -> Result<Mirror> {
        Mirror::open(Log::new(&self.store, session_id), self.transcript(session_id)?)
    }
}

impl StoreSync {
    /// Gets a conversation ready for a new process: locks it if its id is known, and loads what the store has of it.
    pub async fn open(
        &self,
        start: &Start,
        options: &Options,
        session_id: Option<&str>,
    ) -> Result<Option<SessionLock>> {
        let launch = &start.launch;
        if start.origin.iter().any(|flag| flag == "--fork-session") {
            Self::load_origin(launch, options).await?;
        }
        let Some(id) = session_id else { return Ok(None) };
        let directory = launch.transcript_directory(options);
        let lock = SessionLock::acquire(directory.as_deref(), id, options.startup_limit()).await?;
        self.load(lock, launch, options).await.map(Some)
    }

    /// Brings this machine's copy of the session up to date. Gives the lock back.
    async fn load(&self, lock: SessionLock, launch: &Launch, options: &Options) -> Result<SessionLock> {
        let Some(place) = Place::new(launch, options)? else { return Ok(lock) };
        let slot = self.0.clone();
        let load = move || {
            let mut slot = slot.lock();
            let mut mirror = place.open(&lock.id)?;
            let kept = mirror.load()?;
            *slot = Some(mirror);
            Ok((lock, kept))
        };
        let (lock, kept) = off_thread(load).await?;
        if let Some(kept) = kept {
            let what = "went on elsewhere. The messages that only this machine had are kept in";
            warn(&format!("Session {} {what} {}", lock.id, kept.display()), options);
        }
        Ok(lock)
    }

    /// The same for the origin of a fork, whose own process may run on unless there is something to load.
    async fn load_origin(launch: &Launch, options: &Options) -> Result<()> {
        let origin = options.resume.clone().filter(|_| on(options.fork));
        let Some((place, id)) = Place::new(launch, options)?.zip(origin) else { return Ok(()) };
        let config_dir = place.config_dir.clone();
        let origin = id.clone();
        if off_thread(move || Ok(place.open(&origin)?.missing()?.is_empty())).await? {
            return Ok(());
        }
        let lock = SessionLock::acquire(Some(&config_dir), &id, options.startup_limit()).await?;
        Self::default().load(lock, launch, options).await.map(drop)
    }

    /// Whether the conversation has gone on elsewhere, so that the running process is out of date.
    pub fn has_moved(&self, options: &Options) -> impl Future<Output = Result<bool>> + use<> {
        let slot = options.session_store.is_some().then(|| self.0.clone());
        async move {
            let Some(slot) = slot else { return Ok(false) };
            off_thread(move || slot.lock().as_mut().map_or(Ok(false), Mirror::has_moved)).await
        }
    }

    /// Stores a turn, however it ended. Gives the conversation's cost.
    pub fn save(
        &self,
        outcome: &Outcome,
        launch: &Launch,
        options: &Options,
    ) -> impl Future<Output = Result<Option<f64>>> + use<> {
        let slot = self.0.clone();
        let place = Place::new(launch, options);
        let is_fork = on(options.fork);
        let QueryResult { session_id, cost, session_cost, model, num_turns, .. } = &outcome.result;
        let must_exist = *num_turns > 0;
        let id = session_id.clone();
        let cost = cost.filter(|_| !outcome.is_shared);
        let model = model.clone();
        let turn = QueryResult { cost, session_cost: *session_cost, model, ..QueryResult::default() };
        off_thread(move || {
            let Some(place) = place?.filter(|_| !id.is_empty()) else { return Ok(None) };
            let mut slot = slot.lock();
            let is_own = |mirror: &Mirror| mirror.log.session_id.eq_ignore_ascii_case(&id);
            let mirror = match slot.take().filter(is_own) {
                Some(mirror) => slot.insert(mirror),
                None => slot.insert(Mirror::new(Log::new(&place.store, &id), PathBuf::new())),
            };
            // The CLI decides where a new transcript goes, and may move it later.
            if !mirror.transcript.exists() {
                mirror.transcript = place.transcript(&id)?;
            }
            if !must_exist && !mirror.transcript.exists() {
                return Ok(None);
            }
            let total = mirror.count(&turn, is_fork);
            mirror.save().map(|()| total)
        })
    }
}

/// A turn that is not in the store has failed. One that had failed already keeps its own kind of error.
pub(crate) fn record_saving(outcome: &mut Outcome, saved: Result<Option<f64>>) {
    match (saved, outcome.error.take()) {
        (Ok(total), error) => {
            outcome.result.session_cost = total.or(outcome.result.session_cost);
            outcome.error = error;
        }
        (Err(unstored), None) => outcome.error = Some(unstored),
        (Err(unstored), Some(error)) => {
            let addition = format!("\nThe turn was not stored either: {unstored}");
            outcome.error = Some(error.with(|failure| failure.message += &addition));
        }
    }
}

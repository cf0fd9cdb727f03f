//! Lists sessions for the `towline` command, which filters them by the times of their messages.

use std::{ops::ControlFlow, path::Path};

use super::{
    entry::is_conversation,
    list_sessions, parallel,
    period::Period,
    store::Store,
    transcript::{FileProblems, Transcript},
};
use crate::types::{ListSessionsOptions, Listing, Result, SessionInfo};

/// How many transcripts are read before the limit is checked.
const BATCH_SIZE: usize = 32;

/// The ids of all transcripts, including those that `list_sessions` leaves out. It opens no file.
pub(crate) fn stored_ids(config_dir: Option<&Path>) -> Result<Vec<String>> {
    let store = Store::new(config_dir, None)?;
    let files = store.sessions_in(&store.folders(&mut Vec::new()), &mut Vec::new());
    Ok(files.into_iter().map(|file| file.id).collect())
}

/// Like `list_sessions`, but it keeps the sessions that have a message in the period, as search and usage do.
pub(crate) fn list_active_sessions(options: &ListSessionsOptions) -> Result<Listing<SessionInfo>> {
    if options.since.is_none() && options.until.is_none() {
        return list_sessions(options);
    }
    let period = Period::new(options.since.as_deref(), options.until.as_deref(), None)?;
    let limit = options.limit.map_or(usize::MAX, |limit| limit as usize);
    // A file that was last written before `since` has no later message. `until` cannot exclude a file in that way.
    let candidates = list_sessions(&ListSessionsOptions { until: None, limit: None, ..options.clone() })?;
    let mut items = Vec::new();
    for batch in candidates.items.chunks(BATCH_SIZE) {
        let are_active = parallel::map(batch, |session| has_message_in(period, session));
        let active = batch.iter().zip(are_active).filter(|(_, is_active)| *is_active);
        items.extend(active.map(|(session, _)| session.clone()));
        if items.len() >= limit {
            break;
        }
    }
    items.truncate(limit);
    Ok(Listing { items, problems: candidates.problems })
}

fn has_message_in(period: Period, session: &SessionInfo) -> bool {
    let Ok(transcript) = Transcript::open(Path::new(&session.path)) else { return false };
    let mut is_found = false;
    transcript.entries(0..transcript.length, &mut FileProblems::default(), |_, entry| {
        is_found = is_conversation(entry.r#type()) && period.contains(entry.time());
        if is_found { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    is_found
}

//! Copies a session from the local history to a session store.

use super::{
    store::Store,
    summary::{Depth, summarise},
};
use crate::{
    storage::{Comparison, Log, Mirror},
    types::*,
};

/// Copies a session from `config_dir` to `session_store`, with its subagents and spilled output.
/// A second import adds what is new. It fails with `SessionBusy` if the store has turns that this machine lacks.
pub fn import_session(session_id: &str, options: &HistoryOptions) -> Result<()> {
    let target =
        options.session_store.as_ref().ok_or_else(|| Error::invalid("session_store", "it is needed"))?;
    let store = Store::new(options.config_dir.as_deref(), None)?;
    let session = store.session(session_id)?;
    let mut mirror = Mirror::new(Log::new(target, session_id), session.path.clone());
    mirror.comparison = Comparison::Whole;
    if mirror.is_behind()? {
        return Err(mirror.log.conflict("this machine's copy was not imported"));
    }
    let session_cost = summarise(&store, &session, &session.open()?, Depth::Whole).info.cost;
    mirror.add_cost(&QueryResult { session_cost, ..QueryResult::default() }, false);
    let mut flat_agents = Vec::new();
    for agent in store.agents(&session, &mut Vec::new()) {
        if agent.path.parent() == Some(session.folder()) {
            flat_agents.push(agent.path);
        }
    }
    mirror.save_finished(&flat_agents)
}

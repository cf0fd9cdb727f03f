//! Abbreviates session ids for output, and resolves the abbreviations that a user types.

use std::path::Path;

use super::{
    exit::{Exit, Outcome},
    stdio, table, text,
};
use crate::{history, types::*};

pub(super) const MIN_PREFIX_LENGTH: usize = 8;
const CANDIDATES_SHOWN: usize = 10;

/// The ids of all stored transcripts, sorted.
pub(super) struct StoredIds(Vec<String>);

impl StoredIds {
    pub fn read(config_dir: Option<&Path>) -> Outcome<Self> {
        let mut ids = history::stored_ids(config_dir)?;
        ids.sort();
        ids.dedup();
        Ok(Self(ids))
    }

    /// The shortest prefix of the id that matches no other session. The session may be deleted, since a subagent's file
    /// can outlive it.
    pub fn short(&self, id: &str) -> String {
        let Ok(position) = self.0.binary_search_by(|stored| stored.as_str().cmp(id)) else {
            return "(deleted)".into();
        };
        let neighbours = [position.checked_sub(1), Some(position + 1)];
        let neighbours = neighbours.into_iter().filter_map(|position| self.0.get(position?));
        let in_common = |other: &String| id.chars().zip(other.chars()).take_while(|(a, b)| a == b).count();
        let length = neighbours.map(in_common).max().unwrap_or_default() + 1;
        text::line(&id.chars().take(length.max(MIN_PREFIX_LENGTH)).collect::<String>())
    }
}

/// The id of the only session that has this prefix. Without a prefix, it is the latest session's.
pub(super) fn resolve(prefix: Option<&str>, config_dir: Option<&Path>) -> Outcome<String> {
    let Some(prefix) = prefix else { return latest(config_dir) };
    if prefix.parse::<uuid::fmt::Hyphenated>().is_ok() {
        return Ok(prefix.into());
    }
    let mut ids = StoredIds::read(config_dir)?.0;
    ids.retain(|id| id.get(..prefix.len()).is_some_and(|own| own.eq_ignore_ascii_case(prefix)));
    match &ids[..] {
        [] => Err(Exit::failure(format!("no session's id begins with {prefix:?}"))),
        [id] => Ok(id.clone()),
        _ => Err(ambiguous_prefix_error(prefix, &ids, config_dir)),
    }
}

fn latest(config_dir: Option<&Path>) -> Outcome<String> {
    let options =
        ListSessionsOptions { config_dir: config_dir.map(Into::into), ..Default::default() }.limit(1);
    let sessions = stdio::with_spinner("Reading sessions", || history::list_sessions(&options))?;
    let latest = sessions.into_iter().next().ok_or_else(|| Exit::failure("there is no stored session"))?;
    Ok(latest.session_id)
}

fn ambiguous_prefix_error(prefix: &str, ids: &[String], config_dir: Option<&Path>) -> Exit {
    let options = HistoryOptions { config_dir: config_dir.map(Into::into), session_store: None };
    let mut lines = vec![format!("{} ids begin with {prefix:?}:", ids.len())];
    for id in ids.iter().take(CANDIDATES_SHOWN) {
        let title = history::get_session_info(id, &options).map(|session| session.title).unwrap_or_default();
        let line = format!("  {id}  {}", text::line(&title));
        lines.push(table::keep_start(&line, table::width().unwrap_or(120)));
    }
    if ids.len() > CANDIDATES_SHOWN {
        lines.push(format!("  and {} more", ids.len() - CANDIDATES_SHOWN));
    }
    Exit::usage(lines.join("\n"))
}

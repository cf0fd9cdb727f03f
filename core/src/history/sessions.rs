//! Finds projects and sessions.

use std::{
    collections::{HashMap, HashSet},
    path::{Path, PathBuf},
};

use super::{
    entry::Key,
    parallel,
    period::Period,
    scope::{self, Project},
    store::{Store, StoredFile},
    summary::{self, Depth, Summary, summarise},
};
use crate::types::{Error, HistoryOptions, ListSessionsOptions, Listing, ProjectInfo, Result, SessionInfo};

/// The directories that have sessions, the most recently used first.
pub fn list_projects(options: &HistoryOptions) -> Result<Listing<ProjectInfo>> {
    let sessions = list_sessions(&list_all_options(options))?;
    let mut items = Vec::<ProjectInfo>::new();
    let mut positions = HashMap::new();
    for SessionInfo { cwd, modified_at, .. } in sessions.items {
        let Some(path) = cwd.map(scope::project_path) else { continue };
        let position = *positions.entry(path.clone()).or_insert(items.len());
        if position == items.len() {
            items.push(ProjectInfo { path, session_count: 0, modified_at });
        }
        items[position].session_count += 1;
    }
    Ok(Listing { items, problems: sessions.problems })
}

/// Whether the directory has a session.
pub fn project_exists(project: impl AsRef<Path>, options: &HistoryOptions) -> Result<bool> {
    Ok(!list_sessions(&list_all_options(options).project(project.as_ref()).limit(1))?.is_empty())
}

fn list_all_options(options: &HistoryOptions) -> ListSessionsOptions {
    let HistoryOptions { config_dir, session_store } = options.clone();
    ListSessionsOptions { config_dir, session_store, ..Default::default() }
}

/// Sessions, the most recently written first. Files that hold no conversation are left out.
pub fn list_sessions(options: &ListSessionsOptions) -> Result<Listing<SessionInfo>> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let period = Period::new(options.since.as_deref(), options.until.as_deref(), None)?;
    let project = options.project.as_deref().map(Project::new).transpose()?;
    let mut problems = Vec::new();
    let mut files = match &store.checkout {
        Some(checkout) => checkout.sessions(&mut problems)?,
        None => store.sessions_in(&scope::folders(&store, project.as_ref(), &mut problems), &mut problems),
    };
    files.retain(|file| file.length > 0 && period.contains(Some(file.modified())));

    let offset = options.offset.unwrap_or(0) as usize;
    let wanted = options.limit.map_or(usize::MAX, |limit| offset.saturating_add(limit as usize));
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    let mut rest = files.as_slice();
    // Open only as many files as the page needs. The batches grow while the filters keep rejecting files.
    while found.len() < wanted && !rest.is_empty() {
        let count = (wanted - found.len()).max((files.len() - rest.len()) / 2).min(rest.len());
        let batch = rest.split_off(..count).unwrap_or_default();
        if let Some(checkout) = &store.checkout {
            checkout.fetch_each(&batch.iter().map(|file| &*file.id).collect::<Vec<_>>(), &mut problems)?;
        }
        let summaries = parallel::map(batch, |file| {
            let mut file_problems = Vec::new();
            let transcript = file.open_or_note(&mut file_problems);
            let summary = transcript.map(|transcript| summarise(&store, file, &transcript, Depth::Ends));
            (summary, file_problems)
        });
        for (file, (summary, file_problems)) in batch.iter().zip(summaries) {
            problems.extend(file_problems);
            let Some(summary) = summary else { continue };
            problems.extend_from_slice(&summary.info.problems);
            if !summary.is_empty
                && project.as_ref().is_none_or(|project| project.is(summary.info.cwd.as_deref()))
                && (options.tag.is_none() || options.tag == summary.info.tag)
                && seen.insert(&file.id)
            {
                found.push((file, summary));
            }
        }
    }
    let mut titles = LegacyTitles::new(&store);
    let page = found.into_iter().take(wanted).skip(offset);
    Ok(Listing { items: page.map(|(file, summary)| titles.complete_info(file, summary)).collect(), problems })
}

/// Whether a transcript with this id is stored. It is false for text that is not a valid id.
pub fn session_exists(session_id: &str, options: &HistoryOptions) -> Result<bool> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    match store.session(session_id) {
        Ok(_) => Ok(true),
        Err(Error::SessionNotFound(_) | Error::Validation(_)) => Ok(false),
        Err(error) => Err(error),
    }
}

/// A summary of one session, from the whole of its transcript.
pub fn get_session_info(session_id: &str, options: &HistoryOptions) -> Result<SessionInfo> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    describe(&store, &store.session(session_id)?)
}

pub(super) fn describe(store: &Store, file: &StoredFile) -> Result<SessionInfo> {
    let summary = summarise(store, file, &file.open()?, Depth::Whole);
    Ok(LegacyTitles::new(store).complete_info(file, summary))
}

/// The POSIX shell command that opens the session in a terminal.
pub fn get_resume_command(session_id: &str, options: &HistoryOptions) -> Result<String> {
    if options.session_store.is_some() {
        return Err(Error::invalid("session_store", "a terminal opens only this machine's sessions"));
    }
    resume_command(session_id, options, Path::new("claude"))
}

pub(crate) fn resume_command(
    session_id: &str,
    options: &HistoryOptions,
    executable: &Path,
) -> Result<String> {
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let file = store.session(session_id)?;
    let quote = |field: &str, text: &str| {
        shlex::try_quote(text).map(String::from).map_err(|cause| Error::invalid(field, cause))
    };
    let mut command = String::new();
    if let Some(cwd) = summary::cwd(&file) {
        command += &format!("cd -- {} && ", quote("cwd", &cwd)?);
    }
    // Naming the default directory would make the CLI look for its login elsewhere.
    if crate::system::host_env::home().is_none_or(|home| home.join(".claude") != store.config_dir) {
        command +=
            &format!("CLAUDE_CONFIG_DIR={} ", quote("config_dir", &store.config_dir.to_string_lossy())?);
    }
    Ok(format!("{command}{} --resume {session_id}", quote("executable", &executable.to_string_lossy())?))
}

/// The titles that CLI 1.0 and 2.0 stored in other transcripts of the same folder. Each folder is read at most once.
struct LegacyTitles<'a> {
    store: &'a Store,
    by_folder: HashMap<PathBuf, HashMap<Key, String>>,
}

impl<'a> LegacyTitles<'a> {
    fn new(store: &'a Store) -> Self {
        Self { store, by_folder: HashMap::new() }
    }

    fn complete_info(&mut self, file: &StoredFile, summary: Summary) -> SessionInfo {
        let title = if summary.is_untitled { self.title(file) } else { None };
        let mut info = SessionInfo { title: title.unwrap_or(summary.info.title), ..summary.info };
        if let Some(checkout) = &self.store.checkout {
            checkout.describe(&mut info);
        }
        info
    }

    fn title(&mut self, file: &StoredFile) -> Option<String> {
        let titles = self.by_folder.entry(file.folder().into()).or_insert_with_key(|folder| {
            let siblings = self.store.sessions_in(std::slice::from_ref(folder), &mut Vec::new());
            parallel::map(&siblings, summary::legacy_summaries).into_iter().rev().flatten().collect()
        });
        if titles.is_empty() {
            return None;
        }
        summary::last_ids(&file.open().ok()?).iter().find_map(|id| titles.get(id).cloned())
    }
}

//! Finds the transcripts that belong to one project or one session.

use std::{
    collections::{BTreeSet, HashMap},
    path::{Path, PathBuf},
};

use unicode_normalization::UnicodeNormalization;

use super::{
    parallel,
    store::{Problems, Store, StoredFile},
    summary,
};
use crate::{
    encoding::json::Text,
    types::{Error, Result, id::is_valid_session_id},
};

/// The CLI truncates a folder's name to this length and adds a hash. The hash has changed between versions.
const MAX_NAME_LENGTH: usize = 200;

/// A working directory, in every spelling that the CLI may have recorded.
pub(super) struct Project {
    spellings: Vec<String>,
}

impl Project {
    pub fn new(path: &Path) -> Result<Self> {
        let absolute = std::path::absolute(path).map_err(|cause| Error::invalid("project", cause))?;
        // The path as given may be another system's.
        let given = path.components().as_path().into();
        let paths = [Some(given), dunce::canonicalize(&absolute).ok(), Some(absolute.components().collect())];
        let texts = paths.iter().flatten().map(|path: &PathBuf| project_path(path.to_string_lossy().into()));
        Ok(Self { spellings: texts.flat_map(|text| [text.nfc().collect(), text.nfd().collect()]).collect() })
    }

    pub fn is(&self, cwd: Option<&str>) -> bool {
        cwd.is_some_and(|cwd| self.spellings.contains(&project_path(cwd.nfc().collect())))
    }

    /// Whether a folder could hold sessions of this project. Folder names are lossy, so each session's `cwd` decides. A
    /// folder that is not named after its own sessions' directory was renamed by hand, and may hold any project.
    fn may_be_in(&self, folder: &Path) -> bool {
        self.spellings.iter().any(|path| is_named_after(folder, path))
            || sample_cwd(folder).is_some_and(|cwd| !is_named_after(folder, &cwd))
    }
}

/// Normalises the drive letter on Windows, where VS Code records `c:\app` and a terminal records `C:\app`.
pub(super) fn project_path(mut directory: String) -> String {
    if has_drive(&directory) {
        directory[..1].make_ascii_uppercase();
    }
    directory
}

fn has_drive(directory: &str) -> bool {
    matches!(directory.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic())
}

/// The name that the CLI gives a directory's folder.
pub(crate) fn folder_name(directory: &str) -> String {
    let units =
        directory.encode_utf16().map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric));
    let mut name: String = units.map(|unit| char::from(unit.unwrap_or(b'-'))).collect();
    if name.len() > MAX_NAME_LENGTH {
        let hash = directory
            .encode_utf16()
            .fold(0_i32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        name.truncate(MAX_NAME_LENGTH);
        name.push('-');
        name.push_str(&base36(hash.unsigned_abs()));
    }
    name
}

fn base36(mut number: u32) -> String {
    let mut digits = Vec::new();
    loop {
        digits.extend(char::from_digit(number % 36, 36));
        number /= 36;
        if number == 0 {
            return digits.into_iter().rev().collect();
        }
    }
}

/// The path of a session's transcript. If there is none, it is where the CLI would look first when it runs in `cwd`.
pub(crate) fn transcript_path(config_dir: &Path, cwd: &Path, session_id: &str) -> Result<PathBuf> {
    match Store::unchecked(Some(config_dir), None)?.session(session_id) {
        Err(Error::SessionNotFound(_)) => Ok(expected_transcript(config_dir, cwd, session_id)),
        found => found.map(|file| file.path),
    }
}

/// Where the CLI puts the transcript of a session that begins in `cwd`.
pub(crate) fn expected_transcript(config_dir: &Path, cwd: &Path, session_id: &str) -> PathBuf {
    let folder = folder_name(&dunce::canonicalize(cwd).as_deref().unwrap_or(cwd).to_string_lossy());
    config_dir.join("projects").join(folder).join(format!("{session_id}.jsonl"))
}

/// Finds a stored session. Returns its id, in the letter case of its file's name, and its working directory.
pub(crate) fn find_stored(config_dir: &Path, session_id: &str) -> Option<(String, Option<String>)> {
    let file = Store::unchecked(Some(config_dir), None).ok()?.session(session_id).ok()?;
    Some((file.id.clone(), summary::cwd(&file)))
}

pub(crate) fn subagent_transcript(config_dir: &Path, session_id: &str, agent_id: &str) -> Option<PathBuf> {
    let store = Store::unchecked(Some(config_dir), None).ok()?;
    let agents = store.nested_agents(&store.session(session_id).ok()?, &mut Vec::new());
    agents.into_iter().find(|agent| agent.id == agent_id).map(|agent| agent.path)
}

fn is_named_after(folder: &Path, directory: &str) -> bool {
    let name = folder.file_name().unwrap_or_default().as_encoded_bytes();
    let name = &name[..name.len().min(MAX_NAME_LENGTH)];
    let mut expected = folder_name(directory).into_bytes();
    expected.truncate(MAX_NAME_LENGTH);
    // On Windows, spellings that differ in case share the folder of whichever came first.
    if has_drive(directory) { name.eq_ignore_ascii_case(&expected) } else { name == expected }
}

/// The working directory of any one session in the folder.
fn sample_cwd(folder: &Path) -> Option<String> {
    std::fs::read_dir(folder).ok()?.flatten().find_map(|entry| {
        let path = entry.path();
        let metadata = entry.metadata().ok().filter(|metadata| metadata.is_file())?;
        path.file_name()?.to_str()?.strip_suffix(".jsonl").filter(|id| is_valid_session_id(id))?;
        StoredFile::new("", path, &metadata).first(|entry| entry.cwd.map(Text::owned))
    })
}

/// The folders that may hold sessions of the project, or all of them.
pub(super) fn folders(store: &Store, project: Option<&Project>, problems: &mut Problems) -> Vec<PathBuf> {
    let folders = store.folders(problems);
    let Some(project) = project else { return folders };
    let wanted = parallel::map(&folders, |folder| project.may_be_in(folder));
    folders.into_iter().zip(wanted).filter_map(|(folder, wanted)| wanted.then_some(folder)).collect()
}

/// A transcript of a session, or of one of its subagents.
pub(super) struct ScopedTranscript {
    pub file: StoredFile,
    pub session_id: String,
    pub is_agent: bool,
    pub cwd: Option<String>,
}

/// Every transcript in scope: each session, newest first, followed by its subagents.
pub(super) fn transcripts(
    store: &Store,
    project: Option<&Path>,
    session_id: Option<&str>,
    problems: &mut Problems,
) -> Result<Vec<ScopedTranscript>> {
    let project = project.map(Project::new).transpose()?;
    let (sessions, folders) = match session_id {
        Some(id) => {
            let file = store.session(id)?;
            let folders = BTreeSet::from([file.folder().into()]);
            (vec![file], folders)
        }
        None => {
            if let Some(checkout) = &store.checkout {
                checkout.fetch_all(problems)?;
            }
            let folders = folders(store, project.as_ref(), problems);
            (store.sessions_in(&folders, problems), folders.into_iter().collect())
        }
    };
    let mut flat_by_owner = flat_agents_by_owner(store, &folders, problems);
    let details = parallel::map(&sessions, |session| {
        let mut session_problems = Vec::new();
        let cwd = summary::cwd(session).map(project_path);
        let nested = store.nested_agents(session, &mut session_problems);
        (cwd, nested, session_problems)
    });
    let mut transcripts = Vec::new();
    let agent = |file: StoredFile, session_id: &str, cwd: &Option<String>| ScopedTranscript {
        cwd: cwd.clone().or_else(|| file.first(|entry| entry.cwd.map(Text::owned)).map(project_path)),
        session_id: session_id.into(),
        is_agent: true,
        file,
    };
    for (file, (cwd, nested, session_problems)) in sessions.into_iter().zip(details) {
        let agents = nested.into_iter().chain(flat_by_owner.remove(&file.id).unwrap_or_default());
        let agents: Vec<_> = agents.map(|agent_file| agent(agent_file, &file.id, &cwd)).collect();
        transcripts.push(ScopedTranscript { session_id: file.id.clone(), is_agent: false, cwd, file });
        transcripts.extend(agents);
        problems.extend(session_problems);
    }
    // A subagent's file can outlive its session's.
    if session_id.is_none() {
        let mut orphans: Vec<_> = flat_by_owner.into_iter().collect();
        orphans.sort_by(|a, b| a.0.cmp(&b.0));
        for (owner, files) in orphans {
            transcripts.extend(files.into_iter().map(|file| agent(file, &owner, &None)));
        }
    }
    transcripts
        .retain(|transcript| project.as_ref().is_none_or(|project| project.is(transcript.cwd.as_deref())));
    Ok(transcripts)
}

/// The subagents that are stored beside the sessions of these folders, by the id of their session.
fn flat_agents_by_owner(
    store: &Store,
    folders: &BTreeSet<PathBuf>,
    problems: &mut Problems,
) -> HashMap<String, Vec<StoredFile>> {
    let agents: Vec<_> = folders.iter().flat_map(|folder| store.flat_agents(folder, problems)).collect();
    let mut by_owner = HashMap::<String, Vec<StoredFile>>::new();
    for (owner, agent) in parallel::map(&agents, StoredFile::owner).into_iter().zip(agents) {
        by_owner.entry(owner.unwrap_or_default()).or_default().push(agent);
    }
    by_owner
}

//! Changes stored sessions. An existing transcript is only appended to, and a new one is created atomically.

use std::{
    fs,
    io::{self, BufWriter, Write},
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use serde_json::json;
use tempfile::NamedTempFile;

use super::{
    entry::{Entry, Key},
    index::{Node, index},
    messages::{no_such_message, own_nodes},
    sessions::describe,
    store::{Store, StoredFile, check_id},
    transcript::{EntryReader, FileProblems, Transcript},
    tree::Tree,
};
use crate::types::{
    Error, ForkSessionOptions, HistoryOptions, Result, SessionInfo, SessionMessageType as Type,
};
use crate::{
    encoding::json::Text,
    storage::Log,
    system::{
        files::{self, failed},
        lock::SessionLock,
    },
};

/// How long a delete waits for a CLI that is exiting to release the session's lock.
const LOCK_TIMEOUT: Duration = Duration::from_secs(2);

/// Gives the session a title, as `/rename` does.
pub fn rename_session(session_id: &str, title: &str, options: &HistoryOptions) -> Result<()> {
    let title = check_label("title", title)?;
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    append(&session, &title_line(session_id, title))?;
    // The CLI falls back on this file when the title is no longer near the transcript's end.
    let path = session.side_folder().join("custom-title.json");
    files::replace(&path, json!({"customTitle": title}).to_string().as_bytes())
        .map_err(|cause| failed("write", &path, &cause))?;
    store.save(&session)
}

/// Sets the session's one tag, or clears it.
pub fn tag_session(session_id: &str, tag: Option<&str>, options: &HistoryOptions) -> Result<()> {
    let tag = tag.map(|tag| check_label("tag", tag)).transpose()?.unwrap_or_default();
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let session = store.session(session_id)?;
    append(&session, &entry_line("tag", &[("tag", tag), ("sessionId", session_id)]))?;
    store.save(&session)
}

/// Copies one branch of the session, with its spilled output, to a new session that can be resumed.
pub fn fork_session(session_id: &str, options: &ForkSessionOptions) -> Result<SessionInfo> {
    let title = options.title.as_deref().map(|title| check_label("title", title)).transpose()?;
    let store = Store::new(options.config_dir.as_deref(), options.session_store.as_ref())?;
    let origin = store.session(session_id)?;
    let title = match title {
        Some(title) => title.into(),
        None => format!("{} (fork)", describe(&store, &origin)?.title).trim().to_owned(),
    };
    let transcript = origin.open()?;
    let mut damage = FileProblems::default();
    let nodes = index(&transcript, 0..transcript.length, &mut damage);
    let tree = Tree::new(own_nodes(&nodes));
    let mut branch = match &options.up_to {
        Some(uuid) => {
            tree.up_to(Key::of(uuid)).ok_or_else(|| no_such_message("up_to", session_id, uuid))?.nodes
        }
        None => tree.live(true).nodes,
    };
    if branch.is_empty() {
        return Err(Error::invalid("session_id", format!("session {session_id} has no messages to fork")));
    }
    branch.extend(nodes.iter().filter(|node| node.r#type == Type::Record));
    branch.sort_by_key(|node| node.place.offset);

    let mut fork = origin.clone();
    fork.id = uuid::Uuid::new_v4().to_string();
    fork.path.set_file_name(format!("{}.jsonl", fork.id));
    let written = copy_spills(&store, &origin, &fork)
        .and_then(|()| write_fork(&transcript, &branch, &origin, &fork, &title));
    if let Err(cause) = written {
        let _ = fs::remove_dir_all(fork.side_folder());
        return Err(failed("write", &fork.path, &cause));
    }
    store.save(&fork)?;
    Ok(SessionInfo { problems: transcript.report(damage), ..describe(&store, &store.session(&fork.id)?)? })
}

/// Deletes the session's transcript, its subagents and its spilled output. If both `session_store` and `config_dir` are
/// set, it deletes the session from both. It fails with `SessionBusy` while a handle is running a process on the local
/// copy.
pub fn delete_session(session_id: &str, options: &HistoryOptions) -> Result<()> {
    let config_dir = options.config_dir.as_deref();
    let Some(session_store) = &options.session_store else { return delete_local(session_id, config_dir) };
    check_id(session_id)?;
    let had_copy = match config_dir.map(|directory| delete_local(session_id, Some(directory))) {
        None | Some(Err(Error::SessionNotFound(_))) => false,
        Some(deleted) => deleted.map(|()| true)?,
    };
    match Log::new(session_store, session_id).delete() {
        Err(Error::SessionNotFound(_)) if had_copy => Ok(()),
        deleted => deleted,
    }
}

fn delete_local(session_id: &str, config_dir: Option<&Path>) -> Result<()> {
    let store = Store::new(config_dir, None)?;
    let copies = store.copies(session_id)?;
    let _lock = lock_with_retries(&store, session_id)?;
    for session in copies {
        let flat = store.flat_agents(session.folder(), &mut Vec::new());
        let flat = flat.into_iter().filter(|agent| agent.owner().as_deref() == Some(session_id));
        // The transcript is deleted last, so that an interrupted delete can be repeated.
        let extras = flat.map(|agent| agent.path).chain(unstored_copies(&session));
        for path in extras.chain([session.side_folder(), session.path.clone()]) {
            if let Err(cause) = remove_file_or_folder(&path)
                && cause.kind() != io::ErrorKind::NotFound
            {
                return Err(failed("delete", &path, &cause));
            }
        }
    }
    Ok(())
}

fn remove_file_or_folder(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
}

/// The backups made when a session store's version replaced the local one, and the temporary files of a killed load.
fn unstored_copies(session: &StoredFile) -> Vec<PathBuf> {
    let prefixes = [format!("{}.jsonl.unstored-", session.id), format!(".{}.", session.id)];
    let is_copy = |name: &str| prefixes.iter().any(|prefix| name.starts_with(prefix));
    let entries = fs::read_dir(session.folder()).into_iter().flatten().flatten();
    entries.filter(|entry| is_copy(&entry.file_name().to_string_lossy())).map(|entry| entry.path()).collect()
}

/// Takes the session's lock, with retries. A CLI that has just answered its last prompt still holds the lock, and
/// writes to the transcript as it exits.
fn lock_with_retries(store: &Store, session_id: &str) -> Result<SessionLock> {
    let deadline = Instant::now() + LOCK_TIMEOUT;
    loop {
        match SessionLock::try_acquire(Some(&store.config_dir), session_id) {
            Err(_) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(10)),
            outcome => return outcome,
        }
    }
}

/// Trims and checks a title or a tag. Control characters are refused, because the CLI prints these in a terminal.
pub(super) fn check_label<'a>(field: &str, text: &'a str) -> Result<&'a str> {
    match text.trim() {
        "" => Err(Error::invalid(field, "it is empty")),
        text if text.contains(char::is_control) => {
            Err(Error::invalid(field, "it must be one line of plain text"))
        }
        text => Ok(text),
    }
}

pub(super) fn title_line(session_id: &str, title: &str) -> String {
    entry_line("custom-title", &[("customTitle", title), ("sessionId", session_id)])
}

/// Builds the line as text, so that `type` comes first as in the CLI's own lines. A `Value` may sort its keys.
fn entry_line(kind: &str, fields: &[(&str, &str)]) -> String {
    let mut line = format!(r#"{{"type":{}"#, json!(kind));
    for (key, value) in fields {
        line += &format!(",{}:{}", json!(key), json!(value));
    }
    line + "}\n"
}

fn append(session: &StoredFile, line: &str) -> Result<()> {
    files::append_lines(&session.path, line.as_bytes())
        .map_err(|cause| failed("write", &session.path, &cause))
}

fn copy_spills(store: &Store, origin: &StoredFile, fork: &StoredFile) -> io::Result<()> {
    let folder = fork.side_folder().join("tool-results");
    for spill in store.side_entries(&origin.side_folder().join("tool-results"), &mut Vec::new()) {
        if spill.file_type()?.is_file() {
            files::create_folder(&folder)?;
            fs::copy(spill.path(), folder.join(spill.file_name()))?;
        }
    }
    Ok(())
}

fn write_fork(
    transcript: &Transcript,
    nodes: &[&Node],
    origin: &StoredFile,
    fork: &StoredFile,
    title: &str,
) -> io::Result<()> {
    let mut out = BufWriter::new(NamedTempFile::new_in(fork.folder())?);
    // The title is written twice. The first line has the time, which tells a fork from its origin. The last line is
    // where the CLI looks for it.
    let now = super::period::iso(jiff::Timestamp::now().as_millisecond());
    let fields = [("customTitle", title), ("sessionId", &fork.id), ("timestamp", &now)];
    out.write_all(entry_line("custom-title", &fields).as_bytes())?;
    let mut rereader = EntryReader::default();
    for node in nodes {
        let entry = rereader
            .entry(transcript, node.place)
            .filter(|entry| entry.public_uuid().map(Key::from) == node.public_id);
        let entry = entry.ok_or_else(|| io::Error::other("the origin changed while it was copied"))?;
        // Other bookkeeping, such as the running cost, belongs only to the origin.
        if node.r#type != Type::Record || matches!(entry.kind, "content-replacement" | "relocated") {
            writeln!(out, "{}", line_for_fork(&entry, &origin.id, &fork.id))?;
        }
    }
    out.write_all(title_line(&fork.id, title).as_bytes())?;
    let file = out.into_inner()?;
    files::sync(file.as_file())?;
    file.persist_noclobber(&fork.path).map(drop).map_err(io::Error::from)
}

/// Rewrites a line for the fork's session id. As in the CLI's own forks, the uuid is kept, so references stay valid.
fn line_for_fork(entry: &Entry, origin_id: &str, fork_id: &str) -> String {
    let mut line = entry.raw.to_owned();
    if let Some(old) = entry.session_id.map(Text::plain) {
        let start = old.as_ptr().addr() - entry.raw.as_ptr().addr();
        line.replace_range(start..start + old.len(), fork_id);
    }
    // The model reads spilled output by its path, and the fork has copies of its own.
    for folder in ["/tool-results", r"\\tool-results"] {
        if line.contains(folder) {
            line = line.replace(&format!("{origin_id}{folder}"), &format!("{fork_id}{folder}"));
        }
    }
    if let Some(uuid) = entry.uuid.filter(|_| !entry.is_forked) {
        line.pop();
        line += &format!(r#","forkedFrom":{{"sessionId":"{origin_id}","messageUuid":{}}}}}"#, uuid.json());
    }
    line
}

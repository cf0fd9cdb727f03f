//! Writes transcripts in the CLI's form. Entries have readable names for uuids.

use std::{
    fs,
    io::Write,
    path::{Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

use serde_json::{Value, json};
use tempfile::TempDir;
use towline::{
    Error, HistoryOptions, HistoryProblem, HistoryProblemKind, HistoryView, ListSessionsOptions, Listing,
    Result, SessionMessage, SessionMessagesOptions, history,
};

pub const ID: &str = "00000000-0000-4000-8000-000000000001";
pub const FOLDER: &str = "-work-app";

pub fn id(number: u32) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

pub struct Home(TempDir);

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A home whose one session is `ID`.
    pub fn with(entries: &[Value]) -> Self {
        let home = Self::new();
        home.session(ID, entries);
        home
    }

    pub fn dir(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.dir().join("projects").join(FOLDER).join(name)
    }

    pub fn transcript(&self) -> PathBuf {
        self.path(&format!("{ID}.jsonl"))
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(self.path("")).unwrap();
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, bytes).unwrap();
        path
    }

    pub fn session(&self, id: &str, entries: &[Value]) -> PathBuf {
        self.write(&format!("{id}.jsonl"), lines(entries))
    }

    pub fn append(&self, bytes: impl AsRef<[u8]>) {
        fs::OpenOptions::new()
            .append(true)
            .open(self.transcript())
            .unwrap()
            .write_all(bytes.as_ref())
            .unwrap();
    }

    pub fn place(&self) -> HistoryOptions {
        HistoryOptions::default().config_dir(self.dir())
    }

    pub fn listing(&self) -> ListSessionsOptions {
        ListSessionsOptions::default().config_dir(self.dir())
    }

    pub fn reading(&self) -> SessionMessagesOptions {
        SessionMessagesOptions::default().config_dir(self.dir())
    }

    pub fn read(&self, view: HistoryView) -> Listing<SessionMessage> {
        history::get_session_messages(ID, &self.reading().view(view)).unwrap()
    }

    pub fn view(&self, view: HistoryView) -> String {
        uuids(&self.read(view))
    }
}

pub fn lines(entries: &[Value]) -> String {
    entries.iter().map(|entry| format!("{entry}\n")).collect()
}

pub fn uuids(messages: &[SessionMessage]) -> String {
    messages.iter().map(|message| message.uuid.as_str()).collect::<Vec<_>>().join(" ")
}

pub fn kinds(problems: &[HistoryProblem]) -> Vec<(HistoryProblemKind, Option<u64>)> {
    problems.iter().map(|problem| (problem.kind, problem.line)).collect()
}

#[track_caller]
pub fn invalid_field<T>(outcome: Result<T>) -> String {
    match outcome.err() {
        Some(Error::Validation(failure)) => failure.field.unwrap(),
        other => panic!("expected a validation error, got {other:?}"),
    }
}

pub fn set_modified(path: &Path, seconds: u64) {
    let file = fs::File::options().write(true).open(path).unwrap();
    file.set_modified(UNIX_EPOCH + Duration::from_secs(seconds)).unwrap();
}

pub trait With {
    fn with(self, fields: Value) -> Value;
}

impl With for Value {
    fn with(mut self, fields: Value) -> Value {
        for (key, value) in fields.as_object().unwrap() {
            match &mut self[key] {
                own @ Value::Object(_) if value.is_object() => *own = own.take().with(value.clone()),
                own => *own = value.clone(),
            }
        }
        self
    }
}

/// An empty parent makes a root.
pub fn node(kind: &str, uuid: &str, parent: &str) -> Value {
    json!({
        "parentUuid": (!parent.is_empty()).then_some(parent), "isSidechain": false, "type": kind, "uuid": uuid,
        "timestamp": "2026-05-17T12:00:00.000Z", "cwd": "/work/app", "sessionId": ID, "gitBranch": "main",
    })
}

pub fn user(uuid: &str, parent: &str, content: impl Into<Value>) -> Value {
    node("user", uuid, parent).with(json!({"message": {"role": "user", "content": content.into()}}))
}

pub fn prompt(uuid: &str, parent: &str) -> Value {
    user(uuid, parent, format!("prompt {uuid}"))
}

pub fn block(uuid: &str, parent: &str, message_id: &str, block: Value) -> Value {
    node("assistant", uuid, parent).with(json!({"requestId": format!("req_{message_id}"), "message": {
        "id": message_id, "type": "message", "role": "assistant", "model": "sonnet", "content": [block],
        "usage": {"input_tokens": 1, "output_tokens": 10, "cache_creation_input_tokens": 100, "cache_read_input_tokens": 1000},
    }}))
}

pub fn reply(uuid: &str, parent: &str) -> Value {
    block(uuid, parent, &format!("msg_{uuid}"), json!({"type": "text", "text": format!("reply {uuid}")}))
}

/// The call's id is `toolu_` and the uuid.
pub fn call(uuid: &str, parent: &str, message_id: &str, name: &str, input: Value) -> Value {
    block(
        uuid,
        parent,
        message_id,
        json!({"type": "tool_use", "id": format!("toolu_{uuid}"), "name": name, "input": input}),
    )
}

pub fn result(uuid: &str, call: &str, content: impl Into<Value>) -> Value {
    user(
        uuid,
        call,
        json!([{"tool_use_id": format!("toolu_{call}"), "type": "tool_result", "content": content.into()}]),
    )
}

/// A boundary, and the summary `name` below it.
pub fn compaction(name: &str, tip: &str, kept: &[&str]) -> [Value; 2] {
    let boundary = format!("{name}-boundary");
    let metadata = match kept {
        [] => json!({"trigger": "auto"}),
        _ => json!({"trigger": "auto", "preservedMessages": {"anchorUuid": name, "uuids": kept}}),
    };
    [
        node("system", &boundary, "").with(
            json!({"subtype": "compact_boundary", "logicalParentUuid": tip, "compactMetadata": metadata}),
        ),
        user(name, &boundary, "A summary.").with(json!({"isCompactSummary": true})),
    ]
}

/// Turns of about 20 KB each that follow `parent`. The last entry is `{name}{count}`.
pub fn long_stretch(name: &str, parent: &str, count: usize) -> Vec<Value> {
    let uuid = |number| if number == 0 { parent.to_owned() } else { format!("{name}{number}") };
    (1..=count).map(|number| user(&uuid(number), &uuid(number - 1), "filler ".repeat(3000))).collect()
}

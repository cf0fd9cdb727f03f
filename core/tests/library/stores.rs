//! Conversations that move between machines through a session store. Each lab is a machine with a home of its own.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::support::*;

/// A directory store that can be made to fail or to wait.
#[derive(Clone)]
pub struct Shared {
    store: DirectoryStore,
    pub is_down: Arc<AtomicBool>,
    /// Creates wait while a test holds this.
    pub gate: Arc<tokio::sync::RwLock<()>>,
    folder: Arc<tempfile::TempDir>,
}

impl Shared {
    pub fn new() -> Self {
        let folder = Arc::new(tempfile::tempdir().unwrap());
        let store = DirectoryStore::new(folder.path()).unwrap();
        Self { store, is_down: Arc::default(), gate: Arc::default(), folder }
    }

    /// The same store, as a machine sees it that can be cut off alone.
    pub fn with_own_switches(&self) -> Self {
        Self { is_down: Arc::default(), gate: Arc::default(), ..self.clone() }
    }

    pub fn path(&self) -> &std::path::Path {
        self.folder.path()
    }

    /// After the script, each reply lists the prompts that the model was sent.
    pub fn machine(&self, script: &[Value]) -> Lab {
        let script: Vec<_> = script.iter().cloned().chain([always("{history} > {prompt}")]).collect();
        Lab::with(script.into(), Options::new().session_store(self.clone()).allowed_tools(["Bash"]))
    }

    pub fn place(&self) -> HistoryOptions {
        HistoryOptions::default().session_store(self.store.clone())
    }

    pub fn texts(&self, id: &str) -> String {
        let options = SessionMessagesOptions::default().session_store(self.store.clone());
        let messages = history::get_session_messages(id, &options.include_subagents(true)).unwrap();
        messages.iter().map(SessionMessage::text).collect::<Vec<_>>().join("\n")
    }
}

impl SessionStore for Shared {
    async fn create(&self, key: &str, value: &str) -> Result<bool, CallbackError> {
        drop(self.gate.read().await);
        if self.is_down.load(Ordering::SeqCst) {
            return Err("the disk is full".into());
        }
        self.store.create(key, value).await
    }

    async fn read(&self, key: &str) -> Result<Option<String>, CallbackError> {
        self.store.read(key).await
    }

    async fn list(&self, prefix: &str) -> Result<Vec<String>, CallbackError> {
        self.store.list(prefix).await
    }

    async fn delete(&self, key: &str) -> Result<(), CallbackError> {
        self.store.delete(key).await
    }
}

pub fn resume(id: &str) -> Options {
    Options::new().resume(id)
}

/// The prompts that a reply lists, of those that the tests use.
pub fn heard(result: &QueryResult) -> String {
    let words = result.text.split(|c: char| !c.is_ascii_alphabetic());
    words.filter(|word| word.starts_with("Say")).map(|word| &word[3..]).collect()
}

pub fn transcript(lab: &Lab, id: &str) -> std::path::PathBuf {
    let pattern = lab.model.config_dir().join(format!("projects/*/{id}.jsonl"));
    glob::glob(pattern.to_str().unwrap()).unwrap().next().unwrap().unwrap()
}

pub fn set_aside(lab: &Lab) -> Vec<String> {
    let pattern = lab.model.home().join(".claude/projects/*/*.unstored-*");
    let paths = glob::glob(pattern.to_str().unwrap()).unwrap();
    paths.map(|path| std::fs::read_to_string(path.unwrap()).unwrap()).collect()
}

#[tokio::test(flavor = "multi_thread")]
async fn a_local_copy_that_was_removed_or_cut_between_turns_is_restored() {
    let shared = Shared::new();
    let here = shared.machine(&[]);
    let session = here.claude.session();
    let id = session.query("SayA").await.unwrap().session_id;
    let transcript = transcript(&here, &id);

    std::fs::remove_file(&transcript).unwrap();
    session.query("SayB").await.unwrap();
    std::fs::File::options().write(true).open(&transcript).unwrap().set_len(100).unwrap();
    session.query("SayC").await.unwrap();

    let there = shared.machine(&[]);
    assert_eq!(heard(&there.claude.query_with("SayD", resume(&id)).await.unwrap()), "ABCD");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_conversation_goes_back_and_forth_with_its_cost() {
    let shared = Shared::new();
    let (here, there) = (shared.machine(&[]), shared.machine(&[]));
    let open = here.claude.session();
    let first = open.query("SayA").await.unwrap();
    let id = &first.session_id;
    assert_contains(shared.texts(id), &first.text);

    let second = there.claude.query_with("SayB", resume(id)).await.unwrap();
    let third = open.query("SayC").await.unwrap();
    let fourth = there.claude.query_with("SayD", resume(id)).await.unwrap();
    assert_eq!([heard(&second), heard(&third), heard(&fourth)], ["AB", "ABC", "ABCD"]);
    assert_eq!((set_aside(&here), set_aside(&there)), (vec![], vec![]));
    let typed =
        open.history(SessionMessagesOptions::default().types([SessionMessageType::User])).await.unwrap();
    assert_eq!(typed.len(), 4);

    let spent: f64 = [&first, &second, &third, &fourth].iter().map(|turn| turn.cost.unwrap()).sum();
    let usage = history::get_usage(&UsageOptions::default().session_store(shared.store.clone())).unwrap();
    for total in
        [fourth.session_cost, history::get_session_info(id, &shared.place()).unwrap().cost, usage.total.cost]
    {
        assert!(spent > 0.0 && (total.unwrap() - spent).abs() < 1e-9, "{total:?} is not {spent}");
    }

    let fork = shared.machine(&[]).claude.query_with("SayE", resume(id).fork(true)).await.unwrap();
    assert_eq!(heard(&fork), "ABCDE");
    assert_eq!(heard(&here.claude.query_with("SayF", resume(&fork.session_id)).await.unwrap()), "ABCDEF");
    assert!(!shared.texts(id).contains("SayE"));
    assert_invalid(
        shared.machine(&[]).claude.query_with("x", Options::new().session_id(id)).await,
        "session_id",
    );
}

#[tokio::test(flavor = "multi_thread")]
async fn subagents_and_spilled_output_travel_too() {
    let shared = Shared::new();
    let delegate = json!({"description": "dig", "prompt": "dig deep", "subagent_type": "general-purpose"});
    let gold = json!({"when": "dig deep", "afterTool": false, "text": "found gold"});
    let here = shared.machine(&[call("Delegate", "Agent", delegate), gold, bash("Spill", "seq 20000")]);
    let session = here.claude.session();
    let id = session.query("Delegate").await.unwrap().session_id;
    session.query("Spill").await.unwrap();

    let there = shared.machine(&[]);
    there.claude.query_with("SayA", resume(&id)).await.unwrap();
    let local = there.model.home().join(".claude");
    let agents = history::list_subagents(&id, &HistoryOptions::default().config_dir(&local)).unwrap();
    assert_eq!(agents[0].description.as_deref(), Some("dig"));
    let reading = SessionMessagesOptions::default().config_dir(&local).full_output(true);
    assert_eq!(
        history::get_subagent_messages(&id, &agents[0].agent_id, &reading).unwrap()[1].text(),
        "found gold"
    );
    let calls = history::get_tool_calls(&id, &reading).unwrap();
    assert_eq!(calls[1].result.as_ref().unwrap().text.lines().count(), 20000);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_turn_waits_for_the_store_and_fails_with_it() {
    let shared = Shared::new();
    let lab = shared.machine(&[]);
    let session = lab.claude.session();
    let held = shared.gate.write().await;
    let mut turn = session.stream("SayA");
    read_until(&mut turn, "text").await;
    let mut done = Box::pin(turn.done());
    assert!(tokio::time::timeout(Duration::from_millis(500), &mut done).await.is_err());
    shared.is_down.store(true, Ordering::SeqCst);
    drop(held);
    let error = done.await.unwrap_err();
    assert_eq!((error.kind(), error.code.as_deref()), ("History", Some("store_failed")));
    assert_eq!(std::error::Error::source(&error).unwrap().to_string(), "the disk is full");

    shared.is_down.store(false, Ordering::SeqCst);
    let id = session.query("SayB").await.unwrap().session_id;
    assert_eq!(heard(&shared.machine(&[]).claude.query_with("SayC", resume(&id)).await.unwrap()), "ABC");
}

#[tokio::test(flavor = "multi_thread")]
async fn interrupted_turns_and_those_that_claude_starts_are_stored() {
    let shared = Shared::new();
    let wait = json!({"command": "sleep 0.3", "run_in_background": true});
    let noticed = json!({"when": "task-notification", "text": "it has ended"});
    let lab = shared.machine(&[call("start", "Bash", wait), noticed, slow()]);
    let mut chat = lab.claude.chat();
    let id = chat.send("start").await.unwrap().session_id;
    while next(&mut chat, "result").await["text"] != "it has ended" {}
    assert_contains(shared.texts(&id), "it has ended");

    let turn = chat.send("count to three");
    read_until(&mut chat, "text").await;
    turn.interrupt();
    assert!(turn.await.unwrap().interrupted);
    assert_contains(shared.texts(&id), "count to three");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_title_does_not_disturb_a_session_and_a_deletion_ends_the_conversation() {
    let shared = Shared::new();
    let lab = shared.machine(&[]);
    let session = lab.claude.session();
    let id = session.query("SayA").await.unwrap().session_id;
    history::tag_session(&id, Some("keep"), &shared.place()).unwrap();
    session.query("SayB").await.unwrap();
    history::rename_session(&id, "Knots", &shared.place()).unwrap();
    assert_eq!(heard(&shared.machine(&[]).claude.query_with("SayC", resume(&id)).await.unwrap()), "ABC");
    let info = history::get_session_info(&id, &shared.place()).unwrap();
    assert_eq!((info.title.as_str(), info.tag.as_deref()), ("Knots", Some("keep")));

    history::delete_session(&id, &shared.place()).unwrap();
    assert_eq!(session.query("SayD").await.unwrap_err().kind(), "SessionNotFound");
    assert!(!history::session_exists(&id, &shared.place()).unwrap());
}

#[tokio::test(flavor = "multi_thread")]
async fn what_cannot_be_stored_is_refused() {
    let shared = Shared::new();
    let lab = shared.machine(&[]);
    for (options, field) in [
        (Options::new().no_session_persistence(true), "session_store"),
        (Options::new().command_prefix(["env"]), "session_store"),
        (Options::new().continue_session(true), "continue_session"),
        (resume("by name"), "resume"),
    ] {
        assert_invalid(lab.claude.query_with("x", options).await, field);
    }
    assert_invalid(
        lab.claude.session().query_with("x", Options::new().session_store(shared)).await,
        "session_store",
    );
    let unknown = lab.claude.query_with("x", resume("00000000-0000-4000-8000-000000000001")).await;
    assert_eq!(unknown.unwrap_err().kind(), "SessionNotFound");
}

#[cfg(unix)]
#[tokio::test(flavor = "multi_thread")]
async fn a_session_is_loaded_into_a_project_folder_that_is_a_link() {
    let shared = Shared::new();
    let lab = shared.machine(&[]);
    let id = lab.claude.query("SayA").await.unwrap().session_id;
    shared.machine(&[]).claude.query_with("SayB", resume(&id)).await.unwrap();
    let mut projects = std::fs::read_dir(lab.model.config_dir().join("projects")).unwrap();
    let folder = projects.next().unwrap().unwrap().path();
    std::fs::rename(&folder, lab.path("disk")).unwrap();
    std::os::unix::fs::symlink(lab.path("disk"), &folder).unwrap();
    assert_contains(lab.claude.query_with("SayC", resume(&id)).await.unwrap().text, "SayB");
    assert_contains(shared.texts(&id), "SayC");
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_is_loaded_where_the_cli_would_have_put_it() {
    let shared = Shared::new();
    let id = shared.machine(&[]).claude.query("SayA").await.unwrap().session_id;
    let lab = shared.machine(&[]);
    let deep =
        Options::new().cwd(lab.write(&format!("é😀/{}/file", "long".repeat(55)), "").parent().unwrap());
    lab.claude.query_with("SayB", resume(&id).merged(&deep)).await.unwrap();
    lab.claude.query_with("another", deep).await.unwrap();
    assert_eq!(std::fs::read_dir(lab.model.home().join(".claude/projects")).unwrap().count(), 1);
}

#[tokio::test(flavor = "multi_thread")]
async fn a_session_that_moves_into_a_worktree_is_still_stored() {
    let shared = Shared::new();
    let lab = shared.machine(&[call("Move", "EnterWorktree", json!({"name": "side"})), report()]);
    let commit = "git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m first";
    let made = std::process::Command::new("sh").args(["-c", commit]).current_dir(lab.model.cwd()).status();
    assert!(made.unwrap().success());
    let session = lab.claude.session_with(Options::new().allowed_tools(["EnterWorktree"]));
    let id = session.query("SayA").await.unwrap().session_id;
    assert_contains(session.query("Move").await.unwrap().text, "worktrees/side");
    session.query("SayB").await.unwrap();
    assert_eq!(heard(&shared.machine(&[]).claude.query_with("SayC", resume(&id)).await.unwrap()), "ABC");
}

#[tokio::test(flavor = "multi_thread")]
async fn imported_messages_reach_the_model_with_their_roles() {
    let shared = Shared::new();
    let messages = [
        ImportedMessage::assistant("Welcome"),
        ImportedMessage::user("/clear @SayA"),
        ImportedMessage::assistant(vec![object(json!({"type": "text", "text": "Noted"}))]),
    ];
    let without_store = Lab::new(json!([always("ok")]));
    let places = [
        ImportMessagesOptions::default().config_dir(without_store.model.config_dir()),
        ImportMessagesOptions::default().session_store(shared.clone()),
    ];
    for (lab, place) in [without_store, shared.machine(&[])].into_iter().zip(places) {
        let place = place.cwd(lab.model.cwd()).session_key("ticket").title("Old ticket");
        let info = history::import_messages(&messages, &place).unwrap();
        let result = lab.claude.query_with("SayB", Options::new().session_key("ticket")).await.unwrap();
        assert_eq!((&*info.title, &info.session_id), ("Old ticket", &result.session_id));
        let sent = lab.last_request().body["messages"].as_array().unwrap().clone();
        let spoken = sent.iter().filter(|message| message["role"] != "system");
        let spoken: Vec<_> =
            spoken.map(|message| format!("{} {}", message["role"], message["content"])).collect();
        let expected =
            [("assistant", "Welcome"), ("user", "/clear @SayA"), ("assistant", "Noted"), ("user", "SayB")];
        assert_eq!(spoken.len(), expected.len());
        for (message, (role, text)) in spoken.iter().zip(expected) {
            assert!(message[1..].starts_with(role) && message.contains(text), "{message}");
        }
        assert_invalid(history::import_messages(&messages, &place), "session_key");
    }

    let place = ImportMessagesOptions::default().session_store(shared.clone());
    assert_invalid(history::import_messages(&[], &place), "messages");
    let call = vec![object(json!({"type": "tool_use"}))];
    for bad in [ImportedMessage::user(" "), ImportedMessage::assistant(call)] {
        assert_invalid(history::import_messages(&[messages[1].clone(), bad], &place), "messages[1].content");
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_store_in_format_1_opens_whole_goes_on_and_is_deleted_whole() {
    let shared = Shared::new();
    copy_directory(&fixture("store-format-1/store"), shared.path());
    let sessions =
        history::list_sessions(&ListSessionsOptions::default().session_store(shared.clone())).unwrap();
    assert_eq!((sessions.len(), sessions.problems.len()), (2, 0));
    let info = sessions.iter().find(|session| session.title == "Knots").unwrap();
    let id = &info.session_id;
    assert_eq!(info.tag.as_deref(), Some("keep"));
    assert_contains(shared.texts(id), "found gold");
    let whole = SessionMessagesOptions::default().session_store(shared.clone()).full_output(true);
    assert_eq!(
        history::get_tool_calls(id, &whole).unwrap()[1].result.as_ref().unwrap().text.lines().count(),
        7000
    );

    let lab = shared.machine(&[]);
    let next = lab.claude.query_with("SayC", resume(id)).await.unwrap();
    assert!((next.session_cost.unwrap() - info.cost.unwrap() - next.cost.unwrap()).abs() < 1e-9);
    assert_eq!(heard(&shared.machine(&[]).claude.query_with("SayD", resume(id)).await.unwrap()), "ABCD");

    assert!(!shared.list("temporal/").await.unwrap().is_empty());
    lab.claude.close().await.unwrap();
    let unfinished = shared.path().join(format!("sessions/{id}/.tmpKilled"));
    std::fs::write(&unfinished, "SayE").unwrap();
    history::delete_session(id, &shared.place().config_dir(lab.model.config_dir())).unwrap();
    assert!(
        !history::session_exists(id, &HistoryOptions::default().config_dir(lab.model.config_dir())).unwrap()
    );
    for session in sessions.iter().filter(|session| session.session_id != *id) {
        history::delete_session(&session.session_id, &shared.place()).unwrap();
    }
    assert!(shared.list("temporal/").await.unwrap().is_empty() && !unfinished.exists());
    for key in shared.list("sessions/").await.unwrap() {
        assert!(!shared.read(&key).await.unwrap().unwrap().contains("Say"), "{key}");
    }
}

fn copy_directory(from: &std::path::Path, to: &std::path::Path) {
    std::fs::create_dir_all(to).unwrap();
    for entry in std::fs::read_dir(from).unwrap().map(Result::unwrap) {
        if entry.path().is_dir() {
            copy_directory(&entry.path(), &to.join(entry.file_name()));
        } else {
            std::fs::copy(entry.path(), to.join(entry.file_name())).unwrap();
        }
    }
}

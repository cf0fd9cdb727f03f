#[cfg_attr(unix, path = "processes/unix.rs")]
#[cfg_attr(windows, path = "processes/windows.rs")]
pub mod processes;

use std::{
    path::{Path, PathBuf},
    sync::LazyLock,
};

pub use std::{sync::Arc, time::Duration};

pub use futures_util::{Stream, StreamExt};
pub use parking_lot::Mutex;
pub use serde_json::{Value, json};
pub use towline::{testing::ScriptedModel, *};

pub use self::processes::program;

/// Generous, because it is only ever used up by a failing test.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn repository() -> &'static Path {
    // Under Wine, the path that Cargo gave on Linux lacks its drive.
    static CORE: LazyLock<PathBuf> =
        LazyLock::new(|| std::path::absolute(env!("CARGO_MANIFEST_DIR")).unwrap());
    CORE.parent().unwrap()
}

pub fn cli() -> PathBuf {
    std::env::var_os("CLAUDE_CLI").expect("set CLAUDE_CLI to what tools/install-cli prints").into()
}

pub fn oldest_cli() -> PathBuf {
    // The installer is a shell script, so `tests/windows` has run it already.
    if cfg!(windows) {
        return cli().with_file_name("oldest-claude.exe");
    }
    let installer = std::process::Command::new(repository().join("tools/install-cli")).arg("oldest").output();
    String::from_utf8(installer.unwrap().stdout).unwrap().trim().into()
}

/// Whether this is a run of `tools/test-other-cli oldest`.
pub fn runs_oldest() -> bool {
    cli() == oldest_cli()
}

/// All that Towline has logged in this process. It also goes to the file that TOWLINE_TEST_LOG names.
pub static LOG: Mutex<Vec<u8>> = Mutex::new(Vec::new());

struct Log;

impl std::io::Write for Log {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        if let Some(path) = std::env::var_os("TOWLINE_TEST_LOG") {
            std::fs::File::options().create(true).append(true).open(path)?.write_all(bytes)?;
        }
        LOG.lock().write(bytes)
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

/// The names of the current `tracing` span and of its ancestors.
pub fn current_spans() -> Vec<&'static str> {
    use tracing_subscriber::registry::{LookupSpan, Registry};
    let names = tracing::Span::current().with_subscriber(|(id, subscriber)| {
        let span = subscriber.downcast_ref::<Registry>().unwrap().span(id).unwrap();
        span.scope().map(|span| span.name()).collect()
    });
    names.unwrap_or_default()
}

/// A scripted model and a client that is sealed in with it.
pub struct Lab {
    pub claude: Claude,
    pub options: Options,
    pub model: ScriptedModel,
}

impl Lab {
    pub fn new(script: Value) -> Self {
        Self::with(script, Options::new())
    }

    pub fn with(script: Value, options: Options) -> Self {
        static LOGGING: std::sync::Once = std::sync::Once::new();
        LOGGING.call_once(|| tracing_subscriber::fmt().with_writer(|| Log).init());
        let model = ScriptedModel::start(serde_json::from_value::<Vec<Reply>>(script).unwrap()).unwrap();
        let options = model.options().executable(cli()).merged(&options);
        Self { claude: Claude::new(options.clone()).unwrap(), options, model }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.model.cwd().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    pub fn last_request(&self) -> ModelRequest {
        self.model.requests().pop().unwrap()
    }

    /// The ids and command lines of all processes that have this lab's home.
    pub fn processes(&self) -> Vec<(i32, String)> {
        processes::with_home(self.model.home())
    }

    /// The CLIs among them. One that is just starting a child of its own would appear twice.
    pub fn clis(&self) -> Vec<(i32, String)> {
        let mut found = self.processes();
        found.retain(|(pid, line)| line.contains("--input-format") && processes::is_own_child(*pid));
        found
    }

    /// Kills the CLIs, and waits until Towline has reaped them.
    pub async fn kill_clis(&self) {
        for (pid, _) in self.clis() {
            processes::kill(pid);
            eventually("it was reaped", || !processes::exists(pid)).await;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }

    pub fn runs(&self, command: &str) -> bool {
        self.processes().iter().any(|(_, line)| line.starts_with(command))
    }

    /// Makes the client's CLI a script that notes each start. Returns a way to count them.
    pub fn counting_starts(mut self) -> (Self, impl Fn() -> usize) {
        let log = self.model.home().join("starts");
        let script = program(
            &self.model.home().join("claude"),
            &format!("echo >> '{}'; exec '{}' \"$@\"", log.display(), cli().display()),
        );
        self.options.executable = Some(script);
        self.claude = Claude::new(self.options.clone()).unwrap();
        (self, move || std::fs::read(&log).unwrap_or_default().len())
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // The processes must be gone before their home is deleted.
        let closing = self.claude.close();
        let wait = || tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(closing);
        std::thread::scope(|scope| drop(scope.spawn(wait)));
    }
}

pub fn kind(event: &Event) -> String {
    json!(event)["type"].as_str().unwrap().into()
}

pub fn streamed_text(events: &[Event]) -> String {
    events
        .iter()
        .filter_map(|event| if let Event::Text(piece) = event { Some(&*piece.text) } else { None })
        .collect()
}

pub fn fixture(name: &str) -> PathBuf {
    // Windows cannot start a script, so `tests/windows` puts a program of its name on PATH.
    if cfg!(windows)
        && let Some(program) = name.strip_suffix(".py")
    {
        return which::which(program).unwrap();
    }
    repository().join("tests/fixtures").join(name)
}

pub fn options(value: Value) -> Options {
    serde_json::from_value::<Option<Options>>(value).unwrap().unwrap_or_default()
}

pub fn object(value: Value) -> JsonObject {
    serde_json::from_value(value).unwrap()
}

/// A reply that calls one tool when the prompt holds `when`.
pub fn call(when: &str, tool: &str, input: Value) -> Value {
    json!({"when": when, "afterTool": false, "repeat": true, "tools": [{"name": tool, "input": input}]})
}

pub fn bash(when: &str, command: &str) -> Value {
    call(when, "Bash", json!({"command": command}))
}

/// A reply that repeats what the tools returned.
pub fn report() -> Value {
    json!({"afterTool": true, "repeat": true, "text": "{result}"})
}

pub fn always(text: &str) -> Value {
    json!({"repeat": true, "text": text})
}

/// Replies that list the earlier prompts. `first` has none, and an older CLI would not take an empty reply.
pub fn recalling(first: &str) -> Value {
    json!([{"when": first, "repeat": true, "text": "Noted."}, always("{history}")])
}

/// A reply to `count` that gives its first word and then takes its time.
pub fn slow() -> Value {
    json!({"when": "count", "repeat": true, "text": "one two three", "wordDelayMs": 120_000})
}

pub async fn eventually(what: &str, condition: impl Fn() -> bool) {
    let deadline = std::time::Instant::now() + PATIENCE;
    while !condition() {
        assert!(std::time::Instant::now() < deadline, "it never happened that {what}");
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
}

pub async fn events(turn: StreamHandle) -> Vec<Event> {
    turn.map(Result::unwrap).collect().await
}

/// Reads up to and including the first event of a kind.
pub async fn read_until(
    events: &mut (impl Stream<Item = impl Into<Read>> + Unpin),
    wanted: &str,
) -> Vec<Event> {
    let mut seen = Vec::new();
    while seen.last().is_none_or(|event| kind(event) != wanted) {
        let next = tokio::time::timeout(PATIENCE, events.next()).await.ok().flatten();
        seen.push(next.unwrap_or_else(|| panic!("no {wanted} came after {seen:?}")).into().0);
    }
    seen
}

pub struct Read(Event);

impl From<Event> for Read {
    fn from(event: Event) -> Self {
        Self(event)
    }
}

impl From<Result<Event>> for Read {
    fn from(event: Result<Event>) -> Self {
        Self(event.unwrap())
    }
}

/// The first event of a kind, as JSON.
pub async fn next(events: &mut (impl Stream<Item = impl Into<Read>> + Unpin), wanted: &str) -> Value {
    json!(read_until(events, wanted).await.pop())
}

#[track_caller]
pub fn assert_invalid<T: std::fmt::Debug>(outcome: Result<T>, field: &str) {
    let error = outcome.unwrap_err();
    assert_eq!((error.kind(), error.field.as_deref()), ("Validation", Some(field)), "{error}");
}

#[track_caller]
pub fn assert_contains(text: impl ToString, part: &str) {
    assert!(text.to_string().contains(part), "{part:?} is not in {:?}", text.to_string());
}

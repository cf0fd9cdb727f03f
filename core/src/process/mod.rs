//! Starting the CLI, reading its lines, and ending it with all that it started.

mod lines;
mod local;
mod prefixed;
mod relay;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::{collections::VecDeque, pin::Pin, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::{
    io::{AsyncRead, AsyncReadExt, AsyncWrite},
    process::{ChildStderr, ChildStdout},
    sync::oneshot,
    task::JoinHandle,
};
use tokio_util::{sync::DropGuard, task::AbortOnDropHandle};

#[cfg(unix)]
use self::unix as system;
#[cfg(all(unix, feature = "terminal"))]
pub(crate) use self::unix::pty;
#[cfg(windows)]
use self::windows as system;
pub(crate) use self::{lines::Lines, relay::Relay, system::Tree};
use crate::{
    launch::Launch,
    types::{Error, Options, Result, SpawnExit},
};

pub(crate) type Input = Pin<Box<dyn AsyncWrite + Send>>;
pub(crate) type Output = Pin<Box<dyn AsyncRead + Send>>;

/// The shell script that finds and ends what a CLI started, here or behind a command prefix.
const TREE_SCRIPT: &str = include_str!("unix/tree.sh");

/// How many bytes of standard error are kept for an error message.
const STDERR_TAIL: usize = 8 << 10;

/// A running CLI, however it was started.
pub(crate) struct Process {
    pub input: Input,
    pub output: Output,
    pub stderr: StderrTail,
    pub exit: oneshot::Receiver<SpawnExit>,
    /// Dropping this ends the process.
    pub owner: DropGuard,
    /// Finishes once the process and all its descendants have ended.
    pub cleanup: JoinHandle<()>,
    /// Absent if signals cannot reach the CLI, as behind a command prefix or a custom spawn.
    pub tree: Option<Arc<Tree>>,
}

/// A process that the system has just started, which nothing supervises yet.
struct Started {
    child: system::Child,
    input: Input,
    output: ChildStdout,
    stderr: ChildStderr,
    tree: Tree,
}

/// What a process is started for.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Purpose {
    /// Its input stays open for as long as the host needs it.
    Conversation,
    /// It goes on after the end of its input.
    Subcommand,
}

impl Process {
    /// `private_file` is deleted when the process has ended.
    pub async fn start(
        launch: &Launch,
        args: Vec<String>,
        options: &Options,
        private_file: Option<tempfile::TempPath>,
        purpose: Purpose,
    ) -> Result<Self> {
        match (&options.spawn, &launch.prefix) {
            #[cfg(unix)]
            (Some(spawn), _) => unix::custom::start(launch, args, spawn, options).await,
            #[cfg(windows)]
            (Some(_), _) => {
                Err(Error::invalid("spawn", "is not supported on Windows. Use `command_prefix`."))
            }
            (None, Some(prefix)) => prefixed::start(launch, args, prefix, options, purpose).await,
            (None, None) => local::start(&launch.executable, &args, launch, private_file, Duration::ZERO),
        }
    }
}

/// The end of a process's standard error, which is drained all the time so that the process never blocks on it.
pub(crate) struct StderrTail {
    bytes: Arc<Mutex<VecDeque<u8>>>,
    reader: AbortOnDropHandle<()>,
    pub relay: Relay,
}

impl StderrTail {
    fn follow(mut source: impl AsyncRead + Send + Unpin + 'static) -> Self {
        let bytes = Arc::new(Mutex::new(VecDeque::new()));
        let kept = bytes.clone();
        let relay = Relay::default();
        let relayed = relay.clone();
        let reader = crate::system::runtime::spawn(async move {
            let mut chunk = vec![0; STDERR_TAIL];
            while let Ok(length @ 1..) = source.read(&mut chunk).await {
                relayed.push(&chunk[..length]);
                let mut kept = kept.lock();
                kept.extend(&chunk[..length]);
                let excess = kept.len().saturating_sub(STDERR_TAIL);
                kept.drain(..excess);
            }
            relayed.end();
        });
        Self { bytes, reader: AbortOnDropHandle::new(reader), relay }
    }

    /// The kept text. Call it after the process has exited.
    pub async fn text(self) -> String {
        // A grandchild may hold the pipe open.
        let _ = tokio::time::timeout(Duration::from_millis(200), self.reader).await;
        self.relay.flush().await;
        String::from_utf8_lossy(self.bytes.lock().make_contiguous()).trim().to_owned()
    }

    /// The error for a process that has exited too early.
    pub async fn explain(self, exit: SpawnExit, when: &str) -> Error {
        exit.error(self.text().await, when)
    }
}

impl SpawnExit {
    /// The error for this exit. `stderr` is the end of the process's standard error.
    pub(crate) fn error(self, stderr: String, when: &str) -> Error {
        let how = match (&self.signal, self.exit_code) {
            (Some(signal), _) => format!("was killed by {signal}"),
            (None, Some(code)) => format!("exited with code {code}"),
            (None, None) => "ended with no exit status".to_owned(),
        };
        let lines: Vec<_> = stderr.lines().collect();
        let last_lines = lines[lines.len().saturating_sub(5)..].join("\n");
        let separator = if last_lines.is_empty() { "" } else { ": " };
        Error::execution(format!("Claude Code {how} {when}{separator}{last_lines}")).with(|failure| {
            failure.exit_code = self.exit_code;
            failure.signal = self.signal;
            failure.stderr = Some(stderr);
        })
    }
}

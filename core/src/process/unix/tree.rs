//! The processes that a CLI started. Its Bash commands run in sessions of their own, so signals to its group miss them.

use std::{
    io::{PipeReader, Write},
    os::fd::{IntoRawFd, OwnedFd},
    path::{Path, PathBuf},
    process::Stdio,
    sync::atomic::{AtomicBool, AtomicI32, Ordering},
};

use nix::{
    libc,
    sys::signal::{Signal, killpg},
    unistd::{Pid, getpgid},
};
use parking_lot::Mutex;
use tokio::process::{Child, Command};

use super::{lock_limit, marker::Marker};
use crate::system::{files::create_private, runtime::PerProcess};

pub(crate) struct Tree {
    group: Pid,
    marker: Marker,
    /// A copy of the host's end of the CLI's input, until the watcher takes it.
    input: Mutex<Option<OwnedFd>>,
    has_run_tools: AtomicBool,
    /// While the CLI is kept for a resume, this file names its transcript to the watcher.
    kept_file: PathBuf,
}

impl Tree {
    /// `child` leads its own group, and has `marker` in its environment.
    pub(super) fn new(child: &Child, marker: Marker, input: Option<OwnedFd>) -> std::io::Result<Self> {
        let pid = child.id().ok_or_else(|| std::io::Error::other("the process has no id"))?;
        if let Some(limit) = marker.lock_limit {
            lock_limit::set(pid, limit);
        }
        Ok(Self {
            group: Pid::from_raw(pid.cast_signed()),
            kept_file: std::env::temp_dir().join(format!("towline-kept-{}", uuid::Uuid::new_v4())),
            marker,
            input: Mutex::new(input),
            has_run_tools: AtomicBool::new(false),
        })
    }

    pub fn pid(&self) -> i32 {
        self.group.as_raw()
    }

    /// Records that a tool has been called, and so may have left a process behind.
    pub fn note_tool(&self) {
        self.has_run_tools.store(true, Ordering::Relaxed);
    }

    /// Tells the watcher that the CLI holds no lock on this transcript any more.
    pub fn note_kept(&self, transcript: &Path) -> std::io::Result<()> {
        create_private(&self.kept_file)?.write_all(transcript.as_os_str().as_encoded_bytes())
    }

    /// Undoes `note_kept`.
    pub fn note_in_use(&self) {
        let _ = std::fs::remove_file(&self.kept_file);
    }

    /// On SIGTERM the CLI saves its state and ends its commands.
    pub(in crate::process) fn ask_to_end(&self) {
        let _ = killpg(self.group, Signal::SIGTERM);
    }

    /// Ends the CLI before it can save anything.
    pub fn kill(&self) {
        let _ = killpg(self.group, Signal::SIGKILL);
    }

    /// Starts a small shell that ends the tree if the host dies, even by SIGKILL.
    ///
    /// It holds the CLI's input open. At the end of its input the CLI would deny an open request and call the model again.
    pub(in crate::process) fn watch(&self, private_file: Option<&Path>) -> std::io::Result<Option<Child>> {
        let input = self.input.lock().take().map_or_else(Stdio::null, Stdio::from);
        let watcher = self.script("watch").args(private_file).stdin(host_pipe()?).stdout(input).spawn()?;
        // This host may be a command of another Towline. That one's sweep must not kill the watcher, which still has work to do.
        if let Some(pid) = watcher.id() {
            lock_limit::clear(pid);
        }
        Ok(Some(watcher))
    }

    /// Kills every remaining process. It runs even if no tool has, because hooks and MCP servers can leave processes too.
    pub(in crate::process) async fn sweep(&self) {
        // The search comes first, because it follows the links to parents that are still alive.
        let _ = self.script("sweep").output().await;
        let _ = killpg(self.group, Signal::SIGKILL);
        self.note_in_use();
        if let Some(file) = &self.marker.file {
            let _ = std::fs::remove_file(file);
        }
    }

    /// Whether a command has left something running that the CLI does not know of, as `nohup` does.
    pub async fn has_detached_processes(&self) -> bool {
        if !self.has_run_tools.load(Ordering::Relaxed) {
            return false;
        }
        let listing = self.script("list").output().await.map(|output| output.stdout).unwrap_or_default();
        let listing = String::from_utf8_lossy(&listing);
        let mut groups =
            listing.lines().filter_map(|pid| getpgid(Some(Pid::from_raw(pid.parse().ok()?))).ok());
        groups.any(|group| group != self.group)
    }

    /// The command that runs one action of `tree.sh`.
    fn script(&self, action: &str) -> Command {
        let search = if self.marker.is_always_visible { "environment" } else { "relation" };
        // The second search takes a few milliseconds, which a plain question should not pay for.
        let searches_limits = action == "watch" || self.has_run_tools.load(Ordering::Relaxed);
        let lock_limit = self.marker.lock_limit.filter(|_| searches_limits);
        let mut command = Command::new("/bin/sh");
        command
            .args(["-c", crate::process::TREE_SCRIPT, "towline-watcher", action, search])
            .args([&self.marker.name, &self.group.to_string()])
            .arg(lock_limit.map(|limit| limit.to_string()).unwrap_or_default())
            .arg(self.marker.file.as_deref().unwrap_or(Path::new("")))
            .arg(&self.kept_file)
            .current_dir("/")
            .env_clear()
            .env("PATH", "/usr/bin:/bin:/usr/sbin:/run/current-system/sw/bin")
            .stdin(Stdio::null())
            .stderr(Stdio::null())
            .process_group(0);
        command
    }
}

static HOST_PIPE: PerProcess<Mutex<Option<PipeReader>>> = PerProcess::new(Mutex::default);
static WRITING_END: AtomicI32 = AtomicI32::new(-1);

/// The reading end of a pipe whose writing end only the host holds. A watcher learns of the host's death when it closes.
fn host_pipe() -> std::io::Result<PipeReader> {
    extern "C" fn close_writing_end() {
        let descriptor = WRITING_END.swap(-1, Ordering::Relaxed);
        if descriptor >= 0 {
            // SAFETY: the descriptor is owned by `WRITING_END` alone, and `close` may be called after `fork`.
            unsafe { libc::close(descriptor) };
        }
    }

    let mut host_pipe = HOST_PIPE.get().lock();
    if let Some(reader) = &*host_pipe {
        return reader.try_clone();
    }
    let (reader, writer) = std::io::pipe()?;
    WRITING_END.store(writer.into_raw_fd(), Ordering::Relaxed);
    // SAFETY: the handler does nothing that is forbidden after `fork`. Without it a forked child would hide the host's death.
    unsafe { libc::pthread_atfork(None, None, Some(close_writing_end)) };
    host_pipe.insert(reader).try_clone()
}

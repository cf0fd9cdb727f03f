//! Processes on Windows. A job object holds a CLI and all that it starts, and the system ends them with the host.

use std::{
    io,
    os::windows::io::RawHandle,
    path::Path,
    process::{ExitStatus, Stdio},
    sync::OnceLock,
    time::Duration,
};

use tokio::process::{Child, Command};
use win32job::{ExtendedLimitInfo, Job};
use windows_sys::Win32::System::{
    JobObjects::TerminateJobObject,
    Threading::{CREATE_NO_WINDOW, CREATE_SUSPENDED},
};

use super::Input;
use crate::launch::Launch;

/// Termination is asynchronous, and a dying process still holds its files and its directory.
const TERMINATION_LIMIT: Duration = Duration::from_secs(2);

// `ResumeThread` needs the handle of the first thread, which the standard library does not give out.
#[link(name = "ntdll")]
unsafe extern "system" {
    fn NtResumeProcess(process: RawHandle) -> i32;
}

/// Starts `command` in a new job, and gives its standard input.
pub(super) fn spawn(mut command: Command, _: &Launch) -> io::Result<(Child, Input, Tree)> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
        .map_err(io::Error::other)?;
    // A hidden console of its own: a desktop app shows no window, and the host's Ctrl-C does not reach it.
    // It waits until it is in the job, because a process that it started before then would stay outside.
    let mut child =
        command.stdin(Stdio::piped()).creation_flags(CREATE_NO_WINDOW | CREATE_SUSPENDED).spawn()?;
    let (Some(input), Some(handle), Some(pid)) = (child.stdin.take(), child.raw_handle(), child.id()) else {
        return Err(io::Error::other("the process has no handle"));
    };
    job.assign_process(handle as isize).map_err(io::Error::other)?;
    // SAFETY: the handle is open for as long as `child` lives.
    let status = unsafe { NtResumeProcess(handle) };
    if status < 0 {
        return Err(io::Error::other(format!("the process cannot be resumed: status {status:#x}")));
    }
    Ok((child, Box::pin(input), Tree { job, pid, before_tools: OnceLock::new() }))
}

pub(super) fn signal_name(_: ExitStatus) -> Option<String> {
    None
}

pub(crate) struct Tree {
    job: Job,
    pid: u32,
    /// The CLI, its console and its MCP servers.
    before_tools: OnceLock<Vec<usize>>,
}

impl Tree {
    pub fn pid(&self) -> i32 {
        self.pid.cast_signed()
    }

    pub fn note_tool(&self) {
        self.before_tools.get_or_init(|| self.members());
    }

    /// Windows has no SIGTERM. The `end_session` request stands in for it.
    pub(super) fn ask_to_end(&self) {}

    /// The job needs no watcher.
    pub(super) fn watch(&self, _private_file: Option<&Path>) -> io::Result<Option<Child>> {
        Ok(None)
    }

    /// When the host dies, the job ends the CLI before it can write anything.
    pub fn note_kept(&self, _transcript: &Path) -> io::Result<()> {
        Ok(())
    }

    pub fn note_in_use(&self) {}

    /// Ends the CLI before it can save anything.
    pub fn kill(&self) {
        // SAFETY: the handle is open for as long as `job` lives.
        unsafe { TerminateJobObject(self.job.handle() as _, 1) };
    }

    /// Kills all that is left.
    pub(super) async fn sweep(&self) {
        self.kill();
        let emptied = async {
            while !self.members().is_empty() {
                tokio::time::sleep(Duration::from_millis(10)).await;
            }
        };
        let _ = tokio::time::timeout(TERMINATION_LIMIT, emptied).await;
    }

    /// Whether anything that began after the first tool call still runs.
    pub async fn has_detached_processes(&self) -> bool {
        self.before_tools.get().is_some_and(|before| self.members().iter().any(|pid| !before.contains(pid)))
    }

    fn members(&self) -> Vec<usize> {
        self.job.query_process_id_list().unwrap_or_default()
    }
}

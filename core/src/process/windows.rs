//! Processes on Windows. A job object holds a CLI and all that it starts, and the system ends them with the host.

use std::{
    io,
    os::windows::io::{BorrowedHandle, FromRawHandle, OwnedHandle},
    path::Path,
    process::ExitStatus,
    ptr::{null, null_mut},
    sync::OnceLock,
    time::Duration,
};

use tokio::{
    process::{ChildStderr, ChildStdin, ChildStdout},
    sync::oneshot,
};
use win32job::{ExtendedLimitInfo, Job};
use windows_spawn::{Command, CreationFlags, SpawnOptions};
use windows_sys::Win32::System::{JobObjects::TerminateJobObject, Pipes::CreatePipe};

use super::Started;
use crate::launch::Launch;

/// Termination is asynchronous, and a dying process still holds its files and its directory.
const TERMINATION_LIMIT: Duration = Duration::from_secs(2);
/// The 4 KB of `std::io::pipe` would make the CLI wait many times in one long message.
const PIPE_BYTES: u32 = 64 << 10;

/// Starts `program` in a new job.
///
/// The standard library can only add a process to a job afterwards. If the host ended in between, the process would stay.
pub(super) fn spawn(program: &Path, args: &[String], launch: &Launch) -> io::Result<Started> {
    let job = Job::create_with_limit_info(ExtendedLimitInfo::new().limit_kill_on_job_close())
        .map_err(io::Error::other)?;
    // SAFETY: the handle is open for as long as `job` lives.
    let job_handle = unsafe { BorrowedHandle::borrow_raw(job.handle() as _) };
    let same_job = windows_spawn::Job::from_handle(job_handle.try_clone_to_owned()?)?;
    // A hidden console of its own: a desktop app shows no window, and the host's Ctrl-C does not reach it.
    let options = SpawnOptions::new().job(&same_job).creation_flags(CreationFlags::NO_WINDOW);

    let (child_input, input) = pipe()?;
    let (output, child_output) = pipe()?;
    let (stderr, child_stderr) = pipe()?;
    // `cmd.exe` leaves notes of its own in variables such as `=C:`, which `Command` would refuse.
    let mut variables = launch.variables();
    variables.retain(|name, _| !name.as_encoded_bytes().starts_with(b"="));
    let child = Command::new(program)
        .args(args)
        .current_dir(&launch.cwd)
        .env_clear()
        .envs(variables)
        .stdin(child_input)
        .stdout(child_output)
        .stderr(child_stderr)
        .spawn_with(options)?;
    Ok(Started {
        tree: Tree { job, pid: child.id(), before_tools: OnceLock::new() },
        child: Child::new(child)?,
        input: Box::pin(ChildStdin::from_std(input.into())?),
        output: ChildStdout::from_std(output.into())?,
        stderr: ChildStderr::from_std(stderr.into())?,
    })
}

/// Gives the end to read from, and then the end to write to.
fn pipe() -> io::Result<(OwnedHandle, OwnedHandle)> {
    let mut reader = null_mut();
    let mut writer = null_mut();
    // SAFETY: both pointers are to local values, and null asks for the default security.
    if unsafe { CreatePipe(&mut reader, &mut writer, null(), PIPE_BYTES) } == 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: both handles are new, so nothing else closes them.
    Ok(unsafe { (OwnedHandle::from_raw_handle(reader), OwnedHandle::from_raw_handle(writer)) })
}

/// The exit of a process, which a thread waits for.
pub(super) struct Child(oneshot::Receiver<io::Result<ExitStatus>>);

impl Child {
    fn new(mut process: windows_spawn::Child) -> io::Result<Self> {
        let (sender, exit) = oneshot::channel();
        std::thread::Builder::new().name("towline-wait".into()).spawn(move || {
            let status = process.wait();
            drop(process);
            let _ = sender.send(status);
        })?;
        Ok(Self(exit))
    }

    /// It can be cancelled and called again, but gives the status only once.
    pub async fn wait(&mut self) -> io::Result<ExitStatus> {
        (&mut self.0).await.map_err(io::Error::other)?
    }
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
    pub(super) fn watch(&self, _private_file: Option<&Path>) -> io::Result<Option<tokio::process::Child>> {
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

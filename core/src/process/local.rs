//! A child process of the host.

use std::{
    os::{
        fd::OwnedFd,
        unix::{net::UnixStream, process::ExitStatusExt},
    },
    path::Path,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use nix::sys::signal::Signal;
use tokio::{
    process::{Child, Command},
    sync::oneshot,
    task::JoinHandle,
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Process, Tail, Tree};
use crate::{
    launch::Launch,
    types::{Error, Failure, Result, SpawnExit},
};

/// The CLI takes up to 1.5 s to end a command that ignores SIGTERM.
const TERMINATION_GRACE: Duration = Duration::from_millis(2500);

/// `patience` is how long the process gets to end by itself, once it is no longer wanted.
pub(super) fn start(
    program: &Path,
    args: &[String],
    launch: &Launch,
    private_file: Option<tempfile::TempPath>,
    patience: Duration,
) -> Result<Process> {
    spawn(program, args, launch, private_file, patience).map_err(|cause| {
        let failure = Failure::new(format!("cannot start {}: {cause}", program.display()));
        let error = match cause.kind() {
            std::io::ErrorKind::NotFound => Error::CliNotFound(failure),
            _ => Error::CliExecution(failure),
        };
        error.with(|failure| failure.executable = Some(program.display().to_string()))
    })
}

fn spawn(
    program: &Path,
    args: &[String],
    launch: &Launch,
    private_file: Option<tempfile::TempPath>,
    patience: Duration,
) -> std::io::Result<Process> {
    // A write to a dead child's pipe would kill a host that does not ignore SIGPIPE. A socket reports an error.
    let (input, theirs) = UnixStream::pair()?;
    input.set_nonblocking(true)?;
    let input = tokio::net::UnixStream::from_std(input)?;
    let marker = Tree::new_marker();
    let mut child = Command::new(program)
        .args(args)
        .current_dir(&launch.cwd)
        .env_clear()
        .envs(&launch.env)
        .env(&marker, "1")
        .stdin(OwnedFd::from(theirs))
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .process_group(0)
        .kill_on_drop(true)
        .spawn()?;
    let (Some(output), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(std::io::Error::other("the process has no pipes"));
    };
    let Supervised { exit, owner, cleanup, tree } = supervise(child, marker, private_file, patience)?;
    let (input, output, stderr) = (Box::pin(input), Box::pin(output), Tail::follow(stderr));
    Ok(Process { input, output, stderr, exit, owner, cleanup, tree: Some(tree) })
}

/// The parts of a `Process` that do not depend on what it reads and writes.
pub(crate) struct Supervised {
    pub exit: oneshot::Receiver<SpawnExit>,
    pub owner: DropGuard,
    pub cleanup: JoinHandle<()>,
    pub tree: Arc<Tree>,
}

/// Takes charge of a child that leads its own group. `private` is a file or a directory that goes when it has ended.
pub(super) fn supervise(
    mut child: Child,
    marker: String,
    private: Option<impl AsRef<Path> + Send + 'static>,
    patience: Duration,
) -> std::io::Result<Supervised> {
    let pid = child.id().ok_or_else(|| std::io::Error::other("the process has no id"))?;
    let tree = Arc::new(Tree::new(pid, marker));
    let mut watcher = tree.watch(private.as_ref().map(AsRef::as_ref))?;
    let (unwanted, (exited, exit)) = (CancellationToken::new(), oneshot::channel());
    let (owner, supervised) = (unwanted.clone().drop_guard(), tree.clone());
    let cleanup = crate::runtime::spawn(async move {
        let status = match unwanted.run_until_cancelled(child.wait()).await {
            Some(status) => status.ok(),
            None => end(&mut child, &supervised, patience).await,
        };
        let was_orderly = unwanted.is_cancelled() && status.is_some_and(|status| status.code().is_some());
        let signal = status.and_then(|status| Signal::try_from(status.signal()?).ok());
        let exit_code = status.and_then(|status| status.code());
        let _ = exited.send(SpawnExit { exit_code, signal: signal.map(|signal| signal.to_string()) });
        supervised.sweep(was_orderly).await;
        drop(private);
        let _ = watcher.kill().await;
    });
    Ok(Supervised { exit, owner, cleanup, tree })
}

async fn end(child: &mut Child, tree: &Tree, patience: Duration) -> Option<ExitStatus> {
    if !patience.is_zero()
        && let Ok(status) = timeout(patience, child.wait()).await
    {
        return status.ok();
    }
    // On SIGTERM the CLI saves its state and ends its commands.
    tree.signal(Signal::SIGTERM);
    if let Ok(status) = timeout(TERMINATION_GRACE, child.wait()).await {
        return status.ok();
    }
    tree.signal(Signal::SIGKILL);
    child.wait().await.ok()
}

//! A child process of the host.

use std::{path::Path, process::ExitStatus, sync::Arc, time::Duration};

use tokio::{sync::oneshot, task::JoinHandle, time::timeout};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{
    Process, Started, StderrTail, Tree,
    system::{self, Child},
};
use crate::{
    launch::Launch,
    types::{Error, Failure, Result, SpawnExit},
};

/// The CLI takes up to 1.5 s to end a command that ignores SIGTERM.
const TERMINATION_GRACE: Duration = Duration::from_millis(2500);

/// `exit_grace` is how long the process gets to exit by itself before it is sent a signal.
pub(super) fn start(
    program: &Path,
    args: &[String],
    launch: &Launch,
    private_file: Option<tempfile::TempPath>,
    exit_grace: Duration,
) -> Result<Process> {
    spawn(program, args, launch, private_file, exit_grace).map_err(|cause| {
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
    exit_grace: Duration,
) -> std::io::Result<Process> {
    let Started { child, input, output, stderr, tree } = system::spawn(program, args, launch)?;
    let Supervised { exit, owner, cleanup, tree } = supervise(child, tree, private_file, exit_grace)?;
    let output = Box::pin(output);
    let stderr = StderrTail::follow(stderr);
    Ok(Process { input, output, stderr, exit, owner, cleanup, tree: Some(tree) })
}

/// The parts of a `Process` that do not depend on what it reads and writes.
pub(crate) struct Supervised {
    pub exit: oneshot::Receiver<SpawnExit>,
    pub owner: DropGuard,
    pub cleanup: JoinHandle<()>,
    pub tree: Arc<Tree>,
}

/// Waits for the child, ends it on request, and then kills what is left of its `tree`.
///
/// `private` is a temporary file or directory, which is deleted afterwards.
pub(super) fn supervise(
    mut child: Child,
    tree: Tree,
    private: Option<impl AsRef<Path> + Send + 'static>,
    exit_grace: Duration,
) -> std::io::Result<Supervised> {
    let tree = Arc::new(tree);
    let watcher = tree.watch(private.as_ref().map(AsRef::as_ref))?;
    let stop = CancellationToken::new();
    let owner = stop.clone().drop_guard();
    let (exit_sender, exit) = oneshot::channel();
    let supervised_tree = tree.clone();
    let cleanup = crate::system::runtime::spawn(crate::system::runtime::reaping(async move {
        let status = match stop.run_until_cancelled(child.wait()).await {
            Some(status) => status.ok(),
            None => end(&mut child, &supervised_tree, exit_grace).await,
        };
        let _ = exit_sender.send(status.map(SpawnExit::from).unwrap_or_default());
        supervised_tree.sweep().await;
        drop(private);
        if let Some(mut watcher) = watcher {
            let _ = watcher.kill().await;
        }
    }));
    Ok(Supervised { exit, owner, cleanup, tree })
}

/// Waits for `exit_grace`, then asks the process to end, and finally kills it.
async fn end(child: &mut Child, tree: &Tree, exit_grace: Duration) -> Option<ExitStatus> {
    if !exit_grace.is_zero()
        && let Ok(status) = timeout(exit_grace, child.wait()).await
    {
        return status.ok();
    }
    tree.ask_to_end();
    if let Ok(status) = timeout(TERMINATION_GRACE, child.wait()).await {
        return status.ok();
    }
    tree.sweep().await;
    child.wait().await.ok()
}

impl From<std::process::ExitStatus> for SpawnExit {
    fn from(status: std::process::ExitStatus) -> Self {
        Self { exit_code: status.code(), signal: system::signal_name(status) }
    }
}

//! A child process of the host.

use std::{
    path::Path,
    process::{ExitStatus, Stdio},
    sync::Arc,
    time::Duration,
};

use tokio::{
    process::{Child, Command},
    sync::oneshot,
    task::JoinHandle,
    time::timeout,
};
use tokio_util::sync::{CancellationToken, DropGuard};

use super::{Process, Tail, Tree, system};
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
    let mut command = Command::new(program);
    command
        .args(args)
        .current_dir(&launch.cwd)
        .env_clear()
        .envs(&launch.env)
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .kill_on_drop(true);
    let (mut child, input, tree) = system::spawn(command, launch)?;
    let (Some(output), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
        return Err(std::io::Error::other("the process has no pipes"));
    };
    let Supervised { exit, owner, cleanup, tree } = supervise(child, tree, private_file, patience)?;
    let (output, stderr) = (Box::pin(output), Tail::follow(stderr));
    Ok(Process { input, output, stderr, exit, owner, cleanup, tree: Some(tree) })
}

/// The parts of a `Process` that do not depend on what it reads and writes.
pub(crate) struct Supervised {
    pub exit: oneshot::Receiver<SpawnExit>,
    pub owner: DropGuard,
    pub cleanup: JoinHandle<()>,
    pub tree: Arc<Tree>,
}

/// Takes charge of the child at the root of `tree`. `private` is a file or a directory that goes when it has ended.
pub(super) fn supervise(
    mut child: Child,
    tree: Tree,
    private: Option<impl AsRef<Path> + Send + 'static>,
    patience: Duration,
) -> std::io::Result<Supervised> {
    let tree = Arc::new(tree);
    let watcher = tree.watch(private.as_ref().map(AsRef::as_ref))?;
    let (unwanted, (exited, exit)) = (CancellationToken::new(), oneshot::channel());
    let (owner, supervised) = (unwanted.clone().drop_guard(), tree.clone());
    let cleanup = crate::system::runtime::spawn(crate::system::runtime::reaping(async move {
        let status = match unwanted.run_until_cancelled(child.wait()).await {
            Some(status) => status.ok(),
            None => end(&mut child, &supervised, patience).await,
        };
        let _ = exited.send(status.map(SpawnExit::from).unwrap_or_default());
        supervised.sweep().await;
        drop(private);
        if let Some(mut watcher) = watcher {
            let _ = watcher.kill().await;
        }
    }));
    Ok(Supervised { exit, owner, cleanup, tree })
}

async fn end(child: &mut Child, tree: &Tree, patience: Duration) -> Option<ExitStatus> {
    if !patience.is_zero()
        && let Ok(status) = timeout(patience, child.wait()).await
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

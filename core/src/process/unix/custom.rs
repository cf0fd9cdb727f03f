//! A CLI that the user's `spawn` callback starts, and connects to two private sockets.

use std::{os::unix::fs::PermissionsExt, time::Duration};

use tokio::{net::UnixListener, sync::oneshot, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    launch::Launch,
    process::{Process, StderrTail},
    types::{CallContext, Callback, Error, Options, Result, SpawnExit, SpawnRequest},
};

/// How long the CLI gets to act on `end_session`, and then how long the host gets to kill it.
const EXIT_GRACE: Duration = Duration::from_secs(2);
const LATE_CONNECTION_WAIT: Duration = Duration::from_millis(200);

pub(in crate::process) async fn start(
    launch: &Launch,
    args: Vec<String>,
    spawn: &Callback<SpawnRequest, SpawnExit>,
    options: &Options,
) -> Result<Process> {
    let context = CallContext::under(options);
    let setup_failed = |cause: std::io::Error| {
        Error::execution(format!("cannot set up sockets for the custom spawn: {cause}"))
    };
    let private = PermissionsExt::from_mode(0o700);
    let directory =
        tempfile::Builder::new().prefix("towline-").permissions(private).tempdir().map_err(setup_failed)?;
    let stdio_socket = directory.path().join("stdio");
    let stderr_socket = directory.path().join("stderr");
    let stdio = UnixListener::bind(&stdio_socket).map_err(setup_failed)?;
    let stderr = UnixListener::bind(&stderr_socket).map_err(setup_failed)?;
    let text = |value: &std::ffi::OsString| value.to_string_lossy().into_owned();
    let request = SpawnRequest {
        command: launch.executable.display().to_string(),
        args,
        cwd: launch.cwd.clone(),
        env: launch.env.iter().map(|(name, value)| (text(name), text(value))).collect(),
        stdio_socket,
        stderr_socket,
    };
    // Dropping this cancels the callback, which tells the host to kill the process.
    let kill = context.cancellation.clone().drop_guard();
    let mut running = spawn.call(request, context);
    let ((stdio, _), (stderr, _)) = tokio::select! {
        biased;
        connected = async { tokio::try_join!(stdio.accept(), stderr.accept()) } => connected.map_err(setup_failed)?,
        ended = &mut running => {
            let exit = ended.map_err(|cause| Error::callback("The custom spawn", cause))?;
            // A process that ends at once may have connected without this task having seen it yet.
            let Ok(Ok((stderr, _))) = timeout(LATE_CONNECTION_WAIT, stderr.accept()).await else {
                return Err(exit.error(String::new(), "before it was connected"));
            };
            let stderr = StderrTail::follow(stderr);
            stderr.relay.assign(options);
            return Err(stderr.explain(exit, "as it started").await);
        }
    };
    let stop = CancellationToken::new();
    let (exit_sender, exit) = oneshot::channel();
    let owner = stop.clone().drop_guard();
    let cleanup = crate::system::runtime::spawn(async move {
        let mut ended = stop.run_until_cancelled(&mut running).await;
        if ended.is_none() {
            ended = timeout(EXIT_GRACE, &mut running).await.ok();
        }
        if ended.is_none() {
            drop(kill);
            ended = timeout(EXIT_GRACE, &mut running).await.ok();
        }
        let _ = exit_sender.send(ended.and_then(Result::ok).unwrap_or_default());
    });
    let (output, input) = stdio.into_split();
    let stderr = StderrTail::follow(stderr);
    Ok(Process { input: Box::pin(input), output: Box::pin(output), stderr, exit, owner, cleanup, tree: None })
}

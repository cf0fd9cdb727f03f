//! A CLI that the host starts, and joins to two private sockets.

use std::{os::unix::fs::PermissionsExt, time::Duration};

use tokio::{net::UnixListener, sync::oneshot, time::timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    launch::Launch,
    process::{Process, Tail},
    types::{CallContext, Callback, Error, Options, Result, SpawnExit, SpawnRequest},
};

/// How long the CLI gets to act on `end_session`, and then the host to kill it.
const PATIENCE: Duration = Duration::from_secs(2);
const LATE_CONNECTION: Duration = Duration::from_millis(200);

pub(in crate::process) async fn start(
    launch: &Launch,
    args: Vec<String>,
    spawn: &Callback<SpawnRequest, SpawnExit>,
    options: &Options,
) -> Result<Process> {
    let context = CallContext::under(options);
    let unusable = |cause: std::io::Error| {
        Error::execution(format!("cannot set up sockets for the custom spawn: {cause}"))
    };
    let private = PermissionsExt::from_mode(0o700);
    let directory =
        tempfile::Builder::new().prefix("towline-").permissions(private).tempdir().map_err(unusable)?;
    let [stdio_socket, stderr_socket] = ["stdio", "stderr"].map(|name| directory.path().join(name));
    let stdio = UnixListener::bind(&stdio_socket).map_err(unusable)?;
    let stderr = UnixListener::bind(&stderr_socket).map_err(unusable)?;
    let text = |value: &std::ffi::OsString| value.to_string_lossy().into_owned();
    let request = SpawnRequest {
        command: launch.executable.display().to_string(),
        args,
        cwd: launch.cwd.clone(),
        env: launch.env.iter().map(|(name, value)| (text(name), text(value))).collect(),
        stdio_socket,
        stderr_socket,
    };
    let kill = context.cancellation.clone().drop_guard();
    let mut running = spawn.call(request, context);
    let ((stdio, _), (stderr, _)) = tokio::select! {
        biased;
        connected = async { tokio::try_join!(stdio.accept(), stderr.accept()) } => connected.map_err(unusable)?,
        ended = &mut running => {
            let exit = ended.map_err(|cause| Error::callback("The custom spawn", cause))?;
            // A process that ends at once may have connected without this task having seen it yet.
            let Ok(Ok((stderr, _))) = timeout(LATE_CONNECTION, stderr.accept()).await else {
                return Err(exit.error(String::new(), "before it was connected"));
            };
            let stderr = Tail::follow(stderr);
            stderr.relay.assign(options);
            return Err(stderr.explain(exit, "as it started").await);
        }
    };
    let (unwanted, (exited, exit)) = (CancellationToken::new(), oneshot::channel());
    let owner = unwanted.clone().drop_guard();
    let cleanup = crate::system::runtime::spawn(async move {
        let mut ended = unwanted.run_until_cancelled(&mut running).await;
        if ended.is_none() {
            ended = timeout(PATIENCE, &mut running).await.ok();
        }
        if ended.is_none() {
            drop(kill);
            ended = timeout(PATIENCE, &mut running).await.ok();
        }
        let _ = exited.send(ended.and_then(Result::ok).unwrap_or_default());
    });
    let (output, input) = stdio.into_split();
    let stderr = Tail::follow(stderr);
    Ok(Process { input: Box::pin(input), output: Box::pin(output), stderr, exit, owner, cleanup, tree: None })
}

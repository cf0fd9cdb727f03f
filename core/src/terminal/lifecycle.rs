//! Starts a terminal, runs its driver, and cleans up until its last process has exited.

use std::{sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::{
    io::AsyncReadExt,
    sync::{mpsc::UnboundedReceiver, watch},
};
use tokio_util::sync::CancellationToken;

use super::{
    channel::HookChannel,
    driver::Driver,
    launch::{self, Plan},
    screen::{Screen, Size},
    shared::{Command, Shared, closed},
    switch::LOCK_TIMEOUT,
    text::MentionDirs,
};
use crate::{
    driver::Subscribers,
    process::pty::{self, Supervised},
    system::{
        lock::SessionLock,
        runtime::{close_and_drain, runtime, spawn},
    },
    types::*,
};

/// Checks the options, and starts the terminal in the background.
pub(super) fn start(
    options: Options,
    terminal: TerminalOptions,
    subscribers: Arc<Subscribers>,
    commands: UnboundedReceiver<Command>,
) -> Result<Arc<Shared>> {
    let size = Size::new(terminal.columns.unwrap_or(120), terminal.rows.unwrap_or(40))?;
    let opened = {
        let _runtime_guard = runtime().enter();
        HookChannel::open()
    };
    let (channel, private_dir) = opened.map_err(launch::private_file_error)?;
    let plan = launch::plan(&options, &terminal, &channel)?;
    let launch = &plan.start.launch;
    let shared = Arc::new(Shared {
        info: Mutex::new(TerminalInfo {
            id: uuid::Uuid::new_v4().to_string(),
            cwd: launch.cwd.clone(),
            model: options.model.clone(),
            created_at: humantime::format_rfc3339_millis(SystemTime::now()).to_string(),
            ..TerminalInfo::default()
        }),
        screen: Mutex::new(Screen::new(size)),
        outputs: Mutex::default(),
        subscribers,
        blobs: Default::default(),
        rewound_to: Mutex::default(),
        mention_dirs: Mutex::new(MentionDirs {
            cwd: launch.cwd.clone(),
            home: launch.home().unwrap_or_default(),
        }),
        config_dir: launch.config_dir().ok_or_else(|| Error::invalid("env", "a terminal needs HOME"))?,
        usable: watch::Sender::new(None),
        stop: CancellationToken::new(),
        exited: CancellationToken::new(),
    });
    let lifecycle = Lifecycle { shared: shared.clone(), options, terminal, plan, channel, private_dir };
    spawn(lifecycle.supervise(commands));
    Ok(shared)
}

struct Lifecycle {
    shared: Arc<Shared>,
    options: Options,
    terminal: TerminalOptions,
    plan: Plan,
    channel: HookChannel,
    private_dir: TempDir,
}

impl Lifecycle {
    /// Runs the terminal, and then ends all of its streams.
    async fn supervise(self, mut commands: UnboundedReceiver<Command>) {
        let shared = self.shared.clone();
        // The terminal runs in a task of its own, so that the streams end even if it panics.
        let outcome = spawn(async move { self.run(&mut commands).await }).await;
        if let Err(error) = outcome.unwrap_or_else(|panic| Err(Error::execution(panic.to_string()))) {
            shared.end(&error);
        }
        shared.info.lock().pid = None;
        shared.exited.cancel();
        for output in shared.outputs.lock().iter() {
            output.finish(Ok(()));
        }
        shared.subscribers.finish();
        shared.subscribers.timeline.process_ended();
        shared.subscribers.timeline.close();
    }

    /// Starts the CLI and drives it until it has exited. It fails only if no process was started.
    async fn run(self, commands: &mut UnboundedReceiver<Command>) -> Result<()> {
        let Self { shared, options, terminal, plan: Plan { start, args }, channel, private_dir } = self;
        let mut lock = None;
        if let Some(id) = &options.known_id() {
            let locking = SessionLock::acquire(Some(&shared.config_dir), id, LOCK_TIMEOUT);
            lock = Some(shared.stop.run_until_cancelled(locking).await.ok_or_else(closed)??);
        }
        let size = shared.screen.lock().size().to_pty_size();
        let (mut pty, Supervised { mut exit, owner, cleanup, tree }) =
            pty::start(&start.launch, &args, size, private_dir)?;
        shared.info.lock().pid = Some(tree.pid());
        let mut driver = Driver::new(shared, options, terminal, start, channel, tree);
        driver.lock = lock;
        let error = driver.run(&mut pty, commands, &mut exit).await;
        driver.finish(&error);
        close_and_drain(commands).await;
        drop(owner);
        // While it exits, the CLI still writes to the pty and runs its last hooks. Either could block it.
        let discard_output = async {
            let mut buffer = [0; 4096];
            while let Ok(1..) = pty.read(&mut buffer).await {}
            std::future::pending().await
        };
        let serve_hooks = async {
            loop {
                tokio::select! {
                    call = driver.channel.next() => if call.text("hook_event_name") == "SessionEnd" {
                        driver.permissions.run_hook_callback(call);
                    } else {
                        driver.held_calls.push(call);
                    },
                    _ = driver.permissions.next_finished() => {}
                }
            }
        };
        tokio::select! {
            _ = cleanup => {}
            () = discard_output => {}
            () = serve_hooks => {}
        }
        Ok(())
    }
}

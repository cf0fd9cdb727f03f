//! A terminal from its launch until its last process has gone.

use std::{sync::Arc, time::SystemTime};

use parking_lot::Mutex;
use tempfile::TempDir;
use tokio::{
    io::AsyncReadExt,
    sync::{mpsc::UnboundedReceiver, watch},
};
use tokio_util::sync::CancellationToken;

use super::{
    channel::Channel,
    driver::Driver,
    launch::{self, Plan},
    screen::{Screen, Size},
    shared::{Command, Shared, closed},
    switch::HANDOVER,
    text::Places,
};
use crate::{
    driver::Subscribers,
    process::pty::{self, Supervised},
    system::{
        lock::SessionLock,
        runtime::{runtime, shut, spawn},
    },
    types::*,
};

/// Checks the options, and starts the terminal in the background.
pub(super) fn begin(
    options: Options,
    terminal: TerminalOptions,
    subscribers: Arc<Subscribers>,
    commands: UnboundedReceiver<Command>,
) -> Result<Arc<Shared>> {
    let size = Size::new(terminal.columns.unwrap_or(120), terminal.rows.unwrap_or(40))?;
    let opened = {
        let _on_own_runtime = runtime().enter();
        Channel::open()
    };
    let (channel, private) = opened.map_err(launch::no_private_files)?;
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
        places: Mutex::new(Places { cwd: launch.cwd.clone(), home: launch.home().unwrap_or_default() }),
        config_dir: launch.config_dir().ok_or_else(|| Error::invalid("env", "a terminal needs HOME"))?,
        usable: watch::Sender::new(None),
        stop: CancellationToken::new(),
        gone: CancellationToken::new(),
    });
    spawn(Life { shared: shared.clone(), options, terminal, plan, channel, private }.live(commands));
    Ok(shared)
}

struct Life {
    shared: Arc<Shared>,
    options: Options,
    terminal: TerminalOptions,
    plan: Plan,
    channel: Channel,
    private: TempDir,
}

impl Life {
    async fn live(self, mut commands: UnboundedReceiver<Command>) {
        let shared = self.shared.clone();
        // In a task of its own, so that even a panic ends the streams.
        let ran = spawn(async move { self.run(&mut commands).await }).await;
        if let Err(error) = ran.unwrap_or_else(|panic| Err(Error::execution(panic.to_string()))) {
            shared.end(&error);
        }
        shared.info.lock().pid = None;
        shared.gone.cancel();
        shared.outputs.lock().iter().for_each(|output| output.finish(Ok(())));
        shared.subscribers.finish();
        shared.subscribers.timeline.process_ended();
        shared.subscribers.timeline.close();
    }

    /// An error means that no process was started.
    async fn run(self, commands: &mut UnboundedReceiver<Command>) -> Result<()> {
        let Self { shared, options, terminal, plan: Plan { start, args }, channel, private } = self;
        let mut lock = None;
        if let Some(id) = &options.known_id() {
            let locking = SessionLock::acquire(Some(&shared.config_dir), id, HANDOVER);
            lock = Some(shared.stop.run_until_cancelled(locking).await.ok_or_else(closed)??);
        }
        let size = shared.screen.lock().size().of_pty();
        let (mut pty, Supervised { mut exit, owner, cleanup, tree }) =
            pty::start(&start.launch, &args, size, private)?;
        shared.info.lock().pid = Some(tree.pid());
        let mut driver = Driver::new(shared, (options, terminal, start), channel, tree);
        driver.lock = lock;
        let error = driver.run(&mut pty, commands, &mut exit).await;
        driver.finish(&error);
        shut(commands).await;
        drop(owner);
        // On its way out the CLI still draws, and runs its last hooks.
        let discard = async {
            let mut buffer = [0; 4096];
            while let Ok(1..) = pty.read(&mut buffer).await {}
            std::future::pending().await
        };
        let serve = async {
            loop {
                tokio::select! {
                    call = driver.channel.next() => if call.text("hook_event_name") == "SessionEnd" {
                        driver.asks.callback(call);
                    } else {
                        driver.gate.push(call);
                    },
                    _ = driver.asks.served() => {}
                }
            }
        };
        tokio::select! {
            _ = cleanup => {}
            () = discard => {}
            () = serve => {}
        }
        Ok(())
    }
}

//! A terminal from its launch until its last process has gone.

use std::sync::Arc;

use tempfile::TempDir;
use tokio::{io::AsyncReadExt, sync::mpsc::UnboundedReceiver};

use super::{
    channel::Channel,
    driver::Driver,
    hooks::HANDOVER,
    launch::Plan,
    shared::{Command, Shared, closed},
};
use crate::{
    client::lock::SessionLock,
    process::pty::{self, Supervised},
    types::*,
};

pub(super) struct Life {
    pub shared: Arc<Shared>,
    pub options: Options,
    pub terminal: TerminalOptions,
    pub plan: Plan,
    pub channel: Channel,
    pub private: TempDir,
}

impl Life {
    pub async fn live(self, mut commands: UnboundedReceiver<Command>) {
        let shared = self.shared.clone();
        // In a task of its own, so that even a panic ends the streams.
        let ran = crate::runtime::spawn(async move { self.run(&mut commands).await }).await;
        if let Err(error) = ran.unwrap_or_else(|panic| Err(Error::execution(panic.to_string()))) {
            shared.end(&error);
        }
        shared.info.lock().pid = None;
        shared.gone.cancel();
        shared.outputs.lock().iter().for_each(|output| output.finish(Ok(())));
        shared.audience.finish();
    }

    /// An error means that no process was started.
    async fn run(self, commands: &mut UnboundedReceiver<Command>) -> Result<()> {
        let Self { shared, options, terminal, plan: Plan { start, args }, channel, private } = self;
        let resumed =
            options.resume.as_ref().filter(|id| !on(options.fork) && id.parse::<uuid::Uuid>().is_ok());
        let mut lock = None;
        if let Some(id) = resumed.or(options.session_id.as_ref()) {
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
        commands.close();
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

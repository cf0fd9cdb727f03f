//! Catches SIGINT and SIGTERM, in the same way in the binary and inside Python or Node.

use std::{sync::atomic::Ordering, time::Duration};

use super::{
    exit::Exit,
    system::{CAUGHT, SignalHandlers},
};

const POLL_INTERVAL: Duration = Duration::from_millis(25);

/// The signals are caught until this is dropped.
pub(super) struct Signals {
    _catcher: SignalHandlers,
}

impl Signals {
    pub fn catch() -> Self {
        CAUGHT.store(0, Ordering::Relaxed);
        Self { _catcher: SignalHandlers::start() }
    }

    /// Resolves once a signal has come, with the exit that a shell would report for it.
    pub async fn caught(&self) -> Exit {
        loop {
            match u8::try_from(CAUGHT.load(Ordering::Relaxed)) {
                Ok(signal @ 1..) => return Exit::silent(128 + signal),
                _ => tokio::time::sleep(POLL_INTERVAL).await,
            }
        }
    }

    /// Runs `work` unless a signal comes first.
    pub async fn guard<T>(&self, work: impl Future<Output = T>) -> Result<T, Exit> {
        tokio::select! {
            biased;
            exit = self.caught() => Err(exit),
            done = work => Ok(done),
        }
    }
}

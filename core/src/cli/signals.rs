//! SIGINT and SIGTERM, alike in the binary and inside Python or Node.
//!
//! The usual crates also call the handler that they replace. Node's would end the process at once, and
//! Python's would raise an exception after the command had dealt with the signal.

use std::{
    sync::atomic::{AtomicI32, Ordering},
    time::Duration,
};

use nix::sys::signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction};

use super::exit::Exit;

const POLL_INTERVAL: Duration = Duration::from_millis(25);
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// Lets both signals end the process, which Python would put off until the command returns.
pub(super) fn drop_host_handlers() {
    install(SigHandler::SigDfl);
}

/// Returns the actions that were replaced. A signal that was ignored, as in a background job, stays so.
fn install(handler: SigHandler) -> Vec<(Signal, SigAction)> {
    let action = SigAction::new(handler, SaFlags::SA_RESTART, SigSet::empty());
    let replace = |signal| {
        let previous = set(signal, &action)?;
        if matches!(previous.handler(), SigHandler::SigIgn) {
            set(signal, &previous);
        }
        Some((signal, previous))
    };
    [Signal::SIGINT, Signal::SIGTERM].into_iter().filter_map(replace).collect()
}

fn set(signal: Signal, action: &SigAction) -> Option<SigAction> {
    // SAFETY: an action is the default, one that was in force before, or a handler that only stores a number.
    unsafe { sigaction(signal, action) }.ok()
}

/// While this lives, the signals are caught.
pub(super) struct Signals(Vec<(Signal, SigAction)>);

impl Signals {
    pub fn catch() -> Self {
        extern "C" fn note(signal: nix::libc::c_int) {
            CAUGHT.store(signal, Ordering::Relaxed);
        }
        CAUGHT.store(0, Ordering::Relaxed);
        Self(install(SigHandler::Handler(note)))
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

impl Drop for Signals {
    fn drop(&mut self) {
        for (signal, previous) in &self.0 {
            set(*signal, previous);
        }
    }
}

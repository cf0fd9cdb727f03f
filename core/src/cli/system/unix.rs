//! Standard streams, signals and hidden input on Unix.

use std::{
    io::{self, Read, Write},
    os::fd::AsFd,
    sync::atomic::Ordering,
};

use nix::{
    errno::Errno,
    poll::{PollFd, PollFlags, PollTimeout, poll},
    sys::{
        signal::{SaFlags, SigAction, SigHandler, SigSet, Signal, sigaction},
        termios::{LocalFlags, SetArg, Termios, tcgetattr, tcsetattr},
    },
};

use super::shared::{Blocking, CAUGHT};

impl<F: AsFd> Blocking<F> {
    fn retry(&self, ready: PollFlags, mut call: impl FnMut(&F) -> nix::Result<usize>) -> io::Result<usize> {
        loop {
            match call(&self.0) {
                Err(Errno::EAGAIN) => _ = poll(&mut [PollFd::new(self.0.as_fd(), ready)], PollTimeout::NONE),
                done => return Ok(done?),
            }
        }
    }

    /// Whether this is a pipe whose reader has closed it.
    pub fn is_abandoned(&self) -> bool {
        let mut stream = [PollFd::new(self.0.as_fd(), PollFlags::POLLOUT)];
        poll(&mut stream, PollTimeout::ZERO).is_ok()
            && stream[0]
                .revents()
                .is_some_and(|events| events.intersects(PollFlags::POLLERR | PollFlags::POLLHUP))
    }
}

impl<F: AsFd> Read for Blocking<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(PollFlags::POLLIN, |stream| nix::unistd::read(stream, buffer))
    }
}

impl<F: AsFd> Write for Blocking<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(PollFlags::POLLOUT, |stream| nix::unistd::write(stream, bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Restores the default action of both signals. Python's handlers would delay them until the command returns.
pub fn drop_host_handlers() {
    install(SigHandler::SigDfl);
}

/// Installs the handler for both signals, and returns the previous actions. A signal that was ignored, as in a
/// background job, stays ignored.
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

/// Catches the signals until it is dropped. The usual crates are not used, because they also call the previous handler.
/// Node's would end the process at once, and Python's would raise an exception after the command had handled the
/// signal.
pub struct SignalHandlers(Vec<(Signal, SigAction)>);

impl SignalHandlers {
    pub fn start() -> Self {
        extern "C" fn record_signal(signal: nix::libc::c_int) {
            CAUGHT.store(signal, Ordering::Relaxed);
        }
        Self(install(SigHandler::Handler(record_signal)))
    }
}

impl Drop for SignalHandlers {
    fn drop(&mut self) {
        for (signal, previous) in &self.0 {
            set(*signal, previous);
        }
    }
}

/// Hides typed input until it is dropped. It holds the terminal's previous settings.
pub struct NoEcho(Termios);

impl NoEcho {
    pub fn start() -> io::Result<Self> {
        let before = tcgetattr(io::stdin())?;
        let mut hidden = before.clone();
        hidden.local_flags.remove(LocalFlags::ECHO);
        hidden.local_flags.insert(LocalFlags::ECHONL);
        tcsetattr(io::stdin(), SetArg::TCSANOW, &hidden)?;
        Ok(Self(before))
    }
}

impl Drop for NoEcho {
    fn drop(&mut self) {
        let _ = tcsetattr(io::stdin(), SetArg::TCSANOW, &self.0);
    }
}

//! Standard streams, Ctrl-C and hidden input on Windows.

use std::{
    io::{self, Read, Write},
    os::windows::io::AsRawHandle,
    sync::atomic::{AtomicBool, Ordering},
};

use windows_sys::Win32::System::Console::{
    CONSOLE_MODE, CTRL_BREAK_EVENT, CTRL_C_EVENT, ENABLE_ECHO_INPUT, GetConsoleMode, SetConsoleCtrlHandler,
    SetConsoleMode,
};

use super::shared::{Blocking, CAUGHT};

const SIGINT: i32 = 2;
static IS_CATCHING: AtomicBool = AtomicBool::new(false);

impl<F> Blocking<F> {
    /// Always false, because Windows reports a closed pipe only at the next write.
    pub fn is_abandoned(&self) -> bool {
        false
    }
}

impl<F: Read> Read for Blocking<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl<F: Write> Write for Blocking<F> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let written = self.0.write(bytes)?;
        self.0.flush().map(|()| written)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Makes Ctrl-C end the process. Python's handler would delay that until the command returns.
pub fn drop_host_handlers() {
    extern "system" fn handle(event: u32) -> i32 {
        if ![CTRL_C_EVENT, CTRL_BREAK_EVENT].contains(&event) {
            return 0;
        }
        if !IS_CATCHING.load(Ordering::Relaxed) {
            std::process::exit(128 + SIGINT);
        }
        CAUGHT.store(SIGINT, Ordering::Relaxed);
        1
    }
    // SAFETY: the handler runs on an ordinary thread. The newest handler is asked first, so the host's never is.
    unsafe { SetConsoleCtrlHandler(Some(handle), 1) };
}

pub struct SignalHandlers(());

impl SignalHandlers {
    pub fn start() -> Self {
        IS_CATCHING.store(true, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for SignalHandlers {
    fn drop(&mut self) {
        IS_CATCHING.store(false, Ordering::Relaxed);
    }
}

/// Hides typed input until it is dropped. It holds the console's previous mode.
pub struct NoEcho(CONSOLE_MODE);

impl NoEcho {
    pub fn start() -> io::Result<Self> {
        let input = io::stdin().as_raw_handle();
        let mut before = 0;
        // SAFETY: both calls fail on a handle that is not a console's.
        let is_hidden = unsafe {
            GetConsoleMode(input, &mut before) != 0 && SetConsoleMode(input, before & !ENABLE_ECHO_INPUT) != 0
        };
        if is_hidden { Ok(Self(before)) } else { Err(io::Error::last_os_error()) }
    }
}

impl Drop for NoEcho {
    fn drop(&mut self) {
        // SAFETY: as in `start`.
        unsafe { SetConsoleMode(io::stdin().as_raw_handle(), self.0) };
        // Enter was not echoed either, so start a new line.
        let _ = writeln!(io::stderr());
    }
}

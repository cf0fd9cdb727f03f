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
    /// Windows tells that a pipe's reader has gone only at the next write.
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

/// Lets Ctrl-C end the process, which Python would put off until the command returns.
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

pub struct Catcher(());

impl Catcher {
    pub fn start() -> Self {
        IS_CATCHING.store(true, Ordering::Relaxed);
        Self(())
    }
}

impl Drop for Catcher {
    fn drop(&mut self) {
        IS_CATCHING.store(false, Ordering::Relaxed);
    }
}

/// Holds the console's earlier mode.
pub struct NoEcho(CONSOLE_MODE);

impl NoEcho {
    pub fn start() -> io::Result<Self> {
        let (input, mut before) = (io::stdin().as_raw_handle(), 0);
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
        // Not even Enter was shown.
        let _ = writeln!(io::stderr());
    }
}

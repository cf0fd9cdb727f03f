//! Wakes an event loop by writing to a socket, so that no thread of the core ever needs the GIL.

use std::{
    io::Write,
    net::TcpStream,
    sync::{Arc, Weak},
    task::{Wake, Waker},
};

use parking_lot::Mutex;
use pyo3::prelude::*;

/// One for each event loop, however many handles wait on it.
#[pyclass(frozen, module = "towline._native")]
pub struct Bell(Arc<Shared>);

struct Shared {
    /// `TcpStream` is the stream socket that every platform has, and it writes without SIGPIPE.
    socket: TcpStream,
    rung: Mutex<Vec<u64>>,
}

pub struct Ring {
    bell: Weak<Shared>,
    token: u64,
}

#[pymethods]
impl Bell {
    /// Takes over a socket that Python has detached.
    #[new]
    fn new(descriptor: u32) -> Self {
        // SAFETY: `socket.detach()` has given up the descriptor, so nothing else closes it.
        #[cfg(unix)]
        let socket = unsafe { std::os::fd::FromRawFd::from_raw_fd(descriptor.cast_signed()) };
        #[cfg(windows)]
        let socket = unsafe { std::os::windows::io::FromRawSocket::from_raw_socket(descriptor.into()) };
        Self(Arc::new(Shared { socket, rung: Mutex::default() }))
    }

    /// The tokens that have rung since the last time.
    fn take(&self) -> Vec<u64> {
        std::mem::take(&mut self.0.rung.lock())
    }
}

impl Bell {
    pub fn waker(&self, token: u64, last: &mut Option<Arc<Ring>>) -> Waker {
        let bell = Arc::downgrade(&self.0);
        last.take_if(|ring| ring.token != token || !ring.bell.ptr_eq(&bell));
        last.get_or_insert_with(|| Arc::new(Ring { bell, token })).clone().into()
    }
}

impl Wake for Ring {
    fn wake(self: Arc<Self>) {
        let Some(bell) = self.bell.upgrade() else { return };
        let first = {
            let mut rung = bell.rung.lock();
            rung.push(self.token);
            rung.len() == 1
        };
        if first {
            // This fails only when the loop has closed, and then nobody waits.
            let _ = (&bell.socket).write_all(&[0]);
        }
    }
}

//! The local CLIs that this process is running.

use std::sync::Arc;

use parking_lot::{Condvar, Mutex};

use super::handle::Shared;
use crate::system::runtime::PerProcess;

#[derive(Default)]
struct Running {
    processes: Mutex<Vec<Arc<Shared>>>,
    one_has_gone: Condvar,
}

static RUNNING: PerProcess<Running> = PerProcess::new(Running::default);

/// Keeps a process on the list until it is dropped.
pub(super) struct Registration(Arc<Shared>);

impl Registration {
    pub fn new(process: &Arc<Shared>) -> Self {
        if process.tree.is_some() {
            RUNNING.get().processes.lock().push(process.clone());
        }
        Self(process.clone())
    }
}

impl Drop for Registration {
    fn drop(&mut self) {
        let running = RUNNING.get();
        running.processes.lock().retain(|process| !Arc::ptr_eq(process, &self.0));
        running.one_has_gone.notify_all();
    }
}

/// Ends those that have this home directory, and blocks until they are gone.
#[cfg(feature = "testing")]
pub(crate) fn end_all_in(home: &std::path::Path) {
    let running = RUNNING.get();
    let is_any_left = |processes: &mut Vec<Arc<Shared>>| {
        let mut found = false;
        for process in processes.iter().filter(|process| process.launch.home().as_deref() == Some(home)) {
            process.stop.cancel();
            found = true;
        }
        found
    };
    let limit = std::time::Duration::from_secs(10);
    running.one_has_gone.wait_while_for(&mut running.processes.lock(), is_any_left, limit);
}

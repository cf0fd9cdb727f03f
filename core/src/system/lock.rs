//! Allows one writer for each stored conversation. The CLI has no lock of its own, and loses a branch when two
//! processes resume the same id.
//!
//! Within a process, handles take turns, and an idle holder releases the lock when another waits. Between processes,
//! each id locks one byte of a file in the config directory. That leaves no files behind, and the system releases the
//! lock if its holder dies.

use std::{
    collections::HashMap,
    fs::{File, TryLockError},
    path::{Path, PathBuf},
    sync::{Arc, Weak},
    time::Duration,
};

use parking_lot::Mutex;
use tokio::sync::{OwnedMutexGuard, watch};

use crate::{
    system::runtime::PerProcess,
    types::{Error, Failure, Result},
};

/// How long to wait for another process, which may be just closing the conversation.
const OTHER_PROCESS_TIMEOUT: Duration = Duration::from_secs(2);

#[derive(Default)]
struct Registry {
    entries: HashMap<(Option<PathBuf>, String), Weak<Entry>>,
    /// Closing any descriptor of a file drops all this process's locks on it, so each file is opened once.
    files: HashMap<PathBuf, (File, usize)>,
}

static REGISTRY: PerProcess<Mutex<Registry>> = PerProcess::new(Mutex::default);

#[derive(Default)]
struct Entry {
    holder: Arc<tokio::sync::Mutex<()>>,
    waiters: Waiters,
}

/// Counts the tasks that wait for a resource, so that its holder can notice them.
#[derive(Clone, Default)]
pub(crate) struct Waiters(watch::Sender<usize>);

/// Counts as one waiter until it is dropped.
pub(crate) struct Waiter(Waiters);

impl Waiters {
    pub fn join(&self) -> Waiter {
        self.0.send_modify(|count| *count += 1);
        Waiter(self.clone())
    }

    /// Resolves when there is at least one waiter.
    pub async fn any(&self) {
        let _ = self.0.subscribe().wait_for(|count| *count > 0).await;
    }

    /// Resolves when there are no waiters.
    pub async fn none(&self) {
        let _ = self.0.subscribe().wait_for(|count| *count == 0).await;
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        self.0.0.send_modify(|count| *count -= 1);
    }
}

pub(crate) struct SessionLock {
    pub id: String,
    entry: Arc<Entry>,
    byte: Option<LockedByte>,
    _held: OwnedMutexGuard<()>,
}

/// One byte of a config directory's lock file, which is locked until this is dropped.
struct LockedByte {
    directory: PathBuf,
    offset: u64,
}

impl SessionLock {
    /// Takes the lock without waiting. Without a config directory, it excludes only the handles in this process.
    pub fn try_acquire(config_dir: Option<&Path>, id: &str) -> Result<Self> {
        let (directory, entry) = entry(config_dir, id);
        let held = entry.holder.clone().try_lock_owned().map_err(|_| busy(id, "another handle"))?;
        let byte = lock_byte(directory, id, byte_of(id))?;
        Ok(Self { id: id.into(), entry, byte, _held: held })
    }

    /// Takes the lock, and waits up to `timeout` for a holder in this process to release it.
    pub async fn acquire(config_dir: Option<&Path>, id: &str, timeout: Duration) -> Result<Self> {
        let (directory, entry) = entry(config_dir, id);
        let waiting = entry.waiters.join();
        let held = tokio::time::timeout(timeout, entry.holder.clone().lock_owned()).await;
        drop(waiting);
        let held = held.map_err(|_| busy(id, "another handle"))?;
        let deadline = tokio::time::Instant::now() + OTHER_PROCESS_TIMEOUT;
        let mut waiting_flag = None;
        loop {
            match lock_byte(directory.clone(), id, byte_of(id)) {
                Ok(byte) => return Ok(Self { id: id.into(), entry, byte, _held: held }),
                Err(error) if tokio::time::Instant::now() > deadline => return Err(error),
                Err(_) => {
                    waiting_flag =
                        waiting_flag.or_else(|| lock_byte(directory.clone(), id, waiting_byte_of(id)).ok());
                    tokio::time::sleep(Duration::from_millis(25)).await;
                }
            }
        }
    }

    /// Resolves when another process waits for this conversation. A file lock sends no notification, so this polls.
    pub fn wanted_by_another_process(&self) -> impl Future<Output = ()> + use<> {
        let directory = self.byte.as_ref().map(|byte| byte.directory.clone());
        let id = self.id.clone();
        async move {
            while lock_byte(directory.clone(), &id, waiting_byte_of(&id)).is_ok() {
                tokio::time::sleep(OTHER_PROCESS_TIMEOUT / 10).await;
            }
        }
    }

    /// Resolves when another handle waits for this conversation.
    pub fn wanted(&self) -> impl Future<Output = ()> + use<> {
        let entry = self.entry.clone();
        async move { entry.waiters.any().await }
    }
}

impl Drop for LockedByte {
    fn drop(&mut self) {
        let files = &mut REGISTRY.get().lock().files;
        if let Some((file, holders)) = files.get_mut(&self.directory) {
            let _ = set_byte(file, self.offset, false);
            *holders -= 1;
        }
        files.retain(|_, (_, holders)| *holders > 0);
    }
}

fn busy(id: &str, holder: &str) -> Error {
    Error::SessionBusy(Failure::new(format!("session {id} is in use by {holder}")))
        .with(|failure| failure.session_id = Some(id.into()))
}

fn entry(config_dir: Option<&Path>, id: &str) -> (Option<PathBuf>, Arc<Entry>) {
    let directory =
        config_dir.and_then(|path| std::fs::create_dir_all(path).and_then(|()| path.canonicalize()).ok());
    let entries = &mut REGISTRY.get().lock().entries;
    if entries.len() == entries.capacity() {
        entries.retain(|_, entry| entry.strong_count() > 0);
    }
    let known = entries.entry((directory.clone(), id.to_ascii_lowercase())).or_default();
    let entry = known.upgrade().unwrap_or_default();
    *known = Arc::downgrade(&entry);
    (directory, entry)
}

/// Locks one byte of the lock file. If the directory is not writable, it has no transcript to protect, so nothing is
/// locked.
fn lock_byte(directory: Option<PathBuf>, id: &str, offset: u64) -> Result<Option<LockedByte>> {
    let Some(directory) = directory else { return Ok(None) };
    let files = &mut REGISTRY.get().lock().files;
    let open =
        || File::options().write(true).create(true).truncate(false).open(directory.join("towline.lock")).ok();
    let Some((file, holders)) = files.remove(&directory).or_else(|| Some((open()?, 0))) else {
        return Ok(None);
    };
    let locked = set_byte(&file, offset, true);
    let holders = holders + usize::from(locked.is_ok());
    if holders > 0 {
        files.insert(directory.clone(), (file, holders));
    }
    match locked {
        Ok(()) => Ok(Some(LockedByte { directory, offset })),
        Err(TryLockError::WouldBlock) => Err(busy(id, "another process")),
        Err(_) => Ok(None),
    }
}

fn byte_of(id: &str) -> u64 {
    let (high, low) = id.parse::<uuid::Uuid>().unwrap_or_default().as_u64_pair();
    (high ^ low) >> 2
}

/// The byte that a process locks to show that it waits for the conversation.
fn waiting_byte_of(id: &str) -> u64 {
    byte_of(id) ^ 1
}

#[cfg(unix)]
fn set_byte(file: &File, byte: u64, locked: bool) -> Result<(), TryLockError> {
    use nix::{
        errno::Errno,
        fcntl::{FcntlArg, fcntl},
        libc,
    };

    let range = libc::flock {
        l_type: if locked { libc::F_WRLCK } else { libc::F_UNLCK } as _,
        l_whence: libc::SEEK_SET as _,
        l_start: byte as _,
        l_len: 1,
        l_pid: 0,
    };
    match fcntl(file, FcntlArg::F_SETLK(&range)) {
        Ok(_) => Ok(()),
        Err(Errno::EAGAIN | Errno::EACCES) => Err(TryLockError::WouldBlock),
        Err(cause) => Err(TryLockError::Error(cause.into())),
    }
}

#[cfg(windows)]
fn set_byte(file: &File, byte: u64, locked: bool) -> Result<(), TryLockError> {
    use std::os::windows::io::AsRawHandle;

    use windows_sys::Win32::{
        Foundation::ERROR_LOCK_VIOLATION,
        Storage::FileSystem::{LockFile, UnlockFile},
    };

    let change = if locked { LockFile } else { UnlockFile };
    // SAFETY: the handle is open for as long as `file` lives.
    if unsafe { change(file.as_raw_handle(), byte as u32, (byte >> 32) as u32, 1, 0) } != 0 {
        return Ok(());
    }
    let cause = std::io::Error::last_os_error();
    let is_held = cause.raw_os_error() == Some(ERROR_LOCK_VIOLATION.cast_signed());
    Err(if is_held { TryLockError::WouldBlock } else { TryLockError::Error(cause) })
}

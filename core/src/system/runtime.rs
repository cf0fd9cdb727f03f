//! Towline's own tokio runtime, so that its futures work under any executor, or none.

use std::{
    sync::atomic::{AtomicPtr, Ordering},
    time::Duration,
};

use tokio::{
    runtime::Runtime,
    sync::{Semaphore, mpsc::UnboundedReceiver},
    task::JoinHandle,
};

/// A lazy static that is created again after `fork`, because the parent's threads are gone and its locks may be held.
pub(crate) struct PerProcess<T> {
    current: AtomicPtr<(u32, std::sync::OnceLock<T>)>,
    create: fn() -> T,
}

impl<T: Send + Sync> PerProcess<T> {
    pub const fn new(create: fn() -> T) -> Self {
        Self { current: AtomicPtr::new(std::ptr::null_mut()), create }
    }

    pub fn get(&'static self) -> &'static T {
        loop {
            let seen = self.current.load(Ordering::Acquire);
            // SAFETY: the pointer is null or comes from a box that is never freed.
            match unsafe { seen.as_ref() } {
                Some((owner, value)) if *owner == std::process::id() => {
                    return value.get_or_init(self.create);
                }
                _ => {
                    let fresh = Box::into_raw(Box::new((std::process::id(), std::sync::OnceLock::new())));
                    let _ = self.current.compare_exchange(seen, fresh, Ordering::AcqRel, Ordering::Acquire);
                }
            }
        }
    }
}

/// How long an idle thread for blocking work stays. A new one is cheap, so a burst need not leave its threads behind.
const IDLE_THREAD_LIFETIME: Duration = Duration::from_millis(1500);

static RUNTIME: PerProcess<Runtime> = PerProcess::new(|| {
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(std::thread::available_parallelism().map_or(2, |cores| cores.get().clamp(2, 4)))
        .thread_name("towline")
        .thread_keep_alive(IDLE_THREAD_LIFETIME)
        .enable_all()
        .build()
        .expect("the system refused the threads or descriptors for Towline's runtime")
});

pub(crate) fn runtime() -> &'static Runtime {
    RUNTIME.get()
}

pub(crate) fn spawn<T: Send + 'static>(work: impl Future<Output = T> + Send + 'static) -> JoinHandle<T> {
    runtime().spawn(work)
}

/// Waits for `work`, or for ever when there is none.
pub(crate) async fn or_pending<T>(work: Option<impl Future<Output = T>>) -> T {
    match work {
        Some(work) => work.await,
        None => std::future::pending().await,
    }
}

/// Starts blocking work on another thread. The work runs to its end even if the future is dropped.
pub(crate) fn off_thread<T: Send + 'static, W: FnOnce() -> T + Send + 'static>(
    work: W,
) -> impl Future<Output = T> + use<T, W> {
    // The work may wait for a session store, which needs a blocking thread too. So it may use only half of tokio's 512.
    static PERMITS: PerProcess<Semaphore> = PerProcess::new(|| Semaphore::new(256));
    let variables = crate::system::host_env::own();
    let start = |permit| {
        runtime().spawn_blocking(move || {
            let _permit = permit;
            crate::system::host_env::with(variables, work)
        })
    };
    let task = match PERMITS.get().try_acquire() {
        Ok(permit) => start(Some(permit)),
        Err(_) => spawn(async move { join(start(PERMITS.get().acquire().await.ok())).await }),
    };
    join(task)
}

/// Runs a few quick file operations on a blocking thread. Concurrency is limited, so a burst starts only a few threads.
pub(crate) async fn read_files<T: Send + 'static>(work: impl FnOnce() -> T + Send + 'static) -> T {
    static PERMITS: PerProcess<Semaphore> = PerProcess::new(|| Semaphore::new(8));
    let _permit = PERMITS.get().acquire().await;
    join(runtime().spawn_blocking(work)).await
}

async fn join<T>(task: JoinHandle<T>) -> T {
    task.await.unwrap_or_else(|panic| std::panic::resume_unwind(panic.into_panic()))
}

/// Closes the channel and drops every message in it. Just dropping the receiver can miss one that is being sent.
pub(crate) async fn close_and_drain<T>(inbox: &mut UnboundedReceiver<T>) {
    inbox.close();
    while inbox.recv().await.is_some() {}
}

/// The message of a caught panic.
pub(crate) fn panic_message(panic: &(dyn std::any::Any + Send)) -> &str {
    let text = panic.downcast_ref::<String>().map(String::as_str);
    text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("a panic")
}

/// Runs a future that waits for child processes.
///
/// Without pidfd, as on macOS, tokio learns of an exit from SIGCHLD. A host may replace that handler at any time, and
/// its forks share tokio's wake-ups. So on such systems the future is also polled periodically.
pub(crate) async fn reaping<T>(work: impl Future<Output = T>) -> T {
    static NEEDS_SIGNAL: PerProcess<bool> = PerProcess::new(|| cfg!(unix) && !has_pidfd());
    let mut work = std::pin::pin!(work);
    while *NEEDS_SIGNAL.get() {
        if let Ok(done) = tokio::time::timeout(std::time::Duration::from_millis(100), &mut work).await {
            return done;
        }
    }
    work.await
}

#[cfg(target_os = "linux")]
fn has_pidfd() -> bool {
    use nix::libc;
    // SAFETY: the call takes only numbers, and the descriptor that it may return is ours to close.
    unsafe {
        let descriptor = libc::syscall(libc::SYS_pidfd_open, libc::getpid(), libc::PIDFD_NONBLOCK);
        descriptor >= 0 && libc::close(descriptor as libc::c_int) == 0
    }
}

#[cfg(not(target_os = "linux"))]
fn has_pidfd() -> bool {
    false
}

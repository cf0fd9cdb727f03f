//! The one type that the bindings hold.

use std::{
    sync::Arc,
    task::{Context, Poll, Wake, Waker},
    time::{Duration, Instant},
};

use parking_lot::Mutex;

use super::{
    language::{Language, Params},
    object::{Object, Opened, catch_panic},
    root,
    source::{self, Source, json},
};
use crate::{
    system::host_env,
    types::{Error, Failure, Result, as_caller},
};

/// Any object of the core: a client, a turn, a pending answer. Each is also a feed of items with one end.
#[derive(Clone)]
pub struct Handle(Arc<Inner>);

crate::types::debug_as_name!(Handle);

struct Inner {
    language: Language,
    source: Arc<dyn Source>,
    process: u32,
    /// The object, until it is released, with the process that it belongs to.
    object: Mutex<Option<(u32, Arc<dyn Object>)>>,
}

impl Handle {
    /// The first handle, from which a binding opens all others.
    pub fn root(language: Language) -> Self {
        Self::new(language, Opened::plain(root::Root))
    }

    fn new(language: Language, Opened { object, source }: Opened) -> Self {
        let process = std::process::id();
        Self(Arc::new(Inner { language, source, process, object: Mutex::new(Some((process, object))) }))
    }

    /// Calls a method that answers at once. Both outcomes are JSON.
    pub fn call(&self, method: &str, params: &str) -> Result<String, String> {
        match method {
            "release" => self.0.release(),
            "cancel" | "beginLoop" | "endLoop" if self.0.is_inherited() => {}
            "beginLoop" if self.0.source.begin_loop() => {}
            "beginLoop" => {
                let message =
                    "another loop is already reading these events; use `subscribe()` for a second reader";
                return Err(json(&Error::Validation(Failure::new(message))).unwrap_or_default());
            }
            "endLoop" => self.0.source.end_loop(),
            "cancel" => {
                if !self.object().is_ok_and(|object| object.cancel()) {
                    self.0.source.abort(Error::aborted("the call was cancelled"));
                }
            }
            _ => return self.invoke(params, |object, params| object.call(method, params)),
        }
        Ok("null".into())
    }

    /// Calls a method that gives a new handle. The error is JSON.
    pub fn open(&self, method: &str, params: &str) -> Result<Self, String> {
        self.invoke(params, |object, params| object.open(method, params))
            .map(|opened| Self::new(self.0.language, opened))
    }

    fn invoke<T>(
        &self,
        text: &str,
        method: impl FnOnce(&dyn Object, &Params) -> Result<T>,
    ) -> Result<T, String> {
        let language = self.0.language;
        let invoked = self.object().and_then(|object| {
            let mut params = Params::new(text, language)?;
            let caller = params.get("caller")?;
            let variables = params.take("hostEnv")?.map(Arc::new);
            host_env::with(variables, || catch_panic(|| as_caller(caller, || method(&*object, &params))))
        });
        invoked.map_err(|error| json(&language.respell(error)).unwrap_or_default())
    }

    fn object(&self) -> Result<Arc<dyn Object>> {
        let mut slot = self.0.object.lock();
        let (process, object) = slot.as_mut().ok_or_else(|| Error::aborted("the handle is closed"))?;
        if *process != std::process::id() {
            let fresh = object.after_fork().ok_or_else(forked)?;
            std::mem::forget(std::mem::replace(object, fresh));
            *process = std::process::id();
        }
        Ok(object.clone())
    }

    /// Ready once `drain` has something to give.
    pub fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        if self.is_lost_to_fork() { Poll::Ready(()) } else { self.0.source.poll_ready(context) }
    }

    fn is_lost_to_fork(&self) -> bool {
        self.0.is_inherited() && self.object().is_err()
    }

    /// Blocks until `drain` has something to give, or `limit` has passed. Returns whether it has.
    pub fn wait(&self, limit: Duration) -> bool {
        struct Unpark(std::thread::Thread);

        impl Wake for Unpark {
            fn wake(self: Arc<Self>) {
                self.0.unpark();
            }
        }

        thread_local! {
            // One waker for each thread, so that repeated waits do not pile up in the feed.
            static WAKER: Waker = Arc::new(Unpark(std::thread::current())).into();
        }
        let started = Instant::now();
        while WAKER.with(|waker| self.poll_ready(&mut Context::from_waker(waker))).is_pending() {
            let Some(left) = limit.checked_sub(started.elapsed()) else { return false };
            std::thread::park_timeout(left);
        }
        true
    }

    /// The next batch as JSON, followed by the long texts that are sent beside it. Empty if nothing has come.
    pub fn drain(&self) -> Vec<String> {
        if self.is_lost_to_fork() {
            return source::ending::<()>(Err(forked()), self.0.language);
        }
        self.0.source.drain(self.0.language)
    }
}

fn forked() -> Error {
    Error::aborted("this handle belongs to the parent process; after a fork only the client can be used")
}

impl Inner {
    fn is_inherited(&self) -> bool {
        self.process != std::process::id()
    }

    fn release(&self) {
        let object = self.object.lock().take();
        // In a forked child, dropping the parent's objects would act on the parent's processes and files.
        if object.as_ref().is_some_and(|(process, _)| *process != std::process::id()) {
            std::mem::forget(object);
        }
        if self.is_inherited() {
            std::mem::forget(self.source.clone());
        } else {
            self.source.abort(Error::aborted("the handle is closed"));
        }
    }
}

impl Drop for Inner {
    fn drop(&mut self) {
        self.release();
    }
}

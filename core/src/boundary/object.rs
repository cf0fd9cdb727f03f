//! What every kind of object behind a handle shares.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    sync::Arc,
};

use tokio_util::sync::{CancellationToken, DropGuard};

use super::{language::Params, source::Source};
use crate::types::{Error, Result};

/// The object that a handle refers to.
pub(super) trait Object: Send + Sync {
    /// A method that answers at once, in JSON.
    fn call(&self, method: &str, _params: &Params) -> Result<String> {
        Err(no_such_method(method))
    }

    /// A method that gives a new handle.
    fn open(&self, method: &str, _params: &Params) -> Result<Opened> {
        Err(no_such_method(method))
    }

    /// Stops the work. Returns whether its feed will now end by itself.
    fn cancel(&self) -> bool {
        false
    }

    /// The object that replaces this one in a forked child.
    fn after_fork(&self) -> Option<Arc<dyn Object>> {
        None
    }
}

/// For a handle that is only a feed, and keeps something alive meanwhile.
pub(super) struct KeepAlive<T>(pub T);

impl<T: Send + Sync> Object for KeepAlive<T> {}

/// Work that stops when it is cancelled or released, and then ends its feed.
pub(super) struct Cancellable(DropGuard);

impl Cancellable {
    pub fn new(cancel: CancellationToken) -> Self {
        Self(cancel.drop_guard())
    }
}

impl Object for Cancellable {
    fn cancel(&self) -> bool {
        self.0.token().cancel();
        true
    }
}

pub(super) struct Opened {
    pub object: Arc<dyn Object>,
    pub source: Arc<dyn Source>,
}

impl Opened {
    pub fn new(object: impl Object + 'static, source: impl Source + 'static) -> Self {
        Self { object: Arc::new(object), source: Arc::new(source) }
    }

    /// An object that has no items.
    pub fn plain(object: impl Object + 'static) -> Self {
        Self::new(object, crate::feed::Feed::<()>::new())
    }

    /// A feed that ends with what `work` gives.
    pub fn task<T: serde::Serialize + Clone + Send + 'static>(
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Self {
        let feed = crate::feed::Feed::<(), T>::new();
        let writer = feed.clone();
        crate::system::runtime::spawn(async move { writer.finish(work.await) });
        Self::new(KeepAlive(()), feed)
    }
}

/// A panic, as when the system refuses a thread or a descriptor, must reach the host as an error.
pub(super) fn catch_panic<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        Err(Error::execution(format!("Towline failed: {}", crate::system::runtime::panic_message(&*panic))))
    })
}

pub(super) fn no_such_method(method: &str) -> Error {
    Error::invalid("method", format!("this handle has no method {method:?}"))
}

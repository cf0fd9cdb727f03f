//! Work that goes on whether or not it is awaited.

use std::{
    pin::Pin,
    task::{Context, Poll},
};

use futures_util::FutureExt;
use tokio::task::JoinHandle;

use crate::types::{Error, Result};

/// Work that has begun. Await it for the outcome, or drop it: it goes on either way.
#[derive(Debug)]
pub struct Pending<T>(JoinHandle<Result<T>>);

impl<T: Send + 'static> Pending<T> {
    pub(crate) fn spawn(work: impl Future<Output = Result<T>> + Send + 'static) -> Self {
        Self(crate::system::runtime::spawn(work))
    }

    pub(super) fn ready(outcome: Result<T>) -> Self {
        Self::spawn(std::future::ready(outcome))
    }
}

impl<T> Future for Pending<T> {
    type Output = Result<T>;

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Result<T>> {
        self.0
            .poll_unpin(context)
            .map(|ended| ended.unwrap_or_else(|panic| Err(Error::execution(panic.to_string()))))
    }
}

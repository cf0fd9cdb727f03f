//! Calling a store: a time limit, typed answers and Towline's errors.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;

use crate::{system::runtime::spawn, types::*};

/// How many store calls one operation runs at the same time.
pub(crate) const MAX_CONCURRENT_CALLS: usize = 16;
const CALL_TIMEOUT: Duration = Duration::from_secs(60);

impl AnySessionStore {
    pub(super) fn create(&self, key: &str, value: &str) -> Result<bool> {
        self.call_one(StoreCall::Create([key.into(), value.into()]))
    }

    pub(super) fn read(&self, key: &str) -> Result<Option<String>> {
        self.call_one(StoreCall::Read([key.into()]))
    }

    pub(super) fn list(&self, prefix: &str) -> Result<Vec<String>> {
        self.call_one(StoreCall::List([prefix.into()]))
    }

    pub(super) fn delete_all(&self, keys: impl IntoIterator<Item = String>) -> Result<()> {
        let calls = keys.into_iter().map(|key| StoreCall::Delete([key]));
        self.call_all::<serde::de::IgnoredAny>(calls.collect()).map(drop)
    }

    fn call_one<T: DeserializeOwned + Send + 'static>(&self, call: StoreCall) -> Result<T> {
        self.call_all(vec![call]).map(|mut answers| answers.remove(0))
    }

    /// Makes the calls concurrently, and gives their answers in order.
    pub(super) fn call_all<T: DeserializeOwned + Send + 'static>(
        &self,
        calls: Vec<StoreCall>,
    ) -> Result<Vec<T>> {
        let store = self.clone();
        // A channel, because `block_on` would panic on a runtime's thread.
        let (sender, receiver) = std::sync::mpsc::channel();
        spawn(async move {
            let answers = stream::iter(calls)
                .map(move |call| store.clone().call_with_timeout(call))
                .buffered(MAX_CONCURRENT_CALLS);
            sender.send(answers.try_collect().await)
        });
        receiver.recv().unwrap_or_else(|cause| Err(failed("a call", cause.into())))
    }

    async fn call_with_timeout<T: DeserializeOwned>(self, call: StoreCall) -> Result<T> {
        let description = match &call {
            StoreCall::Create([key, _]) => format!("create({key})"),
            StoreCall::Read([key]) => format!("read({key})"),
            StoreCall::List([prefix]) => format!("list({prefix})"),
            StoreCall::Delete([key]) => format!("delete({key})"),
        };
        let wanted = match &call {
            StoreCall::Create(_) => "whether it stored the value, as a boolean",
            StoreCall::Read(_) => "a string, or nothing for a missing key",
            StoreCall::List(_) => "a list of strings",
            StoreCall::Delete(_) => "nothing",
        };
        let answer = tokio::time::timeout(CALL_TIMEOUT, self.0.call(call, CallContext::default())).await;
        let answer = answer.unwrap_or_else(|_| {
            Err(format!("no answer within {CALL_TIMEOUT:?}. Is the thread that it runs on blocked?").into())
        });
        // The parser's own message would quote the value, which may be a conversation.
        let typed =
            |value| serde_json::from_value(value).map_err(|_| format!("it must return {wanted}").into());
        answer.and_then(typed).map_err(|cause| failed(&description, cause))
    }
}

fn failed(description: &str, cause: CallbackError) -> Error {
    let failure = Failure::clone(&Error::callback(&format!("The session store's {description}"), cause));
    Error::History(Box::new(Failure { code: Some("store_failed".into()), ..failure }))
}

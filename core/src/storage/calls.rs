//! Calling a store: a time limit, typed answers and Towline's errors.

use std::time::Duration;

use futures_util::{StreamExt, TryStreamExt, stream};
use serde::de::DeserializeOwned;

use crate::{system::runtime::spawn, types::*};

/// How many calls one piece of work has under way.
pub(crate) const AT_ONCE: usize = 16;
const CALL_LIMIT: Duration = Duration::from_secs(60);

impl AnySessionStore {
    pub(super) fn create(&self, key: &str, value: &str) -> Result<bool> {
        self.one(StoreCall::Create([key.into(), value.into()]))
    }

    pub(super) fn read(&self, key: &str) -> Result<Option<String>> {
        self.one(StoreCall::Read([key.into()]))
    }

    pub(super) fn list(&self, prefix: &str) -> Result<Vec<String>> {
        self.one(StoreCall::List([prefix.into()]))
    }

    pub(super) fn delete_all(&self, keys: impl IntoIterator<Item = String>) -> Result<()> {
        let calls = keys.into_iter().map(|key| StoreCall::Delete([key]));
        self.many::<serde::de::IgnoredAny>(calls.collect()).map(drop)
    }

    fn one<T: DeserializeOwned + Send + 'static>(&self, call: StoreCall) -> Result<T> {
        self.many(vec![call]).map(|mut answers| answers.remove(0))
    }

    /// Makes the calls side by side, and gives their answers in order.
    pub(super) fn many<T: DeserializeOwned + Send + 'static>(&self, calls: Vec<StoreCall>) -> Result<Vec<T>> {
        let ((answer, answered), store) = (std::sync::mpsc::channel(), self.clone());
        // A channel, because `block_on` would panic on a runtime's thread.
        spawn(async move {
            let answers = stream::iter(calls).map(move |call| store.clone().ask(call)).buffered(AT_ONCE);
            answer.send(answers.try_collect().await)
        });
        answered.recv().unwrap_or_else(|cause| Err(failed("a call", cause.into())))
    }

    async fn ask<T: DeserializeOwned>(self, call: StoreCall) -> Result<T> {
        let what = match &call {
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
        let answer = tokio::time::timeout(CALL_LIMIT, self.0.call(call, CallContext::default())).await;
        let answer = answer.unwrap_or_else(|_| {
            Err(format!("no answer within {CALL_LIMIT:?}. Is the thread that it runs on blocked?").into())
        });
        // The parser's own message would quote the value, which may be a conversation.
        let typed =
            |value| serde_json::from_value(value).map_err(|_| format!("it must return {wanted}").into());
        answer.and_then(typed).map_err(|cause| failed(&what, cause))
    }
}

fn failed(what: &str, cause: CallbackError) -> Error {
    let failure = Failure::clone(&Error::callback(&format!("The session store's {what}"), cause));
    Error::History(Box::new(Failure { code: Some("store_failed".into()), ..failure }))
}

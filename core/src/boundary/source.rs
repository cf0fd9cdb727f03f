//! A feed, as batches of JSON.

use std::task::{Context, Poll};

use serde::Serialize;

use super::Language;
use crate::{
    feed::Feed,
    types::{Error, Result},
};

pub(super) trait Source: Send + Sync {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()>;
    fn drain(&self, language: Language) -> Option<String>;
    fn abort(&self, error: Error);
}

impl<T: Serialize + Send, V: Serialize + Clone + Send> Source for Feed<T, V> {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        Feed::poll_ready(self, context)
    }

    fn drain(&self, language: Language) -> Option<String> {
        let (mut items, end) = Feed::drain(self);
        batch(items.make_contiguous(), end.map(|end| end.map_err(|error| language.respell(error))))
    }

    fn abort(&self, error: Error) {
        self.finish(Err(error));
    }
}

#[derive(Serialize)]
struct Batch<'a, T, V> {
    items: &'a [T],
    #[serde(skip_serializing_if = "Option::is_none")]
    end: Option<End<V>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum End<V> {
    Value(V),
    Error(Error),
}

pub(super) fn batch<T: Serialize, V: Serialize>(items: &[T], end: Option<Result<V>>) -> Option<String> {
    if items.is_empty() && end.is_none() {
        return None;
    }
    let end = end.map(|end| end.map_or_else(End::Error, End::Value));
    super::json(&Batch { items, end }).map_or_else(|error| batch(&[(); 0], Some(Err::<(), _>(error))), Some)
}

//! A feed, as batches of JSON.

use std::{
    any::Any,
    task::{Context, Poll},
};

use serde::Serialize;

use super::language::Language;
use crate::{
    feed::{
        Feed,
        packet::{LONG_TEXT, Packet},
    },
    types::{Error, Event, Result, TextEvent},
};

pub(super) trait Source: Send + Sync {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()>;
    /// A batch and the long texts that are sent beside it, or nothing.
    fn drain(&self, language: Language) -> Vec<String>;
    fn abort(&self, error: Error);

    /// Claims the feed for one loop. Returns false if another loop has it.
    fn begin_loop(&self) -> bool {
        true
    }

    fn end_loop(&self) {}
}

impl<T: Serialize + Send + 'static, V: Serialize + Clone + Send> Source for Feed<T, V> {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        Feed::poll_ready(self, context)
    }

    fn drain(&self, language: Language) -> Vec<String> {
        let (mut items, end) = Feed::drain(self);
        if let Some((item_id, texts)) = take_plain_texts(items.make_contiguous()) {
            return text_batch(&item_id, texts, end, language);
        }
        let long_texts =
            items.iter_mut().enumerate().filter_map(|(at, item)| Some(((at, None), take_long_text(item)?)));
        let (places, texts): (Vec<_>, _) = long_texts.unzip();
        match json(&items) {
            Ok(list) => batch(&list[1..list.len() - 1], &places, texts, end, language),
            Err(error) => ending::<()>(Err(error), language),
        }
    }

    fn abort(&self, error: Error) {
        self.finish(Err(error));
    }

    fn begin_loop(&self) -> bool {
        Feed::begin_loop(self)
    }

    fn end_loop(&self) {
        Feed::end_loop(self);
    }
}

fn plain_text(item: &mut dyn Any) -> Option<&mut TextEvent> {
    match item.downcast_mut()? {
        Event::Text(event) if event.parent_tool_use_id.is_none() => Some(event),
        _ => None,
    }
}

/// If all are `text` events of one item of the main conversation: that item's id, and their texts.
fn take_plain_texts<T: 'static>(items: &mut [T]) -> Option<(String, Vec<String>)> {
    let item_id = plain_text(items.first_mut()?)?.item_id.clone();
    if !items.iter_mut().all(|item| plain_text(item).is_some_and(|event| event.item_id == item_id)) {
        return None;
    }
    let texts =
        items.iter_mut().filter_map(|item| plain_text(item)).map(|event| std::mem::take(&mut event.text));
    Some((item_id, texts.collect()))
}

/// Most of a stream is such events, so they cross as bare strings.
fn text_batch<V: Serialize>(
    item_id: &str,
    texts: Vec<String>,
    end: Option<Result<V>>,
    language: Language,
) -> Vec<String> {
    // Foundation is slow at decoding JSON.
    let mut strings = if language == Language::Swift {
        batch("", &[], texts, end, language)
    } else {
        let list = json(&texts).unwrap_or_default();
        batch(list.trim_start_matches('[').trim_end_matches(']'), &[], Vec::new(), end, language)
    };
    strings[0].pop();
    strings[0].extend([r#","textItem":"#, &json(&item_id).unwrap_or_default(), "}"]);
    strings
}

fn take_long_text(item: &mut dyn Any) -> Option<String> {
    match item.downcast_mut()? {
        Event::ToolResult(result) if result.text.len() >= LONG_TEXT => Some(std::mem::take(&mut result.text)),
        _ => None,
    }
}

/// A feed whose items are JSON already.
pub(super) struct Packets<V>(pub Feed<Packet, V>);

impl<V: Serialize + Clone + Send> Source for Packets<V> {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        self.0.poll_ready(context)
    }

    fn drain(&self, language: Language) -> Vec<String> {
        let (mut packets, end) = self.0.drain();
        let mut all = packets.pop_front().unwrap_or_default();
        for packet in packets {
            all.append(packet);
        }
        let texts = std::mem::take(&mut all.texts);
        batch(all.items(), &all.places, texts, end, language)
    }

    fn abort(&self, error: Error) {
        self.0.finish(Err(error));
    }
}

pub(super) fn ending<V: Serialize>(end: Result<V>, language: Language) -> Vec<String> {
    batch("", &[], Vec::new(), Some(end), language)
}

/// `items` is a JSON list without its brackets.
pub(super) fn batch<V: Serialize>(
    items: &str,
    places: &[(usize, Option<usize>)],
    mut texts: Vec<String>,
    end: Option<Result<V>>,
    language: Language,
) -> Vec<String> {
    let end = match end.map(|end| end.and_then(|value| json(&value))) {
        None if items.is_empty() && texts.is_empty() => return Vec::new(),
        None => String::new(),
        Some(Ok(value)) => [r#","end":{"value":"#, &value, "}"].concat(),
        Some(Err(error)) => {
            [r#","end":{"error":"#, &json(&language.respell(error)).unwrap_or_default(), "}"].concat()
        }
    };
    let places = json(&places).unwrap_or_default();
    texts.insert(0, [r#"{"items":["#, items, r#"],"apart":"#, &places, &end, "}"].concat());
    texts
}

pub(super) fn json(value: &impl Serialize) -> Result<String> {
    serde_json::to_string(value).map_err(|cause| Error::execution(format!("cannot write JSON: {cause}")))
}

//! A timeline in chunks, and its changes.

use std::task::{Context, Poll};

use super::{
    chunks::{Producer, Step, stream},
    language::Language,
    object::{KeepAlive, Opened},
    source::{Source, batch, ending, json},
};
use crate::{
    feed::packet::{LONG_TEXT, Packet},
    history::TimelineReader,
    timeline::{Subscription, TimelineWatch},
    types::*,
};

/// The items cross one after the other, and the rest of the timeline is the feed's value.
pub(super) fn timeline(
    language: Language,
    read: impl FnOnce() -> Result<Timeline> + Send + 'static,
) -> Opened {
    stream(move || {
        let mut rest = read()?;
        let items = std::mem::take(&mut rest.items).into_iter();
        Ok(Chunks { items: Items::Built { items, rest: Box::new(rest) }, language })
    })
}

/// The same for a transcript, whose first items cross while the rest is read.
pub(super) fn stored_timeline(
    language: Language,
    open: impl FnOnce() -> Result<TimelineReader> + Send + 'static,
) -> Opened {
    stream(move || Ok(Chunks { items: Items::Stored(Box::new(open()?)), language }))
}

enum Items {
    Built { items: std::vec::IntoIter<TimelineItem>, rest: Box<Timeline> },
    Stored(Box<TimelineReader>),
}

struct Chunks {
    items: Items,
    language: Language,
}

impl Producer for Chunks {
    type Value = Timeline;

    fn write(&mut self, out: &mut Packet) -> Result<Step> {
        let next = match &mut self.items {
            Items::Built { items, .. } => items.next(),
            Items::Stored(reader) => reader.next(),
        };
        let Some(mut item) = next else { return Ok(Step::End) };
        let text = match &mut item {
            TimelineItem::Tool(tool) => tool.output.as_mut(),
            item => Some(item.growing_text()),
        };
        // Swift would have to copy an item to put its text back.
        if let Some(text) = text.filter(|text| text.len() >= LONG_TEXT && self.language != Language::Swift) {
            out.add_long_text(None, std::mem::take(text));
        }
        out.json.push_str(&json(&item)?);
        out.end_item();
        Ok(Step::Item)
    }

    /// They come with the rest of the timeline.
    fn problems(&self) -> &[HistoryProblem] {
        &[]
    }

    fn into_value(self) -> Timeline {
        match self.items {
            Items::Built { rest, .. } => *rest,
            Items::Stored(reader) => reader.into_rest(),
        }
    }
}

pub(super) fn watch(watch: TimelineWatch) -> Opened {
    let subscription = watch.subscription.clone();
    Opened::new(KeepAlive(watch), subscription)
}

impl Source for Subscription {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        Subscription::poll_ready(self, context)
    }

    fn drain(&self, language: Language) -> Vec<String> {
        let (changes, end) = self.take();
        match json(&changes) {
            Ok(list) => batch(&list[1..list.len() - 1], &[], Vec::new(), end, language),
            Err(error) => ending::<()>(Err(error), language),
        }
    }

    fn abort(&self, error: Error) {
        self.fail(error);
    }
}

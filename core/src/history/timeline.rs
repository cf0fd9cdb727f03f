//! A stored conversation's timeline, whole or by pages from the end.

mod lines;
mod order;

use std::ops::Range;

use self::{
    lines::{LineReader, Location},
    order::{has_repeated_results, in_order, lasting, window_start},
};
use super::{
    cost::is_guess,
    store::{Store, StoredFile},
    subagents::SessionIndexes,
    transcript::{EntryReader, Transcript, unreadable},
};
use crate::{
    approvals::{StoredRequest, Unfinished},
    encoding::json,
    timeline::{Builder, no_such_item},
    types::*,
};

/// How many bytes of lines are read before the items that they complete are given out.
const BYTES_PER_STEP: usize = 2 << 20;

/// A stored conversation as a chat window shows it. With `limit`, only the end of the transcript is decoded.
///
/// It cannot know of a CLI that is still at work, so a call without a result is `stopped`, unless a request is open.
pub fn get_timeline(session_id: &str, options: &SessionTimelineOptions) -> Result<Timeline> {
    let mut reader = TimelineReader::open(session_id, options)?;
    let items = reader.by_ref().collect();
    Ok(Timeline { items, ..reader.into_rest() })
}

/// Gives a timeline's items as soon as no later line can change them, so that a host decodes some while others are read.
pub(crate) struct TimelineReader {
    builder: Builder,
    /// The positions of the items that can be given now.
    ready: Range<usize>,
    has_earlier: bool,
    /// Absent once every line is read.
    unread: Option<(LineReader, std::vec::IntoIter<Location>)>,
}

impl TimelineReader {
    pub fn open(session_id: &str, options: &SessionTimelineOptions) -> Result<Self> {
        if options.limit.is_some() || options.before.is_some() {
            let (mut builder, page) = read_page(session_id, options)?;
            builder.stop_all_calls();
            return Ok(Self { builder, has_earlier: page.start > 0, ready: page, unread: None });
        }
        let lines = LineReader::open(session_id, options)?;
        let mut builder = Builder::default();
        let steps = in_order(&lines, options.view.unwrap_or_default(), &mut builder.problems);
        let mut locations: Vec<_> = steps.iter().map(Location::from).collect();
        // A second result changes an item that had looked complete.
        if has_repeated_results(&steps) {
            lines.feed(&std::mem::take(&mut locations), &mut builder);
        }
        Ok(Self { builder, ready: 0..0, has_earlier: false, unread: Some((lines, locations.into_iter())) })
    }

    /// The timeline without its items, once they have all been taken.
    pub fn into_rest(mut self) -> Timeline {
        Timeline { has_earlier: self.has_earlier, ..self.builder.take(0..0) }
    }

    /// Returns false if nothing was left to read.
    fn read_more(&mut self) -> bool {
        let Some((lines, locations)) = &mut self.unread else { return false };
        let mut batch = Vec::new();
        let mut bytes = 0;
        while bytes < BYTES_PER_STEP
            && let Some(location) = locations.next()
        {
            bytes += location.length();
            batch.push(location);
        }
        lines.feed(&batch, &mut self.builder);
        if locations.len() > 0 {
            self.ready.end = self.builder.final_item_count();
        } else {
            add_facts(&mut self.builder, lines);
            self.builder.stop_all_calls();
            self.ready.end = self.builder.item_count();
            self.unread = None;
        }
        true
    }
}

impl Iterator for TimelineReader {
    type Item = TimelineItem;

    fn next(&mut self) -> Option<TimelineItem> {
        while self.ready.is_empty() && self.read_more() {}
        self.ready.next().map(|position| self.builder.take_item(position))
    }
}

/// A builder that has read enough for the options, and the positions of the items that they choose.
pub(crate) fn read_page(
    session_id: &str,
    options: &SessionTimelineOptions,
) -> Result<(Builder, Range<usize>)> {
    let lines = LineReader::open(session_id, options)?;
    let mut problems = Vec::new();
    let steps = in_order(&lines, options.view.unwrap_or_default(), &mut problems);
    let wanted = TimelineOptions { limit: options.limit, before: options.before.clone() };
    let mut window = options.limit.map_or(usize::MAX, |limit| 4 * limit as usize + 16);
    loop {
        let start = window_start(&steps, window);
        let mut builder = Builder::default();
        lines.feed(&lasting(&steps[..start]), &mut builder);
        // The window's first item may lack its beginning, so a page starts after it.
        let first_whole = if start == 0 { 0 } else { builder.item_count() + 1 };
        lines.feed(&Vec::from_iter(steps[start..].iter().map(Location::from)), &mut builder);
        match builder.page(&wanted).filter(|page| page.start >= first_whole) {
            Some(page) => {
                builder.problems.splice(..0, problems);
                add_facts(&mut builder, &lines);
                return Ok((builder, page));
            }
            None if start == 0 => return Err(no_such_item(&wanted)),
            None => window = window.saturating_mul(4),
        }
    }
}

/// Adds what the conversation's lines do not say: its id, its cost and its open requests.
fn add_facts(builder: &mut Builder, lines: &LineReader) {
    add_open_requests(builder, &lines.session);
    builder.cost = stored_cost(&lines.store, &lines.family, &lines.session);
    builder.session_id = Some(lines.session.id.clone());
}

fn add_open_requests(builder: &mut Builder, session: &StoredFile) {
    if !builder.has_open_calls() {
        return;
    }
    match Unfinished::read(&session.path) {
        Ok(unfinished) => {
            let requests: Vec<_> = unfinished.requests.iter().map(StoredRequest::pending).collect();
            builder.set_waiting(&requests);
            builder.requests = requests;
        }
        Err(error) => builder.problems.push(unreadable(&session.path, error)),
    }
}

/// The session store's total, or else the one that the CLI wrote when it last exited, unless it had to guess a price.
fn stored_cost(store: &Store, family: &SessionIndexes, session: &StoredFile) -> Option<f64> {
    if let Some(checkout) = &store.checkout {
        return checkout.cost(&session.id);
    }
    let node = family.nodes.iter().rfind(|node| node.is_cost)?;
    let transcript = Transcript::open(&session.path).ok()?;
    let mut rereader = EntryReader::default();
    let entry = rereader.entry(&transcript, node.place).filter(|entry| !is_guess(entry))?;
    json::member(entry.raw, "totalCostUSD")?.parse().ok()
}

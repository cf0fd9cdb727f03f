//! Indexes a transcript. For each line it keeps only what is needed to put the conversation in order.

use std::ops::Range;

use super::{
    entry::{Entry, Key, is_conversation},
    parallel,
    transcript::{FileProblems, Place, Transcript},
};
use crate::{
    encoding::json::{self, Cursor},
    timeline::affects_later_pages,
    types::SessionMessageType as Type,
};

/// How many bytes a thread reads at a time. It is large enough to be worth starting a thread.
const CHUNK_SIZE: u64 = 192 << 10;

pub(super) struct Node {
    pub place: Place,
    pub r#type: Type,
    /// None for an entry that is not part of the conversation's tree.
    pub id: Option<Key>,
    pub public_id: Option<Key>,
    pub parent: Option<Key>,
    pub reply: Option<Key>,
    /// The ids of the tool calls that the entry makes or answers.
    pub calls: Box<[Key]>,
    pub boundary: Option<Box<Boundary>>,
    pub is_sidechain: bool,
    pub is_teammate: bool,
    pub is_meta: bool,
    pub is_queued: bool,
    /// Whether it is a running total of the cost.
    pub is_cost: bool,
    /// Whether the entry can affect pages of the timeline other than its own.
    pub affects_later_pages: bool,
}

/// The details of a compaction.
#[derive(Default)]
pub(super) struct Boundary {
    /// The end of the conversation before the compaction.
    pub logical_parent: Option<Key>,
    /// The entry after which the preserved entries are placed.
    pub anchor: Option<Key>,
    pub preserved: Vec<Key>,
    /// The first and the last preserved entry, from a CLI that does not list them all.
    pub preserved_ends: Option<(Key, Key)>,
}

impl Node {
    pub fn new(place: Place, entry: &Entry) -> Self {
        let r#type = entry.r#type();
        let in_graph = r#type != Type::Record && (r#type != Type::Unknown || entry.has_parent_field);
        let calls = entry.parts(if r#type == Type::Assistant { "tool_use" } else { "tool_result" });
        Self {
            place,
            r#type,
            id: entry.uuid.filter(|_| in_graph).map(Key::from),
            public_id: entry.public_uuid().map(Key::from),
            parent: entry.parent.filter(|id| !id.plain().is_empty()).map(Key::from),
            reply: entry.message_id.filter(|_| r#type == Type::Assistant).map(Key::from),
            calls: calls.filter_map(|part| part.call_id.map(Key::from)).collect(),
            boundary: entry.is_boundary().then(|| Box::new(Boundary::new(entry))),
            is_sidechain: entry.is_sidechain,
            is_teammate: entry.is_teammate,
            is_meta: entry.is_meta,
            is_queued: entry.is_queued(),
            is_cost: entry.kind == "cost-state",
            affects_later_pages: match r#type {
                Type::Assistant => entry
                    .content
                    .iter()
                    .filter_map(|part| part.name)
                    .any(|name| affects_later_pages(name.plain())),
                Type::User => entry.texts().any(|text| text.plain().starts_with("<task-notification>")),
                _ => false,
            },
        }
    }

    /// Whether a branch can end here.
    pub fn is_turn(&self) -> bool {
        is_conversation(self.r#type) && !self.is_queued
    }

    pub fn is_prompt(&self) -> bool {
        self.r#type == Type::User && !self.is_meta && !self.is_queued
    }
}

impl Boundary {
    fn new(entry: &Entry) -> Self {
        let mut boundary = Self { logical_parent: entry.logical_parent.map(Key::from), ..Self::default() };
        let part = |name| entry.compaction.and_then(|metadata| json::member(metadata, name));
        let id = |object, name| json::text_member(object, name).map(Key::from);
        if let Some(listed) = part("preservedMessages").filter(|listed| *listed != "null") {
            boundary.anchor = id(listed, "anchorUuid");
            let _ = Cursor::new(json::member(listed, "uuids").unwrap_or("[]")).array(|cursor| {
                boundary.preserved.extend(cursor.text()?.map(Key::from));
                Ok(())
            });
        } else if let Some(segment) = part("preservedSegment") {
            boundary.anchor = id(segment, "anchorUuid");
            boundary.preserved_ends = id(segment, "headUuid").zip(id(segment, "tailUuid"));
        }
        boundary
    }
}

/// The nodes of the lines that begin in `range`, in file order.
pub(super) fn index(transcript: &Transcript, range: Range<u64>, damage: &mut FileProblems) -> Vec<Node> {
    let add = |nodes: &mut Vec<Node>, place, entry: &Entry| nodes.push(Node::new(place, entry));
    read_in_chunks(transcript, range, damage, add).into_iter().flatten().collect()
}

/// Passes the entries that begin in `range` to `add`, on several threads. Returns one `T` for each chunk of the file.
pub(super) fn read_in_chunks<T: Default + Send>(
    transcript: &Transcript,
    range: Range<u64>,
    damage: &mut FileProblems,
    add: impl Fn(&mut T, Place, &Entry) + Sync,
) -> Vec<T> {
    let starts: Vec<_> = range.clone().step_by(CHUNK_SIZE as usize).collect();
    let read = |&start: &u64| {
        let mut chunk = T::default();
        let mut chunk_damage = FileProblems::default();
        let range = start..range.end.min(start + CHUNK_SIZE);
        transcript.each_entry(range, &mut chunk_damage, |place, entry| add(&mut chunk, place, entry));
        (chunk, chunk_damage)
    };
    let mut chunks = Vec::new();
    for (chunk, chunk_damage) in parallel::map(&starts, read) {
        chunks.push(chunk);
        damage.merge(chunk_damage);
    }
    chunks
}

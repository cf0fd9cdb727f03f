//! A timeline's items in one flat list, so that any of them is found and changed in constant time.

use foldhash::HashMap;

use super::diff;
use crate::{protocol::edited_path, types::*};

/// Deeper subagents are shown beside their parents, so that no reader of the tree runs out of stack.
const MAX_DEPTH: u8 = 16;

/// An item's position in the flat list. A parent comes before its children.
pub(super) type Place = usize;

/// What has happened to an item.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Edit {
    Added,
    Updated,
    /// Its text has grown from this length.
    Appended(usize),
    Removed,
}

pub(super) struct Slot {
    /// Without its children.
    pub item: TimelineItem,
    pub parent: Option<Place>,
    pub children: Vec<Place>,
    /// When its line was written.
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command prints times"))]
    pub timestamp: Option<String>,
    /// Whether it is known only to this handle, as the error of a CLI that did not start is.
    pub is_unstored: bool,
    depth: u8,
    is_removed: bool,
}

#[derive(Default)]
pub(super) struct Items {
    slots: Vec<Slot>,
    /// The main conversation's, in order.
    top: Vec<Place>,
    by_id: HashMap<String, Place>,
    /// The edits since they were last taken, if anybody takes them.
    pub journal: Option<Vec<(Place, Edit)>>,
}

impl Items {
    pub fn slot(&self, place: Place) -> &Slot {
        &self.slots[place]
    }

    pub fn find(&self, id: &str) -> Option<Place> {
        self.by_id.get(id).copied()
    }

    pub fn top(&self) -> &[Place] {
        &self.top
    }

    pub fn tool(&self, place: Place) -> Option<&ToolItem> {
        match &self.slots[place].item {
            TimelineItem::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// `id`, or a variation of it if an item has it already. A stand-in for the API may give every reply the same id.
    pub fn unused_id(&self, id: &str) -> String {
        let mut unused = id.to_owned();
        let mut number = self.by_id.len();
        while self.by_id.contains_key(&unused) {
            unused = format!("{id}#{number}");
            number += 1;
        }
        unused
    }

    pub fn add(&mut self, item: TimelineItem, parent: Option<Place>, timestamp: Option<String>) -> Place {
        let parent = match parent {
            Some(place) if self.slots[place].depth >= MAX_DEPTH => self.slots[place].parent,
            parent => parent,
        };
        let place = self.slots.len();
        let depth = parent.map_or(0, |parent| self.slots[parent].depth + 1);
        self.by_id.insert(item.id().to_owned(), place);
        self.siblings(parent).push(place);
        let children = Vec::new();
        self.slots.push(Slot {
            item,
            parent,
            children,
            timestamp,
            is_unstored: false,
            depth,
            is_removed: false,
        });
        self.note(place, Edit::Added);
        place
    }

    pub fn mark_unstored(&mut self, place: Place) {
        self.slots[place].is_unstored = true;
    }

    pub fn update(&mut self, place: Place) -> &mut TimelineItem {
        self.note(place, Edit::Updated);
        &mut self.slots[place].item
    }

    pub fn update_tool(&mut self, place: Place) -> Option<&mut ToolItem> {
        match self.update(place) {
            TimelineItem::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// The text that `append` adds to.
    pub fn text(&self, place: Place) -> &str {
        match &self.slots[place].item {
            TimelineItem::User(item) => &item.text,
            TimelineItem::Text(item) => &item.text,
            TimelineItem::Thinking(item) => &item.text,
            TimelineItem::Tool(item) => item.partial_input.as_deref().unwrap_or_default(),
            TimelineItem::Notice(item) => &item.text,
        }
    }

    pub fn append(&mut self, place: Place, more: &str) {
        if more.is_empty() {
            return;
        }
        let text = self.slots[place].item.growing_text();
        let length = text.len();
        text.push_str(more);
        self.note(place, Edit::Appended(length));
    }

    /// Cuts an item's text back to `length`. With nothing left, the item goes.
    pub fn truncate(&mut self, place: Place, length: usize) {
        if length == 0 {
            self.remove(place);
        } else if length < self.text(place).len() {
            self.update(place).growing_text().truncate(length);
        }
    }

    pub fn remove(&mut self, place: Place) {
        let siblings = self.siblings(self.slots[place].parent);
        let Some(position) = siblings.iter().rposition(|sibling| *sibling == place) else { return };
        siblings.remove(position);
        self.note(place, Edit::Removed);
        let mut family = vec![place];
        while let Some(member) = family.pop() {
            let slot = &mut self.slots[member];
            slot.is_removed = true;
            self.by_id.remove(slot.item.id());
            family.append(&mut slot.children);
        }
    }

    pub fn is_removed(&self, place: Place) -> bool {
        self.slots[place].is_removed
    }

    fn siblings(&mut self, parent: Option<Place>) -> &mut Vec<Place> {
        match parent {
            Some(parent) => &mut self.slots[parent].children,
            None => &mut self.top,
        }
    }

    fn note(&mut self, place: Place, edit: Edit) {
        if let Some(journal) = &mut self.journal
            && !self.slots[place].is_removed
        {
            journal.push((place, edit));
        }
    }

    /// A copy of one item, without its children.
    pub fn copy(&self, place: Place) -> TimelineItem {
        completed(self.slots[place].item.clone(), Vec::new())
    }

    pub fn copy_tree(&self, place: Place) -> TimelineItem {
        let slot = &self.slots[place];
        completed(slot.item.clone(), slot.children.iter().map(|child| self.copy_tree(*child)).collect())
    }

    /// Like `copy_tree`, for items that are needed here no longer.
    pub fn take_tree(&mut self, place: Place) -> TimelineItem {
        let children = std::mem::take(&mut self.slots[place].children);
        let children = children.into_iter().map(|child| self.take_tree(child)).collect();
        completed(std::mem::take(&mut self.slots[place].item), children)
    }

    /// The positions in `top` of the items that the options choose. `None` if `before` names no such item.
    pub fn page(&self, options: &TimelineOptions) -> Option<std::ops::Range<usize>> {
        let end = match &options.before {
            Some(id) => self.top.binary_search(&self.find(id)?).ok()?,
            None => self.top.len(),
        };
        let start = options.limit.map_or(0, |limit| end.saturating_sub(limit as usize));
        Some(start..end)
    }
}

pub(crate) fn no_such_item(options: &TimelineOptions) -> Error {
    let id = options.before.as_deref().unwrap_or_default();
    Error::invalid("before", format!("the conversation's own items have none with the id {id:?}"))
}

/// A proposed diff is worked out only now, since most calls get a better one with their result.
fn completed(mut item: TimelineItem, children: Vec<TimelineItem>) -> TimelineItem {
    if let TimelineItem::Tool(tool) = &mut item {
        tool.children = children;
        if tool.diff.is_none()
            && let Some(path) = edited_path(&tool.tool_name, &tool.input)
        {
            let patch = diff::proposed(&tool.tool_name, &tool.input, tool.output.as_deref());
            tool.diff = patch.map(|patch| patch.unified(path));
        }
    }
    item
}

//! A timeline's items in one flat list, so that any of them is found and changed in constant time.

use foldhash::HashMap;

use super::diff;
use crate::{protocol::edited_path, types::*};

/// Deeper subagents are shown beside their parents, so that no reader of the tree runs out of stack.
const MAX_DEPTH: u8 = 16;

/// An item's position in the flat list. A parent comes before its children.
pub(super) type ItemIndex = usize;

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
    pub parent: Option<ItemIndex>,
    pub children: Vec<ItemIndex>,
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
    /// The main conversation's items, in order.
    roots: Vec<ItemIndex>,
    by_id: HashMap<String, ItemIndex>,
    /// The edits since they were last taken. `None` if nobody is watching.
    pub journal: Option<Vec<(ItemIndex, Edit)>>,
}

impl Items {
    pub fn slot(&self, index: ItemIndex) -> &Slot {
        &self.slots[index]
    }

    pub fn find(&self, id: &str) -> Option<ItemIndex> {
        self.by_id.get(id).copied()
    }

    pub fn roots(&self) -> &[ItemIndex] {
        &self.roots
    }

    pub fn tool(&self, index: ItemIndex) -> Option<&ToolItem> {
        match &self.slots[index].item {
            TimelineItem::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// `id`, or a variation of it if an item has it already. A mock of the API may give every reply the same id.
    pub fn unused_id(&self, id: &str) -> String {
        let mut unused = id.to_owned();
        let mut number = self.by_id.len();
        while self.by_id.contains_key(&unused) {
            unused = format!("{id}#{number}");
            number += 1;
        }
        unused
    }

    pub fn add(
        &mut self,
        item: TimelineItem,
        parent: Option<ItemIndex>,
        timestamp: Option<String>,
    ) -> ItemIndex {
        let parent = match parent {
            Some(index) if self.slots[index].depth >= MAX_DEPTH => self.slots[index].parent,
            parent => parent,
        };
        let index = self.slots.len();
        let depth = parent.map_or(0, |parent| self.slots[parent].depth + 1);
        self.by_id.insert(item.id().to_owned(), index);
        self.siblings(parent).push(index);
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
        self.record(index, Edit::Added);
        index
    }

    pub fn mark_unstored(&mut self, index: ItemIndex) {
        self.slots[index].is_unstored = true;
    }

    pub fn update(&mut self, index: ItemIndex) -> &mut TimelineItem {
        self.record(index, Edit::Updated);
        &mut self.slots[index].item
    }

    pub fn update_tool(&mut self, index: ItemIndex) -> Option<&mut ToolItem> {
        match self.update(index) {
            TimelineItem::Tool(tool) => Some(tool),
            _ => None,
        }
    }

    /// The text that `append` adds to.
    pub fn text(&self, index: ItemIndex) -> &str {
        match &self.slots[index].item {
            TimelineItem::User(item) => &item.text,
            TimelineItem::Text(item) => &item.text,
            TimelineItem::Thinking(item) => &item.text,
            TimelineItem::Tool(item) => item.partial_input.as_deref().unwrap_or_default(),
            TimelineItem::Notice(item) => &item.text,
        }
    }

    pub fn append(&mut self, index: ItemIndex, more: &str) {
        if more.is_empty() {
            return;
        }
        let text = self.slots[index].item.growing_text();
        let length = text.len();
        text.push_str(more);
        self.record(index, Edit::Appended(length));
    }

    /// Cuts an item's text back to `length`. If nothing is left, the item is removed.
    pub fn truncate(&mut self, index: ItemIndex, length: usize) {
        if length == 0 {
            self.remove(index);
        } else if length < self.text(index).len() {
            self.update(index).growing_text().truncate(length);
        }
    }

    pub fn remove(&mut self, index: ItemIndex) {
        let siblings = self.siblings(self.slots[index].parent);
        let Some(position) = siblings.iter().rposition(|sibling| *sibling == index) else { return };
        siblings.remove(position);
        self.record(index, Edit::Removed);
        let mut subtree = vec![index];
        while let Some(descendant) = subtree.pop() {
            let slot = &mut self.slots[descendant];
            slot.is_removed = true;
            self.by_id.remove(slot.item.id());
            subtree.append(&mut slot.children);
        }
    }

    pub fn is_removed(&self, index: ItemIndex) -> bool {
        self.slots[index].is_removed
    }

    fn siblings(&mut self, parent: Option<ItemIndex>) -> &mut Vec<ItemIndex> {
        match parent {
            Some(parent) => &mut self.slots[parent].children,
            None => &mut self.roots,
        }
    }

    fn record(&mut self, index: ItemIndex, edit: Edit) {
        if let Some(journal) = &mut self.journal
            && !self.slots[index].is_removed
        {
            journal.push((index, edit));
        }
    }

    /// A copy of one item, without its children.
    pub fn copy(&self, index: ItemIndex) -> TimelineItem {
        with_children_and_diff(self.slots[index].item.clone(), Vec::new())
    }

    pub fn copy_tree(&self, index: ItemIndex) -> TimelineItem {
        let slot = &self.slots[index];
        with_children_and_diff(
            slot.item.clone(),
            slot.children.iter().map(|child| self.copy_tree(*child)).collect(),
        )
    }

    /// Like `copy_tree`, but moves the items out.
    pub fn take_tree(&mut self, index: ItemIndex) -> TimelineItem {
        let children = std::mem::take(&mut self.slots[index].children);
        let children = children.into_iter().map(|child| self.take_tree(child)).collect();
        with_children_and_diff(std::mem::take(&mut self.slots[index].item), children)
    }

    /// The positions in `roots` of the items that the options choose. `None` if `before` names no such item.
    pub fn page(&self, options: &TimelineOptions) -> Option<std::ops::Range<usize>> {
        let end = match &options.before {
            Some(id) => self.roots.binary_search(&self.find(id)?).ok()?,
            None => self.roots.len(),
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
fn with_children_and_diff(mut item: TimelineItem, children: Vec<TimelineItem>) -> TimelineItem {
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

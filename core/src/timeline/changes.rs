//! The changes that one watcher has not taken yet. Edits of one item are merged, so this never outgrows the timeline.

use std::collections::BTreeMap;

use super::items::{Edit, ItemIndex, Items};
use crate::types::*;

#[derive(Default)]
pub(crate) struct PendingChanges {
    /// In the order in which the items were made, which puts a parent before its children.
    edits: BTreeMap<ItemIndex, Edit>,
}

impl PendingChanges {
    pub(super) fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub(super) fn merge(&mut self, index: ItemIndex, edit: Edit) {
        let merged = match (self.edits.get(&index).copied(), edit) {
            (Some(Edit::Added), Edit::Removed) => {
                self.edits.remove(&index);
                return;
            }
            (Some(Edit::Added), _) => Edit::Added,
            (Some(earlier), Edit::Appended(_)) => earlier,
            _ => edit,
        };
        self.edits.insert(index, merged);
    }

    /// The oldest changes, at most `limit` of them.
    pub(super) fn take(&mut self, items: &Items, limit: usize) -> Vec<TimelineChange> {
        let edits = std::iter::from_fn(|| self.edits.pop_first());
        edits.filter_map(|(index, edit)| change(items, index, edit)).take(limit).collect()
    }

    /// Gives a line to a builder that nobody else watches. Returns what it has changed.
    #[cfg(feature = "cli")]
    pub fn changes_of(builder: &mut super::Builder, line: super::Line) -> Vec<TimelineChange> {
        builder.items.journal = Some(Vec::new());
        builder.add(line);
        let mut pending = Self::default();
        for (index, edit) in builder.items.journal.take().unwrap_or_default() {
            pending.merge(index, edit);
        }
        pending.take(&builder.items, usize::MAX)
    }
}

fn change(items: &Items, index: ItemIndex, edit: Edit) -> Option<TimelineChange> {
    let slot = items.slot(index);
    let id = || slot.item.id().to_owned();
    Some(match edit {
        Edit::Removed => TimelineChange::Remove(RemoveChange { id: id() }),
        // It was removed with its parent.
        _ if items.is_removed(index) => return None,
        Edit::Added => {
            let parent_id = slot.parent.map(|parent| items.slot(parent).item.id().to_owned());
            TimelineChange::Add(AddChange { item: items.copy(index), parent_id })
        }
        Edit::Updated => TimelineChange::Update(UpdateChange { item: items.copy(index) }),
        Edit::Appended(length) => {
            TimelineChange::Append(AppendChange { id: id(), text: items.text(index)[length..].to_owned() })
        }
    })
}

//! What one watcher has not been told yet. Edits of one item merge, so this never outgrows the timeline.

use std::collections::BTreeMap;

use super::items::{Edit, Items, Place};
use crate::types::*;

#[derive(Default)]
pub(crate) struct Unsent {
    /// In the order in which the items were made, which puts a parent before its children.
    edits: BTreeMap<Place, Edit>,
}

impl Unsent {
    pub(super) fn is_empty(&self) -> bool {
        self.edits.is_empty()
    }

    pub(super) fn note(&mut self, place: Place, edit: Edit) {
        let merged = match (self.edits.get(&place).copied(), edit) {
            (Some(Edit::Added), Edit::Removed) => {
                self.edits.remove(&place);
                return;
            }
            (Some(Edit::Added), _) => Edit::Added,
            (Some(earlier), Edit::Appended(_)) => earlier,
            _ => edit,
        };
        self.edits.insert(place, merged);
    }

    /// The oldest changes, at most `limit` of them.
    pub(super) fn take(&mut self, items: &Items, limit: usize) -> Vec<TimelineChange> {
        let edits = std::iter::from_fn(|| self.edits.pop_first());
        edits.filter_map(|(place, edit)| change(items, place, edit)).take(limit).collect()
    }

    /// Gives a line to a builder that nobody else watches. Returns what it has changed.
    #[cfg(feature = "cli")]
    pub fn changes_of(builder: &mut super::Builder, line: super::Line) -> Vec<TimelineChange> {
        builder.items.journal = Some(Vec::new());
        builder.add(line);
        let mut unsent = Self::default();
        for (place, edit) in builder.items.journal.take().unwrap_or_default() {
            unsent.note(place, edit);
        }
        unsent.take(&builder.items, usize::MAX)
    }
}

fn change(items: &Items, place: Place, edit: Edit) -> Option<TimelineChange> {
    let slot = items.slot(place);
    let id = || slot.item.id().to_owned();
    Some(match edit {
        Edit::Removed => TimelineChange::Remove(RemoveChange { id: id() }),
        // It went with its parent.
        _ if items.is_removed(place) => return None,
        Edit::Added => {
            let parent_id = slot.parent.map(|parent| items.slot(parent).item.id().to_owned());
            TimelineChange::Add(AddChange { item: items.copy(place), parent_id })
        }
        Edit::Updated => TimelineChange::Update(UpdateChange { item: items.copy(place) }),
        Edit::Appended(length) => {
            TimelineChange::Append(AppendChange { id: id(), text: items.text(place)[length..].to_owned() })
        }
    })
}

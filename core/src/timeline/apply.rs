//! Keeps a copy of a timeline up to date.

use crate::types::*;

impl Timeline {
    /// Applies one change of `watch()`. It looks for an item from the end, where nearly all changes are.
    pub fn apply(&mut self, change: TimelineChange) {
        match change {
            TimelineChange::Snapshot(snapshot) => *self = snapshot.timeline,
            TimelineChange::Add(AddChange { item, parent_id: None }) => self.items.push(item),
            TimelineChange::Add(AddChange { item, parent_id: Some(id) }) => {
                if let Some(TimelineItem::Tool(parent)) = self.item_mut(&id) {
                    parent.children.push(item);
                }
            }
            TimelineChange::Update(UpdateChange { mut item }) => {
                let Some(current) = self.item_mut(item.id()) else { return };
                if let (TimelineItem::Tool(old), TimelineItem::Tool(new)) = (&mut *current, &mut item) {
                    new.children = std::mem::take(&mut old.children);
                }
                *current = item;
            }
            TimelineChange::Append(AppendChange { id, text }) => {
                if let Some(item) = self.item_mut(&id) {
                    item.growing_text().push_str(&text);
                }
            }
            TimelineChange::Remove(RemoveChange { id }) => {
                if let Some((siblings, position)) = locate(&mut self.items, &id) {
                    siblings.remove(position);
                }
            }
            TimelineChange::State(state) => self.apply_state(*state),
        }
    }

    fn apply_state(&mut self, state: StateChange) {
        replace(&mut self.session_id, state.session_id.map(Some));
        replace(&mut self.requests, state.requests);
        replace(&mut self.queued, state.queued);
        replace(&mut self.status, state.status);
        replace(&mut self.todos, state.todos);
        replace(&mut self.changed_files, state.changed_files);
        replace(&mut self.cost, state.cost.map(Some));
        replace(&mut self.context_tokens, state.context_tokens.map(Some));
    }

    fn item_mut(&mut self, id: &str) -> Option<&mut TimelineItem> {
        let (siblings, position) = locate(&mut self.items, id)?;
        siblings.get_mut(position)
    }
}

fn replace<T>(field: &mut T, value: Option<T>) {
    if let Some(value) = value {
        *field = value;
    }
}

/// The list that holds an item, and its position there.
fn locate<'a>(items: &'a mut Vec<TimelineItem>, id: &str) -> Option<(&'a mut Vec<TimelineItem>, usize)> {
    let position = items.iter().rposition(|item| contains_id(item, id))?;
    if items[position].id() == id {
        return Some((items, position));
    }
    match &mut items[position] {
        TimelineItem::Tool(tool) => locate(&mut tool.children, id),
        _ => None,
    }
}

fn contains_id(item: &TimelineItem, id: &str) -> bool {
    match item {
        TimelineItem::Tool(tool) if tool.id != id => {
            tool.children.iter().rev().any(|child| contains_id(child, id))
        }
        item => item.id() == id,
    }
}

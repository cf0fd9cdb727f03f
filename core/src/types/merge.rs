//! The ways to merge a call's value for an option with the client's.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{CommandHookMatcher, JsonObject};

/// The call's value replaces the client's.
pub(super) fn replace<T: Clone>(base: &mut Option<T>, top: &Option<T>) {
    if top.is_some() {
        base.clone_from(top);
    }
}

/// The call's value is added to the client's.
pub(super) fn add<T: Accumulate + Clone>(base: &mut Option<T>, top: &Option<T>) {
    match (base.as_mut(), top) {
        (Some(base), Some(top)) => base.add(top),
        _ => replace(base, top),
    }
}

pub(crate) trait Accumulate {
    fn add(&mut self, top: &Self);
}

/// Earlier entries keep their positions, because the CLI identifies a hook by its position.
impl<T: Clone + PartialEq> Accumulate for Vec<T> {
    fn add(&mut self, top: &Self) {
        let new: Vec<_> = top.iter().filter(|entry| !self.contains(entry)).cloned().collect();
        self.extend(new);
    }
}

/// Environment variables.
impl Accumulate for BTreeMap<String, Option<String>> {
    fn add(&mut self, top: &Self) {
        self.extend(top.clone());
    }
}

/// Command hooks, by event.
impl Accumulate for BTreeMap<String, Vec<CommandHookMatcher>> {
    fn add(&mut self, top: &Self) {
        for (event, matchers) in top {
            self.entry(event.clone()).or_default().add(matchers);
        }
    }
}

/// Settings. Their deny rules, ask rules and hooks are combined, and everything else is replaced.
impl Accumulate for JsonObject {
    fn add(&mut self, top: &Self) {
        let base = std::mem::replace(self, top.clone());
        for (section, name, guards) in guard_lists(&base) {
            // A section or a list of the wrong type stays as it is, so that the CLI reports it.
            let lists = self.entry(section).or_insert_with(|| JsonObject::new().into());
            let Some(lists) = lists.as_object_mut() else { continue };
            if let Value::Array(list) = lists.entry(name).or_insert_with(|| Value::Array(Vec::new())) {
                let added = std::mem::replace(list, guards.clone());
                list.add(&added);
            }
        }
    }
}

/// The lists of deny rules, ask rules and hooks in the settings. Each comes with its section and its key there.
pub(crate) fn guard_lists(settings: &JsonObject) -> Vec<(&'static str, &str, &Vec<Value>)> {
    let mut found = Vec::new();
    for section in ["permissions", "hooks"] {
        for (name, list) in settings.get(section).and_then(Value::as_object).into_iter().flatten() {
            let holds_guards = section == "hooks" || name == "deny" || name == "ask";
            if let Some(list) = list.as_array().filter(|list| holds_guards && !list.is_empty()) {
                found.push((section, name.as_str(), list));
            }
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use crate::types::Options;

    #[test]
    fn another_schema_drops_the_check_of_the_one_it_replaces() {
        let typed = Options::new().output::<u32>();
        assert!(typed.merged(&Options::new().model("haiku")).check_output.is_some());
        assert!(typed.merged(&Options::new().schema(serde_json::json!({}))).check_output.is_none());
    }
}

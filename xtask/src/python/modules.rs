//! Which module each type goes in. A module is loaded when one of its names is first used.

use std::collections::HashMap;

use super::hints::is_class;
use crate::model::{Definition, Model, Shape};

/// Ordered from the most often needed to the least. A module imports only from those before it.
pub const MODULES: [&str; 5] = ["results", "events", "hooks", "records", "inputs"];

/// The module of each definition, by its name.
pub fn module_by_type(model: &Model) -> HashMap<&str, &'static str> {
    let all = || model.definitions.iter();
    let in_errors = model.errors.fields.iter().filter_map(|field| field.kind.named());
    let is_record = |definition: &&Definition| match definition.shape {
        Shape::Struct(_) => is_class(model, definition),
        Shape::Tagged { .. } => true,
        Shape::Enum(_) | Shape::Untagged(_) => false,
    };
    let roots: [Vec<&str>; MODULES.len()] = [
        in_errors.chain(["QueryResult", "ErrorEvent", "Tick"]).collect(),
        vec!["Event"],
        vec!["HookInput"],
        all().filter(is_record).map(|definition| &*definition.name).collect(),
        all().map(|definition| &*definition.name).collect(),
    ];
    let mut module_by_type = HashMap::new();
    for (module, mut pending) in MODULES.into_iter().zip(roots) {
        while let Some(name) = pending.pop() {
            if !module_by_type.contains_key(name) {
                module_by_type.insert(name, module);
                pending.extend(model.get(name).parts());
            }
        }
    }
    module_by_type
}

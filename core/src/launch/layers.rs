//! A configuration with changes on top of it that can still be undone.
//!
//! A turn's options and a control that has not been confirmed are such changes. Removing one gives exactly the
//! configuration that there would have been without it, whatever came after it.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Config, Setting};

/// Names a turn or a control. A later one has a greater id.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LayerId(u64);

impl LayerId {
    pub fn new() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}

#[derive(Clone, Default)]
pub(crate) struct Layers {
    committed: Config,
    /// Oldest first. A change without an id is permanent, but stays here while an earlier one can still be removed.
    changes: Vec<(Option<LayerId>, Setting)>,
}

impl Layers {
    pub fn new(committed: Config) -> Self {
        Self { committed, changes: Vec::new() }
    }

    /// Adds a change. With an id it can be removed again, and without one it is permanent.
    pub fn push(&mut self, id: Option<LayerId>, setting: Setting) {
        self.changes.push((id, setting));
        self.commit_oldest();
    }

    /// Makes the changes with this id permanent, or removes them.
    pub fn settle(&mut self, id: LayerId, keep: bool) {
        self.changes.retain(|(owner, _)| keep || *owner != Some(id));
        for (owner, _) in &mut self.changes {
            owner.take_if(|owner| *owner == id);
        }
        self.commit_oldest();
    }

    pub fn contains(&self, id: LayerId) -> bool {
        self.changes.iter().any(|(owner, _)| *owner == Some(id))
    }

    /// The configuration in force.
    pub fn current(&self) -> Config {
        self.without(None)
    }

    /// What the configuration would be if the changes with this id were removed.
    pub fn without(&self, id: Option<LayerId>) -> Config {
        let mut config = self.committed.clone();
        for (owner, setting) in &self.changes {
            if id.is_none() || *owner != id {
                config.apply(setting);
            }
        }
        config
    }

    /// Moves the permanent changes at the start of the list into `committed`.
    fn commit_oldest(&mut self) {
        let count = self.changes.iter().take_while(|(owner, _)| owner.is_none()).count();
        for (_, setting) in self.changes.drain(..count) {
            self.committed.apply(&setting);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::types::*;

    fn setting() -> impl Strategy<Value = Setting> {
        let modes = [PermissionMode::Default, PermissionMode::AcceptEdits, PermissionMode::Plan];
        let mode = prop::sample::select(modes.to_vec());
        let turn = (mode.clone(), "[ab]").prop_map(|(mode, name)| {
            let options = Options::new().permission_mode(mode).model(&name).disabled_mcp_servers([name]);
            Setting::TurnOptions(Box::new(options))
        });
        let toggle = ("[ab]", any::<bool>(), any::<bool>())
            .prop_map(|(name, enabled, by_client)| Setting::McpEnabled { name, enabled, by_client });
        prop_oneof![
            turn,
            toggle,
            mode.prop_map(Setting::PermissionMode),
            prop::option::of("[abc]").prop_map(Setting::Model),
            "[ab]".prop_map(Setting::GrantedRule),
        ]
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_change_that_is_removed_might_never_have_been_made(
            changes in prop::collection::vec((setting(), any::<bool>(), any::<u8>()), 0..12),
        ) {
            let mut layers = Layers::default();
            let mut expected = Config::default();
            let mut verdicts = Vec::new();
            for (setting, keep, order) in changes {
                if keep {
                    expected.apply(&setting);
                }
                let id = LayerId::new();
                layers.push(Some(id), setting);
                verdicts.push((order, id, keep));
            }
            verdicts.sort();
            for (_, id, keep) in verdicts {
                layers.settle(id, keep);
            }
            prop_assert_eq!(layers.current(), expected);
            prop_assert!(layers.changes.is_empty());
        }
    }
}

//! Checks before each turn, on a new process or a running one.

use super::DriverHandle;
use crate::types::*;

impl DriverHandle {
    /// The CLI can be told to accept hooks and never run them, by a variable or by any settings file.
    pub async fn check_that_hooks_run(&self, options: &Options) -> Result<()> {
        let has_callbacks = options.hook_callbacks.as_ref().is_some_and(|callbacks| !callbacks.is_empty());
        let commands = options.command_hooks_option();
        // Before a tool runs, only a hook can record that fact, and check that the store's claim is still held.
        let key = options.turn_key.as_ref().map(|_| "turn_key");
        let store = (options.session_store.is_some() && options.offers_tools()).then_some("session_store");
        let Some(field) = has_callbacks.then_some("hook_callbacks").or(commands).or(key).or(store) else {
            return Ok(());
        };
        let listing = self.hooks_listing().await?;
        if listing.get("bareMode").is_some() {
            return Err(Error::invalid(
                field,
                "needs hooks, which do not run in the minimal mode that `bare` or CLAUDE_CODE_SIMPLE turns on. \
                 `hermetic` also leaves out this machine's configuration, and keeps the hooks.",
            ));
        }
        match commands {
            Some(field) if listing["policy"]["allDisabled"] == true => Err(Error::invalid(
                field,
                "its hooks would not run, because the setting disableAllHooks is on",
            )),
            _ => Ok(()),
        }
    }

    pub fn check_billing(&self, options: &Options) -> Result<()> {
        let billing = self.facts.billing.unwrap_or(Billing::Unknown);
        if options.require_billing.is_some_and(|required| required != billing) {
            return Err(Error::invalid("require_billing", format!("the CLI would bill {}", word(&billing))));
        }
        Ok(())
    }
}

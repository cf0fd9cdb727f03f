//! What a process has on offer: its commands, subagents and output styles.

use std::sync::atomic::Ordering;

use serde_json::{Value, json};

use super::DriverHandle;
use crate::types::{Error, Result};

impl DriverHandle {
    /// A spare answered `initialize` before it had seen the project.
    fn has_outdated_listings(&self) -> bool {
        self.facts.was_spare || self.shared.has_reloaded.load(Ordering::Relaxed)
    }

    /// The `agents` or the `commands` on offer, the project's own included.
    pub async fn project_listing(&self, key: &str) -> Result<Value> {
        if self.has_outdated_listings() {
            return Ok(self.ask("reload_plugins").await?[key].take());
        }
        Ok(self.facts.info[key].clone())
    }

    /// The answer to `initialize`, as a process that started now in the project would give it.
    pub async fn initialization(&self) -> Result<Value> {
        let mut info = Value::clone(&self.facts.info);
        if !self.has_outdated_listings() {
            return Ok(info);
        }
        let plugins = self.ask("reload_plugins").await?;
        let styles = self.ask("reload_output_styles").await?;
        let settings = self.ask("get_settings").await?;
        let current = [
            ("commands", &plugins["commands"]),
            ("agents", &plugins["agents"]),
            ("available_output_styles", &styles["available_output_styles"]),
            ("output_style", &settings["effective"]["outputStyle"]),
        ];
        for (key, value) in current.into_iter().filter(|(_, value)| !value.is_null()) {
            info[key] = value.clone();
        }
        Ok(info)
    }

    /// Sends `reload_skills` or `reload_plugins`.
    pub async fn reload(&self, subtype: &str) -> Result<Value> {
        self.shared.has_reloaded.store(true, Ordering::Relaxed);
        self.request(json!({"subtype": subtype})).await?.map_err(Error::execution)
    }
}

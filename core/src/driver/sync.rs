//! Brings a running process in line with a configuration, by control requests.

use serde_json::{Value, json};

use super::{DriverHandle, traceparent::TRACEPARENT};
use crate::{
    launch::{Live, Part},
    types::*,
};

/// The parts that the CLI refused, each with the error to raise.
pub(crate) type Refusals = Vec<(Part, Error)>;

impl DriverHandle {
    /// Whether control requests can take a process that is at `live` to `wanted`.
    pub fn can_reach(&self, live: &Live, wanted: &Live) -> bool {
        let knows_mode = wanted.permission_mode.or(self.facts.default_mode).is_some();
        let modes = [wanted.permission_mode, wanted.mode_before_plan];
        let needs_bypass = modes.contains(&Some(PermissionMode::BypassPermissions));
        // Only a new process knows its default for thinking.
        let knows_thinking = wanted.thinking.is_some() || live.thinking.is_none();
        (knows_mode || live.permission_mode.is_none())
            && (self.facts.may_bypass || !needs_bypass)
            && knows_thinking
    }

    /// Sends what differs, and updates `live` with what the CLI took. With `is_visible`, readers see a change of mode.
    ///
    /// If a request gets no answer, the state of the process is unknown, so it is stopped.
    pub async fn sync(&self, live: &mut Live, wanted: Live, is_visible: bool) -> Result<Refusals> {
        let synced = self.send_changes(live, wanted, is_visible).await;
        if synced.is_err() {
            self.begin_stop();
        }
        synced
    }

    async fn send_changes(&self, live: &mut Live, mut wanted: Live, is_visible: bool) -> Result<Refusals> {
        self.add_own_settings(live, &mut wanted);
        let mut refusals = Vec::new();
        let steps = live.mode_steps(&wanted, self.facts.default_mode);
        for (index, mode) in steps.iter().enumerate() {
            let is_last = index + 1 == steps.len();
            match self.set_mode(*mode, is_visible && is_last).await? {
                Ok(_) => live.enter_mode(*mode),
                Err(refusal) => {
                    refusals.push((Part::PermissionMode, Error::invalid("permission_mode", refusal)))
                }
            }
        }
        // Restrictions come first, and the slow request last.
        for part in [Part::Settings, Part::Model, Part::Thinking, Part::McpServers] {
            let Some(request) = live.request(part, &wanted, self.launch().tools.keys()) else { continue };
            let mut reply = self.request(request).await?;
            if self.facts.is_dated && part == Part::Settings && reply.is_ok() {
                reply = self.confirm_settings(live, &wanted).await?;
            }
            let Some(error) = refusal(part, reply) else {
                live.copy(part, &wanted);
                continue;
            };
            if part == Part::McpServers {
                // Some servers may have connected. This entry makes the next sync send the whole set again.
                live.mcp_servers.insert(String::new(), Value::Null);
            }
            refusals.push((part, error));
        }
        Ok(refusals)
    }

    fn add_own_settings(&self, live: &mut Live, wanted: &mut Live) {
        let traceparent =
            self.shared.traceparent.lock().clone().map(|value| (TRACEPARENT.to_owned(), value.into()));
        for (name, value) in self.launch().env_settings.clone().into_iter().chain(traceparent) {
            if let Some(env) = wanted.flag_settings.entry("env").or_insert(json!({})).as_object_mut() {
                env.entry(name).or_insert(value);
            }
        }
        // As a setting, a model costs no API call. That is how a spare gets its model,
        // and how `haiku` gets its full name, since in plan mode the CLI swaps that alias for Sonnet.
        let as_setting = match &wanted.model {
            Some(model) if model.eq_ignore_ascii_case("haiku") && self.facts.haiku.is_some() => {
                self.facts.haiku.clone()
            }
            Some(model) if wanted.model == self.facts.claimed_model => Some(model.as_str().into()),
            _ => None,
        };
        if let Some(model) = as_setting {
            wanted.flag_settings.entry("model").or_insert(model);
            live.copy(Part::Model, wanted);
        }
    }

    /// An older CLI accepts a mistyped key, and then drops all the flag settings, deny rules included.
    async fn confirm_settings(&self, before: &Live, wanted: &Live) -> Result<Result<Value, String>> {
        let report = self.request(json!({"subtype": "get_settings"})).await?.map_err(Error::execution)?;
        let mut errors = report["errors"].as_array().into_iter().flatten();
        let Some(error) = errors.find(|error| error["file"] == "SDK inline settings") else {
            return Ok(Ok(Value::Null));
        };
        if let Some(undo) = wanted.request(Part::Settings, before, std::iter::empty()) {
            self.request(undo).await?.map_err(Error::execution)?;
        }
        Ok(Err(["path", "message"].map(|key| error[key].as_str().unwrap_or_default()).join(": ")))
    }
}

fn refusal(part: Part, reply: Result<Value, String>) -> Option<Error> {
    let reply = match reply {
        Ok(reply) => reply,
        Err(refusal) => return Some(Error::invalid(part.option(), refusal)),
    };
    let (server, cause) = reply["errors"].as_object()?.iter().next()?;
    Some(Error::invalid(format!("mcp_servers.{server}"), cause.as_str().unwrap_or("did not connect")))
}

//! Spares: processes that are started ahead of time, and are told the rest when a conversation claims them.

use std::{ffi::OsStr, path::Path};

use serde_json::{Value, json};

use super::{DriverHandle, Start, start::SCHEMA};
use crate::types::*;

/// The fields of `initialize` that a claim can set too, each with its name there.
const CLAIMED_FIELDS: [(&str, &str); 2] =
    [("systemPrompt", "system_prompt"), ("appendSystemPrompt", "append_system_prompt")];

impl Start {
    /// This start without what a claim sets. Calls for which that is equal can share their spares.
    pub fn for_spare(&self, options: &Options) -> Self {
        let mut spare = self.clone();
        for (field, _) in CLAIMED_FIELDS {
            spare.launch.initialize.retain(|key, _| key != field);
        }
        // The CLI checks the fallback against the model that it starts with.
        if options.fallback_model.is_none() {
            spare.live.model = None;
        }
        // On Windows, any user may put settings in the root of a drive.
        if cfg!(unix)
            && !self.depends_on_cwd(options)
            && let Some(root) = self.launch.cwd.ancestors().last()
        {
            // It must not see one user's project and then serve another's.
            spare.launch.cwd = root.into();
            spare.launch.env.remove(OsStr::new("PWD"));
        }
        spare
    }

    /// For a spare that has a schema: one that is told its schema later. No claim can set that, so it holds back `initialize`.
    pub fn for_any_schema(&self) -> Option<Self> {
        self.launch.initialize.get(SCHEMA)?;
        let mut spare = self.clone();
        spare.launch.initialize[SCHEMA] = Value::Null;
        Some(spare)
    }

    /// Sends `initialize` with this start's schema, if the spare has held it back.
    pub async fn finish_initializing(&self, driver: &mut DriverHandle) -> Result<()> {
        let Some(request) = driver.facts.held_request.take() else { return Ok(()) };
        let mut request = JsonObject::clone(&request);
        request[SCHEMA] = self.launch.initialize[SCHEMA].clone();
        self.send_initialize(driver, request).await
    }

    /// Whether the CLI resolves a path against its directory as soon as it starts.
    fn depends_on_cwd(&self, options: &Options) -> bool {
        let variables =
            ["CLAUDE_CONFIG_DIR", "HOME"].map(|name| self.launch.env.get(OsStr::new(name)).map(Path::new));
        let mcp_files = options.mcp_config.iter().flat_map(Paths::as_slice);
        let given =
            options.additional_dirs.iter().flatten().chain(mcp_files).chain([&self.launch.executable]);
        let mut paths = given.map(|path| path.as_path()).chain(variables.into_iter().flatten());
        // Rules in a settings file are relative to a directory too.
        paths.any(Path::is_relative) || options.settings_file.is_some()
    }

    /// Makes a spare that was started as `spare` the process that this start describes.
    pub async fn claim(&self, spare: &Self, driver: &mut DriverHandle, options: &Options) -> Result<()> {
        let mut request = json!({"subtype": "claim_session", "cwd": self.launch.cwd.to_string_lossy()});
        for (field, name) in CLAIMED_FIELDS {
            if let Some(value) = self.launch.initialize.get(field) {
                request[name] = Value::clone(value);
            }
        }
        driver.control("cwd", request).await?;
        driver.facts.claimed_model = self.live.model.clone().filter(|_| spare.live.model.is_none());
        self.prepare(driver, options).await
    }
}

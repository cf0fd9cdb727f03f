//! Merging `Options`, and the values that follow from them.

use std::time::Duration;

use serde_json::Value;

use crate::types::{id::is_valid_session_id, *};

impl Options {
    /// The default of `max_processes`.
    pub(crate) const USUAL_PROCESSES: u32 = 32;

    /// No option set.
    pub fn new() -> Self {
        Self::default()
    }

    /// These options with `top` laid over them.
    #[must_use]
    pub fn merged(&self, top: &Self) -> Self {
        let mut merged = self.clone();
        merged.overlay(top);
        // The two spell one thing, so the later one replaces the earlier.
        if top.permission_mode.is_some() {
            merged.dangerously_skip_permissions = top.dangerously_skip_permissions;
        } else if on(top.dangerously_skip_permissions) {
            merged.permission_mode = None;
        } else if top.dangerously_skip_permissions.is_some() && self.bypasses() {
            merged.permission_mode = Some(PermissionMode::Default);
        }
        if top.schema.is_some() {
            // A check and a type belong to the schema that they came with.
            merged.schema_id = top.schema_id;
            merged.check_output.clone_from(&top.check_output);
        }
        merged
    }

    /// Adds one environment variable.
    #[must_use]
    pub fn env_var(mut self, name: impl Into<String>, value: impl Into<String>) -> Self {
        self.env.get_or_insert_default().insert(name.into(), Some(value.into()));
        self
    }

    /// Asks for an answer of type `T`, to be read with [`QueryResult::parse`].
    #[must_use]
    pub fn output<T: schemars::JsonSchema + serde::de::DeserializeOwned>(self) -> Self {
        self.schema(schema_for::<T>()).check_output(Callback::new(|value: Value, _| async move {
            Ok(T::deserialize(value).err().map(|problem| problem.to_string()))
        }))
    }

    /// The permission mode, however it is spelled.
    pub(crate) fn mode(&self) -> Option<PermissionMode> {
        if on(self.dangerously_skip_permissions) {
            Some(PermissionMode::BypassPermissions)
        } else {
            self.permission_mode
        }
    }

    pub(crate) fn bypasses(&self) -> bool {
        self.mode() == Some(PermissionMode::BypassPermissions)
    }

    pub(crate) fn may_bypass(&self) -> bool {
        self.bypasses() || on(self.allow_dangerously_skip_permissions)
    }

    /// Whether these options may pick a stored conversation.
    pub(crate) fn resumes(&self) -> bool {
        self.resume.is_some()
            || self.from_pr.is_some()
            || on(self.continue_session)
            || self.session_key.is_some()
    }

    pub(crate) fn has_system_prompt(&self) -> bool {
        self.system_prompt.is_some()
            || self.system_prompt_file.is_some()
            || self.append_system_prompt.is_some()
            || self.append_system_prompt_file.is_some()
            // A stored conversation keeps the prompt that it has, of which the folder's instructions are only a part.
            || (self.hermetic_scope() == Some(HermeticScope::Folder) && !self.resumes())
    }

    /// The option that holds command hooks, if one does.
    pub(crate) fn command_hooks_option(&self) -> Option<&'static str> {
        if self.hooks.as_ref().is_some_and(|hooks| !hooks.is_empty()) {
            return Some("hooks");
        }
        let guards = merge::guard_lists(self.settings.as_ref()?);
        guards.iter().any(|(section, ..)| *section == "hooks").then_some("settings")
    }

    /// `resume`, if it is an id and not a name.
    pub(crate) fn resumed_id(&self) -> Option<String> {
        self.resume.clone().filter(|target| is_valid_session_id(target))
    }

    /// The id that these options give the conversation, if they do.
    pub(crate) fn known_id(&self) -> Option<String> {
        self.id_if_new().or(self.resumed_id().filter(|_| !on(self.fork)))
    }

    /// The id that these options give a conversation that does not exist yet.
    pub(crate) fn id_if_new(&self) -> Option<String> {
        self.session_id.clone().or_else(|| self.key_id())
    }

    /// The id of a conversation that is resumed if it exists. A turn with a key may have begun its `session_id` before.
    pub(crate) fn id_to_resume_or_create(&self) -> Option<String> {
        self.key_id()
            .or_else(|| self.session_id.clone().filter(|_| self.turn_key.is_some() && !on(self.fork)))
    }

    /// The id that `session_key` stands for.
    pub(crate) fn key_id(&self) -> Option<String> {
        self.session_key.as_deref().map(id::from_key)
    }

    pub(crate) fn startup_limit(&self) -> Duration {
        self.startup_timeout.unwrap_or(Duration::from_secs(60))
    }

    pub(crate) fn stall_limit(&self) -> Duration {
        self.stall_timeout.unwrap_or(Duration::from_secs(15 * 60))
    }

    pub(crate) fn idle_limit(&self) -> Duration {
        self.idle_timeout.unwrap_or(Duration::from_secs(5 * 60))
    }

    pub(crate) fn keeps_processes(&self) -> bool {
        self.use_sdk != Some(false)
    }

    /// Whether a request can be stored, and be taken up by a later process.
    pub(crate) fn can_keep_requests(&self) -> bool {
        self.obstacle_to_kept_requests().is_none()
    }

    /// The option that rules that out, if any. A stored request needs a transcript on this machine, and hooks.
    pub(crate) fn obstacle_to_kept_requests(&self) -> Option<&'static str> {
        let obstacles = [
            ("no_session_persistence", on(self.no_session_persistence)),
            ("bare", on(self.bare)),
            ("command_prefix", self.command_prefix.is_some()),
            ("spawn", self.spawn.is_some()),
            ("executor", self.executor.is_some()),
        ];
        obstacles.into_iter().find(|(_, is_set)| *is_set).map(|(name, _)| name)
    }

    /// Whether the CLI may run on a file system other than the host's.
    pub(crate) fn runs_elsewhere(&self) -> bool {
        self.command_prefix.is_some() || self.spawn.is_some()
    }

    /// False if these options leave the model without any tool, in the CLI's minimal mode.
    pub(crate) fn offers_tools(&self) -> bool {
        let has_built_in_tools = self.tools.as_ref().is_none_or(|tools| !tools.is_empty());
        let has_servers = self.mcp_servers.is_some() || self.mcp_config.is_some() || self.plugins.is_some();
        has_built_in_tools || has_servers || self.host_tools().next().is_some()
    }

    /// Every in-process tool, with the name of its server.
    pub(crate) fn host_tools(&self) -> impl Iterator<Item = (&str, &Tool)> {
        let servers = self.tool_servers.iter().flatten().map(|(name, tools)| (name.as_str(), tools));
        let functions = self.functions.iter().map(|tools| (FUNCTIONS_SERVER, tools));
        functions.chain(servers).flat_map(|(server, tools)| tools.iter().map(move |tool| (server, tool)))
    }
}

/// Whether an optional switch is on.
pub(crate) fn on(switch: Option<bool>) -> bool {
    switch == Some(true)
}

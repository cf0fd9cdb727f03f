//! A conversation's configuration, and the changes that can be made to it.

use std::{collections::BTreeMap, path::PathBuf};

use super::validate;
use crate::types::{merge::Accumulate, *};

/// Options, together with what controls and grants have added to them.
#[derive(Clone, Default)]
#[cfg_attr(test, derive(Debug, PartialEq))]
pub(crate) struct Config {
    pub options: Options,
    pub(super) flag_settings: JsonObject,
    pub(super) granted_rules: Vec<String>,
    pub(super) granted_directories: Vec<String>,
    /// In plan mode: the mode that an approved plan returns to.
    pub(super) mode_before_plan: Option<PermissionMode>,
    /// The files that a narrower `settings_file` has replaced. It is an error if one of them holds a guard.
    pub(crate) replaced_settings_files: Vec<PathBuf>,
    /// The client and the conversation can each enable only the servers that they disabled themselves.
    disabled_by_client: Vec<String>,
    disabled_by_conversation: Vec<String>,
}

/// One change to a `Config`.
#[derive(Clone)]
#[cfg_attr(test, derive(Debug))]
pub(crate) enum Setting {
    /// The options that a conversation is opened with.
    Options(Box<Options>),
    /// The options of one turn.
    TurnOptions(Box<Options>),
    Model(Option<String>),
    PermissionMode(PermissionMode),
    Thinking(Thinking),
    Flags(JsonObject),
    McpServers(BTreeMap<String, McpServer>),
    McpEnabled {
        name: String,
        enabled: bool,
        by_client: bool,
    },
    GrantedRule(String),
    GrantedDirectory(String),
}

impl Setting {
    /// Whether only a running CLI can tell if the value is valid.
    pub fn needs_cli_check(&self) -> bool {
        matches!(self, Self::Flags(_) | Self::McpServers(_))
    }
}

impl Config {
    /// A client's configuration.
    pub fn new(options: Options) -> Self {
        let disabled_by_client = options.disabled_mcp_servers.clone().unwrap_or_default();
        Self { options, disabled_by_client, ..Self::default() }
    }

    /// The configuration of a conversation that is opened with `options`.
    pub fn merged(&self, options: &Options) -> Self {
        let mut merged = self.clone();
        merged.apply(&Setting::Options(Box::new(options.clone())));
        merged
    }

    pub fn apply(&mut self, setting: &Setting) {
        let previous_mode = self.options.mode();
        match setting {
            Setting::Options(narrower) | Setting::TurnOptions(narrower) => self.merge(narrower),
            Setting::Model(model) => self.options.model.clone_from(model),
            Setting::PermissionMode(mode) => {
                self.options.permission_mode = Some(*mode);
                self.options.dangerously_skip_permissions = None;
            }
            Setting::Thinking(thinking) => self.options.thinking = Some(thinking.clone()),
            Setting::Flags(settings) => {
                self.flag_settings.extend(settings.clone());
                self.flag_settings.retain(|_, value| !value.is_null());
            }
            Setting::McpServers(servers) => self.options.mcp_servers = Some(servers.clone()),
            Setting::McpEnabled { name, enabled, by_client } => {
                self.toggle_mcp_server(name, *enabled, *by_client)
            }
            Setting::GrantedRule(rule) => self.granted_rules.add(&vec![rule.clone()]),
            Setting::GrantedDirectory(directory) => self.granted_directories.add(&vec![directory.clone()]),
        }
        let is_planning = self.options.mode() == Some(PermissionMode::Plan);
        if !is_planning || matches!(setting, Setting::Options(_)) {
            self.mode_before_plan = None;
        } else if previous_mode != Some(PermissionMode::Plan) {
            self.mode_before_plan = previous_mode;
        }
    }

    fn merge(&mut self, narrower: &Options) {
        if narrower.settings_file.is_some() && narrower.settings_file != self.options.settings_file {
            self.replaced_settings_files.extend(self.options.settings_file.clone());
        }
        if let Some(disabled) = &narrower.disabled_mcp_servers {
            self.disabled_by_conversation.add(disabled);
        }
        self.options = self.options.merged(narrower);
    }

    fn toggle_mcp_server(&mut self, name: &str, enabled: bool, by_client: bool) {
        let own = if by_client { &mut self.disabled_by_client } else { &mut self.disabled_by_conversation };
        own.retain(|other| other != name);
        if !enabled {
            own.push(name.to_owned());
        }
        let mut disabled = self.disabled_by_client.clone();
        disabled.add(&self.disabled_by_conversation);
        self.options.disabled_mcp_servers = Some(disabled);
    }

    /// Refuses a control that this configuration does not allow. It needs no process and reads no file.
    pub fn check(&self, setting: &Setting) -> Result<()> {
        match setting {
            Setting::PermissionMode(PermissionMode::BypassPermissions) if !self.options.may_bypass() => {
                let problem = "bypassing permissions needs `allow_dangerously_skip_permissions`";
                return Err(Error::invalid("permission_mode", problem));
            }
            Setting::McpEnabled { name, enabled: true, by_client: false }
                if self.disabled_by_client.contains(name) =>
            {
                let problem = format!("the client disabled {name:?}, so only the client can enable it");
                return Err(Error::invalid("name", problem));
            }
            Setting::Flags(flags)
                if flags.get("disableAllHooks").is_some_and(|value| value == true)
                    && self.options.command_hooks_option().is_some() =>
            {
                return Err(Error::invalid(
                    "settings",
                    "disableAllHooks would switch off this conversation's hooks",
                ));
            }
            _ => {}
        }
        let mut changed = self.clone();
        changed.apply(setting);
        changed.validate()
    }

    /// Runs the checks that read no file. It skips the options that choose the conversation.
    pub fn validate(&self) -> Result<()> {
        self.live()?;
        validate(&self.options.clone().without(OptionScope::Origin), None)
    }
}

//! What can change while a process runs.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::args::Args;
use crate::types::*;

/// A conversation's options, with what the runtime controls and grants have added.
#[derive(Clone, Default)]
pub(crate) struct Config {
    pub options: Options,
    flag_settings: JsonObject,
    granted_rules: Vec<String>,
    granted_directories: Vec<String>,
}

/// One runtime change. It is kept in the `Config`, so it outlives the process.
#[derive(Clone)]
pub(crate) enum Setting {
    Model(Option<String>),
    PermissionMode(PermissionMode),
    Thinking(Thinking),
    Flags(JsonObject),
    McpServers(BTreeMap<String, McpServer>),
    McpEnabled(String, bool),
    Rule(String),
    Directory(String),
}

impl Config {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    pub fn merged(&self, top: &Options) -> Self {
        Self { options: self.options.merged(top), ..self.clone() }
    }

    pub fn apply(&mut self, setting: Setting) {
        let options = &mut self.options;
        match setting {
            Setting::Model(model) => options.model = model,
            Setting::PermissionMode(mode) => {
                (options.permission_mode, options.dangerously_skip_permissions) = (Some(mode), None);
            }
            Setting::Thinking(thinking) => options.thinking = Some(thinking),
            Setting::Flags(settings) => {
                self.flag_settings.extend(settings);
                self.flag_settings.retain(|_, value| !value.is_null());
            }
            Setting::McpServers(servers) => options.mcp_servers = Some(servers),
            Setting::McpEnabled(name, enabled) => {
                let disabled = options.disabled_mcp_servers.get_or_insert_default();
                disabled.retain(|other| *other != name);
                disabled.extend((!enabled).then_some(name));
            }
            Setting::Rule(rule) => self.granted_rules.push(rule),
            Setting::Directory(directory) => self.granted_directories.push(directory),
        }
    }

    /// Takes back a setting that the CLI refused, and no other.
    pub fn undo(&mut self, setting: &Setting, before: &Self) {
        let (options, old) = (&mut self.options, before.options.clone());
        match setting {
            Setting::Model(_) => options.model = old.model,
            Setting::PermissionMode(_) => options.permission_mode = old.mode(),
            Setting::Thinking(_) => options.thinking = old.thinking,
            Setting::McpServers(_) => options.mcp_servers = old.mcp_servers,
            Setting::McpEnabled(..) => options.disabled_mcp_servers = old.disabled_mcp_servers,
            Setting::Flags(settings) => {
                let earlier =
                    |key: &String| (key.clone(), before.flag_settings.get(key).cloned().unwrap_or_default());
                self.apply(Setting::Flags(settings.keys().map(earlier).collect()));
            }
            Setting::Rule(_) | Setting::Directory(_) => {}
        }
    }

    pub fn live(&self) -> Result<Live> {
        let options = &self.options;
        let disabled = options.disabled_mcp_servers.as_deref().unwrap_or_default();
        let mut mcp_servers = JsonObject::new();
        for (name, server) in
            options.mcp_servers.iter().flatten().filter(|(name, _)| !disabled.contains(name))
        {
            let mut config = server.to_config(name)?;
            // The oldest CLI fails on a command that has no list of arguments.
            if config.get("command").is_some() && config.get("args").is_none() {
                config["args"] = json!([]);
            }
            mcp_servers.insert(name.clone(), config);
        }
        // The CLI's own toggle would be saved in the user's configuration. A rule is not.
        let plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let denied: Vec<_> =
            disabled.iter().map(|name| format!("mcp__{}", name.replace(|c| !plain(c), "_"))).collect();
        let mut flag_settings = self.flag_settings.clone();
        let additions = [
            ("deny", &denied),
            ("allow", &self.granted_rules),
            ("additionalDirectories", &self.granted_directories),
        ];
        for (list, added) in additions.into_iter().filter(|(_, added)| !added.is_empty()) {
            let permissions = flag_settings.entry("permissions").or_insert(json!({})).as_object_mut();
            let list = permissions.and_then(|lists| lists.entry(list).or_insert(json!([])).as_array_mut());
            list.ok_or_else(|| Error::invalid("settings.permissions", "expected an object of lists"))?
                .extend(added.iter().map(|entry| json!(entry)));
        }
        Ok(Live {
            model: options.model.clone(),
            permission_mode: options.mode(),
            thinking: options.thinking.clone(),
            mcp_servers,
            flag_settings,
        })
    }
}

impl Options {
    pub(crate) fn mode(&self) -> Option<PermissionMode> {
        on(self.dangerously_skip_permissions)
            .then_some(PermissionMode::BypassPermissions)
            .or(self.permission_mode)
    }
}

/// The part of a process's state that control requests can change.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Live {
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    pub thinking: Option<Thinking>,
    pub mcp_servers: JsonObject,
    pub flag_settings: JsonObject,
}

impl Live {
    /// The part that flags can set. The rest may hold secrets, and follows by control requests.
    pub fn at_launch(&self) -> Self {
        Self { mcp_servers: JsonObject::new(), flag_settings: JsonObject::new(), ..self.clone() }
    }

    pub fn args(&self) -> Vec<String> {
        let mut args = Args::default();
        args.values("model", &self.model).values("permission-mode", self.permission_mode.as_ref().map(word));
        if let Some(thinking) = &self.thinking {
            match (thinking.r#type, thinking.budget_tokens) {
                (ThinkingMode::Disabled, _) => args.values("thinking", ["disabled"]),
                (_, Some(tokens)) => args.values("max-thinking-tokens", [tokens]),
                (_, None) => args.values("thinking", ["adaptive"]),
            };
            args.values("thinking-display", thinking.display.as_ref().map(word));
        }
        args.0
    }

    /// Whether control requests can lead to `wanted`. None asks for a default that only a new process knows.
    pub fn can_become(&self, wanted: &Self, may_bypass: bool) -> bool {
        let mode = wanted.permission_mode == self.permission_mode
            || wanted
                .permission_mode
                .is_some_and(|mode| mode != PermissionMode::BypassPermissions || may_bypass);
        mode && (wanted.thinking.is_some() || self.thinking.is_none())
    }

    /// The request that brings one part in line with `wanted`, unless it is already.
    pub fn request<'a>(
        &self,
        part: Part,
        wanted: &Self,
        in_process: impl Iterator<Item = &'a String>,
    ) -> Option<Value> {
        Some(match part {
            Part::Settings if self.flag_settings != wanted.flag_settings => {
                let cleared = self.flag_settings.keys().map(|key| (key.clone(), Value::Null));
                let settings: JsonObject = cleared.chain(wanted.flag_settings.clone()).collect();
                json!({"subtype": "apply_flag_settings", "settings": settings})
            }
            Part::PermissionMode if self.permission_mode != wanted.permission_mode => {
                json!({"subtype": "set_permission_mode", "mode": wanted.permission_mode?})
            }
            Part::Model if self.model != wanted.model => {
                json!({"subtype": "set_model", "model": wanted.model})
            }
            Part::Thinking if self.thinking != wanted.thinking => {
                let Thinking { r#type: mode, budget_tokens, display } = wanted.thinking.clone()?;
                let tokens = if mode == ThinkingMode::Disabled { Some(0) } else { budget_tokens };
                json!({"subtype": "set_max_thinking_tokens", "max_thinking_tokens": tokens, "thinking_display": display})
            }
            Part::McpServers if self.mcp_servers != wanted.mcp_servers => {
                // The request replaces the in-process servers too, unless it lists them again.
                let kept = in_process.map(|name| (name.clone(), json!({"type": "sdk", "name": name})));
                let servers: JsonObject = kept.chain(wanted.mcp_servers.clone()).collect();
                json!({"subtype": "mcp_set_servers", "servers": servers})
            }
            _ => return None,
        })
    }

    pub fn copy(&mut self, part: Part, from: &Self) {
        match part {
            Part::Settings => self.flag_settings.clone_from(&from.flag_settings),
            Part::PermissionMode => self.permission_mode = from.permission_mode,
            Part::Model => self.model.clone_from(&from.model),
            Part::Thinking => self.thinking.clone_from(&from.thinking),
            Part::McpServers => self.mcp_servers.clone_from(&from.mcp_servers),
        }
    }
}

/// What one control request changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    Settings,
    PermissionMode,
    Model,
    Thinking,
    McpServers,
}

impl Part {
    /// Restrictions come first, and the slow request last.
    pub const ALL: [Self; 5] =
        [Self::Settings, Self::PermissionMode, Self::Model, Self::Thinking, Self::McpServers];

    pub fn option(self) -> &'static str {
        match self {
            Self::Settings => "settings",
            Self::PermissionMode => "permission_mode",
            Self::Model => "model",
            Self::Thinking => "thinking",
            Self::McpServers => "mcp_servers",
        }
    }
}

impl Setting {
    pub fn changes(&self, part: Part) -> bool {
        match self {
            Self::Model(_) => part == Part::Model,
            Self::PermissionMode(_) => part == Part::PermissionMode,
            Self::Thinking(_) => part == Part::Thinking,
            Self::McpServers(_) => part == Part::McpServers,
            Self::McpEnabled(..) => part == Part::McpServers || part == Part::Settings,
            Self::Flags(_) | Self::Rule(_) | Self::Directory(_) => part == Part::Settings,
        }
    }
}

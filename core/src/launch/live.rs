//! The part of a configuration that control requests can change while a process runs.

use serde_json::{Value, json};

use super::{Config, Setting, args::Args, rules::ToolNames};
use crate::types::*;

#[derive(Clone, Default, PartialEq)]
pub(crate) struct Live {
    pub model: Option<String>,
    pub permission_mode: Option<PermissionMode>,
    /// In plan mode: the mode that an approved plan returns to.
    pub mode_before_plan: Option<PermissionMode>,
    pub thinking: Option<Thinking>,
    pub mcp_servers: JsonObject,
    pub flag_settings: JsonObject,
    /// In a running process: the thinking, the model and the model setting that were last checked together.
    pub checked_thinking: Option<(Thinking, Option<String>, Option<Value>)>,
}

impl Config {
    pub fn live(&self) -> Result<Live> {
        let options = &self.options;
        let disabled = options.disabled_mcp_servers.as_deref().unwrap_or_default();
        let mut live = Live {
            model: options.model.clone(),
            permission_mode: options.mode(),
            mode_before_plan: self.mode_before_plan,
            thinking: options.thinking.clone(),
            mcp_servers: JsonObject::new(),
            flag_settings: self.flag_settings.clone(),
            checked_thinking: None,
        };
        for (name, server) in options.mcp_servers.iter().flatten() {
            if disabled.contains(name) {
                continue;
            }
            let mut config = server.to_config(name)?;
            // The oldest CLI fails on a command that has no list of arguments.
            if config.get("command").is_some() && config.get("args").is_none() {
                config["args"] = json!([]);
            }
            live.mcp_servers.insert(name.clone(), config);
        }
        ToolNames::of(options).resolve_in_settings("settings", &mut live.flag_settings)?;
        // The CLI's own toggle would be saved in the user's configuration. A deny rule is not.
        let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '-';
        let deny_server = |name: &String| format!("mcp__{}", name.replace(|c| !is_plain(c), "_"));
        live.add_permissions("deny", disabled.iter().map(deny_server))?;
        live.add_permissions("allow", self.granted_rules.iter().cloned())?;
        live.add_permissions("additionalDirectories", self.granted_directories.iter().cloned())?;
        Ok(live)
    }
}

impl Live {
    /// Appends to one list under `permissions` in the flag settings.
    pub fn add_permissions(&mut self, list: &str, entries: impl Iterator<Item = String>) -> Result<()> {
        let wrong_type = || Error::invalid("settings.permissions", "expected an object of lists");
        for entry in entries {
            let lists = self.flag_settings.entry("permissions").or_insert(json!({}));
            let lists = lists.as_object_mut().ok_or_else(wrong_type)?;
            lists.entry(list).or_insert(json!([])).as_array_mut().ok_or_else(wrong_type)?.push(entry.into());
        }
        Ok(())
    }

    /// The part that command-line flags set. The rest may hold secrets, and follows by control requests.
    pub fn at_launch(&self) -> Self {
        Self {
            model: self.model.clone(),
            // The CLI returns from plan mode to the mode that it was in before, so it has to start in that one.
            permission_mode: self.mode_before_plan.or(self.permission_mode),
            thinking: self.thinking.clone(),
            ..Self::default()
        }
    }

    /// The flags for the part that `at_launch` keeps.
    pub fn args(&self) -> Vec<String> {
        let mut args = Args::default();
        args.values("model", &self.model);
        args.values("permission-mode", self.permission_mode.as_ref().map(word));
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

    /// Records that the process is now in `mode`.
    pub fn enter_mode(&mut self, mode: PermissionMode) {
        if self.permission_mode != Some(mode) {
            self.mode_before_plan = self.permission_mode.filter(|_| mode == PermissionMode::Plan);
            self.permission_mode = Some(mode);
        }
    }

    /// The modes to switch to, in order, to reach that of `wanted`. `default` is used if it sets none.
    pub fn mode_steps(&self, wanted: &Self, default: Option<PermissionMode>) -> Vec<PermissionMode> {
        let Some(target) = wanted.permission_mode.or(default) else { return Vec::new() };
        let mut steps = vec![target];
        if target == PermissionMode::Plan {
            let fallback = default.filter(|mode| *mode != target).unwrap_or(PermissionMode::Default);
            let before = wanted.mode_before_plan.unwrap_or(fallback);
            let is_already_planning =
                self.permission_mode == Some(target) && self.mode_before_plan.unwrap_or(fallback) == before;
            if !is_already_planning {
                steps.insert(0, before);
            }
        }
        if self.permission_mode == Some(steps[0]) {
            steps.remove(0);
        }
        steps
    }

    /// The control request that changes one part to that of `wanted`, if they differ. For the mode, use `mode_steps`.
    pub fn request<'a>(
        &self,
        part: Part,
        wanted: &Self,
        in_process_servers: impl Iterator<Item = &'a String>,
    ) -> Option<Value> {
        Some(match part {
            Part::Settings if self.flag_settings != wanted.flag_settings => {
                let cleared = self.flag_settings.keys().map(|key| (key.clone(), Value::Null));
                let settings: JsonObject = cleared.chain(wanted.flag_settings.clone()).collect();
                json!({"subtype": "apply_flag_settings", "settings": settings})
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
                let in_process =
                    in_process_servers.map(|name| (name.clone(), json!({"type": "sdk", "name": name})));
                let servers: JsonObject = in_process.chain(wanted.mcp_servers.clone()).collect();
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

/// What one kind of control request changes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Part {
    PermissionMode,
    Settings,
    Model,
    Thinking,
    McpServers,
}

impl Part {
    /// The option to name when the CLI refuses this part.
    pub fn option(self) -> &'static str {
        match self {
            Self::PermissionMode => "permission_mode",
            Self::Settings => "settings",
            Self::Model => "model",
            Self::Thinking => "thinking",
            Self::McpServers => "mcp_servers",
        }
    }
}

impl Setting {
    /// Whether a refusal of this part may be the fault of this setting.
    pub fn changes(&self, part: Part) -> bool {
        match self {
            Self::Options(_) | Self::TurnOptions(_) => true,
            Self::Model(_) => part == Part::Model,
            Self::PermissionMode(_) => part == Part::PermissionMode,
            Self::Thinking(_) => part == Part::Thinking,
            Self::McpServers(_) => part == Part::McpServers,
            Self::McpEnabled { .. } => part == Part::McpServers || part == Part::Settings,
            Self::Flags(_) | Self::GrantedRule(_) | Self::GrantedDirectory(_) => part == Part::Settings,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_steps_reach_the_wanted_mode_and_the_mode_before_a_plan(
            switches in prop::collection::vec((0..4_usize, any::<bool>()), 1..10),
        ) {
            use PermissionMode::{AcceptEdits, BypassPermissions, Default, Plan};
            let mut config = Config::new(Options::new().permission_mode(Default));
            let mut process = config.live().unwrap();
            for (index, is_permanent) in switches {
                let mut next = config.clone();
                next.apply(&Setting::PermissionMode([Default, AcceptEdits, Plan, BypassPermissions][index]));
                if is_permanent {
                    config = next.clone();
                }
                for wanted in [next.live().unwrap(), config.live().unwrap()] {
                    for mode in process.mode_steps(&wanted, None) {
                        process.enter_mode(mode);
                    }
                    prop_assert!(process == wanted);
                    prop_assert!(process.mode_steps(&wanted, None).is_empty());
                }
            }
        }
    }
}

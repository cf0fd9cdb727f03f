//! Checks that the model can follow the option `thinking`. If it cannot, the CLI sends `adaptive` and says nothing.

use std::ffi::OsStr;

use serde_json::{Value, json};

use super::DriverHandle;
use crate::{launch::Live, types::*};

/// The models that always think, for a CLI whose list of models does not say so.
const ALWAYS_THINKING: &[&str] = &["fable", "mythos", "opus-5-5", "sonnet-5-5", "haiku-5-5"];
/// With this variable, the 4.6 models take a budget.
const NO_ADAPTIVE_THINKING: &str = "CLAUDE_CODE_DISABLE_ADAPTIVE_THINKING";

impl DriverHandle {
    /// Why the process's model cannot think as `live` says. It is checked once after each change of either.
    pub async fn thinking_problem(&self, live: &mut Live) -> Result<Option<String>> {
        let Some(thinking) = live.thinking.clone() else { return Ok(None) };
        let is_off = thinking.r#type == ThinkingMode::Disabled;
        if !is_off && thinking.budget_tokens.is_none() {
            return Ok(None);
        }
        let model_setting = live.flag_settings.get("model").cloned();
        let combination = Some((thinking, live.model.clone(), model_setting));
        if live.checked_thinking == combination {
            return Ok(None);
        }
        live.checked_thinking = combination;
        Ok(match self.describe_model().await? {
            Some((name, model)) if is_off && always_thinks(&name, &model) => Some(format!(
                "{name} cannot turn thinking off. Choose another model, or lower `effort_level` instead."
            )),
            Some((name, model)) if !is_off && self.ignores_budget(&name, &model) => Some(format!(
                "{name} takes no budget for thinking. Choose another model, or set `effort_level` instead."
            )),
            _ => None,
        })
    }

    /// The name of the model in use, and its entry in the CLI's list of models.
    async fn describe_model(&self) -> Result<Option<(String, Value)>> {
        let Some(name) = self.current_model().await? else { return Ok(None) };
        let list = self.request(json!({"subtype": "list_models"})).await?.unwrap_or_default();
        let is_in_use = |model: &&Value| {
            model["resolvedModel"].as_str().map(without_context_size) == Some(without_context_size(&name))
        };
        let model = list["models"].as_array().into_iter().flatten().find(is_in_use);
        let model = model.cloned().unwrap_or_default();
        Ok(Some((name, model)))
    }

    fn ignores_budget(&self, name: &str, model: &Value) -> bool {
        let is_switched_off =
            name.contains("-4-6") && self.launch().env.contains_key(OsStr::new(NO_ADAPTIVE_THINKING));
        model["supportsAdaptiveThinking"] == true && !is_switched_off
    }
}

fn always_thinks(name: &str, model: &Value) -> bool {
    match model["supportsThinkingOff"].as_bool() {
        Some(can_turn_off) => !can_turn_off,
        None => ALWAYS_THINKING.iter().any(|family| name.contains(family)),
    }
}

fn without_context_size(name: &str) -> &str {
    name.trim_end_matches("[1m]")
}

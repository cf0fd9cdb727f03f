//! A `budget` cannot be kept on a model with no price. The CLI only guesses what such a model costs.

use std::collections::HashSet;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::{driver::DriverHandle, history::has_price, protocol::Outcome, types::*};

/// The models for which the CLI has reported a guess.
#[derive(Default)]
pub(super) struct UnpricedModels(Mutex<HashSet<String>>);

impl UnpricedModels {
    /// Fails before any money is spent, where the model's name already shows that it has no price.
    pub async fn check_model(&self, driver: &DriverHandle, options: &Options) -> Result<()> {
        let offered = || driver.facts.info["models"].as_array().into_iter().flatten();
        let is_priced = |model: &Value| model["resolvedModel"].as_str().is_none_or(has_price);
        let is_known = |name: &str| has_price(name) || offered().any(|model| model["value"] == name);
        if offered().all(is_priced) && options.model.as_deref().is_none_or(is_known) {
            return Ok(());
        }
        let settings = driver.request(json!({"subtype": "get_settings"})).await?.unwrap_or_default();
        let Some(model) = settings["applied"]["model"].as_str() else { return Ok(()) };
        // A newer CLI, an organisation's own prices or a provider's profile may price what Towline cannot.
        let may_have_price = model.contains("claude-")
            || model.starts_with("arn:")
            || ["modelPricing", "modelOverrides"].iter().any(|key| settings["effective"].get(key).is_some());
        if may_have_price && !self.0.lock().contains(model) { Ok(()) } else { Err(no_price(model)) }
    }

    /// Fails a turn in which the CLI had to guess. Gives that guess, which is all that the budget can count.
    pub fn check_outcome(&self, outcome: &mut Outcome) -> Option<f64> {
        let raw = &outcome.result.raw;
        let models = raw.get("model_usage_since_last_result").unwrap_or(&raw["modelUsage"]).as_object()?;
        let (model, _) = models.iter().find(|(_, usage)| usage["costBasis"] == "unknown")?;
        self.0.lock().insert(model.clone());
        outcome.error.get_or_insert_with(|| no_price(model));
        Some(models.values().filter_map(|usage| usage["costUSD"].as_f64()).sum())
    }
}

fn no_price(model: &str) -> Error {
    let problem = format!(
        "cannot be kept, because Claude Code has no price for the model {model:?}. Choose another model, or use \
         `max_budget`, which counts the CLI's guess"
    );
    Error::invalid("budget", problem)
}

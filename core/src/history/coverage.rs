//! Decides which requests are already included in a recorded cost.
//!
//! A CLI that is killed records no total, and the next one continues from the last total that was written. So a total
//! covers only the latest requests of its interval, and its amounts show how many.

use foldhash::HashSet;

use super::{
    cost::{CostInterval, ModelCost, Tokens},
    ledger::ModelRequest,
    prices::{base_model_name, listed},
};

/// The amounts of an interval that are not yet matched to a request. Requests are matched from the latest back.
pub(super) struct Coverage {
    model_costs: Vec<ModelCost>,
    /// The base names of the models that answered the session's requests.
    answering_models: HashSet<String>,
    /// Whether to match by dollars, because a session store does not record a turn's tokens.
    by_dollars: bool,
}

impl Coverage {
    pub fn new(interval: &CostInterval, answering_models: HashSet<String>, by_dollars: bool) -> Self {
        Self { model_costs: interval.model_costs.clone(), answering_models, by_dollars }
    }

    /// Returns whether the interval covers the request, and if so subtracts the request from it.
    pub fn take(&mut self, model: &str, charge: &ModelRequest) -> bool {
        let name = base_model_name(model);
        if self.by_dollars {
            return self.model_costs.iter_mut().any(|model_cost| take_dollars(model_cost, name, charge));
        }
        let is_named = self.model_costs.iter().any(|model_cost| base_model_name(&model_cost.model) == name);
        // A total names the model that was requested, and a reply names the one that answered. They can differ.
        let is_candidate = |model_cost: &&mut ModelCost| match base_model_name(&model_cost.model) {
            recorded if is_named => recorded == name,
            recorded => !self.answering_models.contains(recorded),
        };
        let usage = charge.usage;
        let needed = [
            usage.input_tokens,
            usage.output_tokens,
            usage.cache_creation_input_tokens,
            usage.cache_read_input_tokens,
        ];
        self.model_costs.iter_mut().filter(is_candidate).any(|model_cost| take_tokens(model_cost, needed))
    }
}

fn take_tokens(model_cost: &mut ModelCost, needed: Tokens) -> bool {
    let Some(left) = &mut model_cost.tokens else { return true };
    let fits = left.iter().zip(needed).all(|(left, needed)| *left >= needed);
    if fits {
        *left = std::array::from_fn(|kind| left[kind] - needed[kind]);
    }
    fits
}

fn take_dollars(model_cost: &mut ModelCost, model: &str, charge: &ModelRequest) -> bool {
    let Some(price) = listed(model) else {
        return model_cost.model.is_empty() || base_model_name(&model_cost.model) == model;
    };
    let needed = price.cost(charge.usage, charge.billing);
    // Half of the price is enough, because the CLI that recorded the cost may have had different prices.
    let fits = model_cost.dollars >= needed / 2.0;
    if fits {
        model_cost.dollars -= needed;
    }
    fits
}

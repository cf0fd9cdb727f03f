//! What tokens cost, for the replies whose cost the CLI did not record.

use std::collections::BTreeMap;

use super::tokens::{Billing, ReportedUsage, advisor_calls};
use crate::{
    encoding::json::{Cursor, Text},
    types::{Error, ModelPrice, Result, Usage},
};

const PER_MILLION: f64 = 1e-6;
const US_ONLY_MULTIPLIER: f64 = 1.1;

/// A `ModelPrice` with every default filled in.
#[derive(Clone, Copy)]
pub(super) struct Price {
    input: f64,
    output: f64,
    cache_write: f64,
    hour_cache_write: f64,
    cache_read: f64,
    fast_multiplier: f64,
    long_context_tokens: u64,
    long_context_multiplier: f64,
    web_search: f64,
}

/// The pinned CLI's own prices. A test compares them with the costs that it reports. `model` must be a [`base_model_name`].
pub(super) fn listed(model: &str) -> Option<Price> {
    let standard = Price::standard;
    Some(match model.strip_prefix("claude-")? {
        "3-5-haiku" => standard(0.8, 4.0),
        "haiku-4-5" => standard(1.0, 5.0),
        "haiku-5-5" => {
            Price { long_context_tokens: 100_000, long_context_multiplier: 5.0, ..standard(0.1, 0.5) }
        }
        "3-5-sonnet" | "3-7-sonnet" | "sonnet-4" | "sonnet-4-5" | "sonnet-4-6" => standard(3.0, 15.0),
        "sonnet-5" => standard(2.0, 10.0),
        "sonnet-5-5" | "sonnet-5-6" => Price { cache_read: 0.1, ..standard(2.0, 10.0) },
        "opus-4" | "opus-4-1" => standard(15.0, 75.0),
        "opus-4-5" => standard(5.0, 25.0),
        "opus-4-6" | "opus-4-7" => Price { fast_multiplier: 6.0, ..standard(5.0, 25.0) },
        "opus-4-8" | "opus-5" => Price { fast_multiplier: 2.0, ..standard(5.0, 25.0) },
        "opus-5-5" | "opus-5-6" => Price { cache_read: 0.2, fast_multiplier: 2.0, ..standard(4.0, 20.0) },
        "fable-5" | "mythos-5" => standard(10.0, 50.0),
        "fable-5-1" | "mythos-5-1" => Price { cache_read: 0.25, ..standard(10.0, 50.0) },
        "fable-5-2" | "mythos-5-2" => Price { cache_read: 0.2, fast_multiplier: 2.0, ..standard(8.0, 40.0) },
        _ => return None,
    })
}

pub(crate) fn has_price(model: &str) -> bool {
    listed(base_model_name(model)).is_some()
}

/// Parses a reply's `usage` JSON, and returns its tokens and their cost at the listed prices, including any advisor's.
pub(crate) fn price_reply(model: &str, usage: &str) -> (Usage, Option<f64>) {
    let Ok(reply) = ReportedUsage::read(&mut Cursor::new(usage)) else { return Default::default() };
    let cost = |model: &str, call: &ReportedUsage| {
        Some(listed(base_model_name(model))?.cost(call.usage, call.billing))
    };
    let advisors = advisor_calls(reply.iterations.unwrap_or_default());
    let of_advisors = advisors.iter().map(|call| cost(call.model.map_or("", Text::plain), call));
    (reply.usage, of_advisors.chain([cost(model, &reply)]).sum())
}

/// A model's name without its provider, date, revision or `[1m]`.
pub(super) fn base_model_name(model: &str) -> &str {
    let Some(start) = model.find("claude-") else { return model };
    let mut name = model[start..].split(['[', '@', ':']).next().unwrap_or_default();
    while let Some((rest, last)) = name.rsplit_once('-') {
        let is_date = last.len() == 8 && last.bytes().all(|byte| byte.is_ascii_digit());
        if !is_date && !["v1", "v2", "latest", "0"].contains(&last) {
            break;
        }
        name = rest;
    }
    name
}

/// The listed prices, overridden by the user's.
pub(super) struct Prices<'a> {
    given: BTreeMap<&'a str, Price>,
}

impl<'a> Prices<'a> {
    pub fn new(given: Option<&'a BTreeMap<String, ModelPrice>>) -> Result<Self> {
        let mut prices = Self { given: BTreeMap::new() };
        for (model, price) in given.into_iter().flatten() {
            let price = Price::with_overrides(price, listed(base_model_name(model)))
                .map_err(|problem| Error::invalid(format!("prices.{model}"), problem))?;
            prices.given.insert(model, price);
        }
        Ok(prices)
    }

    pub fn of(&self, model: &str) -> Option<Price> {
        let name = base_model_name(model);
        self.given.get(model).or_else(|| self.given.get(name)).copied().or_else(|| listed(name))
    }
}

impl Price {
    /// A price with the standard ratios for the cache, and no surcharges.
    fn standard(input: f64, output: f64) -> Self {
        Self {
            input,
            output,
            cache_write: input * 1.25,
            hour_cache_write: input * 2.0,
            cache_read: input * 0.1,
            fast_multiplier: 1.0,
            long_context_tokens: u64::MAX,
            long_context_multiplier: 1.0,
            web_search: 0.01,
        }
    }

    fn with_overrides(given: &ModelPrice, listed: Option<Self>) -> Result<Self, &'static str> {
        let base = listed
            .or_else(|| Some(Self::standard(given.input?, given.output?)))
            .ok_or("Towline has no price for this model, so it needs both `input` and `output`")?;
        let amount = |given: Option<f64>, base: f64| match given {
            Some(amount) if !amount.is_finite() || amount < 0.0 => Err("each figure must be zero or more"),
            _ => Ok(given.unwrap_or(base)),
        };
        let input = amount(given.input, base.input)?;
        // The cache's prices keep their ratio to the input's.
        let scale = if base.input > 0.0 { input / base.input } else { 1.0 };
        let price = Self {
            input,
            output: amount(given.output, base.output)?,
            cache_write: amount(given.cache_write, base.cache_write * scale)?,
            hour_cache_write: amount(given.hour_cache_write, base.hour_cache_write * scale)?,
            cache_read: amount(given.cache_read, base.cache_read * scale)?,
            fast_multiplier: amount(given.fast_multiplier, base.fast_multiplier)?,
            long_context_tokens: given.long_context_tokens.unwrap_or(base.long_context_tokens),
            long_context_multiplier: amount(given.long_context_multiplier, base.long_context_multiplier)?,
            web_search: amount(given.web_search, base.web_search)?,
        };
        if given.long_context_multiplier.is_some() && price.long_context_tokens == u64::MAX {
            return Err("a multiplier for a long context needs the number of tokens at which it starts");
        }
        Ok(price)
    }

    /// The dollars for one request.
    pub fn cost(&self, usage: Usage, billing: Billing) -> f64 {
        let short_cache_tokens = usage.cache_creation_input_tokens.saturating_sub(billing.hour_cache_tokens);
        let mut dollars = usage.input_tokens as f64 * self.input
            + usage.output_tokens as f64 * self.output
            + short_cache_tokens as f64 * self.cache_write
            + billing.hour_cache_tokens as f64 * self.hour_cache_write
            + usage.cache_read_input_tokens as f64 * self.cache_read;
        let prompt_tokens = (usage.input_tokens)
            .saturating_add(usage.cache_creation_input_tokens)
            .saturating_add(usage.cache_read_input_tokens);
        if prompt_tokens > self.long_context_tokens {
            dollars *= self.long_context_multiplier;
        }
        if billing.is_fast {
            dollars *= self.fast_multiplier;
        }
        if billing.is_us_only {
            dollars *= US_ONLY_MULTIPLIER;
        }
        dollars * PER_MILLION + f64::from(billing.web_searches) * self.web_search
    }
}

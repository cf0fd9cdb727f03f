//! Reading a `result` line: what the turn cost, and whether it failed.

use serde::Deserialize;
use serde_json::Value;

use crate::types::*;

/// What has been seen of the turn that is running.
#[derive(Default)]
pub(super) struct Draft {
    /// The text of the latest reply that had any.
    pub text: String,
    /// Whether more text belongs to a new reply.
    pub is_complete: bool,
    pub model: Option<String>,
    pub api_error: Option<String>,
    pub resets_at: Option<f64>,
}

impl Draft {
    pub fn append(&mut self, text: &str) {
        if std::mem::take(&mut self.is_complete) {
            self.text.clear();
        }
        self.text.push_str(text);
    }
}

/// What the whole conversation has used, where that is known. The oldest CLI reports nothing else of subagents.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    cost: Option<f64>,
    usage: Option<Usage>,
}

impl Totals {
    pub fn zero() -> Self {
        Self { cost: Some(0.0), usage: Some(Usage::default()) }
    }

    /// The CLI's reports differ in the key of their usage by model.
    pub fn read(report: &Value, by_model: &str) -> Self {
        let models = report[by_model].as_object().filter(|models| !models.is_empty());
        Self { cost: report["total_cost_usd"].as_f64(), usage: models.map(sum) }
    }
}

fn sum(models: &JsonObject) -> Usage {
    let mut usage = Usage::default();
    models.values().for_each(|model| usage += Usage::deserialize(model).unwrap_or_default());
    usage
}

fn growth(before: Usage, after: Usage) -> Option<Usage> {
    let of = |count: fn(&Usage) -> u64| count(&after).checked_sub(count(&before));
    Some(Usage {
        input_tokens: of(|usage| usage.input_tokens)?,
        output_tokens: of(|usage| usage.output_tokens)?,
        cache_creation_input_tokens: of(|usage| usage.cache_creation_input_tokens)?,
        cache_read_input_tokens: of(|usage| usage.cache_read_input_tokens)?,
    })
}

pub(super) fn read(line: Value, draft: Draft, previous: Totals) -> (QueryResult, Option<Error>) {
    let text = |key: &str| line[key].as_str().map(str::to_owned);
    let interrupted = line["terminal_reason"].as_str().is_some_and(|reason| reason.starts_with("aborted"));
    let error = if interrupted { None } else { failure(&line, &draft) };
    let by_model = line["model_usage_since_last_result"].as_object();
    // For a model that it has no price for, the CLI reports a guess.
    let is_priced =
        |models: &Value| models.as_object().into_iter().flatten().all(|(_, m)| m["costBasis"] != "unknown");
    let session_cost = line["total_cost_usd"].as_f64().filter(|_| is_priced(&line["modelUsage"]));
    let (usage, cost) = match by_model {
        Some(models) => {
            let cost = models.values().try_fold(0.0, |sum, model| Some(sum + model["costUSD"].as_f64()?));
            (sum(models), cost.filter(|_| is_priced(&line["model_usage_since_last_result"])))
        }
        None => {
            let cost = session_cost.zip(previous.cost).map(|(total, previous)| (total - previous).max(0.0));
            let totals = previous.usage.zip(Totals::read(&line, "modelUsage").usage);
            let usage = totals.and_then(|(before, after)| growth(before, after));
            (usage.unwrap_or_else(|| Usage::deserialize(&line["usage"]).unwrap_or_default()), cost)
        }
    };
    let result = QueryResult {
        text: text("result").filter(|_| !interrupted && error.is_none()).unwrap_or(draft.text),
        structured: line.get("structured_output").cloned(),
        session_id: text("session_id").unwrap_or_default(),
        usage,
        cost,
        session_cost,
        duration_ms: line["duration_ms"].as_f64().unwrap_or_default() as u64,
        model: draft.model,
        num_turns: u32::deserialize(&line["num_turns"]).unwrap_or_default(),
        stop_reason: text("stop_reason"),
        permission_denials: Vec::deserialize(&line["permission_denials"]).unwrap_or_default(),
        interrupted,
        raw: line,
        ..QueryResult::default()
    };
    (result, error)
}

/// The prompts that a result answers.
pub(super) fn answered(line: &Value) -> Vec<String> {
    let listed = Vec::deserialize(&line["user_message_uuids"]).ok();
    listed.unwrap_or_else(|| line["user_message_uuid"].as_str().map(str::to_owned).into_iter().collect())
}

fn failure(line: &Value, draft: &Draft) -> Option<Error> {
    let subtype = line["subtype"].as_str().unwrap_or("success");
    let errors = Vec::<String>::deserialize(&line["errors"]).unwrap_or_default().join("; ");
    let said = line["result"].as_str().unwrap_or(&errors);
    if subtype == "success" && line["is_error"] != true {
        let was_blocked =
            line["num_turns"] == 0 && line.get("local_command").is_none() && said.contains("by hook");
        // The CLI's notice goes on to quote the prompt.
        return was_blocked.then(|| Error::aborted(said.split("\n\nOriginal prompt").next().unwrap_or(said)));
    }
    let failure = Failure::new(if said.is_empty() { subtype } else { said });
    let status = u16::deserialize(&line["api_error_status"]).ok();
    let is_missing = line["startup_failure_reason"] == "resume_target_not_found"
        || ["No conversation found", "does not match any session title"]
            .iter()
            .any(|words| errors.contains(words));
    Some(match subtype {
        "error_max_turns" | "error_max_budget_usd" => Error::Limit(failure),
        "error_max_structured_output_retries" => Error::Output(failure),
        _ if is_missing => Error::SessionNotFound(failure),
        _ if subtype == "success" || status.is_some() || draft.api_error.is_some() => {
            api_error(failure, status, draft.api_error.as_deref(), draft.resets_at)
        }
        _ => Error::CliExecution(failure),
    })
}

pub(crate) fn api_error(
    mut failure: Box<Failure>,
    status: Option<u16>,
    kind: Option<&str>,
    resets_at: Option<f64>,
) -> Error {
    failure.status = status;
    match (kind.unwrap_or_default(), status) {
        ("authentication_failed" | "oauth_org_not_allowed" | "cloud_credential_error", _)
        | (_, Some(401)) => Error::Auth(failure),
        ("rate_limit", _) | (_, Some(429)) => {
            failure.resets_at = resets_at;
            Error::RateLimit(failure)
        }
        _ => Error::Api(failure),
    }
}

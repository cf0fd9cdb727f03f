//! Reads a `result` line: what the turn cost, and whether it failed.

use serde::Deserialize;
use serde_json::Value;

use super::turn_state::TurnState;
use crate::types::*;

/// What the whole conversation has used, as far as that is known. The oldest CLI includes subagents only in these
/// totals.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    cost: Option<f64>,
    usage: Option<Usage>,
}

impl Totals {
    pub fn zero() -> Self {
        Self { cost: Some(0.0), usage: Some(Usage::default()) }
    }

    /// Reads the totals from a report. `by_model` is the key of the usage by model, which differs between reports.
    pub fn read(report: &Value, by_model: &str) -> Self {
        let models = report[by_model].as_object().filter(|models| !models.is_empty());
        Self { cost: report["total_cost_usd"].as_f64(), usage: models.map(sum) }
    }

    /// A result that holds only what was used between `earlier` and these totals.
    pub(super) fn since(self, earlier: Self) -> QueryResult {
        let usage = earlier.usage.zip(self.usage).and_then(|(before, after)| usage_difference(before, after));
        QueryResult {
            cost: self.cost.zip(earlier.cost).map(|(total, before)| (total - before).max(0.0)),
            session_cost: self.cost,
            usage: usage.unwrap_or_default(),
            ..QueryResult::default()
        }
    }
}

fn sum(models: &JsonObject) -> Usage {
    let mut usage = Usage::default();
    for model in models.values() {
        usage += Usage::deserialize(model).unwrap_or_default();
    }
    usage
}

/// The tokens used between two totals. It is None if any count has fallen.
fn usage_difference(before: Usage, after: Usage) -> Option<Usage> {
    let difference = |count: fn(&Usage) -> u64| count(&after).checked_sub(count(&before));
    Some(Usage {
        input_tokens: difference(|usage| usage.input_tokens)?,
        output_tokens: difference(|usage| usage.output_tokens)?,
        cache_creation_input_tokens: difference(|usage| usage.cache_creation_input_tokens)?,
        cache_read_input_tokens: difference(|usage| usage.cache_read_input_tokens)?,
    })
}

pub(super) fn is_interrupted(line: &Value) -> bool {
    line["terminal_reason"].as_str().is_some_and(|reason| reason.starts_with("aborted"))
}

/// Reads a result. `totals` must be those of the previous result, and are updated to this one's.
pub(super) fn read(line: Value, state: TurnState, totals: &mut Totals) -> (QueryResult, Option<Error>) {
    let previous = std::mem::replace(totals, Totals::read(&line, "modelUsage"));
    let text = |key: &str| line[key].as_str().map(str::to_owned);
    let interrupted = is_interrupted(&line);
    let error = if interrupted { None } else { failure(&line, &state) };
    let session_cost = line["total_cost_usd"].as_f64().filter(|_| is_priced(&line["modelUsage"]));
    let (usage, cost) = turn_usage_and_cost(&line, session_cost, previous, *totals);
    let structured = line.get("structured_output").cloned();
    // The CLI's text is only the last block of the answer, a command's output, or a typed answer's JSON. It may be
    // empty if the last block is not text.
    let parts_in_result = usize::from(line["result"] != "");
    let lacks_parts = state.answer.final_part_count() > parts_in_result && structured.is_none();
    let is_whole = !interrupted && error.is_none() && !lacks_parts;
    let result = QueryResult {
        text: is_whole.then(|| text("result")).flatten().unwrap_or_else(|| state.text()),
        structured,
        session_id: text("session_id").unwrap_or_default(),
        usage,
        cost,
        session_cost,
        duration_ms: line["duration_ms"].as_f64().unwrap_or_default() as u64,
        model: state.model,
        num_turns: u32::deserialize(&line["num_turns"]).unwrap_or_default(),
        origin: line["origin"]["kind"].as_str().map(str::to_owned),
        stop_reason: text("stop_reason"),
        permission_denials: Vec::deserialize(&line["permission_denials"]).unwrap_or_default(),
        interrupted,
        raw: line,
        ..QueryResult::default()
    };
    (result, error)
}

/// Whether the CLI knew the price of every model. Otherwise its cost is a guess.
fn is_priced(models: &Value) -> bool {
    models.as_object().into_iter().flatten().all(|(_, model)| model["costBasis"] != "unknown")
}

/// What this turn alone used. If the CLI does not report that, it is the difference between two totals.
fn turn_usage_and_cost(
    line: &Value,
    session_cost: Option<f64>,
    previous: Totals,
    current: Totals,
) -> (Usage, Option<f64>) {
    let reported = &line["model_usage_since_last_result"];
    if let Some(models) = reported.as_object() {
        let cost = models.values().try_fold(0.0, |sum, model| Some(sum + model["costUSD"].as_f64()?));
        return (sum(models), cost.filter(|_| is_priced(reported)));
    }
    let cost = session_cost.zip(previous.cost).map(|(total, previous)| (total - previous).max(0.0));
    let usage = previous.usage.zip(current.usage).and_then(|(before, after)| usage_difference(before, after));
    (usage.unwrap_or_else(|| Usage::deserialize(&line["usage"]).unwrap_or_default()), cost)
}

/// The prompts that a result answers.
pub(super) fn answered(line: &Value) -> Vec<String> {
    let listed = Vec::deserialize(&line["user_message_uuids"]).ok();
    listed.unwrap_or_else(|| line["user_message_uuid"].as_str().map(str::to_owned).into_iter().collect())
}

fn failure(line: &Value, state: &TurnState) -> Option<Error> {
    let subtype = line["subtype"].as_str().unwrap_or("success");
    let errors = Vec::<String>::deserialize(&line["errors"]).unwrap_or_default().join("; ");
    let message = line["result"].as_str().unwrap_or(&errors);
    if subtype == "success" && line["is_error"] != true {
        return stop_by_hook(line, message, state);
    }
    let failure = Failure::new(if message.is_empty() { subtype } else { message });
    let status = u16::deserialize(&line["api_error_status"]).ok();
    let is_missing = line["startup_failure_reason"] == "resume_target_not_found"
        || ["No conversation found", "does not match any session title"]
            .iter()
            .any(|words| errors.contains(words));
    Some(match subtype {
        "error_max_turns" | "error_max_budget_usd" => Error::Limit(failure),
        "error_max_structured_output_retries" => Error::Output(failure),
        _ if is_missing => Error::SessionNotFound(failure),
        _ if subtype == "success" || status.is_some() || state.api_error.is_some() => {
            api_error(failure, status, state.api_error.as_deref(), state.resets_at)
        }
        _ => Error::CliExecution(failure),
    })
}

/// The error for a turn that a hook stopped, which the CLI reports as a success. A `Stop` hook does not count, because
/// the answer is complete by then.
fn stop_by_hook(line: &Value, message: &str, state: &TurnState) -> Option<Error> {
    if line["terminal_reason"] == "hook_stopped" {
        return Some(match &state.hook_stop_reason {
            Some(reason) => Error::aborted(&format!("A hook stopped the turn: {reason}")),
            None => Error::aborted("A hook stopped the turn."),
        });
    }
    let was_blocked =
        line["num_turns"] == 0 && line.get("local_command").is_none() && message.contains("by hook");
    // The CLI's notice ends by quoting the prompt, which is left out.
    was_blocked.then(|| Error::aborted(message.split("\n\nOriginal prompt").next().unwrap_or(message)))
}

/// `kind` is the CLI's name for the failure. It and the status decide whether the error is transient.
pub(crate) fn api_error(
    mut failure: Box<Failure>,
    status: Option<u16>,
    kind: Option<&str>,
    resets_at: Option<f64>,
) -> Error {
    failure.status = status;
    match (kind.unwrap_or_default(), status) {
        ("authentication_failed" | "oauth_org_not_allowed" | "cloud_credential_error", _)
        | (_, Some(401)) => {
            failure.transient = Some(false);
            Error::Auth(failure)
        }
        ("rate_limit", _) | (_, Some(429)) => {
            failure.resets_at = resets_at;
            // A usage limit that names no reset time has no status either.
            failure.transient = Some(resets_at.is_some() || status.is_some());
            Error::RateLimit(failure)
        }
        (_, Some(status)) => {
            failure.transient = Some(status == 408 || status >= 500);
            Error::Api(failure)
        }
        // A reply that broke off, a refused connection and a request that timed out all have no status.
        (kind, None) => {
            failure.transient = Some(matches!(kind, "server_error" | "overloaded"));
            Error::Api(failure)
        }
    }
}

use std::collections::BTreeMap;

use serde_json::{Value, json};
use towline::*;

use crate::fixture::*;

fn options(home: &Home) -> UsageOptions {
    UsageOptions::default().config_dir(home.dir()).time_zone("UTC")
}

fn report(options: UsageOptions) -> UsageReport {
    history::get_usage(&options).unwrap()
}

fn replies(groups: &BTreeMap<String, UsageTotals>) -> Vec<(&str, u64)> {
    groups.iter().map(|(key, totals)| (key.as_str(), totals.replies)).collect()
}

fn at(entry: Value, time: &str) -> Value {
    entry.with(json!({"timestamp": time}))
}

fn began(time: &str) -> Value {
    json!({"type": "queue-operation", "timestamp": time})
}

#[test]
fn a_reply_counts_once_with_its_final_usage_in_the_session_that_made_it() {
    let early = block("b1", "a", "m", json!({})).with(json!({"message": {"usage": {"output_tokens": 1}}}));
    let shared = [prompt("a", ""), early, block("b2", "b1", "m", json!({}))];
    let home = Home::new();
    home.session(ID, &[&[began("2026-05-18T00:00:00Z")], &shared[..], &[reply("c", "b2")]].concat());
    home.session(&id(2), &shared);
    let copy = node("progress", "p", "").with(json!({"data": {"message": reply("z", "")}}));
    home.write(&format!("{}/subagents/agent-x.jsonl", id(2)), lines(&[reply("x", ""), copy]));
    home.write("agent-orphan.jsonl", lines(&[reply("y", "").with(json!({"sessionId": id(3)}))]));
    let usage = report(options(&home));
    let total = json!({
        "inputTokens": 4,
        "outputTokens": 40,
        "cacheCreationInputTokens": 400,
        "cacheReadInputTokens": 4000,
        "replies": 4,
        "unpricedReplies": 4,
    });
    assert_eq!(json!(usage.total), total);
    assert_eq!(replies(&usage.by_session), [(ID, 1), (&id(2), 2), (&id(3), 1)]);
    assert_eq!(report(options(&home).session_id(ID)).total, usage.by_session[ID]);
    assert_eq!(report(options(&home).session_id(id(2))).total, usage.by_session[&id(2)]);
}

#[test]
fn without_request_ids_a_reused_message_id_is_told_from_a_fork() {
    let anonymous = |uuid| block(uuid, "", "same", json!({})).with(json!({"requestId": null}));
    let home = Home::with(&[anonymous("a")]);
    home.session(&id(2), &[anonymous("b")]);
    home.session(&id(3), &[anonymous("a")]);
    home.session(&id(4), &[anonymous("new").with(json!({"forkedFrom": {"messageUuid": "a"}}))]);
    assert_eq!(report(options(&home)).total.replies, 2);
}

#[test]
fn usage_is_grouped_and_filtered() {
    let opus = at(reply("b", "a"), "2026-05-17T23:30:00Z").with(json!({"message": {"model": "opus"}}));
    let home = Home::with(&[reply("a", ""), opus]);
    let other = at(reply("c", ""), "2026-05-19T00:00:00Z").with(json!({"cwd": "/other"}));
    home.write(&format!("../-other/{}.jsonl", id(2)), lines(&[other]));
    let usage = report(options(&home));
    assert_eq!(replies(&usage.by_day), [("2026-05-17", 2), ("2026-05-19", 1)]);
    assert_eq!(replies(&usage.by_model), [("opus", 1), ("sonnet", 2)]);
    assert_eq!(replies(&usage.by_project), [("/other", 1), ("/work/app", 2)]);
    let paris = report(options(&home).time_zone("Europe/Paris").since("2026-05-18").until("2026-05-18"));
    assert_eq!(replies(&paris.by_day), [("2026-05-18", 1)]);
    assert_eq!(report(options(&home).project("/other")).total.replies, 1);
    assert_eq!(invalid_field(history::get_usage(&options(&home).time_zone("Mars/Olympus"))), "time_zone");
}

#[test]
fn dollars_come_from_running_totals_and_a_fork_pays_only_for_itself() {
    let cost = |total: f64, start: u32| json!({"type": "cost-state", "totalCostUSD": total, "startTime": start, "modelUsage": {"sonnet": {"costUSD": total}}});
    let next_day = at(reply("b", "a"), "2026-05-18T12:00:00Z");
    let home = Home::with(&[reply("a", ""), cost(1.0, 7), next_day, cost(1.5, 7), cost(1.5, 7)]);
    let fork = [
        began("2026-05-19T00:00:00Z"),
        reply("a", ""),
        at(reply("c", "a"), "2026-05-19T00:00:01Z"),
        cost(3.0, 7),
    ];
    home.session(&id(2), &fork);
    // It began in the same millisecond, but shares no reply.
    home.session(&id(3), &[at(reply("d", ""), "2026-05-20T00:00:00Z"), cost(4.0, 7), cost(8.0, 9)]);
    home.session(&id(4), &[at(reply("e", ""), "2026-05-21T00:00:00Z")]);
    let usage = report(options(&home));
    let costs =
        |groups: &BTreeMap<_, UsageTotals>| groups.values().map(|totals| totals.cost).collect::<Vec<_>>();
    assert_eq!(costs(&usage.by_session), [Some(1.5), Some(2.0), Some(12.0), None]);
    assert_eq!(costs(&usage.by_day), [Some(1.0), Some(0.5), Some(2.0), Some(12.0), None]);
    assert_eq!((usage.total.cost, costs(&usage.by_model)), (Some(15.5), vec![Some(15.5)]));
    assert_eq!(report(options(&home).session_id(id(2))).total.cost, Some(2.0));
    set_modified(&home.transcript(), 0);
    assert_eq!(report(options(&home).since("2026-05-19").until("2026-05-19")).total.cost, Some(2.0));
}

//! Totals that never fall, budgets that need prices, and a plan's limits.

use crate::support::*;

#[track_caller]
fn assert_near(actual: Option<f64>, expected: f64) {
    assert!((actual.unwrap() - expected).abs() < 1e-9, "{actual:?} is not {expected}");
}

#[tokio::test]
async fn a_new_handle_counts_what_a_killed_cli_did_not_record() {
    let lab = Lab::with(json!([always("Done.")]), Options::new().spares(0_u32));
    let keyed = || Options::new().session_key("ticket");
    let session = lab.claude.session_with(keyed());
    session.query("one").await.unwrap();
    let before = session.query("two").await.unwrap();
    assert!(!before.session_cost_is_estimate);
    let each = before.cost.unwrap();
    let stored = UsageOptions::default().config_dir(lab.model.home().join(".claude"));
    eventually("both replies were written", || {
        history::get_usage(&stored).is_ok_and(|report| report.total.replies == 2)
    })
    .await;
    lab.kill_clis().await;
    session.close().await.unwrap();

    // The loss stays in every total that later processes record, so the second resume has to make it up too.
    for turns in [3.0, 4.0] {
        let resumed = lab.claude.session_with(keyed());
        let result = resumed.query("more").await.unwrap();
        resumed.close().await.unwrap();
        assert_near(result.session_cost, turns * each);
        assert!(result.session_cost_is_estimate);
        assert_near(history::get_usage(&stored).unwrap().total.cost, turns * each);
    }
    let fork = lab.claude.query_with("more", Options::new().resume(before.session_id).fork(true)).await;
    assert_near(fork.unwrap().session_cost, 5.0 * each);
}

#[tokio::test]
async fn a_budget_refuses_a_model_with_no_price() {
    let lab = Lab::with(json!([always("Done.")]), Options::new().budget(100.0));
    let on = |model: &str| lab.claude.query_with("hello", Options::new().model(model));
    let refusal = on("gateway-model").await;
    assert_contains(refusal.as_ref().unwrap_err(), "no price for the model \"gateway-model\"");
    assert_invalid(refusal, "budget");
    assert!(lab.model.requests().is_empty());

    // Only the CLI can tell that it does not know a name like this, and it does so after the turn.
    if !runs_oldest() {
        assert_invalid(on("claude-future-9").await, "budget");
        let requests = lab.model.requests().len();
        assert_invalid(on("claude-future-9").await, "budget");
        assert_eq!(lab.model.requests().len(), requests);
    }
    on("sonnet").await.unwrap();
    assert!(lab.claude.budget().spent < 0.01);
}

#[tokio::test]
async fn an_api_key_has_no_plan() {
    let usage = Lab::new(json!([])).claude.plan_usage().await.unwrap();
    assert_eq!((usage.plan, usage.has_limits, usage.limits), (None, false, Vec::new()));
    assert_eq!(usage.raw["rate_limits_available"], false);
}

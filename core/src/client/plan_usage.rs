//! Reads the CLI's report on a subscription's limits.

use serde_json::Value;

use crate::types::{ExtraUsage, PlanLimit, PlanUsage};

pub(super) fn read(raw: Value) -> PlanUsage {
    let report = &raw["rate_limits"];
    let windows = report.as_object().into_iter().flatten();
    let windows =
        windows.filter(|(name, window)| *name != "extra_usage" && window.get("utilization").is_some());
    let mut limits: Vec<_> = windows.map(|(name, window)| limit(name, window)).collect();
    let by_model = report["model_scoped"].as_array().into_iter().flatten();
    limits.extend(by_model.map(|window| limit("seven_day_model", window)));
    let extra = &report["extra_usage"];
    PlanUsage {
        plan: text(&raw["subscription_type"]),
        has_limits: raw["rate_limits_available"] == true,
        limits,
        extra_usage: extra.is_object().then(|| ExtraUsage {
            is_enabled: extra["is_enabled"] == true,
            monthly_limit: extra["monthly_limit"].as_f64(),
            used_credits: extra["used_credits"].as_f64(),
            used_percent: extra["utilization"].as_f64(),
            currency: text(&extra["currency"]),
        }),
        raw,
    }
}

fn limit(name: &str, window: &Value) -> PlanLimit {
    PlanLimit {
        name: name.into(),
        model: text(&window["display_name"]),
        used_percent: window["utilization"].as_f64(),
        resets_at: text(&window["resets_at"]),
    }
}

fn text(value: &Value) -> Option<String> {
    value.as_str().map(str::to_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    /// The form is the one that the official TypeScript SDK declares. No test has a subscription.
    #[test]
    fn each_window_of_a_subscription_is_a_limit() {
        let usage = read(json!({
            "subscription_type": "max",
            "rate_limits_available": true,
            "rate_limits": {
                "five_hour": {"utilization": 42, "resets_at": "2027-01-04T20:00:00Z"},
                "seven_day": {"utilization": null, "resets_at": null},
                "seven_day_opus": null,
                "model_scoped": [{"display_name": "Fable", "utilization": 7.5, "resets_at": null}],
                "extra_usage": {"is_enabled": true, "monthly_limit": 5000, "used_credits": 50, "utilization": 1},
            },
        }));
        let limits: Vec<_> = usage
            .limits
            .iter()
            .map(|limit| (&*limit.name, limit.model.as_deref(), limit.used_percent))
            .collect();
        let expected = [
            ("five_hour", None, Some(42.0)),
            ("seven_day", None, None),
            ("seven_day_model", Some("Fable"), Some(7.5)),
        ];
        assert_eq!(limits, expected);
        assert_eq!(usage.limits[0].resets_at.as_deref(), Some("2027-01-04T20:00:00Z"));
        assert_eq!((usage.plan.as_deref(), usage.has_limits), (Some("max"), true));
        assert_eq!(usage.extra_usage.unwrap().used_credits, Some(50.0));
    }
}

//! Typed output.

use crate::support::*;

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
struct Review {
    approve: bool,
    lines: (u8, u8),
    verdict: Option<Verdict>,
}

#[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
enum Verdict {
    Good,
    Bad { why: String },
}

fn answer(value: Value) -> Value {
    json!({"tools": [{"name": "StructuredOutput", "input": value}]})
}

#[tokio::test]
async fn a_type_gives_the_schema_in_a_dialect_that_the_cli_takes() {
    let lab = Lab::new(json!([answer(
        json!({"approve": false, "lines": [1, 2], "verdict": {"Bad": {"why": "slow"}}})
    )]));
    let result = lab.claude.query_with("Review", Options::new().output::<Review>()).await.unwrap();
    assert_eq!(
        result.parse(),
        Ok(Review { approve: false, lines: (1, 2), verdict: Some(Verdict::Bad { why: "slow".into() }) })
    );
    assert_eq!(result.parse::<String>().unwrap_err().kind(), "Output");
}

#[tokio::test]
async fn a_value_need_not_be_an_object() {
    let lab = Lab::new(json!([answer(json!({"value": ["Good"]}))]));
    let result = lab.claude.query_with("List", Options::new().output::<Vec<Verdict>>()).await.unwrap();
    assert_eq!((result.parse(), &*result.text), (Ok(vec![Verdict::Good]), r#"["Good"]"#));
    assert_eq!(
        lab.last_request().body["tools"].to_string().matches("#/properties/value/$defs/Verdict").count(),
        1
    );
}

#[tokio::test]
async fn a_wrong_value_gets_one_repair_turn() {
    // The CLI's dialect cannot say this, so only Towline notices.
    let schema = json!({"type": "object", "dependentRequired": {"card": ["expiry"]}, "x-origin": "billing"});
    let lab = Lab::with(
        json!([answer(json!({"card": 1})), answer(json!({"card": 1, "expiry": 2}))]),
        Options::new().schema(schema),
    );
    let result = lab.claude.query("Pay").await.unwrap();
    assert_eq!((result.structured, result.usage.input_tokens), (Some(json!({"card": 1, "expiry": 2})), 20));
    assert_contains(lab.last_request().prompt, "expiry");

    let picky = Callback::blocking(|_, _| Ok(Some("never good enough".into())));
    lab.model.add([0, 1].map(|_| Reply::call("StructuredOutput", json!({})))).unwrap();
    let error = lab.claude.query_with("Pay", Options::new().check_output(picky)).await.unwrap_err();
    assert_eq!((error.kind(), lab.model.requests().len()), ("Output", 4));
    assert_contains(error, "never good enough");
}

#[tokio::test]
async fn a_missing_value_is_never_a_success() {
    let lab = Lab::new(json!([always("I would rather talk.")]));
    let error = lab.claude.query_with("Review", Options::new().output::<Review>()).await.unwrap_err();
    assert_eq!((error.kind(), error.partial_text.as_deref()), ("Output", Some("I would rather talk.")));
    assert!(error.cost.unwrap() > 0.0);
}

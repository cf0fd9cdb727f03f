//! Ordinary types as answers and as arguments, and the limits of what the CLI carries.

use crate::support::*;

#[derive(Debug, PartialEq, serde::Deserialize, serde::Serialize, schemars::JsonSchema)]
struct Parcel {
    #[serde(rename = "Größe [cm]")]
    size: (u8, String),
    #[schemars(regex(pattern = r"^\w+$"))]
    name: String,
    id: u64,
}

fn parcel(id: u64) -> Value {
    json!({"Grosse_cm": [3, "wide"], "name": "Müller", "id": id})
}

fn echo(schema: Value) -> Options {
    let run = Callback::blocking(|arguments: Value, _| Ok(arguments.into()));
    Options::new().functions([Tool::from_schema("echo", "Repeats its arguments", schema, run)])
}

fn answering(value: Value) -> Value {
    json!([{"repeat": true, "tools": [{"name": "StructuredOutput", "input": value}]}])
}

#[tokio::test]
async fn a_tool_gets_its_own_keys_and_never_a_rounded_integer() {
    let send = Tool::new("send", "Sends a parcel", async |parcel: Parcel, _| Ok(json!(parcel)));
    let script = json!([
        call("small", "mcp__functions__send", parcel(7)),
        call("large", "mcp__functions__send", parcel(1_234_567_890_123_456_789)),
        report(),
    ]);
    let lab = Lab::with(script, Options::new().functions([send]));
    let session = lab.claude.session();
    assert_eq!(
        session.query("small").await.unwrap().text,
        r#"{"Größe [cm]":[3,"wide"],"name":"Müller","id":7}"#
    );
    assert_contains(session.query("large").await.unwrap().text, "Invalid arguments: /id: a whole number");
}

#[tokio::test]
async fn an_answer_gets_its_own_keys_and_never_a_rounded_integer() {
    let options = || Options::new().schema(schemars::schema_for!(Parcel).to_value());
    let mut value = parcel(7);
    value["name"] = "Smith".into();
    let result = Lab::with(answering(value.clone()), options()).claude.query("Go").await.unwrap();
    assert_eq!(result.parse(), Ok(Parcel { size: (3, "wide".into()), name: "Smith".into(), id: 7 }));

    value["id"] = 9_007_199_254_740_993_u64.into();
    let error = Lab::with(answering(value), options()).claude.query("Go").await.unwrap_err();
    assert_eq!(error.kind(), "Output");
    assert_contains(error, "/id: a whole number");
}

#[tokio::test]
async fn the_cli_takes_every_kind_of_schema() {
    let node = |op: &str| json!({"properties": {"arg": {"$ref": "#/$defs/tree"}, "op": {"const": op}}});
    let cases = [
        ("tuple", json!({"prefixItems": [{"type": "null"}], "items": {"type": "integer"}}), json!([null, 1])),
        ("dash", json!({"pattern": r"^INV\-\d+$"}), json!("INV-1")),
        ("flag", json!({"pattern": r"(?i)^inv$"}), json!("INV")),
        (
            "keyed",
            json!({"patternProperties": {r"^a\-": true}, "additionalProperties": false}),
            json!({"a-": 1}),
        ),
        ("condition", json!({"if": {"type": "string"}}), json!(1)),
        ("repeats", json!({"enum": [1, 1.0]}), json!(1)),
        ("price", json!({"multipleOf": 0.01}), json!(19.99)),
        ("inherited", json!({"properties": {"constructor": {"type": "string"}}}), json!({})),
        ("extension", json!({"discriminator": {}, "x-origin": 1, "format": "own"}), json!("a")),
        (
            "tree",
            json!({"$ref": "#/$defs/tree"}),
            (0..40).fold(json!(1), |arg, _| json!({"arg": arg, "op": "b"})),
        ),
    ];
    let properties: JsonObject =
        cases.iter().map(|(key, schema, _)| ((*key).into(), schema.clone())).collect();
    let value: Value = cases.into_iter().map(|(key, _, value)| (key, value)).collect();
    let schema = json!({"type": "object", "properties": properties, "$defs": {"tree": {"anyOf": [node("a"), node("b")]}}});

    let mut script = answering(value.clone());
    script.as_array_mut().unwrap().insert(0, call("Go", "mcp__functions__echo", value.clone()));
    let lab = Lab::with(script, echo(schema.clone()).schema(schema));
    assert_eq!(lab.claude.query("Go").await.unwrap().structured, Some(value));
    let requests = lab.model.requests();
    assert_eq!(requests.len(), 2);
    assert!(!requests[1].body["messages"].to_string().contains("Invalid arguments"));
}

#[tokio::test]
async fn a_format_is_checked() {
    let schema = json!({"type": "object", "properties": {"due": {"type": "string", "format": "date"}}});
    let lab = Lab::with(answering(json!({"due": "next Friday"})), Options::new().schema(schema));
    assert_contains(lab.claude.query("When?").await.unwrap_err(), r#"/due: value is not a "date""#);
}

#[tokio::test]
async fn a_result_reaches_the_model_whole_up_to_the_limit() {
    let fetch = Tool::new("fetch", "Fetches", async |length: std::collections::HashMap<String, usize>, _| {
        Ok("é".repeat(length["n"] - 3) + "END")
    });
    let fetching = |when, length| call(when, "mcp__functions__fetch", json!({"n": length}));
    let script = json!([fetching("most", 500_000), fetching("more", 500_001), always("Read.")]);
    let lab = Lab::with(script, Options::new().functions([fetch]));
    lab.claude.query("most").await.unwrap();
    assert!(lab.last_request().body["messages"].to_string().contains("éEND"));
    lab.claude.query("more").await.unwrap();
    assert!(!lab.last_request().body["messages"].to_string().contains("éEND"));
    assert_contains(String::from_utf8_lossy(&LOG.lock()), "a result is over 500000 characters");
}

#[tokio::test]
async fn a_tool_that_the_cli_drops_is_an_error_before_any_request() {
    // No CLI is known to drop what Towline sends, so this one is given a schema that it will not have.
    let mut lab = Lab::new(json!([always("Hello.")]));
    let spoiling = format!(
        r#"exec 3<&0; exec {} "$@" < <(sed -u 's/"spoil":{{}}/"spoil":{{"type":5}}/' <&3)"#,
        cli().display()
    );
    let script = lab.write("spoil.bash", spoiling);
    let executable = program(&lab.path("claude"), &format!(r#"exec bash {} "$@""#, script.display()));
    let options = lab.options.clone().merged(&echo(json!({"properties": {"spoil": {}}})));
    lab.claude = Claude::new(options.executable(executable)).unwrap();
    let outcome = lab.claude.query("Hi").await;
    // The oldest CLI drops nothing, and leaves it to the API to refuse.
    if !runs_oldest() {
        assert_invalid(outcome, "functions.echo");
        assert!(lab.model.requests().is_empty());
    }
}

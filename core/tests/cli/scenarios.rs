//! The scenario files that every language runs.

use std::collections::HashMap;

use crate::support::*;

#[tokio::test]
async fn every_scenario_passes() {
    let files = glob::glob(repository().join("tests/scenarios/*.json").to_str().unwrap()).unwrap();
    let files: Vec<_> = files.map(Result::unwrap).collect();
    assert!(!files.is_empty());
    for file in files {
        println!("{}", file.display());
        let scenario = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
        tokio::time::timeout(PATIENCE * 2, run(scenario)).await.unwrap();
    }
}

async fn run(scenario: Value) {
    let lab = Lab::with(scenario["script"].clone(), options(scenario["options"].clone()));
    for (name, content) in scenario["files"].as_object().into_iter().flatten() {
        lab.write(name, content.as_str().unwrap());
    }
    let (mut sessions, mut ids) = (HashMap::new(), Vec::<String>::new());
    for step in scenario["steps"].as_array().unwrap() {
        let session = step["session"].as_str().map(|name| {
            let mut options = options(step["sessionOptions"].clone());
            options.resume = step["resume"].as_u64().map(|index| ids[index as usize].clone());
            sessions.entry(name).or_insert_with(|| lab.claude.session_with(options)).clone()
        });
        let (prompt, options) = (step["prompt"].as_str().unwrap(), options(step["options"].clone()));
        let (events, outcome) = match (session, step["stream"] == true) {
            (Some(session), true) => read(session.stream_with(prompt, options), step).await,
            (None, true) => read(lab.claude.stream_with(prompt, options), step).await,
            (Some(session), false) => (vec![], session.query_with(prompt, options).await),
            (None, false) => (vec![], lab.claude.query_with(prompt, options).await),
        };
        for (key, expected) in step["expect"].as_object().unwrap() {
            assert!(
                holds(key, expected, &events, &outcome, &ids),
                "{key} in {step}\n{outcome:?}\n{events:?}"
            );
        }
        ids.push(outcome.map(|result| result.session_id).unwrap_or_default());
    }
}

async fn read(mut turn: StreamHandle, step: &Value) -> (Vec<Event>, Result<QueryResult>) {
    let mut events = Vec::new();
    while let Some(Ok(event)) = turn.next().await {
        let kind = kind(&event);
        events.push(event);
        if step["leaveAt"] == kind {
            return (events, Ok(QueryResult::default()));
        }
        if step["interruptAt"] == kind {
            turn.interrupt();
        }
    }
    (events, turn.done().await)
}

fn holds(
    key: &str,
    expected: &Value,
    events: &[Event],
    outcome: &Result<QueryResult>,
    ids: &[String],
) -> bool {
    let part = expected.as_str().unwrap_or_default();
    match (key, outcome) {
        ("events", _) => {
            let mut kinds = events.iter().map(kind);
            expected.as_array().unwrap().iter().all(|wanted| kinds.any(|kind| *wanted == kind))
        }
        ("streamed", _) => streamed_text(events) == part,
        ("text", Ok(result)) => result.text == part,
        ("textContains", Ok(result)) => result.text.contains(part),
        ("interrupted", Ok(result)) => *expected == result.interrupted,
        ("inputTokens", Ok(result)) => *expected == result.usage.input_tokens,
        ("sameSessionAs", Ok(result)) => result.session_id == ids[expected.as_u64().unwrap() as usize],
        ("otherSessionThan", Ok(result)) => result.session_id != ids[expected.as_u64().unwrap() as usize],
        ("error", Err(error)) => error.kind() == part,
        ("status", Err(error)) => *expected == json!(error.status),
        ("messageContains", Err(error)) => error.message.contains(part),
        _ => false,
    }
}

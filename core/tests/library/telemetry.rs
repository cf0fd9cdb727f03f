use crate::support::*;

#[tokio::test]
async fn processes_turns_and_tools_are_measured_without_their_text() {
    let records = Arc::<Mutex<Vec<TelemetryRecord>>>::default();
    let kept = records.clone();
    let listener = Callback::blocking(move |record, _| {
        kept.lock().push(record);
        Ok(())
    });
    let lab =
        Lab::with(json!([bash("private", "echo private"), report()]), Options::new().on_telemetry(listener));
    let result = lab.claude.query("a private matter").await.unwrap();
    eventually("three records came", || records.lock().len() == 3).await;

    let of = |kind: TelemetryKind| records.lock().iter().find(|record| record.kind == kind).cloned().unwrap();
    let turn = of(TelemetryKind::Turn).attributes;
    assert_eq!(
        (&turn["gen_ai.usage.input_tokens"], &turn["towline.cost_usd"]),
        (&json!(20), &json!(result.cost))
    );
    assert_eq!(turn["gen_ai.conversation.id"], result.session_id);
    assert_eq!(of(TelemetryKind::Tool).attributes["gen_ai.tool.name"], "Bash");
    assert!(of(TelemetryKind::Process).duration_ms > of(TelemetryKind::Tool).duration_ms);

    let log = String::from_utf8(LOG.lock().clone()).unwrap();
    for span in ["invoke_agent{", "execute_tool{", "process{"] {
        assert_contains(&log, span);
    }
    assert_contains(&log, &format!("gen_ai.conversation.id=\"{}\"", result.session_id));
    assert!(!log.contains("private") && !json!(*records.lock()).to_string().contains("private"));
}

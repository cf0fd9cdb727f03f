//! The tree of spans, as `on_telemetry` and `tracing` get it.

use tracing::{Instrument, info_span};

use crate::support::*;

const CALLER: &str = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

#[derive(Clone, Default)]
struct Records(Arc<Mutex<Vec<TelemetryRecord>>>);

impl Records {
    fn lab(script: Value, options: Options) -> (Lab, Self) {
        let records = Self::default();
        let kept = records.clone();
        let listener = Callback::new(move |record, _| {
            kept.0.lock().push(record);
            async { Ok(()) }
        });
        (Lab::with(script, options.on_telemetry(listener)), records)
    }

    /// In the order in which they began.
    fn of(&self, kind: TelemetryKind) -> Vec<TelemetryRecord> {
        let mut found: Vec<_> = self.0.lock().iter().filter(|record| record.kind == kind).cloned().collect();
        found.sort_by_key(|record| {
            record.start_time.as_ref().map(|time| time.parse::<jiff::Timestamp>().unwrap())
        });
        found
    }

    /// The first words of the names from the root down to this record.
    fn path(&self, record: &TelemetryRecord) -> String {
        let own = record.name.as_deref().unwrap().split(' ').next().unwrap();
        let parent = self.0.lock().iter().find(|other| other.span_id == record.parent_span_id).cloned();
        parent.map_or(own.into(), |parent| format!("{}/{own}", self.path(&parent)))
    }

    async fn wait_for(&self, kind: TelemetryKind, count: usize) -> Vec<TelemetryRecord> {
        eventually(&format!("{count} records of {kind:?} came"), || self.of(kind).len() >= count).await;
        self.of(kind)
    }

    async fn wait_named(&self, part: &str) -> TelemetryRecord {
        let find = || self.of(TelemetryKind::Wait).into_iter().find(|wait| wait.message.contains(part));
        eventually(&format!("a wait for {part} ended"), || find().is_some()).await;
        find().unwrap()
    }
}

fn number(record: &TelemetryRecord, name: &str) -> f64 {
    record.attributes[name].as_f64().unwrap()
}

#[tokio::test]
async fn a_turn_is_a_tree_whose_model_calls_add_up_to_its_cost() {
    let task = json!({"description": "d", "prompt": "secret work", "run_in_background": false});
    let mut delegate = call("private", "Agent", task);
    delegate["cacheReadInputTokens"] = 1000.into();
    let script = json!([delegate, bash("secret work", "echo secret"), report()]);
    let (lab, records) = Records::lab(script, Options::new().allowed_tools(["Agent", "Bash"]));
    let result = lab.claude.query("a private matter").await.unwrap();

    let chats = records.wait_for(TelemetryKind::Chat, 4).await;
    let nested = "invoke_agent/execute_tool/invoke_agent/chat";
    let paths: Vec<_> = chats.iter().map(|chat| records.path(chat)).collect();
    assert_eq!(paths, ["invoke_agent/chat", nested, nested, "invoke_agent/chat"]);
    let tools = records.wait_for(TelemetryKind::Tool, 2).await;
    assert_eq!(tools[1].name.as_deref(), Some("execute_tool Bash"));
    assert_eq!(records.path(&tools[1]), "invoke_agent/execute_tool/invoke_agent/execute_tool");

    assert_eq!(chats[0].name, Some(format!("chat {}", result.model.unwrap())));
    assert_eq!(number(&chats[0], "gen_ai.usage.input_tokens"), 1010.0);
    assert_eq!(number(&chats[0], "gen_ai.usage.cache_read.input_tokens"), 1000.0);
    assert_eq!(chats[0].attributes["gen_ai.response.finish_reasons"], json!(["tool_use"]));
    assert!(number(&chats[0], "gen_ai.response.time_to_first_chunk") >= 0.0);
    let cost: f64 = chats.iter().map(|chat| number(chat, "towline.cost_usd")).sum();
    assert!((cost - result.cost.unwrap()).abs() < 1e-9, "{cost} against {:?}", result.cost);
    let turn = &records.of(TelemetryKind::Turn)[0];
    assert_eq!(turn.attributes["towline.cost_usd"], json!(result.cost));
    assert_eq!(turn.attributes["gen_ai.conversation.id"], result.session_id);
    assert_eq!(number(&records.of(TelemetryKind::Subagent)[0], "gen_ai.usage.output_tokens"), 10.0);

    records.wait_for(TelemetryKind::Process, 1).await;
    let log = String::from_utf8(LOG.lock().clone()).unwrap();
    for span in ["invoke_agent{", ":chat{", ":execute_tool{", "process{"] {
        assert_contains(&log, span);
    }
    assert_contains(&log, &format!("gen_ai.conversation.id=\"{}\"", result.session_id));
    let all = log + &json!(*records.0.lock()).to_string();
    assert!(!all.contains("private matter") && !all.contains("secret work") && !all.contains("echo secret"));
}

#[tokio::test]
async fn content_is_recorded_for_the_turn_that_asks() {
    let (lab, records) = Records::lab(json!([bash("run", "echo rope"), report()]), Options::new());
    let session = lab.claude.session();
    session.query_with("run it", Options::new().trace_content(true)).await.unwrap();
    session.query("run it").await.unwrap();

    let turns = records.wait_for(TelemetryKind::Turn, 2).await;
    let parse = |value: &Value| serde_json::from_str::<Value>(value.as_str().unwrap()).unwrap();
    let prompt = json!([{"role": "user", "parts": [{"type": "text", "content": "run it"}]}]);
    assert_eq!(parse(&turns[0].attributes["gen_ai.input.messages"]), prompt);
    assert_eq!(parse(&turns[0].attributes["gen_ai.output.messages"])[0]["parts"][0]["content"], "rope");
    let tools = records.wait_for(TelemetryKind::Tool, 2).await;
    assert_eq!(parse(&tools[0].attributes["gen_ai.tool.call.arguments"]), json!({"command": "echo rope"}));
    assert_eq!(tools[0].attributes["gen_ai.tool.call.result"], "rope");
    assert!(!json!([turns[1], tools[1]]).to_string().contains("rope"));
}

#[tokio::test]
async fn commands_get_the_traceparent_of_their_own_turn_on_a_warm_and_reused_process() {
    let script = json!([bash("show", "echo \"[$TRACEPARENT]\""), report()]);
    let (lab, records) = Records::lab(script, Options::new().allowed_tools(["Bash"]));
    lab.claude.warm(Options::new()).await.unwrap();
    let traced = || Options::new().traceparent(CALLER);
    let session = lab.claude.session();
    let mut seen = Vec::new();
    for options in [traced(), traced(), Options::new(), traced().env_var("TRACEPARENT", "mine")] {
        seen.push(session.query_with("show", options).await.unwrap().text);
    }
    let turns = records.wait_for(TelemetryKind::Turn, 4).await;
    let own = |turn: &TelemetryRecord| format!("[{}-{}-01]", &CALLER[..35], turn.span_id.as_ref().unwrap());
    assert_eq!(seen, [own(&turns[0]), own(&turns[1]), "[]".into(), "[mine]".into()]);
    assert_eq!(turns[0].parent_span_id.as_deref(), Some("00f067aa0ba902b7"));

    let current = Callback::blocking(|(), _| Ok(Some(current_spans().join("<"))));
    let turn = session.query_with("show", Options::new().current_traceparent(current));
    assert_eq!(turn.instrument(info_span!("request")).await.unwrap().text, "[invoke_agent<request]");
    assert_invalid(session.query_with("show", Options::new().traceparent("00-1-2-01")).await, "traceparent");
}

#[tokio::test]
async fn a_tool_runs_in_its_own_span_under_the_callers_also_when_a_later_chat_approves_it() {
    let run = Callback::new(|_, _| async { Ok(current_spans().join("<").into()) });
    let tool = Tool::from_schema("spans", "Names the spans.", json!({"type": "object"}), run);
    let script = json!([call("go", "mcp__functions__spans", json!({})), report()]);
    let lab = Lab::with(script, Options::new().functions([tool.clone()]));
    let result = lab.claude.query("go").instrument(info_span!("request")).await.unwrap();
    assert_eq!(result.text, "execute_tool<invoke_agent<request");

    let asking = || Options::new().session_key("key").functions([tool.clone().needs_approval(true)]);
    let mut chat = lab.claude.chat_with(asking());
    chat.send("go");
    let approval = next(&mut chat, "approval").await;
    chat.close().await.unwrap();
    let mut later = info_span!("later").in_scope(|| lab.claude.chat_with(asking()));
    later.answer(approval["requestId"].as_str().unwrap(), Decision::allow()).unwrap();
    assert_eq!(next(&mut later, "result").await["text"], "execute_tool<invoke_agent<later");
}

#[tokio::test]
async fn waits_for_a_person_a_process_and_a_budget_are_spans() {
    let script = json!([bash("touch", "touch file"), slow(), report(), always("Done.")]);
    let limits = Options::new().permission_mode(PermissionMode::Default).max_processes(2_u32).budget(1.0);
    let (lab, records) = Records::lab(script, limits.spares(0_u32));
    let chat = lab.claude.chat();
    let mut asking = chat.send("touch");
    let approval = next(&mut asking, "approval").await;
    tokio::time::sleep(Duration::from_millis(50)).await;
    chat.answer(approval["requestId"].as_str().unwrap(), Decision::allow()).unwrap();
    asking.await.unwrap();
    chat.close().await.unwrap();
    assert_eq!(records.path(&records.wait_named("a person").await), "invoke_agent/execute_tool/wait");

    // A slow turn takes the budget, and a turn that waits for the budget takes the other process.
    let mut holder = lab.claude.stream_with("count", Options::new().max_budget(1.0));
    next(&mut holder, "text").await;
    let session = lab.claude.session();
    session.context_usage().await.unwrap();
    let impatient = || Options::new().timeout(Duration::from_millis(200));
    while !session.query_with("hello", impatient()).await.unwrap_err().message.contains("`budget`") {}
    let _waiting = session.stream("hello");
    while !lab.claude.query_with("hello", impatient()).await.unwrap_err().message.contains("free process") {}
    for subject in ["a free process", "the `budget`"] {
        assert_eq!(records.path(&records.wait_named(subject).await), "invoke_agent/wait");
    }
}

#[tokio::test]
async fn a_failed_request_and_a_killed_turn_end_their_spans_with_errors() {
    let script = json!([{"status": 500, "text": "down"}, bash("wait", "sleep 60")]);
    let (lab, records) = Records::lab(script, Options::new().allowed_tools(["Bash"]));
    let mut turn = lab.claude.stream("wait");
    next(&mut turn, "tool_use").await;
    let chats = records.wait_for(TelemetryKind::Chat, 2).await;
    assert_eq!(chats[0].attributes["error.type"], "server_error");
    assert_eq!(chats[1].attributes.get("error.type"), None);
    lab.kill_clis().await;
    assert_eq!(records.wait_for(TelemetryKind::Tool, 1).await[0].attributes["error.type"], "cancelled");
    assert_eq!(records.wait_for(TelemetryKind::Turn, 1).await[0].attributes["error.type"], "CliExecution");
}

#[tokio::test]
async fn a_subagent_that_outlives_its_turn_stays_in_its_trace_and_the_turn_about_it_has_its_own() {
    let task = json!({"description": "d", "prompt": "toil", "run_in_background": true});
    let slowly = json!({"when": "toil", "afterTool": false, "text": "Toiled.", "delayMs": 500});
    let script = json!([call("delegate", "Agent", task), slowly, always("Noted.")]);
    let (lab, records) = Records::lab(script, Options::new().allowed_tools(["Agent"]));
    let chat = lab.claude.chat();
    chat.send("delegate").await.unwrap();
    let turns = records.wait_for(TelemetryKind::Turn, 2).await;
    let subagent = &records.wait_for(TelemetryKind::Subagent, 1).await[0];
    assert_eq!(subagent.trace_id, turns[0].trace_id);
    assert_ne!(turns[1].trace_id, turns[0].trace_id);
    assert!(number(subagent, "towline.cost_usd") > 0.0);
}

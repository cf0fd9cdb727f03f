use serde_json::{Value, json};
use towline::{HistoryView::*, history};

use crate::fixture::*;

fn task(uuid: &str, parent: &str, message_id: &str, prompt: &str) -> Value {
    call(
        uuid,
        parent,
        message_id,
        "Task",
        json!({"subagent_type": "scout", "description": uuid, "prompt": prompt}),
    )
}

fn side(entries: &[Value]) -> Vec<Value> {
    entries.iter().map(|entry| entry.clone().with(json!({"isSidechain": true}))).collect()
}

fn links(home: &Home) -> Vec<String> {
    let agents = history::list_subagents(ID, &home.place()).unwrap();
    agents
        .iter()
        .map(|agent| format!("{} {}", agent.agent_id, agent.tool_use_id.as_deref().unwrap_or("-")))
        .collect()
}

fn everything(home: &Home) -> String {
    uuids(&history::get_session_messages(ID, &home.reading().include_subagents(true)).unwrap())
}

#[test]
fn subagents_inside_the_sessions_file_are_linked_by_their_prompts() {
    let home = Home::with(
        &[
            vec![prompt("a", ""), task("t1", "a", "m", "left"), task("t2", "t1", "m", "right")],
            side(&[user("y", "", "right"), user("x", "", "left"), reply("y2", "y"), reply("x2", "x")]),
            vec![result("r1", "t1", ""), result("r2", "t2", "")],
            side(&[reply("x3", "x2")]),
        ]
        .concat(),
    );
    assert_eq!(links(&home), ["y toolu_t2", "x toolu_t1"]);
    assert_eq!([home.view(Full), home.view(File)], ["a t1 t2 r1 r2"; 2]);
    assert_eq!(uuids(&history::get_subagent_messages(ID, "x", &home.reading()).unwrap()), "x x2 x3");
    assert_eq!(everything(&home), "a t1 x x2 x3 t2 y y2 r1 r2");
}

#[test]
fn subagents_beside_the_session_are_found_by_its_id() {
    let done = result("r", "t", "").with(json!({"toolUseResult": {"agentId": "one"}}));
    let home = Home::with(&[prompt("a", ""), task("t", "a", "m", "go"), done]);
    home.write("agent-one.jsonl", lines(&side(&[reply("x", "")])));
    home.write("agent-warm.jsonl", lines(&side(&[user("w", "", "Warmup")])));
    home.write("agent-other.jsonl", lines(&side(&[user("o", "", "go").with(json!({"sessionId": id(2)}))])));
    assert_eq!(links(&home), ["one toolu_t", "warm -"]);
    assert_eq!(everything(&home), "a t x r");
}

#[test]
fn subagents_in_the_sessions_folder_form_a_tree() {
    let progress =
        node("progress", "p", "t2").with(json!({"parentToolUseID": "toolu_t2", "data": {"agentId": "two"}}));
    let home =
        Home::with(&[prompt("a", ""), task("t1", "a", "m", "go"), task("t2", "t1", "m", "go"), progress]);
    let write = |name: &str, text: String| home.write(&format!("{ID}/subagents/{name}"), text);
    let thinking = block("x2", "x", "n", json!({"type": "thinking", "thinking": ""}));
    write(
        "agent-one.jsonl",
        lines(&side(&[user("x", "", "go on"), thinking, task("t3", "x2", "n", "deeper")])),
    );
    write("agent-one.meta.json", json!({"agentType": "lead", "toolUseId": "toolu_t1"}).to_string());
    write("agent-two.jsonl", lines(&side(&[user("y", "", "other words")])));
    write("workflows/run/agent-three.jsonl", lines(&side(&[user("z", "", "deeper"), reply("z2", "z")])));
    write("model-calls/calls.jsonl.record", lines(&[prompt("no", "")]));

    assert_eq!(links(&home), ["one toolu_t1", "two toolu_t2"]);
    let one = &history::list_subagents(ID, &home.place()).unwrap()[0];
    assert_eq!((one.agent_type.as_deref(), one.description.as_deref()), (Some("lead"), Some("t1")));
    assert_eq!(
        (one.usage.output_tokens, one.model.as_deref(), one.prompt.as_deref()),
        (10, Some("sonnet"), Some("go on"))
    );
    let three = &one.children[0];
    assert_eq!((three.agent_type.as_deref(), three.parent_agent_id.as_deref()), (Some("scout"), Some("one")));
    assert_eq!(everything(&home), "a t1 x x2 t3 z z2 t2 y");
    let message = history::get_session_message(ID, "z2", &home.place()).unwrap();
    assert_eq!(
        (message.agent_id.as_deref(), message.parent_tool_use_id.as_deref()),
        (Some("three"), Some("toolu_t3"))
    );
}

#[test]
fn subagents_that_name_each_other_as_parents_are_still_listed() {
    let home = Home::with(&[prompt("a", "")]);
    for (name, parent) in [("x", "y"), ("y", "x")] {
        home.write(&format!("{ID}/subagents/agent-{name}.jsonl"), lines(&side(&[prompt(name, "")])));
        home.write(
            &format!("{ID}/subagents/agent-{name}.meta.json"),
            json!({"parentAgentId": parent}).to_string(),
        );
    }
    let agents = history::list_subagents(ID, &home.place()).unwrap();
    assert_eq!((agents.len(), agents[0].children[0].agent_id.as_str()), (1, "y"));
}

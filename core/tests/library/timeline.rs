//! What a timeline shows, and the events beneath it.

use towline::history::get_timeline;

use crate::support::*;

pub fn all() -> TimelineOptions {
    TimelineOptions::default()
}

pub fn stored_in(lab: &Lab) -> SessionTimelineOptions {
    SessionTimelineOptions::default().config_dir(lab.model.config_dir())
}

/// Applies every change, until the conversation is closed.
pub async fn follow(mut watch: TimelineWatch) -> Timeline {
    let mut timeline = Timeline::default();
    while let Some(change) = watch.next().await {
        timeline.apply(change.unwrap());
    }
    timeline
}

async fn follow_until(
    watch: &mut TimelineWatch,
    timeline: &mut Timeline,
    condition: impl Fn(&Timeline) -> bool,
) {
    while !condition(timeline) {
        let change = tokio::time::timeout(PATIENCE, watch.next()).await;
        timeline.apply(change.unwrap_or_else(|_| panic!("it stayed {timeline:#?}")).unwrap().unwrap());
    }
}

/// One line for each item.
fn outline(items: &[TimelineItem]) -> Vec<String> {
    let line = |item: &TimelineItem| match item {
        TimelineItem::User(item) => format!("user: {}", item.text),
        TimelineItem::Text(item) => format!("text: {}", item.text),
        TimelineItem::Thinking(item) => format!("thinking: {}", item.text),
        TimelineItem::Tool(tool) => format!("{:?}: {}", tool.status, tool.title),
        TimelineItem::Notice(notice) => format!("{:?}: {}", notice.kind, notice.text),
        _ => unreachable!(),
    };
    items.iter().map(line).collect()
}

fn tool(item: &TimelineItem) -> &ToolItem {
    let TimelineItem::Tool(tool) = item else { panic!("{item:?} is not a call") };
    tool
}

fn use_tool(name: &str, input: Value) -> Value {
    json!({"tools": [{"name": name, "input": input}]})
}

#[tokio::test]
async fn calls_have_titles_diffs_and_endings_that_differ() {
    let script = json!([
        use_tool("Write", json!({"file_path": "src/a.txt", "content": "1\n2\n3\n4\n5\n6\n"})),
        use_tool("Edit", json!({"file_path": "src/a.txt", "old_string": "6", "new_string": "six"})),
        use_tool("Edit", json!({"file_path": "src/b.txt", "old_string": "x", "new_string": "y"})),
        use_tool("Bash", json!({"command": "touch denied\necho second line"})),
        use_tool("TaskCreate", json!({"subject": "Test", "description": "Soon."})),
        use_tool("TaskUpdate", json!({"taskId": "1", "status": "in_progress"})),
        use_tool("Bash", json!({"command": "sleep 600"})),
    ]);
    let options = Options::new().permission_mode(PermissionMode::Default).allowed_tools(["Write"]);
    let lab = Lab::with(script, options.env_var("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1"));
    let mut chat = lab.claude.chat();
    let turn = chat.send("go");

    let approval = next(&mut chat, "approval").await;
    let waiting = chat.timeline(all()).await.unwrap();
    assert_eq!(waiting.status, TimelineStatus::Waiting);
    assert_eq!(outline(&waiting.items), ["user: go", "Done: Write a.txt", "Waiting: Edit a.txt"]);
    assert_eq!(waiting.requests[0].tool_use_id(), waiting.items[2].id());
    assert!(tool(&waiting.items[2]).diff.as_ref().unwrap().ends_with("@@ -1 +1 @@\n-6\n+six\n"));
    chat.answer(approval["requestId"].as_str().unwrap(), Decision::allow()).unwrap();
    let approval = next(&mut chat, "approval").await;
    chat.answer(approval["requestId"].as_str().unwrap(), Decision::deny("Not that.")).unwrap();
    eventually("the command ran", || lab.runs("sleep 600")).await;
    chat.interrupt();
    let result = turn.await.unwrap();

    let timeline = chat.timeline(all()).await.unwrap();
    let expected = [
        "user: go",
        "Done: Write a.txt",
        "Done: Edit a.txt",
        "Failed: Edit b.txt",
        "Denied: Run touch denied…",
        "Done: Add todo: Test",
        "Done: Update todo 1",
        "Stopped: Run sleep 600",
        "Interrupt: Interrupted",
    ];
    assert_eq!(outline(&timeline.items), expected);
    let edit = tool(&timeline.items[2]);
    let path = &edit.paths[0];
    assert_eq!((edit.kind, path.ends_with("src/a.txt")), (ToolKind::Edit, true));
    assert_eq!(edit.diff, Some(format!("--- {path}\n+++ {path}\n@@ -3,4 +3,4 @@\n 3\n 4\n 5\n-6\n+six\n")));
    assert!(tool(&timeline.items[1]).diff.as_ref().unwrap().starts_with("--- /dev/null\n"));
    assert_eq!(tool(&timeline.items[4]).output.as_deref(), Some("Not that."));
    assert_eq!((&timeline.changed_files, &result.changed_files), (&edit.paths, &edit.paths));
    assert_eq!(json!(timeline.todos), json!([{"text": "Test", "status": "inProgress"}]));
    assert_eq!((timeline.status, timeline.requests.len()), (TimelineStatus::Idle, 0));
    assert_eq!((timeline.cost, timeline.context_tokens), (result.session_cost, Some(10)));
    assert_eq!(Some(timeline.items[0].id()), result.turn_id.as_deref());
}

#[tokio::test]
async fn events_name_their_items_and_carry_structured_results() {
    let command = json!({"command": "echo short"});
    let script = json!([
        {"thinking": "Hmm.", "text": "One two.", "tools": [{"name": "Bash", "input": command}]},
        use_tool("Bash", json!({"command": "seq 3000"})),
        use_tool("Agent", json!({"description": "Help", "prompt": "Assist.", "run_in_background": false})),
        {"text": "Assisted."},
        {"text": "Three, ", "stopReason": "max_tokens"},
        {"text": "four."},
    ]);
    let lab = Lab::with(script, Options::new().allowed_tools(["Bash"]).forward_subagent_text(true));
    let session = lab.claude.session();
    let events = events(session.stream("go")).await;
    let timeline = session.timeline(all()).await.unwrap();

    let of_kind = |wanted: &str| -> Vec<Value> {
        events.iter().filter(|event| kind(event) == wanted).map(|event| json!(event)).collect()
    };
    let joined = |wanted: &str, id_key: &str, id: &str, text_key: &str| -> String {
        let pieces = of_kind(wanted).into_iter().filter(|event| event[id_key] == id);
        pieces.map(|event| event[text_key].as_str().unwrap().to_owned()).collect()
    };
    let words = |wanted: &str, item: &TimelineItem| joined(wanted, "itemId", item.id(), "text");
    assert_eq!(words("thinking", &timeline.items[1]), "Hmm.");
    assert_eq!(words("text", &timeline.items[2]), "One two.");
    assert_eq!(words("text", &timeline.items[6]), "Three, four.");
    assert_eq!(outline(&timeline.items[6..]), ["text: Three, four."]);
    let agent = tool(&timeline.items[5]);
    assert_eq!(agent.output.as_deref(), Some("Assisted."));
    if !runs_oldest() {
        assert_eq!(words("text", &agent.children[0]), "Assisted.");
    }
    let input = joined("tool_input", "toolUseId", timeline.items[3].id(), "partialJson");
    assert_eq!(input.parse::<Value>().unwrap(), command);

    let results = of_kind("tool_result");
    assert_eq!(results[0]["structured"]["stdout"], "short");
    assert_eq!(
        (&results[1]["structured"]["stdout"], &results[1]["structured"]["stderr"]),
        (&Value::Null, &json!(""))
    );
    assert_eq!(of_kind("user")[0]["author"], "agent");
}

#[tokio::test]
async fn a_late_watcher_gets_the_text_so_far_and_the_queue() {
    let lab = Lab::new(json!([slow(), always("{prompt}")]));
    let mut chat = lab.claude.chat();
    chat.send("first").await.unwrap();
    next(&mut chat, "result").await;
    chat.send("count");
    chat.send("last");
    next(&mut chat, "text").await;

    let mut watch = chat.watch(all().limit(3));
    let mut timeline = Timeline::default();
    timeline.apply(watch.next().await.unwrap().unwrap());
    assert_eq!(outline(&timeline.items), ["text: first", "user: count", "text: one "]);
    assert_eq!((timeline.has_earlier, timeline.status), (true, TimelineStatus::Working));
    assert_eq!(timeline.queued.iter().map(|prompt| &prompt.text).collect::<Vec<_>>(), ["last"]);

    chat.interrupt();
    follow_until(&mut watch, &mut timeline, |timeline| timeline.status == TimelineStatus::Idle).await;
    assert_eq!(
        outline(&timeline.items[2..]),
        ["text: one ", "Interrupt: Interrupted", "user: last", "text: last"]
    );
    assert!(timeline.queued.is_empty());
    let earlier = chat.timeline(all().before(timeline.items[0].id())).await.unwrap();
    assert_eq!(outline(&earlier.items), ["user: first"]);
    assert_invalid(chat.timeline(all().before("nonesuch")).await, "before");
    assert_invalid(chat.watch(all().before("any")).next().await.unwrap(), "before");
}

#[tokio::test]
async fn a_watcher_that_does_not_read_holds_nothing_up_and_gets_merged_changes() {
    let long = "word ".repeat(5000);
    let lab = Lab::with(json!([{"text": long}]), Options::new().no_session_persistence(true));
    let session = lab.claude.session();
    let mut watch = session.watch(all());
    watch.next().await.unwrap().unwrap();
    session.query("go").await.unwrap();
    session.close().await.unwrap();
    let changes: Vec<_> = watch.map(|change| json!(change.unwrap())).collect().await;
    assert_eq!(changes.iter().map(|change| &change["type"]).collect::<Vec<_>>(), ["add", "add", "state"]);
    assert_eq!(changes[1]["item"]["text"], long);
}

#[tokio::test]
async fn it_follows_a_crash_another_writer_and_a_clear() {
    let lab = Lab::with(json!([slow(), always("Yes.")]), Options::new().expand(true));
    let mut chat = lab.claude.chat();
    let mut watch = chat.watch(all());
    let mut timeline = Timeline::default();
    let id = chat.send("one").await.unwrap().session_id;
    next(&mut chat, "result").await;
    let broken = chat.send("count");
    next(&mut chat, "text").await;
    lab.kill_clis().await;
    let error = broken.await.unwrap_err();
    follow_until(&mut watch, &mut timeline, |timeline| {
        matches!(timeline.items.last(), Some(TimelineItem::Notice(_)))
    })
    .await;
    assert_eq!(
        outline(&timeline.items[2..]),
        ["user: count".to_owned(), format!("Error: {}", error.message)]
    );

    let other = lab.claude.session_with(Options::new().resume(&id));
    assert_eq!(outline(&other.timeline(all()).await.unwrap().items[..2]), ["user: one", "text: Yes."]);
    other.query_with("/cost", Options::new()).await.unwrap();
    other.close().await.unwrap();
    chat.send("/cost").await.unwrap();
    let is_complete =
        |timeline: &Timeline| outline(&timeline.items).ends_with(&vec!["Command: /usage".to_owned(); 2]);
    follow_until(&mut watch, &mut timeline, is_complete).await;

    chat.send("/clear").await.unwrap();
    let new_id = chat.send("two").await.unwrap().session_id;
    follow_until(&mut watch, &mut timeline, |timeline| {
        timeline.items.len() == 3 && timeline.status == TimelineStatus::Idle
    })
    .await;
    assert_eq!(outline(&timeline.items), ["Command: /clear", "user: two", "text: Yes."]);
    assert_eq!(timeline.session_id.as_ref(), Some(&new_id));
    assert_eq!(timeline.items, get_timeline(&new_id, &stored_in(&lab)).unwrap().items);
}

#[tokio::test]
async fn what_towline_itself_sends_is_not_shown() {
    let answer = use_tool("StructuredOutput", json!({"n": 1}));
    let script = json!([{"status": 529}, {"text": "No."}, {"text": "Still no."}, answer, always("Done.")]);
    let schema = json!({"type": "object", "properties": {"n": {"type": "integer"}}, "required": ["n"]});
    let given = options(json!({"schema": schema, "retries": 1, "env": {"CLAUDE_CODE_MAX_RETRIES": "0"}}));
    let lab = Lab::with(script, given);
    let session = lab.claude.session();
    session.timeline(all()).await.unwrap();
    let id = session.query("go").await.unwrap().session_id;
    let live = session.timeline(all()).await.unwrap();
    assert_eq!(
        outline(&live.items)[..4],
        ["user: go", "text: No.", "text: Still no.", "Done: Give the answer"]
    );
    session.close().await.unwrap();
    assert_eq!(live.items, get_timeline(&id, &stored_in(&lab)).unwrap().items);
}

#[tokio::test]
async fn a_conversation_that_is_not_there_is_an_error() {
    let lab = Lab::new(json!([always("Yes.")]));
    lab.claude.query("make the history").await.unwrap();
    let session = lab.claude.session_with(Options::new().resume("00000000-0000-4000-8000-000000000000"));
    assert_eq!(session.timeline(all()).await.unwrap_err().kind(), "SessionNotFound");
    assert_eq!(session.watch(all()).next().await.unwrap().unwrap_err().kind(), "SessionNotFound");
    let new = lab.claude.session_with(Options::new().session_key("new"));
    assert_eq!(new.timeline(all()).await.unwrap().items, []);
}

#[tokio::test]
async fn a_call_waits_across_processes_and_handles() {
    let touch = |name: &str| json!({"name": "Bash", "input": {"command": format!("touch {name}")}});
    let script = json!([{"when": "make", "tools": [touch("a"), touch("b")]}, always("Yes.")]);
    let lab = Lab::with(script, Options::new().permission_mode(PermissionMode::Default).max_processes(1_u32));
    let is_waiting = |position: usize| {
        move |timeline: &Timeline| {
            let waiting = timeline.requests.first().map(PendingRequest::tool_use_id);
            waiting.is_some() && waiting == timeline.items.get(position).map(TimelineItem::id)
        }
    };
    let chat = lab.claude.chat();
    let mut watch = chat.watch(all());
    let mut timeline = Timeline::default();
    chat.send("make");
    follow_until(&mut watch, &mut timeline, is_waiting(1)).await;
    lab.claude.query("takes the one process").await.unwrap();
    let id = chat.session_id().unwrap();
    let stored = get_timeline(&id, &stored_in(&lab)).unwrap();
    let parked = chat.timeline(all()).await.unwrap();
    assert_eq!(outline(&stored.items), ["user: make", "Waiting: Run touch a", "Running: Run touch b"]);
    assert_eq!(
        (&stored.items, &stored.requests, stored.status),
        (&parked.items, &parked.requests, parked.status)
    );

    chat.answer(stored.requests[0].request_id(), Decision::allow()).unwrap();
    follow_until(&mut watch, &mut timeline, is_waiting(2)).await;
    chat.close().await.unwrap();

    let chat = lab.claude.chat_with(Options::new().resume(&id));
    let mut watch = chat.watch(all());
    timeline.apply(watch.next().await.unwrap().unwrap());
    assert_eq!(outline(&timeline.items[1..]), ["Done: Run touch a", "Waiting: Run touch b"]);
    let later = chat.send("thanks");
    chat.answer(timeline.requests[0].request_id(), Decision::deny("No.")).unwrap();
    later.await.unwrap();
    chat.close().await.unwrap();
    while let Some(change) = watch.next().await {
        timeline.apply(change.unwrap());
    }
    let rest = ["Denied: Run touch b", "text: Yes.", "user: thanks", "text: Yes."];
    assert_eq!(outline(&timeline.items[2..]), rest);
    assert_eq!((timeline.status, timeline.requests.len()), (TimelineStatus::Idle, 0));
    assert_eq!(timeline.items, get_timeline(&id, &stored_in(&lab)).unwrap().items);
}

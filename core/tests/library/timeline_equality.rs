//! A timeline is the same however it was made: live, from the middle of a turn, from changes, stored, or by pages.

use proptest::{
    prelude::*,
    strategy::ValueTree,
    test_runner::{Config, RngSeed, TestRunner},
};
use towline::history::get_timeline;

use crate::{
    answers::rough_reply,
    support::*,
    timeline::{all, follow, stored_in},
};

const PNG: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/// One prompt and the model's replies to it. `#` stands for the step's number.
#[derive(Clone, Debug, serde::Serialize)]
struct Step {
    prompt: &'static str,
    replies: Vec<Value>,
}

fn calling(calls: &[(&str, Value)]) -> Value {
    let tools: Vec<_> = calls.iter().map(|(name, input)| json!({"name": name, "input": input})).collect();
    json!({"when": "step#.", "thinking": "Let me see.", "text": "On it.", "tools": tools})
}

fn shell(command: &str) -> (&'static str, Value) {
    ("Bash", json!({"command": command}))
}

fn subagent(name: &str, in_background: bool) -> (&'static str, Value) {
    ("Agent", json!({"description": name, "prompt": format!("{name}#."), "run_in_background": in_background}))
}

fn said_by(name: &str, mut reply: Value) -> Value {
    reply["when"] = format!("{name}#.").into();
    reply
}

/// The test denies or interrupts a call that says so, and allows any other.
fn kinds_of_step() -> Vec<Step> {
    let step = |replies| Step { prompt: "step#.", replies };
    let command = |prompt| Step { prompt, replies: Vec::new() };
    let write = ("Write", json!({"file_path": "file#.txt", "content": "one\ntwo\n"}));
    let edit = ("Edit", json!({"file_path": "file#.txt", "old_string": "two", "new_string": "three"}));
    let in_background = ("Bash", json!({"command": "echo 'a <b> & c'", "run_in_background": true}));
    let mut fills_context = calling(&[shell("echo full")]);
    fills_context["inputTokens"] = 990_000.into();
    vec![
        step(vec![calling(&[write.clone(), edit, shell("echo one"), shell("exit 3")])]),
        step(vec![calling(&[shell("touch deny"), ("Read", json!({"file_path": "missing"}))])]),
        step(vec![calling(&[shell("touch interrupt"), shell("touch never")])]),
        step(vec![json!({"when": "step#.", "text": "interrupt me now", "wordDelayMs": 120_000})]),
        step(vec![
            calling(&[subagent("outer", false)]),
            said_by("outer", calling(&[subagent("inner", false), shell("touch deny")])),
            said_by("inner", calling(&[write])),
        ]),
        step(vec![calling(&[subagent("helper", true)]), said_by("helper", calling(&[shell("echo two")]))]),
        step(vec![calling(&[in_background, shell("sleep 0.5")])]),
        step(vec![calling(&[shell("touch halt")])]),
        step(vec![calling(&[shell("echo hooked")])]),
        step(vec![calling(&[shell("sleep 0.5; echo steer")])]),
        step(vec![json!({"when": "step#.", "text": "replace me now", "wordDelayMs": 120_000})]),
        step(vec![
            calling(&[subagent("victim", false)]),
            said_by("victim", calling(&[shell("touch interrupt")])),
        ]),
        step(vec![fills_context]),
        command("Look at this."),
        step(vec![json!({"when": "step#.", "status": 403, "text": "Not today."})]),
        step(vec![calling(&[("TaskCreate", json!({"subject": "Todo #", "description": "Soon."}))])]),
        command("/cost"),
        command("/compact"),
        command("/greet you"),
        command("/nonesuch <command-name>/x</command-name>"),
        command("<bash-input>only text</bash-input>"),
    ]
}

fn random_step() -> impl Strategy<Value = Step> {
    let broken =
        rough_reply().prop_map(|reply| Step { prompt: "step#.", replies: vec![said_by("step", reply)] });
    prop_oneof![2 => prop::sample::select(kinds_of_step()), 1 => broken]
}

/// Answers what the turn asks. Returns once the CLI is idle, which is after its subagents too.
async fn play(chat: &mut ChatHandle, prompt: String, mut at_each_event: impl FnMut(&ChatHandle)) {
    let image = prompt.starts_with("Look").then(|| json!([{"data": PNG}]));
    chat.send_with(prompt, Delivery::Queue, options(json!({"attachments": image})));
    let mut is_idle = false;
    let mut has_ended = false;
    while !(is_idle && has_ended) {
        let event = tokio::time::timeout(PATIENCE, chat.next()).await.unwrap().unwrap();
        at_each_event(chat);
        match event {
            Event::Approval(call) if json!(call.tool_input).to_string().contains("interrupt") => {
                chat.interrupt()
            }
            Event::Approval(call) if json!(call.tool_input).to_string().contains("halt") => {
                chat.answer(&call.request_id, Deny::default().message("Halt.").interrupt(true)).unwrap();
            }
            Event::ToolUse(call) if call.tool_input.to_string().contains("steer") => {
                chat.send_with("Also this.", Delivery::Steer, Options::new());
            }
            Event::Text(piece) if piece.text.starts_with("replace") => {
                chat.send_with("This instead.", Delivery::Now, Options::new());
            }
            Event::Approval(call) => {
                let is_denied = json!(call.tool_input).to_string().contains("deny");
                let decision = if is_denied { Decision::deny("No.") } else { Decision::allow() };
                chat.answer(&call.request_id, decision).unwrap();
            }
            Event::Text(piece) if piece.text.starts_with("interrupt") => chat.interrupt(),
            Event::Result(_) | Event::Error(_) => has_ended = true,
            Event::SessionStateChanged(changed) => is_idle = changed.state == "idle",
            _ => {}
        }
    }
}

/// The timeline is first asked for at the event with the number `joins_at`.
async fn check(steps: Vec<Step>, joins_at: usize) -> Timeline {
    let numbered = |text: &str, number: usize| text.replace('#', &number.to_string());
    let mut script = Vec::<Value>::new();
    for (number, step) in steps.iter().enumerate() {
        script.extend(
            step.replies.iter().map(|reply| numbered(&reply.to_string(), number).parse::<Value>().unwrap()),
        );
    }
    script.push(always("The end."));
    let guard = Callback::blocking(|input: HookInput, _| {
        let is_blocked = json!(input)["tool_input"]["command"] == "echo hooked";
        let output = if is_blocked { json!({"decision": "block", "reason": "No."}) } else { json!({}) };
        Ok(serde_json::from_value(output)?)
    });
    let options = Options::new()
        .hook_callbacks([Hook::new(HookEvent::PreToolUse, guard)])
        .expand(true)
        .permission_mode(PermissionMode::Default);
    let options =
        options.env_var("CLAUDE_CODE_ENABLE_TODO_TOOLS", "1").env_var("CLAUDE_CODE_MAX_RETRIES", "1");
    let lab = Lab::with(script.into(), options);
    lab.write(".claude/commands/greet.md", "Greet $ARGUMENTS.");
    let mut chat = lab.claude.chat();
    let start_watching = |chat: &ChatHandle| (tokio::spawn(follow(chat.watch(all()))), chat.watch(all()));
    let mut watches = (joins_at == 0).then(|| start_watching(&chat));
    let mut events = 0;
    for (number, step) in steps.iter().enumerate() {
        let join = |chat: &ChatHandle| {
            events += 1;
            if events == joins_at {
                watches = Some(start_watching(chat));
            }
        };
        play(&mut chat, numbered(step.prompt, number), join).await;
    }
    let (eager, mut slow) = watches.unwrap_or_else(|| start_watching(&chat));
    let mut from_slow = Timeline::default();
    from_slow.apply(slow.next().await.unwrap().unwrap());
    play(&mut chat, "Goodbye.".into(), |_| {}).await;
    chat.close().await.unwrap();
    while let Some(change) = slow.next().await {
        from_slow.apply(change.unwrap());
    }

    let case = format!("joined at {joins_at} of {}", json!(steps));
    let live = chat.timeline(all()).await.unwrap();
    let id = chat.session_id().unwrap();
    let stored = get_timeline(&id, &stored_in(&lab)).unwrap();
    assert_same(&eager.await.unwrap(), &live, &case);
    assert_same(&from_slow, &live, &case);
    assert_same(&stored, &live, &case);
    assert!(live.items.len() > steps.len(), "{case}");

    let mut paged = get_timeline(&id, &stored_in(&lab).limit(2)).unwrap();
    while paged.has_earlier {
        let page = get_timeline(&id, &stored_in(&lab).limit(2).before(paged.items[0].id())).unwrap();
        paged.has_earlier = page.has_earlier;
        paged.items.splice(..0, page.items);
    }
    assert_same(&paged, &stored, &case);
    live
}

#[track_caller]
fn assert_same(one: &Timeline, other: &Timeline, case: &str) {
    // The oldest CLI's output lacks a subagent's last reply, which is also its call's `output`.
    let is_oldest = runs_oldest();
    let comparable = |timeline: &Timeline| {
        let mut timeline = timeline.clone();
        if is_oldest {
            drop_subagent_text(&mut timeline.items);
        }
        // Each side adds up the same costs in its own order.
        timeline.cost = timeline.cost.map(|cost| (cost * 1e9).round());
        timeline
    };
    let one = comparable(one);
    let other = comparable(other);
    for (item, counterpart) in one.items.iter().zip(&other.items) {
        assert_eq!(item, counterpart, "{case}");
    }
    assert_eq!(one, other, "{case}");
}

fn drop_subagent_text(items: &mut [TimelineItem]) {
    for item in items {
        if let TimelineItem::Tool(tool) = item {
            tool.children.retain(|child| matches!(child, TimelineItem::Tool(_)));
            drop_subagent_text(&mut tool.children);
        }
    }
}

#[tokio::test]
async fn every_kind_of_turn_is_the_same_live_and_stored() {
    let timeline = check(kinds_of_step(), 0).await;
    let items: Vec<_> = timeline.items.iter().map(|item| json!(item)).collect();
    let status = |title: &str| &items.iter().find(|item| item["title"] == title).unwrap()["status"];
    assert_eq!(["Run touch deny", "Run echo hooked"].map(status), ["denied"; 2]);
    assert_eq!(
        ["Run touch interrupt", "Run touch halt", "Run touch never", "Subagent: victim"].map(status),
        ["stopped"; 4]
    );
    assert_eq!(["Run exit 3", "Read missing"].map(status), ["failed"; 2]);
    let count = |kind: &str| items.iter().filter(|item| item["kind"] == kind).count();
    assert_eq!(["command", "task", "error"].map(count), [2, 2, 1]);
    assert_eq!(count("compaction"), if runs_oldest() { 1 } else { 2 });
}

/// TOWLINE_TEST_TIMELINES sets the number of cases.
#[tokio::test]
async fn random_conversations_are_the_same_live_and_stored() {
    let count = std::env::var("TOWLINE_TEST_TIMELINES").map_or(6, |count| count.parse().unwrap());
    let mut runner = TestRunner::new(Config { rng_seed: RngSeed::Fixed(7), ..Config::default() });
    let strategy = (prop::collection::vec(random_step(), 2..6), prop_oneof![Just(0), 1..60_usize]);
    let cases = (0..count).map(|_| strategy.new_tree(&mut runner).unwrap().current());
    futures_util::stream::iter(cases)
        .for_each_concurrent(2, async |(steps, joins_at)| drop(check(steps, joins_at).await))
        .await;
}

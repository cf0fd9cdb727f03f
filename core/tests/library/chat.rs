//! Live conversations.

use crate::support::*;

fn id(event: &Value) -> &str {
    event["requestId"].as_str().unwrap()
}

#[tokio::test]
async fn messages_queue_and_every_reader_sees_them_in_order() {
    let lab = Lab::new(json!([{"when": "bad", "status": 400, "repeat": true}, always("{prompt}")]));
    let mut chat = lab.claude.chat();
    let other = chat.subscribe();
    chat.send("a");
    chat.send("bad");
    assert_eq!(chat.send("c").await.unwrap().text, "c");
    chat.close().await.unwrap();
    let (seen, other): (Vec<_>, Vec<_>) = tokio::join!((&mut chat).collect(), other.collect());
    let story: Vec<_> =
        seen.iter().map(kind).filter(|kind| ["text", "result", "error"].contains(&&**kind)).collect();
    assert_eq!(story, ["text", "result", "error", "text", "result"]);
    assert_eq!(seen, other);
}

#[tokio::test]
async fn a_message_steers_the_running_turn_or_cuts_it_short() {
    let script = json!([bash("toil", "until [ -e go ]; do sleep 0.05; done"), slow(), always("{prompt}")]);
    let lab = Lab::with(script, Options::new().allowed_tools(["Bash"]));
    let mut chat = lab.claude.chat();
    let first = chat.send("toil");
    next(&mut chat, "tool_use").await;
    assert_eq!(first.session_id().unwrap(), chat.session_id().unwrap());
    assert!(!first.supported_models().await.unwrap().is_empty());
    let steering = chat.send_with("use tabs", Delivery::Steer, Options::new());
    assert_eq!(next(&mut chat, "command_lifecycle").await["state"], "queued");
    lab.write("go", "");
    let (first, steering) = (first.await.unwrap(), steering.await.unwrap());
    assert_eq!((first.raw, lab.model.requests().len()), (steering.raw, 2));
    assert_contains(&lab.last_request().body["messages"], "use tabs");
    assert_eq!(Some(lab.claude.budget().spent), first.cost, "one turn is paid for once");
    next(&mut chat, "result").await;

    chat.send("count");
    assert_eq!(next(&mut chat, "text").await["text"], "one ");
    chat.send_with("instead", Delivery::Now, Options::new());
    let cut = next(&mut chat, "result").await;
    assert_eq!((&cut["interrupted"], &cut["text"]), (&json!(true), &json!("one ")));
    assert_eq!(next(&mut chat, "result").await["text"], "instead");

    chat.send("count");
    chat.send("afterwards");
    next(&mut chat, "text").await;
    chat.interrupt();
    assert_eq!(next(&mut chat, "result").await["text"], "one ");
    assert_eq!(next(&mut chat, "result").await["text"], "afterwards");
}

#[tokio::test]
async fn a_turn_that_claude_starts_appears_and_may_ask() {
    let wait = json!({"command": "sleep 0.3", "run_in_background": true});
    let lab =
        Lab::new(json!([call("start", "Bash", wait), bash("task-notification", "touch made"), always("ok")]));
    let mut chat = lab.claude.chat();
    chat.send("start");
    assert!(next(&mut chat, "result").await["turnId"].is_string());
    let approval = next(&mut chat, "approval").await;
    assert!(chat.answer(id(&approval), Decision::allow()).unwrap());
    assert!(next(&mut chat, "result").await["turnId"].is_null());
    assert!(lab.path("made").exists());
}

#[tokio::test]
async fn an_approval_is_answered_from_any_thread_or_withdrawn() {
    let lab = Lab::new(json!([bash("go", "touch made"), report()]));
    let mut chat = lab.claude.chat();
    chat.send("go");
    let approval = next(&mut chat, "approval").await;
    assert_eq!(approval["toolInput"]["command"], "touch made");
    std::thread::scope(|scope| {
        drop(scope.spawn(|| assert!(chat.answer(id(&approval), Decision::deny("later")).unwrap())))
    });
    assert!(!chat.answer(id(&approval), Decision::allow()).unwrap());
    assert_contains(&next(&mut chat, "result").await["text"], "later");

    chat.send("go");
    let approval = next(&mut chat, "approval").await;
    chat.interrupt();
    assert_eq!(id(&next(&mut chat, "request_cancelled").await), id(&approval));
    assert!(!chat.answer(id(&approval), Decision::allow()).unwrap());
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn questions_plans_and_forms_are_typed_events() {
    let choices = ["red", "blue"].map(|label| json!({"label": label, "description": label}));
    let questions = json!({"questions": [{"question": "Colour?", "header": "Paint", "multiSelect": false, "options": choices}]});
    let script = json!([
        call("ask", "AskUserQuestion", questions),
        call("form", "mcp__box__form", json!({})),
        bash("build", "touch made"),
        report()
    ]);
    let given =
        json!({"mcpServers": {"box": {"command": fixture("mcp_server.py")}}, "allowedTools": ["mcp__box"]});
    let lab = Lab::with(script, options(given));
    let mut chat = lab.claude.chat();

    chat.send("ask");
    let question = next(&mut chat, "question").await;
    assert_eq!(question["questions"][0]["options"][1]["label"], "blue");
    chat.answer(id(&question), Allow::default().answers([("Colour?", "blue".into())])).unwrap();
    assert_contains(&next(&mut chat, "result").await["text"], "blue");

    chat.send("form");
    let form = next(&mut chat, "elicitation").await;
    assert_eq!((&form["serverName"], &form["message"]), (&json!("box"), &json!("Who?")));
    chat.answer(id(&form), Allow::default().content(object(json!({"name": "the tester"})))).unwrap();
    assert_contains(&next(&mut chat, "result").await["text"], "the tester");
    assert_contains(lab.claude.query("form").await.unwrap().text, "decline");

    chat.set_permission_mode(PermissionMode::Plan).await.unwrap();
    lab.model
        .add([Reply::call("ExitPlanMode", json!({})).when("propose"), Reply::say("ok").when("think")])
        .unwrap();
    chat.send("think").await.unwrap();
    let told = lab.last_request().body["messages"].to_string();
    let plan_file = told
        .split([' ', '`'])
        .find(|word| word.replace('\\', "/").contains("/plans/"))
        .unwrap()
        .trim_end_matches('.');
    lab.write(plan_file, "Paint it.");
    chat.send("propose");
    let plan = next(&mut chat, "plan").await;
    assert_eq!(plan["plan"], "Paint it.");
    chat.answer(id(&plan), Allow::default().permission_mode(PermissionMode::AcceptEdits)).unwrap();
    chat.send("build").await.unwrap();
    assert!(lab.path("made").exists(), "the mode that came with the approval lasts");
}

#[tokio::test]
async fn a_late_reader_gets_all_the_text_or_hears_of_the_gap() {
    let lab = Lab::with(json!([]), Options::new().executable(fixture("faulty_cli.py")).spares(0));
    let late = async |prompt: &str| {
        let mut chat = lab.claude.chat();
        chat.send(prompt).await.unwrap();
        chat.close().await.unwrap();
        (&mut chat).collect::<Vec<_>>().await
    };
    let seen = late("FAULT deltas 20000").await;
    assert_eq!(streamed_text(&seen), "word ".repeat(20_000));
    assert!(seen.iter().all(|event| kind(event) != "error"));
    let seen = late("FAULT messages 3000").await;
    assert_eq!(json!(seen[0])["error"]["code"], "events_dropped");
    assert_eq!(kind(seen.iter().rfind(|event| kind(event) != "session_state_changed").unwrap()), "result");
}

#[tokio::test]
async fn a_message_is_the_stream_of_its_own_turn() {
    let lab = Lab::new(json!([{"when": "bad", "status": 400, "repeat": true}, always("{prompt}")]));
    let chat = lab.claude.chat();
    let [first, mut failing, last] = ["one", "bad", "three"].map(|prompt| chat.send(prompt));
    for (turn, text) in [(last, "three"), (first, "one")] {
        let id = turn.turn_id().to_owned();
        let seen: Vec<_> = turn.map(Result::unwrap).collect().await;
        assert_eq!(streamed_text(&seen), text);
        assert_eq!(json!(seen.last())["turnId"], id);
    }
    next(&mut failing, "error").await;
    assert_eq!(failing.next().await.unwrap().unwrap_err().status, Some(400));
}

#[tokio::test]
async fn a_reader_that_has_left_does_not_stall_the_chat() {
    let lab =
        Lab::with(json!([]), Options::new().executable(fixture("faulty_cli.py")).spares(0).timeout(PATIENCE));
    let mut chat = lab.claude.chat();
    chat.send("FAULT deltas 1");
    next(&mut chat, "result").await;
    let unread: Vec<_> = (0..12).map(|_| chat.send("FAULT messages 1000")).collect();
    chat.send("FAULT deltas 20000").await.unwrap();
    next(&mut chat, "error").await;
    let oldest: Vec<_> = unread.into_iter().next().unwrap().collect().await;
    assert_eq!(json!(oldest[0].as_ref().unwrap())["error"]["code"], "events_dropped");
}

//! Approvals, questions and plans that outlive their process.
//!
//! The oldest CLI cannot take up a function's call, so the last test stands in for those that need one.

use crate::support::*;

/// The orders that `refund` has run for.
type Refunds = Arc<Mutex<Vec<u64>>>;

fn shop(refunds: &Refunds, is_read_only: bool) -> Options {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Order {
        order: u64,
    }

    let refunds = refunds.clone();
    let refund = Tool::new("refund", "Refund an order.", async move |Order { order }, _| {
        refunds.lock().push(order);
        Ok(format!("refunded {order}"))
    });
    Options::new().functions([refund.needs_approval(true).read_only(is_read_only)])
}

fn refunding(orders: &[u64]) -> Value {
    let call = |order: &u64| json!({"name": "mcp__functions__refund", "input": {"order": order}});
    let calls: Vec<_> = orders.iter().map(call).collect();
    json!([{"when": "refund", "afterTool": false, "repeat": true, "tools": calls}, report(), always("{prompt}")])
}

fn deferring() -> Options {
    Options::new().can_use_tool(Callback::new(|_, _| async { Ok(Decision::defer()) }))
}

/// A hook that gives whatever decision `verdict` holds, if any.
fn hook(verdict: &Arc<Mutex<Option<&'static str>>>) -> Options {
    let verdict = verdict.clone();
    let run = Callback::new(async move |_, _| {
        let output = verdict.lock().map(|word| json!({"hookSpecificOutput": {"permissionDecision": word}}));
        Ok(serde_json::from_value(output.unwrap_or(json!({})))?)
    });
    Options::new().hook_callbacks([Hook::new(HookEvent::PreToolUse, run)])
}

fn id(event: &Value) -> &str {
    event["requestId"].as_str().unwrap()
}

fn resuming(session_id: &str) -> Options {
    Options::new().resume(session_id)
}

/// The roles and content of what the model was last sent, without what differs between two conversations.
fn conversation_sent(lab: &Lab) -> Vec<Value> {
    let request = lab.last_request();
    let messages = request.body["messages"].as_array().unwrap().iter();
    let blocks = messages.filter(|message| message["role"] != "system").flat_map(|message| {
        let text = || vec![json!({"text": message["content"]})];
        message["content"].as_array().cloned().unwrap_or_else(text)
    });
    let is_said = |block: &Value| block["text"].as_str().is_none_or(|text| !text.starts_with("<system-rem"));
    blocks.filter(is_said).map(|block| json!([block["text"], block["input"], block["is_error"]])).collect()
}

#[tokio::test]
async fn a_waiting_chat_gives_up_its_process_and_goes_on_as_if_it_had_not() {
    if runs_oldest() {
        return;
    }
    let refunds = Refunds::default();
    let lab = Lab::with(refunding(&[7, 8]), shop(&refunds, false).max_processes(1_u32));
    let mut undisturbed = lab.claude.chat();
    let turn = undisturbed.send("refund");
    for _ in 0..2 {
        let approval = next(&mut undisturbed, "approval").await;
        assert_eq!(approval["grantScope"]["rules"], json!(["mcp__functions__refund"]));
        undisturbed.answer(id(&approval), Decision::allow()).unwrap();
    }
    let expected = turn.await.unwrap();
    let expected_conversation = conversation_sent(&lab);

    let mut chat = lab.claude.chat();
    let turn = chat.send("refund");
    let later = chat.send("thanks");
    for order in [7, 8] {
        let approval = next(&mut chat, "approval").await;
        assert_eq!(approval["toolInput"]["order"], order);
        assert_eq!(lab.claude.query("needs the one process").await.unwrap().text, "needs the one process");
        assert_eq!(json!(chat.pending().await.unwrap()), json!([approval]));
        assert!(chat.answer(id(&approval), Decision::allow()).unwrap());
        assert!(!chat.answer(id(&approval), Decision::allow()).unwrap());
        assert_eq!(id(&next(&mut chat, "request_answered").await), id(&approval));
    }
    let result = turn.await.unwrap();
    assert_eq!((&result.text, result.usage), (&expected.text, expected.usage));
    assert_eq!(later.await.unwrap().text, "thanks");
    assert_eq!(conversation_sent(&lab)[..expected_conversation.len()], expected_conversation);
    assert_eq!(*refunds.lock(), [7, 8, 7, 8]);
}

#[tokio::test]
async fn requests_that_are_open_together_are_answered_in_any_order_by_a_later_chat() {
    if runs_oldest() {
        return;
    }
    let refunds = Refunds::default();
    let bypassing = Options::new().dangerously_skip_permissions(true).env([("IS_SANDBOX", Some("1".into()))]);
    let lab = Lab::with(refunding(&[1, 2]), shop(&refunds, true).merged(&bypassing));
    let keyed = Options::new().session_key("ticket");
    let mut chat = lab.claude.chat_with(keyed.clone());
    chat.send("refund");
    let mut asked = [next(&mut chat, "approval").await, next(&mut chat, "approval").await];
    asked.sort_by_key(|approval| approval["toolInput"]["order"].as_u64());
    chat.close().await.unwrap();

    // This chat has never heard of the request.
    let mut chat = lab.claude.chat_with(keyed);
    assert!(chat.answer(id(&asked[1]), Decision::allow()).unwrap());
    let later = chat.send("thanks");
    assert_eq!(next(&mut chat, "tool_result").await["text"], "refunded 2");
    assert_eq!(id(&next(&mut chat, "approval").await), id(&asked[0]));
    assert!(chat.answer(id(&asked[0]), Decision::deny("too old")).unwrap());
    let text = next(&mut chat, "result").await["text"].to_string();
    assert!(text.contains("refunded 2") && text.contains("too old"), "{text}");
    assert_eq!(later.await.unwrap().text, "thanks");
    assert_eq!(*refunds.lock(), [2]);
}

#[tokio::test]
async fn a_prompt_that_was_about_to_start_waits_for_the_answered_turn() {
    let script = json!([{"when": "make", "tools": [{"name": "Bash", "input": {"command": "touch a"}}]}, always("Yes.")]);
    let lab = Lab::with(script, Options::new().permission_mode(PermissionMode::Default));
    let mut chat = lab.claude.chat();
    chat.send("make");
    let approval = next(&mut chat, "approval").await;
    let session_id = chat.session_id().unwrap();
    chat.close().await.unwrap();

    // The answer comes while the prompt's turn reads this file, and before the chat knows of the request.
    std::fs::write(lab.model.cwd().join("long.pdf"), format!("%PDF-1.4{}", " ".repeat(2 << 20))).unwrap();
    let slow_to_read = Options::new().attachments([Attachment::file("long.pdf")]);
    let mut chat = lab.claude.chat_with(resuming(&session_id));
    let later = chat.send_with("thanks", Delivery::Queue, slow_to_read);
    tokio::time::sleep(Duration::from_millis(1)).await;
    assert!(chat.answer(id(&approval), Deny::default().interrupt(true)).unwrap());

    assert_eq!(next(&mut chat, "result").await["interrupted"], true);
    let result = later.await.unwrap();
    assert_eq!((result.text.as_str(), result.interrupted), ("Yes.", false));
    assert_contains(&lab.last_request().body["messages"], "thanks");
}

#[tokio::test]
async fn a_deferred_call_runs_only_when_it_is_resolved_and_where_the_shell_was() {
    let script =
        json!([bash("enter", "cd inner"), bash("write", "echo once >> log"), report(), always("ok")]);
    let lab = Lab::with(script, Options::new().permission_mode(PermissionMode::Default));
    lab.write("inner/keep", "");
    let session = lab.claude.session_with(deferring());
    session.query("enter").await.unwrap();
    let stopped = session.query("write").await.unwrap();
    assert_eq!((stopped.stop_reason.as_deref(), stopped.interrupted), (Some("tool_deferred"), false));
    assert!(stopped.cost.unwrap() > 0.0);
    let request_id = stopped.pending[0].request_id();
    session.close().await.unwrap();

    let permissive = resuming(&stopped.session_id).allowed_tools(["Bash"]);
    let session = lab.claude.session_with(permissive.clone());
    let calls = lab.model.requests().len();
    assert_eq!(session.pending().await.unwrap(), stopped.pending);
    assert_eq!(lab.model.requests().len(), calls);
    session.context_usage().await.unwrap();
    let refusal = session.query("hello").await.unwrap_err();
    assert_eq!(refusal.kind(), "SessionBusy");
    assert_contains(refusal, request_id);
    let fork = lab.claude.query_with("hello", permissive.fork(true)).await.unwrap();
    assert_eq!(lab.claude.session_with(resuming(&fork.session_id)).pending().await.unwrap(), []);
    assert_invalid(session.resolve(request_id, Decision::defer()).await, "decision");
    assert!(!lab.path("inner/log").exists() && !lab.path("log").exists());

    let result = session.resolve(request_id, Decision::allow()).await.unwrap();
    assert_eq!((result.pending, result.stop_reason.as_deref()), (vec![], Some("end_turn")));
    assert_invalid(session.resolve(request_id, Decision::allow()).await, "request_id");
    assert_eq!(session.query("hello").await.unwrap().text, "ok");
    assert_eq!(std::fs::read_to_string(lab.path("inner/log")).unwrap(), "once\n");
}

#[tokio::test]
async fn a_call_that_a_hook_deferred_is_put_to_the_hooks_again() {
    let lab = Lab::with(
        json!([bash("write", "echo once >> log"), always("{prompt}")]),
        Options::new().allowed_tools(["Bash"]),
    );
    let verdict = Arc::new(Mutex::new(Some("defer")));
    let stopped = lab.claude.query_with("write", hook(&verdict)).await.unwrap();
    let place = ForkSessionOptions::default().config_dir(lab.model.config_dir());
    let copy = history::fork_session(&stopped.session_id, &place).unwrap().session_id;
    let session = lab.claude.session_with(hook(&verdict).resume(&stopped.session_id));
    for still_open in [Some("defer"), None] {
        *verdict.lock() = still_open;
        assert_contains(session.query("well?").await.unwrap_err(), stopped.pending[0].request_id());
    }
    *verdict.lock() = Some("allow");
    assert_eq!(lab.claude.query_with("a copy", hook(&verdict).resume(copy)).await.unwrap().text, "a copy");
    assert!(!lab.path("log").exists());
    assert_eq!(session.query("approved").await.unwrap().text, "approved");
    assert_eq!(std::fs::read_to_string(lab.path("log")).unwrap(), "once\n");
    assert_eq!(session.pending().await.unwrap(), []);
}

#[tokio::test]
async fn no_hook_overrules_a_denial_or_another_hooks_question() {
    let lab = Lab::new(json!([bash("write", "touch made"), report(), always("{prompt}")]));
    let verdict = Arc::new(Mutex::new(Some("defer")));
    let stopped = lab.claude.query_with("write", hook(&verdict)).await.unwrap();
    let always_says = |word| hook(&Arc::new(Mutex::new(Some(word))));
    let divided = always_says("allow").merged(&always_says("ask")).resume(&stopped.session_id);
    assert_eq!(lab.claude.query_with("well?", divided).await.unwrap_err().kind(), "SessionBusy");

    let yes = json!({"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}});
    let command = json!({"type": "command", "command": format!("echo '{yes}'")});
    let permissive = options(json!({"settings": {"hooks": {"PermissionRequest": [{"hooks": [command]}]}}}));
    let session = lab.claude.session_with(permissive.resume(&stopped.session_id));
    let result = session.resolve(stopped.pending[0].request_id(), Decision::deny("Never.")).await.unwrap();
    assert_contains(result.text, "Never.");
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn a_request_stays_open_for_a_client_that_lacks_its_tool() {
    if runs_oldest() {
        return;
    }
    let refunds = Refunds::default();
    let lab = Lab::new(refunding(&[7]));
    let stopped = lab.claude.query_with("refund", shop(&refunds, false).merged(&deferring())).await.unwrap();
    let request_id = stopped.pending[0].request_id();
    let session = lab.claude.session_with(resuming(&stopped.session_id));
    assert_invalid(session.resolve(request_id, Decision::allow()).await, "functions");
    let no = Deny::default().interrupt(true);
    assert!(session.resolve_with(request_id, no, shop(&refunds, false)).await.unwrap().interrupted);
    assert_eq!(session.pending().await.unwrap(), []);
    assert!(refunds.lock().is_empty());
}

#[tokio::test]
async fn of_two_machines_that_answer_at_once_one_runs_the_call() {
    if runs_oldest() {
        return;
    }
    let refunds = Refunds::default();
    let folder = tempfile::tempdir().unwrap();
    let shared = shop(&refunds, false).session_store(DirectoryStore::new(folder.path()).unwrap());
    let [here, there, elsewhere] = [(); 3].map(|()| Lab::with(refunding(&[7]), shared.clone()));
    let mut chat = here.claude.chat();
    let turn = chat.send("refund");
    let approval = next(&mut chat, "approval").await;
    let session_id = chat.session_id().unwrap();
    let [first, second] = [&there, &elsewhere].map(|lab| lab.claude.session_with(resuming(&session_id)));
    assert_eq!(json!(first.pending().await.unwrap()), json!([approval]));
    let answers = tokio::join!(
        first.resolve(id(&approval), Decision::allow()),
        second.resolve(id(&approval), Decision::allow()),
    );
    assert!(answers.0.is_ok() != answers.1.is_ok(), "{answers:?}");
    // The process that asked is still waiting, and its chat may not have heard yet.
    chat.answer(id(&approval), Decision::allow()).unwrap();
    assert_eq!(turn.await.unwrap_err().code.as_deref(), Some("answered_elsewhere"));
    let answered = next(&mut chat, "request_answered").await;
    assert_eq!((id(&answered), &answered["allowed"]), (id(&approval), &json!(true)));
    assert_eq!(chat.send("thanks").await.unwrap().text, "thanks");
    assert_contains(&here.last_request().body["messages"], "refunded 7");
    assert_eq!(*refunds.lock(), [7]);
}

#[tokio::test]
async fn a_chat_hears_how_another_handle_answered() {
    let script = json!([bash("write", "touch made"), report()]);
    let asking = Options::new().permission_mode(PermissionMode::Default).session_key("ticket");
    let folder = tempfile::tempdir().unwrap();
    let stored = asking.clone().session_store(DirectoryStore::new(folder.path()).unwrap());
    let alone = Lab::with(script.clone(), asking);
    let [here, there] = [(); 2].map(|()| Lab::with(script.clone(), stored.clone()));
    for (asker, answerer, allowed) in [(&alone, &alone, true), (&here, &there, false)] {
        let mut chat = asker.claude.chat();
        chat.send("write");
        let approval = next(&mut chat, "approval").await;
        let decision = if allowed { Decision::allow() } else { Decision::deny("No.") };
        answerer.claude.session().resolve(id(&approval), decision).await.unwrap();
        let expected = json!({"type": "request_answered", "requestId": id(&approval), "allowed": allowed});
        assert_eq!(next(&mut chat, "request_answered").await, expected);
        assert_eq!(answerer.path("made").exists(), allowed);
        chat.close().await.unwrap();

        // An answer that comes too late gets the one that counted.
        let mut late = asker.claude.chat();
        late.answer(id(&approval), Decision::deny("Too late.")).unwrap();
        assert_eq!(next(&mut late, "request_answered").await, expected);
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn open_approvals_need_no_more_processes_than_the_cap() {
    let count = std::env::var("TOWLINE_TEST_APPROVALS").map_or(5, |count| count.parse().unwrap());
    let script = json!([bash("write", "echo >> log"), report()]);
    let lab = Lab::with(script, Options::new().permission_mode(PermissionMode::Default).max_processes(2_u32));
    let ask = async |_| {
        let mut chat = lab.claude.chat();
        let turn = chat.send("write");
        let approval = next(&mut chat, "approval").await;
        assert!(lab.clis().len() <= 2);
        (chat, turn, approval)
    };
    let waiting: Vec<_> = futures_util::stream::iter(0..count).map(ask).buffered(4).collect().await;
    assert!(!lab.path("log").exists());

    let answer = async |(chat, turn, approval): (ChatHandle, PendingTurn, Value)| {
        assert!(chat.answer(id(&approval), Decision::allow()).unwrap());
        turn.await.unwrap();
        assert!(lab.clis().len() <= 2);
    };
    futures_util::stream::iter(waiting).for_each_concurrent(4, answer).await;
    assert_eq!(std::fs::read(lab.path("log")).unwrap().len(), count);
}

#[tokio::test]
async fn a_question_and_a_plan_outlive_their_process() {
    let choices = ["red", "blue"].map(|label| json!({"label": label, "description": label}));
    let question =
        json!({"question": "Colour?", "header": "Paint", "multiSelect": false, "options": choices});
    let script = json!([
        {"when": "think", "text": "ok"},
        call("propose", "ExitPlanMode", json!({})),
        call("ask", "AskUserQuestion", json!({"questions": [question]})),
        report(),
    ]);
    let folder = tempfile::tempdir().unwrap();
    let stored = Options::new().session_store(DirectoryStore::new(folder.path()).unwrap());
    let [here, there] = [(); 2].map(|()| Lab::with(script.clone(), stored.clone()));
    let asked = here.claude.query_with("ask", deferring()).await.unwrap();
    let PendingRequest::Question(question) = &asked.pending[0] else { panic!("{asked:?}") };
    let session = there.claude.session_with(resuming(&asked.session_id));
    let answer = Allow::default().answers([("Colour?", "blue".to_owned())]);
    assert_contains(session.resolve(&question.request_id, answer).await.unwrap().text, "blue");

    let planning = here.claude.session_with(deferring().permission_mode(PermissionMode::Plan));
    planning.query("think").await.unwrap();
    let told = here.last_request().body["messages"].to_string();
    let plan_file = told.split([' ', '`']).find(|word| word.replace('\\', "/").contains("/plans/")).unwrap();
    here.write(plan_file.trim_end_matches('.'), "Paint it.");
    let proposed = planning.query("propose").await.unwrap();
    let mut chat = there.claude.chat_with(resuming(&proposed.session_id));
    let pending = chat.pending().await.unwrap();
    assert!(
        matches!(&pending[..], [PendingRequest::Plan(shown)] if shown.plan == "Paint it."),
        "{pending:?}"
    );
    chat.answer(pending[0].request_id(), Decision::deny("Not yet.")).unwrap();
    assert_contains(&next(&mut chat, "tool_result").await["text"], "Not yet.");
    assert_eq!(next(&mut chat, "init").await["permissionMode"], "plan");
}

#[tokio::test]
async fn an_interrupt_ends_a_request_that_has_no_process() {
    if runs_oldest() {
        return;
    }
    let refunds = Refunds::default();
    let lab = Lab::with(refunding(&[7]), shop(&refunds, false).idle_timeout(Duration::from_millis(1)));
    let mut chat = lab.claude.chat();
    let turn = chat.send("refund");
    let approval = next(&mut chat, "approval").await;
    eventually("the process was given up", || lab.clis().is_empty()).await;
    chat.interrupt();
    assert_eq!(id(&next(&mut chat, "request_cancelled").await), id(&approval));
    assert!(turn.await.unwrap().interrupted);
    assert!(!chat.answer(id(&approval), Decision::allow()).unwrap());
    chat.send("thanks").await.unwrap();
    assert_contains(&lab.last_request().body["messages"], "this call did not run");
    assert!(refunds.lock().is_empty());
}

#[tokio::test]
async fn a_request_that_cannot_be_kept_is_denied_and_reported() {
    let agent = json!({"description": "Help", "prompt": "write", "run_in_background": false});
    let lab = Lab::with(
        json!([call("delegate", "Agent", agent), bash("write", "touch made"), report()]),
        deferring().permission_mode(PermissionMode::Default),
    );
    for (prompt, options) in
        [("delegate", Options::new()), ("write", Options::new().no_session_persistence(true))]
    {
        let mut turn = lab.claude.stream_with(prompt, options);
        assert_eq!(next(&mut turn, "error").await["error"]["code"], "request_not_kept");
        assert_eq!(turn.done().await.unwrap().pending, []);
    }
    assert!(!lab.path("made").exists());
}

#[tokio::test]
async fn the_oldest_cli_loses_no_approved_call_of_a_function() {
    let refunds = Refunds::default();
    let lab = Lab::with(refunding(&[7]), shop(&refunds, false));
    let oldest = Options::new().executable(oldest_cli());
    let mut turn = lab.claude.stream_with("refund", deferring().merged(&oldest));
    assert_eq!(next(&mut turn, "error").await["error"]["code"], "request_not_kept");

    let verdict = Arc::new(Mutex::new(Some("defer")));
    let stopped = lab.claude.query_with("refund", hook(&verdict).merged(&oldest)).await.unwrap();
    let session = lab.claude.session_with(oldest.resume(&stopped.session_id));
    // Whether it finds the tool in time is a race. If it does not, the request must stay open.
    let has_run = session.resolve(stopped.pending[0].request_id(), Decision::allow()).await.is_ok();
    let open = session.pending().await.unwrap().len();
    let counts = (refunds.lock().len(), open);
    assert_eq!(counts, if has_run { (1, 0) } else { (0, 1) });
}

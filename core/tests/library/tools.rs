//! Ordinary functions as tools.

use crate::support::*;

pub const PIXEL: &str =
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==";

#[derive(serde::Deserialize, schemars::JsonSchema)]
pub struct Order {
    /// The order's number.
    id: u32,
}

pub fn find(when: &str, id: Value) -> Value {
    call(when, "mcp__functions__find", json!({"id": id}))
}

pub fn tool<R: serde::Serialize + 'static, F>(
    run: impl FnOnce(u32, CallContext) -> F + Clone + Send + Sync + 'static,
) -> Options
where
    F: Future<Output = Result<R, CallbackError>> + Send + 'static,
{
    Options::new().functions([Tool::new("find", "Looks up an order", move |order: Order, context| {
        run(order.id, context)
    })
    .read_only(true)])
}

#[tokio::test]
async fn a_function_is_offered_permitted_checked_and_run() {
    let answers = tool(async |id, context| match id {
        1 => Ok(ToolOutput::from(format!("shipped for {}", context.tool_use_id.unwrap()))),
        2 => Ok(json!({"paid": true}).into()),
        3 => Ok(ToolOutput::image_bytes(&base64::Engine::decode(
            &base64::engine::general_purpose::STANDARD,
            PIXEL,
        )?)),
        4 => Err(ToolError::new("no such order").into()),
        _ => Err("password=hunter2".into()),
    });
    let cases = [
        ("text", json!(1)),
        ("json", json!(2)),
        ("image", json!(3)),
        ("missing", json!(4)),
        ("crash", json!(5)),
        ("wrong", json!("x")),
    ];
    let lab =
        Lab::with(cases.into_iter().map(|(when, id)| find(when, id)).chain([report()]).collect(), answers);
    let session = lab.claude.session();
    assert_contains(session.query("text").await.unwrap().text, "shipped for toolu_");
    assert_contains(&lab.last_request().body["tools"], "The order's number.");
    assert_eq!(session.query("json").await.unwrap().text, r#"{"paid":true}"#);
    let image = read_until(&mut session.stream("image"), "result").await;
    assert!(image.iter().any(
        |event| matches!(event, Event::ToolResult(result) if matches!(result.extra[..], [Block::Image(_)]))
    ));
    assert_contains(session.query("missing").await.unwrap().text, "no such order");
    assert_contains(session.query("wrong").await.unwrap().text, "/id");

    let events = events(session.stream("crash")).await;
    assert!(events.iter().any(
        |event| matches!(event, Event::Error(error) if error.message.contains("hunter2") && !error.ends_turn)
    ));
    assert_contains(streamed_text(&events), "The tool failed.");
    assert!(!lab.last_request().body.to_string().contains("hunter2"));
}

#[tokio::test]
async fn one_function_serves_parallel_calls_and_runs_at_once() {
    let all_four = Arc::new(tokio::sync::Barrier::new(4));
    let meeting = tool(move |id, _| {
        let all_four = all_four.clone();
        async move {
            all_four.wait().await;
            Ok(id.to_string())
        }
    });
    let calls = [1, 2].map(|id| json!({"name": "mcp__functions__find", "input": {"id": id}}));
    let lab = Lab::with(json!([report(), {"repeat": true, "tools": calls}]), meeting.timeout(PATIENCE));
    let (first, second) = tokio::try_join!(lab.claude.query("a"), lab.claude.query("b")).unwrap();
    assert!([first, second].iter().all(|result| result.text.contains('1') && result.text.contains('2')));
}

#[tokio::test]
async fn a_function_is_told_of_an_interrupt() {
    let (called, mut calls) = tokio::sync::mpsc::unbounded_channel();
    let waiting = tool(move |_, context| {
        called.send(context).unwrap();
        std::future::pending::<Result<String, _>>()
    });
    let lab = Lab::with(json!([find("go", json!(1)), always("ok")]), waiting);
    let session = lab.claude.session();
    let turn = session.stream("go");
    let context = calls.recv().await.unwrap();
    turn.interrupt();
    assert!(turn.done().await.unwrap().interrupted);
    tokio::time::timeout(PATIENCE, context.cancellation.cancelled()).await.unwrap();
    assert_eq!(lab.clis().len(), 1);
}

#[tokio::test]
async fn a_function_may_call_back_but_not_prompt_its_own_session() {
    let own = Arc::new(std::sync::OnceLock::<Session>::new());
    let session = own.clone();
    let reentrant = tool(move |_, _| {
        let session = session.get().unwrap().clone();
        async move {
            session.set_model(Some("haiku")).await?;
            Ok(session.query("again").await.unwrap_err().kind())
        }
    });
    let lab = Lab::with(json!([find("go", json!(1)), always("{result} {model}")]), reentrant);
    let text = own.get_or_init(|| lab.claude.session()).query("go").await.unwrap().text;
    assert!(text.starts_with("SessionBusy") && text.contains("haiku"), "{text}");
}

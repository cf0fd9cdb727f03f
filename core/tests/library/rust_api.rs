//! What only Rust has: closures as tools, `query_as` and `Debug`.

use std::sync::atomic::{AtomicU32, Ordering::SeqCst};

use crate::{
    support::*,
    tools::{Order, find, tool},
};

#[tokio::test]
async fn a_tool_owns_state_and_returns_any_value() {
    #[derive(serde::Serialize)]
    struct Parcel {
        id: u32,
        calls: u32,
    }
    let calls = Arc::new(AtomicU32::new(0));
    let counting = tool(async move |id, _| Ok(Parcel { id, calls: calls.fetch_add(1, SeqCst) + 1 }));
    let lab = Lab::with(json!([find("one", json!(7)), find("two", json!(8)), report()]), counting);
    let session = lab.claude.session();
    assert_eq!(session.query("one").await.unwrap().text, r#"{"id":7,"calls":1}"#);
    assert_eq!(session.query("two").await.unwrap().text, r#"{"id":8,"calls":2}"#);
    assert_contains(format!("{session:?}"), &session.session_id().unwrap());
}

#[tokio::test]
async fn a_tool_fails_with_its_own_error_type() {
    async fn read(_: Order, _: CallContext) -> std::io::Result<String> {
        Err(std::io::ErrorKind::StorageFull.into())
    }
    let options = Options::new().functions([Tool::from_fn("find", "Looks up an order", read)]);
    let lab = Lab::with(json!([find("go", json!(1)), report()]), options);
    let events = events(lab.claude.stream("go")).await;
    let cause = events.iter().find_map(|event| match event {
        Event::Error(failed) => std::error::Error::source(&failed.error)?.downcast_ref::<std::io::Error>(),
        _ => None,
    });
    assert_eq!(cause.unwrap().kind(), std::io::ErrorKind::StorageFull);
}

#[tokio::test]
async fn dropping_a_query_drops_its_running_tool() {
    let (started, mut calls) = tokio::sync::mpsc::unbounded_channel();
    let endless = tool(async move |_, _| {
        let (_held_while_running, dropped) = tokio::sync::oneshot::channel::<()>();
        started.send(dropped)?;
        std::future::pending::<Result<String, _>>().await
    });
    let lab = Lab::with(json!([find("go", json!(1)), find("go", json!(1)), always("ok")]), endless);
    let session = lab.claude.session();
    for query in [futures_util::FutureExt::boxed(lab.claude.query("go")), Box::pin(session.query("go"))] {
        let dropped = tokio::select! {
            ended = query => panic!("the turn ended: {ended:?}"),
            dropped = calls.recv() => dropped.unwrap(),
        };
        tokio::time::timeout(PATIENCE, dropped).await.unwrap().unwrap_err();
    }
}

#[tokio::test]
async fn query_as_gives_the_type() {
    #[derive(Debug, PartialEq, serde::Deserialize, schemars::JsonSchema)]
    struct Estimate {
        days: u32,
    }
    let answer = |when: &str, days: u32| call(when, "StructuredOutput", json!({"days": days}));
    let lab = Lab::with(json!([answer("first", 2), answer("second", 3), always("ok")]), Options::new());
    assert_eq!(lab.claude.query_as("first").await, Ok(Estimate { days: 2 }));
    assert_eq!(lab.claude.session().query_as("second").await, Ok(Estimate { days: 3 }));
}

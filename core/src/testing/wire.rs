//! Serves the parts of the Messages API that the CLI needs.

use std::{io, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::Response,
    routing::post,
};
use futures_util::{Stream, StreamExt, stream};
use parking_lot::Mutex;
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use super::{errors, response, script::Script, socket::Listener};
use crate::types::Reply;

const JSON: &str = "application/json";
/// A client discards unread data when its connection fails, so it gets this long to read first.
const MILLISECONDS_BEFORE_DROP: u64 = 100;

pub(super) async fn serve(
    listener: tokio::net::TcpListener,
    script: Arc<Mutex<Script>>,
    stop: CancellationToken,
) {
    let routes = Router::new()
        .route("/v1/messages", post(messages))
        .route(
            "/v1/messages/count_tokens",
            post(async || ([("content-type", JSON)], r#"{"input_tokens":10}"#)),
        )
        .layer(DefaultBodyLimit::disable())
        .with_state(script);
    let _ = axum::serve(Listener(listener), routes).with_graceful_shutdown(stop.cancelled_owned()).await;
}

async fn pause(milliseconds: Option<u64>) {
    if let Some(milliseconds) = milliseconds {
        tokio::time::sleep(Duration::from_millis(milliseconds)).await;
    }
}

async fn messages(State(script): State<Arc<Mutex<Script>>>, body: Bytes) -> Response<Body> {
    let request: Value = serde_json::from_slice(&body).unwrap_or_default();
    let streams = request["stream"] == true;
    let model = request["model"].clone();
    let reply = script.lock().play(request, body.len());
    pause(reply.delay_ms).await;
    let (status, content_type, body) = match reply.status {
        Some(status) => {
            let message = reply.text.as_deref().unwrap_or(response::ERROR_MESSAGE);
            (status, JSON, errors::body(errors::type_of(status), message).to_string().into())
        }
        None if streams => (200, "text/event-stream", streamed(&reply, model)),
        None => {
            let (status, body) = unstreamed(&reply, model);
            (status, JSON, body)
        }
    };
    let mut response = Response::builder().status(status).header("content-type", content_type);
    for (name, value) in reply.headers.iter().flatten() {
        response = response.header(name, value);
    }
    response
        .body(body)
        .unwrap_or_else(|cause| Response::new(format!("The script has a bad header: {cause}").into()))
}

/// The status and the body of a response that is not streamed. A scripted break replaces the whole reply.
fn unstreamed(reply: &Reply, model: Value) -> (u16, Body) {
    let Some(point) = &reply.break_off else {
        return (200, response::message(reply, model).to_string().into());
    };
    let Some(error_type) = &point.error else {
        return (200, Body::from_stream(dropped_connection()));
    };
    (errors::status_of(error_type), errors::body(error_type, response::ERROR_MESSAGE).to_string().into())
}

fn streamed(reply: &Reply, model: Value) -> Body {
    let events = response::events(response::message(reply, model), reply.break_off.as_ref());
    let word_delay_ms = reply.word_delay_ms;
    let mut follows_word = false;
    let lines = stream::iter(events).then(move |event| {
        let waits = std::mem::replace(&mut follows_word, event["delta"]["type"] == "text_delta");
        async move {
            pause(word_delay_ms.filter(|_| waits)).await;
            let name = event["type"].as_str().unwrap_or_default();
            Ok(format!("event: {name}\ndata: {event}\n\n"))
        }
    });
    match &reply.break_off {
        Some(point) if point.error.is_none() => Body::from_stream(lines.chain(dropped_connection())),
        _ => Body::from_stream(lines),
    }
}

/// A body that fails, which makes the server close the connection.
fn dropped_connection() -> impl Stream<Item = io::Result<String>> {
    stream::once(async {
        pause(Some(MILLISECONDS_BEFORE_DROP)).await;
        Err(io::ErrorKind::ConnectionAborted.into())
    })
}

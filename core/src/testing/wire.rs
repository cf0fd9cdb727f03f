//! As much of the Messages API as the CLI needs.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{
    Router,
    body::{Body, Bytes},
    extract::{DefaultBodyLimit, State},
    http::Response,
    routing::post,
};
use futures_util::StreamExt;
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio_util::sync::CancellationToken;

use super::{script::Script, socket::Listener};
use crate::types::Reply;

pub(super) async fn serve(
    listener: tokio::net::TcpListener,
    script: Arc<Mutex<Script>>,
    stop: CancellationToken,
) {
    let routes = Router::new()
        .route("/v1/messages", post(messages))
        .route(
            "/v1/messages/count_tokens",
            post(async || ([("content-type", "application/json")], r#"{"input_tokens":10}"#)),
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
    let (streams, model) = (request["stream"] == true, request["model"].clone());
    let reply = script.lock().play(request);
    pause(reply.delay_ms).await;
    let (kind, body) = match reply.status {
        Some(status) => ("application/json", error(status, &reply).to_string().into()),
        None if streams => ("text/event-stream", stream(message(&reply, model), reply.word_delay_ms)),
        None => ("application/json", message(&reply, model).to_string().into()),
    };
    let response = Response::builder().status(reply.status.unwrap_or(200)).header("content-type", kind);
    let response =
        reply.headers.iter().flatten().fold(response, |response, (name, value)| response.header(name, value));
    response
        .body(body)
        .unwrap_or_else(|cause| Response::new(format!("The script has a bad header: {cause}").into()))
}

fn error(status: u16, reply: &Reply) -> Value {
    let kind = match status {
        400 => "invalid_request_error",
        401 => "authentication_error",
        403 => "permission_error",
        404 => "not_found_error",
        429 => "rate_limit_error",
        529 => "overloaded_error",
        _ => "api_error",
    };
    json!({"type": "error", "error": {"type": kind, "message": reply.text.as_deref().unwrap_or("A scripted error.")}})
}

fn message(reply: &Reply, model: Value) -> Value {
    let id = |prefix: &str| format!("{prefix}_{}", uuid::Uuid::new_v4().simple());
    let thinking = reply
        .thinking
        .iter()
        .map(|text| json!({"type": "thinking", "thinking": text, "signature": "scripted"}));
    let text = reply.text.iter().map(|text| json!({"type": "text", "text": text}));
    let calls = reply.tools.iter().flatten().map(|call| {
        json!({"type": "tool_use", "id": id("toolu"), "name": call.name, "input": call.input.clone().unwrap_or_default()})
    });
    let content: Vec<_> = thinking.chain(text).chain(calls).collect();
    json!({
        "id": id("msg"),
        "type": "message",
        "role": "assistant",
        "model": model,
        "stop_reason": if content.iter().any(|block| block["type"] == "tool_use") { "tool_use" } else { "end_turn" },
        "stop_sequence": null,
        "content": content,
        "usage": {"input_tokens": reply.input_tokens.unwrap_or(10), "output_tokens": reply.output_tokens.unwrap_or(5)},
    })
}

fn stream(mut message: Value, word_delay_ms: Option<u64>) -> Body {
    let (content, stop_reason) =
        (std::mem::replace(&mut message["content"], json!([])), message["stop_reason"].take());
    let mut events = vec![json!({"type": "message_start", "message": message})];
    for (index, mut block) in content.as_array().into_iter().flatten().cloned().enumerate() {
        let mut empty = |key: &str, empty: Value| std::mem::replace(&mut block[key], empty);
        let deltas = match content[index]["type"].as_str() {
            Some("thinking") => vec![
                json!({"type": "thinking_delta", "thinking": empty("thinking", json!(""))}),
                json!({"type": "signature_delta", "signature": empty("signature", json!(""))}),
            ],
            Some("tool_use") => vec![
                json!({"type": "input_json_delta", "partial_json": empty("input", json!({})).to_string()}),
            ],
            _ => {
                let text = empty("text", json!(""));
                text.as_str()
                    .unwrap_or_default()
                    .split_inclusive(' ')
                    .map(|word| json!({"type": "text_delta", "text": word}))
                    .collect()
            }
        };
        events.push(json!({"type": "content_block_start", "index": index, "content_block": block}));
        events.extend(
            deltas
                .into_iter()
                .map(|delta| json!({"type": "content_block_delta", "index": index, "delta": delta})),
        );
        events.push(json!({"type": "content_block_stop", "index": index}));
    }
    events.push(json!({"type": "message_delta", "delta": {"stop_reason": stop_reason, "stop_sequence": null}, "usage": message["usage"]}));
    events.push(json!({"type": "message_stop"}));
    let mut follows_word = false;
    Body::from_stream(futures_util::stream::iter(events).then(move |event| {
        let waits = std::mem::replace(&mut follows_word, event["delta"]["type"] == "text_delta");
        async move {
            pause(word_delay_ms.filter(|_| waits)).await;
            Ok::<_, Infallible>(format!(
                "event: {}\ndata: {event}\n\n",
                event["type"].as_str().unwrap_or_default()
            ))
        }
    }))
}

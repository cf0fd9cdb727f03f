//! An axum backend for the AI SDK's `useChat`. It has no sign-in, so it listens on loopback and gives Claude one harmless tool.

use std::{
    collections::HashMap,
    error::Error,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    body::Body,
    extract::{Path, State},
    http::{HeaderMap, StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::{get, post},
};
use serde_json::Value;
use towline::{ChatHandle, Claude, HermeticScope, Options, PermissionMode, Tool};

#[derive(serde::Deserialize, schemars::JsonSchema)]
struct Refund {
    order_id: u32,
}

struct App {
    claude: Claude,
    chats: Mutex<HashMap<String, ChatHandle>>,
}

impl App {
    fn stream(&self, chat_id: &str, body: Option<Value>) -> Response {
        let mut chats = self.chats.lock().expect("no thread has panicked");
        let open = || self.claude.chat_with(Options::new().session_key(chat_id));
        match chats.entry(chat_id.into()).or_insert_with(open).ui_message_stream(body) {
            Ok(stream) => ([(CONTENT_TYPE, "text/event-stream")], Body::from_stream(stream)).into_response(),
            Err(error) => (StatusCode::BAD_REQUEST, error.to_string()).into_response(),
        }
    }
}

async fn send(State(app): State<Arc<App>>, headers: HeaderMap, body: String) -> Response {
    // A page of another site cannot post this type.
    if headers.get(CONTENT_TYPE).is_none_or(|kind| kind != "application/json") {
        return StatusCode::UNSUPPORTED_MEDIA_TYPE.into_response();
    }
    let body: Value = serde_json::from_str(&body).unwrap_or_default();
    let chat_id = body["id"].as_str().unwrap_or_default().to_owned();
    app.stream(&chat_id, Some(body))
}

async fn reconnect(State(app): State<Arc<App>>, Path(chat_id): Path<String>) -> Response {
    app.stream(&chat_id, None)
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let refund = Tool::new("refund", "Refund an order.", async |Refund { order_id }, _| {
        Ok(format!("Refunded order {order_id}."))
    });
    let options = Options::new()
        .functions([refund.needs_approval(true)])
        .tools(Vec::<String>::new())
        .hermetic(HermeticScope::Full)
        .permission_mode(PermissionMode::Default);
    let app = App { claude: Claude::new(options)?, chats: Mutex::default() };
    let routes = Router::new()
        .route("/api/chat", post(send))
        .route("/api/chat/{chat_id}/stream", get(reconnect))
        .with_state(Arc::new(app));
    let port = std::env::var("PORT").unwrap_or("8000".into());
    let listener = tokio::net::TcpListener::bind(format!("127.0.0.1:{port}")).await?;
    println!("http://{}", listener.local_addr()?);
    Ok(axum::serve(listener, routes).await?)
}

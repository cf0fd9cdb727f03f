//! Uses Towline as `tests/scenarios/play.py` tells it to.

use std::collections::HashMap;

use tokio_util::sync::CancellationToken;

use crate::support::*;

#[derive(Default)]
struct Host {
    model: Option<ScriptedModel>,
    claude: Option<Claude>,
    sessions: HashMap<String, Session>,
    cancels: Arc<Mutex<HashMap<u64, CancellationToken>>>,
}

#[test]
#[ignore = "not a test: the program that the scenarios are played on"]
fn serve() {
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
    let mut host = Host::default();
    for line in std::io::stdin().lines() {
        runtime.block_on(host.obey(serde_json::from_str(&line.unwrap()).unwrap()));
    }
}

fn reply(message: &Value, mut fields: Value) {
    fields["id"] = message["id"].clone();
    println!("\n{fields}");
}

fn guard(name: &Value) -> Options {
    match name.as_str() {
        Some("allow") => Options::new().can_use_tool(Callback::new(|_, _| async { Ok(Decision::allow()) })),
        Some("failingPermission") => {
            Options::new().can_use_tool(Callback::new(|_, _| async { Err("on purpose".into()) }))
        }
        Some("failingHook") => {
            let fail = Callback::new(|_, _| async { Err("on purpose".into()) });
            Options::new().hook_callbacks([Hook::new(HookEvent::PreToolUse, fail)])
        }
        _ => Options::new(),
    }
}

impl Host {
    async fn obey(&mut self, mut message: Value) {
        let mut fields = json!({});
        match message["do"].as_str().unwrap() {
            "turn" => return self.start(message),
            "model" => {
                let script: Vec<Reply> = serde_json::from_value(message["script"].take()).unwrap();
                fields = json!(self.model.insert(ScriptedModel::start(script).unwrap()).options());
            }
            "client" => {
                let given = options(message["options"].take()).merged(&guard(&message["guard"]));
                self.claude = Some(Claude::new(given).unwrap());
            }
            "requests" => {
                let requests = self.model.iter().flat_map(ScriptedModel::requests);
                fields["systems"] = requests.map(|request| request.system).collect();
            }
            "cancel" => {
                _ = self.cancels.lock().remove(&message["turn"].as_u64().unwrap()).map(|c| c.cancel())
            }
            "closeModel" => self.model = None,
            "drop" => (self.claude, self.sessions) = Default::default(),
            _ => {
                if let Some(claude) = &self.claude {
                    claude.close().await.unwrap();
                }
                *self = Self::default();
            }
        }
        reply(&message, fields);
    }

    fn start(&mut self, message: Value) {
        let claude = self.claude.clone().unwrap();
        let session = message["session"].as_str().map(|name| {
            let open = || claude.session_with(options(message["sessionOptions"].clone()));
            self.sessions.entry(name.into()).or_insert_with(open).clone()
        });
        let (id, cancel, cancels) =
            (message["id"].as_u64().unwrap(), CancellationToken::new(), self.cancels.clone());
        cancels.lock().insert(id, cancel.clone());
        tokio::spawn(async move {
            let (prompt, given) = (message["prompt"].as_str().unwrap(), options(message["options"].clone()));
            let mut seen = Seen::default();
            let turn = async {
                match (session, message["stream"] == true) {
                    (Some(session), true) => seen.read(session.stream_with(prompt, given), &message).await,
                    (None, true) => seen.read(claude.stream_with(prompt, given), &message).await,
                    (Some(session), false) => Some(session.query_with(prompt, given).await),
                    (None, false) => Some(claude.query_with(prompt, given).await),
                }
            };
            // In Rust, to cancel is to drop the future.
            let mut fields = match cancel.run_until_cancelled(turn).await {
                None => json!({"error": "Abort"}),
                Some(None) => json!({}),
                Some(Some(outcome)) => describe(outcome),
            };
            (fields["events"], fields["unknown"]) = (seen.events.into(), seen.unknown.into());
            fields["streamed"] = seen.streamed.into();
            cancels.lock().remove(&id);
            reply(&message, fields);
        });
    }
}

fn describe(outcome: Result<QueryResult>) -> Value {
    match outcome {
        Ok(QueryResult { text, interrupted, session_id, usage, .. }) => {
            json!({"text": text, "interrupted": interrupted, "sessionId": session_id, "inputTokens": usage.input_tokens})
        }
        Err(error) => {
            let mut fields = json!(*error);
            fields["error"] = error.kind().into();
            fields["cause"] = json!(std::error::Error::source(&error).map(ToString::to_string));
            fields
        }
    }
}

#[derive(Default)]
struct Seen {
    events: Vec<String>,
    streamed: String,
    unknown: Vec<Value>,
}

impl Seen {
    /// `None` if it leaves the turn.
    async fn read(&mut self, mut turn: StreamHandle, message: &Value) -> Option<Result<QueryResult>> {
        let stall = message["stallMs"].as_u64();
        if message["interruptAt"] == "start" {
            turn.interrupt();
        }
        while let Some(Ok(event)) = turn.next().await {
            let kind = kind(&event);
            if message["interruptAt"] == kind && !self.events.contains(&kind) {
                tokio::time::sleep(Duration::from_millis(stall.unwrap_or(0))).await;
                turn.interrupt();
            }
            match event {
                Event::Text(piece) if stall.is_none() => self.streamed += &piece.text,
                Event::Unknown(event) => self.unknown.push(event.raw["type"].clone()),
                _ => {}
            }
            let leaves = message["leaveAt"] == kind;
            self.events.push(kind);
            if leaves {
                return None;
            }
        }
        Some(turn.done().await)
    }
}

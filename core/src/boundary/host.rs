//! Callbacks that stay in the host's language. The host pulls each call, runs it, and hands back the answer.

use std::{
    collections::{BTreeMap, HashMap},
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering},
    },
    time::Duration,
};

use parking_lot::Mutex;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::{
    language::{Language, Params},
    object::no_such_method,
    source::json,
};
use crate::{
    DirectoryStore,
    cli::mismatch::{self, Mismatch, Unsendable},
    feed::Feed,
    types::*,
};

pub(super) struct Host(Arc<Calls>);

struct Calls {
    language: Language,
    requests: Feed<Value>,
    waiting: Mutex<HashMap<u64, Waiting>>,
}

struct Waiting {
    answer: oneshot::Sender<Result<Returned, CallbackError>>,
    context: CallContext,
}

/// What one of the host's functions returned.
enum Returned {
    Json(Value),
    Unsendable(Unsendable),
}

impl Returned {
    fn from_params(params: &Params) -> Result<Self> {
        match params.unsendable("value") {
            Some(unsendable) => Ok(Self::Unsendable(unsendable.clone())),
            None => params.get("value").map(Self::Json),
        }
    }

    fn read<O: DeserializeOwned>(self, language: Language) -> Result<O, CallbackError> {
        let read = match self {
            Self::Json(value) => mismatch::read(value, language.terms()),
            Self::Unsendable(unsendable) => Err(unsendable.mismatch::<O>(language.terms())),
        };
        read.map_err(|mismatch: Mismatch| match mismatch.reason.strip_prefix("expected ") {
            Some(wanted) if mismatch.path.is_empty() => format!("it must return {wanted}").into(),
            _ => format!("it returned a wrong value: {}", mismatch.into_message()).into(),
        })
    }
}

/// Held by the client and by each of its callbacks. When the last goes, the host's feed ends.
pub(super) struct HostConnection(Arc<Calls>);

impl Drop for HostConnection {
    fn drop(&mut self) {
        self.0.requests.finish(Ok(()));
    }
}

impl Host {
    pub fn new(requests: Feed<Value>, language: Language) -> Self {
        Self(Arc::new(Calls { language, requests, waiting: Mutex::default() }))
    }

    pub fn connect(&self) -> Arc<HostConnection> {
        Arc::new(HostConnection(self.0.clone()))
    }

    /// Forgets the calls that were running at the fork, because the parent answers them.
    pub fn in_forked_child(&self) -> Self {
        std::mem::forget(self.0.requests.drain());
        std::mem::forget(std::mem::take(&mut *self.0.waiting.lock()));
        Self(self.0.clone())
    }

    /// Takes what the host says about a call: its answer, or an event.
    pub fn receive(&self, method: &str, params: &Params) -> Result<String> {
        let request: u64 = params.get("request")?;
        match method {
            "respond" => {
                let answer = match params.get::<Option<String>>("error")? {
                    None => Returned::from_params(params).map_err(CallbackError::from),
                    Some(message) if on(params.get("forModel")?) => Err(ToolError::new(message).into()),
                    Some(message) => Err(HostException { request, message }.into()),
                };
                let waiting = self.0.waiting.lock().remove(&request);
                if let Some(waiting) = waiting {
                    let _ = waiting.answer.send(answer);
                }
            }
            "emit" => {
                let event: Event = params.get("event")?;
                let context = self.0.waiting.lock().get(&request).map(|waiting| waiting.context.clone());
                if let Some(context) = context {
                    context.emit(event);
                }
            }
            _ => return Err(no_such_method(method)),
        }
        json(&())
    }
}

impl Drop for Host {
    /// With nobody left to answer, each waiting call fails.
    fn drop(&mut self) {
        self.0.requests.abandon();
        let unanswered = std::mem::take(&mut *self.0.waiting.lock());
        drop(unanswered);
    }
}

/// A function or a call's context, which the host keeps under this number until it is released.
struct Registered {
    host: Arc<HostConnection>,
    number: u64,
}

impl HostContext for Registered {
    fn number(&self) -> u64 {
        self.number
    }
}

impl Drop for Registered {
    fn drop(&mut self) {
        self.host.0.requests.push(json!({"type": "release", "callback": self.number}), 0);
    }
}

/// Tells the host when a call is cancelled before it is answered.
struct Call {
    function: Arc<Registered>,
    request: u64,
}

impl Drop for Call {
    fn drop(&mut self) {
        let calls = &self.function.host.0;
        let abandoned = calls.waiting.lock().remove(&self.request);
        if abandoned.is_some() {
            calls.requests.push(json!({"type": "cancel", "request": self.request}), 0);
        }
    }
}

impl HostConnection {
    fn callback<I, O>(self: &Arc<Self>, number: u64) -> Callback<I, O>
    where
        I: Serialize + Send + 'static,
        O: DeserializeOwned + Send + 'static,
    {
        static REQUESTS: AtomicU64 = AtomicU64::new(1);
        let function = Arc::new(Registered { host: self.clone(), number });
        Callback::inline(move |input: I, context: CallContext| {
            let call = Call { function: function.clone(), request: REQUESTS.fetch_add(1, Ordering::Relaxed) };
            let mut item = json!({
                "type": "call",
                "request": call.request,
                "callback": number,
                "input": serde_json::to_value(input).unwrap_or_default(),
                "conversation": context.conversation,
            });
            for (key, value) in [("sessionId", &context.session_id), ("toolUseId", &context.tool_use_id)] {
                if let Some(value) = value {
                    item[key] = json!(value);
                }
            }
            if let Some(number) = context.call_site.as_ref().and_then(CallSite::host_number) {
                item["context"] = number.into();
            }
            if let Some(id) = context.call_site.as_ref().and_then(CallSite::span_id) {
                item["span"] = id.into();
            }
            let (answer, mut answered) = oneshot::channel();
            let cancellation = context.cancellation.clone();
            let calls = &function.host.0;
            calls.waiting.lock().insert(call.request, Waiting { answer, context });
            calls.requests.push(item, 0);
            if calls.requests.is_abandoned() {
                answered.close();
            }
            async move {
                let answer = match cancellation.run_until_cancelled(&mut answered).await {
                    Some(answer) => answer,
                    None => {
                        // A custom spawn still answers after this, with how its process ended.
                        call.function
                            .host
                            .0
                            .requests
                            .push(json!({"type": "cancel", "request": call.request}), 0);
                        answered.await
                    }
                };
                let returned = answer.map_err(|_| "the host no longer runs callbacks")??;
                returned.read(call.function.host.0.language)
            }
        })
    }

    /// The context that the host recorded for a call. It does so only for a client that has callbacks.
    pub fn call_site(self: &Arc<Self>, params: &Params) -> Result<Option<CallSite>> {
        let number: Option<u64> = params.get("context")?;
        Ok(number.map(|number| CallSite::in_host(Registered { host: self.clone(), number })))
    }

    /// The session store that a history function was given.
    pub fn store(self: &Arc<Self>, params: &Params) -> Result<Option<AnySessionStore>> {
        let given: StoreOnly = params.spread("callbacks")?;
        let call_site = self.call_site(params)?;
        Ok(self.session_store(given.session_store)?.map(|store| store.bound_to(call_site)))
    }

    fn session_store(self: &Arc<Self>, given: Option<GivenStore>) -> Result<Option<AnySessionStore>> {
        Ok(match given {
            Some(GivenStore::Callback(number)) => Some(AnySessionStore(self.callback(number))),
            Some(GivenStore::Directory(path)) => Some(DirectoryStore::new(path)?.into()),
            None => None,
        })
    }

    /// The options of a call, with its callbacks in place.
    pub fn options(self: &Arc<Self>, params: &Params) -> Result<Options> {
        // The callbacks come first, so that their numbers are released even if an option is wrong.
        let call_site = self.call_site(params)?;
        let given: Callbacks = params.spread("callbacks").map_err(name_the_option)?;
        let tools = |tools: Vec<ToolEntry>| -> Vec<_> {
            let tool = |entry: ToolEntry| {
                Tool::from_schema(
                    entry.name,
                    entry.description,
                    entry.input_schema,
                    self.callback(entry.callback),
                )
                .read_only(on(entry.read_only))
                .needs_approval(on(entry.needs_approval))
            };
            tools.into_iter().map(tool).collect()
        };
        let hook = |entry: HookEntry| {
            let run = self.callback::<HookInput, Option<HookOutput>>(entry.callback);
            let run = Callback::inline(move |input, context| {
                let output = run.call(input, context);
                async { output.await.map(Option::unwrap_or_default) }
            });
            Hook { event: entry.event, matcher: entry.matcher, timeout: entry.timeout_ms, run }
        };
        let callbacks = Options {
            can_use_tool: given.can_use_tool.map(|number| self.callback(number)),
            hook_callbacks: given.hooks.map(|hooks| hooks.into_iter().map(hook).collect()),
            functions: given.functions.map(tools),
            tool_servers: given
                .tool_servers
                .map(|servers| servers.into_iter().map(|(name, list)| (name, tools(list))).collect()),
            check_output: given.check_output.map(|number| self.callback(number)),
            on_telemetry: given.on_telemetry.map(|number| self.callback(number)),
            tracer: given.tracer.map(|number| self.callback(number)),
            stderr: given.stderr.map(|number| self.callback(number)),
            schema_id: given.schema_id,
            spawn: given.spawn.map(|number| self.callback(number)),
            executor: given.executor.map(|number| self.callback(number)),
            session_store: self.session_store(given.session_store)?,
            call_site,
            ..Options::new()
        };
        Ok(params.spread::<Options>("options")?.merged(&callbacks))
    }
}

/// Renames `hooks` in an error to `hook_callbacks`, which is what the user wrote. The binding sends them as `hooks`.
fn name_the_option(error: Error) -> Error {
    let Some(field) = error.field.as_deref().filter(|field| field.starts_with("hooks[")) else {
        return error;
    };
    let key = field.split_once(']').map_or("", |(_, key)| key);
    let option = format!("hook_callbacks{}", key.trim_end_matches("Ms"));
    let message = error.message.replacen(field, &option, 1);
    error.with(|failure| {
        failure.message = message;
        failure.field = Some(option);
    })
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct Callbacks {
    can_use_tool: Option<u64>,
    hooks: Option<Vec<HookEntry>>,
    functions: Option<Vec<ToolEntry>>,
    tool_servers: Option<BTreeMap<String, Vec<ToolEntry>>>,
    check_output: Option<u64>,
    on_telemetry: Option<u64>,
    tracer: Option<u64>,
    stderr: Option<u64>,
    schema_id: Option<u64>,
    spawn: Option<u64>,
    executor: Option<u64>,
    session_store: Option<GivenStore>,
}

/// Towline's own store crosses as its path, which saves each of its calls a trip to the host and back.
#[derive(Deserialize)]
#[serde(untagged)]
enum GivenStore {
    Callback(u64),
    Directory(String),
}

/// The callbacks of a history function.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct StoreOnly {
    session_store: Option<GivenStore>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct HookEntry {
    event: HookEvent,
    matcher: Option<String>,
    #[serde(default, with = "crate::types::milliseconds")]
    timeout_ms: Option<Duration>,
    callback: u64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ToolEntry {
    name: String,
    description: String,
    input_schema: Value,
    read_only: Option<bool>,
    needs_approval: Option<bool>,
    callback: u64,
}

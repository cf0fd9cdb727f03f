//! Terminal harnesses and their terminals. Bytes cross as base64.

use std::{
    path::PathBuf,
    sync::Arc,
    task::{Context, Poll},
};

use base64::Engine;
use serde::Serialize;
use serde_json::json;
use tokio_util::task::AbortOnDropHandle;

use super::{
    host::HostConnection,
    language::{Language, Params},
    object::{KeepAlive, Object, Opened, no_such_method},
    source::{Source, batch, json},
};
use crate::{
    client::ChatEvents,
    feed::Feed,
    system::runtime::spawn,
    terminal::{TerminalHarness, TerminalSession},
    types::*,
};

pub(super) struct Harness {
    harness: TerminalHarness,
    connection: Arc<HostConnection>,
}

/// The options of a call to a harness.
///
/// Python and Node keep in-process servers in `mcp_servers`. That option arrives with `tool_servers` beside it even if
/// that is empty, so that it replaces all of a client's servers. A harness has no in-process servers to replace.
fn terminal_options(connection: &Arc<HostConnection>, params: &Params) -> Result<Options> {
    let mut options = connection.options(params)?;
    options.tool_servers.take_if(|servers| servers.is_empty());
    Ok(options)
}

impl Harness {
    pub fn open(connection: Arc<HostConnection>, params: &Params) -> Result<Opened> {
        let options = terminal_options(&connection, params)?;
        let harness = TerminalHarness::new(params.get::<Option<Vec<PathBuf>>>("allowedRoots")?, options)?;
        Ok(Opened::plain(Self { harness, connection }))
    }
}

impl Object for Harness {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        let harness = &self.harness;
        Ok(match method {
            "createSession" => {
                let options = terminal_options(&self.connection, params)?;
                Opened::plain(harness.create_session(options, params.spread("terminal")?)?)
            }
            "get" => {
                let found = harness.get(&params.get::<String>("id")?);
                Opened::plain(
                    found.ok_or_else(|| Error::SessionNotFound(Failure::new("there is no such terminal")))?,
                )
            }
            "listen" => {
                let events = match &*params.get::<String>("topic")? {
                    "chat" => harness.chat(),
                    "status" => harness.status(),
                    _ => return Err(Error::invalid("topic", "must be \"chat\" or \"status\"")),
                };
                let feed = events.0.feed.clone();
                Opened::new(KeepAlive(events), feed)
            }
            "close" => Opened::task(harness.close()),
            _ => return Err(no_such_method(method)),
        })
    }

    fn call(&self, method: &str, _: &Params) -> Result<String> {
        match method {
            "list" => json(&self.harness.list().iter().map(TerminalSession::id).collect::<Vec<_>>()),
            _ => Err(no_such_method(method)),
        }
    }
}

impl Object for TerminalSession {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        let reader = |events: ChatEvents| {
            let feed = events.0.feed.clone();
            Opened::new(KeepAlive(events), feed)
        };
        Ok(match method {
            "ready" => abortable_task(self.ready()),
            "sendPrompt" => abortable_task(
                self.send_prompt_with(&params.get::<String>("prompt")?, params.spread("options")?),
            ),
            "query" => {
                abortable_task(self.query_with(&params.get::<String>("prompt")?, params.spread("options")?))
            }
            "events" => reader(self.events()),
            "subscribe" => reader(self.subscribe()),
            "output" => {
                let output = self.output();
                let bytes = OutputBytes(output.0.feed.clone());
                Opened::new(KeepAlive(output), bytes)
            }
            "transcript" => Opened::task(self.transcript()),
            "timeline" => {
                super::timeline::timeline(params.language, self.timeline_reader(params.spread("options")?))
            }
            "watch" => super::timeline::watch(self.watch(params.spread("options")?)),
            "blob" => {
                let blob = self.blob(&params.get::<String>("blobId")?);
                let encode =
                    |blob: TerminalBlob| json!({"mediaType": blob.media_type, "data": base64(&blob.data)});
                Opened::task(async move { Ok(blob.await?.map(encode)) })
            }
            "close" => Opened::task(self.kill()),
            _ => return Err(no_such_method(method)),
        })
    }

    fn call(&self, method: &str, params: &Params) -> Result<String> {
        match method {
            "info" => return json(&self.info()),
            "screen" => return json(&self.screen()),
            "answer" => {
                return super::answers::answer(self.subscribers(), params, |id, decision| {
                    self.subscribers().answer(id, decision)
                });
            }
            "interrupt" => self.interrupt(),
            "resize" => self.resize(params.get("columns")?, params.get("rows")?)?,
            "write" => {
                let bytes = base64::engine::general_purpose::STANDARD.decode(params.get::<String>("data")?);
                self.write(bytes.map_err(|cause| Error::invalid("data", cause))?)?;
            }
            _ => return Err(no_such_method(method)),
        }
        json(&())
    }
}

/// Like `Opened::task`, for work that stops when its handle is cancelled or released.
fn abortable_task<T: Serialize + Clone + Send + 'static>(
    work: impl Future<Output = Result<T>> + Send + 'static,
) -> Opened {
    let feed = Feed::<(), T>::new();
    let writer = feed.clone();
    Opened::new(AbortOnDropHandle::new(spawn(async move { writer.finish(work.await) })), feed)
}

impl Object for AbortOnDropHandle<()> {
    fn cancel(&self) -> bool {
        self.abort();
        false
    }
}

/// A batch of output, as one item.
struct OutputBytes(Feed<Vec<u8>>);

impl Source for OutputBytes {
    fn poll_ready(&self, context: &mut Context<'_>) -> Poll<()> {
        self.0.poll_ready(context)
    }

    fn drain(&self, language: Language) -> Vec<String> {
        let (mut chunks, end) = self.0.drain();
        let item =
            (!chunks.is_empty()).then(|| format!("\"{}\"", base64(&chunks.make_contiguous().concat())));
        batch(&item.unwrap_or_default(), &[], Vec::new(), end, language)
    }

    fn abort(&self, error: Error) {
        self.0.finish(Err(error));
    }
}

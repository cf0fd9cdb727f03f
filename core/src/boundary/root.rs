//! The methods that need no client.

use std::{path::PathBuf, sync::Arc};

use parking_lot::Mutex;

use super::{
    conversations::Client,
    host::Host,
    language::Params,
    object::{Object, Opened, no_such_method},
    plain_text::TextStream,
    source::json,
    terminal::Harness,
};
use crate::{DirectoryStore, McpConfig, feed::Feed, testing::ScriptedModel, types::*};

pub(super) struct Root;

impl Object for Root {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        match method {
            "host" => {
                let requests = Feed::new();
                Ok(Opened::new(Host::new(requests.clone(), params.language), requests))
            }
            "scriptedModel" => Ok(Opened::plain(ScriptedModel::start(params.get::<Vec<Reply>>("replies")?)?)),
            "scriptedModelFromSession" => {
                let session_id: String = params.get("sessionId")?;
                Ok(Opened::plain(ScriptedModel::from_session(&session_id, &params.spread("options")?)?))
            }
            "mcpConfig" => {
                let config = params.get::<Option<PathBuf>>("path")?.map(McpConfig::load).transpose()?;
                Ok(Opened::plain(Mutex::new(config.unwrap_or_default())))
            }
            "plainText" => Ok(Opened::plain(TextStream::default())),
            "directoryStore" => Ok(Opened::plain(DirectoryStore::new(params.get::<PathBuf>("path")?)?)),
            _ => super::history::open(method, params, None),
        }
    }

    fn call(&self, method: &str, params: &Params) -> Result<String> {
        match method {
            "main" => json(&super::commands::main(params)?),
            "isValidSessionId" => json(&crate::history::is_valid_session_id(&params.get::<String>("text")?)),
            _ => Err(no_such_method(method)),
        }
    }

    fn after_fork(&self) -> Option<Arc<dyn Object>> {
        Some(Arc::new(Self))
    }
}

impl Object for Host {
    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        match method {
            "client" => Client::open(self.connect(), params),
            "terminalHarness" => Harness::open(self.connect(), params),
            _ => super::history::open(method, params, self.connect().store(params)?),
        }
    }

    fn call(&self, method: &str, params: &Params) -> Result<String> {
        self.receive(method, params)
    }

    fn after_fork(&self) -> Option<Arc<dyn Object>> {
        Some(Arc::new(self.in_forked_child()))
    }
}

impl Object for DirectoryStore {
    fn call(&self, method: &str, _: &Params) -> Result<String> {
        match method {
            // A path that is not Unicode gives null, and the store is then called like any other.
            "path" => Ok(serde_json::json!(self.path().to_str()).to_string()),
            _ => Err(no_such_method(method)),
        }
    }

    fn open(&self, method: &str, params: &Params) -> Result<Opened> {
        let call = serde_json::json!({"method": method, "args": params.get::<Vec<String>>("args")?});
        let call = serde_json::from_value::<StoreCall>(call).map_err(|_| no_such_method(method))?;
        let store = self.clone();
        let typed = |cause: CallbackError| {
            cause.downcast().map_or_else(|other| Error::execution(other.to_string()), |own| *own)
        };
        Ok(Opened::task(async move { call.on(&store).await.map_err(typed) }))
    }

    fn after_fork(&self) -> Option<Arc<dyn Object>> {
        Some(Arc::new(self.clone()))
    }
}

impl Object for ScriptedModel {
    fn call(&self, method: &str, params: &Params) -> Result<String> {
        match method {
            "add" => json(&self.add(params.get::<Vec<Reply>>("replies")?)?),
            "requests" => json(&self.requests()),
            "unused" => json(&self.unused().iter().map(|reply| spelled(reply, params)).collect::<Vec<_>>()),
            "options" => json(&spelled(&self.options(), params)),
            "configDir" => json(&self.config_dir()),
            _ => Err(no_such_method(method)),
        }
    }
}

/// Data that callers hand in, with its fields named as the host would write them.
fn spelled(input: &impl serde::Serialize, params: &Params) -> JsonObject {
    let input = serde_json::json!(input);
    let fields = input.as_object().into_iter().flatten();
    fields.map(|(name, value)| (params.language.spell(name), value.clone())).collect()
}

impl Object for Mutex<McpConfig> {
    fn call(&self, method: &str, params: &Params) -> Result<String> {
        let mut config = self.lock();
        match method {
            "add" => _ = config.add(&params.get::<String>("name")?, &params.get("server")?)?,
            "remove" => _ = config.remove(&params.get::<String>("name")?),
            "save" => config.save(params.get::<PathBuf>("path")?)?,
            "json" => return json(&config.to_json()),
            _ => return Err(no_such_method(method)),
        }
        json(&())
    }
}

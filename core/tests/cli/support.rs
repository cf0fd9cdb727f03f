use std::{
    path::{Path, PathBuf},
    time::Duration,
};

pub use futures_util::{Stream, StreamExt};
pub use serde_json::{Value, json};
pub use towline::{testing::ScriptedModel, *};

/// Generous, because it is only ever used up by a failing test.
pub const PATIENCE: Duration = Duration::from_secs(60);

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

pub fn cli() -> PathBuf {
    std::env::var_os("CLAUDE_CLI").expect("set CLAUDE_CLI to what tools/install-cli prints").into()
}

/// A scripted model and a client that is sealed in with it.
pub struct Lab {
    pub claude: Claude,
    pub options: Options,
    pub model: ScriptedModel,
}

impl Lab {
    pub fn new(script: Value) -> Self {
        Self::with(script, Options::new())
    }

    pub fn with(script: Value, options: Options) -> Self {
        let model = ScriptedModel::start(serde_json::from_value::<Vec<Reply>>(script).unwrap()).unwrap();
        let options = model.options().executable(cli()).merged(&options);
        Self { claude: Claude::new(options.clone()).unwrap(), options, model }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.model.cwd().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }
}

impl Drop for Lab {
    fn drop(&mut self) {
        // The processes must be gone before their home is deleted.
        let closing = self.claude.close();
        let wait = || tokio::runtime::Builder::new_current_thread().build().unwrap().block_on(closing);
        std::thread::scope(|scope| drop(scope.spawn(wait)));
    }
}

pub fn kind(event: &Event) -> String {
    json!(event)["type"].as_str().unwrap().into()
}

pub fn streamed_text(events: &[Event]) -> String {
    events
        .iter()
        .filter_map(|event| if let Event::Text(piece) = event { Some(&*piece.text) } else { None })
        .collect()
}

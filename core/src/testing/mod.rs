//! A scripted replacement for the model, so that the real CLI runs with no login, no network and no cost.

mod errors;
mod recording;
mod replay;
mod request;
mod response;
mod rules;
mod script;
mod socket;
#[cfg(test)]
mod tests;
mod wire;

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use parking_lot::Mutex;
use tokio_util::sync::{CancellationToken, DropGuard};

pub use self::replay::replay;
use self::{recording::Recording, script::Script};
pub use crate::storage::check_session_store;
use crate::{driver::running, system::runtime::runtime, types::*};

const PLACEHOLDER_KEY: &str = "sk-ant-placeholder-for-the-scripted-model";

/// A Messages API on loopback that plays a script. Dropping it stops the server, ends the CLIs that still
/// run in its home, and deletes its directories.
pub struct ScriptedModel {
    script: Arc<Mutex<Script>>,
    url: String,
    cwd: PathBuf,
    home: PathBuf,
    _stop_when_dropped: DropGuard,
    _root: tempfile::TempDir,
}

crate::types::debug_as_name!(ScriptedModel);

impl ScriptedModel {
    /// Starts the server. A request that matches no reply gets a 400 that says so.
    pub fn start(replies: impl IntoIterator<Item = Reply>) -> Result<Self> {
        let model = Self::listen()
            .map_err(|cause| Error::execution(format!("cannot start the scripted model: {cause}")))?;
        model.add(replies)?;
        Ok(model)
    }

    /// Starts a model that replays a stored conversation's replies, including its subagents'. In their tool calls, the
    /// recorded directory is replaced with this model's. It blocks while it reads.
    pub fn from_session(session_id: &str, options: &HistoryOptions) -> Result<Self> {
        let model = Self::start([])?;
        let recording = Recording::read(session_id, options, &model.cwd)?;
        model.script.lock().recording = recording;
        Ok(model)
    }

    fn listen() -> std::io::Result<Self> {
        let root = tempfile::Builder::new().prefix("towline-").tempdir()?;
        let real_root = dunce::canonicalize(root.path())?;
        for directory in ["home", "home/tmp", "work"] {
            std::fs::create_dir(real_root.join(directory))?;
        }
        // Without this the interactive UI would stop at its onboarding, and then ask about the key.
        let state = serde_json::json!({
            "hasCompletedOnboarding": true,
            "customApiKeyResponses": {"approved": [PLACEHOLDER_KEY[PLACEHOLDER_KEY.len() - 20..]]},
        });
        std::fs::write(real_root.join("home/.claude.json"), state.to_string())?;
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        listener.set_nonblocking(true)?;
        let url = format!("http://{}", listener.local_addr()?);
        let _runtime_guard = runtime().enter();
        let script = Arc::<Mutex<Script>>::default();
        let stop = CancellationToken::new();
        runtime().spawn(wire::serve(
            tokio::net::TcpListener::from_std(listener)?,
            script.clone(),
            stop.clone(),
        ));
        let cwd = real_root.join("work");
        let home = real_root.join("home");
        Ok(Self { script, url, cwd, home, _stop_when_dropped: stop.drop_guard(), _root: root })
    }

    /// Appends to the script.
    pub fn add(&self, replies: impl IntoIterator<Item = Reply>) -> Result<()> {
        self.script.lock().add(replies)
    }

    /// The requests so far, oldest first.
    pub fn requests(&self) -> Vec<ModelRequest> {
        self.script.lock().requests.clone()
    }

    /// The replies that no request has taken so far.
    pub fn unused(&self) -> Vec<Reply> {
        self.script.lock().unused()
    }

    /// Client options that point the CLI at this model, and isolate it from the user's login, settings and history.
    /// They set an environment that is empty except for PATH, a temporary home and working directory, and a placeholder
    /// key.
    pub fn options(&self) -> Options {
        let home = self.home.to_string_lossy();
        let path = std::env::var("PATH").unwrap_or_default();
        let temporary = self.home.join("tmp");
        let variables = [
            ("HOME", &*home),
            ("USERPROFILE", &home),
            ("TMPDIR", &temporary.to_string_lossy()),
            ("PATH", &path),
            ("LANG", "C.UTF-8"),
            ("ANTHROPIC_BASE_URL", &self.url),
            ("ANTHROPIC_API_KEY", PLACEHOLDER_KEY),
            ("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1"),
            ("DISABLE_AUTOUPDATER", "1"),
            // Otherwise the interactive UI would use up a reply to generate the conversation's title.
            ("CLAUDE_CODE_DISABLE_TERMINAL_TITLE", "1"),
        ];
        let mut options = Options::new().cwd(&self.cwd).inherit_env(false);
        if cfg!(target_os = "macos") {
            // Under the real name, the CLI would look up the user's login in the Keychain.
            options = options.env_var("USER", "scripted-model");
        }
        if cfg!(windows) {
            for name in ["TEMP", "TMP"] {
                options = options.env_var(name, temporary.to_string_lossy());
            }
        }
        variables.into_iter().fold(options, |options, (name, value)| options.env_var(name, value))
    }

    /// The empty directory that Claude works in.
    pub fn cwd(&self) -> &Path {
        &self.cwd
    }

    /// Where the CLI keeps its settings and transcripts, for the functions that read history.
    pub fn config_dir(&self) -> PathBuf {
        self.home.join(".claude")
    }

    /// The temporary home.
    pub fn home(&self) -> &Path {
        &self.home
    }
}

impl Drop for ScriptedModel {
    fn drop(&mut self) {
        // A CLI that exits later would save its state, and so create the directories again.
        running::end_all_in(&self.home);
    }
}

//! Finding the stored conversation that the options pick.

use std::path::{Path, PathBuf};

use super::owner::Owner;
use crate::{
    history::{find_stored, get_session_info},
    launch::{Launch, Setting},
    system::runtime::off_thread,
    types::*,
};

impl Owner {
    /// Before the first process: adds what the stored conversation says to the options. Returns whether it did.
    pub async fn locate_origin(&mut self, launch: &Launch) -> Result<bool> {
        let options = self.options();
        let key_id = options.key_id();
        let Some(id) = options.resumed_id().or(key_id.clone()) else { return Ok(false) };
        if self.memory.is_origin_located || options.executor.is_some() {
            return Ok(false);
        }
        self.memory.is_origin_located = true;
        if options.runs_elsewhere() {
            // Its files are out of reach, so a key is resumed, and is created if that fails.
            self.memory.session_id = key_id;
            return Ok(self.memory.session_id.is_some());
        }
        // A key's id has one spelling, so with a `cwd` the search has nothing to add.
        if key_id.is_some() && options.cwd.is_some() {
            return Ok(false);
        }
        let Some(config_dir) = launch.config_dir() else { return Ok(false) };
        let found = self.wait(off_thread(move || Ok(stored_options(&config_dir, &id, &options)))).await?;
        let has_news = found != Options::new();
        if has_news {
            self.config.push(None, Setting::Options(Box::new(found)));
            self.publish_config();
        }
        Ok(has_news)
    }
}

/// The conversation's own folder, if no `cwd` is given, and its id as the CLI has to spell it.
fn stored_options(config_dir: &Path, id: &str, options: &Options) -> Options {
    let wants_folder = options.cwd.is_none();
    let in_store = || {
        let store = options.session_store.clone().filter(|_| wants_folder)?;
        // If the store fails, so does loading the conversation, which reports it.
        let info = get_session_info(id, &HistoryOptions::default().session_store(store)).ok()?;
        Some((id.to_owned(), info.cwd))
    };
    let Some((spelling, folder)) = find_stored(config_dir, id).or_else(in_store) else {
        return Options::new();
    };
    Options {
        cwd: folder.map(PathBuf::from).filter(|folder| wants_folder && folder.is_dir()),
        resume: Some(spelling).filter(|spelling| spelling != id && options.resume.is_some()),
        ..Options::new()
    }
}

//! For a conversation without a session store: checks that the CLI has written a turn to its transcript.

use std::path::Path;

use super::{lines, recorder::last_line};
use crate::{
    history::expected_transcript, launch::Launch, protocol::Outcome, system::runtime::off_thread, types::*,
};

/// If there is no transcript where Towline expects one, this only checks that the CLI could have written there.
pub(crate) async fn check_written(outcome: &Outcome, launch: &Launch, options: &Options) -> Result<()> {
    let Some((line, config_dir)) = last_line(outcome).zip(launch.transcript_directory(options)) else {
        return Ok(());
    };
    let cwd = launch.cwd.clone();
    let id = outcome.result.session_id.clone();
    off_thread(move || {
        let path = expected_transcript(&config_dir, &cwd, &id);
        let is_written = match path.exists() {
            true => lines::wait_until_written(&path, 0, &line),
            false => can_create(&path),
        };
        if is_written { Ok(()) } else { Err(lines::not_written(&path)) }
    })
    .await
}

/// Whether the nearest folder on the way to `path` that exists takes a new file.
fn can_create(path: &Path) -> bool {
    let nearest = path.ancestors().find(|folder| folder.exists());
    nearest.is_some_and(|folder| tempfile::tempfile_in(folder).is_ok())
}

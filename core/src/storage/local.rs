//! For a conversation without a session store: checks that the CLI has written a turn to its transcript.

use super::{lines, recorder::last_line};
use crate::{
    history::expected_transcript, launch::Launch, protocol::Outcome, system::runtime::off_thread, types::*,
};

/// A CLI that keeps no transcript where Towline expects one is taken on trust.
pub(crate) async fn check_written(outcome: &Outcome, launch: &Launch, options: &Options) -> Result<()> {
    let Some((line, config_dir)) = last_line(outcome).zip(launch.transcript_directory(options)) else {
        return Ok(());
    };
    let cwd = launch.cwd.clone();
    let id = outcome.result.session_id.clone();
    off_thread(move || {
        let path = expected_transcript(&config_dir, &cwd, &id);
        let is_written = !path.exists() || lines::wait_until_written(&path, 0, &line);
        if is_written { Ok(()) } else { Err(lines::not_written(&path)) }
    })
    .await
}

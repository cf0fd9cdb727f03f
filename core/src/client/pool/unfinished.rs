//! What a new process does about the calls that its conversation has left without a result.

use std::path::Path;

use crate::{
    approvals::{self, Call, Unfinished},
    driver::{Assignment, Start},
    history::transcript_path,
    system::{files, runtime::read_files},
    types::*,
};

/// Readies the transcript that `start` resumes, under its lock, so that the process runs no call but that of a replay.
pub(super) async fn prepare(start: &Start, assignment: &Assignment, id: Option<&str>) -> Result<Unfinished> {
    let options = &assignment.options;
    let is_fork = start.forks();
    let id = if is_fork { options.resumed_id() } else { id.map(str::to_owned) };
    let directory = start.launch.transcript_directory(options).filter(|_| start.resumes());
    let Some((directory, id)) = directory.zip(id) else { return Ok(Unfinished::default()) };
    let cwd = start.launch.cwd.clone();
    let replay = assignment.replay.clone();
    read_files(move || {
        let transcript = transcript_path(&directory, &cwd, &id)?;
        let unfinished = Unfinished::read(&transcript)?;
        match (replay, &unfinished.marked_call) {
            (Some(replay), _) if replay.fits(&unfinished) => {
                // The new marker hides a hook's, so the hook's request has to be in the file first.
                approvals::write(&transcript, &unfinished.requests)?;
                restore_plan(&directory, &replay.call)?;
                approvals::mark_to_run(&transcript, &replay.call)?;
            }
            (Some(_), _) => return Err(approvals::answered_elsewhere()),
            (None, Some(call_id)) => approvals::prevent_running(&transcript, call_id)?,
            (None, None) => {}
        }
        // The origin's requests stay the origin's.
        Ok(if is_fork { Unfinished::default() } else { unfinished })
    })
    .await
}

/// The CLI refuses to propose a plan whose file is missing, and another machine has never had that file.
fn restore_plan(config_dir: &Path, call: &Call) -> Result<()> {
    let field = |name: &str| call.input.get(name)?.as_str().filter(|_| call.name == "ExitPlanMode");
    let name = field("planFilePath").and_then(|path| Path::new(path).file_name());
    let Some((name, plan)) = name.zip(field("plan")) else { return Ok(()) };
    let path = config_dir.join("plans").join(name);
    if path.exists() {
        return Ok(());
    }
    files::replace(&path, plan.as_bytes()).map_err(|cause| files::failed("write", &path, &cause))
}

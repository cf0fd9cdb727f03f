//! Explains why a process failed to start.
//!
//! A prefix or a wrapper script writes to the same stderr as the CLI, so words there prove nothing. An option is
//! blamed only if the CLI gave a reason code, or if Towline can see the fault for itself.

use crate::{
    McpConfig,
    history::transcript_path,
    launch::{Launch, check_version, installed_version},
    system::runtime::read_files,
    types::*,
};

pub(super) async fn diagnose(error: Error, launch: &Launch, args: &[String], options: &Options) -> Error {
    let is_local = !options.runs_elsewhere();
    if is_local
        && let Some(version) = installed_version(launch).await
        && let Err(too_old) = check_version(Some(&version), launch)
    {
        return too_old;
    }
    if let Some(flag) = rejected_flag(&error, args) {
        let mut extra_flags =
            options.extra_args.iter().flatten().map(|(name, _)| name.trim_start_matches('-'));
        if extra_flags.any(|name| name == flag) {
            return Error::invalid("extra_args", format!("the CLI has no flag --{flag}"));
        }
        let message = format!("These options need a Claude Code that has --{flag}. Run `claude update`.");
        return Error::CliVersion(Failure::new(message));
    }
    match error.code.as_deref() {
        Some("bypass_root") => return Error::invalid("permission_mode", &error.message),
        Some("sandbox_required_unavailable") if options.sandbox.is_some() => {
            return Error::invalid("sandbox", &error.message);
        }
        _ => {}
    }
    if !is_local || error.exit_code != Some(1) {
        return error;
    }
    let launch = launch.clone();
    let args = args.to_vec();
    let options = options.clone();
    read_files(move || check_files(&launch, &args, &options)).await.err().unwrap_or(error)
}

/// The flag among `args` that the CLI's argument parser did not know.
pub(super) fn rejected_flag<'a>(error: &Error, args: &'a [String]) -> Option<&'a str> {
    let stderr = error.stderr.as_ref()?;
    let rejected = args.iter().find(|arg| stderr.contains(&format!("error: unknown option '{arg}'")))?;
    rejected.strip_prefix("--")?.split('=').next()
}

fn check_files(launch: &Launch, args: &[String], options: &Options) -> Result<()> {
    let passes = |flag: &str| args.iter().any(|arg| arg.starts_with(flag));
    if passes("--session-id=")
        && let Some((id, directory)) = options.session_id.as_ref().zip(launch.config_dir())
        && transcript_path(&directory, &launch.cwd, id).is_ok_and(|path| path.exists())
    {
        return Err(Error::invalid("session_id", format!("{id} is already in use")));
    }
    if passes("--worktree") && !launch.cwd.ancestors().any(|directory| directory.join(".git").exists()) {
        return Err(Error::invalid(
            "worktree",
            format!("{} is not in a git repository", launch.cwd.display()),
        ));
    }
    for path in options.mcp_config.iter().flat_map(Paths::as_slice) {
        if let Err(unreadable) = McpConfig::load(launch.cwd.join(path)) {
            return Err(Error::invalid("mcp_config", unreadable.message.trim_start_matches("`path`: ")));
        }
    }
    Ok(())
}

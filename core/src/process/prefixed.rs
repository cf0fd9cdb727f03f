//! A CLI behind a command such as `docker exec -i` or `ssh`.
//!
//! `docker` passes arguments on unchanged, while `ssh` has a shell split them again. So the prefix gets only the word
//! `sh`. The real command line and the environment follow on its input, where `ps` cannot see them.

use std::{path::Path, time::Duration};

use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::{Process, Purpose, TREE_SCRIPT, local};
use crate::{
    launch::{Launch, Prefix},
    types::{Error, Options, Result},
};

/// The remote shell prints this just before it starts the CLI.
const READY: &str = "towline-ready";
/// A signal would reach only the local command, so the CLI gets time to act on `end_session`.
const EXIT_GRACE: Duration = Duration::from_secs(2);
/// On Linux, puts a relay between the shell's input and the CLI, which ends the CLI and its commands if the host dies.
/// Only Linux has `/proc/self/ns`. If the named pipe cannot be made, the CLI reads the input itself.
const START_RELAY: &str = r#"
if [ -d /proc/self/ns ] && command -v cat >/dev/null && towline_folder=$(mktemp -d 2>/dev/null); then
  if mkfifo "$towline_folder/input" 2>/dev/null; then
    exec 3<&0
    ( RELAY $$ <&3 3<&- >"$towline_folder/input" 2>/dev/null & )
    exec <"$towline_folder/input" 3<&-
  fi
  rm -r "$towline_folder"
fi"#;

pub(super) async fn start(
    launch: &Launch,
    args: Vec<String>,
    prefix: &Prefix,
    options: &Options,
    purpose: Purpose,
) -> Result<Process> {
    let script = script(launch, &args, prefix, purpose)?;
    let rest: Vec<_> = prefix.command[1..].iter().cloned().chain(["sh".into()]).collect();
    let mut process = local::start(Path::new(&prefix.command[0]), &rest, launch, None, EXIT_GRACE)?;
    // If the write fails, the process has exited, which the loop below reports.
    let _ = process.input.write_all(script.as_bytes()).await;
    // The shell reads ahead, so nothing more may be sent until it has read the whole script.
    let mut output = BufReader::new(process.output);
    let mut line = Vec::new();
    while !line.trim_ascii().ends_with(READY.as_bytes()) {
        line.clear();
        if !matches!(output.read_until(b'\n', &mut line).await, Ok(1..)) {
            let exit = process.exit.await.unwrap_or_default();
            process.stderr.relay.assign(options);
            return Err(process.stderr.explain(exit, "before the command prefix had reached it").await);
        }
    }
    Ok(Process { output: Box::pin(output), tree: None, ..process })
}

/// The shell script that enters the directory, sets the variables and starts the CLI.
fn script(launch: &Launch, args: &[String], prefix: &Prefix, purpose: Purpose) -> Result<String> {
    let command = |words: &[&str]| {
        shlex::try_join(words.iter().copied()).map_err(|cause| Error::invalid("command_prefix", cause))
    };
    let mut steps = Vec::new();
    if let Some(cwd) = &prefix.cwd {
        steps.push(command(&["cd", "--", &cwd.to_string_lossy()])?);
    }
    for (name, value) in &prefix.env {
        steps.push(match value {
            Some(value) => command(&["export", &format!("{name}={value}")])?,
            None => command(&["unset", name])?,
        });
    }
    let executable = launch.executable.to_string_lossy();
    let exec: Vec<_> = ["exec", &executable].into_iter().chain(args.iter().map(String::as_str)).collect();
    let start_cli = format!("{} && echo {READY} && {}; exit 1", steps.join(" && "), command(&exec)?);
    if purpose == Purpose::Subcommand {
        return Ok(format!("{start_cli}\n"));
    }
    let marker = format!("TOWLINE_OWNER_{}", uuid::Uuid::new_v4().simple());
    let relay = command(&["sh", "-c", TREE_SCRIPT, "towline-watcher", "relay", "environment", &marker])?;
    let start_relay = START_RELAY.replace("RELAY", &relay);
    // The braces make the shell read all of it before it runs any.
    Ok(format!("{{ {start_relay}\nexport {marker}=1; {start_cli}; }}\n"))
}

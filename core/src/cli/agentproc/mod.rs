//! An agent for AgentProc 0.4: one process for each turn, with JSON lines in and out.

mod attachments;
mod permissions;
mod turn;
mod wire;

use std::path::PathBuf;

use clap::{Args, ValueHint};

use super::{
    exit::{Exit, Outcome},
    flags::ClaudeFlags,
    stdio,
};
use crate::{
    Claude,
    system::runtime::spawn,
    types::{AgentProcOptions, CallSite},
};

const PROFILE: &str = include_str!("profile.yaml");

#[derive(Args)]
#[command(after_help = "Example:\n  towline agentproc --print-profile > claude.yaml\n  \
    agentproc --profile claude.yaml --prompt hello")]
pub(super) struct Arguments {
    /// Print a profile for AgentProc's runners, and stop
    #[arg(long)]
    print_profile: bool,
    /// Read local attachments under this directory; repeat it for more
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    attachment_dir: Option<Vec<PathBuf>>,
    /// Download attachments from this host, or host:port; repeat it for more
    #[arg(long, value_name = "HOST")]
    attachment_host: Option<Vec<String>>,
    /// Also stream the model's reasoning, as partials with the role `thinking`
    #[arg(long)]
    send_thinking: bool,
    #[command(flatten)]
    claude: ClaudeFlags,
}

pub(super) async fn run(arguments: Arguments) -> Outcome {
    if arguments.print_profile {
        return stdio::print(PROFILE.lines());
    }
    let claude = match arguments.claude.into_options().and_then(|options| Ok(Claude::new(options)?)) {
        Ok(claude) => claude,
        Err(exit) => {
            // A runner shows events to its user, but may only log standard error. So the error is sent as an event too.
            let exit = exit.with_flags_of(&Arguments::augment_args(clap::Command::new("agentproc")));
            wire::send(wire::line(&wire::error(exit.message.as_deref().unwrap_or_default(), None))).await?;
            return Err(exit);
        }
    };
    let options = AgentProcOptions {
        attachment_dirs: arguments.attachment_dir,
        attachment_hosts: arguments.attachment_host,
        send_thinking: Some(arguments.send_thinking),
    };
    match claude.agentproc(options).await {
        0 => Ok(()),
        code => Err(Exit::silent(code)),
    }
}

impl Claude {
    /// Answers one AgentProc turn on the process's standard input and output, and returns the exit code for it.
    /// SIGINT and SIGTERM are caught meanwhile. A failure goes to the runner as an `error` event.
    pub async fn agentproc(&self, options: AgentProcOptions) -> u8 {
        self.agentproc_for(options, CallSite::capture()).await
    }

    pub(crate) async fn agentproc_for(&self, options: AgentProcOptions, call_site: CallSite) -> u8 {
        let serving = spawn(turn::serve(self.clone(), options, call_site));
        let serving = tokio_util::task::AbortOnDropHandle::new(serving);
        serving.await.unwrap_or(super::exit::FAILURE)
    }
}

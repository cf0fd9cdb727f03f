//! Typed wrappers for `claude auth`, `mcp`, `plugin` and the other subcommands.

mod mcp;
mod mcp_config;
mod plugins;
mod run;
mod status;

use std::sync::Arc;

use tokio_util::sync::CancellationToken;

pub use self::mcp_config::McpConfig;
use crate::{Claude, launch::Ambient, types::*};

/// The CLI's subcommands. Each call runs one process, and dropping its future ends that process.
#[derive(Clone)]
#[must_use = "no subcommand runs until one of its methods is called"]
pub struct Commands {
    claude: Claude,
    options: Arc<Options>,
    ambient: Arc<Ambient>,
    cancel: CancellationToken,
}

crate::types::debug_as_name!(Commands);

impl Claude {
    /// The CLI's subcommands, run with this client's executable, directory and environment.
    pub fn commands(&self) -> Commands {
        self.commands_with(SubcommandOptions::default())
    }

    /// [`commands`](Self::commands), with options such as `timeout`.
    pub fn commands_with(&self, options: SubcommandOptions) -> Commands {
        let SubcommandOptions { cwd, env, timeout } = options;
        let client = self.options();
        let process_options = Options {
            executable: client.executable,
            cwd: client.cwd,
            config_dir: client.config_dir,
            env: client.env,
            inherit_env: client.inherit_env,
            command_prefix: client.command_prefix,
            spawn: client.spawn,
            timeout: client.timeout,
            ..Options::new()
        };
        Commands {
            options: Arc::new(process_options.merged(&Options { cwd, env, timeout, ..Options::new() })),
            ambient: Arc::new(Ambient::capture()),
            cancel: self.closed().child_token(),
            claude: self.clone(),
        }
    }
}

impl Commands {
    /// Runs `claude` with any arguments. An exit code other than 0 is an error.
    ///
    /// If the first word is not a subcommand, the CLI treats it as a prompt.
    pub async fn raw(&self, args: impl IntoIterator<Item = impl Into<String>>) -> Result<SubcommandOutput> {
        self.raw_with(args, None, true).await
    }

    /// [`raw`](Self::raw), with text for standard input. If `check` is false, no exit code is an error.
    pub async fn raw_with(
        &self,
        args: impl IntoIterator<Item = impl Into<String>>,
        input: Option<&str>,
        check: bool,
    ) -> Result<SubcommandOutput> {
        let args: Vec<String> = args.into_iter().map(Into::into).collect();
        if args.is_empty() {
            return Err(Error::invalid("args", "is empty"));
        }
        if args.iter().any(|arg| arg.contains('\0')) {
            return Err(Error::invalid("args", "holds a NUL character"));
        }
        // The arguments may hold secrets, so errors do not quote them.
        let finished = self.run("the command".into(), args, input).await?;
        if check { finished.checked().map(|finished| finished.output) } else { Ok(finished.output) }
    }

    /// The token that cancels the calls of this handle and its clones.
    #[cfg(feature = "boundary")]
    pub(crate) fn cancellation(&self) -> CancellationToken {
        self.cancel.clone()
    }
}

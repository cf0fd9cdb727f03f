//! Flags that several subcommands share.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use clap::{
    Args, ValueHint,
    builder::{PossibleValuesParser, TypedValueParser},
};
use serde::de::DeserializeOwned;

use super::{
    exit::{Exit, Outcome},
    text,
};
use crate::cli::mismatch;
use crate::types::{Options, PermissionMode};

/// A parser that accepts one of `words`, and deserialises it as the library would from JSON.
pub(super) fn choice<T: DeserializeOwned + Clone + Send + Sync + 'static>(
    words: &'static [&'static str],
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(words).try_map(|word| serde_json::from_value(word.into()))
}

/// How Claude Code is run.
#[derive(Args)]
#[command(next_help_heading = "Claude Code")]
pub(super) struct ClaudeFlags {
    /// The claude to run [default: CLAUDE_CLI, then PATH, then the usual places]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::ExecutablePath)]
    executable: Option<PathBuf>,
    /// The directory that Claude works in
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    cwd: Option<PathBuf>,
    /// An alias such as sonnet, or a model's full name
    #[arg(long)]
    model: Option<String>,
    /// Text for the end of the system prompt
    #[arg(long, value_name = "TEXT")]
    append_system_prompt: Option<String>,
    /// A rule for calls that run without asking, such as 'Bash(npm test)'; repeat it for more
    #[arg(long, value_name = "RULE")]
    allowed_tools: Option<Vec<String>>,
    /// A rule for calls that never run; repeat it for more
    #[arg(long, value_name = "RULE")]
    disallowed_tools: Option<Vec<String>>,
    /// How calls that no rule covers are treated
    #[arg(long, value_name = "MODE", value_parser = choice::<PermissionMode>(&["default", "acceptEdits", "plan", "auto", "dontAsk"]))]
    permission_mode: Option<PermissionMode>,
    /// Run every tool without asking
    #[arg(long, conflicts_with = "permission_mode")]
    dangerously_skip_permissions: bool,
    /// The most model round trips for one prompt
    #[arg(long, value_name = "N")]
    max_turns: Option<u32>,
    /// The most dollars for one prompt
    #[arg(long, value_name = "DOLLARS")]
    max_budget: Option<f64>,
    /// The longest that one prompt may take, such as 90s or 10m
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    timeout: Option<Duration>,
    /// A JSON file with any of the library's options, which the flags outrank
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    options: Option<PathBuf>,
}

impl ClaudeFlags {
    pub fn into_options(self) -> Outcome<Options> {
        let from_file = self.options.as_deref().map(read_options).transpose()?.unwrap_or_default();
        Ok(from_file.merged(&Options {
            executable: self.executable,
            cwd: self.cwd,
            model: self.model,
            append_system_prompt: self.append_system_prompt,
            allowed_tools: self.allowed_tools,
            disallowed_tools: self.disallowed_tools,
            permission_mode: self.permission_mode,
            dangerously_skip_permissions: self.dangerously_skip_permissions.then_some(true),
            max_turns: self.max_turns,
            max_budget: self.max_budget,
            timeout: self.timeout,
            ..Options::new()
        }))
    }
}

fn read_options(path: &Path) -> Outcome<Options> {
    let content = std::fs::read_to_string(path).map_err(|cause| Exit::unreadable(path, cause))?;
    let value =
        text::parse(content.trim_start_matches('\u{feff}')).map_err(|cause| Exit::unreadable(path, cause))?;
    mismatch::typed(value).map_err(|cause| Exit::unreadable(path, cause))
}

/// Which part of the history is read.
#[derive(Args)]
pub(super) struct Scope {
    /// Only the sessions of this working directory
    #[arg(long, value_name = "DIR", value_hint = ValueHint::DirPath)]
    pub project: Option<PathBuf>,
    /// Only from this time on, such as 2026-05-17, yesterday or 7d
    #[arg(long, value_name = "TIME")]
    pub since: Option<String>,
    /// Only up to this time, or to the end of this day
    #[arg(long, value_name = "TIME")]
    pub until: Option<String>,
}

//! The oldest supported CLI, and the check of a CLI's version.

use std::{process::Stdio, time::Duration};

use semver::Version;

use super::Launch;
use crate::{
    system::runtime::reaping,
    types::{Error, Failure, Result},
};

pub(crate) const OLDEST: Version = Version::new(2, 1, 283);

/// A pre-release counts as its release.
pub(crate) fn is_supported(version: &Version) -> bool {
    Version::new(version.major, version.minor, version.patch) >= OLDEST
}

/// Refuses a CLI that is too old. `None` stands for one too old to tell its version.
pub(crate) fn check_version(reported: Option<&str>, launch: &Launch) -> Result<()> {
    let version = reported.and_then(|text| Version::parse(text.split_whitespace().next()?).ok());
    if version.as_ref().is_some_and(is_supported) {
        return Ok(());
    }
    let executable = launch.executable.display().to_string();
    let found = reported.map_or("does not report its version".into(), |text| format!("is version {text}"));
    let message = format!(
        "{executable} {found}, and Towline needs Claude Code {OLDEST} or newer. Run `claude update`."
    );
    Err(Error::CliVersion(Failure::new(message)).with(|failure| failure.executable = Some(executable)))
}

/// Runs `claude --version`. Only a failed start needs this, because a running CLI reports its version.
pub(crate) async fn installed_version(launch: &Launch) -> Option<String> {
    let mut command = tokio::process::Command::new(&launch.executable);
    command.arg("--version").env_clear().envs(&launch.env).stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(Duration::from_secs(5), reaping(command.output())).await.ok()?.ok()?;
    let printed = String::from_utf8_lossy(&output.stdout);
    printed.split_whitespace().next().filter(|word| Version::parse(word).is_ok()).map(str::to_owned)
}

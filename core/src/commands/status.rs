//! The subcommands that report on the CLI itself.

use super::{Commands, run::Subcommand};
use crate::{
    launch::{OLDEST, is_supported},
    types::*,
};

impl Commands {
    /// The CLI's version. One that is too old is reported in the result, and not as an error.
    pub async fn version(&self) -> Result<VersionInfo> {
        let finished = Subcommand::new("--version").run(self).await?.checked()?;
        let version =
            finished.output.stdout.split_whitespace().find_map(|word| semver::Version::parse(word).ok());
        let version = version.ok_or_else(|| finished.parse_error("it holds no version"))?;
        Ok(VersionInfo {
            version: version.to_string(),
            major: version.major,
            minor: version.minor,
            patch: version.patch,
            supported: is_supported(&version),
            oldest_supported: OLDEST.to_string(),
            executable: finished.executable,
        })
    }

    /// Whether the CLI has credentials. It is not an error if it has none.
    pub async fn auth_status(&self) -> Result<AuthStatus> {
        let (finished, answer) =
            Subcommand::new("auth status").json().run(self).await?.json_despite_exit_code()?;
        finished.typed(&answer)
    }

    /// The CLI's check of its installation and settings.
    pub async fn doctor(&self) -> Result<DoctorReport> {
        let finished = Subcommand::new("doctor").run(self).await?;
        let report = read_report(&finished.output.stdout);
        if report.issues.is_empty() {
            finished.checked()?;
        }
        Ok(report)
    }

    /// The background agents and other running sessions. `all` adds the agents that have finished.
    pub async fn agents(&self, all: bool) -> Result<Vec<RunningAgent>> {
        let finished = Subcommand::new("agents").json().flag("--all", all).run(self).await?.checked()?;
        finished.typed_list(&finished.json()?)
    }
}

fn read_report(text: &str) -> DoctorReport {
    let mut report = DoctorReport { text: text.into(), ..DoctorReport::default() };
    let lines: Vec<_> = text.lines().collect();
    for paragraph in lines.split(|line| line.trim().is_empty()) {
        let Some((heading, body)) = paragraph.split_first() else { continue };
        if heading.starts_with("Running: ") {
            let facts = paragraph.iter().filter_map(|line| line.split_once(": "));
            report.details.extend(facts.map(|(label, fact)| (label.into(), fact.into())));
        } else if heading.ends_with(" found") || heading.starts_with("Invalid ") {
            for line in body {
                if let Some(message) = line.strip_prefix("- ") {
                    report.issues.push(DoctorIssue { message: message.into(), fix: None });
                } else if let Some((fix, issue)) =
                    line.trim().strip_prefix("Fix: ").zip(report.issues.last_mut())
                {
                    issue.fix = Some(fix.into());
                }
            }
        }
    }
    report
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_report_gives_its_facts_and_faults_and_not_its_other_lists() {
        let text = "Claude Code doctor\n\nRunning: native (2.1.283)\nAuto-updates: disabled (set by env: X)\n\n\
            Remote Control\n- Not signed in\n\n2 warnings found\n- Not on PATH\n  Fix: Run: export PATH\n- Odd\n";
        for text in [text.to_owned(), text.replace('\n', "\r\n")] {
            let report = read_report(&text);
            assert_eq!(report.details["Auto-updates"], "disabled (set by env: X)");
            let issues: Vec<_> =
                report.issues.iter().map(|issue| (&*issue.message, issue.fix.as_deref())).collect();
            assert_eq!(issues, [("Not on PATH", Some("Run: export PATH")), ("Odd", None)]);
        }
    }
}

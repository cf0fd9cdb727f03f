//! `towline doctor`.

use std::path::PathBuf;

use clap::{Args, ValueHint};
use console::style;
use serde::Serialize;
use serde_json::json;

use super::{
    exit::{Exit, FAILURE, Outcome},
    stdio, text,
};
use crate::{
    Claude, Controls,
    driver::account::named,
    launch::{Ambient, OLDEST, places_tried},
    system::runtime::runtime,
    types::*,
};

#[derive(Args)]
#[command(after_help = "No prompt is sent. The exit code is 1 if something stops Towline from working.")]
pub(super) struct Arguments {
    /// The claude to check [default: CLAUDE_CLI, then PATH, then the usual places]
    #[arg(long, value_name = "PATH", value_hint = ValueHint::ExecutablePath)]
    executable: Option<PathBuf>,
}

#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
struct Report {
    towline: &'static str,
    executable: Option<String>,
    looked_in: Vec<String>,
    version: Option<String>,
    oldest_supported: String,
    account: Option<AccountInfo>,
    problem: Option<String>,
}

pub(super) fn run(arguments: &Arguments, json: bool) -> Outcome {
    let options = Options { executable: arguments.executable.clone(), ..Options::new() };
    let mut report = Report {
        towline: env!("CARGO_PKG_VERSION"),
        oldest_supported: OLDEST.to_string(),
        ..Report::default()
    };
    let checked = stdio::with_spinner("Checking Claude Code", || {
        let places = places_tried(&options, &Ambient::capture());
        report.looked_in = places.iter().map(|place| place.replace("`executable`", "--executable")).collect();
        runtime().block_on(run_checks(options, &mut report))
    });
    let flags = Arguments::augment_args(clap::Command::new("doctor"));
    report.problem = checked.err().and_then(|exit| exit.with_flags_of(&flags).message);
    stdio::print(if json { vec![text::json(&report)] } else { report.lines() })?;
    if report.problem.is_some() { Err(Exit::silent(FAILURE)) } else { Ok(()) }
}

async fn run_checks(options: Options, report: &mut Report) -> Outcome {
    let version = Claude::new(options.clone())?.commands().version().await.map_err(|error| match error {
        Error::CliNotFound(_) if report.looked_in.len() > 1 => {
            Exit::failure("Claude Code was not found. Run `towline setup`.")
        }
        error => Exit::failure(error.message.replace("`executable`", "--executable")),
    })?;
    report.executable = Some(version.executable);
    report.version = Some(version.version);
    if !version.supported {
        return Err(Exit::failure("This Claude Code is too old. Run `claude update`."));
    }
    let account = report.account.insert(account(options.clone()).await?);
    if account.billing == Some(Billing::Unknown)
        && !Claude::new(options)?.commands().auth_status().await?.logged_in
    {
        return Err(Exit::failure(
            "Claude Code has no credentials. Run `towline setup`, or set ANTHROPIC_API_KEY.",
        ));
    }
    Ok(())
}

/// Gets the account from a conversation, so that the project's settings apply too. Hooks and MCP servers are disabled.
pub(super) async fn account(options: Options) -> Result<AccountInfo> {
    let without_hooks = JsonObject::from_iter([("disableAllHooks".into(), json!(true))]);
    let claude =
        Claude::new(options.settings(without_hooks).strict_mcp_config(true).no_session_persistence(true))?;
    let account = claude.account_info().await;
    claude.close().await?;
    account
}

/// A short description of who is billed.
pub(super) fn payer(account: &AccountInfo) -> String {
    let who = match account.billing.unwrap_or(Billing::Unknown) {
        Billing::Subscription => {
            let details: Vec<_> = [&account.plan, &account.email].into_iter().flatten().cloned().collect();
            let details = if details.is_empty() {
                named(&account.token_source).unwrap_or_default()
            } else {
                details.join(", ")
            };
            format!("a Claude subscription ({details})")
        }
        Billing::ApiKey => {
            let source = named(&account.api_key_source).or(named(&account.token_source)).unwrap_or_default();
            format!("the API key from {source}, not a subscription")
        }
        Billing::Provider => {
            format!("your account with {}", account.api_provider.as_deref().unwrap_or_default())
        }
        Billing::Unknown => "nobody that Towline can name".into(),
    };
    text::line(&who)
}

impl Report {
    fn lines(&self) -> Vec<String> {
        let row = |label: &str, value: String| format!("{} {value}", style(format!("{label:<12}")).bold());
        let mut lines = vec![
            row("Towline", self.towline.into()),
            row("Claude Code", self.executable.as_deref().map_or("not found".into(), text::line)),
        ];
        let labels = std::iter::once("Looked in").chain(std::iter::repeat(""));
        lines.extend(labels.zip(&self.looked_in).map(|(label, place)| row(label, text::path(place))));
        if let Some(version) = &self.version {
            lines.push(row(
                "Version",
                format!("{version} (Towline needs {} or newer)", self.oldest_supported),
            ));
        }
        if let Some(account) = &self.account {
            lines.push(row("Billed to", payer(account)));
        }
        lines.push(match &self.problem {
            Some(problem) => format!("\n{} {}", style("✘").red(), text::lines(problem)),
            None => format!("\n{} Ready.", style("✔").green()),
        });
        lines
    }
}

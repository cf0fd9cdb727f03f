//! The options and the results of the CLI's subcommands.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use serde_json::Value;
use towline_macros::{choice, data, input};

/// How to run subcommands. The client's `executable`, `cwd`, `env` and `timeout` apply too.
#[input]
pub struct SubcommandOptions {
    /// The project that the `local` and `project` scopes refer to.
    pub cwd: Option<PathBuf>,
    /// Variables added to the CLI's environment. A null value removes one.
    pub env: Option<BTreeMap<String, Option<String>>>,
    /// The longest that each subcommand may take. Defaults to the client's, or else to 2 minutes.
    pub timeout: Option<Duration>,
}

/// Where a server, a plugin or a marketplace is configured.
#[choice]
pub enum ConfigScope {
    /// For this user, in every project.
    User,
    /// For everyone who works on the project.
    Project,
    /// For this user, in this project.
    Local,
}

/// What a subcommand printed.
#[data]
pub struct SubcommandOutput {
    /// Its standard output.
    pub stdout: String,
    /// The last 8 KB of its standard error.
    pub stderr: String,
    /// Its exit code.
    pub exit_code: i32,
}

/// The CLI's version.
#[data]
pub struct VersionInfo {
    /// Such as `2.1.358`.
    pub version: String,
    /// Its first number.
    pub major: u64,
    /// Its second number.
    pub minor: u64,
    /// Its third number.
    pub patch: u64,
    /// Whether Towline can hold conversations with it.
    pub supported: bool,
    /// The oldest version that Towline supports.
    pub oldest_supported: String,
    /// The CLI that was asked.
    pub executable: String,
}

/// Whether the CLI has credentials. They are not checked against the API.
#[data]
pub struct AuthStatus {
    /// Whether it has any.
    pub logged_in: bool,
    /// Such as `claude.ai`, `api_key`, `oauth_token` or `none`.
    pub auth_method: String,
    /// `firstParty`, or a provider such as `bedrock`.
    pub api_provider: Option<String>,
    /// Where the API key comes from, such as `ANTHROPIC_API_KEY`.
    pub api_key_source: Option<String>,
    /// The account's email address.
    pub email: Option<String>,
    /// The account's organisation.
    pub org_name: Option<String>,
    /// The subscription, such as `max`.
    pub subscription_type: Option<String>,
    /// The CLI's whole answer.
    pub raw: Value,
}

/// The CLI's check of its own installation.
#[data]
pub struct DoctorReport {
    /// The facts at the top of the report, by their labels, such as `Platform`.
    pub details: BTreeMap<String, String>,
    /// The installation's faults and the invalid settings.
    pub issues: Vec<DoctorIssue>,
    /// The whole report.
    pub text: String,
}

/// A fault that the CLI found.
#[data]
pub struct DoctorIssue {
    /// What is wrong.
    pub message: String,
    /// What to do about it.
    pub fix: Option<String>,
}

/// A background agent, or another Claude Code that is running.
#[data]
pub struct RunningAgent {
    /// `background`, or `interactive` for any other.
    pub kind: String,
    /// A background agent's short id, for `claude attach` and `claude stop`.
    pub id: Option<String>,
    /// Its conversation's id.
    pub session_id: Option<String>,
    /// Its display name.
    pub name: Option<String>,
    /// Its working directory.
    pub cwd: String,
    /// Its process, while it has one.
    pub pid: Option<u32>,
    /// What the process is doing, such as `idle`.
    pub status: Option<String>,
    /// The progress of a background agent's work, such as `blocked`.
    pub state: Option<String>,
    /// When it started, in milliseconds since 1970.
    pub started_at: Option<f64>,
    /// The CLI's whole entry.
    pub raw: Value,
}

/// A configured MCP server, as the CLI lists it.
#[data]
pub struct McpServerSummary {
    /// Its name.
    pub name: String,
    /// Its command line or its URL.
    pub target: String,
    /// `stdio`, `http`, `sse` or another transport.
    pub transport: String,
    /// `connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`.
    pub status: String,
    /// The status in the CLI's words, with its reason.
    pub detail: String,
}

/// One configured MCP server. In `env` and `headers`, the CLI masks only the values that it considers secret.
#[data]
pub struct McpServerDetails {
    /// Its name.
    pub name: String,
    /// `user`, `project`, `local` or another source.
    pub scope: String,
    /// `stdio`, `http`, `sse` or another transport.
    pub transport: String,
    /// `connected`, `failed`, `needs-auth`, `needs-approval`, `not-checked`, `disabled` or `unknown`.
    pub status: String,
    /// The status in the CLI's words, with its reason.
    pub detail: String,
    /// The program to start.
    pub command: Option<String>,
    /// Its arguments, which the CLI joins with spaces.
    pub args: Option<String>,
    /// Its environment variables.
    pub env: BTreeMap<String, String>,
    /// The address to call.
    pub url: Option<String>,
    /// Headers for each call.
    pub headers: BTreeMap<String, String>,
}

/// An installed plugin.
#[data]
pub struct InstalledPlugin {
    /// `name@marketplace`. The CLI's own plugins end in `@builtin`.
    pub id: String,
    /// Its version.
    pub version: String,
    /// Where it is installed, such as `user`, `project` or `local`.
    pub scope: String,
    /// Whether it is loaded.
    pub enabled: bool,
    /// Its directory.
    pub install_path: Option<String>,
    /// The CLI's whole entry.
    pub raw: Value,
}

/// A plugin that a marketplace offers and that is not installed.
#[data]
pub struct AvailablePlugin {
    /// `name@marketplace`.
    #[serde(alias = "pluginId")]
    pub id: String,
    /// Its name.
    pub name: String,
    /// The marketplace's name.
    #[serde(alias = "marketplaceName")]
    pub marketplace: String,
    /// What it does.
    pub description: Option<String>,
    /// Its version.
    pub version: Option<String>,
    /// The CLI's whole entry.
    pub raw: Value,
}

/// What was done to a plugin.
#[data]
pub struct PluginChange {
    /// The plugin.
    pub plugin: String,
    /// The scope that was changed, such as `user`, `project` or `local`.
    pub scope: Option<String>,
    /// The CLI's description of the change.
    pub message: String,
    /// The version before an update.
    pub old_version: Option<String>,
    /// The version after an update.
    pub new_version: Option<String>,
    /// The CLI's whole answer.
    pub raw: Value,
}

/// The CLI's check of a plugin or a marketplace.
#[data]
pub struct PluginValidation {
    /// Whether it passed.
    pub valid: bool,
    /// What stops it from loading.
    pub errors: Vec<PluginFinding>,
    /// What could be better.
    pub warnings: Vec<PluginFinding>,
    /// The CLI's whole answer.
    pub raw: Value,
}

/// One finding of a plugin's check.
#[data]
pub struct PluginFinding {
    /// The file.
    pub file: String,
    /// The field in that file.
    pub path: String,
    /// What is wrong.
    pub message: String,
}

/// A configured marketplace.
#[data]
pub struct Marketplace {
    /// Its name, which follows the `@` in a plugin's id.
    pub name: String,
    /// The kind of source, such as `directory`, `github`, `git` or `url`.
    pub source: String,
    /// The source's path, for a directory or a file.
    pub path: Option<String>,
    /// The source's `owner/name`, for GitHub.
    pub repo: Option<String>,
    /// The source's address.
    pub url: Option<String>,
    /// Where its copy is kept.
    pub install_location: Option<String>,
    /// The CLI's whole entry.
    pub raw: Value,
}

/// What an AgentProc agent accepts and sends, beyond text.
#[input]
pub struct AgentProcOptions {
    /// The directories that local attachments may be read from. If there are none, no local file is read.
    pub attachment_dirs: Option<Vec<PathBuf>>,
    /// The hosts that attachments are downloaded from, as `name` or `name:port`. For any other host, Claude is only
    /// given the URL.
    pub attachment_hosts: Option<Vec<String>>,
    /// Also stream the model's reasoning, as partials with the role `thinking`.
    pub send_thinking: Option<bool>,
}

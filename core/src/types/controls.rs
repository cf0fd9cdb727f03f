//! The results of the runtime controls.

use serde_json::Value;
use towline_macros::data;

use super::{Billing, JsonObject};

/// Who the CLI is signed in as.
#[data]
pub struct AccountInfo {
    /// Who pays.
    pub billing: Option<Billing>,
    /// The subscription, such as `max`.
    #[serde(alias = "subscriptionType")]
    pub plan: Option<String>,
    /// The account's email address.
    pub email: Option<String>,
    /// The account's organisation.
    pub organization: Option<String>,
    /// Where the API key comes from, such as `ANTHROPIC_API_KEY`.
    pub api_key_source: Option<String>,
    /// Where the login's token comes from.
    pub token_source: Option<String>,
    /// `firstParty`, or a provider such as `bedrock`.
    pub api_provider: Option<String>,
}

/// A model that the CLI offers.
#[data]
pub struct ModelInfo {
    /// What to pass as `model`.
    pub value: String,
    /// The model's full name.
    pub resolved_model: Option<String>,
    /// Its display name.
    pub display_name: String,
    /// What it is good for.
    pub description: String,
    /// The effort levels that it takes.
    pub supported_effort_levels: Vec<String>,
}

/// A subagent that the CLI offers.
#[data]
pub struct AgentInfo {
    /// Its name.
    pub name: String,
    /// When it is used.
    pub description: String,
    /// Its model.
    pub model: Option<String>,
}

/// A command or a skill that the CLI offers.
#[data]
pub struct CommandInfo {
    /// Its name, without the slash.
    pub name: String,
    /// What it does.
    pub description: String,
    /// A hint for its arguments.
    pub argument_hint: Option<String>,
}

/// The state of one MCP server.
#[data]
pub struct McpServerStatus {
    /// Its name.
    pub name: String,
    /// `connected`, `pending`, `failed`, `needs-auth` or `disabled`.
    pub status: String,
    /// Why it failed.
    pub error: Option<String>,
    /// Where it is configured, such as `user`, `project` or `local`.
    pub scope: Option<String>,
    /// Its tools.
    pub tools: Vec<McpToolInfo>,
}

/// A tool of an MCP server.
#[data]
pub struct McpToolInfo {
    /// Its name on the server.
    pub name: String,
    /// What it does.
    pub description: Option<String>,
}

/// How full the model's context is.
#[data]
pub struct ContextUsage {
    /// Tokens in use.
    pub total_tokens: u64,
    /// Tokens that fit.
    pub max_tokens: u64,
    /// The share in use, from 0 to 100.
    pub percentage: f64,
    /// The model that it is counted for.
    pub model: String,
    /// What the tokens are used for.
    pub categories: Vec<ContextCategory>,
    /// The CLI's whole answer.
    pub raw: Value,
}

/// One use of the context.
#[data]
pub struct ContextCategory {
    /// Such as `Messages`.
    pub name: String,
    /// Its tokens.
    pub tokens: u64,
}

/// What a rewind restored, or would restore.
#[data]
pub struct RewindResult {
    /// The files.
    pub files_changed: Vec<String>,
    /// Lines added by the rewind.
    pub insertions: u64,
    /// Lines removed by it.
    pub deletions: u64,
}

/// How much of a subscription's limits is used.
#[data]
pub struct PlanUsage {
    /// The subscription, such as `max`.
    pub plan: Option<String>,
    /// False for an API key or a cloud provider, to which no plan's limits apply.
    pub has_limits: bool,
    /// Each limit that the CLI reports. It is empty if the CLI could not fetch them.
    pub limits: Vec<PlanLimit>,
    /// What is paid for beyond the plan.
    pub extra_usage: Option<ExtraUsage>,
    /// The CLI's whole report.
    pub raw: Value,
}

/// One limit of a subscription.
#[data]
pub struct PlanLimit {
    /// Such as `five_hour` or `seven_day`. A weekly limit on the one `model` is named `seven_day_model`.
    pub name: String,
    /// That model's display name.
    pub model: Option<String>,
    /// How much is used, from 0 to 100.
    pub used_percent: Option<f64>,
    /// When it resets, in ISO 8601.
    pub resets_at: Option<String>,
}

/// Usage that is paid for beyond a subscription.
#[data]
pub struct ExtraUsage {
    /// Whether it is turned on.
    pub is_enabled: bool,
    /// The most that a month may use, in the unit of `used_credits`.
    pub monthly_limit: Option<f64>,
    /// What this month has used, as the CLI reports it.
    pub used_credits: Option<f64>,
    /// How much of the limit that is, from 0 to 100.
    pub used_percent: Option<f64>,
    /// The currency.
    pub currency: Option<String>,
}

/// What the CLI says about itself and the project when it starts.
#[data]
pub struct InitializationResult {
    /// The CLI's version. The oldest releases do not name it.
    pub version: Option<String>,
    /// The commands and skills on offer.
    pub commands: Vec<CommandInfo>,
    /// The subagents on offer.
    pub agents: Vec<AgentInfo>,
    /// The models on offer.
    pub models: Vec<ModelInfo>,
    /// Who is signed in, and who pays.
    pub account: AccountInfo,
    /// The output style in use.
    pub output_style: String,
    /// The output styles on offer.
    pub available_output_styles: Vec<String>,
    /// The CLI's whole answer.
    pub raw: Value,
}

/// What is available after the plugins have been reloaded.
#[data]
pub struct ReloadedPlugins {
    /// The plugins, built-in ones included.
    pub plugins: Vec<LoadedPlugin>,
    /// The commands and skills.
    pub commands: Vec<CommandInfo>,
    /// The subagents.
    pub agents: Vec<AgentInfo>,
    /// The MCP servers.
    pub mcp_servers: Vec<McpServerStatus>,
    /// How many errors occurred while the CLI loaded them.
    pub error_count: u32,
}

/// A plugin that the CLI has loaded.
#[data]
pub struct LoadedPlugin {
    /// Its name.
    pub name: String,
    /// Its name together with where it comes from, as in `greeter@market`.
    pub source: Option<String>,
    /// Its version.
    pub version: Option<String>,
    /// Its directory, or `builtin`.
    #[serde(alias = "path")]
    pub location: String,
}

/// One part of an MCP resource. It comes from the server, so do not trust it.
#[data]
pub struct McpResourceContent {
    /// Its address.
    pub uri: String,
    /// Its media type.
    pub mime_type: Option<String>,
    /// The content, if it is text.
    pub text: Option<String>,
    /// The content in base64, if it is not.
    pub blob: Option<String>,
    /// What the server adds about it.
    #[serde(alias = "_meta")]
    pub meta: Option<JsonObject>,
}

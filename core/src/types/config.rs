//! The values that options take.

use std::path::PathBuf;

use serde_json::Value;
use towline_macros::{choice, data, input};

use super::{JsonObject, PermissionMode};

/// How hard the model works.
#[choice]
pub enum Effort {
    Low,
    Medium,
    High,
    Xhigh,
    Max,
}

/// Who pays for the model.
#[choice]
pub enum Billing {
    /// A Claude subscription.
    Subscription,
    /// An Anthropic API key.
    ApiKey,
    /// A cloud provider or a gateway.
    Provider,
    /// There are no credentials, or Towline does not recognise them.
    Unknown,
}

/// Who wrote a prompt. The CLI accepts no other origin from a host.
#[choice]
pub enum PromptOrigin {
    /// A person typed it.
    Human,
}

/// A kind of settings file.
#[choice]
pub enum SettingSource {
    User,
    Project,
    Local,
}

/// The format of a preview that comes with a question.
#[choice]
pub enum PreviewFormat {
    Markdown,
    Html,
}

/// Whether the model thinks before it answers.
#[choice]
#[derive(Default)]
pub enum ThinkingMode {
    /// The model decides.
    #[default]
    Adaptive,
    /// It thinks.
    Enabled,
    /// It does not think.
    Disabled,
}

/// How thinking is shown.
#[choice]
pub enum ThinkingDisplay {
    Summarized,
    Omitted,
}

/// Whether and how long the model thinks. Some models always think, or take no budget. They think adaptively, and
/// Towline logs a warning.
#[input]
pub struct Thinking {
    /// Whether the model thinks.
    pub r#type: ThinkingMode,
    /// The most tokens to think for. Only with `enabled`.
    pub budget_tokens: Option<u32>,
    /// How thinking is shown.
    pub display: Option<ThinkingDisplay>,
}

impl From<ThinkingMode> for Thinking {
    fn from(mode: ThinkingMode) -> Self {
        Self { r#type: mode, ..Self::default() }
    }
}

/// How much of the machine's configuration is left out.
#[choice]
pub enum HermeticScope {
    /// All settings files, instructions, skills, agents, plugins and MCP servers, auto memory and git status.
    Full,
    /// Like `full`, but the CLAUDE.md in `cwd` itself is added to the system prompt.
    Folder,
    /// The project's settings, instructions, skills, agents and plugins, and all MCP servers, auto memory and git
    /// status. The rest of the user's own configuration stays.
    Project,
}

/// A scope, or true for `full`.
#[data]
#[serde(untagged, expecting = "expected true, false, \"full\", \"folder\" or \"project\"")]
pub enum Hermetic {
    Enabled(bool),
    Scope(HermeticScope),
}

impl From<HermeticScope> for Hermetic {
    fn from(scope: HermeticScope) -> Self {
        Self::Scope(scope)
    }
}

/// A worktree's name, or true for a generated one.
#[data]
#[serde(untagged, expecting = "expected a name, true or false")]
pub enum Worktree {
    Enabled(bool),
    Named(String),
}

impl From<&str> for Worktree {
    fn from(name: &str) -> Self {
        Self::Named(name.into())
    }
}

/// One path or several.
#[data]
#[serde(untagged, expecting = "expected a path or a list of paths")]
#[schemars(extend("x-path" = true))]
pub enum Paths {
    One(PathBuf),
    Many(Vec<PathBuf>),
}

impl Paths {
    pub(crate) fn as_slice(&self) -> &[PathBuf] {
        match self {
            Self::One(path) => std::slice::from_ref(path),
            Self::Many(paths) => paths,
        }
    }
}

impl<P: AsRef<std::path::Path> + ?Sized> From<&P> for Paths {
    fn from(path: &P) -> Self {
        Self::One(path.as_ref().into())
    }
}

/// A PNG, JPEG, GIF, WebP or PDF of up to 32 MB, from a file or from memory. Its type is detected from its bytes.
#[input]
pub struct Attachment {
    /// A file on the host, relative to `cwd`.
    pub path: Option<PathBuf>,
    /// The bytes, in base64.
    pub data: Option<String>,
}

impl Attachment {
    /// The file at `path`.
    pub fn file(path: impl Into<PathBuf>) -> Self {
        Self::default().path(path)
    }

    /// Bytes in memory.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::default().data(super::base64(bytes))
    }
}

/// A subagent that Claude can hand work to.
#[input]
pub struct AgentDefinition {
    /// When Claude should use it.
    pub description: String,
    /// Its system prompt. Defaults to the description.
    pub prompt: Option<String>,
    /// Its tools. Defaults to all.
    pub tools: Option<Vec<String>>,
    /// Tools that it may not use.
    pub disallowed_tools: Option<Vec<String>>,
    /// Its model. Defaults to the conversation's.
    pub model: Option<String>,
    /// How hard its model works.
    pub effort: Option<Effort>,
    /// Its permission mode.
    pub permission_mode: Option<PermissionMode>,
    /// Its MCP servers: names, or objects that map a name to a server.
    pub mcp_servers: Option<Vec<Value>>,
    /// Skills to load into its context.
    pub skills: Option<Vec<String>>,
    /// Its first message when it is the conversation's main agent.
    pub initial_prompt: Option<String>,
    /// The most model round trips.
    pub max_turns: Option<u32>,
    /// The context size in tokens at which it compacts.
    pub auto_compact_window: Option<u32>,
    /// Whether it runs in the background.
    pub background: Option<bool>,
    /// Leave CLAUDE.md out of its context.
    pub omit_claude_md: Option<bool>,
    /// Where it keeps its memory.
    pub memory: Option<SettingSource>,
    /// An agent that watches it.
    pub observer: Option<String>,
    /// What that agent is told.
    pub observer_message: Option<String>,
}

/// Shell commands for one hook event.
#[input]
pub struct CommandHookMatcher {
    /// A pattern for the tool's name, or for whatever else the event is matched on. Defaults to everything.
    pub matcher: Option<String>,
    /// The commands.
    pub hooks: Vec<CommandHook>,
}

/// A shell command that gets the hook's input as JSON on stdin.
#[input]
pub struct CommandHook {
    /// The CLI's kind of hook. Defaults to `command`.
    pub r#type: Option<String>,
    /// The command line.
    pub command: String,
    /// Its time limit in seconds.
    pub timeout: Option<f64>,
}

/// Where a plugin comes from.
#[choice]
pub enum PluginSource {
    Local,
    Url,
}

/// A plugin, by `path` or by `url`.
#[input]
pub struct Plugin {
    /// Where it comes from. By default this is inferred from the other fields.
    pub r#type: Option<PluginSource>,
    /// A directory or a zip file.
    pub path: Option<PathBuf>,
    /// The address of a zip file.
    pub url: Option<String>,
    /// Do not start the MCP servers of a local plugin.
    pub skip_mcp_discovery: Option<bool>,
}

/// The sandbox for commands, as under `sandbox` in `settings.json`.
#[input]
pub struct Sandbox {
    /// Turn it on.
    pub enabled: Option<bool>,
    /// Fail, rather than run commands without it. Defaults to true.
    pub fail_if_unavailable: Option<bool>,
    /// Run sandboxed commands without asking.
    pub auto_allow_bash_if_sandboxed: Option<bool>,
    /// Let the model ask to run a command outside it.
    pub allow_unsandboxed_commands: Option<bool>,
    /// Commands that always run outside it.
    pub excluded_commands: Option<Vec<String>>,
    /// Use the weaker sandbox that works inside a container.
    pub enable_weaker_nested_sandbox: Option<bool>,
    /// Network rules, with the keys of `settings.json`, such as `allowedDomains`.
    pub network: Option<JsonObject>,
    /// File rules, with the keys of `settings.json`, such as `denyRead`.
    pub filesystem: Option<JsonObject>,
}

/// When a chat's message reaches Claude.
#[choice]
#[derive(Default)]
pub enum Delivery {
    /// As a turn of its own, after those before it.
    #[default]
    Queue,
    /// Inside the running turn, as soon as a tool returns.
    Steer,
    /// At once, cutting the running turn short.
    Now,
}

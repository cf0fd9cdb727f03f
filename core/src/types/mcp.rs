//! The configuration of external MCP servers.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use towline_macros::{choice, input};

use super::{Error, Result};

/// How an MCP server is reached.
#[choice]
pub enum McpTransport {
    Stdio,
    Http,
    Sse,
}

/// An MCP server: a `command` to start, or a `url` to call.
#[input]
pub struct McpServer {
    /// Defaults to `stdio` with a command and to `http` with a URL.
    pub r#type: Option<McpTransport>,
    /// The program to start.
    pub command: Option<String>,
    /// Its arguments.
    pub args: Option<Vec<String>>,
    /// Its environment variables.
    pub env: Option<BTreeMap<String, String>>,
    /// The address to call.
    pub url: Option<String>,
    /// Headers for each call.
    pub headers: Option<BTreeMap<String, String>>,
    /// The time limit for one tool call, in milliseconds, as in `.mcp.json`.
    pub timeout: Option<u64>,
    /// Show its tools to the model at once, rather than behind tool search.
    pub always_load: Option<bool>,
}

impl McpServer {
    /// A server that the CLI starts.
    pub fn stdio(command: impl Into<String>) -> Self {
        Self::default().command(command)
    }

    /// A server that the CLI calls.
    pub fn http(url: impl Into<String>) -> Self {
        Self::default().url(url)
    }

    /// The entry as the CLI reads it.
    pub(crate) fn to_config(&self, name: &str) -> Result<Value> {
        let local = self.command.is_some() || self.args.is_some() || self.env.is_some();
        let remote = self.url.is_some() || self.headers.is_some();
        let transport = self.r#type.unwrap_or(if remote { McpTransport::Http } else { McpTransport::Stdio });
        let problem = match transport {
            McpTransport::Stdio if self.command.is_none() || remote => {
                "needs a command, and no url or headers"
            }
            McpTransport::Http | McpTransport::Sse if self.url.is_none() || local => {
                "needs a url, and no command, args or env"
            }
            _ => return Ok(json!(self.clone().r#type(transport))),
        };
        Err(Error::invalid(
            format!("mcp_servers.{name}"),
            format!("a {} server {problem}", super::word(&transport)),
        ))
    }
}

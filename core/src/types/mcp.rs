use std::{collections::BTreeMap, io::Write, path::Path};

use serde_json::{Value, json};
use towline_macros::{choice, input};

use super::{Error, JsonObject, Result};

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

/// Builds and edits a `.mcp.json`. Whatever else the file holds is kept.
#[derive(Clone, Default)]
pub struct McpConfig {
    document: JsonObject,
    servers: JsonObject,
}

impl McpConfig {
    /// No servers.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads a file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let unreadable =
            |cause: String| Error::invalid("path", format!("cannot read {}: {cause}", path.display()));
        let text = std::fs::read_to_string(path).map_err(|cause| unreadable(cause.to_string()))?;
        let document: JsonObject = serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| unreadable(cause.to_string()))?;
        match document.get("mcpServers").cloned().unwrap_or_else(|| json!({})) {
            Value::Object(servers) => Ok(Self { document, servers }),
            _ => Err(unreadable("mcpServers is not an object".into())),
        }
    }

    /// Adds a server, or replaces the one of that name.
    pub fn add(&mut self, name: &str, server: &McpServer) -> Result<&mut Self> {
        self.servers.insert(name.into(), server.to_config(name)?);
        Ok(self)
    }

    /// Removes a server, if it is there.
    pub fn remove(&mut self, name: &str) -> &mut Self {
        self.servers.shift_remove(name);
        self
    }

    /// The whole document.
    pub fn to_json(&self) -> Value {
        let mut document = self.document.clone();
        document.insert("mcpServers".into(), self.servers.clone().into());
        document.into()
    }

    /// Writes the file in one step. A new file is readable by its owner alone, since it may hold secrets.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let write = || -> std::io::Result<()> {
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            if let Ok(existing) = target.metadata() {
                file.as_file().set_permissions(existing.permissions())?;
            }
            writeln!(file, "{:#}", self.to_json())?;
            file.persist(target)?;
            Ok(())
        };
        write().map_err(|cause| Error::invalid("path", format!("cannot write {}: {cause}", path.display())))
    }
}

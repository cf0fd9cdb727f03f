//! Edits a `.mcp.json`.

use std::{io::Write, path::Path};

use serde_json::{Value, json};

use crate::{
    encoding::order::{self, Ordered},
    types::{Error, JsonObject, McpServer, Result},
};

/// Builds and edits a `.mcp.json`. Whatever else the file holds is kept.
#[derive(Clone, Default)]
pub struct McpConfig {
    document: JsonObject,
    servers: JsonObject,
}

crate::types::debug_as_name!(McpConfig);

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
        let parsed = order::parse(text.trim_start_matches('\u{feff}'))
            .map_err(|cause| unreadable(cause.to_string()))?;
        let Value::Object(document) = parsed else {
            return Err(unreadable("it is not a JSON object".into()));
        };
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
        order::remove(&mut self.servers, name);
        self
    }

    /// The whole document.
    pub fn to_json(&self) -> Value {
        json!(Ordered::new(&self.document_with_key_order()))
    }

    fn document_with_key_order(&self) -> Value {
        let mut document = self.document.clone();
        document.insert("mcpServers".into(), self.servers.clone().into());
        document.into()
    }

    /// Writes the file atomically. A new file is readable only by its owner, since it may hold secrets.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let write = || -> std::io::Result<()> {
            let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
            let mut file = tempfile::NamedTempFile::new_in(target.parent().unwrap_or(&target))?;
            if let Ok(existing) = target.metadata() {
                file.as_file().set_permissions(existing.permissions())?;
            }
            writeln!(
                file,
                "{}",
                serde_json::to_string_pretty(&Ordered::new(&self.document_with_key_order()))?
            )?;
            file.persist(target)?;
            Ok(())
        };
        write().map_err(|cause| Error::invalid("path", format!("cannot write {}: {cause}", path.display())))
    }
}

//! How in-process tools are described to the CLI.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::{Schema, rules::full_name};
use crate::types::*;

/// The API's limit on `mcp__<server>__<name>`.
const MAX_NAME_LENGTH: usize = 128;

/// The `tools/list` entries of each in-process server.
pub(super) fn listings(options: &Options) -> Result<BTreeMap<String, Vec<Value>>> {
    let mut servers = BTreeMap::<_, Vec<_>>::new();
    for (server, tool) in options.host_tools() {
        let full_name = full_name(server, tool);
        if full_name.len() > MAX_NAME_LENGTH {
            let problem = format!("the name {full_name:?} is longer than {MAX_NAME_LENGTH} characters");
            return Err(Error::invalid("mcp_servers", problem));
        }
        servers.entry(server.to_owned()).or_default().push(json!({
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.compiled_schema()?.for_tool(),
            "annotations": {"readOnlyHint": tool.read_only},
            "_meta": {"anthropic/alwaysLoad": true, "anthropic/maxResultSizeChars": Tool::MAX_RESULT_CHARS},
        }));
    }
    Ok(servers)
}

impl Tool {
    /// The most that the CLI lets a tool ask for. It saves a longer result to a file, and shows a preview.
    pub(crate) const MAX_RESULT_CHARS: usize = 500_000;

    pub(crate) fn compiled_schema(&self) -> Result<Schema> {
        Schema::new(&format!("functions.{}", self.name), &self.input_schema)
    }
}

impl Options {
    /// Renames the keys of a call's input from the model's to the tool's own, for a guard to read.
    /// `tool_name` is the full name that the CLI uses.
    pub(crate) fn input_for_host(&self, tool_name: &str, input: &mut Value) {
        if let Some(schema) = self.tool_schema(tool_name) {
            // This fails if a key is given in both spellings. Such a call is refused later, before the tool runs.
            _ = schema.restore_keys(input);
        }
    }

    /// The reverse of `input_for_host`, for an input that goes back to the CLI.
    pub(crate) fn input_for_model(&self, tool_name: &str, input: &mut Value) {
        if let Some(schema) = self.tool_schema(tool_name) {
            schema.rename_keys(input);
        }
    }

    fn tool_schema(&self, tool_name: &str) -> Option<Schema> {
        let (_, tool) = self.host_tools().find(|(server, tool)| full_name(server, tool) == tool_name)?;
        tool.compiled_schema().ok()
    }
}

//! Tracks which files the editing tools have changed.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::types::Block;

pub(crate) fn is_editing_tool(tool_name: &str) -> bool {
    matches!(tool_name, "Edit" | "MultiEdit" | "Write" | "NotebookEdit")
}

/// The file that a call changes if it succeeds.
pub(crate) fn edited_path<'a>(tool_name: &str, input: &'a Value) -> Option<&'a str> {
    let key = if tool_name == "NotebookEdit" { "notebook_path" } else { "file_path" };
    input[key].as_str().filter(|_| is_editing_tool(tool_name))
}

#[derive(Default)]
pub(crate) struct ChangedFiles {
    /// The path of each edit that has no result yet, by the id of its tool call.
    pending_edits: HashMap<String, String>,
    /// In the order of their first change.
    paths: Vec<String>,
    known: HashSet<String>,
}

impl ChangedFiles {
    pub fn observe(&mut self, block: &Block) {
        match block {
            Block::ToolUse(call) => {
                if let Some(path) = edited_path(&call.tool_name, &call.tool_input) {
                    self.pending_edits.insert(call.tool_use_id.clone(), path.to_owned());
                }
            }
            Block::ToolResult(result) if !self.pending_edits.is_empty() => {
                if let Some(path) = self.pending_edits.remove(&result.tool_use_id)
                    && !result.is_error
                {
                    self.add(&path);
                }
            }
            _ => {}
        }
    }

    pub fn add(&mut self, path: &str) {
        if self.known.insert(path.to_owned()) {
            self.paths.push(path.to_owned());
        }
    }

    pub fn paths(&self) -> &[String] {
        &self.paths
    }

    /// Returns the paths, and starts a new list.
    pub fn take(&mut self) -> Vec<String> {
        self.known.clear();
        std::mem::take(&mut self.paths)
    }
}

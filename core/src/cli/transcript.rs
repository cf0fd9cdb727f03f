//! A stored conversation, for reading.

use console::{style, truncate_str};

use super::{sessions::short, table, text};
use crate::types::*;

/// How much of a tool's output is shown unless all is asked for.
const PREVIEW_LINES: usize = 3;

pub(super) struct Transcript {
    json: bool,
    verbose: bool,
    width: usize,
    speaker: String,
}

impl Transcript {
    pub fn new(json: bool, verbose: bool) -> Self {
        Self { json, verbose, width: table::width().unwrap_or(120).max(20), speaker: String::new() }
    }

    pub fn lines(&mut self, message: &SessionMessage) -> Vec<String> {
        if self.json {
            return vec![text::json(message)];
        }
        let body: Vec<_> = message.content.iter().flat_map(|block| self.block(block)).collect();
        let is_prompt = message.r#type == SessionMessageType::User;
        let speaker = match &message.agent_id {
            _ if on(message.is_compact_summary) => "Summary".into(),
            Some(agent) if is_prompt => format!("To subagent {}", short(agent)),
            Some(agent) => format!("Subagent {}", short(agent)),
            None if is_prompt => "User".into(),
            None => "Claude".to_owned(),
        };
        if body.is_empty() || (speaker == self.speaker && !is_prompt) {
            return body;
        }
        let name = if is_prompt { style(&speaker).green() } else { style(&speaker).magenta() };
        let heading = format!("\n{}  {}", name.bold(), style(text::time(message.timestamp.as_deref())).dim());
        self.speaker = speaker;
        std::iter::once(heading).chain(body).collect()
    }

    /// Every line is indented, so that no text can pass for a heading.
    fn block(&self, block: &Block) -> Vec<String> {
        let indented = |content: &str, indent: &str| -> Vec<String> {
            text::lines(content.trim_end()).lines().map(|line| format!("{indent}{line}")).collect()
        };
        match block {
            Block::Text(block) => indented(&block.text, "  "),
            Block::Thinking(block) if self.verbose => indented(&block.text, "  ")
                .iter()
                .map(|line| style(line).dim().italic().to_string())
                .collect(),
            Block::Thinking(_) => Vec::new(),
            Block::ToolUse(call) => {
                let name = style(format!("→ {}", text::line(&call.tool_name))).cyan();
                vec![self.fitted(format!("  {name} {}", text::json(&call.tool_input)))]
            }
            Block::ToolResult(result) => {
                let mut lines = indented(&result.text, "    ");
                if !self.verbose && lines.len() > PREVIEW_LINES + 1 {
                    let hidden = lines.drain(PREVIEW_LINES..).count();
                    lines.push(format!("    … {hidden} more lines"));
                }
                let paint = |line| if result.is_error { style(line).red() } else { style(line).dim() };
                lines.into_iter().map(|line| paint(self.fitted(line)).to_string()).collect()
            }
            Block::Image(image) => vec![format!("  [{}]", text::line(&image.media_type))],
            Block::Blob(_) => vec!["  [a large value]".into()],
            Block::Unknown(block) => {
                vec![format!("  [{}]", text::line(block.raw["type"].as_str().unwrap_or("unknown")))]
            }
        }
    }

    fn fitted(&self, line: String) -> String {
        if self.verbose { line } else { truncate_str(&line, self.width, "…").into_owned() }
    }
}

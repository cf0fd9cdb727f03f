//! Builds a recording from a transcript.

use std::{collections::HashMap, path::Path};

use serde_json::Value;

use super::{AgentReplies, RecordedReply, Recording, Trigger};
use crate::{
    history::get_session_messages,
    protocol::is_continuation,
    testing::request::{is_report, items},
    types::{SessionMessageType as Type, *},
};

/// The prefix of the result of a call that left its subagent running in the background.
const BACKGROUND_LAUNCH_PREFIX: &str = "Async agent launched";

impl Recording {
    /// Reads a session. In its tool calls, the directory that the conversation began in is replaced with `cwd`.
    pub fn read(session_id: &str, options: &HistoryOptions, cwd: &Path) -> Result<Self> {
        let options = SessionMessagesOptions {
            config_dir: options.config_dir.clone(),
            session_store: options.session_store.clone(),
            include_meta: Some(true),
            include_subagents: Some(true),
            raw: Some(true),
            ..SessionMessagesOptions::default()
        };
        let messages = get_session_messages(session_id, &options)?;
        let recorded_cwd = messages.iter().find_map(|message| message.raw.as_ref()?["cwd"].as_str());
        let results = messages.iter().flat_map(|message| &message.content).filter_map(|block| match block {
            Block::ToolResult(result) => Some((result.tool_use_id.as_str(), result)),
            _ => None,
        });
        let reader = Reader {
            recorded_cwd: recorded_cwd.unwrap_or_default(),
            cwd: &cwd.to_string_lossy(),
            results: results.collect(),
        };
        let calls = messages.iter().flat_map(|message| &message.content).filter_map(|block| match block {
            Block::ToolUse(call) if starts_subagent(&call.tool_name) => Some(call),
            _ => None,
        });
        Ok(Self {
            main: reader.read_agent(messages.iter().filter(|message| message.agent_id.is_none())),
            subagents: calls.map(|call| reader.subagent(call, &messages)).collect(),
        })
    }
}

fn starts_subagent(tool_name: &str) -> bool {
    matches!(tool_name, "Agent" | "Task")
}

struct Reader<'a> {
    recorded_cwd: &'a str,
    cwd: &'a str,
    /// The tool results, by the id of their call.
    results: HashMap<&'a str, &'a ToolResultBlock>,
}

impl Reader<'_> {
    fn subagent(&self, call: &ToolUseBlock, messages: &[SessionMessage]) -> AgentReplies {
        let is_own =
            |message: &&SessionMessage| message.parent_tool_use_id.as_ref() == Some(&call.tool_use_id);
        let mut agent = self.read_agent(messages.iter().filter(is_own));
        agent.first_prompt = self.relocated(call.tool_input["prompt"].as_str().unwrap_or_default().trim());
        // If the subagent's own transcript is gone, its final report is used as its only reply.
        if let Some(result) = self.results.get(call.tool_use_id.as_str())
            && agent.replies.is_empty()
            && !result.is_error
            && !result.text.starts_with(BACKGROUND_LAUNCH_PREFIX)
        {
            let reply = Reply::say(&result.text);
            agent.replies.push(RecordedReply { reply, cause: Trigger::Prompt, was_played: false });
        }
        agent
    }

    fn read_agent<'a>(&self, lines: impl Iterator<Item = &'a SessionMessage>) -> AgentReplies {
        let mut agent = AgentReplies::default();
        let mut reply_id = None;
        // What the next reply answers.
        let mut cause = Trigger::Prompt;
        for line in lines {
            match line.r#type {
                // The CLI wrote these itself, for a failure or an interrupt.
                Type::Assistant if on(line.is_api_error) || line.model.as_deref() == Some("<synthetic>") => {}
                Type::Assistant => {
                    if line.message_id.is_none() || line.message_id != reply_id {
                        reply_id.clone_from(&line.message_id);
                        agent.replies.push(RecordedReply {
                            reply: Reply::default(),
                            cause,
                            was_played: false,
                        });
                        cause = Trigger::CliMessage;
                    }
                    self.add_blocks(line, &mut agent);
                }
                Type::ToolResult if !agent.replies.is_empty() => cause = Trigger::ToolResult,
                Type::User => {
                    let text = line.text();
                    if is_continuation(&text) {
                        // Whatever cut the original reply short, `max_tokens` makes the CLI ask for the rest again.
                        if let Some(cut) = agent.replies.last_mut().filter(|_| cause == Trigger::CliMessage) {
                            cut.reply.stop_reason = Some("max_tokens".into());
                        }
                    } else if text.starts_with("[Request interrupted") {
                        cause = Trigger::CliMessage;
                    } else if !on(line.is_meta) && !on(line.is_compact_summary) && !is_report(&text) {
                        cause = Trigger::Prompt;
                    }
                }
                _ => {}
            }
        }
        agent
    }

    /// A transcript has one line for each block of a reply.
    fn add_blocks(&self, line: &SessionMessage, agent: &mut AgentReplies) {
        let (Some(raw), Some(RecordedReply { reply, .. })) = (&line.raw, agent.replies.last_mut()) else {
            return;
        };
        for mut block in items(&raw["message"]["content"]).iter().filter(|block| block.is_object()).cloned() {
            if block["type"] == "tool_use" {
                agent.calls_tools = true;
                self.adapt_call(&mut block, reply);
            }
            if let Value::Object(block) = block
                && block.contains_key("type")
            {
                reply.blocks.get_or_insert_default().push(block);
            }
        }
    }

    fn adapt_call(&self, call: &mut Value, reply: &mut Reply) {
        let result = call["id"].as_str().and_then(|id| self.results.get(id));
        let name = call["name"].as_str().unwrap_or_default();
        // The CLI's built-in tools differ between releases, so they need not be offered. A user's tool that worked in
        // the recording must be.
        if !name.starts_with("mcp__") || result.is_none_or(|result| result.is_error) {
            reply.allow_unoffered = Some(true);
        }
        // The default for running a subagent in the background also differs, and it decides the order of requests.
        if starts_subagent(name)
            && let Some(input) = call["input"].as_object_mut()
        {
            let was_in_background =
                result.is_some_and(|result| result.text.starts_with(BACKGROUND_LAUNCH_PREFIX));
            input.insert("run_in_background".into(), was_in_background.into());
        }
        self.relocate(&mut call["input"]);
    }

    fn relocate(&self, value: &mut Value) {
        match value {
            Value::String(text) => *text = self.relocated(text),
            Value::Array(values) => {
                for value in values {
                    self.relocate(value);
                }
            }
            Value::Object(fields) => {
                for value in fields.values_mut() {
                    self.relocate(value);
                }
            }
            _ => {}
        }
    }

    /// Replaces the recorded directory where it is a whole path or the start of one: `/app/x`, but not `/apple`.
    fn relocated(&self, text: &str) -> String {
        if Path::new(self.recorded_cwd).parent().is_none() {
            return text.to_owned();
        }
        let is_in_name = |letter: char| letter.is_alphanumeric() || "_-".contains(letter);
        let mut relocated = String::new();
        let mut copied = 0;
        for (start, found) in text.match_indices(self.recorded_cwd) {
            let end = start + found.len();
            let after = text[end..].trim_start_matches('.');
            if !text[..start].ends_with(is_in_name) && !after.starts_with(is_in_name) {
                relocated.extend([&text[copied..start], self.cwd]);
                copied = end;
            }
        }
        relocated + &text[copied..]
    }
}

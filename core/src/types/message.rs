//! Messages and their content blocks.

use base64::Engine;
use serde_json::Value;
use towline_macros::{choice, data};

/// One message of a conversation.
#[data]
pub struct Message {
    /// `user` or `assistant`. Tool results come as `user`.
    pub role: String,
    /// What it holds.
    pub content: Vec<Block>,
    /// Its id in the transcript.
    pub uuid: Option<String>,
    /// The model that wrote it.
    pub model: Option<String>,
    /// The call that started the subagent, if the message is a subagent's.
    pub parent_tool_use_id: Option<String>,
}

/// Who wrote a user message.
#[choice]
#[derive(Default)]
pub enum Author {
    /// A person, or the host on their behalf.
    #[default]
    Human,
    /// The CLI's record of a slash command or a shell command, or of its output.
    Command,
    /// A background task that has ended.
    Task,
    /// Claude, to a subagent or a teammate.
    Agent,
    /// The CLI or Towline, as with a reminder, the mark of an interrupt or the summary of a compaction.
    System,
}

/// One part of a message.
#[data]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Block {
    Text(TextBlock),
    Thinking(ThinkingBlock),
    ToolUse(ToolUseBlock),
    ToolResult(ToolResultBlock),
    Image(ImageBlock),
    Blob(super::BlobBlock),
    Unknown(UnknownBlock),
}

/// Text.
#[data]
pub struct TextBlock {
    /// The text.
    pub text: String,
}

/// The model's reasoning.
#[data]
pub struct ThinkingBlock {
    /// The reasoning.
    pub text: String,
}

/// A call of a tool.
#[data]
pub struct ToolUseBlock {
    /// The call's id.
    pub tool_use_id: String,
    /// The tool's name.
    pub tool_name: String,
    /// Its arguments.
    pub tool_input: Value,
}

/// What a tool returned.
#[data]
pub struct ToolResultBlock {
    /// The call's id.
    pub tool_use_id: String,
    /// The text that the model saw.
    pub text: String,
    /// The parts that are not text, such as images.
    pub extra: Vec<Block>,
    /// Whether the call failed or was denied.
    pub is_error: bool,
}

/// An image.
#[data]
pub struct ImageBlock {
    /// Such as `image/png`.
    pub media_type: String,
    /// The bytes, in base64.
    pub data: String,
}

/// A block that Towline has no type for.
#[data]
pub struct UnknownBlock {
    /// The block as the CLI wrote it.
    pub raw: Value,
}

pub(crate) fn base64(bytes: &[u8]) -> String {
    base64::engine::general_purpose::STANDARD.encode(bytes)
}

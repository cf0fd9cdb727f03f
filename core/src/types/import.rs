//! The types for importing an app's own messages as a conversation.

use std::path::PathBuf;

use towline_macros::{choice, data, input};

use super::{AnySessionStore, JsonObject};

/// A message that an app has kept itself.
#[input]
pub struct ImportedMessage {
    /// Who said it.
    pub role: MessageRole,
    /// What was said.
    pub content: MessageContent,
}

impl ImportedMessage {
    /// What a person said.
    pub fn user(content: impl Into<MessageContent>) -> Self {
        Self { role: MessageRole::User, content: content.into() }
    }

    /// What the assistant said.
    pub fn assistant(content: impl Into<MessageContent>) -> Self {
        Self { role: MessageRole::Assistant, content: content.into() }
    }
}

/// Who said a message.
#[choice]
#[derive(Default)]
pub enum MessageRole {
    /// A person, or the app on their behalf.
    #[default]
    User,
    /// The model.
    Assistant,
}

/// Text, or content blocks in the API's own form: `text`, and from a user also `image` and `document`.
#[data]
#[serde(untagged, expecting = "expected text, or a list of content blocks")]
pub enum MessageContent {
    Text(String),
    Blocks(Vec<JsonObject>),
}

impl Default for MessageContent {
    fn default() -> Self {
        Self::Text(String::new())
    }
}

impl From<&str> for MessageContent {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for MessageContent {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl From<Vec<JsonObject>> for MessageContent {
    fn from(blocks: Vec<JsonObject>) -> Self {
        Self::Blocks(blocks)
    }
}

/// Where imported messages go.
#[input]
pub struct ImportMessagesOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// The folder that the conversation belongs to. Defaults to the host's working directory.
    pub cwd: Option<PathBuf>,
    /// The key by which the option `session_key` will find the conversation. It must not be in use.
    pub session_key: Option<String>,
    /// The conversation's title.
    pub title: Option<String>,
}

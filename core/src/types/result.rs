//! The result of a turn.

use serde_json::Value;
use towline_macros::data;

use super::{Error, Failure, Message, Options, PendingRequest, Result};

/// The answer to one prompt.
#[data]
pub struct QueryResult {
    /// The final answer with all its parts, or as much as had arrived when the turn was interrupted.
    pub text: String,
    /// The value that meets `schema`.
    pub structured: Option<Value>,
    /// The conversation's id, for `resume`. Empty if the turn was interrupted before a conversation began.
    pub session_id: String,
    /// The prompt's UUID, for `rewind_files`. Absent for a turn that Claude started itself.
    pub turn_id: Option<String>,
    /// What began the turn, such as `human` or `task-notification`. Absent for a prompt with no `origin`.
    pub origin: Option<String>,
    /// This turn's tokens, subagents included.
    pub usage: Usage,
    /// This turn's cost in dollars, where it is known.
    pub cost: Option<f64>,
    /// The conversation's cost so far.
    pub session_cost: Option<f64>,
    /// Whether part of `session_cost` was worked out from tokens, because an earlier process recorded no cost.
    pub session_cost_is_estimate: bool,
    /// How long the turn took, in milliseconds.
    pub duration_ms: u64,
    /// The model that answered.
    pub model: Option<String>,
    /// The number of model round trips.
    pub num_turns: u32,
    /// Why the model stopped, such as `end_turn`, `max_tokens`, `refusal` or `tool_deferred`.
    pub stop_reason: Option<String>,
    /// The turn's messages. Only `query` collects them.
    pub messages: Vec<Message>,
    /// The calls that were not allowed.
    pub permission_denials: Vec<PermissionDenial>,
    /// The requests that the turn stopped for. `resolve` answers one, and continues the turn.
    pub pending: Vec<PendingRequest>,
    /// Whether the turn was cut short.
    pub interrupted: bool,
    /// The CLI's last result line.
    pub raw: Value,
    /// The binding's id for the type that parses `structured`.
    #[schemars(skip)]
    #[serde(rename = "schemaId", skip_deserializing, skip_serializing_if = "Option::is_none")]
    pub(crate) schema_id: Option<u64>,
    /// The files that the editing tools changed in this turn, subagents included. A shell command's changes are not known.
    pub changed_files: Vec<String>,
}

impl QueryResult {
    /// An answer for an executor to return. Its other fields can be assigned afterwards.
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// Reads `structured` as a `T`.
    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T> {
        T::deserialize(self.structured.as_ref().unwrap_or(&Value::Null)).map_err(|cause| {
            Error::Output(Failure::new(format!("the answer does not fit the type: {cause}")))
        })
    }

    /// Records which of a binding's types parses `structured`, which is the one whose schema the turn used.
    pub(crate) fn name_schema(&mut self, options: &Options) {
        self.schema_id = options.schema_id.filter(|_| self.structured.is_some());
    }

    /// Merges in the result of an earlier part of the same turn.
    pub(crate) fn merge_earlier(&mut self, mut earlier: Self) {
        self.usage += earlier.usage;
        self.cost = self.cost.zip(earlier.cost).map(|(late, early)| late + early);
        self.num_turns = self.num_turns.saturating_add(earlier.num_turns);
        self.turn_id = earlier.turn_id;
        self.origin = earlier.origin.or(self.origin.take());
        self.structured = self.structured.take().or(earlier.structured);
        self.changed_files.retain(|path| !earlier.changed_files.contains(path));
        self.changed_files.splice(..0, earlier.changed_files);
        earlier.messages.append(&mut self.messages);
        earlier.permission_denials.append(&mut self.permission_denials);
        self.messages = earlier.messages;
        self.permission_denials = earlier.permission_denials;
    }
}

/// Token counts.
#[data]
#[derive(Copy, Eq)]
pub struct Usage {
    /// Input that was not cached.
    pub input_tokens: u64,
    /// Output, thinking included.
    pub output_tokens: u64,
    /// Input written to the cache.
    pub cache_creation_input_tokens: u64,
    /// Input read from the cache.
    pub cache_read_input_tokens: u64,
}

impl std::ops::AddAssign for Usage {
    fn add_assign(&mut self, other: Self) {
        self.input_tokens = self.input_tokens.saturating_add(other.input_tokens);
        self.output_tokens = self.output_tokens.saturating_add(other.output_tokens);
        self.cache_creation_input_tokens =
            self.cache_creation_input_tokens.saturating_add(other.cache_creation_input_tokens);
        self.cache_read_input_tokens =
            self.cache_read_input_tokens.saturating_add(other.cache_read_input_tokens);
    }
}

/// A call that was not allowed.
#[data]
pub struct PermissionDenial {
    /// The tool's name.
    pub tool_name: String,
    /// The call's id.
    pub tool_use_id: String,
    /// Its arguments.
    pub tool_input: Value,
}

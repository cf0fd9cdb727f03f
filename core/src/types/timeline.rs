//! A conversation as a chat window shows it, and the changes that keep such a view up to date.

use std::path::PathBuf;

use serde_json::Value;
use towline_macros::{choice, data, input};

use super::{AnySessionStore, HistoryProblem, HistoryView, PendingRequest};

/// A conversation as a chat window shows it. A live one and a stored one have the same items, with the same ids.
#[data]
pub struct Timeline {
    /// The conversation's id, once it is known.
    pub session_id: Option<String>,
    /// What has happened, oldest first.
    pub items: Vec<TimelineItem>,
    /// Whether `limit` left out earlier items. Pass the first item's id as `before` to get them.
    pub has_earlier: bool,
    /// The approvals, questions and plans that wait for an answer.
    pub requests: Vec<PendingRequest>,
    /// The prompts that have been sent and have not started.
    pub queued: Vec<UserItem>,
    /// Whether Claude is at work.
    pub status: TimelineStatus,
    /// Claude's todo list.
    pub todos: Vec<Todo>,
    /// The files that the editing tools have changed, in the order of their first change.
    pub changed_files: Vec<String>,
    /// The conversation's cost in dollars, where it is known.
    pub cost: Option<f64>,
    /// The tokens that the model read for its latest reply, or that a compaction has left since.
    pub context_tokens: Option<u64>,
    /// The damage that was met in the transcript.
    pub problems: Vec<HistoryProblem>,
}

/// What a conversation is doing.
#[choice]
#[derive(Default)]
pub enum TimelineStatus {
    /// No turn is running.
    #[default]
    Idle,
    /// A turn is running or queued.
    Working,
    /// A request waits for an answer.
    Waiting,
}

/// One entry of a timeline. Its `id` never changes, and no other item or child has it.
#[data]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TimelineItem {
    User(UserItem),
    Text(TextItem),
    Thinking(ThinkingItem),
    Tool(Box<ToolItem>),
    Notice(NoticeItem),
}

/// What a person or the host sent.
#[data]
pub struct UserItem {
    /// The prompt's UUID.
    pub id: String,
    /// The prompt.
    pub text: String,
    /// The images and documents that came with it. `get_session_message` gives their bytes.
    pub attachments: Vec<ItemAttachment>,
}

/// An image or a document of a prompt.
#[data]
pub struct ItemAttachment {
    /// Such as `image/png`.
    pub media_type: String,
}

/// What Claude said. A reply that was cut short and continued is one item.
#[data]
pub struct TextItem {
    /// The `item_id` of its `text` events.
    pub id: String,
    /// The text, usually Markdown.
    pub text: String,
}

/// The model's reasoning.
#[data]
pub struct ThinkingItem {
    /// The `item_id` of its `thinking` events.
    pub id: String,
    /// The reasoning.
    pub text: String,
}

/// A tool call with its result.
#[data]
pub struct ToolItem {
    /// The call's `tool_use_id`.
    pub id: String,
    /// The tool's name.
    pub tool_name: String,
    /// One line that says what the call does, such as `Edit main.rs`.
    pub title: String,
    /// The kind of work, for choosing an icon.
    pub kind: ToolKind,
    /// How far it has come.
    pub status: ToolStatus,
    /// Its arguments. Null while the model is still writing them.
    pub input: Value,
    /// The JSON of its arguments so far, while the model is writing them.
    pub partial_input: Option<String>,
    /// What it returned, or why it was denied. For a subagent, its report.
    pub output: Option<String>,
    /// The files or folders that it names.
    pub paths: Vec<String>,
    /// For an edit or a write: the change as a unified diff. Before the call has run, it is the proposed change.
    pub diff: Option<String>,
    /// The items of the subagent that it started.
    pub children: Vec<TimelineItem>,
}

/// The kind of work that a tool does.
#[choice]
#[derive(Default)]
pub enum ToolKind {
    /// Reads a file or a resource.
    Read,
    /// Edits or writes a file.
    Edit,
    /// Looks for files, text or tools.
    Search,
    /// Runs or controls a command.
    Execute,
    /// Reads or searches the web.
    Fetch,
    /// Starts a subagent, or talks to one.
    Agent,
    /// Enters plan mode, or proposes a plan.
    Plan,
    /// Asks the user.
    Question,
    /// Reads or changes the todo list.
    Todo,
    /// Anything else, your own tools included.
    #[default]
    Other,
}

/// How far a tool call has come.
#[choice]
#[derive(Default)]
pub enum ToolStatus {
    /// It waits for the answer to a request.
    Waiting,
    /// It is being written or is running.
    #[default]
    Running,
    /// It succeeded.
    Done,
    /// It ended with an error, or its input was not valid.
    Failed,
    /// A person, a rule or a hook refused it, so it did not run.
    Denied,
    /// It was interrupted, or its process ended before it had a result.
    Stopped,
}

/// Something that neither side said.
#[data]
pub struct NoticeItem {
    /// Its id.
    pub id: String,
    /// What happened.
    pub kind: NoticeKind,
    /// What to show. For a command, the command as it was typed.
    pub text: String,
    /// What a command printed, or the summary that a compaction left.
    pub output: Option<String>,
}

/// What a notice is about.
#[choice]
#[derive(Default)]
pub enum NoticeKind {
    /// A slash command, or a shell command typed after `!`.
    Command,
    /// A turn was interrupted.
    Interrupt,
    /// The conversation was compacted.
    Compaction,
    /// A background task has ended.
    Task,
    /// A turn failed.
    Error,
    /// Anything else, such as a switch to a fallback model.
    #[default]
    Info,
}

/// One entry of Claude's todo list.
#[data]
pub struct Todo {
    /// What is to be done.
    pub text: String,
    /// How far it has come.
    pub status: TodoStatus,
}

/// How far a todo has come.
#[choice]
#[derive(Default)]
pub enum TodoStatus {
    /// Not started.
    #[default]
    Pending,
    /// Claude is working on it.
    InProgress,
    /// Done.
    Completed,
}

/// One step of `watch()`. Ignore a change that names an item which you do not hold.
#[data]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum TimelineChange {
    Snapshot(Box<SnapshotChange>),
    Add(AddChange),
    Update(UpdateChange),
    Append(AppendChange),
    Remove(RemoveChange),
    State(Box<StateChange>),
}

/// Replaces the whole timeline. It comes first, and again when the conversation is cleared, rewound or reloaded.
#[data]
pub struct SnapshotChange {
    /// The timeline.
    pub timeline: Timeline,
}

/// Puts an item after the others.
#[data]
pub struct AddChange {
    /// The item.
    pub item: TimelineItem,
    /// The tool call to whose `children` it belongs, if it is a subagent's.
    pub parent_id: Option<String>,
}

/// Replaces the item that has the same id. A tool keeps the `children` that it has, which this does not repeat.
#[data]
pub struct UpdateChange {
    /// The item.
    pub item: TimelineItem,
}

/// Adds to an item's `text`, or to a tool's `partial_input`.
#[data]
pub struct AppendChange {
    /// The item's id.
    pub id: String,
    /// What to add.
    pub text: String,
}

/// Removes an item that the CLI has taken back, such as the text of a reply that broke off.
#[data]
pub struct RemoveChange {
    /// The item's id.
    pub id: String,
}

/// Replaces the fields of the timeline that it has. The others are unchanged.
#[data]
pub struct StateChange {
    /// The conversation's id.
    pub session_id: Option<String>,
    /// The open requests.
    pub requests: Option<Vec<PendingRequest>>,
    /// The prompts that have not started.
    pub queued: Option<Vec<UserItem>>,
    /// Whether Claude is at work.
    pub status: Option<TimelineStatus>,
    /// The todo list.
    pub todos: Option<Vec<Todo>>,
    /// The changed files.
    pub changed_files: Option<Vec<String>>,
    /// The conversation's cost.
    pub cost: Option<f64>,
    /// The size of the context.
    pub context_tokens: Option<u64>,
}

/// Which items of a live conversation to give. The timeline's other fields are always about all of it.
#[input]
pub struct TimelineOptions {
    /// The most items to give, counted from the end. A subagent's items do not count.
    pub limit: Option<u32>,
    /// Only the items before the one with this id. `watch()` does not take it.
    pub before: Option<String>,
}

/// Which items of a stored conversation to give. The timeline's other fields are always about all of it.
#[input]
pub struct SessionTimelineOptions {
    /// Claude Code's directory. Defaults to `CLAUDE_CONFIG_DIR`, else `~/.claude`.
    pub config_dir: Option<PathBuf>,
    /// The session store to use in place of Claude Code's directory.
    #[serde(skip)]
    pub session_store: Option<AnySessionStore>,
    /// Which entries make up the conversation. Defaults to `full`.
    pub view: Option<HistoryView>,
    /// Replace the preview of output that was spilled to a file with the whole of it.
    pub full_output: Option<bool>,
    /// The most items to give, counted from the end. A subagent's items do not count.
    pub limit: Option<u32>,
    /// Only the items before the one with this id.
    pub before: Option<String>,
}

impl Default for TimelineItem {
    fn default() -> Self {
        Self::Notice(NoticeItem::default())
    }
}

impl TimelineItem {
    /// Its id.
    pub fn id(&self) -> &str {
        match self {
            Self::User(item) => &item.id,
            Self::Text(item) => &item.id,
            Self::Thinking(item) => &item.id,
            Self::Tool(item) => &item.id,
            Self::Notice(item) => &item.id,
        }
    }

    /// The text that an `append` change adds to.
    pub(crate) fn growing_text(&mut self) -> &mut String {
        match self {
            Self::User(item) => &mut item.text,
            Self::Text(item) => &mut item.text,
            Self::Thinking(item) => &mut item.text,
            Self::Tool(item) => item.partial_input.get_or_insert_default(),
            Self::Notice(item) => &mut item.text,
        }
    }
}

//! The built-in tools as people see them: a title, a kind and the paths that a call names.

use serde_json::Value;

use crate::{
    encoding::json::Cursor,
    protocol::is_editing_tool,
    types::{JsonObject, ToolItem, ToolKind},
};

/// The most characters that a title takes from a call's input.
const MAX_SUBJECT_LENGTH: usize = 100;
const PATH_KEYS: [&str; 3] = ["file_path", "notebook_path", "path"];

/// A tool's kind, the words that begin its title, and the arguments that can end it. The first one that is given is used.
fn description(tool_name: &str) -> Option<(ToolKind, &'static str, &'static [&'static str])> {
    use ToolKind::*;
    Some(match tool_name {
        "Read" => (Read, "Read", &["file_path"]),
        "NotebookRead" => (Read, "Read", &["notebook_path"]),
        "ReadMcpResourceTool" => (Read, "Read", &["uri"]),
        "Edit" | "MultiEdit" => (Edit, "Edit", &["file_path"]),
        "NotebookEdit" => (Edit, "Edit", &["notebook_path"]),
        "Write" => (Edit, "Write", &["file_path"]),
        "Glob" => (Search, "Find files", &["pattern"]),
        "Grep" => (Search, "Search for", &["pattern"]),
        "LS" => (Search, "List", &["path"]),
        "LSP" => (Search, "Look up code:", &["operation"]),
        "ToolSearch" => (Search, "Find tools:", &["query"]),
        "ListMcpResourcesTool" => (Search, "List resources", &["server"]),
        "Bash" | "PowerShell" => (Execute, "Run", &["command"]),
        "Monitor" => (Execute, "Monitor", &["command", "description"]),
        "BashOutput" | "TaskOutput" => (Execute, "Read the output of task", &["task_id", "bash_id"]),
        "KillShell" | "KillBash" | "TaskStop" => (Execute, "Stop task", &["task_id", "shell_id"]),
        "WebFetch" => (Fetch, "Fetch", &["url"]),
        "WebSearch" => (Fetch, "Search the web for", &["query"]),
        "Agent" | "Task" => (Agent, "Subagent:", &["description"]),
        "SendMessage" => (Agent, "Message", &["to"]),
        "ListAgents" => (Agent, "List agents", &[]),
        "Workflow" => (Agent, "Run workflow", &["name"]),
        "EnterPlanMode" => (Plan, "Enter plan mode", &[]),
        "ExitPlanMode" | "exit_plan_mode" => (Plan, "Propose a plan", &[]),
        "AskUserQuestion" => (Question, "Ask:", &["question"]),
        "TodoWrite" => (Todo, "Update the todo list", &[]),
        "TodoRead" | "TaskList" => (Todo, "Read the todo list", &[]),
        "TaskCreate" => (Todo, "Add todo:", &["subject"]),
        "TaskUpdate" => (Todo, "Update todo", &["taskId"]),
        "TaskGet" => (Todo, "Read todo", &["taskId"]),
        "Skill" => (Other, "Use skill", &["skill", "command"]),
        "SlashCommand" => (Other, "Run", &["command"]),
        "EnterWorktree" => (Other, "Enter worktree", &["name", "path"]),
        "ExitWorktree" => (Other, "Leave the worktree", &[]),
        "CronCreate" => (Other, "Schedule:", &["prompt"]),
        "CronDelete" => (Other, "Cancel scheduled job", &["id"]),
        "CronList" => (Other, "List scheduled jobs", &[]),
        "ScheduleWakeup" => (Other, "Schedule a wake-up:", &["reason"]),
        "ReportFindings" => (Other, "Report findings", &[]),
        "SendUserMessage" => (Other, "Send a message", &[]),
        "StructuredOutput" => (Other, "Give the answer", &[]),
        _ => return None,
    })
}

/// Whether a call can matter to a page of the timeline that does not hold it.
pub(crate) fn affects_later_pages(tool_name: &str) -> bool {
    is_editing_tool(tool_name)
        || matches!(tool_name, "TodoWrite" | "TaskCreate" | "TaskUpdate" | "Agent" | "Task")
}

/// Sets the title, the kind and the paths.
pub(super) fn describe(tool: &mut ToolItem, input: &Value) {
    let Some((kind, words, keys)) = description(&tool.tool_name) else {
        tool.title = plain_name(&tool.tool_name);
        return;
    };
    let first_question = &input["questions"][0];
    let subject = keys.iter().find_map(|key| {
        let value = input[key].as_str().or(first_question[key].as_str())?;
        Some(if PATH_KEYS.contains(key) { file_name(value) } else { value })
    });
    tool.kind = kind;
    tool.title = match subject.map(one_line).filter(|subject| !subject.is_empty()) {
        Some(subject) => format!("{words} {subject}"),
        None => words.trim_end_matches(':').trim_end_matches(" for").to_owned(),
    };
    tool.paths = PATH_KEYS.iter().filter_map(|key| input[key].as_str()).map(str::to_owned).collect();
}

/// The strings that are complete in arguments which are still being written.
pub(super) fn finished_arguments(partial_json: &str) -> Value {
    let mut arguments = JsonObject::new();
    // It fails where the text ends.
    let _ = Cursor::new(partial_json).object(|cursor, key| {
        if let Some(text) = cursor.text()? {
            arguments.insert(key.to_owned(), text.owned().into());
        }
        Ok(())
    });
    arguments.into()
}

/// A tool of an MCP server is called `mcp__server__tool`.
fn plain_name(tool_name: &str) -> String {
    let of_server = tool_name.strip_prefix("mcp__").and_then(|rest| rest.split_once("__"));
    one_line(of_server.map_or(tool_name, |(_, name)| name))
}

/// A transcript may come from another system, so both separators count.
fn file_name(path: &str) -> &str {
    path.rsplit(['/', '\\']).find(|name| !name.is_empty()).unwrap_or(path)
}

/// An ellipsis shows that there is more, so that nobody mistakes a title for the whole command.
fn one_line(text: &str) -> String {
    let text = text.trim();
    let mut line: String =
        text.chars().take(MAX_SUBJECT_LENGTH).take_while(|c| !matches!(c, '\n' | '\r')).collect();
    if line.len() < text.len() {
        line.push('…');
    }
    line
}

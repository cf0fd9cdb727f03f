//! Reads a request to the model, and leaves out the text that the CLI added to it.

use serde_json::Value;

use crate::{protocol::is_continuation, types::ModelRequest};

/// The prefixes of the texts that the CLI adds to a user's message.
const CLI_TEXT_PREFIXES: [&str; 5] =
    ["<system-reminder>", "<local-command-", "<command-name>", "[Request interrupted", "[Image"];

pub(super) struct Request<'a> {
    body: &'a Value,
    /// Every prompt of the conversation, oldest first.
    prompts: Vec<&'a str>,
    /// Whether the last of the prompts is in the latest message.
    has_new_prompt: bool,
    latest_texts: Vec<&'a str>,
    /// The tool results in the latest message.
    results: Vec<String>,
}

impl<'a> Request<'a> {
    pub fn new(body: &'a Value) -> Self {
        let users = items(&body["messages"]).iter().filter(|message| message["role"] == "user");
        let contents: Vec<_> = users.map(|message| &message["content"]).collect();
        // A prompt that got no reply, as after an error, shares its message with the next.
        let prompts: Vec<_> =
            contents.iter().flat_map(|content| texts(content)).filter(|text| is_prompt_text(text)).collect();
        let latest = contents.last().copied().unwrap_or(&Value::Null);
        let latest_texts = texts(latest);
        let has_new_prompt = prompts.last().is_some_and(|prompt| latest_texts.contains(prompt));
        let results = items(latest).iter().filter(|block| block["type"] == "tool_result");
        let results =
            results.map(|result| without_reminders(&texts(&result["content"]).join("\n"))).collect();
        Self { body, prompts, has_new_prompt, latest_texts, results }
    }

    pub fn first_prompt(&self) -> &str {
        self.prompts.first().map_or("", |prompt| prompt.trim())
    }

    pub fn prompt(&self) -> &str {
        self.prompts.last().map_or("", |prompt| prompt.trim())
    }

    /// The host's prompt in the latest message, with its number in the conversation.
    pub fn host_prompt(&self) -> Option<(usize, &str)> {
        (self.has_new_prompt && !is_report(self.prompt())).then(|| (self.prompts.len(), self.prompt()))
    }

    pub fn has_results(&self) -> bool {
        !self.results.is_empty()
    }

    /// The prompts before this request's own.
    pub fn history(&self) -> String {
        let earlier = &self.prompts[..self.prompts.len() - usize::from(self.has_new_prompt)];
        earlier.iter().map(|prompt| prompt.trim()).collect::<Vec<_>>().join(" | ")
    }

    pub fn results(&self) -> String {
        self.results.join("\n")
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    /// The text that a reply's `when` is matched against. Text that the CLI adds to a prompt could match by accident,
    /// so it counts only when there is no prompt beside it, as with a task's report.
    pub fn latest_message(&self) -> String {
        let text = match self.prompts.last() {
            Some(prompt) if self.has_new_prompt => (*prompt).to_owned(),
            _ => self.latest_texts.join("\n"),
        };
        text + &self.results()
    }

    /// Whether the request follows tool results. It does not count if they come with a new prompt, as after an
    /// interrupt.
    pub fn follows_tool(&self) -> bool {
        self.has_results() && !self.has_new_prompt
    }

    pub fn tools(&self) -> impl Iterator<Item = &str> {
        items(&self.body["tools"]).iter().filter_map(|tool| tool["name"].as_str())
    }

    /// Whether the model may call the tool. That includes tools behind tool search, which the CLI lists in a message,
    /// one name on each line.
    pub fn offers(&self, tool: &str) -> bool {
        if self.tools().any(|name| name == tool) {
            return true;
        }
        let notes = items(&self.body["messages"]).iter().flat_map(|message| texts(&message["content"]));
        let paragraphs = notes.flat_map(|note| note.split("\n\n"));
        let lists = paragraphs.filter(|paragraph| paragraph.contains("The following"));
        let latest = lists.filter(|list| list.lines().any(|line| line == tool)).last();
        latest.is_some_and(|list| !list.contains("no longer available"))
    }

    /// The record of this request without its `body`, which the caller can move in without a copy.
    pub fn summary(&self) -> ModelRequest {
        ModelRequest {
            prompt: self.prompt().to_owned(),
            model: self.model().to_owned(),
            system: texts(&self.body["system"]).join("\n"),
            tools: self.tools().map(str::to_owned).collect(),
            ..ModelRequest::default()
        }
    }
}

/// The items of a JSON array. Any other value has none.
pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map(Vec::as_slice).unwrap_or_default()
}

/// Whether a user message is the CLI's report on a task or a hook, and not a prompt.
pub(super) fn is_report(text: &str) -> bool {
    ["<task-notification>", "Stop hook feedback"].iter().any(|prefix| text.starts_with(prefix))
}

fn texts(content: &Value) -> Vec<&str> {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect()
}

/// For some models the CLI appends its own notes to a tool's result.
fn without_reminders(result: &str) -> String {
    result.split("\n\n<system-reminder>").next().unwrap_or_default().to_owned()
}

fn is_prompt_text(text: &str) -> bool {
    !CLI_TEXT_PREFIXES.iter().any(|prefix| text.trim_start().starts_with(prefix)) && !is_continuation(text)
}

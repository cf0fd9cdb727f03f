//! Refuses the requests that the Messages API refuses as invalid. Each message names the field as the API does.

use std::collections::HashSet;

use serde_json::Value;

use super::request::items;

const MAX_CACHE_BREAKPOINTS: usize = 4;
const MIN_THINKING_BUDGET: u64 = 1024;
const IMAGE_TYPES: [&str; 4] = ["image/jpeg", "image/png", "image/gif", "image/webp"];

/// The error is the API's message.
type CheckResult = Result<(), String>;

#[derive(Default)]
pub(super) struct Rules {
    /// A cache, because every request repeats its tools and checking a schema is slow.
    valid_schemas: HashSet<Value>,
}

impl Rules {
    pub fn check(&mut self, request: &Value) -> CheckResult {
        check_parameters(request)?;
        self.check_tools(items(&request["tools"]))?;
        check_cache_breakpoints(request)?;
        let messages = items(&request["messages"]);
        for (index, message) in messages.iter().enumerate() {
            let is_last = index + 1 == messages.len();
            check_content(message, is_last).map_err(|problem| format!("messages.{index}: {problem}"))?;
        }
        check_tool_results(messages)
    }

    fn check_tools(&mut self, tools: &[Value]) -> CheckResult {
        let mut names = HashSet::new();
        for (index, tool) in tools.iter().enumerate() {
            // A tool of any other type is the API's own, and has no schema.
            if tool["type"].is_null() || tool["type"] == "custom" {
                self.check_tool(tool).map_err(|problem| format!("tools.{index}.custom.{problem}"))?;
            }
            if tool["name"].as_str().is_some_and(|name| !names.insert(name)) {
                return Err("tools: Tool names must be unique.".into());
            }
        }
        Ok(())
    }

    fn check_tool(&mut self, tool: &Value) -> CheckResult {
        if !is_name(tool["name"].as_str().unwrap_or_default(), "_-", 128) {
            return Err("name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$'".into());
        }
        let schema = &tool["input_schema"];
        if !self.valid_schemas.contains(schema) {
            check_schema(schema)?;
            self.valid_schemas.insert(schema.clone());
        }
        Ok(())
    }
}

fn check_parameters(request: &Value) -> CheckResult {
    if !request.is_object() {
        return Err("The request body is not valid JSON.".into());
    }
    if let Some(field) = ["model", "max_tokens", "messages"].iter().find(|field| request[field].is_null()) {
        return Err(format!("{field}: Field required"));
    }
    if items(&request["messages"]).is_empty() {
        return Err("messages: at least one message is required".into());
    }
    let Some(max_tokens) = request["max_tokens"].as_u64() else {
        return Err("max_tokens: Input should be a valid integer".into());
    };
    match request["thinking"]["budget_tokens"].as_u64() {
        Some(budget) if budget < MIN_THINKING_BUDGET => Err(format!(
            "thinking.enabled.budget_tokens: Input should be greater than or equal to {MIN_THINKING_BUDGET}"
        )),
        Some(budget) if budget >= max_tokens => {
            Err("`max_tokens` must be greater than `thinking.budget_tokens`".into())
        }
        _ => Ok(()),
    }
}

fn check_schema(schema: &Value) -> CheckResult {
    if schema["type"] != "object" {
        return Err("input_schema.type: Input should be 'object'".into());
    }
    if ["oneOf", "allOf", "anyOf"].iter().any(|keyword| schema.get(keyword).is_some()) {
        return Err(
            "input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level".into()
        );
    }
    let mut keys = schema["properties"].as_object().into_iter().flat_map(|properties| properties.keys());
    if let Some(key) = keys.find(|key| !is_name(key, "_.-", 64)) {
        return Err(format!(
            "input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{{1,64}}$' ({key:?})"
        ));
    }
    jsonschema::draft202012::meta::validate(schema).map_err(|cause| {
        let place = cause.instance_path();
        format!(
            "input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12 ({place}: {cause})"
        )
    })
}

/// Whether `text` has from 1 to `longest` ASCII letters, digits and `punctuation`.
fn is_name(text: &str, punctuation: &str, longest: usize) -> bool {
    (1..=longest).contains(&text.len())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || punctuation.contains(letter))
}

fn check_cache_breakpoints(request: &Value) -> CheckResult {
    let content = items(&request["messages"]).iter().flat_map(|message| items(&message["content"]));
    let blocks = items(&request["tools"]).iter().chain(items(&request["system"])).chain(content);
    let found = blocks.filter(|block| block["cache_control"].is_object()).count();
    if found > MAX_CACHE_BREAKPOINTS {
        return Err(format!(
            "A maximum of {MAX_CACHE_BREAKPOINTS} blocks with cache_control may be provided. Found {found}."
        ));
    }
    Ok(())
}

fn check_content(message: &Value, is_last: bool) -> CheckResult {
    // The CLI also sends `system` messages, whose rules are not public.
    if message["role"] == "system" {
        return Ok(());
    }
    let content = &message["content"];
    let is_empty = content.as_str().map_or(items(content).is_empty(), str::is_empty);
    if is_empty && !(is_last && message["role"] == "assistant") {
        return Err(
            "all messages must have non-empty content except for the optional final assistant message".into(),
        );
    }
    items(content).iter().try_for_each(check_block)
}

fn check_block(block: &Value) -> CheckResult {
    let field = |name: &str| block[name].as_str().unwrap_or_default();
    let source = &block["source"];
    let problem = match field("type") {
        "text" if field("text").is_empty() => "text content blocks must be non-empty",
        "thinking" if block["signature"].is_null() => "thinking.signature: Field required",
        "tool_use" if !is_name(field("id"), "_-", usize::MAX) => {
            "tool_use.id: String should match pattern '^[a-zA-Z0-9_-]+$'"
        }
        "tool_use" if !block["input"].is_object() => "tool_use.input: Input should be a valid dictionary",
        "tool_result" if block["is_error"] == true && block["content"] == "" => {
            "tool_result: content cannot be empty if `is_error` is true"
        }
        "tool_result" => return items(&block["content"]).iter().try_for_each(check_block),
        "image"
            if source["type"] == "base64"
                && !IMAGE_TYPES.iter().any(|kind| source["media_type"] == *kind) =>
        {
            "image.source.base64.media_type: Input should be 'image/jpeg', 'image/png', 'image/gif' or 'image/webp'"
        }
        _ => return Ok(()),
    };
    Err(problem.into())
}

/// Each call must have one result, at the start of the next user message. Consecutive messages of one role count as
/// one.
fn check_tool_results(messages: &[Value]) -> CheckResult {
    let mut seen = HashSet::new();
    // The calls that wait for a result, each with the index of its message.
    let mut open: Vec<(usize, &str)> = Vec::new();
    let mut has_results = false;
    for (index, message) in messages.iter().enumerate() {
        if message["role"] == "assistant" && std::mem::take(&mut has_results) {
            check_answered(&open)?;
        }
        if message["role"] == "user" && message["content"].is_string() {
            check_answered(&open)?;
        }
        for block in items(&message["content"]) {
            if block["type"] == "tool_use" {
                let id = block["id"].as_str().unwrap_or_default();
                if !seen.insert(id) {
                    return Err(format!("messages.{index}: `tool_use` ids must be unique"));
                }
                open.push((index, id));
            } else if block["type"] == "tool_result" {
                let id = block["tool_use_id"].as_str().unwrap_or_default();
                let Some(position) = open.iter().position(|(_, call)| *call == id) else {
                    return Err(format!(
                        "messages.{index}: unexpected `tool_use_id` found in `tool_result` blocks: {id}. Each \
                         `tool_result` block must have a corresponding `tool_use` block in the previous message."
                    ));
                };
                open.remove(position);
                has_results = true;
            } else if message["role"] == "user" {
                check_answered(&open)?;
            }
        }
    }
    check_answered(&open)
}

fn check_answered(open: &[(usize, &str)]) -> CheckResult {
    let Some((index, _)) = open.first() else { return Ok(()) };
    let ids = open.iter().map(|(_, id)| *id).collect::<Vec<_>>().join(", ");
    Err(format!(
        "messages.{index}: `tool_use` ids were found without `tool_result` blocks immediately after: {ids}. \
         Each `tool_use` block must have a corresponding `tool_result` block in the next message."
    ))
}

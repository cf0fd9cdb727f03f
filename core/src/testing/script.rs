//! Which reply a request gets.

use serde_json::Value;

use crate::types::*;

#[derive(Default)]
pub(super) struct Script {
    replies: Vec<Reply>,
    pub requests: Vec<ModelRequest>,
}

impl Script {
    pub fn add(&mut self, replies: impl IntoIterator<Item = Reply>) -> Result<()> {
        let replies: Vec<_> = replies.into_iter().collect();
        if replies.iter().filter_map(|reply| reply.status).any(|status| !(400..600).contains(&status)) {
            return Err(Error::invalid("status", "must be an HTTP error, from 400 to 599"));
        }
        self.replies.extend(replies);
        Ok(())
    }

    /// Records the request, and returns its reply with the placeholders filled in.
    pub fn play(&mut self, body: Value) -> Reply {
        let messages = body["messages"].as_array().map(Vec::as_slice).unwrap_or_default();
        let users: Vec<_> =
            messages.iter().filter(|message| message["role"] == "user").map(|m| &m["content"]).collect();
        let latest = users.last().copied().unwrap_or(&Value::Null);
        // A prompt that got no reply, as after an error, shares its message with the next.
        let mut prompts: Vec<_> =
            users.iter().flat_map(|content| texts(content)).filter(|text| is_typed(text)).collect();
        let results = latest.as_array().into_iter().flatten().filter(|block| block["type"] == "tool_result");
        let results: Vec<_> =
            results.map(|result| without_reminders(&texts(&result["content"]).join("\n"))).collect();
        let latest_texts = texts(latest);
        let is_new = |prompt: &&str| latest_texts.contains(prompt);
        let prompt = prompts.last().copied().unwrap_or_default().trim().to_owned();
        let new_prompt = prompts.pop_if(|prompt| is_new(prompt));
        // What the CLI adds to a prompt would match by accident. On its own, such as a task's report, it is the message.
        let heard = match new_prompt {
            Some(prompt) => prompt.to_owned(),
            None => latest_texts.join("\n"),
        } + &results.join("\n");
        // After an interrupt, the tools' results come with the next prompt.
        let follows_tool = !results.is_empty() && new_prompt.is_none();
        let fits = |reply: &Reply| {
            reply.when.as_ref().is_none_or(|words| heard.contains(words))
                && reply.after_tool.is_none_or(|after_tool| after_tool == follows_tool)
        };
        let mut reply = match self.replies.iter().position(fits) {
            Some(index) if on(self.replies[index].repeat) => self.replies[index].clone(),
            Some(index) => self.replies.remove(index),
            None => Reply::say("The script has no reply for this request.").status(400),
        };
        let model = body["model"].as_str().unwrap_or_default().to_owned();
        let history = prompts.iter().map(|prompt| prompt.trim()).collect::<Vec<_>>().join(" | ");
        let values = [
            ("prompt}", &prompt),
            ("result}", &results.join("\n")),
            ("history}", &history),
            ("model}", &model),
        ];
        reply.text = reply.text.map(|text| fill(&text, &values));
        let tools = body["tools"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(|tool| Some(tool["name"].as_str()?.to_owned()));
        let (tools, system) = (tools.collect(), texts(&body["system"]).join("\n"));
        self.requests.push(ModelRequest { prompt, model, system, tools, body });
        reply
    }
}

fn texts(content: &Value) -> Vec<&str> {
    let blocks = content.as_array().into_iter().flatten();
    content.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str())).collect()
}

/// For some models the CLI appends its own notes to a tool's result.
fn without_reminders(result: &str) -> String {
    result.split("\n\n<system-reminder>").next().unwrap_or_default().to_owned()
}

fn is_typed(text: &str) -> bool {
    let added = ["<system-reminder>", "<local-command-", "<command-name>", "[Request interrupted", "[Image"];
    !added.iter().any(|opening| text.trim_start().starts_with(opening))
}

/// In one pass, so that a value that looks like a placeholder stays as it is.
fn fill(template: &str, values: &[(&str, &String)]) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let filled =
            values.iter().find_map(|(name, value)| Some([value.as_str(), piece.strip_prefix(name)?]));
        text.extend(filled.unwrap_or(["{", piece]));
    }
    text
}

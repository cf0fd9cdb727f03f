//! Chooses the reply for each request.

use serde_json::Value;

use super::{recording::Recording, request::Request, rules::Rules};
use crate::types::*;

/// The API's limit on the size of a request.
const MAX_REQUEST_BYTES: usize = 32 << 20;

#[derive(Default)]
pub(super) struct Script {
    /// The replies that can still be played.
    entries: Vec<Entry>,
    rules: Rules,
    pub recording: Recording,
    pub requests: Vec<ModelRequest>,
}

struct Entry {
    reply: Reply,
    /// This is true only for a reply that repeats, since any other is removed when it is played.
    was_played: bool,
}

impl Script {
    pub fn add(&mut self, replies: impl IntoIterator<Item = Reply>) -> Result<()> {
        let replies: Vec<_> = replies.into_iter().collect();
        replies.iter().try_for_each(check)?;
        self.entries.extend(replies.into_iter().map(|reply| Entry { reply, was_played: false }));
        Ok(())
    }

    pub fn unused(&self) -> Vec<Reply> {
        let added = self.entries.iter().filter(|entry| !entry.was_played).map(|entry| &entry.reply);
        self.recording.unused().chain(added).cloned().collect()
    }

    /// Records a request of `size` bytes, and returns its reply with the placeholders filled in.
    pub fn play(&mut self, body: Value, size: usize) -> Reply {
        let request = Request::new(&body);
        let is_too_large = size > MAX_REQUEST_BYTES;
        let outcome = if is_too_large {
            Err("Request exceeds the maximum allowed number of bytes.".to_owned())
        } else {
            self.rules.check(&body).and_then(|()| self.take(&request))
        };
        let summary = request.summary();
        self.requests.push(ModelRequest { refusal: outcome.as_ref().err().cloned(), body, ..summary });
        outcome.unwrap_or_else(|refusal| Reply::say(refusal).status(if is_too_large { 413 } else { 400 }))
    }

    /// Takes the first reply that matches. One that is refused stays in the script, because the CLI retries a failed
    /// request, and the retry would otherwise get the next reply and hide the failure.
    fn take(&mut self, request: &Request) -> Result<Reply, String> {
        if let Some(recorded) = self.recording.take(request, |reply| check_calls(reply, request)) {
            return recorded;
        }
        let message = request.latest_message();
        let is_match = |Entry { reply, .. }: &Entry| {
            reply.when.as_ref().is_none_or(|words| message.contains(words))
                && reply.after_tool.is_none_or(|after_tool| after_tool == request.follows_tool())
        };
        let Some(index) = self.entries.iter().position(is_match) else {
            return self.recording.ending(request).ok_or("The script has no reply for this request.".into());
        };
        let entry = &mut self.entries[index];
        check_calls(&entry.reply, request)?;
        entry.was_played = true;
        let mut reply =
            if on(entry.reply.repeat) { entry.reply.clone() } else { self.entries.remove(index).reply };
        reply.text = reply.text.map(|text| fill(&text, request));
        Ok(reply)
    }
}

fn check(reply: &Reply) -> Result<()> {
    if reply.status.is_some_and(|status| !(400..600).contains(&status)) {
        return Err(Error::invalid("status", "must be an HTTP error, from 400 to 599"));
    }
    if reply.status.is_some() && reply.break_off.is_some() {
        return Err(Error::invalid("break_off", "cannot be combined with `status`, which sends no reply"));
    }
    if reply.blocks.iter().flatten().any(|block| !block.get("type").is_some_and(Value::is_string)) {
        return Err(Error::invalid("blocks", "each block needs a type"));
    }
    Ok(())
}

/// A live model calls only the tools that it is offered, so any other call is likely a mistake in the test.
fn check_calls(reply: &Reply, request: &Request) -> Result<(), String> {
    if on(reply.allow_unoffered) {
        return Ok(());
    }
    let in_blocks = (reply.blocks.iter().flatten())
        .filter(|block| block["type"] == "tool_use")
        .filter_map(|block| block.get("name")?.as_str());
    let mut called = reply.tools.iter().flatten().map(|call| call.name.as_str()).chain(in_blocks);
    let Some(tool) = called.find(|tool| !request.offers(tool)) else { return Ok(()) };
    let offered = request.tools().collect::<Vec<_>>().join(", ");
    Err(format!(
        "The script calls {tool}, which is not among the offered tools ({offered}). \
         If that is meant, set allow_unoffered on the reply."
    ))
}

/// Fills in the placeholders in one pass, so that a value that looks like a placeholder is not replaced.
fn fill(template: &str, request: &Request) -> String {
    let mut pieces = template.split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (value, rest) = match piece.split_once('}') {
            Some(("prompt", rest)) => (request.prompt().to_owned(), rest),
            Some(("result", rest)) => (request.results(), rest),
            Some(("history", rest)) => (request.history(), rest),
            Some(("model", rest)) => (request.model().to_owned(), rest),
            _ => ("{".to_owned(), piece),
        };
        text.extend([&value, rest]);
    }
    text
}

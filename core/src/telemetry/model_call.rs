//! One request to the model, assembled from the lines that describe it.

use jiff::Timestamp;
use serde_json::Value;

use super::{Span, content};
use crate::{history::price_reply, types::*};

pub(super) struct ModelCall {
    pub started: Timestamp,
    /// The time of its latest line.
    pub ended: Timestamp,
    pub id: Option<String>,
    pub requested_model: Option<String>,
    /// Until this is set, the count of output tokens is provisional.
    pub stop_reason: Option<String>,
    pub first_chunk_seconds: Option<f64>,
    model: Option<String>,
    usage: JsonObject,
    /// None if content is not recorded.
    parts: Option<Vec<Value>>,
}

impl ModelCall {
    pub fn new(started: Timestamp, records_content: bool) -> Self {
        Self {
            started,
            ended: started,
            id: None,
            requested_model: None,
            stop_reason: None,
            first_chunk_seconds: None,
            model: None,
            usage: JsonObject::new(),
            parts: records_content.then(Vec::new),
        }
    }

    /// Whether `message` belongs to a different reply.
    pub fn is_other_reply(&self, message: &Value) -> bool {
        self.id.as_ref().is_some_and(|id| message["id"] != **id)
    }

    /// Adds the content and the usage of one message. Each block of a reply comes in a message of its own.
    pub fn add(&mut self, message: &Value, time: Timestamp) {
        let text = |key: &str| message[key].as_str().map(str::to_owned);
        self.ended = time;
        self.id = text("id").or(self.id.take());
        self.model = text("model").or(self.model.take());
        if self.stop_reason.is_none() || message["stop_reason"].is_string() {
            let counts = message["usage"].as_object().into_iter().flatten();
            let given = counts.filter(|(_, value)| !value.is_null());
            self.usage.extend(given.map(|(key, value)| (key.clone(), value.clone())));
            self.stop_reason = text("stop_reason");
        }
        if let Some(parts) = &mut self.parts {
            parts.extend(message["content"].as_array().into_iter().flatten().filter_map(content::part));
        }
    }

    /// Its tokens, and its cost if the count is final and the model has a price.
    pub fn usage_and_cost(&self) -> (Usage, Option<f64>) {
        let usage = Value::from(self.usage.clone()).to_string();
        let (usage, cost) = price_reply(self.model.as_deref().unwrap_or_default(), &usage);
        (usage, cost.filter(|_| self.stop_reason.is_some()))
    }

    pub fn span_under(&self, parent: &Span) -> Span {
        parent.child(TelemetryKind::Chat, "chat".into(), self.started)
    }

    pub fn report(&self, span: &Span, session_id: Option<&str>, error_type: Option<&str>) {
        let requested_model = self.requested_model.as_ref().or(self.model.as_ref());
        if let Some(model) = requested_model {
            span.rename(format!("chat {model}"));
        }
        span.set_operation("chat");
        span.set("gen_ai.conversation.id", session_id);
        span.set("gen_ai.request.model", requested_model);
        span.set("gen_ai.response.model", &self.model);
        span.set("gen_ai.response.id", &self.id);
        span.set("gen_ai.response.time_to_first_chunk", self.first_chunk_seconds);
        let (usage, cost) = self.usage_and_cost();
        if !self.usage.is_empty() {
            span.set_input_tokens(usage);
        }
        if let Some(reason) = &self.stop_reason {
            span.set("gen_ai.response.finish_reasons", [reason]);
            span.set("gen_ai.usage.output_tokens", usage.output_tokens);
            span.set("towline.cost_usd", cost);
        }
        if let Some(parts) = self.parts.as_ref().filter(|parts| !parts.is_empty()) {
            let reason = self.stop_reason.as_deref().or(error_type).unwrap_or("stop");
            span.set("gen_ai.output.messages", content::message("assistant", parts, Some(reason)));
        }
        span.end_at(self.ended, error_type);
    }
}

/// The call that a message belongs to. That is the last of `calls`, or a new one if the message starts another reply.
pub(super) fn call_for<'a>(
    calls: &'a mut Vec<ModelCall>,
    message: &Value,
    new: impl FnOnce() -> ModelCall,
) -> &'a mut ModelCall {
    if calls.last().is_none_or(|call| call.is_other_reply(message)) {
        calls.push(new());
    }
    let last = calls.len() - 1;
    &mut calls[last]
}

//! What `useChat` posts: all its messages, of which only the last is news.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::types::*;

pub(super) enum Request {
    Prompt {
        text: String,
        attachments: Vec<Attachment>,
    },
    /// The page's copy of the reply so far, with the answers in it.
    Answers {
        message: Value,
        answers: Vec<ApprovalAnswer>,
    },
    Reconnect,
}

pub(super) struct ApprovalAnswer {
    pub request_id: String,
    is_approved: bool,
    reason: Option<String>,
}

fn invalid(problem: &str) -> Error {
    Error::invalid("body", problem)
}

impl Request {
    pub fn read(body: Option<Value>) -> Result<Self> {
        let Some(body) = body else { return Ok(Self::Reconnect) };
        // A transport that spares itself the history sends `message`, by the AI SDK's own recipe.
        let last = body["messages"].as_array().and_then(|all| all.last()).or(body.get("message"));
        let message =
            last.ok_or_else(|| invalid("expected the JSON that `useChat` posts, with its `messages`"))?;
        let parts = message["parts"].as_array().ok_or_else(|| invalid("the last message has no `parts`"))?;
        match message["role"].as_str() {
            Some("user") => prompt(parts),
            Some("assistant") => {
                let answers = parts.iter().filter_map(ApprovalAnswer::read).collect();
                Ok(Self::Answers { message: message.clone(), answers })
            }
            _ => Err(invalid("the last message must be the user's, or a reply with answers to approvals")),
        }
    }
}

fn prompt(parts: &[Value]) -> Result<Request> {
    let of_type = |kind: &'static str| parts.iter().filter(move |part| part["type"] == kind);
    let texts: Vec<_> = of_type("text").filter_map(|part| part["text"].as_str()).collect();
    let attachments = of_type("file").map(attachment).collect::<Result<Vec<_>>>()?;
    let text = texts.join("\n\n");
    if text.trim().is_empty() && attachments.is_empty() {
        return Err(invalid("the last message has neither text nor a file"));
    }
    Ok(Request::Prompt { text, attachments })
}

/// The address comes from a browser, so the server must not fetch it.
fn attachment(part: &Value) -> Result<Attachment> {
    let inline = part["url"].as_str().and_then(|url| url.strip_prefix("data:")?.split_once(";base64,"));
    let (_, data) = inline.ok_or_else(|| invalid("a file must be a `data:` URL in base64"))?;
    Ok(Attachment::default().data(data))
}

impl ApprovalAnswer {
    fn read(part: &Value) -> Option<Self> {
        let approval = part.get("approval").filter(|_| part["state"] == "approval-responded")?;
        Some(Self {
            request_id: approval["id"].as_str()?.into(),
            is_approved: approval["approved"] == true,
            reason: approval["reason"].as_str().map(str::to_owned),
        })
    }

    /// `reason` is the only text that an approval can carry, so it also holds the answer to a question.
    pub fn decision(&self, request: &PendingRequest) -> Decision {
        if !self.is_approved {
            return Deny { message: self.reason.clone(), ..Deny::default() }.into();
        }
        let (PendingRequest::Question(asked), Some(reason)) = (request, &self.reason) else {
            return Decision::allow();
        };
        let for_first =
            || asked.questions.iter().take(1).map(|first| (first.question.clone(), reason.clone()));
        let by_question: BTreeMap<_, _> =
            serde_json::from_str(reason).unwrap_or_else(|_| for_first().collect());
        Allow::default().answers(by_question).into()
    }
}

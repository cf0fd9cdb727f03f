//! Refuses an answer to a request if part of it would have no effect.

use std::sync::Arc;

use super::subscribers::AnswerCheck;
use crate::{
    launch::{Config, Setting},
    types::*,
};

/// The check for an answer that is given after the request has been put to a person.
pub(crate) fn checker(request: Event, options: Arc<Options>) -> AnswerCheck {
    Box::new(move |decision| match decision {
        Decision::Defer(_) => {
            Err(Error::invalid("decision", "the request is waiting already; allow it or deny it"))
        }
        decision => check(decision, &request, &options),
    })
}

/// `request` is the event that describes the request to a chat.
pub(super) fn check(decision: &Decision, request: &Event, options: &Options) -> Result<()> {
    let Decision::Allow(allow) = decision else { return Ok(()) };
    let (kind, usable): (&str, &[&str]) = match request {
        Event::Question(_) => ("a question", &["answers", "updated_input", "permission_mode"]),
        Event::Plan(_) => ("a plan", &["updated_input", "permission_mode"]),
        Event::Elicitation(_) => ("a form", &["content"]),
        _ => ("a tool call", &["updated_input", "grant", "permission_mode"]),
    };
    if let Some(field) = allow.set_fields().into_iter().find(|field| !usable.contains(field)) {
        return Err(Error::invalid(field, format!("has no effect in the answer to {kind}")));
    }
    let goes_to_disk = allow.grant.is_some_and(|grant| grant != Grant::Conversation);
    match request {
        Event::Question(asked) => {
            let is_asked = |text: &String| asked.questions.iter().any(|each| each.question == *text);
            if let Some((stray, _)) = allow.answers.iter().flatten().find(|(text, _)| !is_asked(text)) {
                return Err(Error::invalid("answers", format!("{stray:?} is not one of the questions")));
            }
        }
        Event::Approval(call) if call.suggestions.is_empty() && goes_to_disk => {
            let problem =
                "Claude Code has no rule for this call, so it can be granted only for the conversation";
            return Err(Error::invalid("grant", problem));
        }
        Event::Approval(_) if allow.updated_input.is_some() && goes_to_disk => {
            let problem =
                "a rule cannot hold `updated_input`, so it can be granted only for the conversation";
            return Err(Error::invalid("grant", problem));
        }
        _ => {}
    }
    match allow.permission_mode {
        Some(mode) => Config::new(options.clone()).check(&Setting::PermissionMode(mode)),
        None => Ok(()),
    }
}

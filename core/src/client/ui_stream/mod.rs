//! A chat behind the AI SDK's `useChat`: its requests come in, and its UI message stream goes out.

mod encoder;
mod follower;
mod parts;
mod request;
#[cfg(test)]
mod tests;

use std::{
    pin::Pin,
    task::{Context, Poll},
    time::Duration,
};

use futures_util::Stream;
use serde_json::Value;
use tokio_util::sync::{CancellationToken, DropGuard};

pub(super) use self::follower::Pages;
use self::{follower::Follower, request::Request};
use super::{ChatHandle, Pending};
use crate::{
    feed::{Feed, Reader},
    system::runtime::spawn,
    types::*,
};

const USUAL_RECONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// The body of a `text/event-stream` response, in pieces. A failed turn is an event in it.
///
/// Dropping it early interrupts the turn, unless another stream of the chat is opened within `reconnect_timeout`.
#[must_use = "dropping it interrupts the turn"]
pub struct UiMessageStream {
    pub(crate) reader: Reader<String>,
    _leave_when_dropped: DropGuard,
}

debug_as_name!(UiMessageStream);

impl Stream for UiMessageStream {
    type Item = Result<String>;

    fn poll_next(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.reader.poll_next(context)
    }
}

impl ChatHandle {
    /// Answers a request of the AI SDK's `useChat`, whose body holds a prompt or answers to approvals.
    /// With no body, it gives the latest turn from its start, for a page that reconnects.
    pub fn ui_message_stream(&self, body: impl Into<Option<Value>>) -> Result<UiMessageStream> {
        self.ui_message_stream_with(body, Options::new())
    }

    /// The same, with options for the turn that a prompt begins.
    pub fn ui_message_stream_with(
        &self,
        body: impl Into<Option<Value>>,
        mut options: Options,
    ) -> Result<UiMessageStream> {
        let request = Request::read(body.into())?;
        let base = self.session.conversation.snapshot().base;
        let timeout = options.reconnect_timeout.or(base.options.reconnect_timeout);
        let feed = Feed::new();
        let timeout = timeout.unwrap_or(USUAL_RECONNECT_TIMEOUT);
        let is_prompt = matches!(request, Request::Prompt { .. });
        let mut follower = Follower::new(self, feed.clone(), timeout, is_prompt);
        match request {
            Request::Prompt { text, attachments } => {
                if !attachments.is_empty() {
                    options.attachments.get_or_insert_default().extend(attachments);
                }
                // The page hears nothing between its requests, so a subagent's report has to be part of this turn.
                options.wait_for_subagents =
                    options.wait_for_subagents.or(base.options.wait_for_subagents).or(Some(true));
                follower.follow_prompt(self.send_with(text, Delivery::Queue, options).turn);
            }
            Request::Answers { message, answers } => follower.follow_answers(&message, answers),
            Request::Reconnect => {}
        }
        let page_has_left = CancellationToken::new();
        spawn(follower.run(page_has_left.clone()));
        Ok(UiMessageStream { reader: Reader::new(feed), _leave_when_dropped: page_has_left.drop_guard() })
    }

    /// The conversation as the `messages` that `useChat` starts from.
    pub fn ui_messages(&self) -> Pending<Vec<Value>> {
        let timeline = self.timeline(TimelineOptions::default());
        Pending::spawn(async move { Ok(parts::messages(timeline.await?)) })
    }
}

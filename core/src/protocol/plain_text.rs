//! Converts a turn's events to text for a reader that cannot discard any: an AgentProc runner, or a Node stream.

use crate::types::{Event, TextEvent, ToolResultEvent, ToolUseEvent, UserEvent};

/// The paragraph that separates text which the model has abandoned from its replacement.
const RESTART_NOTICE: &str = "[The reply broke off, and starts again.]";

#[derive(Default)]
pub(crate) struct PlainText {
    /// All the text that has been sent for this turn.
    sent: String,
    /// The model's text since the last tool result, which is where a retry restarts.
    segment: String,
    /// After a retry, how many bytes of `segment` have been repeated. It is None once all of them have.
    repeated: Option<usize>,
    starts_paragraph: bool,
    /// Whether text was sent that the model did not repeat after a retry.
    pub has_restarted: bool,
}

impl PlainText {
    pub fn text(&self) -> &str {
        &self.sent
    }

    /// Takes the turn's next event, and returns what to send for it.
    pub fn push(&mut self, event: &Event) -> &str {
        let start = self.sent.len();
        match event {
            Event::Text(TextEvent { text, parent_tool_use_id: None, .. }) => self.add_text(text),
            Event::Retry(_) => self.repeated = (!self.segment.is_empty()).then_some(0),
            Event::ToolUse(ToolUseEvent { parent_tool_use_id: None, .. }) => self.end_paragraph(),
            Event::ToolResult(ToolResultEvent { parent_tool_use_id: None, .. }) => {
                self.end_paragraph();
                self.segment.clear();
            }
            // Claude replies again after a hook's feedback or a subagent's report.
            Event::User(UserEvent { parent_tool_use_id: None, .. }) | Event::Init(_) => {
                self.starts_paragraph |= self.repeated.is_none();
            }
            _ => {}
        }
        &self.sent[start..]
    }

    /// Returns what is still to send. Some answers, such as structured ones, are not streamed.
    pub fn finish(&mut self, answer: &str) -> &str {
        let start = self.sent.len();
        self.end_paragraph();
        if !self.sent.trim_end().ends_with(answer.trim()) {
            self.send(answer);
        }
        &self.sent[start..]
    }

    fn add_text(&mut self, mut piece: &str) {
        if let Some(at) = self.repeated.take() {
            let expected = &self.segment[at..];
            if let Some(new) = piece.strip_prefix(expected) {
                piece = new;
            } else if expected.starts_with(piece) {
                self.repeated = Some(at + piece.len());
                return;
            } else {
                self.restart(at);
            }
        }
        self.segment.push_str(piece);
        self.send(piece);
    }

    pub fn end_paragraph(&mut self) {
        // The new attempt's text is shorter than the abandoned one's.
        if let Some(at) = self.repeated.take() {
            self.restart(at);
        }
        self.starts_paragraph = true;
    }

    /// Sends the restart notice, and then the first `kept` bytes of the segment, which are still valid.
    fn restart(&mut self, kept: usize) {
        self.has_restarted = true;
        self.segment.truncate(kept);
        for paragraph in [RESTART_NOTICE, &self.segment.clone()] {
            self.starts_paragraph = true;
            self.send(paragraph);
        }
    }

    fn send(&mut self, text: &str) {
        if !text.is_empty() && std::mem::take(&mut self.starts_paragraph) {
            while !self.sent.is_empty() && !self.sent.ends_with("\n\n") {
                self.sent.push('\n');
            }
        }
        self.sent.push_str(text);
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn text(text: &str) -> Event {
        Event::Text(TextEvent { text: text.into(), ..TextEvent::default() })
    }

    /// The concatenation of everything that is sent for these events.
    fn partials(events: &[Event], answer: &str) -> String {
        let mut reply = PlainText::default();
        let mut partials: String = events.iter().map(|event| reply.push(event).to_owned()).collect();
        partials += reply.finish(answer);
        assert_eq!(partials, reply.text());
        partials
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_retry_sends_nothing_twice_without_saying_so(
            abandoned in prop::collection::vec("[aé]{1,2}", 1..3),
            retried in prop::collection::vec("[aé]{1,3}", 1..5),
        ) {
            let mut events = vec![text("Looking."), Event::ToolUse(Default::default())];
            events.push(Event::ToolResult(Default::default()));
            events.extend(abandoned.iter().map(|piece| text(piece)));
            events.push(Event::Retry(Default::default()));
            events.extend(retried.iter().map(|piece| text(piece)));
            let abandoned = abandoned.concat();
            let answer = retried.concat();

            let expected = if answer.starts_with(&abandoned) {
                format!("Looking.\n\n{answer}")
            } else {
                format!("Looking.\n\n{abandoned}\n\n{RESTART_NOTICE}\n\n{answer}")
            };
            prop_assert_eq!(partials(&events, &answer), expected);
        }
    }

    #[test]
    fn a_second_reply_is_a_new_paragraph_even_across_a_retry() {
        let feedback = Event::User(Default::default());
        let events = [text("One."), feedback, Event::Retry(Default::default()), text("One."), text("Two.")];
        assert_eq!(partials(&events, "Two."), "One.\n\nTwo.");
    }
}

//! The reply as the runner's user sees it. A runner that streams drops the final text and cannot take a
//! partial back, so the final text is exactly what the partials add up to.

#[derive(Default)]
pub(super) struct Reply {
    sent: String,
    /// Where the model's current message begins in `sent`. Absent between messages.
    start: Option<usize>,
    /// After a retry: how far into `sent` the new attempt has said the same.
    repeated: Option<usize>,
}

impl Reply {
    pub fn text(&self) -> &str {
        &self.sent
    }

    /// Takes the model's next piece, and returns what to send for it.
    pub fn push(&mut self, piece: &str) -> &str {
        let known = self.sent.len();
        match self.repeated.take().zip(self.start) {
            Some((at, _)) if self.sent[at..].starts_with(piece) => self.repeated = Some(at + piece.len()),
            Some((at, start)) => match piece.strip_prefix(&self.sent[at..]) {
                Some(new) => self.sent.push_str(new),
                None => self.begin(&format!("{}{piece}", &self.sent[start..at])),
            },
            None if self.start.is_some() => self.sent.push_str(piece),
            None if piece.is_empty() => {}
            None => self.begin(piece),
        }
        &self.sent[known..]
    }

    fn begin(&mut self, text: &str) {
        while !self.sent.is_empty() && !self.sent.ends_with("\n\n") {
            self.sent.push('\n');
        }
        self.start = Some(self.sent.len());
        self.sent.push_str(text);
    }

    /// The model begins its message again.
    pub fn retry(&mut self) {
        self.repeated = self.start;
    }

    /// What follows is a new paragraph.
    pub fn pause(&mut self) {
        (self.start, self.repeated) = (None, None);
    }

    /// Returns what is still to send. Some answers, such as structured ones, are not streamed.
    pub fn finish(&mut self, answer: &str) -> &str {
        self.pause();
        let is_sent = self.sent.trim_end().ends_with(answer.trim());
        self.push(if is_sent { "" } else { answer })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_retry_sends_nothing_twice_unless_the_model_says_something_else(
            abandoned in prop::collection::vec("[aé]{1,2}", 1..3),
            retried in prop::collection::vec("[aé]{1,3}", 1..5),
        ) {
            let mut reply = Reply::default();
            let mut partials = reply.push("Looking.").to_owned();
            reply.pause();
            abandoned.iter().for_each(|piece| partials += reply.push(piece));
            reply.retry();
            retried.iter().for_each(|piece| partials += reply.push(piece));
            let (abandoned, answer) = (abandoned.concat(), retried.concat());
            partials += reply.finish(&answer);

            prop_assert_eq!(&partials, reply.text());
            prop_assert!(partials.ends_with(&answer));
            if answer.starts_with(&abandoned) {
                prop_assert_eq!(partials, format!("Looking.\n\n{answer}"));
            } else if !abandoned.starts_with(&answer) {
                prop_assert_eq!(partials, format!("Looking.\n\n{abandoned}\n\n{answer}"));
            }
        }
    }
}

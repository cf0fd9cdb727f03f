//! The state of one prompt, from when it is sent until it has its answer.

use std::collections::HashSet;

use super::{ChangedFiles, Submission};
use crate::types::{Error, Message, QueryResult, TextEvent};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Sent,
    Running,
    /// It has a result, but its subagents are still running, and Claude will reply again.
    AwaitingSubagents,
}

pub(super) struct PromptState {
    pub submission: Submission,
    pub stage: Stage,
    /// The ids of its tool calls and tasks. A line that names one of them belongs to this turn.
    pub work_ids: HashSet<String>,
    pub has_called_tools: bool,
    pub has_subagents: bool,
    pub messages: Vec<Message>,
    /// The results so far, merged into one.
    pub result_so_far: Option<QueryResult>,
    /// The text of those results since the last tool result, which a `retry` event discards too.
    pub earlier_text: Vec<TextEvent>,
    pub changed_files: ChangedFiles,
    pub is_interrupted: bool,
    /// Why it was interrupted, if that was a failure.
    pub failure: Option<Error>,
    pub last_message_id: Option<String>,
}

impl PromptState {
    pub fn new(submission: Submission) -> Self {
        Self {
            submission,
            stage: Stage::Sent,
            work_ids: HashSet::new(),
            has_called_tools: false,
            has_subagents: false,
            messages: Vec::new(),
            result_so_far: None,
            earlier_text: Vec::new(),
            changed_files: ChangedFiles::default(),
            is_interrupted: false,
            failure: None,
            last_message_id: None,
        }
    }

    pub fn record(&mut self, mut result: QueryResult) {
        result.turn_id = Some(self.submission.id.clone());
        result.messages = std::mem::take(&mut self.messages);
        if let Some(earlier) = self.result_so_far.take() {
            if result.text.is_empty() {
                result.text.clone_from(&earlier.text);
            }
            result.merge_earlier(earlier);
        }
        self.result_so_far = Some(result);
    }
}

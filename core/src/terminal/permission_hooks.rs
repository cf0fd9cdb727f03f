//! Counts the user's PermissionRequest hooks that are still deciding. Each one calls the host separately, while the
//! picker is already open.

use std::time::{Duration, Instant};

use super::driver::STATUS_LAG;
use crate::types::*;

/// How long to wait for an expected hook to start. It may never start, if the CLI reads its matcher more narrowly.
const START_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(super) struct PermissionHooks {
    expected: usize,
    started: usize,
    finished: usize,
    last_request: Option<Instant>,
    last_answer: Option<Instant>,
}

/// How many of the user's PermissionRequest hooks the CLI runs for a tool.
pub(super) fn count_for(tool_name: &str, options: &Options) -> usize {
    let matches = |matcher: &str| {
        // Plain names must match whole. Anything else is a regular expression.
        if !matcher.is_empty() && matcher.chars().all(|c| c.is_ascii_alphanumeric() || "_|".contains(c)) {
            return matcher.split('|').any(|name| name == tool_name);
        }
        regex::Regex::new(matcher).ok().is_none_or(|pattern| pattern.is_match(tool_name))
    };
    let hooks = options.hook_callbacks.iter().flatten();
    hooks
        .filter(|hook| hook.event == HookEvent::PermissionRequest)
        .filter(|hook| hook.matcher.as_deref().is_none_or(matches))
        .count()
}

impl PermissionHooks {
    pub fn expect(&mut self, count: usize) {
        if self.last_request.is_some_and(|at| at.elapsed() > START_TIMEOUT) {
            self.expected = self.expected.min(self.started);
        }
        self.expected += count;
        self.last_request = Some(Instant::now());
    }

    pub fn start(&mut self) {
        self.started += 1;
    }

    pub fn finish(&mut self) {
        self.finished += 1;
        self.last_answer = Some(Instant::now());
    }

    /// Whether any hook is about to start, is running, or has an answer that is still on its way to the CLI.
    pub fn are_deciding(&self) -> bool {
        let is_within = |moment: Option<Instant>, limit| moment.is_some_and(|at| at.elapsed() < limit);
        self.started < self.expected && is_within(self.last_request, START_TIMEOUT)
            || self.finished < self.started
            || is_within(self.last_answer, STATUS_LAG)
    }
}

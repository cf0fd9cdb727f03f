//! Works out what the UI is doing from its screen, its status file and its hooks.

use std::time::Instant;

use super::{
    driver::{Driver, STATUS_LAG},
    status_file::StatusReport,
};
use crate::types::TerminalStatus as Status;

impl Driver {
    pub fn status(&self) -> Status {
        if self.is_blocked() {
            Status::Waiting
        } else if self.is_busy() || self.prompt_sender.is_typing() || self.switch.is_some() {
            Status::Busy
        } else {
            Status::Ready
        }
    }

    /// Whether something other than the input box has the keyboard focus right now.
    pub fn is_obstructed(&self) -> bool {
        self.shown.borrow().is_none()
            || self.status_file.latest.as_ref().is_some_and(StatusReport::is_waiting)
    }

    pub fn note_obstruction(&mut self) {
        if self.was_obstructed != self.is_obstructed() {
            self.was_obstructed = !self.was_obstructed;
            self.restart_obstruction_timer();
        }
    }

    pub fn restart_obstruction_timer(&mut self) {
        self.obstruction_changed = Instant::now();
    }

    /// Whether a picker or a view is open, and will not close by itself.
    pub fn is_blocked(&self) -> bool {
        // Towline's own use of the external editor also hides the box.
        let is_explained = self.permissions.has_requests() || self.prompt_sender.is_typing();
        let is_lasting = self.was_obstructed && self.obstruction_changed.elapsed() > STATUS_LAG;
        self.has_started && (self.shared.subscribers.has_questions() || is_lasting && !is_explained)
    }

    pub fn is_cli_busy(&self) -> bool {
        let is_after_last_turn =
            |report: &StatusReport| self.turns.ended_at.is_none_or(|ended| report.is_after(ended));
        let is_reported = self
            .status_file
            .latest
            .as_ref()
            .is_some_and(|report| report.is_busy() && is_after_last_turn(report));
        is_reported && !self.has_background_work
    }

    pub fn is_busy(&self) -> bool {
        self.turns.started_at().is_some() || self.is_cli_busy()
    }

    /// Whether the box has the keyboard focus, and nothing in progress could take the focus away.
    pub fn is_box_usable(&self) -> bool {
        let is_settled = self.unwritten.is_empty() && self.keyboard.is_quiet();
        self.has_started && is_settled && !self.is_obstructed() && !self.permissions.could_open_picker()
    }
}

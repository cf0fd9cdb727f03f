//! Interrupts a turn, and closes any dialogs and views until the input box is back.

use std::time::{Duration, Instant};

use super::{driver::Driver, keys};

/// Two quick presses of Escape would open the rewind dialog, or clear a draft.
const PRESS_INTERVAL: Duration = Duration::from_millis(1200);
/// This is enough to close the deepest dialog, or to leave a subagent's view.
const MAX_PRESSES: u32 = 12;

#[derive(Default)]
pub(super) struct Interrupts {
    /// Set from a call of `interrupt` until the input box is back.
    pending: Option<PendingInterrupt>,
    last_press: Option<Press>,
}

struct PendingInterrupt {
    presses: u32,
    /// Whether to stop a busy CLI even when no turn is running, as during a person's shell command.
    stops_work: bool,
}

struct Press {
    at: Instant,
    /// How many presses in a row have had no visible effect.
    repeats: u32,
    /// The screen's text before the press, if the input box was hidden.
    view: Option<String>,
}

impl Interrupts {
    pub fn is_pending(&self) -> bool {
        self.pending.is_some()
    }
}

impl Driver {
    pub fn interrupt(&mut self) {
        if self.prompt_sender.has_prompt() && !self.is_busy() && !self.is_blocked() {
            return self.interrupt_next_prompt();
        }
        self.turns.interrupt(None);
        if self.has_started {
            self.interrupts.pending = Some(PendingInterrupt { presses: 0, stops_work: true });
        }
    }

    /// Presses the next key of an interrupt, if there is still something to stop or to close.
    pub fn advance_interrupt(&mut self) {
        // A person's last key may be about to open a view.
        let is_keyboard_quiet = self.keyboard.is_quiet() && !self.keyboard.has_waiting_keys();
        if is_keyboard_quiet && !self.is_obstructed() && !self.is_busy() {
            self.interrupts.pending = None;
        }
        if self.prompt_sender.is_typing() || !self.can_press_again() {
            return;
        }
        let is_obstructed = self.is_obstructed();
        let stops_work =
            self.interrupts.pending.as_ref().is_some_and(|pending| pending.stops_work) && self.is_busy();
        let must_stop = (stops_work || self.turns.is_interrupted()) && self.may_be_running();
        let must_close = is_obstructed && self.interrupts.is_pending();
        if must_stop || must_close {
            return self.press_exit_key(is_obstructed);
        }
        if is_keyboard_quiet {
            self.interrupts.pending = None;
        }
        if let Some(pending) = &mut self.interrupts.pending {
            pending.stops_work = false;
        }
        self.interrupts.last_press = None;
    }

    fn can_press_again(&self) -> bool {
        // An overloaded CLI reads queued presses as a quick double press, so each repeat waits longer.
        let is_over = |press: &Press| press.at.elapsed() > PRESS_INTERVAL * 3_u32.pow(press.repeats.min(2));
        let has_worked = |press: &Press| {
            press.at.elapsed() > PRESS_INTERVAL && !self.is_obstructed() && !self.may_be_running()
        };
        self.interrupts.last_press.as_ref().is_none_or(|press| is_over(press) || has_worked(press))
    }

    /// Whether a turn may be running. The status file lags behind a turn's start, and may be absent.
    fn may_be_running(&self) -> bool {
        let Some(report) = &self.status_file.latest else { return true };
        !report.is_idle() || self.turns.started_at().is_some_and(|started_at| !report.is_after(started_at))
    }

    fn press_exit_key(&mut self, is_obstructed: bool) {
        let screen = self.shared.screen.lock();
        let key = screen.exit_key();
        let view = is_obstructed.then(|| screen.text());
        drop(screen);
        let repeats = match &self.interrupts.last_press {
            Some(press) if key == keys::ESCAPE && press.view == view => press.repeats + 1,
            _ => 0,
        };
        self.interrupts.last_press = Some(Press { at: Instant::now(), repeats, view });
        if let Some(pending) = &mut self.interrupts.pending {
            pending.presses += 1;
            pending.stops_work &= is_obstructed;
        }
        // Give up on a view that ignores the key, such as a person's own editor.
        self.interrupts
            .pending
            .take_if(|pending| pending.presses >= MAX_PRESSES || repeats > 1 && is_obstructed);
        self.permissions.claim_for_key();
        self.keyboard.last_key = Some(Instant::now());
        self.prompt_sender.drafts.may_have_changed = true;
        self.press(key);
    }
}

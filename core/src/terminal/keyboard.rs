//! Forwards a person's keys. They are queued while Towline uses the input box, and while they could overrule
//! `can_use_tool`.

use std::{
    collections::VecDeque,
    time::{Duration, Instant},
};

use super::{
    channel::HookChannel,
    driver::{Driver, STATUS_LAG},
    keys::{self, Keys},
};

/// How long the screen may take to show the effect of a key.
const ECHO_DELAY: Duration = Duration::from_millis(400);
/// Queued keys keep their original spacing, up to this limit. Without a gap, the UI reads Escape and a letter as Alt.
const MAX_GAP: Duration = Duration::from_millis(80);
const MIN_GAP: Duration = Duration::from_millis(5);

#[derive(Default)]
pub(super) struct Keyboard {
    /// When the UI was last sent a key whose effect Towline does not wait for.
    pub last_key: Option<Instant>,
    queued: VecDeque<QueuedKeys>,
    last_arrival: Option<Instant>,
    /// When Escape or Ctrl+C was last sent.
    last_stop: Option<Instant>,
    is_editor_diverted: bool,
}

struct QueuedKeys {
    keys: Keys,
    /// The time between the previous keys and these.
    gap: Duration,
    /// Whether the keys came while a callback was deciding. If so, they cannot have been meant for a later picker.
    came_during_callback: bool,
}

impl Keyboard {
    pub fn has_waiting_keys(&self) -> bool {
        !self.queued.is_empty()
    }

    pub fn is_quiet(&self) -> bool {
        self.last_key.is_none_or(|pressed| pressed.elapsed() > ECHO_DELAY)
    }

    /// Diverts or restores the external editor. It stays diverted until a person's next key, so that a late Ctrl+G from
    /// Towline never opens the person's own editor.
    pub fn divert_editor(&mut self, channel: &HookChannel, is_diverted: bool) {
        if std::mem::replace(&mut self.is_editor_diverted, is_diverted) != is_diverted {
            channel.divert_editor(is_diverted);
        }
    }

    /// The next queued keys, if their gap has passed.
    fn next(&self) -> Option<&Keys> {
        let QueuedKeys { keys, gap, .. } = self.queued.front()?;
        let is_due = *gap < MIN_GAP || self.last_key.is_none_or(|pressed| pressed.elapsed() >= *gap);
        is_due.then_some(keys)
    }

    fn take(&mut self, position: usize) -> Option<Keys> {
        self.queued.remove(position).map(|queued| queued.keys)
    }
}

impl Driver {
    pub fn accept_keys(&mut self, bytes: Vec<u8>) {
        let mut keys = Keys(bytes);
        // Ctrl+Z would suspend the CLI, and there is no shell to resume it.
        keys.remove(keys::ANY_CTRL_Z);
        if self.options.can_use_tool.is_some() {
            // Shift+Tab switches to permission modes in which the callback is not asked.
            keys.remove(keys::ANY_SHIFT_TAB);
        }
        let previous = self.keyboard.last_arrival.replace(Instant::now());
        let gap = previous.map(|arrival| arrival.elapsed().min(MAX_GAP)).unwrap_or_default();
        // Two queued stop keys would arrive as a double press, which exits or opens the rewind dialog.
        let is_repeat = keys.is_stop()
            && self.is_keyboard_reserved()
            && self.keyboard.queued.iter().any(|queued| queued.keys == keys);
        if !keys.0.is_empty() && !is_repeat {
            let came_during_callback = self.permissions.is_decision_reserved();
            self.keyboard.queued.push_back(QueuedKeys { keys, gap, came_during_callback });
        }
    }

    /// Sends the UI as many of the queued keys as is safe now.
    pub fn pass_keys(&mut self) {
        while self.keyboard.has_waiting_keys() && !self.is_keyboard_reserved() {
            let next = if self.permissions.is_decision_reserved() {
                self.next_harmless_keys()
            } else {
                self.next_keys()
            };
            let Some(keys) = next else { return };
            self.send_keys(keys);
        }
    }

    /// Whether a person's keys must wait, because Towline is using the input box or may need to.
    pub fn is_keyboard_reserved(&self) -> bool {
        if self.needs_box() || self.is_switching() || self.is_refusing_switch() {
            return true;
        }
        // The UI puts a prompt back into the box if a hook blocks it, or if it is stopped before any reply.
        let Some(prompt) = self.turns.unanswered_prompt() else { return false };
        let Some(shown) = self.input_box().filter(|_| !self.permissions.could_open_picker()) else {
            return false;
        };
        self.turns.is_prompt_in_hooks()
            || self.turns.is_interrupted()
            || self.keyboard.last_stop.is_some_and(|pressed| pressed.elapsed() < STATUS_LAG)
            || !self.is_cli_busy() && shown.may_show(prompt)
    }

    fn next_keys(&mut self) -> Option<Keys> {
        if self.permissions.has_requests() {
            let is_stale =
                |queued: &QueuedKeys| queued.came_during_callback && queued.keys.may_answer_picker();
            self.keyboard.queued.retain(|queued| !is_stale(queued) || queued.keys.is_stop());
        }
        let keys = self.keyboard.next()?;
        let may_answer = keys.is_stop() || keys.may_answer_picker() && self.input_box().is_none();
        if may_answer && !self.permissions.claim_for_key() {
            return None;
        }
        self.keyboard.take(0)
    }

    /// The next keys in a form that cannot approve a tool call, even if a picker opens before the UI reads them.
    fn next_harmless_keys(&mut self) -> Option<Keys> {
        if let Some(position) = self.keyboard.queued.iter().position(|queued| queued.keys.is_stop()) {
            return self.keyboard.take(position);
        }
        let keys = self.keyboard.next()?;
        if keys.is_navigation() {
            return self.keyboard.take(0);
        }
        if self.input_box().is_some() {
            let pasted = keys.as_paste()?;
            self.keyboard.take(0);
            return Some(pasted);
        }
        if keys.is_enter() {
            // This Enter was meant for the picker. If it stayed queued, it would later submit a draft.
            self.keyboard.take(0);
        }
        None
    }

    fn send_keys(&mut self, keys: Keys) {
        self.keyboard.divert_editor(&self.channel, false);
        self.keyboard.last_key = Some(Instant::now());
        if keys.is_stop() {
            self.keyboard.last_stop = self.keyboard.last_key;
        }
        if self.input_box().is_some() {
            self.is_rewind_offered = false;
        }
        self.prompt_sender.drafts.may_have_changed = true;
        self.prompt_sender.drafts.has_submitted = false;
        self.prompt_sender.drafts.may_have_stash |= keys.contains(keys::ANY_CTRL_S);
        // A person's shell command runs no hook, so any key may start a process.
        self.tree.note_tool();
        self.unwritten.extend(keys.0);
    }
}

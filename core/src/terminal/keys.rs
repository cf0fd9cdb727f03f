//! The keys that Towline presses, and the classification of a person's keys.

pub(super) const ENTER: &str = "\r";
pub(super) const ESCAPE: &str = "\x1b";
pub(super) const BACKSPACE: &str = "\x7f";
pub(super) const UP: &str = "\x1b[A";
pub(super) const DOWN: &str = "\x1b[B";
pub(super) const CTRL_C: &str = "\x03";
pub(super) const OPEN_EDITOR: &str = "\x07";
pub(super) const STASH: &str = "\x13";
/// A `!` sent as a paste, because vim's normal mode ignores the key itself.
pub(super) const SHELL_MODE: &str = "\x1b[200~!\x1b[201~";

/// One key, as a plain terminal, the kitty protocol and xterm's `modifyOtherKeys` send it.
pub(super) type Encodings = [&'static str; 3];

pub(super) const ANY_CTRL_S: Encodings = [STASH, "\x1b[115;5u", "\x1b[27;5;115~"];
pub(super) const ANY_CTRL_Z: Encodings = ["\x1a", "\x1b[122;5u", "\x1b[27;5;122~"];
pub(super) const ANY_SHIFT_TAB: Encodings = ["\x1b[Z", "\x1b[9;2u", "\x1b[27;2;9~"];
const ANY_CTRL_C: Encodings = [CTRL_C, "\x1b[99;5u", "\x1b[27;5;99~"];
const ANY_ENTER: Encodings = [ENTER, "\x1b[13u", "\x1b[27;1;13~"];
const ANY_ESCAPE: Encodings = [ESCAPE, "\x1b[27u", "\x1b[27;1;27~"];

/// Backspace, Delete, the arrows, Home, End, the page keys, Ctrl+B and Ctrl+O.
const NAVIGATION: &[&str] = &[
    BACKSPACE, "\x1b[3~", UP, DOWN, "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F", "\x1b[5~", "\x1b[6~", "\x02",
    "\x0f",
];
/// The prefixes of the escape sequences for the mouse wheel and for plain mouse motion.
const POINTER_MOVES: &[&str] = &["\x1b[<64;", "\x1b[<65;", "\x1b[<35;"];
const LEFT_CLICK: &str = "\x1b[<0;";

/// The bytes of one `write`: usually one key, sometimes several or a paste.
#[derive(Debug, PartialEq)]
pub(super) struct Keys(pub Vec<u8>);

impl Keys {
    fn is_one_of(&self, keys: &[&str]) -> bool {
        keys.iter().any(|key| self.0 == key.as_bytes())
    }

    fn find(&self, key: &str) -> Option<usize> {
        memchr::memmem::find(&self.0, key.as_bytes())
    }

    pub fn contains(&self, key: Encodings) -> bool {
        key.iter().any(|encoding| self.find(encoding).is_some())
    }

    pub fn remove(&mut self, key: Encodings) {
        // Removing one key can join the bytes around it into another, so the search starts again each time.
        while let Some(found) = key.iter().find_map(|key| self.find(key).map(|at| at..at + key.len())) {
            self.0.drain(found);
        }
    }

    pub fn is_enter(&self) -> bool {
        self.is_one_of(&ANY_ENTER)
    }

    /// Escape or Ctrl+C, which stop a turn and approve nothing.
    pub fn is_stop(&self) -> bool {
        self.is_one_of(&ANY_ESCAPE) || self.is_one_of(&ANY_CTRL_C)
    }

    /// Whether the keys only navigate, and so cannot answer a picker.
    pub fn is_navigation(&self) -> bool {
        let is_pointer_move = |start: &&str| {
            let position = self.0.strip_prefix(start.as_bytes()).and_then(|rest| rest.strip_suffix(b"M"));
            position.is_some_and(|bytes| bytes.iter().all(|byte| byte.is_ascii_digit() || *byte == b';'))
        };
        self.is_one_of(NAVIGATION) || POINTER_MOVES.iter().any(is_pointer_move)
    }

    /// Whether an open picker could treat the keys as an answer.
    pub fn may_answer_picker(&self) -> bool {
        let is_row_number = !self.0.is_empty() && self.0.iter().all(u8::is_ascii_digit);
        is_row_number
            || self.is_stop()
            || self.contains(ANY_ENTER)
            || self.contains(ANY_SHIFT_TAB)
            || self.find(LEFT_CLICK).is_some()
    }

    /// Converts plain text to a bracketed paste, which a permission picker never treats as an answer.
    pub fn as_paste(&self) -> Option<Self> {
        let text = std::str::from_utf8(&self.0).ok().filter(|text| !text.contains(char::is_control))?;
        Some(Self(paste(text).into()))
    }
}

pub(super) fn paste(text: &str) -> String {
    format!("\x1b[200~{text}\x1b[201~")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_removed_key_is_gone_and_a_harmless_one_answers_nothing(
            typed in "(\x1b\\[|Z|A|122;5u|\x1a|\r|1|<64;|<0;|M|\x7f){0,6}",
        ) {
            let mut keys = Keys(typed.into());
            prop_assert!(!(keys.is_navigation() && keys.may_answer_picker()));
            prop_assert!(keys.as_paste().is_none_or(|pasted| !pasted.may_answer_picker()));
            for key in [ANY_CTRL_Z, ANY_SHIFT_TAB] {
                keys.remove(key);
                prop_assert!(!keys.contains(key));
            }
        }
    }
}

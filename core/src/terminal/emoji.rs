//! Reduces each composed emoji to its first part before the emulator sees it.
//!
//! The CLI gives a composed emoji two columns, but the emulator gives two to each of its parts. A padded row would then
//! wrap and shift all the rows after it.

const ZERO_WIDTH_JOINER: char = '\u{200d}';
const EMOJI_VARIATION_SELECTOR: char = '\u{fe0f}';

#[derive(Default)]
pub(super) struct EmojiFilter {
    /// The first bytes of a character that the last read split in two.
    unfinished: Vec<u8>,
    follows_joiner: bool,
    follows_dropped: bool,
}

impl EmojiFilter {
    pub fn filter(&mut self, bytes: &[u8]) -> String {
        let mut pending = std::mem::take(&mut self.unfinished);
        pending.extend_from_slice(bytes);
        if let Err(problem) = str::from_utf8(&pending)
            && problem.error_len().is_none()
        {
            self.unfinished = pending.split_off(problem.valid_up_to());
        }
        let mut kept = String::with_capacity(pending.len());
        for character in String::from_utf8_lossy(&pending).chars() {
            let is_joined = std::mem::replace(&mut self.follows_joiner, character == ZERO_WIDTH_JOINER);
            self.follows_dropped = match character {
                ZERO_WIDTH_JOINER | '\u{1f3fb}'..='\u{1f3ff}' => true,
                EMOJI_VARIATION_SELECTOR => self.follows_dropped,
                '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => is_joined,
                _ => false,
            };
            if !self.follows_dropped {
                // Between letters, a joiner is part of the spelling.
                if is_joined {
                    kept.push(ZERO_WIDTH_JOINER);
                }
                kept.push(character);
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_part_is_kept_for_any_read_size() {
        let given = "a👨\u{200d}👩\u{200d}👧 👍🏽 🏃\u{200d}♀\u{fe0f} ❤\u{fe0f} क्\u{200d}ष─";
        for size in 1..given.len() {
            let mut emoji = EmojiFilter::default();
            let kept: String = given.as_bytes().chunks(size).map(|read| emoji.filter(read)).collect();
            assert_eq!(kept, "a👨 👍 🏃 ❤\u{fe0f} क्\u{200d}ष─");
        }
    }
}

//! The CLI gives a composed emoji two columns, and the emulator gives each of its parts two. A padded row would then
//! wrap and shift all the rows after it, so the emulator gets only the first part.

const JOINER: char = '\u{200d}';
const AS_PICTURE: char = '\u{fe0f}';

#[derive(Default)]
pub(super) struct Emoji {
    /// A character that the last read cut short.
    unfinished: Vec<u8>,
    follows_joiner: bool,
    follows_dropped: bool,
}

impl Emoji {
    pub fn narrowed(&mut self, bytes: &[u8]) -> String {
        let mut pending = std::mem::take(&mut self.unfinished);
        pending.extend_from_slice(bytes);
        if let Err(problem) = str::from_utf8(&pending)
            && problem.error_len().is_none()
        {
            self.unfinished = pending.split_off(problem.valid_up_to());
        }
        let mut kept = String::with_capacity(pending.len());
        for character in String::from_utf8_lossy(&pending).chars() {
            let is_joined = std::mem::replace(&mut self.follows_joiner, character == JOINER);
            self.follows_dropped = match character {
                JOINER | '\u{1f3fb}'..='\u{1f3ff}' => true,
                AS_PICTURE => self.follows_dropped,
                '\u{2190}'..='\u{2bff}' | '\u{1f000}'..='\u{1faff}' => is_joined,
                _ => false,
            };
            if !self.follows_dropped {
                // Between letters, a joiner is part of the spelling.
                kept.extend(is_joined.then_some(JOINER).into_iter().chain([character]));
            }
        }
        kept
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_part_is_kept_however_the_reads_fall() {
        let given = "a👨\u{200d}👩\u{200d}👧 👍🏽 🏃\u{200d}♀\u{fe0f} ❤\u{fe0f} क्\u{200d}ष─";
        for size in 1..given.len() {
            let mut emoji = Emoji::default();
            let kept: String = given.as_bytes().chunks(size).map(|read| emoji.narrowed(read)).collect();
            assert_eq!(kept, "a👨 👍 🏃 ❤\u{fe0f} क्\u{200d}ष─");
        }
    }
}

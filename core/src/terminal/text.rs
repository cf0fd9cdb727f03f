//! Checks a prompt, and converts it to the form in which the input box must receive it.

use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::keys;
use crate::types::{Error, Result};

/// The CLI tells the model that a longer paste may not be the user's own words.
const PASTE_LIMIT: usize = 500;

#[derive(Clone)]
pub(super) struct PromptText {
    pub content: String,
    /// Whether it is a slash command or a shell command. The UI may change a command's text, and may start no turn for
    /// it.
    pub is_command: bool,
}

/// The directories in which an `@path` is resolved.
#[derive(Clone)]
pub(super) struct MentionDirs {
    pub cwd: PathBuf,
    pub home: PathBuf,
}

impl PromptText {
    pub fn new(prompt: &str, expand: bool, mention_dirs: &MentionDirs) -> Result<Self> {
        let text = prompt.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut content: String = text.trim_end().nfc().collect();
        if content.is_empty() {
            return Err(Error::invalid("prompt", "is empty"));
        }
        if let Some(found) = content.chars().find(|c| is_dropped_by_ui(*c)) {
            return Err(altered_prompt_error(Some(found)));
        }
        let is_shell = content.starts_with('!');
        let is_action = content.trim_start().starts_with('/')
            || ["exit", "quit", ":q", ":q!", ":wq", ":wq!"].contains(&content.trim_start());
        if expand {
            return Ok(Self { content, is_command: is_shell || is_action });
        }
        let refuse = |what: String| {
            Err(Error::invalid(
                "prompt",
                format!("the UI would {what}. Reword it, or set `expand` to allow that"),
            ))
        };
        if is_action {
            return refuse(format!(
                "run {:?} as a command",
                content.split_whitespace().next().unwrap_or_default()
            ));
        }
        if let Some(mention) = mentions(&content).find(|mention| mention_dirs.resolves(mention)) {
            return refuse(format!("attach @{mention}"));
        }
        if is_shell {
            content.insert(0, ' ');
        }
        Ok(Self { content, is_command: false })
    }

    pub fn is_shell(&self) -> bool {
        self.content.starts_with('!')
    }

    /// Whether a single paste delivers the text unchanged. The UI replaces the pasted path of an image with the image.
    pub fn is_plain(&self) -> bool {
        let is_image =
            |lower: String| [".png", ".jpg", ".jpeg", ".gif", ".webp"].iter().any(|end| lower.contains(end));
        self.content.len() < PASTE_LIMIT
            && !self.is_shell()
            && self.content.bytes().all(|byte| (b' '..=b'~').contains(&byte))
            && !is_image(self.content.to_lowercase())
    }

    /// The text with a trailing space, which the UI drops. Without the space, Enter could accept a completion, or add a
    /// new line after a backslash.
    pub fn typed(&self) -> String {
        format!("{} ", self.content)
    }

    /// The text as the box holds it. A leading `!` is left out, because shell mode replaces it.
    pub fn box_text(&self) -> String {
        let typed = self.typed();
        typed.strip_prefix('!').unwrap_or(&typed).to_owned()
    }

    /// The text as a series of pastes, each small enough for the UI to treat it as typed.
    pub fn pasted(&self) -> String {
        let typed = self.typed();
        let lines = typed.split_inclusive('\n').map(|line| line.chars().collect::<Vec<_>>());
        let paste = |piece: &[char]| keys::paste(&String::from_iter(piece));
        lines.map(|line| line.chunks(PASTE_LIMIT).map(paste).collect::<String>()).collect()
    }

    /// Whether `received`, which the UI is about to send, is this prompt. It may have been changed, or have text around
    /// it.
    pub fn resembles(&self, received: &str) -> bool {
        let letters = |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>();
        let is_notification = received != self.content && received.starts_with("<task-notification>");
        !is_notification && letters(received).contains(&letters(&self.content))
    }

    /// Returns an error if `received`, which the UI is about to send, is not exactly this prompt.
    pub fn difference(&self, received: &str) -> Option<Error> {
        let mut arrived = received.chars();
        let lost = self.content.chars().find(|c| arrived.next() != Some(*c));
        (self.content != received).then(|| altered_prompt_error(lost.filter(|c| !c.is_ascii())))
    }
}

fn altered_prompt_error(character: Option<char>) -> Error {
    match character {
        Some(c) => {
            Error::invalid("prompt", format!("the UI would drop or act on its character U+{:04X}", c as u32))
        }
        None => Error::execution("the input box held something other than the prompt, so nothing was sent"),
    }
}

fn is_dropped_by_ui(c: char) -> bool {
    c.is_control() && !matches!(c, '\n' | '\t')
        || matches!(c, '\u{200b}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{feff}')
}

/// The text after each `@` that could start a mention.
fn mentions(text: &str) -> impl Iterator<Item = &str> {
    crate::launch::mention_marks(text).filter_map(|at| {
        // No path is longer than this, and the bound keeps the search linear.
        let rest = &text[at + 1..text.ceil_char_boundary(at + 4096)];
        let mention = match rest.strip_prefix('"') {
            Some(quoted) => quoted.split('"').next(),
            None => rest.split(char::is_whitespace).next(),
        };
        mention.filter(|mention| !mention.is_empty())
    })
}

impl MentionDirs {
    /// Whether a mention names a file, a subagent or an MCP resource. Any other, such as a decorator, stays text.
    fn resolves(&self, mention: &str) -> bool {
        let bare = mention.trim_end_matches(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let exists = |name: &str| {
            let path = name.strip_prefix('~').map(|rest| self.home.join(rest.trim_start_matches('/')));
            !name.is_empty() && path.unwrap_or_else(|| self.cwd.join(Path::new(name))).exists()
        };
        let is_name = |name: &str| name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        mention.starts_with("agent-")
            || mention.ends_with("(agent)")
            || bare.split_once(':').is_some_and(|(server, _)| is_name(server))
            || [mention, bare, bare.split('#').next().unwrap_or_default()].into_iter().any(exists)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn accepted_text_can_neither_leave_its_paste_nor_be_a_command(prompt in "([!/@\"\n\r\t ]|\x1b\\[201~|exit|.){0,8}") {
            let mention_dirs = MentionDirs { cwd: "/nowhere".into(), home: "/nowhere".into() };
            if let Ok(text) = PromptText::new(&prompt, false, &mention_dirs) {
                let inside = text.pasted().replace("\x1b[200~", "").replace("\x1b[201~", "");
                prop_assert_eq!(&inside, &text.typed());
                prop_assert!(!inside.contains(['\x1b', '\r']) && !inside.starts_with('!'));
                prop_assert!(!inside.trim().starts_with('/') && inside.trim() != "exit");
                prop_assert!(text.difference(&text.content).is_none() && text.difference(&inside).is_some());
            }
        }
    }
}

//! Puts a prompt into the input box, and afterwards restores the draft that a person had there.

use super::{
    input::{Input, InputError},
    screen::InputBox,
    text::PromptText,
};

/// The label of a pasted image. The image itself does not pass through the editor.
const IMAGE_LABEL: &str = "[Image #";

/// What Towline knows about the input box, and the drafts that it has taken out of it.
#[derive(Default)]
pub(super) struct Drafts {
    /// Whether a key or the UI may have changed the box since Towline last left it empty.
    pub may_have_changed: bool,
    /// Whether a person has ever pressed Ctrl+S. After each submission, the UI moves that stash back into the box.
    pub may_have_stash: bool,
    /// Whether a prompt has just been submitted. If so, any text in the box came from the stash.
    pub has_submitted: bool,
    pub leftover: Option<Leftover>,
    /// A stack of a person's drafts. The top one is put back when the box is empty.
    saved: Vec<Draft>,
}

/// The program's text that may still be in the box and must be removed.
#[derive(Clone)]
pub(super) enum Leftover {
    /// All of the text in the box is the program's.
    Everything,
    /// The UI has put this prompt back, perhaps beside a person's text.
    Prompt(String),
}

#[derive(Clone)]
struct Draft {
    text: String,
    is_shell: bool,
}

impl Drafts {
    pub fn has_saved(&self) -> bool {
        !self.saved.is_empty()
    }

    /// Whether `restore` has anything to do.
    pub fn needs_restoring(&self) -> bool {
        self.has_saved() || self.leftover.is_some() || self.has_submitted && self.may_have_stash
    }

    /// Makes `text` the only content of the box, in shell mode if it needs that. Returns the box as it is then shown.
    pub async fn fill(&mut self, input: &mut Input, text: &PromptText) -> Result<InputBox, InputError> {
        let is_clean = !self.may_have_changed && input.wait_for_box(|_| true).await?.is_empty();
        if !is_clean {
            self.save(input).await?;
        }
        self.may_have_changed = true;
        self.leftover = Some(Leftover::Everything);
        input.set_shell_mode(text.is_shell()).await?;
        if is_clean && text.is_plain() {
            input.press(&text.pasted());
        } else {
            // The UI changes the tabs in a paste, and marks a long paste as quoted. It does not change edited text.
            input.edit(|_| text.box_text()).await?;
        }
        let shown = input.wait_for_box(|shown| !shown.is_blank()).await?;
        // This frame was drawn after the text arrived, so it shows the mode that Enter would find.
        if shown.is_shell != text.is_shell() {
            return Err(InputError::Obstructed);
        }
        Ok(shown)
    }

    /// Empties the box, and saves what a person had typed in it.
    async fn save(&mut self, input: &mut Input) -> Result<(), InputError> {
        let mut has_image = false;
        let mut is_saved = false;
        let take = |found: &str| {
            let text = without_leftover(found, self.leftover.take().as_ref()).to_owned();
            has_image = text.contains(IMAGE_LABEL);
            if has_image {
                return text;
            }
            is_saved = !text.trim().is_empty();
            if is_saved {
                self.saved.push(Draft { text, is_shell: false });
            }
            String::new()
        };
        input.edit(take).await?;
        if has_image && self.may_have_stash {
            return Err(InputError::StashInUse);
        }
        if has_image {
            return input.stash().await;
        }
        if input.wait_for_box(InputBox::is_blank).await?.is_shell {
            let text = self.saved.pop_if(|_| is_saved).map(|draft| draft.text).unwrap_or_default();
            self.saved.push(Draft { text, is_shell: true });
        }
        Ok(())
    }

    /// Removes the program's text. Then it returns a person's stashed text to the stash, and their draft to the box.
    pub async fn restore(&mut self, input: &mut Input) -> Result<(), InputError> {
        let mut is_occupied = false;
        let clean = |found: &str| {
            let rest = without_leftover(found, self.leftover.as_ref());
            is_occupied = !rest.trim().is_empty();
            rest.to_owned()
        };
        input.edit(clean).await?;
        if matches!(self.leftover.take(), Some(Leftover::Everything)) {
            input.set_shell_mode(false).await?;
        }
        if std::mem::take(&mut self.has_submitted) && self.may_have_stash && is_occupied {
            input.stash().await?;
            is_occupied = false;
        }
        if !is_occupied && let Some(draft) = self.saved.last().cloned() {
            input.set_shell_mode(draft.is_shell).await?;
            let put_back = |_: &str| {
                self.saved.pop();
                draft.text
            };
            input.edit(put_back).await?;
        }
        Ok(())
    }

    /// Stops restoring, because the UI does not react. Retrying would block a person's keys for ever.
    pub fn give_up(&mut self) {
        self.leftover = None;
        self.has_submitted = false;
    }
}

/// The text in the box without the program's leftover. The UI puts a prompt back on lines of its own, before or after
/// the text that is already there.
fn without_leftover<'a>(found: &'a str, leftover: Option<&Leftover>) -> &'a str {
    let prompt = match leftover {
        None => return found,
        Some(Leftover::Everything) => return "",
        Some(Leftover::Prompt(prompt)) => prompt.trim(),
    };
    if found.trim() == prompt {
        return "";
    }
    let before = || found.trim_end().strip_suffix(prompt)?.trim_end_matches(' ').strip_suffix('\n');
    let after = || found.trim_start().strip_prefix(prompt)?.trim_start_matches(' ').strip_prefix('\n');
    before().or_else(after).unwrap_or(found)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_whole_lines_count_as_the_returned_prompt() {
        let leftover = Leftover::Prompt("go on".into());
        let cases = [
            ("go on ", ""),
            ("mine\ngo on ", "mine"),
            ("go on \nmine", "mine"),
            ("please go on", "please go on"),
            ("go on then", "go on then"),
        ];
        for (found, kept) in cases {
            assert_eq!(without_leftover(found, Some(&leftover)), kept);
        }
    }
}

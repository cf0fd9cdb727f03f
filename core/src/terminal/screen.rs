//! The emulated screen, and the input box on it.

use std::num::NonZeroU16;

use super::{emoji::EmojiFilter, keys};
use crate::types::{Error, Result};

pub(super) struct Screen {
    parser: vt100::Parser,
    emoji: EmojiFilter,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub columns: NonZeroU16,
    pub rows: NonZeroU16,
}

impl Size {
    /// Checks the size. On a screen below the minimum, the CLI leaves out parts of the input box.
    pub fn new(columns: u16, rows: u16) -> Result<Self> {
        let within = |field, length, min: u16| {
            NonZeroU16::new(length)
                .filter(|_| (min..=1000).contains(&length))
                .ok_or_else(|| Error::invalid(field, format!("must be from {min} to 1000")))
        };
        Ok(Self { columns: within("columns", columns, 40)?, rows: within("rows", rows, 12)? })
    }

    #[cfg(unix)]
    pub fn to_pty_size(self) -> pty_process::Size {
        pty_process::Size::new(self.rows.get(), self.columns.get())
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct InputBox {
    /// The visible part of what has been typed.
    pub draft: String,
    /// Whether Enter would run the draft as a shell command.
    pub is_shell: bool,
}

impl InputBox {
    pub fn is_blank(&self) -> bool {
        self.draft.trim().is_empty()
    }

    pub fn is_empty(&self) -> bool {
        self.draft.is_empty() && !self.is_shell
    }

    /// Whether the last row could be the end of this text.
    pub fn may_show(&self, text: &str) -> bool {
        let last_row = self.draft.lines().rfind(|row| !row.is_empty());
        last_row.is_some_and(|row| without_spaces(text).ends_with(row))
    }
}

/// Removes whitespace before a comparison, because the screen wraps text and draws spaces as cursor moves.
pub(super) fn without_spaces(text: &str) -> String {
    text.split_whitespace().collect()
}

/// What has the keyboard focus while the input box is on the screen.
#[derive(Clone, Copy, PartialEq)]
enum Focus {
    InputBox,
    /// Enter would submit an earlier prompt.
    HistorySearch,
    /// Enter would open a background task.
    Footer,
    /// Enter would send the text to a subagent. The value is the next key to press to get back to the main
    /// conversation.
    Subagent(&'static str),
}

impl Screen {
    pub fn new(size: Size) -> Self {
        Self { parser: vt100::Parser::new(size.rows, size.columns, 0), emoji: EmojiFilter::default() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.process(self.emoji.filter(bytes).as_bytes());
    }

    pub fn resize(&mut self, size: Size) {
        self.parser.set_size(size.rows, size.columns);
    }

    pub fn size(&self) -> Size {
        let (rows, columns) = self.parser.screen().size();
        Size { columns, rows }
    }

    fn rows(&self) -> impl Iterator<Item = String> {
        self.parser.screen().rows(0, self.size().columns.get())
    }

    pub fn text(&self) -> String {
        let rows: Vec<_> = self.rows().map(|row| row.trim_end().to_owned()).collect();
        rows.join("\n").trim_end().into()
    }

    /// The bytes that bring a fresh terminal to this state.
    pub fn snapshot(&self) -> Vec<u8> {
        let screen = self.parser.screen();
        let alternate = if screen.alternate_screen() { "\x1b[?1049h" } else { "" };
        format!("{alternate}{}", screen.state_formatted()).into()
    }

    /// Whether the rewind dialog asks for its last confirmation.
    pub fn offers_rewind(&self) -> bool {
        let text = without_spaces(&self.text());
        text.contains("tothepointbeforeyousentthismessage") || text.contains("1.Restoreco")
    }

    /// The key that leads back to the input box. If the box already has the focus, the key interrupts the turn.
    pub fn exit_key(&self) -> &'static str {
        let rows: Vec<_> = self.rows().collect();
        match self.find_box(&rows).map(|(_, focus)| focus) {
            // Escape would replace the draft with the search's match.
            Some(Focus::HistorySearch) => keys::CTRL_C,
            // Escape would stop the subagent.
            Some(Focus::Subagent(key)) => key,
            _ => keys::ESCAPE,
        }
    }

    /// The main conversation's input box, if it has the keyboard.
    pub fn input_box(&self) -> Option<InputBox> {
        let rows: Vec<_> = self.rows().collect();
        let (shown, focus) = self.find_box(&rows)?;
        (focus == Focus::InputBox).then_some(shown)
    }

    /// Finds the focus from the footer, which starts at the row `first`.
    fn focus(&self, rows: &[String], first: usize) -> Focus {
        let footer = &rows[first..];
        let is_selected_agent = |row: &String| ["❯ ●", "❯ ⏺", "❯ ◯"].iter().any(|mark| row.starts_with(mark));
        let is_search = |row: &String| {
            ["search prompts:", "no matching prompt:"].iter().any(|label| row.trim_start().starts_with(label))
        };
        let main_row = footer.iter().find(|row| row.starts_with("  ◯ main") || row.starts_with("❯ ◯ main"));
        let has_selected_agent = footer.iter().any(is_selected_agent);
        match main_row {
            _ if footer.iter().any(is_search) => Focus::HistorySearch,
            Some(row) if is_selected_agent(row) => Focus::Subagent(keys::ENTER),
            Some(_) if has_selected_agent => Focus::Subagent(keys::UP),
            Some(_) => Focus::Subagent(keys::DOWN),
            None if has_selected_agent || (first..rows.len()).any(|row| self.has_selected_count(row)) => {
                Focus::Footer
            }
            None => Focus::InputBox,
        }
    }

    /// Whether an item such as `1 shell` is highlighted.
    fn has_selected_count(&self, row: usize) -> bool {
        let screen = self.parser.screen();
        let cells = (0..self.size().columns.get()).filter_map(|column| screen.cell(row as u16, column));
        let selected: String = cells.filter(|cell| cell.inverse()).map(vt100::Cell::contents).collect();
        let noun = selected.trim_start().strip_prefix(|c: char| c.is_ascii_digit());
        noun.is_some_and(|noun| ["shell", "task", "agent", "monitor"].iter().any(|kind| noun.contains(kind)))
    }

    /// Finds the box between the last two horizontal lines. The CLI indents all other text, so nothing else matches.
    fn find_box(&self, rows: &[String]) -> Option<(InputBox, Focus)> {
        let mut borders = (0..rows.len()).rev().filter(|row| rows[*row].starts_with('─'));
        let bottom = borders.next()?;
        let top = borders.next()?;
        let is_scrolled = rows[top].contains('↑') && rows[top].contains(" more");
        let is_shell = match is_scrolled {
            true => rows[bottom..].iter().any(|row| row.contains("shell mode")),
            false => rows[top + 1].starts_with("!\u{a0}"),
        };
        if !is_scrolled && !is_shell && !rows[top + 1].starts_with("❯\u{a0}") {
            return None;
        }
        let draft = (top + 1..bottom).map(|row| self.typed_text(row)).collect::<Vec<_>>().join("\n");
        Some((InputBox { draft, is_shell }, self.focus(rows, bottom + 1)))
    }

    /// The text in one row of the input box, without spaces. A placeholder hint counts as no text.
    fn typed_text(&self, row: usize) -> String {
        let screen = self.parser.screen();
        let cells = (2..self.size().columns.get()).filter_map(|column| screen.cell(row as u16, column));
        let cells: Vec<_> = cells.filter(|cell| !cell.contents().trim().is_empty()).collect();
        // A hint is dim, except for the letter under the cursor.
        let is_hint = cells.iter().any(|cell| cell.dim()) && cells.iter().all(|c| c.dim() || c.inverse());
        if is_hint { String::new() } else { cells.into_iter().map(vt100::Cell::contents).collect() }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn input_box(rows: &[&str]) -> Option<InputBox> {
        let mut screen = Screen::new(Size::new(40, 12).unwrap());
        screen.feed(rows.join("\r\n").as_bytes());
        screen.input_box()
    }

    #[test]
    fn tells_drafts_from_hints_and_the_box_from_pickers() {
        let between = |row| input_box(&["───", row, "───", "  footer"]);
        assert!(between("❯\u{a0}\x1b[7mT\x1b[0;2mry this\x1b[0m").unwrap().is_empty());
        assert_eq!(between("❯\u{a0}hello").unwrap().draft, "hello");
        assert!(!between("!\u{a0}").unwrap().is_empty());
        assert_eq!(between("❯ 1. Yes"), None);
        assert_eq!(input_box(&["  ───", "  ❯\u{a0}", "  ───", "───", " ❯ 1. Yes"]), None);
    }

    #[test]
    fn a_box_whose_footer_has_the_keyboard_is_no_input_box() {
        let above = |footer| input_box(&["───", "❯\u{a0}", "───", footer]);
        assert!(above("  1 shell · ↓ to manage\r\n  ● main\r\n  ◯ reviewer").is_some());
        assert!(above("  \x1b[7m42% of my status line\x1b[0m").is_some());
        for footer in ["  search prompts: a", "  \x1b[7m1 shell\x1b[0m", "❯ ● main", "  ◯ main"] {
            assert_eq!(above(footer), None, "{footer}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn any_output_at_any_size_can_be_read(output in "(─|❯\u{a0}|\r\n|界|\x1b\\[[0-9]{0,2}[A-M]|.){0,200}", columns in 40..60u16) {
            let mut screen = Screen::new(Size::new(50, 14).unwrap());
            screen.feed(output.as_bytes());
            screen.resize(Size::new(columns, 12).unwrap());
            screen.feed(output.as_bytes());
            prop_assert!(screen.text().lines().count() <= 12);
            prop_assert!(screen.input_box().is_none() || screen.text().contains('─'));
        }
    }
}

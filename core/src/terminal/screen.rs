//! The emulated screen, and the input box on it.

use std::num::NonZeroU16;

use super::emoji::Emoji;
use crate::types::{Error, Result};

pub(super) struct Screen {
    parser: vt100::Parser,
    emoji: Emoji,
}

#[derive(Clone, Copy)]
pub(super) struct Size {
    pub columns: NonZeroU16,
    pub rows: NonZeroU16,
}

impl Size {
    /// On a smaller screen the CLI leaves out parts of the input box.
    pub fn new(columns: u16, rows: u16) -> Result<Self> {
        let within = |field, length, least: u16| {
            NonZeroU16::new(length)
                .filter(|_| (least..=1000).contains(&length))
                .ok_or_else(|| Error::invalid(field, format!("must be from {least} to 1000")))
        };
        Ok(Self { columns: within("columns", columns, 40)?, rows: within("rows", rows, 12)? })
    }

    #[cfg(unix)]
    pub fn of_pty(self) -> pty_process::Size {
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
    pub fn is_empty(&self) -> bool {
        self.draft.is_empty() && !self.is_shell
    }
}

impl Screen {
    pub fn new(size: Size) -> Self {
        Self { parser: vt100::Parser::new(size.rows, size.columns, 0), emoji: Emoji::default() }
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.parser.process(self.emoji.narrowed(bytes).as_bytes());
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

    /// The box lies between the last two rules. The CLI indents all other text, so none can pass for it.
    pub fn input_box(&self) -> Option<InputBox> {
        let rows: Vec<_> = self.rows().collect();
        let mut rules = (0..rows.len()).rev().filter(|row| rows[*row].starts_with('─'));
        let (bottom, top) = (rules.next()?, rules.next()?);
        let is_scrolled = rows[top].contains('↑') && rows[top].contains(" more");
        let is_shell = match is_scrolled {
            true => rows[bottom..].iter().any(|row| row.contains("shell mode")),
            false => rows[top + 1].starts_with("!\u{a0}"),
        };
        if !is_scrolled && !is_shell && !rows[top + 1].starts_with("❯\u{a0}") {
            return None;
        }
        let (screen, columns) = (self.parser.screen(), self.size().columns.get());
        let typed = |row: usize| {
            let cells = (2..columns).filter_map(|column| screen.cell(row as u16, column));
            let cells: Vec<_> = cells.filter(|cell| !cell.contents().trim().is_empty()).collect();
            // A hint is dim, but for the letter under the cursor.
            let is_hint = cells.iter().any(|cell| cell.dim()) && cells.iter().all(|c| c.dim() || c.inverse());
            cells.into_iter().filter(|_| !is_hint).map(vt100::Cell::contents).collect::<String>()
        };
        Some(InputBox { draft: (top + 1..bottom).map(typed).collect::<Vec<_>>().join("\n"), is_shell })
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

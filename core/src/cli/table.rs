//! Tables without borders. They are truncated to fit a terminal, but never in a pipe.

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};

pub(super) const GAP: &str = "  ";
/// No column is made narrower than this.
const MIN_COLUMN_WIDTH: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Fixed,
    Number,
    /// Truncated at its end when the terminal is narrow.
    Prose,
    /// Truncated at its start when the terminal is narrow.
    Path,
}

/// The terminal's width, if the output goes to one.
pub(super) fn width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// Whether the terminal is so narrow that a table should leave out columns.
pub(super) fn is_narrow() -> bool {
    width().is_some_and(|width| width < 80)
}

fn natural_widths(columns: &[(&str, Column)], rows: &[Vec<String>]) -> Vec<usize> {
    let widest = |(index, (title, _)): (usize, &(&str, Column))| {
        rows.iter().map(|row| measure_text_width(&row[index])).fold(title.len(), usize::max)
    };
    columns.iter().enumerate().map(widest).collect()
}

fn total(widths: &[usize]) -> usize {
    widths.iter().sum::<usize>() + GAP.len() * (widths.len() - 1)
}

/// The width of the table if nothing is cut.
pub(super) fn natural_width(columns: &[(&str, Column)], rows: &[Vec<String>]) -> usize {
    total(&natural_widths(columns, rows))
}

/// Narrows the columns that can be truncated, widest first, until the table fits. Paths are narrowed before prose.
fn shrink_to_fit(columns: &[(&str, Column)], widths: &mut [usize], limit: usize) {
    while total(widths) > limit {
        let weight = |index: &usize| match columns[*index].1 {
            _ if widths[*index] <= MIN_COLUMN_WIDTH => 0,
            Column::Prose => widths[*index],
            Column::Path => widths[*index] * 2,
            Column::Fixed | Column::Number => 0,
        };
        let Some(widest) = (0..columns.len()).max_by_key(weight).filter(|index| weight(index) > 0) else {
            break;
        };
        widths[widest] -= 1;
    }
}

/// Renders the heading and the rows within the width `limit`. The cells must already be safe to print.
pub(super) fn render(columns: &[(&str, Column)], rows: &[Vec<String>], limit: Option<usize>) -> Vec<String> {
    let mut widths = natural_widths(columns, rows);
    if let Some(limit) = limit {
        shrink_to_fit(columns, &mut widths, limit);
    }
    let cell = |(index, text): (usize, &String)| {
        let (fitted, side) = match columns[index].1 {
            Column::Path => (keep_end(text, widths[index]), Alignment::Left),
            Column::Prose => (keep_start(text, widths[index]), Alignment::Left),
            Column::Fixed => (text.clone(), Alignment::Left),
            Column::Number => (text.clone(), Alignment::Right),
        };
        pad_str(&fitted, widths[index], side, None).into_owned()
    };
    let line = |row: &Vec<String>| {
        row.iter().enumerate().map(cell).collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    let heading = columns.iter().map(|(title, _)| (*title).to_owned()).collect();
    std::iter::once(style(line(&heading)).bold().to_string()).chain(rows.iter().map(line)).collect()
}

/// The text, or as much of its start as fits with an ellipsis.
pub(super) fn keep_start(text: &str, width: usize) -> String {
    match width {
        _ if measure_text_width(text) <= width => text.into(),
        0 => String::new(),
        _ => truncate_str(text, width, "…").into(),
    }
}

/// The text, or as much of its end as fits with an ellipsis. The text must have no colour codes.
pub(super) fn keep_end(text: &str, width: usize) -> String {
    let reversed = |text: &str| text.chars().rev().collect::<String>();
    reversed(&keep_start(&reversed(text), width))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_keeps_the_start_of_prose_and_the_end_of_a_path() {
        let columns = [("N", Column::Number), ("DIR", Column::Path), ("TITLE", Column::Prose)];
        let rows =
            [["1000", "/a/very/long/path/to/app", "日本語のとても長いタイトルです"], ["7", "/b", "short"]];
        let rows = rows.map(|row| row.map(str::to_owned).to_vec());
        assert_eq!(
            render(&columns, &rows, Some(33))[1..],
            ["1000  …path/to/app  日本語のとて…", "   7  /b            short"]
        );
        assert!(
            render(&columns, &rows, None)[1]
                .ends_with("/a/very/long/path/to/app  日本語のとても長いタイトルです")
        );
    }
}

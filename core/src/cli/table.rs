//! Columns without borders, which fit a terminal and stay whole in a pipe.

use console::{Alignment, Term, measure_text_width, pad_str, style, truncate_str};

const GAP: &str = "  ";
/// No column is squeezed to less.
const NARROWEST: usize = 12;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Column {
    Fixed,
    Number,
    /// Loses its end when the terminal is narrow.
    Prose,
    /// Loses its start.
    Path,
}

/// The terminal's width, if the output goes to one.
pub(super) fn width() -> Option<usize> {
    Term::stdout().size_checked().map(|(_, columns)| columns.into())
}

/// The heading and the rows, within `limit`. The cells must be safe to show.
pub(super) fn render<const N: usize>(
    columns: [(&str, Column); N],
    rows: &[[String; N]],
    limit: Option<usize>,
) -> Vec<String> {
    let heading = columns.map(|(title, _)| title.to_owned());
    let all = || std::iter::once(&heading).chain(rows);
    let mut widths: [usize; N] =
        std::array::from_fn(|at| all().map(|row| measure_text_width(&row[at])).max().unwrap_or_default());
    while limit.is_some_and(|limit| widths.iter().sum::<usize>() + GAP.len() * (N - 1) > limit) {
        let weight = |at: &usize| match columns[*at].1 {
            _ if widths[*at] <= NARROWEST => 0,
            Column::Prose => widths[*at],
            Column::Path => widths[*at] * 2,
            Column::Fixed | Column::Number => 0,
        };
        let Some(widest) = (0..N).max_by_key(weight).filter(|at| weight(at) > 0) else { break };
        widths[widest] -= 1;
    }
    let cell = |at: usize, text: &str| {
        let fitted = match columns[at].1 {
            _ if measure_text_width(text) <= widths[at] => text.to_owned(),
            Column::Path => reversed(&truncate_str(&reversed(text), widths[at], "…")),
            _ => truncate_str(text, widths[at], "…").into_owned(),
        };
        let side = if columns[at].1 == Column::Number { Alignment::Right } else { Alignment::Left };
        pad_str(&fitted, widths[at], side, None).into_owned()
    };
    let line = |row: &[String; N]| {
        (0..N).map(|at| cell(at, &row[at])).collect::<Vec<_>>().join(GAP).trim_end().to_owned()
    };
    std::iter::once(style(line(&heading)).bold().to_string()).chain(rows.iter().map(line)).collect()
}

fn reversed(text: &str) -> String {
    text.chars().rev().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_narrow_terminal_keeps_the_start_of_prose_and_the_end_of_a_path() {
        let columns = [("N", Column::Number), ("DIR", Column::Path), ("TITLE", Column::Prose)];
        let rows =
            [["1000", "/a/very/long/path/to/app", "日本語のとても長いタイトルです"], ["7", "/b", "short"]];
        let rows = rows.map(|row| row.map(str::to_owned));
        assert_eq!(
            render(columns, &rows, Some(33))[1..],
            ["1000  …path/to/app  日本語のとて…", "   7  /b            short"]
        );
        assert!(
            render(columns, &rows, None)[1]
                .ends_with("/a/very/long/path/to/app  日本語のとても長いタイトルです")
        );
    }
}

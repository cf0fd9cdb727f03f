//! Lays out search hits so that each shows its match.

use console::{measure_text_width, style};
use regex::Regex;

use super::{
    ids::StoredIds,
    table::{self, Column},
    text,
};
use crate::types::*;

const COLUMNS: [(&str, Column); 4] =
    [("SESSION", Column::Fixed), ("TIME", Column::Fixed), ("FROM", Column::Fixed), ("MATCH", Column::Fixed)];
/// With less room than this beside a match, the text goes on a line of its own.
const MIN_CONTEXT: usize = 20;
const INDENT: &str = "  ";

/// A snippet on one line, split into the match and the text on each side.
struct Excerpt {
    before: String,
    found: String,
    after: String,
}

pub(super) fn lines(hits: &[SearchHit], pattern: Option<&Regex>, ids: &StoredIds) -> Vec<String> {
    let excerpts: Vec<_> = hits.iter().map(|hit| Excerpt::new(&hit.snippet, pattern)).collect();
    let row = |hit: &SearchHit| {
        let id = style(ids.short(&hit.session_id)).cyan().to_string();
        vec![id, text::time(hit.timestamp.as_deref()), word(&hit.r#type)]
    };
    let mut rows: Vec<_> = hits.iter().map(row).collect();
    let width = table::width().unwrap_or(usize::MAX);
    let room = width.saturating_sub(table::natural_width(&COLUMNS[..3], &rows) + table::GAP.len());
    if excerpts.iter().all(|excerpt| measure_text_width(&excerpt.found) + MIN_CONTEXT <= room) {
        for (row, excerpt) in rows.iter_mut().zip(&excerpts) {
            row.push(excerpt.fit_to(room));
        }
        return table::render(&COLUMNS, &rows, None);
    }
    let mut headings = table::render(&COLUMNS[..3], &rows, None).into_iter();
    let mut lines = Vec::from_iter(headings.next());
    for (heading, excerpt) in headings.zip(&excerpts) {
        lines.push(heading);
        lines.push(format!("{INDENT}{}", excerpt.fit_to(width.saturating_sub(INDENT.len()))));
    }
    lines
}

impl Excerpt {
    fn new(snippet: &str, pattern: Option<&Regex>) -> Self {
        let found = pattern.and_then(|pattern| pattern.find(snippet)).map_or(0..0, |found| found.range());
        Self {
            before: text::spaced(snippet[..found.start].trim_start()),
            found: text::spaced(&snippet[found.clone()]),
            after: text::spaced(snippet[found.end..].trim_end()),
        }
    }

    /// Fits the excerpt into `room` columns. The match has priority, and the text after it gets more of the remaining
    /// space than the text before it.
    fn fit_to(&self, room: usize) -> String {
        let found = table::keep_start(&self.found, room);
        let spare = room.saturating_sub(measure_text_width(&found));
        let unneeded_after = spare.saturating_sub(measure_text_width(&self.after));
        let before = table::keep_end(&self.before, unneeded_after.max(spare / 3));
        let after = table::keep_start(&self.after, spare - measure_text_width(&before));
        format!("{before}{}{after}", style(found).yellow().bold())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_excerpt_fits_and_shows_its_match(before in "[a 日\n]{0,80}", after in "[a 日\n]{0,80}", room in 6..70_usize) {
            let pattern = Regex::new("needle").unwrap();
            let shown = Excerpt::new(&format!("{before}needle{after}"), Some(&pattern)).fit_to(room);
            prop_assert!(shown.contains("needle") && measure_text_width(&shown) <= room, "{}", shown);
        }
    }
}

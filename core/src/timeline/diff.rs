//! Unified diffs for the editing tools.

use std::fmt::Write;

use serde_json::Value;
use similar::TextDiff;

use crate::encoding::json::{Cursor, Scanned, Text};

/// A diff without the two lines that name its file.
#[derive(Clone)]
pub(super) struct Patch {
    hunks: String,
    is_new_file: bool,
}

impl Patch {
    pub fn unified(&self, path: &str) -> String {
        let old_path = if self.is_new_file { "/dev/null" } else { path };
        format!("--- {old_path}\n+++ {path}\n{}", self.hunks)
    }
}

#[derive(Default)]
struct Hunk<'a> {
    old_start: u64,
    old_lines: u64,
    new_start: u64,
    new_lines: u64,
    lines: Vec<Text<'a>>,
}

impl<'a> Hunk<'a> {
    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "oldStart" => self.old_start = cursor.number()?.unwrap_or(0),
            "oldLines" => self.old_lines = cursor.number()?.unwrap_or(0),
            "newStart" => self.new_start = cursor.number()?.unwrap_or(0),
            "newLines" => self.new_lines = cursor.number()?.unwrap_or(0),
            "lines" => cursor.array(|cursor| cursor.text().map(|line| self.lines.extend(line)))?,
            _ => cursor.skip()?,
        }
        Ok(())
    }

    fn write(&self, out: &mut String) {
        // An empty range is named by the line before it.
        let old_start = self.old_start.saturating_sub(u64::from(self.old_lines == 0));
        let new_start = self.new_start.saturating_sub(u64::from(self.new_lines == 0));
        let _ = writeln!(out, "@@ -{old_start},{} +{new_start},{} @@", self.old_lines, self.new_lines);
        for line in &self.lines {
            out.extend([&*line.decode(), "\n"]);
        }
    }
}

/// Reads the `structuredPatch` of a result, which knows the file's line numbers and the lines around each change.
pub(super) fn of_recorded_hunks(cursor: &mut Cursor<'_>) -> Scanned<Patch> {
    let mut hunks = String::new();
    cursor.array(|cursor| {
        let mut hunk = Hunk::default();
        cursor.object(|cursor, key| hunk.field(cursor, key))?;
        hunk.write(&mut hunks);
        Ok(())
    })?;
    Ok(Patch { hunks, is_new_file: false })
}

pub(super) fn of_new_file(content: &str) -> Patch {
    let mut hunks = String::new();
    if !content.is_empty() {
        let _ = writeln!(hunks, "@@ -0,0 +1,{} @@", content.split_inclusive('\n').count());
        for line in content.split_inclusive('\n') {
            hunks.extend(["+", line]);
        }
        if !content.ends_with('\n') {
            hunks.push_str("\n\\ No newline at end of file\n");
        }
    }
    Patch { hunks, is_new_file: true }
}

/// What a call asks for. The file is not read, so lines count from the start of the replaced text.
pub(super) fn proposed(tool_name: &str, input: &Value, output: Option<&str>) -> Option<Patch> {
    let hunks = match tool_name {
        "Write" => of_new_file(input["content"].as_str()?).hunks,
        "Edit" => replacement(input)?,
        "MultiEdit" => input["edits"].as_array()?.iter().filter_map(replacement).collect(),
        "NotebookEdit" => between("", input["new_source"].as_str()?),
        _ => return None,
    };
    Some(Patch { hunks, is_new_file: output.is_some_and(|output| output.starts_with("File created")) })
}

fn replacement(edit: &Value) -> Option<String> {
    Some(between(edit["old_string"].as_str()?, edit["new_string"].as_str()?))
}

fn between(old: &str, new: &str) -> String {
    // Both are parts of a file, so a missing newline at their end says nothing.
    let whole_lines = |text: &str| text.lines().flat_map(|line| [line, "\n"]).collect::<String>();
    let old = whole_lines(old);
    let new = whole_lines(new);
    TextDiff::from_lines(&old, &new).unified_diff().to_string()
}

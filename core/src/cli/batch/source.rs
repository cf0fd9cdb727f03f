//! The JSON values in a file of prompts, which has one on each line or is one array.

use std::{fmt, io::BufRead};

use serde_json::Value;

use crate::cli::{stdio, text};

const CSV_ERROR: &str = "it looks like CSV, and prompts must be JSON Lines or a JSON array. \
    Write each row as a line such as {\"id\": 1, \"prompt\": \"...\"}";

/// Where a value is in the file, counted from 1.
#[derive(Clone, Copy)]
pub(super) enum Position {
    Line(usize),
    Item(usize),
}

impl Position {
    pub fn number(self) -> usize {
        let (Self::Line(number) | Self::Item(number)) = self;
        number
    }
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Line(number) => write!(f, "line {number}"),
            Self::Item(number) => write!(f, "item {number}"),
        }
    }
}

/// The outer error means that the file cannot be read any further. The inner one concerns only this value.
type ParsedValue = Result<(Position, Result<Value, String>), String>;

pub(super) fn values<'a>(
    mut source: impl BufRead + 'a,
) -> Result<Box<dyn Iterator<Item = ParsedValue> + 'a>, String> {
    let mut lines = (1..)
        .map_while(move |number| match stdio::read_line(&mut source) {
            Ok(content) => Some(Ok((number, content?))),
            Err(cause) => Some(Err(format!("line {number}: {cause}"))),
        })
        .filter(|line| !line.as_ref().is_ok_and(|(_, content)| content.trim().is_empty()))
        .peekable();
    if let Some(Ok((_, first))) = lines.peek() {
        if first.trim_start().starts_with('[') {
            return Ok(Box::new(array_items(lines)?));
        }
        if is_csv_header(first) {
            return Err(CSV_ERROR.into());
        }
    }
    Ok(Box::new(lines.map(|line| {
        let (number, content) = line?;
        let value = text::parse(&content).map_err(|cause| {
            let reason = cause.to_string().replace("at line 1 column", "at column");
            format!("it is not one whole JSON value: {reason}")
        });
        Ok((Position::Line(number), value))
    })))
}

fn array_items(
    lines: impl Iterator<Item = Result<(usize, String), String>>,
) -> Result<impl Iterator<Item = ParsedValue>, String> {
    let mut whole = String::new();
    let mut current = 1;
    for line in lines {
        let (number, content) = line?;
        // Blank lines are put back, so that an error's line number is the file's.
        whole += &"\n".repeat(number - current);
        whole += &content;
        current = number;
    }
    let items: Vec<Value> = text::parse(&whole)
        .and_then(serde_json::from_value)
        .map_err(|cause| format!("it begins with [, and is not one whole JSON array: {cause}"))?;
    Ok((1..).zip(items).map(|(number, item)| Ok((Position::Item(number), Ok(item)))))
}

/// Whether the line is several cells of a word or two each, or just `prompt`. A sentence with a comma has longer parts.
fn is_csv_header(line: &str) -> bool {
    let cells: Vec<&str> = line.split([',', ';', '\t']).collect();
    let is_heading = |cell: &&str| cell.split_whitespace().count() <= 2;
    let is_row = cells.len() > 1 && cells.iter().all(is_heading);
    (is_row || line.trim().eq_ignore_ascii_case("prompt"))
        && !line.trim_start().starts_with('{')
        && text::parse(line).is_err()
}

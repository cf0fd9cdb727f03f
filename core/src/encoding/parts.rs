//! The content blocks of a message, as slices of its line.

use super::json::{Cursor, Scanned, Text};

/// A block of content. A bare string counts as a text block.
#[derive(Default)]
pub(crate) struct Part<'a> {
    pub raw: &'a str,
    pub kind: &'a str,
    /// The text of a text block or a thinking block.
    pub text: Option<Text<'a>>,
    /// The id of a tool call, or of the call that a result answers.
    pub call_id: Option<Text<'a>>,
    pub name: Option<Text<'a>>,
    pub input: Option<&'a str>,
    pub is_error: bool,
    pub content: Vec<Part<'a>>,
    pub media_type: Option<Text<'a>>,
    pub data: Option<Text<'a>>,
}

/// Content is a string or a list of blocks.
pub(crate) fn parts<'a>(cursor: &mut Cursor<'a>) -> Scanned<Vec<Part<'a>>> {
    if cursor.peek() == Some(b'"') {
        return Ok(vec![part(cursor)?]);
    }
    let mut parts = Vec::new();
    cursor.array(|cursor| {
        parts.push(part(cursor)?);
        Ok(())
    })?;
    Ok(parts)
}

fn part<'a>(cursor: &mut Cursor<'a>) -> Scanned<Part<'a>> {
    let mut part = Part::default();
    if cursor.peek() == Some(b'"') {
        part.kind = "text";
        part.text = cursor.text()?;
        return Ok(part);
    }
    part.raw = cursor.spanning(|cursor| cursor.object(|cursor, key| part.field(cursor, key)))?;
    Ok(part)
}

impl<'a> Part<'a> {
    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "type" => self.kind = cursor.text()?.map_or("", Text::plain),
            "text" | "thinking" => self.text = cursor.text()?,
            "id" | "tool_use_id" => self.call_id = cursor.text()?,
            "name" => self.name = cursor.text()?,
            "input" => self.input = Some(cursor.raw()?),
            "is_error" => self.is_error = cursor.flag()?,
            "content" => self.content = parts(cursor)?,
            "source" => cursor.object(|cursor, key| match key {
                "media_type" => cursor.text().map(|text| self.media_type = text),
                "data" => cursor.text().map(|text| self.data = text),
                _ => cursor.skip(),
            })?,
            _ => cursor.skip()?,
        }
        Ok(())
    }
}

//! A JSON cursor that validates everything, and decodes only what is asked for.
//!
//! Transcripts and tool results are mostly long strings with many escapes, and general parsers stop at each escape.
//! This one scans 32 bytes at a time and returns slices, which can be copied to the output unchanged.

use std::borrow::Cow;

use serde_json::Value;
use wide::u8x32;

/// Leaves room below serde_json's limit of 128 for the values that wrap a line.
const MAX_DEPTH: u32 = 100;
const LANES: usize = 32;
/// What each letter stands for after a backslash.
const ESCAPED: [u8; 256] = {
    let letters = b"\"\\/bfnrt";
    let meanings = b"\"\\/\x08\x0C\n\r\t";
    let mut table = [0; 256];
    let mut at = 0;
    while at < letters.len() {
        table[letters[at] as usize] = meanings[at];
        at += 1;
    }
    table
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum ScanError {
    Syntax,
    TooDeep,
    /// Half of a surrogate pair, which the CLI writes when it cuts text short.
    LoneSurrogate,
}

pub(crate) type Scanned<T = ()> = Result<T, ScanError>;

/// A valid JSON string with its quotes.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Text<'a>(&'a str);

impl<'a> Text<'a> {
    pub fn json(self) -> &'a str {
        self.0
    }

    /// The text between the quotes, still escaped. That is enough to compare ids and keywords.
    pub fn plain(self) -> &'a str {
        &self.0[1..self.0.len() - 1]
    }

    pub fn decode(self) -> Cow<'a, str> {
        match memchr::memchr(b'\\', self.0.as_bytes()) {
            None => Cow::Borrowed(self.plain()),
            Some(_) => Cow::Owned(unescaped(self.plain().as_bytes())),
        }
    }

    pub fn owned(self) -> String {
        self.decode().into_owned()
    }
}

/// A position in JSON text. Each reading method consumes one whole value, and treats a value of another type as absent.
pub(crate) struct Cursor<'a> {
    text: &'a str,
    at: usize,
    depth: u32,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, depth: 0 }
    }

    /// The next byte that is not white space.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\r' | b'\n' => self.at += 1,
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn consume(&mut self, byte: u8) -> bool {
        let found = self.peek() == Some(byte);
        self.at += usize::from(found);
        found
    }

    /// Runs `read`, and returns the text that it consumed.
    pub fn spanning(&mut self, read: impl FnOnce(&mut Self) -> Scanned) -> Scanned<&'a str> {
        self.peek();
        let start = self.at;
        read(self)?;
        Ok(&self.text[start..self.at])
    }

    pub fn raw(&mut self) -> Scanned<&'a str> {
        self.spanning(Self::skip)
    }

    #[inline]
    pub fn text(&mut self) -> Scanned<Option<Text<'a>>> {
        if self.peek() != Some(b'"') {
            return self.skip().map(|()| None);
        }
        let start = self.at;
        self.at = end_of_string(self.text.as_bytes(), start + 1)?;
        Ok(Some(Text(&self.text[start..self.at])))
    }

    pub fn flag(&mut self) -> Scanned<bool> {
        Ok(self.raw()? == "true")
    }

    pub fn number<T: std::str::FromStr>(&mut self) -> Scanned<Option<T>> {
        Ok(self.raw()?.parse().ok())
    }

    /// Calls `field` with each key of an object. `field` must consume the key's value.
    #[inline]
    pub fn object(&mut self, mut field: impl FnMut(&mut Self, &'a str) -> Scanned) -> Scanned {
        self.members(|cursor, key| field(cursor, key.plain()))
    }

    #[inline]
    pub fn members(&mut self, mut field: impl FnMut(&mut Self, Text<'a>) -> Scanned) -> Scanned {
        self.sequence(b'{', b'}', |cursor| match cursor.text()? {
            Some(key) if cursor.consume(b':') => field(cursor, key),
            _ => Err(ScanError::Syntax),
        })
    }

    #[inline]
    pub fn array(&mut self, item: impl FnMut(&mut Self) -> Scanned) -> Scanned {
        self.sequence(b'[', b']', item)
    }

    #[inline]
    fn sequence(&mut self, open: u8, close: u8, mut item: impl FnMut(&mut Self) -> Scanned) -> Scanned {
        if !self.consume(open) {
            return self.skip();
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return Err(ScanError::TooDeep);
        }
        if !self.consume(close) {
            item(self)?;
            while self.consume(b',') {
                item(self)?;
            }
            if !self.consume(close) {
                return Err(ScanError::Syntax);
            }
        }
        self.depth -= 1;
        Ok(())
    }

    pub fn skip(&mut self) -> Scanned {
        match self.peek().ok_or(ScanError::Syntax)? {
            b'"' => self.text().map(drop),
            b'{' => self.object(|cursor, _| cursor.skip()),
            b'[' => self.array(Self::skip),
            b't' => self.literal("true"),
            b'f' => self.literal("false"),
            b'n' => self.literal("null"),
            _ => self.skip_number(),
        }
    }

    /// Decodes a value.
    pub fn value(&mut self) -> Scanned<Value> {
        match self.peek() {
            Some(b'"') => Ok(self.text()?.map(Text::owned).into()),
            Some(b'[') => {
                let mut items = Vec::new();
                self.array(|cursor| {
                    items.push(cursor.value()?);
                    Ok(())
                })?;
                Ok(items.into())
            }
            Some(b'{') => {
                let mut fields = serde_json::Map::new();
                self.members(|cursor, key| {
                    fields.insert(key.owned(), cursor.value()?);
                    Ok(())
                })?;
                Ok(fields.into())
            }
            _ => serde_json::from_str(self.raw()?).map_err(|_| ScanError::Syntax),
        }
    }

    fn literal(&mut self, literal: &str) -> Scanned {
        if !self.text[self.at..].starts_with(literal) {
            return Err(ScanError::Syntax);
        }
        self.at += literal.len();
        Ok(())
    }

    fn skip_number(&mut self) -> Scanned {
        let rest = &self.text[self.at..];
        let length =
            rest.bytes().take_while(|byte| matches!(byte, b'0'..=b'9' | b'-' | b'+' | b'.' | b'e' | b'E'));
        let digits = &rest[..length.count()];
        self.at += digits.len();
        let is_small_integer = digits == "0"
            || matches!(digits.as_bytes(), [b'1'..=b'9', rest @ ..] if rest.len() < 19 && rest.iter().all(u8::is_ascii_digit));
        if is_small_integer || serde_json::from_str::<f64>(digits).is_ok() {
            Ok(())
        } else {
            Err(ScanError::Syntax)
        }
    }
}

/// The value under `key` in an object that has already been checked.
pub(crate) fn member<'a>(object: &'a str, key: &str) -> Option<&'a str> {
    let mut found = None;
    let visit = |cursor: &mut Cursor<'a>, name: &str| {
        let value = cursor.raw()?;
        if name == key {
            found = Some(value);
        }
        Ok(())
    };
    Cursor::new(object).object(visit).ok().and(found)
}

pub(crate) fn text_member<'a>(object: &'a str, key: &str) -> Option<Text<'a>> {
    member(object, key).filter(|value| value.starts_with('"')).map(Text)
}

/// The 32 bytes from `at` on, padded with zeros.
#[inline]
fn block_at(bytes: &[u8], at: usize) -> [u8; LANES] {
    let rest = bytes.get(at..).unwrap_or_default();
    rest.first_chunk().copied().unwrap_or_else(|| {
        let mut padded = [0; LANES];
        padded[..rest.len()].copy_from_slice(rest);
        padded
    })
}

/// Decodes the escapes of a validated string. One comparison finds all the backslashes of a block.
fn unescaped(bytes: &[u8]) -> String {
    let mut out = Vec::with_capacity(bytes.len() + LANES);
    let mut at = 0;
    for start in (0..bytes.len()).step_by(LANES) {
        let mut slashes = u8x32::from(block_at(bytes, start)).simd_eq(u8x32::splat(b'\\')).to_bitmask();
        while slashes != 0 {
            let slash = start + slashes.trailing_zeros() as usize;
            slashes &= slashes - 1;
            // A backslash before `at` is inside the escape just decoded, such as the second one of `\\`.
            if slash >= at {
                push_run(&mut out, bytes, at, slash);
                at = push_escape(&mut out, bytes, slash);
            }
        }
        let end = bytes.len().min(start + LANES);
        if at < end {
            push_run(&mut out, bytes, at, end);
            at = end;
        }
    }
    String::from_utf8(out).unwrap_or_default()
}

/// Copies up to one block. Copying a whole block and then truncating is faster than copying a short run.
#[inline]
fn push_run(out: &mut Vec<u8>, bytes: &[u8], start: usize, end: usize) {
    let length = out.len() + (end - start);
    out.extend_from_slice(&block_at(bytes, start));
    out.truncate(length);
}

/// Decodes the escape whose backslash is at `at`, and returns the position after it.
#[inline]
fn push_escape(out: &mut Vec<u8>, bytes: &[u8], at: usize) -> usize {
    let letter = bytes[at + 1];
    if letter != b'u' {
        out.push(ESCAPED[usize::from(letter)]);
        return at + 2;
    }
    let units = [at, at + 6].map(|at| code_unit(bytes, at).unwrap_or(0) as u16);
    let character = char::decode_utf16(units).flatten().next().unwrap_or_default();
    out.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
    at + 6 * character.len_utf16()
}

/// The position after the closing quote of the string whose text begins at `at`.
#[inline]
fn end_of_string(bytes: &[u8], mut at: usize) -> Scanned<usize> {
    const ODD: u64 = 0xAAAA_AAAA_AAAA_AAAA;
    let mut first_is_escaped = 0;
    loop {
        // The padding is control characters, so a string that is cut off fails like any other bad one.
        let block = u8x32::from(block_at(bytes, at));
        let mask_of = |byte| u64::from(block.simd_eq(u8x32::splat(byte)).to_bitmask());
        let quotes = mask_of(b'"');
        let slashes = mask_of(b'\\');
        let controls = u64::from(block.min(u8x32::splat(0x1F)).simd_eq(block).to_bitmask());
        let mut stops = quotes | controls;
        // Escapes matter only if a backslash comes before the first stop, or the previous block ended with one.
        if (slashes & stops.wrapping_sub(1) & !stops) | first_is_escaped != 0 {
            // The subtraction's borrow runs through each run of backslashes, which separates runs of odd and even
            // length. This is simdjson's method.
            let starts = slashes & !first_is_escaped;
            let code = ((starts << 1) | ODD).wrapping_sub(starts) ^ ODD;
            let escaped = (code ^ (slashes | first_is_escaped)) & u64::from(u32::MAX);
            first_is_escaped = (code & slashes) >> (LANES - 1);
            stops = (quotes & !escaped) | controls;
            // The common escapes need no more checks. Any other is validated one at a time.
            let uncommon = escaped & !(quotes | slashes | mask_of(b'n') | mask_of(b't'));
            if uncommon.trailing_zeros() < stops.trailing_zeros() {
                at = end_of_escape(bytes, at + uncommon.trailing_zeros() as usize)?;
                first_is_escaped = 0;
                continue;
            }
        }
        if stops != 0 {
            let stop = stops.trailing_zeros();
            return if controls >> stop & 1 == 0 {
                Ok(at + stop as usize + 1)
            } else {
                Err(ScanError::Syntax)
            };
        }
        at += LANES;
    }
}

/// The position after the escape whose letter is at `at`.
fn end_of_escape(bytes: &[u8], at: usize) -> Scanned<usize> {
    match bytes.get(at) {
        Some(b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't') => Ok(at + 1),
        _ => match (code_unit(bytes, at - 1).ok_or(ScanError::Syntax)?, || code_unit(bytes, at + 5)) {
            (0xD800..=0xDBFF, next) if matches!(next(), Some(0xDC00..=0xDFFF)) => Ok(at + 11),
            (0xD800..=0xDFFF, _) => Err(ScanError::LoneSurrogate),
            _ => Ok(at + 5),
        },
    }
}

fn code_unit(bytes: &[u8], at: usize) -> Option<u32> {
    let digits = bytes.get(at..at + 6)?.strip_prefix(b"\\u")?;
    digits.iter().try_fold(0, |unit, digit| Some(unit * 16 + char::from(*digit).to_digit(16)?))
}

/// The text with U+FFFD in place of invalid UTF-8 and of lone surrogates.
pub(crate) fn repaired(bytes: &[u8]) -> String {
    let mut text = String::from_utf8_lossy(bytes).into_owned();
    let mut at = 0;
    while let Some(found) = text.as_bytes().get(at..).and_then(|rest| memchr::memchr(b'\\', rest)) {
        let slash = at + found;
        let end = end_of_escape(text.as_bytes(), slash + 1);
        if end == Err(ScanError::LoneSurrogate) {
            text.replace_range(slash + 2..slash + 6, "fffd");
        }
        at = end.unwrap_or(slash + 2);
    }
    text
}

#[cfg(test)]
mod tests {
    use proptest::{collection::vec, prelude::*, sample::select};

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn a_value_is_decoded_as_serde_json_decodes_it(pieces in vec(select(vec![
            r"\\", r#"\""#, r"\/", r"\b", r"\f", r"\n", r"\r", r"\t", r"\u0000", r"\u00e9", r"\uFFFF", r"\ud83d\ude42",
            "u0041", "n", "é", "🙂", "plain text", "a run that is longer than one block of bytes",
        ]), 0..40)) {
            let text = pieces.concat();
            let json = format!(r#"{{"{text}": ["{text}", -1.5e3, 7, null, true, {{}}], "last": "{text}"}}"#);
            prop_assert_eq!(Cursor::new(&json).value().ok(), Some(serde_json::from_str::<Value>(&json).unwrap()));
        }
    }
}

//! Parses a reply's `usage`: its tokens, and the other details that decide their price.

use memchr::memmem;

use crate::{
    encoding::json::{Cursor, Scanned, Text},
    types::Usage,
};

#[derive(Clone, Copy, Default)]
pub(super) struct Billing {
    /// How many of the cache writes are kept for an hour instead of five minutes.
    pub hour_cache_tokens: u64,
    pub web_searches: u32,
    pub is_fast: bool,
    /// The request was kept inside the United States, which costs more.
    pub is_us_only: bool,
}

/// A `usage` object, or one of its `iterations`.
#[derive(Default)]
pub(super) struct ReportedUsage<'a> {
    pub usage: Usage,
    pub billing: Billing,
    pub iterations: Option<&'a str>,
    pub model: Option<Text<'a>>,
    is_advisor: bool,
}

impl<'a> ReportedUsage<'a> {
    pub fn read(cursor: &mut Cursor<'a>) -> Scanned<Self> {
        let mut reported = Self::default();
        let mut short_cache_tokens = 0;
        cursor.object(|cursor, key| match key {
            "cache_creation" => cursor.object(|cursor, key| match key {
                "ephemeral_5m_input_tokens" => read_count(cursor, &mut short_cache_tokens),
                "ephemeral_1h_input_tokens" => read_count(cursor, &mut reported.billing.hour_cache_tokens),
                _ => cursor.skip(),
            }),
            _ => reported.field(cursor, key),
        })?;
        // Some gateways report the tokens for each cache lifetime, but not their sum.
        let by_lifetime = reported.billing.hour_cache_tokens.saturating_add(short_cache_tokens);
        let written = &mut reported.usage.cache_creation_input_tokens;
        *written = by_lifetime.max(*written);
        Ok(reported)
    }

    fn field(&mut self, cursor: &mut Cursor<'a>, key: &str) -> Scanned {
        match key {
            "input_tokens" => read_count(cursor, &mut self.usage.input_tokens)?,
            "output_tokens" => read_count(cursor, &mut self.usage.output_tokens)?,
            "cache_creation_input_tokens" => read_count(cursor, &mut self.usage.cache_creation_input_tokens)?,
            "cache_read_input_tokens" => read_count(cursor, &mut self.usage.cache_read_input_tokens)?,
            "server_tool_use" => cursor.object(|cursor, key| match key {
                "web_search_requests" => read_count(cursor, &mut self.billing.web_searches),
                _ => cursor.skip(),
            })?,
            "speed" => self.billing.is_fast = is_word(cursor, "fast")?,
            "inference_geo" => self.billing.is_us_only = is_word(cursor, "us")?,
            "iterations" => self.iterations = Some(cursor.raw()?),
            "type" => self.is_advisor = is_word(cursor, "advisor_message")?,
            "model" => self.model = cursor.text()?,
            _ => cursor.skip()?,
        }
        Ok(())
    }
}

/// The calls to an advisor among a reply's iterations. Their tokens are not in the reply's own counts.
pub(super) fn advisor_calls(iterations: &str) -> Vec<ReportedUsage<'_>> {
    let mut calls = Vec::new();
    if memmem::find(iterations.as_bytes(), b"advisor_message").is_some() {
        // The text has already been scanned once, so this cannot fail.
        let _ = Cursor::new(iterations).array(|cursor| {
            calls.push(ReportedUsage::read(cursor)?);
            Ok(())
        });
        calls.retain(|call| call.is_advisor);
    }
    calls
}

fn read_count<T: std::str::FromStr + Default>(cursor: &mut Cursor, count: &mut T) -> Scanned {
    *count = cursor.number()?.unwrap_or_default();
    Ok(())
}

fn is_word(cursor: &mut Cursor, word: &str) -> Scanned<bool> {
    Ok(cursor.text()?.is_some_and(|text| text.plain() == word))
}

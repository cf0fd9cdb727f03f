//! Ranges of time, in milliseconds since 1970.

use jiff::{Timestamp, civil, tz::TimeZone};

use crate::types::{Error, Result};

#[derive(Clone, Copy, Default)]
pub(super) struct Period {
    since: Option<i64>,
    until: Option<i64>,
}

impl Period {
    /// `zone` applies to times without an offset, and defaults to the local one.
    pub fn new(since: Option<&str>, until: Option<&str>, zone: Option<&TimeZone>) -> Result<Self> {
        let bound = |field: &str, text: &str| {
            instant(text, zone, field == "until").map(Timestamp::as_millisecond).map_err(|_| {
                Error::invalid(
                    field,
                    format!("expected a time or a date in ISO 8601, such as 2026-05-17, not {text:?}"),
                )
            })
        };
        let since = since.map(|text| bound("since", text)).transpose()?;
        let until = until.map(|text| bound("until", text)).transpose()?;
        if since.zip(until).is_some_and(|(since, until)| since > until) {
            return Err(Error::invalid("until", "it is earlier than `since`"));
        }
        Ok(Self { since, until })
    }

    /// An unknown time lies only in a period without bounds.
    pub fn contains(self, time: Option<i64>) -> bool {
        self.since.is_none_or(|since| time.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| time.is_some_and(|time| time < until))
    }

    pub fn begins_after(self, time: i64) -> bool {
        self.since.is_some_and(|since| since > time)
    }
}

fn instant(text: &str, zone: Option<&TimeZone>, end_of_day: bool) -> Result<Timestamp, jiff::Error> {
    text.parse().or_else(|_| {
        let mut time: civil::DateTime = text.parse()?;
        if end_of_day && !text.contains(['T', 't', ' ']) {
            time = time.tomorrow()?;
        }
        zone.cloned().unwrap_or_else(TimeZone::system).to_timestamp(time)
    })
}

/// In the form that the CLI writes.
pub(super) fn iso(time: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(time).unwrap_or_default())
}

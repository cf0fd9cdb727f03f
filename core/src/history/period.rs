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
        let now = Timestamp::now();
        let bound = |field: &str, text: &str| {
            parse_time(text, zone, field == "until", now).map(Timestamp::as_millisecond).ok_or_else(|| {
                Error::invalid(
                    field,
                    format!(
                        "expected a time such as 2026-05-17, 2026-05-17T09:00, yesterday or 7d, not {text:?}"
                    ),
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

    /// Whether the period contains the time. An unknown time is contained only if the period has no bounds.
    pub fn contains(self, time: Option<i64>) -> bool {
        self.since.is_none_or(|since| time.is_some_and(|time| time >= since))
            && self.until.is_none_or(|until| time.is_some_and(|time| time < until))
    }

    pub fn begins_after(self, time: i64) -> bool {
        self.since.is_some_and(|since| since > time)
    }
}

/// Reads ISO 8601, `today`, `yesterday`, or a length of time before `now`.
fn parse_time(text: &str, zone: Option<&TimeZone>, end_of_day: bool, now: Timestamp) -> Option<Timestamp> {
    if let Ok(instant) = text.parse() {
        return Some(instant);
    }
    if let Ok(ago) = humantime::parse_duration(text) {
        let ago = i64::try_from(ago.as_millis()).ok()?;
        return Timestamp::from_millisecond(now.as_millisecond().checked_sub(ago)?).ok();
    }
    let zone = zone.cloned().unwrap_or_else(TimeZone::system);
    let today = zone.to_datetime(now).date();
    let date = match &*text.to_ascii_lowercase() {
        "today" => today,
        "yesterday" => today.yesterday().ok()?,
        lower if lower.contains(['t', ' ']) => return zone.to_timestamp(text.parse().ok()?).ok(),
        _ => text.parse::<civil::Date>().ok()?,
    };
    let date = if end_of_day { date.tomorrow().ok()? } else { date };
    zone.to_timestamp(date.into()).ok()
}

/// Formats a time as the CLI writes it: ISO 8601 with milliseconds.
pub(super) fn iso(time: i64) -> String {
    format!("{:.3}", Timestamp::from_millisecond(time).unwrap_or_default())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn relative_times_count_from_now_and_days_are_those_of_the_zone() {
        let zone = TimeZone::get("Asia/Tokyo").unwrap();
        let now = "2026-05-17T20:00:00Z".parse().unwrap();
        let read =
            |text, end_of_day| parse_time(text, Some(&zone), end_of_day, now).map(|time| time.to_string());
        assert_eq!(read("7d", false).unwrap(), "2026-05-10T20:00:00Z");
        assert_eq!(read("90m", true).unwrap(), "2026-05-17T18:30:00Z");
        assert_eq!(read("yesterday", false).unwrap(), "2026-05-16T15:00:00Z");
        assert_eq!(read("Yesterday", true), read("today", false));
        assert_eq!(read("2026-05-17T09:00", true).unwrap(), "2026-05-17T00:00:00Z");
        assert_eq!([read("7", false), read("soon", false), read("99999999y", false)], [None, None, None]);
    }
}

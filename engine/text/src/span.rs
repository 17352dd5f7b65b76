//! A time that is typed as a flag's value. Unlike a query's, it is read whole or refused.

use std::ops::Range;

use jiff::civil::{Date, DateTime};
use jiff::{SignedDuration, Timestamp};
use terret_core::Host;

use crate::Dates;

/// Why a text names no time.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DateError {
    /// As in 01/02/2026.
    #[error("the day and the month could be either way round; write the year first, as in 2026-11-02")]
    Ambiguous,
    /// As in 2026-02-30.
    #[error("there is no such day")]
    NoSuchDay,
    /// Anything else.
    #[error("give a day such as 2026-11-02, an RFC 3339 time, 12h, 7d, 2w, yesterday or \"last week\"")]
    Unknown,
}

impl Dates {
    /// The time that a filter names: a day, an RFC 3339 time, `12h`, `7d`, `2w`, or words such as "last week".
    pub fn span(text: &str, host: &Host) -> Result<Range<Timestamp>, DateError> {
        let text = text.trim();
        let local =
            |time: DateTime| time.to_zoned_datetime(host.time_zone()).ok().map(|time| time.timestamp());
        let between = |days: Range<Date>| Some(local(days.start.into())?..local(days.end.into())?);
        if let Some(day) = day_in_digits(text)? {
            return day.tomorrow().ok().and_then(|next| between(day..next)).ok_or(DateError::NoSuchDay);
        }
        let moment =
            text.parse().ok().or_else(|| hours_ago(text, host)).or_else(|| local(text.parse().ok()?));
        let today = host.time_zone().to_datetime(host.now()).date();
        moment
            .map(|moment| moment..moment)
            .or_else(|| between(Self::only(text, today)?))
            .ok_or(DateError::Unknown)
    }
}

fn hours_ago(text: &str, host: &Host) -> Option<Timestamp> {
    let (count, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let hours = match unit.trim().to_lowercase().as_str() {
        "h" | "hour" | "hours" => 1,
        "d" | "day" | "days" => 24,
        "w" | "week" | "weeks" => 168,
        _ => return None,
    };
    host.now().checked_sub(SignedDuration::from_hours(i64::from(count.parse::<u16>().ok()?) * hours)).ok()
}

/// `None` if the text is not three numbers with a full year at one end.
fn day_in_digits(text: &str) -> Result<Option<Date>, DateError> {
    let mut parts: Vec<&str> =
        text.trim_end_matches('日').split(['-', '/', '.', '年', '月']).map(str::trim).collect();
    if !parts.iter().all(|part| !part.is_empty() && part.bytes().all(|byte| byte.is_ascii_digit())) {
        return Ok(None);
    }
    if let [digits] = parts[..]
        && digits.len() == "20261102".len()
    {
        parts = vec![&digits[..4], &digits[4..6], &digits[6..]];
    }
    let number = |part: &str| part.parse::<i8>().map_err(|_| DateError::NoSuchDay);
    let (year, month, day) = match parts[..] {
        [year, month, day] if year.len() == 4 => (year, number(month)?, number(day)?),
        [first, second, year] if year.len() == 4 => match (number(first)?, number(second)?) {
            (first @ 1..=12, second @ 1..=12) if first != second => return Err(DateError::Ambiguous),
            (first, second) => (year, first.min(second), first.max(second)),
        },
        _ => return Ok(None),
    };
    year.parse().ok().and_then(|year| Date::new(year, month, day).ok()).map(Some).ok_or(DateError::NoSuchDay)
}

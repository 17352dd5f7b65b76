//! The days that a query names. They lift what was said then, and filter nothing.

use std::ops::Range;

use jiff::civil::{Date, date};
use jiff::tz::TimeZone;
use jiff::{Span, ToSpan as _, ZonedDateTime};
use terret_core::Host;

use crate::analyzer::words;

const WITHIN: f64 = 2.0;

/// What happened on a named day is often told some days later.
const SOON_AFTER: f64 = 1.5;
const SOON_SECONDS: i64 = 7 * 86_400;

/// A month without a year stands for that month of this many years.
const YEARS_BACK: i16 = 12;

const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: [&str; 7] = ["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
const NUMBERS: [&str; 10] = ["a", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];

/// Chinese and Japanese, with what they mean.
const UNSPACED: [(&str, &[&str]); 8] = [
    ("今天", &["today"]),
    ("今日", &["today"]),
    ("昨天", &["yesterday"]),
    ("昨日", &["yesterday"]),
    ("上周", &["last", "week"]),
    ("先週", &["last", "week"]),
    ("上个月", &["last", "month"]),
    ("先月", &["last", "month"]),
];

/// The spans of time in a query.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Dates {
    /// In seconds since 1970, each with whether it was named outright.
    spans: Vec<(Range<i64>, bool)>,
    /// Where words such as "last week" stand. They say when, and not what.
    pub(crate) relative_words: Vec<Range<usize>>,
}

impl Dates {
    /// The days that a text names, in the user's time zone.
    pub fn find(text: &str, host: &Host) -> Self {
        // Looking up the zone takes a good part of a search, and few queries need it.
        let in_utc = Self::find_at(text, &host.now().to_zoned_datetime(TimeZone::UTC));
        if in_utc.spans.is_empty() {
            in_utc
        } else {
            Self::find_at(text, &host.now().to_zoned_datetime(host.time_zone()))
        }
    }

    fn find_at(text: &str, now: &ZonedDateTime) -> Self {
        let places: Vec<Range<usize>> = words(text).collect();
        let lower: Vec<String> = places.iter().map(|place| text[place.clone()].to_lowercase()).collect();
        let lower: Vec<&str> = lower.iter().map(String::as_str).collect();
        let (mut dates, mut at) = (Self::default(), 0);
        while at < lower.len() {
            if let Some((length, days)) = relative(&lower[at..], now.date()) {
                dates.add(days, now, false);
                dates.relative_words.push(places[at].start..places[at + length - 1].end);
                at += length;
            } else if let Some((length, spans)) =
                named(&lower[at..], at.checked_sub(1).map(|before| lower[before]), now.year())
            {
                spans.into_iter().for_each(|days| dates.add(days, now, true));
                at += length;
            } else {
                at += 1;
            }
        }
        for (word, meaning) in UNSPACED {
            if let Some((start, (_, days))) = text.find(word).zip(relative(meaning, now.date())) {
                dates.add(days, now, false);
                dates.relative_words.push(start..start + word.len());
            }
        }
        dates
    }

    /// The days that a text means, if it says nothing else. Without a year, they are the latest that have begun.
    pub(crate) fn only(text: &str, today: Date) -> Option<Range<Date>> {
        let lower = text.to_lowercase();
        let typed: Vec<&str> = words(&lower).map(|place| &lower[place]).collect();
        let unspaced = UNSPACED.iter().find(|(word, _)| *word == text).map(|(_, meaning)| *meaning);
        let (["in" | "on", words @ ..] | words) = unspaced.unwrap_or(&typed);
        if let Some((length, days)) = relative(words, today) {
            return (length == words.len()).then_some(days);
        }
        let (length, spans) = named(words, Some("in"), today.year())?;
        let has_year = spans.len() == 1;
        spans.into_iter().rfind(|days| has_year || days.start <= today).filter(|_| length == words.len())
    }

    fn add(&mut self, days: Range<Date>, now: &ZonedDateTime, is_named: bool) {
        let second = |day: Date| {
            day.to_zoned_datetime(now.time_zone().clone()).ok().map(|start| start.timestamp().as_second())
        };
        self.spans
            .extend(second(days.start).zip(second(days.end)).map(|(start, end)| (start..end, is_named)));
    }

    /// The spans, in seconds since 1970.
    pub fn spans(&self) -> impl Iterator<Item = &Range<i64>> {
        self.spans.iter().map(|(span, _)| span)
    }

    /// What to multiply the score of something from this second by.
    pub fn boost(&self, second: i64) -> f64 {
        let boost = |(span, is_named): &(Range<i64>, bool)| match second {
            _ if span.contains(&second) => WITHIN,
            _ if *is_named && (span.end..span.end + SOON_SECONDS).contains(&second) => SOON_AFTER,
            _ => 1.0,
        };
        self.spans.iter().map(boost).fold(1.0, f64::max)
    }
}

fn lasting(start: Date, length: Span) -> Range<Date> {
    start..start.saturating_add(length)
}

/// The days that the first words mean, counted from today, and how many words those are.
fn relative(words: &[&str], today: Date) -> Option<(usize, Range<Date>)> {
    let back = |span: Span| today.saturating_sub(span);
    let weekday = i64::from(today.weekday().to_monday_zero_offset());
    let monday = back(weekday.days());
    let last = |name: &str| {
        let wanted = WEEKDAYS.iter().position(|day| *day == name)? as i64;
        Some(lasting(back(((weekday - wanted + 6) % 7 + 1).days()), 1.day()))
    };
    Some(match *words {
        ["today", ..] => (1, lasting(today, 1.day())),
        ["this", "morning" | "afternoon", ..] => (2, lasting(today, 1.day())),
        ["yesterday", ..] => (1, lasting(back(1.day()), 1.day())),
        ["last", "night", ..] => (2, lasting(back(1.day()), 1.day())),
        ["this", "week", ..] => (2, lasting(monday, 7.days())),
        // People also mean "about seven days ago".
        ["last", "week", ..] => (2, monday.saturating_sub(7.days())..monday.max(back(4.days()))),
        ["this", "month", ..] => (2, lasting(today.first_of_month(), 1.month())),
        ["last", "month", ..] => (2, lasting(back(1.month()).first_of_month(), 1.month())),
        ["last", "year", ..] => (2, lasting(back(1.year()).first_of_year(), 1.year())),
        ["last", name, ..] => (2, last(name)?),
        [count, unit, "ago", ..] => {
            let spelled = NUMBERS.iter().position(|number| *number == count).map(|at| at as u8 + 1);
            let count = i64::from(spelled.or(count.parse().ok()).or((count == "one").then_some(1))?);
            match unit.trim_end_matches('s') {
                "day" => (3, lasting(back(count.days()), 1.day())),
                "week" => (3, lasting(back((7 * count + 4).days()), 9.days())),
                "month" => (3, lasting(back(count.months().days(15)), 31.days())),
                _ => return None,
            }
        }
        [name, ..] => (1, last(name)?),
        [] => return None,
    })
}

/// The same for a day, month or year that is named outright.
fn named(words: &[&str], before: Option<&str>, this_year: i16) -> Option<(usize, Vec<Range<Date>>)> {
    let word = |at: usize| words.get(at).copied().unwrap_or_default();
    let year = |at| word(at).parse().ok().filter(|year| (2000..=this_year).contains(year));
    let day = |at| {
        let digits = ["st", "nd", "rd", "th"]
            .iter()
            .find_map(|ending| word(at).strip_suffix(ending))
            .unwrap_or(word(at));
        digits.parse::<i8>().ok().filter(|day| (1..=31).contains(day))
    };
    let month = |at| {
        let is_it = |name: &&str| {
            *name == word(at) || (matches!(word(at).len(), 3 | 4) && name.starts_with(word(at)))
        };
        MONTHS.iter().position(is_it).map(|index| index as i8 + 1)
    };
    let two_digits = |at| day(at).filter(|_| word(at).len() == 2);
    let of = usize::from(word(1) == "of");
    let (length, year, month, day) = match (year(0), day(0).zip(month(1 + of)), month(0)) {
        (Some(year), ..) => match (two_digits(1).filter(|month| *month <= 12), two_digits(2)) {
            (Some(month), day) => (2 + usize::from(day.is_some()), Some(year), month, day),
            (None, _) => return Some((1, vec![lasting(date(year, 1, 1), 1.year())])),
        },
        (_, Some((day, month)), _) => {
            (2 + of + usize::from(year(2 + of).is_some()), year(2 + of), month, Some(day))
        }
        (_, _, Some(month)) => {
            let after_day = 1 + usize::from(day(1).is_some());
            let length = after_day + usize::from(year(after_day).is_some());
            // Alone, "may" and "dec" are more often other words.
            if length == 1 && before != Some("in") && (word(0) == "may" || !MONTHS.contains(&word(0))) {
                return None;
            }
            (length, year(after_day), month, day(1))
        }
        _ => return None,
    };
    let span = |year| {
        Some(lasting(
            Date::new(year, month, day.unwrap_or(1)).ok()?,
            if day.is_some() { 1.day() } else { 1.month() },
        ))
    };
    Some((
        length,
        year.map_or(this_year - YEARS_BACK..=this_year, |year| year..=year).filter_map(span).collect(),
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The first and last day of the latest span. Today is a Friday.
    fn days(text: &str) -> String {
        let now: ZonedDateTime = "2026-12-25T10:00[+09:00]".parse().unwrap();
        let day = |second| {
            jiff::Timestamp::from_second(second).unwrap().to_zoned_datetime(now.time_zone().clone()).date()
        };
        Dates::find_at(text, &now)
            .spans()
            .last()
            .map(|span| format!("{} {}", day(span.start), day(span.end - 1)))
            .unwrap_or_default()
    }

    #[test]
    fn days_are_found_in_the_users_zone() {
        for (text, expected) in [
            ("the bug from Yesterday", "2026-12-24 2026-12-24"),
            ("昨天的缓存", "2026-12-24 2026-12-24"),
            ("last week", "2026-12-14 2026-12-20"),
            ("last month", "2026-11-01 2026-11-30"),
            ("on Friday", "2026-12-18 2026-12-18"),
            ("last tuesday", "2026-12-22 2026-12-22"),
            ("3 days ago", "2026-12-22 2026-12-22"),
            ("two weeks ago", "2026-12-07 2026-12-15"),
            ("on 3rd of May, 2023", "2023-05-03 2023-05-03"),
            ("Oct 13", "2026-10-13 2026-10-13"),
            ("in May", "2026-05-01 2026-05-31"),
            ("June 2024", "2024-06-01 2024-06-30"),
            ("2026-11-02", "2026-11-02 2026-11-02"),
            ("in 2025", "2025-01-01 2025-12-31"),
            ("it may fail on port 8080, the last commit, 30 February 2026", ""),
        ] {
            assert_eq!(days(text), expected, "{text}");
        }
    }
}

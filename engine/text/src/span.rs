use std::ops::Range;

use jiff::{SignedDuration, Timestamp};
use terret_core::Host;

use crate::Dates;

impl Dates {
    /// The time that a filter names: a day, an RFC 3339 time, `12h`, `7d`, `2w`, or words such as "last week".
    pub fn span(text: &str, host: &Host) -> Option<Range<Timestamp>> {
        let hours_ago = || {
            let (count, unit) = text.split_at_checked(text.len().checked_sub(1)?)?;
            let hours = [("h", 1), ("d", 24), ("w", 168)].into_iter().find(|(name, _)| *name == unit)?.1;
            host.now()
                .checked_sub(SignedDuration::from_hours(i64::from(count.parse::<u16>().ok()?) * hours))
                .ok()
        };
        let local = |time: jiff::civil::DateTime| {
            time.to_zoned_datetime(host.time_zone()).ok().map(|time| time.timestamp())
        };
        let day = || {
            let day: jiff::civil::Date = text.parse().ok().filter(|_| text.len() == "2026-11-02".len())?;
            local(day.into()).zip(local(day.tomorrow().ok()?.into()))
        };
        let named = || {
            // A date that does not exist must not pass for its month.
            let dates = Some(Self::find(text, host)).filter(|_| text.matches('-').count() < 2)?;
            let span = dates.spans().filter(|span| span.start <= host.now().as_second()).last()?;
            Timestamp::from_second(span.start).ok().zip(Timestamp::from_second(span.end).ok())
        };
        let moment = || {
            text.parse()
                .ok()
                .or_else(hours_ago)
                .or_else(|| local(text.parse().ok()?))
                .map(|moment| (moment, moment))
        };
        day().or_else(moment).or_else(named).map(|(start, end)| start..end)
    }
}

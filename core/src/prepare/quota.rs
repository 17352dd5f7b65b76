//! Reads from a harness's prose when a quota lifts.

use jiff::civil::{Date, Time};
use jiff::{SignedDuration, Timestamp, ToSpan as _};
use regex::Regex;

use crate::Host;

/// No plan's window is longer, so a later time was misread.
const LONGEST_WAIT: SignedDuration = SignedDuration::from_hours(32 * 24);

const WAIT: &str = r"(?:try again|retry|resets?) (?:in|after) ~?((?:[0-9][0-9.]* ?[a-z]+,? ?)+)";
const WAIT_PART: &str = r"([0-9.]+) ?([a-z]+)";
const CLOCK: &str = r"(?:try again|resets)(?: at| on)? (?:([a-z]{3})[a-z]* ([0-9]{1,2})[a-z]*,? (?:[0-9]{4},? )?(?:at )?)?([0-9]{1,2})(?::([0-9]{2}))?\s?([ap]m)";

pub(crate) fn end_told_in(message: &str, host: &Host) -> Option<Timestamp> {
    let (message, now) = (message.to_lowercase(), host.now());
    let end =
        wait(&message).and_then(|wait| now.checked_add(wait).ok()).or_else(|| on_clock(&message, host))?;
    (end.duration_since(now) <= LONGEST_WAIT).then_some(end)
}

/// `try again in ~42 min`, `reset after 2h3m4s`.
fn wait(message: &str) -> Option<SignedDuration> {
    let parts = Regex::new(WAIT).ok()?.captures(message)?.get(1)?.as_str();
    let mut seconds = 0.0;
    for part in Regex::new(WAIT_PART).ok()?.captures_iter(parts) {
        let unit = match &part[2] {
            "ms" => 0.001,
            "s" | "sec" | "second" | "seconds" => 1.0,
            "m" | "min" | "minute" | "minutes" => 60.0,
            "h" | "hour" | "hours" => 3600.0,
            "d" | "day" | "days" => 86400.0,
            _ => return None,
        };
        seconds += part[1].parse::<f64>().ok()? * unit;
    }
    SignedDuration::try_from_secs_f64(seconds.ceil()).ok()
}

/// `resets 3pm`, `try again at Dec 27th, 2026 3:45 PM`. The harness ran in this host's time zone.
fn on_clock(message: &str, host: &Host) -> Option<Timestamp> {
    let found = Regex::new(CLOCK).ok()?.captures(message)?;
    let minute = found.get(4).map_or("00", |minute| minute.as_str());
    let time = Time::strptime("%I:%M %p", format!("{}:{minute} {}", &found[3], &found[5])).ok()?;
    let (zone, now) = (host.time_zone(), host.now());
    let today = zone.to_datetime(now).date();
    let days = match found.get(1).zip(found.get(2)) {
        Some((month, day)) => [today.year(), today.year() + 1].map(|year| {
            Date::strptime("%Y %b %d", format!("{year} {} {}", month.as_str(), day.as_str())).ok()
        }),
        None => [Some(today), today.tomorrow().ok()],
    };
    // The seconds were left out, so the quota may last to the end of that minute.
    let end_on = |day: Date| zone.to_timestamp(day.to_datetime(time)).ok()?.checked_add(1.minute()).ok();
    days.into_iter().flatten().filter_map(end_on).find(|end| *end > now)
}

#[cfg(test)]
mod tests {
    use crate::{Host, PrepareError};

    #[test]
    fn a_quota_lifts_when_the_message_says() {
        let host = Host::new("/u").with_time("2026-12-30T14:00:00Z".parse().unwrap());
        for (message, end) in [
            ("Usage limit (plus plan). Try again in ~42 min.", Some("2026-12-30T14:42:00Z")),
            ("Your quota will reset after 2h3m4s.", Some("2026-12-30T16:03:04Z")),
            ("Please retry in 34.07s.", Some("2026-12-30T14:00:35Z")),
            ("or try again in 2 days 1 hour 5 minutes.", Some("2027-01-01T15:05:00Z")),
            ("or try again at 3:45 PM.", Some("2026-12-30T15:46:00Z")),
            ("Try again at Jan 2nd, 2027 12:05 AM.", Some("2027-01-02T00:06:00Z")),
            ("Limit hit · resets 9am (UTC)", Some("2026-12-31T09:01:00Z")),
            ("Limit hit · resets Jan 3, 5:30pm (UTC)", Some("2027-01-03T17:31:00Z")),
            ("Try again later.", None),
            ("Try again in 900 days.", None),
            ("Try again in 99999999999999999999999 hours.", None),
            ("resets Dec 1, 5pm", None),
            ("resets 77pm", None),
        ] {
            let found = PrepareError::over_quota().lifting_as_told(message, &host).lifts_at();
            assert_eq!(found.map(|end| end.to_string()).as_deref(), end, "{message}");
        }
        assert_eq!(PrepareError::unreachable().lifting_as_told("Try again in 5s", &host).lifts_at(), None);
    }
}

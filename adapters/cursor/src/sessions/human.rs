//! Finds the human's words in a user message of a transcript or a CLI chat.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;

const QUERY_START: &str = "<user_query>";
pub(super) const QUERY_END: &str = "</user_query>";

/// Cursor puts prompts of its own inside the same tags. Only their wording gives them away.
const OWN_PROMPTS: [&str; 4] = [
    "Briefly inform the user about the task result",
    "Perform any necessary follow-up actions",
    "Execute the selected diff-tab",
    "You are the forked subagent",
];
const PLAN_LINE: &str = "Implement the plan as specified";

/// The typed text, if there is any, and the time that the message states.
pub(super) fn unwrap(message: &str) -> (Option<&str>, Option<Timestamp>) {
    let (mut rest, mut at) = (message.trim(), None);
    while !rest.starts_with(QUERY_START) {
        if let Some(after) = after_placeholder(rest) {
            rest = after.trim_start();
        } else if let Some((tag, inside, after)) = leading_block(rest) {
            at = at.or_else(|| (tag == "timestamp").then(|| parse_time(inside))?);
            rest = after.trim_start();
        } else {
            break;
        }
    }
    let typed = match rest.strip_prefix(QUERY_START) {
        Some(query) => query.rsplit_once(QUERY_END).map_or(query, |(typed, _)| typed).trim(),
        None => rest,
    };
    (Some(typed).filter(|typed| !typed.is_empty() && !is_cursors_own(typed)), at)
}

pub(crate) fn is_cursors_own(prompt: &str) -> bool {
    OWN_PROMPTS.iter().any(|start| prompt.starts_with(start))
        || prompt.lines().any(|line| line.starts_with(PLAN_LINE))
}

fn after_placeholder(text: &str) -> Option<&str> {
    let file = || text.strip_prefix("[File")?.split_once(']').filter(|(name, _)| !name.contains('\n'));
    text.strip_prefix("[Image]").or_else(|| Some(file()?.1))
}

/// The name and content of a whole `<tag …>…</tag>` at the start, and what follows it.
fn leading_block(text: &str) -> Option<(&str, &str, &str)> {
    let (opening, rest) = text.strip_prefix('<')?.split_once('>')?;
    let tag = opening.split(char::is_whitespace).next().filter(|tag| !tag.is_empty())?;
    let (inside, after) = rest.split_once(&format!("</{tag}>"))?;
    Some((tag, inside, after))
}

/// Parses `Monday, Nov 23, 2026, 8:51 PM (UTC+5:30)`.
fn parse_time(text: &str) -> Option<Timestamp> {
    let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
    let (local, zone) = text.split_once(", ")?.1.strip_suffix(')')?.split_once(" (UTC")?;
    let amount = zone.trim_start_matches(['+', '-']);
    let (hours, minutes) = amount.split_once(':').unwrap_or((amount, ""));
    let number =
        |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<u8>().ok().map(i32::from) };
    let seconds = number(hours)? * 3600 + number(minutes)? * 60;
    let offset = Offset::from_seconds(if zone.starts_with('-') { -seconds } else { seconds }).ok()?;
    offset.to_timestamp(DateTime::strptime("%b %d, %Y, %I:%M %p", local).ok()?).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stated_time_keeps_its_offset() {
        let time = |text| parse_time(text).map(|time| time.to_string());
        assert_eq!(time("Monday, Nov 23, 2026, 8:51 PM (UTC+8)").unwrap(), "2026-11-23T12:51:00Z");
        assert_eq!(time("Tuesday, Nov 3, 2026, 12:05 AM (UTC-3:30)").unwrap(), "2026-11-03T03:35:00Z");
        assert_eq!(time("Tuesday, Nov 3, 2026, 9:00\u{202f}AM (UTC)").unwrap(), "2026-11-03T09:00:00Z");
        assert_eq!(time("Tuesday, Nov 3, 2026, 9:00 AM"), None);
    }
}

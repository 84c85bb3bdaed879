//! Dates and times as people and programs spell them. One without a zone is in UTC, so that every
//! machine reads it alike.

use jiff::{
    Timestamp,
    civil::{self, Date, DateTime},
    fmt::{rfc2822, strtime},
    tz::TimeZone,
};
use protocol::Time;

use super::outline::patterns;

/// The time of an entry whose source gives none. It is stored as the start of 1970.
pub fn undated() -> Time {
    Time::default()
}

/// Says that the field `key` gave no time, and whether the record's id did.
pub fn unclear(key: &str, from_id: Option<Time>) -> String {
    let instead = if from_id.is_some() { "its id gave the time" } else { "it is undated" };
    format!("`{key}` is not a clear time; {instead}")
}

/// In English, German, Spanish, French and Portuguese. Any start of three letters or more will do.
const MONTHS: [&str; 12] = [
    "january januar jänner enero janvier janeiro",
    "february februar febrero février fevereiro",
    "march märz marzo mars março",
    "april abril avril",
    "may mai mayo maio",
    "june juni junio juin junho",
    "july juli julio juillet julho",
    "august agosto août",
    "september septiembre septembre setembro",
    "october oktober octubre octobre outubro",
    "november noviembre novembre novembro",
    "december dezember diciembre décembre dezembro",
];

patterns! {
    DAY = concat!(
        r"^(?:\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:?\d\d)?)?",
        r"|\d{4}[./-]\d\d?[./-]\d\d?|\d\d?[./-]\d\d?[./-]\d{4}|\d{4} ?年 ?\d\d? ?月(?: ?\d\d? ?日)?",
        r"|\d\d?(?:st|nd|rd|th|er|\.)?[ -](?:de |of )?[^\s\d,.-]{3,10}\.?,?[ -](?:de )?\d{4}",
        r"|[A-Z][a-z]{2,8}\.? \d\d?(?:st|nd|rd|th)?,? \d{4})",
    );
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reading {
    Certain(Time),
    /// Digits and slashes with the year last. At least one of the two readings is a real day.
    Slashed {
        day_first: Option<Time>,
        month_first: Option<Time>,
    },
}

impl Reading {
    /// The time, unless it could be either of two.
    pub fn certain(self) -> Option<Time> {
        match self {
            Self::Certain(time) => Some(time),
            Self::Slashed { day_first: Some(one), month_first: Some(other) } => {
                (one == other).then_some(one)
            }
            Self::Slashed { day_first, month_first } => day_first.or(month_first),
        }
    }
}

pub fn read(text: &str) -> Option<Reading> {
    let text = text.trim();
    standard(text).or_else(|| unix(text)).map(Reading::Certain).or_else(|| spelled(text))
}

/// The date that `text` starts with, and what follows it.
pub fn leading(text: &str) -> Option<(&str, &str)> {
    let (date, rest) = text.split_at(DAY.find(text)?.end());
    let runs_on = rest.starts_with(|c: char| c.is_ascii_digit());
    (!runs_on && read(date).is_some()).then_some((date, rest))
}

/// The first date among other words.
pub fn find(text: &str) -> Option<&str> {
    let before = std::iter::once(' ').chain(text.chars());
    let mut starts = text.char_indices().zip(before).filter(|(_, c)| !c.is_ascii_alphanumeric());
    starts.find_map(|((at, _), _)| Some(leading(&text[at..])?.0))
}

fn standard(text: &str) -> Option<Time> {
    let zoned = text.parse::<Timestamp>().ok();
    let zoned = zoned.or_else(|| rfc2822::DateTimeParser::new().parse_timestamp(text).ok());
    // JavaScript's `Date.toString`, without the zone's name in brackets.
    let javascript = || {
        let text = text.split(" (").next()?;
        strtime::parse("%a %b %d %Y %T GMT%z", text).ok()?.to_timestamp().ok()
    };
    zoned.or_else(javascript).map(Time::from).or_else(|| in_utc(text.parse().ok()?))
}

/// Seconds, milliseconds, microseconds or nanoseconds since 1970, told apart by their size.
fn unix(text: &str) -> Option<Time> {
    let number: f64 = text.parse().ok()?;
    let micros = match number {
        1e8..1e11 => number * 1e6,
        1e11..1e14 => number * 1e3,
        1e14..1e17 => number,
        1e17..1e20 => number / 1e3,
        _ => return None,
    };
    Timestamp::from_microsecond(micros.round() as i64).ok().map(Time::from)
}

/// `3 March 2024`, `Mar 3rd, 2024`, `2024/03/03`, `2024年3月3日`, `03.03.2024 14:05` and the like.
fn spelled(text: &str) -> Option<Reading> {
    let text = text.to_lowercase();
    let (day, clock) = split_clock(&text)?;
    let numbers = day.split(|c: char| !c.is_ascii_digit()).filter(|digits| !digits.is_empty());
    let numbers: Vec<i16> = numbers.map(|digits| digits.parse().ok()).collect::<Option<_>>()?;
    let mut words = day.split(|c: char| !c.is_alphabetic()).filter(|word| word.len() >= 3);
    let is_month = |names: &str, word: &str| names.split(' ').any(|name| name.starts_with(word));
    let named = words.find_map(|word| (1..).zip(MONTHS).find(|(_, names)| is_month(names, word)));
    let at = |year: i16, month: i16, day: i16| {
        let date = Date::new(year, month.try_into().ok()?, day.try_into().ok()?).ok()?;
        standard(&format!("{date}T{clock}"))
    };
    let time = match (named, &numbers[..]) {
        (Some((month, _)), &[year @ 1000..=9999]) => at(year, month, 1),
        (Some((month, _)), &[day, year @ 1000..=9999] | &[year @ 1000..=9999, day]) => {
            at(year, month, day)
        }
        (None, &[year @ 1000..=9999, month]) => at(year, month, 1),
        (None, &[year @ 1000..=9999, month, day]) => at(year, month, day),
        // Where dots are the custom, the day comes first.
        (None, &[first, month, year @ 1000..=9999]) if day.contains('.') => at(year, month, first),
        (None, &[first, second, year @ 1000..=9999]) => {
            let (day_first, month_first) = (at(year, second, first), at(year, first, second));
            return day_first.or(month_first).map(|_| Reading::Slashed { day_first, month_first });
        }
        _ => None,
    };
    time.map(Reading::Certain)
}

/// The part before a time of day, and that time with its offset as ISO 8601 has it.
fn split_clock(text: &str) -> Option<(&str, String)> {
    let Some((before, _)) = text.split_once(':') else { return Some((text, "00:00".into())) };
    let day = before.trim_end_matches(|c: char| c.is_ascii_digit());
    let clock =
        text[day.len()..].replace([' ', '\u{202f}'], "").replace("utc", "").replace("gmt", "");
    if clock.ends_with('m') {
        let mut parsed =
            ["%I:%M:%S%p", "%I:%M%p"].iter().map(|format| civil::Time::strptime(format, &clock));
        return Some((day, parsed.find_map(Result::ok)?.to_string()));
    }
    let zero = if before.len() - day.len() == 1 { "0" } else { "" };
    Some((day, format!("{zero}{clock}")))
}

fn in_utc(civil: DateTime) -> Option<Time> {
    TimeZone::UTC.to_timestamp(civil).ok().map(Time::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn iso(text: &str) -> Option<String> {
        Some(read(text)?.certain()?.iso())
    }

    #[test]
    fn every_spelling_of_a_day_reads_alike() {
        for text in [
            "2024-03-25",
            "20240325",
            "2024/3/25",
            "2024年3月25日",
            "25.03.2024",
            "25/03/2024",
            "3/25/2024",
            "25 March 2024",
            "25-Mar-2024",
            "25. März 2024",
            "25 de marzo de 2024",
            "mardi 25 mars 2024",
            "Monday, March 25th, 2024",
        ] {
            assert_eq!(iso(text).as_deref(), Some("2024-03-25T00:00:00.000Z"), "{text}");
        }
    }

    #[test]
    fn every_spelling_of_a_moment_reads_alike() {
        for text in [
            "2024-03-25T14:05:00.000Z",
            "2024-03-25 14:05",
            "2024-03-25t23:05:00+09:00",
            "2024-03-25 14:05:00 UTC",
            "2024-03-25 9:05:00 -0500",
            "3/25/2024, 2:05:00 PM",
            "Mon, 25 Mar 2024 14:05:00 GMT",
            "Mon Mar 25 2024 15:05:00 GMT+0100 (Central European Standard Time)",
            "1711375500",
            "1711375500000",
            "1.7113755e12",
        ] {
            assert_eq!(iso(text).as_deref(), Some("2024-03-25T14:05:00.000Z"), "{text}");
        }
    }

    #[test]
    fn nothing_is_guessed() {
        for text in ["01/02/2024", "YYYY-MM-DD", "2024-02-30", "3/4/24", "7", ""] {
            assert_eq!(iso(text), None, "{text}");
        }
    }
}

//! One end of a period, as people give it: a time, a date, or an age such as `7d`.

use jiff::{
    Span, Timestamp,
    civil::{Date, DateTime},
    tz::TimeZone,
};
use serde::{Deserialize, Serialize};

use crate::{DAY, Precision, Time};

/// An entry that has a date and no time is on that date in every zone, so it is compared by date.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Bound {
    pub time: Time,
    /// The user's date at `time`, in the form in which such entries store theirs.
    date: Time,
}

/// Which end of a bare date is meant.
#[derive(Clone, Copy)]
pub enum Edge {
    Start,
    End,
}

#[derive(Debug, thiserror::Error)]
#[error("a date such as 2026-01-31, a time, or an age such as 7d")]
pub struct NotATime;

impl Bound {
    /// What names no zone is in the user's.
    pub fn parse(text: &str, edge: Edge) -> Result<Self, NotATime> {
        Self::parse_in(text, edge, Timestamp::now(), TimeZone::system()).ok_or(NotATime)
    }

    fn parse_in(text: &str, edge: Edge, now: Timestamp, zone: TimeZone) -> Option<Self> {
        let (text, today) = (text.trim(), zone.to_datetime(now).date());
        let of_day = |day: Date| match edge {
            Edge::Start => day.at(0, 0, 0, 0),
            Edge::End => day.at(23, 59, 59, 999_999_000),
        };
        let civil = match text.to_lowercase().as_str() {
            "today" => Some(of_day(today)),
            "yesterday" => Some(of_day(today.yesterday().ok()?)),
            _ if text.contains(['T', 't', ' ']) => text.parse::<DateTime>().ok(),
            _ => text.parse().ok().map(of_day),
        };
        let instant = match (text.parse::<Timestamp>(), civil) {
            (Ok(instant), _) => instant,
            (_, Some(civil)) => zone.to_timestamp(civil).ok()?,
            _ => {
                let age = text.to_lowercase().parse::<Span>().ok()?.abs();
                now.to_zoned_datetime(zone.clone()).checked_sub(age).ok()?.timestamp()
            }
        };
        let date = TimeZone::UTC.to_timestamp(zone.to_datetime(instant).date().into()).ok()?;
        Some(Self { time: instant.into(), date: date.into() })
    }

    /// Whether `time` is at this bound or after it. An undated entry never is.
    pub fn is_reached_by(self, time: Time) -> bool {
        match time.precision() {
            Precision::Undated => false,
            Precision::Day => time >= self.date,
            Precision::Instant => time >= self.time,
        }
    }

    /// Whether `time` is after this bound. An undated entry never is.
    pub fn is_passed_by(self, time: Time) -> bool {
        match time.precision() {
            Precision::Undated => false,
            Precision::Day => time.since(self.date) >= DAY,
            Precision::Instant => time > self.time,
        }
    }

    /// No stored time before this one reaches the bound.
    pub fn earliest(self) -> Time {
        self.time.min(self.date)
    }
}

/// Its date is that in UTC.
impl From<Time> for Bound {
    fn from(time: Time) -> Self {
        let into_day = time.millis().rem_euclid(DAY.as_millis() as i64);
        Self { time, date: Time::from_millis(time.millis() - into_day).unwrap_or(time) }
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::offset;

    use super::*;

    fn bound(text: &str, edge: Edge) -> Option<Bound> {
        let now = "2026-03-10T03:00:00Z".parse().unwrap();
        Bound::parse_in(text, edge, now, TimeZone::fixed(offset(-8)))
    }

    #[test]
    fn what_names_no_zone_is_in_the_users() {
        for (text, edge, expected) in [
            ("2026-03-01", Edge::Start, "2026-03-01T08:00:00.000Z"),
            ("2026-03-01", Edge::End, "2026-03-02T07:59:59.999Z"),
            ("2026-03-01 09:30", Edge::End, "2026-03-01T17:30:00.000Z"),
            ("2026-03-01T09:30:00+01:00", Edge::End, "2026-03-01T08:30:00.000Z"),
            ("Today", Edge::Start, "2026-03-09T08:00:00.000Z"),
            ("yesterday", Edge::End, "2026-03-09T07:59:59.999Z"),
            ("7d", Edge::End, "2026-03-03T03:00:00.000Z"),
            ("2 weeks ago", Edge::Start, "2026-02-24T03:00:00.000Z"),
        ] {
            assert_eq!(bound(text, edge).unwrap().time.iso(), expected, "{text}");
        }
        assert_eq!(bound("the 3rd", Edge::End), None);
    }

    #[test]
    fn a_bare_date_is_that_date_in_every_zone() {
        let first_of_march = "2024-03-01T00:00:00Z".parse().unwrap();
        assert!(bound("2024-02-29", Edge::End).unwrap().is_passed_by(first_of_march));
        assert!(!bound("2024-03-01", Edge::End).unwrap().is_passed_by(first_of_march));
        assert!(bound("2024-03-01", Edge::Start).unwrap().is_reached_by(first_of_march));
        assert!(!bound("2024-03-02", Edge::Start).unwrap().is_reached_by(first_of_march));
    }
}

//! Points in time, to the microsecond, so that a burst of writes need not run ahead of the clock.

use std::{fmt, str::FromStr, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Microseconds since 1970. Serialised as RFC 3339 in UTC with six decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

impl Time {
    pub fn now() -> Self {
        Timestamp::now().into()
    }

    pub fn from_millis(millis: i64) -> Option<Self> {
        Timestamp::from_millisecond(millis).ok().map(Self::from)
    }

    pub fn millis(self) -> i64 {
        self.0.div_euclid(1000)
    }

    /// The earliest time after this one.
    pub fn next(self) -> Self {
        Self((self.0 + 1).min(Timestamp::MAX.as_microsecond()))
    }

    pub fn minus(self, span: Duration) -> Self {
        let span = i64::try_from(span.as_micros()).unwrap_or(i64::MAX);
        Self(self.0.saturating_sub(span).max(Timestamp::MIN.as_microsecond()))
    }

    /// Zero when `earlier` is in fact later.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_micros(u64::try_from(self.0 - earlier.0).unwrap_or(0))
    }

    /// As results show it: `2026-01-31T09:08:16.834Z`.
    pub fn iso(self) -> String {
        format!("{:.3}", self.timestamp())
    }

    /// The day in UTC: `2026-01-31`.
    pub fn date(self) -> String {
        jiff::tz::Offset::UTC.to_datetime(self.timestamp()).date().to_string()
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or_default()
    }

    /// Reads the start of a period as people give it: a time, a date, or an age such as `7d`.
    pub fn parse_since(text: &str) -> Option<Self> {
        let utc = jiff::tz::TimeZone::UTC;
        let text = text.trim();
        if let Ok(time) = text.parse() {
            return Some(time);
        }
        if let Ok(civil) = text.parse::<jiff::civil::DateTime>() {
            return utc.to_timestamp(civil).ok().map(Self::from);
        }
        let age = match text.to_lowercase().as_str() {
            "today" => return Self::parse_since(&Self::now().date()),
            "yesterday" => return Self::parse_since(&Self::now().minus(DAY).date()),
            age => age.parse::<jiff::Span>().ok()?.abs(),
        };
        Some(Timestamp::now().to_zoned_datetime(utc).checked_sub(age).ok()?.timestamp().into())
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_microsecond())
    }
}

impl FromStr for Time {
    type Err = jiff::Error;

    fn from_str(text: &str) -> Result<Self, jiff::Error> {
        text.parse::<Timestamp>().map(Self::from)
    }
}

impl fmt::Display for Time {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.6}", self.timestamp())
    }
}

impl Serialize for Time {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if serializer.is_human_readable() {
            serializer.collect_str(self)
        } else {
            serializer.serialize_i64(self.0)
        }
    }
}

impl<'de> Deserialize<'de> for Time {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        if deserializer.is_human_readable() {
            return crate::id::parse_str(deserializer);
        }
        let micros = i64::deserialize(deserializer)?;
        Timestamp::from_microsecond(micros).map(Self::from).map_err(serde::de::Error::custom)
    }
}

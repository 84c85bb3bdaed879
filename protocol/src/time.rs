//! Points in time, to the microsecond, so that a burst of writes need not run ahead of the clock.

use std::{fmt, str::FromStr, time::Duration};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub const DAY: Duration = Duration::from_secs(24 * 60 * 60);

/// Microseconds since 1970. Serialised as RFC 3339 in UTC with six decimals.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Time(i64);

/// How much of an entry's time its source really gave.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Precision {
    Undated,
    Day,
    Instant,
}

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

    /// The day in UTC, such as `2026-01-31`, or `undated`.
    pub fn date(self) -> String {
        if self.precision() == Precision::Undated {
            return "undated".into();
        }
        jiff::tz::Offset::UTC.to_datetime(self.timestamp()).date().to_string()
    }

    pub fn timestamp(self) -> Timestamp {
        Timestamp::from_microsecond(self.0).unwrap_or_default()
    }

    /// An import stores a date as its midnight in UTC, and no date as the start of 1970. What it
    /// derives from such an entry is dated a microsecond later. A real clock hits neither.
    pub fn precision(self) -> Precision {
        const DERIVED_MICROS: i64 = 10;
        if (0..DERIVED_MICROS).contains(&self.0) {
            Precision::Undated
        } else if self.0.rem_euclid(DAY.as_micros() as i64) < DERIVED_MICROS {
            Precision::Day
        } else {
            Precision::Instant
        }
    }

    /// Absent when it stands for no date.
    pub fn known(self) -> Option<Self> {
        (self.precision() != Precision::Undated).then_some(self)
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

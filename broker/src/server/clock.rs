//! The times that this broker gives to entries. They rise with arrival, unless the system's clock
//! was wrong and has been put back.

use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use protocol::Time;

use crate::memory::Catalog;

/// How many of the latest arrivals are searched for this device's last entry.
const ENTRIES_EXAMINED: usize = 1000;

/// A step back up to this is an ordinary adjustment, which must not reorder entries.
const TOLERANCE: Duration = Duration::from_secs(60);

/// Holds the earliest time that the next entry may get.
pub struct Clock(Mutex<Time>);

impl Clock {
    /// Goes on from this device's last entry.
    pub fn resume(catalog: &Catalog, device: &str) -> Self {
        let (now, latest) = (Time::now(), catalog.rows().iter().rev().take(ENTRIES_EXAMINED));
        // Only a time that is still to come matters, so others need not be read.
        let ahead = latest.filter(|row| row.head.time >= now).map(|row| row.stored());
        let own = ahead.filter(|entry| entry.author.device == device).map(|entry| entry.time);
        let plausible = own.filter(|time| time.since(now) < TOLERANCE);
        Self(Mutex::new(plausible.max().unwrap_or_default().next()))
    }

    /// The time for the next entry. Its holder moves it past the times that it has used.
    pub fn lock(&self) -> MutexGuard<'_, Time> {
        let mut next = self.0.lock();
        let now = Time::now();
        if *next < now || next.since(now) > TOLERANCE {
            *next = now;
        }
        next
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_that_was_put_back_is_followed_and_a_small_step_is_not() {
        let ahead =
            |seconds: i64| Time::from_millis(Time::now().millis() + seconds * 1000).unwrap();
        let (next_year, soon) = (ahead(365 * 24 * 3600), ahead(50));
        assert!(*Clock(Mutex::new(next_year)).lock() < soon);
        assert!(*Clock(Mutex::new(soon)).lock() >= soon);
    }
}

//! The times that this broker gives to entries. They rise with arrival.

use parking_lot::{Mutex, MutexGuard};
use protocol::{DAY, Time};

use crate::memory::Catalog;

/// How many of the latest arrivals are searched for this device's last entry.
const ENTRIES_EXAMINED: usize = 1000;

/// Holds the earliest time that the next entry may get.
pub struct Clock(Mutex<Time>);

impl Clock {
    /// Goes on from this device's last entry. A time far ahead was a wrong clock, and is ignored.
    pub fn resume(catalog: &Catalog, device: &str) -> Self {
        let latest = catalog.entries().rev().take(ENTRIES_EXAMINED);
        let own = latest.filter(|entry| entry.author.device == device);
        let plausible = own.map(|entry| entry.time).filter(|time| time.since(Time::now()) < DAY);
        Self(Mutex::new(plausible.max().unwrap_or_default().next()))
    }

    /// The time for the next entry. Its holder moves it past the times that it has used.
    pub fn lock(&self) -> MutexGuard<'_, Time> {
        let mut next = self.0.lock();
        *next = Time::now().max(*next);
        next
    }
}

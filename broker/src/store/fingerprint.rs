//! Tells whether a store is the one that the journal or sync last saw, with or without later
//! arrivals. Its identity cannot: a copy keeps it, and then gives the same arrival numbers to
//! other entries.

use serde::{Deserialize, Serialize};

use super::Store;
use crate::memory::Catalog;

/// A summary of which entry has which arrival number, up to `through`. It is saved in files, so
/// the arithmetic must not change.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Fingerprint {
    through: u64,
    rows: usize,
    sum: u64,
}

impl Fingerprint {
    /// The caller must not hold the catalog.
    pub fn matches(self, store: &Store) -> bool {
        store.fingerprint.moved_to(self.through, &store.catalog()) == self
    }

    /// Whether one of the summarised rows has since been replaced, which renumbers it.
    pub fn is_outdated(self, catalog: &Catalog) -> bool {
        catalog.rows().count_through(self.through) != self.rows
    }

    /// The fingerprint up to `through`. It reads only the new rows when it can.
    pub fn moved_to(self, through: u64, catalog: &Catalog) -> Self {
        let can_extend = self.through <= through && !self.is_outdated(catalog);
        let start = if can_extend { self } else { Self::default() };
        let rows = catalog.rows().count_through(through);
        let terms = (start.rows..rows).map(|position| {
            let (arrival, id) = catalog.rows().key(position);
            let id = id.bits();
            // An odd factor loses none of the id's bits.
            (id as u64 ^ (id >> 64) as u64).wrapping_mul(arrival << 1 | 1)
        });
        Self { through, rows, sum: terms.fold(start.sum, u64::wrapping_add) }
    }
}

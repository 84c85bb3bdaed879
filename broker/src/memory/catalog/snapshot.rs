//! What one broker leaves for the next, so that a start need not visit every row.
//!
//! It is the catalog halfway through its intake: indexed, and with no bookkeeping applied. So it
//! holds no wording, and a restored catalog is finished by the same code as any other.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{
    Archive, Catalog, Lookups,
    intake::Unfinished,
    rows::{Packed, Rows},
};

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub heads: Packed,
    lookups: Lookups,
    unfinished: Unfinished,
}

impl Catalog {
    pub fn snapshot(&self) -> Snapshot {
        let (mut fresh, mut heads) = (Self::default(), Packed::default());
        let mut intake = fresh.intake(self.rows.len());
        for row in self.rows.untouched() {
            heads.push(row.arrival, &row.head);
            intake.push(row);
        }
        let unfinished = intake.sort_lookups();
        Snapshot { heads, lookups: fresh.lookups, unfinished }
    }

    /// `archive` must hold the entries of the catalog that the snapshot was taken of.
    pub fn restore(snapshot: Snapshot, archive: Arc<Archive>) -> Self {
        let rows = Rows::from_packed(snapshot.heads, archive);
        let mut catalog = Self { rows, lookups: snapshot.lookups, ..Self::default() };
        catalog.settle(snapshot.unfinished, 0);
        catalog
    }
}

//! What a write to the store reports.

use std::{io, sync::Arc};

use super::conflict::{Conflict, Difference};
use crate::memory::{record::Record, team};

/// The counts are of the kinds that users see.
#[derive(Clone, Debug, Default)]
pub struct Counts {
    pub added: u32,
    /// Those already held with the same content, or purged.
    pub known: u32,
    /// Records that differ from the stored ones, whichever of the two was kept.
    pub conflicts: Vec<Conflict>,
}

impl Counts {
    pub fn add(&mut self, more: Self) {
        self.added += more.added;
        self.known += more.known;
        self.conflicts.extend(more.conflicts);
    }

    pub fn count_new(&mut self, record: &Record) {
        let entry = team::unwrap(&record.entry).map_or(&record.entry, |copy| &copy.entry);
        self.added += u32::from(entry.is_shown());
    }

    pub fn count_known(&mut self, record: &Record, difference: Option<Difference>) {
        let id = record.entry.id;
        self.conflicts.extend(difference.map(|difference| Conflict { id, difference }));
        if difference != Some(Difference::Content) {
            self.known += u32::from(record.entry.is_shown());
        }
    }
}

/// Nothing was stored.
#[derive(Clone, Debug, thiserror::Error)]
pub enum WriteError {
    #[error("The disk is full ({0}), so nothing was stored. Free some space and try again.")]
    DiskFull(Arc<io::Error>),
    #[error(
        "The store cannot be written ({0}), so nothing was stored. Try again; if that fails, run \
         `broker doctor`."
    )]
    Unwritable(Arc<redb::Error>),
    #[error("{0:#}")]
    Unreadable(Arc<anyhow::Error>),
    #[error("the broker is stopping, and nothing was stored; try again")]
    Stopping,
}

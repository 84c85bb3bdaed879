//! From the file to a catalog: by its index when that holds, and otherwise by checking all of it.

use std::{path::Path, sync::Arc};

use anyhow::Context;
use foldhash::HashSet;
use parking_lot::RwLock;
use redb::Error;

use super::{
    Fingerprint,
    file::{Check, StoreFile},
    index::Index,
    reading::{self, SharedFile},
    wal,
};
use crate::memory::{
    Catalog,
    catalog::{Head, Row},
    record::read_entry,
};

/// How many rows are verified at once, to cover all of the last page.
const LAST_ROWS: u64 = 64;

pub struct Opened {
    pub file: SharedFile,
    pub catalog: Catalog,
    /// Present when the store is just as this program left it.
    pub fingerprint: Option<Fingerprint>,
}

/// `None` when the file is not as the index says.
pub fn by_index(path: &Path, index: Index) -> Option<Opened> {
    let Index { checksums, catalog, fingerprint } = index;
    let rows = checksums.after(0);
    let (count, last_arrival) = (rows.len(), rows.last().map_or(0, |&(arrival, _)| arrival));
    let mut file = StoreFile::open(path, Check::Skipped).ok()?;
    *file.checksums.get_mut() = checksums;
    // The next commit copies the last page, and any damage in it would then pass redb's own check.
    let last = file.arrivals_after(last_arrival.saturating_sub(LAST_ROWS), usize::MAX);
    if file.extent().ok()? != (count, last_arrival) || file.read(&last, |_, _| true).is_err() {
        return None;
    }
    let file = Arc::new(RwLock::new(file));
    let catalog = Catalog::restore(catalog, reading::archive(&file, last_arrival));
    reading::verify_later(&file);
    Some(Opened { file, catalog, fingerprint: Some(fingerprint) })
}

/// `file` must have been opened with [`Check::Whole`].
pub fn by_reading(file: StoreFile) -> Result<Opened, Error> {
    // A later release may keep its rows in another way, which must not be taken for damage.
    let is_readable = !file.is_from_a_later_release();
    let (count, last_arrival) = if is_readable { file.extent()? } else { (0, 0) };
    let file = Arc::new(RwLock::new(file));
    let archive = reading::archive(&file, last_arrival);
    let (mut catalog, mut unreadable) = (Catalog::default(), None);
    let mut intake = catalog.intake(count);
    if is_readable {
        let file = file.read();
        let mut checksums = file.checksums.write();
        file.scan(0, |arrival, bytes| {
            checksums.add(arrival, bytes);
            match read_entry(bytes) {
                Ok(entry) => intake.push(Row::archived(Head::of(&entry), arrival, &archive)),
                Err(cause) => unreadable = Some(format!("row {arrival} is {cause}")),
            }
            unreadable.is_none()
        })?;
    }
    if let Some(cause) = unreadable {
        return Err(Error::Corrupted(cause));
    }
    intake.finish();
    Ok(Opened { file, catalog, fingerprint: None })
}

impl Opened {
    /// Adds what a broker that did not stop in order left in the write-ahead log.
    pub fn recover_wal(&mut self) -> anyhow::Result<()> {
        let leftover = self.file.read().wal.read_leftover().with_context(|| {
            format!(
                "cannot read {}, which holds the last entries before a crash. Make it readable, \
                 or move it away and rely on the journal",
                self.file.read().wal.path().display()
            )
        })?;
        if let Some(log) = leftover {
            self.add_missing(&log);
            self.file.write().try_to_retire_wal();
        }
        Ok(())
    }

    /// It goes by ids, so the log's entries are kept even if the store is new or an older copy. It
    /// needs no room on the disk.
    pub fn add_missing(&mut self, log: &[u8]) {
        let (mut logged, mut rows, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        let entries = wal::rows_in(log).filter_map(|bytes| Some((bytes, read_entry(bytes).ok()?)));
        let lacking = entries.filter(|(_, entry)| {
            self.catalog.stored_row(entry.id).is_none() && seen.insert(entry.id)
        });
        for (arrival, (bytes, entry)) in (self.catalog.last_arrival() + 1..).zip(lacking) {
            logged.push((arrival, bytes));
            rows.push(Row::new(Arc::new(entry), arrival));
        }
        self.file.read().wal.hold(&logged);
        self.file.read().note_added(&logged);
        self.catalog.add(rows);
    }
}

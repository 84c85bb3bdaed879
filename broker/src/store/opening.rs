//! From the file to a catalog: by its index when that holds, and otherwise by checking all of it.

use std::{path::Path, sync::Arc};

use parking_lot::RwLock;
use redb::Error;

use super::{
    file::{Check, StoreFile},
    index::Index,
    reading::{self, SharedFile},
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
}

/// `None` when the file is not as the index says.
pub fn by_index(path: &Path, index: Index) -> Option<Opened> {
    let (count, last_arrival) = (index.rows, index.last_arrival);
    let indexed = index.into_rows();
    let file = StoreFile::open(path, Check::Skipped).ok()?;
    if file.extent().ok()? != (count, last_arrival) {
        return None;
    }
    let file = Arc::new(RwLock::new(file));
    let archive = reading::archive(&file, last_arrival);
    let mut rows = room_for(count);
    let unshared = file.read();
    let mut checksums = unshared.checksums.write();
    for (arrival, checksum, head) in indexed {
        checksums.push(arrival, checksum);
        rows.push(Row::archived(head, arrival, &archive));
    }
    drop(checksums);
    // The next commit copies the last page, and any damage in it would then pass redb's own check.
    let last = unshared.arrivals_after(last_arrival.saturating_sub(LAST_ROWS), usize::MAX);
    if rows.len() != count || unshared.read(&last, |_, _| true).is_err() {
        return None;
    }
    drop(unshared);
    reading::verify_later(&file);
    Some(Opened::with_rows(file, rows))
}

/// `file` must have been opened with [`Check::Whole`].
pub fn by_reading(file: StoreFile) -> Result<Opened, Error> {
    // A later release may keep its rows in another way, which must not be taken for damage.
    let is_readable = !file.is_from_a_later_release();
    let (count, last_arrival) = if is_readable { file.extent()? } else { (0, 0) };
    let file = Arc::new(RwLock::new(file));
    let archive = reading::archive(&file, last_arrival);
    let (mut rows, mut unreadable) = (room_for(count), None);
    if is_readable {
        let file = file.read();
        let mut checksums = file.checksums.write();
        file.scan(0, |arrival, bytes| {
            checksums.add(arrival, bytes);
            match read_entry(bytes) {
                Ok(entry) => rows.push(Row::archived(Head::of(&entry), arrival, &archive)),
                Err(cause) => unreadable = Some(format!("row {arrival} is {cause}")),
            }
            unreadable.is_none()
        })?;
    }
    match unreadable {
        Some(cause) => Err(Error::Corrupted(cause)),
        None => Ok(Opened::with_rows(file, rows)),
    }
}

/// With some to spare, so that the first commits need not move every row.
fn room_for(rows: usize) -> Vec<Row> {
    Vec::with_capacity(rows + rows / 8)
}

impl Opened {
    fn with_rows(file: SharedFile, rows: Vec<Row>) -> Self {
        let mut catalog = Catalog::default();
        catalog.add(rows);
        Self { file, catalog }
    }
}

//! Reading many rows' entries together, which is several times quicker than one at a time.

use std::sync::Arc;

use foldhash::HashMap;

use super::{Archive, Row};
use crate::{memory::entry::Entry, parallel};

/// How many entries are read at a time.
const STEP: usize = 512;

/// Reads the entries of these rows ahead of their use, on every core when they are many.
pub fn load<'a>(rows: impl IntoIterator<Item = &'a Row>) {
    if let Some((archive, arrivals)) = unread(rows) {
        parallel::map("loader", &Vec::from_iter(arrivals.chunks(STEP)), |step| archive.load(step));
    }
}

/// As [`load`], on this thread alone.
pub fn load_quietly<'a>(rows: impl IntoIterator<Item = &'a Row>) {
    if let Some((archive, arrivals)) = unread(rows) {
        arrivals.chunks(STEP).for_each(|step| archive.load(step));
    }
}

/// The entries of these rows in turn, for a walk over every text, which must not fill the memory.
pub fn glance(rows: &[Arc<Row>]) -> impl Iterator<Item = Arc<Entry>> {
    rows.chunks(STEP).flat_map(|rows| {
        let read = unread(rows.iter().map(Arc::as_ref)).map(|(archive, at)| archive.read(&at));
        let mut read: HashMap<u64, Entry> = read.into_iter().flatten().collect();
        rows.iter().map(move |row| {
            let stored = row.unread().and_then(|(_, arrival)| read.remove(&arrival));
            stored.map_or_else(|| row.entry().clone(), |stored| row.entry_in(stored.into()))
        })
    })
}

/// The arrival numbers of those that are still on disk, in the disk's order.
fn unread<'a>(rows: impl IntoIterator<Item = &'a Row>) -> Option<(&'a Archive, Vec<u64>)> {
    let mut unread = rows.into_iter().filter_map(Row::unread).peekable();
    let &(archive, _) = unread.peek()?;
    let mut arrivals: Vec<u64> = unread.map(|(_, arrival)| arrival).collect();
    arrivals.sort_unstable();
    arrivals.dedup();
    Some((archive, arrivals))
}

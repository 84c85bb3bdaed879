//! Reading rows while the broker serves. Damage that turns up now is never passed on: the broker
//! notes it and exits, and its clients repeat their calls to the next one, which recovers.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    process,
    sync::Arc,
    thread,
    time::Duration,
};

use anyhow::{Context, Result};
use parking_lot::RwLock;
use redb::Error;

use super::{damage, file::StoreFile};
use crate::memory::{catalog::Archive, entry::Entry, record::read_entry};

/// How many rows are read under one lock.
pub const STEP: usize = 512;
/// The first calls after a start get the machine to themselves.
const VERIFY_AFTER: Duration = Duration::from_secs(1);

pub type SharedFile = Arc<RwLock<StoreFile>>;

/// As [`StoreFile::read`]. One I/O error spoils the handle, so the next use opens the file again.
pub fn read(
    file: &SharedFile,
    arrivals: &[u64],
    visit: impl FnMut(u64, &[u8]) -> bool,
) -> Result<()> {
    let shared = file.read();
    if shared.needs_reopening() {
        drop(shared);
        return read_alone(file, arrivals, visit);
    }
    read_open(&shared, arrivals, visit)
}

/// Keeps commits out meanwhile, since each one that fails would spoil the handle again.
fn read_alone(
    file: &SharedFile,
    arrivals: &[u64],
    visit: impl FnMut(u64, &[u8]) -> bool,
) -> Result<()> {
    let mut file = file.write();
    file.reopen().context("cannot reopen the store")?;
    read_open(&file, arrivals, visit)
}

fn read_open(
    file: &StoreFile,
    arrivals: &[u64],
    visit: impl FnMut(u64, &[u8]) -> bool,
) -> Result<()> {
    let read = catch_unwind(AssertUnwindSafe(|| file.read(arrivals, visit)));
    let read = read.unwrap_or_else(|_| Err(damage::malformed()));
    read.inspect_err(|error| note_failure(file, error)).context("cannot read the store")
}

/// Does not return if the failure means that the file is damaged.
pub fn note_failure(file: &StoreFile, error: &Error) {
    if let Error::Corrupted(cause) = error {
        tracing::error!("stopping, because the store is damaged: {cause}");
        // Our checksums say nothing about another file that has taken this one's place.
        if !file.is_displaced() {
            damage::report(file.path(), cause);
        }
        process::exit(1);
    }
    if !file.is_closed() {
        file.spoil();
    }
}

/// The entries up to `last_arrival`, to be read when they are needed.
pub fn archive(file: &SharedFile, last_arrival: u64) -> Arc<Archive> {
    let file = file.clone();
    let read = move |arrivals: &[u64]| {
        entries(&file, arrivals).unwrap_or_else(|error| give_up(&file, &error))
    };
    Archive::new(last_arrival, Box::new(read))
}

fn entries(file: &SharedFile, arrivals: &[u64]) -> Result<Vec<(u64, Entry)>> {
    let mut entries = Vec::with_capacity(arrivals.len());
    let take = |entries: &mut Vec<_>, arrival, bytes: &[u8]| {
        entries.push(read_entry(bytes).map(|entry| (arrival, entry)));
        true
    };
    if read(file, arrivals, |arrival, bytes| take(&mut entries, arrival, bytes)).is_err() {
        // A commit that failed meanwhile has spoiled the handle.
        entries.clear();
        read_alone(file, arrivals, |arrival, bytes| take(&mut entries, arrival, bytes))?;
    }
    Ok(entries.into_iter().collect::<Result<_, _>>()?)
}

fn give_up(file: &SharedFile, error: &anyhow::Error) -> ! {
    // The broker is stopping in good order, and this thread ends with the process.
    while file.read().is_closed() {
        thread::park();
    }
    tracing::error!("stopping: {error:#}");
    process::exit(1)
}

/// Verifies every row in the background, so that damage is found in projects that nobody reads.
pub fn verify_later(file: &SharedFile) {
    let file = file.clone();
    let verify = move || {
        thread::sleep(VERIFY_AFTER);
        let mut verified = 0;
        loop {
            let arrivals = file.read().arrivals_after(verified, STEP);
            let Some(&last) = arrivals.last() else { return };
            if read(&file, &arrivals, |_, _| true).is_err() {
                return;
            }
            verified = last;
        }
    };
    let _ = thread::Builder::new().name("verifier".into()).spawn(verify);
}

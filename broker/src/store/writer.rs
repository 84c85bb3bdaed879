//! The one thread that changes the store. It commits whatever is queued in one transaction, so
//! writers who come together share one sync.

use std::{
    io,
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender},
    },
};

use anyhow::Result;
use foldhash::HashMap;
use parking_lot::RwLock;
use protocol::{EntryId, Time, os};

use super::{
    Shared, caches,
    conflict::{self, Source},
    file::{Change, StoreFile},
    outcome::{Counts, WriteError},
    purging, reading,
};
use crate::memory::{
    catalog::{self, Authors, Head, Row},
    record::Record,
};

/// A trial commit is as large as the one that failed, up to this size.
const MOST_TRIAL_BYTES: usize = 8 << 20;

pub struct Job {
    pub records: Vec<Record>,
    pub source: Source,
    pub done: SyncSender<Result<Counts, WriteError>>,
}

/// The records of one transaction, one for each id.
#[derive(Default)]
struct Batch {
    records: Vec<Record>,
    positions: HashMap<EntryId, usize>,
    replaced: Vec<Row>,
}

pub fn run(shared: &Shared, queue: &Receiver<Job>) {
    let _last_resort = ExitOnPanic;
    os::prefer_short_turns();
    let (mut last_commit_bytes, mut authors) = (0, Authors::default());
    while let Ok(first) = queue.recv() {
        let mut batch = Batch::default();
        let jobs = std::iter::once(first).chain(queue.try_iter()).take(1024);
        let admitted = jobs.map(|job| (batch.admit(shared, job.records, job.source), job.done));
        let waiting: Vec<_> = admitted.collect();

        let is_change = !batch.records.is_empty();
        let mut committed = Ok(());
        if is_change {
            last_commit_bytes = batch.records.iter().map(|record| record.bytes.len()).sum();
            committed = batch.commit(shared, &mut authors);
        } else if shared.write_fault.lock().is_some() {
            let bytes = last_commit_bytes.min(MOST_TRIAL_BYTES);
            // The outcome is kept as the write fault, and concerns none of these jobs.
            let _ = write(shared, |file| file.read().trial_commit(bytes));
        }
        for (counts, done) in waiting {
            let counts = counts.map_err(|error| WriteError::Unreadable(error.into()));
            let _ = done.send(committed.clone().and(counts));
        }
        if is_change && committed.is_ok() {
            shared.listeners.read().iter().for_each(|listener| listener());
        }
    }
}

impl Batch {
    fn admit(&mut self, shared: &Shared, records: Vec<Record>, source: Source) -> Result<Counts> {
        let mut counts = Counts::default();
        for record in records {
            let id = record.entry.id;
            if let Some(&position) = self.positions.get(&id) {
                let verdict = conflict::resolve(&record, &self.records[position], source);
                counts.count_known(&record, verdict.difference);
                if verdict.replaces {
                    self.records[position] = record;
                }
                continue;
            }
            let row = shared.catalog.read().stored_row(id).cloned();
            if let Some(row) = row {
                // A retry needs no comparison, and so no read from the disk.
                let stored = if source == Source::Local { None } else { shared.record(id)? };
                let verdict = stored.map(|stored| conflict::resolve(&record, &stored, source));
                counts
                    .count_known(&record, verdict.as_ref().and_then(|verdict| verdict.difference));
                if !verdict.is_some_and(|verdict| verdict.replaces) {
                    continue;
                }
                self.replaced.push(row);
            } else if is_transcript_of_copy(shared, &record, source) {
                counts.count_known(&record, None);
                continue;
            } else {
                counts.count_new(&record);
            }
            self.positions.insert(id, self.records.len());
            self.records.push(record);
        }
        Ok(counts)
    }

    /// Adds tombstones for the amendments and copies of purged entries.
    fn extend_purges(&mut self, shared: &Shared) -> Result<()> {
        let arriving: Vec<_> = self.records.iter().map(|record| Head::of(&record.entry)).collect();
        let doomed = purging::doomed_by(&shared.catalog.read(), &arriving);
        let mut tombstones = Vec::new();
        for id in doomed {
            let queued = self.positions.get(&id).map(|&position| self.records[position].clone());
            let record = if queued.is_some() { queued } else { shared.record(id)? };
            tombstones.extend(record.map(|record| record.tombstone()).transpose()?);
        }
        self.admit(shared, tombstones, Source::Verified).map(drop)
    }

    fn commit(mut self, shared: &Shared, authors: &mut Authors) -> Result<(), WriteError> {
        self.extend_purges(shared).map_err(|error| WriteError::Unreadable(error.into()))?;
        let last = shared.catalog.read().last_arrival();
        let added = (last + 1..).zip(self.records.iter().map(|record| record.bytes.as_slice()));
        // Until the catalog follows, a reader may ask for an entry that has left the file.
        catalog::load(&self.replaced);
        let removed = self.replaced.iter().map(|row| row.arrival).collect();
        let change = Change { added: added.collect(), removed };
        let _turn = (!change.removed.is_empty()).then(|| shared.replacing.lock());
        write(shared, |file| {
            // What is replaced may be purged text, which only a fresh file is rid of.
            if change.removed.is_empty() {
                file.read().commit(&change.added)
            } else {
                caches::clear(&shared.caches)?;
                file.write().rewrite(&change)
            }
        })?;
        let row = |(arrival, Record { mut entry, .. })| {
            authors.share(&mut entry.author);
            Row::new(Arc::new(entry), arrival)
        };
        let rows = (last + 1..).zip(self.records).map(row).collect();
        shared.catalog.write().add(rows);
        let through = shared.catalog.read().last_arrival();
        shared.commits.lock().push((Time::now(), through));
        Ok(())
    }
}

/// Importing our export of a teammate's entry must not freeze it as it read then.
fn is_transcript_of_copy(shared: &Shared, record: &Record, source: Source) -> bool {
    source == Source::Unverified
        && record.entry.transcript > 0
        && shared.catalog.read().row(record.entry.id).is_some()
}

/// Cleans up after the last failure, runs `commit`, and records whether it failed.
fn write(
    shared: &Shared,
    commit: impl FnOnce(&RwLock<StoreFile>) -> Result<(), redb::Error>,
) -> Result<(), WriteError> {
    let has_failed = shared.write_fault.lock().is_some();
    let attempt = || {
        if shared.file.read().needs_reopening() {
            shared.file.write().reopen()?;
        }
        if has_failed {
            let last = shared.catalog.read().last_arrival();
            shared.file.read().discard_after(last)?;
        }
        commit(&shared.file)
    };
    let written = attempt().inspect_err(|error| reading::note_failure(&shared.file.read(), error));
    let written = written.map_err(classify);
    *shared.write_fault.lock() = written.clone().err();
    written
}

fn classify(error: redb::Error) -> WriteError {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    tracing::error!("a commit failed: {error}");
    match error {
        redb::Error::Io(cause)
            if matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge) =>
        {
            WriteError::DiskFull(cause.into())
        }
        other => WriteError::Unwritable(other.into()),
    }
}

/// After a panic here the catalog may differ from the file. Clients respawn the broker and retry.
struct ExitOnPanic;

impl Drop for ExitOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            std::process::abort();
        }
    }
}

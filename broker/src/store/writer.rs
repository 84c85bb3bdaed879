//! The one thread that changes the store. It commits whatever is queued in one transaction, so
//! writers who come together share one sync.

use std::{
    collections::hash_map,
    io,
    sync::{
        Arc,
        mpsc::{Receiver, SyncSender},
    },
};

use anyhow::Result;
use foldhash::HashMap;
use protocol::{EntryId, Time};

use super::{Counts, Shared, file::Change};
use crate::memory::record::Record;

pub struct Job {
    pub records: Vec<Record>,
    pub conflict: Conflict,
    pub done: SyncSender<Result<Counts, WriteError>>,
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

/// What to do with an id that is stored already.
#[derive(Clone, Copy, PartialEq)]
pub enum Conflict {
    KeepStored,
    KeepWinner,
}

/// The records of one transaction, one for each id.
#[derive(Default)]
struct Batch {
    records: Vec<Record>,
    positions: HashMap<EntryId, usize>,
    replaced: Vec<u64>,
}

pub fn run(shared: &Shared, queue: &Receiver<Job>) {
    let _last_resort = ExitOnPanic;
    let mut has_failed = false;
    while let Ok(first) = queue.recv() {
        let mut batch = Batch::default();
        let jobs = std::iter::once(first).chain(queue.try_iter()).take(1024);
        let admitted = jobs.map(|job| (batch.admit(shared, job.records, job.conflict), job.done));
        let waiting: Vec<_> = admitted.collect();

        let is_change = !batch.records.is_empty();
        let committed = if is_change { batch.commit(shared, &mut has_failed) } else { Ok(()) };
        let committed = committed.map_err(classify);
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
    fn admit(
        &mut self,
        shared: &Shared,
        records: Vec<Record>,
        conflict: Conflict,
    ) -> Result<Counts> {
        let mut counts = Counts::default();
        for record in records {
            let is_shown = u32::from(record.entry.is_shown());
            if self.take(shared, record, conflict)? {
                counts.added += is_shown;
            } else {
                counts.known += is_shown;
            }
        }
        Ok(counts)
    }

    /// Keeps the record if it should be stored, and says whether its id is new.
    fn take(&mut self, shared: &Shared, record: Record, conflict: Conflict) -> Result<bool> {
        let (id, may_replace) = (record.entry.id, conflict == Conflict::KeepWinner);
        let position = match self.positions.entry(id) {
            hash_map::Entry::Vacant(position) => position,
            hash_map::Entry::Occupied(position) => {
                let queued = &mut self.records[*position.get()];
                if may_replace && record.beats(queued) {
                    *queued = record;
                }
                return Ok(false);
            }
        };
        let stored = shared.catalog.read().row(id).map(|row| row.arrival);
        if let Some(arrival) = stored {
            if !may_replace || !shared.record(id)?.is_some_and(|stored| record.beats(&stored)) {
                return Ok(false);
            }
            self.replaced.push(arrival);
        }
        position.insert(self.records.len());
        self.records.push(record);
        Ok(stored.is_none())
    }

    fn commit(self, shared: &Shared, has_failed: &mut bool) -> Result<(), redb::Error> {
        let last = shared.catalog.read().last_arrival();
        let added = (last + 1..).zip(self.records.iter().map(|record| record.bytes.as_slice()));
        let change = Change { added: added.collect(), removed: self.replaced };
        let store = || {
            if shared.file.read().needs_reopening() {
                shared.file.write().reopen()?;
            }
            if *has_failed {
                shared.file.read().discard_after(last)?;
            }
            // What is replaced may be purged text, which only a fresh file is rid of.
            if change.removed.is_empty() {
                shared.file.read().commit(&change)
            } else {
                shared.file.write().rewrite(&change)
            }
        };
        let stored = store().inspect_err(|_| shared.file.read().spoil());
        *has_failed = stored.is_err();
        stored?;
        let entries = self.records.into_iter().map(|record| Arc::new(record.entry));
        shared.catalog.write().add((last + 1..).zip(entries).collect());
        let through = shared.catalog.read().last_arrival();
        shared.commits.lock().push((Time::now(), through));
        Ok(())
    }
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

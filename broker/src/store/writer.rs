//! The one thread that changes the store. It commits whatever is queued in one transaction, so
//! writers who come together share one sync.

use std::{
    collections::hash_map,
    io,
    sync::mpsc::{Receiver, SyncSender},
};

use anyhow::Result;
use foldhash::HashMap;
use protocol::{EntryId, wire::Imported};

use super::{Shared, file::Change};
use crate::memory::record::Record;

pub struct Job {
    pub records: Vec<Record>,
    pub conflict: Conflict,
    pub done: SyncSender<Result<Imported, String>>,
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
        let committed = committed.map_err(|error| explain(&error));
        for (counts, done) in waiting {
            let _ = done.send(committed.clone().and(counts.map_err(|error| format!("{error:#}"))));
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
    ) -> Result<Imported> {
        let mut counts = Imported::default();
        for record in records {
            let is_shown = u32::from(record.entry.is_shown());
            match self.take(shared, record, conflict)? {
                true => counts.added += is_shown,
                false => counts.known += is_shown,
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
        let memory = shared.memory.read();
        let stored = memory.slot(id).map(|slot| memory[slot].arrival);
        drop(memory);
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
        let last = shared.memory.read().last_arrival();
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
            match change.removed.is_empty() {
                true => shared.file.read().commit(&change),
                false => shared.file.write().rewrite(&change),
            }
        };
        let stored = store().inspect_err(|_| shared.file.read().spoil());
        *has_failed = stored.is_err();
        stored?;
        let entries = self.records.into_iter().map(|record| Box::new(record.entry));
        shared.memory.write().add((last + 1..).zip(entries).collect());
        Ok(())
    }
}

fn explain(error: &redb::Error) -> String {
    use io::ErrorKind::{FileTooLarge, QuotaExceeded, StorageFull};
    tracing::error!("a commit failed: {error}");
    match error {
        redb::Error::Io(cause)
            if matches!(cause.kind(), StorageFull | QuotaExceeded | FileTooLarge) =>
        {
            format!(
                "The disk is full ({cause}), so nothing was stored. Free some space and try again."
            )
        }
        _ => format!(
            "The store cannot be written ({error}), so nothing was stored. Try again; if that \
             fails, run `broker doctor`."
        ),
    }
}

/// After a panic here the memory may differ from the file. Clients respawn the broker and retry.
struct ExitOnPanic;

impl Drop for ExitOnPanic {
    fn drop(&mut self) {
        if std::thread::panicking() {
            std::process::abort();
        }
    }
}

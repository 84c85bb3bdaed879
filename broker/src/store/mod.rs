//! The entries on disk and in memory. An entry becomes visible only after it was synced to disk.

mod caches;
mod checksums;
mod conflict;
mod damage;
mod file;
mod fingerprint;
mod importing;
mod index;
mod opening;
mod outcome;
mod purging;
mod reading;
mod wal;
mod writer;

#[cfg(test)]
mod power_loss_tests;

use std::{
    path::PathBuf,
    sync::{Arc, mpsc},
    thread::{self, JoinHandle},
};

use anyhow::{Context, Result, anyhow};
use parking_lot::{Mutex, RwLock, RwLockReadGuard};
use protocol::{EntryId, Home, Time};

use crate::memory::{Catalog, record::Record};
pub use conflict::{Conflict, Difference, Source};
pub use damage::SetAside;
pub use fingerprint::Fingerprint;
use index::{Index, Stamp};
use opening::Opened;
pub use outcome::{Counts, WriteError};
use reading::SharedFile;
use writer::Job;

pub struct Store {
    shared: Arc<Shared>,
    /// Absent once the store is closed.
    writer: Mutex<Option<(mpsc::Sender<Job>, JoinHandle<()>)>>,
    identity: String,
    /// Of the rows that the last broker left, so that checking another need not visit them all.
    fingerprint: Fingerprint,
    set_aside: Vec<SetAside>,
    /// Without it no index is written, and no cache is used.
    program: Option<Stamp>,
}

struct Shared {
    file: SharedFile,
    catalog: RwLock<Catalog>,
    caches: PathBuf,
    /// Held by a commit that replaces entries, until the catalog has followed it.
    replacing: Mutex<()>,
    /// When each commit since the opening ended, with its last arrival number.
    commits: Mutex<Vec<(Time, u64)>>,
    /// Why the last commit failed, if it did.
    write_fault: Mutex<Option<WriteError>>,
    listeners: RwLock<Vec<Box<dyn Fn() + Send + Sync>>>,
}

/// A commit that is on its way to the disk.
pub struct Pending(mpsc::Receiver<Result<Counts, WriteError>>);

impl Store {
    /// Opens or creates the store. A damaged one is set aside, and an empty one takes its place.
    pub fn open(home: &Home) -> Result<Self> {
        let (path, mut program) = (home.store(), Stamp::of_this_program());
        let (mut opened, set_aside) =
            damage::open_or_set_aside(&path, Index::take(&path, program))?;
        if opened.fingerprint.is_none()
            && let Err(error) = caches::clear(&caches::folder_beside(&path))
        {
            tracing::warn!("{error}, so starts are slower");
            program = None;
        }
        opened.recover_wal()?;
        let store = Self::start(opened, set_aside, program)?;
        // A full disk must not keep the broker from serving reads. The next start tries again.
        if let Err(error) = store.finish_purges() {
            tracing::error!("cannot purge the copies of purged entries: {error:#}");
        }
        Ok(store)
    }

    fn finish_purges(&self) -> Result<()> {
        let left_behind = purging::left_behind(&self.catalog());
        let mut tombstones = Vec::new();
        for id in left_behind {
            tombstones.extend(self.row(id)?.map(|amendment| amendment.tombstone()).transpose()?);
        }
        self.absorb(tombstones, Source::Verified).map(drop)
    }

    fn start(opened: Opened, set_aside: Vec<SetAside>, program: Option<Stamp>) -> Result<Self> {
        let identity = opened.file.read().identity().to_owned();
        let caches = caches::folder_beside(opened.file.read().path());
        let shared = Arc::new(Shared {
            caches,
            replacing: Mutex::default(),
            file: opened.file,
            catalog: RwLock::new(opened.catalog),
            commits: Mutex::default(),
            write_fault: Mutex::default(),
            listeners: RwLock::default(),
        });
        let (jobs, queue) = mpsc::channel();
        let for_writer = shared.clone();
        let thread = thread::Builder::new()
            .name("writer".into())
            .spawn(move || writer::run(&for_writer, &queue))
            .context("cannot start the store's writer")?;
        let (writer, fingerprint) =
            (Mutex::new(Some((jobs, thread))), opened.fingerprint.unwrap_or_default());
        Ok(Self { shared, writer, identity, fingerprint, set_aside, program })
    }

    /// Commits wait while this is held, and holding two at once can deadlock.
    pub fn catalog(&self) -> RwLockReadGuard<'_, Catalog> {
        self.shared.catalog.read()
    }

    /// Queues entries written here, to be stored together. A known id is skipped, so a retry
    /// applies once.
    pub fn insert(&self, records: Vec<Record>) -> Pending {
        self.queue(records, Source::Local)
    }

    /// Stores entries from elsewhere. `source` decides whether one replaces other content under its
    /// id, and a replacement gets a new arrival number. Replaced text is gone from the file when
    /// this returns.
    pub fn absorb(&self, records: Vec<Record>, source: Source) -> Result<Counts> {
        if records.is_empty() {
            return Ok(Counts::default());
        }
        Ok(self.queue(records, source).wait()?)
    }

    /// What [`Self::absorb`] would report for records with distinct ids.
    pub fn preview(&self, records: &[Record], source: Source) -> Result<Counts> {
        let mut counts = Counts::default();
        for record in records {
            match self.row(record.entry.id)? {
                None => counts.count_new(record),
                Some(stored) => counts
                    .count_known(record, conflict::resolve(record, &stored, source).difference),
            }
        }
        Ok(counts)
    }

    /// Why writes are refused now. After a failed commit it tries the disk again.
    pub fn write_fault(&self) -> Option<WriteError> {
        if self.shared.write_fault.lock().is_some() {
            // The writer answers a job with nothing to store by making a trial commit.
            let _ = self.insert(Vec::new()).wait();
        }
        self.shared.write_fault.lock().clone()
    }

    fn queue(&self, records: Vec<Record>, source: Source) -> Pending {
        let (done, outcome) = mpsc::sync_channel(1);
        if let Some((jobs, _)) = &*self.writer.lock() {
            let _ = jobs.send(Job { records, source, done });
        }
        Pending(outcome)
    }

    /// The stored bytes of what arrived after `arrival`, until they exceed `byte_budget`.
    pub fn rows_after(&self, arrival: u64, byte_budget: usize) -> Result<Vec<(u64, Vec<u8>)>> {
        let through = self.catalog().last_arrival();
        let (mut rows, mut bytes, mut after) = (Vec::new(), 0, arrival);
        while bytes <= byte_budget {
            let mut arrivals = self.shared.file.read().arrivals_after(after, reading::STEP);
            arrivals.retain(|&arrival| arrival <= through);
            let Some(&last) = arrivals.last() else { break };
            reading::read(&self.shared.file, &arrivals, |arrival, row| {
                bytes += row.len();
                rows.push((arrival, row.to_vec()));
                bytes <= byte_budget
            })?;
            after = last;
        }
        Ok(rows)
    }

    pub fn row(&self, id: EntryId) -> Result<Option<Record>> {
        self.shared.record(id)
    }

    /// The last arrival number that was committed before `time`, or 0 if none was since the opening.
    pub fn last_arrival_before(&self, time: Time) -> u64 {
        let commits = self.shared.commits.lock();
        commits.iter().rfind(|&&(ended, _)| ended < time).map_or(0, |&(_, arrival)| arrival)
    }

    /// Changes when the store is created anew, and its arrival numbers with it.
    pub fn identity(&self) -> &str {
        &self.identity
    }

    /// Calls `listener` on the writer's thread after each commit, so it must be quick.
    pub fn on_change(&self, listener: impl Fn() + Send + Sync + 'static) {
        self.shared.listeners.write().push(Box::new(listener));
    }

    /// The damaged stores that opening found, and those that an earlier broker did not salvage.
    pub fn set_aside(&self) -> &[SetAside] {
        &self.set_aside
    }

    /// Whether the file was deleted or replaced under us, so that writes to it would be lost.
    pub fn is_displaced(&self) -> bool {
        self.shared.file.try_read().is_some_and(|file| file.is_displaced())
    }

    /// Commits what is queued and closes the file.
    pub fn close(&self) -> Result<()> {
        let Some((jobs, thread)) = self.writer.lock().take() else { return Ok(()) };
        drop(jobs);
        thread.join().map_err(|_| anyhow!("the store's writer panicked"))?;
        let catalog = self.catalog();
        let mut file = self.shared.file.write();
        // If the store was displaced, the next broker needs the log.
        let holds_every_row = !file.is_displaced() && file.try_to_retire_wal();
        let is_sound =
            holds_every_row && !file.needs_reopening() && self.shared.write_fault.lock().is_none();
        file.close()?;
        let fingerprint = self.fingerprint.moved_to(catalog.last_arrival(), &catalog);
        if let Some(program) = self.program.filter(|_| is_sound)
            && let Err(error) =
                index::write(file.path(), program, &catalog, &file.checksums.read(), fingerprint)
        {
            tracing::warn!("cannot write the store's index, so the next start is slower: {error}");
        }
        Ok(())
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        let _ = self.close();
    }
}

impl Shared {
    fn record(&self, id: EntryId) -> Result<Option<Record>> {
        let arrival = self.catalog.read().stored_row(id).map(|row| row.arrival);
        let Some(arrival) = arrival else { return Ok(None) };
        let mut record = None;
        reading::read(&self.file, &[arrival], |_, bytes| {
            record = Some(Record::parse(bytes));
            true
        })?;
        Ok(record.transpose()?)
    }
}

impl Pending {
    pub fn wait(self) -> Result<Counts, WriteError> {
        self.0.recv().unwrap_or(Err(WriteError::Stopping))
    }
}

//! The redb file: each entry's bytes under its arrival number, and little else. The newest rows may
//! still be in the write-ahead log, where [`StoreFile::read`] finds them too.

use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering::Relaxed},
};

use parking_lot::RwLock;
use protocol::{EntryId, os};
use redb::{
    Database, Error, ReadableDatabase, ReadableTable, ReadableTableMetadata, TableDefinition,
};

use super::{
    checksums::{self, Checksums},
    wal::Wal,
};

const ENTRIES: TableDefinition<u64, &[u8]> = TableDefinition::new("entries");
/// Holds `format` and `identity`.
const ABOUT: TableDefinition<&str, &str> = TableDefinition::new("about");
const FORMAT: u32 = 1;
/// The catalog keeps what was read, so the cache only has to hold the tree's upper levels.
const CACHE_BYTES: usize = 1 << 20;
/// Rows that are this close in arrival are probably on the same page.
const LONGEST_GAP: u64 = 8;

pub struct StoreFile {
    path: PathBuf,
    database: Option<Database>,
    identity: String,
    format: u32,
    inode: u64,
    spoiled: AtomicBool,
    is_closed: bool,
    pub wal: Wal,
    /// Of every row that was committed.
    pub checksums: RwLock<Checksums>,
}

/// Whether opening verifies every page of the file.
#[derive(Clone, Copy, PartialEq)]
pub enum Check {
    Whole,
    Skipped,
}

/// What one commit changes.
#[derive(Default)]
pub struct Change<'a> {
    pub added: Vec<(u64, &'a [u8])>,
    pub removed: Vec<u64>,
}

impl StoreFile {
    pub fn open(path: &Path, check: Check) -> Result<Self, Error> {
        // A rewrite that was cut short may hold text that a later purge destroyed.
        let _ = fs::remove_file(unfinished(path));
        if !path.try_exists()? {
            write_anew(path, &EntryId::random().to_string(), |_| Ok(()))?;
        }
        let mut builder = Database::builder();
        builder.set_cache_size(CACHE_BYTES).set_check_integrity_on_open(check == Check::Whole);
        Self::over(builder.open(path)?, path)
    }

    fn over(database: Database, path: &Path) -> Result<Self, Error> {
        let about = database.begin_read()?.open_table(ABOUT)?;
        let value = |key| Ok::<_, Error>(about.get(key)?.map(|value| value.value().to_owned()));
        let format = value("format")?.and_then(|format| format.parse().ok());
        let (Some(format), Some(identity)) = (format, value("identity")?) else {
            return Err(Error::Corrupted("it does not state its format".into()));
        };
        let inode = os::inode(path).unwrap_or_default();
        let (wal, path, database) = (Wal::beside(path), path.to_owned(), Some(database));
        let (spoiled, is_closed, checksums) = Default::default();
        Ok(Self { path, database, identity, format, inode, spoiled, is_closed, wal, checksums })
    }

    /// A store on any backend, which is made ready when it is empty.
    #[cfg(test)]
    pub fn on_backend(backend: impl redb::StorageBackend) -> Result<Self, Error> {
        let database = Database::builder().create_with_backend(backend)?;
        fill(&database, "test", |_| Ok(()))?;
        Self::over(database, Path::new(""))
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn identity(&self) -> &str {
        &self.identity
    }

    pub fn is_from_a_later_release(&self) -> bool {
        self.format > FORMAT
    }

    pub fn is_displaced(&self) -> bool {
        match os::inode(&self.path) {
            Ok(inode) => inode != self.inode,
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }

    /// How many rows redb holds, and the last one's arrival number.
    pub fn extent(&self) -> Result<(usize, u64), Error> {
        let entries = self.database()?.begin_read()?.open_table(ENTRIES)?;
        let last = entries.last()?.map_or(0, |(arrival, _)| arrival.value());
        Ok((entries.len()? as usize, last))
    }

    /// Visits redb's rows after `arrival` in order, until `visit` returns false. None is verified.
    pub fn scan(
        &self,
        arrival: u64,
        mut visit: impl FnMut(u64, &[u8]) -> bool,
    ) -> Result<(), Error> {
        let entries = self.database()?.begin_read()?.open_table(ENTRIES)?;
        for row in entries.range(arrival.saturating_add(1)..)? {
            let (arrival, bytes) = row?;
            if !visit(arrival.value(), bytes.value()) {
                break;
            }
        }
        Ok(())
    }

    /// Visits these rows, each verified, until `visit` returns false. It passes over an arrival
    /// number whose row was replaced.
    pub fn read(
        &self,
        arrivals: &[u64],
        mut visit: impl FnMut(u64, &[u8]) -> bool,
    ) -> Result<(), Error> {
        // Taken first, so that a checkpoint in between hides no row from both.
        let logged = self.wal.rows();
        let entries = self.database()?.begin_read()?.open_table(ENTRIES)?;
        // One walk along the leaves is much quicker than a search for each row.
        for run in
            arrivals.chunk_by(|&one, &next| (1..=LONGEST_GAP).contains(&next.wrapping_sub(one)))
        {
            let mut rows = entries.range(run[0]..=run[run.len() - 1])?;
            for &arrival in run {
                let Some(checksum) = self.checksums.read().get(arrival) else { continue };
                if let Ok(position) = logged.binary_search_by_key(&arrival, |row| row.0) {
                    if !visit(arrival, &logged[position].1) {
                        return Ok(());
                    }
                    continue;
                }
                let row = rows.find(|row| !row.as_ref().is_ok_and(|row| row.0.value() < arrival));
                let row = row.transpose()?.filter(|row| row.0.value() == arrival);
                let bytes = row.as_ref().map(|row| row.1.value());
                checksums::verify(arrival, checksum, bytes)?;
                if !visit(arrival, bytes.unwrap_or_default()) {
                    return Ok(());
                }
            }
        }
        Ok(())
    }

    /// The arrival numbers of the next `most` rows.
    pub fn arrivals_after(&self, arrival: u64, most: usize) -> Vec<u64> {
        self.checksums.read().after(arrival).iter().take(most).map(|row| row.0).collect()
    }

    /// Returns once the rows are synced to disk.
    pub fn commit(&self, added: &[(u64, &[u8])]) -> Result<(), Error> {
        if !self.wal.append(added) {
            self.checkpoint(&Change { added: added.to_vec(), removed: Vec::new() })?;
        }
        self.note_added(added);
        Ok(())
    }

    /// Commits the log's rows to redb, and `change` with them.
    fn checkpoint(&self, change: &Change) -> Result<(), Error> {
        let transaction = self.database()?.begin_write()?;
        let mut entries = transaction.open_table(ENTRIES)?;
        for (arrival, bytes) in self.wal.rows().iter() {
            entries.insert(arrival, &**bytes)?;
        }
        apply(&mut entries, change)?;
        drop(entries);
        transaction.commit()?;
        self.wal.clear();
        Ok(())
    }

    /// Leaves every row in redb, and no log.
    fn retire_wal(&mut self) -> Result<(), Error> {
        if !self.wal.rows().is_empty() {
            self.reopen()?;
            self.checkpoint(&Change::default())?;
        }
        Ok(self.wal.remove()?)
    }

    /// A log that cannot be retired stays, with all that it holds. Returns whether it is gone.
    pub fn try_to_retire_wal(&mut self) -> bool {
        let Err(error) = self.retire_wal() else { return true };
        tracing::warn!("{} stays for now: {error}", self.wal.path().display());
        self.spoil();
        false
    }

    pub fn note_added(&self, rows: &[(u64, &[u8])]) {
        let mut checksums = self.checksums.write();
        rows.iter().for_each(|&(arrival, bytes)| checksums.add(arrival, bytes));
    }

    /// Commits this much padding and removes it again, to learn whether the disk takes writes.
    pub fn trial_commit(&self, bytes: usize) -> Result<(), Error> {
        // After a failure, a real commit would carry the log's rows too.
        self.checkpoint(&Change::default())?;
        let transaction = self.database()?.begin_write()?;
        transaction.open_table(ABOUT)?.insert("trial", " ".repeat(bytes).as_str())?;
        transaction.commit()?;
        let transaction = self.database()?.begin_write()?;
        transaction.open_table(ABOUT)?.remove("trial")?;
        Ok(transaction.commit()?)
    }

    /// Commits into a fresh file, since redb keeps removed bytes even after compaction.
    pub fn rewrite(&mut self, change: &Change) -> Result<(), Error> {
        self.retire_wal()?;
        let removed: foldhash::HashSet<u64> = change.removed.iter().copied().collect();
        let old = self.database.take().ok_or(Error::DatabaseClosed)?;
        let checksums = self.checksums.get_mut();
        let kept = checksums.after(0).iter().filter(|(arrival, _)| !removed.contains(arrival));
        // The old file is closed before it is replaced, as Windows demands.
        write_anew(&self.path, &self.identity, move |entries| {
            let rows = old.begin_read()?.open_table(ENTRIES)?;
            for &(arrival, checksum) in kept {
                let row = rows.get(arrival)?;
                let bytes = row.as_ref().map(|row| row.value());
                // In the fresh file, damage would pass redb's own check.
                checksums::verify(arrival, checksum, bytes)?;
                entries.insert(arrival, bytes.unwrap_or_default())?;
            }
            apply(entries, change)
        })?;
        checksums.remove(|arrival| removed.contains(&arrival));
        self.note_added(&change.added);
        // The change is stored. Should opening fail now, the next use tries again.
        self.inode = os::inode(&self.path).unwrap_or_default();
        self.spoil();
        let _ = self.reopen();
        Ok(())
    }

    /// Drops the rows after `arrival`, which a commit that reported failure may have left.
    pub fn discard_after(&self, arrival: u64) -> Result<(), Error> {
        let mut removed = Vec::new();
        self.scan(arrival, |arrival, _| {
            removed.push(arrival);
            true
        })?;
        if removed.is_empty() {
            Ok(())
        } else {
            self.checkpoint(&Change { added: Vec::new(), removed })
        }
    }

    pub fn spoil(&self) {
        self.spoiled.store(true, Relaxed);
    }

    pub fn needs_reopening(&self) -> bool {
        self.spoiled.load(Relaxed)
    }

    pub fn reopen(&mut self) -> Result<(), Error> {
        if self.needs_reopening() {
            // Writes must not pile up in the log while redb takes none.
            self.wal.suspend();
            self.database = None;
            self.database = Some(Database::builder().set_cache_size(CACHE_BYTES).open(&self.path)?);
            self.spoiled = false.into();
        }
        Ok(())
    }

    pub fn close(&mut self) -> Result<(), Error> {
        (self.spoiled, self.is_closed) = (false.into(), true);
        Ok(self.database.take().map_or(Ok(()), Database::close)?)
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed
    }

    fn database(&self) -> Result<&Database, Error> {
        self.database.as_ref().ok_or(Error::DatabaseClosed)
    }
}

type Entries<'a> = redb::Table<'a, u64, &'static [u8]>;

fn apply(entries: &mut Entries, change: &Change) -> Result<(), Error> {
    for arrival in &change.removed {
        entries.remove(arrival)?;
    }
    for &(arrival, bytes) in &change.added {
        entries.insert(arrival, bytes)?;
    }
    Ok(())
}

/// Builds a whole store beside `path` and moves it there, so a crash leaves the old or the new.
fn write_anew(
    path: &Path,
    identity: &str,
    rows: impl FnOnce(&mut Entries) -> Result<(), Error>,
) -> Result<(), Error> {
    let beside = unfinished(path);
    let build = || {
        let database = Database::builder().set_cache_size(CACHE_BYTES).create(&beside)?;
        fill(&database, identity, rows)?;
        database.close()?;
        os::rename(&beside, path)?;
        Ok(os::sync_dir(path.parent().unwrap_or(path))?)
    };
    build().inspect_err(|_| drop(fs::remove_file(&beside)))
}

fn fill(
    database: &Database,
    identity: &str,
    rows: impl FnOnce(&mut Entries) -> Result<(), Error>,
) -> Result<(), Error> {
    let transaction = database.begin_write()?;
    let mut about = transaction.open_table(ABOUT)?;
    about.insert("format", FORMAT.to_string().as_str())?;
    about.insert("identity", identity)?;
    drop(about);
    rows(&mut transaction.open_table(ENTRIES)?)?;
    Ok(transaction.commit()?)
}

fn unfinished(path: &Path) -> PathBuf {
    path.with_extension("redb.new")
}

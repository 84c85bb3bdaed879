//! The journal: a plain-text copy of every entry, from which a lost store is rebuilt.
//!
//! A file is deleted only when all that it holds is in the store and in a newer file. The manifest
//! is written last, so after a crash it disagrees with the directory, and that prompts a repair.

use std::{
    collections::BTreeMap,
    fs, io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use protocol::{Home, Time};
use serde::{Deserialize, Serialize};

use super::{
    lines,
    recovery::{Circumstances, Replay, StoreMatch},
};
use crate::{
    files,
    memory::record::Record,
    store::{Fingerprint, Store},
};

const MANIFEST: &str = "manifest.json";
const SMALL_BYTES: u64 = 1 << 20;
/// This many small files are joined into one.
const MOST_SMALL_FILES: usize = 32;

pub struct Journal {
    home: Home,
    directory: PathBuf,
    store: Arc<Store>,
    manifest: Manifest,
    store_match: StoreMatch,
    /// The files whose entries are known to be in the store, with their sizes.
    absorbed: BTreeMap<String, u64>,
    replay: Replay,
    /// Whether a replay has finished, report and all.
    replayed: bool,
    /// Whether the store may lack entries that a replay would restore.
    is_store_incomplete: bool,
}

/// What the journal held after its last flush. The default makes the next flush rewrite it.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Manifest {
    /// The identity of the store that `through` refers to.
    store: String,
    through: u64,
    /// Absent in a manifest of release 1.
    fingerprint: Option<Fingerprint>,
    written: Option<Time>,
    /// Each file's size, by name.
    files: BTreeMap<String, u64>,
}

impl Manifest {
    fn compare(&self, store: &Store) -> StoreMatch {
        if self.store != store.identity() || self.through > store.catalog().last_arrival() {
            return StoreMatch::Other;
        }
        let has_later_purge = || {
            let catalog = store.catalog();
            let mut later =
                catalog.rows().iter().rev().take_while(|row| row.arrival > self.through);
            later.any(|row| row.head.purged)
        };
        match self.fingerprint {
            Some(fingerprint) if fingerprint.matches(store) => StoreMatch::Same,
            Some(_) if !has_later_purge() => StoreMatch::Other,
            _ => StoreMatch::Unconfirmed,
        }
    }
}

impl Journal {
    pub fn new(home: &Home, store: Arc<Store>) -> Self {
        let directory = home.path().join("journal");
        let manifest = fs::read(directory.join(MANIFEST)).ok();
        let manifest = manifest.and_then(|json| serde_json::from_slice(&json).ok());
        let manifest: Manifest = manifest.unwrap_or_default();
        let store_match = manifest.compare(&store);
        let is_same = store_match == StoreMatch::Same;
        Self {
            home: home.clone(),
            directory,
            store_match,
            absorbed: if is_same { manifest.files.clone() } else { BTreeMap::new() },
            replay: Replay::new(home, &store),
            replayed: false,
            is_store_incomplete: !is_same,
            store,
            manifest,
        }
    }

    pub fn is_store_incomplete(&self) -> bool {
        self.is_store_incomplete
    }

    /// Gives the store whatever it may lack. After a failure it goes on where it stopped.
    pub fn replay(&mut self) -> Result<()> {
        let present = self.list().with_context(|| self.cannot("read"))?;
        self.is_store_incomplete = true;
        for (name, &size) in &present {
            if self.absorbed.get(name) != Some(&size) {
                self.replay.file(&self.directory.join(name))?;
                self.absorbed.insert(name.clone(), size);
            }
        }
        self.replay.unverified()?;
        self.is_store_incomplete = false;

        // A file that is gone matters only when the store cannot stand in for it.
        let gone = self.manifest.files.keys().filter(|name| !present.contains_key(*name));
        let lost_files = if self.store_match == StoreMatch::Other { gone.count() } else { 0 };
        let (store_match, written) = (self.store_match, self.manifest.written);
        self.replay.finish(&Circumstances { store_match, lost_files, written })?;
        if lost_files > 0 {
            // An empty store is never flushed, so it would report the loss at every start.
            let _ = fs::remove_file(self.directory.join(MANIFEST));
        }
        if store_match != StoreMatch::Same || present != self.manifest.files {
            self.manifest = Manifest { written, ..Manifest::default() };
        }
        (self.store_match, self.absorbed, self.replayed) = (StoreMatch::Same, present, true);
        Ok(())
    }

    /// Copies what is new in the store. A tombstone or any other replacement makes it write
    /// everything afresh, which destroys the old text.
    pub fn flush(&mut self) -> Result<()> {
        if !self.replayed || self.is_store_incomplete {
            self.replay()?;
        }
        if self.store.catalog().last_arrival() == self.manifest.through {
            return Ok(());
        }
        self.catch_up().with_context(|| self.cannot("write"))
    }

    fn catch_up(&mut self) -> Result<()> {
        // The parent is not created: a data directory that the user removed must stay removed.
        if !self.directory.is_dir() {
            fs::create_dir(&self.directory)?;
        }
        if self.list()? != self.absorbed {
            self.replay()?;
        }
        let mut files = self.manifest.files.clone();
        let catalog = self.store.catalog();
        let (through, earlier) =
            (catalog.last_arrival(), self.manifest.fingerprint.unwrap_or_default());
        let has_replacement = earlier.is_outdated(&catalog);
        let fingerprint = Some(earlier.moved_to(through, &catalog));
        drop(catalog);
        let purged = self.copy(self.manifest.through, through, &mut files)?;
        let is_sound = self.join_small(&mut files)?;
        if (purged && self.manifest.through > 0) || has_replacement || !is_sound {
            files.clear();
            self.copy(0, through, &mut files)?;
        }
        self.delete_all_but(&files)?;
        if purged {
            // The saved page may show the text too, and `broker view` makes it again.
            let _ = fs::remove_file(self.home.page());
        }
        let store = self.store.identity().to_string();
        let manifest = Manifest { store, through, fingerprint, written: Some(Time::now()), files };
        files::replace(&self.directory.join(MANIFEST), &serde_json::to_vec(&manifest)?)?;
        self.absorbed = manifest.files.clone();
        self.manifest = manifest;
        Ok(())
    }

    /// True when there was a tombstone among the entries.
    fn copy(&self, after: u64, through: u64, files: &mut BTreeMap<String, u64>) -> Result<bool> {
        let mut purged = false;
        lines::each_batch(&self.store, after, through, |records| {
            let mut contents = Vec::new();
            for Record { entry, bytes } in &records {
                purged |= entry.purged;
                lines::append(&mut contents, bytes);
            }
            Ok(self.write(&contents, files)?)
        })?;
        Ok(purged)
    }

    /// False when one of the files no longer matches its name.
    fn join_small(&self, files: &mut BTreeMap<String, u64>) -> io::Result<bool> {
        let small = files.iter().filter(|&(_, &size)| size < SMALL_BYTES);
        let small: Vec<String> = small.map(|(name, _)| name.clone()).collect();
        if small.len() < MOST_SMALL_FILES {
            return Ok(true);
        }
        let mut joined = Vec::new();
        for name in small {
            let contents = fs::read(self.directory.join(&name))?;
            if lines::name(&contents) != name {
                return Ok(false);
            }
            joined.extend(contents);
            files.remove(&name);
        }
        self.write(&joined, files).map(|()| true)
    }

    fn write(&self, contents: &[u8], files: &mut BTreeMap<String, u64>) -> io::Result<()> {
        let name = lines::name(contents);
        files::replace(&self.directory.join(&name), contents)?;
        files.insert(name, contents.len() as u64);
        Ok(())
    }

    /// Half-written files go too, since they may hold purged text.
    fn delete_all_but(&self, files: &BTreeMap<String, u64>) -> io::Result<()> {
        for entry in fs::read_dir(&self.directory)? {
            let name = entry?.file_name().to_string_lossy().into_owned();
            let is_ours = name.ends_with(lines::EXTENSION) || name.starts_with(".partial-");
            let path = self.directory.join(&name);
            if is_ours && !files.contains_key(&name) && path.is_file() {
                fs::remove_file(path)?;
            }
        }
        Ok(())
    }

    fn list(&self) -> io::Result<BTreeMap<String, u64>> {
        let mut present = BTreeMap::new();
        if !self.directory.is_dir() {
            return Ok(present);
        }
        for entry in fs::read_dir(&self.directory)? {
            let path = entry?.path();
            if let Some(name) = journal_name(&path) {
                present.insert(name.to_owned(), path.metadata()?.len());
            }
        }
        Ok(present)
    }

    fn cannot(&self, action: &str) -> String {
        format!("cannot {action} the journal in {}", self.directory.display())
    }
}

fn journal_name(path: &Path) -> Option<&str> {
    path.file_name()?.to_str().filter(|name| name.ends_with(lines::EXTENSION) && path.is_file())
}

//! Reads journal files back into the store, and keeps the report that `broker status` shows.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result};
use protocol::{Home, Time, text::count};

use super::lines;
use crate::{
    files,
    memory::record::Record,
    store::{Conflict, Counts, SetAside, Source, Store},
};

/// In the name of every store or journal file that was set aside.
const DAMAGED: &str = ".damaged-";
/// Ends a report whose losses every reader is told of, until the report is deleted.
const LOSS: &str = "Some entries could not be recovered.";

/// What the journal's manifest says about the store that was found at the start.
#[derive(Clone, Copy, PartialEq)]
pub enum StoreMatch {
    /// It holds all that the manifest lists.
    Same,
    /// It probably does: the manifest has no fingerprint, or a purge was cut short.
    Unconfirmed,
    /// It is new, older, or a copy that has gone its own way.
    Other,
}

/// One rebuild. It outlasts failed attempts, so that the report counts what they all restored.
pub struct Replay {
    home: Home,
    store: Arc<Store>,
    restored: usize,
    salvaged: usize,
    conflicts: Vec<Conflict>,
    /// What could be read of files that do not match their names.
    altered: Vec<Record>,
    /// Files that could not be read in full, each with the cause.
    unreadable: BTreeMap<PathBuf, String>,
}

/// What the journal knows of its own state before a rebuild.
pub struct Circumstances {
    pub store_match: StoreMatch,
    /// How many files the manifest lists that are gone.
    pub lost_files: usize,
    /// When the journal last caught up with the store.
    pub written: Option<Time>,
}

impl Replay {
    pub fn new(home: &Home, store: &Arc<Store>) -> Self {
        Self {
            home: home.clone(),
            store: store.clone(),
            restored: 0,
            salvaged: 0,
            conflicts: Vec::new(),
            altered: Vec::new(),
            unreadable: BTreeMap::new(),
        }
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        let contents = fs::read(path).unwrap_or_else(|cause| {
            self.unreadable.insert(path.to_owned(), format!("it cannot be read ({cause})"));
            Vec::new()
        });
        let parsed = lines::parse(&contents);
        if let Some(problem) = lines::describe_unreadable(&parsed.unreadable) {
            self.unreadable.insert(path.to_owned(), problem);
        }
        if path.ends_with(lines::name(&contents)) {
            let counts = self.absorb(parsed.records, Source::Verified)?;
            self.restored += counts.added as usize;
            self.conflicts.extend(counts.conflicts);
        } else {
            self.altered.extend(parsed.records);
        }
        Ok(())
    }

    /// Adds the records that have no valid checksum. They come last, and so only fill gaps.
    pub fn unverified(&mut self) -> Result<()> {
        self.restored += self.absorb(self.altered.clone(), Source::Unverified)?.added as usize;
        self.altered.clear();
        for damaged in self.damaged_stores() {
            self.salvaged += self.absorb(damaged.salvage(), Source::Unverified)?.added as usize;
        }
        Ok(())
    }

    /// Writes the report, and only then puts away the files that it is about.
    pub fn finish(&mut self, circumstances: &Circumstances) -> Result<()> {
        self.keep_report(&self.describe(circumstances))?;
        for damaged in self.damaged_stores() {
            damaged
                .mark_salvaged()
                .with_context(|| format!("cannot keep {}", damaged.path.display()))?;
        }
        while let Some((path, _)) = self.unreadable.pop_first() {
            protocol::os::rename(&path, &self.kept_as(&path))
                .with_context(|| format!("cannot set {} aside", path.display()))?;
        }
        *self = Self::new(&self.home, &self.store);
        Ok(())
    }

    fn describe(&self, circumstances: &Circumstances) -> Vec<String> {
        let &Circumstances { store_match, lost_files, written } = circumstances;
        let restored = count(self.restored, "entry", "entries");
        let damaged = self.damaged_stores();
        let mut sentences = Vec::from_iter(damaged.iter().map(|SetAside { path, cause }| {
            format!("The store was damaged ({cause}) and is kept as {}.", path.display())
        }));
        if !damaged.is_empty() {
            sentences.push(format!(
                "The journal restored {restored}, and {} more could be read from the damaged file.",
                self.salvaged
            ));
        } else if self.restored > 0 || lost_files > 0 {
            let was = "The store was missing or out of date";
            sentences.push(format!("{was}, and the journal restored {restored}."));
        }
        if lost_files > 0 {
            let lost = count(lost_files, "journal file is", "journal files are");
            sentences.push(format!("{lost} gone, so entries of any age may be missing."));
        }
        if !sentences.is_empty() {
            sentences.push(match written {
                Some(time) => format!("Anything written after {} may be missing.", time.iso()),
                None => "How far the journal reached is not known.".into(),
            });
        }
        for (path, cause) in &self.unreadable {
            let kept = self.kept_as(path);
            sentences.push(format!("A journal file is kept as {}: {cause}.", kept.display()));
        }
        if !self.conflicts.is_empty() {
            let ids = lines::list_ids(self.conflicts.iter().map(|conflict| conflict.id));
            sentences.push(format!(
                "The store and the journal held two versions of {ids}, and the one whose bytes \
                 sort lower was kept."
            ));
        }
        let has_gaps = lost_files > 0 || !self.unreadable.is_empty();
        let had_no_journal = !damaged.is_empty() && written.is_none() && self.restored == 0;
        if (store_match == StoreMatch::Other && has_gaps) || had_no_journal {
            sentences.push(LOSS.into());
        }
        sentences
    }

    fn damaged_stores(&self) -> Vec<SetAside> {
        self.store.set_aside().iter().filter(|damaged| !damaged.is_salvaged()).cloned().collect()
    }

    fn absorb(&self, records: Vec<Record>, source: Source) -> Result<Counts> {
        self.store.absorb(records, source).context("cannot rebuild the store")
    }

    fn kept_as(&self, path: &Path) -> PathBuf {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        self.home.path().join(format!("journal{DAMAGED}{name}"))
    }

    fn keep_report(&self, sentences: &[String]) -> Result<()> {
        if sentences.is_empty() {
            return Ok(());
        }
        let mut report = format!("{}: {}", Time::now().iso(), sentences.join(" "));
        tracing::warn!("{report}");
        let path = report_file(&self.home);
        if let Ok(earlier) = fs::read_to_string(&path)
            && earlier.contains(LOSS)
        {
            report = format!("{earlier} {report}");
        }
        files::replace(&path, report.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))
    }
}

/// What happened when the store was last rebuilt, until the user deletes the file.
pub fn report(home: &Home) -> Option<String> {
    let path = report_file(home);
    let report = fs::read_to_string(&path).ok()?;
    Some(format!("{report} Delete {} to dismiss this.", path.display()))
}

/// Whether a rebuild could not recover everything, and the user has not dismissed its report.
pub fn has_lost_entries(home: &Home) -> bool {
    fs::read_to_string(report_file(home)).is_ok_and(|report| report.contains(LOSS))
}

/// Warns that files which were set aside may hold purged text. The status report carries it,
/// because a purge that arrives from another machine prints nothing here.
pub fn purge_note(home: &Home, store: &Store) -> Option<String> {
    let files = damaged_files(home);
    if files.is_empty() || store.catalog().tombstones().next().is_none() {
        return None;
    }
    let files = files.join(", ");
    Some(format!("Purged text may remain in what was set aside, until you delete it: {files}"))
}

/// The paths of the stores and journal files that were set aside.
pub fn damaged_files(home: &Home) -> Vec<String> {
    let files = fs::read_dir(home.path()).into_iter().flatten().flatten();
    let damaged = files.filter(|file| file.file_name().to_string_lossy().contains(DAMAGED));
    let mut paths: Vec<_> = damaged.map(|file| file.path().display().to_string()).collect();
    paths.sort();
    paths
}

fn report_file(home: &Home) -> PathBuf {
    home.path().join("recovery.txt")
}

//! Reads journal files back into the store, and keeps the report that `broker status` shows.

use std::{
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use protocol::{Home, Time, text::count};

use super::lines;
use crate::{
    files,
    memory::record::Record,
    store::{SetAside, Store},
};

/// In the name of every store or journal file that was set aside.
const DAMAGED: &str = ".damaged-";

pub struct Replay<'a> {
    home: &'a Home,
    store: &'a Store,
    restored: usize,
    /// How many files the manifest lists that are gone.
    lost_files: usize,
    /// What could be read of files that do not match their names.
    altered: Vec<Record>,
    /// Files that could not be read in full, each with the cause.
    losses: Vec<(PathBuf, String)>,
}

impl<'a> Replay<'a> {
    pub fn new(home: &'a Home, store: &'a Store, lost_files: usize) -> Self {
        Self { home, store, restored: 0, lost_files, altered: Vec::new(), losses: Vec::new() }
    }

    pub fn file(&mut self, path: &Path) -> Result<()> {
        let contents = fs::read(path).unwrap_or_else(|cause| {
            self.losses.push((path.to_owned(), format!("it cannot be read ({cause})")));
            Vec::new()
        });
        let parsed = lines::parse(&contents);
        self.losses.extend(
            lines::describe_unreadable(&parsed.unreadable)
                .map(|problem| (path.to_owned(), problem)),
        );
        if path.ends_with(lines::name(&contents)) {
            self.restored += self.absorb(parsed.records)?
        } else {
            self.altered.extend(parsed.records)
        }
        Ok(())
    }

    /// `written` is when the journal last caught up with the store.
    pub fn finish(mut self, damaged: Option<&SetAside>, written: Option<Time>) -> Result<()> {
        let altered = std::mem::take(&mut self.altered);
        self.restored += self.add_missing(altered)?;
        let restored = count(self.restored, "entry", "entries");
        let mut sentences = Vec::new();
        if let Some(damaged) = damaged {
            sentences.push(format!(
                "The store was damaged ({}) and is kept as {}. The journal restored {restored}, \
                 and {} more could be read from the damaged file.",
                damaged.cause,
                damaged.path.display(),
                self.add_missing(damaged.salvage())?,
            ));
        } else if self.restored > 0 || self.lost_files > 0 {
            let was = "The store was missing or out of date";
            sentences.push(format!("{was}, and the journal restored {restored}."));
        }
        if self.lost_files > 0 {
            let lost = count(self.lost_files, "journal file is", "journal files are");
            sentences.push(format!("{lost} gone, so entries of any age may be missing."));
        }
        if !sentences.is_empty() {
            sentences.push(match written {
                Some(time) => format!("Anything written after {} may be missing.", time.iso()),
                None => "How far the journal reached is not known.".into(),
            });
        }
        for (path, cause) in &self.losses {
            let kept = self.set_aside(path)?;
            sentences.push(format!("A journal file is kept as {}: {cause}.", kept.display()));
        }
        self.keep_report(&sentences)
    }

    /// Adds only what the store lacks. These records have no valid checksum, so they must not
    /// replace a stored copy.
    fn add_missing(&self, mut records: Vec<Record>) -> Result<usize> {
        let catalog = self.store.catalog();
        records.retain(|record| record.entry.purged || catalog.get(record.entry.id).is_none());
        drop(catalog);
        self.absorb(records)
    }

    fn absorb(&self, records: Vec<Record>) -> Result<usize> {
        let imported = self.store.absorb(records).context("cannot rebuild the store")?;
        Ok(imported.added as usize)
    }

    fn set_aside(&self, path: &Path) -> Result<PathBuf> {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let kept = self.home.path().join(format!("journal{DAMAGED}{name}"));
        fs::rename(path, &kept).with_context(|| format!("cannot set {} aside", path.display()))?;
        Ok(kept)
    }

    fn keep_report(&self, sentences: &[String]) -> Result<()> {
        if sentences.is_empty() {
            return Ok(());
        }
        let report = format!("{}: {}", Time::now().iso(), sentences.join(" "));
        tracing::warn!("{report}");
        let path = report_file(self.home);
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

/// Warns that files which were set aside may hold purged text. The status report carries it,
/// because a purge that arrives from another machine prints nothing here.
pub fn purge_note(home: &Home, store: &Store) -> Option<String> {
    let files = damaged_files(home);
    if files.is_empty() || !store.catalog().entries().any(|entry| entry.purged) {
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
